//! Finds the code that a step quotes in place of lines and columns. A quote only locates, and is never written.

use super::Analysed;
use super::language::Language;
use crate::report::{Code, Place, Refusal};
use crate::text::{Source, TextRange, is_word_char};

pub(crate) struct Token {
    pub(crate) range: TextRange,
    pub(crate) kind: TokenKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum TokenKind {
    /// A whole string is one.
    Code,
    /// A quote may leave it out.
    Comment,
    /// Text between the holes of a template. No match starts there.
    Text,
}

/// The one place that reads like `quote`, in the definition `within` and overlapping `lines`.
pub(crate) fn locate<L: Language>(
    module: &L::Module,
    quote: &str,
    within: Option<&str>,
    lines: Option<TextRange>,
) -> Result<TextRange, Refusal> {
    let source = module.source();
    let holders = within.map(|name| definitions_named::<L>(module, name)).transpose()?;
    let everywhere = matches(source, &L::tokens(module), quote);
    let is_meant = |found: &&TextRange| {
        holders.as_ref().is_none_or(|holders| holders.iter().any(|holder| holder.contains_range(**found)))
            && lines.is_none_or(|lines| lines.intersect(**found).is_some())
    };
    let meant: Vec<_> = everywhere.iter().filter(is_meant).copied().collect();
    let area = within.map_or_else(|| source.path.to_string(), |name| format!("`{name}`"));
    let (message, candidates) = match meant[..] {
        [only] => return Ok(only),
        [] if everywhere.is_empty() => {
            let message = format!("no code in {area} reads like the quote; copy whole tokens from the file");
            (message, resembling(source, quote))
        }
        [] => (
            format!("the quoted code is elsewhere in {}, and not where the step says", source.path),
            everywhere,
        ),
        _ => {
            let message = format!(
                "the quoted code stands {} times in {area}; quote more, or give `within` or the lines",
                meant.len()
            );
            (message, meant)
        }
    };
    let candidates = candidates.into_iter().map(|range| Place::new(source, range));
    Err(candidates.fold(Refusal::new(Code::InvalidSelection, message), |refusal, place| {
        refusal.related(place, "a candidate")
    }))
}

/// Those of this qualified name, or else those whose name ends so.
fn definitions_named<L: Language>(module: &L::Module, name: &str) -> Result<Vec<TextRange>, Refusal> {
    let (outline, tail) = (L::outline(module), format!(".{name}"));
    let mut found: Vec<_> = outline.definitions(module.source()).collect();
    let is_exact = found.iter().any(|definition| definition.name == name);
    found.retain(
        |definition| if is_exact { definition.name == name } else { definition.name.ends_with(&tail) },
    );
    if found.is_empty() {
        return Err(Refusal::new(
            Code::SymbolNotFound,
            format!("{} defines no `{name}`", module.source().path),
        ));
    }
    Ok(found.into_iter().map(|definition| definition.range).collect())
}

fn matches(source: &Source, tokens: &[Token], quote: &str) -> Vec<TextRange> {
    let quote = quote.trim().replace("\r\n", "\n");
    let starts = (0..tokens.len()).filter(|&index| tokens[index].kind != TokenKind::Text);
    starts.filter_map(|index| match_at(source, &tokens[index..], &quote)).collect()
}

fn match_at(source: &Source, tokens: &[Token], mut rest: &str) -> Option<TextRange> {
    let (mut range, mut has_code) = (None::<TextRange>, false);
    for token in tokens {
        let text = source[token.range].replace("\r\n", "\n");
        let ends_word = |after: &&str| !(text.ends_with(is_word_char) && after.starts_with(is_word_char));
        match rest.strip_prefix(&*text).or_else(|| rest.trim_start().strip_prefix(&*text)).filter(ends_word) {
            Some(after) => rest = after,
            None if token.kind == TokenKind::Comment && range.is_some() => continue,
            None => return None,
        }
        range = Some(range.map_or(token.range, |range| range.cover(token.range)));
        has_code |= token.kind == TokenKind::Code;
        if rest.is_empty() {
            return range.filter(|_| has_code);
        }
    }
    None
}

/// The line that is most like the first of the quote.
fn resembling(source: &Source, quote: &str) -> Vec<TextRange> {
    let wanted = quote.trim().lines().next().unwrap_or_default();
    let lines =
        (0..source.line_count()).filter_map(|line| source.line_range(line)).map(|line| source.trimmed(line));
    let rated = lines.map(|line| (strsim::sorensen_dice(&source[line], wanted), line));
    let best = rated.filter(|(likeness, _)| *likeness > 0.5).max_by(|one, other| one.0.total_cmp(&other.0));
    best.map(|(_, line)| line).into_iter().collect()
}
