//! Only the files that name the module itself change. Each keeps its own name for the definition, and what it passes on.

use crate::atoms::Offer;
use crate::atoms::typescript::{Context, Cursor, require_intact};
use crate::libraries::typescript::Loaded;
use crate::plan::{Action, ConvertExport, ExportKind};
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::{definitions, extent, refusal};
use crate::text::{TextRange, word_ranges};
use crate::typescript::frameworks::{files, names};
use crate::typescript::imports::{Binding, Entry, Importer, Position, Verb};
use crate::typescript::modules::{Exporter, Requester};
use crate::typescript::references::namespaces::Access;
use crate::typescript::references::{Form, namespaces};
use crate::typescript::scopes::{Export, Exported, Imported, RequestKind, TOP};
use crate::typescript::syntax::{Node, Spanned, layout};
use crate::typescript::{Space, Symbol};

struct Conversion<'s, 'p> {
    symbol: Symbol<'p>,
    /// The name of the export, before and after.
    old: &'s str,
    new: &'s str,
    importer: Importer<'p>,
}

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &ConvertExport) -> Result<(), Refusal> {
    let (home, name) = (cx.module(&step.target_file)?, step.symbol_name.as_str());
    let (old, new, links) = match step.to {
        ExportKind::Named => ("default", name, &home.scopes.links),
        ExportKind::Default => (name, "default", &home.scopes.links),
    };
    let symbol = home.scopes.binding(TOP, name).map(|id| home.symbol(id)).ok_or_else(|| {
        Refusal::new(Code::SymbolNotFound, format!("{} declares no `{name}` at its top", home.path()))
    })?;
    let exports: Vec<_> =
        links.exports_of(symbol.id).filter(|export| &*export.name == old && export.scope == TOP).collect();
    if exports.is_empty() || links.is_commonjs || symbol.import().is_some() {
        return Err(Refusal::new(
            Code::NotApplicable,
            format!("this file does not define `{name}` and export it as `{old}`"),
        )
        .at(symbol.place()));
    } else if let Some(other) =
        links.exports_named(new).iter().find(|other| other.scope == TOP && other.symbol() != Some(symbol.id))
    {
        return Err(Refusal::new(
            Code::NameCollision,
            format!("the file exports something else as `{new}`; convert that first"),
        )
        .at(home.place(other.range)));
    } else if let Some(framework) = files::looking_up(cx.program, symbol) {
        cx.ask_unless_it_breaks(symbol.place(), &format!("{framework} takes this from the file as `{old}`"))?;
    } else if cx.program.exports_for_a_tool(home) {
        cx.ask_unless_it_breaks(
            symbol.place(),
            &format!("no code imports this file, so what loads it may take this as `{old}`"),
        )?;
    }
    let mut conversion = Conversion { symbol, old, new, importer: Importer::new(cx.program) };
    match step.to {
        ExportKind::Named => conversion.export_by_name(cx, &exports)?,
        ExportKind::Default => conversion.export_as_default(cx, &exports)?,
    }
    let mut wrapped = Vec::new();
    for requester in cx.program.requesters(std::slice::from_ref(home.path()))? {
        require_intact(requester.module, requester.request.holder)?;
        conversion.follow(cx, &requester)?;
        wrapped.extend(conversion.wrap_for_loader(cx, &requester).then_some(requester.module));
    }
    for (module, access) in namespaces::accesses(cx.program, &[Exporter::file(home)], old)? {
        match access {
            Access::Named(range, ..)
                if module.scopes.links.imports.iter().any(
                    |import| matches!(import.imported, Imported::Name(_, Some(own)) if own == range),
                ) => {}
            Access::Named(range, form, _) => cx.draft.change.replace(
                &module.source,
                range,
                if form == Form::ShorthandKey { format!("{new}: {old}") } else { new.to_owned() },
            ),
            Access::Loose if let Some(index) = wrapped.iter().position(|other| *other == module) => {
                wrapped.remove(index);
            }
            Access::Whole(range) => cx.ask_unless_it_breaks(
                module.place(range),
                &format!("this uses the whole module, and may take `{old}` from it"),
            )?,
            Access::Loose | Access::HandedOn => {
                let request = module.scopes.links.requests.iter().find(|request| {
                    cx.program.requested(module, request).is_some_and(|other| other.module == home)
                });
                cx.ask_unless_it_breaks(
                    module.place(request.map_or(TextRange::default(), |request| request.range)),
                    &format!("the module gets out of sight here, where `{old}` may be taken from it"),
                )?;
            }
        }
    }
    conversion.importer.finish(&mut cx.draft.change);
    Ok(())
}

/// On the name of an exported definition.
pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let (name, links) = (Node::around(cursor.module, cursor.range), &cursor.module.scopes.links);
    let offer = || {
        let symbol = name.symbol().filter(|symbol| {
            !name.is_name() && symbol.is_top_level() && symbol.import().is_none() && !links.is_commonjs
        })?;
        let (to, title) = match &*links.exports_of(symbol.id).next()?.name {
            "default" => (ExportKind::Named, "Export by name"),
            // A default suits a file that is about one thing.
            _ if links.exports.len() == 1 => (ExportKind::Default, "Export as the default"),
            _ => return None,
        };
        let step = ConvertExport { target_file: cursor.file(), symbol_name: symbol.name().to_owned(), to };
        Some(Offer { title: title.to_owned(), action: Action::ConvertExport(step) })
    };
    Vec::from_iter(offer())
}

impl<'p> Conversion<'_, 'p> {
    fn export_by_name(&mut self, cx: &mut Context<'p>, exports: &[&Export]) -> Result<(), Refusal> {
        let (symbol, home) = (self.symbol, self.symbol.module);
        let is_named = !home.scopes.links.exports_named(self.new).is_empty();
        for export in exports {
            let statement = definitions::top_statement(Node::around(home, export.range));
            match &export.target {
                _ if !is_named && statement.range().contains_range(symbol.place().range) => {
                    let word = word_ranges(home.source.text(), "default")
                        .find(|word| extent(statement).contains_range(*word))
                        .unwrap_or(export.range);
                    cx.draft.change.delete(
                        &home.source,
                        TextRange::new(
                            word.start(),
                            home.source.trimmed(TextRange::new(word.end(), statement.end())).start(),
                        ),
                    );
                }
                Exported::Local(_, range) if statement.kind().as_export_default_declaration().is_none() => {
                    match is_named {
                        true => self.importer.remove(home, *range, false),
                        false => cx
                            .draft
                            .change
                            .delete(&home.source, TextRange::new(range.end(), export.range.end())),
                    }
                }
                Exported::Local(..) if !symbol.is_reassigned() => {
                    self.importer.remove_statement(home, extent(statement));
                    (!is_named).then(|| self.importer.export(symbol)).transpose()?;
                }
                _ => {
                    return Err(refusal(
                        Code::NotApplicable,
                        statement,
                        "hands out a value that the name may not keep, or is a second export",
                    ));
                }
            }
        }
        Ok(())
    }

    fn export_as_default(&mut self, cx: &mut Context<'p>, exports: &[&Export]) -> Result<(), Refusal> {
        let (symbol, home, name, change) = (self.symbol, self.symbol.module, self.old, &mut cx.draft.change);
        let has_default = !home.scopes.links.exports_named("default").is_empty();
        let mut statements: Vec<_> = symbol
            .declared()
            .declarations
            .iter()
            .filter(|own| own.is_exported)
            .map(|own| definitions::top_statement(Node::new(home, own.node)))
            .collect();
        statements.dedup();
        let keyword = |statement: Node<'p>| {
            let word = word_ranges(home.source.text(), "export")
                .find(|word| extent(statement).contains_range(*word))
                .unwrap_or_default();
            TextRange::new(
                word.start(),
                home.source.trimmed(TextRange::new(word.end(), statement.end())).start(),
            )
        };
        let is_alone = |statement: &Node<'p>| {
            home.scopes.links.exports.iter().all(|other| {
                other.symbol() == Some(symbol.id)
                    || other.scope != TOP
                    || !statement.range().contains_range(other.range)
            })
        };
        let flags = symbol.flags();
        match statements[..] {
            [] if has_default => {
                exports.iter().for_each(|export| self.importer.remove(home, export.range, false))
            }
            [] => exports
                .iter()
                .for_each(|export| change.insert(&home.source, export.range.end(), " as default")),
            _ if let Some(shared) = statements.iter().find(|statement| !is_alone(statement)) => {
                return Err(refusal(
                    Code::NotApplicable,
                    *shared,
                    "exports more than this; give it a statement of its own first",
                ));
            }
            [only]
                if !has_default
                    && (flags.is_function() || flags.is_class() || flags.is_interface())
                    && !only.text().starts_with("export declare") =>
            {
                change.insert(&home.source, keyword(only).end(), "default ")
            }
            [.., last] => {
                statements.iter().for_each(|&statement| change.delete(&home.source, keyword(statement)));
                let export = match symbol.declared().space().meets(Space::VALUE) {
                    true if !symbol.is_reassigned() => format!("export default {name}"),
                    true => format!("export {{ {name} as default }}"),
                    false => format!("export type {{ {name} as default }}"),
                };
                if !has_default {
                    change.insert(
                        &home.source,
                        layout::with_comments(home, extent(last)).end(),
                        format!("\n\n{export}{}", home.habits().semicolon),
                    );
                }
            }
        }
        Ok(())
    }

    /// Rewrites what one statement takes from the module.
    fn follow(
        &mut self,
        cx: &mut Context<'p>,
        &Requester { module, request }: &Requester<'p>,
    ) -> Result<(), Refusal> {
        let (links, old, new) = (&module.scopes.links, self.old, self.new);
        let is_own = |index: usize| std::ptr::eq(&links.requests[index], request);
        let entry = |verb, local: &str, is_type_only| Entry {
            position: Position::Beside(request.holder),
            ..Entry::new(
                verb,
                request.specifier.to_string(),
                Binding::Name(new.to_owned(), local.to_owned()),
                is_type_only,
            )
        };
        for import in links.imports.iter().filter(|import| is_own(import.request)) {
            let local = module.text(import.local);
            match &import.imported {
                Imported::Name(name, _) if **name == *old && request.kind == RequestKind::Import => {
                    self.importer.remove(module, import.local, false);
                    self.importer.add(module, entry(Verb::Import, local, import.is_type_only));
                }
                Imported::Name(name, Some(range)) if **name == *old => {
                    cx.draft.change.replace(
                        &module.source,
                        range.cover(import.local),
                        if local == new { new.to_owned() } else { format!("{new}: {local}") },
                    );
                }
                Imported::Name(..) => {}
                Imported::Namespace => {
                    let members = module
                        .symbol(import.symbol)
                        .occurrences()
                        .filter_map(|mention| module.scopes.members_after(mention).first());
                    members
                        .filter(|member| module.text(**member) == old)
                        .for_each(|member| cx.draft.change.replace(&module.source, *member, new));
                    if let Some(export) = links.exports_of(import.symbol).next() {
                        cx.ask_unless_it_breaks(
                            module.place(export.range),
                            &format!("this passes the whole module on, and `{old}` may be taken from it"),
                        )?;
                    }
                }
            }
        }
        for export in &links.exports {
            match &export.target {
                Exported::From(index, name, range) if is_own(*index) && **name == *old => {
                    let text = if *export.name == *new {
                        new.to_owned()
                    } else {
                        format!("{new} as {}", export.name)
                    };
                    cx.draft.change.replace(&module.source, range.cover(export.range), text);
                }
                Exported::Namespace(index) if is_own(*index) => cx.ask_unless_it_breaks(
                    module.place(export.range),
                    &format!("this passes the whole module on, and `{old}` may be taken from it"),
                )?,
                _ => {}
            }
        }
        // A star passes on all but the default.
        if links.stars.iter().any(|star| is_own(star.request))
            && new == "default"
            && links.exports_named(old).is_empty()
        {
            self.importer.add(
                module,
                entry(
                    Verb::Export,
                    old,
                    request.is_type_only || !self.symbol.declared().space().meets(Space::VALUE),
                ),
            );
        }
        Ok(())
    }

    /// Gives `lazy(() => import(...))` the default that it needs.
    fn wrap_for_loader(&self, cx: &mut Context<'p>, &Requester { module, request }: &Requester<'p>) -> bool {
        let load = Node::new(module, request.node);
        let function = load.frame().callable().filter(|function| {
            request.kind == RequestKind::Dynamic
                && function.results().iter().any(|result| result.bare() == load)
        });
        let call = function.and_then(|function| function.node.passed()).filter(|_| self.old == "default");
        let taken = match call.and_then(|(call, _)| names::plain_model_of_call(cx.program, call)?.loads) {
            Some(Loaded::Object) => format!("({{ default: module.{} }})", self.new),
            Some(Loaded::Value) => format!("module.{}", self.new),
            None => return false,
        };
        cx.draft.change.insert(&module.source, load.end(), format!(".then((module) => {taken})"));
        true
    }
}
