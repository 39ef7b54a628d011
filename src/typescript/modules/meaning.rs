//! What a name means, with imports and re-exports followed to the declaration.

use oxc_ast::AstKind;
use oxc_ast::ast::IdentifierReference;
use oxc_semantic::{NodeId, ScopeId};

use super::commonjs;
use crate::text::{TextRange, mentions};
use crate::typescript::scopes::{
    Export, Exported, Import, Imported, Occurrence, Request, Role, TOP, WHOLE_MODULE,
};
use crate::typescript::syntax::Spanned;
use crate::typescript::{Module, Program, Space, Symbol};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Meaning<'p> {
    /// Never an import. [`Program::merged`] gives its declarations elsewhere.
    Symbol(Symbol<'p>),
    /// The namespace object of a module.
    Module(Exporter<'p>),
    /// An exported expression, or a default function or class without a name.
    Value(&'p Module, NodeId),
    /// Declared in no file of the project: by the standard library, by a package's globals, or nowhere.
    Global,
    /// From a module that is not found, is not code, or does not list its exports.
    Unknown,
    /// The module or namespace has no such export in this space.
    Missing,
}

/// A file, or a `declare module` block in one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Exporter<'p> {
    pub(crate) module: &'p Module,
    pub(crate) scope: ScopeId,
}

/// One lookup.
struct Trail<'p> {
    program: &'p Program,
    space: Space,
    /// The exports that are being looked for, or were in vain.
    asked: Vec<(Exporter<'p>, Box<str>)>,
    /// The imports that are being followed. They may go round in a circle.
    followed: Vec<Symbol<'p>>,
    stops_at_aliases: bool,
    /// False while the parts of a symbol are being gathered, which would otherwise start over.
    sees_all_parts: bool,
}

/// Follows names only as far as they stay the same, to where each is given.
///
/// An import under another name is then a `Symbol` of its own, and such an export the `Value` of its node.
#[derive(Clone, Copy)]
pub(crate) struct Origins<'p>(&'p Program);

impl<'p> Exporter<'p> {
    pub(crate) fn file(module: &'p Module) -> Self {
        Self { module, scope: TOP }
    }

    /// Its own, without those of `export *`.
    pub(crate) fn exports_named(self, name: &str) -> impl Iterator<Item = &'p Export> + use<'p> {
        self.module.scopes.links.exports_named(name).iter().filter(move |it| it.scope == self.scope)
    }

    /// The requests of its `export *`.
    pub(crate) fn stars(self) -> impl Iterator<Item = &'p Request> {
        let links = &self.module.scopes.links;
        links.stars.iter().filter(move |it| it.scope == self.scope).map(|it| &links.requests[it.request])
    }

    /// The requests all of whose exports it has too, in ECMAScript's way or in CommonJS's.
    pub(crate) fn passed_on(self) -> impl Iterator<Item = &'p Request> {
        self.stars().chain(commonjs::stars(self).into_iter().map(|(_, request)| request))
    }
}

impl<'p> Meaning<'p> {
    pub(crate) fn symbol(self) -> Option<Symbol<'p>> {
        if let Self::Symbol(symbol) = self { Some(symbol) } else { None }
    }

    fn or_else(self, other: impl FnOnce() -> Self) -> Self {
        if self == Self::Missing { other() } else { self }
    }
}

impl<'p> Origins<'p> {
    pub(crate) fn of_symbol(self, symbol: Symbol<'p>, space: Space) -> Meaning<'p> {
        self.trail(space).symbol(symbol)
    }

    pub(crate) fn of_member(self, owner: Meaning<'p>, name: &str, space: Space) -> Meaning<'p> {
        self.trail(space).member(owner, name)
    }

    fn trail(self, space: Space) -> Trail<'p> {
        Trail { stops_at_aliases: true, ..Trail::new(self.0, space) }
    }
}

impl Program {
    pub(crate) fn origins(&self) -> Origins<'_> {
        Origins(self)
    }

    /// The module that a request in `module` names.
    pub(crate) fn requested<'p>(&'p self, module: &Module, request: &Request) -> Option<Exporter<'p>> {
        self.resolve(module, &request.specifier)
    }

    /// The module that `specifier` names in `module`.
    pub(crate) fn resolve<'p>(&'p self, module: &Module, specifier: &str) -> Option<Exporter<'p>> {
        let located = self.locate(module.path(), specifier).map(|it| it.path).filter(|it| it.is_typescript());
        // An installed package without types is code that nobody should have to wait for.
        let typed = located.filter(|it| it.is_in_project() || it.extension().contains("ts"));
        let file = typed.and_then(|it| self.module(&it).ok());
        let declared = || self.ambient_module(module, file, specifier);
        match file {
            Some(file) if file.is_declaration_file() && !file.scopes.links.is_ecmascript => declared(),
            Some(file) => Some(Exporter::file(file)),
            None => declared(),
        }
    }

    /// `space` should be a single one; of several, any may answer.
    pub(crate) fn meaning<'p>(&'p self, symbol: Symbol<'p>, space: Space) -> Meaning<'p> {
        Trail::new(self, space).symbol(symbol)
    }

    /// What a name in the tree means, in the space in which it stands.
    pub(crate) fn meaning_of<'p>(
        &'p self,
        module: &'p Module,
        name: &IdentifierReference<'_>,
    ) -> Meaning<'p> {
        let occurrence = module.scopes.occurrence_at(name.start());
        occurrence.map_or(Meaning::Unknown, |it| self.meaning_at(module, it, it.space))
    }

    pub(crate) fn meaning_at<'p>(
        &'p self,
        module: &'p Module,
        name: &Occurrence,
        space: Space,
    ) -> Meaning<'p> {
        Trail::new(self, space).occurrence(module, name)
    }

    /// What the module exports under `name`.
    pub(crate) fn export<'p>(&'p self, exporter: Exporter<'p>, name: &str, space: Space) -> Meaning<'p> {
        Trail::new(self, space).export(exporter, name)
    }

    /// The declaration that a `declare module` block for `exporter` adds to.
    pub(super) fn original<'p>(&'p self, exporter: Exporter<'p>, name: &str) -> Option<Symbol<'p>> {
        Trail { sees_all_parts: false, ..Trail::new(self, Space::ALL) }.export(exporter, name).symbol()
    }

    /// `name` in a module, a namespace or an enum. Of anything else it is `Missing`: properties are a matter
    /// of types.
    pub(crate) fn member<'p>(&'p self, owner: Meaning<'p>, name: &str, space: Space) -> Meaning<'p> {
        Trail::new(self, space).member(owner, name)
    }

    /// The meaning of an occurrence, then of each member after it for as long as that is in a module or a
    /// namespace: three for `a.b.c`, at most.
    pub(crate) fn meanings_along<'p>(&'p self, module: &'p Module, name: &Occurrence) -> Vec<Meaning<'p>> {
        let members = module.scopes.members_after(name);
        let mut found = vec![self.meaning_at(module, name, name.space)];
        for (index, &member) in members.iter().enumerate() {
            let space = module.space_of_member(name, index);
            let owner = found[index];
            match self.member(owner, module.text(member), space) {
                Meaning::Missing if !matches!(owner, Meaning::Module(_)) => break,
                Meaning::Unknown => break,
                meaning => found.push(meaning),
            }
        }
        found
    }

    /// All that the module exports, with those of `export *`, sorted.
    pub(crate) fn export_names<'p>(&'p self, exporter: Exporter<'p>) -> Vec<&'p str> {
        let (mut names, mut exporters, mut done) = (Vec::new(), vec![exporter], 0);
        while let Some(&next) = exporters.get(done) {
            let own = next
                .module
                .scopes
                .links
                .exports
                .iter()
                .filter(|it| it.scope == next.scope)
                .map(|it| &*it.name);
            names.extend(own.filter(|&it| it != WHOLE_MODULE && (done == 0 || it != "default")));
            for more in next.passed_on().filter_map(|it| self.requested(next.module, it)) {
                if !exporters.contains(&more) {
                    exporters.push(more);
                }
            }
            done += 1;
        }
        names.sort_unstable();
        names.dedup();
        names
    }
}

impl Module {
    /// The space in which the member at `index` after an occurrence is looked up.
    pub(crate) fn space_of_member(&self, name: &Occurrence, index: usize) -> Space {
        let is_index =
            |it: &TextRange| self.source.text()[..it.start().to_usize()].ends_with(['"', '\'', '`']);
        let members = self.scopes.members_after(name);
        match name.space {
            Space::NAMESPACE if members.get(index + 1).is_some_and(|it| !is_index(it)) => Space::NAMESPACE,
            Space::NAMESPACE if name.role == Role::Erased => Space::TYPE,
            Space::NAMESPACE => Space::ALL,
            // `A["b"]` is a property of a type, which no namespace has a say in.
            Space::TYPE => Space::NONE,
            space => space,
        }
    }
}

impl<'p> Trail<'p> {
    fn new(program: &'p Program, space: Space) -> Self {
        crate::analysis::stack::require_room();
        Self {
            program,
            space,
            asked: Vec::new(),
            followed: Vec::new(),
            stops_at_aliases: false,
            sees_all_parts: true,
        }
    }

    fn occurrence(&mut self, module: &'p Module, name: &Occurrence) -> Meaning<'p> {
        match name.symbol {
            Some(symbol) => self.symbol(module.symbol(symbol)),
            None => self
                .program
                .global(module.text(name.range), self.space)
                .map_or(Meaning::Global, Meaning::Symbol),
        }
    }

    fn clone_for(&self, space: Space) -> Self {
        Self {
            program: self.program,
            space,
            asked: self.asked.clone(),
            followed: self.followed.clone(),
            stops_at_aliases: false,
            sees_all_parts: self.sees_all_parts,
        }
    }

    fn symbol(&mut self, symbol: Symbol<'p>) -> Meaning<'p> {
        let declarations = &symbol.declared().declarations;
        let is_own = declarations.iter().any(|it| !it.is_import() && it.space().meets(self.space));
        let alias = declarations.iter().find(|it| it.is_import());
        match (symbol.import(), alias) {
            (_, Some(_)) | (None, None) if is_own => Meaning::Symbol(symbol),
            (import, _)
                if self.stops_at_aliases
                    && (import.is_some() || alias.is_some())
                    && !import.is_some_and(Import::keeps_name) =>
            {
                Meaning::Symbol(symbol)
            }
            (Some(import), _) => self.following(symbol, |trail| trail.import(symbol.module, import)),
            (None, Some(alias)) => {
                self.following(symbol, |trail| trail.alias(symbol.module, alias.range, alias.name))
            }
            (None, None) => Meaning::Missing,
        }
    }

    fn following(
        &mut self,
        import: Symbol<'p>,
        follow: impl FnOnce(&mut Self) -> Meaning<'p>,
    ) -> Meaning<'p> {
        if self.followed.contains(&import) {
            return Meaning::Unknown;
        }
        self.followed.push(import);
        let meaning = follow(self);
        self.followed.pop();
        meaning
    }

    /// `import name = a.b.c`.
    fn alias(&mut self, module: &'p Module, statement: TextRange, name: TextRange) -> Meaning<'p> {
        let start = module.scopes.occurrences_in(statement).iter().find(|it| it.range != name);
        let Some(start) = start else { return Meaning::Unknown };
        let Some((last, between)) = module.scopes.members_after(start).split_last() else {
            return self.occurrence(module, start);
        };
        let mut outer = self.clone_for(Space::NAMESPACE);
        let first = outer.occurrence(module, start);
        let owner = between.iter().fold(first, |owner, &it| outer.member(owner, module.text(it)));
        self.member(owner, module.text(*last))
    }

    fn import(&mut self, module: &'p Module, import: &Import) -> Meaning<'p> {
        let request = &module.scopes.links.requests[import.request];
        let Some(exporter) = self.program.requested(module, request) else { return Meaning::Unknown };
        match &import.imported {
            Imported::Name(name, _) => self.export(exporter, name),
            Imported::Namespace => self.whole(exporter),
        }
    }

    fn whole(&mut self, exporter: Exporter<'p>) -> Meaning<'p> {
        let assigned = exporter.exports_named(WHOLE_MODULE).next();
        let has_names = || {
            exporter
                .module
                .scopes
                .links
                .exports
                .iter()
                .any(|it| it.scope == exporter.scope && *it.name != *WHOLE_MODULE && !it.is_type_only)
        };
        // An object that is put together of other modules is a module like them.
        let is_barrel = |export: &Export| {
            matches!(export.target, Exported::Value(node) if commonjs::required(exporter.module, node).is_none())
                && !commonjs::stars(exporter).is_empty()
        };
        match assigned {
            Some(_) if self.asked.iter().any(|it| it.0 == exporter && *it.1 == *WHOLE_MODULE) => {
                Meaning::Unknown
            }
            Some(export) if !(exporter.module.is_javascript() && has_names() || is_barrel(export)) => {
                self.asked.push((exporter, WHOLE_MODULE.into()));
                let index = self.asked.len() - 1;
                let meaning = self.target(exporter.module, export);
                self.asked.remove(index);
                meaning
            }
            _ => Meaning::Module(exporter),
        }
    }

    fn export(&mut self, exporter: Exporter<'p>, name: &str) -> Meaning<'p> {
        if self.asked.iter().any(|it| it.0 == exporter && *it.1 == *name) {
            return Meaning::Missing;
        }
        self.asked.push((exporter, name.into()));
        let (module, mut own) = (exporter.module, exporter.exports_named(name).peekable());
        let own_start = own.peek().map(|it| it.range.start());
        for (_, request) in
            commonjs::stars(exporter).into_iter().filter(|&(at, _)| own_start.is_none_or(|own| own < at))
        {
            let found = self.program.requested(module, request).map(|it| self.export(it, name));
            if let Some(found) =
                found.filter(|it| name != "default" && !matches!(it, Meaning::Missing | Meaning::Unknown))
            {
                return found;
            }
        }
        if own_start.is_some() {
            return own
                .map(|it| self.target(module, it))
                .find(|it| *it != Meaning::Missing)
                .unwrap_or(Meaning::Missing);
        }
        let links = &module.scopes.links;
        let is_open = exporter.scope == TOP && !links.is_ecmascript && module.is_javascript();
        let is_assigned = exporter.exports_named(WHOLE_MODULE).next().is_some();
        if name == "default" && (is_assigned || is_open || module.is_declaration_file()) {
            return self.whole(exporter);
        }
        if is_assigned && !is_open {
            let whole = self.clone_for(Space::ALL).whole(exporter);
            return self.member(whole, name).or_else(|| Meaning::Unknown);
        }
        let mut answer =
            if is_open || !module.scopes.damage.is_empty() { Meaning::Unknown } else { Meaning::Missing };
        for request in exporter.stars().filter(|_| name != "default") {
            match self.through_star(module, request, name) {
                Meaning::Missing => {}
                Meaning::Unknown => answer = Meaning::Unknown,
                found => return found,
            }
        }
        let blocks = self.program.other_blocks(exporter, name).into_iter();
        blocks.map(|it| self.export(it, name)).find(|it| *it != Meaning::Missing).unwrap_or(answer)
    }

    fn through_star(&mut self, module: &'p Module, request: &Request, name: &str) -> Meaning<'p> {
        let located = self
            .program
            .locate(module.path(), &request.specifier)
            .filter(|it| it.path.extension().contains("ts"));
        let source = located.and_then(|it| self.program.snapshot.read(&it.path).ok());
        // A barrel has many files, and reading is far cheaper than parsing.
        if source.is_some_and(|it| !mentions(it.text(), name) && !may_pass_on_exports(it.text())) {
            return Meaning::Missing;
        }
        self.program.requested(module, request).map_or(Meaning::Unknown, |it| self.export(it, name))
    }

    fn target(&mut self, module: &'p Module, export: &Export) -> Meaning<'p> {
        let requested = |index: usize| self.program.requested(module, &module.scopes.links.requests[index]);
        match &export.target {
            _ if self.stops_at_aliases && !export.keeps_name() => Meaning::Value(module, export.node),
            Exported::Declared(_, space) if !space.meets(self.space) => Meaning::Missing,
            Exported::Declared(symbol, _) | Exported::Local(symbol, _) => self.symbol(module.symbol(*symbol)),
            Exported::From(request, name, _) => {
                requested(*request).map_or(Meaning::Unknown, |it| self.export(it, name))
            }
            Exported::Namespace(request) => requested(*request).map_or(Meaning::Unknown, |it| self.whole(it)),
            Exported::Value(node) if let Some(request) = commonjs::required(module, *node) => {
                self.program.requested(module, request).map_or(Meaning::Unknown, |it| self.whole(it))
            }
            Exported::Value(node) => match module.node(*node) {
                AstKind::ExportSpecifier(_) => Meaning::Global,
                _ => Meaning::Value(module, *node),
            },
        }
    }

    fn member(&mut self, owner: Meaning<'p>, name: &str) -> Meaning<'p> {
        match owner {
            Meaning::Module(exporter) => self.export(exporter, name),
            Meaning::Symbol(symbol) if symbol.declared().space().meets(Space::NAMESPACE) => {
                let parts = if self.sees_all_parts { self.program.merged(symbol) } else { vec![symbol] };
                let blocks = parts.into_iter().flat_map(|Symbol { module, id }| {
                    module.scopes.blocks(id).into_iter().map(move |scope| Exporter { module, scope })
                });
                let mut exports =
                    blocks.flat_map(|it| it.exports_named(name).map(move |export| (it.module, export)));
                let found =
                    |(module, export)| Some(self.target(module, export)).filter(|it| *it != Meaning::Missing);
                exports.find_map(found).unwrap_or(Meaning::Missing)
            }
            Meaning::Symbol(_) | Meaning::Value(..) | Meaning::Missing => Meaning::Missing,
            Meaning::Global | Meaning::Unknown => Meaning::Unknown,
        }
    }
}

/// It errs towards yes: a comment may stand before the star.
fn may_pass_on_exports(text: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), "export").any(|start| {
        let rest = text[start + "export".len()..].trim_start();
        rest.strip_prefix("type").unwrap_or(rest).trim_start().starts_with(['*', '=', '/'])
    })
}
