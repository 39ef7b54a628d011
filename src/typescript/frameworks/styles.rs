//! CSS modules: style sheets whose classes are the members of what a file imports from them.

use crate::text::{FilePath, Source, TextRange, TextSize, offset};
use crate::typescript::Program;
use crate::typescript::scopes::Imported;
use crate::typescript::syntax::Node;

/// How a sheet spells a class.
pub(crate) struct Mention {
    pub(crate) range: TextRange,
    /// The specifier after `composes: name from`.
    pub(crate) from: Option<String>,
}

pub(crate) fn is_module(path: &str) -> bool {
    let mut parts = path.rsplit('.');
    parts.next().is_some_and(|ending| crate::typescript::imports::styles::ENDINGS.contains(&ending))
        && parts.next() == Some("module")
}

/// The sheet whose classes `value` has.
pub(crate) fn sheet_of<'p>(program: &'p Program, value: Node<'p>) -> Option<FilePath> {
    let symbol = value.unwrapped().symbol()?;
    let import = symbol
        .import()
        .filter(|import| !matches!(&import.imported, Imported::Name(name, _) if &**name != "default"))?;
    let specifier = &symbol.module.scopes.links.requests[import.request].specifier;
    is_module(specifier).then(|| program.locate(symbol.module.path(), specifier))?.map(|located| located.path)
}

/// The selectors and the `composes` that name a class of a module, outside comments, strings and `:global(...)`.
pub(crate) fn mentions(sheet: &Source, class: &str) -> Vec<Mention> {
    let (text, mut found) = (sheet.text(), Vec::new());
    let is_part = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-' | '\\');
    let (mut at, mut composes) = (0, None);
    while let Some(letter) = text[at..].chars().next() {
        let rest = &text[at..];
        let past = |start: usize, end: &str| {
            rest[start..].find(end).map_or(rest.len(), |index| start + index + end.len())
        };
        let word = &rest[..rest.find(|letter| !is_part(letter)).unwrap_or(rest.len())];
        at += match letter {
            '/' if rest.starts_with("/*") => past(2, "*/"),
            '/' if rest.starts_with("//") && sheet.path.extension() != "css" => past(2, "\n"),
            '"' | '\'' => past(1, &rest[..1]),
            _ if rest.starts_with(":global(") || rest.starts_with("url(") => past(0, ")"),
            _ if word == "composes" && rest[word.len()..].trim_start().starts_with(':') => {
                let end = rest.find([';', '}']).unwrap_or(rest.len());
                let from =
                    rest[..end].rsplit_once(" from ").map(|(_, from)| from.trim().trim_matches(['"', '\'']));
                composes = Some((at + end, from));
                word.len()
            }
            _ if word.is_empty() => letter.len_utf8(),
            _ => {
                let composed = composes.filter(|(end, _)| at < *end);
                if word == class && (composed.is_some() || text[..at].ends_with('.')) {
                    let range = TextRange::at(offset(at), TextSize::of(word));
                    found.push(Mention {
                        range,
                        from: composed.and_then(|(_, from)| from).map(str::to_owned),
                    });
                }
                word.len()
            }
        };
    }
    found
}

/// Where the sheet makes names of other names, or has all that follows be global.
pub(crate) fn unreadable_part(sheet: &Source) -> Option<TextRange> {
    let marks = ["&-", "&_", ":global ", ":global{", "#{", "@{", "@value"];
    marks.iter().find_map(|mark| Some(TextRange::at(offset(sheet.text().find(mark)?), TextSize::of(*mark))))
}
