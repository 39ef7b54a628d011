//! Formats a file before and after a plan, and takes those differences that the plan has caused.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::excerpt::{Excerpt, Siblings};
use super::hunks;
use crate::analysis::interrupt;
use crate::text::{AppliedFile, FileUpdate, Source, TextEdit, TextRange, all_words};

/// A file counts as formatted if no more than one line in so many is not. Formatters differ from version to version.
const LINES_PER_QUIRK: usize = 8;
/// So many lines do not come out as a formatter has them by chance.
const LEAST_AS_EVIDENCE: usize = 40;
/// How many hunks are tried one by one, if together they would change the code.
const MOST_TRIED: usize = 20;

pub(super) trait Formatter: Sync {
    /// Whether the project's settings name a formatter.
    fn is_declared(&self) -> bool;
    fn width(&self) -> usize;
    /// Whether the width is known well enough to break lines in a file that is laid out by hand.
    fn wraps_any_file(&self) -> bool;
    /// `None` if it does not parse.
    fn format(&self, text: &str) -> Option<String>;
    fn is_same_code(&self, one: &str, other: &str) -> bool;
}

/// What the formatter says of one file.
#[derive(Default)]
struct Survey {
    hunks: Vec<TextEdit>,
    /// Where the file differed from its formatted form before the plan.
    quirks: Vec<TextRange>,
    /// How many lines of the file before the plan the formatter has read.
    lines: usize,
}

pub(super) fn arrange<F: Formatter>(
    updates: &mut [&mut FileUpdate],
    formatter_for: impl Fn(&std::sync::Arc<Source>) -> F,
    blocks_of: impl Fn(&Source) -> Vec<Siblings> + Sync,
) {
    let formatters: Vec<_> =
        updates.iter().filter_map(|update| update.after.as_ref()).map(formatter_for).collect();
    let check = interrupt::checker();
    let surveys: Vec<_> = (updates.par_iter().zip(&formatters))
        .map(|(update, formatter)| {
            check();
            Survey::of(update, formatter, &blocks_of).unwrap_or_default()
        })
        .collect();
    if surveys.iter().all(|survey| survey.hunks.is_empty()) {
        return;
    }
    let originals: Vec<_> = updates.iter().map(|update| update.before.clone()).collect();
    let compared =
        || originals.iter().zip(&surveys).filter_map(|(old, survey)| Some((old.as_ref()?, survey)));
    let is_evident =
        surveys.iter().any(|survey| survey.quirks.is_empty() && survey.lines >= LEAST_AS_EVIDENCE);
    // Code that has moved brings its quirks along.
    let quirks =
        compared().flat_map(|(old, survey)| survey.quirks.iter().flat_map(|&range| old[range].lines()));
    let quirks: FxHashSet<_> = quirks.map(str::trim).collect();

    updates.par_iter_mut().zip(&formatters).zip(&surveys).for_each(|((update, formatter), survey)| {
        let Some(after) = update.after.clone().filter(|_| !survey.hunks.is_empty()) else { return };
        let file = AppliedFile::of(update);
        let is_formatted = (formatter.is_declared() || is_evident) && survey.is_mostly_formatted(update);
        let is_new_and_long = |line: &str| {
            line.chars().count() > formatter.width()
                && !originals.iter().flatten().any(|old| old.text().contains(line.trim()))
        };
        let wraps = formatter.wraps_any_file() && !file.only_swaps_words();
        let own_quirks: Vec<_> = survey.quirks.iter().map(|&range| followed(&file, range)).collect();
        let is_wanted = |hunk: &&TextEdit| {
            let lines = &after[hunk.range];
            let is_quirk = own_quirks.iter().any(|&quirk| overlap(quirk, hunk.range))
                || !lines.trim().is_empty() && lines.lines().all(|line| quirks.contains(line.trim()));
            !is_quirk
                && (is_formatted || wraps && lines.lines().any(is_new_and_long))
                && words(lines).eq(words(&hunk.text))
        };
        let wanted: Vec<_> = survey.hunks.iter().filter(is_wanted).collect();
        let with = |hunks: &[&TextEdit]| {
            let edits: Vec<_> = hunks.iter().flat_map(|hunk| hunks::refined(after.text(), hunk)).collect();
            let result = (!edits.is_empty()).then(|| update.followed_by(edits))??;
            formatter.is_same_code(after.text(), result.after.as_ref()?.text()).then_some(result)
        };
        let harmless = || {
            wanted.iter().copied().take(MOST_TRIED).filter(|hunk| with(&[hunk]).is_some()).collect::<Vec<_>>()
        };
        if let Some(result) = with(&wanted).or_else(|| with(&harmless())) {
            **update = result;
        }
    });
}

impl Survey {
    fn of(
        update: &FileUpdate,
        formatter: &impl Formatter,
        blocks_of: impl Fn(&Source) -> Vec<Siblings>,
    ) -> Option<Self> {
        let (after, file) = (update.after.as_ref()?, AppliedFile::of(update));
        let swaps_words = file.only_swaps_words();
        let edits = file.replaced.iter().filter(|&&edit| !swaps_words || may_reflow(edit, after, formatter));
        let edits: Vec<_> = edits.map(|&(old, _)| old).collect();
        if after.newline() == "\r" || swaps_words && edits.is_empty() {
            return None;
        }
        let differences = |excerpt: &Excerpt| {
            let all = hunks::between(&excerpt.text, &formatter.format(&excerpt.text)?);
            Some(all.into_iter().filter_map(|hunk| excerpt.in_file(hunk)).collect::<Vec<_>>())
        };
        let Some(before) = &update.before else {
            return Some(Self { hunks: differences(&Excerpt::new(after, Vec::new()))?, ..Self::default() });
        };
        let [old, new] = Excerpt::pair(&file, &edits, [before, after], blocks_of(before));
        let hunks = differences(&new)?;
        // Otherwise another file may have got code from this one.
        if hunks.is_empty() && swaps_words {
            return Some(Self::default());
        }
        let quirks = differences(&old)?.into_iter().map(|hunk| hunk.range).collect();
        Some(Self { hunks, quirks, lines: old.text.lines().count() + 1 })
    }

    fn is_mostly_formatted(&self, update: &FileUpdate) -> bool {
        update.before.as_ref().is_none_or(|before| {
            let lines: usize = self.quirks.iter().map(|&range| before[range].lines().count().max(1)).sum();
            lines * LINES_PER_QUIRK <= self.lines
        })
    }
}

/// Whether a new name may move a line break. Most renames are spared the formatter by this.
fn may_reflow((old, new): (TextRange, TextRange), after: &Source, formatter: &impl Formatter) -> bool {
    let line = after.line_text(new.start());
    let width = line.len() + 3 * line.matches('\t').count();
    match new.len().cmp(&old.len()) {
        std::cmp::Ordering::Greater => width > formatter.width(),
        std::cmp::Ordering::Less => !is_whole_statement(after, new),
        std::cmp::Ordering::Equal => false,
    }
}

/// By the look of the line around `word`, and of its neighbours. A mistake costs only time or a line break.
fn is_whole_statement(source: &Source, word: TextRange) -> bool {
    let (lines, text) = (source.full_lines(word), source.text());
    let above = text[..lines.start().to_usize()].trim_end().rsplit('\n').next().unwrap_or_default();
    let (line, below) = (source[lines].trim(), text[lines.end().to_usize()..].trim_start());
    let goes_on = |line: &str| line.ends_with(['(', '[', ',', '=', '>', '&', '|', '+', '-', '?']);
    let is_balanced = line.matches(['(', '[']).count() == line.matches([')', ']']).count();
    let opens_list = line.ends_with('{') && !line.ends_with(") {");
    is_balanced
        && !opens_list
        && !goes_on(above)
        && !goes_on(line)
        && !line.starts_with(['.', '?', ':', '<', '}'])
        && !below.starts_with([')', ']', '.', '?', ':', '<', '>', '/'])
}

/// Where the lines at `range` are after the update.
fn followed(file: &AppliedFile, range: TextRange) -> TextRange {
    let start = file.follow(range.start()).unwrap_or_else(TextRange::start);
    // What was added right after them is not theirs.
    let last = range.end().checked_sub(1.into()).filter(|_| !range.is_empty());
    let end = last.map_or(start, |last| {
        file.follow(last).map_or_else(TextRange::end, |at| at + crate::text::offset(1))
    });
    TextRange::new(start, end.max(start))
}

fn overlap(one: TextRange, other: TextRange) -> bool {
    one.intersect(other).is_some_and(|shared| !shared.is_empty() || other.is_empty())
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    all_words(text).map(|word| &text[word])
}
