//! Methods that a class of the standard library finds by the form of their names.

use super::types::{Class, Hierarchy};

/// The base class, and the start and the end of the names that it looks for.
const DISPATCHERS: [(&str, &str, &str); 11] = [
    ("TestCase", "test", ""),
    ("NodeVisitor", "visit_", ""),
    ("Cmd", "do_", ""),
    ("Cmd", "help_", ""),
    ("Cmd", "complete_", ""),
    ("BaseHTTPRequestHandler", "do_", ""),
    ("Repr", "repr_", ""),
    ("BaseHandler", "http_error_", ""),
    ("BaseHandler", "", "_open"),
    ("BaseHandler", "", "_request"),
    ("BaseHandler", "", "_response"),
];

/// The ancestor that would call a method `name` without spelling it.
pub(crate) fn dispatcher<'p>(hierarchy: &Hierarchy<'p>, name: &str) -> Option<Class<'p>> {
    let mut standard = hierarchy.order.iter().copied().filter(|it| it.source().is_none());
    standard.find(|class| {
        let suits = |(base, start, end): &(&str, &str, &str)| {
            class.name() == *base && name.starts_with(start) && name.ends_with(end)
        };
        DISPATCHERS.iter().any(suits)
    })
}
