//! A directive such as `"use server"` says where, or how often, the code below it runs.

use oxc_ast::AstKind;

use super::refusal;
use crate::report::{Code, Refusal};
use crate::typescript::syntax::Node;

/// The code under these is not run by a call from elsewhere: that goes over the network, or to a cache.
const REMOTE: [&str; 2] = ["use server", "use cache"];

/// Refuses to put the body of `function` in the place of `call`, if that would take it from under such a directive.
pub(crate) fn require_same_side<'p>(function: Node<'p>, call: Node<'p>) -> Result<(), Refusal> {
    let body = function.callable().and_then(|own| own.body).into_iter();
    for holder in body.chain(function.ancestors().last().filter(|file| file.module != call.module)) {
        let directives = match holder.kind() {
            AstKind::FunctionBody(body) => &body.directives[..],
            AstKind::Program(file) => &file.directives[..],
            _ => &[],
        };
        if let Some(own) =
            directives.iter().find(|own| REMOTE.iter().any(|word| own.directive.starts_with(word)))
        {
            let problem = format!(
                "calls code under \"{}\", which would no longer hold for it; keep the function",
                own.directive
            );
            return Err(refusal(Code::NotApplicable, call, problem));
        }
    }
    Ok(())
}

/// The same for a use that would reach the function in another way, or another function in its stead: across
/// "use client" too, a file gets only a reference to each export.
pub(crate) fn require_same_bundle<'p>(function: Node<'p>, user: Node<'p>) -> Result<(), Refusal> {
    let is_client =
        |node: Node<'p>| node.module.ast().directives.iter().any(|own| own.directive == "use client");
    if is_client(function) && !is_client(user) {
        return Err(refusal(
            Code::NotApplicable,
            user,
            "is outside \"use client\", and gets only a reference to what that file exports; keep the function",
        ));
    }
    require_same_side(function, user)
}

/// Whether a browser can call the function over the network.
pub(crate) fn is_server_action(function: Node<'_>) -> bool {
    let says_so = |directives: &[oxc_ast::ast::Directive<'_>]| {
        directives.iter().any(|own| own.directive == "use server")
    };
    let body = function.callable().and_then(|own| own.body?.kind().as_function_body());
    let is_exported = function.ancestors().take(3).any(|outer| outer.kind().is_module_declaration());
    body.is_some_and(|body| says_so(&body.directives))
        || is_exported && says_so(&function.module.ast().directives)
}
