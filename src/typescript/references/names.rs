//! The places that spell one name of a symbol.

use oxc_ast::ast::Expression;
use oxc_semantic::SymbolFlags;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::namespaces::{self, Access};
use super::{Form, References, comments, lookalikes};
use crate::analysis::scripts;
use crate::report::{Place, Refusal};
use crate::text::TextRange;
use crate::typescript::modules::{Exporter, Meaning, computed, paths};
use crate::typescript::scopes::{Export, Exported, Imported, Occurrence, Request, WHOLE_MODULE};
use crate::typescript::syntax::Spanned;
use crate::typescript::syntax::names::name_ranges;
use crate::typescript::{Module, Program, Space, Symbol};
use crate::workspace::FileKind;

/// A name where it is given: in declarations that merge, or by an alias.
pub(super) struct Target<'p> {
    pub(super) name: &'p str,
    pub(super) origins: Vec<Meaning<'p>>,
    pub(super) space: Space,
    homes: Vec<&'p Module>,
    is_global: bool,
    /// Whether other files can name it.
    is_public: bool,
}

struct Search<'s, 'p> {
    program: &'p Program,
    target: &'s Target<'p>,
    found: &'s mut References<'p>,
    aliases: Vec<Target<'p>>,
    exporters: Vec<Exporter<'p>>,
}

impl<'p> Target<'p> {
    pub(super) fn of_symbol(program: &'p Program, symbol: Symbol<'p>, space: Space) -> Self {
        let is_global = program.is_global(symbol);
        let mut symbols = program.merged(symbol);
        symbols.extend(twin(program, symbol));
        if is_global {
            // The quick list of scripts may lack one.
            let modules = program
                .files_mentioning(&[symbol.name()])
                .into_iter()
                .filter_map(|it| program.module(&it).ok());
            let named = modules
                .flat_map(|module| module.scopes.named(symbol.name()).iter().map(|&it| module.symbol(it)));
            symbols.extend(named.filter(|&it| program.is_global(it)));
            symbols.retain(|&it| it == symbol || can_merge(it, space) && can_merge(symbol, space));
        }
        symbols.retain(|it| it.declared().space().meets(space));
        let is_exported = |it: &Symbol<'p>| {
            it.declared().is_exported()
                || it
                    .module
                    .scopes
                    .links
                    .exports
                    .iter()
                    .any(|export| export.symbol() == Some(it.id) && export.keeps_name())
        };
        Self {
            name: symbol.name(),
            space,
            homes: symbols.iter().map(|it| it.module).collect(),
            is_global,
            is_public: is_global || symbols.iter().any(is_exported),
            origins: symbols.into_iter().map(Meaning::Symbol).collect(),
        }
    }

    pub(super) fn of_export(module: &'p Module, export: &'p Export, space: Space) -> Self {
        let same = module
            .scopes
            .links
            .exports_named(&export.name)
            .iter()
            .filter(|it| it.scope == export.scope && !it.keeps_name());
        let origins = same.map(|it| Meaning::Value(module, it.node)).collect();
        Self { name: &export.name, origins, space, homes: vec![module], is_global: false, is_public: true }
    }

    pub(super) fn add_origin(&mut self, origin: Meaning<'p>, home: &'p Module) {
        self.origins.push(origin);
        self.homes.push(home);
    }

    /// Whether `origin` finds this in one of the spaces that it shares with `space`.
    pub(super) fn is(&self, space: Space, origin: impl Fn(Space) -> Meaning<'p>) -> bool {
        (self.space & space).each().any(|it| self.origins.contains(&origin(it)))
    }

    pub(super) fn is_member_of(&self, program: &'p Program, owner: Meaning<'p>, space: Space) -> bool {
        self.is(space, |it| program.origins().of_member(owner, self.name, it))
    }
}

/// Scripts that each declare a function or a constant of one name are separate programs.
fn can_merge(symbol: Symbol<'_>, space: Space) -> bool {
    symbol.module.is_declaration_file()
        || symbol.declarations(space).all(|it| {
            it.flags.is_ambient()
                || !it.flags.contains(SymbolFlags::BlockScopedVariable) && !it.flags.is_function()
        })
}

/// The same export in the `.d.ts` file that describes a JavaScript file, or the other way round.
fn twin<'p>(program: &'p Program, symbol: Symbol<'p>) -> Option<Symbol<'p>> {
    symbol.module.scopes.links.exports_of(symbol.id).find(|it| it.keeps_name())?;
    let other = program.module(&program.twin_of(symbol.module.path())?).ok()?;
    let export = Exporter::file(other).exports_named(symbol.name()).find(|it| it.keeps_name())?;
    Some(other.symbol(export.symbol()?))
}

/// Answers with the other names that the target is given.
pub(super) fn find<'p>(
    program: &'p Program,
    target: &Target<'p>,
    found: &mut References<'p>,
    is_own_name: bool,
) -> Result<Vec<Target<'p>>, Refusal> {
    let mut search = Search { program, target, found, aliases: Vec::new(), exporters: Vec::new() };
    let mut modules = target.homes.clone();
    let is_unspelled = matches!(target.name, "default" | WHOLE_MODULE);
    if target.is_public && !is_unspelled {
        modules.extend(program.modules_for(&program.files_mentioning(&[target.name]), |_| false)?);
    }
    let spellings = |module: &'p Module| module.occurrences_spelling(&[target.name]);
    let mut prepared = modules.par_iter().map(|it| spellings(it)).collect::<Vec<_>>().into_iter();
    let mut done = 0;
    while done < modules.len() {
        let (module, known) = (modules[done], search.exporters.len());
        let occurrences = prepared.next().unwrap_or_else(|| spellings(module));
        if !modules[..done].contains(&module) {
            search.visit(module, occurrences);
        }
        if is_unspelled && search.exporters.len() > known {
            modules
                .extend(program.requesters(std::slice::from_ref(module.path()))?.iter().map(|it| it.module));
        }
        done += 1;
    }
    if target.is_public {
        search.add_namespace_uses(&modules)?;
        if is_unspelled {
            // An import that is not found spells nothing of it but the name of its file.
            let files: Vec<_> =
                search.exporters.iter().map(|exporter| exporter.module.path().clone()).collect();
            let words = program.specifier_words(&files).0;
            let others = program.files_mentioning(&words.iter().map(String::as_str).collect::<Vec<_>>());
            let others = program.modules_for(&others, |_| false)?;
            modules.extend(others.into_iter().filter(|other| !modules.contains(other)).collect::<Vec<_>>());
        }
        for module in &modules {
            lookalikes::add(program, module, target.name, &search.exporters, search.found);
        }
        search.add_outside();
    }
    if is_own_name {
        search.found.exporters = search.exporters;
    }
    Ok(search.aliases)
}

impl<'p> Search<'_, 'p> {
    fn visit(&mut self, module: &'p Module, spellings: Vec<&Occurrence>) {
        let (name, mut verdicts) = (self.target.name, FxHashMap::default());
        let first_site = self.found.sites.len();
        for occurrence in spellings {
            if module.text(occurrence.range) == name
                && *verdicts
                    .entry((occurrence.symbol, occurrence.space))
                    .or_insert_with(|| self.means_it(module, occurrence))
            {
                self.found.add(module, occurrence.range, Form::Name);
            }
            self.visit_members(module, occurrence);
        }
        self.visit_imports(module);
        self.visit_exports(module, first_site);
        comments::add(self.program, module, self.target, self.found);
        if self.target.is_public && !self.target.is_global {
            super::components::add(module, self.target, &self.target.homes, self.found);
        }
        for hit in name_ranges(if module.scopes.damage.is_empty() { "" } else { module.source.text() }, name)
        {
            if module.scopes.damage_at(hit).is_some() && self.is_in_reach(module, hit) {
                self.found.doubt(module, hit, Form::Key, "this code does not parse");
            }
        }
    }

    fn is_in_reach(&self, module: &'p Module, hit: TextRange) -> bool {
        let meant = module.scopes.lookup_at(hit.start(), self.target.name, self.target.space);
        self.target.is_public
            || meant.is_some_and(|it| self.target.origins.contains(&Meaning::Symbol(module.symbol(it))))
    }

    fn means_it(&self, module: &'p Module, name: &Occurrence) -> bool {
        let Some(symbol) = name.symbol.map(|it| module.symbol(it)) else {
            return self.target.is_global && self.target.space.meets(name.space);
        };
        let is_origin = self.target.origins.contains(&Meaning::Symbol(symbol));
        if symbol.import().is_none() || !self.target.is_public {
            return is_origin && self.target.space.meets(name.space);
        }
        self.target.is(name.space, |space| self.program.origins().of_symbol(symbol, space))
    }

    fn visit_members(&mut self, module: &'p Module, start: &Occurrence) {
        let members = module.scopes.members_after(start);
        let spells_it = |it: &TextRange| module.text(*it) == self.target.name;
        if !self.target.is_public || !members.iter().any(spells_it) {
            return;
        }
        let is_global_object = start.symbol.is_none()
            && matches!(module.text(start.range), "globalThis" | "window" | "self" | "global");
        if self.target.is_global
            && self.target.space.meets(Space::VALUE)
            && is_global_object
            && spells_it(&members[0])
        {
            self.found.add(module, members[0], Form::Member);
        }
        // A CommonJS module may use its own exports.
        let own = match (module.text(start.range), members) {
            ("exports", [name, ..]) => Some(name),
            ("module", [exports, name, ..]) if module.text(*exports) == "exports" => Some(name),
            _ => None,
        };
        if let Some(name) = own.filter(|it| start.symbol.is_none() && spells_it(it))
            && self.target.is_member_of(self.program, Meaning::Module(Exporter::file(module)), Space::VALUE)
        {
            self.found.add(module, *name, Form::Member);
        }
        let owners = self.program.meanings_along(module, start);
        for (index, (&member, owner)) in members.iter().zip(owners).enumerate() {
            if spells_it(&member)
                && self.target.is_member_of(self.program, owner, module.space_of_member(start, index))
            {
                self.found.add(module, member, Form::Member);
            }
        }
    }

    fn visit_imports(&mut self, module: &'p Module) {
        let links = &module.scopes.links;
        for import in links.imports.iter().filter(|_| self.target.is_public) {
            let (name, spelled) = match &import.imported {
                Imported::Name(name, spelled) => (&**name, *spelled),
                Imported::Namespace => (WHOLE_MODULE, None),
            };
            let is_it = name == self.target.name || name == "default" && self.target.name == WHOLE_MODULE;
            if is_it && self.asks_for_it(module, &links.requests[import.request]) && !import.keeps_name() {
                spelled.into_iter().for_each(|it| self.found.add(module, it, Form::Specifier));
                self.aliases.push(Target::of_symbol(
                    self.program,
                    module.symbol(import.symbol),
                    self.target.space,
                ));
            }
        }
    }

    /// The sites from `first_site` on are this module's.
    fn visit_exports(&mut self, module: &'p Module, first_site: usize) {
        let links = &module.scopes.links;
        for export in &links.exports {
            let is_site = |range| self.found.sites[first_site..].iter().any(|it| it.range == range);
            let is_given_here = self.target.origins.contains(&Meaning::Value(module, export.node))
                && *export.name == *self.target.name;
            let hands_it_out = match &export.target {
                _ if is_given_here => {
                    if module.text(export.range) == self.target.name {
                        self.found.add(module, export.range, Form::Specifier);
                    }
                    true
                }
                Exported::Declared(symbol, _) => {
                    self.target.origins.contains(&Meaning::Symbol(module.symbol(*symbol)))
                }
                Exported::Local(_, range) => module.text(*range) == self.target.name && is_site(*range),
                Exported::From(request, name, range) if **name == *self.target.name => {
                    let asks = self.asks_for_it(module, &links.requests[*request]);
                    if asks {
                        self.found.add(module, *range, Form::Specifier);
                    }
                    asks
                }
                _ => false,
            };
            let exporter = Exporter { module, scope: export.scope };
            if hands_it_out && !is_given_here && !export.keeps_name() {
                self.aliases.push(Target::of_export(module, export, self.target.space));
            } else if hands_it_out && !self.exporters.contains(&exporter) {
                self.exporters.push(exporter);
            }
        }
    }

    fn asks_for_it(&self, module: &'p Module, request: &Request) -> bool {
        let exporter = self.program.requested(module, request);
        exporter.is_some_and(|it| self.target.is_member_of(self.program, Meaning::Module(it), Space::ALL))
    }

    /// What is done with the objects of the modules and namespaces that have it, beyond `a.name`.
    fn add_namespace_uses(&mut self, mentioning: &[&'p Module]) -> Result<(), Refusal> {
        let (program, target) = (self.program, self.target);
        let has_it = |owner| target.is_member_of(program, owner, Space::ALL);
        self.exporters = namespaces::with_stars(program, std::mem::take(&mut self.exporters), |it| {
            has_it(Meaning::Module(it))
        })?;
        let files: Vec<_> = self.exporters.iter().map(|it| it.module.path()).collect();
        let loads_one = |module: &&Module| computed::may_load(module, &files);
        let mut is_loose = target.space.meets(Space::VALUE) && mentioning.par_iter().any(loads_one);
        for module in self
            .exporters
            .iter()
            .map(|it| it.module)
            .filter(|it| !it.scopes.links.is_ecmascript && it.is_javascript())
        {
            let reads = module.nodes().iter().filter_map(|it| it.kind().as_static_member_expression());
            for read in reads.filter(|it| {
                it.property.name == target.name
                    && matches!(it.object.get_inner_expression(), Expression::ThisExpression(_))
            }) {
                self.found.doubt(
                    module,
                    read.property.range(),
                    Form::Member,
                    "`this` may be the exports of the module",
                );
            }
        }
        for (module, access) in namespaces::accesses(program, &self.exporters, target.name)? {
            match access {
                Access::Named(range, form, space) if space.meets(target.space) => {
                    self.found.add(module, range, form)
                }
                Access::Whole(range) if target.space.meets(Space::VALUE) && target.name != "default" => {
                    let reason = format!(
                        "this uses a whole module or namespace, and so may see the name `{}`",
                        target.name
                    );
                    self.found.doubt(module, range, Form::Indirect, reason);
                    is_loose = true;
                }
                Access::Loose => is_loose |= target.space.meets(Space::VALUE),
                _ => {}
            }
        }
        for &module in mentioning.iter().filter(|_| is_loose) {
            for (range, form) in namespaces::possible_keys(program, module, target.name) {
                self.found.doubt(
                    module,
                    range,
                    form,
                    "the object of its module is handed around, and this may read from it",
                );
            }
        }
        Ok(())
    }

    fn add_outside(&mut self) {
        let (snapshot, name) = (&self.program.snapshot, self.target.name);
        if matches!(name, "default" | WHOLE_MODULE) {
            return;
        }
        let stems: Vec<_> = self
            .exporters
            .iter()
            .map(|it| format!("{}.", paths::split_ending(it.module.path().file_name()).0))
            .collect();
        let kinds = [
            (FileKind::Component, true),
            (FileKind::Template, self.target.is_global),
            (FileKind::Configuration, false),
        ];
        for (kind, counts_anywhere) in kinds {
            for source in scripts::read_all(
                snapshot,
                &scripts::files_mentioning(snapshot, kind, &[name]),
                &self.program.gaps,
            ) {
                let counts = |hit: &TextRange| {
                    counts_anywhere
                        || stems.iter().any(|it| source.text()[..hit.start().into()].ends_with(it))
                };
                let places =
                    name_ranges(source.text(), name).filter(counts).map(|it| Place::new(&source, it));
                self.found
                    .outside
                    .extend(places.map(|it| (it, "this file is not analysed, and may use it".to_owned())));
            }
        }
    }
}
