//! What an atom declares that it does to declarations. The binding guard holds it to that.

use crate::text::{FilePath, TextRange, TextSize};

/// Paths and positions are those before the step. Moved files need no declaration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Rebinding {
    /// The top-level definition `name` of `file` becomes `new_name` of `new_file`.
    TopLevel { file: FilePath, name: String, new_file: FilePath, new_name: String },
    /// The value of the variable that occurs at `at` is handed on, as an argument or a result, so copied
    /// code may have another variable for it, and new code may bind it.
    Carried { file: FilePath, at: TextSize },
    /// The names in `range` are meant to change their meaning.
    Deliberate { file: FilePath, range: TextRange },
}
