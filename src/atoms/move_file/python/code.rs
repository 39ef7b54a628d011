//! Lets the import statements of one file, and the dotted paths that rest on them, follow a move.

use super::layout::{Layout, file_of};
use crate::analysis::Rebinding;
use crate::atoms::python::Context;
use crate::python::Module;
use crate::python::imports::paths::{self, Link};
use crate::python::imports::users::{self, Way};
use crate::python::imports::{Address, Importer, Placement, Spec};
use crate::python::modules::{Meaning, ModuleRef, Variable};
use crate::python::scopes::{Import, Occurrence, Role, ScopeId, ScopeKind};
use crate::report::{Code, Refusal};
use crate::text::{TextRange, mentions};

/// What becomes of an import block that was sorted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Order {
    Sorted,
    /// Every statement stays where it is, so modules load in the same order as before.
    Kept,
}

/// Answers whether the file's imports now stand in another order.
pub(super) fn follow<'p>(
    cx: &mut Context<'p>,
    layout: &Layout<'_>,
    importer: &mut Importer<'p>,
    module: &'p Module,
    order: Order,
) -> Result<bool, Refusal> {
    let path = layout.path(module.path());
    let moves = path != *module.path();
    for damage in &module.scopes.damage {
        let text = module.text(damage.range);
        if mentions(text, layout.old.file_name()) || moves && mentions(text, "import") {
            cx.program.gaps.note(damage.gap(&module.source));
        }
    }
    let mut file = File { cx, layout, importer, module, respelled: Vec::new() };
    let specs = module.scopes.imports.iter().map(|it| file.new_spec(it)).collect::<Result<Vec<_>, _>>()?;
    let destination = (order == Order::Sorted).then_some((&layout.after, &path));
    let is_reordered = file.importer.restate(module, &specs, destination, &mut file.cx.draft.change);
    file.follow_implicit_binding()?;
    let mut uses = module.scopes.occurrences().iter().filter(|it| !it.role.binds());
    uses.try_for_each(|root| file.follow_path(root))?;
    Ok(is_reordered)
}

struct File<'a, 'l, 'p> {
    cx: &'a mut Context<'p>,
    layout: &'a Layout<'l>,
    importer: &'a mut Importer<'p>,
    module: &'p Module,
    /// What now stands for the first names of a path from a variable.
    respelled: Vec<Respelling<'p>>,
}

struct Respelling<'p> {
    variable: Variable<'p>,
    length: usize,
    text: String,
}

impl<'p> File<'_, '_, 'p> {
    fn new_spec(&mut self, import: &'p Import) -> Result<Spec, Refusal> {
        let (program, module) = (self.cx.program, self.module);
        let old = Spec::of(module, import);
        let from = program.imported_module(module.path(), import);
        self.layout.require_unambiguous(&from, module.place(import.imported))?;
        let submodule = old
            .member
            .as_deref()
            .and_then(|it| paths::submodule(program, &from, it).map(|_| old.module.child(it)));
        let whole = submodule.as_ref().unwrap_or(&old.module);
        let address = self.layout.address(module.path(), whole)?;
        if address == *whole {
            return Ok(old);
        }
        if old.member.is_some() && submodule.is_none() {
            return Ok(Spec { module: address, ..old });
        }
        let address = if address.dotted.is_empty() { self.absolute(whole)? } else { address };
        let new = if old.member.is_some() { Spec::module_itself(address) } else { Spec::plain(address) };
        let Some(binding) = import.binding(module).filter(|_| old.alias.is_none()) else {
            return Ok(new.named(old.bound_name()));
        };
        let variable = Variable { module, id: binding.symbol };
        let is_dotted = |it: &Import| it.member.is_none() && it.alias.is_none() && it.module.contains('.');
        if old.member.is_none() && variable.imports().any(is_dotted) {
            return self.dotted_spec(import, variable, new);
        }
        let new = if new.member.is_none() { Spec::module_itself(new.module) } else { new };
        let name = new.bound_name();
        if name == variable.name() || !self.can_rename(variable, name)? {
            return Ok(new.named(variable.name()));
        }
        self.respell(variable, 1, name);
        Ok(new)
    }

    /// For `import a.b`, whose users spell the whole path.
    fn dotted_spec(&mut self, import: &Import, variable: Variable<'p>, new: Spec) -> Result<Spec, Refusal> {
        let (program, module) = (self.cx.program, self.module);
        let old = Address::of(import);
        let top = new.bound_name();
        if top != variable.name() && !self.is_free(variable, top) {
            let message = format!(
                "`{new}` would bind `{top}`, which means something else in {}; rename that first",
                module.path()
            );
            return Err(Refusal::new(Code::NameCollision, message).at(module.place(import.imported)));
        }
        let subject = (1..=old.parts().count())
            .map(|it| old.prefix(it))
            .find(|it| self.layout.is_subject(&it.resolve(program, module.path())));
        let subject = subject.unwrap_or_else(|| old.prefix(1));
        let (length, address) = (subject.parts().count(), self.layout.address(module.path(), &subject)?);
        self.respell(variable, length, &address.dotted);
        // The statement also loaded the packages on its way, which other code here may use.
        let depth_of = |root: &Occurrence| {
            let names = paths::names_from(module, root.range).map(|it| module.text(it));
            names.zip(subject.parts()).take_while(|(a, b)| a == b).count()
        };
        let depths = variable.occurrences().filter(|it| !it.role.binds()).map(depth_of);
        if let Some(package) = depths.filter(|&it| it < length).max().map(|it| subject.prefix(it)) {
            let covers = |address: &Address| address.prefix(package.parts().count()) == package;
            let lasting = variable.imports().map(Address::of).filter(|it| it.prefix(length) != subject);
            if !lasting.chain([new.module.clone()]).any(|it| covers(&it)) {
                self.importer.add(module, Spec::plain(package), Placement::Beside(import.statement));
            }
        }
        Ok(new)
    }

    /// A package's `__init__` has the names of its loaded submodules, and a star import passes them on.
    fn follow_implicit_binding(&mut self) -> Result<(), Refusal> {
        let (program, module, layout) = (self.cx.program, self.module, self.layout);
        let symbol = module.scopes.symbol_in(ScopeId::MODULE, layout.old.file_name());
        let Some(variable) =
            symbol.filter(|&it| !module.scopes.is_bound(it)).map(|id| Variable { module, id })
        else {
            return Ok(());
        };
        let Meaning::Module(subject) = program.meaning(variable) else { return Ok(()) };
        let Some(file) = file_of(&subject).filter(|_| layout.is_subject(&subject)) else {
            return Ok(());
        };
        let name = layout.new.file_name();
        let is_free = name == variable.name() || self.is_free(variable, name);
        if layout.keeps_package() && self.is_parent() && is_free {
            self.respell(variable, 1, name);
            return Ok(());
        }
        let address = Address::of_file(
            &layout.after,
            &layout.path(&file),
            &layout.path(module.path()),
            self.is_parent(),
        )?;
        let loads_it = |it: &&Import| {
            it.is_star() || paths::loaded_file(program, module, it).is_some_and(|it| *it.path() == file)
        };
        let placement = module
            .scopes
            .imports
            .iter()
            .find(loads_it)
            .map_or(Placement::Top, |it| Placement::Beside(it.statement));
        self.importer.add(module, Spec::module_itself(address).named(variable.name()), placement);
        Ok(())
    }

    fn follow_path(&mut self, root: &'p Occurrence) -> Result<(), Refusal> {
        let (program, module, layout) = (self.cx.program, self.module, self.layout);
        let variable = Variable { module, id: root.symbol };
        let names = || paths::names_from(module, root.range);
        let is_respelled = self.respelled.iter().any(|it| it.variable == variable);
        if !is_respelled && !names().skip(1).any(|it| module.text(it) == layout.old.file_name()) {
            return Ok(());
        }
        let links = paths::in_code(program, module, root);
        let is_subject = |pair: &[Link<'_>]| {
            pair[0]
                .module()
                .and_then(|it| paths::submodule(program, it, module.text(pair[1].range)))
                .is_some_and(|it| layout.is_subject(&it))
        };
        let length = links.windows(2).position(is_subject).map(|it| it + 2);
        let known =
            self.respelled.iter().find(|it| it.variable == variable && it.length == length.unwrap_or(1));
        let end = links.get(length.unwrap_or(1) - 1).map_or(root.range, |it| it.range);
        let (range, text) = match (known, length) {
            (_, Some(_)) if layout.keeps_package() => (end, layout.new.file_name().to_owned()),
            (Some(known), _) => (paths::extent(module, root.range, end), known.text.clone()),
            (None, Some(length)) => {
                (paths::extent(module, root.range, end), self.reach(variable, &links[..length])?)
            }
            (None, None) => return Ok(()),
        };
        if module.text(range) != text {
            self.cx.draft.change.replace(&module.source, range, text);
            self.cx.declare(Rebinding::Deliberate { file: module.path().clone(), range });
        }
        Ok(())
    }

    /// A new spelling for a path that relied on the module being loaded by other code.
    fn reach(&mut self, root: Variable<'p>, links: &[Link<'p>]) -> Result<String, Refusal> {
        let (module, layout) = (self.module, self.layout);
        let at = TextRange::empty(links[0].range.start());
        let file = links.last().and_then(Link::module).and_then(file_of).unwrap_or_default();
        let address =
            Address::of_file(&layout.after, &layout.path(&file), &layout.path(module.path()), false)?;
        let is_top = root.imports().any(|it| it.member.is_none() && it.alias.is_none());
        // Whatever loaded it still does.
        if is_top && address.parts().next() == Some(root.name()) {
            return Ok(address.dotted);
        }
        let placement = root.imports().next().map_or(Placement::Top, |it| Placement::Beside(it.statement));
        Ok(self.importer.import(Spec::module_itself(address), module, at, placement))
    }

    fn respell(&mut self, variable: Variable<'p>, length: usize, text: &str) {
        for binding in variable.bindings() {
            self.cx.declare(Rebinding::Deliberate { file: self.module.path().clone(), range: binding.range });
        }
        self.respelled.push(Respelling { variable, length, text: text.to_owned() });
    }

    /// Whether the variable, which holds the module, can take the module's new name.
    fn can_rename(&self, variable: Variable<'p>, name: &str) -> Result<bool, Refusal> {
        let (program, module) = (self.cx.program, self.module);
        let is_plain = |it: &Import| it.alias.is_none();
        if program.one_hop(variable).is_none()
            || !variable.imports().all(is_plain)
            || !self.is_free(variable, name)
        {
            return Ok(false);
        }
        if variable.scope() != ScopeId::MODULE {
            return Ok(variable.scope_kind() != ScopeKind::Class);
        }
        // Who takes a submodule from its package is rewritten too, unless it comes by a star.
        let follows = |way: Way<'_>| self.is_parent() && !matches!(way, Way::Star);
        let is_published = variable.occurrences().any(|it| it.role == Role::Export) && !self.is_parent();
        Ok(!is_published && users::find(program, module, variable.name())?.iter().all(|it| follows(it.way)))
    }

    /// Whether `name` can stand wherever `variable` does, without hiding anything or being hidden.
    fn is_free(&self, variable: Variable<'p>, name: &str) -> bool {
        let (program, module) = (self.cx.program, self.module);
        let package = program.find_module(module.path(), 0, name);
        let is_package = |it: &Import| {
            it.member.is_none() && it.alias.is_none() && !matches!(package, ModuleRef::Standard(_))
        };
        let scopes = variable.occurrences().map(|it| it.scope);
        let mut others = scopes.filter_map(|scope| module.scopes.lookup(&module.source, scope, name));
        others.all(|id| {
            let mut bindings = module.scopes.bindings(id).peekable();
            bindings.peek().is_some()
                && bindings.all(|it| module.scopes.import_of(it).is_some_and(is_package))
        })
    }

    fn is_parent(&self) -> bool {
        self.module.path().stem() == "__init__" && self.module.path().parent() == self.layout.old.parent()
    }

    /// For a package that a relative import could only name by bare dots.
    fn absolute(&self, address: &Address) -> Result<Address, Refusal> {
        let file = file_of(&address.resolve(self.cx.program, self.module.path())).unwrap_or_default();
        Address::of_file(
            &self.layout.after,
            &self.layout.path(&file),
            &self.layout.path(self.module.path()),
            false,
        )
    }
}
