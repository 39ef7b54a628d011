//! Follows a value forwards, through variables, attributes, containers, arguments and results.
//!
//! It finds the receivers that inference cannot name, such as a parameter without an annotation.

mod arguments;
mod hold;
mod holders;

use std::collections::VecDeque;

pub(super) use hold::Hold;
use hold::Layer;
use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Operator};
use rustc_hash::{FxHashMap, FxHashSet};

use super::mention::{Mention, mentions};
use crate::analysis::Limit;
use crate::python::Module;
use crate::python::glance::Glance;
use crate::python::libraries::Library;
use crate::python::modules::{Meaning, Variable};
use crate::python::scopes::{Binder, Role, Setting};
use crate::python::syntax::nodes;
use crate::python::types::{Class, Function, SourceClass, Types, Value};
use crate::text::{FilePath, Ranged, TextRange};
use crate::workspace::Test;

/// A value that gets to more files than this may get anywhere.
const MOST_FILES: Limit = Limit::new(150);

/// What is done with each of some files, once it comes to analysing them.
type Visit<'t, 'p> = Box<dyn Fn(&mut Trail<'t, 'p>, &'p Module) + 't>;

pub(super) struct Trail<'t, 'p> {
    types: &'t Types<'p>,
    reached: FxHashMap<(&'p Module, TextRange), Vec<Hold>>,
    pending: VecDeque<(&'p Module, TextRange, Hold)>,
    /// These come last: the files that are open often show already that the value gets too far.
    unopened: VecDeque<(Vec<FilePath>, Visit<'t, 'p>)>,
    variables: FxHashSet<(Variable<'p>, Hold)>,
    members: FxHashSet<(Option<SourceClass<'p>>, &'p str, Hold)>,
    methods: FxHashMap<&'p str, Vec<Function<'p>>>,
    /// The calls that it is an argument of, or whose receiver contains it.
    pub(super) calls: Vec<(&'p Module, TextRange)>,
    files: FxHashSet<FilePath>,
    /// Whether it was given up. The value may then get anywhere.
    pub(super) is_lost: bool,
    /// Whether it is raised, and so goes to a handler that no name leads to.
    is_raised: bool,
    /// Whether it has gone to a function that is not known, and so may be the argument of any.
    pub(super) is_called_back: bool,
    /// The first callee by which it gets to a library that resect does not know.
    pub(super) handover: Option<(&'p Module, TextRange, Library)>,
    /// Where it is put into `sys.modules`, and so can be imported under any name.
    pub(super) registration: Option<(&'p Module, TextRange)>,
}

impl<'t, 'p> Trail<'t, 'p> {
    pub(super) fn new(types: &'t Types<'p>) -> Self {
        let (reached, pending, variables, members, methods, calls, files) = Default::default();
        Self {
            types,
            reached,
            pending,
            unopened: VecDeque::new(),
            variables,
            members,
            methods,
            calls,
            files,
            is_lost: false,
            is_raised: false,
            is_called_back: false,
            handover: None,
            registration: None,
        }
    }

    /// Follows the expression at `range`.
    pub(super) fn start_at(&mut self, module: &'p Module, range: TextRange) {
        self.add(module, range, Hold::OBJECT);
        self.run(&|_| false);
    }

    /// Follows the value of the variable whose name is at `name`.
    pub(super) fn start_at_name(&mut self, module: &'p Module, name: TextRange) {
        self.add_name(module, name, Hold::OBJECT);
        self.run(&|_| false);
    }

    /// The expressions that have the value itself.
    pub(super) fn holders(&self) -> impl Iterator<Item = (&'p Module, TextRange)> {
        self.reached.iter().filter(|(_, holds)| holds.contains(&Hold::OBJECT)).map(|(&holder, _)| holder)
    }

    /// Follows the classes and their instances: from their names, from `self`, and from annotations. It stops once
    /// it `has_enough`.
    pub(super) fn start_at_classes(
        &mut self,
        classes: &[SourceClass<'p>],
        has_enough: &dyn Fn(&Self) -> bool,
    ) {
        let types = self.types;
        let relatives = relatives(types, classes);
        let own: FxHashSet<_> = classes.iter().collect();
        let inherited = relatives.iter().filter(|class| !own.contains(class)).copied().collect();
        self.add_mentions_of(classes.to_vec(), true);
        self.add_mentions_of(inherited, false);
        for class in relatives.iter().filter(|_| !self.is_lost).collect::<Vec<_>>() {
            for node in class.node.body.iter().filter_map(|it| it.as_function_def_stmt()) {
                let hold = if nodes::MethodKind::of(node) == nodes::MethodKind::Class {
                    Hold::CLASS
                } else {
                    Hold::OBJECT
                };
                let receiver = Function { module: class.module, node }.receiver();
                receiver.into_iter().for_each(|it| self.add_name(class.module, &it.name, hold));
            }
            for decorator in &class.node.decorator_list {
                let takers = types.decorating(class.module, decorator).unwrap_or_default();
                takers.into_iter().for_each(|taker| self.add_parameters(taker, Hold::CLASS));
            }
        }
        self.run(has_enough);
    }

    pub(super) fn may_be_anywhere(&self) -> bool {
        self.is_lost || self.is_raised
    }

    pub(super) fn is_out_of_sight(&self) -> bool {
        self.may_be_anywhere() || self.is_called_back
    }

    pub(super) fn reaches(&self, module: &'p Module, expression: &Expr, holds: &[Hold]) -> bool {
        self.reached
            .get(&(module, expression.range()))
            .is_some_and(|known| holds.iter().any(|it| known.contains(it)))
    }

    /// Whether code that runs at `range` has a variable with the value in sight.
    pub(super) fn is_in_sight_of(&self, module: &'p Module, range: TextRange) -> bool {
        let scopes: Vec<_> = module.scopes.ancestors(module.scopes.scope_at(range)).collect();
        self.variables
            .iter()
            .any(|(variable, _)| variable.module == module && scopes.contains(&variable.scope()))
    }

    pub(super) fn modules(&self) -> impl Iterator<Item = &'p Module> {
        self.reached.keys().map(|it| it.0).chain(self.variables.iter().map(|it| it.0.module))
    }

    fn run(&mut self, has_enough: &dyn Fn(&Self) -> bool) {
        while !self.is_lost && !has_enough(self) {
            if let Some((module, range, hold)) = self.pending.pop_front() {
                self.step(module, range, hold);
            } else if let Some((files, visit)) = self.unopened.pop_front() {
                self.types.program.readable(&files).into_iter().for_each(|module| visit(self, module));
            } else {
                break;
            }
        }
    }

    fn add(&mut self, module: &'p Module, expression: impl Ranged, hold: Hold) {
        let known = self.reached.entry((module, expression.range())).or_default();
        if !known.iter().any(|&it| it == hold || hold.has_grown_from(it)) {
            known.push(hold);
            self.is_lost |= hold.is_too_deep();
            self.pending.push_back((module, expression.range(), hold));
        }
    }

    /// The files in which `suits` accepts one of `words`. None if they are too many.
    fn count(&mut self, words: &[&str], suits: Test) -> Vec<FilePath> {
        if self.is_lost || words.is_empty() {
            return Vec::new();
        }
        let files = self.types.program.files_passing(words, suits);
        self.files.extend(files.iter().cloned());
        self.is_lost = self.files.len() > MOST_FILES.get();
        if self.is_lost { Vec::new() } else { files }
    }

    /// Has `visit` called, later, with each module of [`Self::count`].
    fn open(&mut self, words: &[&str], suits: Test, visit: impl Fn(&mut Self, &'p Module) + 't) {
        let files = self.count(words, suits);
        self.unopened.push_back((files, Box::new(visit)));
    }

    fn add_mentions_of(&mut self, classes: Vec<SourceClass<'p>>, as_values: bool) {
        let mut names: Vec<_> = classes.iter().map(|class| class.name()).collect();
        names.sort_unstable();
        names.dedup();
        let suits: Test = match as_values {
            true => |_, _| true,
            false => |text, hit| {
                Glance::at(text, hit).with_qualifier().may_follow(&[":", "->", "[", "|", "\"", "'"])
            },
        };
        self.open(&names.clone(), suits, move |trail, module| {
            names.iter().for_each(|name| trail.add_mentions_of_class(module, name, &classes, as_values));
        });
    }

    /// Without `as_values`, only those in annotations.
    fn add_mentions_of_class(
        &mut self,
        module: &'p Module,
        name: &str,
        classes: &[SourceClass<'p>],
        as_values: bool,
    ) {
        let (types, program) = (self.types, self.types.program);
        let is_ours = |meaning: Meaning<'p>| {
            types
                .of_meaning(meaning)
                .values()
                .iter()
                .filter_map(|it| it.class()?.source())
                .any(|it| classes.contains(&it))
        };
        for (word, mention) in mentions(module, name) {
            let value = match mention {
                Mention::Name(it)
                    if it.role.reads() && is_ours(Meaning::Variable(Variable { module, id: it.symbol })) =>
                {
                    Some(word)
                }
                Mention::Attribute(it, _) => match program.meaning_of(module, &it.value) {
                    Some(Meaning::Module(owner)) if !is_ours(program.module_attribute(&owner, name)) => {
                        continue;
                    }
                    _ => Some(it.range),
                },
                Mention::AliasedImport(import) if as_values && is_ours(program.imported(module, import)) => {
                    import.alias.into_iter().for_each(|alias| self.add_name(module, alias, Hold::CLASS));
                    continue;
                }
                Mention::Quoted(_) => None,
                _ => continue,
            };
            let head = module.scopes.occurrences_in(TextRange::up_to(word.end())).last();
            let is_annotation =
                head.is_some_and(|it| it.setting != Setting::Code) && self.add_annotated(module, word);
            if let Some(value) = value.filter(|_| as_values && !is_annotation) {
                self.add(module, value, Hold::CLASS);
            }
        }
    }

    /// Returns whether `word` is in an annotation.
    fn add_annotated(&mut self, module: &'p Module, word: TextRange) -> bool {
        let path = module.tree().path_to(word);
        let generics = path
            .iter()
            .rev()
            .filter_map(|node| node.expr_subscript())
            .filter(|it| it.slice.range().contains_range(word));
        let hold = generics.fold(Hold::OBJECT, |hold, generic| {
            match nodes::last_name(&generic.value).unwrap_or_default() {
                "Optional" | "Union" | "ClassVar" | "Final" | "Annotated" => hold,
                "type" | "Type" => Hold::CLASS,
                "Callable" => hold.inside(Layer::Result),
                "tuple" | "Tuple" => hold.contained(),
                _ if generic
                    .slice
                    .as_tuple_expr()
                    .is_some_and(|it| it.len() == 2 && it.elts[1].range().contains_range(word)) =>
                {
                    hold.inside(Layer::Entry)
                }
                _ => hold.contained(),
            }
        });
        // In the list of what a function takes, it is no value.
        if path
            .windows(3)
            .any(|it| it[0].is_expr_subscript() && it[1].is_expr_tuple() && it[2].is_expr_list())
        {
            return true;
        }
        let is_quoted_generic =
            path.last().is_some_and(|it| it.is_string_literal() && module.text(it).contains('['));
        let holds = |annotation: &Expr| annotation.range().contains_range(word);
        for hold in [hold]
            .into_iter()
            .chain([hold.contained(), hold.inside(Layer::Entry)].into_iter().filter(|_| is_quoted_generic))
        {
            match path.iter().rfind(|it| it.is_parameter() || it.is_statement()) {
                Some(AnyNodeRef::Parameter(it)) => self.add_name(module, &it.name, hold),
                Some(AnyNodeRef::StmtAnnAssign(it)) if holds(&it.annotation) => {
                    self.bind(module, &it.target, hold)
                }
                Some(AnyNodeRef::StmtFunctionDef(node)) if node.returns.as_deref().is_some_and(holds) => {
                    self.add_result(Function { module, node }, hold)
                }
                _ => return false,
            }
        }
        true
    }

    fn step(&mut self, module: &'p Module, range: TextRange, hold: Hold) {
        let mut next = Glance::at(module.source.text(), range).tokens_after();
        if hold.is_bare() && next.take_if(".") && !next.take_if("__class__") && !next.take_if("__new__") {
            return;
        }
        let path = module.tree().path_to(range);
        let Some(outer) = path.iter().rposition(|node| node.range() != range || !node.is_expression()) else {
            return;
        };
        let is_whole = |part: &Expr| part.range() == range;
        match path[..=outer] {
            [.., AnyNodeRef::ExprAttribute(it)]
                if matches!(it.attr.as_str(), "__class__" | "__new__") && hold.is_bare() =>
            {
                self.add(module, it, Hold::CLASS)
            }
            [.., AnyNodeRef::ExprCall(call), AnyNodeRef::ExprAttribute(method)] if !hold.is_bare() => {
                self.calls.push((module, call.range()));
                match method.attr.as_str() {
                    "get" | "pop" | "popleft" | "setdefault" => {
                        hold.items().for_each(|it| self.add(module, call, it))
                    }
                    "copy" | "keys" => self.add(module, call, hold),
                    "values" => hold.entries().for_each(|it| self.add(module, call, it.contained())),
                    "popitem" => hold.items().for_each(|it| self.add(module, call, it.contained())),
                    "items" => {
                        let keys = hold.elements().map(|it| it.inside(Layer::Position(0)));
                        let pairs = keys.chain(hold.entries().map(|it| it.inside(Layer::Position(1))));
                        pairs.for_each(|pair| self.add(module, call, pair.contained()));
                    }
                    _ => self.pass_to_callbacks(module, call, range, hold),
                }
            }
            [.., AnyNodeRef::ExprCall(call)] => hold.results().for_each(|it| self.add(module, call, it)),
            [.., AnyNodeRef::ExprSubscript(it)] if is_whole(&it.value) => {
                let is_same = it.slice.is_slice_expr() || hold == Hold::CLASS;
                hold.items().chain(is_same.then_some(hold)).for_each(|hold| self.add(module, it, hold));
            }
            [.., AnyNodeRef::ExprBinOp(it)] if !hold.is_bare() && it.op != Operator::Mod => {
                self.add(module, it, hold)
            }
            [.., AnyNodeRef::ExprIf(it)] if !is_whole(&it.test) => self.add(module, it, hold),
            [.., whole @ (AnyNodeRef::ExprBoolOp(_) | AnyNodeRef::ExprAwait(_))] => {
                self.add(module, whole, hold)
            }
            [.., AnyNodeRef::ExprStarred(it)] => hold.elements().for_each(|hold| self.add(module, it, hold)),
            [.., AnyNodeRef::ExprDict(it)]
                if let Some(item) = it.iter().find(|item| is_whole(&item.value)) =>
            {
                self.add(module, it, if item.key.is_some() { hold.inside(Layer::Entry) } else { hold });
            }
            [.., AnyNodeRef::ExprDictComp(it)] if is_whole(&it.value) => {
                self.add(module, it, hold.inside(Layer::Entry))
            }
            [.., AnyNodeRef::ExprTuple(it)]
                if let Some(position) = it.iter().position(is_whole)
                    && !it.iter().any(Expr::is_starred_expr) =>
            {
                self.add(module, it, hold.inside(Layer::Position(position)));
            }
            [
                ..,
                whole @ (AnyNodeRef::ExprTuple(_)
                | AnyNodeRef::ExprList(_)
                | AnyNodeRef::ExprSet(_)
                | AnyNodeRef::ExprDict(_)
                | AnyNodeRef::ExprListComp(_)
                | AnyNodeRef::ExprSetComp(_)
                | AnyNodeRef::ExprDictComp(_)
                | AnyNodeRef::ExprGenerator(_)),
            ] => self.add(module, whole, hold.contained()),
            [.., AnyNodeRef::ExprLambda(it)] => self.add(module, it, hold.inside(Layer::Result)),
            [.., AnyNodeRef::ExprNamed(it)] => {
                self.bind(module, &it.target, hold);
                self.add(module, it, hold);
            }
            [.., AnyNodeRef::StmtAssign(it)] => {
                it.targets.iter().for_each(|target| self.bind(module, target, hold))
            }
            [.., AnyNodeRef::StmtAnnAssign(it)] if it.value.as_deref().is_some_and(is_whole) => {
                self.bind(module, &it.target, hold)
            }
            [.., AnyNodeRef::StmtAugAssign(it)] if !hold.is_bare() => self.bind(module, &it.target, hold),
            [.., AnyNodeRef::StmtFor(it)] => {
                hold.elements().for_each(|hold| self.bind(module, &it.target, hold))
            }
            [.., AnyNodeRef::Comprehension(it)] if is_whole(&it.iter) => {
                hold.elements().for_each(|hold| self.bind(module, &it.target, hold))
            }
            [.., AnyNodeRef::WithItem(ast::WithItem { optional_vars: Some(target), .. })] => {
                hold.elements().chain([hold]).for_each(|hold| self.bind(module, target, hold));
            }
            [.., AnyNodeRef::ParameterWithDefault(it)] => self.add_name(module, it.name(), hold),
            [.., AnyNodeRef::StmtMatch(it)] => {
                let names =
                    it.cases.iter().flat_map(|case| module.scopes.occurrences_in(case.pattern.range()));
                for name in names.filter(|it| it.role == Role::Bind(Binder::Pattern)) {
                    hold.elements().chain([hold]).for_each(|hold| self.add_name(module, name, hold));
                }
            }
            [
                ..,
                giving
                @ (AnyNodeRef::StmtReturn(_) | AnyNodeRef::ExprYield(_) | AnyNodeRef::ExprYieldFrom(_)),
            ] => {
                let result = if giving.is_expr_yield() { hold.contained() } else { hold };
                Function::around(module, range).into_iter().for_each(|it| self.add_result(it, result));
            }
            [.., AnyNodeRef::ExprCall(call), _, AnyNodeRef::Keyword(it)] if it.arg.is_none() => {
                hold.entries().for_each(|hold| self.pass(module, call, range, hold));
            }
            [.., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(_)]
            | [.., AnyNodeRef::ExprCall(call), _, AnyNodeRef::Keyword(_)] => {
                self.pass(module, call, range, hold)
            }
            [.., AnyNodeRef::StmtRaise(ast::StmtRaise { exc: Some(raised), .. })] => {
                let raised = self.types.of(module, raised);
                let is_own = |it: &Value<'p>| it.class().and_then(Class::in_project).is_some();
                self.is_raised |= !raised.is_known() || raised.values().iter().any(is_own);
            }
            [.., AnyNodeRef::ExprBinOp(it)] if is_whole(&it.right) => {
                self.pass_to_special(module, &it.left, &[it.op.dunder()], hold)
            }
            [.., AnyNodeRef::ExprSubscript(it)] => {
                self.pass_to_special(module, &it.value, &["__getitem__", "__setitem__", "__delitem__"], hold)
            }
            _ => {}
        }
    }
}

/// The classes and their ancestors in the project.
pub(super) fn relatives<'p>(types: &Types<'p>, classes: &[SourceClass<'p>]) -> Vec<SourceClass<'p>> {
    let ancestors = classes.iter().flat_map(|&it| types.hierarchy(it).order.clone());
    let mut relatives: Vec<_> = ancestors.filter_map(Class::in_project).collect();
    relatives.sort_by_key(|it| (it.module.path(), it.node.start()));
    relatives.dedup();
    relatives
}
