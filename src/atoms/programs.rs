//! One snapshot as each language sees it.

use std::sync::Arc;

use crate::libraries::OutsideName;
use crate::plan::Action;
use crate::python::Program as Python;
use crate::text::{AppliedChange, FilePath};
use crate::typescript::Program as TypeScript;
use crate::workspace::{FileKind, Reads, Snapshot};

pub(crate) struct Programs {
    pub(crate) python: Python,
    pub(crate) typescript: TypeScript,
}

impl Programs {
    pub(crate) fn snapshot(&self) -> &Snapshot {
        &self.python.snapshot
    }

    /// The programs after a step, without its searches and their gaps.
    pub(crate) fn after(&self, change: &AppliedChange) -> Self {
        let mut python = self.python.after(change);
        python.snapshot.forget_searches();
        let mut typescript = self.typescript.after(change, python.snapshot.clone());
        (python.gaps, typescript.gaps) = Default::default();
        Self { python, typescript }
    }

    /// The same programs with nothing looked at yet, noting in `reads` what is.
    pub(crate) fn recording(&self, reads: Arc<Reads>) -> Self {
        let python = self.python.recording(reads);
        Self { typescript: self.typescript.on(python.snapshot.clone()), python }
    }

    /// The names that frameworks make of the code in a file.
    pub(crate) fn outside_names(&self, path: &FilePath) -> Vec<OutsideName> {
        let mut found = Vec::new();
        if self.snapshot().kind_of(path) == Some(FileKind::Python) {
            found.extend(crate::python::frameworks::outside_names(&self.python, path));
        } else if path.is_typescript() {
            found.extend(crate::typescript::frameworks::outside_names(&self.typescript, path));
        }
        found
    }

    /// The languages whose atoms carry out `action`. A folder that moves may hold both.
    pub(crate) fn languages(&self, action: &Action) -> Vec<FileKind> {
        if matches!(action, Action::RewritePattern(step) if step.language == crate::plan::Language::TypeScript)
        {
            return vec![FileKind::TypeScript];
        }
        let Some(path) = action.subject_file().and_then(|it| self.snapshot().project_path(it).ok()) else {
            return vec![FileKind::Python];
        };
        let is_move = matches!(action, Action::MoveFile(_));
        let files = if is_move && self.snapshot().is_folder(&path) {
            self.snapshot().files_below(&path)
        } else {
            vec![path]
        };
        let mut languages = vec![FileKind::Python, FileKind::TypeScript];
        languages.retain(|&kind| files.iter().any(|it| self.snapshot().kind_of(it) == Some(kind)));
        if languages.is_empty() {
            // Style sheets, data and components are imported too.
            let is_imported =
                is_move && files.first().is_some_and(|it| self.typescript.package_of(it).is_some());
            languages.push(if is_imported { FileKind::TypeScript } else { FileKind::Python });
        }
        languages
    }
}
