//! Takes names out of import statements, or the statements out of the file.

use crate::analysis::Analysed;
use crate::atoms::typescript::Context;
use crate::plan::RemoveImport;
use crate::report::{Code, Refusal};
use crate::typescript::Module;
use crate::typescript::imports::Importer;
use crate::typescript::scopes::{Import, Imported, RequestKind};
use crate::typescript::syntax::{Spanned, layout};

pub(in crate::atoms) fn apply(cx: &mut Context<'_>, step: &RemoveImport) -> Result<(), Refusal> {
    let (program, module) = (cx.program, cx.module(&step.target_file)?);
    let links = &module.scopes.links;
    let is_meant = |request: usize| {
        let request = &links.requests[request];
        matches!(request.kind, RequestKind::Import | RequestKind::Require)
            && program.is_same_module(module, &request.specifier, &step.module)
    };
    let of_module: Vec<_> = links
        .imports
        .iter()
        .filter(|it| is_meant(it.request) && module.symbol(it.symbol).is_top_level())
        .collect();
    let is_named = |import: &Import, by_local_name: bool| match (step.name.as_deref(), &import.imported) {
        (None, _) => true,
        (Some(name), _) if by_local_name => module.text(import.local) == name,
        (Some(name), Imported::Name(imported, _)) => **imported == *name,
        (Some(name), Imported::Namespace) => name == "*",
    };
    let by_local_name = !of_module.iter().any(|it| is_named(it, false));
    let going: Vec<_> = of_module.iter().filter(|it| is_named(it, by_local_name)).collect();
    let mut importer = Importer::new(program);
    for import in &going {
        let symbol = module.symbol(import.symbol);
        if program.is_used_by_jsx(symbol, &[]) {
            let message = format!("the JSX in this file is compiled to calls of `{}`", symbol.name());
            return Err(Refusal::new(Code::StillUsed, message).at(symbol.place()));
        }
        importer.remove(module, import.local, false);
    }
    let mut is_found = !going.is_empty();
    for statement in module.ast().body.iter().filter(|_| step.name.is_none()) {
        let holds = |index: &usize| {
            is_meant(*index) && statement.range().contains_range(links.requests[*index].range)
        };
        let is_bare = |index: usize| {
            links.imports.iter().all(|it| it.request != index)
                && links.requests[index].holder.start() == statement.start()
        };
        if (0..links.requests.len()).find(holds).is_some_and(is_bare) {
            importer.remove_statement(module, layout::statement_range(module, statement));
            is_found = true;
        }
    }
    let was_there = || {
        cx.former_source(module).map(Module::parse).is_some_and(|former| {
            let mut requests = former.scopes.links.requests.iter();
            requests.any(|request| {
                program.is_same_module(module, &request.specifier, &step.module)
                    && step.name.as_ref().is_none_or(|name| {
                        former
                            .text(request.holder)
                            .split(|letter| !crate::text::is_word_char(letter) && letter != '*')
                            .any(|word| word == name)
                    })
            })
        })
    };
    if !is_found && was_there() {
        // An earlier step has dropped it.
        return Ok(());
    } else if !is_found {
        let what = step.name.as_ref().map(|it| format!("`{it}` from ")).unwrap_or_default();
        return Err(Refusal::new(
            Code::SymbolNotFound,
            format!("{} does not import {what}`{}`", module.path(), step.module),
        ));
    }
    let loaded = program.loading_requests(module);
    let loading = (0..links.requests.len())
        .find(|&it| is_meant(it) && loaded.iter().any(|request| request.range == links.requests[it].range));
    if let Some(request) =
        loading.filter(|&it| going.len() == of_module.len() && program.has_effects_on_import(module, it))
    {
        let reason = format!("`{}` does something as it loads", step.module);
        // To drop one name is not to ask that its module should no longer run.
        if let (Some(import), Some(_)) = (going.first(), &step.name) {
            importer.remove(module, import.local, true);
            cx.warn(format!("{reason}, so it is still imported for that"));
        } else if !cx.ask(module.place(links.requests[request].range), reason) {
            return Ok(());
        }
    }
    importer.finish(&mut cx.draft.change);
    Ok(())
}
