//! The folders of the project that may be on the import path, and what packaging settings add to them.

use std::sync::{Arc, OnceLock};

use dashmap::DashMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::environment::{Distribution, PACKAGING_FILES};
use super::locate::without_repeats;
use crate::python::Program;
use crate::text::FilePath;

#[derive(Default)]
pub(super) struct Roots {
    /// By folder: those in it and above it, innermost first.
    distributions: DashMap<FilePath, Arc<[Arc<Distribution>]>, FxBuildHasher>,
    /// For each top-level module and package anywhere in the project, the folders that hold one.
    holders: OnceLock<FxHashMap<String, Vec<FilePath>>>,
    shared_namespaces: DashMap<String, bool, FxBuildHasher>,
}

impl Program {
    /// Whether packaging settings give the folder another name as a package.
    pub(crate) fn is_mounted(&self, folder: &FilePath) -> bool {
        self.distributions(folder).iter().flat_map(|it| &it.mounts).any(|it| it.folder == *folder)
    }

    /// The folders that are likely on the import path when `importer` runs, likeliest first.
    pub(super) fn search_path(&self, importer: &FilePath) -> Vec<FilePath> {
        let own = self.import_root(importer);
        let mut roots = vec![own.clone()];
        roots.extend(self.environment().roots.iter().cloned());
        for folder in std::iter::successors(Some(own), FilePath::parent) {
            if folder.is_empty() || self.init_file(&folder).is_none() {
                let sources = folder.join("src");
                let has_sources = self.snapshot.is_folder(&sources);
                roots.extend([Some(folder), has_sources.then_some(sources)].into_iter().flatten());
            }
        }
        without_repeats(roots)
    }

    /// The roots above `path` that its own packaging settings state, short of the project's root.
    pub(crate) fn member_roots(&self, path: &FilePath) -> Vec<FilePath> {
        let distributions = self.distributions(&path.parent().unwrap_or_default());
        let roots = distributions.first().into_iter().flat_map(|it| &it.roots);
        let is_above = |root: &&FilePath| !root.is_empty() && path.below(root).is_some();
        roots.filter(is_above).filter(|root| self.init_file(root).is_none()).cloned().collect()
    }

    /// The folder of the package that is looked for at `path`, if packaging settings map it or one inside it.
    pub(super) fn mounted_at(&self, path: &FilePath) -> Option<FilePath> {
        let distributions = self.distributions(&path.parent()?);
        let mut mounts = distributions.iter().flat_map(|it| &it.mounts);
        let exact = mounts.clone().find(|it| it.point == *path).map(|it| it.folder.clone());
        exact.or_else(|| mounts.any(|it| it.point.below(path).is_some()).then(|| path.clone()))
    }

    /// Where the file would be if the folders of its packages had their names, should that be elsewhere.
    pub(super) fn unmounted(&self, path: &FilePath) -> Option<FilePath> {
        let distributions = self.distributions(&path.parent()?);
        let mut mounts: Vec<_> = distributions.iter().flat_map(|it| &it.mounts).collect();
        mounts.sort_by_key(|it| it.folder.len());
        let mut place = path.clone();
        while let Some(index) = mounts.iter().rposition(|it| place.below(&it.folder).is_some()) {
            let mount = mounts.remove(index);
            place = mount.point.join(place.below(&mount.folder)?);
        }
        (place != *path).then_some(place)
    }

    /// The import root of a place that [`Self::unmounted`] gave.
    pub(super) fn mount_root(&self, place: &FilePath) -> FilePath {
        let mut folders = std::iter::successors(place.parent(), FilePath::parent);
        let is_root = |folder: &FilePath| {
            PACKAGING_FILES.iter().any(|it| self.snapshot.is_file(&folder.join(it)))
                || self.distributions(folder).iter().any(|it| it.roots.contains(folder))
        };
        folders.find(is_root).unwrap_or_default()
    }

    /// Whether the settings that govern `root` say that they install its top-level module `name`.
    pub(super) fn installs(&self, root: &FilePath, name: &str) -> bool {
        self.distributions(root)
            .first()
            .is_some_and(|it| it.roots.contains(root) && it.names.iter().any(|it| it == name))
    }

    /// Whether settings that cannot be read in full may give the file any name.
    pub(super) fn may_have_any_name(&self, path: &FilePath) -> bool {
        self.distributions(&path.parent().unwrap_or_default()).iter().any(|it| it.is_open)
    }

    /// Whether the folders of this name are portions of one package. Those of separate programs have modules
    /// of the same name.
    pub(super) fn is_shared_namespace(&self, name: &str) -> bool {
        let memo = &self.resolutions.roots.shared_namespaces;
        if let Some(known) = memo.get(name) {
            return *known;
        }
        let mut seen = FxHashSet::default();
        let is_shared = self.holders(name).iter().map(|root| root.join(name)).all(|portion| {
            let files = self.snapshot.files_below(&portion);
            let mut modules = files.iter().filter(|it| it.is_python()).filter_map(|it| it.below(&portion));
            modules.all(|it| seen.insert(it.to_owned()))
        });
        memo.insert(name.to_owned(), is_shared);
        is_shared
    }

    /// The folders anywhere in the project that hold a top-level module or package of this name.
    pub(super) fn holders(&self, name: &str) -> &[FilePath] {
        self.resolutions
            .roots
            .holders
            .get_or_init(|| self.find_holders())
            .get(name)
            .map_or(&[], Vec::as_slice)
    }

    fn find_holders(&self) -> FxHashMap<String, Vec<FilePath>> {
        fn folder_of(path: &str) -> (&str, &str) {
            path.rsplit_once('/').unwrap_or(("", path))
        }
        let mut files = self.snapshot.files_below(&FilePath::default());
        let homes = files.iter().filter(|it| PACKAGING_FILES.contains(&it.file_name()));
        let homes = without_repeats(homes.filter_map(FilePath::parent).collect());
        let distributions: Vec<_> =
            homes.iter().filter_map(|it| self.distributions(it).first().cloned()).collect();
        files.retain(|path| path.is_python());

        let is_init = |path: &&FilePath| path.stem() == "__init__";
        let packages: FxHashSet<_> = files.iter().filter(is_init).map(|path| folder_of(path).0).collect();
        let modules = files.iter().filter(|path| !is_init(path)).map(|path| (folder_of(path).0, path.stem()));
        let mut tops: Vec<_> = modules.chain(packages.iter().map(|package| folder_of(package))).collect();
        // Below `src`, or the root of a member, a folder is a package even without an `__init__`.
        tops.extend(files.iter().filter_map(|path| {
            let end = path.find("/src/")? + "/src".len();
            Some((&path[..end], path[end + 1..].split_once('/')?.0))
        }));
        for root in distributions.iter().flat_map(|it| &it.roots).filter(|it| !it.is_empty()) {
            let prefix = root.join("");
            let inside =
                files[files.partition_point(|it| *it < prefix)..].iter().map_while(|it| it.below(root));
            tops.extend(inside.filter_map(|rest| Some((root.as_str(), rest.split_once('/')?.0))));
        }
        tops.retain(|(folder, _)| folder.is_empty() || !packages.contains(folder));
        let points = distributions.iter().flat_map(|it| &it.mounts).map(|it| &it.point);
        let mounted: Vec<_> = points.map(|point| (self.mount_root(point), point)).collect();
        tops.extend(
            mounted
                .iter()
                .filter_map(|(root, point)| Some((root.as_str(), point.below(root)?.split('/').next()?))),
        );
        tops.sort_unstable();
        tops.dedup();
        let mut holders: FxHashMap<String, Vec<FilePath>> = FxHashMap::default();
        for (folder, name) in tops {
            holders.entry(name.to_owned()).or_default().push(FilePath::new(folder));
        }
        holders
    }

    /// Whether the file is part of a package that others may install.
    pub(crate) fn is_distributed(&self, path: &FilePath) -> bool {
        self.distributions(&path.parent().unwrap_or_default())
            .iter()
            .any(|distribution| distribution.is_built)
    }

    fn distributions(&self, folder: &FilePath) -> Arc<[Arc<Distribution>]> {
        let memo = &self.resolutions.roots.distributions;
        if !folder.is_in_project() {
            return Arc::default();
        } else if let Some(known) = memo.get(folder) {
            return known.clone();
        }
        let outer = folder.parent().map(|it| self.distributions(&it)).unwrap_or_default();
        let all = match Distribution::read(&self.snapshot, folder) {
            Some(own) => std::iter::once(Arc::new(own)).chain(outer.iter().cloned()).collect(),
            None => outer,
        };
        memo.insert(folder.clone(), all.clone());
        all
    }
}
