//! The type of each kind of expression, and of iterating over, awaiting or entering a value.

use ruff_python_ast::{self as ast, Expr, Number, Operator, UnaryOp};

use super::{Class, Type, Types, Value};
use crate::python::Module;
use crate::python::modules::ModuleRef;
use crate::python::syntax::nodes;

impl<'p> Types<'p> {
    /// What iterating over a value gives.
    pub(crate) fn element(&self, iterable: &Type<'p>) -> Type<'p> {
        iterable.flat_map(|value| match value {
            Value::Instance(class, items) if class.is(":tuple") => {
                items.iter().cloned().collect::<Type<'p>>().or_unknown()
            }
            Value::Class(class) if self.hierarchy(*class).is_enum() => Value::instance(*class).into(),
            Value::Instance(..) if let Some(row) = self.query_row(value, "__iter__") => row,
            Value::Instance(..) => {
                self.special(&self.special(&value.clone().into(), "__iter__"), "__next__").or_unknown()
            }
            other => other.opaque(),
        })
    }

    pub(super) fn async_element(&self, iterable: &Type<'p>) -> Type<'p> {
        self.awaited(&self.special(&self.special(iterable, "__aiter__"), "__anext__")).or_unknown()
    }

    pub(super) fn awaited(&self, awaitable: &Type<'p>) -> Type<'p> {
        awaitable.flat_map(|value| match value {
            Value::Instance(class, arguments)
                if ["typing:Coroutine", "types:CoroutineType"].iter().any(|it| class.is(it)) =>
            {
                arguments.last().cloned().unwrap_or_else(Type::unknown)
            }
            Value::Instance(Class::Standard(_), arguments) if arguments.len() == 1 => arguments[0].clone(),
            other => other.opaque(),
        })
    }

    /// What `with` binds.
    pub(super) fn entered(&self, manager: &Type<'p>, is_async: bool) -> Type<'p> {
        let entered = self.special(manager, if is_async { "__aenter__" } else { "__enter__" });
        // The table of the standard library lists what an `async def` returns, not its coroutine.
        let is_coroutine = |value: &Value<'p>| value.class().is_some_and(|it| it.is("typing:Coroutine"));
        if entered.values().iter().any(is_coroutine) { self.awaited(&entered) } else { entered.or_unknown() }
    }

    pub(super) fn literal(expression: &Expr) -> Option<Type<'p>> {
        let class = match expression {
            Expr::NoneLiteral(_) => return Some(Value::None.into()),
            Expr::StringLiteral(_) | Expr::FString(_) => ":str",
            Expr::BytesLiteral(_) => ":bytes",
            Expr::BooleanLiteral(_) => ":bool",
            Expr::NumberLiteral(number) => match number.value {
                Number::Int(_) => ":int",
                Number::Float(_) => ":float",
                Number::Complex { .. } => ":complex",
            },
            _ => return None,
        };
        Some(Type::standard(class, []))
    }

    /// Without regard to the conditions that guard it.
    pub(super) fn unnarrowed(&self, module: &'p Module, expression: &'p Expr) -> Type<'p> {
        let of = |part: &'p Expr| self.of(module, part);
        let elements = |parts: &'p [Expr]| parts.iter().map(of).collect::<Type<'p>>().or_unknown();
        match expression {
            _ if let Some(rows) = self.of_query(module, expression) => rows,
            Expr::Name(name) => self.name(module, name),
            Expr::Attribute(attribute) => {
                let name = module.scopes.mangled(
                    &module.source,
                    module.scopes.scope_at(attribute.range),
                    &attribute.attr,
                );
                self.attribute(&of(&attribute.value), &name)
            }
            Expr::Call(call) => self.call(module, call),
            Expr::Subscript(entry)
                if module.text(&*entry.slice) == "__name__"
                    && self.program.library_name(module, &entry.value).as_deref() == Some("sys.modules") =>
            {
                Value::Module(ModuleRef::File(module.path().clone())).into()
            }
            Expr::Subscript(subscript) => of(&subscript.value).flat_map(|it| self.item(it, &subscript.slice)),
            Expr::Starred(starred) => self.element(&of(&starred.value)),
            Expr::Named(walrus) => of(&walrus.value),
            Expr::If(choice) => of(&choice.body).or(of(&choice.orelse)),
            Expr::BoolOp(chain) => chain.values.iter().map(of).collect(),
            Expr::Await(awaiting) => self.awaited(&of(&awaiting.value)),
            Expr::List(list) => Type::standard(":list", [elements(&list.elts)]),
            Expr::Set(set) => Type::standard(":set", [elements(&set.elts)]),
            Expr::Tuple(tuple) if tuple.iter().any(Expr::is_starred_expr) => {
                Type::standard(":tuple", [elements(&tuple.elts), Type::default()])
            }
            Expr::Tuple(tuple) => Type::standard(":tuple", tuple.iter().map(of).collect::<Vec<_>>()),
            Expr::Dict(dict) if dict.is_empty() || dict.iter_keys().any(|key| key.is_none()) => {
                Type::standard(":dict", [])
            }
            Expr::Dict(dict) => Type::standard(
                ":dict",
                [dict.iter_keys().flatten().map(of).collect(), dict.iter_values().map(of).collect()],
            ),
            Expr::ListComp(it) => Type::standard(":list", [of(&it.elt)]),
            Expr::SetComp(it) => Type::standard(":set", [of(&it.elt)]),
            Expr::Generator(it) => Type::standard("typing:Generator", [of(&it.elt)]),
            Expr::DictComp(ast::ExprDictComp { key: Some(key), value, .. }) => {
                Type::standard(":dict", [of(key), of(value)])
            }
            Expr::UnaryOp(unary) if unary.op == UnaryOp::Not => Type::standard(":bool", []),
            Expr::UnaryOp(unary) => {
                of(&unary.operand).flat_map(|it| if is_builtin(it) { it.clone().into() } else { it.opaque() })
            }
            Expr::Compare(compare) => {
                let is_plain =
                    compare.ops.iter().all(|it| it.is_is() || it.is_is_not() || it.is_in() || it.is_not_in())
                        || of(&compare.left).values().iter().all(is_builtin);
                if is_plain { Type::standard(":bool", []) } else { Type::unknown() }
            }
            Expr::BinOp(binary) => self.binary(&of(&binary.left), binary.op, &of(&binary.right)),
            _ => Self::literal(expression).unwrap_or_else(Type::unknown),
        }
    }

    pub(super) fn binary(&self, left: &Type<'p>, operator: Operator, right: &Type<'p>) -> Type<'p> {
        left.flat_map(|value| match value {
            Value::Instance(class, _) if class.is(":list") && operator == Operator::Add => {
                Type::standard(":list", [self.element(&value.clone().into()).or(self.element(right))])
            }
            Value::Instance(class, _)
                if class.is(":str") && matches!(operator, Operator::Mod | Operator::Add) =>
            {
                value.clone().into()
            }
            // The right operand decides when a builtin does not know it.
            _ if is_builtin(value) && !right.values().iter().all(is_builtin) => Type::unknown(),
            _ if is_builtin(value) && operator == Operator::Mult => right.clone().or(value.clone()),
            _ => {
                let reflects = |it: &Value<'p>| {
                    it.class()
                        .and_then(Class::source)
                        .is_some_and(|it| !self.definers(it, operator.reflected_dunder()).is_empty())
                };
                let reflected = self.special(&right.filter(reflects), operator.reflected_dunder());
                self.special(&value.clone().into(), operator.dunder()).or_unknown().or(reflected)
            }
        })
    }

    /// The result of calling a special method, whatever its arguments.
    pub(super) fn special(&self, receiver: &Type<'p>, method: &str) -> Type<'p> {
        self.result(&self.attribute(receiver, method), None)
    }

    pub(super) fn item(&self, container: &Value<'p>, index: &Expr) -> Type<'p> {
        let Value::Instance(class, arguments) = container else {
            return match container {
                Value::Class(class) if self.hierarchy(*class).is_enum() => Value::instance(*class).into(),
                Value::Class(_) => container.clone().into(),
                other => other.opaque(),
            };
        };
        let whole = Type::from(container.clone());
        let is_sequence =
            class.source().is_none() && self.hierarchy(*class).includes_standard("typing:Sequence");
        let position = index.as_number_literal_expr().and_then(|it| it.value.as_int()?.as_usize());
        match index {
            Expr::Slice(_) if class.is(":tuple") => {
                Type::standard(":tuple", [self.element(&whole), Type::default()])
            }
            Expr::Slice(_) if is_sequence => whole,
            _ if let Some(position) = position.filter(|_| class.is(":tuple")) => {
                self.unpacked(&whole, position, arguments.len())
            }
            _ if is_sequence => self.element(&whole),
            _ if self.hierarchy(*class).is_typed_dict() => {
                nodes::string_value(index).map_or_else(Type::unknown, |key| self.attribute(&whole, key))
            }
            _ => self.special(&whole, "__getitem__").or_unknown(),
        }
    }

    /// What lands at `position` when a value is unpacked into `count` targets.
    pub(super) fn unpacked(&self, value: &Type<'p>, position: usize, count: usize) -> Type<'p> {
        value.flat_map(|value| match value {
            Value::Instance(class, items)
                if class.is(":tuple")
                    && items.len() == count
                    && position < count
                    && items.iter().all(|it| !it.values().is_empty()) =>
            {
                items[position].clone()
            }
            other => self.element(&other.clone().into()),
        })
    }
}

fn is_builtin(value: &Value<'_>) -> bool {
    matches!(value, Value::Instance(Class::Standard(class), _) if class.module() == "builtins")
}
