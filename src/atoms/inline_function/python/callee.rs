//! The function to be inlined, and what rules that out wherever it is called.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{self as ast, AnyNodeRef, Stmt};

use crate::atoms::python::{Context, require_intact};
use crate::python::effects::{Effects, GuardKind, LeadUp};
use crate::python::modules::Variable;
use crate::python::references::{self, Subject};
use crate::python::scopes::{Occurrence, ScopeId};
use crate::python::syntax::names;
use crate::python::syntax::nodes::{self, MethodKind};
use crate::python::types::{Function, Types};
use crate::python::{Module, conventions, flow, pytest};
use crate::report::{Code, Place, Refusal};
use crate::rewrite::python::{refusal, sink::Use, transplant, users};
use crate::text::{Ranged, Snippet, TextRange, TextSize};

pub(in crate::atoms) struct Callee<'p> {
    pub(in crate::atoms) module: &'p Module,
    pub(in crate::atoms) node: &'p ast::StmtFunctionDef,
    pub(in crate::atoms) scope: ScopeId,
    /// Without the docstring.
    pub(super) body: &'p [Stmt],
    /// `None` outside a class.
    pub(in crate::atoms) method: Option<MethodKind>,
}

impl<'p> Callee<'p> {
    pub(in crate::atoms) fn of(cx: &Context<'p>, subject: &Subject<'p>, name: &str) -> Result<Self, Refusal> {
        let not_a_function = || {
            Refusal::new(
                Code::NotApplicable,
                format!("`{name}` is not a function that the project defines with `def`"),
            )
        };
        let variable =
            subject.variable().filter(|it| it.module.path().is_in_project()).ok_or_else(not_a_function)?;
        let function =
            Function::all_of(variable).find(|it| !nodes::is_overload(it.node)).ok_or_else(not_a_function)?;
        let (module, node) = (variable.module, function.node);
        require_intact(module, node.range)?;
        let is_own = |at| {
            Function::all_of(variable)
                .any(|it| it.node.name.range == at && (it == function || nodes::is_overload(it.node)))
        };
        if let Some(other) = variable.bindings().find(|binding| !is_own(binding.range)) {
            return Err(users::redefined(&module.place(&node.name), module.place(other)));
        }
        let callee = Self {
            module,
            node,
            scope: function.scope().ok_or_else(not_a_function)?,
            body: &node.body[usize::from(nodes::docstring(&node.body).is_some())..],
            method: function.owner().map(|_| MethodKind::of(node)),
        };
        callee.require_plain(cx)?;
        callee.require_final(cx, function)?;
        Ok(callee)
    }

    pub(in crate::atoms) fn name(&self) -> &'p str {
        &self.node.name
    }

    /// With its overloads.
    pub(in crate::atoms) fn definitions(&self) -> impl Iterator<Item = Function<'p>> {
        Variable::at(self.module, &self.node.name).into_iter().flat_map(Function::all_of)
    }

    /// Refuses a function that has to stay because a test runner or a library finds it by its name.
    pub(super) fn require_unknown_to_tools(&self, types: &Types<'p>) -> Result<(), Refusal> {
        let (module, name) = (self.module, self.name());
        let owner = Function { module, node: self.node }.owner();
        let is_reachable = owner.is_some() || module.scopes.holder(self.scope) == Some(ScopeId::MODULE);
        let finder = match owner.and_then(|it| conventions::any_dispatcher(types, it, name)) {
            Some(base) => format!("`{}`", base.name()),
            None if is_reachable && pytest::is_discovered(module, name) => "a test runner".to_owned(),
            None => return Ok(()),
        };
        let message = format!(
            "{finder} calls `{name}` because of its name, so it has to stay; inline single calls instead"
        );
        Refusal::new(Code::NameIsBehavior, message).at(module.place(&self.node.name)).unless_accepted()
    }

    /// Where its class asks for code that goes through the methods and replaces them.
    pub(in crate::atoms) fn wrappers(&self, types: &Types<'p>) -> Vec<Place> {
        let owner = Function { module: self.module, node: self.node }.owner();
        let hooks = owner.map(|it| types.hooks(it)).unwrap_or_default().into_iter();
        hooks
            .filter(|hook| hook.lists_methods() && hook.uses(&["setattr"]) && hook.uses(&["def"]))
            .map(|hook| hook.place)
            .collect()
    }

    /// The hooks of other classes that may pass a call on to it.
    pub(in crate::atoms) fn forwarders(&self, types: &Types<'p>) -> Vec<Function<'p>> {
        let owner = Function { module: self.module, node: self.node }.owner();
        owner
            .filter(|_| self.method != Some(MethodKind::Static))
            .map(|class| references::forwarders_to(types, class))
            .unwrap_or_default()
    }

    /// Refuses if its `def` statement, which is about to go, does something.
    pub(super) fn require_idle_definition(&self, effects: &Effects<'_, 'p>) -> Result<(), Refusal> {
        let mut defaults = self.node.parameters.iter().filter_map(ast::AnyParameterRef::default);
        defaults.find(|it| !effects.of(self.module, *it).writes().is_empty()).map_or(Ok(()), |default| {
            refusal(
                Code::RepeatedEffect,
                self.module,
                default,
                format!("runs once, when `{}` is defined; give it a name first", self.name()),
            )
            .unless_accepted()
        })
    }

    pub(super) fn range(&self) -> TextRange {
        TextRange::new(self.body.first().map_or(self.node.end(), Ranged::start), self.node.end())
    }

    pub(super) fn occurrences(&self) -> &'p [Occurrence] {
        self.module.scopes.occurrences_in(self.range())
    }

    /// Its parameters and other variables.
    pub(super) fn locals(&self) -> impl Iterator<Item = Variable<'p>> {
        let variables = self.module.scopes.symbols().map(|id| Variable { module: self.module, id });
        variables.filter(|variable| variable.scope() == self.scope)
    }

    /// Where the body mentions one of its own variables, with what runs before.
    pub(super) fn uses(&self, local: Variable<'p>) -> Vec<Use<'p>> {
        let inside = local.occurrences().filter(|occurrence| self.range().contains_range(occurrence.range));
        let uses = inside.filter_map(|occurrence| {
            let path = self.module.tree().path_to_expression(occurrence.range);
            Some(Use { module: self.module, lead: LeadUp::in_block(self.body, &path)?, path })
        });
        uses.collect()
    }

    /// A mention of `local` in code that may run after the function has returned.
    pub(super) fn capture(&self, local: Variable<'p>) -> Option<TextRange> {
        let uses = self.uses(local);
        uses.iter().find(|usage| usage.lead.guard(&[GuardKind::Deferred]).is_some()).map(Ranged::range)
    }

    /// The first node of the body, short of inner functions and classes, that passes `test`.
    pub(super) fn find(&self, test: impl Fn(AnyNodeRef<'p>) -> bool) -> Option<AnyNodeRef<'p>> {
        let mut found = None;
        nodes::walk_own_code(self.body, &mut |node| found = found.or(test(node).then_some(node)));
        found
    }

    /// The comments above the code at `at`, and if `spaced` a blank line where it has one.
    pub(super) fn leading(&self, at: TextSize, spaced: bool) -> Vec<Snippet> {
        let home = self.module;
        let before = home.tree().tokens().before(at).iter().rev();
        let gap: Vec<_> = before
            .take_while(|it| {
                it.kind().is_trivia() || matches!(it.kind(), TokenKind::Indent | TokenKind::Dedent)
            })
            .collect();
        let is_blank = |at| home.source.line_text(at).trim().is_empty();
        let has_blank =
            gap.iter().any(|it| it.kind() == TokenKind::NonLogicalNewline && is_blank(it.start()));
        let comments =
            gap.iter().rev().filter(|it| it.kind() == TokenKind::Comment).map(|it| home.copy(it.range()));
        (spaced && has_blank).then(Snippet::new).into_iter().chain(comments).collect()
    }

    /// The comment that ends the line after `end`.
    pub(super) fn trailing(&self, end: TextSize) -> Snippet {
        let home = self.module;
        let next = home.tree().tokens().after(end).first().filter(|it| it.kind() == TokenKind::Comment);
        next.map_or_else(Snippet::new, |comment| home.copy(TextRange::new(end, comment.end())))
    }

    fn require_plain(&self, cx: &Context<'p>) -> Result<(), Refusal> {
        let (module, name, program) = (self.module, self.name(), cx.program);
        if names::is_dunder(name) || module.is_stub() {
            let message =
                format!("`{name}` is called without being named, or has no body, so it has to stay");
            return Err(Refusal::new(Code::NameIsBehavior, message).at(module.place(&self.node.name)));
        }
        let is_inert = |decorator: &&ast::Decorator| {
            let name = program.library_name(module, &decorator.expression).unwrap_or_default();
            matches!(name.as_str(), "staticmethod" | "classmethod" | "typing.final" | "typing.no_type_check")
        };
        if let Some(decorator) = self.node.decorator_list.iter().find(|decorator| !is_inert(decorator)) {
            return Err(refusal(
                Code::NotApplicable,
                module,
                decorator,
                format!("is part of what a call of `{name}` does, and would be lost; remove it first"),
            ));
        }
        let reads_stack = self.find(|node| {
            node.as_expr_call().is_some_and(|call| {
                call.arguments
                    .find_keyword("stacklevel")
                    .is_some_and(|level| module.text(&level.value) != "1")
                    || flow::inspects_stack(program, module, call)
            })
        });
        transplant::introspection(program, module, self.scope).or(reads_stack.map(|it| it.range())).map_or(
            Ok(()),
            |call| {
                refusal(
                    Code::NameIsBehavior,
                    module,
                    call,
                    format!(
                        "looks at the frame of `{name}`, and would see that of each caller; keep the function"
                    ),
                )
                .unless_accepted()
            },
        )
    }

    /// Refuses a method that another may stand in for.
    fn require_final(&self, cx: &Context<'p>, function: Function<'p>) -> Result<(), Refusal> {
        let (Some(owner), Some(variable)) = (function.owner(), function.variable()) else { return Ok(()) };
        let (name, place) = (variable.name(), self.module.place(&self.node.name));
        let subclasses = cx.types.subclasses(owner);
        let mut definers =
            subclasses.iter().chain([&owner]).flat_map(|&class| cx.types.definers(class, name));
        let Some(other) = definers.find(|definer| definer.source() != Some(owner)) else { return Ok(()) };
        let Some(class) = other.in_project() else {
            let message = format!(
                "`{name}` overrides a method of `{}`, whose library may call it; keep it",
                other.name()
            );
            return Err(Refusal::new(Code::LibrarySymbol, message).at(place));
        };
        let binding = class.member_variable(name).and_then(|it| it.bindings().next());
        Err(users::redefined(
            &place,
            class.module.place(binding.map_or(class.node.name.range, |it| it.range)),
        ))
    }
}
