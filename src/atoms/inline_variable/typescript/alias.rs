//! Puts the type that an alias stands for in the place of each use, with the use's arguments for its parameters.

use oxc_ast::AstKind;

use super::ADVICE;
use crate::atoms::typescript::Context;
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::{Mover, Patch, Patches, Users, extent, refusal};
use crate::text::Snippet;
use crate::typescript::syntax::{Node, Spanned, layout};
use crate::typescript::{Space, Symbol};

pub(super) fn inline<'p>(
    cx: &mut Context<'p>,
    alias: Symbol<'p>,
    stays: bool,
    picked: impl Fn(Users<'p>) -> Result<Users<'p>, Refusal>,
) -> Result<(), Refusal> {
    let (home, lost) = (alias.module, || {
        Refusal::new(
            Code::LibrarySymbol,
            format!("`{}` is no alias that the project declares in code", alias.name()),
        )
    });
    let own = alias
        .nodes(Space::TYPE)
        .find_map(AstKind::as_ts_type_alias_declaration)
        .filter(|_| home.path().is_in_project() && !home.is_javascript())
        .ok_or_else(lost)?;
    let declaration = Node::new(home, own.node_id());
    let (body, parameters) =
        (declaration.to(own.type_annotation.node_id()), declaration.type_parameters().collect::<Vec<_>>());
    // These treat a parameter in a way that they do not treat what is put in its place.
    let is_sensitive = |inner: &Node<'p>| {
        !parameters.is_empty()
            && matches!(inner.kind(), AstKind::TSConditionalType(_) | AstKind::TSMappedType(_))
            || inner.symbol() == Some(alias)
    };
    if let Some(tie) = body.descendants().find(is_sensitive) {
        return Err(refusal(Code::NotApplicable, tie, format!("needs the alias around it; {ADVICE}")));
    }
    let (mut users, types) = (picked(Users::of(cx, alias, Space::TYPE)?)?, cx.types.clone());
    let (mover, mut patches) = (Mover::new(&types), Patches::default());
    let whole =
        |read: &Node<'p>| read.upward().take(2).find(|outer| outer.kind().as_ts_type_reference().is_some());
    users.reads.sort_by_key(|read| whole(read).map(|reference| reference.range().len()));
    for read in &users.reads {
        let reference = whole(read).filter(|_| !read.is_jsdoc()).ok_or_else(|| {
            refusal(Code::StillUsed, *read, format!("stands where only a name can; {ADVICE}"))
        })?;
        let (arguments, mut copy) = (reference.type_arguments(), Patch::bound_for(home, read.module));
        mover.transplant(&mut copy, body, declaration, reference)?;
        for (index, parameter) in parameters.iter().enumerate() {
            let default = parameter
                .kind()
                .as_ts_type_parameter()
                .and_then(|own| own.default.as_ref())
                .map(|default| declaration.to(default.node_id()));
            let (ty, code) = match (arguments.get(index), default) {
                (Some(&argument), _) => (argument, patches.at(argument).code(argument)),
                (None, Some(default)) => (default, mover.copy_type(default, reference)?),
                (None, None) => return Err(refusal(Code::NotApplicable, reference, "lacks a type argument")),
            };
            let mentions = body.descendants().filter(|inner| {
                inner.symbol().is_some_and(|symbol| parameter.range().contains_range(symbol.place().range))
            });
            mentions.for_each(|mention| {
                copy.write_text(mention.parent(), fitted(ty, code.clone(), mention.parent()))
            });
        }
        let bare = body
            .descendants()
            .find(|inner| inner.kind().as_ts_parenthesized_type().is_none())
            .unwrap_or(body);
        patches.at(reference).write_text(reference, fitted(bare, copy.code(bare), reference));
        patches.forget(read.module, read.range());
    }
    if !stays {
        let statement = declaration.upward().take(2).find(|outer| outer.is_listed()).unwrap_or(declaration);
        mover.remove(patches.file(home), &[(statement, layout::with_comments(home, extent(statement)))]);
        patches.forget(home, statement.range());
        users.forget(&mut mover.importer.borrow_mut(), &mut cx.draft, cx.program);
    }
    patches.finish(mover, &mut cx.draft.change);
    Ok(())
}

/// `code`, which spells `ty`, with the parentheses that it needs in the place of `slot`.
fn fitted(ty: Node<'_>, code: Snippet, slot: Node<'_>) -> Snippet {
    let level = |node: Node<'_>| match node.kind() {
        AstKind::TSFunctionType(_) | AstKind::TSConstructorType(_) | AstKind::TSConditionalType(_) => 0,
        AstKind::TSUnionType(_) => 1,
        AstKind::TSIntersectionType(_) => 2,
        AstKind::TSTypeOperator(_) | AstKind::TSTypeQuery(_) | AstKind::TSInferType(_) => 3,
        _ => 4,
    };
    let holder = slot.parent();
    let needed = match holder.kind() {
        AstKind::TSArrayType(_) | AstKind::TSOptionalType(_) => 4,
        AstKind::TSIndexedAccessType(_) if holder.start() == slot.start() => 4,
        AstKind::TSConditionalType(test) if slot.end() <= test.extends_type.end() => 1,
        // A type that starts with its own sign cannot follow another.
        AstKind::TSUnionType(_) | AstKind::TSIntersectionType(_)
            if code.to_string().starts_with(['|', '&']) =>
        {
            4
        }
        AstKind::TSUnionType(_) | AstKind::TSIntersectionType(_) | AstKind::TSTypeOperator(_) => {
            level(holder)
        }
        AstKind::TSTypeAnnotation(_) if holder.parent().kind().as_arrow_function_expression().is_some() => 1,
        _ => 0,
    };
    if level(ty) < needed { code.parenthesized() } else { code }
}
