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
