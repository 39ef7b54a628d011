//! Tells new tests from edits to old ones.

use crate::text::Source;
use crate::verify::change::{File, Side};
use crate::verify::coverage_map::Statement;

/// Whether nothing goes, and all that comes is an import or lies in a test that is new as a whole.
pub(super) fn only_adds_tests(file: &File<'_>) -> bool {
    if file.differing(Side::Before).next().is_some() {
        return false;
    }
    let (source, added): (_, Vec<_>) =
        (&file.new.source, file.differing(Side::After).map(|it| it.1).collect());
    let is_added = |statement: &Statement| added.iter().any(|it| std::ptr::eq(*it, statement));
    added.iter().all(|statement| {
        let is_import = statement.parent.is_none()
            && file.new.imports.iter().any(|it| it.contains_range(statement.range));
        is_import
            || file
                .new
                .outward(statement)
                .take_while(|it| is_added(it))
                .any(|it| is_new_test(file, source, it))
    })
}

fn is_new_test(file: &File<'_>, source: &Source, statement: &Statement) -> bool {
    if !source.path.is_python() {
        let callee = source[statement.range].split(['(', '.']).next();
        return matches!(callee, Some("it" | "test" | "describe"));
    }
    // A second definition of a name would take the place of the first.
    let mut own = file.new.definitions.iter().filter(|it| statement.range.contains_range(it.name_range));
    own.any(|new| {
        source[new.name_range].to_lowercase().starts_with("test")
            && file.old.definitions.iter().all(|old| old.name != new.name)
    })
}
