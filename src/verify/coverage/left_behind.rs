//! What the engine could not decide or see, and the settings and templates that still spell an old name.

use super::{Cause, Needs, USERS_GATE};
use crate::engine::documents;
use crate::report::Site;
use crate::text::{AppliedFile, FilePath, Source, TextRange};
use crate::verify::change::{Change, Side, serves_tests};
use crate::verify::review;
use crate::workspace::{FileKind, narrow_root_warning};

pub(super) fn add(change: &Change<'_>, needs: &mut Needs) {
    narrow_root_warning(change.snapshot().root()).into_iter().for_each(|it| needs.doubt(USERS_GATE, it));
    // Those of a diff tell of the parts that could not be read as text.
    change
        .outcome
        .warnings
        .iter()
        .filter(|_| change.plan.is_none())
        .for_each(|it| needs.doubt(USERS_GATE, it.clone()));
    for site in &change.outcome.uncertain {
        let found = place_after(change, site).and_then(|(path, range)| {
            let map = change.map_of(Side::After, path);
            let range = map.source.range_in_code(range)?;
            let index = map.statement_at(range)?;
            (!map.runs_on_load(index) || serves_tests(path)).then_some((map, index, range))
        });
        match found {
            Some((map, index, range)) => needs.require(Side::After, map, index, range, Cause::Site),
            None => {
                needs.doubt(USERS_GATE, format!("no test can show what {} means: {}", site.site, site.reason))
            }
        }
    }
    for (old, new) in review::fates(change).into_iter().filter_map(|(old, new)| Some((old?, new))) {
        let (path, name) = (&old.source.path, &old.source[old.definition.name_range]);
        match new {
            _ if serves_tests(path) => {}
            Some(new) if new.source[new.definition.name_range] == *name => {
                if new.source.path.as_str() != change.renames.path(path) {
                    add_mentions(change, name, &|it| documents::homes_of(it, name, path), needs);
                }
            }
            _ => add_old_name(change, path, &old.definition.name, needs),
        }
    }
    for old in change.sources(Side::Before).filter(|it| !change.after.snapshot().is_file(&it.path)) {
        add_mentions(change, old.path.module_word(), &|it| documents::paths_of(it, &old.path), needs);
    }
}

/// `qualified` is a name that `path` no longer has.
pub(super) fn add_old_name(change: &Change<'_>, path: &FilePath, qualified: &str, needs: &mut Needs) {
    let mut owners: Vec<_> = [path.module_word()].into_iter().chain(qualified.split('.')).collect();
    let name = owners.pop().unwrap_or_default();
    // A template has the object, and need not name its class. A plan has asked about those that may mean it.
    let count = |file: &Source| match FileKind::of(&file.path) {
        Some(FileKind::Template) if change.plan.is_some() => 0,
        Some(FileKind::Template) => documents::uses_of(file, name, &[name]),
        _ => documents::uses_of(file, name, &owners),
    };
    add_mentions(change, name, &count, needs);
}

/// Prose does not count, since no program reads it.
fn add_mentions(change: &Change<'_>, word: &str, count: &dyn Fn(&Source) -> usize, needs: &mut Needs) {
    let snapshot = change.after.snapshot();
    let kinds = [FileKind::Configuration, FileKind::Template, FileKind::Component, FileKind::Document];
    for (kind, path) in kinds
        .into_iter()
        .flat_map(|it| snapshot.files_mentioning(it, &[word]).into_iter().map(move |path| (it, path)))
    {
        if (kind != FileKind::Document || path.extension() == "json")
            && snapshot.read(&path).is_ok_and(|it| count(&it) > 0)
        {
            needs.doubt(
                USERS_GATE,
                format!("{path} still names `{word}`, and no run shows what reads it there"),
            );
        }
    }
}

/// `None` if the change has moved or deleted it.
fn place_after<'c>(
    change: &'c Change<'_>,
    Site { place, .. }: &'c Site,
) -> Option<(&'c FilePath, TextRange)> {
    let Some(file) = change.file_at(Side::Before, &place.source.path) else {
        return Some((&place.source.path, place.range));
    };
    let (old, new) = (file.source(Side::Before)?, file.source(Side::After)?);
    (old.text() == place.source.text()).then_some(())?;
    let range = match AppliedFile::of(file.update).follow(place.range.start()) {
        Ok(start) => TextRange::at(start, 1.into()),
        Err(replacement) => Some(new.trimmed(replacement)).filter(|it| !it.is_empty())?,
    };
    Some((&new.path, range))
}
