//! Keeps the `@param` entries of a function's comment in step with its parameters.

use super::order::{Parameter, Slot};
use crate::rewrite::Piece;
use crate::rewrite::typescript::lists::Edits;
use crate::text::TextRange;
use crate::typescript::Spanned;
use crate::typescript::syntax::Node;

pub(super) fn follow<'p>(
    edits: &mut Edits<'p>,
    function: Node<'p>,
    old: &[Parameter<'p>],
    slots: &[Slot<'_>],
) {
    let Some(comment) = comment_of(function) else { return };
    let (module, source) = (function.module, &function.module.source);
    // Each entry with the index of its parameter. It runs up to the next tag or empty line.
    let (mut entries, mut is_open) = (Vec::<(usize, TextRange)>::new(), false);
    for line in (source.line_of(comment.start()) + 1..source.line_of(comment.end()))
        .filter_map(|it| source.line_range(it))
    {
        let (line, text) = (
            source.full_lines(TextRange::empty(line.start())),
            source[line].trim().trim_start_matches('*').trim_start(),
        );
        let parameter =
            documented_name(text).and_then(|name| old.iter().position(|it| it.name == Some(name)));
        match (parameter, entries.last_mut()) {
            (Some(index), _) => entries.push((index, line)),
            (None, Some(last)) if is_open && !text.is_empty() && !text.starts_with('@') => {
                last.1 = last.1.cover(line)
            }
            _ => {
                is_open = false;
                continue;
            }
        }
        is_open = true;
    }
    let position = |index: usize| slots.iter().position(|it| *it == Slot::Kept(index));
    let mut kept: Vec<_> = entries.iter().filter(|entry| position(entry.0).is_some()).collect();
    kept.sort_by_key(|it| position(it.0));
    let mut kept = kept.into_iter();
    for (index, range) in &entries {
        let now = position(*index).and_then(|_| kept.next()).map(|it| it.1);
        if now != Some(*range) {
            // As text: a copy would take in the edit of the entry that it comes from.
            edits.replace(
                module,
                *range,
                now.map(|it| Piece::Text(source[it].to_owned())).into_iter().collect(),
            );
        }
    }
}

fn comment_of(function: Node<'_>) -> Option<TextRange> {
    let module = function.module;
    let holders = function
        .upward()
        .take(4)
        .take_while(|outer| *outer == function || outer.statements().is_empty() && !outer.is_function());
    holders.into_iter().find_map(|holder| {
        let last =
            module.comments().iter().map(|it| it.span.range()).rfind(|it| it.end() <= holder.start())?;
        (module.text(last).starts_with("/**")
            && module.text(TextRange::new(last.end(), holder.start())).trim().is_empty())
        .then_some(last)
    })
}

/// `name` in `@param {Type} [name.part=1]`.
fn documented_name(line: &str) -> Option<&str> {
    let mut rest = line.strip_prefix("@param")?.trim_start();
    if rest.starts_with('{') {
        let mut depth = 0;
        let end = rest.find(|it| {
            depth += i32::from(it == '{') - i32::from(it == '}');
            depth == 0
        })?;
        rest = rest[end + 1..].trim_start();
    }
    rest.trim_start_matches(['[', '.']).split(|it| !oxc_syntax::identifier::is_identifier_part(it)).next()
}
