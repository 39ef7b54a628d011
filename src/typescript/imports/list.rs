//! The names between the braces of an import or an export, rewritten with their layout and comments.

use crate::text::{Snippet, TextRange, TextSize, offset};
use crate::typescript::Module;
use crate::typescript::syntax::jsdoc;

struct Item {
    /// The blanks and comments before it.
    lead: Snippet,
    code: Snippet,
    /// A comment behind its comma.
    remark: Snippet,
}

/// What stands between `braces` once `removed` of the `items` are gone and `added` are in, in order if the
/// list is sorted.
pub(super) fn rewritten(
    module: &Module,
    braces: TextRange,
    items: &[TextRange],
    removed: &[TextRange],
    added: &[String],
) -> Snippet {
    let (mut done, mut kept, mut has_last_comma) = (braces.start() + TextSize::new(1), Vec::new(), false);
    let blanks_before = |item: &TextRange| match module.source.opens_line(item.start()) {
        true => format!("\n{}", module.source.indentation(item.start())),
        false => " ".to_owned(),
    };
    let first_lead = items.first().map_or(" ", |it| module.text(TextRange::new(done, it.start())));
    let first_blanks = if first_lead.contains(['\n', '\r']) {
        items.first().map(blanks_before).unwrap_or_default()
    } else {
        first_lead.chars().take_while(|it| *it == ' ').collect()
    };
    for &item in items {
        let lead = module.copy(TextRange::new(done, item.start()));
        let comma = marks(module, TextRange::new(item.end(), braces.end()), ',').next();
        has_last_comma = comma.is_some();
        done = comma.map_or(item.end(), |it| it + TextSize::new(1));
        // A comment before the comma belongs to the name.
        let own = module.source.trimmed(item.cover_offset(comma.unwrap_or(item.end())));
        let code = if module.text(own).ends_with("*/") { own } else { item };
        let line_end = module.source.line_end(done).min(braces.end() - TextSize::new(1));
        let behind = TextRange::new(done, line_end);
        let remark =
            if module.text(behind).trim_start().starts_with("//") { behind } else { TextRange::empty(done) };
        done = remark.end();
        let remark =
            if remark.is_empty() && code != own { TextRange::new(item.end(), own.end()) } else { remark };
        if !removed.contains(&item) {
            kept.push(Item { lead, code: module.copy(code), remark: module.copy(remark) });
        }
    }
    let later_blanks = items
        .last()
        .filter(|_| items.iter().all(|it| module.source.opens_line(it.start())))
        .map_or(" ".to_owned(), blanks_before);
    let names: Vec<_> = kept.iter().map(|it| it.code.to_string()).collect();
    let order = [key_ignoring_case, key_by_case].into_iter().find(|key| names.is_sorted_by_key(|it| key(it)));
    for new in added {
        let later = order.and_then(|key| kept.iter().position(|it| key(&it.code.to_string()) > key(new)));
        let item =
            Item { lead: later_blanks.as_str().into(), code: new.as_str().into(), remark: Snippet::new() };
        kept.insert(later.unwrap_or(kept.len()), item);
    }
    let (mut list, count, mut needs_new_line) = (Snippet::new(), kept.len(), false);
    for (index, Item { lead, code, remark }) in kept.into_iter().enumerate() {
        let is_blank = lead.to_string().trim().is_empty();
        list.push(match () {
            () if index == 0 && is_blank => first_blanks.as_str().into(),
            () if needs_new_line && !lead.is_multiline() => {
                format!("\n{}", module.source.indentation(done)).into()
            }
            () if lead.is_empty() => " ".into(),
            () => lead,
        });
        needs_new_line = !remark.is_empty();
        list.push(code.then(if index + 1 < count || has_last_comma { "," } else { "" }).then(remark));
    }
    let tail = module.copy(TextRange::new(done, braces.end() - TextSize::new(1)));
    match () {
        () if items.is_empty() && tail.is_empty() => list.then(" "),
        () if needs_new_line && !tail.is_multiline() => list.then("\n"),
        () => list.then(tail),
    }
}

/// `{ a, b }` with a line for each name.
pub(super) fn spread(list: &Snippet, indent: &str) -> Snippet {
    let (text, mut result, mut start) = (list.to_string(), Snippet::from("{"), 1);
    for part in text[1..text.len() - 1].split(',') {
        let item =
            TextRange::at(offset(start + part.len() - part.trim_start().len()), offset(part.trim().len()));
        if !item.is_empty() {
            result = result.then(format!("\n{indent}")).then(list.slice(item)).then(",");
        }
        start += part.len() + 1;
    }
    result.then("\n}")
}

/// The braces of a statement, given where its specifier starts or it ends.
pub(super) fn braces(module: &Module, clause: TextRange) -> Option<TextRange> {
    Some(TextRange::new(
        marks(module, clause, '{').next()?,
        marks(module, clause, '}').last()? + TextSize::new(1),
    ))
}

/// Where `mark` stands in a part of a statement, outside its comments. An `@import` lies in one, and has none.
fn marks(module: &Module, range: TextRange, mark: char) -> impl Iterator<Item = TextSize> {
    let is_tag = jsdoc::is_commented(module.ast(), range);
    let all = module.text(range).match_indices(mark).map(move |it| range.start() + offset(it.0));
    all.filter(move |&it| is_tag || !module.is_in_comment(it))
}

pub(super) fn key_ignoring_case(item: &str) -> String {
    key_by_case(item).to_lowercase()
}

fn key_by_case(item: &str) -> String {
    item.trim_start_matches("type ").to_owned()
}
