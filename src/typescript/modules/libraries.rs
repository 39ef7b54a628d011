//! The declaration files of libraries that count without being imported: `@types` packages, and what
//! `/// <reference>` names.

use std::sync::Arc;

use oxc_ast::ast::Statement;
use rayon::prelude::*;

use super::globals::declares;
use super::paths::{self, folder_of};
use super::{Config, Exporter, Meaning};
use crate::text::FilePath;
use crate::typescript::scopes::{WHOLE_MODULE, reference_directive};
use crate::typescript::{Module, Program, Space, Symbol, stdlib};

impl Program {
    /// The declarations of a global in libraries. What they add to a standard one is not looked for.
    pub(crate) fn library_globals(&self, name: &str) -> Vec<Symbol<'_>> {
        if stdlib::is_global(name) || matches!(name, "undefined" | "arguments" | "globalThis" | "const") {
            return Vec::new();
        }
        self.globals_in(&self.declaring(&FilePath::default(), name), name)
    }

    /// The library that says `export as namespace name`, whose types need no import under that name.
    pub(crate) fn global_library(&self, name: &str, space: Space) -> Option<Meaning<'_>> {
        let says_it = |module: &&Module| {
            let mut statements = module.ast().body.iter();
            statements
                .any(|it| matches!(it, Statement::TSNamespaceExportDeclaration(it) if it.id.name == name))
        };
        (space == Space::NAMESPACE).then_some(())?;
        let files = self.declaring(&FilePath::default(), name);
        let library = Exporter::file(files.iter().filter_map(|it| self.module(it).ok()).find(says_it)?);
        Some(
            self.export(library, WHOLE_MODULE, space)
                .symbol()
                .map_or(Meaning::Module(library), Meaning::Symbol),
        )
    }

    /// The files that may declare `name` among those that a library's file is compiled with.
    pub(super) fn siblings_declaring(&self, module: &Module, name: &str) -> Vec<&Module> {
        let is_library = !module.path().is_in_project() && !stdlib::is_standard(module);
        let files = if is_library { self.declaring(module.path(), name) } else { Arc::default() };
        files.iter().filter_map(|it| self.module(it).ok()).collect()
    }

    /// The files that may have a `declare module` block for `specifier`, among those that `entry` refers to or else
    /// in the packages of types.
    pub(super) fn libraries_quoting(
        &self,
        entry: Option<&Module>,
        specifier: &str,
    ) -> impl Iterator<Item = &Module> {
        let quoted = ['"', '\''].map(|quote| format!("module {quote}{specifier}{quote}"));
        let files = self.library_files(&entry.map(|it| it.path().clone()).unwrap_or_default()).to_vec();
        let has_block = move |path: &FilePath| {
            self.snapshot.read(path).is_ok_and(|source| quoted.iter().any(|it| source.text().contains(it)))
        };
        files.into_iter().filter(has_block).filter_map(|it| self.module(&it).ok())
    }

    /// A file that cannot be read leaves its names unresolved.
    fn declaring(&self, start: &FilePath, name: &str) -> Arc<[FilePath]> {
        self.resolutions.declaring.get(&(start.clone(), name.into()), || {
            let may_declare =
                |it: &&FilePath| self.snapshot.read(it).is_ok_and(|it| declares(it.text(), name));
            self.library_files(start).par_iter().filter(may_declare).cloned().collect::<Vec<_>>().into()
        })
    }

    /// Those that `start` and the entry of its package refer to, directly or not. An empty path stands for the project.
    fn library_files(&self, start: &FilePath) -> Arc<[FilePath]> {
        self.resolutions.library_files.get(start, || {
            let entry = || self.package_of(start).and_then(|it| self.entry_of(&it.0));
            let mut waiting: Vec<_> = match start.is_empty() {
                true => self.packages_of_types(),
                false => [start.clone()].into_iter().chain(entry()).collect(),
            };
            let (mut found, mut done) = (Vec::new(), 0);
            while let Some(path) = waiting.get(done).cloned() {
                done += 1;
                let is_library =
                    !path.is_in_project() && crate::typescript::syntax::is_declaration_file(&path);
                let Some(source) = is_library.then(|| self.snapshot.read(&path).ok()).flatten() else {
                    continue;
                };
                if !found.contains(&source.path) {
                    found.push(source.path.clone());
                    waiting.extend(self.referenced(&source.path, source.text(), start.is_empty()));
                }
            }
            found.into()
        })
    }

    /// The entries of the packages whose globals some part of the project sees.
    fn packages_of_types(&self) -> Vec<FilePath> {
        let mut configs = self.all_configs();
        if configs.is_empty() {
            configs.push(Arc::default());
        }
        let mut entries: Vec<_> = configs.iter().flat_map(|it| self.types_of(it)).collect();
        for source in
            self.files_mentioning(&["<reference"]).iter().filter_map(|it| self.snapshot.read(it).ok())
        {
            entries.extend(self.referenced(&source.path, source.text(), true));
        }
        entries
    }

    /// Without `types`, compilers before TypeScript 6 take every package, and a name that is used has to be in one.
    fn types_of(&self, config: &Config) -> Vec<FilePath> {
        let folder = folder_of(&config.file);
        let roots: Vec<_> = match config.sets("typeRoots") {
            true => config.list("typeRoots").map(|it| paths::joined(&folder, it)).collect(),
            false => self.folders_above(&folder).map(|it| it.join("node_modules/@types")).collect(),
        };
        let listed = config.list("types").filter_map(|name| {
            let in_roots = roots.iter().find_map(|root| self.file_for(&paths::joined(root, name)));
            in_roots.or_else(|| Some(self.locate(&config.file, name)?.path))
        });
        let takes_all = !config.sets("types") || config.list("types").any(|it| it == "*");
        let installed = roots.iter().filter(|_| takes_all).flat_map(|root| {
            let entries = std::fs::read_dir(self.snapshot.root().join(root.as_str())).into_iter().flatten();
            let mut names: Vec<_> =
                entries.filter_map(|it| it.ok()?.file_name().into_string().ok()).collect();
            names.sort();
            names.into_iter().filter_map(|name| self.file_for(&root.join(&name)))
        });
        listed.chain(installed).collect()
    }

    /// The files that the directives at the head of `text` name.
    fn referenced(&self, from: &FilePath, text: &str, follows_types: bool) -> Vec<FilePath> {
        let located = leading_comments(text).filter_map(|comment| match reference_directive(comment)? {
            ("path", range) => self.locate(from, &format!("./{}", &comment[range])),
            ("types", range) if follows_types => self.locate(from, &comment[range]),
            _ => None,
        });
        located.map(|it| it.path).collect()
    }
}

fn leading_comments(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start();
        let length = match text.get(..2)? {
            "//" | "#!" => text.find(['\n', '\r']).unwrap_or(text.len()),
            "/*" => text.find("*/")? + 2,
            _ => return None,
        };
        let (comment, rest) = text.split_at(length);
        text = rest;
        Some(comment)
    })
}
