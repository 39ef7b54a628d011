//! Methods that a class of a library finds by the form of their names.

use super::frameworks::Lineage;
use super::types::{Class, SourceClass, Types};
use crate::text::{mentions, word_ranges};

/// The ancestor from the standard library that would call a method `name` without spelling it.
pub(crate) fn dispatcher<'p>(
    types: &Types<'p>,
    class: impl Into<Class<'p>>,
    name: &str,
) -> Option<Class<'p>> {
    let libraries = &types.program.environment().libraries;
    types.hierarchy(class).order.iter().copied().find(|ancestor| {
        let Class::Standard(standard) = ancestor else { return false };
        libraries
            .find(&format!("{}.{}", standard.module(), standard.name()))
            .is_some_and(|model| model.uses_member(name))
    })
}

/// Like [`dispatcher`], among the ancestors of `class` and of its subclasses, installed ones included.
pub(crate) fn any_dispatcher<'p>(types: &Types<'p>, class: SourceClass<'p>, name: &str) -> Option<Class<'p>> {
    let standard =
        [class].iter().chain(types.subclasses(class).iter()).find_map(|&it| dispatcher(types, it, name));
    let is_builder = |base: &Class<'p>| {
        base.source()
            .is_some_and(|base| builds_name(base, name) || Lineage::of(types, base).uses_member(name))
    };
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
