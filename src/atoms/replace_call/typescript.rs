//! Finds the calls of a dotted name, and sees that the new name means at each what it means at the top.

use oxc_ast::AstKind;

use crate::analysis::Rebinding;
use crate::atoms::typescript::Context;
use crate::plan::ReplaceCall;
use crate::report::{Code, Refusal};
use crate::text::{TextRange, offset};
use crate::typescript::syntax::{Node, Spanned, names};
use crate::typescript::{Space, effects};

pub(in crate::atoms) fn apply(cx: &mut Context<'_>, step: &ReplaceCall) -> Result<(), Refusal> {
    let module = cx.module(&step.target_file)?;
    let [old_root, new_root] = [&step.old_call, &step.new_call].map(|it| it.split('.').next().unwrap_or(it));
    if names::is_reserved(new_root) && !matches!(new_root, "this" | "globalThis") || new_root.starts_with('#')
    {
        return Err(Refusal::new(
            Code::InvalidName,
            format!("`{new_root}` cannot be called; choose another callee"),
        ));
    }
    let calls = module.nodes().iter().map(|it| Node::new(module, it.id()));
    let calls =
        calls.filter(|it| matches!(it.kind(), AstKind::CallExpression(_) | AstKind::NewExpression(_)));
    let callees = calls.filter_map(Node::callee).map(Node::unwrapped);
    let mut callees: Vec<_> = callees.filter(|it| path_of(*it).as_ref() == Some(&step.old_call)).collect();
    let local = |at, name| {
        module
            .scopes
            .lookup_at(at, name, Space::VALUE)
            .map(|it| module.symbol(it))
            .filter(|it| !it.is_top_level())
    };
    // The methods of a parameter are meant if nothing at the top goes by its name.
    if !step.old_call.contains('.')
        || callees.iter().any(|it| local(it.start(), old_root).is_none())
        || module.scopes.lookup_at(0.into(), old_root, Space::VALUE).is_some()
    {
        callees.retain(|it| local(it.start(), old_root).is_none());
    }
    if callees.is_empty() {
        return Err(super::no_call(module.path(), step));
    }
    let imported = module.scopes.lookup_at(0.into(), new_root, Space::ALL).map(|it| module.symbol(it));
    if let Some(symbol) = imported.filter(|it| it.import().is_some_and(|it| it.is_type_only)) {
        let message = format!(
            "`{new_root}` is imported only as a type, so it cannot be called; import its value first"
        );
        return Err(Refusal::new(Code::UnboundName, message).at(symbol.place()));
    }
    let new_callee = module
        .scopes
        .lookup_at(0.into(), new_root, Space::VALUE)
        .map(|it| module.symbol(it))
        .filter(|_| new_root == step.new_call);
    for callee in callees {
        if new_callee.is_some_and(|it| {
            it.import().is_none()
                && it.declarations(Space::VALUE).any(|it| it.range.contains_range(callee.range()))
        }) {
            cx.warn(format!(
                "the call at {} stays, since `{new_root}` would call itself",
                module.place(callee)
            ));
            continue;
        }
        if let Some(hider) = local(callee.start(), new_root).filter(|_| new_root != old_root) {
            let message = format!("a local `{new_root}` would catch this call; rename it first");
            return Err(Refusal::new(Code::NameCapture, message)
                .at(module.place(callee))
                .related(hider.place(), "it would mean this"));
        }
        if effects::may_short_circuit(callee)
            && !step.new_call.starts_with(step.old_call.rsplit_once('.').map_or("", |it| it.0))
        {
            let message = "this call is skipped when its receiver is missing, and the new one would not be; change it by hand";
            return Err(Refusal::new(Code::NotApplicable, message).at(module.place(callee)));
        }
        let (range, text) = match (step.old_call.rsplit_once('.'), step.new_call.rsplit_once('.')) {
            (Some(old), Some(new)) if old.0 == new.0 => {
                (TextRange::new(callee.end() - offset(old.1.len()), callee.end()), new.1)
            }
            _ => (callee.range(), step.new_call.as_str()),
        };
        cx.draft.change.replace(&module.source, range, text);
        cx.declare(Rebinding::Deliberate { file: module.path().clone(), range });
    }
    Ok(())
}

/// `a.b.c`, whatever `?.`, `!`, casts and parentheses stand in it.
fn path_of(callee: Node<'_>) -> Option<String> {
    let callee = callee.unwrapped();
    match callee.kind() {
        AstKind::StaticMemberExpression(it) => {
            Some(format!("{}.{}", path_of(callee.of(&it.object))?, it.property.name))
        }
        AstKind::ImportMeta(_) => Some("import.meta".to_owned()),
        _ => callee.dotted_path(),
    }
}
