//! The first gate: each changed file parses and compiles, as far as it did before.

use super::change::{Change, Side};
use super::coverage_map::language_of;
use super::gates::Log;
use crate::atoms::Programs;
use crate::python::syntax::compile_errors;
use crate::report::Place;
use crate::text::{Source, TextRange, counted};

pub(super) const GATE: &str = "syntax";

pub(super) fn check(change: &Change<'_>, log: &mut Log<'_>) {
    let [old, new] = Side::BOTH.map(|side| {
        let code = change.sources(side).filter(|it| language_of(it).is_some());
        code.flat_map(|it| faults(change.programs(side), it)).collect::<Vec<_>>()
    });
    // Code takes its old faults along when it moves, and a rename changes their wording.
    let mut known: Vec<_> = old.iter().map(|it| &it.1).collect();
    let is_new = |(_, message): &&(String, String)| {
        known
            .iter()
            .position(|old| change.renames.may_become(old, message))
            .map(|it| known.remove(it))
            .is_none()
    };
    let fresh: Vec<_> =
        new.iter().filter(is_new).map(|(place, message)| format!("{place}: {message}")).collect();
    let count = change.sources(Side::After).filter(|it| language_of(it).is_some()).count();
    match new.first().filter(|_| fresh.is_empty()) {
        Some((place, message)) => {
            log.unproved(GATE, &[format!("{place} did not compile before the change either ({message})")]);
        }
        None => log.judged(GATE, &fresh, format!("no fault in {}", counted(count, "file"))),
    }
}

/// Each with its place.
fn faults(programs: &Programs, source: &Source) -> Vec<(String, String)> {
    let fault =
        |source, range: TextRange, message: &str| (Place::new(source, range).to_string(), message.to_owned());
    let found = if source.is_python() {
        programs.python.module(&source.path).map(|module| {
            let damage = module.scopes.damage.iter().map(|it| fault(&module.source, it.error, &it.message));
            let errors = compile_errors(module, programs.python.environment().known_version);
            damage.chain(errors.iter().map(|it| fault(&module.source, it.range, &it.message))).collect()
        })
    } else {
        programs.typescript.module(&source.path).map(|module| {
            let damage = module.scopes.damage.iter().map(|it| fault(&module.source, it.error, &it.message));
            damage
                .chain(module.scopes.faults.iter().map(|it| fault(&module.source, it.range, &it.message)))
                .collect()
        })
    };
    match found {
        _ if source.is_opaque() => {
            vec![(source.path.to_string(), "it is not text in its encoding".to_owned())]
        }
        Ok(faults) => faults,
        Err(refusal) => vec![(source.path.to_string(), refusal.message)],
    }
}
