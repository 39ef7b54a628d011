//! What may be a name, and where a text spells one.

use oxc_syntax::identifier::{is_identifier_name, is_identifier_part};
use oxc_syntax::keyword::is_reserved_keyword;

use crate::text::{TextRange, word_ranges};

/// Reserved words pass: a member may have one for a name.
pub(crate) fn is_identifier(name: &str) -> bool {
    is_identifier_name(name)
}

/// Whether a module may not declare a variable of this name.
pub(crate) fn is_reserved(name: &str) -> bool {
    is_reserved_keyword(name) || matches!(name, "arguments" | "eval" | "undefined" | "globalThis")
}

/// Whether this word is no name where a type stands.
pub(crate) fn is_type_keyword(name: &str) -> bool {
    matches!(
        name,
        "any" | "unknown" | "never" | "number" | "bigint" | "boolean" | "string" | "symbol" | "object"
    ) || matches!(name, "keyof" | "infer" | "readonly" | "unique" | "asserts" | "intrinsic" | "as")
}

/// Whether JSX takes a tag of this name for one of the host's, and not for a variable.
pub(crate) fn is_intrinsic_tag(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_lowercase())
}

/// Where `name` stands with no part of an identifier on either side.
pub(crate) fn name_ranges<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = TextRange> + 'a {
    word_ranges(text, name).filter(move |it| {
        !text[..it.start().to_usize()].ends_with(is_identifier_part)
            && !text[it.end().to_usize()..].starts_with(is_identifier_part)
    })
}

/// Whether the last thing in `before` may be a `//` comment.
pub(crate) fn may_end_with_line_comment(before: &str) -> bool {
    let code = before.trim_end();
    before[code.len()..].contains('\n') && code.rsplit('\n').next().is_some_and(|it| it.contains("//"))
}

/// `stem`, numbered if `text` has that name.
pub(crate) fn unused_name(stem: &str, text: &str) -> String {
    numbered(stem, 0).find(|name| is_unused(name, text)).unwrap_or_default()
}

/// `stem`, `stem2`, `stem3` and so on, but for the first `skipped`.
pub(crate) fn numbered(stem: &str, skipped: usize) -> impl Iterator<Item = String> + use<'_> {
    (skipped + 1..).map(move |number| if number == 1 { stem.to_owned() } else { format!("{stem}{number}") })
}

pub(crate) fn is_unused(name: &str, text: &str) -> bool {
    !is_reserved(name) && name_ranges(text, name).next().is_none()
}

/// The methods that the language or the standard library calls on any object that has them.
pub(crate) const HOOKS: [&str; 6] =
    ["toString", "valueOf", "toJSON", "toLocaleString", "then", "handleEvent"];
