//! Writes the return type that the compiler infers, where that is known and writing it changes no other type.

use oxc_ast::AstKind;
use oxc_ast::ast::{MethodDefinitionKind, PropertyKind};

use crate::analysis::Limit;
use crate::atoms::Offer;
use crate::atoms::typescript::{Context, Cursor};
use crate::plan::AddTypeHints;
use crate::report::{Code, Refusal};
use crate::text::TextRange;
use crate::typescript::callers::name_of;
use crate::typescript::flow::narrowing::{self, FactKind};
use crate::typescript::references::{self, Reach, Subject};
use crate::typescript::syntax::Node;
use crate::typescript::types::{Shape, Type, Types};
use crate::typescript::{Module, Spanned};

/// A result that passes through more constants than this counts as widened.
const MOST_CONSTANTS: Limit = Limit::new(3);

/// Why a function gets no annotation, to follow its name in a sentence.
type Obstacle = &'static str;

pub(in crate::atoms) fn apply(cx: &mut Context<'_>, step: &AddTypeHints) -> Result<(), Refusal> {
    let module = cx.module(&step.target_file)?;
    let all = module.nodes().iter().map(|it| Node::new(module, it.id())).filter(|it| it.is_function());
    let mut functions: Vec<_> = all.filter_map(|it| Some((it, name_of(it)?))).collect();
    let subject =
        step.function_name.as_ref().map(|it| cx.subject(module, it, step.line, step.column)).transpose()?;
    if let Some(subject) = subject {
        let is_named =
            |name: TextRange| Subject::at(cx.program, module, name.start()).is_some_and(|it| it.0 == subject);
        functions.retain(|it| module.text(it.1) == subject.name() && is_named(it.1));
    }
    let mut outcome = Err("is not a function of this file");
    for (function, name) in functions {
        outcome = outcome.or(annotation(&cx.types, function, name).map(|it| write(cx, function, &it)));
    }
    outcome.map_err(|obstacle| match subject {
        Some(subject) => {
            let message = format!(
                "`{}` {obstacle}, so no return type is added; write one by hand if it needs one",
                subject.name()
            );
            Refusal::new(Code::NotApplicable, message).at(subject.place())
        }
        None => {
            let message = format!(
                "no function in {} lacks a return type that is certain; annotate the others by hand",
                module.path()
            );
            Refusal::new(Code::NotApplicable, message)
        }
    })
}

pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let module = cursor.module;
    let around = Node::around(module, cursor.range)
        .upward()
        .take_while(|it| !matches!(it.kind(), AstKind::FunctionBody(_)))
        .flat_map(|it| [Some(it), it.initializer()])
        .flatten();
    let mut headers = around
        .filter(|&it| require_candidate(it).is_ok())
        .filter_map(|it| Some((name_of(it)?, it.header()?.parameters.range())));
    let found = headers.find(|(name, parameters)| name.cover(*parameters).contains_range(cursor.range));
    found.map_or_else(Vec::new, |(name, _)| {
        super::offers_for(cursor.file(), module.text(name), cursor.line_and_column(name.start()))
    })
}

fn require_candidate(function: Node<'_>) -> Result<(), Obstacle> {
    let (holder, header) = (
        function.grouped().parent(),
        function.header().filter(|_| function.is_function()).ok_or("is not a function")?,
    );
    let takes_none = match holder.kind() {
        AstKind::MethodDefinition(it) => {
            matches!(it.kind, MethodDefinitionKind::Constructor | MethodDefinitionKind::Set)
        }
        AstKind::ObjectProperty(it) => it.kind == PropertyKind::Set,
        _ => false,
    };
    Err(match () {
        () if function.module.is_javascript() => "is JavaScript",
        () if header.result.is_some() => "has a return type already",
        () if header.body.is_none() => "has no body",
        () if header.is_generator => "is a generator",
        () if takes_none => "cannot have a return type",
        () if holder.annotation().is_some() => "has the type of its variable",
        () if holder.kind().as_method_definition().is_some_and(|it| !it.decorators.is_empty()) => {
            "has a decorator that may be given its types"
        }
        () if function.module.scopes.damage_at(function.range()).is_some() => "does not parse",
        () => return Ok(()),
    })
}

fn annotation<'p>(types: &Types<'p>, function: Node<'p>, name: TextRange) -> Result<String, Obstacle> {
    require_candidate(function)?;
    let (module, result) = (function.module, types.return_type(function));
    let callable = function.callable().ok_or("is not a function")?;
    let value = if callable.is_async { types.awaited(result) } else { result };
    if types.expected(function).is_some() {
        return Err("has its type from where it stands");
    } else if is_overloaded(function, name) {
        return Err("has overloads");
    } else if types.inferred_predicate(function).is_some()
        || value == Type::BOOLEAN && may_be_predicate(types, function)
    {
        return Err("narrows its argument, which `boolean` would undo");
    } else if callable.results().is_empty()
        && callable.return_statements().next().is_none()
        && callable.body.is_some_and(|it| !types.completes(it))
    {
        return Err("never returns");
    } else if !is_plain(types, value) || !callable.results().into_iter().all(|it| is_evident(types, it)) {
        return Err("does not return one certain type");
    } else if !types.program.config(module).is_on("strictNullChecks")
        && types.alternatives(value).iter().any(|&it| it == Type::NULL || it == Type::UNDEFINED)
    {
        return Err("may return nothing, which without `strictNullChecks` has no certain type");
    } else if types.alternatives(types.without_literals(value)) != types.alternatives(value)
        && is_widened_somewhere(types, module, name)
    {
        return Err("gives literals that a caller relies on being widened");
    }
    let at = callable.parameters.end();
    Ok(types.print(result, module, at).ok_or("returns a type that has no name here")?.text)
}

fn write(cx: &mut Context<'_>, function: Node<'_>, annotation: &str) {
    let (source, Some(header)) = (&function.module.source, function.header()) else { return };
    let parameters = header.parameters.range();
    let is_bare = !source[parameters].starts_with('(');
    if is_bare {
        cx.draft.change.insert(source, parameters.start(), "(");
    }
    cx.draft.change.insert(
        source,
        parameters.end(),
        format!("{}: {annotation}", if is_bare { ")" } else { "" }),
    );
}

fn is_overloaded(function: Node<'_>, name: TextRange) -> bool {
    let (module, holder) = (function.module, function.parent());
    let is_signature = |it: Node<'_>| it.header().is_some_and(|it| it.body.is_none());
    match holder.kind() {
        AstKind::MethodDefinition(_) => holder.parent().children().any(|it| {
            it.member_name().is_some_and(|it| it.0 == module.text(name))
                && it.initializer().is_some_and(is_signature)
        }),
        _ => Node::around(module, name)
            .symbol()
            .is_some_and(|it| it.declared().declarations.iter().any(|it| is_signature(function.to(it.node)))),
    }
}

/// Whether the compiler may find a predicate where we do not: one result, about a parameter that can be narrowed.
fn may_be_predicate<'p>(types: &Types<'p>, function: Node<'p>) -> bool {
    let Some(callable) = function.callable() else { return false };
    let [test] = callable.results()[..] else { return false };
    callable.binders().iter().filter_map(|it| it.variable()).any(|parameter| {
        let is_fixed =
            matches!(types.resolve(types.of_symbol(parameter)), Type::STRING | Type::NUMBER | Type::BIGINT);
        let is_tested = |it: Node<'p>| {
            it.grouped().accessed().is_none() || types.alternatives(types.of_symbol(parameter)).len() > 1
        };
        !is_fixed && parameter.uses().any(|it| test.holds(it) && is_tested(it))
    })
}

/// Whether the type is made of primitives, literals and named types alone.
fn is_plain(types: &Types<'_>, ty: Type) -> bool {
    match types.shape(ty) {
        Shape::Union(_) | Shape::Instance(..) | Shape::Alias(..) => {
            types.constituents(ty).into_iter().all(|it| is_plain(types, it))
        }
        Shape::Void | Shape::Undefined | Shape::Null | Shape::Parameter(_) => true,
        Shape::Template(..) | Shape::Symbol => false,
        _ => types.is_primitive(ty),
    }
}

/// Whether the value's type follows from what is written, with no type argument inferred along the way.
fn is_evident<'p>(types: &Types<'p>, value: Node<'p>) -> bool {
    let value = value.bare();
    let is_simple =
        |ty: Type| types.alternatives(ty).iter().all(|&it| types.is_primitive(it) || it.is_nullish());
    let is_open = |ty: Type| types.is_generic(types.resolve(ty)) && types.may_be_nullish(ty);
    match value.kind() {
        // A test leaves the compiler with something like `T & ({} | null)`.
        _ if is_open(types.of_node(value))
            && narrowing::facts(types, value).iter().any(|it| it.kind != FactKind::Assigned) =>
        {
            false
        }
        AstKind::ConditionalExpression(it) => {
            is_evident(types, value.of(&it.consequent)) && is_evident(types, value.of(&it.alternate))
        }
        AstKind::LogicalExpression(it) => {
            is_evident(types, value.of(&it.left)) && is_evident(types, value.of(&it.right))
        }
        AstKind::AwaitExpression(it) => is_evident(types, value.of(&it.argument)),
        AstKind::ChainExpression(it) => is_evident(types, value.to(it.expression.node_id())),
        AstKind::TSNonNullExpression(it) => is_evident(types, value.of(&it.expression)),
        AstKind::ArrayExpression(_) | AstKind::ObjectExpression(_) => false,
        _ if value.callee().is_some() => types.called_signature(value).is_some_and(|it| {
            let is_written = value.kind().as_new_expression().is_some()
                || it.node.header().is_some_and(|it| it.result.is_some())
                || is_simple(types.result(&it));
            is_written && (it.type_parameters.is_empty() || is_simple(types.result(&it)))
        }),
        _ if let Some(access) = value.access() => is_evident(types, access.object),
        _ => match value.symbol().and_then(|it| it.binder()).filter(|it| it.annotation.is_none()) {
            Some(binder) => binder.value.is_some_and(|it| it.end() <= value.start() && is_evident(types, it)),
            None => true,
        },
    }
}

/// A written literal type stays exact in a `let`, a property or an array, where an inferred one would widen.
fn is_widened_somewhere<'p>(types: &Types<'p>, module: &'p Module, name: TextRange) -> bool {
    let found = Subject::at(types.program, module, name.start())
        .and_then(|it| references::of_subject(types.program, it.0, Reach::ThroughAliases).ok());
    let Some(found) = found else { return true };
    found.sites.iter().filter(|it| it.module != module || it.range != name).any(|site| {
        let word = Node::around(site.module, site.range);
        let reference =
            if word.parent().access().is_some_and(|it| it.key == word) { word.parent() } else { word };
        reference.is_expression()
            && !reference.is_in_type()
            && reference.parent().kind().as_export_specifier().is_none()
            && may_widen(types, reference.called().unwrap_or(reference), MOST_CONSTANTS.get())
    })
}

fn may_widen<'p>(types: &Types<'p>, value: Node<'p>, hops: usize) -> bool {
    let holder = value.parent();
    match holder.kind() {
        _ if types.expected(value).is_some_and(|it| types.variables(it).is_empty()) => false,
        AstKind::ParenthesizedExpression(_)
        | AstKind::AwaitExpression(_)
        | AstKind::ChainExpression(_)
        | AstKind::LogicalExpression(_)
        | AstKind::ConditionalExpression(_) => may_widen(types, holder, hops),
        AstKind::VariableDeclarator(_) => {
            match holder.binder().and_then(|it| it.variable()).filter(|it| !it.is_reassigned() && hops > 0) {
                Some(variable) => {
                    variable.declared().is_exported()
                        || variable.uses().any(|it| may_widen(types, it, hops - 1))
                }
                None => true,
            }
        }
        AstKind::ExpressionStatement(_)
        | AstKind::BinaryExpression(_)
        | AstKind::UnaryExpression(_)
        | AstKind::TemplateLiteral(_)
        | AstKind::IfStatement(_)
        | AstKind::SwitchStatement(_)
        | AstKind::JSXExpressionContainer(_)
        | AstKind::ComputedMemberExpression(_) => false,
        _ => value.accessed().is_none_or(|it| it.name == Some("then")),
    }
}
