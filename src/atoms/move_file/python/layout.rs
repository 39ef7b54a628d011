//! The project with the files in their new places and their text unchanged, and what modules are called there.

use crate::atoms::move_file::Relocation;
use crate::python::imports::{self, Address};
use crate::python::modules::ModuleRef;
use crate::python::{Module, Program, require_python};
use crate::report::{Code, Place, Refusal};
use crate::text::{Change, FilePath};
use crate::workspace::FileKind;

pub(super) struct Layout<'p> {
    pub(super) before: &'p Program,
    pub(super) after: Program,
    pub(super) relocation: Relocation,
    /// The files that move, by their old paths.
    pub(super) files: Vec<FilePath>,
    /// The module or package that moves, as a path without extension or `__init__`.
    pub(super) old: FilePath,
    pub(super) new: FilePath,
}

impl<'p> Layout<'p> {
    /// Puts the moves into `change`, with the `__init__.py` files that they call for.
    pub(super) fn new(
        before: &'p Program,
        relocation: &Relocation,
        change: &mut Change,
    ) -> Result<Self, Refusal> {
        let (snapshot, Relocation { from, to, is_folder }) = (&before.snapshot, relocation);
        let files =
            if *is_folder { files_of_folder(before, from)? } else { files_of_module(before, from, to)? };
        let (old, new) =
            if *is_folder { (from.clone(), to.clone()) } else { (module_path(from), module_path(to)) };
        let mut arrivals = Vec::new();
        for path in &files {
            let destination = destination(relocation, path).unwrap_or_else(|| path.clone());
            if snapshot.is_file(&destination) {
                return Err(Refusal::new(
                    Code::FileExists,
                    format!("{destination} exists already; choose another path"),
                ));
            }
            change.move_file(&snapshot.read_opaque(path)?, destination.clone());
            arrivals.push(destination);
        }
        let stays_package = !is_folder
            && from.file_name() == "__init__.py"
            && (to.below(&old).is_some() || snapshot.files_below(&old).len() > files.len());
        if stays_package {
            let message = format!("{from} makes {old} a package; move the folder, or move its symbols out");
            return Err(Refusal::new(Code::NotApplicable, message));
        }
        let example = if *is_folder { from.join("__init__.py") } else { from.clone() };
        let inits = imports::missing_inits(before, to, &example);
        let is_wanted = !inits.is_empty() && (*is_folder || !is_script(before, from));
        for init in inits.into_iter().filter(|it| is_wanted && !arrivals.contains(it)) {
            change.create_file(init);
        }
        let after = before.after(&imports::Importer::preview(change)?);
        Ok(Self { before, after, relocation: relocation.clone(), files, old, new })
    }

    /// Where the file or folder `path` is afterwards.
    pub(super) fn path(&self, path: &FilePath) -> FilePath {
        destination(&self.relocation, path).unwrap_or_else(|| path.clone())
    }

    /// Whether only the last name changes.
    pub(super) fn keeps_package(&self) -> bool {
        self.old.parent() == self.new.parent()
    }

    /// Whether `module` is the one that moves, rather than something inside it.
    pub(super) fn is_subject(&self, module: &ModuleRef) -> bool {
        file_of(module).is_some_and(|file| module_path(&file) == self.old && self.path(&file) != file)
    }

    /// Refuses if it cannot be told whether `module` is the one that moves.
    pub(super) fn require_unambiguous(&self, module: &ModuleRef, place: Place) -> Result<(), Refusal> {
        match module {
            ModuleRef::OneOf(candidates)
                if candidates.iter().filter_map(file_of).any(|it| self.path(&it) != it) =>
            {
                let message = "several folders of the project provide this module, so it may or may not be the one that moves; name the import roots in the project's settings";
                Err(Refusal::new(Code::AmbiguousSymbol, message).at(place))
            }
            _ => Ok(()),
        }
    }

    /// What `importer` has to write afterwards for the module that it names `address` now.
    pub(super) fn address(&self, importer: &FilePath, address: &Address) -> Result<Address, Refusal> {
        let (was, is) = (importer, self.path(importer));
        let found = address.resolve(self.before, was);
        let Some(file) = file_of(&found).or_else(|| unread_file(was, address)) else {
            return Ok(address.clone());
        };
        let target = self.path(&file);
        if address.level > 0 {
            let is_same =
                unread_file(&is, address).is_some_and(|it| module_path(&it) == module_path(&target));
            return if is_same && (*was == is || Address::reaches_package(&self.after, &is, address.level)) {
                Ok(address.clone())
            } else {
                Address::of_file(&self.after, &target, &is, true)
            };
        }
        // Packaging settings may give a folder another name.
        if !format!("/{}", module_path(&file)).ends_with(&format!("/{}", address.dotted.replace('.', "/"))) {
            return if target == file {
                Ok(address.clone())
            } else {
                Address::of_file(&self.after, &target, &is, false)
            };
        }
        // The folder that the import shows to be on the import path stays on it.
        let root =
            std::iter::successors(Some(module_path(&file)), FilePath::parent).nth(address.parts().count());
        let Some(root) = root.map(|it| self.path(&it)) else { return Ok(address.clone()) };
        let members = self.before.member_roots(&target);
        let is_stated = |folder: &FilePath| {
            folder.file_name() == "src"
                || self.before.environment().roots.contains(folder)
                || members.contains(folder)
        };
        let is_on_path = root.is_empty()
            || is_stated(&root)
            || *was == is
            || is.below(&root).is_some()
            || was.below(&root).is_none();
        let new = module_path(&target);
        let mut between = std::iter::successors(new.parent(), FilePath::parent).take_while(|it| *it != root);
        match new.below(&root).filter(|_| is_on_path && (target == file || !between.any(|it| is_stated(&it))))
        {
            Some(rest) if rest.split('/').all(imports::is_module_name) => {
                Ok(Address::parse(&rest.replace('/', ".")))
            }
            _ => Address::of_file(&self.after, &target, &is, false),
        }
    }

    /// The dotted name that the module has now for the project as a whole.
    pub(super) fn old_name(&self) -> Option<String> {
        let file = if self.relocation.is_folder {
            self.old.join("__init__.py")
        } else {
            self.relocation.from.clone()
        };
        self.before.module_name(&file, &FilePath::new("_.py"))
    }

    pub(super) fn new_name(&self) -> Option<String> {
        let file =
            if self.relocation.is_folder { self.new.join("__init__.py") } else { self.relocation.to.clone() };
        self.after.module_name(&file, &FilePath::new("_.py"))
    }

    /// Those of the files that are Python.
    pub(super) fn modules(&self) -> Result<Vec<&'p Module>, Refusal> {
        python_modules(self.before, &self.files)
    }

    pub(super) fn is_folder(&self) -> bool {
        self.relocation.is_folder
    }
}

/// The project's file behind `module`; for a folder without an `__init__`, the one that it would have.
pub(super) fn file_of(module: &ModuleRef) -> Option<FilePath> {
    match module {
        ModuleRef::File(path) => Some(path.clone()),
        ModuleRef::Namespace(folders) => folders.first().map(|it| it.join("__init__.py")),
        _ => None,
    }
    .filter(FilePath::is_in_project)
}

/// Where a relative import points, whether or not there is a source file: it may be compiled or generated.
fn unread_file(importer: &FilePath, address: &Address) -> Option<FilePath> {
    let folder = std::iter::successors(importer.parent(), FilePath::parent)
        .nth(address.level.checked_sub(1)? as usize)?;
    Some(address.parts().fold(folder, |path, part| path.join(part)).join("__init__.py"))
}

/// A file outside any package that nothing imports. Its new folder need not be a package either.
fn is_script(program: &Program, path: &FilePath) -> bool {
    let is_in_package = program.snapshot.is_file(&path.parent().unwrap_or_default().join("__init__.py"));
    !is_in_package && !program.module(path).is_ok_and(|module| imports::paths::is_imported(program, module))
}

fn module_path(file: &FilePath) -> FilePath {
    let folder = file.parent().unwrap_or_default();
    if file.stem() == "__init__" { folder } else { folder.join(file.stem()) }
}

fn destination(relocation: &Relocation, path: &FilePath) -> Option<FilePath> {
    let is_twin =
        !relocation.is_folder && path.trim_end_matches('i') == relocation.from.trim_end_matches('i');
    let twin = || {
        FilePath::new(&format!(
            "{}{}",
            relocation.to.trim_end_matches('i'),
            if path.ends_with('i') { "i" } else { "" }
        ))
    };
    if is_twin { Some(twin()) } else { relocation.moved(path) }
}

/// A module and its stub go together.
fn files_of_module(program: &Program, from: &FilePath, to: &FilePath) -> Result<Vec<FilePath>, Refusal> {
    require_python(&program.snapshot, from)?;
    if from.extension() != to.extension() {
        return Err(Refusal::new(
            Code::InvalidName,
            format!("{to} must end in .{}, as {from} does", from.extension()),
        ));
    }
    let twin = program.twin(program.module(from)?);
    Ok(std::iter::once(from).chain(twin.map(Module::path)).cloned().collect())
}

/// Ignored files stay, short of the modules that the package imports, such as a generated `_version.py`.
fn files_of_folder(program: &Program, folder: &FilePath) -> Result<Vec<FilePath>, Refusal> {
    if program.is_mounted(folder) {
        let message = format!(
            "the packaging settings install {folder} under another name, which its importers use; move it by hand, and change that setting"
        );
        return Err(Refusal::new(Code::NotApplicable, message));
    }
    let mut files = program.snapshot.files_below(folder);
    for module in python_modules(program, &files)? {
        let loaded =
            module.scopes.imports.iter().filter_map(|it| imports::paths::loaded_file(program, module, it));
        files.extend(loaded.map(Module::path).filter(|it| it.below(folder).is_some()).cloned());
    }
    files.sort();
    files.dedup();
    Ok(files)
}

fn python_modules<'p>(program: &'p Program, files: &[FilePath]) -> Result<Vec<&'p Module>, Refusal> {
    let is_python = |path: &&FilePath| program.snapshot.kind_of(path) == Some(FileKind::Python);
    program.modules(&files.iter().filter(is_python).cloned().collect::<Vec<_>>())
}
