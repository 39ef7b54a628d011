//! The rounds in TypeScript: move the code, then give the target what the source still passes on, and delete that.

use oxc_ast::ast::Statement;

use crate::analysis::Rebinding;
use crate::atoms::move_symbol::typescript::move_code;
use crate::atoms::remove_dead_code::typescript::file;
use crate::atoms::typescript::Context;
use crate::plan::MergeModules;
use crate::report::{Code, Refusal};
use crate::text::TextRange;
use crate::typescript::imports::{Binding, Entry, Importer, Verb};
use crate::typescript::modules::{Exporter, Meaning};
use crate::typescript::scopes::{Exported, Imported, RequestKind, TOP};
use crate::typescript::syntax::layout;
use crate::typescript::{Module, Space, Spanned};

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &MergeModules) -> Result<(), Refusal> {
    let [source, target] = super::modules(cx, step)?;
    let links = &source.scopes.links;
    if source.ast().body.iter().any(|statement| !is_linkage(statement)) || cx.round() == 0 {
        let nameless = links
            .exports
            .iter()
            .find(|export| export.scope == TOP && matches!(export.target, Exported::Value(_)));
        if let Some(export) = nameless {
            return Err(refusal(
                source,
                export.range,
                "exports something that has no name; give it one first",
            ));
        } else if links.is_commonjs && !links.is_ecmascript {
            return Err(refusal(
                source,
                TextRange::default(),
                "does not use `export`; move its definitions instead",
            ));
        }
        file::require_unpublished(cx, source)?;
    }
    let symbols = source.scopes.symbols().map(|(id, _)| source.symbol(id));
    let names: Vec<_> = symbols
        .filter(|own| own.is_top_level() && own.import().is_none())
        .map(|own| own.name().to_owned())
        .collect();
    if !names.is_empty() {
        cx.run_again();
        return move_code(cx, &super::as_move(step, names), true);
    } else if let Some(code) = source.ast().body.iter().find(|statement| !is_linkage(statement)) {
        return Err(refusal(source, code.range(), "only runs code, and defines nothing; move that by hand"));
    }
    retire(cx, source, target)
}

/// Whether it only imports, or lists exports.
pub(in crate::atoms) fn is_linkage(statement: &Statement<'_>) -> bool {
    match statement {
        Statement::ExportDefaultDeclaration(export) => {
            export.declaration.as_expression().is_some_and(|value| value.is_identifier_reference())
        }
        Statement::ExportDeclaration(_) => false,
        _ => statement.is_module_declaration() || matches!(statement, Statement::EmptyStatement(_)),
    }
}

fn retire<'p>(cx: &mut Context<'p>, source: &'p Module, target: &'p Module) -> Result<(), Refusal> {
    let (program, links, mut importer) = (cx.program, &source.scopes.links, Importer::new(cx.program));
    for (place, reason) in file::loaders(cx, source)? {
        if cx.ask(place.clone(), &reason) {
            return Err(Refusal::new(
                Code::StillUsed,
                format!("{reason}; make it name {} first", target.path()),
            )
            .at(place));
        }
    }
    let is_target = |request: usize| {
        program.requested(source, &links.requests[request]).is_some_and(|found| found.module == target)
    };
    for export in &links.exports {
        let meant = |module| program.export(Exporter::file(module), &export.name, Space::ALL);
        let import = export.symbol().and_then(|symbol| links.import_of(symbol));
        let (request, binding) =
            match (&export.target, import.map(|import| (import.request, &import.imported))) {
                _ if meant(target) == meant(source) && meant(source) != Meaning::Unknown => continue,
                _ if meant(target) != Meaning::Missing => {
                    let message = format!(
                        "{} already exports a `{}`; rename one of them first",
                        target.path(),
                        export.name
                    );
                    return Err(Refusal::new(Code::NameCollision, message).at(source.place(export.range)));
                }
                (&Exported::From(request, ref name, _), _)
                | (_, Some((request, &Imported::Name(ref name, _)))) => {
                    (request, Binding::Name(name.to_string(), export.name.to_string()))
                }
                _ => return Err(refusal(source, export.range, "passes a whole module on; move this first")),
            };
        let specifier = if is_target(request) {
            String::new()
        } else {
            importer.respecified(source, &links.requests[request].specifier, target)?
        };
        importer.add(target, Entry::new(Verb::Export, specifier, binding, export.is_type_only));
    }
    if let Some(star) = links.stars.iter().find(|star| !is_target(star.request)) {
        return Err(refusal(
            source,
            links.requests[star.request].range,
            "passes a whole module on; move this first",
        ));
    }
    for (index, request) in links
        .requests
        .iter()
        .enumerate()
        .filter(|(index, request)| request.kind == RequestKind::Import && !is_target(*index))
    {
        let specifier = importer.respecified(source, &request.specifier, target)?;
        let is_loaded = program
            .loading_requests(target)
            .iter()
            .any(|own| program.is_same_module(target, &own.specifier, &specifier));
        if !is_loaded && links.imports.iter().all(|import| import.request != index) {
            importer.add(target, Entry::new(Verb::Import, specifier, Binding::None, false));
        }
    }
    for user in
        program.requesters(std::slice::from_ref(source.path()))?.iter().filter(|user| user.module != source)
    {
        let (module, request) = (user.module, user.request);
        let statement =
            module.ast().body.iter().find(|statement| statement.range().contains_range(request.range));
        let is_star = Exporter::file(module).stars().any(|star| star.range == request.range);
        let takes_names = module
            .scopes
            .links
            .imports
            .iter()
            .any(|import| module.scopes.links.requests[import.request].range == request.range);
        let is_bare = request.kind == RequestKind::Import && !takes_names;
        match statement {
            _ if matches!(
                request.kind,
                RequestKind::Mock | RequestKind::Augmentation | RequestKind::Path
            ) =>
            {
                return Err(refusal(
                    module,
                    request.holder,
                    "depends on the source being a file of its own; change this first",
                ));
            }
            Some(statement)
                if is_star && links.exports.is_empty() && links.stars.is_empty()
                    || module == target && (is_bare || is_star) =>
            {
                importer.remove_statement(module, layout::statement_range(module, statement));
            }
            _ if module == target => {
                return Err(refusal(
                    module,
                    request.holder,
                    "would import itself; import this from where it is defined first",
                ));
            }
            _ => {
                let specifier = importer.specifier(module, target.path())?;
                cx.draft.change.replace(&module.source, request.range, specifier);
                cx.declare(Rebinding::Deliberate { file: module.path().clone(), range: request.holder });
            }
        }
    }
    if !source.comments().is_empty() {
        cx.warn(format!("the opening comments of {} go with the file", source.path()));
    }
    importer.finish(&mut cx.draft.change);
    cx.draft.change.delete_file(&source.source);
    Ok(())
}

fn refusal(module: &Module, at: TextRange, problem: &str) -> Refusal {
    Refusal::new(Code::NotApplicable, format!("{} {problem}", module.path())).at(module.place(at))
}
