//! Which file a specifier names, and what a name means across files.

pub(crate) mod computed;
mod config;
mod globals;
mod importers;
mod locate;
mod meaning;
mod packages;
pub(crate) mod paths;

pub(crate) use config::Config;
pub(crate) use importers::{Requester, quoted_specifiers};
pub(super) use locate::Resolutions;
pub(crate) use locate::Route;
pub(crate) use meaning::{Exporter, Meaning};
