//! What a directive such as `"use client"` says of all the code in its file.

use super::moved_code::MovedCode;
use crate::atoms::typescript::Context;
use crate::report::{Code, Refusal};
use crate::typescript::scopes::Role;
use crate::typescript::{Module, Space, Symbol};

/// Whether each export of the file can be called from the network.
pub(super) fn publishes_exports(module: &Module) -> bool {
    module.ast().directives.iter().any(|it| it.directive == "use server")
}

pub(super) fn check<'p>(cx: &mut Context<'p>, moved: &MovedCode<'p>, target: &Module) -> Result<(), Refusal> {
    let Some(&own) = moved.symbols.iter().find(|symbol| symbol.declared().space().meets(Space::VALUE)) else {
        return Ok(());
    };
    let source = own.module;
    if publishes_exports(source) {
        let is_private =
            |it: &Symbol<'p>| it.import().is_none() && source.scopes.links.exports_of(it.id).next().is_none();
        let needs = moved.names().filter(|it| it.role != Role::Erased).filter_map(|name| moved.need(name));
        if let Some(private) = needs.chain([own]).find(is_private) {
            let message = format!(
                "`{}` would be exported, and so could be called from the network; put it into a file without \"use server\" first",
                private.name()
            );
            return Err(Refusal::new(Code::NotApplicable, message).at(private.place()));
        }
    }
    // A new file gets the directives of the old one.
    for (one, other) in
        [(source, target), (target, source)].into_iter().filter(|_| !target.source.text().is_empty())
    {
        for directive in &one.ast().directives {
            let is_implied = directive.directive == "use strict" && other.scopes.links.is_ecmascript;
            if !is_implied && other.ast().directives.iter().all(|it| it.directive != directive.directive) {
                let reason =
                    format!("{} lacks this directive, so `{}` may run otherwise", other.path(), own.name());
                cx.ask(one.place(&directive.expression), reason);
            }
        }
    }
    Ok(())
}
