//! The part of a project that a model gets to see: what the user points at, then outlines, likeliest first.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::dialect::BYTES_PER_TOKEN;
use super::symbols::files_mentioning;
use super::{Intent, definitions};
use crate::analysis::outline::Definition;
use crate::text::{Columns, FilePath, Source, TextRange, is_word_char, shortened};
use crate::workspace::Snapshot;

const BUDGET_TOKENS: usize = 5000;
/// How many of the likeliest files are ranked again by their text, and how many of those by their definitions.
const MOST_READ: usize = 2000;
const MOST_OUTLINED: usize = 200;
const LINES_AROUND_SELECTION: u32 = 25;
const LONGEST_LINE: usize = 200;

struct Map {
    text: String,
    /// Bytes that the current part may still take.
    room: usize,
}

struct Outlined {
    source: Arc<Source>,
    /// Each with how well it matches the intent.
    definitions: Vec<(Definition, usize)>,
    score: f64,
}

pub(crate) fn of(snapshot: &Snapshot, intent: &Intent) -> String {
    let budget = BUDGET_TOKENS * BYTES_PER_TOKEN;
    let mut map = Map { text: String::new(), room: budget / 3 };
    if let Some(focus) = &intent.focus {
        map.selection(&focus.source, focus.range);
    }
    for (index, source) in intent.files.iter().enumerate() {
        map.room = (budget * 2 / 3).saturating_sub(map.text.len()) / (intent.files.len() - index);
        map.code(source, 0..=source.line_count() - 1);
    }
    if intent.shows_only_files {
        return map.text;
    }
    let files = ranked(snapshot, intent);
    // An extraction needs the lines of the function that the intent names.
    map.room = (budget * 2 / 3).saturating_sub(map.text.len());
    let is_shown = |it: &&Outlined| intent.files.iter().any(|file| file.path == it.source.path);
    let functions = files.iter().filter(|it| !is_shown(it)).flat_map(|file| {
        file.definitions.iter().filter(|it| it.0.is_function() && it.1 > 0).map(move |it| (&file.source, it))
    });
    let mut functions: Vec<_> = functions.collect();
    functions.sort_by_key(|it| std::cmp::Reverse(it.1.1));
    for (source, (function, _)) in functions.into_iter().take(4) {
        map.code(source, source.line_of(function.range.start())..=source.line_of(function.range.end()));
    }
    map.room = budget.saturating_sub(map.text.len());
    map.add("Code map (line: definition)\n");
    files.iter().for_each(|it| map.outline(it, budget / 4));
    map.text + "\n"
}

impl Map {
    /// Whether there was room.
    fn add(&mut self, text: &str) -> bool {
        let rest = self.room.checked_sub(text.len());
        rest.inspect(|_| self.text.push_str(text)).map(|it| self.room = it).is_some()
    }

    fn selection(&mut self, source: &Source, range: TextRange) {
        let [start, end] = [range.start(), range.end()].map(|it| source.position(it, Columns::CodePoints));
        let place = |it: crate::text::Position| format!("line {} column {}", it.line + 1, it.column);
        self.add(&match range.is_empty() {
            true => format!("The user's cursor is in {} at {}.\n", source.path, place(start)),
            false => {
                format!("The user has selected {} from {} to {}.\n", source.path, place(start), place(end))
            }
        });
        let last = (end.line + LINES_AROUND_SELECTION).min(source.line_count() - 1);
        self.code(source, start.line.saturating_sub(LINES_AROUND_SELECTION)..=last);
    }

    fn code(&mut self, source: &Source, lines: std::ops::RangeInclusive<u32>) {
        self.add(&format!("Code of {} (line|text)\n", source.path));
        for line in lines {
            let text = source.line_range(line).map_or("", |it| source[it].trim_end());
            if !self.add(&format!("{}|{}\n", line + 1, shortened(text, LONGEST_LINE))) {
                break;
            }
        }
        self.add("\n");
    }

    /// An outline above `most` bytes keeps the definitions that match best, and then the outermost.
    fn outline(&mut self, Outlined { source, definitions, .. }: &Outlined, most: usize) {
        let line = |it: &Definition| {
            let words = source[it.header].split_whitespace();
            // Nearly every line would start with these, and the room is scarce.
            let header: Vec<_> = words.skip_while(|word| matches!(*word, "export" | "default")).collect();
            let owner = it.name.rsplit_once('.').map(|it| format!("  (in {})", it.0)).unwrap_or_default();
            format!(
                "  {}: {}{owner}\n",
                source.line_of(it.name_range.start()) + 1,
                shortened(&header.join(" "), LONGEST_LINE / 2)
            )
        };
        let mut lines: Vec<_> = definitions.iter().enumerate().collect();
        lines.sort_by_key(|(_, (definition, score))| (std::cmp::Reverse(*score), definition.depth));
        let mut room = most.min(self.room.saturating_sub(source.path.len() + 1));
        let fitting = lines.into_iter().map(|(index, it)| (index, line(&it.0)));
        let kept: BTreeMap<_, _> =
            fitting.take_while(|it| room.checked_sub(it.1.len()).map(|it| room = it).is_some()).collect();
        self.add(&format!("{}\n{}", source.path, kept.into_values().collect::<String>()));
    }
}

fn ranked(snapshot: &Snapshot, intent: &Intent) -> Vec<Outlined> {
    let said = format!("{} {}", intent.text, intent.context.as_deref().unwrap_or_default());
    let words: BTreeSet<_> = said.split(|it| !is_word_char(it)).filter(|it| it.len() > 1).take(100).collect();
    let parts: BTreeSet<_> = words.iter().flat_map(|it| parts_of(it)).collect();
    let likeness = |name: &str| {
        4 * usize::from(words.contains(name)) + parts_of(name).iter().filter(|it| parts.contains(*it)).count()
    };

    let pointed_at = || intent.focus.iter().map(|it| &it.source).chain(&intent.files);
    let by_path = |path: &FilePath| {
        let is_named = said.contains(path.file_name()) || pointed_at().any(|it| it.path == *path);
        100.0 * f64::from(is_named) + likeness(path.stem()) as f64 - 0.01 * path.matches('/').count() as f64
    };
    let all = snapshot
        .files_below(&FilePath::default())
        .into_iter()
        .filter(|it| super::symbols::is_for_models(snapshot, it));
    let mut scores: BTreeMap<_, _> = all.map(|it| (it.clone(), by_path(&it))).collect();
    for word in &words {
        let capitalised: String =
            word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect();
        let files = files_mentioning(snapshot, &[word, &capitalised, &word.to_uppercase()]);
        let rarity = (scores.len() as f64 / files.len().max(1) as f64).ln();
        files.iter().for_each(|it| _ = scores.get_mut(it).map(|score| *score += rarity));
    }
    // The search above finds whole words only, and `cart` may be a part of `cartTotal`.
    let read = best(scores.into_iter().collect(), MOST_READ).into_par_iter().filter_map(|(path, score)| {
        let source = snapshot.read(&path).ok()?;
        let text = source.text().to_lowercase();
        Some((source, score + parts.iter().filter(|it| text.contains(*it)).count() as f64))
    });
    let outlined = best(read.collect(), MOST_OUTLINED).into_par_iter().map(|(source, score)| {
        let scored = |definition: Definition| {
            let score = likeness(definition.own_name());
            (definition, score)
        };
        let definitions: Vec<_> = definitions::of(&source).into_iter().map(scored).collect();
        let best = definitions.iter().map(|it| it.1).max().unwrap_or(0);
        Outlined { source, definitions, score: score + 3.0 * best as f64 }
    });
    let mut outlined: Vec<_> = outlined.collect();
    outlined.sort_by(|a, b| b.score.total_cmp(&a.score));
    outlined
}

fn best<T>(mut scored: Vec<(T, f64)>, most: usize) -> Vec<(T, f64)> {
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));
    scored.truncate(most);
    scored
}

/// `parseHeaders` and `parse_header` both give `parse` and `header`.
fn parts_of(name: &str) -> Vec<String> {
    const FILLERS: [&str; 8] = ["the", "and", "for", "into", "from", "with", "that", "this"];
    let spaced: String = name
        .chars()
        .zip(std::iter::once(' ').chain(name.chars()))
        .flat_map(|(it, before)| {
            (it.is_uppercase() && before.is_lowercase()).then_some('_').into_iter().chain(it.to_lowercase())
        })
        .collect();
    let parts =
        spaced.split(|it: char| !it.is_alphanumeric()).filter(|it| it.len() > 2 && !FILLERS.contains(it));
    parts.map(|it| it.trim_end_matches('s').to_owned()).collect()
}
