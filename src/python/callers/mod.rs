//! Code that relies on a function's parameters, although no call of it names the function.

pub(crate) mod callbacks;
pub(crate) mod constructors;
pub(crate) mod decorators;
pub(crate) mod probing;
