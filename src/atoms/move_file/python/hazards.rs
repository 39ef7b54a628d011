//! What a move can break that no edit of an import mends.

use ruff_python_ast::AnyNodeRef;

use super::layout::Layout;
use crate::atoms::python::Context;
use crate::python::Module;
use crate::python::imports::strings::LOADERS;
use crate::python::imports::{self, Address, computed, own_name, paths, stars};
use crate::python::modules::{Meaning, ModuleRef};
use crate::python::scopes::{Import, ScopeId};
use crate::python::syntax::nodes;
use crate::report::{Code, Refusal};
use crate::text::{FilePath, TextRange};

/// Files that Python or a tool finds by name.
const WELL_KNOWN: [&str; 2] = ["__main__", "conftest"];

/// Refuses a new name that hides another module, or that a variable of the package has.
pub(super) fn require_free_name(layout: &Layout<'_>) -> Result<(), Refusal> {
    let (program, name) = (layout.before, layout.new.file_name());
    let old_name = layout.old.file_name();
    if WELL_KNOWN.contains(&old_name) && name != old_name {
        Refusal::new(
            Code::NameIsBehavior,
            format!("{old_name}.py is found by its name; move its symbols instead"),
        )
        .unless_accepted()?;
    }
    let taken = |what: String| Refusal::new(Code::NameCollision, format!("{what}; choose another name"));
    let twins = [FilePath::new(&format!("{}.py", layout.new)), layout.new.join("__init__.py")];
    if let Some(other) = twins.iter().find(|it| program.snapshot.is_file(it) && !layout.files.contains(it)) {
        return Err(taken(format!("{other} is already the module `{name}`")));
    }
    if layout.new != layout.old
        && let Some(hidden) = imports::hidden_module(program, &layout.after, &layout.new)?
    {
        return Err(hidden);
    }
    // Once it is loaded, a star import of its package binds it.
    if let Ok(package) = program.module(&layout.new.parent().unwrap_or_default().join("__init__.py"))
        && let Some(file) = layout.files.first()
        && let Some(hidden) =
            stars::captured(program, package, name, &Meaning::Module(ModuleRef::File(file.clone())))?
    {
        let places = hidden.occurrences().take(1).map(|it| hidden.module.place(it));
        let what = format!("a star import of {} would hide this `{name}`", package.path());
        return Err(places.fold(taken(what), Refusal::at));
    }
    let is_subject = |module: &Module| layout.is_subject(&ModuleRef::File(module.path().clone()));
    imports::require_unbound_in_package(program, &layout.new, |package, import| {
        paths::loaded_file(program, package, import).is_some_and(is_subject)
    })
}

/// An import that resolves to nothing, or to a library, may yet load a module that moves.
pub(super) fn check_lookalikes<'p>(
    cx: &mut Context<'p>,
    layout: &Layout<'p>,
    modules: &[&'p Module],
) -> Result<(), Refusal> {
    let (program, name) = (cx.program, layout.old.file_name());
    let homes = if layout.old == layout.new { Vec::new() } else { layout.modules()? };
    for &module in modules {
        let names_it = |import: &&Import| {
            (import.module.split('.').any(|it| it == name) || import.member.as_deref() == Some(name))
                && paths::loaded_file(program, module, import).is_none()
        };
        for import in module.scopes.imports.iter().filter(names_it) {
            let reason_for = |home: &&'p Module| {
                let is_offered = |name: &str| home.scopes.bound_in(ScopeId::MODULE, name).is_some();
                let address = Address::of(import);
                let spells_path =
                    import.member.is_none() && home.path().contains(&address.dotted.replace('.', "/"));
                let own = std::iter::once(import);
                let taken = program.lookalike_uses(module, own, home, is_offered).pop().map(|it| it.reason);
                taken.or_else(|| spells_path.then(|| program.may_stand_for(module, &address, home)).flatten())
            };
            if let Some(reason) = homes.iter().find_map(reason_for) {
                cx.ask(module.place(import.imported), reason + ", but cannot follow it");
            }
        }
    }
    Ok(())
}

/// The name of a module that moves may be printed, compared or made a key of.
pub(super) fn check_own_name<'p>(
    cx: &mut Context<'p>,
    layout: &Layout<'_>,
    modules: &[&'p Module],
) -> Result<(), Refusal> {
    if layout.old == layout.new {
        return Ok(());
    }
    let moves = |path: &FilePath| layout.files.contains(path);
    let mut places = own_name::of_definitions(&cx.types, |path, _| moves(path))?;
    places.extend(own_name::of_modules(&cx.types, modules, moves));
    for &module in modules.iter().filter(|it| moves(it.path())) {
        let symbol = module.scopes.symbol_in(ScopeId::MODULE, "__name__");
        for read in symbol.into_iter().flat_map(|it| module.scopes.occurrences_of(it)) {
            if own_name::is_data(cx.program, module, read.range) {
                places.push(module.place(read));
            } else if !is_compared_with_main(module, read.range) {
                cx.warn(format!("{}: `__name__` changes with the move", module.place(read)));
            }
        }
    }
    for place in places {
        cx.ask(place, own_name::REASON);
    }
    Ok(())
}

/// An import of `f"package.{name}"`, or of whatever a package holds, may mean the module that moves.
pub(super) fn check_computed_imports(cx: &mut Context<'_>, layout: &Layout<'_>) -> Result<(), Refusal> {
    let Some(name) = layout.old_name().filter(|_| layout.old != layout.new) else { return Ok(()) };
    for module in layout.before.modules_mentioning(&[&LOADERS[..], &computed::LISTERS].concat())? {
        for call in computed::imports_of(module, &name, layout.old.parent()) {
            let reason = format!("the name of the module is computed here, and may be `{name}`");
            cx.ask(module.place(&*call.func), reason);
        }
    }
    Ok(())
}

/// Whether the project imports a module whose whole name is computed.
pub(super) fn loads_any_name(layout: &Layout<'_>) -> bool {
    let modules = layout.before.modules_passing(&LOADERS, |_, _| true);
    modules.into_iter().flat_map(computed::imports).any(|call| {
        let mut has_literal_part = false;
        nodes::walk(&call.arguments, &mut |node| {
            has_literal_part |= node.is_expr_string_literal() || node.is_expr_f_string();
            true
        });
        !has_literal_part
    })
}

fn is_compared_with_main(module: &Module, name: TextRange) -> bool {
    let comparison = module.tree().path_to(name).into_iter().rev().find_map(AnyNodeRef::expr_compare);
    comparison.is_some_and(|it| {
        std::iter::once(&*it.left)
            .chain(&it.comparators)
            .any(|it| nodes::string_value(it) == Some("__main__"))
    })
}
