//! Code inside other files: the cells of a notebook, and the scripts and the template of a component.
//!
//! Analysis and atoms get the code as an ordinary module. Only a plan's result is put back into the file.
//! Invariant: a result counts only if taking the code out of it again gives what the plan made of the code.

mod component;
mod markup;
mod notebook;
mod script_text;
mod template;
#[cfg(test)]
mod tests;
mod write_back;

use std::sync::Arc;

pub(crate) use component::{has_separate_scripts, template_of};
pub(crate) use notebook::cells_of;
pub(crate) use write_back::in_file;

use crate::text::{Embedding, Piece, Source, Spelling, Storage, TextLen, TextRange};

/// The code of a file, as it is put together.
struct Extract<'a> {
    file: &'a str,
    code: String,
    pieces: Vec<Piece>,
    blocks: Vec<Block>,
    /// The language, as the ending of a file in it.
    ending: &'static str,
}

/// A cell or a script. Inside one, any edit can be put back.
struct Block {
    code: TextRange,
    file: TextRange,
    form: Form,
}

/// How a block's lines are written in the file.
enum Form {
    /// Each after this indentation.
    Indented(String),
    JsonString,
    JsonLines,
}

/// The source itself, unless its file embeds code. The error completes "the file cannot be read: ...".
pub(super) fn code_of(file: Arc<Source>) -> Result<Arc<Source>, String> {
    if !file.holds_embedded_code() {
        return Ok(file);
    }
    let Extract { code, pieces, ending, .. } = Extract::of(&file)?;
    let (path, storage) = (file.path.clone(), Storage { embedded_as: Some(ending), ..file.storage });
    Ok(Arc::new(Source::stored_as(path, code, storage).embedded_in(Embedding { file, pieces })))
}

/// A half-typed file that cannot be taken apart stays whole, and so is code that does not parse.
pub(super) fn code_if_any(file: Arc<Source>) -> Arc<Source> {
    code_of(file.clone()).unwrap_or(file)
}

impl<'a> Extract<'a> {
    fn of(file: &'a Source) -> Result<Self, String> {
        let mut extract = Self {
            file: file.text(),
            code: String::new(),
            pieces: Vec::new(),
            blocks: Vec::new(),
            ending: "py",
        };
        match markup::Dialect::of(&file.path) {
            Some(dialect) => component::extract(&mut extract, dialect, file.newline()),
            None => notebook::extract(&mut extract)?,
        }
        Ok(extract)
    }

    fn scaffold(&mut self, text: &str) {
        self.code.push_str(text);
    }

    fn copy(&mut self, range: TextRange) {
        self.push(&self.file[range], range, Spelling::Same);
    }

    fn push(&mut self, text: &str, file: TextRange, spelling: Spelling) {
        self.pieces.push(Piece {
            code: TextRange::at(self.code.text_len(), text.text_len()),
            file,
            spelling,
        });
        self.code.push_str(text);
    }

    /// Adds what `fill` adds as one block, and ends its last line.
    fn block(&mut self, file: TextRange, form: Form, newline: &str, fill: impl FnOnce(&mut Self)) {
        let start = self.code.text_len();
        fill(self);
        self.blocks.push(Block { code: TextRange::new(start, self.code.text_len()), file, form });
        if !self.code.ends_with('\n') {
            self.scaffold(newline);
        }
    }
}
