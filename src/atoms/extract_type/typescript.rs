//! An alias means exactly what it stands for. An interface does not fit an index signature, so an object type becomes
//! one only if its values are seen to be only read.

use oxc_ast::AstKind;

use crate::analysis::Rebinding;
use crate::analysis::language::Language;
use crate::atoms::Offer;
use crate::atoms::typescript::{Context, Cursor};
use crate::plan::ExtractType;
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::{Mover, Patch, definitions, refusal};
use crate::text::{Snippet, TextRange, mentions};
use crate::typescript::references::Subject;
use crate::typescript::syntax::{Binder, Node, Spanned, names};
use crate::typescript::{Module, callers};

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &ExtractType) -> Result<(), Refusal> {
    let ((module, range), name) = (super::selected(cx, step)?, step.type_name.as_str());
    let selected = selected(module, range).ok_or_else(|| super::no_type(module.place(range)))?;
    let (mover, mut patch, top) =
        (Mover::new(&cx.types), Patch::new(module), definitions::top_statement(selected));
    definitions::require_free(&mover, top, name)?;
    if names::is_type_keyword(name) {
        return Err(Refusal::new(Code::InvalidName, format!("`{name}` cannot be the name of a type")));
    }
    let variables = definitions::free_type_parameters(&[selected])?;
    let is_narrowed = |outer: Node<'p>| {
        outer.kind().as_ts_conditional_type().is_some_and(|test| {
            test.true_type.range().contains_range(selected.range())
                && variables
                    .iter()
                    .any(|own| mentions(module.text(test.check_type.range()), own.name.name.as_str()))
        })
    };
    let is_decorated = selected.ancestors().any(Node::has_decorator)
        && cx.program.config(module).is_on("emitDecoratorMetadata")
        && selected.parent().kind().as_ts_type_annotation().is_some();
    // Under `extends`, a variable stands for each member of its union in turn.
    let is_spread = selected.kind().as_ts_type_reference().is_some()
        && !variables.is_empty()
        && selected.children().count() == 1;
    let is_keyed = selected
        .parent()
        .kind()
        .as_ts_mapped_type()
        .is_some_and(|mapped| mapped.constraint.range() == selected.range());
    if selected.ancestors().any(is_narrowed)
        || is_spread
        || is_keyed
        || is_decorated
            && selected.kind().as_ts_type_literal().is_none()
            && selected
                .descendants()
                .any(|inner| inner.is_name() && inner.symbol().is_some_and(|own| own.import().is_some()))
    {
        return Err(refusal(
            Code::NotApplicable,
            selected,
            "owes a part of its meaning to its place; select the type around it",
        ));
    }
    let ((parameters, arguments), code) = (definitions::generics(module, &variables), patch.code(selected));
    let definition = match selected.kind().as_ts_type_literal().is_some() && is_only_read(cx, selected) {
        true => Snippet::from(format!("interface {name}")).then(parameters).then(" ").then(code),
        false => Snippet::from(format!("type {name}"))
            .then(parameters)
            .then(" = ")
            .then(code)
            .then(module.habits().semicolon),
    };
    let is_seen_outside = !selected.ancestors().any(|outer| outer.kind().as_function_body().is_some())
        || module.is_declaration_file();
    let export = if is_seen_outside { definitions::export_like(top) } else { "" };
    let ambient = if module.is_declaration_file() && export.is_empty() && top.text().starts_with("declare") {
        "declare "
    } else {
        ""
    };
    definitions::insert_before(&mut patch, top, Snippet::from(format!("{export}{ambient}")).then(definition));
    let whole = selected
        .upward()
        .take_while(|outer| *outer == selected || outer.kind().as_ts_parenthesized_type().is_some())
        .last()
        .unwrap_or(selected);
    patch.write_text(whole, Snippet::from(name).then(arguments));
    patch.write(&mut cx.draft.change);
    cx.draft.rebindings.extend(
        variables.iter().map(|own| Rebinding::Carried { file: module.path().clone(), at: own.name.start() }),
    );
    Ok(())
}

pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    Vec::from_iter(
        selected(cursor.module, cursor.range)
            .filter(|ty| ty.descendants().count() > 2)
            .map(|_| super::offer(cursor)),
    )
}

fn selected(module: &Module, range: TextRange) -> Option<Node<'_>> {
    let is_type = |node: &Node<'_>| {
        (node.kind().is_type()
            || matches!(
                node.kind(),
                AstKind::TSFunctionType(_)
                    | AstKind::TSConditionalType(_)
                    | AstKind::TSConstructorType(_)
                    | AstKind::TSArrayType(_)
                    | AstKind::TSTupleType(_)
                    | AstKind::TSTypeOperator(_)
                    | AstKind::TSTypeQuery(_)
                    | AstKind::TSTemplateLiteralType(_)
                    | AstKind::TSImportType(_)
                    | AstKind::TSParenthesizedType(_)
                    | AstKind::TSMappedType(_)
            ))
            && !matches!(
                node.kind(),
                AstKind::TSTypePredicate(_) | AstKind::TSMethodSignature(_) | AstKind::TSInferType(_)
            )
            && !matches!(node.text(), "const" | "unique symbol")
    };
    let found = Node::around(module, range)
        .upward()
        .take_while(|node| node.range() == range)
        .filter(is_type)
        .last()?;
    let bare = found.descendants().find(|inner| inner.kind().as_ts_parenthesized_type().is_none())?;
    (!module.is_javascript()).then_some(bare)
}

/// Whether the type is that of a parameter or a result, whose values are only taken apart.
fn is_only_read<'p>(cx: &Context<'p>, ty: Node<'p>) -> bool {
    let holder = ty.parent().parent();
    if ty.parent().kind().as_ts_type_annotation().is_none() {
        return false;
    } else if let Some(binder) = holder.binder() {
        return binder.is_parameter()
            && holder.kind().as_formal_parameter().is_some_and(|own| !own.has_modifier())
            && holder.parent().parent().callable().is_some_and(|function| function.body.is_some())
            && is_taken_apart(binder);
    }
    // A search that gives up here decides for an alias, and is no question.
    let program = cx.program.on(cx.program.snapshot.clone());
    let subject = callers::name_of(holder)
        .and_then(|name| Subject::at(&program, program.module(ty.module.path()).ok()?, name.start()));
    let found = subject.and_then(|(subject, _)| callers::of(&program.types(), subject).ok());
    found.is_some_and(|found| {
        let is_read = |call: Node<'_>| {
            call.accessed().is_some()
                || call
                    .parent()
                    .binder()
                    .is_some_and(|binder| binder.annotation.is_none() && is_taken_apart(binder))
        };
        found.definitions.len() == 1
            && found.escapes.is_empty()
            && found.graded.is_empty()
            && found.calls.iter().all(|call| is_read(call.node))
            && program.gaps.all().is_empty()
    })
}

fn is_taken_apart(binder: Binder<'_>) -> bool {
    binder
        .variable()
        .is_none_or(|own| !own.declared().is_exported() && own.uses().all(|read| read.accessed().is_some()))
}
