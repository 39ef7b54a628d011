//! The values that an annotation admits.

use ruff_python_ast::{AnyNodeRef, Expr};
use ruff_python_parser::parse_string_annotation;

use super::{Class, SourceClass, Type, Types, Value};
use crate::python::Module;
use crate::python::modules::{Meaning, Variable};
use crate::python::scopes::{Binder, Occurrence, Role};
use crate::python::syntax::nodes;
use crate::text::Ranged;

impl<'p> Types<'p> {
    /// The result may hold placeholders.
    pub(crate) fn annotation(&self, module: &'p Module, annotation: &Expr) -> Type<'p> {
        self.follow_name(module, annotation, || {
            self.read_annotation(module, annotation).unwrap_or_else(Type::unknown)
        })
    }

    /// `Optional` for `typing.Optional`, however it was imported.
    pub(super) fn typing_name(&self, module: &Module, expression: &Expr) -> Option<String> {
        let name = self.program.library_name(module, expression)?;
        Some(name.strip_prefix("typing.").or_else(|| name.strip_prefix("typing_extensions."))?.to_owned())
    }

    /// What a variable admits when it is used as a type: a class, an alias or a type variable.
    pub(super) fn named_type(&self, variable: Variable<'p>) -> Type<'p> {
        match self.program.meaning(variable) {
            Meaning::Variable(variable) => {
                let find = || variable.bindings().map(|it| self.type_bound_by(variable, it)).collect();
                self.infer(&self.named_types, variable, find)
            }
            other => instances(&self.of_meaning(other)),
        }
    }

    fn read_annotation(&self, module: &'p Module, annotation: &Expr) -> Option<Type<'p>> {
        Some(match annotation {
            Expr::NoneLiteral(_) => Value::None.into(),
            Expr::EllipsisLiteral(_) => Type::default(),
            Expr::StringLiteral(string) => {
                let parsed =
                    parse_string_annotation(module.source.text(), string.as_single_part_string()?).ok()?;
                self.annotation(module, parsed.expr())
            }
            Expr::BinOp(union) => {
                self.annotation(module, &union.left).or(self.annotation(module, &union.right))
            }
            Expr::Subscript(generic) => {
                let arguments = generic
                    .slice
                    .as_tuple_expr()
                    .map_or(std::slice::from_ref(&*generic.slice), |it| &it.elts);
                self.generic(module, &generic.value, arguments)?
            }
            _ => match self.typing_name(module, annotation).as_deref() {
                Some("Any" | "Callable" | "Final" | "ClassVar" | "Type") => return None,
                Some("NoReturn" | "Never") => Type::default(),
                Some("Self") => {
                    let class = SourceClass::around(module, annotation.range())?;
                    Value::Placeholder(None, Value::instance(class.into()).into()).into()
                }
                Some(name) => Type::standard(&class_of_typing_name(name), []),
                None => match self.program.meaning_of(module, annotation) {
                    Some(Meaning::Variable(variable)) => self.named_type(variable),
                    Some(other) => instances(&self.of_meaning(other)),
                    None => {
                        let nested = annotation.as_attribute_expr()?;
                        let outer = self.annotation(module, &nested.value);
                        instances(&self.attribute(&outer, &nested.attr))
                    }
                },
            },
        })
    }

    fn generic(&self, module: &'p Module, base: &Expr, arguments: &[Expr]) -> Option<Type<'p>> {
        let all = || arguments.iter().map(|argument| self.annotation(module, argument));
        let name = self.typing_name(module, base).or_else(|| self.program.library_name(module, base));
        Some(match name.as_deref() {
            Some("Optional") => all().collect::<Type<'p>>().or(Value::None),
            Some("Union") => all().collect(),
            Some(
                "Annotated"
                | "Final"
                | "ClassVar"
                | "Required"
                | "NotRequired"
                | "ReadOnly"
                | "dataclasses.InitVar",
            ) => all().next()?,
            Some("TypeGuard" | "TypeIs") => Type::standard(":bool", []),
            Some("Literal") => {
                arguments.iter().map(|it| Self::literal(it).unwrap_or_else(Type::unknown)).collect()
            }
            Some("Type" | "type") => all().next()?.concrete().flat_map(|value| match value {
                Value::Instance(class, _) => Value::Class(*class).into(),
                other => other.opaque(),
            }),
            _ => self.annotation(module, base).flat_map(|value| match value {
                Value::Instance(class, own) if own.is_empty() => {
                    Value::Instance(*class, all().collect()).into()
                }
                other => other.clone().into(),
            }),
        })
    }

    fn type_bound_by(&self, variable: Variable<'p>, binding: &Occurrence) -> Type<'p> {
        let module = variable.module;
        if let Some(import) = module.scopes.import_of(binding) {
            return instances(&self.of_meaning(self.program.imported(module, import)));
        }
        let placeholder = |bound: Option<&Expr>| -> Type<'p> {
            let bound = bound.map_or_else(Type::unknown, |it| self.annotation(module, it).concrete());
            Value::Placeholder(Some(variable), bound).into()
        };
        let path = module.tree().path_to(binding.range);
        let value = match (binding.role, &path[..]) {
            (Role::Bind(Binder::Class), [.., AnyNodeRef::StmtClassDef(node)]) => {
                return SourceClass::of_node(module, node)
                    .map_or(Value::Unknown, |it| Value::instance(it.into()))
                    .into();
            }
            (_, [.., AnyNodeRef::TypeParamTypeVar(parameter)]) => {
                return placeholder(parameter.bound.as_deref());
            }
            (_, [.., AnyNodeRef::StmtTypeAlias(alias), _]) => Some(&*alias.value),
            (_, [.., AnyNodeRef::StmtAssign(assignment), _]) => Some(&*assignment.value),
            (_, [.., AnyNodeRef::StmtAnnAssign(assignment), _]) => assignment.value.as_deref(),
            _ => None,
        };
        match value {
            Some(Expr::Call(call)) => match (nodes::last_name(&call.func), &*call.arguments.args) {
                (Some("TypeVar"), _) => placeholder(call.arguments.find_keyword("bound").map(|it| &it.value)),
                (Some("NewType"), [_, base]) => self.annotation(module, base),
                _ => Value::Foreign.into(),
            },
            Some(value) => self.annotation(module, value),
            None => Type::unknown(),
        }
    }
}

/// The instances of the classes in `classes`. `object` and bare `type` say nothing.
pub(super) fn instances<'p>(classes: &Type<'p>) -> Type<'p> {
    classes.flat_map(|value| match value {
        Value::Class(class @ Class::Standard(_))
            if [":object", ":type", "typing:Any"].iter().any(|it| class.is(it)) =>
        {
            Type::unknown()
        }
        Value::Class(class) => Value::instance(*class).into(),
        other => other.opaque(),
    })
}

fn class_of_typing_name(name: &str) -> String {
    match name {
        "List" | "Dict" | "Set" | "FrozenSet" | "Tuple" => format!(":{}", name.to_lowercase()),
        "DefaultDict" | "Deque" => format!("collections:{}", name.to_lowercase()),
        "OrderedDict" | "Counter" | "ChainMap" => format!("collections:{name}"),
        "Pattern" | "Match" => format!("re:{name}"),
        "ContextManager" | "AsyncContextManager" => format!("contextlib:Abstract{name}"),
        "Text" | "LiteralString" => ":str".to_owned(),
        _ => format!("typing:{name}"),
    }
}
