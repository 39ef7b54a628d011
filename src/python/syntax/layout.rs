//! How a file lays out its statements, and edits that add or remove whole statements in that manner.

use ruff_python_ast::Stmt;
use ruff_python_ast::token::{Token, TokenKind};

use crate::python::Module;
use crate::text::{Change, Ranged, Snippet, Source, TextLen, TextRange, TextSize};

/// One level of indentation, as the file has it.
pub(crate) fn indent_unit(module: &Module) -> &str {
    let indent = module.tree().tokens().iter().find(|token| token.kind() == TokenKind::Indent);
    indent.map(|token| module.source[token.range()].trim_start_matches('\x0c')).unwrap_or("    ")
}

/// The quote that most of the file's one-line strings have.
pub(crate) fn usual_quote(module: &Module) -> char {
    let strings = module.tree().tokens().iter().filter(|token| token.kind() == TokenKind::String);
    let balance: i32 = strings
        .filter(|token| !token.is_triple_quoted_string())
        .map(|token| if module.source[token.range()].ends_with('\'') { 1 } else { -1 })
        .sum();
    if balance > 0 { '\'' } else { '"' }
}

/// Whether no other statement, and no block header, shares a line with `range`.
pub(crate) fn has_own_lines(source: &Source, range: TextRange) -> bool {
    let rest = source[TextRange::new(range.end(), source.line_end(range.end()))]
        .trim_start_matches([' ', '\t', ';']);
    source.opens_line(range.start()) && (rest.is_empty() || rest.starts_with('#'))
}

/// A definition with the comment lines right above it and the comment that ends its last line,
/// and any comment lines after it that are indented as its body.
pub(crate) fn with_comments(module: &Module, definition: TextRange) -> TextRange {
    let source = &module.source;
    if !has_own_lines(source, definition) {
        return definition;
    }
    let margin = source.indentation(definition.start()).text_len();
    let comment_on = |line: Option<u32>| {
        let text = source.trimmed(source.line_range(line?)?);
        module.scopes.is_comment(text).then_some(text)
    };
    let mut start = definition.start();
    while let Some(comment) = comment_on(source.line_of(start).checked_sub(1))
        && source.indentation(comment.start()).text_len() == margin
    {
        start = comment.start();
    }
    // Comments that open the file are its header, not the first definition's.
    let is_header = start == TextSize::new(0)
        && ["#!", "coding", "copyright", "license"]
            .iter()
            .any(|word| source[TextRange::new(start, definition.start())].to_lowercase().contains(word));
    let mut end = source.line_end(definition.end());
    while let Some(comment) = comment_on(Some(source.line_of(end) + 1))
        && source.indentation(comment.start()).text_len() > margin
    {
        end = comment.end();
    }
    TextRange::new(if is_header { definition.start() } else { start }, end)
}

/// Removes statements of one file together with their lines or semicolons, leaving `pass` in a block that
/// would be empty. A function or class takes its comments along; other statements only their own line's.
pub(crate) fn remove_statements(change: &mut Change, module: &Module, statements: &[TextRange]) {
    let source = &module.source;
    let mut cuts: Vec<TextRange> = Vec::new();
    for &statement in statements {
        let Some((block, index)) = module.tree().block_of(statement) else { continue };
        let goes = |sibling: &Stmt| statements.contains(&sibling.range());
        let at_top = std::ptr::eq(block, module.tree().body());
        let is_definition = block[index].is_function_def_stmt() || block[index].is_class_def_stmt();
        let extent = if is_definition { with_comments(module, statement) } else { statement };
        let shares_line = |other: &&Stmt| same_logical_line(module, other.range(), statement);
        if index == 0 && !at_top && block.iter().all(goes) {
            change.replace(source, extent, "pass");
        } else if let Some(next) = block[index + 1..].iter().take_while(shares_line).find(|it| !goes(it)) {
            cuts.push(TextRange::new(statement.start(), next.start()));
        } else if let Some(previous) =
            block[..index].iter().rev().take_while(shares_line).find(|it| !goes(it))
        {
            cuts.push(TextRange::new(previous.end(), statement.end()));
        } else if index > 0 && !at_top && block.iter().all(goes) && shares_line(&&block[0]) {
            cuts.push(TextRange::new(block[0].end(), statement.end()));
        } else {
            cuts.push(source.full_lines(extent));
        }
    }
    cuts.sort_by_key(|cut| cut.start());
    let mut merged: Vec<TextRange> = Vec::new();
    for cut in cuts {
        match merged.last_mut() {
            Some(last) if cut.start() <= last.end() || source[between(*last, cut)].trim().is_empty() => {
                *last = last.cover(cut);
            }
            _ => merged.push(cut),
        }
    }
    for cut in merged {
        change.delete(source, with_surplus_blank_lines(source, cut));
    }
}

/// Puts `definition`, written at the left margin, above `neighbor` and its comments.
pub(crate) fn insert_definition_before(
    change: &mut Change,
    module: &Module,
    neighbor: TextRange,
    definition: Snippet,
) {
    let start = with_comments(module, neighbor).start();
    let margin = module.source.indentation(start);
    let gap = blank_lines_between_definitions(margin);
    let line = module.source.line_start(start);
    let before = &module.source.text()[..line.to_usize()];
    let opens_block = before.trim_end().ends_with(':') || before.trim().is_empty();
    let missing = if opens_block { 0 } else { gap.saturating_sub(blank_lines_above(&module.source, line).0) };
    let text = Snippet::from("\n".repeat(missing) + margin).then(definition.reindented("", margin));
    change.insert(&module.source, line, text.then("\n".repeat(gap + 1)));
}

/// Puts `definition`, written at the left margin, below `neighbor`.
pub(crate) fn insert_definition_after(
    change: &mut Change,
    module: &Module,
    neighbor: TextRange,
    definition: Snippet,
) {
    let source = &module.source;
    let end = source.line_end(with_comments(module, neighbor).end());
    let margin = source.indentation(neighbor.start());
    let gap = blank_lines_between_definitions(margin);
    let (below, next) = blank_lines_below(source, source.next_line_start(end));
    let missing = if next == source.text().text_len() { 0 } else { gap.saturating_sub(below) };
    let text = Snippet::from("\n".repeat(gap + 1) + margin).then(definition.reindented("", margin));
    change.insert(source, end, text.then("\n".repeat(missing)));
}

/// Gives each statement of `block` a line of its own, except within `spared`, and returns their indentation.
pub(crate) fn spread_block(
    change: &mut Change,
    module: &Module,
    block: &[Stmt],
    spared: TextRange,
) -> String {
    let source = &module.source;
    let Some(first) = block.first() else { return String::new() };
    let mut margin = source.indentation(first.start()).to_owned();
    let mut gaps = Vec::new();
    if !source.opens_line(first.start()) {
        let path = module.tree().path_to(first.range());
        let header =
            path.iter().rfind(|node| node.start() < first.start()).map_or(first.start(), Ranged::start);
        margin = format!("{}{}", source.indentation(header), indent_unit(module));
        gaps.push(TextRange::new(source.trimmed(TextRange::new(header, first.start())).end(), first.start()));
    }
    let pairs = block.iter().zip(&block[1..]).map(|(a, b)| (a.range(), b.range()));
    gaps.extend(pairs.filter(|&(a, b)| same_logical_line(module, a, b)).map(|(a, b)| between(a, b)));
    for gap in gaps.into_iter().filter(|&gap| !spared.contains_range(gap)) {
        change.replace(source, gap, format!("\n{margin}"));
    }
    margin
}

/// How much room a line has, for code that is written from the left margin and indented afterwards.
#[derive(Clone, Copy)]
pub(crate) struct Room<'a> {
    pub(crate) columns: usize,
    pub(crate) indent_unit: &'a str,
}

impl Room<'_> {
    /// What is left after `margin`.
    #[must_use]
    pub(crate) fn after(self, margin: &str) -> Self {
        Self { columns: self.columns.saturating_sub(width(margin)), ..self }
    }

    pub(crate) fn fits(self, code: &Snippet) -> bool {
        code.to_string().lines().all(|line| width(line) <= self.columns)
    }

    /// `head(items)tail` on one line, else with the items on the next, else with a line for each.
    pub(crate) fn list(self, head: Snippet, items: &[Snippet], tail: Snippet) -> Snippet {
        let together = Snippet::join(items.iter().cloned(), ", ");
        let flat = head.clone().then(together.clone().parenthesized()).then(tail.clone());
        if items.is_empty() || self.fits(&flat) && !together.is_multiline() {
            flat
        } else if self.after(self.indent_unit).fits(&together) && !together.is_multiline() {
            head.then(self.hanging(together)).then(tail)
        } else {
            head.then(self.column(items)).then(tail)
        }
    }

    /// The items in parentheses, with a line for each.
    pub(crate) fn column(self, items: &[Snippet]) -> Snippet {
        self.hanging(Snippet::join(items.iter().cloned(), ",\n").then(","))
    }

    /// `code` in parentheses, on lines of its own.
    pub(crate) fn hanging(self, code: Snippet) -> Snippet {
        Snippet::from("(\n").then(code).reindented("", self.indent_unit).then("\n)")
    }
}

fn width(text: &str) -> usize {
    text.chars().map(|character| if character == '\t' { 4 } else { 1 }).sum()
}

pub(crate) fn blank_lines_between_definitions(margin: &str) -> usize {
    if margin.is_empty() { 2 } else { 1 }
}

fn between(first: TextRange, second: TextRange) -> TextRange {
    TextRange::new(first.end(), second.start())
}

/// Whether only semicolons part the two statements.
fn same_logical_line(module: &Module, a: TextRange, b: TextRange) -> bool {
    let gap = if a.start() < b.start() { between(a, b) } else { between(b, a) };
    let tokens = module.tree().tokens().in_range(gap);
    tokens.iter().any(|token| token.kind() == TokenKind::Semi)
        && !tokens.iter().any(|token| token.kind() == TokenKind::Newline)
}

/// Widens a cut of whole lines, so that of the gaps above and below only the one that is needed stays.
fn with_surplus_blank_lines(source: &Source, cut: TextRange) -> TextRange {
    if source.line_start(cut.start()) != cut.start()
        || !source.opens_line(cut.end()) && cut.end() != source.text().text_len()
    {
        return cut;
    }
    let ((above, top), (below, bottom)) =
        (blank_lines_above(source, cut.start()), blank_lines_below(source, cut.end()));
    let margin = source.indentation(cut.start()).len();
    let opens_block = top == TextSize::new(0) || source.indentation(top - TextSize::new(1)).len() < margin;
    let closes_block = bottom == source.text().text_len() || source.indentation(bottom).len() < margin;
    // A comment that is left behind goes with the code that follows.
    let is_introduced =
        above == 0 && !opens_block && source.line_text(top - TextSize::new(1)).trim_start().starts_with('#');
    if bottom == source.text().text_len() {
        TextRange::new(top, bottom)
    } else if closes_block || (!opens_block && above <= below && !(is_introduced && margin > 0)) {
        TextRange::new(top, cut.end())
    } else {
        TextRange::new(cut.start(), bottom)
    }
}

/// How many blank lines stand right above the line that starts at `line`, and where they start.
fn blank_lines_above(source: &Source, line: TextSize) -> (usize, TextSize) {
    let lines = (0..source.line_of(line)).rev().filter_map(|above| source.line_range(above));
    lines
        .take_while(|&above| source[above].trim().is_empty())
        .fold((0, line), |(count, _), it| (count + 1, it.start()))
}

/// How many blank lines start at `line`, and where they end.
fn blank_lines_below(source: &Source, mut line: TextSize) -> (usize, TextSize) {
    let mut count = 0;
    while line < source.text().text_len() && source.line_text(line).trim().is_empty() {
        (count, line) = (count + 1, source.next_line_start(line));
    }
    (count, line)
}

/// The edits that put the code at `range` on one line, without its comments. Strings stay as they are.
pub(crate) fn joining_lines(module: &Module, range: TextRange) -> Vec<(TextRange, Snippet)> {
    joints(module.tree().tokens().in_range(range), module.source.text())
}

pub(super) fn joints(tokens: &[Token], text: &str) -> Vec<(TextRange, Snippet)> {
    let tokens: Vec<_> = tokens.iter().filter(|it| !it.kind().is_trivia()).collect();
    let joint = |pair: &[&Token]| {
        let gap = TextRange::new(pair[0].end(), pair[1].start());
        let touch =
            matches!(pair[0].kind(), TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace | TokenKind::Dot)
                || matches!(pair[1].kind(), TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace)
                || pair[1].kind() == TokenKind::Dot && pair[0].kind() != TokenKind::Int;
        text[gap].contains(['\n', '\r']).then(|| (gap, if touch { "" } else { " " }.into()))
    };
    tokens.windows(2).filter_map(joint).collect()
}

/// [`remove_statements`] in several files. Those of one file follow each other.
pub(crate) fn remove_in_files(change: &mut Change, statements: &[(&Module, TextRange)]) {
    for in_file in statements.chunk_by(|a, b| a.0 == b.0) {
        let ranges: Vec<_> = in_file.iter().map(|&(_, statement)| statement).collect();
        remove_statements(change, in_file[0].0, &ranges);
    }
}
