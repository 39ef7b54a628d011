//! Writes a comprehension out as loops, in which statements can stand.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr, OperatorPrecedence};

use super::Context;
use super::hoist::{self, Hoist};
use super::naming::Names;
use super::unfold::{clause, is_private};
use crate::analysis::Rebinding;
use crate::python::effects::{Effects, Handlers};
use crate::python::scopes::{Occurrence, ScopeId, ScopeKind};
use crate::python::syntax::{nodes, precedence};
use crate::python::{Module, Program, flow};
use crate::report::Refusal;
use crate::text::{Ranged, Snippet, TextRange};

pub(crate) struct Loops<'p> {
    module: &'p Module,
    /// Down to the comprehension.
    path: Vec<AnyNodeRef<'p>>,
    range: TextRange,
    scope: ScopeId,
    clauses: &'p [ast::Comprehension],
    collection: Collection<'p>,
    element: &'p Expr,
    hoist: Hoist<'p>,
}

#[derive(Clone, Copy)]
enum Collection<'p> {
    List,
    Set,
    /// `key` is evaluated before the element, but after it in `table[key] = element`.
    Dictionary {
        key: &'p Expr,
        order_shows: bool,
    },
}

impl<'p> Loops<'p> {
    /// For the comprehension at `range`, which is sure to run when its statement does.
    pub(crate) fn plan(effects: &Effects<'_, 'p>, module: &'p Module, range: TextRange) -> Option<Self> {
        let (path, scopes) = (module.tree().path_to_expression(range), &module.scopes);
        let node = *path.last()?;
        let (clauses, element, collection) = match node {
            AnyNodeRef::ExprListComp(it) => (&it.generators, &*it.elt, Collection::List),
            AnyNodeRef::ExprGenerator(it) if is_drained(effects.program(), module, &path) => {
                (&it.generators, &*it.elt, Collection::List)
            }
            AnyNodeRef::ExprSetComp(it)
                if !scopes
                    .lookup(&module.source, scopes.scope_at(range), "set")
                    .is_some_and(|it| scopes.is_bound(it)) =>
            {
                (&it.generators, &*it.elt, Collection::Set)
            }
            AnyNodeRef::ExprDictComp(it) => {
                let key = it.key.as_deref()?;
                let order_shows = effects
                    .hazard(&effects.of(module, key), &effects.of(module, &*it.value), Handlers::None)
                    .is_some();
                (&it.generators, &*it.value, Collection::Dictionary { key, order_shows })
            }
            _ => return None,
        };
        let hoist = Hoist::plan(effects, module, range, &effects.of(module, node)).ok()?;
        let loops =
            Self { module, path, range, scope: scopes.scope_of(range)?, clauses, collection, element, hoist };
        let is_captured = loops
            .variables()
            .any(|variable| flow::frame(scopes, variable.scope) != flow::frame(scopes, loops.scope));
        let is_observed =
            super::transplant::introspection(effects.program(), module, scopes.scope_at(range)).is_some();
        (!is_captured && !is_observed && !element.is_starred_expr()).then_some(loops)
    }

    pub(super) fn range(&self) -> TextRange {
        self.range.cover_offset(self.hoist.statement.start())
    }

    pub(super) fn write(self, cx: &mut Context<'p>, names: &mut Names<'p>) -> Result<(), Refusal> {
        let (module, range) = (self.module, self.range);
        let renamings = self.renamings(cx, names);
        let is_dropped =
            matches!((&self.path[..], self.collection), ([.., AnyNodeRef::StmtExpr(_), _], Collection::List));
        let target = buildable_target(module, &self.path);
        let name = target.map_or_else(|| names.fresh("items"), str::to_owned);
        let mut lines: Vec<_> = module
            .tree()
            .comments()
            .filter(|comment| self.is_loose(*comment))
            .map(|comment| module.copy(comment))
            .collect();
        let step = if is_dropped {
            precedence::as_value(self.copy(self.element, &renamings))
        } else {
            let (empty, step) = self.collecting(&name, &renamings, names);
            lines.push(format!("{name} = {empty}").into());
            step
        };
        lines.push(self.around(step, &renamings));
        if is_dropped || target.is_some() {
            let (statement, source) = (self.hoist.statement, &module.source);
            let code = Snippet::join(lines, "\n").reindented("", source.indentation(statement.start()));
            cx.draft.change.replace(source, statement, code);
            return Ok(());
        }
        self.hoist.write(cx, names, lines)?;
        super::substitute(cx, module, range, name.into())
    }

    /// The empty collection, and the statement that adds an element to it.
    fn collecting(
        &self,
        name: &str,
        renamings: &[(TextRange, Snippet)],
        names: &mut Names<'p>,
    ) -> (&'static str, Snippet) {
        let element = self.copy(self.element, renamings);
        let adding = |method: &str| {
            let argument = precedence::as_operand(element.clone(), OperatorPrecedence::Lambda);
            Snippet::from(format!("{name}.{method}")).then(argument.parenthesized())
        };
        let storing = |key: Snippet| {
            hoist::assignment(
                self.module,
                Snippet::from(format!("{name}[")).then(key).then("]"),
                element.clone(),
            )
        };
        match self.collection {
            Collection::List => ("[]", adding("append")),
            Collection::Set => ("set()", adding("add")),
            Collection::Dictionary { key, order_shows: false } => {
                ("{}", storing(precedence::as_operand(self.copy(key, renamings), OperatorPrecedence::Lambda)))
            }
            Collection::Dictionary { key, order_shows: true } => {
                let variable = names.fresh("key");
                let first = hoist::assignment(self.module, variable.as_str(), self.copy(key, renamings));
                ("{}", first.then("\n").then(storing(variable.into())))
            }
        }
    }

    /// `step` inside the loops and their filters.
    fn around(&self, mut step: Snippet, renamings: &[(TextRange, Snippet)]) -> Snippet {
        let value = |it| precedence::as_value(self.copy(it, renamings));
        for each in self.clauses.iter().rev() {
            for filter in each.ifs.iter().rev() {
                step = clause(self.module, Snippet::from("if ").then(value(filter)), step);
            }
            let keyword = Snippet::from(if each.is_async { "async for " } else { "for " });
            step = clause(
                self.module,
                keyword.then(value(&each.target)).then(" in ").then(value(&each.iter)),
                step,
            );
        }
        step
    }

    /// The edits for the loop variables whose names the function already uses.
    fn renamings(&self, cx: &mut Context<'p>, names: &mut Names<'p>) -> Vec<(TextRange, Snippet)> {
        let (module, scopes) = (self.module, &self.module.scopes);
        let host = scopes.scope_at(self.range);
        let outer: Vec<_> = scopes.ancestors(host).collect();
        let within = if host == ScopeId::MODULE {
            scopes.occurrences()
        } else {
            scopes.occurrences_in(scopes.scope(host).range)
        };
        let mut edits = Vec::new();
        for symbol in scopes.symbols().filter(|&symbol| scopes.symbol(symbol).scope == self.scope) {
            let Some(first) = scopes.occurrences_of(symbol).next() else { continue };
            cx.declare(Rebinding::Carried { file: module.path().clone(), at: first.start() });
            let old = module.text(first);
            let is_taken = names.taken.iter().any(|it| it == old)
                || within
                    .iter()
                    .any(|it| module.text(it) == old && outer.contains(&scopes.symbol(it.symbol).scope));
            if is_taken {
                let new = names.fresh(old);
                edits.extend(
                    scopes
                        .occurrences_of(symbol)
                        .map(|occurrence| (occurrence.range, Snippet::from(new.as_str()))),
                );
            } else {
                names.taken.push(old.to_owned());
            }
        }
        edits
    }

    fn variables(&self) -> impl Iterator<Item = &'p Occurrence> {
        let scopes = &self.module.scopes;
        scopes
            .occurrences_in(self.range)
            .iter()
            .filter(|occurrence| scopes.symbol(occurrence.symbol).scope == self.scope)
    }

    /// Whether the comment stands between the parts of the comprehension, which are copied one by one.
    fn is_loose(&self, comment: TextRange) -> bool {
        let key = if let Collection::Dictionary { key, .. } = self.collection { Some(key) } else { None };
        let clauses = self.clauses.iter().flat_map(|it| it.ifs.iter().chain([&it.target, &it.iter]));
        self.range.contains_range(comment)
            && !clauses.chain(key).chain([self.element]).any(|it| it.range().contains_range(comment))
    }

    fn copy(&self, part: &Expr, renamings: &[(TextRange, Snippet)]) -> Snippet {
        let own = renamings.iter().filter(|it| part.range().contains_range(it.0)).cloned().collect();
        super::unindented(self.module, part, self.module.copy_with(part, own))
    }
}

/// `name` of `name = value`, where `path` ends in the value, if nothing would see it being filled.
pub(crate) fn buildable_target<'p>(module: &'p Module, path: &[AnyNodeRef<'p>]) -> Option<&'p str> {
    let [.., AnyNodeRef::StmtAssign(assignment), value] = path else { return None };
    let [target] = &assignment.targets[..] else { return None };
    let is_unseen = is_private(module, target, value.range())
        && Handlers::around(module, value.range()) == Handlers::None
        && module.scopes.scope(module.scopes.scope_at(value.range())).kind != ScopeKind::Class;
    is_unseen.then(|| module.text(target))
}

/// Whether the iterator at the end of `path` goes to a call that takes all of it before doing anything else.
pub(crate) fn is_drained(program: &Program, module: &Module, path: &[AnyNodeRef<'_>]) -> bool {
    let [.., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(arguments), _] = path else { return false };
    let is_inert = |it: &Expr| it.is_literal_expr() || it.is_lambda_expr() || it.is_name_expr();
    let drains = match &*call.func {
        Expr::Attribute(method) if method.value.is_string_literal_expr() => {
            nodes::last_name(&call.func) == Some("join")
        }
        callee => matches!(
            program.library_name(module, callee).as_deref(),
            Some("dict" | "frozenset" | "list" | "set" | "sorted" | "sum" | "tuple")
        ),
    };
    drains && arguments.args.len() == 1 && arguments.keywords.iter().all(|keyword| is_inert(&keyword.value))
}
