//! Finds the Python calls of a dotted name, and checks what the new callee would mean at each.

use ruff_python_ast::{AnyNodeRef, Expr};

use crate::analysis::Rebinding;
use crate::atoms::python::{Context, require_intact};
use crate::plan::ReplaceCall;
use crate::python::imports::{load_order, paths};
use crate::python::modules::{Meaning, Variable};
use crate::python::scopes::{Binder, Occurrence, Role, ScopeId};
use crate::python::syntax::{names, nodes};
use crate::python::{Module, Program, stdlib};
use crate::report::{Code, Refusal};
use crate::text::{Ranged, mentions};

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &ReplaceCall) -> Result<(), Refusal> {
    let module = cx.module(&step.target_file)?;
    let program = cx.program;
    let new: Vec<_> = step.new_call.split('.').collect();
    if let Some(name) = new.iter().find(|it| !names::is_identifier(it) || names::is_keyword(it)) {
        return Err(Refusal::new(
            Code::InvalidName,
            format!("`{name}` cannot be part of a callee; choose another name"),
        ));
    }
    let root_name = step.old_call.split('.').next().unwrap_or_default();
    for damage in module.scopes.damage.iter().filter(|it| mentions(module.text(it.range), root_name)) {
        require_intact(module, damage.range)?;
    }
    let mut edits = Vec::new();
    for callee in callees(module, &step.old_call) {
        let Some(root) = module.scopes.occurrence_at(root_of(callee).start()) else { continue };
        if is_shadowed(program, Variable { module, id: root.symbol }) {
            continue;
        }
        if module.scopes.ancestors(root.scope).any(|it| is_named(module, it, &step.new_call)) {
            cx.warn(format!(
                "{}: the call inside `{}` stays, or that would call itself",
                module.place(callee),
                step.new_call
            ));
            continue;
        }
        require_new_callee(program, module, root, &new)?;
        let old: Vec<_> =
            paths::names_from(module, root.range).take_while(|it| it.end() <= callee.end()).collect();
        if old.len() == new.len() && old.len() == step.old_call.split('.').count() {
            edits.extend(old.into_iter().zip(new.iter().copied()));
        } else {
            edits.push((callee.range(), step.new_call.as_str()));
        }
    }
    if edits.is_empty() {
        return Err(super::no_call(module.path(), step));
    }
    for (range, text) in edits {
        cx.draft.change.replace(&module.source, range, text);
        cx.declare(Rebinding::Deliberate { file: module.path().clone(), range });
    }
    Ok(())
}

fn callees<'m>(module: &'m Module, dotted: &str) -> Vec<&'m Expr> {
    let mut found = Vec::new();
    nodes::walk(module.tree().root(), &mut |node| {
        if let AnyNodeRef::ExprCall(call) = node
            && nodes::dotted_name(&call.func).is_some_and(|it| it == dotted)
        {
            found.push(&*call.func);
        }
        true
    });
    found
}

fn root_of(expression: &Expr) -> &Expr {
    expression.as_attribute_expr().map_or(expression, |it| root_of(&it.value))
}

/// Whether the variable is a local that hides something the whole file knows by that name.
fn is_shadowed(program: &Program, variable: Variable<'_>) -> bool {
    if variable.scope() == ScopeId::MODULE {
        return false;
    }
    let (module, name) = (variable.module, variable.name());
    let global = match module.scopes.bound_in(ScopeId::MODULE, name) {
        Some(id) => program.meaning(Variable { module, id }),
        None => program.unbound_name(module, name),
    };
    !matches!(global, Meaning::Unbound)
        && global != program.meaning(variable)
        && !matches!(name, "self" | "cls")
}

/// Whether `scope` is the function that `callee` names.
fn is_named(module: &Module, scope: ScopeId, callee: &str) -> bool {
    let Some(name) = module.scopes.scope(scope).name.map(|it| module.text(it)) else { return false };
    let is_method = module.scopes.holder(scope).is_some_and(|it| module.scopes.class_around(it) == Some(it));
    let is_function = module.scopes.class_around(scope) != Some(scope);
    is_function
        && if is_method {
            [format!("self.{name}"), format!("cls.{name}")].iter().any(|it| it == callee)
        } else {
            name == callee
        }
}

/// A name that nothing binds is left to the guard, since a later step may import it.
fn require_new_callee(
    program: &Program,
    module: &Module,
    at: &Occurrence,
    new: &[&str],
) -> Result<(), Refusal> {
    let Some((&name, rest)) = new.split_first() else { return Ok(()) };
    let Some(id) = module.scopes.lookup(&module.source, at.scope, name) else { return Ok(()) };
    let variable = Variable { module, id };
    let Some(binding) = variable.bindings().next() else { return Ok(()) };
    let refuse = |code, message: String| {
        Err(Refusal::new(code, message).at(module.place(at)).related(module.place(binding), "bound here"))
    };
    let is_definition =
        matches!(binding.role, Role::Bind(Binder::Function | Binder::Class | Binder::Import(_)));
    let is_receiver = !rest.is_empty() && !stdlib::has_module(name);
    if variable.scope() != ScopeId::MODULE
        && id != at.symbol
        && (is_shadowed(program, variable) || !is_definition && !is_receiver)
    {
        return refuse(
            Code::NameCapture,
            format!(
                "here `{name}` is a local variable, so the call would not reach the new callee; rename it first"
            ),
        );
    }
    let runs_at_once = at.scope == variable.scope()
        || variable.scope() == ScopeId::MODULE && load_order::runs_on_load(program, module, at);
    let is_ready = |it: &Occurrence| match module.scopes.import_of(it) {
        Some(import) if import.for_types_only => false,
        _ => !runs_at_once || it.start() < at.start() || it.scope != variable.scope(),
    };
    if id != at.symbol && is_definition && !variable.bindings().any(is_ready) {
        return refuse(
            Code::UnboundName,
            format!("`{name}` is not bound yet when this call runs; bind it earlier first"),
        );
    }
    let mut meaning = program.meaning(variable);
    for attribute in rest {
        let Meaning::Module(owner) = &meaning else { break };
        meaning = program.follow(program.module_attribute(owner, attribute));
        if meaning == Meaning::Unbound {
            return refuse(
                Code::UnboundName,
                format!("`{}` does not exist: its module has no `{attribute}`", new.join(".")),
            );
        }
    }
    Ok(())
}
