//! Where the user stands: the project's root, and the folder from which they name files.

use std::path::{Path, PathBuf};

use super::bad_call;
use crate::plan::Plan;
use crate::report::Refusal;
use crate::workspace::{RealPath, root_around};

pub(super) struct Position {
    pub(super) root: PathBuf,
    /// From the root.
    folder: PathBuf,
}

impl Position {
    /// `given` is the root that `--path` names.
    pub(super) fn find(given: Option<&Path>) -> Result<Self, Refusal> {
        if let Some(root) = given {
            return Ok(Self { root: root.to_owned(), folder: PathBuf::new() });
        }
        let here = Path::new(".")
            .real()
            .map_err(|error| bad_call(format!("the working folder is gone: {error}")))?;
        let root = root_around(&here).unwrap_or(&here);
        Ok(Self {
            root: root.to_owned(),
            folder: here.strip_prefix(root).map(Path::to_owned).unwrap_or_default(),
        })
    }

    /// From the root. An empty name stays, to be refused as it is.
    pub(super) fn file(&self, spelled: &str) -> String {
        if spelled.is_empty() {
            String::new()
        } else {
            self.folder.join(spelled).to_string_lossy().into_owned()
        }
    }

    pub(super) fn plan(&self, mut plan: Plan) -> Plan {
        plan.instructions
            .iter_mut()
            .for_each(|step| step.action.change_paths(|path| *path = self.file(path)));
        plan
    }
}
