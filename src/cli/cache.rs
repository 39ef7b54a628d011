//! `resect cache`: describes the project's index, after deleting it if asked.

use std::path::Path;
use std::process::ExitCode;

use super::output;
use crate::index;
use crate::report::{Code, Refusal};
use crate::text::counted;

pub(super) fn clear(root: &Path) -> Result<(), Refusal> {
    index::clear(root)
        .map_err(|error| Refusal::new(Code::WriteFailed, format!("cannot delete the index: {error}")))
}

pub(super) fn run(root: &Path, clears: bool, json: bool) -> Result<ExitCode, Refusal> {
    if clears {
        clear(root)?;
    }
    let stats = index::stats(root);
    if json {
        return Ok(output::json(&stats, ExitCode::SUCCESS));
    }
    let text = match stats.path {
        Some(path) => {
            let (files, size) = (counted(stats.files as usize, "file"), stats.bytes.div_ceil(1024));
            format!("{}: {files}, {size} KiB", path.display())
        }
        None => "No index is kept. Set RESECT_CACHE_DIR to a folder outside the project.".to_owned(),
    };
    Ok(output::print(ExitCode::SUCCESS, |stdout| writeln!(stdout, "{text}")))
}
