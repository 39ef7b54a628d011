//! Watches uncertain sites while the project's tests run in the shadow.
//!
//! The tests run on the project with the symbol under a name that nothing else has, and with each site as it was. A site
//! reaches the symbol if its object has only that name, and something else if it has only the old one. So no class has
//! to be recognised, and proxies, generated methods and plain objects are judged by what they really answer to.

mod python;
mod typescript;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::change::{Change, Side};
use super::gates::Session;
use super::instrument::Instrumented;
use super::settings::{Options, Settings};
use super::suites::{self, Outcome, Task};
use super::{Progress, Subject, masking, testing};
use crate::engine::file_content;
use crate::report::{Decision, Place, Refusal, Site};
use crate::text::{self, FilePath, TextRange, counted};

/// What a site has met once.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Sighting {
    Symbol,
    /// Something that has the old name, from the class of this name or else, with an empty one, as its own.
    Other(String),
    /// It has asked for another name altogether.
    Unrelated,
    /// Something that has both names, or answers to any.
    Unclear,
}

/// How a site is watched, and what it does if it is left.
#[derive(Default)]
struct Watch {
    /// The code to hand to the probe, with what goes before and after it.
    wrapping: Option<(TextRange, String, String)>,
    /// If the site gives something the old name: what [`Sighting::Other`] calls that.
    names: Option<String>,
    /// Whether the compiler ties it to the other sites with its reason, so that none can be decided alone.
    ties: bool,
}

#[derive(Default)]
pub(crate) struct Traced<'a> {
    /// The sites that the run decides, each with whether it reaches the symbol.
    pub(crate) sites: Vec<(&'a Site, bool)>,
    pub(crate) warnings: Vec<String>,
}

/// `subject` has renamed the symbol from the first of `names` to the second, and has left the sites of `step`.
pub(crate) fn trace<'a>(
    subject: Subject<'a>,
    step: &str,
    names: [&str; 2],
    options: &Options,
    progress: Progress<'_>,
) -> Result<Traced<'a>, Refusal> {
    let (change, mut traced) = (Change::new(subject), Traced::default());
    let is_open = |site: &&Site| site.step == step && site.decision == Some(Decision::Left);
    let sites: Vec<_> = subject.outcome.uncertain.iter().filter(is_open).collect();
    let (watches, files) = instrumented(&change, &sites, names[0])?;
    if watches.iter().all(|watch| watch.wrapping.is_none()) {
        traced.warnings.push(
            "the tests were not run, since none of these sites is of a kind that a run can decide".to_owned(),
        );
        return Ok(traced);
    }

    let settings = Settings::new(subject.snapshot, options, None)?;
    let session = Session::new(&change, &settings, progress);
    let (found, mut sightings) =
        (testing::suites_of(&session, &change, Side::Before)?, BTreeMap::<_, BTreeSet<_>>::new());
    traced
        .warnings
        .extend(found.is_empty().then(|| "no site was watched: the project has no tests".to_owned()));
    for suite in found {
        let suite = match suite {
            Ok(suite) => suite,
            Err(suites::Lack { reason, .. }) => {
                traced.warnings.push(format!("no site was watched: {reason}"));
                continue;
            }
        };
        progress(&format!("watching {} in {}", counted(sites.len(), "uncertain site"), suite.name));
        let task = Task { counters: Some(&files), watched_names: Some(names), ..Task::default() };
        let run = session.run(&change, Side::Before, |bench| suite.run(bench, &task))?;
        if let Some((id, test)) = run.tests.iter().find(|(_, test)| test.outcome == Outcome::Failed) {
            let (count, cause) =
                (counted(run.failures().count(), "test"), test.message.lines().next().unwrap_or_default());
            let warning =
                format!("{count} failed while sites were watched, and may have reached more: {id}: {cause}");
            traced.warnings.push(masking::secrets_of(subject.snapshot).masked(&warning));
        }
        run.sightings
            .into_iter()
            .for_each(|(number, sighting)| _ = sightings.entry(number).or_default().insert(sighting));
    }
    session.close();
    let answers = conclusions(&sites, &watches, &sightings);
    traced.sites =
        sites.into_iter().zip(answers).filter_map(|(site, answer)| Some((site, answer?))).collect();
    Ok(traced)
}

/// For each site its watch, and the files that the test runners are to see.
fn instrumented(
    change: &Change<'_>,
    sites: &[&Site],
    name: &str,
) -> Result<(Vec<Watch>, Instrumented), Refusal> {
    let (after, mut watches, mut wrappings) =
        (&change.after, Vec::new(), BTreeMap::<FilePath, Vec<_>>::new());
    for (number, site) in sites.iter().enumerate() {
        let place = match change.file_at(Side::Before, &site.place.source.path) {
            Some(file) => site.place.after(file.update),
            None => Some(site.place.clone()),
        };
        let is_intact =
            |place: &Place| place.source.path.is_code() && place.range.len() == site.place.range.len();
        let watch = place.as_ref().filter(|place| is_intact(place)).and_then(|Place { source, range }| {
            let watch = match source.is_python() {
                true => python::watch(after.python.module(&source.path).ok()?, *range, name, number),
                false => typescript::watch(after.typescript.module(&source.path).ok()?, *range, name, number),
            };
            wrappings.entry(source.path.clone()).or_default().extend(watch.wrapping.clone());
            Some(watch)
        });
        watches.push(watch.unwrap_or_default());
    }

    let mut edits = text::Change::default();
    for (path, mut own) in wrappings {
        let source = after.snapshot().read(&path)?;
        // Of two that start or end together, the longer goes around the shorter.
        own.sort_by_key(|(range, ..)| Reverse(range.len()));
        own.iter().rev().for_each(|(range, _, closer)| edits.insert(&source, range.end(), closer.as_str()));
        own.iter().for_each(|(range, opener, _)| edits.insert(&source, range.start(), opener.as_str()));
    }
    let mut files = BTreeMap::new();
    let watched = edits.apply()?;
    for source in
        change.sources(Side::After).chain(watched.files.iter().filter_map(|file| file.after.as_deref()))
    {
        files.insert(source.path.clone(), file_content(source)?);
    }
    Ok((watches, Instrumented::of_files(files.into_iter().collect())))
}

/// For each site, whether it reaches the symbol, if the run decides that.
fn conclusions(
    sites: &[&Site],
    watches: &[Watch],
    sightings: &BTreeMap<usize, BTreeSet<Sighting>>,
) -> Vec<Option<bool>> {
    let tied = sites.iter().zip(watches).filter(|(_, watch)| watch.ties);
    let tied: BTreeSet<_> = tied.map(|(site, _)| &site.reason).collect();
    // What has the old name only by a site that stays open may yet turn out to be the symbol.
    let mut in_doubt = BTreeSet::new();
    loop {
        let answer = |(number, site): (usize, &&Site)| {
            let seen = sightings.get(&number).filter(|_| !tied.contains(&site.reason))?;
            let is_other = |sighting: &Sighting| match sighting {
                Sighting::Other(holder) => !in_doubt.contains(holder),
                _ => *sighting == Sighting::Unrelated,
            };
            let is_symbol = seen.iter().all(|sighting| *sighting == Sighting::Symbol);
            (is_symbol || seen.iter().all(is_other)).then_some(is_symbol)
        };
        let answers: Vec<_> = sites.iter().enumerate().map(answer).collect();
        let open = watches.iter().zip(&answers).filter(|(_, answer)| answer.is_none());
        let now: BTreeSet<_> = open.filter_map(|(watch, _)| watch.names.as_ref()).collect();
        if now == in_doubt {
            return answers;
        }
        in_doubt = now;
    }
}
