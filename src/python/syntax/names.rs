//! What Python's grammar says about identifiers.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

const KEYWORDS: [&str; 35] = [
    "False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue", "def",
    "del", "elif", "else", "except", "finally", "for", "from", "global", "if", "import", "in", "is",
    "lambda", "nonlocal", "not", "or", "pass", "raise", "return", "try", "while", "with", "yield",
];

pub(crate) fn is_keyword(name: &str) -> bool {
    KEYWORDS.contains(&name)
}

/// True of keywords too.
pub(crate) fn is_identifier(name: &str) -> bool {
    name.starts_with(|first| first == '_' || unicode_ident::is_xid_start(first))
        && name.chars().all(unicode_ident::is_xid_continue)
}

pub(crate) fn is_dunder(name: &str) -> bool {
    name.len() > 4 && name.starts_with("__") && name.ends_with("__")
}

/// Whether a class would mangle it.
pub(crate) fn is_class_private(name: &str) -> bool {
    name.starts_with("__") && !name.ends_with("__")
}

/// The name that `name` stands for inside the class `owner`: `__pin` in `Vault` is `_Vault__pin`.
pub(crate) fn mangled<'a>(name: &'a str, owner: Option<&str>) -> Cow<'a, str> {
    match owner.map(|owner| owner.trim_start_matches('_')) {
        Some(owner) if is_class_private(name) && !owner.is_empty() => format!("_{owner}{name}").into(),
        _ => name.into(),
    }
}

/// Python compares identifiers in NFKC.
pub(crate) fn normalized(name: &str) -> Cow<'_, str> {
    if name.is_ascii() { name.into() } else { name.nfkc().collect::<String>().into() }
}
