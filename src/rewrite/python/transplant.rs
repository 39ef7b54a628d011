//! Keeps the meaning of the outer names in code that is copied to another scope or file.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use crate::python::imports::{Importer, Placement, users};
use crate::python::modules::Variable;
use crate::python::scopes::{Occurrence, ScopeId};
use crate::python::syntax::{names, nodes};
use crate::python::{Module, flow};
use crate::report::{Code, Refusal};
use crate::text::{Ranged, Snippet, TextRange};

/// Where code comes from, and where it goes.
#[derive(Clone, Copy)]
pub(crate) struct Transplant<'p> {
    pub(crate) home: &'p Module,
    pub(crate) module: &'p Module,
    pub(crate) at: TextRange,
}

impl<'p> Transplant<'p> {
    /// The expression at `range` as it has to be written at the destination, at the left margin.
    pub(crate) fn expression(
        self,
        importer: &mut Importer<'p>,
        range: TextRange,
    ) -> Result<Snippet, Refusal> {
        let mut edits = Vec::new();
        let scopes = &self.home.scopes;
        let is_outer = |it: &&Occurrence| {
            let scope = scopes.symbol(it.symbol).scope;
            scope == ScopeId::MODULE || !range.contains_range(scopes.scope(scope).range)
        };
        self.require_same_mangling(range)?;
        for occurrence in scopes.occurrences_in(range).iter().filter(is_outer) {
            edits.extend(self.name(importer, occurrence)?);
        }
        Ok(super::unindented(self.home, range, self.home.copy_with(range, edits)))
    }

    /// The edit that an outer name needs, if any.
    pub(crate) fn name(
        self,
        importer: &mut Importer<'p>,
        occurrence: &Occurrence,
    ) -> Result<Option<(TextRange, Snippet)>, Refusal> {
        let (variable, name) =
            (Variable { module: self.home, id: occurrence.symbol }, self.home.text(occurrence));
        let scopes = &self.module.scopes;
        let found = scopes.lookup(&self.module.source, scopes.scope_at(self.at), name);
        if self.home == self.module && found == Some(occurrence.symbol) {
            return Ok(None);
        }
        if variable.scope() == ScopeId::MODULE
            && (self.home != self.module
                || !variable.bindings().any(|binding| scopes.import_of(binding).is_none()))
        {
            let spelling = if self.home != self.module && users::is_patched(importer.program(), variable) {
                // A patch replaces it in its own module only.
                let owner = importer.spell_module(self.home.path(), self.module, self.at, Placement::Top)?;
                format!("{owner}.{name}")
            } else {
                importer.spell(variable, self.module, self.at)?
            };
            return Ok((spelling != name).then(|| (occurrence.range, spelling.into())));
        }
        let hider = found.and_then(|it| scopes.bindings(it).next());
        let message = match hider {
            Some(_) => format!("`{name}` would mean another variable there; rename one of the two first"),
            None => format!("`{name}` cannot be seen from there; move it to the top of the file first"),
        };
        let refusal = Refusal::new(Code::NameCapture, message).at(self.home.place(occurrence));
        let refusal = refusal.related(self.module.place(self.at), "it would be read here");
        Err(hider
            .into_iter()
            .fold(refusal, |refusal, it| refusal.related(self.module.place(it), "the other one")))
    }

    /// Refuses `a.__b` on its way out of its class, or into another.
    pub(crate) fn require_same_mangling(self, range: TextRange) -> Result<(), Refusal> {
        let meant = |module: &Module, at, name| {
            module.scopes.mangled(&module.source, module.scopes.scope_at(at), name)
        };
        let is_crossing = |node: AnyNodeRef<'p>| {
            node.as_expr_attribute().is_some_and(|it| {
                range.contains_range(it.range)
                    && names::is_class_private(&it.attr)
                    && meant(self.home, it.range, &it.attr) != meant(self.module, self.at, &it.attr)
            })
        };
        let holder = self.home.tree().path_to(range).pop();
        let private = holder.and_then(|it| nodes::find(it, is_crossing)?.expr_attribute()).map(|it| &it.attr);
        private.map_or(Ok(()), |name| {
            let message = format!(
                "`{name}` is private to a class, and would mean another attribute there; rename it first"
            );
            Err(Refusal::new(Code::NameCapture, message)
                .at(self.home.place(name))
                .related(self.module.place(self.at), "it would be read here"))
        })
    }
}

/// A `super()` in `code`: it works only in the method itself.
pub(crate) fn bare_super<'a>(code: impl Into<AnyNodeRef<'a>>) -> Option<TextRange> {
    let is_bare = |call: &ast::ExprCall| {
        call.arguments.is_empty() && matches!(&*call.func, Expr::Name(name) if name.id == "super")
    };
    nodes::find(code, |node| node.expr_call().is_some_and(is_bare)).map(|it| it.range())
}

/// A call in the function or module of `scope` that sees its variables by their names, as `locals()` does.
pub(crate) fn introspection(
    program: &crate::python::Program,
    module: &Module,
    scope: ScopeId,
) -> Option<TextRange> {
    let mut found = None;
    for body in nodes::blocks(flow::node_of(module, scope)) {
        nodes::walk_own_code(body, &mut |node| {
            if let AnyNodeRef::ExprCall(call) = node
                && (flow::reads_variables_by_name(program, module, call)
                    || flow::reads_frame_locals(program, module, call))
            {
                found = Some(call.range());
            }
        });
    }
    found
}
