//! Updates imports when the editor is about to rename or move files and folders.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use lsp_types::{FileRename, Url, WorkspaceEdit};

use super::edit::{Asking, Proposal};
use super::messages::{Answer, list};
use super::session::real_path;
use super::view::View;
use crate::plan::{Action, Instruction, MoveFile, Plan};
use crate::report::{Code, Refusal};
use crate::text::{FilePath, FileUpdate, counted};
use crate::workspace::FileKind;

/// After this long an edit counts as discarded, and the same move is the user's own.
const MEMORY: Duration = Duration::from_secs(120);

/// The moves in edits that the server has sent. Editors announce these too, with their imports done.
#[derive(Default)]
pub(super) struct OwnMoves(HashMap<(PathBuf, PathBuf), Instant>);

pub(super) struct Move {
    pub(super) uri: Url,
    from: PathBuf,
    to: PathBuf,
}

impl OwnMoves {
    pub(super) fn remember(&mut self, moves: impl Iterator<Item = (PathBuf, PathBuf)>) {
        self.0.retain(|_, sent| sent.elapsed() < MEMORY);
        self.0.extend(moves.map(|paths| (paths, Instant::now())));
    }

    /// Those of the announced moves that the server did not ask for.
    pub(super) fn others(&mut self, announced: &[FileRename]) -> Vec<Move> {
        let mut moves: Vec<_> = announced.iter().filter_map(Move::new).collect();
        moves.retain(|it| {
            self.0.remove(&(it.from.clone(), it.to.clone())).is_none_or(|it| it.elapsed() >= MEMORY)
        });
        moves
    }
}

impl Move {
    fn new(announced: &FileRename) -> Option<Self> {
        let (uri, target) = (Url::parse(&announced.old_uri).ok()?, Url::parse(&announced.new_uri).ok()?);
        // What a link points to stays where it is.
        let is_link = uri.to_file_path().is_ok_and(|path| path.is_symlink());
        (!is_link).then_some(Self { from: real_path(&uri).ok()?, to: real_path(&target).ok()?, uri })
    }
}

/// The editor applies the edit first and then moves the files itself, whatever the answer is.
pub(super) fn update_imports(view: &View, moves: &[Move]) -> Result<Answer<Option<WorkspaceEdit>>, Refusal> {
    let answer = moves_of_code(view, moves).and_then(|moves| {
        if moves.is_empty() {
            return Ok(Answer::default());
        }
        let proposal = Proposal::new(view, plan(&moves), None, Asking::OrNotAtAll);
        let mut answer = proposal.edit_in_place(view)?;
        answer.warnings.extend(proposal.outcome.updates.iter().filter_map(|it| left_to_the_user(it, &moves)));
        let (places, sites): (Vec<_>, Vec<_>) = (proposal.open_sites().map(|site| {
            let place = proposal.place_afterwards(site);
            (place.clone(), format!("{place} ({})", site.reason))
        }))
        .unzip();
        if !sites.is_empty() {
            let count = counted(sites.len(), "uncertain site");
            let left = format!("the imports follow, but for {count}, to be checked by hand: {}", list(sites));
            answer.warnings.insert(0, left);
        }
        Ok(Answer { places, ..answer.map(Some) })
    });
    answer.map_err(|refusal| Refusal {
        message: format!("the move goes ahead, but imports were not updated: {refusal}"),
        ..refusal
    })
}

fn moves_of_code(view: &View, moves: &[Move]) -> Result<Vec<(FilePath, FilePath)>, Refusal> {
    let is_code = |path: &FilePath| {
        matches!(FileKind::of(path), Some(FileKind::Python | FileKind::TypeScript | FileKind::Component))
    };
    let mut found = Vec::new();
    for it in moves {
        match (view.project.path_of(&it.from), view.project.path_of(&it.to)) {
            (Some(from), _) if !is_code(&from) && !view.snapshot.files_below(&from).iter().any(is_code) => {}
            (Some(from), Some(to)) => found.push((from, to)),
            _ => {
                let message = format!("the move of {} involves another project", it.from.display());
                return Err(Refusal::new(Code::OutsideProject, message));
            }
        }
    }
    Ok(found)
}

fn plan(moves: &[(FilePath, FilePath)]) -> Plan {
    // A step takes a folder's files and a module's stub along.
    let goes_along = |path: &FilePath| {
        moves.iter().any(|(other, _)| path.below(other).is_some() || path.strip_suffix('i') == Some(other))
    };
    let steps =
        moves.iter().filter(|(from, _)| !goes_along(from)).enumerate().flat_map(|(index, (from, to))| {
            let step =
                MoveFile { source_file: from.to_string(), target_file: to.to_string(), ..Default::default() };
            let single = Plan::single(Action::MoveFile(step)).instructions.into_iter();
            single.map(move |step| Instruction { id: format!("move-{index}"), ..step })
        });
    Plan { instructions: steps.collect(), summary: None }
}

/// What the plan does to the set of files, and the editor will not.
fn left_to_the_user(update: &FileUpdate, moves: &[(FilePath, FilePath)]) -> Option<String> {
    match (&update.before, &update.after) {
        (Some(old), Some(new)) => {
            let is_moved = moves.iter().any(|(from, _)| old.path == *from || old.path.below(from).is_some());
            (old.path != new.path && !is_moved).then(|| format!("also move {} to {}", old.path, new.path))
        }
        (None, Some(new)) => Some(format!("also create {}", new.path)),
        (Some(old), None) => Some(format!("also delete {}", old.path)),
        (None, None) => None,
    }
}
