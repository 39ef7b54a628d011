//! The name of a file, the same on every platform.

use std::borrow::Borrow;
use std::fmt;
use std::ops::Deref;
use std::path::Path;
use std::sync::Arc;

/// A `/`-separated path: relative to the root for a project's file, absolute for a library's.
/// The root itself is the empty path.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct FilePath(Arc<str>);

impl FilePath {
    pub(crate) fn new(path: &str) -> Self {
        Self(path.into())
    }

    /// `None` if the path is not Unicode.
    pub(crate) fn from_native(path: &Path) -> Option<Self> {
        Some(Self::spelled(path.to_str()?, std::path::MAIN_SEPARATOR))
    }

    /// From a platform that parts folders by `separator`.
    pub(crate) fn spelled(path: &str, separator: char) -> Self {
        if separator == '/' { Self::new(path) } else { Self::new(&path.replace(separator, "/")) }
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    pub(crate) fn is_in_project(&self) -> bool {
        !Path::new(self.as_str()).is_absolute()
    }

    pub(crate) fn file_name(&self) -> &str {
        self.rsplit_once('/').map_or(self.as_str(), |(_, name)| name)
    }

    pub(crate) fn stem(&self) -> &str {
        self.file_name().rsplit_once('.').map_or(self.file_name(), |(stem, _)| stem)
    }

    /// Without the dot; empty if there is none.
    pub(crate) fn extension(&self) -> &str {
        self.file_name().rsplit_once('.').map_or("", |(_, extension)| extension)
    }

    /// Whether all of the file is Python or TypeScript.
    pub(crate) fn is_code(&self) -> bool {
        (self.is_python() || self.is_typescript()) && !self.embeds_code()
    }

    pub(crate) fn embeds_code(&self) -> bool {
        matches!(self.extension(), "ipynb" | "vue" | "svelte" | "astro")
    }

    /// By its name alone, so not for a script without an ending.
    pub(crate) fn is_python(&self) -> bool {
        matches!(self.extension(), "py" | "pyi" | "ipynb" | "pyw" | "wsgi" | "asgi" | "tac" | "pyt")
            || matches!(self.file_name(), "SConstruct" | "SConscript" | "wscript")
    }

    /// JavaScript and components count too.
    pub(crate) fn is_typescript(&self) -> bool {
        let ending = self.extension();
        matches!(
            ending,
            "ts" | "tsx" | "mts" | "cts" | "js" | "jsx" | "mjs" | "cjs" | "vue" | "svelte" | "astro"
        )
    }

    /// Whether only its first line can tell its language.
    pub(crate) fn may_be_script(&self) -> bool {
        matches!(self.extension(), "" | "cgi" | "fcgi")
    }

    /// The last part of the path by which code imports it.
    pub(crate) fn module_word(&self) -> &str {
        let mut stems = self.as_str().rsplit('/').map(|it| it.split('.').next().unwrap_or(it));
        stems.find(|it| !matches!(*it, "__init__" | "index")).unwrap_or(self.stem())
    }

    /// `None` for the root.
    pub(crate) fn parent(&self) -> Option<Self> {
        (!self.is_empty()).then(|| Self::new(self.rsplit_once('/').map_or("", |(folder, _)| folder)))
    }

    pub(crate) fn join(&self, relative: &str) -> Self {
        if self.is_empty() { Self::new(relative) } else { Self::new(&format!("{self}/{relative}")) }
    }

    /// The rest of this path below `folder`.
    pub(crate) fn below(&self, folder: &str) -> Option<&str> {
        if folder.is_empty() {
            return self.is_in_project().then_some(self.as_str());
        }
        self.as_str().strip_prefix(folder)?.strip_prefix('/')
    }
}

impl Deref for FilePath {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Borrow<str> for FilePath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for FilePath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl fmt::Debug for FilePath {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_backslash_parts_folders_on_windows_alone() {
        let path = FilePath::spelled(r"C:\shop\.venv\Lib\cart.py", '\\');
        assert_eq!((path.stem(), path.below("C:/shop/.venv")), ("cart", Some("Lib/cart.py")));
        assert_eq!(path.parent(), Some(FilePath::new("C:/shop/.venv/Lib")));
        assert_eq!(FilePath::spelled(r"odd\name.py", '/').stem(), r"odd\name");
    }
}
