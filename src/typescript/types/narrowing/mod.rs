//! The type that a variable or a property has at one place, given the tests and assignments on the way there.
//!
//! It walks back from the place through the tree, and steps over all that does not mention the name.

mod completion;
mod conditions;
mod filters;
mod walk;

use std::cell::RefCell;
use std::rc::Rc;

use oxc_ast::AstKind;
use oxc_semantic::NodeId;
use rustc_hash::FxHashMap;

use super::shape::{Name, Shape};
use super::{Node, Type, Types};
use crate::text::{TextRange, TextSize, word_ranges};
use crate::typescript::{Module, Spanned, Symbol};

/// A variable or `this`, and the properties after it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Path<'p> {
    root: Option<Symbol<'p>>,
    names: Vec<Name>,
}

/// One question: the type of `path` at some place.
struct Walk<'t, 'p> {
    types: &'t Types<'p>,
    path: Path<'p>,
    declared: Type,
    /// Whether an assignment sets the type, rather than picks from the declared one.
    is_evolving: bool,
    /// Where the path, or a condition about it, may be named.
    mentions: Rc<[TextSize]>,
    /// The targets that assign it or a part before its end, in order.
    writes: Vec<Node<'p>>,
    /// If the question is about the union that this pattern has taken apart, and not about the path.
    pattern: Option<Node<'p>>,
    known: RefCell<FxHashMap<NodeId, Type>>,
}

/// By a path and its declared type: what a long walk has found before each node on its way.
pub(super) type Walked<'p> = RefCell<FxHashMap<(&'p Module, Path<'p>, Type), FxHashMap<NodeId, Type>>>;

/// A walk through fewer nodes is quicker made again.
const LEAST_KEPT: usize = 32;

/// What one pass over a file has found for all walks.
pub(super) struct Survey<'p> {
    /// The targets of assignments, by their last name.
    targets: FxHashMap<&'p str, Vec<Node<'p>>>,
    /// The constants that may stand for a condition: each one's value and name.
    conditions: Vec<(TextRange, &'p str)>,
    mentions: RefCell<FxHashMap<Name, Rc<[TextSize]>>>,
}

impl<'p> Types<'p> {
    /// The type that a read of `symbol` would have just before `place`, a statement or an expression.
    pub(crate) fn of_symbol_before(&self, symbol: Symbol<'p>, place: Node<'p>) -> Type {
        let declared = self.of_symbol(symbol);
        self.walk(Path { root: Some(symbol), names: Vec::new() }, declared, place)
            .map_or(declared, |it| it.up_to(place))
    }

    /// The type that `reference` would have if it stood just before `place`, in the same file.
    pub(crate) fn of_reference_before(&self, reference: Node<'p>, place: Node<'p>) -> Type {
        let declared = self.unnarrowed(reference);
        let walk = self.path_of(reference).and_then(|it| self.walk(it, declared, place));
        walk.map_or(declared, |it| it.up_to(place))
    }

    pub(super) fn narrowed(&self, reference: Node<'p>) -> Type {
        let is_written = reference.is_target() && !reference.is_updated();
        let evolving = reference
            .symbol()
            .and_then(|it| self.evolving(it))
            .filter(|it| !is_written && it.initializer().is_none_or(Node::is_nullish));
        // What such a variable is given later may depend on this very read.
        let declared = if evolving.is_some() {
            Type::UNRESOLVED
        } else {
            self.by_siblings(reference).unwrap_or_else(|| self.unnarrowed(reference))
        };
        let walk =
            self.path_of(reference).filter(|_| !is_written).and_then(|it| self.walk(it, declared, reference));
        walk.map_or(declared, |it| it.up_to(reference))
    }

    /// The type of `object.name` just after `object` is evaluated.
    pub(super) fn narrowed_member(&self, object: Node<'p>, name: &Name, declared: Type) -> Type {
        let path =
            self.path_of(object).map(|it| Path { names: [it.names, vec![name.clone()]].concat(), ..it });
        path.and_then(|it| self.walk(it, declared, object)).map_or(declared, |it| it.up_to(object))
    }

    /// The parameter that a function without a return type narrows, and to what.
    pub(crate) fn inferred_predicate(&self, function: Node<'p>) -> Option<(usize, Type)> {
        self.questions.ask(&self.tables.predicates, function, (None, None), || {
            let mut parameters = function.header()?.parameters.items.iter().enumerate();
            parameters.find_map(|(index, it)| {
                let symbol = function.module.declared_by(it.pattern.get_binding_identifier()?)?;
                Some((index, self.predicate_on(function, symbol, &|| self.of_symbol(symbol))?))
            })
        })
    }

    /// Whether the function would be a predicate if it were given these parameters.
    pub(crate) fn narrows_own_parameter(&self, function: Node<'p>, given: &[super::Element]) -> bool {
        let first = function.header().and_then(|it| {
            function.module.declared_by(it.parameters.items.first()?.pattern.get_binding_identifier()?)
        });
        first
            .zip(given.first())
            .is_some_and(|(symbol, given)| self.predicate_on(function, symbol, &|| given.ty).is_some())
    }

    /// The type of `value` after `const { done, value } = result` and a test of `done`.
    fn by_siblings(&self, reference: Node<'p>) -> Option<Type> {
        let symbol = reference.symbol().filter(|it| it.flags().is_variable())?;
        let name = reference.to(reference.module.scopes.occurrence_at(symbol.place().range.start())?.node);
        let (property, pattern) = (name.parent(), name.parent().parent());
        let siblings = &pattern.kind().as_object_pattern().filter(|_| !symbol.is_reassigned())?.properties;
        let whole = Some(self.declared(pattern)).filter(|&it| self.alternatives(it).len() > 1)?;
        let mut walk = self.walk(Path { root: None, names: vec!["[pattern]".into()] }, whole, reference)?;
        let words = siblings.iter().filter_map(|it| it.value.get_identifier_name());
        let mut mentions: Vec<_> = words
            .flat_map(|it| word_ranges(reference.module.source.text(), it.as_str()))
            .map(|it| it.start())
            .collect();
        mentions.sort_unstable();
        (walk.mentions, walk.pattern) = (mentions.into(), Some(pattern));
        let narrowed = Some(walk.before(reference)).filter(|&it| it != whole && it != Type::NEVER)?;
        Some(self.member(narrowed, &self.declared_name(property)?))
    }

    fn predicate_on(
        &self,
        function: Node<'p>,
        parameter: Symbol<'p>,
        declared: &dyn Fn() -> Type,
    ) -> Option<Type> {
        let callable = function.callable().filter(|it| !it.is_async && !it.is_generator)?;
        let [test] = callable.results()[..] else { return None };
        let is_test = match test.bare().kind() {
            AstKind::BinaryExpression(it) => it.operator.is_equality() || it.operator.is_relational(),
            AstKind::UnaryExpression(it) => it.operator.is_not(),
            kind => matches!(kind, AstKind::LogicalExpression(_) | AstKind::CallExpression(_)),
        };
        (is_test && !parameter.is_reassigned() && callable.return_statements().count() <= 1).then_some(())?;
        let (path, declared) = (Path { root: Some(parameter), names: Vec::new() }, declared());
        let narrowed = self.walk(path.clone(), declared, test)?.when(test, true);
        let is_exact =
            narrowed != declared && self.walk(path, narrowed, test)?.when(test, false) == Type::NEVER;
        is_exact.then_some(narrowed)
    }

    fn path_of(&self, node: Node<'p>) -> Option<Path<'p>> {
        match node.kind() {
            AstKind::IdentifierReference(_) => Some(Path { root: Some(node.symbol()?), names: Vec::new() }),
            AstKind::ThisExpression(_) => Some(Path { root: None, names: Vec::new() }),
            AstKind::ParenthesizedExpression(it) => self.path_of(node.of(&it.expression)),
            AstKind::TSNonNullExpression(it) => self.path_of(node.of(&it.expression)),
            AstKind::ChainExpression(it) => self.path_of(node.to(it.expression.node_id())),
            _ => {
                let access = node.access()?;
                let key = access.key.bare();
                let is_fixed = key.is_literal() || key.symbol().is_some_and(|it| !it.is_reassigned());
                let name = access
                    .name
                    .map(Name::from)
                    .or_else(|| is_fixed.then(|| format!("[{}]", key.text()).into()))?;
                let mut path = self.path_of(access.object)?;
                path.names.push(name);
                Some(path)
            }
        }
    }

    /// `None` if nothing can narrow it.
    fn walk(&self, path: Path<'p>, declared: Type, place: Node<'p>) -> Option<Walk<'_, 'p>> {
        let is_evolving = path.names.is_empty()
            && path
                .root
                .and_then(|it| self.evolving(it))
                .is_some_and(|it| it.initializer().is_none_or(Node::is_nullish));
        let is_variable = path
            .root
            .is_none_or(|it| it.flags().is_variable() || it.flags().is_import() || !path.names.is_empty());
        let is_fixed = matches!(
            self.shape(declared),
            Shape::Unresolved
                | Shape::Function(..)
                | Shape::Class(_)
                | Shape::Namespace(_)
                | Shape::Literal(_)
        );
        if !is_variable || is_fixed && !is_evolving {
            return None;
        }
        let survey = self.tables.surveys.get_or(place.module, || Rc::new(Survey::of(place.module)));
        let root = path.root.map_or("this", Symbol::name);
        let last_names = std::iter::once(root)
            .chain(path.names.iter().map(|it| if it.starts_with('[') { "" } else { &**it }));
        let is_affected = |it: &Node<'p>| {
            self.path_of(*it).is_some_and(|it| it.root == path.root && path.names.starts_with(&it.names))
        };
        let mut writes: Vec<_> = last_names
            .filter_map(|it| survey.targets.get(it))
            .flatten()
            .copied()
            .filter(is_affected)
            .collect();
        writes.sort_by_key(|it| it.start());
        let word = path
            .names
            .first()
            .filter(|it| path.root.is_none() && !it.starts_with('['))
            .map_or(root, |it| it.trim_start_matches('#'));
        let mentions = survey.mentions_of(place.module, word);
        Some(Walk {
            types: self,
            path,
            declared,
            is_evolving,
            mentions,
            writes,
            pattern: None,
            known: RefCell::default(),
        })
    }
}

impl<'p> Walk<'_, 'p> {
    /// Goes on from earlier walks, or each use in a long function would pass all that are above it.
    fn up_to(self, place: Node<'p>) -> Type {
        let (walked, key) = (&self.types.tables.walked, (place.module, self.path.clone(), self.declared));
        self.known.replace(walked.borrow_mut().remove(&key).unwrap_or_default());
        let (ty, is_final) = self.types.questions.with_finality(|| self.before(place));
        if is_final && self.known.borrow().len() >= LEAST_KEPT {
            walked.borrow_mut().insert(key, self.known.take());
        }
        ty
    }
}

impl<'p> Survey<'p> {
    fn of(module: &'p Module) -> Self {
        let (mut targets, mut conditions) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        let written =
            module.scopes.occurrences.iter().filter(|it| it.role == crate::typescript::scopes::Role::Write);
        written.for_each(|it| {
            targets.entry(module.text(it.range)).or_default().push(Node::new(module, it.node))
        });
        for node in module.nodes().iter().map(|it| Node::new(module, it.id())) {
            match node.kind() {
                AstKind::StaticMemberExpression(_)
                | AstKind::PrivateFieldExpression(_)
                | AstKind::ComputedMemberExpression(_)
                    if node.is_target() =>
                {
                    targets
                        .entry(node.access().and_then(|it| it.name).unwrap_or_default())
                        .or_default()
                        .push(node);
                }
                AstKind::VariableDeclarator(it)
                    if let Some(value) = node.initializer().filter(|it| may_be_condition(*it)) =>
                {
                    let names = it.id.get_binding_identifiers().into_iter();
                    conditions.extend(names.map(|it| (value.range(), it.name.as_str())));
                }
                _ => {}
            }
        }
        Self { targets, conditions, mentions: RefCell::default() }
    }

    fn mentions_of(&self, module: &Module, word: &str) -> Rc<[TextSize]> {
        let mut known = self.mentions.borrow_mut();
        let found = known.entry(word.into()).or_insert_with(|| {
            let starts = |word| word_ranges(module.source.text(), word).map(|it| it.start());
            let mut all: Vec<_> = starts(word).collect();
            let mut aliases: Vec<_> =
                self.conditions.iter().filter(|it| holds_one(&all, it.0)).map(|it| it.1).collect();
            aliases.sort_unstable();
            aliases.dedup();
            all.extend(aliases.into_iter().flat_map(starts));
            all.sort_unstable();
            all.into()
        });
        found.clone()
    }
}

fn holds_one(offsets: &[TextSize], range: TextRange) -> bool {
    offsets.get(offsets.partition_point(|&it| it < range.start())).is_some_and(|&it| it < range.end())
}

fn may_be_condition(value: Node<'_>) -> bool {
    match value.bare().kind() {
        AstKind::CallExpression(_) => !value.bare().arguments().iter().any(|it| it.bare().is_function()),
        kind => matches!(
            kind,
            AstKind::BinaryExpression(_)
                | AstKind::LogicalExpression(_)
                | AstKind::UnaryExpression(_)
                | AstKind::IdentifierReference(_)
                | AstKind::StaticMemberExpression(_)
        ),
    }
}
