//! Reads of the first function become reads of the second. A barrel goes on exporting the old name.

use crate::analysis::Rebinding;
use crate::atoms::inline_function::typescript::Callee;
use crate::atoms::typescript::Context;
use crate::plan::MergeFunctions;
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::{Mover, Patches, definitions, refusal};
use crate::typescript::imports::{Binding, Entry, Position, Usage, Verb};
use crate::typescript::references::Reach;
use crate::typescript::scopes::RequestKind;
use crate::typescript::syntax::precedence::{Level, Phrase};
use crate::typescript::syntax::{Node, Spanned};
use crate::typescript::{Module, Space, Symbol, callers, likeness, references};

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &MergeFunctions) -> Result<(), Refusal> {
    let ((first, own), (second, survivor)) = (
        top_level(cx, &step.target_file, &step.function_name)?,
        top_level(cx, &step.into_file, &step.into_name)?,
    );
    let typed = |callee: &Callee<'p>| {
        callee.function.node.grouped().parent().binder().and_then(|binder| binder.annotation)
    };
    let has_same_type = match (typed(&first), typed(&second)) {
        (Some(ours), Some(theirs)) => likeness::are_same(cx.program, [(ours, None), (theirs, None)]),
        (ours, theirs) => ours.is_none() && theirs.is_none(),
    };
    let has_same_overloads = first.overloads.len() == second.overloads.len()
        && first.overloads.iter().zip(&second.overloads).all(|(&ours, &theirs)| {
            likeness::are_same(cx.program, [(ours, Some(own)), (theirs, Some(survivor))])
        });
    if own == survivor
        || !has_same_overloads
        || !has_same_type
        || !likeness::are_same(
            cx.program,
            [(first.function.node, Some(own)), (second.function.node, Some(survivor))],
        )
    {
        return Err(super::unlike(step, [first.name.place(), second.name.place()]));
    }
    let (types, home, statement) =
        (cx.types.clone(), own.module, definitions::top_statement(first.definition));
    let (mover, mut patches) = (Mover::new(&types), Patches::default());
    let name_at =
        |at: Node<'p>| mover.importer.borrow_mut().name_for(survivor, Usage::of_value(at.module, at.start()));
    for mock in cx
        .program
        .requesters(std::slice::from_ref(survivor.module.path()))?
        .iter()
        .filter(|mock| mock.request.kind == RequestKind::Mock && survivor.module != home)
    {
        cx.ask_unless_it_breaks(
            mock.module.place(mock.request.holder),
            "this replaces the other function, and would replace it for its new users too",
        )?;
    }
    crate::rewrite::typescript::directives::require_same_bundle(second.function.node, first.name)?;
    crate::rewrite::typescript::directives::require_same_bundle(first.function.node, second.name)?;
    if step.keep_wrapper {
        if let Some(&overload) = first.overloads.first() {
            return Err(refusal(
                Code::NotApplicable,
                overload,
                "is an overload, and no one call fits them all; merge without a wrapper",
            ));
        }
        let (function, body) = (first.function, first.function.body.unwrap_or(statement));
        let passed = function.binders().into_iter().map(|binder| {
            Some(format!("{}{}", if binder.is_rest { "..." } else { "" }, binder.variable()?.name()))
        });
        let passed = passed
            .collect::<Option<Vec<_>>>()
            .filter(|_| !body.descendants().any(|inner| inner.is_name() && inner.text() == "arguments"));
        let passed = passed.ok_or_else(|| {
            refusal(
                Code::NotApplicable,
                first.name,
                "does not name each of its parameters, so it cannot pass them on",
            )
        })?;
        let call = format!(
            "{}{}({})",
            if function.is_generator { "yield* " } else { "" },
            name_at(body)?,
            passed.join(", ")
        );
        let mut lines = mover.lines(home);
        lines.give_back(Phrase::new(call.as_str(), Level::Assignment));
        patches
            .file(home)
            .write_text(body.grouped(), if body.is_expression() { call.into() } else { lines.block() });
        patches.forget(home, body.range());
        patches.finish(mover, &mut cx.draft.change);
        return Ok(());
    }
    let users = first.users(cx)?;
    if let Some(export) = users.exports.iter().copied().chain([statement]).find(|export| {
        export.upward().take(2).any(|outer| outer.kind().as_export_default_declaration().is_some())
    }) {
        return Err(refusal(Code::StillUsed, export, "is the default export; keep it as a wrapper"));
    }
    let theirs = references::find(cx.program, survivor, Space::VALUE, Reach::ThroughAliases)?.sites;
    let is_value = |read: Node<'p>| {
        read.is_name()
            && read.called().is_none()
            && !read.is_in_type()
            && read.parent().kind().as_export_specifier().is_none()
    };
    let is_other_handed_on = theirs.iter().any(|site| is_value(Node::around(site.module, site.range)));
    for &read in users.reads.iter().filter(|read| !statement.holds(**read)) {
        if read.accessed().is_some_and(|access| !matches!(access.name, Some("call" | "apply" | "bind")))
            || read.called().is_none() && is_other_handed_on && !callers::is_only_called(&types, read)
        {
            cx.ask(read.place(), super::TOLD_APART);
        }
        cx.declare(Rebinding::Deliberate { file: read.module.path().clone(), range: read.range() });
        let keeps_name =
            own.name() == survivor.name() && read.text() == own.name() && read.module != survivor.module;
        match (keeps_name, read.is_name()) {
            // The name that goes leaves room for the one that comes.
            (true, _) => link(&mover, read.module, survivor, (Verb::Import, own.name()), Position::Sorted)?,
            (_, true) => crate::rewrite::typescript::rename(patches.at(read), read, &name_at(read)?),
            (_, false) => {
                patches.at(read).replace(read, Phrase::new(name_at(read)?, Level::Call));
                patches.forget(read.module, read.range());
            }
        }
    }
    for export in
        users.exports.iter().filter(|export| export.module != home && export.module != survivor.module)
    {
        let outer = export.parent().children().last().map_or(own.name(), Node::text);
        cx.declare(Rebinding::Deliberate {
            file: export.module.path().clone(),
            range: export.parent().range(),
        });
        link(
            &mover,
            export.module,
            survivor,
            (Verb::Export, outer),
            Position::Beside(definitions::top_statement(*export).range()),
        )?;
    }
    let (gone, warnings) = (first.statements(), cx.draft.warnings.len());
    mover.remove(patches.file(home), &gone);
    gone.iter().for_each(|&(_, range)| patches.forget(home, range));
    users.forget(&mut mover.importer.borrow_mut(), &mut cx.draft, cx.program);
    cx.draft.warnings.truncate(warnings);
    patches.finish(mover, &mut cx.draft.change);
    Ok(())
}

fn top_level<'p>(cx: &Context<'p>, file: &str, name: &str) -> Result<(Callee<'p>, Symbol<'p>), Refusal> {
    let callee = Callee::with_overloads(cx, cx.subject(cx.module(file)?, name, None, None)?)?;
    let symbol = callee
        .name
        .symbol()
        .filter(|symbol| symbol.is_top_level())
        .ok_or_else(|| refusal(Code::NotApplicable, callee.name, "is not a top-level function"))?;
    Ok((callee, symbol))
}

/// Has `module` import or export `survivor` under the name `local`.
fn link<'p>(
    mover: &Mover<'_, 'p>,
    module: &'p Module,
    survivor: Symbol<'p>,
    (verb, local): (Verb, &str),
    position: Position,
) -> Result<(), Refusal> {
    let importer = &mut *mover.importer.borrow_mut();
    let published =
        survivor.module.scopes.links.exports_of(survivor.id).next().map(|export| export.name.to_string());
    if published.is_none() {
        importer.export(survivor)?;
    }
    let binding = Binding::Name(published.unwrap_or_else(|| survivor.name().to_owned()), local.to_owned());
    let entry = Entry::new(verb, importer.specifier(module, survivor.module.path())?, binding, false);
    importer.add(module, Entry { position, ..entry });
    Ok(())
}
