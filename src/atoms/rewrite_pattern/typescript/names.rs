//! What the names of a pattern mean in a file, and how the file spells those of a replacement.

use rustc_hash::FxHashMap;

use crate::atoms::rewrite_pattern::matching::Names;
use crate::plan::RewritePattern;
use crate::plan::pattern::Pattern;
use crate::report::{Code, Refusal};
use crate::text::FilePath;
use crate::typescript::imports::{Binding, Entry, Importer, Usage};
use crate::typescript::modules::{Exporter, Meaning, paths};
use crate::typescript::references::{self, Reach};
use crate::typescript::scopes::{Import, Imported};
use crate::typescript::syntax::Node;
use crate::typescript::{Module, Program, Space, Spanned};

pub(super) struct Meanings<'s, 'p> {
    pub(super) program: &'p Program,
    sources: FxHashMap<&'s str, Source<'s, 'p>>,
}

/// Where `imports` says that a name comes from.
#[derive(Clone, Copy)]
enum Source<'s, 'p> {
    Package(&'s str),
    File(&'p Module),
}

impl<'s, 'p> Meanings<'s, 'p> {
    pub(super) fn new(program: &'p Program, step: &'s RewritePattern) -> Result<Self, Refusal> {
        let source = |specifier: &'s str| match program.file_for(&paths::joined("", specifier)) {
            _ if !paths::is_relative(specifier) => Ok(Source::Package(specifier)),
            Some(path) => program.module(&path).map(Source::File),
            None => Err(Refusal::new(
                Code::FileNotFound,
                format!("`{specifier}` names no file, seen from the project's root"),
            )),
        };
        let sources = step.imports.iter().map(|(name, specifier)| Ok((name.as_str(), source(specifier)?)));
        Ok(Self { program, sources: sources.collect::<Result<_, Refusal>>()? })
    }

    pub(super) fn files_using(&self, dotted: &str) -> Result<Vec<FilePath>, Refusal> {
        let (root, last) = (root_of(dotted), dotted.rsplit('.').next().unwrap_or(dotted));
        let mut files = self.program.files_mentioning(&[last]);
        // A default import, and an export under another name, do not spell it.
        match self.sources.get(root) {
            Some(Source::Package(specifier)) => {
                files.extend(self.program.files_mentioning(&[specifier.trim_start_matches("node:")]));
            }
            Some(Source::File(module))
                if let Some(symbol) = self.meaning_in(Exporter::file(module), root).symbol() =>
            {
                let found = references::find(self.program, symbol, Space::VALUE, Reach::ThroughAliases)?;
                files.extend(found.sites.iter().map(|site| site.module.path().clone()));
            }
            Some(Source::File(module)) => {
                let users = self.program.requesters(std::slice::from_ref(module.path()))?;
                files.extend(users.iter().map(|user| user.module.path().clone()));
            }
            None => {}
        }
        files.sort();
        files.dedup();
        Ok(files)
    }

    /// Whether `code` is part of a definition that the replacement names, which would come to call itself.
    pub(super) fn defines(&self, replacement: &Pattern, code: Node<'p>) -> bool {
        replacement.names().into_iter().any(|dotted| {
            let meant = self.resolve(code.module, dotted).and_then(|(meaning, _)| meaning.symbol());
            meant.and_then(|symbol| symbol.definition()).is_some_and(|definition| definition.holds(code))
        })
    }

    /// How `dotted` is written at `at`. The names that are `gone` may make room for it.
    pub(super) fn spell(
        &self,
        importer: &mut Importer<'p>,
        dotted: &str,
        at: Node<'p>,
        gone: &[Node<'p>],
    ) -> Result<String, Refusal> {
        let (module, root) = (at.module, root_of(dotted));
        let seen =
            |name: &str| module.scopes.lookup_at(at.start(), name, Space::VALUE).map(|id| module.symbol(id));
        let Some(&source) = self.sources.get(root) else {
            let (code, problem) = match seen(root) {
                Some(_) => (Code::NameCapture, "is not the global here; rename what hides it"),
                None if root == "this" || self.program.is_known_global(root) => return Ok(dotted.to_owned()),
                None => (Code::UnboundName, "is no global"),
            };
            let message = format!("`{root}` {problem}, or say in `imports` where it comes from");
            return Err(Refusal::new(code, message).at(at.place()));
        };
        let parts: Vec<_> = dotted.split('.').collect();
        for import in module.scopes.links.imports.iter().filter(|import| !import.is_type_only) {
            let (symbol, rest) = (module.symbol(import.symbol), self.rest_after(module, import, &parts));
            if let Some(rest) = rest.filter(|_| seen(symbol.name()) == Some(symbol)) {
                importer.keep(symbol);
                return Ok([symbol.name()].iter().chain(rest).copied().collect::<Vec<_>>().join("."));
            }
        }
        if let Some(old) =
            seen(root).filter(|old| old.uses().all(|usage| gone.iter().any(|name| name.holds(usage))))
            && let Some(import) = old.import()
        {
            importer.remove(module, import.local, self.program.has_effects_on_import(module, import.request));
        }
        let (usage, exporter) = (Usage::of_value(module, at.start()), self.exporter(module, source));
        let has = |name| {
            exporter.map(|exporter| self.program.export(exporter, name, Space::VALUE)).filter(is_known)
        };
        let specifier = match source {
            Source::File(home)
                if home == module
                    && let Some(symbol) = self.meaning_in(Exporter::file(home), root).symbol() =>
            {
                return Ok(importer.name_for(symbol, usage)? + &dotted[root.len()..]);
            }
            Source::File(home) => importer.specifier(module, home.path())?,
            Source::Package(specifier) => specifier.to_owned(),
        };
        let is_named_after_package =
            specifier.to_lowercase().contains(&root.to_lowercase()) || matches!(root, "_" | "$");
        let is_found = |name| parts.get(1).is_some_and(|member| has(member).is_some()) && has(name).is_none();
        let binding = match source {
            _ if has(root).is_some() => Binding::Name(root.to_owned(), root.to_owned()),
            _ if is_found("default") && matches!(source, Source::File(_)) => {
                Binding::Namespace(root.to_owned())
            }
            Source::File(_) if has("default").is_none() => {
                let message = format!("`{specifier}` exports no `{root}`; export it first");
                return Err(Refusal::new(Code::UnboundName, message).at(at.place()));
            }
            Source::Package(_) if !is_named_after_package && !is_found(root) => {
                Binding::Name(root.to_owned(), root.to_owned())
            }
            Source::Package(_) if is_found("default") => Binding::Namespace(root.to_owned()),
            _ => Binding::Name("default".to_owned(), root.to_owned()),
        };
        let entry = Entry::new(importer.verb(module), specifier, binding, false);
        Ok(importer.bind(entry, usage)? + &dotted[root.len()..])
    }

    fn exporter(&self, user: &Module, source: Source<'s, 'p>) -> Option<Exporter<'p>> {
        match source {
            Source::Package(specifier) => self.program.resolve(user, specifier),
            Source::File(module) => Some(Exporter::file(module)),
        }
    }

    /// The export of that name, else the default export that is so called, else the module itself.
    fn meaning_in(&self, exporter: Exporter<'p>, root: &str) -> Meaning<'p> {
        let [named, default] =
            [root, "default"].map(|name| self.program.export(exporter, name, Space::VALUE));
        let is_default = default.symbol().is_some_and(|symbol| symbol.name() == root)
            || matches!(default, Meaning::Value(..));
        [named]
            .into_iter()
            .chain(is_default.then_some(default))
            .find(is_known)
            .unwrap_or(Meaning::Module(exporter))
    }

    /// What `dotted` means as far as modules and namespaces lead, and the names that are left.
    fn resolve<'a>(&self, user: &Module, dotted: &'a str) -> Option<(Meaning<'p>, Vec<&'a str>)> {
        let mut parts = dotted.split('.').peekable();
        let root = parts.next()?;
        let mut meaning = self.meaning_in(self.exporter(user, *self.sources.get(root)?)?, root);
        while let Some(inner) =
            parts.peek().map(|name| self.program.member(meaning, name, Space::VALUE)).filter(is_known)
        {
            meaning = inner;
            parts.next();
        }
        Some((meaning, parts.collect()))
    }

    /// The names that have to follow `import` to spell `parts`, going by its specifier.
    fn rest_after<'a>(
        &self,
        user: &'p Module,
        import: &Import,
        parts: &'a [&'a str],
    ) -> Option<&'a [&'a str]> {
        let (source, specifier) =
            (*self.sources.get(parts[0])?, &user.scopes.links.requests[import.request].specifier);
        let is_same_module = match source {
            Source::Package(package) => {
                package.trim_start_matches("node:") == specifier.trim_start_matches("node:")
            }
            Source::File(home) => {
                self.program.locate(user.path(), specifier).is_some_and(|found| found.path == *home.path())
            }
        };
        let exporter = is_same_module.then(|| self.exporter(user, source))?;
        // The root is an export, or stands for the whole module; without the package's files either may be so.
        let is_export =
            exporter.map(|exporter| is_known(&self.program.export(exporter, parts[0], Space::VALUE)));
        let is_local_name = user.text(import.local) == parts[0];
        match &import.imported {
            Imported::Name(name, _) if **name == *parts[0] => Some(&parts[1..]),
            Imported::Name(name, _) if is_export != Some(true) && parts.get(1) == Some(&&**name) => {
                Some(&parts[2..])
            }
            Imported::Name(name, _) if &**name != "default" => None,
            _ if is_export == Some(true)
                && matches!(source, Source::File(_))
                && !matches!(import.imported, Imported::Namespace) =>
            {
                None
            }
            _ if is_export == Some(true) => Some(parts),
            _ if is_local_name || parts.len() > 1 || exporter.is_some() || specifier.contains(parts[0]) => {
                Some(&parts[1..])
            }
            _ => Some(parts),
        }
    }
}

impl<'p> Names<Node<'p>> for Meanings<'_, 'p> {
    fn means(&self, code: Node<'p>, dotted: &str) -> bool {
        let Some(spelled) = code.dotted_path() else { return false };
        let (module, members) = (code.module, spelled.split('.').skip(1).collect::<Vec<_>>());
        let Some(root) = code.descendants().find(|inner| inner.is_name() || inner.is_this()) else {
            return false;
        };
        if !self.sources.contains_key(root_of(dotted)) {
            return root.symbol().is_none() && spelled.trim_start_matches("globalThis.") == dotted;
        }
        let (parts, Some(symbol)) = (dotted.split('.').collect::<Vec<_>>(), root.symbol()) else {
            return false;
        };
        if symbol.import().and_then(|import| self.rest_after(module, import, &parts)) == Some(&members[..]) {
            return true;
        }
        let by_meaning = || {
            let (meaning, rest) = self.resolve(module, dotted).filter(|(_, rest)| members.ends_with(rest))?;
            let along = self.program.meanings_along(module, module.scopes.occurrence_at(root.start())?);
            Some(along.get(members.len() - rest.len()) == Some(&meaning))
        };
        symbol.is_top_level() && by_meaning() == Some(true)
    }
}

fn root_of(dotted: &str) -> &str {
    dotted.split('.').next().unwrap_or(dotted)
}

fn is_known(meaning: &Meaning<'_>) -> bool {
    !matches!(meaning, Meaning::Missing | Meaning::Unknown | Meaning::Global)
}
