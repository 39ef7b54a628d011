//! What one piece of code does itself, and which of the project's functions it may run.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Stmt, UnaryOp};

use super::summaries::Callee;
use super::suspicions::Suspicion;
use super::values::Sort;
use super::{Earlier, Effects, Footprint, State};
use crate::analysis::evaluation::Failure;
use crate::python::Module;
use crate::python::modules::Variable;
use crate::python::scopes::{Role, ScopeKind, Setting};
use crate::python::syntax::nodes;
use crate::text::{Ranged, TextRange};

/// The methods that `**` calls.
const UNPACKING: &[&str] = &["keys", "__getitem__"];

/// A footprint before calls are followed.
#[derive(Clone, Default)]
pub(super) struct Trace<'p> {
    pub(super) own: Footprint<'p>,
    pub(super) callees: Vec<Callee<'p>>,
    pub(super) suspicions: Vec<Suspicion<'p>>,
}

pub(super) struct Tracer<'e, 't, 'p> {
    pub(super) effects: &'e Effects<'t, 'p>,
    pub(super) module: &'p Module,
    pub(super) own: Footprint<'p>,
    pub(super) callees: Vec<Callee<'p>>,
    pub(super) suspicions: Vec<Suspicion<'p>>,
    /// The `self` of a constructor: nobody else sees what is stored in it.
    pub(super) newborn: Option<Variable<'p>>,
    /// Whether only what a caller of this code can notice counts.
    pub(super) is_called: bool,
    /// Whether only what the code is seen to write counts, so that nothing is searched for by its name.
    pub(super) is_guessed: bool,
}

impl<'e, 't, 'p> Tracer<'e, 't, 'p> {
    pub(super) fn new(effects: &'e Effects<'t, 'p>, module: &'p Module) -> Self {
        Self {
            effects,
            module,
            own: Footprint::default(),
            callees: Vec::new(),
            suspicions: Vec::new(),
            newborn: None,
            is_called: false,
            is_guessed: false,
        }
    }

    pub(super) fn finish(self) -> Trace<'p> {
        Trace { own: self.own, callees: self.callees, suspicions: self.suspicions }
    }

    pub(super) fn earlier(&mut self, earlier: Earlier<'p>) {
        match earlier {
            Earlier::Callee(Expr::Attribute(method)) => {
                self.code((&*method.value).into());
                self.attribute(method, true);
            }
            Earlier::Operand(it) | Earlier::Callee(it) => self.code(it.into()),
            Earlier::Unpacked(it) => {
                self.code(it.into());
                self.iterate(it);
            }
            Earlier::Passed(statement) => self.passed(statement),
            Earlier::Ran(node) => self.code(node),
        }
    }

    pub(super) fn code(&mut self, node: AnyNodeRef<'p>) {
        self.variables(node.range());
        self.operations(node);
    }

    /// What `node` does besides reading and binding names.
    pub(super) fn operations(&mut self, node: AnyNodeRef<'p>) {
        nodes::walk(node, &mut |inner| self.statement(inner, node.range()) && self.expression(inner));
    }

    /// A lookup or a division may fail, with one of `errors`.
    pub(super) fn may_miss(&mut self, errors: &[&str]) {
        let counts =
            self.effects.expected.as_ref().is_none_or(|it| errors.iter().any(|error| it.contains(error)));
        self.own.may_fail(if counts { Failure::OnData } else { Failure::OnBug });
    }

    pub(super) fn opaque(&mut self) {
        self.own.add(&Footprint::opaque());
    }

    /// Reads the elements of `value`, or runs the special methods that stand for that.
    pub(super) fn inspect(&mut self, value: &'p Expr, special: &[&str]) {
        let sort = self.effects.sort(self.module, value);
        if !matches!(sort, Sort::Immutable | Sort::Object) && !self.effects.is_tuple(self.module, value) {
            self.own.read(self.contents(value));
        }
        if matches!(sort, Sort::Unknown | Sort::Object) {
            special.iter().for_each(|name| self.special_method(value, name));
        } else if sort == Sort::Collection {
            special.iter().for_each(|name| self.method_of_subclass(value, name));
        }
    }

    /// Reads all that `value` holds, at any depth, as `repr` and `==` do.
    pub(super) fn inspect_deeply(&mut self, value: &'p Expr, special: &[&str]) {
        self.inspect(value, special);
        self.special_methods_within(value, special);
        if self.effects.sort(self.module, value) != Sort::Immutable {
            self.own.read(State::Contents);
            self.own.read(State::AnyMember);
        }
    }

    pub(super) fn iterate(&mut self, value: &'p Expr) {
        self.inspect(value, &["__iter__", "__next__"]);
        match self.effects.sort(self.module, value) {
            Sort::Immutable | Sort::Collection => {}
            // Whatever it draws on is traced where it is written.
            Sort::Iterator if value.is_generator_expr() => {}
            Sort::Iterator => match value.as_call_expr().zip(self.library_callee(value).as_deref()) {
                Some((call, "iter")) => call.arguments.args.iter().for_each(|source| self.iterate(source)),
                Some(_) => {}
                None => self.opaque(),
            },
            // It may be an iterator, which this uses up.
            Sort::Object => {
                self.own.write(State::Progress);
                self.special_method(value, "__getitem__");
                self.guess("__next__");
            }
            Sort::Unknown => {
                self.own.write(State::Progress);
                self.resume_generators(value);
            }
        }
    }

    pub(super) fn mutate(&mut self, value: &'p Expr) {
        let owner = value.as_attribute_expr().and_then(|it| self.variable(&it.value));
        if value.as_attribute_expr().is_some_and(|it| it.attr.as_str() == "__dict__")
            || value
                .as_call_expr()
                .is_some_and(|it| matches!(nodes::last_name(&it.func), Some("vars" | "globals")))
        {
            self.own.write(State::AnyMember);
        }
        if nodes::is_bare_call(value, "globals") {
            self.opaque();
        }
        let is_newborn = owner.is_some()
            && owner == self.newborn
            && self.effects.is_made_by_constructor(self.module, value);
        if !is_newborn && !self.is_unseen(value) {
            self.own.write(self.contents(value));
        }
    }

    /// Whether the caller cannot have had `object` before the call.
    pub(super) fn is_unseen(&self, object: &Expr) -> bool {
        self.newborn.is_some() && self.variable(object) == self.newborn
            || self.is_called && self.effects.is_made_locally(self.module, object)
            || self.effects.is_younger(self.module, object)
    }

    pub(super) fn member(&self, owner: &'p Expr, name: &str) -> State<'p> {
        State::Member(name.to_owned(), self.effects.class_of(self.module, owner))
    }

    fn library_callee(&self, value: &Expr) -> Option<String> {
        self.effects.program().library_name(self.module, &value.as_call_expr()?.func)
    }

    fn contents(&self, value: &Expr) -> State<'p> {
        self.variable(value)
            .filter(|it| self.effects.element == Some(*it) || self.effects.is_sole_owner(*it))
            .map_or(State::Contents, State::ContentsOf)
    }

    pub(super) fn variable(&self, value: &Expr) -> Option<Variable<'p>> {
        Variable::at(self.module, value.as_name_expr()?)
    }

    fn passed(&mut self, statement: &'p Stmt) {
        let Stmt::If(choice) = statement else { return self.code(statement.into()) };
        let later = choice.elif_else_clauses.iter().map(|it| (it.test.as_ref(), &it.body));
        for (test, body) in [(Some(&*choice.test), &choice.body)].into_iter().chain(later) {
            if let Some(test) = test {
                self.code(test.into());
                self.test(test);
            }
            match body.last() {
                Some(Stmt::Return(_) | Stmt::Raise(_) | Stmt::Break(_) | Stmt::Continue(_)) => {
                    self.own.jumps = true
                }
                _ => body.iter().for_each(|it| self.passed(it)),
            }
        }
    }

    fn variables(&mut self, range: TextRange) {
        let scopes = &self.module.scopes;
        let is_inner =
            |scope| range.contains_range(scopes.scope(scope).range) && scopes.scope(scope).parent.is_some();
        for occurrence in scopes.occurrences_in(range) {
            let variable = Variable { module: self.module, id: occurrence.symbol };
            let mut inner = scopes.ancestors(occurrence.scope).take_while(|&scope| is_inner(scope));
            let waits =
                inner.any(|it| matches!(scopes.scope(it).kind, ScopeKind::Function | ScopeKind::Lambda));
            if waits || is_inner(variable.scope()) || occurrence.setting != Setting::Code {
                continue;
            }
            if occurrence.role.reads() {
                self.own.read(State::Variable(variable));
            }
            // The target of `+=`, taken alone, is only read.
            let is_whole = occurrence.role != Role::Update || occurrence.range != range;
            if is_whole && (occurrence.role.binds() || occurrence.role == Role::Delete) {
                self.own.write(State::Variable(variable));
            }
        }
    }

    /// Whether to look inside `node`, which is part of the code at `whole`.
    fn statement(&mut self, node: AnyNodeRef<'p>, whole: TextRange) -> bool {
        match node {
            AnyNodeRef::StmtFunctionDef(it) => {
                if !it.decorator_list.is_empty() {
                    self.opaque();
                }
                self.defaults(&it.parameters);
                return false;
            }
            AnyNodeRef::StmtAnnAssign(it) => {
                it.value
                    .iter()
                    .flat_map(|value| [value, &it.target])
                    .for_each(|it| self.operations((&**it).into()));
                return false;
            }
            AnyNodeRef::StmtClassDef(it) if it.arguments.is_some() || !it.decorator_list.is_empty() => {
                self.opaque()
            }
            AnyNodeRef::StmtImport(_) | AnyNodeRef::StmtImportFrom(_) => self.own.write(State::Outside),
            AnyNodeRef::WithItem(it) => {
                let manager = ast::helpers::map_callable(&it.context_expr);
                if self.effects.program().library_name(self.module, manager).as_deref()
                    != Some("contextlib.suppress")
                {
                    self.opaque();
                }
            }
            AnyNodeRef::StmtFor(it) => self.each(&it.iter, it.is_async),
            AnyNodeRef::StmtAssign(it)
                if it.targets.iter().any(|it| it.is_tuple_expr() || it.is_list_expr()) =>
            {
                self.iterate(&it.value);
            }
            AnyNodeRef::StmtAugAssign(it) => self.update(it),
            AnyNodeRef::StmtIf(it) => self.test(&it.test),
            AnyNodeRef::ElifElseClause(it) => it.test.iter().for_each(|it| self.test(it)),
            AnyNodeRef::StmtWhile(it) => self.test(&it.test),
            AnyNodeRef::StmtMatch(it) => self.inspect_deeply(&it.subject, &["__eq__"]),
            AnyNodeRef::StmtRaise(_) => self.own.may_fail(Failure::OnData),
            AnyNodeRef::StmtAssert(it) => {
                self.test(&it.test);
                self.own.may_fail(Failure::OnData);
            }
            AnyNodeRef::StmtReturn(_) => self.own.jumps = true,
            AnyNodeRef::StmtBreak(_) | AnyNodeRef::StmtContinue(_) => {
                let path = self.module.tree().path_to(node.range());
                let mut around = path.iter().filter(|it| whole.contains_range(it.range()));
                self.own.jumps |= !around.any(|it| {
                    let body = nodes::blocks(*it).first().copied().unwrap_or_default();
                    (it.is_stmt_for() || it.is_stmt_while())
                        && body.iter().any(|it| it.range().contains_range(node.range()))
                });
            }
            _ => {}
        }
        true
    }

    /// Whether to look inside `node`.
    fn expression(&mut self, node: AnyNodeRef<'p>) -> bool {
        match node {
            AnyNodeRef::ExprLambda(it) => {
                it.parameters.iter().for_each(|it| self.defaults(it));
                return false;
            }
            AnyNodeRef::ExprCall(it) => {
                self.call(it);
                return false;
            }
            AnyNodeRef::ExprAttribute(it) => self.attribute(it, false),
            AnyNodeRef::ExprSubscript(it) => self.subscript(it),
            AnyNodeRef::ExprBinOp(it) => self.arithmetic(&it.left, it.op, &it.right),
            AnyNodeRef::ExprUnaryOp(it) if it.op == UnaryOp::Not => self.test(&it.operand),
            AnyNodeRef::ExprUnaryOp(it) => {
                self.operator(&[&it.operand], &["__neg__", "__pos__", "__invert__"])
            }
            AnyNodeRef::ExprBoolOp(it) => it.values.iter().rev().skip(1).for_each(|it| self.test(it)),
            AnyNodeRef::ExprIf(it) => self.test(&it.test),
            AnyNodeRef::ExprCompare(it) => {
                let lefts = [&*it.left].into_iter().chain(&it.comparators);
                for ((left, operator), right) in lefts.zip(&it.ops).zip(&it.comparators) {
                    self.comparison(left, *operator, right);
                }
            }
            AnyNodeRef::Comprehension(it) => {
                self.each(&it.iter, it.is_async);
                it.ifs.iter().for_each(|it| self.test(it));
            }
            AnyNodeRef::ExprStarred(it) if it.ctx.is_load() => self.iterate(&it.value),
            AnyNodeRef::Keyword(it) if it.arg.is_none() => self.inspect(&it.value, UNPACKING),
            AnyNodeRef::ExprSet(it) => it.elts.iter().for_each(|element| self.hash(element)),
            AnyNodeRef::ExprSetComp(it) => self.hash(&it.elt),
            AnyNodeRef::ExprDictComp(it) => it.key.iter().for_each(|key| self.hash(key)),
            AnyNodeRef::ExprDict(it) => {
                it.iter_keys().flatten().for_each(|key| self.hash(key));
                it.items
                    .iter()
                    .filter(|it| it.key.is_none())
                    .for_each(|it| self.inspect(&it.value, UNPACKING));
            }
            AnyNodeRef::InterpolatedElement(it) => self.format(&it.expression),
            AnyNodeRef::ExprAwait(_) | AnyNodeRef::ExprYield(_) | AnyNodeRef::ExprYieldFrom(_) => {
                self.opaque();
                self.own.write(State::Caller);
            }
            _ => {}
        }
        true
    }

    pub(super) fn format(&mut self, value: &'p Expr) {
        self.inspect_deeply(value, &["__format__", "__str__", "__repr__"]);
    }

    fn defaults(&mut self, parameters: &'p ast::Parameters) {
        parameters.iter().filter_map(ast::AnyParameterRef::default).for_each(|it| self.operations(it.into()));
    }

    fn each(&mut self, iterable: &'p Expr, is_async: bool) {
        if is_async { self.opaque() } else { self.iterate(iterable) }
    }

    fn test(&mut self, value: &'p Expr) {
        self.inspect(value, &["__bool__", "__len__"]);
    }
}
