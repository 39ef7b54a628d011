//! The code cells of a Jupyter notebook, as one Python module.

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::{Extract, Form};
use crate::text::{Source, Spelling, TextLen, TextRange, offset};

/// A statement, so that no edit treats the imports or the comments of two cells as one run.
const BETWEEN_CELLS: &str = "pass  # \u{241e}\n";

#[derive(Deserialize)]
struct Notebook<'a> {
    #[serde(borrow)]
    cells: Vec<Cell<'a>>,
    #[serde(default)]
    metadata: Value,
}

#[derive(Deserialize)]
struct Cell<'a> {
    cell_type: String,
    #[serde(borrow)]
    source: &'a RawValue,
}

pub(super) fn extract(extract: &mut Extract<'_>) -> Result<(), String> {
    let file = extract.file;
    let invalid = |error: serde_json::Error| format!("it is not a valid notebook ({error})");
    let notebook: Notebook<'_> = serde_json::from_str(file).map_err(invalid)?;
    let metadata = &notebook.metadata;
    let language = metadata["language_info"]["name"].as_str().or(metadata["kernelspec"]["language"].as_str());
    if language.is_some_and(|it| !it.to_lowercase().contains("python")) {
        return Ok(());
    }
    let range_of = |it: &RawValue| {
        TextRange::at(offset(it.get().as_ptr().addr() - file.as_ptr().addr()), it.get().text_len())
    };
    for cell in notebook.cells.iter().filter(|it| it.cell_type == "code") {
        let (form, strings) = match cell.source.get().starts_with('[') {
            true => (Form::JsonLines, serde_json::from_str(cell.source.get()).map_err(invalid)?),
            false => (Form::JsonString, vec![cell.source]),
        };
        let decoded = strings.iter().map(|it| Ok((range_of(it), serde_json::from_str::<String>(it.get())?)));
        let decoded: Vec<_> = decoded.collect::<Result<_, _>>().map_err(invalid)?;
        if decoded.iter().all(|(_, text)| text.trim().is_empty()) {
            continue;
        }
        if !extract.blocks.is_empty() {
            extract.scaffold(BETWEEN_CELLS);
        }
        extract.block(range_of(cell.source), form, "\n", |extract| {
            decoded.iter().for_each(|(range, text)| add_string(extract, *range, text));
        });
    }
    Ok(())
}

/// The cells in the code of a notebook, each with its last line end.
pub(crate) fn cells_of(code: &Source) -> impl Iterator<Item = TextRange> {
    let text = code.text();
    let cells = text.split(BETWEEN_CELLS);
    cells.map(|cell| TextRange::at(offset(cell.as_ptr().addr() - text.as_ptr().addr()), cell.text_len()))
}

/// `text` is what the JSON string at `literal` says.
fn add_string(extract: &mut Extract<'_>, literal: TextRange, mut text: &str) {
    let mut rest = literal.add_start(1.into()).sub_end(1.into());
    while let Some(character) = text.chars().next() {
        let spelled = &extract.file[rest];
        let (length, spelled_length, spelling) = match spelled.find('\\').unwrap_or(spelled.len()) {
            0 if spelled.starts_with("\\u") => {
                (character.len_utf8(), 6 * character.len_utf16(), Spelling::Escaped)
            }
            0 => (character.len_utf8(), 2, Spelling::Escaped),
            plain => (plain, plain, Spelling::Same),
        };
        extract.push(&text[..length], TextRange::at(rest.start(), offset(spelled_length)), spelling);
        (text, rest) = (&text[length..], rest.add_start(offset(spelled_length)));
    }
}

/// `text` inside a JSON string.
pub(super) fn escaped(text: &str) -> String {
    let literal = json!(text).to_string();
    literal[1..literal.len() - 1].to_owned()
}

/// `code` as a list of lines that is laid out like `former`. A line that stays keeps its spelling.
pub(super) fn json_lines(code: &str, former: &str) -> String {
    let elements: Vec<&RawValue> = serde_json::from_str(former).unwrap_or_default();
    let spelled: FxHashMap<String, &str> =
        elements.iter().filter_map(|it| Some((serde_json::from_str(it.get()).ok()?, it.get()))).collect();
    let inner = &former[1..former.len() - 1];
    let (opening, closing) =
        (&inner[..inner.len() - inner.trim_start().len()], &inner[inner.trim_end().len()..]);
    let lines = code.split_inclusive('\n');
    let lines: Vec<_> =
        lines.map(|it| spelled.get(it).map_or_else(|| json!(it).to_string(), |&it| it.to_owned())).collect();
    match lines.join(&format!(",{}", if opening.is_empty() { " " } else { opening })) {
        none if none.is_empty() => "[]".to_owned(),
        lines => format!("[{opening}{lines}{closing}]"),
    }
}
