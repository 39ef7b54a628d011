//! Names that a diff takes away while other code still mentions them. That code may be unchanged and untested, so no
//! later gate would notice. A plan needs none of this: the guards have checked its names.

use std::collections::BTreeMap;

use oxc_semantic::NodeId;

use crate::atoms::Programs;
use crate::python::modules::{Meaning, Variable};
use crate::report::Place;
use crate::text::{FilePath, mentions, word_ranges};
use crate::typescript::syntax::Node;
use crate::verify::change::{Change, Side};
use crate::verify::outline::Outline;
use crate::verify::review;
use crate::workspace::FileKind;

pub(super) fn doubts(change: &Change<'_>) -> Vec<String> {
    let mut found = Vec::new();
    for file in &change.files {
        let Some((old, new)) =
            file.source(Side::Before).zip(file.source(Side::After)).filter(|it| it.1.path.is_code())
        else {
            continue;
        };
        let before = names(&change.before, &old.path);
        let lost = names(&change.after, &new.path)
            .into_iter()
            .filter(|(name, _)| before.get(name).is_some_and(Option::is_none));
        found.extend(lost.filter_map(|(name, place)| Some((name, place?))));
    }
    for (old, new) in review::fates(change).into_iter().filter_map(|(old, new)| Some((old?, new))) {
        let name = &old.source[old.definition.name_range];
        if new.is_none_or(|it| {
            it.source[it.definition.name_range] != *name || it.source.path != old.source.path
        }) {
            let has_moved = new.is_some_and(|it| it.source[it.definition.name_range] == *name);
            found.extend(
                member_read(change, &old.source.path, name, has_moved).map(|it| (name.to_owned(), it)),
            );
        }
    }
    found
        .into_iter()
        .map(|(name, place)| format!("{place} still uses `{name}`, which the change takes away"))
        .collect()
}

/// Each name that a file reads, with a place where it means nothing that we know of, if there is one.
fn names(programs: &Programs, path: &FilePath) -> BTreeMap<String, Option<Place>> {
    let mut names = BTreeMap::<_, Option<Place>>::new();
    let mut note = |name: &str, place| {
        let known = names.entry(name.to_owned()).or_default();
        *known = known.take().or(place);
    };
    if path.is_python()
        && let Ok(module) = programs.python.module(path)
    {
        for read in module.scopes.occurrences().iter().filter(|it| it.role.reads()) {
            let is_unbound = !module.scopes.is_bound(read.symbol)
                && programs.python.meaning(Variable { module, id: read.symbol }) == Meaning::Unbound;
            note(module.text(read), is_unbound.then(|| module.place(read)));
        }
    } else if let Ok(module) = programs.typescript.module(path) {
        let reads =
            Node::new(module, NodeId::ROOT).descendants().filter(|it| it.is_name() && !it.is_in_type());
        reads.for_each(|it| note(it.text(), it.symbol().is_none().then(|| it.place())));
    }
    names
}

/// Where `.name` is read although nothing defines it any more. If it has only moved, where it is read from `home`.
fn member_read(change: &Change<'_>, home: &FilePath, name: &str, has_moved: bool) -> Option<Place> {
    let (snapshot, kind) = (change.after.snapshot(), FileKind::of(home)?);
    let is_passed_on = snapshot.read(home).is_ok_and(|it| mentions(it.text(), name));
    let owner = if has_moved { format!("{}.", home.stem()) } else { ".".to_owned() };
    let paths = snapshot.files_mentioning(kind, &[name]);
    let read = paths.iter().filter_map(|it| snapshot.read(it).ok()).find_map(|source| {
        let range = word_ranges(source.text(), name)
            .find(|it| source.text()[..it.start().to_usize()].ends_with(&owner))?;
        Some(Place::new(&source, range))
    });
    let defines = |path: &FilePath| {
        Outline::of(&change.after, path).definitions.iter().any(|it| it.name.rsplit('.').next() == Some(name))
    };
    read.filter(|_| if has_moved { !is_passed_on } else { !paths.iter().any(defines) })
}
