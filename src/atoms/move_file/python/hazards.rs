//! What a move can break that no edit of an import mends.

use super::layout::Layout;
use crate::atoms::Context;
use crate::python::Module;
use crate::python::imports::strings::{self, LOADERS};
use crate::python::imports::{self, computed, own_name, paths, stars};
use crate::python::modules::{Meaning, ModuleRef};
use crate::python::scopes::ScopeId;
use crate::report::{Code, Grade, Place, Refusal};
use crate::text::{FilePath, Ranged, word_ranges};
use crate::workspace::FileKind;

/// Files that Python or a tool finds by name.
const WELL_KNOWN: [&str; 2] = ["__main__", "conftest"];

/// Refuses a new name that hides another module, or that a variable of the package has.
pub(super) fn require_free_name(layout: &Layout<'_>) -> Result<(), Refusal> {
    let (program, name) = (layout.before, layout.new.file_name());
    let old_name = layout.old.file_name();
    if WELL_KNOWN.contains(&old_name) && name != old_name {
        return Err(Refusal::new(
            Code::NameIsBehavior,
            format!("{old_name}.py is found by its name; move its symbols instead"),
        ));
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

/// Code that moves may find files by its own place.
pub(super) fn check_own_location(cx: &mut Context<'_>, layout: &Layout<'_>) {
    for module in
        layout.files.iter().filter(|it| it.extension() == "py").filter_map(|it| layout.before.module(it).ok())
    {
        let reads = |name| {
            module
                .scopes
                .symbol_in(ScopeId::MODULE, name)
                .into_iter()
                .flat_map(|it| module.scopes.occurrences_of(it))
        };
        let stays_in_folder = layout.path(module.path()).parent() == module.path().parent();
        let is_renamed = layout.path(module.path()).stem() != module.path().stem();
        for read in reads("__file__").filter(|_| is_renamed && stays_in_folder) {
            let line = module.source.line_text(read.start());
            if ["with_suffix(", "splitext(", ".stem", "__file__[", "__file__.replace("]
                .iter()
                .any(|it| line.contains(it))
            {
                cx.decide(
                    module.place(read),
                    &Grade::Uncertain("this goes by the name of the file, which changes".to_owned()),
                );
            }
        }
        for read in reads("__file__").chain(reads("__package__")).filter(|_| !stays_in_folder) {
            let line = module.source.line_text(read.start());
            let climbs = line.matches("parent").count()
                + line.matches("dirname").count()
                + line.matches("..").count()
                + line.matches("parents").count();
            let depth = module.path().below(&layout.old).map_or(0, |it| it.split('/').count());
            let looks_outside = !layout.is_folder() || climbs > depth && !layout.keeps_package();
            if looks_outside && !line.contains("import_module(\".") {
                let reason = format!(
                    "`{}` will be another folder's, so what is found by it may be missing",
                    module.text(read)
                );
                cx.decide(module.place(read), &Grade::Uncertain(reason));
            }
        }
    }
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
            } else if !module.source.line_text(read.start()).contains("__main__") {
                cx.warn(format!("{}: `__name__` changes with the move", module.place(read)));
            }
        }
    }
    for place in places {
        cx.decide(place, &Grade::Uncertain(own_name::REASON.to_owned()));
    }
    Ok(())
}

/// An import of `f"package.{name}"`, or of whatever a package holds, may mean the module that moves.
pub(super) fn check_computed_imports(cx: &mut Context<'_>, layout: &Layout<'_>) -> Result<(), Refusal> {
    let Some(name) = layout.old_name().filter(|_| layout.old != layout.new) else { return Ok(()) };
    for module in layout.before.modules_mentioning(&[&LOADERS[..], &computed::LISTERS].concat())? {
        for call in computed::imports_of(module, &name, layout.old.parent()) {
            let reason = format!("the name of the module is computed here, and may be `{name}`");
            cx.decide(module.place(&*call.func), &Grade::Uncertain(reason));
        }
    }
    Ok(())
}

/// Whether the project imports a module whose whole name is computed.
pub(super) fn loads_any_name(layout: &Layout<'_>) -> bool {
    let modules = layout.before.modules_mentioning(&LOADERS).unwrap_or_default();
    modules.into_iter().any(|module| {
        computed::imports(module).iter().any(|it| !module.text(&it.arguments).contains(['"', '\'']))
    })
}

pub(super) fn warn_of_other_mentions(cx: &mut Context<'_>, layout: &Layout<'_>) {
    let snapshot = &layout.before.snapshot;
    let path = if layout.is_folder() { format!("{}/", layout.old) } else { format!("{}.py", layout.old) };
    let name = layout.old_name().unwrap_or_else(|| path.clone());
    for kind in [FileKind::Configuration, FileKind::Template, FileKind::Python] {
        for source in snapshot
            .files_mentioning(kind, &[layout.old.file_name()])
            .iter()
            .filter_map(|it| snapshot.read(it).ok())
        {
            let names = word_ranges(source.text(), &name).filter(|_| {
                kind == FileKind::Configuration || kind == FileKind::Template && name.contains('.')
            });
            let paths = word_ranges(source.text(), path.trim_end_matches('/'))
                .filter(|it| source.text()[it.start().to_usize()..].starts_with(&path));
            // `>>> from package import module`, which does not spell the whole name.
            let examples = word_ranges(source.text(), layout.old.file_name()).filter(|it| {
                let line = source.line_text(it.start());
                name.rsplit_once('.').is_some_and(|(package, _)| {
                    strings::is_example(line) && line.contains(&format!("from {package} import "))
                })
            });
            if let Some(range) = names.chain(paths).chain(examples).next() {
                cx.warn(format!(
                    "{} mentions `{}`, and is not updated",
                    Place::new(&source, range),
                    &source[range]
                ));
            }
        }
    }
}
