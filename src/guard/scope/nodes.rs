//! The items of an outline that stand alone, and those that differ between two versions of a file.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Allowance, Scoped};
use crate::analysis::outline::{Item, Kind, Outline, outside};
use crate::text::TextRange;

pub(in crate::guard) struct Node<'p, M> {
    pub(in crate::guard) module: &'p M,
    outline: &'p Outline,
    index: usize,
    /// Stands for the qualified name, the same before and after a rename. A statement has its holder's.
    identity: u64,
}

pub(super) fn all<'p, M: Scoped>(
    module: &'p M,
    outline: &'p Outline,
    allowance: &Allowance<'_>,
) -> Vec<Node<'p, M>> {
    let mut nodes: Vec<Node<'p, M>> = Vec::with_capacity(outline.items.len());
    for (index, item) in outline.items.iter().enumerate() {
        let holder = item.holder.map_or(0, |holder| nodes[holder].identity);
        let name = item.defined_name().map(|name| allowance.lasting_name(&module.source()[name]));
        let identity = name.map_or(holder, |name| xxh3_64_with_seed(name.as_bytes(), holder));
        nodes.push(Node { module, outline, index, identity });
    }
    nodes.retain(|node| node.item().stands_alone && !M::is_exempt(node, allowance));
    nodes
}

/// Those of `gone` that `fresh` lacks, and the other way round. None if each of them may change.
pub(super) fn unmatched<'p, M: Scoped>(
    mut gone: Vec<Node<'p, M>>,
    mut fresh: Vec<Node<'p, M>>,
    allowance: &Allowance<'_>,
) -> (Vec<Node<'p, M>>, Vec<Node<'p, M>>) {
    // Of two nodes that read the same, the selected one is the one that changed.
    gone.sort_by_key(|node| allowance.selects(node));
    // Most are the same to the byte, which is far quicker to tell.
    cancel(&mut gone, &mut fresh, |node| {
        xxh3_64_with_seed(node.text(node.item().range).as_bytes(), node.identity)
    });
    let code = |node: &Node<'p, M>| xxh3_64_with_seed(M::code(node, allowance).as_bytes(), node.identity);
    // If all that the instruction does not explain is the same, the rest need not be compared.
    let [mut old, mut new] =
        [&gone, &fresh].map(|nodes| nodes.iter().filter(|node| !allowance.explains(node)).collect());
    cancel(&mut old, &mut new, |node: &&Node<'p, M>| code(node));
    if old.is_empty() && new.is_empty() {
        return Default::default();
    }
    cancel(&mut gone, &mut fresh, code);
    (gone, fresh)
}

impl<'p, M: Scoped> Node<'p, M> {
    pub(in crate::guard) fn item(&self) -> &'p Item {
        &self.outline.items[self.index]
    }

    /// The stretches of its text that belong to no node inside it, and to none of `cuts`.
    pub(in crate::guard) fn own_text(
        &self,
        cuts: impl Iterator<Item = TextRange>,
    ) -> impl Iterator<Item = &'p str> {
        let inner = self.outline.inside(self.index).filter(|item| item.stands_alone).map(|item| item.range);
        let whole = self.item().range;
        let cuts = inner.chain(cuts).filter(|cut| whole.contains_range(*cut));
        outside(whole, cuts).into_iter().map(|part| self.text(part))
    }

    /// Its own name and those of the definitions around it, from the inside out.
    pub(super) fn names(&self) -> impl Iterator<Item = &'p str> {
        let around = self.outline.outward(self.index).skip(1).filter_map(Item::defined_name);
        self.item().name.into_iter().chain(around).map(|name| self.text(name))
    }

    /// What a statement declares: its variables, or the definitions in it, as an `if` may have.
    pub(super) fn held_names(&self) -> impl Iterator<Item = &'p str> {
        let held = self.outline.inside(self.index).take_while(|_| self.item().defined_name().is_none());
        held.filter(|item| item.holder == Some(self.index)).filter_map(|item| Some(self.text(item.name?)))
    }

    /// Whether both have one name: that of a definition, or of a variable that a statement declares.
    pub(super) fn is_version_of(&self, other: &Self) -> bool {
        let declares = |node: &Self, name: &str| node.held_names().any(|own| own == name);
        let is_statement = |node: &Self| matches!(node.item().kind, Kind::Statement | Kind::Linkage);
        if !is_statement(self) && !is_statement(other) {
            return self.identity == other.identity;
        }
        let names =
            self.item().name.zip(other.item().name).map(|(own, theirs)| (self.text(own), other.text(theirs)));
        names.is_some_and(|(own, theirs)| own == theirs || declares(self, theirs) || declares(other, own))
    }

    /// What to point at.
    pub(super) fn label(&self) -> TextRange {
        self.item().name.unwrap_or(self.item().range)
    }

    /// For messages.
    pub(super) fn subject(&self) -> String {
        let mut names: Vec<_> = self.names().collect();
        names.reverse();
        if names.is_empty() { "a top-level statement".to_owned() } else { format!("`{}`", names.join(".")) }
    }

    fn text(&self, range: TextRange) -> &'p str {
        &self.module.source()[range]
    }
}

/// Strikes out the pairs with the same key, the earliest first.
fn cancel<T>(gone: &mut Vec<T>, fresh: &mut Vec<T>, key: impl Fn(&T) -> u64) {
    let mut waiting: FxHashMap<u64, SmallVec<[usize; 1]>> = FxHashMap::default();
    waiting.reserve(fresh.len());
    for (index, node) in fresh.iter().enumerate().rev() {
        waiting.entry(key(node)).or_default().push(index);
    }
    let mut is_matched = vec![false; fresh.len()];
    gone.retain(|node| {
        waiting.get_mut(&key(node)).and_then(SmallVec::pop).inspect(|&twin| is_matched[twin] = true).is_none()
    });
    let mut is_matched = is_matched.into_iter();
    fresh.retain(|_| is_matched.next() == Some(false));
}
