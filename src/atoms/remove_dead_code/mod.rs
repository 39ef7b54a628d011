//! Deletes a definition or a file that nothing in the project can reach.

pub(super) mod python;
pub(super) mod typescript;

use super::mentions::{self, ModulePath, Setting};
use super::{Cursor, Offer};
use crate::analysis::Analysed;
use crate::analysis::language::Language;
use crate::plan::{Action, RemoveDeadCode};
use crate::report::{Code, Place, Refusal};
use crate::text::{FilePath, TextRange};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Function,
    Class,
    Any,
}

fn named(step: &RemoveDeadCode) -> (Kind, &str) {
    let kind = match (&step.function_name, &step.class_name) {
        (Some(_), _) => Kind::Function,
        (_, Some(_)) => Kind::Class,
        _ => Kind::Any,
    };
    (kind, step.name().unwrap_or_default())
}

/// The strings, settings and data of other files that spell the file's path.
fn naming_file<L: Language>(program: &L, path: &FilePath) -> Result<Vec<Place>, Refusal> {
    let own = ModulePath::of(program.snapshot(), path);
    let hits = mentions::hits(program, own.word())?.into_iter().filter(|hit| hit.source.path != *path);
    let may_load = |hit: &mentions::Hit| match hit.setting {
        Setting::String => own.is_spelled(hit),
        Setting::Data => true,
        Setting::Comment | Setting::Document => false,
    };
    Ok(hits.filter(may_load).map(|hit| hit.place()).collect())
}

fn kept_file(path: &FilePath, code: Code, reason: &str, place: Place) -> Refusal {
    Refusal::new(code, format!("{path} has to stay: {reason}")).at(place)
}

fn offer(cursor: &Cursor<'_, impl Analysed>, kind: Kind, range: TextRange) -> Offer {
    let (name, (line, column)) = (&cursor.module.source()[range], cursor.line_and_column(range.start()));
    let step = RemoveDeadCode {
        target_file: cursor.file(),
        function_name: (kind == Kind::Function).then(|| name.to_owned()),
        class_name: (kind == Kind::Class).then(|| name.to_owned()),
        symbol_name: (kind == Kind::Any).then(|| name.to_owned()),
        whole_file: false,
        line: Some(line),
        column: Some(column),
    };
    Offer { title: format!("Remove `{name}` if nothing uses it"), action: Action::RemoveDeadCode(step) }
}
