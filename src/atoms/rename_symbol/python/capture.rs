//! Whether each name still means its own variable once the renamed ones are spelled anew.

use super::Renaming;
use crate::python::Program;
use crate::python::modules::{Meaning, ModuleRef, Variable};
use crate::python::scopes::{Occurrence, ScopeId, ScopeKind, Scopes};
use crate::python::syntax::names;
use crate::report::{Code, Refusal};

pub(super) fn require_none(program: &Program, renaming: &Renaming<'_, '_>) -> Result<(), Refusal> {
    let new_name = &*names::normalized(renaming.new_name);
    let mut variables: Vec<_> = renaming.variables.iter().copied().collect();
    variables.sort_by_key(|it| (it.module != renaming.subject.module(), it.module.path(), it.id));
    for variable in variables {
        require_one_spelling(variable, new_name)?;
        require_no_namesake_in_the_way(variable, new_name)?;
        if variable.scope() == ScopeId::MODULE {
            require_no_submodule(program, variable, new_name)?;
            require_star_to_bring(program, variable, new_name)?;
        }
    }
    Ok(())
}

/// A class mangles the private names in its body, so such a name cannot cross the border of one.
fn require_one_spelling(variable: Variable<'_>, new_name: &str) -> Result<(), Refusal> {
    let module = variable.module;
    let meant_in = |scope| module.scopes.mangled(&module.source, scope, new_name);
    let mut across = variable
        .occurrences()
        .filter(|it| names::is_class_private(new_name) && meant_in(it.scope) != meant_in(variable.scope()));
    across.next().map_or(Ok(()), |occurrence| {
        let message = format!("this class would mangle `{new_name}`; choose a name with fewer underscores");
        Err(Refusal::new(Code::InvalidName, message).at(module.place(occurrence)))
    })
}

fn require_no_namesake_in_the_way(variable: Variable<'_>, new_name: &str) -> Result<(), Refusal> {
    let (module, scopes, home) = (variable.module, &*variable.module.scopes, variable.scope());
    let (old_name, meant) = (variable.name(), scopes.mangled(&module.source, home, new_name));
    let Some(own) = variable.bindings().chain(variable.occurrences()).next() else { return Ok(()) };
    for id in scopes.symbols().filter(|&id| scopes.name(id) == meant) {
        let namesake = Variable { module, id };
        let defined = namesake.bindings().next();
        if let Some(defined) = defined.filter(|_| namesake.scope() == home) {
            let message = format!("`{new_name}` is already defined in this scope; choose another name");
            let refusal = Refusal::new(Code::NameCollision, message);
            return Err(refusal
                .at(module.place(defined))
                .related(module.place(own), "this is being renamed"));
        }
        let is_outside = scopes.ancestors(home).any(|it| it == namesake.scope());
        let hidden = namesake.occurrences().find(|it| is_outside && looks_into(scopes, it.scope, home));
        if let Some(hidden) = hidden {
            let message =
                format!("this `{new_name}` would come to mean what is now `{old_name}`; choose another name");
            let refusal = Refusal::new(Code::NameCapture, message).at(module.place(hidden));
            return Err(refusal.related(module.place(own), "this is being renamed"));
        }
        let is_captured = |it: &&Occurrence| scopes.lookup(&module.source, it.scope, new_name) == Some(id);
        if let (Some(defined), Some(captured)) =
            (defined.filter(|_| !is_outside), variable.occurrences().find(is_captured))
        {
            let message =
                format!("this `{old_name}` would come to mean another `{new_name}`; choose another name");
            let refusal = Refusal::new(Code::NameCapture, message).at(module.place(captured));
            return Err(refusal.related(module.place(defined), "it is defined here"));
        }
    }
    Ok(())
}

/// Whether a name that is read in `start` is looked for in `scope`.
fn looks_into(scopes: &Scopes, start: ScopeId, scope: ScopeId) -> bool {
    let mut on_the_way = scopes.ancestors(start).take_while(|&it| it != scope);
    scopes.ancestors(start).any(|it| it == scope)
        && (scopes.scope(scope).kind != ScopeKind::Class
            || on_the_way.all(|it| scopes.scope(it).kind == ScopeKind::TypeParameters))
}

/// Importing a submodule binds its name in the package.
fn require_no_submodule(program: &Program, variable: Variable<'_>, new_name: &str) -> Result<(), Refusal> {
    let (module, path) = (variable.module, variable.module.path());
    if path.stem() != "__init__" || program.submodule(&ModuleRef::File(path.clone()), new_name).is_none() {
        return Ok(());
    }
    let message = format!("the package has a module `{new_name}`, which takes this name; choose another");
    let refusal = Refusal::new(Code::NameCollision, message);
    Err(variable.occurrences().take(1).fold(refusal, |refusal, it| refusal.at(module.place(it))))
}

/// Without `__all__`, a star import leaves out the names that start with an underscore.
fn require_star_to_bring(program: &Program, variable: Variable<'_>, new_name: &str) -> Result<(), Refusal> {
    let is_left_out = new_name.starts_with('_')
        && variable.bindings().next().is_none()
        && matches!(program.one_hop(variable), Some(Meaning::Variable(source)) if !source.is_exported());
    variable.occurrences().next().filter(|_| is_left_out).map_or(Ok(()), |read| {
        let message = format!("`import *` would not bring `{new_name}` here; import it by name first");
        Err(Refusal::new(Code::UnboundName, message).at(variable.module.place(read)))
    })
}
