//! Reads the types in the table of the standard library.

use std::rc::Rc;

use ruff_python_ast::{Arguments, Expr};

use super::{Class, Type, Types, Value};
use crate::python::Module;
use crate::python::modules::ModuleRef;
use crate::python::stdlib::Item;

/// What the variables of a type in the table stand for.
#[derive(Default)]
pub(super) struct Bindings<'a, 'p> {
    receiver: Option<&'a Value<'p>>,
    of_class: &'a [Type<'p>],
    call: Option<(&'p Module, &'p Arguments)>,
}

impl<'a, 'p> Bindings<'a, 'p> {
    pub(super) fn of_class(arguments: &'a [Type<'p>]) -> Self {
        Self { of_class: arguments, ..Self::default() }
    }
}

impl<'p> Types<'p> {
    /// `owner` is the receiver of a member, with the type arguments of the class that has the member.
    pub(super) fn standard_item(&self, item: Item, owner: Option<(&Value<'p>, Rc<[Type<'p>]>)>) -> Type<'p> {
        match item {
            Item::Class(class) => Value::Class(Class::Standard(class)).into(),
            Item::Module(name) => Value::Module(ModuleRef::Standard(name.to_owned())).into(),
            Item::Function(overloads) => Value::Standard(
                overloads,
                owner.map(|(receiver, arguments)| (Rc::new(receiver.clone()), arguments)),
            )
            .into(),
            Item::Value(written) => {
                let (receiver, of_class) =
                    owner.as_ref().map_or((None, &[][..]), |(it, arguments)| (Some(*it), arguments));
                parse(self, written, &Bindings { receiver, of_class, call: None })
            }
        }
    }

    /// The result of the overloads that the call fits. Without a call, of all of them.
    pub(super) fn standard_result(
        &self,
        overloads: &str,
        owner: Option<&(Rc<Value<'p>>, Rc<[Type<'p>]>)>,
        call: Option<(&'p Module, &'p Arguments)>,
    ) -> Type<'p> {
        let bindings =
            Bindings { receiver: owner.map(|it| &*it.0), of_class: owner.map_or(&[], |it| &it.1), call };
        let fitting = overloads
            .split(';')
            .filter(|it| call.is_none_or(|(_, arguments)| overload_accepts(it, arguments)));
        let results =
            fitting.filter_map(|overload| Some(parse(self, overload.split_once('=')?.1, &bindings)));
        results.collect::<Type<'p>>().or_unknown()
    }
}

/// Whether the number of arguments fits `least-most=...`.
pub(crate) fn overload_accepts(overload: &str, arguments: &Arguments) -> bool {
    let (least, most) = overload.split('=').next().and_then(|it| it.split_once('-')).unwrap_or_default();
    let plain = arguments.args.iter().filter(|it| !it.is_starred_expr()).count();
    let is_open = plain < arguments.args.len() || arguments.keywords.iter().any(|it| it.arg.is_none());
    most.parse().ok().is_none_or(|most: usize| plain <= most)
        && (is_open || arguments.len() >= least.parse().unwrap_or(0))
}

pub(super) fn parse<'p>(types: &Types<'p>, written: &str, bindings: &Bindings<'_, 'p>) -> Type<'p> {
    union(types, written, bindings, Value::Foreign)
}

/// `any` is what `?` stands for: a result that a library makes up is foreign, the contents of a container
/// are merely unknown.
fn union<'p>(types: &Types<'p>, written: &str, bindings: &Bindings<'_, 'p>, any: Value<'p>) -> Type<'p> {
    let parts = split_outside_brackets(written, '|').into_iter().map(|part| match part {
        "" | "..." => Type::default(),
        "?" => any.clone().into(),
        "None" => Value::None.into(),
        "Self" => match bindings.receiver {
            Some(Value::Class(class)) => Value::instance(*class).into(),
            receiver => receiver.cloned().unwrap_or(Value::Unknown).into(),
        },
        _ if let Some(index) = part.strip_prefix('$') => index
            .parse()
            .ok()
            .and_then(|index: usize| bindings.of_class.get(index))
            .cloned()
            .unwrap_or_else(Type::unknown),
        _ if let Some(index) = part.strip_prefix('#') => {
            call_argument(types, index, bindings).unwrap_or_else(Type::unknown)
        }
        _ => {
            let (path, rest) = part.split_once('[').unwrap_or((part, ""));
            let arguments =
                rest.strip_suffix(']').map(|it| split_outside_brackets(it, ',')).unwrap_or_default();
            Type::standard(
                path,
                arguments.iter().map(|it| union(types, it, bindings, Value::Unknown)).collect::<Vec<_>>(),
            )
        }
    });
    parts.collect()
}

fn call_argument<'p>(types: &Types<'p>, index: &str, bindings: &Bindings<'_, 'p>) -> Option<Type<'p>> {
    let (module, arguments) = bindings.call?;
    let position = index.trim_end_matches('*').parse().ok()?;
    let Some(argument) = arguments.find_positional(position) else {
        let is_left_out = arguments.keywords.is_empty() && !arguments.args.iter().any(Expr::is_starred_expr);
        return is_left_out.then(Type::default);
    };
    let argument = types.of(module, argument);
    Some(if index.ends_with('*') { types.element(&argument) } else { argument })
}

fn split_outside_brackets(text: &str, separator: char) -> Vec<&str> {
    let mut depth = 0;
    let parts = text.split(|character| {
        depth += i32::from(character == '[') - i32::from(character == ']');
        depth == 0 && character == separator
    });
    parts.collect()
}
