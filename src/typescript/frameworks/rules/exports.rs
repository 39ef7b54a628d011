//! What a route's file exports: nothing else, and its settings as literals.

use oxc_ast::AstKind;

use super::{Revision, new_breach};
use crate::report::{Code, Refusal};
use crate::text::{AppliedFile, FilePath};
use crate::typescript::frameworks::files;
use crate::typescript::scopes::{Export, Exported, TOP};
use crate::typescript::syntax::Node;
use crate::typescript::{Module, Program, Space};

pub(super) fn may_matter(program: &Program, file: &AppliedFile) -> bool {
    let is_edited = |path: &FilePath| file.before.as_ref().is_none_or(|old| old.path == *path);
    file.after
        .as_ref()
        .is_some_and(|new| is_edited(&new.path) && !files::conventions(program, &new.path).is_empty())
}

pub(super) fn check<'p>(
    before: &'p Program,
    after: &'p Program,
    revisions: &[Revision<'p>],
) -> Result<(), Refusal> {
    let breach = new_breach([before, after], revisions, computed_settings)
        .or_else(|| new_breach([before, after], revisions, strays));
    breach.map_or(Ok(()), |(node, message)| Err(Refusal::new(Code::NameIsBehavior, message).at(node.place())))
}

fn values(module: &Module) -> impl Iterator<Item = &Export> {
    let is_value = |export: &Export| !matches!(export.target, Exported::Declared(_, space) if !space.meets(Space::VALUE));
    module
        .scopes
        .links
        .exports
        .iter()
        .filter(move |export| export.scope == TOP && !export.is_type_only && is_value(export))
}

fn computed_settings<'p>(program: &'p Program, module: &'p Module) -> Vec<(Node<'p>, String)> {
    let mut found = Vec::new();
    for convention in files::conventions(program, module.path()) {
        let literals = convention.framework.into_iter().flat_map(|framework| &framework.routes.literals);
        for export in values(module).filter(|export| literals.clone().any(|name| **name == *export.name)) {
            let value = export.symbol().filter(|_| matches!(export.target, Exported::Declared(..)));
            if !value.and_then(|symbol| module.symbol(symbol).only_value()).is_some_and(is_spelled_out) {
                let message = format!(
                    "{} reads `{}` of {} without running the file, so it has to stay there as a literal",
                    convention.title(),
                    export.name,
                    module.path()
                );
                found.push((Node::around(module, export.range), message));
            }
        }
    }
    found
}

fn is_spelled_out(value: Node<'_>) -> bool {
    let value = value.unwrapped();
    match value.kind() {
        AstKind::ArrayExpression(_) | AstKind::ObjectExpression(_) => value.children().all(is_spelled_out),
        AstKind::ObjectProperty(property) => !property.computed && is_spelled_out(value.of(&property.value)),
        _ => value.is_literal(),
    }
}

fn strays<'p>(program: &'p Program, module: &'p Module) -> Vec<(Node<'p>, String)> {
    let Some(convention) = files::closing(program, module.path()) else { return Vec::new() };
    let stray = values(module).filter(|export| !convention.rule.looks_for(&export.name));
    let each = stray.map(|export| {
        let (title, path) = (convention.title(), module.path());
        let message =
            format!("{title} does not let {path} export `{}`; move that to a file of its own", export.name);
        (Node::around(module, export.range), message)
    });
    each.collect()
}
