//! The type that the surroundings ask of an expression, which tells a `TypedDict` from a plain dictionary.

use ruff_python_ast::AnyNodeRef;

use super::{Function, Type, Types, Value};
use crate::python::Module;
use crate::python::modules::Variable;
use crate::python::syntax::nodes;
use crate::text::{Ranged, TextRange};

impl<'p> Types<'p> {
    /// `None` if no annotation applies to the expression at `range`.
    pub(crate) fn expected(&self, module: &'p Module, range: TextRange) -> Option<Type<'p>> {
        let path = module.tree().path_to(range);
        let (_, outer) = path.split_last()?;
        let declared = match *outer {
            [.., AnyNodeRef::StmtAnnAssign(it)] => self.annotation(module, &it.annotation),
            [.., AnyNodeRef::StmtAssign(it)] => {
                self.declared(Variable::at(module, it.targets.first()?.as_name_expr()?)?)?
            }
            [.., AnyNodeRef::StmtReturn(_)] => {
                self.annotation(module, Function::around(module, range)?.node.returns.as_ref()?)
            }
            [.., AnyNodeRef::ExprIf(choice)] => self.expected(module, choice.range)?,
            [
                ..,
                whole @ (AnyNodeRef::ExprList(_) | AnyNodeRef::ExprTuple(_) | AnyNodeRef::ExprListComp(_)),
            ] => self.element(&self.expected(module, whole.range())?),
            [.., AnyNodeRef::ExprDict(whole)] => {
                let key = whole.iter().find(|item| item.value.range() == range)?.key.as_ref()?;
                self.expected(module, whole.range)?.flat_map(|it| self.item(it, key))
            }
            [.., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(_)]
            | [.., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(_), AnyNodeRef::Keyword(_)] => {
                if let Some(method) = call.func.as_attribute_expr().filter(|it| it.attr.as_str() == "append")
                {
                    return Some(self.element(&self.of(module, &method.value))).filter(Type::is_known);
                }
                if let (Some("cast"), [annotation, _]) = (nodes::last_name(&call.func), &*call.arguments.args)
                {
                    return Some(self.annotation(module, annotation));
                }
                let callee = self.of(module, &call.func);
                let [Value::Function(function, receiver)] = callee.values() else { return None };
                let parameter = function.node.parameters.iter_non_variadic_params().find(|it| {
                    function
                        .argument_for(it.name(), &call.arguments, receiver.is_some())
                        .is_some_and(|it| it.range() == range)
                });
                self.annotation(function.module, parameter?.annotation()?)
            }
            _ => return None,
        };
        Some(declared.concrete())
    }
}
