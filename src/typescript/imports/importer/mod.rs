//! The one way for atoms to get a name for something in a file, and to drop the imports that they leave unused.

mod exporting;
mod pruning;

use std::collections::BTreeMap;

use super::file_edits::FileEdits;
use super::{Binding, Entry, Verb, specifiers};
use crate::report::{Code, Refusal};
use crate::text::{Change, FilePath, TextRange, TextSize};
use crate::typescript::modules::{Exporter, Meaning, Route, paths};
use crate::typescript::scopes::{Export, Import, Imported, Occurrence, Request, RequestKind, Role, TOP};
use crate::typescript::syntax::{Spanned, names};
use crate::typescript::{Module, Program, Space, Symbol, frameworks};

/// Collects the needs of one step. Nothing is edited before [`Importer::finish`].
#[derive(Clone)]
pub(crate) struct Importer<'p> {
    program: &'p Program,
    files: BTreeMap<FilePath, FileEdits<'p>>,
    /// The imports that new code uses.
    claimed: Vec<Symbol<'p>>,
    /// Those that go unless they are claimed.
    unused: Vec<Symbol<'p>>,
    exported: Vec<Symbol<'p>>,
    loading_indirectly: Option<&'p Module>,
    /// The files whose habits count where a file shows none.
    models: Vec<&'p Module>,
}

/// Where and how new code uses a name.
#[derive(Clone, Copy)]
pub(crate) struct Usage<'p> {
    pub(crate) module: &'p Module,
    pub(crate) at: TextSize,
    pub(crate) space: Space,
    /// In a type, so that `import type` will do.
    pub(crate) is_erased: bool,
}

impl<'p> Usage<'p> {
    pub(crate) fn of_value(module: &'p Module, at: TextSize) -> Self {
        Self { module, at, space: Space::VALUE, is_erased: false }
    }

    pub(crate) fn of_type(module: &'p Module, at: TextSize) -> Self {
        Self { module, at, space: Space::TYPE, is_erased: true }
    }

    /// A copy of `original` at `at`.
    pub(crate) fn like(original: &Occurrence, module: &'p Module, at: TextSize) -> Self {
        Self { module, at, space: original.space, is_erased: original.role == Role::Erased }
    }
}

impl<'p> Importer<'p> {
    pub(crate) fn new(program: &'p Program) -> Self {
        Self {
            program,
            files: BTreeMap::new(),
            claimed: Vec::new(),
            unused: Vec::new(),
            exported: Vec::new(),
            loading_indirectly: None,
            models: Vec::new(),
        }
    }

    /// A name for what `symbol`, a top-level definition or import of any file, means. It is one that the file
    /// has, or a new import, under an alias if the name is taken. A definition is exported if it has to be.
    pub(crate) fn name_for(&mut self, symbol: Symbol<'p>, usage: Usage<'p>) -> Result<String, Refusal> {
        if !self.models.contains(&symbol.module) {
            self.models.push(symbol.module);
        }
        if let Some(known) = self.existing(symbol, usage) {
            self.claimed.push(known);
            return Ok(known.name().to_owned());
        }
        let meaning = self.program.meaning(symbol, usage.space);
        // A script whose globals no other file uses is a module in all but form, and can export.
        let is_shared = |it: Symbol<'p>| {
            !it.is_top_level()
                || it.module.is_declaration_file()
                || self.require_importing(it.module).is_err()
        };
        let is_at_home =
            |it: Symbol<'p>| it.module == usage.module || self.program.is_global(it) && is_shared(it);
        if let Some(own) =
            meaning.symbol().filter(|&it| is_at_home(it)).or(Some(symbol).filter(|it| !it.is_top_level()))
        {
            let hider = usage
                .module
                .scopes
                .lookup_at(usage.at, own.name(), usage.space)
                .map(|it| usage.module.symbol(it));
            if hider.is_none() && self.program.is_global(own) {
                return Ok(own.name().to_owned());
            }
            let message = format!(
                "`{}` cannot be named here; rename what hides it, or move it to the top level",
                own.name()
            );
            let refusal =
                Refusal::new(Code::NameCapture, message).at(usage.module.place(TextRange::empty(usage.at)));
            return Err(hider
                .into_iter()
                .fold(refusal, |refusal, it| refusal.related(it.place(), "this hides it")));
        }
        let entry = match symbol.import() {
            Some(import) => self.copy_of(symbol.module, import, usage)?,
            None => self.import_of(symbol, usage)?,
        };
        self.bind(entry, usage)
    }

    /// Adds `entry` under its own name or a free one, and answers with that.
    pub(crate) fn bind(&mut self, mut entry: Entry, usage: Usage<'p>) -> Result<String, Refusal> {
        let (module, wanted) = (usage.module, entry.local().unwrap_or_default().to_owned());
        self.require_importing(module)?;
        let edits = self.edits_of(module);
        let is_free = |name: &str| {
            module
                .scopes
                .lookup_at(usage.at, name, Space::ALL)
                .is_none_or(|it| edits.removed.iter().any(|gone| module.symbol(it).place().range == *gone))
        };
        let is_same = |other: &&mut Entry| {
            let is_same_name = match (&other.binding, &entry.binding) {
                (Binding::Name(a, _), Binding::Name(b, _)) => a == b,
                (a, b) => matches!((a, b), (Binding::Namespace(_), Binding::Namespace(_))),
            };
            (other.verb, &other.specifier) == (entry.verb, &entry.specifier)
                && is_same_name
                && other.local().is_some_and(is_free)
        };
        if let Some(known) = edits.added.iter_mut().find(is_same) {
            known.is_type_only &= entry.is_type_only;
            return Ok(known.local().unwrap_or_default().to_owned());
        }
        let is_global_here = edits.globals.contains(&wanted.as_str())
            || module
                .scopes
                .occurrences
                .iter()
                .any(|it| it.symbol.is_none() && module.text(it.range) == wanted);
        let pending: Vec<_> =
            edits.added.iter().filter(|it| it.verb != Verb::Export).filter_map(Entry::local).collect();
        let name = if is_free(&wanted) && !is_global_here && !pending.contains(&wanted.as_str()) {
            wanted
        } else {
            names::unused_name(&wanted, &format!("{} {wanted} {}", module.source.text(), pending.join(" ")))
        };
        if let Binding::Name(_, local) | Binding::Namespace(local) = &mut entry.binding {
            local.clone_from(&name);
        }
        edits.added.push(entry);
        Ok(name)
    }

    /// Says that new code in `module` uses the global `name`.
    pub(crate) fn reserve(&mut self, module: &'p Module, name: &'p str) {
        self.edits_of(module).globals.push(name);
    }

    /// Adds `entry` as it is.
    pub(crate) fn add(&mut self, module: &'p Module, entry: Entry) {
        let added = &mut self.edits_of(module).added;
        if !added.contains(&entry) {
            added.push(entry);
        }
    }

    /// How `module` should name the file `target`, which may be new.
    pub(crate) fn specifier(&mut self, module: &'p Module, target: &FilePath) -> Result<String, Refusal> {
        specifiers::specifier_for(self.program, module, target, &self.models)
    }

    /// Lets files that show no habits take those of `model`.
    pub(crate) fn write_like(&mut self, model: &'p Module) {
        self.models.push(model);
    }

    /// Whether the file says `import` or `require`.
    pub(crate) fn verb(&self, module: &Module) -> Verb {
        let model = if module.ast().body.is_empty() {
            self.models.first().copied().unwrap_or(module)
        } else {
            module
        };
        let links = &model.scopes.links;
        let is_commonjs = module.path().extension() == "cjs"
            || module.is_javascript() && links.is_commonjs && !links.is_ecmascript;
        if is_commonjs { Verb::Require } else { Verb::Import }
    }

    /// Drops the name of an import or an export list that holds `name`. A statement that loses all its names
    /// goes too, unless it `still_loads` its module.
    pub(crate) fn remove(&mut self, module: &'p Module, name: TextRange, still_loads: bool) {
        let edits = self.edits_of(module);
        edits.removed.push(name);
        if still_loads
            && let Some(statement) = module.ast().body.iter().find(|it| it.range().contains_range(name))
        {
            edits.still_loading.push(statement.range());
        }
    }

    pub(crate) fn remove_statement(&mut self, module: &'p Module, statement: TextRange) {
        self.edits_of(module).dropped.push(statement);
    }

    /// Says that the step writes an `export` into the file, which therefore stays a module.
    pub(crate) fn note_export(&mut self, module: &'p Module) {
        self.edits_of(module).gains_export = true;
    }

    pub(crate) fn finish(mut self, change: &mut Change) {
        self.ask_about_libraries();
        for (module, name, still_loads) in self.idle_imports() {
            self.remove(module, name, still_loads && self.loading_indirectly != Some(module));
        }
        for symbol in &self.exported {
            let module = symbol.module;
            let statements = module.ast().body.iter().filter(|it| !it.is_module_declaration());
            for statement in statements.filter(|it| {
                symbol.declared().declarations.iter().any(|own| it.range().contains_range(own.name))
            }) {
                change.replace(&module.source, TextRange::empty(statement.start()), "export ");
            }
        }
        for edits in self.files.into_values() {
            let model = self.models.first().copied().unwrap_or(edits.module);
            edits.write(self.program, model, change);
        }
    }

    /// The import by which `usage.module` can have what `import` gives to `owner`.
    pub(crate) fn copy_of(
        &mut self,
        owner: &'p Module,
        import: &Import,
        usage: Usage<'p>,
    ) -> Result<Entry, Refusal> {
        let request = &owner.scopes.links.requests[import.request];
        let local = owner.text(import.local).to_owned();
        if request.kind == RequestKind::Dynamic {
            let message =
                format!("`{local}` is imported while {} runs; make that a static import first", owner.path());
            return Err(Refusal::new(Code::NotApplicable, message).at(owner.place(import.local)));
        }
        let specifier = self.respecified(owner, &request.specifier, usage.module)?;
        let binding = match &import.imported {
            Imported::Name(name, _) => Binding::Name(name.to_string(), local),
            Imported::Namespace => Binding::Namespace(local),
        };
        let clause = owner.node(request.node).as_import_declaration().and_then(|it| {
            it.with_clause.as_ref().map(|with| TextRange::new(it.source.end(), with.span.end()))
        });
        let is_type_only = usage.is_erased && (import.is_type_only || self.marks_types(usage.module));
        let verb = match request.kind {
            RequestKind::Require => self.requiring(owner, request, usage.module).ok_or_else(|| {
                let message = format!(
                    "`{}` comes from a `require` that {} lacks; make that an import first",
                    owner.text(import.local),
                    usage.module.path()
                );
                Refusal::new(Code::NotApplicable, message).at(owner.place(import.local))
            })?,
            _ => self.verb(usage.module),
        };
        let attributes = clause.map(|it| owner.text(it).to_owned()).unwrap_or_default();
        Ok(Entry { attributes, ..Entry::new(verb, specifier, binding, is_type_only) })
    }

    /// How `user` can repeat a `require` of `owner`. An `import` would give it another value, and another type.
    fn requiring(&self, owner: &Module, request: &Request, user: &Module) -> Option<Verb> {
        let is_ecmascript = |module: &Module| match module.path().extension() {
            "mts" | "mjs" => true,
            "cts" | "cjs" => false,
            _ => self
                .program
                .package_of(module.path())
                .is_some_and(|(_, manifest)| manifest["type"] == "module"),
        };
        let makes_its_own = |module: &Module| module.scopes.binding(TOP, "require").is_some();
        if owner.node(request.node).as_ts_external_module_reference().is_some() && !user.is_javascript() {
            return Some(Verb::ImportRequired);
        }
        let is_lost = makes_its_own(owner) || !is_ecmascript(owner);
        (makes_its_own(user) || !(is_ecmascript(user) && is_lost)).then_some(Verb::Require)
    }

    /// A name for a type of a library, if the file's package depends on that and can import it from there.
    pub(crate) fn name_in_library(&mut self, symbol: Symbol<'p>, usage: Usage<'p>) -> Option<String> {
        let package = frameworks::names::package_holding(symbol.module)?;
        let entry = self.program.resolve(usage.module, package)?;
        let name = symbol.name().to_owned();
        (self.program.depends_on(usage.module.path(), package)
            && self.program.export(entry, &name, usage.space) == Meaning::Symbol(symbol)
            && !usage.module.is_javascript())
        .then_some(())?;
        let is_type_only = self.marks_types(usage.module);
        let binding = Binding::Name(name.clone(), name);
        self.bind(Entry::new(Verb::Import, package.to_owned(), binding, is_type_only), usage).ok()
    }

    /// How `user` should write what is `specifier` in `owner`.
    pub(crate) fn respecified(
        &mut self,
        owner: &Module,
        specifier: &str,
        user: &'p Module,
    ) -> Result<String, Refusal> {
        let (located, here) = (self.program.locate(owner.path(), specifier), user.path());
        let (plain, query) = paths::split_query(specifier);
        let specifier = match located {
            Some(it) if self.program.locate(here, plain).is_some_and(|other| other.path == it.path) => {
                plain.to_owned()
            }
            Some(it)
                if it.route == Route::Relative
                    && !specifiers::is_in_another_package(self.program, user, &it.path) =>
            {
                let style = specifiers::Style::of(plain, it.route, &it.path);
                specifiers::spelled(self.program, here, &it.path, style)
                    .map_or_else(|| self.specifier(user, &it.path), Ok)?
            }
            Some(it) if it.path.is_in_project() => self.specifier(user, &it.path)?,
            None if paths::is_relative(plain) => paths::relative(
                &paths::folder_of(here),
                &paths::joined(&paths::folder_of(owner.path()), plain),
            ),
            _ => plain.to_owned(),
        };
        Ok(format!("{specifier}{query}"))
    }

    /// Whether an import that only types use should say so. In JavaScript it is then an `@import`.
    pub(crate) fn marks_types(&self, module: &Module) -> bool {
        let config = self.program.config(module);
        let model =
            self.models.first().filter(|_| module.scopes.links.imports.is_empty()).copied().unwrap_or(module);
        let must = config.is_on("verbatimModuleSyntax")
            || config.is_on("preserveValueImports")
            || config.text("importsNotUsedAsValues").is_some();
        module.is_javascript() || must || model.scopes.links.imports.iter().any(|it| it.is_type_only)
    }

    fn import_of(&mut self, symbol: Symbol<'p>, usage: Usage<'p>) -> Result<Entry, Refusal> {
        let (home, local) = (symbol.module, symbol.name().to_owned());
        let is_usable = |it: &&_| self.is_export_for(home, it, usage);
        let export =
            home.scopes.links.exports_of(symbol.id).filter(is_usable).max_by_key(|it| it.keeps_name());
        let mut name = export.map_or(local.clone(), |it| it.name.to_string());
        let mut file = home.path().clone();
        if specifiers::is_in_another_package(self.program, usage.module, &file)
            && let Some(offer) = self.offered_by_package(symbol, usage.space)
        {
            (file, name) = offer;
        } else if export.is_none() {
            self.export(symbol)?;
        }
        let specifier = self.specifier(usage.module, &file)?;
        let is_type_only = usage.is_erased && self.marks_types(usage.module);
        Ok(Entry::new(self.verb(usage.module), specifier, Binding::Name(name, local), is_type_only))
    }

    fn is_export_for(&self, home: &'p Module, export: &Export, usage: Usage<'p>) -> bool {
        (usage.is_erased || !export.is_type_only)
            && self.program.export(Exporter::file(home), &export.name, usage.space) != Meaning::Missing
    }

    /// An entry point of the symbol's package that exports it.
    fn offered_by_package(&self, symbol: Symbol<'p>, space: Space) -> Option<(FilePath, String)> {
        let package = self.program.package_of(symbol.module.path())?.0;
        let offers = |path: &FilePath| {
            self.program.module(path).is_ok_and(|it| {
                self.program.export(Exporter::file(it), symbol.name(), space) == Meaning::Symbol(symbol)
            })
        };
        Some((self.program.entry_points(&package).into_iter().find(offers)?, symbol.name().to_owned()))
    }

    /// A name that is in scope and means the same.
    fn existing(&self, symbol: Symbol<'p>, usage: Usage<'p>) -> Option<Symbol<'p>> {
        let (program, module) = (self.program, usage.module);
        let meaning = program.meaning(symbol, usage.space);
        let source = |it: Symbol<'p>| {
            let import = it.import()?;
            let specifier = &it.module.scopes.links.requests[import.request].specifier;
            let name = if let Imported::Name(name, _) = &import.imported { Some(name) } else { None };
            Some((
                program
                    .locate(it.module.path(), specifier)
                    .map_or_else(|| FilePath::new(specifier), |it| it.path),
                paths::split_query(specifier).1,
                name,
            ))
        };
        let is_same = |other: Symbol<'p>| match meaning {
            _ if other == symbol => true,
            Meaning::Global | Meaning::Unknown | Meaning::Missing => {
                source(symbol).is_some_and(|it| Some(it) == source(other))
            }
            _ => program.meaning(other, usage.space) == meaning,
        };
        // What `await import()` gives is there only further down.
        let comes_later = |it: Symbol<'p>| {
            it != symbol
                && meaning.symbol() != Some(it)
                && it.import().is_some_and(|import| {
                    it.module.scopes.links.requests[import.request].kind == RequestKind::Dynamic
                })
        };
        let serves = |it: &Symbol<'p>| {
            module.scopes.lookup_at(usage.at, it.name(), usage.space) == Some(it.id)
                && (usage.is_erased || !it.import().is_some_and(|it| it.is_type_only))
                && self
                    .files
                    .get(module.path())
                    .is_none_or(|edits| !edits.removed.contains(&it.place().range))
                && !comes_later(*it)
                && is_same(*it)
        };
        let names = [symbol.name(), meaning.symbol().map_or("", Symbol::name)];
        let by_name = names.into_iter().filter_map(|it| module.scopes.lookup_at(usage.at, it, usage.space));
        // Following an import parses its module, so only those that may fit are tried.
        let may_fit = |it: &&Import| match &it.imported {
            Imported::Name(name, _) => names.contains(&&**name) || &**name == "default",
            Imported::Namespace => symbol.import().is_some(),
        };
        by_name
            .chain(module.scopes.links.imports.iter().filter(may_fit).map(|it| it.symbol))
            .map(|it| module.symbol(it))
            .find(serves)
    }

    /// Refuses if an import or an export would take a script's globals from the files that use them.
    pub(crate) fn require_importing(&self, module: &'p Module) -> Result<(), Refusal> {
        let names = module.scopes.symbols().filter(|it| it.1.scope == TOP).map(|it| &*it.1.name);
        let names: Vec<_> = if self.program.is_script(module) { names.collect() } else { return Ok(()) };
        for other in self.program.modules_mentioning(&names)? {
            if let Some(used) = other
                .scopes
                .occurrences
                .iter()
                .find(|it| it.symbol.is_none() && names.contains(&other.text(it.range)))
            {
                let message = format!(
                    "{} would become a module, and other files use its globals; make it one first",
                    module.path()
                );
                return Err(Refusal::new(Code::NotApplicable, message).at(other.place(used.range)));
            }
        }
        Ok(())
    }

    fn edits_of(&mut self, module: &'p Module) -> &mut FileEdits<'p> {
        self.files.entry(module.path().clone()).or_insert_with(|| FileEdits::new(module))
    }
}
