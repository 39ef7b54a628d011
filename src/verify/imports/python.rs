//! Which of a Python file's imports resolve.

use std::collections::BTreeSet;

use ruff_python_ast::{AnyNodeRef, ExceptHandler};

use super::{Import, Standing};
use crate::python::imports::paths;
use crate::python::modules::{Meaning, ModuleRef};
use crate::python::scopes::{self, ScopeId};
use crate::python::{Module, Program, stdlib};
use crate::report::Refusal;
use crate::text::{FilePath, Ranged, mentions};
use crate::verify::change::{Change, Side};
use crate::verify::child::Job;
use crate::verify::gates::Session;
use crate::workspace::FileKind;

const IMPORTER: &str = include_str!("../probes/try_imports.py");

/// The files that mention a module or a top-level name that the change takes away.
pub(super) fn affected(change: &Change<'_>) -> Vec<FilePath> {
    let mut words = BTreeSet::new();
    for old in change.sources(Side::Before).filter(|it| it.path.is_python()) {
        let [before, after] = Side::BOTH.map(|side| change.programs(side).python.module(&old.path).ok());
        let (Some(before), kept) = (before, after.map(top_level_names).unwrap_or_default()) else { continue };
        let stars = |it: &Module| it.scopes.imports.iter().filter(|it| it.is_star()).count();
        words.extend(top_level_names(before).difference(&kept).map(|it| (*it).to_owned()));
        if after.is_none_or(|it| stars(it) < stars(before)) || mentions(old.text(), "__all__") {
            words.insert(paths::last_name(&old.path));
        }
    }
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    if words.is_empty() { Vec::new() } else { change.snapshot().files_mentioning(FileKind::Python, &words) }
}

pub(super) fn imports(program: &Program, module: &Module) -> Vec<Import> {
    let import = |it: &scopes::Import| {
        let standing = match standing(program, module, it) {
            Standing::Unknown if it.for_types_only || module.is_stub() || is_optional(module, it) => {
                Standing::Fine
            }
            Standing::Broken if is_optional(module, it) => Standing::Unknown,
            standing => standing,
        };
        let name = it.member.as_ref().filter(|_| !it.is_star()).map(ToString::to_string);
        let spelled = format!("{}{}", ".".repeat(it.level as usize), it.module);
        Import { place: module.place(it.imported), module: spelled, name, standing }
    };
    module.scopes.imports.iter().map(import).collect()
}

/// Those of `imports` that the project's interpreter cannot carry out. `None` if it cannot be asked.
pub(super) fn unavailable<'i>(
    session: &Session<'_>,
    change: &Change<'_>,
    imports: &[&'i Import],
) -> Result<Option<Vec<&'i Import>>, Refusal> {
    let imports: Vec<_> = imports.iter().copied().filter(|it| !it.module.starts_with('.')).collect();
    if imports.is_empty() {
        return Ok(Some(imports));
    }
    let bench = session.showing(change, Side::After)?;
    let home = |import: &Import| bench.python_project_of(&import.place.source.path);
    let mut missing = Vec::new();
    for imports in imports.chunk_by(|a, b| home(a) == home(b)) {
        let folder = home(imports[0]);
        let Some(python) = bench.python(&folder)? else { return Ok(None) };
        let wanted =
            imports.iter().map(|it| format!("{}:{}", it.module, it.name.as_deref().unwrap_or_default()));
        let job = bench.script(&python.program, "try_imports.py", IMPORTER)?.with(wanted);
        let finished = bench.run(Job { folder, ..job })?;
        let indices =
            finished.output.lines().last().and_then(|it| serde_json::from_str::<Vec<usize>>(it).ok());
        let Some(indices) = indices else { return Ok(None) };
        missing.extend(indices.into_iter().filter_map(|it| imports.get(it).copied()));
    }
    Ok(Some(missing))
}

fn standing(program: &Program, module: &Module, import: &scopes::Import) -> Standing {
    let (path, from) = (module.path(), program.imported_module(module.path(), import));
    let member = import.member.as_deref().filter(|_| !import.is_star());
    let is_own = |it: &ModuleRef| match it {
        ModuleRef::File(file) => file.is_in_project(),
        ModuleRef::Namespace(folders) => folders.iter().any(FilePath::is_in_project),
        other => matches!(other, ModuleRef::OneOf(_)),
    };
    let is_unbound = || member.is_some() && program.imported(module, import) == Meaning::Unbound;
    match &from {
        ModuleRef::Unknown(_) if import.level > 0 && !may_be_compiled(program, path, &import.module) => {
            Standing::Broken
        }
        ModuleRef::Unknown(_) => {
            let top = program.find_module(path, 0, import.module.split('.').next().unwrap_or_default());
            // Only the type checker would find it, so no interpreter can be asked.
            if import.for_types_only && is_own(&top) { Standing::Broken } else { Standing::Unknown }
        }
        ModuleRef::Standard(name) if member.is_some_and(|it| stdlib::item(name, it).is_none()) => {
            Standing::Unknown
        }
        _ if is_own(&from) && is_unbound() => {
            let is_static = import.for_types_only
                || import.level > 0 && !may_be_compiled(program, path, member.unwrap_or_default());
            if is_static { Standing::Broken } else { Standing::Unknown }
        }
        _ if is_own(&from) => Standing::InProject,
        _ if is_unbound() => Standing::Unknown,
        _ => Standing::Fine,
    }
}

/// Whether an extension module of this name lies beside the file.
fn may_be_compiled(program: &Program, beside: &FilePath, dotted: &str) -> bool {
    let start = format!("{}.", dotted.rsplit('.').next().unwrap_or(dotted));
    let folder = program.snapshot.root().join(beside.parent().unwrap_or_default().as_str());
    let mut names =
        folder.read_dir().into_iter().flatten().flatten().filter_map(|it| it.file_name().into_string().ok());
    names.any(|it| it.starts_with(&start) && [".so", ".pyd", ".pyx"].iter().any(|end| it.ends_with(end)))
}

/// Whether a handler waits for it to fail, or it is meant for another platform or version.
fn is_optional(module: &Module, import: &scopes::Import) -> bool {
    module.tree().path_to(import.statement).into_iter().any(|node| match node {
        AnyNodeRef::StmtTry(it) => it.handlers.iter().any(|ExceptHandler::ExceptHandler(handler)| {
            let catches = |text: &str| {
                ["ImportError", "ModuleNotFoundError", "Exception"].iter().any(|it| mentions(text, it))
            };
            import.statement.start() < handler.start()
                && handler.type_.as_deref().is_none_or(|it| catches(module.text(it)))
        }),
        AnyNodeRef::StmtIf(it) => {
            ["platform", "version_info", "os.name"].iter().any(|word| module.text(&*it.test).contains(word))
        }
        _ => false,
    })
}

fn top_level_names(module: &Module) -> BTreeSet<&str> {
    let bindings = module.scopes.occurrences().iter().filter(|it| it.role.binds());
    bindings
        .filter(|it| module.scopes.symbol(it.symbol).scope == ScopeId::MODULE)
        .map(|it| module.text(it))
        .collect()
}
