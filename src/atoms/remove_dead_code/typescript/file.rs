//! `whole_file`: a module is dead if nothing imports it, names it or finds it by its place.

use crate::atoms::remove_dead_code::{kept_file, naming_file};
use crate::atoms::typescript::Context;
use crate::report::{Code, Place, Refusal};
use crate::text::{FilePath, TextRange};
use crate::typescript::Module;
use crate::typescript::frameworks::files;
use crate::typescript::libraries::Observer;
use crate::typescript::modules::{computed, is_test_file};
use crate::typescript::scopes::ScopeKind;

pub(super) fn remove<'p>(cx: &mut Context<'p>, module: &'p Module) -> Result<(), Refusal> {
    let (program, path, start) = (cx.program, module.path(), module.place(TextRange::default()));
    if let Some(user) =
        program.requesters(std::slice::from_ref(path))?.iter().find(|user| user.module != module)
    {
        return Err(kept_file(
            path,
            Code::StillUsed,
            "it is imported here",
            user.module.place(user.request.range),
        ));
    }
    require_unpublished(cx, module)?;
    let mut doubts = loaders(cx, module)?;
    doubts.extend(
        Observer::first_decorator_in(program, module)
            .map(|observer| (observer.place(), observer.reason("the file that it is in"))),
    );
    doubts.extend(program.first_effect(module).map(|effect| {
        (module.place(effect), "this has an effect, for which something may run the file".to_owned())
    }));
    let folder = path.parent().unwrap_or_default();
    let is_imported = |other: &FilePath| {
        other.parent().as_ref() == Some(&folder)
            && other.is_typescript()
            && !program.requesting_files(std::slice::from_ref(other), |_, _| true).is_empty()
    };
    if doubts.is_empty()
        && (program.exports_for_a_tool(module)
            || path.stem() == "index"
            || !program.snapshot.files_below(&folder).iter().any(is_imported))
    {
        doubts.push((start, "a tool or a framework may find this file by its name or its place".to_owned()));
    }
    for (place, reason) in doubts {
        if cx.ask(place.clone(), &reason) {
            return Err(kept_file(path, Code::StillUsed, &reason, place));
        }
    }
    cx.draft.change.delete_file(&module.source);
    Ok(())
}

/// Refuses a file that has to be where it is.
pub(in crate::atoms) fn require_unpublished(cx: &Context<'_>, module: &Module) -> Result<(), Refusal> {
    let (program, path) = (cx.program, module.path());
    let adds_to_others = module
        .scopes
        .scopes()
        .any(|(_, scope)| matches!(scope.kind, ScopeKind::Global | ScopeKind::AmbientModule(_)));
    let reason = match () {
        () if program.is_entry_point(path) => "its package publishes it",
        () if is_test_file(path) || path.contains("__mocks__/") => "a test runner finds it",
        () if files::conventions(program, path)
            .iter()
            .any(|convention| !convention.rule.names.is_empty()) =>
        {
            "a framework finds it by its place"
        }
        () if adds_to_others || module.is_declaration_file() || program.is_script(module) => {
            "other files see what it declares without an import"
        }
        () if program.twin_of(path).is_some() || !program.variants_of(path).is_empty() => {
            "other files stand in for it"
        }
        () => return Ok(()),
    };
    kept_file(path, Code::NameIsBehavior, reason, module.place(TextRange::default())).unless_accepted()
}

/// The places that may load the module without a specifier that leads to it, each with the reason.
pub(in crate::atoms) fn loaders<'p>(
    cx: &Context<'p>,
    module: &'p Module,
) -> Result<Vec<(Place, String)>, Refusal> {
    let (program, path) = (cx.program, module.path());
    let mut places = naming_file(program, path)?;
    let is_request = |place: &Place| {
        let other =
            place.source.path.is_typescript().then(|| program.module(&place.source.path).ok()).flatten();
        other.is_some_and(|other| {
            other.scopes.links.requests.iter().any(|request| request.range.contains_range(place.range))
        })
    };
    places.retain(|place| !is_request(place));
    for other in program.modules_mentioning(&[path.module_word()])? {
        let mut requests = other
            .scopes
            .links
            .requests
            .iter()
            .filter(|request| request.specifier.contains(path.module_word()));
        places.extend(
            requests
                .find(|request| program.is_mystery(other.path(), &request.specifier))
                .map(|request| other.place(request.range)),
        );
    }
    let computing =
        program.modules_for(&program.files_mentioning(&["import", "require"]), |_| false)?.into_iter();
    places.extend(
        computing
            .filter(|&other| other != module && computed::may_load(other, &[path]))
            .map(|other| other.place(TextRange::default())),
    );
    Ok(places.into_iter().map(|place| (place, format!("this may load {path}"))).collect())
}
