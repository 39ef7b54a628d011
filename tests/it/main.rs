//! Tests of the real binary. They are one program, because linking is most of a test's cost.

mod support;

mod command_line;
mod docs;
mod fixtures;
mod generated_extractions;
mod generated_signatures;
mod layers;
mod lsp;
mod parallel_plans;
mod plans;
mod properties;
mod verify;
