//! Code that is told the names in a class body: descriptors, metaclasses, decorators, `__init_subclass__`.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Stmt};

use crate::python::modules::Variable;
use crate::python::references::{Family, Form, References};
use crate::python::scopes::Role;
use crate::python::syntax::nodes;
use crate::python::types::{Class, Function, Hook, Type, Types, Value};
use crate::python::{Module, stdlib};
use crate::text::{Ranged, TextRange};

pub(in crate::python::references) fn add<'p>(
    types: &Types<'p>,
    family: &Family<'p>,
    found: &mut References<'p>,
) {
    for &class in &family.definers {
        let Some(variable) = class.member_variable(&family.name) else { continue };
        let member = Member { types, variable, value: types.of_variable(variable) };
        let reason = if member.is_told_its_name() {
            "`__set_name__` hands this name to the descriptor".to_owned()
        } else if let Some(hook) =
            types.hooks(class).into_iter().find(|hook| !hook.is_described && member.is_taken_by(hook))
        {
            format!("the code at {} goes through the names of this class", hook.place)
        } else {
            continue;
        };
        for binding in variable.bindings().take(1) {
            found.doubt(class.module, TextRange::empty(binding.end()), Form::Indirect, &reason);
        }
    }
}

struct Member<'t, 'p> {
    types: &'t Types<'p>,
    variable: Variable<'p>,
    value: Type<'p>,
}

impl<'p> Member<'_, 'p> {
    fn is_told_its_name(&self) -> bool {
        self.value.values().iter().any(|value| match value {
            Value::Instance(class, _) => {
                self.types.definers(*class, "__set_name__").iter().any(|it| matches!(it, Class::Source(_)))
            }
            _ => false,
        })
    }

    fn is_taken_by(&self, hook: &Hook<'p>) -> bool {
        if hook.is_opaque() {
            return self.is_object();
        }
        hook.walks_over_members().into_iter().any(|(module, walk)| {
            let mut verdicts = Vec::new();
            nodes::walk(walk, &mut |node| {
                verdicts.extend(match node {
                    AnyNodeRef::ExprCall(test) => self.passes(module, test),
                    AnyNodeRef::StmtTry(attempt) => probed_attribute(attempt).map(|it| self.may_have(it)),
                    _ => None,
                });
                true
            });
            verdicts.is_empty() || verdicts.contains(&true)
        })
    }

    /// Whether the member may pass `test`. `None` if that is not a test by which members are picked.
    fn passes(&self, module: &'p Module, test: &'p ast::ExprCall) -> Option<bool> {
        let mut values = self.value.values().iter();
        let is_method = Function::all_of(self.variable).next().is_some();
        Some(match (nodes::last_name(&test.func)?, &*test.arguments.args) {
            ("isinstance", [_, classes]) => {
                let classes = self.types.instances_of(module, classes);
                let wanted: Vec<_> = classes.values().iter().filter_map(Value::class).collect();
                values.any(|value| match value {
                    Value::Instance(class, _) => {
                        wanted.iter().any(|&it| self.types.hierarchy(*class).includes(it))
                    }
                    Value::Function(..) => {
                        wanted.iter().any(|it| matches!(it.name(), "FunctionType" | "property"))
                    }
                    Value::Unknown | Value::Foreign => true,
                    _ => false,
                })
            }
            ("issubclass" | "isclass", _) => values.any(|it| matches!(it, Value::Class(_))),
            ("callable" | "isfunction" | "isroutine", _) => is_method,
            ("hasattr" | "getattr", [_, Expr::StringLiteral(name), ..]) => self.may_have(name.value.to_str()),
            ("startswith", [start]) => {
                let start = nodes::string_value(start).filter(|it| it.contains(char::is_alphabetic))?;
                self.variable.name().starts_with(start)
            }
            _ => return None,
        })
    }

    /// Whether it may be a field of some framework, rather than a function or plain data.
    fn is_object(&self) -> bool {
        self.value.values().iter().any(|value| match value {
            Value::Instance(class, _) => class.source().is_some(),
            other => matches!(other, Value::Unknown | Value::Foreign),
        })
    }

    /// Whether its value may have an attribute by which members are picked.
    fn may_have(&self, attribute: &str) -> bool {
        let mut decorators = Function::all_of(self.variable).flat_map(|it| &it.node.decorator_list);
        self.is_object()
            || stdlib::classes_with_member(attribute).next().is_some()
            || decorators.any(|it| !self.types.is_transparent(self.variable.module, it))
            // The class body may mark it: `method.is_hook = True`.
            || self.variable.occurrences().any(|it| it.role == Role::Read)
    }
}

/// `name`, for `try: value = member.name` whose handler passes over a member without it.
fn probed_attribute(attempt: &ast::StmtTry) -> Option<&str> {
    let ([probe], [ast::ExceptHandler::ExceptHandler(handler)]) = (&attempt.body[..], &attempt.handlers[..])
    else {
        return None;
    };
    let value = match probe {
        Stmt::Assign(it) => &it.value,
        Stmt::AnnAssign(it) => it.value.as_ref()?,
        _ => return None,
    };
    let passes_over = nodes::last_name(handler.type_.as_ref()?) == Some("AttributeError")
        && matches!(handler.body[..], [Stmt::Pass(_) | Stmt::Continue(_)]);
    Some(value.as_attribute_expr().filter(|it| passes_over && it.value.is_name_expr())?.attr.as_str())
}
