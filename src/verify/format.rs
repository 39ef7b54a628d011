//! Runs the project's own import sorter and formatter on a change, in the shadow.
//!
//! Invariant: a tool changes only files that it left as they were before the change, so the diff gains no noise.

use std::collections::BTreeMap;
use std::fs;

use super::change::{Change, Side};
use super::child::Job;
use super::settings::{Options, Settings};
use super::tools::Bench;
use super::{Progress, Subject, masking};
use crate::analysis::language::Language;
use crate::atoms::Programs;
use crate::engine::file_content;
use crate::python::imports::{load_effects, paths};
use crate::report::Refusal;
use crate::text::{AppliedChange, FilePath, FileUpdate, Source};
use crate::tidy;

/// Keeps a command within the system's limit.
const FILES_PER_RUN: usize = 200;

/// A program and its arguments, which rewrite the files that follow.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Tool {
    /// Sorters go first.
    is_formatter: bool,
    command: &'static [&'static str],
}

const RUFF_SORTER: Tool = Tool {
    is_formatter: false,
    command: &["ruff", "check", "--select=I", "--fix-only", "--force-exclude", "--no-cache"],
};
const ISORT: Tool = Tool { is_formatter: false, command: &["isort", "--quiet", "--filter-files"] };
const RUFF: Tool = Tool { is_formatter: true, command: &["ruff", "format", "--force-exclude", "--no-cache"] };
const BLACK: Tool = Tool { is_formatter: true, command: &["black", "--quiet"] };
const PRETTIER: Tool = Tool { is_formatter: true, command: &["prettier", "--write"] };
const BIOME: Tool = Tool {
    is_formatter: true,
    command: &["biome", "check", "--write", "--linter-enabled=false", "--no-errors-on-unmatched"],
};

pub(crate) struct Formatted {
    /// `None` if nothing has changed.
    pub(crate) updates: Option<Vec<FileUpdate>>,
    pub(crate) warnings: Vec<String>,
}

/// Unless it `is_asked_for` by name, it only uses the tools that the project's settings name, and misses none.
pub(crate) fn format(
    subject: Subject<'_>,
    options: &Options,
    is_asked_for: bool,
    progress: Progress<'_>,
) -> Result<Formatted, Refusal> {
    let before = subject.engine.programs(subject.snapshot);
    let (runs, mut warnings) = (tools_for(&before, &subject.outcome.updates, is_asked_for), Vec::new());
    if runs.is_empty() {
        return Ok(Formatted { updates: None, warnings });
    }
    let (change, settings) = (Change::new(subject), Settings::new(subject.snapshot, options, None)?);
    let (bench, mut updates) = (Bench::new(&before, &settings)?, subject.outcome.updates.clone());
    let (mut has_run, mut has_changed) = (false, false);
    for ((tool, folder), indices) in runs {
        let job = bench.activated(Job { folder, ..Job::default() })?;
        let Some(program) = bench.program(&job, tool.command[0]) else { continue };
        let job = job.with([program]).with(&tool.command[1..]);
        progress(&format!("running {}", tool.command[0]));
        has_run = true;
        let results = match rewritten(&bench, &change, &job, &updates, &indices)? {
            Ok(results) => results,
            Err(output) => {
                let said = masking::secrets_of(subject.snapshot).masked(&output);
                warnings.push(format!("{} has failed, so it has formatted nothing: {said}", tool.command[0]));
                continue;
            }
        };
        let mut candidate = updates.clone();
        for (index, text) in results {
            let edits = tidy::token_edits(updates[index].after.as_deref().map_or("", Source::text), &text);
            if let Some(update) = (!edits.is_empty()).then(|| updates[index].followed_by(edits)).flatten() {
                candidate[index] = update;
            }
        }
        if indices.iter().all(|&index| candidate[index].edits == updates[index].edits) {
            continue;
        } else if (!tool.is_formatter || tool == BIOME) && !keeps_loading(&before, &updates, &candidate) {
            warnings.push(format!(
                "{} would load modules in another order, so its changes are left out",
                tool.command[0]
            ));
        } else {
            (updates, has_changed) = (candidate, true);
        }
    }
    if is_asked_for && !has_run {
        warnings.push(
            "nothing was formatted: the project's ruff, black, prettier or biome is not installed".to_owned(),
        );
    }
    Ok(Formatted { updates: has_changed.then_some(updates), warnings })
}

/// For each tool and the folder that it runs in, the indices of its files.
fn tools_for(
    programs: &Programs,
    updates: &[FileUpdate],
    guesses: bool,
) -> BTreeMap<(Tool, FilePath), Vec<usize>> {
    let (settings, mut runs) = (tidy::settings::Settings::new(programs), BTreeMap::<_, Vec<_>>::new());
    for (index, update) in updates.iter().enumerate().filter(|(_, update)| !update.edits.is_empty()) {
        let is_plain =
            |source: &&Source| source.path.is_code() && source.storage.encoding == encoding_rs::UTF_8;
        let Some(path) = update.after.as_deref().filter(is_plain).map(|source| &source.path) else {
            continue;
        };
        let (folder, tools) = if path.is_python() {
            let own = settings.python(path);
            let (has_ruff, has_black) = (own.ruff.is_some(), own.black.is_some());
            let tools = vec![
                (RUFF_SORTER, own.ruff_sorts()),
                (ISORT, own.has_isort && !own.ruff_sorts()),
                (BLACK, has_black || guesses && !has_ruff),
                // Beside black, ruff is the linter.
                (RUFF, !has_black && (has_ruff || guesses)),
            ];
            (own.folder.clone(), tools)
        } else {
            let own = settings.typescript(path);
            let tools = vec![
                (PRETTIER, own.has_prettier || guesses && !own.has_biome),
                (BIOME, own.has_biome && !own.has_prettier),
            ];
            (own.folder.clone(), tools)
        };
        for (tool, _) in tools.into_iter().filter(|&(_, is_used)| is_used) {
            runs.entry((tool, folder.clone())).or_default().push(index);
        }
    }
    runs
}

/// The new text of each of the files at `indices` that the tool had left alone before, or what it said when it failed.
fn rewritten(
    bench: &Bench<'_>,
    change: &Change<'_>,
    job: &Job,
    updates: &[FileUpdate],
    indices: &[usize],
) -> Result<Result<Vec<(usize, String)>, String>, Refusal> {
    let shadow = &bench.runner.shadow;
    let run = |sources: Vec<&Source>| {
        for some in sources.chunks(FILES_PER_RUN) {
            let paths = some.iter().map(|source| bench.runner.root().join(source.path.as_str()));
            let finished = bench.runner.run(&job.clone().with(paths))?;
            if !finished.succeeded() {
                return Ok(Some(finished.summary()));
            }
        }
        Ok::<_, Refusal>(None)
    };
    let content = |source: &Source| fs::read(shadow.tree.join(source.path.as_str())).ok();

    shadow.show(&change.overlay(Side::Before)?)?;
    if let Some(failure) =
        run(indices.iter().filter_map(|&index| updates[index].before.as_deref()).collect())?
    {
        return Ok(Err(failure));
    }
    let was_left_alone = |index: &usize| {
        updates[*index].before.as_deref().is_none_or(|old| content(old) == file_content(old).ok())
    };
    // A new file holds code from the others.
    let is_all_formatted = indices.iter().all(was_left_alone);
    let chosen = indices
        .iter()
        .filter(|index| was_left_alone(index) && (is_all_formatted || updates[**index].before.is_some()));
    let chosen: Vec<_> =
        chosen.filter_map(|&index| Some((index, updates[index].after.as_deref()?))).collect();

    let mut overlay = change.overlay(Side::After)?;
    for source in updates.iter().filter_map(|update| update.after.as_deref()) {
        overlay.insert(source.path.clone(), Some(file_content(source)?));
    }
    shadow.show(&overlay)?;
    if let Some(failure) = run(chosen.iter().map(|&(_, source)| source).collect())? {
        return Ok(Err(failure));
    }
    let text = |source: &Source| {
        Some(String::from_utf8(content(source)?).ok()?.trim_start_matches('\u{feff}').to_owned())
    };
    Ok(Ok(chosen.into_iter().filter_map(|(index, source)| Some((index, text(source)?))).collect()))
}

/// Whether sorting makes no cycle fail, and leaves the modules that act as they load in their order.
fn keeps_loading(before: &Programs, unsorted: &[FileUpdate], sorted: &[FileUpdate]) -> bool {
    let change = AppliedChange::of(sorted);
    let [was, now] = [&AppliedChange::of(unsorted), &change].map(|change| before.after(change));
    let acting = |programs: &Programs, path: &FilePath| -> Vec<FilePath> {
        let program = &programs.python;
        let Ok(module) = program.module(path) else { return Vec::new() };
        let loaded =
            module.scopes.imports.iter().filter_map(|import| paths::loaded_file(program, module, import));
        let mut acting: Vec<_> = loaded.filter(|other| other.path().is_in_project()).collect();
        acting.dedup();
        acting.retain(|other| !load_effects::outward(program, other).is_empty());
        acting.into_iter().map(|other| other.path().clone()).collect()
    };
    let changed = sorted.iter().zip(unsorted).filter(|(one, other)| one.edits != other.edits);
    let mut files = changed.filter_map(|(update, _)| update.path()).filter(|path| path.is_python());
    files.all(|path| acting(&was, path) == acting(&now, path))
        && !now.python.has_new_cycle(&before.python, &change)
        && !now.typescript.has_new_cycle(&before.typescript, &change)
}
