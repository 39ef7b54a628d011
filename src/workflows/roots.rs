//! Holds a server's requests to the folders that it was given.

use std::path::{Path, PathBuf};

use crate::report::{Code, Refusal};
use crate::workspace::RealPath;

/// They have no links in them.
#[derive(Clone)]
pub(crate) struct Roots(pub(crate) Vec<PathBuf>);

impl Roots {
    /// A relative path counts from the first root.
    pub(crate) fn project(&self, spelled: Option<&Path>) -> Result<PathBuf, Refusal> {
        let refuse = |message| Refusal::new(Code::OutsideProject, message);
        let first = self.0.first().ok_or_else(|| {
            refuse("the server has no root; the user must start it with `--path DIR`".to_owned())
        })?;
        let path = first.join(spelled.unwrap_or(first));
        path.real()
            .ok()
            .filter(|it| it.is_dir() && self.0.iter().any(|root| it.starts_with(root)))
            .ok_or_else(|| {
                let roots: Vec<_> = self.0.iter().map(|it| it.display().to_string()).collect();
                refuse(format!(
                    "{} is no folder inside the server's roots: {}",
                    path.display(),
                    roots.join(", ")
                ))
            })
    }
}
