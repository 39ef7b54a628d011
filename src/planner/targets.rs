//! Finds the symbol that the command line points at by a place, by a dotted path or by its name alone.

use super::symbols::{Search, Symbol, files_mentioning};
use super::{Intent, definitions};
use crate::report::{Code, Place, Refusal};
use crate::text::{Columns, FilePath, Position, TextRange, word_around};
use crate::workspace::Snapshot;

/// With a column the word there, and without one what the line defines.
pub(crate) fn symbol_at(
    snapshot: &Snapshot,
    file: &str,
    (line, column): (u32, Option<u32>),
) -> Result<Symbol, Refusal> {
    let source = snapshot.read_file(&snapshot.project_path(file)?)?;
    let whole =
        source.line_range(line.wrapping_sub(1)).filter(|_| line as usize <= source.text().lines().count());
    let whole = whole
        .ok_or_else(|| Refusal::new(Code::InvalidSelection, format!("{} has no line {line}", source.path)))?;
    let name = match column {
        Some(column) => Some(word_around(
            source.text(),
            source.offset(Position { line: line - 1, column }, Columns::CodePoints),
        )),
        None => {
            let defined = definitions::of(&source).into_iter().map(|definition| definition.name_range);
            let assigned = || {
                let is_bound =
                    |word: &TextRange| super::symbols::bindings(&source, &source[*word]).contains(word);
                let words = crate::text::all_words(&source[whole]).map(|word| word + whole.start());
                let bound: Vec<_> = words.filter(is_bound).collect();
                bound.first().copied().filter(|_| bound.len() == 1)
            };
            defined.into_iter().find(|name| whole.contains_range(*name)).or_else(assigned)
        }
    };
    let missing = || {
        let problem = if column.is_some() {
            "there is no name here"
        } else {
            "this line does not define one symbol; add a column"
        };
        Refusal::new(Code::SymbolNotFound, problem).at(Place::new(&source, source.trimmed(whole)))
    };
    let name = name.filter(|name| !name.is_empty()).ok_or_else(missing)?;
    // The `$` and the `#` of TypeScript are no letters of a word.
    let (before, after) =
        (&source.text()[..name.start().to_usize()], &source.text()[name.end().to_usize()..]);
    let marks = |text: bool| crate::text::offset(usize::from(text && source.path.is_typescript()));
    let name = TextRange::new(
        name.start() - marks(before.ends_with(['#', '$'])),
        name.end() + marks(after.starts_with('$')),
    );
    Ok(Symbol::at(&source, name, &source[name], crate::analysis::outline::Kind::Variable))
}

/// `total`, `Cart.total` or `shop.cart.Cart.total`. Refused unless exactly one definition fits.
pub(crate) fn symbol_named(snapshot: &Snapshot, path: &str) -> Result<Symbol, Refusal> {
    let (intent, own_name) = (Intent::default(), path.rsplit('.').next().unwrap_or(path));
    let in_module = |file: &FilePath, (at, _): (usize, &str)| {
        let module = file.strip_suffix(file.extension())?.trim_end_matches('.').replace('/', ".");
        let module = format!(".{}", module.trim_end_matches(".__init__").trim_end_matches(".index"));
        module.ends_with(&format!(".{}", &path[..at])).then(|| (file.clone(), &path[at + 1..]))
    };
    let mut files = files_mentioning(snapshot, &[own_name.trim_start_matches('#')]);
    files.retain(|file| file.extension() != "pyi");
    let homes: Vec<_> = files
        .iter()
        .flat_map(|file| path.match_indices('.').filter_map(|dot| in_module(file, dot)))
        .collect();
    let found = match &homes[..] {
        [(file, name)] => {
            Search { within: Some(snapshot.read_file(file)?), ..Search::new(snapshot, &intent) }.named(name)
        }
        [] => Search::new(snapshot, &intent).named(path),
        several => {
            let files: Vec<_> = several.iter().map(|(file, _)| file.as_str()).collect();
            Err(Refusal::new(
                Code::AmbiguousIntent,
                format!("which `{path}` do you mean: that in {}?", files.join(" or in ")),
            ))
        }
    };
    match found {
        Ok(Some(symbol)) => Ok(symbol),
        Ok(None) => Err(Refusal::new(
            Code::SymbolNotFound,
            format!(
                "`{path}` is no file, and no one definition of that name was found; give FILE NAME, or FILE:LINE"
            ),
        )),
        Err(refusal) if refusal.code == Code::AmbiguousIntent => {
            Err(Refusal::new(Code::AmbiguousSymbol, format!("{refusal} Give its file first")))
        }
        Err(refusal) => Err(refusal),
    }
}
