//! The alias is a plain assignment, which code that reads annotations sees through. One that could not be evaluated is a string.

use ruff_python_ast::{AnyNodeRef, Expr, PythonVersion};

use crate::analysis::Rebinding;
use crate::atoms::Offer;
use crate::atoms::python::{Context, Cursor};
use crate::plan::ExtractType;
use crate::python::frameworks::Aspect;
use crate::python::imports::{Address, Importer, Placement, Spec, load_order};
use crate::python::libraries::Observer;
use crate::python::modules::{Meaning, Variable};
use crate::python::scopes::{ScopeId, ScopeKind, Setting};
use crate::python::syntax::{layout, nodes, precedence};
use crate::python::types::Function;
use crate::python::{Module, Program};
use crate::report::{Code, Refusal};
use crate::rewrite::python::{definitions, refusal, unindented};
use crate::text::{Ranged, Snippet, TextRange, mentions};

/// They say something about the variable or the place, and have to be written there.
const QUALIFIERS: [&str; 12] = [
    "ClassVar",
    "Final",
    "InitVar",
    "KW_ONLY",
    "Required",
    "NotRequired",
    "ReadOnly",
    "Self",
    "TypeAlias",
    "TypeGuard",
    "TypeIs",
    "Unpack",
];

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &ExtractType) -> Result<(), Refusal> {
    let ((module, range), name, program) = (super::selected(cx, step)?, step.type_name.as_str(), cx.program);
    let selected = selected(module, range).ok_or_else(|| super::no_type(module.place(range)))?;
    let (range, top) = (selected.range(), definitions::top_statement(module, range));
    definitions::require_free_global(module, name)?;
    let (mut variables, mut declared, mut is_ready) = (Vec::new(), Vec::new(), true);
    for mention in module.scopes.occurrences_in(range) {
        let variable = Variable { module, id: mention.symbol };
        let is_variable = match variable.scope_kind() {
            ScopeKind::TypeParameters => {
                declared.extend(
                    variable
                        .bindings()
                        .filter_map(|binding| module.tree().path_to(binding.range).pop())
                        .map(|node| node.range()),
                );
                true
            }
            ScopeKind::Module
                if !QUALIFIERS.contains(
                    &module
                        .original_name(precedence::expression_at(module, mention.range).unwrap_or(selected))
                        .unwrap_or(variable.name()),
                ) =>
            {
                is_type_variable(program, variable)
            }
            ScopeKind::Module => {
                return Err(refusal(
                    Code::NotApplicable,
                    module,
                    mention,
                    "means something only where it is written; select the type inside it",
                ));
            }
            _ => {
                return Err(refusal(
                    Code::NameCapture,
                    module,
                    mention,
                    "cannot be seen from the top of the file; move it there first",
                ));
            }
        };
        variables.extend((is_variable && !variables.contains(&variable.name())).then_some(variable.name()));
        is_ready &= mention.setting == Setting::Quoted
            || variable.scope() != ScopeId::MODULE
            || variable.bindings().all(|binding| binding.start() < top.start());
    }
    if let Some(qualified) = nodes::find(selected, |node| {
        node.expr_attribute().is_some_and(|read| {
            QUALIFIERS.contains(&read.attr.as_str()) || matches!(read.attr.as_str(), "args" | "kwargs")
        })
    }) {
        return Err(refusal(
            Code::NotApplicable,
            module,
            qualified.range(),
            "means something only where it is written; select the type inside it",
        ));
    }
    let is_evaluated = !module.is_stub()
        && module.scopes.occurrences_in(range).iter().all(|mention| {
            load_order::is_evaluated(program, module, mention)
                && load_order::runs_on_load(program, module, mention)
        });
    let is_safe = is_ready
        && !selected.is_string_literal_expr()
        && (is_evaluated || module.is_stub() || can_evaluate(program, module, selected));
    let (mut importer, at) = (Importer::new(program), TextRange::empty(top.start()));
    let value = precedence::as_value(unindented(module, range, module.copy(range)));
    let alias = if !declared.is_empty() {
        declared.dedup();
        let parameters: Vec<_> = variables
            .iter()
            .filter_map(|name| {
                declared
                    .iter()
                    .map(|&range| module.text(range))
                    .find(|text| mentions(text.split([':', '=']).next().unwrap_or(text), name))
            })
            .collect();
        if parameters.len() < variables.len() || parameters.iter().any(|text| text.starts_with('*')) {
            return Err(refusal(
                Code::NotApplicable,
                module,
                range,
                "has type variables that one alias cannot declare",
            ));
        }
        declared.iter().for_each(|range| {
            cx.declare(Rebinding::Carried { file: module.path().clone(), at: range.start() })
        });
        Snippet::from(format!("type {name}[{}] = ", parameters.join(", "))).then(value)
    } else if is_safe {
        Snippet::from(format!("{name} = ")).then(value)
    } else {
        let is_whole = definitions::annotation_around(module, range) == Some(range);
        if is_evaluated && !selected.is_string_literal_expr()
            || !is_whole
                && module.tree().path_to_expression(range).iter().any(|node| node.is_expr_bin_op())
                && reads_annotations(module, range)
            || !variables.is_empty() && reads_annotations(module, range)
        {
            return Err(refusal(
                Code::EvaluationOrder,
                module,
                range,
                "cannot be evaluated above this definition, and a string cannot stand for it here",
            ));
        } else if !variables.is_empty() && !load_order::defers_annotations(module) {
            return Err(refusal(
                Code::EvaluationOrder,
                module,
                range,
                "would become a string, which takes no type arguments",
            ));
        }
        let marker = match program.environment().version >= PythonVersion::PY310 {
            true => importer.import(
                Spec::member(Address::parse("typing"), "TypeAlias"),
                module,
                at,
                Placement::Top,
            ),
            false => {
                let spelled = importer.import(
                    Spec::member(Address::parse("typing_extensions"), "TypeAlias"),
                    module,
                    at,
                    Placement::TypesOnly,
                );
                if load_order::defers_annotations(module) {
                    spelled
                } else {
                    definitions::quoted(module, &spelled)
                }
            }
        };
        let text = if selected.is_string_literal_expr() {
            module.text(range).to_owned()
        } else {
            definitions::quoted(
                module,
                &module.copy_with(range, layout::joining_lines(module, range)).to_string(),
            )
        };
        format!("{name}: {marker} = {text}").into()
    };
    if let Some(observer) = Function::around(module, range)
        .and_then(|function| Observer::of_function(&cx.types, function, Aspect::Signature))
        .filter(|observer| !observer.library.is_described || !is_safe)
    {
        cx.ask_unless_it_breaks(observer.place(), &observer.reason("its annotations"))?;
    }
    let spelled =
        if variables.is_empty() { name.to_owned() } else { format!("{name}[{}]", variables.join(", ")) };
    layout::insert_definition_before(&mut cx.draft.change, module, top, alias);
    let (range, code) = precedence::fit(module, range, spelled.into(), program.environment().version)?;
    cx.draft.change.replace(&module.source, range, code);
    importer.write(&mut cx.draft.change)
}

pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    Vec::from_iter(
        selected(cursor.module, cursor.range)
            .filter(|selected| !selected.is_name_expr())
            .map(|_| super::offer(cursor)),
    )
}

/// The type that `range` covers in an annotation.
fn selected(module: &Module, range: TextRange) -> Option<&Expr> {
    let selected = precedence::expression_at(module, range)?;
    let annotation = definitions::annotation_around(module, selected.range())?;
    let path = module.tree().path_to_expression(selected.range());
    let holds_types = |node: &AnyNodeRef<'_>| match node {
        AnyNodeRef::ExprSubscript(outer) if node.range() != selected.range() => {
            let first = outer.slice.as_tuple_expr().and_then(|all| all.elts.first()).unwrap_or(&outer.slice);
            outer.slice.range().contains_range(selected.range())
                && match nodes::last_name(&outer.value) {
                    Some("Annotated") => first.range().contains_range(selected.range()),
                    head => head != Some("Literal"),
                }
        }
        other => !other.is_expr_call() && (!other.is_expr_attribute() || other.range() == selected.range()),
    };
    let is_type = matches!(
        selected,
        Expr::Name(_) | Expr::Attribute(_) | Expr::Subscript(_) | Expr::BinOp(_) | Expr::StringLiteral(_)
    );
    (is_type && path.iter().filter(|node| annotation.contains_range(node.range())).all(holds_types))
        .then_some(selected)
}

fn is_type_variable<'p>(program: &'p Program, variable: Variable<'p>) -> bool {
    match program.meaning(variable) {
        Meaning::Variable(own) => own.bindings().any(|binding| {
            let value =
                nodes::assigned_value(&own.module.tree().path_to(binding.range)).and_then(Expr::as_call_expr);
            value.is_some_and(|call| {
                matches!(own.module.original_name(&call.func), Some("TypeVar" | "ParamSpec" | "TypeVarTuple"))
            })
        }),
        other => matches!(other, Meaning::Standard { name, .. } if name == "AnyStr"),
    }
}

/// Whether an annotation that is not evaluated now surely could be: few classes can be subscripted when the program runs.
fn can_evaluate(program: &Program, module: &Module, selected: &Expr) -> bool {
    let is_generic = |name: String| {
        matches!(name.rsplit_once('.'), None | Some(("typing" | "typing_extensions", _)))
            || name.starts_with("collections.") && program.environment().version >= PythonVersion::PY39
    };
    let may_fail = |node: AnyNodeRef<'_>| match node {
        AnyNodeRef::ExprSubscript(applied) => {
            !program.library_name(module, &applied.value).is_some_and(is_generic)
        }
        // An operand of `|` may be an alias that is a string, or a name that only a stub has.
        AnyNodeRef::ExprBinOp(union) => {
            [&union.left, &union.right].iter().any(|side| is_string_alias(program, module, side))
        }
        other => {
            other.is_expr_call()
                || other.is_expr_attribute()
                    && precedence::expression_at(module, other.range()).is_none_or(|path| {
                        !matches!(program.meaning_of(module, path), Some(Meaning::Standard { .. }))
                    })
        }
    };
    load_order::annotation_needing_deferral(program, module, selected.range()).is_none()
        && !nodes::contains(selected, may_fail)
}

fn is_string_alias(program: &Program, module: &Module, name: &Expr) -> bool {
    let Some(Meaning::Variable(variable)) = program.meaning_of(module, name) else { return false };
    variable.bindings().any(|binding| {
        nodes::assigned_value(&variable.module.tree().path_to(binding.range))
            .is_some_and(Expr::is_string_literal_expr)
    })
}

/// Whether a decorator or a base may evaluate the annotation at `range`.
fn reads_annotations(module: &Module, range: TextRange) -> bool {
    let owner = module
        .tree()
        .path_to(range)
        .into_iter()
        .rfind(|node| node.is_stmt_function_def() || node.is_stmt_class_def());
    match owner {
        Some(AnyNodeRef::StmtFunctionDef(function)) => !function.decorator_list.is_empty(),
        Some(AnyNodeRef::StmtClassDef(class)) => {
            !class.decorator_list.is_empty() || class.arguments.is_some()
        }
        _ => false,
    }
}
