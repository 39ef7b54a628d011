//! The language server, driven through its standard input and output.

mod client;

mod actions;
mod documents;
mod endurance;
mod files;
mod freshness;
mod gates;
mod intents;
mod previews;
mod protocol;
mod questions;
mod symbols;
mod typescript;
