//! Tests of the real binary. They are one program, because linking is most of a test's cost.

mod scripted;
mod support;

mod command_line;
mod docs;
mod editors;
#[allow(dead_code, reason = "the rest is for the test program that runs the cases")]
mod fixtures;
mod frameworks;
mod generated_extractions;
mod generated_signatures;
mod history;
mod intents;
mod inverse_steps;
mod landing;
mod layers;
mod layout;
mod limits;
mod lsp;
mod mcp;
mod modules;
mod packaging;
mod parallel_plans;
mod plans;
mod properties;
mod questions;
mod services;
mod unseen;
mod verify;
