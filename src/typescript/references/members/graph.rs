//! Which spellings of a name are tied together, and what has been seen of each.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::relate::Backlog;
use super::spellings::Spelling;
use super::{Doubt, Risk};
use crate::typescript::Module;
use crate::typescript::syntax::Node;
use crate::typescript::types::{Name, Origin, Type, Types};

type SharedKeys = Rc<[(Name, bool)]>;

pub(super) struct Graph<'t, 'p> {
    pub(super) types: &'t Types<'p>,
    pub(super) name: &'t str,
    pub(super) spellings: Vec<Spelling<'p>>,
    pub(super) marks: Vec<(Node<'p>, Mark<'p>)>,
    /// The pairs of types that have been related.
    pub(super) related: FxHashSet<(Type, Type)>,
    pub(super) reachable: FxHashMap<Type, Rc<[Node<'p>]>>,
    pub(super) held: FxHashMap<Type, Rc<[Type]>>,
    pub(super) shared_keys: FxHashMap<(Type, Type), SharedKeys>,
    pub(super) backlog: Backlog<'p>,
    /// The statements whose types can have to do with the member. `None` unless all have been found.
    pub(super) carrying: Option<FxHashSet<Node<'p>>>,
    /// Each base, or its static side, with the groups that an heir has itself and those in its data.
    pub(super) followed_bases: FxHashSet<(Node<'p>, bool, [BTreeSet<usize>; 2])>,
    /// Whether a file's exports are for a tool, for those that have been asked about.
    pub(super) tool_files: FxHashMap<&'p Module, bool>,
    /// Whether data from outside may be taken for a type parameter in a function, for those that have been asked about.
    pub(super) receivers: FxHashMap<(Node<'p>, Type), bool>,
    /// Each vertex in the order in which it was met, with the index of one that it is tied to.
    vertices: Vec<(Node<'p>, usize)>,
    indices: FxHashMap<Node<'p>, usize>,
}

#[derive(Clone)]
pub(super) enum Mark<'p> {
    /// A use on a receiver whose type says nothing.
    Untyped(Origin),
    /// A use on a receiver that may have any key.
    Entry,
    /// A value that has it becomes `any` or `unknown`.
    Leaks,
    /// `any` or `unknown` becomes a value that has it.
    Enters,
    /// The same, at this place.
    Supplied(Node<'p>),
    /// Whatever calls any constructor gives a value that has it to one.
    Injected,
    /// A value that has it goes, at this place, where inference gave up.
    Lost(Node<'p>),
    /// A value that has it is taken for a type that does not.
    Hidden,
    /// A value that has it is taken for a dictionary, or a dictionary for it.
    Listed,
    /// An object that has it is read with a key that may be any string.
    LookedUp(Node<'p>),
    /// This may get at it by a key that follows a rename, or among all that its object has.
    ReadUnnamed(Node<'p>),
    /// A string that may be a key of the object that has this declaration.
    MayName(Node<'p>),
    /// Here its name is a key of this kind that the outside knows.
    Outside(Node<'p>, &'p str),
    Holder(Type),
    Doubt(Doubt<'p>),
}

impl<'t, 'p> Graph<'t, 'p> {
    pub(super) fn new(types: &'t Types<'p>, name: &'t str) -> Self {
        Self {
            types,
            name,
            spellings: Vec::new(),
            marks: Vec::new(),
            related: FxHashSet::default(),
            reachable: FxHashMap::default(),
            held: FxHashMap::default(),
            shared_keys: FxHashMap::default(),
            backlog: Backlog::default(),
            carrying: None,
            followed_bases: FxHashSet::default(),
            tool_files: FxHashMap::default(),
            receivers: FxHashMap::default(),
            vertices: Vec::new(),
            indices: FxHashMap::default(),
        }
    }

    pub(super) fn tie(&mut self, one: Node<'p>, others: &[Node<'p>]) {
        for &other in others {
            let (one, other) = (self.group(one), self.group(other));
            self.vertices[one.max(other)].1 = one.min(other);
        }
    }

    /// The same number for all that is tied together.
    pub(super) fn group(&mut self, node: Node<'p>) -> usize {
        let mut index = *self.indices.entry(node).or_insert_with(|| {
            self.vertices.push((node, self.vertices.len()));
            self.vertices.len() - 1
        });
        while self.vertices[index].1 != index {
            self.vertices[index].1 = self.vertices[self.vertices[index].1].1;
            index = self.vertices[index].1;
        }
        index
    }

    /// All that is tied to `node`.
    pub(super) fn relatives(&mut self, node: Node<'p>) -> Vec<Node<'p>> {
        let group = self.group(node);
        let all: Vec<_> = self.vertices.iter().map(|it| it.0).collect();
        all.into_iter().filter(|&it| self.group(it) == group).collect()
    }

    pub(super) fn mark(&mut self, nodes: &[Node<'p>], mark: &Mark<'p>) {
        self.marks.extend(nodes.iter().map(|&it| (it, mark.clone())));
    }

    /// Notes code that sees the name of these declarations.
    pub(super) fn shown(&mut self, declarations: &[Node<'p>], node: Node<'p>, reason: &'static str) {
        self.mark(declarations, &Mark::Doubt(Doubt { node, reason, risk: Risk::Name }));
    }

    /// Notes code that may use these declarations by their name.
    pub(super) fn used_unseen(&mut self, declarations: &[Node<'p>], node: Node<'p>, reason: &'static str) {
        self.mark(declarations, &Mark::Doubt(Doubt { node, reason, risk: Risk::Use }));
    }

    /// The declarations of the name in `ty`, which is noted as their holder.
    pub(super) fn declarations_in(&mut self, ty: Type) -> Vec<Node<'p>> {
        let found =
            self.types.property(ty, self.name).found().map(|it| it.declarations.clone()).unwrap_or_default();
        self.mark(&found[..found.len().min(1)], &Mark::Holder(ty));
        found
    }
}
