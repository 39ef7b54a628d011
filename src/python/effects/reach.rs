//! What code that cannot be read can get at: which variables, containers and attributes.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::copies::Usage;
use super::stores::Timing;
use super::values::collects_arguments;
use super::{Effects, State};
use crate::analysis::evaluation::Reach;
use crate::python::Module;
use crate::python::modules::{Meaning, Variable};
use crate::python::scopes::{Occurrence, Role, ScopeId, ScopeKind};
use crate::python::stdlib::{self, Item};
use crate::python::syntax::nodes::{self, MethodKind};
use crate::python::types::{Class, Function, Value};
use crate::text::Ranged;

impl<'p> Reach<Variable<'p>> for Effects<'_, 'p> {
    fn may_read(&self, state: &State<'p>) -> bool {
        match state {
            State::Variable(it) => it.scope_kind() == ScopeKind::Module || captures(*it).next().is_some(),
            State::ContentsOf(_) => false,
            _ => true,
        }
    }

    fn may_write(&self, state: &State<'p>) -> bool {
        self.is_written(state, Timing::Anytime)
    }

    fn may_change(&self, state: &State<'p>) -> bool {
        self.is_written(state, Timing::Outermost)
    }

    fn are_related(&self, a: &Variable<'p>, b: &Variable<'p>) -> bool {
        self.are_kin(*a, *b)
    }
}

impl<'p> Effects<'_, 'p> {
    /// Whether code that runs at `timing` or more freely may write `state`.
    fn is_written(&self, state: &State<'p>, timing: Timing) -> bool {
        match state {
            State::Variable(it) => {
                let is_data =
                    |binding| it.module.scopes.import_of(binding).is_none() && !is_definition(binding);
                captures(*it).any(|it| it.role.binds() || it.role == Role::Delete)
                    || it.scope_kind() == ScopeKind::Module
                        && it.bindings().any(is_data)
                        && (self.stored(it.name(), None) >= Some(timing)
                            || self.writes_own_namespace(it.module))
            }
            // One that the project neither assigns nor defines is a library's.
            State::Member(name, class) => {
                self.stored(name, *class).map_or_else(|| !self.members.is_defined(name), |it| it >= timing)
                    || class.is_some_and(|it| self.stores_computed_names(it))
            }
            State::ContentsOf(_) => false,
            _ => true,
        }
    }

    /// Whether code of `module` may assign its globals by name, through `globals()` or `exec`.
    fn writes_own_namespace(&self, module: &'p Module) -> bool {
        let scopes = &module.scopes;
        let reads = |name| {
            scopes.symbol_in(ScopeId::MODULE, name).into_iter().flat_map(|it| scopes.occurrences_of(it))
        };
        reads("exec").next().is_some()
            || reads("globals").any(|name| {
                let path = module.tree().path_to(name.range);
                self.usage(module, &path[..path.len() - 1]) != Usage::Inspected
            })
    }

    /// Whether the local variable only ever holds new containers, and hands them to nobody before it
    /// returns.
    pub(super) fn is_sole_owner(&self, variable: Variable<'p>) -> bool {
        let module = variable.module;
        let keeps_it = |occurrence: &Occurrence| {
            let path = module.tree().path_to(occurrence.range);
            match occurrence.role {
                Role::Read => {
                    let is_returned = path.iter().rev().nth(1).is_some_and(|it| it.is_stmt_return());
                    is_returned || self.usage(module, &path) != Usage::Escapes
                }
                Role::Update => true,
                _ => {
                    collects_arguments(&path)
                        || nodes::assigned_value(&path).is_some_and(|it| self.is_new_collection(module, it))
                }
            }
        };
        variable.scope_kind() == ScopeKind::Function
            && captures(variable).next().is_none()
            && variable.occurrences().all(keeps_it)
    }

    /// Whether `self.items`, in a constructor, holds a container that the constructor made.
    pub(super) fn is_made_by_constructor(&self, module: &'p Module, attribute: &Expr) -> bool {
        let path = module.tree().path_to(attribute.range());
        let Some(function) = path.iter().rev().find_map(|it| it.as_stmt_function_def()) else { return false };
        function.body.iter().filter_map(ast::Stmt::as_assign_stmt).any(|it| {
            it.targets.iter().any(|target| nodes::dotted_name(target) == nodes::dotted_name(attribute))
                && self.is_new_collection(module, &it.value)
        })
    }

    /// Whether the attributes of `value` can be read without a test first.
    pub(crate) fn is_never_none(&self, module: &'p Module, value: &'p Expr) -> bool {
        value.is_literal_expr()
            || self.is_own_receiver(module, value)
            || self.program().meaning_of(module, value).is_some_and(|meaning| match meaning {
                Meaning::Variable(it) => it.bindings().all(is_definition),
                _ => true,
            })
    }

    /// Whether the class of the receiver is known to define it as a plain method.
    pub(super) fn is_method(&self, module: &'p Module, attribute: &'p ast::ExprAttribute) -> bool {
        let (found, name) = (self.types.of(module, &attribute.value), attribute.attr.as_str());
        let defines = |value: &Value<'p>| match value
            .class()
            .and_then(|it| self.types.definers(it, name).into_iter().next())
        {
            Some(Class::Standard(class)) => matches!(class.member(name), Some(Item::Function(_))),
            Some(Class::Source(class)) => class.member_variable(name).is_some_and(|it| {
                it.bindings().all(is_definition) && !Function::all_of(it).any(Function::is_property)
            }),
            None => false,
        };
        found.is_known() && found.values().iter().all(defines)
    }

    /// Whether `value` is the `self` or `cls` of a method, or `super()`.
    pub(super) fn is_own_receiver(&self, module: &'p Module, value: &Expr) -> bool {
        if let Expr::Call(call) = value {
            return nodes::last_name(&call.func) == Some("super");
        }
        let binding = value.as_name_expr().and_then(|it| Variable::at(module, it)?.bindings().next());
        let path = binding.map(|it| module.tree().path_to(it.range)).unwrap_or_default();
        let mut owners = path.iter().rev().filter(|it| it.is_statement());
        let (Some(AnyNodeRef::StmtFunctionDef(method)), Some(AnyNodeRef::StmtClassDef(_))) =
            (owners.next(), owners.next())
        else {
            return false;
        };
        let first = nodes::positional(&method.parameters).next().map(|it| it.name().range);
        MethodKind::of(method) != MethodKind::Static && first == binding.map(Ranged::range)
    }

    /// Whether `math.pi` or `os.getcwd` is meant to stay what it is, unlike `sys.stdout`.
    pub(super) fn is_library_constant(&self, module: &'p Module, attribute: &ast::ExprAttribute) -> bool {
        let Some(Meaning::Module(owner)) = self.program().meaning_of(module, &attribute.value) else {
            return false;
        };
        match self.program().module_attribute(&owner, &attribute.attr) {
            Meaning::Standard { module, name } => {
                module != "sys" || !matches!(stdlib::item(&module, &name), Some(Item::Value(_)))
            }
            _ => attribute.attr.starts_with(char::is_uppercase),
        }
    }
}

/// The occurrences of `variable` in code that runs apart from its scope.
fn captures(variable: Variable<'_>) -> impl Iterator<Item = &Occurrence> {
    let scopes = &variable.module.scopes;
    variable.occurrences().filter(move |occurrence| {
        let mut between = scopes.ancestors(occurrence.scope).take_while(|&scope| scope != variable.scope());
        between.any(|scope| scopes.scope(scope).kind != ScopeKind::Comprehension)
    })
}

fn is_definition(binding: &Occurrence) -> bool {
    use crate::python::scopes::Binder;
    matches!(binding.role, Role::Bind(Binder::Function | Binder::Class))
}
