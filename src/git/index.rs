//! Reads an index of any form.

use std::fs;
use std::path::Path;

use git2::Index;

use super::Checkout;
use super::program::{git_in, output};
use crate::report::{Code, Refusal};

impl Checkout {
    /// libgit2 reads neither a split nor a sparse one, so git writes a copy of those out in full.
    pub(super) fn read_index(&self, file: &Path) -> Result<Index, Refusal> {
        Index::open(file).or_else(|_| {
            let failed = |error| Refusal::new(Code::GitFailed, format!("cannot copy git's index: {error}"));
            let folder = tempfile::tempdir().map_err(failed)?;
            let copy = folder.path().join("index");
            // Its time tells git which files may have changed just after it was written.
            let time = fs::copy(file, &copy).and_then(|_| file.metadata()?.modified()).map_err(failed)?;
            fs::File::options()
                .write(true)
                .open(&copy)
                .and_then(|it| it.set_modified(time))
                .map_err(failed)?;
            let plain = ["core.splitIndex=false", "index.sparse=false", "core.hooksPath=/dev/null"]
                .map(|it| ["-c", it]);
            let mut command = git_in(&self.top);
            command.env("GIT_INDEX_FILE", &copy).args(plain.concat());
            output(command.args(["update-index", "--no-split-index", "--force-write-index"]), b"", &[])?;
            let index = Index::open(&copy)?;
            // libgit2 reads the file again before it compares.
            self.index_copies.borrow_mut().push(folder);
            Ok(index)
        })
    }
}
