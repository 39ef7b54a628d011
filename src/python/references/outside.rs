//! Mentions in files that are not Python: entry points in settings, and attributes in templates.

use super::References;
use crate::python::Program;
use crate::python::modules::Variable;
use crate::report::Place;
use crate::text::{TextRange, word_ranges};
use crate::workspace::FileKind;

/// `package.module:name` and `package.module.name`.
pub(super) fn add_settings(program: &Program, variable: Variable<'_>, found: &mut References<'_>) {
    let path = variable.module.path();
    let homes: Vec<_> = path.rsplit('/').skip(1).chain([path.stem()]).collect();
    add(program, FileKind::Configuration, variable.name(), "these settings may name it", found, |before| {
        before.strip_suffix([':', '.']).is_some_and(|before| homes.iter().any(|home| before.ends_with(home)))
    });
}

/// The first place where settings, such as an entry point, may name the global.
pub(crate) fn settings_naming(program: &Program, variable: Variable<'_>) -> Option<Place> {
    let mut found = References::default();
    add_settings(program, variable, &mut found);
    found.outside_python.into_iter().next().map(|(place, _)| place)
}

/// `{{ thing.name }}` and `{% if thing.name %}`.
pub(super) fn add_templates(program: &Program, name: &str, found: &mut References<'_>) {
    add(program, FileKind::Template, name, "this template may read it", found, |before| {
        let opened = ["{{", "{%", "${"].iter().filter_map(|it| before.rfind(it)).max();
        before.ends_with('.') && opened.is_some_and(|start| !before[start..].contains('}'))
    });
}

pub(super) fn add(
    program: &Program,
    kind: FileKind,
    name: &str,
    reason: &str,
    found: &mut References<'_>,
    suits: impl Fn(&str) -> bool,
) {
    for path in program.snapshot.files_mentioning(kind, &[name]) {
        match program.snapshot.read(&path) {
            Ok(source) => {
                let hits = word_ranges(source.text(), name)
                    .filter(|&hit| suits(&source[TextRange::up_to(hit.start())]));
                found.outside_python.extend(hits.map(|hit| (Place::new(&source, hit), reason.to_owned())));
            }
            Err(unreadable) => found.warnings.push(format!("{path} may mention `{name}`, but {unreadable}")),
        }
    }
}
