//! What the edits themselves need: each new statement has to run, and each deleted one has to have run.

use rustc_hash::FxHashSet;

use super::{Cause, GATE, Needs, test_edits};
use crate::plan::Action;
use crate::report::Place;
use crate::text::{Source, mentions};
use crate::verify::change::{Change, File, Side, holds_tests, serves_tests, sets_tests_up};
use crate::verify::contracts::{Declaration, Fate, Kind};
use crate::verify::coverage_map::{Nature, Statement, language_of};
use crate::verify::renames::Renames;
use crate::workspace::template_of;

/// The code of the statements that only one side has, with the new names for the old.
struct Counterparts<'a> {
    renames: &'a Renames,
    codes: [FxHashSet<String>; 2],
}

pub(super) fn add(change: &Change<'_>, renames: &Renames, needs: &mut Needs) {
    let counterparts = Counterparts::new(change, renames);
    // Where another step deletes code, it puts the same in its place, and that has to run.
    let loses_code = !change.is_proved() || change.has_step(|it| matches!(it, Action::RemoveDeadCode(_)));
    for file in &change.files {
        unmeasurable(change, file).into_iter().for_each(|it| needs.doubt(GATE, it));
        // Nothing tests a test.
        if change.plan.is_none() && file.update.path().is_some_and(serves_tests) {
            continue;
        }
        for side in [Side::After, Side::Before].into_iter().filter(|&it| it == Side::After || loses_code) {
            for (index, statement) in file.differing(side).filter(|it| it.1.nature != Nature::Inert) {
                let is_kept = || counterparts.has_one(side, statement);
                let is_exempt = match side {
                    _ if statement.is_part() && (change.is_proved() || is_kept()) => true,
                    Side::Before => is_kept() || file.matching.edited.binary_search(&index).is_ok(),
                    Side::After => is_out_of_reach(change, file, statement, is_kept),
                };
                if !is_exempt {
                    needs.require(side, file.map_of(side), index, statement.range, Cause::Edit);
                }
            }
        }
    }
}

/// Loading a module does not test it. What it declares is judged by its users, and the rest cannot be judged.
pub(super) fn add_load_effects(change: &Change<'_>, renames: &Renames, fates: &[Fate], needs: &mut Needs) {
    let counterparts = Counterparts::new(change, renames);
    // To move such a statement is to change when it acts.
    let has_new_name = |it: &Statement| {
        renames.names.iter().any(|(old, new)| mentions(&it.code, old) || mentions(&it.code, new))
    };
    for (file, side) in change.files.iter().flat_map(|it| Side::BOTH.map(|side| (it, side))) {
        let map = file.map_of(side);
        let declared = fates
            .iter()
            .filter_map(|it| if side == Side::Before { it.old.as_ref() } else { it.new.as_ref() });
        let declared: Vec<_> = declared.filter(|it| it.path == map.source.path).collect();
        let acting = file.differing(side).filter(|(index, statement)| {
            let declares = |it: &&Declaration| {
                it.kind == Kind::Value && it.range.contains_range(statement.range)
                    || !it.is_local && map.statement_at(it.name_range) == Some(*index)
            };
            map.runs_on_load(*index)
                && matches!(statement.nature, Nature::Executable | Nature::Declaration)
                && !serves_tests(&map.source.path)
                && !(counterparts.has_one(side, statement) && has_new_name(statement))
                && !declared.iter().any(declares)
        });
        for (_, statement) in acting.take(1) {
            let place = Place::new(&map.source, statement.range).in_file();
            needs.doubt(
                GATE,
                format!(
                    "{place} acts as its module loads, so no count of statements shows what its change does"
                ),
            );
        }
    }
    for (old, new) in change.files.iter().filter_map(|it| it.source(Side::Before).zip(it.source(Side::After)))
    {
        let names_it = |it: &Source| it.path != new.path && mentions(it.text(), new.path.module_word());
        if old.path != new.path && !serves_tests(&new.path) && !change.sources(Side::After).any(names_it) {
            needs.doubt(
                GATE,
                format!(
                    "{} moves and no import follows, so something else may find it by its path",
                    old.path
                ),
            );
        }
    }
    fn acting_module(declaration: &Declaration) -> Option<&String> {
        if let Kind::Import(origin) = &declaration.kind { origin.acting_module.as_ref() } else { None }
    }
    for (old, module) in
        fates.iter().filter_map(|it| it.old.as_ref().and_then(|it| Some((it, acting_module(it)?))))
    {
        let path = change.renames.path(&old.path);
        let loads_it = |new: &Declaration| {
            *new.path == *path && acting_module(new).is_some_and(|it| it == change.renames.path(module))
        };
        if !fates.iter().filter_map(|it| it.new.as_ref()).any(loads_it) {
            needs.doubt(GATE, format!("{path} no longer imports {module}, which may act as it loads"));
        }
    }
}

impl<'a> Counterparts<'a> {
    fn new(change: &Change<'_>, renames: &'a Renames) -> Self {
        let codes = Side::BOTH.map(|side| {
            let differing = change.files.iter().flat_map(|it| it.differing(side));
            differing.map(|(_, it)| renames.applied_to(&it.code)).collect()
        });
        Self { renames, codes }
    }

    /// Whether the statement has only moved, or got new names.
    fn has_one(&self, side: Side, statement: &Statement) -> bool {
        self.codes[1 - side as usize].contains(&self.renames.applied_to(&statement.code))
    }
}

/// Tests seldom run a notebook, and cannot count all of a template. There, a name that the engine has proved is enough.
fn is_out_of_reach(
    change: &Change<'_>,
    file: &File<'_>,
    statement: &Statement,
    is_kept: impl Fn() -> bool,
) -> bool {
    let source = &file.new.source;
    let is_import = || file.new.imports.iter().any(|it| it.contains_range(statement.range));
    let is_only_renamed = || {
        file.differing(Side::Before).any(|(_, old)| change.renames.may_become(&old.code, &statement.code))
            || is_import()
    };
    change.is_proved()
        && (source.path.extension() == "ipynb"
            || template_of(source).is_some_and(|it| it.contains_range(statement.range)))
        && !has_unproved_sites(change, file)
        && (is_kept() || is_only_renamed())
}

fn has_unproved_sites(change: &Change<'_>, file: &File<'_>) -> bool {
    let mut sites = change.outcome.inferred.iter().chain(&change.outcome.uncertain);
    sites.any(|site| file.source(Side::Before).is_some_and(|it| it.path == site.place.source.path))
}

/// What a change to this file may do that no count of statements shows.
fn unmeasurable(change: &Change<'_>, file: &File<'_>) -> Option<String> {
    let path = file.update.path()?;
    let is_new = file.source(Side::Before).is_none();
    let was = file.source(Side::Before).map_or(path, |it| &it.path);
    let is_code = Side::BOTH.into_iter().filter_map(|it| file.source(it)).all(|it| language_of(it).is_some());
    let has_only_followed = change.is_proved() && !is_new && was == path && !has_unproved_sites(change, file);
    Some(match () {
        () if !is_code && !has_only_followed => {
            format!("{path} is not code, so no run shows what its change does")
        }
        () if change.plan.is_some() => return None,
        () if changes_markup(file) => {
            format!("{path} changes outside its code, where no run shows what that does")
        }
        () if sets_tests_up(path) || sets_tests_up(was) => {
            format!("the change edits {path}, which sets the tests up")
        }
        () if is_new || !serves_tests(path) && !serves_tests(was) => return None,
        () if was == path && holds_tests(path) && test_edits::only_adds_tests(file) => return None,
        () => format!("the change edits the tests in {was}, so they cannot vouch for it"),
    })
}

/// Whether a component differs in more than its scripts and the expressions of its template.
fn changes_markup(file: &File<'_>) -> bool {
    let markup = Side::BOTH.map(|side| {
        let source = &file.map_of(side).source;
        let embedding = source.embedding.as_ref().filter(|_| !source.is_python())?;
        let mut text = embedding.file.text().as_bytes().to_vec();
        let is_in_statement = |at| file.map_of(side).statement_at(at).is_some();
        let is_code = |it: &&crate::text::Piece| {
            template_of(source).is_none_or(|all| !all.contains_range(it.code)) || is_in_statement(it.code)
        };
        embedding.pieces.iter().filter(is_code).for_each(|it| text[it.file.to_std_range()].fill(b' '));
        text.retain(|it| !it.is_ascii_whitespace());
        Some(text)
    });
    markup[0] != markup[1]
}
