//! Lets the copy use the project's installed packages.
//!
//! `node_modules` becomes a real folder of links. Those of a workspace lead to the copy's own packages, and tools
//! can make their cache folders in it.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::copy::{link, link_target};
use super::environment;

pub(super) const FOLDER: &str = "node_modules";
/// Where the real folder appears in its stand-in. Node looks for a package's neighbours only in a folder of that name.
const INSTALLED: &str = ".resect/node_modules";
const CACHES: [&str; 4] = [".cache", ".vite", ".vite-temp", ".tmp"];

/// Sets up the stand-in for the foreign folder at `relative`, and answers where the real one is to be mounted.
pub(super) fn lend(
    root: &Path,
    tree: &Path,
    relative: &Path,
    is_mounted: bool,
) -> io::Result<Option<PathBuf>> {
    let has_packages = relative.ends_with(FOLDER);
    let place = if has_packages { relative.join(INSTALLED) } else { relative.to_owned() };
    fs::create_dir_all(tree.join(&place))?;
    if has_packages && !is_mounted {
        fs::remove_dir(tree.join(&place))?;
        link(&root.join(relative), &tree.join(&place))?;
    } else if !is_mounted {
        environment::stand_in(&root.join(relative), &tree.join(relative))?;
    }
    if has_packages {
        mirror(root, tree, relative, Path::new(""))?;
    }
    Ok(is_mounted.then_some(place))
}

/// Fills `inner`, which is empty, `.bin` or a scope such as `@org`, in the stand-in for `packages`.
fn mirror(root: &Path, tree: &Path, packages: &Path, inner: &Path) -> io::Result<()> {
    for entry in fs::read_dir(root.join(packages).join(inner))? {
        let (entry, is_top) = (entry?, inner.as_os_str().is_empty());
        let name = entry.file_name().to_string_lossy().into_owned();
        let (own, relative) = (inner.join(&name), packages.join(inner).join(&name));
        let is_workspace = |it: &PathBuf| it.is_relative() && !it.iter().any(|it| it == FOLDER);
        if is_top && (name.starts_with('@') || name == ".bin") && entry.path().is_dir() {
            fs::create_dir(tree.join(&relative))?;
            mirror(root, tree, packages, &own)?;
        } else if is_top && entry.file_type()?.is_file() {
            // A package manager rewrites its records, and would do so through a link.
            fs::copy(entry.path(), tree.join(&relative))?;
        } else if !CACHES.contains(&name.as_str()) {
            let linked = entry.file_type()?.is_symlink().then(|| link_target(root, &relative)).flatten();
            let installed = || Path::new(if is_top { "." } else { ".." }).join(INSTALLED).join(&own);
            // In a package of a pnpm workspace, the links lead up to the root's store. One out of the project may be
            // relative, and would lead elsewhere from the place where the real folder is mounted.
            let leaves =
                |it: &PathBuf| it.is_absolute() || is_workspace(it) || it.iter().any(|it| it == ".pnpm");
            link(&linked.filter(leaves).unwrap_or_else(installed), &tree.join(&relative))?;
        }
    }
    Ok(())
}
