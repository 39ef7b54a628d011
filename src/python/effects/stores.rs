//! Where the project assigns an attribute: to which objects, and when that code can run.

use std::rc::Rc;

use ruff_python_ast::{AnyNodeRef, Expr, Stmt};

use super::Effects;
use super::members::is_constructor;
use crate::analysis::Limit;
use crate::python::modules::Variable;
use crate::python::references::Owner;
use crate::python::scopes::{Occurrence, ScopeKind};
use crate::python::syntax::{names, nodes, skim};
use crate::python::types::{Function, SourceClass, Value};
use crate::python::{Module, pytest};
use crate::text::{Ranged, TextRange, word_ranges};

/// An attribute that more files than this assign may be assigned by anything.
const MOST_FILES: Limit = Limit::new(24);

#[derive(Clone, Copy)]
pub(super) struct Store<'p> {
    /// `None` if the object may be of any class.
    class: Option<Variable<'p>>,
    timing: Timing,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Timing {
    /// Before anything else has the object.
    Construction,
    /// Not as part of a call that started when the object existed: at the top of a file, in a test, or in
    /// the function that makes the object.
    Outermost,
    Anytime,
}

const ANYWHERE: Store<'static> = Store { class: None, timing: Timing::Anytime };

impl<'p> Effects<'_, 'p> {
    /// The latest that the project assigns or deletes the attribute in an object of `class`.
    pub(super) fn stored(&self, name: &str, class: Option<Variable<'p>>) -> Option<Timing> {
        let may_reach = |store: &&Store<'p>| store.class.zip(class).is_none_or(|(a, b)| self.are_kin(a, b));
        self.stores_of(name).iter().filter(may_reach).map(|store| store.timing).max()
    }

    /// Whether the project assigns or deletes the attribute after an object is constructed.
    pub(super) fn is_reassigned(&self, name: &str) -> bool {
        self.stored(name, None) > Some(Timing::Construction)
    }

    /// The one class of the project that `owner`, or its class, is or inherits from.
    pub(super) fn class_of(&self, module: &'p Module, owner: &'p Expr) -> Option<Variable<'p>> {
        let found = self.types.of(module, owner);
        let mut values = found.values().iter().filter(|it| **it != Value::None);
        let class = values.next()?.class()?.in_project()?;
        let hierarchy = self.types.hierarchy(class);
        let is_exact =
            values.next().is_none() && !hierarchy.is_protocol() && !hierarchy.includes_standard(":type");
        let may_forward = || self.types.definers(class, "__getattr__").iter().any(|it| it.source().is_some());
        class.variable().filter(|_| is_exact && !may_forward())
    }

    /// Whether a method of the class, other than a constructor, assigns attributes whose names it computes.
    pub(super) fn stores_computed_names(&self, class: Variable<'p>) -> bool {
        let is_computed_store = |node: AnyNodeRef<'p>| match node {
            AnyNodeRef::ExprCall(call) if nodes::last_name(&call.func) == Some("update") => {
                nodes::names_any(&*call.func, &["__dict__", "vars"])
            }
            _ => {
                stores_by_name(&node)
                    && Owner::of_lookup(node).is_some_and(|(_, name)| !name.is_string_literal_expr())
            }
        };
        let ancestors = defined_class(class)
            .into_iter()
            .flat_map(|it| self.types.hierarchy(it).sources().collect::<Vec<_>>());
        let mut methods = ancestors.flat_map(|it| &it.node.body).filter_map(Stmt::as_function_def_stmt);
        methods.any(|method| !names::is_dunder(&method.name) && nodes::contains(method, is_computed_store))
    }

    /// Whether one object may belong to both classes.
    pub(super) fn are_kin(&self, a: Variable<'p>, b: Variable<'p>) -> bool {
        let Some((a, b)) = defined_class(a).zip(defined_class(b)).filter(|_| a != b) else { return true };
        let mut subclasses = [a].into_iter().chain(self.types.subclasses(a).to_vec());
        subclasses.any(|subclass| self.types.hierarchy(subclass).includes(b))
    }

    /// Whether `owner` is a local variable that only holds objects which its own function has made.
    pub(super) fn is_made_locally(&self, module: &'p Module, owner: &Expr) -> bool {
        let is_new = |value: &'p Expr| {
            let Expr::Call(call) = value else { return self.is_new_collection(module, value) };
            let callee = self.types.of(module, &call.func);
            let allocates = |it: &Value<'p>| matches!(it, Value::Class(class) if self.types.definers(*class, "__new__").iter().all(|it| it.source().is_none()));
            let copies = |name| {
                matches!(name, "copy" | "deepcopy" | "split" | "splitlines")
                    && (self.calls_library(module, call)
                        || self
                            .members
                            .everywhere(name)
                            .is_some_and(|all| !all.is_empty() && all.into_iter().all(returns_no_receiver)))
            };
            nodes::last_name(&call.func).is_some_and(|name| name == "__new__" || copies(name))
                || self.is_new_collection(module, value)
                || callee.is_known() && callee.values().iter().all(allocates)
        };
        let Some(name) = owner.as_name_expr().and_then(|it| module.scopes.occurrence_at(it.start())) else {
            return false;
        };
        let variable = Variable { module, id: name.symbol };
        variable.scope_kind() == ScopeKind::Function
            && crate::python::flow::frame(&module.scopes, name.scope) == variable.scope()
            && variable.bindings().all(|binding| {
                let path = module.tree().path_to(binding.range);
                super::values::collects_arguments(&path) || nodes::assigned_value(&path).is_some_and(is_new)
            })
    }

    /// Whether `owner` is a local variable whose objects are all made after the value that is being moved.
    pub(super) fn is_younger(&self, module: &'p Module, owner: &Expr) -> bool {
        let (Some(moved), Some(variable)) =
            (self.moved, owner.as_name_expr().and_then(|it| Variable::at(module, it)))
        else {
            return false;
        };
        let starts_afresh = |first: &Occurrence| {
            let statement = module.tree().path_to(first.range).into_iter().rfind(|it| it.is_statement());
            let end = statement.and_then(|it| module.tree().block_of(it.range())?.0.last()).map(Ranged::end);
            moved.occurrences().next().is_some_and(|it| it.end() < first.start())
                && first.role.binds()
                && variable.occurrences().all(|it| Some(it.end()) <= end)
        };
        variable.module == moved.module
            && variable.scope() == moved.scope()
            && variable.occurrences().next().is_some_and(starts_afresh)
            && self.is_made_locally(module, owner)
    }

    fn stores_of(&self, name: &str) -> Rc<[Store<'p>]> {
        if let Some(known) = self.stores.borrow().get(name) {
            return known.clone();
        }
        let files = self.members.files(name, may_be_store);
        let in_file = |path| match self.program().module(path) {
            Ok(module) => self.stores_in(module, name),
            Err(_) => vec![ANYWHERE],
        };
        let found: Rc<[_]> = if files.len() > MOST_FILES.get() {
            [ANYWHERE].into()
        } else {
            files.iter().flat_map(in_file).collect()
        };
        self.stores.borrow_mut().insert(name.to_owned(), found.clone());
        found
    }

    fn stores_in(&self, module: &'p Module, name: &str) -> Vec<Store<'p>> {
        let mentions =
            word_ranges(module.source.text(), name).filter(|at| may_be_store(module.source.text(), *at));
        let store = |at| {
            let path = module.tree().path_to(at);
            let owner = match path.last()? {
                AnyNodeRef::ExprAttribute(it) if !it.ctx.is_load() => &*it.value,
                AnyNodeRef::StringLiteral(it)
                    if *it.value == *name && path.iter().rev().take(4).any(stores_by_name) =>
                {
                    return Some(ANYWHERE);
                }
                _ => return None,
            };
            Some(Store { class: self.class_of(module, owner), timing: self.timing(module, &path, owner) })
        };
        mentions.filter_map(store).collect()
    }

    fn timing(&self, module: &'p Module, path: &[AnyNodeRef<'p>], owner: &Expr) -> Timing {
        let Some(function) = path.iter().rev().find_map(|node| node.as_stmt_function_def()) else {
            return Timing::Outermost;
        };
        let receiver = nodes::positional(&function.parameters).next().map(|it| it.name().as_str());
        if is_constructor(function) && receiver == Some(module.text(owner)) {
            Timing::Construction
        } else if pytest::is_called_by_pytest(module, function)
            || !function.is_async && !nodes::is_generator(function) && self.is_made_locally(module, owner)
        {
            Timing::Outermost
        } else {
            Timing::Anytime
        }
    }
}

fn defined_class(variable: Variable<'_>) -> Option<SourceClass<'_>> {
    let mut bindings = variable.bindings();
    let only = bindings.next().filter(|_| bindings.next().is_none())?;
    SourceClass::of_node(variable.module, variable.module.tree().path_to(only.range).pop()?.stmt_class_def()?)
}

/// Whether it returns nothing that it merely looks up: neither a parameter, nor an attribute or an element.
fn returns_no_receiver(Function { node, .. }: Function<'_>) -> bool {
    !nodes::contains(node, |inner| {
        inner.stmt_return().and_then(|it| it.value.as_deref()).is_some_and(|value| match value {
            Expr::Name(name) => node.parameters.includes(&name.id),
            _ => value.is_attribute_expr() || value.is_subscript_expr(),
        })
    })
}

/// Whether it is `setattr(a, name, b)`, `a.__dict__[name] = b` or the like.
fn stores_by_name(node: &AnyNodeRef<'_>) -> bool {
    match node {
        AnyNodeRef::ExprCall(call) => {
            matches!(
                nodes::last_name(&call.func),
                Some("setattr" | "delattr" | "__setattr__" | "__delattr__")
            )
        }
        AnyNodeRef::ExprSubscript(item) => !item.ctx.is_load() && Owner::of_lookup(*node).is_some(),
        _ => false,
    }
}

/// Whether the name may be that in `a.name = b`, `del a.name` or `setattr(a, "name", b)`.
fn may_be_store(text: &str, name: TextRange) -> bool {
    let is_quoted = text[..name.start().to_usize()].ends_with(['"', '\''])
        && text[name.end().to_usize()..].starts_with(['"', '\'']);
    if is_quoted {
        return ["setattr", "delattr", "__dict__", "vars"].iter().any(|it| text.contains(it));
    }
    skim::may_follow(text, name, ".") && skim::may_be_target(text, name)
}
