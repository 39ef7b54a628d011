//! Finds the model of an expression: by the import that it names, or by the library's object that it is a member of.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::Lineage;
use crate::libraries::python::{Grammar, Model};
use crate::python::modules::{Meaning, Variable};
use crate::python::syntax::nodes;
use crate::python::types::{Class, SourceClass, Types, Value};
use crate::python::{Module, Program};

/// What a step changes about a definition that a library sees.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Aspect<'a> {
    Name,
    ParameterNames,
    /// Which parameters it has.
    Signature,
    ParameterOrder,
    /// The module that it is in.
    Place,
    /// When it is loaded, if that may matter.
    Order,
    /// That it is there, and is loaded.
    Presence,
    /// One member of a class, which nothing in the project reads.
    Member(&'a str),
    /// A variable of a class.
    Field,
    /// The names of an object's members.
    Contents,
}

impl Aspect<'_> {
    pub(crate) fn matters_to(self, model: &Model) -> bool {
        match self {
            Self::Name => model.name.is_some(),
            Self::ParameterNames => model.parameters.is_some(),
            Self::Signature => model.invokes || model.parameters.is_some(),
            Self::ParameterOrder => {
                Self::Signature.matters_to(model) && (!model.by_keyword || model.by_position > 0)
            }
            Self::Place => {
                model.name.as_ref().is_some_and(|name| name.qualified)
                    || model.base && model.grammar == Some(Grammar::DjangoModel)
            }
            Self::Order => model.registers && !model.any_order,
            Self::Field => model.fields.is_some(),
            Self::Presence => model.registers || model.invokes,
            Self::Member(name) => model.uses_member(name) || model.fields.is_some() && !model.base,
            Self::Contents => model.serialises.is_some() || model.fills.is_some(),
        }
    }
}

/// For a name that is imported from a library. It infers no type.
pub(crate) fn named_model<'p>(program: &'p Program, module: &Module, name: &Expr) -> Option<&'p Model> {
    program.environment().libraries.find(&program.library_name(module, name)?)
}

/// Of a callee, a decorator or a base.
pub(crate) fn model_of<'p>(types: &Types<'p>, module: &'p Module, value: &'p Expr) -> Option<&'p Model> {
    let name = resolve(types.program, module, value, &mut Vec::new());
    let by_name = name.and_then(|name| types.program.environment().libraries.find(&name));
    let by_type = || {
        let member = value.as_attribute_expr()?;
        let receiver = types.of(module, &member.value);
        let mut models = receiver.values().iter().filter_map(Value::class_or_super);
        member_model(types, models.next()?, &member.attr)
    };
    // `User.objects.filter` is a member of a manager, whatever package defines the model.
    match by_name {
        Some(model) if model.standard || !is_blank(model) => Some(model),
        _ => by_type().or(by_name),
    }
}

/// `None` unless a model says all that the decorator does.
pub(crate) fn decorator_model<'p>(
    types: &Types<'p>,
    module: &'p Module,
    decorator: &'p ast::Decorator,
) -> Option<&'p Model> {
    model_of(types, module, nodes::decorator_callee(decorator)).filter(|model| !model.calls_only)
}

/// Like [`model_of`]; a class of the project or of another package has the first grammar among its ancestors.
pub(crate) fn call_model<'p>(
    types: &Types<'p>,
    module: &'p Module,
    call: &'p ast::ExprCall,
) -> Option<&'p Model> {
    let inherited = || match types.of(module, &call.func).values() {
        [Value::Class(Class::Source(class))] => {
            Lineage::of(types, *class).find(|model| model.grammar.is_some())
        }
        _ => None,
    };
    let own = model_of(types, module, &call.func);
    own.filter(|model| !is_blank(model)).or_else(inherited).or(own)
}

/// Of a member that `class` inherits from a library, and that no class of the project overrides.
pub(crate) fn member_model<'p>(types: &Types<'p>, class: Class<'p>, name: &str) -> Option<&'p Model> {
    let (program, hierarchy) = (types.program, types.hierarchy(class));
    let ancestors = hierarchy.order.iter().filter_map(|&ancestor| match ancestor {
        Class::Source(ancestor) => installed_name(program, ancestor),
        Class::Standard(ancestor) => Some(format!("{}.{}", ancestor.module(), ancestor.name())),
    });
    let hidden =
        hierarchy.hidden_base.and_then(|(module, base)| resolve(program, module, base, &mut Vec::new()));
    let found = ancestors
        .chain(hidden)
        .filter_map(|owner| program.environment().libraries.find(&format!("{owner}.{name}")));
    found.filter(|model| !model.standard).min_by_key(|model| is_blank(model))
}

/// The dotted name under which an installed package defines `class`.
pub(super) fn installed_name(program: &Program, class: SourceClass<'_>) -> Option<String> {
    let path = Some(class.module.path()).filter(|path| !path.is_in_project())?;
    let inside = program.environment().site_packages.iter().find_map(|folder| path.below(folder))?;
    let module = inside.rsplit_once('.')?.0.trim_end_matches("/__init__");
    Some(format!("{}.{}", module.replacen("-stubs", "", 1).replace('/', "."), class.name()))
}

/// The library's dotted name for `value`. An instance has that of its class. `passed` are the variables on the way.
pub(super) fn resolve<'p>(
    program: &'p Program,
    module: &'p Module,
    value: &'p Expr,
    passed: &mut Vec<Variable<'p>>,
) -> Option<String> {
    crate::analysis::stack::require_room();
    if let Some(name) = program.library_name(module, value) {
        return Some(name);
    } else if let Some(Meaning::Variable(variable)) = program.meaning_of(module, value) {
        return of_variable(program, variable, passed);
    }
    let libraries = &program.environment().libraries;
    match value {
        Expr::Attribute(member) => {
            let owner = resolve(program, module, &member.value, passed)?;
            let owner = libraries.find(&owner).and_then(|model| model.holds.clone()).unwrap_or(owner);
            Some(format!("{owner}.{}", member.attr))
        }
        Expr::Call(call) => {
            let callee = resolve(program, module, &call.func, passed)?;
            let is_class = callee.rsplit('.').next()?.starts_with(char::is_uppercase);
            libraries.find(&callee).and_then(|model| model.returns.clone()).or(is_class.then_some(callee))
        }
        Expr::Subscript(generic) => match generic.slice.as_tuple_expr() {
            Some(parts) if nodes::last_name(&generic.value) == Some("Annotated") => {
                resolve(program, module, parts.elts.first()?, passed)
            }
            _ => None,
        },
        _ => None,
    }
}

fn of_variable<'p>(
    program: &'p Program,
    variable: Variable<'p>,
    passed: &mut Vec<Variable<'p>>,
) -> Option<String> {
    let (module, libraries) = (variable.module, &program.environment().libraries);
    if passed.contains(&variable) {
        return None;
    }
    passed.push(variable);
    let mut names = Vec::new();
    for binding in variable.bindings() {
        let path = module.tree().path_to(binding.range);
        let value = nodes::assigned_value(&path);
        // `frame = frame.dropna()` is whatever the other bindings make it, if the method gives the same again.
        let is_again = value
            .and_then(Expr::as_call_expr)
            .and_then(|call| call.func.as_attribute_expr())
            .filter(|method| {
                method.value.is_name_expr() && Variable::at(module, &*method.value) == Some(variable)
            });
        let name = match (path.last()?, is_again, names.first()) {
            (_, Some(method), Some(first)) => {
                libraries.find(&format!("{first}.{}", method.attr))?.returns.clone()
            }
            (AnyNodeRef::StmtFunctionDef(function), ..) => {
                let maker = nodes::decorator_callee(function.decorator_list.first()?);
                libraries.find(&resolve(program, module, maker, passed)?)?.holds.clone()
            }
            (AnyNodeRef::Parameter(parameter), ..) => {
                resolve(program, module, parameter.annotation()?, passed)
            }
            _ => resolve(program, module, value?, passed),
        };
        names.push(name?);
    }
    passed.pop();
    names.dedup();
    names.pop().filter(|_| names.is_empty())
}

/// Whether it says no more than that the name does nothing with what it gets, as a key with `*` mostly does.
fn is_blank(model: &Model) -> bool {
    let aspects = [Aspect::Name, Aspect::Signature, Aspect::Presence, Aspect::Contents];
    let names_fields = model.keywords || model.strings || !model.options.is_empty();
    !(names_fields
        || model.grammar.is_some()
        || model.gives.is_some()
        || aspects.iter().any(|aspect| aspect.matters_to(model)))
}
