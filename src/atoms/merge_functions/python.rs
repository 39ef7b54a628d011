//! Reads of the first function become reads of the second, and keywords take the second's names.

use ruff_python_ast::{self as ast, Expr, Stmt};

use crate::analysis::Rebinding;
use crate::atoms::inline_function::python::Callee;
use crate::atoms::python::Context;
use crate::atoms::remove_dead_code;
use crate::plan::MergeFunctions;
use crate::python::callers::callbacks;
use crate::python::imports::{Importer, users};
use crate::python::modules::Variable;
use crate::python::references::Subject;
use crate::python::signature::{Form, Kind, Signature};
use crate::python::syntax::{layout, nodes};
use crate::python::types::Function;
use crate::python::{likeness, references};
use crate::report::{Code, Refusal};
use crate::rewrite::python::patches::Patches;
use crate::rewrite::python::users::Users;
use crate::rewrite::python::{definitions, refusal};
use crate::text::{Ranged, TextRange};

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &MergeFunctions) -> Result<(), Refusal> {
    let (subject, first, ours) = top_level(cx, &step.target_file, &step.function_name)?;
    let (other, second, theirs) = top_level(cx, &step.into_file, &step.into_name)?;
    let (home, places) =
        (first.module, [first, second].map(|function| function.module.place(&function.node.name)));
    let Some(survivor) = other.variable().filter(|_| {
        first != second && likeness::are_same(cx.program, [(home, ours), (second.module, theirs)])
    }) else {
        return Err(super::unlike(step, places));
    };
    let keeps_state = |value: &&Expr| {
        nodes::contains(*value, |part| {
            part.is_expr_call() || part.is_expr_list() || part.is_expr_dict() || part.is_expr_set()
        })
    };
    if let Some(default) =
        first.node.parameters.iter().filter_map(ast::AnyParameterRef::default).find(keeps_state)
    {
        return Err(refusal(
            Code::NotApplicable,
            home,
            default,
            "is made once for each function, and the two would share it",
        ));
    } else if users::is_patched(cx.program, survivor) {
        cx.ask_unless_it_breaks(
            places[1].clone(),
            "other code replaces this function, and would replace it for its new users too",
        )?;
    }
    let mut importer = Importer::new(cx.program);
    let renamed: Vec<_> = first
        .node
        .parameters
        .iter()
        .zip(second.node.parameters.iter())
        .map(|(old, new)| (old.name().as_str(), new.name().as_str()))
        .collect();
    if step.keep_wrapper {
        write_wrapper(cx, &mut importer, first, survivor, &renamed)?;
        return importer.write(&mut cx.draft.change);
    }
    remove_dead_code::python::require_only_named_uses(cx, &subject)?;
    let users = Users::find(cx, &subject, &places[0])?;
    let is_other_handed_on = !references::calls(&cx.types, second)?.escapes.is_empty();
    let mut patches = Patches::new(cx.program);
    for &(module, range) in users
        .reads
        .iter()
        .filter(|&&(module, range)| module != home || !first.node.range.contains_range(range))
    {
        let is_renamed = |keyword: &str| {
            renamed.iter().any(|&(old, new)| old != new && (keyword == old || keyword == new))
        };
        let is_risky = |form: &Form| {
            matches!(form, Form::Keyword(name) if is_renamed(name))
                || *form == Form::Unpacked && renamed.iter().any(|(old, new)| old != new)
        };
        match definitions::call_of(module, range) {
            Some(call) => {
                for keyword in &call.arguments.keywords {
                    let new = renamed
                        .iter()
                        .find(|&&(old, _)| keyword.arg.as_deref() == Some(old) && first.has_keyword(old));
                    match (&keyword.arg, new) {
                        (Some(name), Some(&(_, new))) => patches.text(module, name.range, new),
                        (name, _)
                            if is_risky(
                                &name.as_ref().map_or(Form::Unpacked, |name| Form::Keyword(name.to_string())),
                            ) =>
                        {
                            cx.ask_unless_it_breaks(
                                module.place(keyword),
                                "these keywords may name a parameter that the other function calls otherwise",
                            )?;
                        }
                        _ => {}
                    }
                }
            }
            None => {
                let is_plain = callbacks::calls_of(&cx.types, module, range, true)
                    .is_some_and(|calls| !calls.iter().flatten().any(is_risky));
                let is_equal = !is_other_handed_on
                    && step.function_name == step.into_name
                    && renamed.iter().all(|(old, new)| old == new);
                if !is_plain
                    && !is_equal
                    && !cx.ask(module.place(range), super::TOLD_APART)
                    && !cx.has_undecided_sites()
                {
                    return Err(refusal(
                        Code::StillUsed,
                        module,
                        range,
                        "needs the function; keep it as a wrapper",
                    ));
                }
            }
        }
        cx.declare(Rebinding::Deliberate { file: module.path().clone(), range });
        let is_same_name = step.function_name == step.into_name
            && module.text(range) == step.into_name
            && module != second.module;
        if !is_same_name {
            patches.expression(module, range, importer.spell(survivor, module, range)?)?;
        } else if module == home || module.scopes.occurrence_at(range.start()).is_some() {
            // The name that goes leaves room for the one that comes.
            let address = importer.address(module, second.module.path(), false)?;
            importer.add(
                module,
                crate::python::imports::Spec::member(address, &step.into_name),
                crate::python::imports::Placement::Top,
            );
        }
    }
    patches.write(&mut cx.draft.change);
    users.forget(&mut importer, &mut cx.draft.change)?;
    layout::remove_statements(&mut cx.draft.change, home, &[first.node.range]);
    importer.write(&mut cx.draft.change)
}

fn top_level<'p>(
    cx: &Context<'p>,
    file: &str,
    name: &str,
) -> Result<(Subject<'p>, Function<'p>, &'p Stmt), Refusal> {
    let subject = cx.subject(cx.module(file)?, name, None, None)?;
    let callee = Callee::of(cx, &subject, name)?;
    let (module, node) = (callee.module, callee.node);
    let statement = module
        .tree()
        .body()
        .iter()
        .find(|statement| statement.range() == node.range)
        .filter(|_| callee.definitions().count() == 1);
    let statement = statement.ok_or_else(|| {
        refusal(Code::NotApplicable, module, &node.name, "is not one plain top-level function")
    })?;
    Ok((subject, Function { module, node }, statement))
}

fn write_wrapper<'p>(
    cx: &mut Context<'p>,
    importer: &mut Importer<'p>,
    function: Function<'p>,
    survivor: Variable<'p>,
    renamed: &[(&str, &str)],
) -> Result<(), Refusal> {
    let Function { module, node } = function;
    let body = &node.body[usize::from(nodes::docstring(&node.body).is_some())..];
    let Some(range) = body
        .iter()
        .map(Ranged::range)
        .reduce(TextRange::cover)
        .filter(|_| !node.is_async || !nodes::is_generator(node))
    else {
        return Err(refusal(
            Code::NotApplicable,
            module,
            &node.name,
            "has no body that a call could stand for",
        ));
    };
    let signature = Signature::of(function);
    let arguments = signature.iter().zip(renamed).map(|(parameter, (own, theirs))| match parameter.kind {
        Kind::Rest => format!("*{own}"),
        Kind::Keywords => format!("**{own}"),
        Kind::KeywordOnly => format!("{theirs}={own}"),
        Kind::PositionalOnly | Kind::Either => (*own).to_owned(),
    });
    let call =
        format!("{}({})", importer.spell(survivor, module, range)?, arguments.collect::<Vec<_>>().join(", "));
    let code = match (node.is_async, nodes::is_generator(node)) {
        (true, _) => format!("return await {call}"),
        (_, true) => format!("return (yield from {call})"),
        _ => format!("return {call}"),
    };
    cx.draft.change.replace(&module.source, layout::with_comments(module, range), code);
    Ok(())
}
