//! The models of TypeScript's libraries, and the words that only they use.
//!
//! A resolved name is a specifier, `#`, and the export with any members: `@nestjs/common#Controller`.

use std::sync::LazyLock;

use serde::Deserialize;

use super::catalogue::{BuiltIn, Vocabulary};

pub(crate) type Libraries = super::Libraries<Words>;

static BUILT_IN: LazyLock<Vec<BuiltIn<Words>>> =
    LazyLock::new(|| vec![BuiltIn::new(&["react"], include_str!("react.toml"))]);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Words {}

impl Vocabulary for Words {
    const LANGUAGE: &'static str = "typescript";

    fn built_in() -> &'static [BuiltIn<Self>] {
        &BUILT_IN
    }

    fn package_of(name: &str) -> &str {
        let specifier = name.split('#').next().unwrap_or(name);
        let end = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
        end.map_or(specifier, |(slash, _)| &specifier[..slash])
    }
}
