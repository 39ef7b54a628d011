//! The console, the bot and the handler, against scripted servers and local repositories.

mod bot;
mod handler;
mod web;

use serde_json::{Value, json};

use crate::scripted::{Reply, Server};
use crate::support::{Project, Run, run};
use crate::verify::shop;
