//! The files that use the symbol take it from its new file.

use super::Move;
use crate::atoms::typescript::Context;
use crate::report::{Code, Refusal};
use crate::text::{Change, TextRange};
use crate::typescript::imports::{Binding, Entry, Position, Usage, Verb};
use crate::typescript::modules::{Exporter, Requester, computed};
use crate::typescript::references::namespaces::{self, Access};
use crate::typescript::scopes::{
    Export, Exported, Form, Import, Imported, Request, RequestKind, Role, WHOLE_MODULE,
};
use crate::typescript::syntax::{Node, Spanned, layout};
use crate::typescript::{Module, Program, Space, Symbol};
use crate::workspace::FileKind;

struct Followers<'f, 'm, 'p> {
    program: &'p Program,
    moving: &'f mut Move<'m, 'p>,
    change: &'f mut Change,
    symbol: Symbol<'p>,
    /// Whether a file that no longer imports anything from the old one has to go on loading it.
    keeps_loading: bool,
}

/// Answers whether the new file has to export the symbol.
pub(super) fn follow<'p>(
    cx: &mut Context<'p>,
    moving: &mut Move<'_, 'p>,
    symbol: Symbol<'p>,
    keeps_old_name: bool,
) -> Result<bool, Refusal> {
    let (program, source) = (cx.program, moving.source);
    let is_commonjs = !source.scopes.links.is_ecmascript;
    let exports: Vec<_> = source
        .scopes
        .links
        .exports_of(symbol.id)
        .filter(|it| (!is_commonjs || it.is_type_only) && *it.name != *WHOLE_MODULE)
        .collect();
    let requesters = program.requesters(std::slice::from_ref(source.path()))?;
    let loads_source = moving
        .moved
        .names()
        .any(|it| it.role == Role::Read && moving.moved.need(it).is_some_and(|it| it.import().is_none()));
    let keeps_loading = !loads_source && program.acts_on_load(source);
    let mut followers = Followers { program, moving, change: &mut cx.draft.change, symbol, keeps_loading };
    // A mock of the old file has to go on standing in for the symbol.
    let is_mocked = requesters.iter().any(|requester| requester.request.kind == RequestKind::Mock);
    let target = followers.moving.target;
    let mut lists = Vec::new();
    for export in &exports {
        let mut must_stay =
            keeps_old_name || is_mocked || followers.is_needed_in_place(export, &requesters)?;
        for requester in
            requesters.iter().filter(|it| it.module != source && (!is_mocked || it.module == target))
        {
            must_stay |= !followers.redirect(requester, export)?;
        }
        lists.extend(followers.withdraw(export, must_stay)?);
    }
    if is_commonjs {
        for (requester, export) in requesters
            .iter()
            .filter(|requester| requester.module == target)
            .flat_map(|it| source.scopes.links.exports_of(symbol.id).map(move |export| (it, export)))
        {
            followers.redirect(requester, export)?;
        }
    }
    // The target may also have it through a barrel.
    for import in target
        .scopes
        .links
        .imports
        .iter()
        .filter(|import| matches!(&import.imported, Imported::Name(name, _) if **name == *symbol.name()))
    {
        let is_direct = requesters.iter().any(|it| {
            it.module == target && it.request.range == target.scopes.links.requests[import.request].range
        });
        if !is_direct && program.meaning(target.symbol(import.symbol), Space::ALL).symbol() == Some(symbol) {
            followers.moving.importer.remove(target, import.local, false);
            followers.use_own(target.symbol(import.symbol));
        }
    }
    let is_used_at_home = followers.import_at_home(&lists)?;
    Ok(is_used_at_home || !exports.is_empty())
}

impl<'p> Followers<'_, '_, 'p> {
    /// Whether code that cannot be edited, or seen, takes the export from the old file.
    fn is_needed_in_place(&self, export: &Export, requesters: &[Requester<'p>]) -> Result<bool, Refusal> {
        let (program, source) = (self.program, self.moving.source);
        let is_published = program.is_entry_point(source.path());
        let stem = program.specifier_words(std::slice::from_ref(source.path())).0;
        let word = if &*export.name == "default" {
            stem.iter().map(String::as_str).collect()
        } else {
            vec![&*export.name]
        };
        let is_passed_on = |it: &Requester<'p>| {
            let links = &it.module.scopes.links;
            links.exports.iter().any(|export| match export.target {
                Exported::Namespace(request) => links.requests[request].range == it.request.range,
                _ => export.symbol().and_then(|symbol| links.import_of(symbol)).is_some_and(|import| {
                    import.imported == Imported::Namespace
                        && links.requests[import.request].range == it.request.range
                }),
            })
        };
        let is_unseen = |module: &&Module| {
            if computed::may_load(module, &[source.path()]) {
                return true;
            }
            let links = &module.scopes.links;
            let is_lost = |it: &Import| {
                matches!(&it.imported, Imported::Name(name, _) if *name == export.name)
                    && program.is_mystery(module.path(), &links.requests[it.request].specifier)
            };
            !module.scopes.damage.is_empty() || links.imports.iter().any(is_lost)
        };
        // A default export that no file imports is there for a framework or a tool.
        let takes_default = |it: &Requester<'p>| {
            let links = &it.module.scopes.links;
            let is_default = |request: usize, name: &str| {
                name == "default" && links.requests[request].range == it.request.range
            };
            links.imports.iter().any(|import| match &import.imported {
                Imported::Name(name, _) => is_default(import.request, name),
                Imported::Namespace => is_default(import.request, "default"),
            }) || links.exports.iter().any(
                |it| matches!(&it.target, Exported::From(request, name, _) if is_default(*request, name)),
            )
        };
        let is_for_a_tool = &*export.name == "default" && !requesters.iter().any(takes_default)
            || program.exports_for_a_tool(source)
            || super::frameworks::is_found_in_place(program, self.symbol, &export.name, self.moving.target);
        Ok(is_published
            || is_for_a_tool
            || requesters.iter().any(is_passed_on)
            || &*export.name == "default"
                && requesters.iter().any(|requester| requester.request.kind == RequestKind::Dynamic)
            || !program.snapshot.files_mentioning(FileKind::Component, &word).is_empty()
            || program.modules_for(&program.files_mentioning(&word), |_| false)?.iter().any(is_unseen)
            || !namespaces::accesses(program, &[Exporter::file(source)], &export.name)?
                .iter()
                .all(|it| self.is_followed(it.0, it.1)))
    }

    /// Whether it is a plain `a.name` after `import * as a`, or `import("a").Name` in a type.
    fn is_followed(&self, module: &Module, access: Access) -> bool {
        let Access::Named(range, ..) = access else { return false };
        let is_in_type = |it: &Request| it.kind == RequestKind::Type && it.holder.contains_range(range);
        if module != self.moving.source && module.scopes.links.requests.iter().any(is_in_type) {
            return true;
        }
        let imports = module
            .scopes
            .links
            .imports
            .iter()
            .filter(|import| module.scopes.links.requests[import.request].kind == RequestKind::Import);
        imports
            .flat_map(|import| module.symbol(import.symbol).occurrences())
            .any(|it| module.scopes.members_after(it).first() == Some(&range))
    }

    /// Answers whether the requester can do without the old file's export.
    fn redirect(&mut self, requester: &Requester<'p>, export: &Export) -> Result<bool, Refusal> {
        let (module, target, links) = (requester.module, self.moving.target, &requester.module.scopes.links);
        let is_it = |index: usize| links.requests[index].range == requester.request.range;
        let specifier = if module == target {
            Some(String::new())
        } else {
            self.moving.importer.specifier(module, target.path()).ok()
        };
        let is_static =
            matches!(requester.request.kind, RequestKind::Import | RequestKind::Reexport | RequestKind::Type)
                || module == target && requester.request.kind == RequestKind::Require;
        let Some(specifier) = specifier.filter(|_| is_static) else {
            return Ok(!self.mentions(requester, export));
        };
        let name = self.symbol.name();
        if requester.request.kind == RequestKind::Type {
            self.redirect_type(requester, export, &specifier);
            return Ok(true);
        }
        let entry = |verb, local: &str, is_type_only| Entry {
            position: Position::Beside(requester.request.holder),
            ..Entry::new(
                verb,
                specifier.clone(),
                Binding::Name(name.to_owned(), local.to_owned()),
                is_type_only,
            )
        };
        for import in links.imports.iter().filter(|import| is_it(import.request)) {
            match &import.imported {
                Imported::Name(imported, _) if *imported == export.name => {
                    let keeps_loading = self.keeps_loading
                        && (module.is_javascript() && !import.is_type_only
                            || module.symbol(import.symbol).occurrences().any(|it| it.role == Role::Read));
                    self.moving.importer.remove(module, import.local, keeps_loading);
                    if module == target {
                        self.use_own(module.symbol(import.symbol));
                    } else {
                        self.moving
                            .importer
                            .add(module, entry(Verb::Import, module.text(import.local), import.is_type_only));
                    }
                }
                Imported::Namespace => self.leave_namespace(
                    module.symbol(import.symbol),
                    export,
                    entry(Verb::Import, name, false),
                )?,
                Imported::Name(..) => {}
            }
        }
        for passed in &links.exports {
            if let Exported::From(request, from, range) = &passed.target
                && is_it(*request)
                && *from == export.name
            {
                self.moving.importer.remove(module, *range, self.keeps_loading && !passed.is_type_only);
                if module != target || *passed.name != *name {
                    self.moving.importer.add(module, entry(Verb::Export, &passed.name, passed.is_type_only));
                }
            }
        }
        let barrel = Exporter::file(module);
        let is_starred = &*export.name != "default"
            && barrel.stars().any(|it| it.range == requester.request.range)
            && barrel.exports_named(&export.name).next().is_none();
        let has_it_anyway = *export.name == *name
            && (module == target
                || barrel.stars().any(|it| {
                    !it.is_type_only
                        && self
                            .program
                            .locate(module.path(), &it.specifier)
                            .is_some_and(|it| it.path == *target.path())
                }));
        if is_starred && !has_it_anyway {
            self.pass_on(
                module,
                entry(Verb::Export, &export.name, requester.request.is_type_only || self.is_type()),
            )?;
        }
        Ok(true)
    }

    /// `import("old").Name` names the new file, which itself needs only the name.
    fn redirect_type(&mut self, requester: &Requester<'p>, export: &Export, specifier: &str) {
        let (module, request, name) = (requester.module, requester.request, self.symbol.name());
        let mut words =
            Node::new(module, request.node).descendants().filter(|inner| inner.start() > request.range.end());
        let is_qualifier = |it: &Node<'p>| {
            it.kind().as_identifier_name().is_some()
                && it
                    .ancestors()
                    .find(|outer| outer.kind().as_ts_import_type_qualified_name().is_none())
                    .is_some_and(|outer| outer.id == request.node)
        };
        let Some(word) = words.find(is_qualifier).filter(|it| *it.text() == *export.name) else { return };
        if module == self.moving.target {
            self.change.replace(&module.source, TextRange::new(request.holder.start(), word.end()), name);
        } else {
            self.change.replace(&module.source, request.range, specifier);
            if word.text() != name {
                self.change.replace(&module.source, word.range(), name);
            }
        }
    }

    fn pass_on(&mut self, module: &'p Module, entry: Entry) -> Result<(), Refusal> {
        if entry.is_type_only && module.is_javascript() {
            let message = format!(
                "{} has to go on exporting `{}`, and JavaScript cannot export a type again; leave it where it is",
                module.path(),
                self.symbol.name()
            );
            return Err(Refusal::new(Code::NotApplicable, message).at(self.symbol.place()));
        }
        self.moving.importer.add(module, entry);
        Ok(())
    }

    fn mentions(&self, requester: &Requester<'p>, export: &Export) -> bool {
        let is_starred =
            Exporter::file(requester.module).stars().any(|it| it.range == requester.request.range);
        requester.request.kind != RequestKind::Augmentation
            && (is_starred
                || &*export.name == "default"
                || crate::text::mentions(requester.module.source.text(), &export.name))
    }

    fn is_type(&self) -> bool {
        !self.symbol.declared().space().meets(Space::VALUE)
    }

    /// The target's uses of an import become uses of the definition.
    fn use_own(&mut self, import: Symbol<'p>) {
        let (module, old, new) = (import.module, import.name(), self.symbol.name());
        for name in import.occurrences().filter(|occurrence| occurrence.role != Role::Declaration) {
            match name.form {
                Form::ExportShorthand if old == new => self.moving.importer.remove(module, name.range, false),
                _ if old == new => {}
                Form::ExportShorthand => {
                    self.change.insert(&module.source, name.range.start(), format!("{new} as "))
                }
                Form::Shorthand => self.change.insert(&module.source, name.range.end(), format!(": {new}")),
                _ => self.change.replace(&module.source, name.range, new),
            }
        }
    }

    /// `a.name` becomes a name of its own.
    fn leave_namespace(
        &mut self,
        namespace: Symbol<'p>,
        export: &Export,
        entry: Entry,
    ) -> Result<(), Refusal> {
        let module = namespace.module;
        let selects_it = |it: &&_| {
            module.scopes.members_after(it).first().is_some_and(|it| *module.text(*it) == *export.name)
        };
        let uses: Vec<_> = namespace.occurrences().filter(selects_it).collect();
        let mut gone = Vec::new();
        for name in uses {
            let whole = name.range.cover(module.scopes.members_after(name)[0]);
            let access = module
                .path_to(whole)
                .into_iter()
                .rfind(|node| node.end() >= whole.end())
                .map_or(whole, Spanned::range);
            let is_type_only = self.program.is_erased(module, name)
                && (namespace.import().is_some_and(|import| import.is_type_only)
                    || self.moving.importer.marks_types(module));
            let spelled = match module == self.moving.target {
                true => self.symbol.name().to_owned(),
                false => self.moving.importer.bind(
                    Entry { is_type_only, ..entry.clone() },
                    Usage::like(name, module, name.range.start()),
                )?,
            };
            let is_query = name.role == Role::Erased
                && Node::new(module, name.node)
                    .ancestors()
                    .any(|it| it.kind().as_ts_type_query().is_some() && access.contains_range(it.range()));
            self.change.replace(
                &module.source,
                access,
                if is_query { format!("typeof {spelled}") } else { spelled },
            );
            gone.push(access);
        }
        // The other symbols that move leave it too.
        let moves = |member: &TextRange| {
            self.moving.moved.symbols.iter().any(|symbol| symbol.name() == module.text(*member))
        };
        gone.extend(
            namespace
                .occurrences()
                .filter(|name| module.scopes.members_after(name).first().is_some_and(moves))
                .map(|name| name.range),
        );
        self.moving.importer.drop_unused(module, &gone);
        Ok(())
    }

    /// Takes the export out of the old file, or has it passed on. Answers with the use of the name that goes.
    fn withdraw(&mut self, export: &Export, must_stay: bool) -> Result<Option<TextRange>, Refusal> {
        let (source, target) = (self.moving.source, self.moving.target);
        if must_stay {
            let specifier = self.moving.importer.specifier(source, target.path())?;
            let binding = Binding::Name(self.symbol.name().to_owned(), export.name.to_string());
            self.pass_on(
                source,
                Entry::new(Verb::Export, specifier, binding, export.is_type_only || self.is_type()),
            )?;
        }
        let Exported::Local(_, name) = export.target else { return Ok(None) };
        match source.ast().body.iter().find(|statement| statement.node_id() == export.node) {
            _ if self.moving.moved.holds(name) => {}
            Some(statement) => {
                self.moving.importer.remove_statement(source, layout::statement_range(source, statement))
            }
            None => self.moving.importer.remove(source, name, false),
        }
        Ok(Some(name))
    }

    /// Answers whether the old file still uses the symbol.
    fn import_at_home(&mut self, lists: &[TextRange]) -> Result<bool, Refusal> {
        let (source, name) = (self.moving.source, self.symbol.name());
        let uses: Vec<_> = self
            .symbol
            .occurrences()
            .filter(|it| !self.moving.moved.holds(it.range) && !lists.contains(&it.range))
            .collect();
        let is_factory = self.program.is_used_by_jsx(self.symbol, &self.moving.moved.ranges());
        if uses.is_empty() && !is_factory {
            return Ok(false);
        }
        let is_erased = !is_factory && uses.iter().all(|usage| self.program.is_erased(source, usage));
        let importer = &mut self.moving.importer;
        let specifier = importer.specifier(source, self.moving.target.path())?;
        let binding = Binding::Name(name.to_owned(), name.to_owned());
        let entry =
            Entry::new(importer.verb(source), specifier, binding, is_erased && importer.marks_types(source));
        // Its code ran after all that the file imports.
        let position = if self.keeps_loading { Position::Last } else { Position::Sorted };
        importer.add(source, Entry { position, ..entry });
        Ok(true)
    }
}
