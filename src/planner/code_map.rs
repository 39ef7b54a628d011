//! The part of a project that a model first sees: the definitions and files that the sentence names, what the user
//! points at, the code of the exact names, and then other outlines, likeliest first.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::RangeInclusive;

use super::Intent;
use super::dialect::BYTES_PER_TOKEN;
use super::listing::{self, Listed};
use super::ranking::{Found, Ranking};
use super::symbols::files_mentioning;
use super::terms::Form;
use crate::text::{FilePath, Source, TextRange, shortened, word_ranges};
use crate::workspace::Snapshot;

const BUDGET: usize = 5000 * BYTES_PER_TOKEN;
const LINES_AROUND_SELECTION: u32 = 25;
const MOST_BODIES: usize = 4;
/// Of a longer class, the members are listed.
const LONGEST_CLASS: u32 = 40;
const MOST_PER_WORD: usize = 3;
const MOST_MENTIONS: usize = 4;
const MOST_USES: usize = 24;
/// For each path in the sentence that can mean several.
const MOST_PLACES: usize = 3;
const MOST_OUTLINED_IN_A_FOLDER: usize = 8;

/// A part of the prompt.
pub(super) struct Page {
    pub(super) text: String,
    most: usize,
}

pub(crate) fn of(snapshot: &Snapshot, intent: &Intent) -> String {
    let pointed_at = pointed_at(intent);
    if intent.shows_only_files {
        return pointed_at;
    }
    let (ranking, mut room) = (Ranking::new(snapshot, intent), BUDGET - pointed_at.len().min(BUDGET));
    let found = ranking.found();
    let mut part = |(parts, whole): (usize, usize), write: &mut dyn FnMut(&mut Page)| {
        let mut page = Page::new(room * parts / whole);
        write(&mut page);
        room -= page.text.len();
        if page.text.is_empty() { page.text } else { page.text.trim_end().to_owned() + "\n\n" }
    };
    let mut shown: BTreeSet<_> = intent.files.iter().map(|source| source.path.clone()).collect();
    let definitions = part((2, 5), &mut |page| page.definitions(&found));
    let mentions = part((1, 6), &mut |page| page.mentions(snapshot, &ranking, &found));
    let outlines = part((1, 2), &mut |page| page.places(&ranking, &mut shown));
    let bodies = part((3, 4), &mut |page| page.bodies(&ranking, &found, intent));
    // With something exact to go by, the rest is mostly noise.
    let is_exact =
        found.iter().any(|found| found.name.form == Form::Identifier && !found.definitions.is_empty());
    let share = if is_exact || !outlines.is_empty() { 4 } else { 1 };
    let rest = part((1, share), &mut |page| {
        page.add("Code map (lines: definition)");
        for file in ranking.related(share).iter().filter(|file| !shown.contains(*file)) {
            page.outline(&ranking, file, &ranking.outline(file), page.most / 5);
        }
    });
    [definitions, mentions, outlines, pointed_at, bodies, rest].concat()
}

fn pointed_at(intent: &Intent) -> String {
    let mut page = Page::new(BUDGET / 3);
    if let Some(focus) = &intent.focus {
        page.selection(&focus.source, focus.range);
    }
    for (index, source) in intent.files.iter().enumerate() {
        let room = (BUDGET * 2 / 3).saturating_sub(page.text.len());
        page.most = page.text.len() + room / (intent.files.len() - index);
        page.code(source, 1..=source.line_count());
    }
    page.text
}

impl Page {
    /// Of at most so many bytes.
    pub(super) fn new(most: usize) -> Self {
        Self { text: String::new(), most }
    }

    /// Adds as many lines as fit, and says how many do not.
    pub(super) fn fill(&mut self, lines: impl IntoIterator<Item = String>) {
        const NOTE: usize = 30;
        let mut lines = lines.into_iter();
        while let Some(line) = lines.next() {
            if line.len() + NOTE > self.room() {
                self.add(&format!("… and {} more lines", lines.count() + 1));
                return;
            }
            self.add(&line);
        }
    }

    fn room(&self) -> usize {
        self.most.saturating_sub(self.text.len())
    }

    /// A line, if there is room.
    fn add(&mut self, line: &str) {
        if line.len() < self.room() {
            self.text.extend([line, "\n"]);
        }
    }

    /// Lets `write` have one of `shares` equal parts of the room.
    fn share(&mut self, shares: usize, write: impl FnOnce(&mut Self)) {
        let mut page = Self::new(self.room() / shares);
        write(&mut page);
        self.text += &page.text;
    }

    fn selection(&mut self, source: &Source, range: TextRange) {
        let range = if range.is_empty() { range } else { source.trimmed(range) };
        let [first, last] = [range.start(), range.end()].map(|at| source.line_of(at) + 1);
        let quoted = |range: TextRange| shortened(&source[range], 200);
        self.add(&match () {
            () if range.is_empty() => {
                let word = quoted(crate::text::word_around(source.text(), range.start()));
                format!("The user's cursor is in {} in line {first}, at `{word}`.", source.path)
            }
            () if first == last => {
                format!("The user has selected `{}` in {}, line {first}.", quoted(range), source.path)
            }
            () => format!("The user has selected lines {first} to {last} of {}.", source.path),
        });
        self.code(
            source,
            first.saturating_sub(LINES_AROUND_SELECTION).max(1)..=last + LINES_AROUND_SELECTION,
        );
    }

    fn code(&mut self, source: &Source, lines: RangeInclusive<u32>) {
        self.add(&format!("Code of {} (line|text)", source.path));
        self.fill(listing::numbered(source, lines));
        self.add("");
    }

    /// Each identifier gets its likeliest definitions before any gets more. An everyday word gets few, and later.
    fn definitions(&mut self, found: &[Found<'_>]) {
        let mut turns: Vec<_> = (0..found.len())
            .flat_map(|index| {
                let Found { name, definitions, is_sure } = &found[index];
                let is_identifier = name.form == Form::Identifier;
                let ranks = 0..definitions.len().min(if is_identifier { usize::MAX } else { MOST_PER_WORD });
                ranks.map(move |rank| {
                    (if is_identifier { rank } else { 4 * rank + if *is_sure { 1 } else { 6 } }, index, rank)
                })
            })
            .collect();
        turns.sort_unstable();
        let (mut room, mut counts) =
            (self.room().saturating_sub(100 + 20 * found.len()), vec![0; found.len()]);
        for (_, index, rank) in turns {
            let Some(rest) = room.checked_sub(found[index].definitions[rank].to_string().len() + 1) else {
                break;
            };
            (room, counts[index]) = (rest, rank + 1);
        }
        if counts.iter().any(|&count| count > 0) {
            self.add("Definitions of names in the request (file:lines  name  header)");
        }
        let mut seen = BTreeSet::new();
        for (Found { name, definitions, .. }, count) in found.iter().zip(counts) {
            let lines = definitions[..count].iter().map(ToString::to_string);
            lines.filter(|line| seen.insert(line.clone())).for_each(|line| self.add(&line));
            if name.form == Form::Identifier && count < definitions.len() {
                self.add(&format!("… and {} more of {}", definitions.len() - count, name.own));
            }
        }
    }

    /// Where the identifiers stand that nothing defines: locals, attributes, and the names of libraries.
    fn mentions(&mut self, snapshot: &Snapshot, ranking: &Ranking<'_>, found: &[Found<'_>]) {
        let undefined = found.iter().filter(|found| found.definitions.is_empty());
        let lines: Vec<_> = undefined
            .flat_map(|Found { name, .. }| {
                let files = ranking.best(files_mentioning(snapshot, &[&name.own]), MOST_MENTIONS / 2);
                let most = MOST_MENTIONS / files.len().max(1);
                files.into_iter().flat_map(move |file| {
                    mentions(snapshot, &file, &name.own, &ranking.outline(&file)).into_iter().take(most)
                })
            })
            .collect();
        if !lines.is_empty() {
            self.add("Some lines with its other names (file:line  the definition around it  text)");
            self.fill(lines);
        }
    }

    fn places(&mut self, ranking: &Ranking<'_>, shown: &mut BTreeSet<FilePath>) {
        let places = ranking.terms.places.iter().flat_map(|places| ranking.best(places.clone(), MOST_PLACES));
        let mut places: Vec<_> = places
            .filter(|place| shown.insert(place.clone()))
            .map(|place| (ranking.files_below(&place), place))
            .collect();
        // What the short ones leave over goes to the long ones.
        places.sort_by_cached_key(
            |(files, place)| if files.is_empty() { ranking.outline(place).len() } else { usize::MAX },
        );
        if !places.is_empty() {
            self.add("Files and folders in the request (lines: definition)");
        }
        for (index, (files, place)) in places.iter().enumerate() {
            self.share(places.len() - index, |page| {
                if files.is_empty() {
                    return page.outline(ranking, place, &ranking.outline(place), usize::MAX);
                }
                let names: BTreeSet<_> =
                    files.iter().filter_map(|file| file.below(place)?.split_inclusive('/').next()).collect();
                let names = names.into_iter().collect::<Vec<_>>().join(" ");
                page.add(&shortened(&format!("{place}/ holds: {names}"), page.room() / 3));
                let best = ranking.best(files.clone(), MOST_OUTLINED_IN_A_FOLDER);
                for (index, file) in best.iter().enumerate().filter(|(_, file)| shown.insert((*file).clone()))
                {
                    page.outline(
                        ranking,
                        file,
                        &ranking.outline(file),
                        page.room() / (best.len() - index).min(4),
                    );
                }
            });
        }
    }

    fn bodies(&mut self, ranking: &Ranking<'_>, found: &[Found<'_>], intent: &Intent) {
        let exact = found.iter().filter(|found| found.is_sure).filter_map(|found| found.definitions.first());
        let is_shown = |entry: &&Listed| intent.files.iter().any(|file| file.path == entry.source.path);
        let mut exact: Vec<_> =
            exact.filter(|entry| !is_shown(entry) && entry.end_line > entry.line).collect();
        let mut seen = BTreeSet::new();
        exact.retain(|entry| seen.insert((&entry.source.path, entry.line)));
        exact.truncate(MOST_BODIES);
        let is_outlined =
            |entry: &Listed| entry.kind == "class" && entry.end_line - entry.line > LONGEST_CLASS;
        let whole: Vec<_> = exact.iter().copied().filter(|entry| !is_outlined(entry)).collect();
        exact.retain(|entry| !whole.iter().any(|outer| outer.depth < entry.depth && holds(outer, entry)));
        exact.sort_by_key(|entry| if is_outlined(entry) { 0 } else { entry.end_line - entry.line });
        for (index, entry) in exact.iter().enumerate() {
            self.share(exact.len() - index, |page| match is_outlined(entry) {
                true => {
                    let outline = ranking.outline(&entry.source.path);
                    let members: Vec<_> =
                        outline.iter().filter(|member| holds(entry, member)).cloned().collect();
                    page.outline(ranking, &entry.source.path, &members, page.most.saturating_sub(1));
                    page.add("");
                }
                false => page.code(&entry.source, entry.line..=entry.end_line),
            });
        }
    }

    /// An outline above `most` bytes keeps the definitions that match best, and then the outermost.
    fn outline(&mut self, ranking: &Ranking<'_>, path: &FilePath, listed: &[Listed], most: usize) {
        const AROUND_A_LINE: usize = 16;
        let Some(mut room) = most.min(self.room()).checked_sub(path.len() + 2 * AROUND_A_LINE) else {
            return;
        };
        let mut order: Vec<_> = listed.iter().enumerate().collect();
        order.sort_by_cached_key(|(_, entry)| {
            (Reverse(ranking.likeness(entry.own_name())), entry.depth, entry.kind == "variable")
        });
        let length =
            |entry: &Listed| entry.signature.len() + AROUND_A_LINE + entry.owner().map_or(0, str::len);
        let fitting = order
            .into_iter()
            .take_while(|(_, entry)| room.checked_sub(length(entry)).map(|rest| room = rest).is_some());
        let kept: BTreeSet<_> = fitting.map(|(index, _)| index).collect();
        self.add(path);
        listing::outlined(kept.iter().map(|&index| &listed[index])).iter().for_each(|line| self.add(line));
        if kept.len() < listed.len() {
            self.add(&format!("  … and {} more", listed.len() - kept.len()));
        }
    }
}

/// The first lines of the project that hold the last word of a name.
pub(crate) fn uses(snapshot: &Snapshot, name: &str) -> Vec<String> {
    let word = name.rsplit('.').next().unwrap_or(name);
    let mut files = files_mentioning(snapshot, &[word]);
    files.sort_by_key(listing::is_test);
    let lines = files.iter().flat_map(|file| {
        let outline = snapshot.read(file).map(|source| listing::of(&source)).unwrap_or_default();
        mentions(snapshot, file, word, &outline).into_iter().take(MOST_MENTIONS)
    });
    lines.take(MOST_USES).collect()
}

/// The lines of a file that hold a word, each with the definition around it.
fn mentions(snapshot: &Snapshot, file: &FilePath, word: &str, outline: &[Listed]) -> Vec<String> {
    let Ok(source) = snapshot.read(file) else { return Vec::new() };
    let mut lines: Vec<_> = word_ranges(source.text(), word)
        .map(|hit| {
            let line = source.line_of(hit.start()) + 1;
            let around = outline.iter().rev().find(|entry| (entry.line..=entry.end_line).contains(&line));
            let text = shortened(source.line_text(hit.start()).trim(), 120);
            format!("{file}:{line}  {}  {text}", around.map_or("-", |entry| &entry.name))
        })
        .collect();
    lines.dedup();
    lines
}

fn holds(outer: &Listed, inner: &Listed) -> bool {
    outer.source.path == inner.source.path && (outer.line..=outer.end_line).contains(&inner.line)
}
