//! What one module does as it loads, as far as other modules are concerned: what it imports and what it reads.
//!
//! Class bodies, decorators, defaults and annotations that are not deferred run; so do the project's functions
//! that they call by name. Depends on scopes alone, so no tree is needed.

use rustc_hash::FxHashSet;

use super::timing::{NEVER, bound_at, is_evaluated, runs_with};
use crate::python::imports::{load_effects, paths, stars};
use crate::python::modules::{Meaning, ModuleRef, Variable};
use crate::python::scopes::{Binder, Import, Occurrence, Role, ScopeId, ScopeKind};
use crate::python::syntax::skim;
use crate::python::{Module, Program, stdlib};
use crate::text::{Ranged, TextRange, TextSize};

pub(super) struct Event<'p> {
    /// How far the loading module has got.
    pub(super) progress: TextSize,
    /// The code that runs, which may be a function of another module.
    pub(super) site: (&'p Module, TextRange),
    pub(super) module: &'p Module,
    pub(super) kind: Kind,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Load,
    /// Reads a name that the module binds at this offset.
    Read(TextSize),
    /// Reads the module as an attribute of its package, which it is once it has loaded.
    Attribute,
}

pub(super) fn of<'p>(program: &'p Program, module: &'p Module) -> Vec<Event<'p>> {
    let mut writer = Writer {
        program,
        loading: module,
        progress: TextSize::new(0),
        events: Vec::new(),
        seen: FxHashSet::default(),
        entered: FxHashSet::default(),
    };
    for &statement in &module.scopes.statements {
        if !load_effects::is_main_block(module, statement) {
            writer.run(module, ScopeId::MODULE, statement);
        }
    }
    writer.events
}

/// The packages around `module`, outermost first.
pub(super) fn packages<'p>(program: &'p Program, module: &'p Module) -> Vec<&'p Module> {
    let folders = std::iter::successors(module.path().parent(), |folder| folder.parent());
    let inits = folders.map(|folder| folder.join("__init__.py")).filter(|it| program.snapshot.is_file(it));
    let mut packages: Vec<_> =
        inits.filter_map(|it| program.module(&it).ok()).filter(|&it| it != module).collect();
    packages.reverse();
    packages
}

struct Writer<'p> {
    program: &'p Program,
    loading: &'p Module,
    progress: TextSize,
    events: Vec<Event<'p>>,
    /// Only the first time counts: later, no less is bound.
    seen: FxHashSet<(&'p Module, Kind)>,
    entered: FxHashSet<(&'p Module, ScopeId)>,
}

impl<'p> Writer<'p> {
    /// Runs the part `range` of the body of `scope`.
    fn run(&mut self, module: &'p Module, scope: ScopeId, range: TextRange) {
        let scopes = &module.scopes;

        let imports =
            &scopes.imports[scopes.imports.partition_point(|it| it.statement.start() < range.start())..];
        let mut imports = imports.iter().take_while(|it| range.contains_range(it.statement)).peekable();
        let reads = scopes.occurrences_in(range).iter().filter(|it| it.role.reads());
        for read in reads.map(Some).chain([None]) {
            while let Some(import) =
                imports.next_if(|it| read.is_none_or(|read| it.statement.start() < read.start()))
            {
                let is_sure =
                    scope == ScopeId::MODULE || import.binding(module).is_some_and(|it| !it.conditional);
                if is_sure && !import.for_types_only && runs_with(module, scope, import.scope) {
                    self.advance(scope, import.statement.start());
                    self.import(module, import);
                }
            }
            if let Some(read) =
                read.filter(|it| runs_with(module, scope, it.scope) && is_evaluated(self.program, module, it))
            {
                self.advance(scope, read.start());
                self.read(module, read);
            }
        }
    }

    fn advance(&mut self, scope: ScopeId, to: TextSize) {
        if scope == ScopeId::MODULE {
            self.progress = to;
        }
    }

    fn import(&mut self, module: &'p Module, import: &Import) {
        let site = (module, import.imported);
        let from = self.program.imported_module(module.path(), import);
        self.load(&from, site);
        let Some(member) = import.member.as_deref() else { return };
        if let Some(submodule) = paths::submodule(self.program, &from, member) {
            return self.load(&submodule, site);
        }
        let Some(owner) = self.project_module(&from) else { return };
        if !import.is_star() {
            return self.need(owner, member, site);
        }
        let is_wanted = |name: &str| {
            module.path().stem() == "__init__"
                || module
                    .scopes
                    .symbol_in(ScopeId::MODULE, name)
                    .is_some_and(|it| !module.scopes.is_bound(it))
        };
        for symbol in owner.scopes.symbols().filter(|&it| owner.scopes.symbol(it).scope == ScopeId::MODULE) {
            let name = owner.scopes.name(symbol);
            if stars::is_starred(owner, name)
                && is_wanted(name)
                && bound_at(self.program, owner, name) != Some(NEVER)
            {
                self.need(owner, name, site);
            }
        }
    }

    fn read(&mut self, module: &'p Module, read: &'p Occurrence) {
        let variable = Variable { module, id: read.symbol };
        if variable.scope() == ScopeId::MODULE {
            // Until the module binds the name, it means the builtin.
            if !(read.may_fall_through && stdlib::is_builtin(variable.name())) {
                self.need(module, variable.name(), (module, read.range));
            }
        } else if variable.imports().next().is_none() {
            return self.own_method(module, read);
        }
        let links = paths::in_code(self.program, module, read);
        for pair in links.windows(2) {
            let (Some(package), name) = (pair[0].module(), module.text(pair[1].range)) else { continue };
            let site = (module, pair[1].range);
            if let Some(submodule) = paths::submodule(self.program, package, name) {
                self.project_module(&submodule)
                    .into_iter()
                    .for_each(|it| self.note(it, Kind::Attribute, site));
            } else if let Some(owner) = self.project_module(package) {
                self.need(owner, name, site);
            }
        }
        if let Some(paths::Link { range, meaning: Meaning::Variable(callee) }) = links.last()
            && callee.module.path().is_in_project()
        {
            self.invoke(module, read.range.cover(*range), *callee);
        }
    }

    /// Runs what the name at `path` calls, if it is called or decorates something.
    fn invoke(&mut self, module: &'p Module, path: TextRange, callee: Variable<'p>) {
        let Some(scope) = body_of(callee) else { return };
        let home = callee.module;
        let is_decorator = skim::may_follow(module.source.text(), path, "@")
            && module.scopes.scopes().any(|(_, it)| {
                it.range.contains_range(path) && it.name.is_some_and(|name| path.end() < name.start())
            });
        let last = paths::names_from(module, path).nth(1).unwrap_or(path);
        let is_called = is_called(module, last);
        let method = |name: &str| body_of(Variable { module: home, id: home.scopes.bound_in(scope, name)? });
        let bodies: Vec<_> = match home.scopes.scope(scope).kind {
            ScopeKind::Class if last != path => {
                method(module.text(last)).filter(|_| is_called || is_decorator).into_iter().collect()
            }
            ScopeKind::Class if is_called || is_decorator => {
                ["__new__", "__init__", "__post_init__"].into_iter().filter_map(method).collect()
            }
            ScopeKind::Class if is_in_class_header(module, path) => {
                let is_metaclass = skim::may_follow(module.source.text(), path, "=");
                let hooks: &[_] =
                    if is_metaclass { &["__new__", "__init__"] } else { &["__init_subclass__"] };
                hooks.iter().copied().filter_map(method).collect()
            }
            ScopeKind::Function if is_called && is_decorator => {
                let inner = home
                    .scopes
                    .scopes()
                    .filter(|(_, it)| it.parent == Some(scope) && it.kind == ScopeKind::Function);
                std::iter::once(scope).chain(inner.map(|(id, _)| id)).collect()
            }
            ScopeKind::Function if last == path && (is_called || is_decorator) => vec![scope],
            _ => Vec::new(),
        };
        bodies.into_iter().for_each(|body| self.enter(home, body));
    }

    /// Follows `self.method(...)` within one class.
    fn own_method(&mut self, module: &'p Module, read: &Occurrence) {
        let name = paths::names_from(module, read.range).nth(1).filter(|&it| is_called(module, it));
        if let Some(name) = name.filter(|_| matches!(module.text(read), "self" | "cls"))
            && let Some(class) = module.scopes.class_around(read.scope)
            && let Some(body) = module
                .scopes
                .bound_in(class, module.text(name))
                .and_then(|id| body_of(Variable { module, id }))
        {
            self.enter(module, body);
        }
    }

    fn enter(&mut self, module: &'p Module, scope: ScopeId) {
        if self.entered.insert((module, scope)) {
            self.run(module, scope, module.scopes.scope(scope).range);
        }
    }

    fn load(&mut self, module: &ModuleRef, site: (&'p Module, TextRange)) {
        if let Some(module) = self.project_module(module).filter(|&it| !self.seen.contains(&(it, Kind::Load)))
        {
            for module in packages(self.program, module).into_iter().chain([module]) {
                self.note(module, Kind::Load, site);
            }
        }
    }

    fn need(&mut self, owner: &'p Module, name: &str, site: (&'p Module, TextRange)) {
        if let Some(at) =
            bound_at(self.program, owner, name).filter(|&at| owner != self.loading || at > self.progress)
        {
            self.note(owner, Kind::Read(at), site);
        }
    }

    fn note(&mut self, module: &'p Module, kind: Kind, site: (&'p Module, TextRange)) {
        if self.seen.insert((module, kind)) || kind == Kind::Read(NEVER) {
            self.events.push(Event { progress: self.progress, site, module, kind });
        }
    }

    fn project_module(&self, module: &ModuleRef) -> Option<&'p Module> {
        match module {
            ModuleRef::File(path) if path.is_in_project() && super::is_run(path) => {
                self.program.module(path).ok()
            }
            _ => None,
        }
    }
}

/// The scope of the function or class that `variable` is defined as.
fn body_of(variable: Variable<'_>) -> Option<ScopeId> {
    let name = variable
        .bindings()
        .next_back()
        .filter(|it| matches!(it.role, Role::Bind(Binder::Function | Binder::Class)))?;
    let mut scopes = variable.module.scopes.scopes();
    scopes
        .find(|(_, it)| it.name == Some(name.range) && it.kind != ScopeKind::TypeParameters)
        .map(|(id, _)| id)
}

fn is_called(module: &Module, name: TextRange) -> bool {
    module.source.text()[module.scopes.trailer_of(name.end()).to_usize()..].starts_with('(')
}

fn is_in_class_header(module: &Module, code: TextRange) -> bool {
    let mut classes = module.scopes.scopes().filter(|(_, scope)| scope.kind == ScopeKind::Class);
    classes.any(|(_, class)| {
        class.name.is_some_and(|name| name.end() < code.start()) && code.end() < class.body.start()
    })
}
