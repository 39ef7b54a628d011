//! The words that describe a library in any language. Each language adds words of its own.

use std::collections::BTreeMap;
use std::sync::OnceLock;

use globset::{GlobBuilder, GlobMatcher};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::text::{FilePath, fits};

/// What a decorator, a base class or a function does with what it is given. An empty one does nothing with it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(crate) struct Model<Words> {
    /// A call of what it gives back is a call of what it was given, with the same arguments and result.
    pub(crate) transparent: bool,
    /// A call of it only makes a value.
    pub(crate) pure: bool,
    /// It keeps what it sees, which is therefore in use, and whose file has to be loaded.
    pub(crate) registers: bool,
    /// It calls what it sees, with arguments of its own choice.
    pub(crate) invokes: bool,
    /// What it makes of the name of the function or class.
    pub(crate) name: Option<Naming>,
    /// What it makes of the names of the parameters.
    pub(crate) parameters: Option<Naming>,
    /// What it makes of the names of a class's fields, or of the member that it decorates.
    pub(crate) fields: Option<Naming>,
    /// The members that it calls or reads by name. `*` stands for any text.
    pub(crate) members: Vec<String>,
    /// The names of the members of what it is given become keys that the outside knows, of this kind.
    pub(crate) serialises: Option<String>,
    /// It makes values of its type argument from keys that the outside chooses, of this kind.
    pub(crate) fills: Option<String>,
    #[serde(flatten)]
    words: Words,
    #[serde(flatten)]
    pub(super) unknown: BTreeMap<String, IgnoredAny>,
}

/// How a name in the code becomes a name that others know.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Naming {
    /// What the framework calls it, such as `column`.
    pub(crate) outside: String,
    /// Whether only the project itself uses it, so that it simply follows.
    pub(crate) internal: bool,
    pub(crate) spelling: Spelling,
    /// Whether the module's name is a part of it.
    pub(crate) qualified: bool,
    /// The keyword or option that gives it explicitly. Without one it cannot be kept.
    pub(crate) pin: Option<String>,
    /// The positional argument that does the same.
    pub(crate) position: Option<usize>,
    /// The call that takes the pin, where the code has none yet.
    pub(crate) wrapper: Option<String>,
    /// It only holds for what one of these makes, and never for what one of `except` makes.
    pub(crate) of: Vec<String>,
    pub(crate) except: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Spelling {
    #[default]
    Same,
    Lower,
    Upper,
    /// `add_user` becomes `add-user`.
    Dashes,
    LowerDashes,
    /// `OrderLine` becomes `order_line`.
    Snake,
}

/// Files that the library finds by their names or places.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct FileRule {
    /// A glob, from the root.
    path: String,
    /// What the framework calls the name that it makes of the path, such as `command`.
    #[serde(default)]
    pub(crate) outside: Option<String>,
    /// The top-level names that it looks for there. `*` stands for any text.
    #[serde(default)]
    pub(crate) names: Vec<String>,
    /// A word that some file of the project has to hold for the rule to apply.
    #[serde(default)]
    pub(crate) when: Option<String>,
    /// Settings or a command give its path, so the library goes only by the `names`.
    #[serde(default)]
    pub(crate) loaded: bool,
    #[serde(skip)]
    matcher: OnceLock<Option<GlobMatcher>>,
}

impl<Words> Model<Words> {
    pub(crate) fn uses_member(&self, name: &str) -> bool {
        self.members.iter().any(|pattern| fits(pattern, name))
    }
}

/// The words of the language are read like the others.
impl<Words> std::ops::Deref for Model<Words> {
    type Target = Words;

    fn deref(&self) -> &Words {
        &self.words
    }
}

impl Spelling {
    pub(crate) fn of(self, name: &str) -> String {
        match self {
            Self::Same => name.to_owned(),
            Self::Lower => name.to_lowercase(),
            Self::Upper => name.to_uppercase(),
            Self::Dashes => name.replace('_', "-"),
            Self::LowerDashes => name.to_lowercase().replace('_', "-"),
            Self::Snake => crate::text::snake_case(name),
        }
    }
}

impl FileRule {
    pub(crate) fn covers(&self, path: &FilePath) -> bool {
        // To compile a glob costs more than most steps may, and its fixed end rules most files out.
        let end = self.path.rsplit(['*', '?', '}', ']']).next().unwrap_or_default().trim_start_matches('/');
        let compiled = || self.glob().ok().map(|glob| glob.compile_matcher());
        path.ends_with(end)
            && self.matcher.get_or_init(compiled).as_ref().is_some_and(|glob| glob.is_match(&**path))
    }

    pub(crate) fn looks_for(&self, name: &str) -> bool {
        self.names.iter().any(|pattern| fits(pattern, name))
    }

    pub(super) fn glob(&self) -> Result<globset::Glob, globset::Error> {
        GlobBuilder::new(&self.path).literal_separator(true).build()
    }
}
