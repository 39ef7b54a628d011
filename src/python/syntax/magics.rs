//! Sets apart what a notebook holds besides Python: IPython's magics and shell commands, and cells in other languages.
//!
//! They are damage, so a name in one is asked about, and their text stays.

use ruff_python_ast::PySourceType;
use ruff_python_ast::token::TokenKind;
use ruff_python_parser::parse_unchecked_source;

use super::{Damage, Tree, damage};
use crate::text::{Ranged, Source, TextRange};
use crate::workspace::cells_of;

/// The cell magics that run the rest of the cell as Python, in the notebook's namespace.
const RUN_PYTHON: [&str; 6] = ["time", "timeit", "capture", "prun", "debug", "memit"];

pub(super) fn parse_cells(source: &Source) -> Tree {
    let foreign = cells_of(source).flat_map(|cell| foreign_parts(source, cell)).filter(|it| !it.is_empty());
    let damage = |range| Damage { range, error: range, message: "this is not Python".to_owned() };
    damage::isolate(source, foreign.map(damage).collect())
}

fn foreign_parts(source: &Source, cell: TextRange) -> Vec<TextRange> {
    let magic = source[cell].trim_start().strip_prefix("%%").and_then(|it| it.split_whitespace().next());
    let parsed = parse_unchecked_source(&source[cell], PySourceType::Ipynb);
    if magic.is_some_and(|it| !RUN_PYTHON.contains(&it)) || !parsed.has_valid_syntax() {
        let code = source.trimmed(cell);
        return vec![TextRange::new(source.line_start(code.start()), code.end())];
    }
    // The whole line, since `files = !ls` binds a name to what cannot be known.
    let commands = parsed.tokens().iter().filter(|it| it.kind() == TokenKind::IpyEscapeCommand);
    let commands = commands.map(|it| it.range() + cell.start());
    commands.map(|it| source.trimmed(it.cover_offset(source.line_start(it.start())))).collect()
}
