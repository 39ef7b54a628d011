//! What holds in any language.

mod cache;
mod damage;
pub(crate) mod evaluation;
pub(crate) mod flow;
mod gaps;
mod identity;
pub(crate) mod interrupt;
pub(crate) mod language;
pub(crate) mod likeness;
pub(crate) mod limits;
pub(crate) mod outline;
pub(crate) mod quotes;
mod rebinding;
pub(crate) mod scripts;
pub(crate) mod stack;

pub(crate) use cache::{Analysed, ModuleCache, Pace};
pub(crate) use damage::Damage;
pub(crate) use gaps::{Gap, Gaps, Limit, if_readable};
pub(crate) use identity::known_by_address;
pub(crate) use rebinding::Rebinding;
