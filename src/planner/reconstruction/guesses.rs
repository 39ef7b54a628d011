//! The steps that the difference between two versions of the files suggests.

use std::collections::BTreeSet;

use similar::{Algorithm, DiffTag};

use crate::analysis::outline::Kind;
use crate::atoms::Programs;
use crate::guard::fingerprints::{Fingerprints, Import};
use crate::guard::replay;
use crate::plan::{self, Action};
use crate::planner::definitions;
use crate::text::{FilePath, FileUpdate, Source, TextRange, all_words, is_word_char, offset};

/// In an order in which each leaves no name unbound. Renames and moves bring their own imports, and so come first.
pub(super) const KINDS: [fn(&Gap<'_>) -> Vec<Action>; 7] =
    [renames, file_moves, symbol_moves, added_imports, replaced_callees, removed_imports, return_types];

/// The files of code that are not yet as they have to be.
pub(super) struct Gap<'a>(Vec<File<'a>>);

struct File<'a> {
    now: Option<&'a Source>,
    goal: Option<&'a Source>,
    has: Fingerprints,
    needs: Fingerprints,
}

impl<'a> Gap<'a> {
    pub(super) fn new(
        now: &Programs,
        goal: &Programs,
        reached: &'a [FileUpdate],
        made: &'a [FileUpdate],
    ) -> Self {
        let files = made.iter().filter(|it| it.path().is_some_and(FilePath::is_code)).map(|update| {
            let so_far = [&update.after, &update.before]
                .into_iter()
                .flatten()
                .find_map(|it| replay::version(reached, &it.path));
            let (current, wanted) = (so_far.unwrap_or(update.before.as_deref()), update.after.as_deref());
            File {
                now: current,
                goal: wanted,
                has: Fingerprints::of(now, current),
                needs: Fingerprints::of(goal, wanted),
            }
        });
        Self(files.collect())
    }

    /// Those that are there on both sides.
    fn edited(&self) -> impl Iterator<Item = (&'a Source, &'a Source, &File<'a>)> {
        self.0.iter().filter_map(|it| Some((it.now?, it.goal?, it)))
    }
}

/// Inner names first, since they are qualified by the old names around them.
fn renames(gap: &Gap<'_>) -> Vec<Action> {
    let mut found = Vec::new();
    for (now, goal, _) in gap.edited() {
        let definitions = definitions::of(now);
        for (at, new_name) in swaps(now, goal, |text| all_words(text).collect()) {
            let around =
                definitions.iter().filter(|it| it.range.contains_range(at) && it.kind != Kind::Variable);
            let names: Vec<_> = match definitions.iter().find(|it| it.name_range == at) {
                Some(defined) => vec![(false, defined.name.clone())],
                None => around.map(|it| (true, format!("{}.{}", it.name, &now[at]))).collect(),
            };
            found.extend(names.into_iter().map(|(is_use, name)| (is_use, name, new_name, &now.path)));
        }
    }
    let own = |name: &str| name.rsplit('.').next().unwrap_or_default().to_owned();
    let defined: BTreeSet<_> = found.iter().filter(|it| !it.0).map(|it| (own(&it.1), it.2)).collect();
    found.retain(|it| !it.0 || !defined.contains(&(own(&it.1), it.2)));
    let ordered: BTreeSet<_> = found
        .into_iter()
        .map(|(_, old, new, path)| (std::cmp::Reverse(old.matches('.').count()), path, old, new))
        .collect();
    let step = |(_, path, old_name, new_name): (_, &FilePath, String, &str)| {
        let (target_file, new_name) = (path.to_string(), new_name.to_owned());
        Action::RenameSymbol(plan::RenameSymbol { target_file, old_name, new_name, ..Default::default() })
    };
    ordered.into_iter().map(step).collect()
}

/// Git takes a small file whose imports have changed for another one.
fn file_moves(gap: &Gap<'_>) -> Vec<Action> {
    let seen = gap.edited().filter(|it| it.0.path != it.1.path).map(|it| (it.0, it.1));
    let unseen = gap.0.iter().filter(|it| it.goal.is_none()).filter_map(|old| {
        let new = gap.0.iter().find(|it| it.now.is_none() && it.needs.top_names().eq(old.has.top_names()))?;
        old.now.zip(new.goal)
    });
    let step = |(old, new): (&Source, &Source)| {
        Action::MoveFile(plan::MoveFile {
            source_file: old.path.to_string(),
            target_file: new.path.to_string(),
            ..Default::default()
        })
    };
    seen.chain(unseen).map(step).collect()
}

fn symbol_moves(gap: &Gap<'_>) -> Vec<Action> {
    let declares = |side: &Fingerprints, name: &str| side.top_names().any(|it| it == name);
    let mut steps = Vec::new();
    for (target, file) in gap.0.iter().filter_map(|it| Some((it.goal?, it))) {
        for name in file.needs.top_names().filter(|it| !declares(&file.has, it)) {
            let source = gap.0.iter().find(|it| declares(&it.has, name) && !declares(&it.needs, name));
            steps.extend(source.and_then(|it| it.now).map(|source| {
                Action::MoveSymbol(plan::MoveSymbol {
                    source_file: source.path.to_string(),
                    target_file: target.path.to_string(),
                    symbol_name: name.to_owned(),
                    ..Default::default()
                })
            }));
        }
    }
    steps
}

fn added_imports(gap: &Gap<'_>) -> Vec<Action> {
    let steps = gap.edited().flat_map(|(now, _, file)| {
        file.needs.imports.difference(&file.has.imports).cloned().map(
            |Import { module, name, alias, .. }| {
                Action::AddImport(plan::AddImport { target_file: now.path.to_string(), module, name, alias })
            },
        )
    });
    steps.collect()
}

fn removed_imports(gap: &Gap<'_>) -> Vec<Action> {
    let steps = gap.edited().flat_map(|(now, _, file)| {
        file.has.imports.difference(&file.needs.imports).cloned().map(|Import { module, name, .. }| {
            Action::RemoveImport(plan::RemoveImport { target_file: now.path.to_string(), module, name })
        })
    });
    steps.collect()
}

fn replaced_callees(gap: &Gap<'_>) -> Vec<Action> {
    let swapped = gap.edited().flat_map(|(now, goal, _)| {
        swaps(now, goal, callees).into_iter().map(move |(at, new)| (&now.path, &now[at], new))
    });
    let step = |(path, old, new): (&FilePath, &str, &str)| {
        let (old_call, new_call) = (old.to_owned(), new.to_owned());
        Action::ReplaceCall(plan::ReplaceCall { target_file: path.to_string(), old_call, new_call })
    };
    swapped.collect::<BTreeSet<_>>().into_iter().map(step).collect()
}

/// For the whole file, or else for each function.
fn return_types(gap: &Gap<'_>) -> Vec<Action> {
    let steps = gap.edited().flat_map(|(now, _, file)| {
        let changed = file.has.differing(&file.needs).into_iter().filter(|it| !it.starts_with('<'));
        let mut names: Vec<_> = changed.map(Some).collect();
        if names.len() > 1 {
            names.insert(0, None);
        }
        names.into_iter().map(|function_name| {
            let target_file = now.path.to_string();
            Action::AddTypeHints(plan::AddTypeHints { target_file, function_name, ..Default::default() })
        })
    });
    steps.collect()
}

/// The tokens of `old` in whose place `new` has others, one for one.
fn swaps<'a>(old: &Source, new: &'a Source, tokens: fn(&str) -> Vec<TextRange>) -> Vec<(TextRange, &'a str)> {
    let places = tokens(old.text());
    let before: Vec<_> = places.iter().map(|&it| &old[it]).collect();
    let after: Vec<_> = tokens(new.text()).into_iter().map(|it| &new[it]).collect();
    let operations = similar::capture_diff_slices(Algorithm::Myers, &before, &after).into_iter();
    let replaced =
        operations.filter(|it| it.tag() == DiffTag::Replace && it.old_range().len() == it.new_range().len());
    replaced
        .flat_map(|it| it.old_range().zip(it.new_range()))
        .map(|(old, new)| (places[old], after[new]))
        .collect()
}

/// The dotted names that a bracket follows.
fn callees(text: &str) -> Vec<TextRange> {
    let names = text.match_indices('(').map(|(end, _)| {
        let start = text[..end].trim_end_matches(|it| is_word_char(it) || it == '.').len();
        TextRange::new(offset(start), offset(end))
    });
    names.filter(|&it| text[it].starts_with(is_word_char)).collect()
}
