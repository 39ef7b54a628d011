//! What is put into a container after it has been made.

use ruff_python_ast::{self as ast, AnyNodeRef};

use super::{Type, Types, Value};
use crate::python::Module;
use crate::python::modules::Variable;
use crate::python::scopes::Role;
use crate::python::syntax::nodes;
use crate::text::{Ranged, TextRange};

/// A container is followed through this many aliases, calls and subscripts.
const MOST_HOPS: usize = 2;
pub(super) const ADDING_METHODS: [&str; 8] =
    ["append", "appendleft", "add", "insert", "setdefault", "extend", "extendleft", "update"];
/// The functions of `heapq` and `bisect` that put their second argument into their first.
const INSERTERS: [&str; 6] =
    ["heappush", "heappushpop", "heapreplace", "insort", "insort_left", "insort_right"];

/// What some code does to a variable or a member.
#[derive(Clone, Default)]
pub(super) struct Changes<'p> {
    pub(super) assigned: Type<'p>,
    keys: Type<'p>,
    values: Type<'p>,
}

impl<'p> Changes<'p> {
    pub(super) fn assigning(assigned: Type<'p>) -> Self {
        Self { assigned, ..Self::default() }
    }

    fn adding(keys: Type<'p>, values: Type<'p>) -> Self {
        Self { keys, values, ..Self::default() }
    }

    /// What holds `initial` may hold after these.
    pub(super) fn applied_to(&self, initial: Type<'p>) -> Type<'p> {
        initial.or(self.assigned.clone()).flat_map(|value| match value {
            Value::Instance(class, items) if is_container(value) => {
                let mut items = items.to_vec();
                for (item, added) in items.iter_mut().rev().zip([&self.values, &self.keys]) {
                    *item = item.clone().or(added.clone());
                }
                Value::Instance(*class, items.into()).into()
            }
            other => other.clone().into(),
        })
    }
}

impl FromIterator<Self> for Changes<'_> {
    fn from_iter<I: IntoIterator<Item = Self>>(changes: I) -> Self {
        changes.into_iter().fold(Self::default(), |all, it| Self {
            assigned: all.assigned.or(it.assigned),
            keys: all.keys.or(it.keys),
            values: all.values.or(it.values),
        })
    }
}

impl<'p> Types<'p> {
    /// `initial` with what the uses at `uses` put into it, if it is a container.
    pub(super) fn with_additions(
        &self,
        initial: Type<'p>,
        uses: impl Iterator<Item = (&'p Module, TextRange)>,
    ) -> Type<'p> {
        if !initial.values().iter().any(is_container) {
            return initial;
        }
        uses.filter_map(|(module, range)| self.added_at(module, range))
            .collect::<Changes<'p>>()
            .applied_to(initial)
    }

    pub(super) fn added_at(&self, module: &'p Module, container: TextRange) -> Option<Changes<'p>> {
        self.added_within(module, container, MOST_HOPS)
    }

    fn added_within(&self, module: &'p Module, container: TextRange, hops: usize) -> Option<Changes<'p>> {
        let of = |it: &'p ast::Expr| self.of(module, it);
        let values = |it: Type<'p>| Changes::adding(Type::default(), it);
        // What an element gains is not followed, so the elements are no longer known.
        let in_element = |element: TextRange| {
            let added = self.added_within(module, element, hops.checked_sub(1)?)?;
            (!added.values.values().is_empty()).then(|| values(Type::unknown()))
        };
        match module.tree().path_to(container)[..] {
            [.., AnyNodeRef::ExprCall(call), AnyNodeRef::ExprAttribute(method), _] => {
                let (first, last) = (call.arguments.args.first(), call.arguments.args.last());
                match method.attr.as_str() {
                    "get" => in_element(call.range()),
                    "setdefault" => {
                        let own = Changes::adding(of(first?), of(last?));
                        Some(in_element(call.range()).into_iter().chain([own]).collect())
                    }
                    "extend" | "extendleft" => Some(values(self.element(&of(last?)))),
                    "update" => Some(Changes::adding(Type::unknown(), Type::unknown())),
                    name => last.filter(|_| ADDING_METHODS.contains(&name)).map(of).map(values),
                }
            }
            [.., AnyNodeRef::ExprSubscript(item), inner] if item.value.range() == inner.range() => {
                if !item.ctx.is_store() {
                    return in_element(item.range);
                }
                let value = self.assigned(module, item.range);
                Some(match item.slice.is_slice_expr() {
                    true => values(self.element(&value)),
                    false => Changes::adding(of(&item.slice), value),
                })
            }
            [.., AnyNodeRef::StmtAssign(it), value] if it.value.range() == value.range() => {
                let names = it.targets.iter().filter(|it| it.is_name_expr());
                Some(
                    names
                        .filter_map(|it| Some(self.added_through(Variable::at(module, it)?, hops)))
                        .collect(),
                )
            }
            [.., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(_), _]
            | [.., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(_), AnyNodeRef::Keyword(_), _] => {
                match (nodes::last_name(&call.func), &*call.arguments.args) {
                    (Some(name), [first, item]) if INSERTERS.contains(&name) => {
                        (first.range() == container).then(|| values(of(item)))
                    }
                    _ => (hops > 0).then(|| self.added_by_callee(module, call, container, hops)),
                }
            }
            _ => None,
        }
    }

    fn added_by_callee(
        &self,
        module: &'p Module,
        call: &'p ast::ExprCall,
        container: TextRange,
        hops: usize,
    ) -> Changes<'p> {
        let parameter = |callee: &Value<'p>| {
            let Value::Function(function, receiver) = callee else { return None };
            let mut names = function.node.parameters.iter_non_variadic_params().map(|it| it.name());
            let name = names.find(|name| {
                function
                    .argument_for(name, &call.arguments, receiver.is_some())
                    .is_some_and(|it| it.range() == container)
            })?;
            Some(Variable {
                module: function.module,
                id: function.module.scopes.bound_in(function.scope()?, name)?,
            })
        };
        self.of(module, &call.func)
            .values()
            .iter()
            .filter_map(parameter)
            .map(|it| self.added_through(it, hops))
            .collect()
    }

    fn added_through(&self, alias: Variable<'p>, hops: usize) -> Changes<'p> {
        let is_followed = hops > 0 && alias.module.path().is_in_project();
        let reads = alias.occurrences().filter(|it| is_followed && it.role == Role::Read);
        reads.filter_map(|it| self.added_within(alias.module, it.range, hops - 1)).collect()
    }
}

pub(super) fn is_container(value: &Value<'_>) -> bool {
    matches!(value, Value::Instance(class, items) if !items.is_empty() && !class.is(":tuple"))
}
