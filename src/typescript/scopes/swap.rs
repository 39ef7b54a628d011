//! The scopes of a file in which only words were swapped, without parsing it again.
//!
//! It answers only where each name finds the declaration that it found. Anything else is left to the parser.

use std::cell::Cell;
use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use super::{Exported, Form, Imported, Role, Scopes};
use crate::text::{Source, TextRange, TextSize};
use crate::typescript::syntax::names;

/// The words that can change how code parses, or what it imports and exports.
static TELLING_WORDS: LazyLock<FxHashSet<&str>> = LazyLock::new(|| {
    "abstract accessor assert async constructor declare defer exports from get global is meta module namespace of out \
     override prototype require satisfies set source target type using __proto__ URL vi vitest jest mock"
        .split(' ')
        .collect()
});

impl Scopes {
    /// `swaps` are the ranges of the words in `before` and in `after`, in order.
    pub(crate) fn with_swaps(
        &self,
        before: &Source,
        after: &Source,
        swaps: &[(TextRange, TextRange)],
    ) -> Option<Self> {
        let mut words: Vec<_> = swaps.iter().flat_map(|&(old, new)| [&before[old], &after[new]]).collect();
        words.sort_unstable();
        words.dedup();
        let is_plain = |word: &&str| {
            names::is_identifier(word)
                && !names::is_reserved(word)
                && !names::is_type_keyword(word)
                && !TELLING_WORDS.contains(word)
        };
        let is_safe = |&(old, new): &(TextRange, TextRange)| {
            let is_tag = self.occurrence_at(old.start()).is_some_and(|it| it.form == Form::Tag)
                || before.text()[..old.start().to_usize()].ends_with(['<', '/']);
            self.named(&after[new]).is_empty()
                && self.links.exports_named(&after[new]).is_empty()
                && !(is_tag && names::is_intrinsic_tag(&before[old]) != names::is_intrinsic_tag(&after[new]))
                && !self.links.requests.iter().any(|it| it.range.contains_range(old))
        };
        let is_whole = self.damage.is_empty() && self.faults.is_empty() && before.path == after.path;
        // The words in a JSDoc comment decide which nodes it makes.
        if !is_whole || self.has_jsdoc || !words.iter().all(is_plain) || !swaps.iter().all(is_safe) {
            return None;
        }
        let mut scopes = self.clone();
        scopes.shift(shifter(swaps));
        scopes.respell(after, &words)?;
        let is_unmoved = words.iter().all(|word| {
            let hits = names::name_ranges(after.text(), word);
            let mut uses =
                hits.filter_map(|hit| scopes.occurrence_at(hit.start()).filter(|it| it.range == hit));
            uses.all(|it| {
                it.role == Role::Declaration
                    || scopes.lookup(it.scope, it.range.start(), word, it.space) == it.symbol
            })
        });
        is_unmoved.then_some(scopes)
    }

    fn shift(&mut self, moved: impl Fn(TextSize) -> TextSize) {
        let shift = |range: &mut TextRange| *range = TextRange::new(moved(range.start()), moved(range.end()));
        for scope in &mut self.scopes {
            shift(&mut scope.range);
            scope.body_start = moved(scope.body_start);
        }
        let declarations = self.symbols.iter_mut().flat_map(|it| &mut it.declarations);
        declarations.flat_map(|it| [&mut it.name, &mut it.range]).for_each(shift);
        self.occurrences.iter_mut().map(|it| &mut it.range).for_each(shift);
        self.member_names.iter_mut().chain(&mut self.documentation).for_each(shift);
        for item in &mut self.outline.items {
            item.name.iter_mut().chain([&mut item.range]).for_each(shift);
            item.body_start = moved(item.body_start);
        }
        self.links.requests.iter_mut().flat_map(|it| [&mut it.range, &mut it.holder]).for_each(shift);
        for import in &mut self.links.imports {
            shift(&mut import.local);
            if let Imported::Name(_, Some(range)) = &mut import.imported {
                shift(range);
            }
        }
        for export in &mut self.links.exports {
            shift(&mut export.range);
            if let Exported::Local(_, range) | Exported::From(_, _, range) = &mut export.target {
                shift(range);
            }
        }
    }

    /// `None` if the declarations of one symbol no longer share a name.
    fn respell(&mut self, after: &Source, words: &[&str]) -> Option<()> {
        let respell = |name: &mut Box<str>, range: TextRange| {
            if words.contains(&&**name) {
                *name = after[range].into();
            }
        };
        for id in words.iter().flat_map(|it| self.named(it)).copied().collect::<Vec<_>>() {
            let declarations = &self.declared(id).declarations;
            let name = &after[declarations.first()?.name];
            declarations.iter().all(|it| after[it.name] == *name).then_some(())?;
            let rank = |scopes: &Self| {
                scopes.by_name.partition_point(|&it| scopes.order_of(it) < scopes.order_of(id))
            };
            if self.declared(id).name != name {
                self.by_name.remove(rank(self));
                self.symbols[id.index()].name = name.into();
                self.by_name.insert(rank(self), id);
            }
        }
        for import in &mut self.links.imports {
            if let Imported::Name(name, Some(range)) = &mut import.imported {
                respell(name, *range);
            }
        }
        for export in &mut self.links.exports {
            respell(&mut export.name, export.range);
            if let Exported::From(_, name, range) = &mut export.target {
                respell(name, *range);
            }
        }
        self.links.exports.sort_by(|a, b| a.name.cmp(&b.name));
        // Two symbols of one scope that now share a name would be one, or an error.
        let mut pairs = words.iter().flat_map(|it| self.named(it).windows(2));
        let has_twins = pairs.any(|it| self.declared(it[0]).scope == self.declared(it[1]).scope);
        (!has_twins).then_some(())
    }
}

/// Where an offset is afterwards. Most are asked for in order, so it remembers the stretch between two swaps.
fn shifter(swaps: &[(TextRange, TextRange)]) -> impl Fn(TextSize) -> TextSize {
    let remembered = Cell::new((TextRange::default(), TextSize::default()));
    move |at| {
        let (mut stretch, mut new_start) = remembered.get();
        if !stretch.contains(at) {
            let (earlier, later) = swaps.split_at(swaps.partition_point(|it| it.0.end() <= at));
            let (old, new) = earlier.last().copied().unwrap_or_default();
            let end = later.first().map_or(u32::MAX.into(), |it| it.0.end());
            (stretch, new_start) = (TextRange::new(old.end(), end), new.end());
            remembered.set((stretch, new_start));
        }
        new_start + (at - stretch.start())
    }
}
