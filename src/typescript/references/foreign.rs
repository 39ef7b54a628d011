//! Calls of functions that are not the project's: what they are called, and the code that some are given as text.

use oxc_ast::AstKind;

use crate::text::{FilePath, TextRange};
use crate::typescript::effects::callees;
use crate::typescript::modules::is_test_file;
use crate::typescript::scopes::Imported;
use crate::typescript::syntax::Node;
use crate::typescript::syntax::names::name_ranges;
use crate::typescript::{Module, Program};

/// The words by which a file runs text as code.
const EVALUATORS: [&str; 7] =
    ["eval", "Function", "runInContext", "runInNewContext", "runInThisContext", "compileFunction", "Script"];

/// `JSON.stringify` or `util.inspect`, however it is laid out and whatever constant stands for it. Empty for code of
/// the project, and for what is no path of names.
pub(crate) fn foreign_name<'p>(program: &'p Program, callee: Node<'p>) -> String {
    let (mut accesses, mut at) = (Vec::new(), callees::value(program, callee).unwrapped());
    let root = loop {
        if let Some(path) = callees::global_path(at) {
            break path;
        } else if let Some(access) = at.access().filter(|it| it.name.is_some() && !accesses.contains(&at)) {
            accesses.push(at);
            at = callees::value(program, access.object).unwrapped();
        } else if !at.is_name() || callees::definition(program, at).is_some_and(Node::is_in_project) {
            return String::new();
        } else {
            break match at.symbol().and_then(|it| it.import()).map(|it| &it.imported) {
                Some(Imported::Name(name, Some(_))) => name.to_string(),
                _ => at.text().to_owned(),
            };
        }
    };
    let names = root.split('.').chain(accesses.iter().rev().filter_map(|it| it.access()?.name));
    let own = names.skip_while(|it| matches!(*it, "globalThis" | "window" | "self" | "global"));
    own.collect::<Vec<_>>().join(".")
}

/// The [`foreign_name`] of what a call or a `new` calls.
pub(crate) fn foreign_callee<'p>(program: &'p Program, call: Node<'p>) -> String {
    call.callee().map(|it| foreign_name(program, it)).unwrap_or_default()
}

/// Where a string holds `name` and may be run as code: in a file that runs text, or if it reads like a use of the name,
/// in a project that runs text which it does not spell out.
pub(crate) fn evaluated_mentions<'p>(program: &'p Program, module: &'p Module, name: &str) -> Vec<TextRange> {
    let text = module.source.text();
    let is_use = |hit: &TextRange| {
        text[..hit.start().to_usize()].ends_with('.') || text[hit.end().to_usize()..].starts_with('(')
    };
    let may_evaluate = EVALUATORS.iter().any(|word| name_ranges(text, word).next().is_some());
    let hits =
        name_ranges(text, name).filter(|hit| may_evaluate || is_use(hit) && !is_test_file(module.path()));
    let mut hits: Vec<_> = hits.filter(|&hit| is_in_string(module, hit)).collect();
    if hits.is_empty() || may_evaluate && evaluations(program, module).next().is_some() {
        return hits;
    }
    hits.retain(|hit| is_use(hit) && !is_test_file(module.path()));
    let is_called = |text: &str| {
        EVALUATORS
            .iter()
            .flat_map(|word| name_ranges(text, word))
            .any(|word| text[word.end().to_usize()..].trim_start().starts_with(['(', ')']))
    };
    let runs_any_text = |path: &FilePath| {
        program.snapshot.read(path).is_ok_and(|source| is_called(source.text()))
            && program.module(path).is_ok_and(|other| {
                evaluations(program, other).any(|call| !call.arguments().iter().all(|code| code.is_literal()))
            })
    };
    if !hits.is_empty() && !program.files_mentioning(&EVALUATORS).iter().any(runs_any_text) {
        hits.clear();
    }
    hits
}

/// The calls that run text as code.
fn evaluations<'p>(program: &'p Program, module: &'p Module) -> impl Iterator<Item = Node<'p>> {
    let evaluates = move |&call: &Node<'p>| {
        let callee = foreign_callee(program, call);
        let own = callee.strip_prefix("vm.").unwrap_or(&callee);
        // `(0, eval)(code)` is how programs ask for the global scope.
        let is_indirect = call.callee().is_some_and(|it| {
            it.unwrapped().kind().as_sequence_expression().is_some()
                && it.descendants().any(|it| it.is_name() && it.text() == "eval")
        });
        EVALUATORS.contains(&own) || is_indirect
    };
    module.nodes().iter().map(move |node| Node::new(module, node.id())).filter(evaluates)
}

/// Whether the word is a part of a string or a template that is no specifier.
pub(super) fn is_in_string(module: &Module, word: TextRange) -> bool {
    module.scopes.occurrence_reaching(word).is_none()
        && !module.scopes.links.requests.iter().any(|it| it.range.contains_range(word))
        && matches!(module.node_at(word), AstKind::StringLiteral(_) | AstKind::TemplateElement(_))
}
