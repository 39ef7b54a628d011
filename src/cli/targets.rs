//! The short ways to say what a command works on, spelled out as its file, its name and its flags.
//!
//! `FILE:LINE[:COLUMN]`, a dotted path or a name that is defined once stands for `FILE NAME`, and `FILE:RANGE` for
//! `FILE RANGE`. It goes by the names of a command's arguments, so a new command gets all of this.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::position::Position;
use super::{bad_call, examples};
use crate::atoms::Selection;
use crate::plan::Action;
use crate::planner::{self, Symbol};
use crate::report::Refusal;
use crate::text::{FilePath, is_word_char};
use crate::workspace::Cancel;

/// The command line, without its short form if it has one.
pub(super) fn spelled_out(mut words: Vec<OsString>) -> Result<Vec<OsString>, Refusal> {
    let mut program = examples::command().ignore_errors(true);
    let matches = program.try_get_matches_from_mut(&words).unwrap_or_default();
    let Some((name, given)) = matches.subcommand() else { return Ok(words) };
    let takes = |id: &str| {
        program
            .find_subcommand(name)
            .is_some_and(|command| command.get_arguments().any(|argument| argument.get_id() == id))
    };
    let Ok(Some(target)) = given.try_get_one::<String>("file") else { return Ok(words) };
    let position = Position::find(given.try_get_one::<PathBuf>("path").ok().flatten().map(PathBuf::as_path))?;
    let is_file = |spelled: &str| position.root.join(position.file(spelled)).is_file();
    let at = words.iter().rposition(|word| word == name).filter(|_| name != target).unwrap_or(1);
    let is_quoted =
        words.iter().any(|word| word == "--text" || word.to_string_lossy().starts_with("--text="));
    if let Some(index) =
        (at + 1..words.len()).find(|&index| words[index] == **target).filter(|_| is_quoted && takes("range"))
    {
        words.insert(index + 1, "0:0".into());
        return Ok(words);
    }
    let Some(index) =
        (at + 1..words.len()).find(|&index| words[index] == **target).filter(|_| !is_file(target))
    else {
        return Ok(words);
    };

    let place = target
        .match_indices(':')
        .find_map(|(at, _)| Some((&target[..at], target[at + 1..].parse::<Selection>().ok()?)));
    let is_name = target.split('.').all(|part| {
        !part.is_empty() && part.chars().all(|letter| is_word_char(letter) || "#$".contains(letter))
    });
    let replacement = match place {
        Some((file, _)) if takes("range") => vec![file.to_owned(), target[file.len() + 1..].to_owned()],
        _ if !takes("name") || !takes("line") => return Ok(words),
        None if !is_name || FilePath::new(target).is_code() || FilePath::new(target).embeds_code() => {
            return Ok(words);
        }
        _ => {
            let snapshot = super::open(&position.root)?.snapshot(Cancel::default());
            let Symbol { file, name, line, column, .. } = match place {
                Some((file, Selection { start, .. })) => {
                    planner::symbol_at(&snapshot, &position.file(file), start)?
                }
                None => planner::symbol_named(&snapshot, target)?,
            };
            let flags = [("line", line), ("column", column)].into_iter().filter(|(flag, _)| takes(flag));
            let flags = flags.filter_map(|(flag, value)| Some(format!("--{flag}={}", value?)));
            let file = snapshot
                .root()
                .join(file)
                .to_str()
                .ok_or_else(|| bad_call("the project's path is not Unicode"))?
                .to_owned();
            [file, name].into_iter().chain(flags).collect()
        }
    };
    words.splice(index..=index, replacement.into_iter().map(Into::into));
    Ok(words)
}

/// A move to a folder goes into it: a file under its own name, and a symbol into a file that is named after it.
pub(super) fn into_folder(action: &mut Action, root: &Path) {
    let (name, target) = match action {
        Action::MoveFile(step) => (
            FilePath::new(step.source_file.trim_end_matches('/')).file_name().to_owned(),
            &mut step.target_file,
        ),
        Action::MoveSymbol(step) => (
            crate::atoms::file_name_for(
                &FilePath::new(&step.source_file),
                step.names().first().copied().unwrap_or_default(),
            ),
            &mut step.target_file,
        ),
        _ => return,
    };
    let is_folder =
        root.join(&*target).is_dir() || target.ends_with('/') && !FilePath::new(&name).extension().is_empty();
    if is_folder && !target.is_empty() {
        *target = format!("{}/{name}", target.trim_end_matches('/'));
    }
}
