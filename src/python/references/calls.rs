//! Every call of a function, and the places where it escapes as a value.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::mention::{call_at, surroundings};
use super::strings::Owner;
use super::{Family, Form, Reach, Reference, References, Subject, find, members};
use crate::python::Module;
use crate::python::scopes::{Role, Setting};
use crate::python::syntax::names;
use crate::python::syntax::nodes::{self, MethodKind};
use crate::python::types::{Class, Function, SourceClass, Types, Value};
use crate::report::{Grade, Place, Refusal};
use crate::text::{Ranged, TextRange};

#[derive(Default)]
pub(crate) struct Calls<'p> {
    /// The `def`s that share one signature: overloads, overrides and stubs. A constructor has no overrides.
    pub(crate) definitions: Vec<Function<'p>>,
    /// The classes of libraries whose method it overrides.
    pub(crate) overridden: Vec<Class<'p>>,
    pub(crate) calls: Vec<Call<'p>>,
    /// Where it may be called in a way that cannot be seen. Each is uncertain, with the reason.
    pub(crate) escapes: Vec<Reference<'p>>,
    pub(crate) outside_python: Vec<(Place, String)>,
    pub(crate) warnings: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Call<'p> {
    pub(crate) module: &'p Module,
    pub(crate) node: &'p ast::ExprCall,
    /// The name that is called.
    pub(crate) name: TextRange,
    /// Whether the first parameter is supplied without an argument, as by `cart.total()` and `Cart()`.
    pub(crate) bound: bool,
    pub(crate) grade: Grade,
}

pub(crate) fn calls<'p>(types: &Types<'p>, function: Function<'p>) -> Result<Calls<'p>, Refusal> {
    let mut found = Calls::default();
    let Some(variable) = function.variable() else { return Ok(found) };
    let references = match function.owner() {
        Some(class) if matches!(function.name(), "__init__" | "__new__") => {
            return constructions(types, class, function);
        }
        Some(class) => {
            let family = Family::of(types, class, variable.name())?;
            let mut references = References::default();
            members::find(types, &family, &mut references)?;
            references.sort();
            found.definitions = family.functions().collect();
            found.overridden = family.library_definers;
            references
        }
        None => {
            let twin = types.program.twin(function.module).and_then(|module| {
                let id = module
                    .scopes
                    .bound_in(variable.scope(), variable.name())
                    .filter(|_| variable.scope_kind() == crate::python::scopes::ScopeKind::Module)?;
                Some(crate::python::modules::Variable { module, id })
            });
            found.definitions = [variable].into_iter().chain(twin).flat_map(Function::all_of).collect();
            find(types, &Subject::Variable(variable), Reach::ThroughAliases)?
        }
    };
    if names::is_dunder(function.name()) {
        found.escape(function.module, function.node.name.range, "Python itself calls this method");
    }
    for site in references.sites {
        found.sort_in(types, function, site);
    }
    (found.outside_python, found.warnings) = (references.outside_python, references.warnings);
    Ok(found)
}

impl<'p> Calls<'p> {
    fn sort_in(&mut self, types: &Types<'p>, function: Function<'p>, site: Reference<'p>) {
        let module = site.module;
        let occurrence = module.scopes.occurrence_at(site.start());
        let is_definition = |it: &Function<'p>| it.module == module && it.node.name.range == site.range;
        let call = match site.form {
            Form::Documentation | Form::AliasedImport => return,
            Form::Name if occurrence.is_some_and(|it| !it.role.reads()) => {
                let is_other_value =
                    occurrence.is_some_and(|it| it.role.binds() && module.scopes.import_of(it).is_none());
                if is_other_value && !self.definitions.iter().any(is_definition) {
                    self.escape(module, site.range, "another value takes the function's place here");
                }
                return;
            }
            Form::Name | Form::Attribute => call_at(module, site.range),
            Form::String => match looked_up(module, site.range) {
                Use::Called(call) => Some(call),
                Use::Harmless => return,
                Use::Escapes => None,
            },
            Form::Keyword | Form::Indirect => None,
        };
        match (call, site.grade) {
            (Some(node), grade) => {
                let bound = is_bound(types, function, module, &node.func);
                self.calls.push(Call { module, node, name: site.range, bound, grade });
            }
            (None, _)
                if matches!(site.form, Form::Name | Form::Attribute)
                    && is_only_inspected(module, site.range) => {}
            (None, Grade::Uncertain(reason)) => self.escape(module, site.range, &reason),
            (None, _) => self.escape(
                module,
                site.range,
                "the function is used as a value here, so its calls cannot be seen",
            ),
        }
    }

    fn escape(&mut self, module: &'p Module, range: TextRange, reason: &str) {
        self.escapes.push(Reference {
            module,
            range,
            form: Form::Indirect,
            grade: Grade::Uncertain(reason.to_owned()),
        });
    }
}

/// The calls of `class` and of the subclasses that inherit its `__init__` or `__new__`.
fn constructions<'p>(
    types: &Types<'p>,
    class: SourceClass<'p>,
    function: Function<'p>,
) -> Result<Calls<'p>, Refusal> {
    let name = function.name();
    let provider = |order: &[Class<'p>]| {
        order
            .iter()
            .filter_map(|it| it.source())
            .find(|&it| it.member_variable(name).is_some() || types.is_record(it) && it != class)
    };
    let uses_it = |it: Class<'p>| provider(&types.hierarchy(it).order) == Some(class);
    let related: Vec<_> = [class].into_iter().chain(types.subclasses(class).iter().copied()).collect();
    let twin = types.program.twin(class.module).and_then(|module| {
        let same = module.scopes.scopes().find(|&(id, it)| {
            it.name.is_some()
                && module.scopes.qualified_name(&module.source, id)
                    == class.module.scopes.qualified_name(&class.module.source, class.scope)
        });
        SourceClass::of_scope(module, same?.0)
    });
    let definitions =
        [class].into_iter().chain(twin).filter_map(|it| it.member_variable(name)).flat_map(Function::all_of);
    let mut found = Calls { definitions: definitions.collect(), ..Calls::default() };

    for variable in related.iter().filter(|&&it| uses_it(it.into())).filter_map(|it| it.variable()) {
        let references = find(types, &Subject::of_variable(types, variable), Reach::ThroughAliases)?;
        for site in references
            .sites
            .into_iter()
            .filter(|it| !matches!(it.form, Form::Documentation | Form::AliasedImport))
        {
            let occurrence = site.module.scopes.occurrence_at(site.start());
            if occurrence.is_some_and(|it| it.role != Role::Read || it.setting != Setting::Code) {
                continue;
            }
            match call_at(site.module, site.range).or_else(|| generic_call_at(site.module, site.range)) {
                Some(node) => found.calls.push(Call {
                    module: site.module,
                    node,
                    name: site.range,
                    bound: true,
                    grade: site.grade,
                }),
                None if is_only_inspected(site.module, site.range)
                    || is_used_as_class(site.module, site.range) => {}
                None => found.escape(
                    site.module,
                    site.range,
                    "the class is used as a value here, so its calls cannot be seen",
                ),
            }
        }
    }

    // Inside the hierarchy the class is also called as `cls`, as `type(self)` and through `super()`.
    let mut relatives: Vec<_> = related
        .iter()
        .flat_map(|&it| types.hierarchy(it).order.clone())
        .filter_map(Class::in_project)
        .collect();
    relatives.sort_by_key(|it| (it.module.path(), it.node.start()));
    relatives.dedup();
    for relative in relatives {
        let module = relative.module;
        nodes::walk(relative.node, &mut |node| {
            let AnyNodeRef::ExprCall(call) = node else { return true };
            let reached: Vec<bool> = match &*call.func {
                Expr::Attribute(method) if method.attr.as_str() == name => {
                    let after = |it: SourceClass<'p>, current| {
                        types
                            .hierarchy(it)
                            .order
                            .iter()
                            .skip_while(|&&it| it != Class::Source(current))
                            .skip(1)
                            .copied()
                            .collect::<Vec<_>>()
                    };
                    types
                        .of(module, &method.value)
                        .values()
                        .iter()
                        .flat_map(|value| match value {
                            Value::Super(current) => {
                                let below = related
                                    .iter()
                                    .filter(|&&it| types.hierarchy(it).includes(*current))
                                    .chain([current]);
                                below
                                    .filter_map(|&it| provider(&after(it, *current)))
                                    .map(|it| it == class)
                                    .collect()
                            }
                            other => other.class().map(uses_it).into_iter().collect::<Vec<_>>(),
                        })
                        .collect()
                }
                callee if matches!(module.text(callee), "cls" | "type(self)" | "self.__class__") => {
                    let below = types.subclasses(relative);
                    below.iter().chain([&relative]).map(|&it| uses_it(it.into())).collect()
                }
                _ => Vec::new(),
            };
            if reached.contains(&true) {
                let is_explicit = nodes::last_name(&call.func) == Some(name);
                let grade = if reached.contains(&false) {
                    Grade::Uncertain("for some subclasses this calls another constructor".to_owned())
                } else {
                    Grade::Resolved
                };
                let bound =
                    !is_explicit || name == "__init__" && is_bound(types, function, module, &call.func);
                found.calls.push(Call { module, node: call, name: call.func.range(), bound, grade });
            }
            true
        });
    }
    found.calls.sort_by_key(|it| (it.module.path(), it.node.arguments.start()));
    found.calls.dedup_by_key(|it| std::ptr::from_ref(it.node));
    Ok(found)
}

fn is_bound<'p>(types: &Types<'p>, function: Function<'p>, module: &'p Module, callee: &'p Expr) -> bool {
    let receiver = match callee {
        Expr::Attribute(method) => &*method.value,
        Expr::Call(lookup) if let Some(owner) = lookup.arguments.args.first() => owner,
        _ => return false,
    };
    match MethodKind::of(function.node) {
        _ if function.owner().is_none() => false,
        MethodKind::Static => false,
        MethodKind::Class => true,
        MethodKind::Instance => !types.of(module, receiver).values().iter().any(|value| match value {
            // A metaclass's method is bound to the class.
            Value::Class(class) => !types.definers(*class, function.name()).is_empty(),
            _ => false,
        }),
    }
}

enum Use<'p> {
    Called(&'p ast::ExprCall),
    Harmless,
    Escapes,
}

/// What becomes of the function that a string at `name` looks up.
fn looked_up(module: &Module, name: TextRange) -> Use<'_> {
    let path = module.tree().path_to(name);
    let mut calls = path.iter().rev().filter_map(|node| node.as_expr_call().copied());
    let Some(lookup) = calls.next() else { return Use::Escapes };
    match nodes::last_name(&lookup.func) {
        Some("getattr") => {
            calls.next().filter(|it| it.func.range() == lookup.range()).map_or(Use::Escapes, Use::Called)
        }
        Some("hasattr") => Use::Harmless,
        _ => Use::Escapes,
    }
}

/// `Box[int](...)`.
fn generic_call_at(module: &Module, name: TextRange) -> Option<&ast::ExprCall> {
    match surroundings(module, name) {
        (ref path, own) if let [.., AnyNodeRef::ExprCall(call), AnyNodeRef::ExprSubscript(it)] = path[..] => {
            (it.value.range() == own).then_some(call)
        }
        _ => None,
    }
}

/// Whether only its identity or one of its attributes is asked for.
fn is_only_inspected(module: &Module, name: TextRange) -> bool {
    match surroundings(module, name).0[..] {
        [.., AnyNodeRef::ExprAttribute(it)] => {
            !matches!(it.attr.as_str(), "__call__" | "__func__" | "__wrapped__" | "__get__" | "register")
        }
        [.., AnyNodeRef::ExprCompare(_)] => true,
        [.., call @ AnyNodeRef::ExprCall(_), AnyNodeRef::Arguments(_)] => Owner::of_lookup(call).is_some(),
        _ => false,
    }
}

/// Whether it is tested against, caught, derived from or used as a type.
fn is_used_as_class(module: &Module, name: TextRange) -> bool {
    let (path, _) = surroundings(module, name);
    let is_wrapper = |it: &&AnyNodeRef<'_>| {
        matches!(
            it,
            AnyNodeRef::ExprTuple(_)
                | AnyNodeRef::ExprBinOp(_)
                | AnyNodeRef::Arguments(_)
                | AnyNodeRef::ExprSubscript(_)
        )
    };
    match path.iter().rev().find(|it| !is_wrapper(it)) {
        Some(AnyNodeRef::ExprCall(call)) => {
            matches!(
                nodes::last_name(&call.func),
                Some(
                    "isinstance"
                        | "issubclass"
                        | "super"
                        | "raises"
                        | "assertRaises"
                        | "assertIsInstance"
                        | "cast"
                        | "TypeVar"
                )
            )
        }
        Some(
            AnyNodeRef::StmtClassDef(_)
            | AnyNodeRef::ExceptHandlerExceptHandler(_)
            | AnyNodeRef::PatternMatchClass(_),
        ) => true,
        Some(AnyNodeRef::Parameter(_) | AnyNodeRef::StmtFunctionDef(_)) => true,
        Some(AnyNodeRef::StmtAnnAssign(it)) => it.annotation.range().contains_range(name),
        _ => false,
    }
}
