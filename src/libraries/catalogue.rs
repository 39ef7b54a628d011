//! Finds the model of a name: among the project's own, then in the built-in file of its package.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{FileRule, Model};
use crate::report::Refusal;
use crate::text::{HOLE, fits};
use crate::workspace::{SettingsReader, Snapshot, faulty_settings, own_settings};

/// The words that one language adds to a [`Model`].
pub(crate) trait Vocabulary: Default + DeserializeOwned + Send + Sync + 'static {
    /// The key of a project's own models, under `libraries` in its settings.
    const LANGUAGE: &'static str;

    fn built_in() -> &'static [BuiltIn<Self>];

    /// The package that a resolved name belongs to.
    fn package_of(name: &str) -> &str;
}

/// The models that hold for one project. To make it looks at the settings, so a program keeps one.
pub(crate) struct Libraries<Words>(Result<Arc<Package<Words>>, Refusal>);

/// The file of some packages. It is parsed when a name of theirs is first asked for.
pub(crate) struct BuiltIn<Words> {
    packages: &'static [&'static str],
    text: &'static str,
    parsed: OnceLock<Package<Words>>,
}

#[derive(Default)]
struct Package<Words> {
    models: Vec<Model<Words>>,
    by_name: FxHashMap<String, usize>,
    /// The keys that hold `*`, the longest first.
    by_pattern: Vec<(String, usize)>,
    files: Vec<FileRule>,
}

/// A key is a resolved name, in which `{a,b}` stands for either and `*` for any text.
#[derive(Deserialize)]
#[serde(bound = "Words: Vocabulary")]
struct Written<Words> {
    #[serde(default)]
    files: Vec<FileRule>,
    #[serde(flatten)]
    models: BTreeMap<String, Model<Words>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stored {
    libraries: toml::Table,
}

impl<Words: Vocabulary> Libraries<Words> {
    pub(crate) fn of(snapshot: &Snapshot) -> Self {
        snapshot.settings(Self::read)
    }

    pub(crate) fn read(reader: &SettingsReader) -> Self {
        Self(own_settings::<Stored>(reader).and_then(|(mut stored, file)| {
            let own =
                stored.libraries.remove(Words::LANGUAGE).map_or_else(|| Ok(Package::default()), Package::new);
            own.map(Arc::new).map_err(|fault| faulty_settings(file, &format!("under `libraries`, {fault}")))
        }))
    }

    pub(crate) fn model(&self, name: &str) -> Option<&Model<Words>> {
        self.packages(Words::package_of(name))
            .find_map(|package| package.exact(name).or_else(|| package.fitting(name)))
    }

    /// The model of the first of `names` that has one. A key without `*` goes before all that have one.
    pub(crate) fn first_model(&self, names: &[String]) -> Option<&Model<Words>> {
        self.packages(Words::package_of(names.first()?)).find_map(|package| {
            let exact = names.iter().find_map(|name| package.exact(name));
            exact.or_else(|| package.fitting(names.first()?))
        })
    }

    /// Whether any model may be found for a name of the package. It parses nothing.
    pub(crate) fn describes(&self, package: &str) -> bool {
        let own = self
            .own()
            .into_iter()
            .flat_map(|own| own.by_name.keys().chain(own.by_pattern.iter().map(|(key, _)| key)));
        Words::built_in().iter().any(|file| file.packages.contains(&package))
            || own.map(|key| Words::package_of(key)).any(|described| described == package)
    }

    /// The project's own rules, and those of the packages that it `uses`.
    pub(crate) fn file_rules(&self, uses: impl Fn(&str) -> bool) -> impl Iterator<Item = &FileRule> {
        let with_rules = Words::built_in().iter().filter(|file| file.text.contains("[[files]]"));
        let used = with_rules.filter(move |file| file.packages.iter().any(|package| uses(package)));
        self.own().into_iter().chain(used.map(BuiltIn::package)).flat_map(|package| &package.files)
    }

    pub(super) fn require_valid(&self) -> Result<(), Refusal> {
        self.0.as_ref().map(drop).map_err(Clone::clone)
    }

    fn own(&self) -> Option<&Package<Words>> {
        self.0.as_deref().ok()
    }

    fn packages(&self, package: &str) -> impl Iterator<Item = &Package<Words>> + use<'_, Words> {
        let file = Words::built_in().iter().find(|file| file.packages.contains(&package));
        self.own().into_iter().chain(file.map(BuiltIn::package))
    }
}

impl<Words> Clone for Libraries<Words> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<Words: Vocabulary> BuiltIn<Words> {
    pub(super) const fn new(packages: &'static [&'static str], text: &'static str) -> Self {
        Self { packages, text, parsed: OnceLock::new() }
    }

    fn package(&self) -> &Package<Words> {
        self.parsed.get_or_init(|| {
            let written = toml::from_str(self.text).map_err(|error| error.to_string());
            let package = written.and_then(|table| Package::new(toml::Value::Table(table)));
            package.unwrap_or_else(|fault| panic!("the model of {} is faulty: {fault}", self.packages[0]))
        })
    }

    /// The keys that no lookup would find, since they are of another package.
    #[cfg(test)]
    pub(super) fn strays(&self) -> Vec<&str> {
        let package = self.package();
        let keys = package.by_name.keys().chain(package.by_pattern.iter().map(|(key, _)| key));
        keys.map(String::as_str).filter(|key| !self.packages.contains(&Words::package_of(key))).collect()
    }
}

impl<Words: Vocabulary> Package<Words> {
    fn new(table: toml::Value) -> Result<Self, String> {
        let Written { files, models } =
            table.try_into().map_err(|error: toml::de::Error| error.message().to_owned())?;
        files.iter().try_for_each(|rule| rule.glob().map(drop)).map_err(|error| error.to_string())?;
        let mut package = Self { files, ..Self::default() };
        for (index, (key, model)) in models.into_iter().enumerate() {
            if let Some(word) = model.unknown.keys().next() {
                return Err(format!("`{key}` has the unknown key `{word}`"));
            }
            for name in alternatives(&key) {
                if name.contains(HOLE) {
                    package.by_pattern.push((name, index));
                } else if package.by_name.insert(name.clone(), index).is_some() {
                    return Err(format!("`{name}` is described twice"));
                }
            }
            package.models.push(model);
        }
        package.by_pattern.sort_by_key(|(pattern, _)| std::cmp::Reverse(pattern.len()));
        Ok(package)
    }

    fn exact(&self, name: &str) -> Option<&Model<Words>> {
        self.models.get(*self.by_name.get(name)?)
    }

    fn fitting(&self, name: &str) -> Option<&Model<Words>> {
        self.models.get(self.by_pattern.iter().find(|(pattern, _)| fits(pattern, name))?.1)
    }
}

/// `a.b` and `a.c` for `a.{b,c}`.
pub(super) fn alternatives(key: &str) -> Vec<String> {
    let parts = key.split_once('{').and_then(|(start, rest)| Some((start, rest.split_once('}')?)));
    let Some((start, (choices, end))) = parts else { return vec![key.to_owned()] };
    choices.split(',').flat_map(|choice| alternatives(&format!("{start}{}{end}", choice.trim()))).collect()
}
