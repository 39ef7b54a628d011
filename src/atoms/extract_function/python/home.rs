//! Where the new function goes: beside its host if it can, and inside a function only to share variables
//! or to hide from code that lists the module's names.

use ruff_python_ast::Stmt;

use super::method::Method;
use super::selected::Selected;
use super::survey::Survey;
use super::variables::{Used, Variables};
use crate::atoms::extract_function::transfer::Transfer;
use crate::python::scopes::{ScopeId, ScopeKind, SymbolId};
use crate::python::syntax::{layout, nodes};
use crate::python::types::Types;
use crate::python::{Module, flow, references};
use crate::report::{Code, Refusal};
use crate::text::{Change, Ranged, Snippet, TextRange, TextSize};

pub(super) struct Home<'p> {
    /// The module, a class or a function.
    pub(super) scope: ScopeId,
    pub(super) method: Option<Method<'p>>,
    /// The variable that must be the first parameter: a method's receiver, or what `super()` looks for.
    pub(super) receiver: Option<SymbolId>,
    /// The body of `scope`.
    block: &'p [Stmt],
    /// The statement of `block` that a function goes above, and a method below.
    neighbor: TextRange,
}

impl<'p> Home<'p> {
    pub(super) fn choose(
        types: &Types<'p>,
        selected: &Selected<'p>,
        survey: &Survey<'p>,
        variables: &Variables<'p>,
    ) -> Result<Self, Refusal> {
        let scopes = &selected.module.scopes;
        let shared = variables.all.iter().filter(|it| it.is_shared() && it.owner != ScopeId::MODULE);
        if let Some(variable) = shared.clone().find(|it| scopes.scope(it.owner).kind != ScopeKind::Function) {
            return Err(cannot_share(selected.module, variable));
        }
        // Scopes are numbered from the outside in.
        let sharer = shared.map(|it| it.owner).max();
        if let Some(method) = Method::for_selection(types, selected, survey)
            && sharer.is_none_or(|sharer| sharer < method.class.scope)
        {
            let (scope, receiver) = (method.class.scope, method.receiver);
            return Ok(Self { method: Some(method), receiver, ..Self::in_scope(selected, scope) });
        }
        let is_outside_class = |scope| scopes.class_around(selected.scope).is_some_and(|class| scope < class);
        let is_hidden = || {
            scopes.scope(selected.host()).kind == ScopeKind::Function
                && references::is_listed(types, selected.module)
        };
        let scope = sharer.or_else(|| is_hidden().then(|| selected.host())).unwrap_or(ScopeId::MODULE);
        let Some(tie) = survey.class_tie.filter(|_| survey.bare_super.is_some() || is_outside_class(scope))
        else {
            return Ok(Self::in_scope(selected, scope));
        };
        let stranded = || {
            let message = "this only works where it stands, and no method or inner function can be put there; leave it out of the selection";
            Refusal::new(Code::NameCapture, message).at(selected.module.place(tie))
        };
        let receiver = survey
            .bare_super
            .map(|_| first_parameter(selected, variables).ok_or_else(stranded))
            .transpose()?;
        match scopes.scope(selected.host()).kind {
            ScopeKind::Function => Ok(Self { receiver, ..Self::in_scope(selected, selected.host()) }),
            _ => Err(stranded()),
        }
    }

    /// Where the definition starts to exist, in the file as it is.
    pub(super) fn position(&self) -> TextSize {
        if self.method.is_some() { self.neighbor.end() } else { self.neighbor.start() }
    }

    pub(super) fn margin(&self, module: &'p Module) -> &'p str {
        module.source.indentation(self.neighbor.start())
    }

    /// Whether the new function can use a variable of `owner` without being handed it.
    pub(super) fn sees(&self, selected: &Selected<'_>, owner: ScopeId) -> bool {
        owner != selected.frame && selected.module.scopes.ancestors(self.scope).any(|it| it == owner)
    }

    pub(super) fn insert(&self, change: &mut Change, selected: &Selected<'_>, definition: Snippet) {
        let module = selected.module;
        if self.method.is_some() {
            layout::insert_definition_after(change, module, self.neighbor, definition);
        } else if module.source.opens_line(self.neighbor.start()) {
            let starts_selection = self.neighbor.start() == selected.range.start();
            let neighbor = if starts_selection { selected.extent } else { self.neighbor };
            layout::insert_definition_before(change, module, neighbor, definition);
        } else {
            let margin = layout::spread_block(change, module, self.block, selected.range);
            let text = definition.reindented("", &margin).then(format!("\n\n{margin}"));
            change.insert(&module.source, self.neighbor.start(), text);
        }
    }

    fn in_scope(selected: &Selected<'p>, scope: ScopeId) -> Self {
        let module = selected.module;
        let block = nodes::blocks(flow::node_of(module, scope)).pop().unwrap_or_default();
        let (before, rest) = block.split_at(block.partition_point(|it| it.end() <= selected.range.start()));
        let neighbor = match (module.scopes.scope(scope).kind, rest) {
            (_, []) => selected.range,
            (ScopeKind::Class, [holder, after @ ..]) => {
                after.iter().take_while(|it| are_one_function(it, holder)).last().unwrap_or(holder).range()
            }
            (kind, [holder, ..]) => {
                let mut first = holder;
                for earlier in before.iter().rev() {
                    let is_glued = kind == ScopeKind::Module && are_one_paragraph(module, earlier, first);
                    if !is_glued && !are_one_function(earlier, holder) {
                        break;
                    }
                    first = earlier;
                }
                first.range()
            }
        };
        Self { scope, method: None, receiver: None, block, neighbor }
    }
}

/// Overloads, or the accessors of a property.
fn are_one_function(a: &Stmt, b: &Stmt) -> bool {
    matches!((a, b), (Stmt::FunctionDef(a), Stmt::FunctionDef(b)) if a.name.id == b.name.id)
}

/// Whether `earlier` is an assignment or a call, with no blank line between it and `later`.
fn are_one_paragraph(module: &Module, earlier: &Stmt, later: &Stmt) -> bool {
    let is_call = earlier.as_expr_stmt().is_some_and(|it| it.value.is_call_expr());
    (is_call || earlier.is_assign_stmt() || earlier.is_ann_assign_stmt())
        && module.source.line_of(later.start()) <= module.source.line_of(earlier.end()) + 1
}

/// The first parameter of the selection's function, if the new function can have a copy of it.
fn first_parameter(selected: &Selected<'_>, variables: &Variables<'_>) -> Option<SymbolId> {
    let first = nodes::positional(&selected.function()?.parameters).next()?;
    let symbol = selected.module.scopes.occurrence_at(first.start())?.symbol;
    let is_assigned = |it: &Used<'_>| it.symbol == symbol && it.is_shared();
    (!variables.all.iter().any(is_assigned)).then_some(symbol)
}

fn cannot_share(module: &Module, variable: &Used<'_>) -> Refusal {
    let reason = if let Transfer::Shared(reason) = variable.transfer { reason } else { "is shared" };
    let owner = match module.scopes.scope(variable.owner).kind {
        ScopeKind::Class => "a class body",
        ScopeKind::Lambda => "a lambda",
        _ => "a comprehension",
    };
    let message = format!(
        "`{}` {reason}, so it cannot be passed as a copy, and no function can share a variable of {owner}; select more or less",
        variable.name
    );
    Refusal::new(Code::NameCapture, message).at(module.place(variable.at))
}
