//! A default is evaluated once, so one that is no constant stays in its place, behind a test for `None`.

use ruff_python_ast::{AnyNodeRef, Expr, OperatorPrecedence, PythonVersion};

use crate::atoms::change_signature::SUPPLIED;
use crate::atoms::change_signature::python::{Passed, Supplier};
use crate::atoms::python::{Context, Cursor};
use crate::atoms::{Offer, change_signature};
use crate::plan;
use crate::plan::IntroduceParameter;
use crate::python::Module;
use crate::python::effects::{Effects, Handlers, LeadUp};
use crate::python::imports::Importer;
use crate::python::modules::Variable;
use crate::python::results::{Certain, Results};
use crate::python::scopes::{Binder, Occurrence, Role, ScopeId};
use crate::python::signature::{Kind, Signature};
use crate::python::syntax::nodes::MethodKind;
use crate::python::syntax::{layout, nodes, precedence};
use crate::python::types::Function;
use crate::report::{Code, Refusal};
use crate::rewrite::Piece;
use crate::rewrite::python::list_edits::Edits;
use crate::rewrite::python::naming::Names;
use crate::rewrite::python::sink::{Use, Value};
use crate::rewrite::python::transplant::Transplant;
use crate::rewrite::python::{definitions, hoist, naming, patches, refusal};
use crate::text::{Ranged, Snippet, TextRange};

const ADVICE: &str = "make it the default instead";

struct Introduced<'p> {
    function: Function<'p>,
    value: &'p Expr,
    /// Where it reads the function's own parameters.
    own: Vec<&'p Occurrence>,
    /// Whether the default is `None`, and the expression stays.
    stays: bool,
    /// Whether no argument of a call could change its value.
    is_steady: bool,
    annotation: Option<String>,
}

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &IntroduceParameter) -> Result<(), Refusal> {
    let ((module, range), name) = (super::selected(cx, step)?, step.parameter_name.as_str());
    let (function, value) = selected(module, range).ok_or_else(|| super::no_value(module.place(range)))?;
    let names = module.scopes.occurrences_in(value.range());
    let is_bound_earlier = |name: &Occurrence| {
        module
            .scopes
            .bindings(name.symbol)
            .all(|binding| binding.start() < definitions::top_statement(module, range).start())
    };
    let stays = step.as_default
        && !(change_signature::python::is_constant(cx, module, value) && names.iter().all(is_bound_earlier));
    let effects = Effects::new(&cx.types);
    let is_steady = Some(effects.of(module, value))
        .is_some_and(|own| own.may_be_skipped() && effects.changeable(&own).is_none());
    drop(effects);
    let mut introduced = Introduced {
        is_steady,
        function,
        value,
        own: Vec::new(),
        stays,
        annotation: annotation(cx, function, value, stays),
    };
    if !step.as_default {
        introduced.require_movable(cx)?;
    }
    let old = Signature::of(function);
    let mut parameters: Vec<_> = old
        .iter()
        .map(|own| plan::Parameter { name: own.name.clone(), ..plan::Parameter::default() })
        .collect();
    let position = match step.as_default {
        true => old.iter().position(|own| own.kind == Kind::Keywords),
        false => old.iter().position(|own| own.default.is_some() || own.kind >= Kind::Rest),
    };
    let (supplied, r#type) = (Some(SUPPLIED.to_owned()), Some(SUPPLIED.to_owned()));
    let (value_of_calls, default) = if step.as_default { (None, supplied) } else { (supplied, None) };
    parameters.insert(
        position.unwrap_or(parameters.len()),
        plan::Parameter {
            name: name.to_owned(),
            value: value_of_calls,
            default,
            r#type,
            ..plan::Parameter::default()
        },
    );
    let (mut edits, mut importer) = (Edits::default(), Importer::new(cx.program));
    let changed = change_signature::python::change(
        cx,
        (&mut edits, &mut importer),
        function,
        &parameters,
        &introduced,
    )?;
    let is_shared = changed
        .iter()
        .any(|(other, _)| *other != function && !other.module.is_stub() && !nodes::is_overload(other.node));
    if is_shared && !step.as_default && !Effects::new(&cx.types).of(module, value).may_be_skipped() {
        refusal(
            Code::RepeatedEffect,
            module,
            value,
            format!("would also run for calls that reach an override; {ADVICE}"),
        )
        .unless_accepted()?;
    }
    let code = match stays {
        true => precedence::as_operand(module.copy(value), OperatorPrecedence::Or)
            .then(format!(" if {name} is None else {name}")),
        false => name.into(),
    };
    let (range, code) = precedence::fit(module, value.range(), code, cx.program.environment().version)?;
    edits.replace(module, range, code);
    edits.write(cx)?;
    importer.write(&mut cx.draft.change)
}

pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let module = cursor.module;
    let is_global = |name: &Occurrence| module.scopes.symbol(name.symbol).scope == ScopeId::MODULE;
    let found = selected(module, cursor.range).filter(|(_, value)| {
        module.scopes.occurrences_in(value.range()).iter().all(is_global)
            && !nodes::contains(*value, |part| part.is_expr_call())
    });
    Vec::from_iter(found.map(|(_, value)| {
        super::offer(cursor, Names::at(module, cursor.range).fresh(&naming::describing(value).to_lowercase()))
    }))
}

fn selected(module: &Module, range: TextRange) -> Option<(Function<'_>, &Expr)> {
    let value = precedence::expression_at(module, range)
        .filter(|value| hoist::is_value(value) && !hoist::is_target(value))?;
    let path = module.tree().path_to_expression(value.range());
    let function = Function::around(module, range)
        .filter(|function| function.node.body.first().is_some_and(|first| first.start() <= range.start()))?;
    let is_code = !path.iter().any(|node| node.is_pattern())
        && definitions::annotation_around(module, range).is_none()
        && nodes::docstring(&function.node.body).is_none_or(|text| text.range != value.range());
    is_code.then_some((function, value))
}

/// For a function that has annotations, where the type is sure and built in.
fn annotation<'p>(
    cx: &Context<'p>,
    function: Function<'p>,
    value: &'p Expr,
    or_none: bool,
) -> Option<String> {
    let Certain::Builtin(name) = Results::new(&cx.types)
        .expression(function.module, value)
        .filter(|_| definitions::is_annotated(function.node))?
    else {
        return None;
    };
    let joins_types = cx.program.environment().version >= PythonVersion::PY310;
    (name != "None" && (joins_types || !or_none))
        .then(|| if or_none { format!("{name} | None") } else { name.to_owned() })
}

impl<'p> Introduced<'p> {
    fn require_movable(&mut self, cx: &Context<'p>) -> Result<(), Refusal> {
        let (Function { module, node }, range) = (self.function, self.value.range());
        for name in module.scopes.occurrences_in(range) {
            let variable = Variable { module, id: name.symbol };
            let is_parameter = Some(variable.scope()) == self.function.scope()
                && variable
                    .occurrences()
                    .all(|mention| matches!(mention.role, Role::Read | Role::Bind(Binder::Parameter)))
                && node
                    .parameters
                    .iter_non_variadic_params()
                    .any(|own| own.name().as_str() == variable.name());
            let home = module.scopes.scope(variable.scope()).range;
            if is_parameter {
                self.own.push(name);
            } else if variable.scope() != ScopeId::MODULE
                && node.range.contains_range(home)
                && !range.contains_range(home)
            {
                return Err(refusal(
                    Code::UnboundName,
                    module,
                    name,
                    format!("has its value only inside the function; {ADVICE}"),
                ));
            }
        }
        let is_tied = |part: AnyNodeRef<'_>| {
            part.is_expr_await()
                || part.is_expr_yield()
                || part.is_expr_yield_from()
                || part
                    .expr_name()
                    .is_some_and(|name| matches!(name.id.as_str(), "super" | "__class__" | "locals"))
        };
        if let Some(tie) = nodes::find(self.value, is_tied) {
            return Err(refusal(
                Code::ControlFlow,
                module,
                tie.range(),
                format!("works only inside the function; {ADVICE}"),
            ));
        }
        let (effects, path) = (Effects::new(&cx.types), module.tree().path_to_expression(range));
        let (value, lead) = (
            Value::of(&effects, module, self.value),
            LeadUp::in_block(&node.body, &path).ok_or_else(|| super::no_value(module.place(range)))?,
        );
        let runs_later = node.is_async
            || nodes::is_generator(node)
            || !node.decorator_list.iter().all(|decorator| {
                matches!(module.text(&decorator.expression), "staticmethod" | "classmethod")
            });
        // A test before it may be just what keeps it from failing.
        let is_shielded = !lead.guards.is_empty()
            || node.body.iter().any(|statement| {
                statement.start() < range.start()
                    && nodes::contains(statement, |inner| {
                        inner.end() <= range.start()
                            && (inner.is_stmt_return() || inner.is_stmt_raise() || inner.is_stmt_assert())
                    })
            });
        let may_fail = value.footprint.failure != crate::analysis::evaluation::Failure::Never
            || !self.own.is_empty() && !self.value.is_name_expr();
        if is_shielded && may_fail
            || runs_later
                && (!value.footprint.may_be_skipped() || effects.changeable(&value.footprint).is_some())
        {
            refusal(
                Code::EvaluationOrder,
                module,
                self.value,
                format!("is not evaluated at once in every call, and may fail or differ there; {ADVICE}"),
            )
            .unless_accepted()?;
        }
        value.sink(&effects, &[Use { module, path, lead }], ADVICE)
    }

    /// The expression for the code at `at`, with `given` in the place of the function's parameters.
    fn spelled(
        &self,
        importer: &mut Importer<'p>,
        module: &'p Module,
        at: TextRange,
        given: Vec<(TextRange, Snippet)>,
    ) -> Result<String, Refusal> {
        let (home, range, mut edits) = (self.function.module, self.value.range(), given);
        let transplant = Transplant { home, module, at };
        transplant.require_same_mangling(range)?;
        for name in home
            .scopes
            .occurrences_in(range)
            .iter()
            .filter(|name| !self.own.iter().any(|own| own.range == name.range))
        {
            let scope = home.scopes.symbol(name.symbol).scope;
            if scope == ScopeId::MODULE || !range.contains_range(home.scopes.scope(scope).range) {
                edits.extend(transplant.name(importer, name)?);
            }
        }
        edits.extend(layout::joining_lines(home, range));
        Ok(precedence::as_operand(home.copy_with(range, edits), OperatorPrecedence::Lambda).to_string())
    }
}

impl<'p> Supplier<'p> for Introduced<'p> {
    fn is_alike_everywhere(&self) -> bool {
        self.own.is_empty() && self.is_steady || self.stays
    }

    fn value(
        &self,
        importer: &mut Importer<'p>,
        module: &'p Module,
        at: TextRange,
    ) -> Result<Option<String>, Refusal> {
        self.is_alike_everywhere().then(|| self.spelled(importer, module, at, Vec::new())).transpose()
    }

    fn default(&self, importer: &mut Importer<'p>, function: Function<'p>) -> Result<String, Refusal> {
        if self.stays {
            Ok("None".to_owned())
        } else {
            self.spelled(importer, function.module, function.node.name.range, Vec::new())
        }
    }

    fn annotation(&self, _: &mut Importer<'p>, function: Function<'p>) -> Result<Option<String>, Refusal> {
        Ok(self.annotation.clone().filter(|_| definitions::is_annotated(function.node)))
    }

    fn argument(
        &self,
        cx: &Context<'p>,
        importer: &mut Importer<'p>,
        passed: &Passed<'_, 'p>,
    ) -> Result<Vec<Piece>, Refusal> {
        let (home, module, call) = (self.function.module, passed.call.module, passed.call.node);
        let (effects, mut given) = (Effects::without_misses(&cx.types), Vec::new());
        let mut footprint = effects.of(home, self.value);
        for name in &self.own {
            let spelled = home.text(*name);
            let argument = match (
                self.function.receiver().filter(|first| first.name.as_str() == spelled),
                passed.call.bound,
            ) {
                (Some(_), true) => call.func.as_attribute_expr().map(|method| &*method.value).filter(|_| {
                    MethodKind::of(self.function.node) == MethodKind::Instance
                        && self.function.name() != "__init__"
                }),
                (Some(_), false) => call.arguments.args.first(),
                (None, _) => passed
                    .arguments
                    .iter()
                    .find(|(own, _)| *own == spelled)
                    .map(|(_, argument)| argument.value()),
            };
            let default = self
                .function
                .node
                .parameters
                .find(spelled)
                .and_then(|own| own.default())
                .filter(|default| !passed.is_open && default.is_literal_expr());
            let code = match (argument, default) {
                (Some(value), _) if nodes::dotted_name(value).is_some() || value.is_literal_expr() => {
                    let own = effects.of(module, value);
                    footprint.add(&own);
                    own.may_be_skipped().then(|| module.text(value))
                }
                (None, Some(default)) => Some(home.text(default)),
                _ => None,
            };
            let code = code.filter(|code| {
                !code.contains(['\n', '\r'])
                    && (!code.contains(['"', '\''])
                        || !nodes::contains(self.value, |part| part.is_expr_f_string()))
            });
            let is_inner = home.scopes.scope_at(name.range) != home.scopes.scope_at(self.value.range());
            let code =
                code.filter(|_| !is_inner).ok_or_else(|| super::unrepeatable(spelled, module.place(call)))?;
            let is_receiver = home.source.text()[name.end().to_usize()..].starts_with('.');
            given.push((
                name.range,
                if is_receiver { patches::as_receiver(code.into()) } else { code.into() },
            ));
        }
        let handlers = Handlers::around(module, call.range());
        let values = call.arguments.iter_source_order().map(|argument| argument.value());
        if let Some(other) = values
            .into_iter()
            .find(|&value| effects.hazard(&effects.of(module, value), &footprint, handlers).is_some())
        {
            refusal(
                Code::EvaluationOrder,
                module,
                other,
                "and the new argument may affect each other; give this one a variable first",
            )
            .unless_accepted()?;
        }
        Ok(vec![Piece::Text(self.spelled(importer, module, call.range(), given)?)])
    }
}
