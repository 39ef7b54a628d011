//! The only writer of users' files. It changes all the files of a plan, or none, and can take that back.
//!
//! Invariant: while a project's files may be half changed, its journal holds both sides of each.

mod commit;
mod folders;
mod journal;
mod record;
mod switch;
#[cfg(test)]
mod tests;

use std::io;
use std::path::{Path, PathBuf};

use journal::Journal;
use record::{Record, Side};
use switch::{Cause, Failure};

use crate::report::{ChangeKind, Code, FileChange, Refusal};
use crate::text::{FileUpdate, counted};

/// Writes to one project.
pub(crate) struct Writer<'a> {
    /// It has no links in it.
    root: &'a Path,
    journal: Option<PathBuf>,
}

/// What an undo or a recovery has done.
pub(crate) struct Reverted {
    pub(crate) changes: Vec<FileChange>,
    pub(crate) warnings: Vec<String>,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(root: &'a Path) -> Self {
        Self { root, journal: journal::folder_of(root) }
    }

    /// The answer is warnings for the user.
    pub(crate) fn write(&self, updates: &[FileUpdate]) -> Result<Vec<String>, Refusal> {
        let journal = self.journal()?;
        let mut warnings = self.settle(&journal)?.map_or(Vec::new(), |it| it.warnings);
        let record = Record::of(self.root, updates)?;
        journal.begin(&record).map_err(no_journal)?;
        let written = switch::all(self.root, &record, Side::New).map_err(refusal).and_then(|()| {
            warnings.extend(folders::remove_emptied(self.root, &record));
            journal.finish().map_err(no_journal)
        });
        written.map(|()| warnings).map_err(|it| aftermath(it, self.revert(&journal, &record)))
    }

    /// Takes back the last write, or else one that was cut short.
    pub(crate) fn undo(&self) -> Result<Reverted, Refusal> {
        let journal = self.journal()?;
        if let Some(recovered) = self.settle(&journal)? {
            return Ok(recovered);
        }
        let (mut record, passed) = self.last_in_force(&journal)?;
        let is_known =
            |it: &&record::Entry| it.is_on_disk(self.root, Side::New) || it.is_on_disk(self.root, Side::Old);
        if let Some(edited) = record.files.iter().find(|it| !is_known(it)) {
            let path = edited.path.display();
            let message = format!(
                "{path} has changed since resect wrote it, and an undo would lose that; nothing was changed"
            );
            return Err(Refusal::new(Code::FileChanged, message));
        }
        (0..passed)
            .try_for_each(|_| journal.forget_last())
            .and_then(|()| journal.reopen_last())
            .map_err(no_journal)?;
        // `git checkout` takes back the edits of a write, and leaves the files that it has made.
        record.files.retain(|it| !it.is_on_disk(self.root, Side::Old));
        if let Err(failure) = switch::all(self.root, &record, Side::Old) {
            let restored = switch::rest(self.root, &record, Side::New).map_err(refusal).and_then(|()| {
                folders::remove_emptied(self.root, &record);
                journal.finish().map_err(no_journal)
            });
            return Err(aftermath(refusal(failure), restored));
        }
        self.revert(&journal, &record)?;
        let warning =
            format!("{} had been taken back already, so this is the one before", counted(passed, "write"));
        Ok(Reverted {
            changes: reverted_files(&record),
            warnings: (passed > 0).then_some(warning).into_iter().collect(),
        })
    }

    /// The last write that nothing else, such as git, has taken back, and how many later ones there are.
    fn last_in_force(&self, journal: &Journal) -> Result<(Record, usize), Refusal> {
        let mut records = journal.latest_first().map_err(no_journal)?;
        let (first, mut earlier) = (records.next().transpose().map_err(no_journal)?, Vec::new());
        if first.as_ref().is_some_and(|it| !it.files.iter().all(|it| it.is_on_disk(self.root, Side::New))) {
            earlier.extend(records.map_while(Result::ok));
        }
        let all: Vec<_> = first.into_iter().chain(earlier).collect();
        // Git may have gone back over several writes to one file, to what that held before the first of them.
        let is_gone = |index: usize| {
            let was_earlier = |path: &Path| {
                let entries = all[index..].iter().flat_map(|it| &it.files);
                entries.filter(|it| it.path == path).any(|it| it.is_on_disk(self.root, Side::Old))
            };
            all[index].files.iter().all(|it| !it.is_on_disk(self.root, Side::New) && was_earlier(&it.path))
        };
        let passed = (0..all.len()).take_while(|&it| is_gone(it)).count();
        let what = if passed > 0 { "is still in force" } else { "is on record" };
        let none =
            || Refusal::new(Code::NothingToUndo, format!("no write to {} {what}", self.root.display()));
        Ok((all.into_iter().nth(passed).ok_or_else(none)?, passed))
    }

    /// Takes back a write that was cut short, if there is one. The answer is warnings for the user.
    pub(crate) fn recover(&self) -> Result<Vec<String>, Refusal> {
        let is_due = self.journal.as_deref().is_some_and(journal::has_pending);
        let reverted = if is_due { self.settle(&self.journal()?)? } else { None };
        Ok(reverted.map_or(Vec::new(), |it| it.warnings))
    }

    fn journal(&self) -> Result<Journal, Refusal> {
        let folder = self.journal.as_deref().ok_or_else(|| io::Error::other("there is no home folder"));
        folder.and_then(Journal::open).map_err(no_journal)
    }

    fn settle(&self, journal: &Journal) -> Result<Option<Reverted>, Refusal> {
        let Some(record) = journal.pending().map_err(no_journal)? else { return Ok(None) };
        let holds = |it: &record::Entry, side| it.is_on_disk(self.root, side);
        let edited = record
            .files
            .iter()
            .find(|it| !holds(it, Side::Old) && !holds(it, Side::New) && !it.is_torn(self.root));
        let Some(edited) = edited else {
            self.revert(journal, &record)?;
            let warning =
                "an earlier run was cut short while it changed files; they are as before that change again";
            return Ok(Some(Reverted {
                changes: reverted_files(&record),
                warnings: vec![warning.to_owned()],
            }));
        };
        // The user has worked on, perhaps to finish the change by hand.
        switch::unstage(self.root, &record.files);
        let kept = journal.set_aside().map_err(no_journal)?;
        let missed: Vec<_> = record
            .files
            .iter()
            .filter(|it| holds(it, Side::Old))
            .map(|it| it.path.display().to_string())
            .collect();
        let warning = format!(
            "an earlier run was cut short while it changed files, and {} has been edited since, so all were left as \
             they are. Without the change: {}. Both versions of each file are in {}",
            edited.path.display(),
            if missed.is_empty() { "none".to_owned() } else { missed.join(", ") },
            kept.display(),
        );
        Ok(Some(Reverted { changes: Vec::new(), warnings: vec![warning] }))
    }

    fn revert(&self, journal: &Journal, record: &Record) -> Result<(), Refusal> {
        switch::rest(self.root, record, Side::Old).map_err(refusal)?;
        folders::remove_new(self.root, record);
        journal.discard().map_err(no_journal)
    }
}

fn reverted_files(record: &Record) -> Vec<FileChange> {
    let change = |entry: &record::Entry| FileChange {
        path: entry.path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"),
        kind: match (entry.state(Side::Old), entry.state(Side::New)) {
            (None, _) => ChangeKind::Deleted,
            (_, None) => ChangeKind::Created,
            _ => ChangeKind::Modified,
        },
    };
    record.files.iter().map(change).collect()
}

fn refusal(Failure { path, cause }: Failure) -> Refusal {
    match cause {
        Cause::Edited => changed(&path),
        Cause::Io(error) if error.kind() == io::ErrorKind::AlreadyExists => Refusal::new(
            Code::FileExists,
            format!("something is in the way of {}, and is never overwritten", path.display()),
        ),
        Cause::Io(error) => {
            Refusal::new(Code::WriteFailed, format!("cannot write {}: {error}", path.display()))
        }
    }
}

/// Adds what state the files are in.
fn aftermath(refusal: Refusal, restored: Result<(), Refusal>) -> Refusal {
    let state = match restored {
        Ok(()) => "nothing was changed".to_owned(),
        Err(stuck) => format!("nor could that be taken back ({stuck}); mend the cause and run `resect undo`"),
    };
    Refusal { message: format!("{refusal}; {state}"), ..refusal }
}

fn changed(path: &Path) -> Refusal {
    Refusal::new(Code::FileChanged, format!("{} changed after it was read, so run again", path.display()))
}

fn no_journal(error: io::Error) -> Refusal {
    let message = format!(
        "cannot use the journal that makes a write safe: {error} (RESECT_CACHE_DIR can name another folder)"
    );
    Refusal::new(Code::WriteFailed, message)
}
