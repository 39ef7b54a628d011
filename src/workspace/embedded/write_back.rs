//! Turns the edits to embedded code into edits to its file.

use std::sync::Arc;

use serde_json::json;

use super::{Block, Extract, Form, component, notebook};
use crate::report::{Code, Place, Refusal};
use crate::text::{Embedding, FileUpdate, Source, Spelling, TextEdit, TextLen, TextRange, TextSize};

/// The same update, in terms of the whole file.
pub(crate) fn in_file(update: FileUpdate) -> Result<FileUpdate, Refusal> {
    let Some(after) = update.after.clone() else {
        return Ok(FileUpdate { before: update.before.map(|it| it.file().clone()), ..update });
    };
    let embedded = update.before.as_ref().and_then(|code| Some((code, code.embedding.as_deref()?)));
    let Some((code, embedding)) =
        embedded.filter(|(code, _)| code.path.extension() == after.path.extension())
    else {
        if embedded.is_some() || after.holds_embedded_code() {
            let message =
                format!("resect cannot make {} of other code; keep to one kind of file", after.path);
            return Err(Refusal::new(Code::NotApplicable, message));
        }
        return Ok(update);
    };
    let unfit = |range: TextRange| {
        let message = format!(
            "{} cannot hold this edit: it would reach from one cell or script into another, or change more than a \
             name in the template; change that place by hand first",
            after.path
        );
        Refusal::new(Code::NotApplicable, message).at(Place::new(code, range))
    };
    let blocks = Extract::of(&embedding.file).map_err(Refusal::bug)?.blocks;
    let mut writer = Writer { code, embedding, edits: Vec::new() };
    let wanted = writer.write(&blocks, &update.edits).map_err(unfit)?;

    let (file, mut edits) = (&embedding.file, writer.edits);
    edits.sort_by_key(|it| (it.range.start(), it.range.end()));
    edits.dedup_by(|a, b| a == b && !a.range.is_empty());
    let first = update.edits.first().map(|it| it.range).unwrap_or_default();
    let text =
        edited(file.text(), TextRange::up_to(file.text().text_len()), &edits).ok_or_else(|| unfit(first))?;
    let result = Source::stored_as(after.path.clone(), text, file.storage);
    if Extract::of(&result).ok().is_none_or(|it| it.essence() != wanted) {
        return Err(unfit(first));
    }
    Ok(FileUpdate { before: Some(file.clone()), after: Some(Arc::new(result)), edits })
}

struct Writer<'a> {
    code: &'a Source,
    embedding: &'a Embedding,
    /// Of the file.
    edits: Vec<TextEdit>,
}

impl Writer<'_> {
    /// Answers with the essence that the file should then have, or with the edit that it cannot hold.
    fn write(&mut self, blocks: &[Block], edits: &[TextEdit]) -> Result<Vec<String>, TextRange> {
        let text = self.code.text();
        let mut edits: Vec<_> = edits.iter().map(|it| self.redirected(it, blocks)).collect();
        edits.sort_by_key(|it| (it.range.start(), it.range.end()));
        edits.dedup_by(|a, b| a == b && !a.range.is_empty());
        let mut essence = Vec::new();
        for block in blocks {
            let reach = self.with_line_end(block.code);
            let own: Vec<_> = edits.extract_if(.., |it| reach.contains_range(it.range)).collect();
            essence.push(self.write_block(block, &own).ok_or(block.code)?);
        }
        for edit in &edits {
            self.write_in_place(edit, None).ok_or(edit.range)?;
        }
        let rest = edited(text, TextRange::up_to(text.text_len()), &edits).unwrap_or_default();
        essence.extend(component::expressions_of(&rest).map(str::to_owned));
        Ok(comparable(essence))
    }

    /// What is added after the template goes to the end of the last script. An edit to a piece that repeats
    /// earlier code goes to that code.
    fn redirected(&self, edit: &TextEdit, blocks: &[Block]) -> TextEdit {
        let template = component::template_of(self.code).filter(|it| it.end() <= edit.range.start());
        let is_last =
            |it: &&Block| template.is_some() && edit.range.is_empty() && it.code.end() <= edit.range.start();
        let appended =
            blocks.last().filter(is_last).map(|it| TextRange::empty(self.with_line_end(it.code).end()));
        let original = || {
            let piece = self.embedding.piece_around(edit.range).filter(|it| it.spelling == Spelling::Same)?;
            let range = TextRange::new(piece.in_file(edit.range.start()), piece.in_file(edit.range.end()));
            let mut pieces = self.embedding.pieces.iter().filter(|it| it.spelling == Spelling::Same);
            let first = pieces.find(|it| !range.is_empty() && it.file.contains_range(range))?;
            Some(TextRange::new(first.in_code(range.start()), first.in_code(range.end())))
        };
        TextEdit { range: appended.or_else(original).unwrap_or(edit.range), text: edit.text.clone() }
    }

    /// Answers with the block's new code.
    fn write_block(&mut self, block: &Block, edits: &[TextEdit]) -> Option<String> {
        let (old, file) = (&self.code[block.code], &self.embedding.file);
        let is_in_a_line = |edit: &TextEdit| {
            block.code.contains_range(edit.range)
                && !edit.text.contains('\n')
                && !self.code[edit.range].contains('\n')
                && self.embedding.piece_around(edit.range).is_some()
        };
        if edits.iter().all(is_in_a_line) {
            edits.iter().try_for_each(|it| self.write_in_place(it, Some(&block.form)))?;
            return edited(self.code.text(), block.code, edits);
        }
        // The blank lines that an edit puts around new code are for neighbours, and a block has none.
        let (new, blank) = (edited(self.code.text(), self.with_line_end(block.code), edits)?, ['\r', '\n']);
        let (opening, closing) = (
            &old[..old.len() - old.trim_start_matches(blank).len()],
            &old[old.trim_end_matches(blank).len()..],
        );
        let new = match new.trim_matches(blank) {
            "" => String::new(),
            code if old.trim_matches(blank).is_empty() => [code, self.code.newline()].concat(),
            code => [opening, code, closing].concat(),
        };
        let former = &file[block.file];
        let spelled = match &block.form {
            Form::JsonString => json!(new).to_string(),
            Form::JsonLines => notebook::json_lines(&new, former),
            Form::Indented(indentation) => {
                let lines = new.split_inclusive('\n');
                lines
                    .flat_map(|it| [if it.trim().is_empty() { "" } else { indentation.as_str() }, it])
                    .collect()
            }
        };
        let moved = |edit: TextEdit| TextEdit { range: edit.range + block.file.start(), ..edit };
        self.edits.extend(crate::text::line_edits(former, &spelled).into_iter().map(moved));
        Some(new)
    }

    fn write_in_place(&mut self, TextEdit { range, text }: &TextEdit, form: Option<&Form>) -> Option<()> {
        let piece = self.embedding.piece_around(*range)?;
        let spelled = &self.embedding.file[piece.file];
        let text = match piece.spelling {
            _ if matches!(form, Some(Form::JsonString | Form::JsonLines)) => notebook::escaped(text),
            Spelling::Same | Spelling::Escaped => text.clone(),
            _ if *range != piece.code => return None,
            Spelling::Hyphenated(left_out) => hyphenated(text.get(left_out.into()..)?),
            Spelling::Shorthand(before, after) => {
                [spelled.trim_matches(['{', '}']).trim(), before, text, after].concat()
            }
        };
        self.edits.push(TextEdit {
            range: TextRange::new(piece.in_file(range.start()), piece.in_file(range.end())),
            text,
        });
        Some(())
    }

    /// A block that does not end its last line has been given a line end.
    fn with_line_end(&self, block: TextRange) -> TextRange {
        match self.code[block].ends_with('\n') {
            true => block,
            false => TextRange::new(block.start(), self.code.next_line_start(block.end())),
        }
    }
}

impl Extract<'_> {
    /// All of the code that the file spells out.
    fn essence(&self) -> Vec<String> {
        let blocks = self.blocks.iter().map(|it| &self.code[it.code]);
        comparable(blocks.chain(component::expressions_of(&self.code)).map(str::to_owned).collect())
    }
}

fn comparable(mut parts: Vec<String>) -> Vec<String> {
    parts.retain(|it| !it.trim().is_empty());
    parts
}

/// `range` of `text` with the sorted `edits`. `None` if two of them overlap.
fn edited(text: &str, range: TextRange, edits: &[TextEdit]) -> Option<String> {
    let (mut result, mut done): (_, TextSize) = (String::new(), range.start());
    for edit in edits {
        result.extend([text.get(done.to_usize()..edit.range.start().to_usize())?, &edit.text]);
        done = edit.range.end();
    }
    Some(result + text.get(done.to_usize()..range.end().to_usize())?)
}

fn hyphenated(name: &str) -> String {
    let words = name.char_indices().flat_map(|(at, it)| {
        (at > 0 && it.is_uppercase()).then_some('-').into_iter().chain(it.to_lowercase())
    });
    words.collect()
}
