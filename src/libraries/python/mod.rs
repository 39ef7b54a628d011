//! The models of Python's libraries, and the words that only they use.

use std::sync::LazyLock;

use serde::Deserialize;

use super::catalogue::{BuiltIn, Vocabulary};

pub(crate) type Libraries = super::Libraries<Words>;

static BUILT_IN: LazyLock<Vec<BuiltIn<Words>>> =
    LazyLock::new(|| vec![BuiltIn::new(&["click"], include_str!("click.toml"))]);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Words {}

impl Vocabulary for Words {
    const LANGUAGE: &'static str = "python";

    fn built_in() -> &'static [BuiltIn<Self>] {
        &BUILT_IN
    }

    fn package_of(name: &str) -> &str {
        name.split('.').next().unwrap_or(name)
    }
}
