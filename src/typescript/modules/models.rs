//! The models of the libraries that a file's package depends on.

use std::sync::Arc;

use super::packages::DEPENDENCY_FIELDS;
use super::paths::{self, folder_of};
use crate::libraries::typescript::{Libraries, Words};
use crate::text::FilePath;
use crate::typescript::Program;

pub(crate) type Model = crate::libraries::Model<Words>;

impl Program {
    pub(crate) fn libraries(&self) -> &Libraries {
        self.resolutions.libraries.get_or_init(|| Libraries::of(&self.snapshot))
    }

    /// A name of a subpath that has no model of its own has that of the package's name.
    pub(crate) fn model(&self, name: &str) -> Option<&Model> {
        let (specifier, export) = name.split_once('#')?;
        let (package, subpath) = paths::split_package(specifier);
        let of_package = || self.libraries().model(&format!("{package}#{export}"));
        self.libraries().model(name).or_else(|| if subpath.is_empty() { None } else { of_package() })
    }

    /// What is said of the whole package that a specifier or a resolved name belongs to.
    pub(crate) fn package_model(&self, name: &str) -> Option<&Model> {
        self.model(&format!("{}#", name.split('#').next()?))
    }

    /// The packages with a model that the manifests above `path` depend on.
    pub(crate) fn modelled_dependencies(&self, path: &FilePath) -> Arc<[String]> {
        let folder = folder_of(path);
        self.resolutions.modelled.get(&folder, || {
            let mut names = Vec::new();
            for manifest in
                self.folders_above(&folder).filter_map(|home| self.json(&home.join("package.json")))
            {
                let listed =
                    DEPENDENCY_FIELDS.iter().filter_map(|field| manifest[field].as_object()).flatten();
                names.extend(
                    listed.map(|(name, _)| name).filter(|name| self.libraries().describes(name)).cloned(),
                );
            }
            names.sort();
            names.dedup();
            names.into()
        })
    }

    /// The [`Self::package_model`] of each of those.
    pub(crate) fn frameworks(&self, path: &FilePath) -> Vec<&Model> {
        self.modelled_dependencies(path).iter().filter_map(|package| self.package_model(package)).collect()
    }
}
