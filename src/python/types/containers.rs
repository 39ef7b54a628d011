//! What is put into a container after it has been made. One that gets out of sight may hold anything.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::{Class, Function, Type, Types, Value};
use crate::python::modules::Variable;
use crate::python::scopes::{Role, ScopeKind};
use crate::python::{Module, stdlib};
use crate::text::{Ranged, TextRange};

/// The methods that put their last argument into the container.
const ADDING_METHODS: [&str; 7] =
    ["append", "appendleft", "add", "insert", "put", "put_nowait", "__setitem__"];
/// Those that put the contents of their argument into it.
const MERGING_METHODS: [&str; 4] = ["extend", "extendleft", "symmetric_difference_update", "__iadd__"];
/// Those that hand out its elements.
const READING_METHODS: [&str; 7] = ["get", "pop", "popleft", "popitem", "items", "values", "copy"];
/// The libraries whose functions, but for the inserters, do not keep or fill a container that they get.
const READERS: [&str; 12] = [
    "bisect",
    "copy",
    "heapq",
    "itertools",
    "json",
    "logging",
    "math",
    "os",
    "pprint",
    "random",
    "re",
    "statistics",
];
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

    /// For code that cannot be followed.
    pub(super) fn adding_anything() -> Self {
        Self::adding(Type::unknown(), Type::unknown())
    }

    fn adds(&self) -> bool {
        !self.keys.values().is_empty() || !self.values.values().is_empty()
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
        let parts = changes.into_iter().map(|it| (it.assigned, it.keys, it.values));
        let (assigned, keys, values): (Vec<_>, Vec<_>, Vec<_>) = parts.collect();
        let [assigned, keys, values] = [assigned, keys, values].map(Type::from_iter);
        Self { assigned, keys, values }
    }
}

/// Follows one container through its aliases, and into the functions that it is passed to.
struct Trail<'t, 'p> {
    types: &'t Types<'p>,
    /// Whether its elements may be containers.
    is_nested: bool,
    followed: Vec<Variable<'p>>,
}

impl<'p> Types<'p> {
    /// `initial` with what the uses at `uses` put into it, if it is a container. What is not seen of that suits its
    /// annotation, if it `is_declared`.
    pub(super) fn with_additions(
        &self,
        initial: Type<'p>,
        uses: impl Iterator<Item = (&'p Module, TextRange)>,
        is_declared: impl FnOnce() -> bool,
    ) -> Type<'p> {
        if !initial.values().iter().any(is_container) {
            return initial;
        }
        let mut trail = Trail { types: self, is_nested: is_nested(&initial), followed: Vec::new() };
        let mut changes: Changes<'p> = uses.map(|(module, range)| trail.added_at(module, range)).collect();
        if is_declared() {
            for added in [&mut changes.keys, &mut changes.values] {
                *added = added.filter(|it| *it != Value::Unknown);
            }
        }
        changes.applied_to(initial)
    }

    /// What the use at `container` puts into it.
    pub(super) fn added_at(&self, module: &'p Module, container: TextRange, held: Contents) -> Changes<'p> {
        Trail { types: self, is_nested: held == Contents::Nested, followed: Vec::new() }
            .added_at(module, container)
    }
}

impl<'p> Trail<'_, 'p> {
    fn added_at(&mut self, module: &'p Module, container: TextRange) -> Changes<'p> {
        crate::analysis::stack::require_room();
        let (types, path) = (self.types, module.tree().path_to(container));
        let is_whole = |part: &Expr| part.range() == container;
        let Some(outer) = path.iter().rposition(|node| node.range() != container || !node.is_expression())
        else {
            return Changes::default();
        };
        match path[..=outer] {
            [.., AnyNodeRef::ExprCall(call), AnyNodeRef::ExprAttribute(method)] => {
                self.added_by_method(module, call, &method.attr)
            }
            [.., AnyNodeRef::ExprSubscript(item)] if is_whole(&item.value) && item.ctx.is_store() => {
                let value = types.assigned(module, item.range);
                match item.slice.is_slice_expr() {
                    true => Changes::adding(Type::default(), types.element(&value)),
                    false => Changes::adding(types.of(module, &item.slice), value),
                }
            }
            [.., AnyNodeRef::ExprSubscript(item)] if is_whole(&item.value) => {
                self.in_element(|it| it.added_at(module, item.range))
            }
            [.., AnyNodeRef::StmtFor(ast::StmtFor { target, .. })] => {
                self.in_element(|it| it.added_through_target(module, target))
            }
            [.., AnyNodeRef::Comprehension(each)] => {
                self.in_element(|it| it.added_through_target(module, &each.target))
            }
            [.., AnyNodeRef::StmtAssign(it)] if is_whole(&it.value) => {
                it.targets.iter().map(|target| self.added_through_alias(module, target)).collect()
            }
            [.., AnyNodeRef::StmtAnnAssign(it)] if !is_whole(&it.target) => {
                self.added_through_alias(module, &it.target)
            }
            [.., AnyNodeRef::StmtAugAssign(it)] if is_whole(&it.target) => self.merging(module, &it.value),
            [.., AnyNodeRef::ExprNamed(it)] => {
                [self.added_through_alias(module, &it.target), self.added_at(module, it.range)]
                    .into_iter()
                    .collect()
            }
            [.., AnyNodeRef::ExprIf(it)] if is_whole(&it.test) => Changes::default(),
            [.., choice @ (AnyNodeRef::ExprIf(_) | AnyNodeRef::ExprBoolOp(_))] => {
                self.added_at(module, choice.range())
            }
            [.., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(_)] => {
                self.added_by_callee(module, call, container)
            }
            [.., AnyNodeRef::ExprCall(call), _, AnyNodeRef::Keyword(it)] if it.arg.is_some() => {
                self.added_by_callee(module, call, container)
            }
            [.., AnyNodeRef::StmtReturn(_)] | [.., AnyNodeRef::StmtReturn(_), AnyNodeRef::ExprTuple(_)]
                if self.followed.is_empty() && is_done_with(module, container) =>
            {
                Changes::default()
            }
            [.., AnyNodeRef::ExprBinOp(it), AnyNodeRef::ExprTuple(_)] if it.left.is_string_literal_expr() => {
                Changes::default()
            }
            [.., AnyNodeRef::StmtAssign(it), AnyNodeRef::ExprTuple(_)]
                if !it.value.range().contains_range(container) =>
            {
                Changes::default()
            }
            [
                ..,
                AnyNodeRef::StmtReturn(_)
                | AnyNodeRef::ExprYield(_)
                | AnyNodeRef::ExprLambda(_)
                | AnyNodeRef::ExprAttribute(_)
                | AnyNodeRef::ExprTuple(_)
                | AnyNodeRef::ExprList(_)
                | AnyNodeRef::ExprDict(_)
                | AnyNodeRef::ExprListComp(_)
                | AnyNodeRef::ExprDictComp(_)
                | AnyNodeRef::ExprGenerator(_)
                | AnyNodeRef::ParameterWithDefault(_)
                | AnyNodeRef::StmtMatch(_),
            ] => Changes::adding_anything(),
            _ => Changes::default(),
        }
    }

    fn added_by_method(&mut self, module: &'p Module, call: &'p ast::ExprCall, method: &str) -> Changes<'p> {
        let types = self.types;
        match (method, &*call.arguments.args) {
            ("setdefault", [key, value]) => {
                let own = Changes::adding(types.of(module, key), types.of(module, value));
                let is_nested = own.values.values().iter().any(is_container);
                self.is_nested |= is_nested;
                [own, self.in_element(|it| it.added_at(module, call.range()))].into_iter().collect()
            }
            ("update", _) => Changes::adding_anything(),
            (_, [.., added]) if ADDING_METHODS.contains(&method) => {
                Changes::adding(Type::default(), types.of(module, added))
            }
            (_, [added]) if MERGING_METHODS.contains(&method) => self.merging(module, added),
            _ if READING_METHODS.contains(&method) => self.in_element(|it| it.added_at(module, call.range())),
            _ => Changes::default(),
        }
    }

    fn merging(&self, module: &'p Module, other: &'p Expr) -> Changes<'p> {
        let other = self.types.of(module, other);
        match other.values().iter().any(|it| it.class().is_some_and(|class| class.is(":dict"))) {
            true => Changes::adding_anything(),
            false => Changes::adding(Type::default(), self.types.element(&other)),
        }
    }

    /// What an element gains is not kept apart, so the elements are no longer known.
    fn in_element(&mut self, follow: impl FnOnce(&mut Self) -> Changes<'p>) -> Changes<'p> {
        match self.is_nested && follow(self).adds() {
            true => Changes::adding(Type::default(), Type::unknown()),
            false => Changes::default(),
        }
    }

    fn added_by_callee(
        &mut self,
        module: &'p Module,
        call: &'p ast::ExprCall,
        container: TextRange,
    ) -> Changes<'p> {
        if let Some(name) = self.types.program.library_name(module, &call.func) {
            return match (name.split_once('.'), &*call.arguments.args) {
                (Some((_, function)), [first, item, ..])
                    if INSERTERS.contains(&function) && first.range() == container =>
                {
                    Changes::adding(Type::default(), self.types.of(module, item))
                }
                (Some((library, _)), _) if READERS.contains(&library) => Changes::default(),
                (None, _) if stdlib::is_builtin(&name) && name != "setattr" => Changes::default(),
                _ => Changes::adding_anything(),
            };
        }
        let callees = self.types.of(module, &call.func);
        let method = call.func.as_attribute_expr().map_or("", |it| it.attr.as_str());
        let each = callees.values().iter().map(|callee| match callee {
            Value::Function(function, receiver) => {
                let parameter = function.parameter_fed_by(container, &call.arguments, receiver.is_some());
                let is_final = || {
                    function
                        .owner()
                        .is_none_or(|class| self.types.overriders(class, function.name()).is_empty())
                };
                let parameter = parameter.filter(|it| it.module.path().is_in_project() && is_final());
                parameter.map_or_else(Changes::adding_anything, |it| self.added_through(it))
            }
            Value::Standard(_, Some(_)) if !ADDING_METHODS.contains(&method) && method != "setdefault" => {
                Changes::default()
            }
            _ => Changes::adding_anything(),
        });
        each.collect()
    }

    fn added_through_alias(&mut self, module: &'p Module, target: &Expr) -> Changes<'p> {
        match target {
            Expr::Name(_) => self.added_through_target(module, target),
            Expr::Tuple(_) | Expr::List(_) => self.in_element(|it| it.added_through_target(module, target)),
            _ => Changes::adding_anything(),
        }
    }

    fn added_through_target(&mut self, module: &'p Module, target: &Expr) -> Changes<'p> {
        let names = module.scopes.occurrences_in(target.range()).iter();
        names.map(|name| self.added_through(Variable { module, id: name.symbol })).collect()
    }

    fn added_through(&mut self, alias: Variable<'p>) -> Changes<'p> {
        if self.followed.contains(&alias) {
            return Changes::default();
        } else if alias.scope_kind() == ScopeKind::Class
            || alias.scope_kind() == ScopeKind::Module && self.is_shared(alias)
        {
            return Changes::adding_anything();
        }
        self.followed.push(alias);
        let uses = alias.occurrences().filter(|it| matches!(it.role, Role::Read | Role::Update));
        uses.map(|it| self.added_at(alias.module, it.range)).collect()
    }

    fn is_shared(&self, global: Variable<'p>) -> bool {
        self.types.program.files_passing(&[global.name()], |_, _| true).len() > 1
    }
}

/// What is known of the elements of a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Contents {
    /// It is no container, or may hold anything already.
    Open,
    Flat,
    Nested,
}

impl Contents {
    pub(super) fn of(value: &Type<'_>) -> Self {
        let is_closed = |it: &Value<'_>| is_container(it) && items(it).iter().any(Type::is_known);
        match value.values().iter().any(is_closed) {
            true if is_nested(value) => Self::Nested,
            true => Self::Flat,
            false => Self::Open,
        }
    }
}

/// Whether the name at `returned` is a variable of a function that ends there, and that no closure reads.
fn is_done_with(module: &Module, returned: TextRange) -> bool {
    let name = Variable::at(module, returned).filter(|it| it.name() == module.text(returned));
    name.is_some_and(|local| {
        let is_at_once =
            |scope| scope == local.scope() || module.scopes.scope(scope).kind == ScopeKind::Comprehension;
        Function::around(module, returned).and_then(Function::scope) == Some(local.scope())
            && local.occurrences().all(|it| is_at_once(it.scope))
    })
}

fn is_nested(value: &Type<'_>) -> bool {
    let mut elements = value.values().iter().flat_map(items).flat_map(Type::values);
    elements.any(|element| is_container(element) || is_nested(&element.clone().into()))
}

fn items<'v, 'p>(value: &'v Value<'p>) -> &'v [Type<'p>] {
    if let Value::Instance(_, items) = value { items } else { &[] }
}

fn is_container(value: &Value<'_>) -> bool {
    let is_fixed = |class: &Class<'_>| class.is(":tuple") || class.is(":frozenset");
    matches!(value, Value::Instance(class, items) if !items.is_empty() && !is_fixed(class))
}
