//! What would work differently one call deeper, and has no remedy.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::Extraction;
use super::survey::{range_of, walk_frame};
use crate::atoms::extract_function::relay::Signal;
use crate::python::flow::inspects_stack;
use crate::python::modules::Meaning;
use crate::python::scopes::{Occurrence, ScopeId, ScopeKind};
use crate::python::syntax::nodes;
use crate::python::{Module, Program, flow};
use crate::report::{Code, Refusal, Remedy};
use crate::text::{Ranged, Snippet, TextRange, mentions};

/// What is wrong, and where.
type Hazard = (Code, TextRange, String);

pub(super) fn check(extraction: &Extraction<'_>) -> Result<(), Refusal> {
    let checks = [
        Extraction::needs_module_level,
        Extraction::needs_class_body,
        Extraction::sees_variables_by_name,
        Extraction::hides_queried_variable,
        Extraction::sees_frames,
        Extraction::loses_exception,
    ];
    let refusal = |(code, at, message): Hazard| Refusal::new(code, message).at(extraction.module.place(at));
    extraction.cannot_delegate().map_or(Ok(()), |hazard| Err(refusal(hazard)))?;
    checks
        .iter()
        .filter_map(|check| check(extraction))
        .try_for_each(|hazard| refusal(hazard).unless_accepted())
}

impl Extraction<'_> {
    /// Edits that keep warnings, log records and `sys._getframe` pointing at the same caller.
    pub(super) fn deeper_stack_levels(&self) -> Vec<(TextRange, Snippet)> {
        let levels = self.survey.calls.iter().filter_map(|call| stack_level(self.program, self.module, call));
        let deeper = |(level, own): (&Expr, u8)| match integer(level) {
            Some(number) => {
                (number > own).then(|| (level.range(), (u16::from(number) + 1).to_string().into()))
            }
            None if matches!(level, Expr::Name(_) | Expr::Attribute(_) | Expr::BinOp(_)) => {
                Some((TextRange::empty(level.end()), " + 1".into()))
            }
            // A level that is computed by a call has counted the frames itself.
            None if level.is_call_expr() => None,
            None => Some((level.range(), self.module.copy(level).parenthesized().then(" + 1"))),
        };
        levels.filter_map(deeper).collect()
    }

    fn needs_module_level(&self) -> Option<Hazard> {
        let mut imports = self.module.scopes.imports.iter().filter(|it| self.selected.holds(it.statement));
        if let Some(import) = imports.find(|it| it.is_star() || it.module == "__future__") {
            let message = "this import is only allowed at the top level; leave it out of the selection";
            return Some((Code::NotApplicable, import.statement, message.to_owned()));
        }
        let exports = self.variables.all.iter().find(|it| it.name == "__all__")?.change?;
        let message = "tools read `__all__` only at the top level; leave it out of the selection";
        Some((Code::NameIsBehavior, exports, message.to_owned()))
    }

    fn needs_class_body(&self) -> Option<Hazard> {
        if self.selected.frame_kind() != ScopeKind::Class {
            return None;
        }
        let mut member = self.survey.annotated.first().map(|it| it.range);
        walk_frame(self.selected.roots(), &mut |node| {
            member =
                member.or((node.is_stmt_function_def() || node.is_stmt_class_def()).then(|| node.range()));
        });
        let (scopes, variables) = (&self.module.scopes, &self.variables.all);
        // A comprehension or a lambda does not see the class's variables, but would see the function's.
        let needs_class = |it: &&Occurrence| {
            let is_hidden = variables
                .iter()
                .any(|used| used.name == self.module.text(it) && scopes.symbol(it.symbol).scope < used.owner);
            is_hidden || matches!(self.module.text(it), "__module__" | "__qualname__" | "__annotations__")
        };
        let name = scopes.occurrences_in(self.selected.range).iter().find(needs_class).map(Ranged::range);
        let at = member.or(name).or(self.needs_temporaries().then_some(self.selected.range))?;
        let message =
            "this only works in the class body itself; select code inside a method, or move methods";
        Some((Code::NotApplicable, at, format!("{message} {}", Remedy::BY_SPLITTING_THE_CLASS)))
    }

    fn sees_variables_by_name(&self) -> Option<Hazard> {
        let frame = flow::node_of(self.module, self.selected.frame);
        let mut outside = None;
        let body = nodes::blocks(frame).into_iter().flatten().map(AnyNodeRef::from);
        walk_frame(body.collect(), &mut |node| {
            if let AnyNodeRef::ExprCall(call) = node
                && !self.selected.holds(call)
                && flow::reads_variables_by_name(self.program, self.module, call)
            {
                outside = Some(call.range());
            }
        });
        let is_function = !matches!(self.selected.frame_kind(), ScopeKind::Module | ScopeKind::Class);
        let is_nested = self.home.scope != ScopeId::MODULE && self.home.method.is_none();
        let is_unseen =
            self.variables.all.iter().any(|it| it.is_input() && self.home.sees(&self.selected, it.owner));
        // What `exec` assigns lives on in the frame's dictionary.
        let runs_code = outside.is_some() && nodes::names_any(frame, &["exec"]);
        let inside = self.survey.reflection.filter(|_| !is_function || is_nested || is_unseen || runs_code);
        let gains_names = self.home.scope == self.selected.frame || self.needs_temporaries();
        let at = inside.or(outside.filter(|_| is_function && gains_names))?;
        let message = format!(
            "`{}` looks variables up by name, and would find others after the extraction; give it an explicit namespace",
            self.module.text(at)
        );
        Some((Code::NameIsBehavior, at, message))
    }

    /// A query finds its variables in the frame that calls it, so they have to be passed.
    fn hides_queried_variable(&self) -> Option<Hazard> {
        let is_hidden = |symbol| {
            self.variables.all.iter().any(|it| {
                it.symbol == symbol
                    && it.owner != ScopeId::MODULE
                    && (it.is_shared() || self.home.sees(&self.selected, it.owner))
            })
        };
        let &(symbol, at) = self.survey.queried.iter().find(|(symbol, _)| is_hidden(*symbol))?;
        let message = format!(
            "this query would not find `{}` in the new function; select more or less",
            self.module.scopes.name(symbol)
        );
        Some((Code::NameIsBehavior, at, message))
    }

    fn sees_frames(&self) -> Option<Hazard> {
        let (program, module) = (self.program, self.module);
        let call = self.survey.calls.iter().find(|call| {
            let looks_further =
                stack_level(program, module, call).is_some_and(|(level, _)| integer(level) != Some(0));
            inspects_stack(program, module, call) && !looks_further || self.callee_inspects_stack(call)
        })?;
        let message = "this call looks at the call stack, where it would find the new function; leave it out of the selection";
        Some((Code::NameIsBehavior, call.range(), message.to_owned()))
    }

    fn callee_inspects_stack(&self, call: &ast::ExprCall) -> bool {
        let Some(Meaning::Variable(callee)) = self.program.meaning_of(self.module, &call.func) else {
            return false;
        };
        let mut definitions = callee.bindings().filter_map(|it| callee.module.tree().path_to(it.range).pop());
        definitions.any(|definition| {
            let mut inspects = false;
            let body = definition.as_stmt_function_def().map_or(&[][..], |it| &it.body);
            nodes::walk_own_code(body, &mut |node| {
                inspects |=
                    node.as_expr_call().is_some_and(|it| inspects_stack(self.program, callee.module, it));
            });
            // One that only walks up to the first foreign frame finds the same one.
            inspects
                && (!nodes::contains(definition, |it| it.is_stmt_while())
                    || nodes::names_any(definition, &["f_locals"]))
        })
    }

    /// An asynchronous generator has no `yield from`: a loop hands on values, and nothing else.
    fn cannot_delegate(&self) -> Option<Hazard> {
        if !self.survey.yields_asynchronously {
            return None;
        }
        let is_plain = |at: &TextRange| {
            let path = self.module.tree().path_to(*at);
            let mut inside = path.iter().filter(|node| self.selected.holds(node));
            matches!(path[..], [.., AnyNodeRef::StmtExpr(_), _])
                && !inside.any(|it| it.is_stmt_try() || it.is_stmt_with())
        };
        if let Some(&at) = self.survey.yields.iter().find(|it| !is_plain(it)) {
            let message = "an asynchronous generator cannot pass a sent value or an exception on to another; leave this `yield` out of the selection";
            return Some((Code::ControlFlow, at, message.to_owned()));
        }
        let (_, jump) = self.survey.jumps.first().filter(|_| self.relay.signal != Signal::None)?;
        let message = "an asynchronous generator cannot tell its caller to jump; leave this or the `yield` out of the selection";
        Some((Code::ControlFlow, jump.range(), message.to_owned()))
    }

    /// `StopIteration` turns into `RuntimeError` when it leaves a generator or a coroutine, and
    /// `GeneratorExit` is raised again in a generator that delegates.
    fn loses_exception(&self) -> Option<Hazard> {
        if !self.survey.suspends() {
            return None;
        }
        let (module, code) = (self.module, self.module.text(self.selected.range));
        let catches = |caught: TextRange| {
            let names = |words: &[&str]| {
                caught.is_empty() || words.iter().any(|it| mentions(module.text(caught), it))
            };
            !caught.is_empty() && names(&["StopIteration"])
                || self.survey.yields_asynchronously && names(&["StopAsyncIteration"]) && !caught.is_empty()
                || ["next", "StopIteration"].iter().any(|it| mentions(code, it))
                    && names(&["Exception", "BaseException"])
        };
        let mut catchers = self.selected.enclosing().flat_map(|node| match node {
            AnyNodeRef::StmtTry(it)
                if range_of(&it.body).is_some_and(|it| it.contains_range(self.selected.range)) =>
            {
                it.handlers.iter().map(caught_type).collect()
            }
            AnyNodeRef::StmtWith(it) => it.items.iter().map(Ranged::range).collect(),
            _ => Vec::new(),
        });
        if let Some(at) = catchers.find(|&it| catches(it)) {
            let message = "a `StopIteration` from the selection would become a `RuntimeError` before this could catch it; select the whole statement";
            return Some((Code::ControlFlow, at, message.to_owned()));
        }
        let mut closing = None;
        walk_frame(self.selected.roots(), &mut |node| {
            if let AnyNodeRef::ExceptHandlerExceptHandler(it) = node
                && it.type_.as_deref().is_some_and(|it| mentions(module.text(it), "GeneratorExit"))
                && !it.body.last().is_some_and(|last| last.is_raise_stmt() || last.is_return_stmt())
                && self.selected.implied_jump().is_none()
            {
                closing = Some(it.range);
            }
        });
        let message = "after this handler the host would be closed rather than go on; select up to the end of the function";
        Some((Code::ControlFlow, closing?, message.to_owned()))
    }
}

/// Empty for a bare `except`.
fn caught_type(ast::ExceptHandler::ExceptHandler(handler): &ast::ExceptHandler) -> TextRange {
    handler.type_.as_deref().map_or(TextRange::empty(handler.start()), Ranged::range)
}

/// The argument that counts frames, and the count that stands for the calling frame itself.
fn stack_level<'a>(program: &Program, module: &Module, call: &'a ast::ExprCall) -> Option<(&'a Expr, u8)> {
    let arguments = &call.arguments;
    match program.library_name(module, &call.func).as_deref() {
        Some("warnings.warn") => Some((arguments.find_argument_value("stacklevel", 2)?, 1)),
        Some("sys._getframe") => Some((arguments.find_positional(0)?, 0)),
        _ => Some((&arguments.find_keyword("stacklevel")?.value, 1)),
    }
}

fn integer(expression: &Expr) -> Option<u8> {
    expression.as_number_literal_expr()?.value.as_int()?.as_u8()
}
