//! Which file a specifier names, and what a name means across files.

pub(crate) mod commonjs;
pub(crate) mod computed;
mod config;
mod consumers;
mod globals;
mod importers;
mod libraries;
mod locate;
mod lookalikes;
mod meaning;
mod models;
mod packages;
pub(crate) mod paths;
mod variants;

pub(crate) use config::Config;
pub(crate) use consumers::is_test_file;
pub(crate) use importers::{Requester, quoted_specifiers};
pub(super) use locate::Resolutions;
pub(crate) use locate::Route;
pub(crate) use meaning::{Exporter, Meaning};
pub(crate) use models::Model;
pub(crate) use packages::{is_built_in, leaves};
