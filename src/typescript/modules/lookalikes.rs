//! Specifiers that lead nowhere or to a library, and may yet mean a file of the project: a bundler has
//! settings of its own, and the library may be an installed copy.

use super::packages::is_built_in;
use super::paths::{self, folder_of};
use crate::text::FilePath;
use crate::typescript::Program;

impl Program {
    /// Whether `specifier` in the file `from` leads to no file of the project, and ends in a name of `file`.
    pub(crate) fn is_lookalike(&self, from: &FilePath, specifier: &str, file: &FilePath) -> bool {
        let specifier = paths::split_query(specifier).0;
        let last = paths::split_ending(specifier).0.trim_end_matches("/index").rsplit('/').next();
        let stem = paths::split_ending(file.file_name()).0;
        let is_entry_of_namesake = || {
            self.package_of(file).is_some_and(|(package, json)| {
                json["name"] == specifier && self.entry_points(&package).contains(file)
            })
        };
        let has_its_name = match last.map(|it| it.trim_start_matches(['#', '~', '@', '$'])) {
            Some(last) if stem == "index" => last == folder_of(file).file_name(),
            // A bundler may add the platform.
            Some(last) if paths::is_relative(specifier) => {
                paths::joined(&folder_of(from), specifier).parent() == file.parent()
                    && stem.split('.').next() == Some(last)
            }
            last => last == Some(stem),
        };
        from != file
            && !is_built_in(specifier)
            && (has_its_name || is_entry_of_namesake())
            && self.locate(from, specifier).is_none_or(|it| !it.path.is_in_project())
    }
}
