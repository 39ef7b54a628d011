//! Methods that a class of a library finds by the form of their names.

use super::types::{Class, Hierarchy, SourceClass, Types};
use crate::text::{mentions, word_ranges};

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

/// Like [`dispatcher`], among the ancestors of `class` and of its subclasses, installed ones included.
pub(crate) fn any_dispatcher<'p>(types: &Types<'p>, class: SourceClass<'p>, name: &str) -> Option<Class<'p>> {
    let standard = [class]
        .iter()
        .chain(types.subclasses(class).iter())
        .find_map(|&it| dispatcher(&types.hierarchy(it), name));
    let is_builder = |base: &Class<'p>| base.source().is_some_and(|it| builds_name(it, name));
    standard.or_else(|| library_relatives(types, class).into_iter().find(is_builder))
}

/// The classes of libraries that `class` or one of its subclasses derives from.
pub(crate) fn library_relatives<'p>(types: &Types<'p>, class: SourceClass<'p>) -> Vec<Class<'p>> {
    let mut found = Vec::new();
    for &heir in [class].iter().chain(types.subclasses(class).iter()) {
        for &base in &types.hierarchy(heir).order {
            if base.in_project().is_none() && !found.contains(&base) {
                found.push(base);
            }
        }
    }
    found
}

/// Whether an installed class has `getattr`, and a string that is `name` or a start of it.
fn builds_name(class: SourceClass<'_>, name: &str) -> bool {
    let text = class.module.text(class.node);
    let starts = name.match_indices('_').map(|(at, _)| &name[..=at]).filter(|it| it.len() > 2);
    let is_quoted =
        |part| word_ranges(text, part).any(|hit| text[..hit.start().to_usize()].ends_with(['"', '\'']));
    mentions(text, "getattr") && starts.chain([name]).any(is_quoted)
}
