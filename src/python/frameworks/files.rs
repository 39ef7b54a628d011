//! The files that a framework finds by their names or places, and the names that it looks for in them.

use super::uses;
use crate::libraries::FileRule;
use crate::python::Program;
use crate::text::FilePath;

/// The rule by which a framework of the project finds the file.
pub(crate) fn finding<'p>(program: &'p Program, path: &FilePath) -> Option<&'p FileRule> {
    program.environment().libraries.file_rule(path, |rule| !rule.loaded, |words| uses(program, words))
}

/// Whether a framework of the project looks for this top-level name in the file.
pub(crate) fn is_looked_for(program: &Program, path: &FilePath, name: &str) -> bool {
    let libraries = &program.environment().libraries;
    libraries.file_rule(path, |rule| rule.looks_for(name), |words| uses(program, words)).is_some()
}
