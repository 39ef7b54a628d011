//! The files that a framework finds by their names or places, and the names that it looks for in them.

use super::uses;
use crate::libraries::FileRule;
use crate::python::Program;
use crate::text::FilePath;

/// The rule by which a framework of the project finds the file.
pub(crate) fn finding<'p>(program: &'p Program, path: &FilePath) -> Option<&'p FileRule> {
    rule_for(program, path, |rule| !rule.loaded)
}

/// Whether a framework of the project looks for this top-level name in the file.
pub(crate) fn is_looked_for(program: &Program, path: &FilePath, name: &str) -> bool {
    rule_for(program, path, |rule| rule.looks_for(name)).is_some()
}

fn rule_for<'p>(
    program: &'p Program,
    path: &FilePath,
    suits: impl Fn(&FileRule) -> bool,
) -> Option<&'p FileRule> {
    let mut rules = program.environment().libraries.file_rules(|_| true);
    rules.find(|rule| {
        suits(rule) && rule.covers(path) && rule.when.as_deref().is_none_or(|word| uses(program, &[word]))
    })
}
