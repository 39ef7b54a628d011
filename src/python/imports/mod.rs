//! Import statements: what they load and when, who relies on them, and the one way to edit them.
//!
//! An atom makes its own edits first, asking the [`Importer`] for names, and has it write last:
//!
//! ```text
//! let mut importer = Importer::new(cx.program);
//! let name = importer.spell(variable, module, call.range())?;
//! cx.draft.change.replace(&module.source, call.range(), name);
//! importer.write(&mut cx.draft.change)?; // Also drops the imports that the edits left unused.
//! ```

mod address;
mod arrange;
pub(crate) mod computed;
mod header;
mod importer;
mod list;
pub(crate) mod load_effects;
pub(crate) mod load_order;
pub(crate) mod own_name;
pub(crate) mod paths;
mod places;
mod restate;
mod rows;
pub(crate) mod scripts;
mod spec;
mod spelling;
pub(crate) mod stars;
pub(crate) mod strings;
mod unused;
pub(crate) mod users;

pub(crate) use address::Address;
pub(crate) use importer::{Importer, Placement};
pub(crate) use places::{hidden_module, is_module_name, missing_inits, require_unbound_in_package};
pub(crate) use spec::{Spec, member_rank};
