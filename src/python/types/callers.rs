//! What the calls of a private function pass to it.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::{Function, Type, Types};
use crate::python::scopes::{Role, ScopeKind};
use crate::text::{Ranged, word_ranges};

impl<'p> Types<'p> {
    /// `None` unless every caller is in sight: code outside the project may call a public function.
    pub(super) fn passed_by_callers(&self, function: Function<'p>, name: &str) -> Option<Type<'p>> {
        let module = function.module;
        let default = function.node.parameters.find(name)?.default();
        let passed = |call: &'p ast::ExprCall| {
            Some(self.of(module, function.argument_for(name, &call.arguments, false).or(default)?))
        };
        self.all_calls(function)?.into_iter().map(passed).collect()
    }

    fn all_calls(&self, function: Function<'p>) -> Option<Vec<&'p ast::ExprCall>> {
        let (module, name, variable) = (function.module, function.name(), function.variable()?);
        let is_private = match variable.scope_kind() {
            ScopeKind::Function => true,
            ScopeKind::Module => {
                name.starts_with('_')
                    && !name.ends_with("__")
                    && word_ranges(module.source.text(), name).count() == variable.occurrences().count()
                    && self.program.files_passing(&[name], |_, _| true).len() == 1
            }
            _ => false,
        };
        if !is_private || !function.node.decorator_list.is_empty() || variable.bindings().count() > 1 {
            return None;
        }
        let is_spelled_out = |it: &ast::Arguments| {
            !it.args.iter().any(Expr::is_starred_expr) && it.keywords.iter().all(|it| it.arg.is_some())
        };
        let reads = variable.occurrences().filter(|it| it.role == Role::Read);
        let calls = reads.map(|read| match module.tree().path_to(read.range)[..] {
            [.., AnyNodeRef::ExprCall(call), _] if call.func.range() == read.range => {
                is_spelled_out(&call.arguments).then_some(call)
            }
            _ => None,
        });
        calls.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())
    }
}
