//! The rules of hooks: each render calls the same ones in the same order, from a component or another hook.

use oxc_ast::AstKind;

use super::{Revision, new_breach};
use crate::analysis::Gap;
use crate::report::{Code, Refusal};
use crate::text::{AppliedFile, FilePath, all_words};
use crate::typescript::frameworks::{names, nodes};
use crate::typescript::syntax::{Node, Spanned};
use crate::typescript::{Module, Program};

pub(super) fn may_matter(program: &Program, file: &AppliedFile) -> bool {
    let Some(prefix) = file.after.as_ref().and_then(|new| prefix_at(program, &new.path)) else {
        return false;
    };
    let sides = file.replaced.iter().flat_map(|&(old, new)| [(&file.before, old), (&file.after, new)]);
    let mut texts = sides.filter_map(|(source, range)| Some(&source.as_ref()?[range]));
    texts.any(|text| all_words(text).any(|word| is_hook(&text[word], prefix)))
}

pub(super) fn check<'p>(
    before: &'p Program,
    after: &'p Program,
    revisions: &[Revision<'p>],
) -> Result<Vec<String>, Refusal> {
    if let Some((hook, ())) = new_breach([before, after], revisions, conditional) {
        let message = format!(
            "the hook `{}` would not be called on each render; keep it at the top of its component",
            hook.text()
        );
        return Err(Refusal::new(Code::ControlFlow, message).at(hook.place()));
    }
    let Some((hook, caller)) = new_breach([before, after], revisions, misnamed) else {
        return Ok(Vec::new());
    };
    let prefix = prefix_at(after, hook.module.path()).unwrap_or_default();
    let problem =
        format!("`{caller}` calls the hook `{}`, so its name should start with `{prefix}`", hook.text());
    match after.frameworks(hook.module.path()).into_iter().find(|framework| framework.compiles_hooks) {
        Some(compiler) => {
            before
                .gaps
                .note(Gap::new(hook.place(), format!("{problem}, or {} may skip the call", compiler.title)));
            Ok(Vec::new())
        }
        None => Ok(vec![problem]),
    }
}

fn prefix_at<'p>(program: &'p Program, path: &FilePath) -> Option<&'p str> {
    program.frameworks(path).into_iter().find_map(|framework| framework.hooks.as_deref())
}

fn is_hook(name: &str, prefix: &str) -> bool {
    name.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_uppercase()))
}

/// The callee of each call of a hook, with the function that makes it.
fn calls<'p>(program: &'p Program, module: &'p Module) -> impl Iterator<Item = (Node<'p>, Node<'p>)> {
    let prefix = prefix_at(program, module.path());
    let callees = nodes(module).filter_map(Node::callee);
    let hooks = callees.filter(move |callee| {
        callee.last_name().zip(prefix).is_some_and(|(name, prefix)| is_hook(name, prefix))
    });
    hooks.filter_map(|hook| Some((hook, hook.enclosing_function()?)))
}

fn conditional<'p>(program: &'p Program, module: &'p Module) -> Vec<(Node<'p>, ())> {
    let is_guarded = |part: Node<'p>| match part.parent().kind() {
        AstKind::ConditionalExpression(choice) => !part.is(&choice.test),
        AstKind::LogicalExpression(logic) => part.is(&logic.right),
        AstKind::SwitchCase(_) | AstKind::CatchClause(_) => true,
        _ => part.is_body(),
    };
    let may_be_skipped = |&(hook, function): &(Node<'p>, Node<'p>)| {
        let wrapper = function.wrapped().passed().map(|(call, _)| names::plain_model_of_call(program, call));
        let mut exits = function.callable().into_iter().flat_map(|own| own.return_statements());
        wrapper.is_some_and(|model| !model.is_some_and(|model| model.transparent))
            || hook.upward().take_while(|part| *part != function).any(is_guarded)
            || exits.any(|exit| exit.end() <= hook.start())
    };
    calls(program, module).filter(may_be_skipped).map(|(hook, _)| (hook, ())).collect()
}

fn misnamed<'p>(program: &'p Program, module: &'p Module) -> Vec<(Node<'p>, &'p str)> {
    let prefix = prefix_at(program, module.path()).unwrap_or_default();
    let name_of = |function: Node<'p>| match function.kind().as_function().and_then(|own| own.id.as_ref()) {
        Some(name) => Some(name.name.as_str()),
        None => Some(function.wrapped().parent().binder()?.variable()?.name()),
    };
    let named = calls(program, module).filter_map(|(hook, function)| Some((hook, name_of(function)?)));
    named.filter(|(_, name)| !is_hook(name, prefix) && !name.starts_with(char::is_uppercase)).collect()
}
