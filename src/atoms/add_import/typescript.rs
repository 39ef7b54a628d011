//! Joins the name to an import of its module, or adds a statement.

use crate::analysis::language::Language;
use crate::atoms::typescript::Context;
use crate::plan::AddImport;
use crate::report::{Code, Refusal, Remedy};
use crate::typescript::imports::{Binding, Entry, Importer, Position};
use crate::typescript::modules::{Meaning, paths};
use crate::typescript::scopes::{Imported, RequestKind, TOP};
use crate::typescript::syntax::Spanned;
use crate::typescript::{Module, Program, Space};

pub(in crate::atoms) fn apply(cx: &mut Context<'_>, step: &AddImport) -> Result<(), Refusal> {
    let (program, module) = (cx.program, cx.module(&step.target_file)?);
    let binding = binding(step)?;
    let located = program.locate(module.path(), &step.module).map(|it| it.path);
    if located.is_none() && paths::is_relative(&step.module) {
        let message = format!("`{}` names no file, seen from {}; check the path", step.module, module.path());
        return Err(Refusal::new(Code::FileNotFound, message));
    }
    if located.as_ref() == Some(module.path()) {
        return Err(Refusal::new(Code::ImportCycle, format!("{} would import itself", module.path())));
    }
    let mut importer = Importer::new(program);
    let is_type = match (&binding, program.resolve(module, &step.module)) {
        (Binding::Name(name, _), Some(exporter)) => {
            let has = |space| program.export(exporter, name, space) != Meaning::Missing;
            !has(Space::VALUE) && has(Space::ALL)
        }
        _ => false,
    };
    let entry = Entry::new(
        importer.verb(module),
        step.module.clone(),
        binding,
        is_type && importer.marks_types(module),
    );
    if is_there(cx, module, &entry, &mut importer)? {
        cx.warn(format!("{} has this import already", module.path()));
        return Ok(());
    }
    importer.require_importing(module)?;
    // What the file loads so far goes on running first.
    let acts = program.resolve(module, &step.module).is_some_and(|it| program.acts_on_load(it.module));
    importer.add(module, Entry { position: if acts { Position::Last } else { Position::Sorted }, ..entry });
    // The removal of its last import has left this, to keep the file a module.
    if let Some(mark) = module
        .ast()
        .body
        .last()
        .filter(|it| module.text(*it).starts_with("export {}") && cx.is_new(&module.place(*it)))
    {
        importer.remove_statement(module, mark.range());
    }
    importer.finish(&mut cx.draft.change);
    Ok(())
}

fn binding(step: &AddImport) -> Result<Binding, Refusal> {
    let invalid = |message: &str| Err(Refusal::new(Code::InvalidName, message));
    let binding = match (step.name.as_deref(), step.alias.clone()) {
        (None, None) => return Ok(Binding::None),
        (Some("*" | "default"), None) => return invalid("`*` and `default` need an `alias` to be known by"),
        (None | Some("*"), Some(alias)) => Binding::Namespace(alias),
        (Some(name), alias) => Binding::Name(name.to_owned(), alias.unwrap_or_else(|| name.to_owned())),
    };
    Program::require_usable_name(step.alias.as_ref().or(step.name.as_ref()).map_or("", String::as_str))?;
    Ok(binding)
}

/// Refuses if the name stands for something else. An import of only its type makes way.
fn is_there<'p>(
    cx: &Context<'p>,
    module: &'p Module,
    entry: &Entry,
    importer: &mut Importer<'p>,
) -> Result<bool, Refusal> {
    let (program, links) = (cx.program, &module.scopes.links);
    let Some(local) = entry.local() else {
        let mut loaded = program.loading_requests(module).into_iter();
        return Ok(loaded.any(|it| {
            it.kind != RequestKind::Reexport
                && program.is_same_module(module, &it.specifier, &entry.specifier)
        }));
    };
    let Some(symbol) = module.scopes.binding(TOP, local).map(|it| module.symbol(it)) else {
        return Ok(false);
    };
    let same = symbol.import().filter(|import| {
        let is_same_name = match (&import.imported, &entry.binding) {
            (Imported::Name(old, _), Binding::Name(new, _)) => **old == **new,
            (old, new) => matches!((old, new), (Imported::Namespace, Binding::Namespace(_))),
        };
        is_same_name
            && program.is_same_module(module, &links.requests[import.request].specifier, &entry.specifier)
    });
    match same {
        Some(import) if import.is_type_only && program.meaning(symbol, Space::VALUE) != Meaning::Missing => {
            importer.remove(module, import.local, false);
            Ok(false)
        }
        Some(_) => Ok(true),
        None => {
            let message = format!("`{local}` is taken in {}; {}", module.path(), Remedy::GIVE_AN_ALIAS);
            Err(Refusal::new(Code::NameCollision, message).at(symbol.place()))
        }
    }
}
