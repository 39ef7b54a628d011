//! Gives each file one name: no `..`, no links, and absolute unless the project may edit it.

use std::io;
use std::path::{Component, Path, PathBuf};

use super::rules::{self, ENVIRONMENT_MARKERS};
use crate::text::FilePath;

pub(crate) trait RealPath {
    /// Without links. On Windows `canonicalize` would give a `\\?\` path, which takes no `/` and which tools reject.
    fn real(&self) -> io::Result<PathBuf>;
}

impl RealPath for Path {
    fn real(&self) -> io::Result<PathBuf> {
        dunce::canonicalize(self)
    }
}

/// `None` if the path leaves the root. Does not look at the disk.
pub(super) fn normalised(root: &Path, spelled: &str) -> Option<FilePath> {
    let mut parts = Vec::new();
    for component in Path::new(spelled).strip_prefix(root).unwrap_or(Path::new(spelled)).components() {
        match component {
            Component::Normal(part) => parts.push(part.to_str()?),
            Component::CurDir => {}
            Component::ParentDir => drop(parts.pop()?),
            Component::RootDir | Component::Prefix(_) => return None,
        }
    }
    Some(FilePath::new(&parts.join("/")))
}

/// The true name of `path`, which need not exist.
pub(super) fn real(root: &Path, path: &FilePath) -> FilePath {
    match path.parent().filter(|_| path.is_in_project()) {
        Some(folder) => real_in(root, &real(root, &folder), path.file_name()),
        None => path.clone(),
    }
}

/// The true name of `name` in a folder whose true name is known.
pub(super) fn real_in(root: &Path, folder: &FilePath, name: &str) -> FilePath {
    let path = folder.join(name);
    let native = root.join(path.as_str());
    let absolute = |native: &Path| FilePath::spelled(&native.to_string_lossy(), std::path::MAIN_SEPARATOR);
    if !path.is_in_project() || rules::is_foreign(name) {
        return absolute(&native);
    }
    match native.symlink_metadata() {
        Ok(metadata) if metadata.is_symlink() => match native.real() {
            Ok(target) => match target.strip_prefix(root).ok().and_then(FilePath::from_native) {
                Some(inside) => real(root, &inside),
                None => absolute(&target),
            },
            // Writing through a dangling link could create a file anywhere.
            Err(_) => absolute(&native),
        },
        Ok(metadata)
            if metadata.is_dir() && ENVIRONMENT_MARKERS.iter().any(|it| native.join(it).exists()) =>
        {
            absolute(&native)
        }
        _ => path,
    }
}

/// Whether the folder is also found with the case of its name turned round.
pub(super) fn ignores_case(folder: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let mut others = [name.to_uppercase(), name.to_lowercase()].into_iter().filter(|it| *it != name);
    others.next().is_none_or(|it| folder.with_file_name(it).exists())
}

/// Whether the name on the disk differs from that in `native` by case alone.
pub(super) fn has_other_case(native: &Path) -> bool {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    native.real().is_ok_and(|real| {
        name(&real) != name(native) && name(&real).to_lowercase() == name(native).to_lowercase()
    })
}

#[cfg(all(test, windows))]
mod tests {
    use super::*;

    #[test]
    fn windows_paths_with_a_drive_or_backslashes_name_the_same_file() {
        let named = |spelled| normalised(Path::new(r"C:\shop"), spelled);
        for spelled in
            [r"src\cart.py", r"c:\shop\src\cart.py", "C:/shop/src/cart.py", r".\lib\..\src/cart.py"]
        {
            assert_eq!(named(spelled), Some(FilePath::new("src/cart.py")), "{spelled}");
        }
        for spelled in [r"D:\shop\cart.py", "C:cart.py", r"\cart.py", r"..\cart.py", r"\\server\shop\cart.py"]
        {
            assert_eq!(named(spelled), None, "{spelled}");
        }
    }
}
