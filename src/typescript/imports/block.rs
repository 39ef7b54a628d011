//! Where in a file new import statements go, and taking out the old ones.

use super::{Binding, Entry, Position, Verb};
use crate::text::{Change, TextLen, TextRange, TextSize};
use crate::typescript::Module;
use crate::typescript::modules::paths;
use crate::typescript::scopes::{Request, RequestKind};
use crate::typescript::syntax::{Spanned, layout};

/// A statement at the top of the file that loads a module.
struct Line<'a> {
    range: TextRange,
    request: &'a Request,
    is_bare: bool,
}

/// Inserts the `new` statements and deletes those that are `gone`.
pub(super) fn place(
    module: &Module,
    model: &Module,
    mut new: Vec<(Entry, String)>,
    mut gone: Vec<TextRange>,
    change: &mut Change,
) {
    let (source, lines) = (&module.source, lines(module));
    // Those for a file without imports keep their order, which is the order of loading.
    if !lines.is_empty() {
        new.sort_by_key(|(entry, _)| (entry.verb, order(&entry.specifier)));
    }
    let (mut at_top, mut replacements) = (Vec::new(), Vec::<(TextRange, Vec<String>)>::new());
    for (entry, text) in new {
        let Some((neighbour, is_before)) =
            jsdoc_neighbour(module, &entry).or_else(|| neighbour(module, &lines, &entry))
        else {
            at_top.push(text);
            continue;
        };
        if gone.contains(&neighbour) {
            match replacements.iter_mut().find(|it| it.0 == neighbour) {
                Some((_, texts)) => texts.push(text),
                None => replacements.push((neighbour, vec![text])),
            }
        } else if is_before {
            let is_first = module.ast().body.first().is_some_and(|it| it.start() == neighbour.start());
            let start = if is_first && !is_about_next_line(module, neighbour) {
                neighbour
            } else {
                layout::with_comments(module, neighbour)
            };
            change.insert(source, start.start(), format!("{text}\n"));
        } else if layout::has_own_lines(source, neighbour)
            && source.line_end(neighbour.end()) < source.text().text_len()
        {
            change.insert(source, source.next_line_start(neighbour.end()), format!("{text}\n"));
        } else {
            change.insert(source, layout::with_comments(module, neighbour).end(), format!("\n{text}"));
        }
    }
    for (range, texts) in replacements {
        gone.retain(|it| *it != range);
        change.replace(source, range, texts.join("\n"));
    }
    if !at_top.is_empty() {
        let (at, gap) = top(module, change.edits_file(source));
        let is_emptied = !source.text().is_empty()
            && module.ast().body.iter().all(|it| gone.iter().any(|gone| gone.contains(it.start())));
        let gap = if is_emptied { "" } else { gap };
        let lead = if at > 0.into() && !source.opens_line(at) { "\n\n" } else { "" };
        change.insert_first(source, at, format!("{lead}{}\n{gap}", at_top.join("\n")));
    }
    // A new file keeps what `"use client"` and its kin say of the code that it is made of.
    if source.text().is_empty()
        && let Some(last) = model.ast().directives.last()
    {
        change.insert_first(
            source,
            0.into(),
            model.copy(model.ast().directives[0].range().cover(last.range())).then("\n\n"),
        );
    }
    if source.text().is_empty() && module.path().extension().ends_with('x') {
        for pragma in model.jsx_pragmas() {
            change.insert_first(source, 0.into(), model.copy(pragma).then("\n"));
        }
    }
    let with_remark = |it: &TextRange| {
        let whole = layout::with_comments(module, *it);
        if is_about_next_line(module, *it) { whole } else { it.cover_offset(whole.end()) }
    };
    let gone: Vec<_> = gone.iter().map(with_remark).collect();
    layout::remove_statements(change, module, &gone);
}

fn lines(module: &Module) -> Vec<Line<'_>> {
    let links = &module.scopes.links;
    let line = |statement| {
        let range = layout::statement_range(module, statement);
        let (index, request) =
            links.requests.iter().enumerate().find(|it| range.contains_range(it.1.range))?;
        let is_bare =
            module.node(request.node).as_import_declaration().is_some_and(|it| it.specifiers.is_none());
        let is_line = match request.kind {
            RequestKind::Import | RequestKind::Reexport => true,
            RequestKind::Require => {
                links.imports.iter().any(|it| it.request == index && module.symbol(it.symbol).is_top_level())
            }
            _ => false,
        };
        is_line.then_some(Line { range, request, is_bare })
    };
    module.ast().body.iter().filter_map(line).collect()
}

/// An `@import` follows the last comment that has one.
fn jsdoc_neighbour(module: &Module, entry: &Entry) -> Option<(TextRange, bool)> {
    let last =
        module.jsdoc_statements().iter().rfind(|it| entry.is_type_only && it.is_module_declaration())?;
    let comment = module.scopes.documentation_at(last.start())?;
    let next = module.ast().body.iter().map(Spanned::range).find(|it| it.end() > comment.start());
    let is_free = next.is_none_or(|it| it.start() > comment.start() && !module.is_described_by(it, comment));
    is_free.then_some((comment, false))
}

/// The statement to stand next to, and whether before it.
fn neighbour(module: &Module, lines: &[Line<'_>], entry: &Entry) -> Option<(TextRange, bool)> {
    let key = order(&entry.specifier);
    if let Position::Beside(beside) = entry.position
        && let Some(line) = lines.iter().find(|it| it.range.contains(beside.start()))
    {
        return Some((line.range, key < order(&line.request.specifier)));
    }
    let is_export = entry.verb == Verb::Export;
    let mut peers: Vec<_> =
        lines.iter().filter(|it| (it.request.kind == RequestKind::Reexport) == is_export).collect();
    if peers.is_empty() && is_export {
        peers = lines.iter().collect();
        return peers.last().map(|it| (it.range, false));
    }
    // A `require` runs where it stands, so a late one is no neighbour.
    let first_code =
        module.ast().body.iter().find(|it| lines.iter().all(|line| line.range.start() != it.start()));
    peers.retain(|it| {
        entry.verb != Verb::Require || first_code.is_none_or(|code| it.range.start() < code.start())
    });
    let last = peers.last()?;
    // What is loaded for its effect may prepare the ground for all that follows.
    let start = peers
        .iter()
        .position(|it| !it.is_bare)
        .filter(|_| entry.binding != Binding::None && entry.position != Position::Last);
    let named: Vec<_> = peers[start.unwrap_or(peers.len())..].iter().filter(|it| !it.is_bare).collect();
    let group: Vec<_> = named.iter().filter(|it| order(&it.request.specifier).0 == key.0).collect();
    let found = match group.last() {
        Some(end) if !group.is_sorted_by_key(|it| order(&it.request.specifier)) => (end.range, false),
        Some(end) => group
            .iter()
            .find(|it| order(&it.request.specifier) > key)
            .map_or((end.range, false), |it| (it.range, true)),
        None => named
            .iter()
            .find(|it| order(&it.request.specifier).0 > key.0)
            .map_or((last.range, false), |it| (it.range, true)),
    };
    Some(found)
}

/// Node's modules, packages, aliases and then paths, the farthest first.
fn order(specifier: &str) -> (u8, std::cmp::Reverse<usize>, String) {
    let group = match specifier {
        _ if specifier.starts_with("node:") => 0,
        _ if paths::is_relative(specifier) => 3,
        _ if specifier.starts_with(['~', '#']) || specifier.starts_with("@/") => 2,
        _ => 1,
    };
    (group, std::cmp::Reverse(specifier.matches("../").count()), specifier.to_lowercase())
}

fn is_about_next_line(module: &Module, statement: TextRange) -> bool {
    let above =
        module.text(TextRange::new(layout::with_comments(module, statement).start(), statement.start()));
    ["next-line", "@ts-ignore", "@ts-expect-error", "-ignore"].iter().any(|it| above.contains(it))
}

/// Where the first import of a file goes, and the blank line that has to follow it.
fn top(module: &Module, is_filled: bool) -> (TextSize, &'static str) {
    match module.ast().body.first() {
        Some(first) => (layout::with_comments(module, layout::statement_range(module, first)).start(), "\n"),
        None => (module.source.text().text_len(), if is_filled { "\n" } else { "" }),
    }
}
