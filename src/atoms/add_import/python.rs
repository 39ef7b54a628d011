//! Adds a Python import, unless its name already means something else.

use std::sync::Arc;

use crate::analysis::language::Language;
use crate::atoms::python::Context;
use crate::plan::AddImport;
use crate::python::imports::{Address, Importer, Placement, Spec, paths, stars};
use crate::python::modules::Variable;
use crate::python::scopes::{Import, ScopeId};
use crate::python::syntax::names;
use crate::python::{Module, Program};
use crate::report::{Code, Refusal, Remedy};
use crate::text::Source;

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &AddImport) -> Result<(), Refusal> {
    let module = cx.module(&step.target_file)?;
    let program = cx.program;
    let spec = spec_of(step)?;
    require_importable(program, module, &spec)?;
    let is_same = |import: &&Import| {
        import.scope == ScopeId::MODULE && Spec::of(module, import).is_same(&spec, program, module.path())
    };
    let (for_types, running): (Vec<_>, Vec<_>) =
        module.scopes.imports.iter().filter(is_same).partition(|it| it.for_types_only);
    if !running.is_empty() {
        cx.warn(format!("{} already has `{spec}`", module.path()));
        return Ok(());
    }
    require_free(program, module, &spec)?;
    if let Some(model) = model_for_line_ends(program, module) {
        cx.draft.change.end_lines_like(&model);
    }
    let mut importer = Importer::new(program);
    for_types.into_iter().for_each(|import| importer.remove(module, import));
    importer.add(module, spec, Placement::Top);
    importer.write(&mut cx.draft.change)
}

/// A file without a line end, such as an empty `__init__.py`, follows the modules around it.
fn model_for_line_ends(program: &Program, module: &Module) -> Option<Arc<Source>> {
    let has_lines = |source: &Source| source.text().contains(['\n', '\r']);
    if has_lines(&module.source) {
        return None;
    }
    let files = program.snapshot.files_below(&module.path().parent()?);
    let modules = files.iter().filter(|it| it.extension() == "py");
    modules.filter_map(|it| program.snapshot.read(it).ok()).find(|it| has_lines(it))
}

fn spec_of(step: &AddImport) -> Result<Spec, Refusal> {
    let module = Address::parse(&step.module);
    let is_valid = |name: &str| names::is_identifier(name) && !names::is_keyword(name);
    if let Some(name) =
        module.parts().chain(step.name.as_deref().filter(|&it| it != "*")).find(|it| !is_valid(it))
    {
        return Err(Refusal::new(
            Code::InvalidName,
            format!("`{name}` cannot be part of a Python import; give a dotted name"),
        ));
    }
    let spec = match &step.name {
        Some(name) => Spec::member(module, name),
        None if module.level == 0 => Spec::plain(module),
        None => Spec::module_itself(module),
    };
    let is_star = spec.member.as_deref() == Some("*");
    if spec.spelling().is_empty() || is_star && step.alias.is_some() {
        return Err(Refusal::new(
            Code::InvalidName,
            "this import would bind nothing; give a `name`, and no `alias` for `*`",
        ));
    }
    step.alias.as_deref().filter(|it| !names::is_dunder(it)).map(Program::require_usable_name).transpose()?;
    Ok(Spec { alias: step.alias.clone(), ..spec })
}

fn require_importable(program: &Program, module: &Module, spec: &Spec) -> Result<(), Refusal> {
    let from = spec.module.resolve(program, module.path());
    let is_submodule = spec.member.as_ref().is_some_and(|it| program.submodule(&from, it).is_some());
    if paths::is_file(&from, module.path()) && !is_submodule {
        return Err(Refusal::new(
            Code::NotApplicable,
            format!("`{spec}` would make {} import itself", module.path()),
        ));
    }
    if spec.module.level > 0 && !Address::reaches_package(program, module.path(), spec.module.level) {
        let message =
            format!("`{spec}` reaches outside the package of {}; give the absolute name", module.path());
        return Err(Refusal::new(Code::UnboundName, message));
    }
    Ok(())
}

/// Refuses if a name that is in use, here or behind a star import of this file, would get another meaning.
fn require_free<'p>(program: &'p Program, module: &'p Module, spec: &Spec) -> Result<(), Refusal> {
    let name = spec.bound_name();
    let variable = module.scopes.symbol_in(ScopeId::MODULE, name).map(|id| Variable { module, id });
    let agrees = |import: &Import| {
        let other = Spec::of(module, import);
        other.binds_top_package() && spec.binds_top_package() || other.is_same(spec, program, module.path())
    };
    let mut bindings = variable.into_iter().flat_map(Variable::bindings);
    if let Some(binding) = bindings.find(|it| !module.scopes.import_of(it).is_some_and(agrees)) {
        let message = format!("`{name}` is already bound in {}; {}", module.path(), Remedy::GIVE_AN_ALIAS);
        return Err(Refusal::new(Code::NameCollision, message).at(module.place(binding)));
    }
    let meaning = spec.meaning(program, module.path());
    let own =
        variable.filter(|&it| it.bindings().next().is_none() && stars::means_another(program, it, &meaning));
    let Some(captured) = own.or(stars::captured(program, module, name, &meaning)?) else { return Ok(()) };
    let user = captured.module;
    let message =
        format!("`{spec}` would change what `{name}` means in {}; {}", user.path(), Remedy::GIVE_AN_ALIAS);
    let places = captured.occurrences().take(3).map(|it| user.place(it));
    Err(places.fold(Refusal::new(Code::NameCapture, message), Refusal::at))
}
