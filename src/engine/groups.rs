//! Sorts the uncertain sites of a step into a few groups, and guesses the answer for each.
//!
//! Invariant: the groups do not depend on what the plan decides, so an id from one report holds in the next run.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use xxhash_rust::xxh3::xxh3_64;

use crate::plan::Instruction;
use crate::report::{Group, Likely, Place, Site};
use crate::rewrite::Draft;
use crate::text::{FilePath, is_word_char, last_characters, mentions};

/// Receivers get groups of their own only while there are fewer than this.
const MOST_GROUPS: usize = 8;
/// And only if so many sites have them.
const LEAST_FOR_A_GROUP: usize = 3;
/// How far back a receiver's opening bracket is looked for.
const LONGEST_RECEIVER: usize = 2000;

/// What sites have in common: whether they were observed, their cause, the guess, and perhaps the receiver.
type Key = (bool, String, Likely, Option<String>);

/// What the sites whose meaning is known say about the others.
#[derive(Default)]
struct Evidence<'a> {
    /// For each receiver, how many more of its sites mean the symbol than do not.
    receivers: FxHashMap<String, isize>,
    /// The files that use the symbol.
    users: FxHashSet<&'a FilePath>,
    /// What the step calls the symbol's owners, in lower case.
    owners: Vec<String>,
}

pub(super) fn assign(draft: &mut Draft, step: &Instruction) {
    if draft.uncertain.is_empty() {
        return;
    }
    let sites = &draft.uncertain;
    let receivers: Vec<_> = sites.iter().map(|site| receiver(&site.place)).collect();
    let (evidence, mut groups) = (Evidence::of(draft, step), BTreeMap::<Key, Vec<usize>>::new());
    for (index, site) in sites.iter().enumerate() {
        let observed = step.observations.get(&site.site);
        let likely = match observed
            .map_or_else(|| evidence.favours(site, receivers[index].as_deref()), |seen| seen.reaches_symbol)
        {
            true => Likely::Include,
            false => Likely::Exclude,
        };
        groups.entry((observed.is_some(), cause(&site.reason), likely, None)).or_default().push(index);
    }
    split_by_receiver(&mut groups, &receivers);

    for (key, members) in groups {
        let sites = &mut draft.uncertain;
        // Without lines and columns, so that it outlasts edits elsewhere.
        let content: Vec<_> =
            members.iter().map(|&index| (&sites[index].place.source.path, &sites[index].text)).collect();
        let id = format!("{:08x}", xxh3_64(format!("{key:?}{content:?}").as_bytes()) as u32);
        let first = members[0];
        let differ = members.iter().any(|&index| sites[index].reason != sites[first].reason);
        let group = Arc::new(Group {
            id,
            step: step.id.clone(),
            reason: format!("{}{}", sites[first].reason, if differ { ", and the like" } else { "" }),
            receiver: receivers[first]
                .clone()
                .filter(|_| members.iter().all(|&index| receivers[index] == receivers[first])),
            count: members.len(),
            likely: key.2,
        });
        members.into_iter().for_each(|index| sites[index].group = Some(group.clone()));
    }
}

/// The most frequent receivers first.
fn split_by_receiver(groups: &mut BTreeMap<Key, Vec<usize>>, receivers: &[Option<String>]) {
    let mut counts = BTreeMap::<(Key, &String), usize>::new();
    for (key, members) in groups.iter().filter(|(key, _)| !key.0) {
        for word in members.iter().filter_map(|&index| receivers[index].as_ref()) {
            *counts.entry((key.clone(), word)).or_default() += 1;
        }
    }
    let mut counts: Vec<_> = counts.into_iter().filter(|&(_, count)| count >= LEAST_FOR_A_GROUP).collect();
    counts.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    for ((key, word), _) in counts {
        if groups.keys().filter(|key| !key.0).count() >= MOST_GROUPS {
            return;
        }
        let all = groups.remove(&key).unwrap_or_default().into_iter();
        let (own, others): (Vec<_>, Vec<_>) = all.partition(|&index| receivers[index].as_ref() == Some(word));
        groups.insert((key.0, key.1.clone(), key.2, Some(word.clone())), own);
        groups.extend((!others.is_empty()).then_some((key, others)));
    }
}

impl<'a> Evidence<'a> {
    fn of(draft: &'a Draft, step: &Instruction) -> Self {
        let names = step.action.subject_names();
        let owners = names.iter().rev().skip(1).map(|owner| owner.to_lowercase());
        let mut evidence = Self { owners: owners.collect(), ..Self::default() };
        let observed = draft
            .uncertain
            .iter()
            .filter_map(|site| Some((&site.place, step.observations.get(&site.site)?.reaches_symbol)));
        for (place, is_use) in draft.resolved.iter().map(|place| (place, true)).chain(observed) {
            evidence.users.extend(is_use.then_some(&place.source.path));
            // These are another object in each class.
            if let Some(word) =
                receiver(place).filter(|word| !matches!(&**word, "self" | "cls" | "this" | "super()"))
            {
                *evidence.receivers.entry(word).or_default() += if is_use { 1 } else { -1 };
            }
        }
        evidence
    }

    fn favours(&self, site: &Site, receiver: Option<&str>) -> bool {
        let Some(receiver) = receiver else { return false };
        let word = receiver.trim_end_matches(['(', ')', '[', ']']).replace('_', "").to_lowercase();
        match self.receivers.get(receiver) {
            Some(&balance) if balance != 0 => balance > 0,
            _ if self
                .owners
                .iter()
                .any(|owner| word.contains(owner) || word.len() > 3 && owner.contains(&word)) =>
            {
                true
            }
            // The reason names a class that has such a member too.
            _ if site
                .reason
                .split('`')
                .skip(1)
                .step_by(2)
                .any(|rival| mentions(&rival.to_lowercase(), &word)) =>
            {
                false
            }
            _ => self.users.contains(&site.place.source.path),
        }
    }
}

/// The reason without the names and places in it.
fn cause(reason: &str) -> String {
    let words = reason.split('`').step_by(2).flat_map(str::split_whitespace);
    words.filter(|word| !word.contains([':', '/'])).collect::<Vec<_>>().join(" ")
}

/// How the expression before the dot ends: `form`, `all()` or `rows[]`. It only sorts, so text will do.
fn receiver(Place { source, range }: &Place) -> Option<String> {
    let before = source.text().get(..range.start().to_usize())?.trim_end().strip_suffix('.')?;
    let before = last_characters(before.trim_end_matches(['?', '!']).trim_end(), LONGEST_RECEIVER);
    let (head, brackets) = match before.chars().next_back()? {
        ')' => (before_brackets(before)?, "()"),
        ']' => (before_brackets(before)?, "[]"),
        _ => (before, ""),
    };
    Some(format!("{}{brackets}", last_characters(&head[head.trim_end_matches(is_word_char).len()..], 40)))
}

fn before_brackets(text: &str) -> Option<&str> {
    let mut depth = 0;
    let opener = text.char_indices().rev().find(|&(_, character)| {
        depth += i32::from(matches!(character, ')' | ']')) - i32::from(matches!(character, '(' | '['));
        depth == 0
    });
    opener.map(|(at, _)| &text[..at])
}
