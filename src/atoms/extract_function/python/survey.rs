//! What the selected code does that ties it to the function and the class around it.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::selected::Selected;
use crate::analysis::flow::Jump;
use crate::atoms::extract_function::relay::Returned;
use crate::python::scopes::{ScopeKind, SymbolId};
use crate::python::syntax::{names, nodes};
use crate::python::{Program, flow};
use crate::text::{Ranged, TextRange};

/// Of the selection's own code: what its closures do is their affair, unless a field says otherwise.
#[derive(Default)]
pub(super) struct Survey<'p> {
    /// The jumps that leave it.
    pub(super) jumps: Vec<(Jump, AnyNodeRef<'p>)>,
    pub(super) yields: Vec<TextRange>,
    pub(super) awaits: bool,
    pub(super) calls: Vec<&'p ast::ExprCall>,
    pub(super) annotated: Vec<&'p ast::StmtAnnAssign>,
    /// `global` and `nonlocal` statements.
    pub(super) declarations: Vec<TextRange>,
    /// The bodies of `finally` clauses.
    pub(super) clean_ups: Vec<TextRange>,
    /// A call such as `locals()`.
    pub(super) reflection: Option<TextRange>,
    /// The variables that query strings name.
    pub(super) queried: Vec<(SymbolId, TextRange)>,
    /// `super()` without arguments.
    pub(super) bare_super: Option<TextRange>,
    /// Anything, in a closure too, that only works inside the class: `super`, `__class__`, a private name.
    pub(super) class_tie: Option<TextRange>,
    /// Whether it is part of an asynchronous generator, which cannot delegate with `yield from`.
    pub(super) yields_asynchronously: bool,
}

impl<'p> Survey<'p> {
    pub(super) fn of(program: &Program, selected: &Selected<'p>) -> Self {
        let module = selected.module;
        let mut survey = Self { class_tie: class_tie(selected), ..Self::default() };
        let mut loop_bodies = Vec::new();
        walk_frame(selected.roots(), &mut |node| survey.note(node, &mut loop_bodies));
        let mut calls = survey.calls.iter();
        survey.reflection =
            calls.find(|it| flow::reads_variables_by_name(program, module, it)).map(|it| it.range());
        survey.queried = flow::queried_variables(module, selected.range);
        let is_super =
            |call: &&&ast::ExprCall| module.text(&*call.func) == "super" && call.arguments.is_empty();
        survey.bare_super = survey.calls.iter().find(is_super).map(|it| it.range());
        survey.yields_asynchronously =
            !survey.yields.is_empty() && selected.function().is_some_and(|it| it.is_async);
        survey
    }

    pub(super) fn suspends(&self) -> bool {
        self.awaits || !self.yields.is_empty()
    }

    /// The value of each `return`, unless that is `None`.
    pub(super) fn return_values(&self) -> impl Iterator<Item = Option<&'p Expr>> {
        let returns = self.jumps.iter().filter_map(|(_, node)| node.as_stmt_return().copied());
        returns.map(|it| it.value.as_deref().filter(|value| !value.is_none_literal_expr()))
    }

    pub(super) fn returned(&self, selected: &Selected<'_>) -> Returned {
        let module = selected.module;
        let is_receiver = |value: &Expr| {
            module.text(value) == "self"
                && module
                    .scopes
                    .occurrence_at(value.start())
                    .is_some_and(|it| module.scopes.bindings(it.symbol).count() == 1)
        };
        let values: Vec<_> = self.return_values().collect();
        let is_constant = |value: &Expr| {
            (value.is_literal_expr() || is_receiver(value))
                && !module.copy(value).is_multiline()
                && values
                    .iter()
                    .all(|other| other.is_some_and(|other| module.text(other) == module.text(value)))
        };
        if values.iter().all(Option::is_none) {
            Returned::Nothing
        } else if values.first().copied().flatten().is_some_and(is_constant) {
            Returned::Constant
        } else if values.iter().all(|value| value.is_some_and(is_never_none)) {
            Returned::NeverNull
        } else {
            Returned::Anything
        }
    }

    fn note(&mut self, node: AnyNodeRef<'p>, loop_bodies: &mut Vec<TextRange>) {
        let stays = || loop_bodies.iter().any(|body| body.contains_range(node.range()));
        match node {
            AnyNodeRef::StmtReturn(_) => self.jumps.push((Jump::Return, node)),
            AnyNodeRef::StmtBreak(_) if !stays() => self.jumps.push((Jump::Break, node)),
            AnyNodeRef::StmtContinue(_) if !stays() => self.jumps.push((Jump::Continue, node)),
            AnyNodeRef::StmtWhile(it) => loop_bodies.extend(range_of(&it.body)),
            AnyNodeRef::StmtFor(it) => {
                loop_bodies.extend(range_of(&it.body));
                self.awaits |= it.is_async;
            }
            AnyNodeRef::StmtWith(it) => self.awaits |= it.is_async,
            AnyNodeRef::Comprehension(it) => self.awaits |= it.is_async,
            AnyNodeRef::ExprAwait(_) => self.awaits = true,
            AnyNodeRef::ExprYield(_) | AnyNodeRef::ExprYieldFrom(_) => self.yields.push(node.range()),
            AnyNodeRef::ExprCall(call) => self.calls.push(call),
            AnyNodeRef::StmtAnnAssign(it) => self.annotated.push(it),
            AnyNodeRef::StmtGlobal(_) | AnyNodeRef::StmtNonlocal(_) => self.declarations.push(node.range()),
            AnyNodeRef::StmtTry(it) => self.clean_ups.extend(range_of(&it.finalbody)),
            _ => {}
        }
    }
}

/// Visits the nodes under `roots` that run in their frame: of a closure, only such parts as defaults,
/// decorators and a first iterable.
pub(super) fn walk_frame<'p>(roots: Vec<AnyNodeRef<'p>>, visit: &mut dyn FnMut(AnyNodeRef<'p>)) {
    let mut foreign: Vec<TextRange> = Vec::new();
    for root in roots {
        nodes::walk(root, &mut |node| {
            if foreign.iter().any(|body| body.contains_range(node.range())) {
                return false;
            }
            visit(node);
            match node {
                AnyNodeRef::StmtFunctionDef(it) => foreign.extend(range_of(&it.body)),
                AnyNodeRef::StmtClassDef(it) => foreign.extend(range_of(&it.body)),
                AnyNodeRef::ExprLambda(it) => foreign.push(it.body.range()),
                AnyNodeRef::ExprGenerator(it) => {
                    walk_frame(
                        it.generators.iter().take(1).map(|first| (&first.iter).into()).collect(),
                        visit,
                    );
                    return false;
                }
                _ => {}
            }
            true
        });
    }
}

pub(super) fn range_of(block: &[ast::Stmt]) -> Option<TextRange> {
    Some(block.first()?.range().cover(block.last()?.range()))
}

fn class_tie(selected: &Selected<'_>) -> Option<TextRange> {
    let (module, scopes) = (selected.module, &selected.module.scopes);
    let class = scopes.class_around(selected.scope)?;
    let in_method = scopes
        .ancestors(selected.scope)
        .take_while(|&it| it != class)
        .any(|it| matches!(scopes.scope(it).kind, ScopeKind::Function | ScopeKind::Lambda));
    let ties = |at: TextRange| {
        let name = module.text(at);
        let is_bare_super = name == "super"
            && matches!(module.tree().path_to(at)[..], [.., AnyNodeRef::ExprCall(call), _] if call.arguments.is_empty());
        (names::is_class_private(name)
            || in_method
                && (name == "__class__" && scopes.occurrence_at(at.start()).is_some() || is_bare_super))
            && scopes.class_around(scopes.scope_at(at)) == Some(class)
    };
    let tokens = module.tree().tokens().in_range(selected.range).iter();
    tokens.filter(|token| token.kind() == TokenKind::Name).map(Ranged::range).find(|&name| ties(name))
}

fn is_never_none(value: &Expr) -> bool {
    match value {
        Expr::If(choice) => is_never_none(&choice.body) && is_never_none(&choice.orelse),
        Expr::UnaryOp(it) => it.op.is_not() || it.operand.is_number_literal_expr(),
        Expr::FString(_)
        | Expr::Tuple(_)
        | Expr::List(_)
        | Expr::Set(_)
        | Expr::Dict(_)
        | Expr::ListComp(_)
        | Expr::SetComp(_)
        | Expr::DictComp(_) => true,
        _ => value.is_literal_expr() && !value.is_none_literal_expr(),
    }
}
