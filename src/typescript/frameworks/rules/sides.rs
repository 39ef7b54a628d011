//! The boundary between the server and the browser: what each side loads has to work there.

use rustc_hash::FxHashSet;

use super::Revision;
use crate::analysis::Gap;
use crate::libraries::typescript::Side;
use crate::report::{Code, Place, Refusal};
use crate::text::AppliedFile;
use crate::typescript::frameworks::{files, names};
use crate::typescript::modules::{is_built_in, is_test_file};
use crate::typescript::scopes::{Imported, Role};
use crate::typescript::syntax::Node;
use crate::typescript::{Module, Program, libraries};

/// An import that works on one side only.
struct Need {
    name: String,
    place: Place,
    /// False for a library without a model, which may work on either.
    is_certain: bool,
}

pub(super) fn may_matter(program: &Program, file: &AppliedFile) -> bool {
    let stays = file.before.as_ref().zip(file.after.as_ref()).filter(|(old, new)| old.path == new.path);
    !file.only_swaps_words()
        && stays.is_some_and(|(old, _)| program.frameworks(&old.path).iter().any(|model| model.boundary))
}

pub(super) fn check<'p>(
    before: &'p Program,
    after: &'p Program,
    revisions: &[Revision<'p>],
) -> Result<(), Refusal> {
    let links = |module: &'p Module| {
        let links = &module.scopes.links;
        let names = links.imports.iter().map(|import| module.text(import.local));
        names.chain(links.requests.iter().map(|request| &*request.specifier)).collect::<Vec<_>>()
    };
    for (old, new) in revisions.iter().filter_map(|file| Some((file.old?, file.new))) {
        for side in [Side::Client, Side::Server].into_iter().filter(|_| links(old) != links(new)) {
            let known = needs(before, old, side);
            let mut fresh = needs(after, new, side);
            // What was certain to fail on this side shows that the file is not loaded there.
            let was_unfit = known.iter().any(|need| need.is_certain);
            fresh.retain(|need| !was_unfit && known.iter().all(|other| other.name != need.name));
            if fresh.is_empty() || !is_loaded_on(after, new, side) {
                continue;
            }
            let noun = if side == Side::Client { "the browser" } else { "the server" };
            if let Some(need) = fresh.iter().find(|need| need.is_certain) {
                let message = format!(
                    "{noun} loads {}, which would need `{}`, and that works only on the other side; choose another file",
                    new.path(),
                    need.name
                );
                return Err(Refusal::new(Code::NotApplicable, message).at(need.place.clone()));
            }
            let was_on_server = |need: &&Need| {
                let home = before.module(&need.place.source.path);
                home.is_ok_and(|home| home != old && !is_loaded_on(before, home, side))
            };
            if let Some(need) = fresh.iter().find(was_on_server) {
                let reason = format!(
                    "{noun} would load this file for {}, and `{}` may not work there",
                    new.path(),
                    need.name
                );
                before.gaps.note(Gap::new(need.place.clone(), reason));
            }
        }
    }
    Ok(())
}

fn starts_side(module: &Module, side: Side) -> bool {
    let directive = if side == Side::Client { "use client" } else { "use server" };
    module.ast().directives.iter().any(|own| own.directive == directive)
}

/// Whether `side` gets only references to the module's exports.
fn is_beyond(module: &Module, side: Side) -> bool {
    starts_side(module, if side == Side::Client { Side::Server } else { Side::Client })
}

/// What `entry` and the files that it loads import, and `side` may not have.
fn needs<'p>(program: &'p Program, entry: &'p Module, side: Side) -> Vec<Need> {
    let (mut found, mut waiting, mut seen) = (Vec::new(), vec![entry], FxHashSet::from_iter([entry]));
    while let Some(module) = waiting.pop() {
        if is_beyond(module, side) {
            continue;
        }
        waiting.extend(program.loaded_by(module).into_iter().filter(|next| seen.insert(*next)));
        let is_unfit =
            |name: &str| program.model(name).is_some_and(|model| model.side.is_some_and(|own| own != side));
        for request in program.loading_requests(module) {
            let specifier = &*request.specifier;
            if program.locate(module.path(), specifier).is_some_and(|located| located.path.is_in_project()) {
                continue;
            }
            let is_certain =
                is_unfit(&format!("{specifier}#")) || side == Side::Client && specifier.starts_with("node:");
            let is_doubtful = is_built_in(specifier)
                || !libraries::is_known(program, specifier)
                    && program
                        .package_model(specifier)
                        .is_none_or(|model| model.queries || model.generated.is_some());
            if is_certain || side == Side::Client && is_doubtful {
                found.push(Need {
                    name: specifier.to_owned(),
                    place: module.place(request.range),
                    is_certain,
                });
            }
        }
        for import in &module.scopes.links.imports {
            let is_whole = !matches!(&import.imported, Imported::Name(name, _) if &**name != "default");
            let reads = module.symbol(import.symbol).occurrences().filter(|name| name.role == Role::Read);
            for read in
                reads.take(if is_whole { usize::MAX } else { 1 }).map(|name| Node::new(module, name.node))
            {
                let read = if is_whole && read.accessed().is_some() { read.parent() } else { read };
                if names::resolved(program, read).is_some_and(|name| is_unfit(&name)) {
                    let name = read.last_name().unwrap_or_default().to_owned();
                    found.push(Need { name, place: read.place(), is_certain: true });
                }
            }
        }
    }
    found
}

/// Whether a chain of imports leads to the module from a file with that side's directive, or on the server from a route.
fn is_loaded_on<'p>(program: &'p Program, module: &'p Module, side: Side) -> bool {
    let (mut waiting, mut seen) = (vec![module], FxHashSet::from_iter([module]));
    while let Some(module) = waiting.pop() {
        // The older router, below `pages`, has no server components.
        let is_route = || {
            !files::conventions(program, module.path()).is_empty()
                && module.path().split('/').any(|part| part == "app")
        };
        if is_beyond(module, side) || is_test_file(module.path()) {
            continue;
        } else if starts_side(module, side) || side == Side::Server && is_route() {
            return true;
        }
        let importers = program.requesters(std::slice::from_ref(module.path())).unwrap_or_default();
        let loaders = importers
            .iter()
            .map(|importer| importer.module)
            .filter(|user| program.loaded_by(user).contains(&module));
        waiting.extend(loaders.filter(|user| seen.insert(*user)));
    }
    false
}
