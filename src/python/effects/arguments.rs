//! Where a value comes from, when its type does not tell: through parameters, attributes, containers and results. Calls and
//! attributes are matched by their name alone, which errs on the safe side.

use std::cell::RefCell;
use std::rc::Rc;

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Effects;
use super::members::is_constructor;
use crate::analysis::Limit;
use crate::analysis::stack::require_room;
use crate::python::Module;
use crate::python::modules::{Meaning, Variable};
use crate::python::scopes::{Binder, Role, ScopeKind};
use crate::python::syntax::{nodes, skim};
use crate::python::types::{Function, Value};
use crate::text::{FilePath, Ranged, word_ranges};

/// Once this many files have been searched for callers, a parameter may hold anything.
const MOST_FILES: Limit = Limit::new(64);

/// A value in more containers than this may be anything.
const DEEPEST: usize = 6;

type Given<'p> = (&'p Module, &'p Expr);

/// With the number of containers around the value.
type Nested<T> = (T, usize);

#[derive(Default)]
pub(super) struct Arguments<'p> {
    searched: RefCell<FxHashSet<FilePath>>,
    given: RefCell<FxHashMap<Holder<'p>, Option<Rc<[Given<'p>]>>>>,
    sources: RefCell<FxHashMap<Nested<Holder<'p>>, Option<Rc<Sources<'p>>>>>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Holder<'p> {
    Variable(Variable<'p>),
    /// The attribute of this name, of any object.
    Member(String),
}

/// What goes straight into one holder.
#[derive(Default)]
struct Sources<'p> {
    holders: Vec<Nested<Holder<'p>>>,
    entered: Vec<Nested<Function<'p>>>,
    found: Vec<Given<'p>>,
}

impl<'p> Effects<'_, 'p> {
    /// Whether `value` may have come from an expression which passes `test`.
    pub(super) fn may_be_given(
        &self,
        module: &'p Module,
        value: &'p Expr,
        test: impl Fn(&'p Module, &'p Expr) -> bool,
    ) -> bool {
        let mut sources = Sources::default();
        if self.trace_back(&mut sources, module, value, 0).is_none() {
            return true;
        }
        let passes = |&(home, given): &Given<'p>| !std::ptr::eq(given, value) && test(home, given);
        let all = match &sources.holders[..] {
            [(holder, 0)] => self.given(holder.clone()),
            _ => self.gather(sources.holders),
        };
        sources.found.iter().any(passes) || all.is_none_or(|all| all.iter().any(passes))
    }

    /// The expressions whose values get into `holder`. `None` if there are too many ways to tell.
    pub(super) fn given(&self, holder: Holder<'p>) -> Option<Rc<[Given<'p>]>> {
        if let Some(known) = self.arguments.given.borrow().get(&holder) {
            return known.clone();
        }
        let found = self.gather(vec![(holder.clone(), 0)]);
        self.arguments.given.borrow_mut().insert(holder, found.clone());
        found
    }

    fn gather(&self, mut waiting: Vec<Nested<Holder<'p>>>) -> Option<Rc<[Given<'p>]>> {
        let (mut found, mut depths) = (Vec::new(), FxHashMap::<_, Vec<usize>>::default());
        while let Some((holder, depth)) = waiting.pop() {
            let known = depths.entry(holder.clone()).or_default();
            // Code that takes its own parts apart would go ever deeper.
            if known.iter().all(|&known| known != depth && depth <= known + 2) {
                known.push(depth);
                let sources = self.sources_of(holder, depth)?;
                found.extend(&sources.found);
                waiting.extend(sources.holders.iter().cloned());
            }
        }
        Some(found.into())
    }

    fn sources_of(&self, holder: Holder<'p>, depth: usize) -> Option<Rc<Sources<'p>>> {
        let key = (holder, depth);
        if let Some(known) = self.arguments.sources.borrow().get(&key) {
            return known.clone();
        }
        let mut sources = Sources::default();
        let traced = match &key.0 {
            _ if depth > DEEPEST => None,
            Holder::Variable(variable) => self.trace_variable(&mut sources, *variable, depth),
            Holder::Member(name) => self.trace_member(&mut sources, name, depth),
        };
        let found = traced.map(|()| Rc::new(sources));
        self.arguments.sources.borrow_mut().insert(key, found.clone());
        found
    }

    fn trace_variable(&self, sources: &mut Sources<'p>, variable: Variable<'p>, depth: usize) -> Option<()> {
        let Meaning::Variable(variable) = self.program().meaning(variable) else { return Some(()) };
        let module = variable.module;
        for name in variable
            .occurrences()
            .filter(|name| module.path().is_in_project() && (depth > 0 || name.role.binds()))
        {
            let path = module.tree().path_to(name.range);
            match path.iter().rev().find(|node| node.is_stmt_function_def() || node.is_expr_lambda()) {
                Some(&AnyNodeRef::StmtFunctionDef(node)) if name.role == Role::Bind(Binder::Parameter) => {
                    for (home, argument) in self.arguments_for(Function { module, node }, variable.name())? {
                        self.trace_back(sources, home, argument, depth)?;
                    }
                }
                _ => self.trace_store(sources, module, &path, depth)?,
            }
        }
        Some(())
    }

    fn trace_member(&self, sources: &mut Sources<'p>, name: &str, depth: usize) -> Option<()> {
        let may_store: crate::workspace::Test = match depth {
            0 => skim::may_be_target,
            _ => |text, word| skim::may_be_target(text, word) || skim::may_follow(text, word, "."),
        };
        for module in self.open(self.members.files(name, may_store))? {
            for word in
                word_ranges(module.source.text(), name).filter(|&word| may_store(module.source.text(), word))
            {
                let path = module.tree().path_to(word);
                let is_in_class = Variable::at(module, word)
                    .is_some_and(|variable| variable.scope_kind() == ScopeKind::Class);
                if is_in_class || path.last().is_some_and(|node| node.is_expr_attribute()) {
                    self.trace_store(sources, module, &path, depth)?;
                }
            }
        }
        Some(())
    }

    /// What the code around the name or the attribute at the end of `path` puts into it.
    fn trace_store(
        &self,
        sources: &mut Sources<'p>,
        module: &'p Module,
        path: &[AnyNodeRef<'p>],
        depth: usize,
    ) -> Option<()> {
        let [outer @ .., holder] = path else { return Some(()) };
        let is_in = |target: &Expr| target.range().contains_range(holder.range());
        let (value, depth) = match *outer {
            [.., AnyNodeRef::StmtAssign(assignment)] if !is_in(&assignment.value) => {
                (Some(&*assignment.value), depth)
            }
            [.., AnyNodeRef::StmtAnnAssign(assignment)] if is_in(&assignment.target) => {
                (assignment.value.as_deref(), depth)
            }
            [.., AnyNodeRef::StmtAugAssign(addition)] if depth > 0 && is_in(&addition.target) => {
                (Some(&*addition.value), depth)
            }
            [.., AnyNodeRef::ExprNamed(assignment)] if is_in(&assignment.target) => {
                (Some(&*assignment.value), depth)
            }
            [.., AnyNodeRef::StmtFor(each)] if is_in(&each.target) => (Some(&*each.iter), depth + 1),
            [.., AnyNodeRef::Comprehension(each)] if is_in(&each.target) => (Some(&each.iter), depth + 1),
            [.., AnyNodeRef::ExprTuple(targets)] if targets.ctx.is_store() => {
                return self.trace_store(sources, module, outer, depth + 1);
            }
            [.., AnyNodeRef::ExprSubscript(item)]
                if depth > 0 && item.ctx.is_store() && is_in(&item.value) =>
            {
                return self.trace_store(sources, module, outer, depth - 1);
            }
            [.., AnyNodeRef::ExprCall(call), AnyNodeRef::ExprAttribute(method)]
                if depth > 0
                    && matches!(method.attr.as_str(), "append" | "add" | "insert" | "setdefault") =>
            {
                (call.arguments.args.last(), depth - 1)
            }
            [.., AnyNodeRef::ExprCall(call), AnyNodeRef::ExprAttribute(method)]
                if depth > 0 && matches!(method.attr.as_str(), "extend" | "update") =>
            {
                (call.arguments.args.first(), depth)
            }
            _ => (None, depth),
        };
        value.map_or(Some(()), |value| self.trace_back(sources, module, value, depth))
    }

    fn trace_back(
        &self,
        sources: &mut Sources<'p>,
        module: &'p Module,
        value: &'p Expr,
        depth: usize,
    ) -> Option<()> {
        require_room();
        sources.found.extend((depth == 0).then_some((module, value)));
        let mut hold = |holder| {
            sources.holders.push((holder, depth));
            Some(())
        };
        let (parts, depth): (Vec<&'p Expr>, _) = match value {
            Expr::Name(name) => {
                return Variable::at(module, name)
                    .map_or(Some(()), |variable| hold(Holder::Variable(variable)));
            }
            Expr::Attribute(member) => {
                return match self.program().meaning_of(module, value) {
                    Some(Meaning::Variable(global)) => hold(Holder::Variable(global)),
                    None if self.program().library_name(module, value).is_none() => {
                        hold(Holder::Member(member.attr.to_string()))
                    }
                    _ => Some(()),
                };
            }
            Expr::Call(call) => return self.trace_result(sources, module, call, depth),
            Expr::If(choice) => (vec![&choice.body, &choice.orelse], depth),
            Expr::BoolOp(chain) => (chain.values.iter().collect(), depth),
            Expr::Named(assignment) => (vec![&assignment.value], depth),
            Expr::Await(awaited) => (vec![&awaited.value], depth),
            Expr::Subscript(item) => (vec![&item.value], depth + usize::from(!item.slice.is_slice_expr())),
            _ if depth == 0 => return Some(()),
            Expr::List(ast::ExprList { elts, .. }) | Expr::Tuple(ast::ExprTuple { elts, .. }) => {
                (elts.iter().collect(), depth - 1)
            }
            Expr::Dict(entries) => (entries.iter_values().collect(), depth - 1),
            Expr::ListComp(made) => (vec![&made.elt], depth - 1),
            Expr::DictComp(made) => (vec![&made.value], depth - 1),
            _ => return Some(()),
        };
        parts.into_iter().try_for_each(|part| self.trace_back(sources, module, part, depth))
    }

    fn trace_result(
        &self,
        sources: &mut Sources<'p>,
        module: &'p Module,
        call: &'p ast::ExprCall,
        depth: usize,
    ) -> Option<()> {
        if let Expr::Attribute(method) = &*call.func {
            match method.attr.as_str() {
                "get" | "pop" => self.trace_back(sources, module, &method.value, depth + 1)?,
                "values" if depth > 0 => self.trace_back(sources, module, &method.value, depth)?,
                _ => {}
            }
        }
        for callee in self.types.of(module, &call.func).values() {
            let &Value::Function(function, _) = callee else { continue };
            if function.module.path().is_in_project()
                && !sources.entered.contains(&(function, depth))
                && depth <= DEEPEST
            {
                sources.entered.push((function, depth));
                let mut results = Vec::new();
                nodes::walk_own_code(&function.node.body, &mut |node| {
                    results.extend(node.stmt_return().and_then(|exit| exit.value.as_deref()))
                });
                results
                    .into_iter()
                    .try_for_each(|result| self.trace_back(sources, function.module, result, depth))?;
            }
        }
        Some(())
    }

    /// `None` if too many files have been searched.
    fn open(&self, files: Vec<FilePath>) -> Option<Vec<&'p Module>> {
        let mut searched = self.arguments.searched.borrow_mut();
        if searched.len() + files.iter().filter(|path| !searched.contains(*path)).count() > MOST_FILES.get() {
            return None;
        }
        searched.extend(files.iter().cloned());
        self.program().modules(&files).ok()
    }

    fn arguments_for(&self, function: Function<'p>, parameter: &str) -> Option<Vec<Given<'p>>> {
        let receiver = function.receiver();
        if receiver.is_some_and(|it| it.name.as_str() == parameter) {
            return Some(Vec::new());
        }
        let name = function
            .owner()
            .filter(|_| is_constructor(function.node))
            .map_or(function.name(), |it| it.name());
        let files = self
            .members
            .files(name, |text, hit| skim::skip_closers(&text[hit.end().to_usize()..]).starts_with('('));
        let mut found = Vec::new();
        for module in self.open(files)? {
            for hit in word_ranges(module.source.text(), name) {
                if let [
                    ..,
                    AnyNodeRef::ExprCall(call),
                    AnyNodeRef::ExprName(_) | AnyNodeRef::ExprAttribute(_),
                ] = module.tree().path_to(hit)[..]
                {
                    found.extend(
                        function
                            .argument_for(parameter, &call.arguments, receiver.is_some())
                            .map(|it| (module, it)),
                    );
                }
            }
        }
        Some(found)
    }
}
