//! Which names a step may have given another meaning in files that it did not touch, and which files those are.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Revision;
use crate::guard::Step;
use crate::report::Refusal;
use crate::text::FilePath;
use crate::typescript::modules::Exporter;
use crate::typescript::scopes::{Exported, Imported, Occurrence, ScopeKind, TOP};
use crate::typescript::{Module, Program};

/// The names that some file exports, or declares as a global, otherwise than before.
pub(super) fn shifted_names<'p>(step: &Step<'p, Program>, changed: &[Revision<'p>]) -> FxHashSet<&'p str> {
    let differing = |revision: &Revision<'p>| {
        let was = revision.former.map(|it| offered(step.before, it)).unwrap_or_default();
        let now = offered(step.after, revision.module);
        if was == now {
            return Vec::new();
        }
        let [was, now] = [was, now].map(FxHashSet::from_iter);
        was.symmetric_difference(&now).map(|it| it.name).collect()
    };
    let mut names: FxHashSet<_> = changed.par_iter().flat_map_iter(differing).collect();
    for revision in changed {
        let stars = |module: &'p Module| {
            module
                .scopes
                .links
                .stars
                .iter()
                .map(|it| &module.scopes.links.requests[it.request].specifier)
                .collect::<Vec<_>>()
        };
        if revision.former.map(stars).unwrap_or_default() != stars(revision.module) && !moves_files(step) {
            for (program, module) in
                revision.former.map(|it| (step.before, it)).into_iter().chain([(step.after, revision.module)])
            {
                names.extend(program.export_names(Exporter::file(module)));
            }
        }
    }
    names
}

/// The unchanged files that mention one of `names`, or a file that came or went.
pub(super) fn bystanders<'p>(
    step: &Step<'p, Program>,
    changed: &[Revision<'p>],
    names: &FxHashSet<&str>,
) -> Result<Vec<Revision<'p>>, Refusal> {
    let words: Vec<_> = names.iter().copied().filter(|it| *it != "default").collect();
    let mut paths = if words.is_empty() { Vec::new() } else { step.after.files_mentioning(&words) };
    let (mut gone, mut come) = (Vec::new(), Vec::new());
    for file in &step.change.files {
        let [old, new] = [&file.before, &file.after].map(|it| it.as_ref().map(|it| it.path.clone()));
        if old != new {
            gone.extend(old);
            come.extend(new);
        } else if names.contains("default") {
            gone.extend(old);
        }
    }
    for (program, files) in
        [(step.before, gone), (step.after, come)].into_iter().filter(|it| !it.1.is_empty())
    {
        paths.extend(program.requesters(&files)?.iter().map(|it| it.module.path().clone()));
    }
    let touched: FxHashSet<&FilePath> =
        changed.iter().flat_map(|it| it.former.into_iter().chain([it.module])).map(Module::path).collect();
    paths.retain(|it| !touched.contains(it) && step.after.snapshot.is_file(it));
    paths.sort();
    paths.dedup();
    let modules = step.after.modules_for(&paths, |_| false)?.into_iter();
    Ok(modules
        .map(|module| Revision { former: step.before.module(module.path()).ok(), module, edits: None })
        .collect())
}

/// The occurrences in a file that may have another meaning now. That is all of them, unless its scopes are as before.
pub(super) fn exposed<'p>(revision: &Revision<'p>, shifted: &FxHashSet<&str>) -> Vec<&'p Occurrence> {
    /// With more names, looking for each costs more than looking at every occurrence.
    const FEW: usize = 16;
    let (module, swaps) = (revision.module, revision.edits.map_or(&[][..], |it| &it.replaced));
    let mut names: Vec<_> = shifted.iter().copied().collect();
    names.extend(
        revision
            .former
            .iter()
            .flat_map(|former| swaps.iter().flat_map(|it| [former.text(it.0), module.text(it.1)])),
    );
    let aliases = module
        .scopes
        .links
        .imports
        .iter()
        .filter(|it| matches!(&it.imported, Imported::Name(name, _) if names.contains(&&**name)));
    names.extend(aliases.map(|it| module.text(it.local)).collect::<Vec<_>>());
    names.sort_unstable();
    names.dedup();
    match names.len() <= FEW && (revision.edits.is_none() || module.is_respelled) {
        true => module.occurrences_spelling(&names),
        false => module.scopes.occurrences.iter().collect(),
    }
}

pub(super) fn moves_files(step: &Step<'_, Program>) -> bool {
    step.change.files.iter().any(|it| {
        it.before.as_ref().is_some_and(|old| it.after.as_ref().is_none_or(|new| new.path != old.path))
    })
}

/// A name that other files can use, with where its file has it from.
#[derive(PartialEq, Eq, Hash)]
struct Offer<'p> {
    name: &'p str,
    specifier: Option<&'p str>,
    own_name: Option<&'p str>,
    declarations: usize,
}

fn offered<'p>(program: &Program, module: &'p Module) -> Vec<Offer<'p>> {
    let (scopes, links) = (&module.scopes, &module.scopes.links);
    let bare = |name| Offer { name, specifier: None, own_name: None, declarations: 0 };
    let exports = links.exports.iter().map(|export| {
        let from = |request: usize, name| Offer {
            specifier: Some(&links.requests[request].specifier),
            own_name: Some(name),
            ..bare(&export.name)
        };
        match &export.target {
            Exported::Declared(symbol, _) | Exported::Local(symbol, _) => match links.import_of(*symbol) {
                Some(it) => {
                    from(it.request, if let Imported::Name(name, _) = &it.imported { name } else { "*" })
                }
                None => {
                    let it = scopes.declared(*symbol);
                    Offer {
                        own_name: Some(&it.name),
                        declarations: it.declarations.len(),
                        ..bare(&export.name)
                    }
                }
            },
            Exported::From(request, name, _) => from(*request, name),
            Exported::Namespace(request) => from(*request, "*"),
            Exported::Value(_) => bare(&export.name),
        }
    });
    let is_script = program.is_script(module);
    let globals = scopes
        .symbols()
        .filter(|(_, it)| is_script && it.scope == TOP || scopes.scope(it.scope).kind == ScopeKind::Global);
    exports.chain(globals.map(|(_, it)| bare(&it.name))).collect()
}
