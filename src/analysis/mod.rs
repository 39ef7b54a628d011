//! What holds in any language.

mod answer;
mod cache;
mod damage;
pub(crate) mod evaluation;
pub(crate) mod flow;
mod identity;
pub(crate) mod limits;
mod rebinding;
pub(crate) mod scripts;
pub(crate) mod stack;

pub(crate) use answer::{Answer, Gap, Gaps, Limit, if_readable};
pub(crate) use cache::{Analysed, ModuleCache};
pub(crate) use damage::Damage;
pub(crate) use identity::known_by_address;
pub(crate) use rebinding::Rebinding;
