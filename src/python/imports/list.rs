//! Writes the names of one import statement, keeping its layout and each name's comments.

use ruff_python_ast::token::TokenKind;

use super::spec::member_rank;
use super::{Address, Spec};
use crate::python::Module;
use crate::python::scopes::Import;
use crate::text::{Ranged, Snippet, TextLen, TextRange};

/// One name of a list.
pub(super) struct Entry {
    /// What it is sorted by.
    name: String,
    code: Snippet,
    /// Whole comment lines above it.
    above: Vec<String>,
    /// With the blanks before it.
    comment: String,
}

/// The room that a statement has.
#[derive(Clone, Copy)]
pub(super) struct Page<'a> {
    pub(super) margin: &'a str,
    pub(super) indent: &'a str,
    pub(super) width: usize,
}

impl Entry {
    pub(super) fn new(code: String, comment: &str) -> Self {
        let name = code.split(' ').next().unwrap_or_default().to_owned();
        Self { name, code: code.into(), above: Vec::new(), comment: comment.to_owned() }
    }
}

/// A new statement. `head` ends with `import `.
pub(super) fn statement(head: &str, entries: &[Entry], page: Page<'_>) -> Snippet {
    let mut comments: Vec<_> = entries.iter().map(|it| it.comment.as_str()).collect();
    comments.dedup();
    let names = on_one_line(entries);
    let fits = width(page.margin) + width(head) + width(&names.to_string()) <= page.width;
    match comments[..] {
        [comment] if fits || names.to_string() == "*" || !head.starts_with("from") => {
            Snippet::from(head).then(names).then(comment)
        }
        _ => Snippet::from(head).then(vertical(entries, "", &[], page)),
    }
}

/// The edit that leaves the statement of `imports` with those that `stays` accepts, and `added` in order.
pub(super) fn rewrite(
    module: &Module,
    imports: &[&Import],
    stays: impl Fn(&Import) -> bool,
    added: Vec<Entry>,
    page: Page<'_>,
) -> Option<(TextRange, Snippet)> {
    let (first, last) = (imports.first()?, imports.last()?);
    let (source, statement) = (&module.source, first.statement);
    let names = extent(first).cover(extent(last));
    let before = &source[TextRange::new(statement.start(), names.start())];
    let head = before
        .split_once('(')
        .map_or(before, |(head, _)| head)
        .trim_end_matches([' ', '\t', '\\', '\r', '\n']);
    let list = TextRange::new(statement.start() + head.text_len(), statement.end());

    let mut entries: Vec<_> =
        imports.iter().filter(|it| stays(it)).map(|it| entry(module, imports, it)).collect();
    let grows = !added.is_empty();
    let by_type = entries.is_sorted_by_key(|it| member_rank(&it.name))
        || !entries.is_sorted_by_key(|it| it.name.to_lowercase());
    for entry in added {
        let rank = |name: &str| if by_type { member_rank(name) } else { (0, name.to_lowercase()) };
        let index = entries.iter().rposition(|it| rank(&it.name) <= rank(&entry.name)).map_or(0, |it| it + 1);
        entries.insert(index, entry);
    }

    let has_comments = source[statement].contains('#') || entries.iter().any(|it| !it.comment.is_empty());
    let is_one_line = source.line_end(statement.start()) >= statement.end();
    let opens_line = |import: &&Import| source.opens_line(import.imported.start());
    let is_vertical = imports.iter().all(opens_line) && source.line_end(names.end()) < statement.end();
    let line = on_one_line(&entries);
    let column = width(&source[TextRange::new(source.line_start(statement.start()), list.start())]);
    let fits = column + 1 + width(&line.to_string()) <= page.width;
    if !has_comments && !is_vertical {
        if is_one_line && (fits || !grows || first.member.is_none()) {
            return Some((names, line));
        } else if fits {
            return Some((list, Snippet::from(" ").then(line)));
        } else if !is_one_line {
            return Some((names, filled(module, imports, &entries, page)));
        }
    }
    let own_indent = source.indentation(names.start()).strip_prefix(page.margin).filter(|_| is_vertical);
    let page = Page { indent: own_indent.unwrap_or(page.indent), ..page };
    if is_one_line {
        // A pragma after the statement has to stay on its first line.
        let comment = comment_after(module, statement);
        let list = TextRange::at(list.start(), list.len() + comment.text_len());
        return Some((list, Snippet::from(" ").then(vertical(&entries, comment, &[], page))));
    }
    let opening = before.lines().next().and_then(|line| line.split_once('(')).map_or("", |(_, rest)| rest);
    let opening = if opening.contains('#') { opening } else { "" };
    let closing = comment_lines(&source[TextRange::new(names.end(), statement.end())]);
    Some((list, Snippet::from(" ").then(vertical(&entries, opening, &closing, page))))
}

/// The small edits that turn the names of one statement into `specs`. `None` if they do not make one
/// statement, or if its one line would grow too long.
pub(super) fn retouch(
    module: &Module,
    imports: &[Import],
    specs: &[Spec],
    limit: usize,
) -> Option<Vec<(TextRange, String)>> {
    let (source, first, lead) = (&module.source, imports.first()?, specs.first()?);
    let fits_in = |it: &Spec| {
        it.member.is_some() == first.member.is_some() && (it.member.is_none() || it.module == lead.module)
    };
    if !specs.iter().all(fits_in) {
        return None;
    }
    let changed =
        imports.iter().zip(specs).filter(|(import, spec)| Spec::of(module, import).entry() != spec.entry());
    let mut edits: Vec<_> = changed.map(|(import, spec)| (extent(import), spec.entry())).collect();
    if first.member.is_some() && Address::of(first) != lead.module {
        let tokens = module.tree().tokens().in_range(first.statement);
        let address = tokens
            .iter()
            .skip(1)
            .take_while(|it| it.kind() != TokenKind::Import)
            .map(Ranged::range)
            .reduce(TextRange::cover)?;
        let text = lead.module.to_string();
        // Names that are lined up under the first stay so.
        let column = first.imported.start() - source.line_start(first.imported.start());
        let is_aligned = |it: &&Import| {
            source.indentation(it.imported.start()).text_len() == column
                && source.opens_line(it.imported.start())
        };
        for import in imports.iter().filter(is_aligned).filter(|_| !source.opens_line(first.imported.start()))
        {
            let margin = (column.to_usize() + width(&text)).saturating_sub(width(module.text(address)));
            edits.push((
                TextRange::at(source.line_start(import.imported.start()), column),
                " ".repeat(margin),
            ));
        }
        // `from.conf` needs no blank, and `from app.conf` does.
        let touches_keyword = source[TextRange::up_to(address.start())].ends_with("from");
        edits.push((
            address,
            if touches_keyword && !text.starts_with('.') { format!(" {text}") } else { text },
        ));
    }
    let line = &source[TextRange::new(source.line_start(first.statement.start()), first.statement.end())];
    let (removed, added) =
        edits.iter().fold((0, 0), |sum, it| (sum.0 + width(&source[it.0]), sum.1 + width(&it.1)));
    let is_one_line = first.member.is_some() && !first.is_star() && !line.contains(['\r', '\n']);
    let all_change = Address::of(first) != lead.module;
    (!(is_one_line && all_change && width(line) <= limit && width(line) + added > limit + removed))
        .then_some(edits)
}

/// The comment that is about this name, with the blanks before it: its own line's, or the statement's if
/// that is a pragma or there is no other name.
pub(super) fn comment_of<'m>(module: &'m Module, import: &Import) -> &'m str {
    let source = &module.source;
    let on_line = |at| {
        let rest = &source[TextRange::new(at, source.line_end(at))];
        rest.find('#')
            .filter(|&start| !rest[..start].contains(['"', '\'', ';']))
            .map_or("", |start| &rest[rest[..start].trim_end().len()..])
    };
    let is_alone = module.scopes.imports.iter().filter(|it| it.statement == import.statement).count() == 1;
    let own = Some(on_line(import.imported.end()))
        .filter(|it| !it.is_empty() && source.opens_line(import.imported.start()));
    let shared = on_line(import.statement.start());
    let is_pragma = ["noqa", "type:", "pylint:", "pyright:"].iter().any(|mark| shared.contains(mark));
    own.unwrap_or(if is_alone || is_pragma { shared } else { "" })
}

fn extent(import: &Import) -> TextRange {
    import.imported.cover(import.alias.unwrap_or(import.imported))
}

fn entry(module: &Module, imports: &[&Import], import: &Import) -> Entry {
    let (range, statement) = (extent(import), import.statement);
    let starts = imports.iter().map(|it| it.imported.start());
    let next = starts.filter(|&start| start > range.start()).min().unwrap_or(statement.end());
    let ends = imports.iter().map(|it| extent(it).end());
    let previous = ends.filter(|&end| end < range.end()).max().unwrap_or(statement.start());
    let rest = module.text(TextRange::new(range.end(), next.min(module.source.line_end(range.end()))));
    Entry {
        name: module.text(import.imported).to_owned(),
        code: module.copy(range),
        above: comment_lines(module.text(TextRange::new(previous, range.start()))),
        comment: rest.find('#').map_or("", |start| &rest[rest[..start].trim_end().len()..]).to_owned(),
    }
}

/// The comments that have lines of their own in `gap`, which starts in the middle of a line.
fn comment_lines(gap: &str) -> Vec<String> {
    gap.split(['\r', '\n'])
        .skip(1)
        .map(str::trim)
        .filter(|line| line.starts_with('#'))
        .map(str::to_owned)
        .collect()
}

fn comment_after(module: &Module, statement: TextRange) -> &str {
    let rest = module.text(TextRange::new(statement.end(), module.source.line_end(statement.end())));
    if rest.trim_start().starts_with('#') { rest } else { "" }
}

fn on_one_line(entries: &[Entry]) -> Snippet {
    Snippet::join(entries.iter().map(|it| it.code.clone()), ", ")
}

fn vertical(entries: &[Entry], opening: &str, closing: &[String], page: Page<'_>) -> Snippet {
    let new_line = format!("\n{}{}", page.margin, page.indent);
    let mut text = Snippet::from(format!("({opening}"));
    for entry in entries {
        entry.above.iter().for_each(|comment| text.push(format!("{new_line}{comment}")));
        text.push(
            Snippet::from(new_line.as_str()).then(entry.code.clone()).then(format!(",{}", entry.comment)),
        );
    }
    closing.iter().for_each(|comment| text.push(format!("{new_line}{comment}")));
    text.then(format!("\n{})", page.margin))
}

/// As many names to a line as fit, or one if the statement had no more, broken as it was before.
fn filled(module: &Module, imports: &[&Import], entries: &[Entry], page: Page<'_>) -> Snippet {
    let source = &module.source;
    let start = imports.first().map(|it| it.imported.start()).unwrap_or_default();
    let gaps = imports
        .windows(2)
        .map(|pair| &source[TextRange::new(extent(pair[0]).end(), pair[1].imported.start())]);
    let (breaks, blanks): (Vec<_>, Vec<_>) = gaps.partition(|gap| gap.contains(['\r', '\n']));
    let continuation = if imports.iter().any(|it| source[it.statement].contains('(')) { "" } else { " \\" };
    let usual = format!(",{continuation}\n{}", source.indentation(start));
    let line_break = breaks.first().copied().unwrap_or(&usual);
    let widths = imports.iter().map(|it| width(source.line_text(it.imported.start())));
    let limit = if blanks.is_empty() { 0 } else { widths.max().unwrap_or(0).max(79).min(page.width) };

    let (mut text, mut column) =
        (Snippet::new(), width(&source[TextRange::new(source.line_start(start), start)]));
    for entry in entries {
        let length = width(&entry.code.to_string());
        if !text.is_empty() {
            let breaks_here = column + length + 3 + continuation.len() > limit;
            text.push(if breaks_here { line_break } else { ", " });
            column = if breaks_here {
                width(line_break.rsplit(['\r', '\n']).next().unwrap_or_default())
            } else {
                column + 2
            };
        }
        text.push(entry.code.clone());
        column += length;
    }
    text
}

fn width(text: &str) -> usize {
    text.chars().count()
}
