//! A return type is written if every path gives it, every override keeps to it, and nothing acts on it.

use ruff_python_ast::{self as ast, PythonVersion};

use crate::atoms::Offer;
use crate::atoms::python::{Context, Cursor};
use crate::plan::AddTypeHints;
use crate::python::Module;
use crate::python::imports::load_order::defers_annotations;
use crate::python::references::Subject;
use crate::python::results::{Certain, Composite, Results, is_placeholder};
use crate::python::syntax::nodes;
use crate::python::types::{Class, Function, SourceClass, Types};
use crate::report::{Code, Refusal};
use crate::text::{Ranged, TextRange};

/// Words by which a decorator or a metaclass reads annotations.
const READING: [&str; 7] = [
    "__annotations__",
    "get_annotations",
    "get_type_hints",
    "getfullargspec",
    "return_annotation",
    "signature",
    "singledispatch",
];

/// An author would give a wider union a name.
const WIDEST_UNION: usize = 3;

/// Why a function gets no annotation, to follow its name in a sentence.
type Obstacle = &'static str;

pub(in crate::atoms) fn apply(cx: &mut Context<'_>, step: &AddTypeHints) -> Result<(), Refusal> {
    let module = cx.module(&step.target_file)?;
    match &step.function_name {
        Some(name) => {
            let subject = cx.subject(module, name, step.line, step.column)?;
            annotate_one(cx, module, &subject)
        }
        None => annotate_all(cx, module),
    }
}

pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let Some(name) = unannotated_at(cursor.module, cursor.range) else { return Vec::new() };
    super::offers_for(cursor.file(), cursor.module.text(name), cursor.line_and_column(name.start()))
}

fn annotate_all<'p>(cx: &mut Context<'p>, module: &'p Module) -> Result<(), Refusal> {
    let mut functions = Vec::new();
    nodes::walk(module.tree().root(), &mut |node| {
        functions.extend(node.stmt_function_def().map(|node| Function { module, node }));
        !node.is_expression()
    });
    annotate(cx, &functions).map_err(|_| {
        let message = format!(
            "no function in {} lacks a return type that is certain; annotate the others by hand",
            module.path()
        );
        Refusal::new(Code::NotApplicable, message)
    })
}

fn annotate_one<'p>(cx: &mut Context<'p>, module: &'p Module, subject: &Subject<'p>) -> Result<(), Refusal> {
    let variable = subject.variable().filter(|it| it.module == module);
    let functions: Vec<_> = variable.into_iter().flat_map(Function::all_of).collect();
    annotate(cx, &functions).map_err(|obstacle| {
        let message = format!(
            "`{}` {obstacle}, so no return type is added; write one by hand if it needs one",
            subject.name()
        );
        Refusal::new(Code::NotApplicable, message).at(subject.place(&cx.types))
    })
}

/// The name of the function whose header `range` is on, if it may turn out to have a certain return type.
fn unannotated_at(module: &Module, range: TextRange) -> Option<TextRange> {
    let function = Function::around(module, range)?;
    let header = function.node.name.range.cover(function.node.parameters.range);
    (header.contains_range(range) && require_candidate(function).is_ok()).then_some(function.node.name.range)
}

/// Fails if none of the functions gets an annotation.
fn annotate<'p>(cx: &mut Context<'p>, functions: &[Function<'p>]) -> Result<(), Obstacle> {
    let results = Results::new(&cx.types);
    let annotations: Vec<_> = functions.iter().map(|&it| annotation(&cx.types, &results, it)).collect();
    if annotations.iter().all(Result::is_err) {
        return Err(annotations
            .into_iter()
            .find_map(Result::err)
            .unwrap_or("is not a function of this file"));
    }
    for (function, annotation) in functions.iter().zip(annotations) {
        if let Ok(annotation) = annotation {
            cx.draft.change.insert(
                &function.module.source,
                function.node.parameters.end(),
                format!(" -> {annotation}"),
            );
        }
    }
    Ok(())
}

fn annotation<'p>(
    types: &Types<'p>,
    results: &Results<'_, 'p>,
    function: Function<'p>,
) -> Result<String, Obstacle> {
    require_candidate(function)?;
    if !function.node.decorator_list.iter().all(|it| ignores_annotations(types, function.module, it)) {
        return Err("has a decorator that may act on its annotations");
    }
    let all = results
        .of(function)
        .map(|class| vec![Composite { class, items: Vec::new() }])
        .or_else(|| results.alternatives(function));
    let all =
        all.filter(|all| all.len() <= WIDEST_UNION).ok_or("does not return a certain type on every path")?;
    let only = Some(all[0].class).filter(|_| all.len() == 1 && all[0].items.is_empty());
    let suits = |owner| match only {
        Some(result) => suits_relatives(types, results, function, owner, result),
        None => {
            types.definers(owner, function.name()).len() == 1
                && types
                    .subclasses(owner)
                    .iter()
                    .all(|&below| types.definers(below, function.name()).len() == 1)
        }
    };
    if let Some(owner) = function.owner() {
        if types.hierarchy(owner).is_protocol() {
            return Err("only describes a protocol");
        } else if types.hooks(owner).iter().any(|it| it.uses(&["return_annotation", "signature"])) {
            return Err("is in a class whose decorator or metaclass may act on its annotations");
        } else if function.name() != "__init__" && !suits(owner) {
            return Err("overrides, or is overridden by, something that may give another type");
        }
    }
    let version = types.program.environment().version;
    let mut is_ready = (all.len() == 1 || version >= PythonVersion::PY310)
        && (version >= PythonVersion::PY39 || all.iter().all(|own| own.items.is_empty()));
    let parts =
        all.iter().map(|own| spelled(types, function, own, &mut is_ready)).collect::<Option<Vec<_>>>();
    let text = parts.ok_or("returns a type whose name means something else here")?.join(" | ");
    Ok(if is_ready || defers_annotations(function.module) {
        text
    } else {
        crate::rewrite::python::definitions::quoted(function.module, &text)
    })
}

/// What can be told from the function's own text.
fn require_candidate(function: Function<'_>) -> Result<(), Obstacle> {
    let Function { module, node } = function;
    let header_end =
        TextRange::new(node.parameters.end(), node.body.first().map_or(node.end(), Ranged::start));
    let has_type_comment = module.text(header_end).contains("# type: (");
    if node.returns.is_some() || has_type_comment {
        Err("has a return type already")
    } else if module.is_stub() || is_placeholder(node) {
        Err("is a placeholder, whose body says nothing of its result")
    } else if nodes::is_generator(node) {
        Err("is a generator")
    } else if module.scopes.damage_at(node.range).is_some() {
        Err("does not parse")
    } else {
        Ok(())
    }
}

fn ignores_annotations<'p>(types: &Types<'p>, module: &'p Module, decorator: &'p ast::Decorator) -> bool {
    let callee = nodes::decorator_callee(decorator);
    let library = types.program.library_name(module, callee).unwrap_or_default();
    if nodes::last_name(callee).is_some_and(|it| it.starts_with("singledispatch") || it == "no_type_check") {
        return false;
    }
    types.is_transparent(module, decorator)
        || types
            .program
            .environment()
            .libraries
            .find(&library)
            .is_some_and(|model| model.wraps || model.transparent && !model.registers)
        || types.hook(module, callee).is_none_or(|it| !it.is_opaque() && !it.uses(&READING))
}

/// Whether each override gives `result` too, and no overridden method promises something else.
fn suits_relatives<'p>(
    types: &Types<'p>,
    results: &Results<'_, 'p>,
    method: Function<'p>,
    owner: SourceClass<'p>,
    result: Certain<'p>,
) -> bool {
    let Some(name) = method.variable().map(|it| it.name()) else { return false };
    let definitions =
        |class: SourceClass<'p>| class.member_variable(name).into_iter().flat_map(Function::all_of);
    let is_setter = |it: &Function<'p>| nodes::has_decorator(&it.node.decorator_list, &["setter", "deleter"]);
    let is_like = |it: &Function<'p>| is_setter(it) == is_setter(&method);
    let promised = |it: Function<'p>| {
        it.node.returns.as_deref().map(|returns| it.module.text(returns).trim_matches(['"', '\'']))
    };
    let keeps_to_it = |it: Function<'p>| match promised(it) {
        Some(promise) => promise == result.name(),
        None => {
            !nodes::is_generator(it.node)
                && it.node.is_async == method.node.is_async
                && (results.of(it) == Some(result) || results.never_returns(it))
        }
    };
    let allows_it = |promise: &str| {
        matches!(promise, "object" | "Any") || promise.split('|').any(|it| it.trim() == result.name())
    };
    // A subclass may take its override from another base.
    let subclasses = types.subclasses(owner);
    let mut below = subclasses
        .iter()
        .flat_map(|&it| types.definers(it, name).into_iter().take_while(|&it| it != owner.into()));
    let above = types.definers(owner, name).into_iter().skip(1).filter_map(Class::source);
    let is_fit = |class: SourceClass<'p>| {
        definitions(class).next().is_some() && definitions(class).filter(is_like).all(keeps_to_it)
    };
    below.all(|it| it.source().is_some_and(is_fit))
        && above.flat_map(definitions).filter(is_like).filter_map(promised).all(allows_it)
}

/// The type, if its names mean it in the header. Clears `is_ready` if it cannot be evaluated there.
fn spelled<'p>(
    types: &Types<'p>,
    function: Function<'p>,
    result: &Composite<'p>,
    is_ready: &mut bool,
) -> Option<String> {
    let (Function { module, node }, name) = (function, result.class.name());
    let scopes = &module.scopes;
    let in_sight = scopes
        .lookup(&module.source, scopes.occurrence_at(node.name.start())?.scope, name)
        .filter(|&it| scopes.is_bound(it));
    if node.type_params.iter().flat_map(|it| it.iter()).any(|it| it.name().as_str() == name) {
        return None;
    }
    match result.class {
        Certain::Instance(class) => {
            class.variable().filter(|it| it.module == module && Some(it.id) == in_sight)?;
            *is_ready &= class.node.end() <= node.start();
        }
        Certain::Builtin(_) => (name == "None"
            || in_sight.is_none() && types.program.star_imported(module, name, &mut Vec::new()).is_none())
        .then_some(())?,
    }
    let items = result
        .items
        .iter()
        .map(|item| spelled(types, function, item, is_ready))
        .collect::<Option<Vec<_>>>()?;
    Some(if items.is_empty() { name.to_owned() } else { format!("{name}[{}]", items.join(", ")) })
}
