//! The second gate: no import that the change adds, or whose target it takes away, is left unresolved.

mod python;
mod typescript;

use rayon::prelude::*;

use super::change::{Change, Side};
use super::coverage_map::language_of;
use super::gates::{Log, Session};
use crate::atoms::Programs;
use crate::report::{Place, Refusal};
use crate::text::{FilePath, counted};
use crate::workspace::FileKind;

pub(super) const GATE: &str = "imports";

/// One imported name, or one module.
struct Import {
    place: Place,
    module: String,
    name: Option<String>,
    standing: Standing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    InProject,
    /// It leads out of the project, or may fail without harm.
    Fine,
    /// It has to be in the project, and is not.
    Broken,
    /// No file was found for it, but the runtime may know one.
    Unknown,
}

pub(super) fn check(session: &Session<'_>, change: &Change<'_>, log: &mut Log<'_>) -> Result<(), Refusal> {
    let mut bystanders = [python::affected(change), typescript::affected(change)?].concat();
    bystanders.retain(|path| change.paths().all(|it| it != path));
    let [old, new] = Side::BOTH.map(|side| {
        let changed = change.sources(side).filter(|it| language_of(it).is_some()).map(|it| &it.path);
        let paths: Vec<_> = changed.chain(&bystanders).collect();
        (
            paths.len(),
            paths.par_iter().flat_map_iter(|it| imports(change.programs(side), it)).collect::<Vec<_>>(),
        )
    });
    let (mut faults, mut doubts) = (Vec::new(), Vec::new());
    for import in new.1.iter().filter(|it| matches!(it.standing, Standing::Broken | Standing::Unknown)) {
        let is_same = |old: &&Import| {
            let (was, now) = (&old.place.source.path, &import.place.source.path);
            // Moved code takes its imports along.
            let may_have_moved = !bystanders.contains(was) && !bystanders.contains(now);
            (was == now || may_have_moved)
                && old.name == import.name
                && change.renames.may_become(&old.module, &import.module)
        };
        let earlier: Vec<_> = old.1.iter().filter(is_same).map(|it| it.standing).collect();
        match import.standing {
            _ if earlier.iter().any(|it| matches!(it, Standing::Broken | Standing::Unknown)) => {}
            Standing::Unknown if !earlier.contains(&Standing::InProject) => doubts.push(import),
            _ => faults.push(import),
        }
    }
    let (in_python, in_typescript): (Vec<_>, Vec<_>) =
        doubts.into_iter().partition(|it| it.place.source.is_python());
    faults.extend(in_typescript.into_iter().filter(|it| !typescript::is_provided(change, it)));
    let mut reasons = Vec::new();
    match python::unavailable(session, change, &in_python)? {
        Some(missing) => faults.extend(missing),
        None => reasons.extend(
            in_python.iter().map(|it| format!("{}: no Python was found to try `{}` in", it.place, it.module)),
        ),
    }
    let described: Vec<_> = faults.into_iter().map(Import::fault).collect();
    match described.is_empty() && !reasons.is_empty() {
        true => log.unproved(GATE, &reasons),
        false => log.judged(GATE, &described, format!("no new fault in {}", counted(new.0, "file"))),
    }
    Ok(())
}

fn imports(programs: &Programs, path: &FilePath) -> Vec<Import> {
    match programs.snapshot().kind_of(path) == Some(FileKind::Python) {
        true => programs.python.module(path).map(|it| python::imports(&programs.python, it)),
        false => programs.typescript.module(path).map(|it| typescript::imports(&programs.typescript, it)),
    }
    .unwrap_or_default()
}

impl Import {
    fn fault(&self) -> String {
        let what = self.name.as_ref().map(|name| format!("`{name}` from ")).unwrap_or_default();
        format!("{}: cannot import {what}`{}`", self.place, self.module)
    }
}
