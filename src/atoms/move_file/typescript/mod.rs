//! Moves files, then lets every specifier that would lead elsewhere lead to its file again.

mod computed_paths;
mod discovery;
mod hazards;
mod routes;
mod settings;
mod tools;

use std::sync::Arc;

use super::{Relocation, links};
use crate::analysis::{Analysed, scripts};
use crate::atoms::typescript::Context;
use crate::plan::MoveFile;
use crate::report::{Code, Grade, Place, Refusal};
use crate::text::{FilePath, Source, TextRange};
use crate::typescript::imports::specifiers::{self, Style};
use crate::typescript::modules::paths::{self, folder_of};
use crate::typescript::modules::{Route, quoted_specifiers};
use crate::typescript::scopes::RequestKind;
use crate::typescript::{Module, Program};
use crate::workspace::FileKind;

/// What moves where.
struct Layout<'p> {
    before: &'p Program,
    /// The first is what the step names; the files that are found by its name go with it.
    relocations: Vec<Relocation>,
    files: Vec<FilePath>,
}

pub(in crate::atoms) fn apply(cx: &mut Context<'_>, step: &MoveFile) -> Result<(), Refusal> {
    let (program, snapshot) = (cx.program, &cx.program.snapshot);
    let layout = Layout::new(program, Relocation::of(snapshot, step)?)?;
    for file in &layout.files {
        cx.draft.change.move_file(&snapshot.read_opaque(file)?, layout.moved(file));
    }
    // A folder that holds Python too has been through that language's atom, which sees to all other files.
    let is_first = !layout.files.iter().any(|it| snapshot.kind_of(it) == Some(FileKind::Python));
    if is_first {
        links::check(cx, snapshot, &layout.relocations[0], &layout.files)?;
    }
    let followed = settings::follow(&layout, &mut cx.draft.change);
    let is_named = tools::follow(cx, &layout, &followed, is_first)?;
    let moves = cx.draft.change.clone().apply().map_err(Refusal::from)?;
    let after = program.after(&moves, snapshot.after(&moves));

    let arrivals: Vec<_> = layout.files.iter().map(|it| layout.moved(it)).collect();
    let mut concerned = layout.files.clone();
    concerned.extend(program.requesters(&layout.files)?.iter().map(|it| it.module.path().clone()));
    concerned.extend(
        after
            .requesters(&arrivals)?
            .iter()
            .map(|it| it.module.path().clone())
            .filter(|it| !arrivals.contains(it)),
    );
    concerned.retain(FilePath::is_typescript);
    concerned.sort();
    concerned.dedup();
    for module in program.modules_for(&concerned, |_| false)? {
        for request in &module.scopes.links.requests {
            follow(
                cx,
                &layout,
                &after,
                Place::new(&module.source, request.range),
                request.kind == RequestKind::Path,
            )?;
        }
    }
    let mut unparsed = unparsed_specifiers(&layout);
    for place in &unparsed {
        follow(cx, &layout, &after, place.clone(), false)?;
    }
    unparsed.retain(|place| !layout.files.contains(&place.source.path));
    hazards::check(cx, &layout, &after)?;
    let settled = routes::check(cx, &layout)?;
    if step.is_companion {
        return Ok(());
    }
    discovery::check(
        cx,
        &layout,
        &settled,
        is_named || !unparsed.is_empty() && !layout.relocations[0].is_folder,
    )
}

/// Rewrites the specifier at `place` if it has to be.
fn follow(
    cx: &mut Context<'_>,
    layout: &Layout<'_>,
    after: &Program,
    place: Place,
    is_path: bool,
) -> Result<(), Refusal> {
    let (spelled, query) = paths::split_query(&place.source[place.range]);
    let (from, new_from) = (&place.source.path, layout.moved(&place.source.path));
    let is_bare_path =
        is_path && !paths::is_relative(spelled) && !spelled.starts_with('/') && !spelled.contains(':');
    let specifier = if is_bare_path { format!("./{spelled}") } else { spelled.to_owned() };
    let new = match layout.before.locate(from, &specifier) {
        Some(located) => {
            let target = layout.moved(&located.path);
            if after.locate(&new_from, &specifier).is_some_and(|it| it.path == target) {
                return Ok(());
            }
            let route = if located.route == Route::Package
                && target.is_in_project()
                && layout.before.package_of(from).map(|it| it.0)
                    == layout.before.package_of(&located.path).map(|it| it.0)
            {
                Route::Subpath
            } else {
                located.route
            };
            let style = Style::of(&specifier, route, &located.path);
            specifiers::spelled(after, &new_from, &target, style).ok_or_else(|| {
                let message = format!("`{specifier}` could not name {target}, which its package would not export; change `exports` in its package.json first");
                Refusal::new(Code::NotApplicable, message).at(place.clone())
            })?
        }
        // A folder, or a file that is yet to be generated.
        None if paths::is_relative(&specifier) => {
            let target = layout.moved(&paths::joined(&folder_of(from), &specifier));
            if paths::joined(&folder_of(&new_from), &specifier) == target {
                return Ok(());
            }
            paths::relative(&folder_of(&new_from), &target) + if specifier.ends_with('/') { "/" } else { "" }
        }
        None => return Ok(()),
    };
    let new = if is_bare_path { new.trim_start_matches("./") } else { &new };
    if !place.source.path.is_typescript()
        || cx.program.module(from)?.scopes.damage_at(place.range).is_none()
        || cx.decide(place.clone(), &Grade::Inferred("this code does not parse".to_owned()))
    {
        cx.draft.change.replace(&place.source, place.range, format!("{new}{query}"));
    }
    Ok(())
}

/// What looks like a specifier in components, and in code that does not parse.
fn unparsed_specifiers(layout: &Layout<'_>) -> Vec<Place> {
    let (program, snapshot) = (layout.before, &layout.before.snapshot);
    let words = program.specifier_words(&layout.files).0;
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let is_importing =
        |it: &&FilePath| it.is_typescript() || snapshot.kind_of(it) == Some(FileKind::Component);
    let mut files = snapshot.files_mentioning(FileKind::Component, &words);
    files.extend(layout.files.iter().filter(is_importing).cloned());
    files.extend(program.requesting_files(&layout.files, |_, _| true));
    files.sort();
    files.dedup();
    let mut found = Vec::new();
    for source in scripts::read_all(snapshot, &files, &program.gaps) {
        let module = source.path.is_typescript().then(|| program.module(&source.path));
        let Ok(module) = module.transpose() else { continue };
        let is_unparsed = |range: &TextRange| module.is_none_or(|it| it.scopes.damage_at(*range).is_some());
        found.extend(quoted_specifiers(source.text()).filter(is_unparsed).map(|it| Place::new(&source, it)));
    }
    found
}

impl<'p> Layout<'p> {
    fn new(before: &'p Program, relocation: Relocation) -> Result<Self, Refusal> {
        let snapshot = &before.snapshot;
        if relocation.is_folder {
            return Ok(Self {
                before,
                files: snapshot.files_below(&relocation.from),
                relocations: vec![relocation],
            });
        }
        require_same_language(before, &relocation)?;
        let companions = before.companions(&relocation.from, &relocation.to).into_iter().map(|(from, to)| {
            Relocation::of(
                snapshot,
                &MoveFile {
                    source_file: from.to_string(),
                    target_file: to.to_string(),
                    ..Default::default()
                },
            )
        });
        let relocations: Vec<_> = [Ok(relocation)].into_iter().chain(companions).collect::<Result<_, _>>()?;
        Ok(Self { before, files: relocations.iter().map(|it| it.from.clone()).collect(), relocations })
    }

    /// Where `path` is afterwards.
    fn moved(&self, path: &FilePath) -> FilePath {
        self.relocations.iter().find_map(|it| it.moved(path)).unwrap_or_else(|| path.clone())
    }
}

/// A new ending must leave the code meaning the same.
fn require_same_language(program: &Program, Relocation { from, to, .. }: &Relocation) -> Result<(), Refusal> {
    let [old, new] = [from, to].map(|it| paths::split_ending(it).1);
    if old == new && (from.is_typescript() || from.extension() == to.extension()) {
        return Ok(());
    }
    let is_typed = |ending: &str| ending.contains("ts");
    let errors = |module: &Module| module.scopes.damage.len() + module.scopes.faults.len();
    let is_fit = from.is_typescript()
        && to.is_typescript()
        && old.starts_with(".d.") == new.starts_with(".d.")
        && (is_typed(new) || !is_typed(old))
        && {
            let module = program.module(from)?;
            let links = &module.scopes.links;
            let keeps_system = !(new == ".cjs" && links.is_ecmascript
                || matches!(new, ".mjs" | ".mts") && links.is_commonjs && !links.is_ecmascript);
            keeps_system
                && errors(&Module::parse(Arc::new(Source::new(to.clone(), module.source.text().to_owned()))))
                    <= errors(module)
        };
    let message = format!("the code of {from} would not mean the same in {to}; keep its ending");
    if is_fit { Ok(()) } else { Err(Refusal::new(Code::NotApplicable, message)) }
}
