//! Builds a changed package anew where others use its build, so that they are checked against the change.

use std::cell::{OnceCell, RefCell};
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use super::change::{Change, Side, holds_tests};
use super::gates::Session;
use super::instrument::Instrumented;
use super::packages::{self, Package};
use super::shadow::Overlay;
use super::tools::Bench;
use crate::report::Refusal;
use crate::text::FilePath;
use crate::typescript::modules::leaves;

#[derive(Default)]
pub(super) struct Builds {
    /// Each after those that it depends on.
    wanted: OnceCell<Vec<Build>>,
    /// What they have made, by the digest of the files that they were made from.
    made: RefCell<BTreeMap<u128, Overlay>>,
}

struct Build {
    package: Package,
    /// The files that its manifest offers, and that git ignores.
    entries: Vec<FilePath>,
}

impl Builds {
    pub(super) fn added_to(&self, mut overlay: Overlay, session: &Session<'_>) -> Result<Overlay, Refusal> {
        let (wanted, bench) = (self.wanted.get_or_init(|| wanted(session.change)), session.bench()?);
        if wanted.is_empty() {
            return Ok(overlay);
        }
        let (shadow, mut made) = (&bench.runner.shadow, self.made.borrow_mut());
        let digest = shadow.digest(&overlay);
        if let Entry::Vacant(unbuilt) = made.entry(digest) {
            shadow.show(&overlay)?;
            let mut outputs = Overlay::new();
            for build in wanted {
                let Some(job) = build.package.job(bench.programs, "build") else { continue };
                (session.progress)(&format!("building {}", build.package.folder.join("package.json")));
                bench.runner.run(&job)?;
                outputs.extend(build.outputs(bench));
            }
            unbuilt.insert(outputs);
        }
        overlay.extend(made[&digest].clone());
        Ok(overlay)
    }

    /// What the builds make of the files with counters, so that a test of a package's user counts too.
    pub(super) fn add_counted(
        &self,
        session: &Session<'_>,
        counters: &mut Instrumented,
    ) -> Result<(), Refusal> {
        let mut wanted = self.wanted.get_or_init(|| wanted(session.change)).iter();
        if wanted.any(|build| counters.files.iter().any(|it| it.0.below(&build.package.folder).is_some())) {
            let mut sources = session.change.overlay(Side::After)?;
            sources
                .extend(counters.files.iter().map(|(path, content)| (path.clone(), Some(content.clone()))));
            let built = self
                .added_to(sources.clone(), session)?
                .into_iter()
                .filter(|it| !sources.contains_key(&it.0));
            counters.files.extend(built.filter_map(|(path, content)| Some((path, content?))));
        }
        Ok(())
    }

    /// To be asked right after the tests, whose script may have built it.
    pub(super) fn stale(&self, bench: &Bench<'_>) -> Option<String> {
        let mut wanted = self.wanted.get()?.iter();
        let build =
            wanted.find(|build| build.entries.iter().all(|it| bench.runner.shadow.is_untouched(it)))?;
        Some(format!(
            "other code uses {}, which is built from the changed files, and was not built again",
            build.entries[0]
        ))
    }
}

impl Build {
    /// The files in the folders of its entries that the build has written.
    fn outputs(&self, bench: &Bench<'_>) -> Overlay {
        let (shadow, folder) = (&bench.runner.shadow, &self.package.folder);
        let tops: BTreeSet<_> =
            self.entries.iter().filter_map(|it| it.below(folder)?.split('/').next()).collect();
        let walks = tops.iter().map(|it| {
            ignore::WalkBuilder::new(shadow.tree.join(folder.join(it).as_str()))
                .standard_filters(false)
                .build()
        });
        let files = walks.flatten().flatten().filter_map(|file| {
            let path = FilePath::from_native(file.path().strip_prefix(&shadow.tree).ok()?)
                .filter(|it| !shadow.is_untouched(it))?;
            Some((path, Some(fs::read(file.path()).ok()?)))
        });
        files.collect()
    }
}

fn wanted(change: &Change<'_>) -> Vec<Build> {
    if change.paths().all(|it| it.is_python() || holds_tests(it)) {
        return Vec::new();
    }
    let snapshot = change.snapshot();
    let build = |package: Package| {
        let mut spelled = Vec::new();
        ["exports", "main", "module", "types"]
            .iter()
            .for_each(|it| leaves(&package.manifest[it], None, &mut spelled));
        let entries = spelled.iter().map(|it| package.folder.join(it.trim_start_matches("./")));
        let entries: Vec<_> = entries
            .filter(|it| {
                snapshot.is_file(it)
                    && snapshot.files_below(&it.parent().unwrap_or_default()).binary_search(it).is_err()
            })
            .collect();
        let is_used = |path: &FilePath| holds_tests(path) || path.below(&package.folder).is_none();
        (!entries.is_empty() && package.importers(&change.before).iter().any(is_used))
            .then_some(Build { package, entries })
    };
    let (mut waiting, mut ordered): (Vec<_>, _) =
        (packages::affected(change).into_iter().filter_map(build).collect(), Vec::new());
    while !waiting.is_empty() {
        let is_ready = |build: &Build| {
            waiting.iter().all(|it: &Build| {
                !it.package.manifest["name"].as_str().is_some_and(|it| build.package.depends_on(it))
            })
        };
        ordered.push(waiting.remove(waiting.iter().position(is_ready).unwrap_or(0)));
    }
    ordered
}
