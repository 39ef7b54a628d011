//! The globals of JavaScript and the DOM, from a table that `scripts/tables/typescript_table.py` generates.
//!
//! `@name` opens the section of one global name. The lines below declare it, in TypeScript's syntax and with one
//! member a line. A section is parsed when it is first asked for.

use std::sync::{Arc, LazyLock, OnceLock};

use memchr::memmem;
use rustc_hash::FxHashMap;

use super::scopes::TOP;
use super::{Module, Space};
use crate::analysis::Analysed;
use crate::text::{FilePath, Source};

const TABLE: &str = include_str!("table.txt");
/// Absolute on every platform, so that no section is taken for a file of the project.
const FOLDER: &str = "//typescript/lib/";

struct Section {
    text: &'static str,
    module: OnceLock<Box<Module>>,
}

static SECTIONS: LazyLock<FxHashMap<&'static str, Section>> = LazyLock::new(|| {
    let starts: Vec<_> = memmem::find_iter(TABLE.as_bytes(), "\n@").chain([TABLE.len()]).collect();
    let sections = starts.windows(2).filter_map(|pair| TABLE[pair[0] + 2..pair[1]].split_once('\n'));
    sections.map(|(name, text)| (name, Section { text, module: OnceLock::new() })).collect()
});

/// A module that declares the global `name` and nothing else.
pub(crate) fn module(name: &str) -> Option<&'static Module> {
    let section = SECTIONS.get(name)?;
    Some(section.module.get_or_init(|| {
        let source = Source::new(FilePath::new(&format!("{FOLDER}{name}.d.ts")), section.text.to_owned());
        Box::new(Module::parse(Arc::new(source)))
    }))
}

pub(crate) fn is_standard(module: &Module) -> bool {
    module.path().starts_with(FOLDER)
}

/// As a value, a type or a namespace.
pub(crate) fn is_global(name: &str) -> bool {
    SECTIONS.contains_key(name)
}

pub(crate) fn has_type(name: &str) -> bool {
    let declared = module(name).and_then(|it| Some(it.scopes.declared(it.scopes.binding(TOP, name)?)));
    declared.is_some_and(|it| it.space().meets(Space::TYPE))
}

/// The globals that have a member `name`.
pub(crate) fn owners_of(name: &str) -> impl Iterator<Item = &'static str> {
    memmem::find_iter(TABLE.as_bytes(), name).filter_map(move |at| {
        let (before, after) = (&TABLE[..at], &TABLE[at + name.len()..]);
        let opens_member =
            ["\n", "\nreadonly ", "\nget ", "\nfunction "].iter().any(|it| before.ends_with(it));
        (opens_member && after.starts_with([':', '?', '(', '<'])).then_some(())?;
        TABLE[before.rfind("\n@")? + 2..].lines().next()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_section_parses_and_declares_its_name() {
        for name in SECTIONS.keys() {
            let scopes = &module(name).expect("a section").scopes;
            assert!(scopes.damage.is_empty() && !scopes.named(name).is_empty(), "{name}");
        }
    }

    #[test]
    fn members_are_found_by_name() {
        assert!(owners_of("toFixed").eq(["Number"]));
        assert_eq!(owners_of("primeCaches").count(), 0);
    }
}
