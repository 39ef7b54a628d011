//! The edit for each site. A word that says two things is split, so that one of them can stay.

use super::Renaming;
use crate::report::{Code, Refusal};
use crate::text::{Change, TextRange};
use crate::typescript::modules::{Exporter, Meaning};
use crate::typescript::references::{Form, Reference, Subject};
use crate::typescript::scopes::{self, Exported, Imported, Occurrence, Role};
use crate::typescript::syntax::{Spanned, jsdoc};
use crate::typescript::{Module, Space, Symbol};

pub(super) fn make(renaming: &Renaming<'_, '_>, change: &mut Change) -> Result<(), Refusal> {
    let mut editor = Editor { renaming, change };
    renaming.sites.iter().try_for_each(|site| editor.edit(site))
}

struct Editor<'e, 'p> {
    renaming: &'e Renaming<'e, 'p>,
    change: &'e mut Change,
}

impl<'p> Editor<'_, 'p> {
    fn edit(&mut self, site: &Reference<'p>) -> Result<(), Refusal> {
        match (site.form, site.occurrence()) {
            (_, Some(name)) => return self.edit_name(site, name),
            (Form::Specifier, _) => return self.edit_specifier(site),
            (Form::ShorthandKey, _) => self.keep_variable(site, ": "),
            (Form::Documentation, _) if self.renaming.aliased.iter().any(|it| it.module == site.module) => {}
            _ => self.swap(site),
        }
        Ok(())
    }

    fn edit_name(&mut self, site: &Reference<'p>, name: &Occurrence) -> Result<(), Refusal> {
        let (module, renaming) = (site.module, self.renaming);
        let Some(symbol) = name.symbol.map(|it| module.symbol(it)) else {
            self.swap_beside_key(site, name.form);
            return Ok(());
        };
        let is_subject = matches!(renaming.subject, Subject::Variable(it, _) if it == symbol);
        let is_imported = name.role == Role::Declaration
            && symbol.import().is_some_and(|it| it.keeps_name() && it.local == site.range);
        let is_listed = |it: &scopes::Export| {
            it.keeps_name() && matches!(it.target, Exported::Local(_, range) if range == site.range)
        };
        let is_exported = matches!(name.form, scopes::Form::Shorthand | scopes::Form::ExportShorthand)
            && module.scopes.links.exports.iter().any(is_listed);
        let joint = if name.form == scopes::Form::Shorthand { ": " } else { " as " };
        let is_shared =
            name.space == Space::ALL && self.has_namesake(|space| renaming.program.meaning(symbol, space));
        if is_shared && is_javascript_code(site) && !renaming.aliased.contains(&symbol) {
            self.follow_value(site, Some(symbol).filter(|_| is_imported));
        } else if is_shared {
            let is_needed = !is_imported || self.is_namesake_used(symbol);
            let is_used =
                symbol.occurrences().any(|it| it.role != Role::Declaration && it.space.meets(renaming.space));
            match () {
                () if is_imported && !is_used => {}
                () if !is_needed && !renaming.aliased.contains(&symbol) => self.swap(site),
                () if (is_imported || is_exported) && !renaming.aliased.contains(&symbol) => {
                    self.add_beside(site)
                }
                () => return Err(cannot_split(site)),
            }
        } else if renaming.aliased.contains(&symbol) {
            match () {
                () if is_imported || is_exported && name.form == scopes::Form::Shorthand => {
                    self.keep_variable(site, joint)
                }
                () if is_exported => {
                    self.change.insert(&module.source, site.range.end(), format!(" as {}", renaming.new_name))
                }
                () => {}
            }
        } else if is_imported && is_subject {
            self.keep_key(site, joint);
        } else if is_imported || is_exported {
            self.swap(site);
        } else {
            self.swap_beside_key(site, name.form);
        }
        Ok(())
    }

    fn edit_specifier(&mut self, site: &Reference<'p>) -> Result<(), Refusal> {
        let (module, program, links) = (site.module, self.renaming.program, &site.module.scopes.links);
        let import = links
            .imports
            .iter()
            .find(|it| matches!(it.imported, Imported::Name(_, Some(range)) if range == site.range));
        let export = links
            .exports
            .iter()
            .find(|it| matches!(it.target, Exported::From(_, _, range) if range == site.range));
        match (import, export) {
            // Its module was not found, so nothing says that the variable's uses are the symbol's.
            (Some(import), _) if import.keeps_name() => {
                let is_pattern = module
                    .scopes
                    .occurrence_at(site.range.start())
                    .is_some_and(|it| it.form == scopes::Form::Shorthand);
                self.keep_variable(site, if is_pattern { ": " } else { " as " });
            }
            (import, _) if is_javascript_code(site) && !self.renaming.space.meets(Space::VALUE) => {
                let mut uses = import.into_iter().flat_map(|it| module.symbol(it.symbol).occurrences());
                if uses.any(|it| it.role == Role::Erased && it.space.meets(self.renaming.space)) {
                    return Err(cannot_split(site));
                }
            }
            _ if is_javascript_code(site) => self.swap(site),
            (Some(import), _)
                if self.has_namesake(|space| program.meaning(module.symbol(import.symbol), space)) =>
            {
                let symbol = module.symbol(import.symbol);
                let is_used = symbol
                    .occurrences()
                    .any(|it| it.role != Role::Declaration && it.space.meets(self.renaming.space));
                match (is_used, self.is_namesake_used(symbol)) {
                    (true, true) => return Err(cannot_split(site)),
                    (true, false) => self.swap(site),
                    (false, _) => {}
                }
            }
            (_, Some(export))
                if self.has_namesake(|space| {
                    program.export(Exporter { module, scope: export.scope }, &export.name, space)
                }) =>
            {
                if !export.keeps_name() {
                    return Err(cannot_split(site));
                }
                self.add_beside(site);
            }
            _ => self.swap(site),
        }
        Ok(())
    }

    /// In JavaScript an import or an export stands for the value. A type of the same name needs an `@import`.
    fn follow_value(&mut self, site: &Reference<'p>, imported: Option<Symbol<'p>>) {
        let (module, is_value) = (site.module, self.renaming.space.meets(Space::VALUE));
        if is_value {
            self.swap(site);
        }
        let is_used_as_type = |it: &Symbol<'p>| it.occurrences().any(|it| it.space == Space::TYPE);
        if let Some(import) = imported.filter(is_used_as_type).and_then(Symbol::import) {
            let request = &module.scopes.links.requests[import.request];
            let name = if is_value { module.text(site.range) } else { self.renaming.new_name };
            let comment =
                jsdoc::import_comment(&format!("{{ {name} }}"), &module.habits().quoted(&request.specifier));
            self.change.insert(&module.source, request.holder.start(), comment + "\n");
        }
    }

    /// Whether the name also has a meaning that is not renamed: a type beside a value.
    fn has_namesake(&self, meaning: impl Fn(Space) -> Meaning<'p>) -> bool {
        Space::ALL.without(self.renaming.space).each().any(|it| matches!(meaning(it), Meaning::Symbol(_)))
    }

    fn is_namesake_used(&self, import: Symbol<'p>) -> bool {
        import
            .occurrences()
            .any(|it| it.role != Role::Declaration && it.space.without(self.renaming.space) != Space::NONE)
    }

    fn swap(&mut self, site: &Reference<'p>) {
        self.change.replace(&site.module.source, site.range, self.renaming.new_name);
    }

    fn swap_beside_key(&mut self, site: &Reference<'p>, form: scopes::Form) {
        if form == scopes::Form::Shorthand { self.keep_key(site, ": ") } else { self.swap(site) }
    }

    /// `old: new`, or `old as new`.
    fn keep_key(&mut self, site: &Reference<'p>, joint: &str) {
        self.change.insert(
            &site.module.source,
            site.range.start(),
            format!("{}{joint}", site.module.text(site.range)),
        );
        self.swap(site);
    }

    /// `new: old`, or `new as old`.
    fn keep_variable(&mut self, site: &Reference<'p>, joint: &str) {
        self.change.insert(
            &site.module.source,
            site.range.start(),
            format!("{}{joint}", self.renaming.new_name),
        );
    }

    /// `old, new` in an import or an export, each marked as a type if that is all it is.
    fn add_beside(&mut self, site: &Reference<'p>) {
        let (module, program) = (site.module, self.renaming.program);
        let (is_marked, is_in_type_statement) = type_marks(module, site.range);
        let config = program.config(module);
        let is_import =
            module.scopes.occurrence_at(site.range.start()).is_some_and(|it| it.role == Role::Declaration);
        let must_mark = !is_in_type_statement
            && (config.is_on("verbatimModuleSyntax") || config.is_on("isolatedModules") && !is_import);
        let is_value = self.renaming.space.meets(Space::VALUE);
        if must_mark && is_value && !is_marked {
            self.change.insert(&module.source, site.range.start(), "type ");
        }
        let gap = if module.source.opens_line(site.range.start()) {
            format!("\n{}", module.source.indentation(site.range.start()))
        } else {
            " ".to_owned()
        };
        let mark = if is_marked || must_mark && !is_value { "type " } else { "" };
        self.change.insert(
            &module.source,
            site.range.end(),
            format!(",{gap}{mark}{}", self.renaming.new_name),
        );
    }
}

/// Whether the specifier at `name` says `type`, and whether its statement does.
fn type_marks(module: &Module, name: TextRange) -> (bool, bool) {
    let path = module.path_to(name);
    let is_in_type_statement = path.iter().any(|it| {
        let kinds = [
            it.as_import_declaration().map(|it| it.import_kind),
            it.as_export_named_declaration().map(|it| it.export_kind),
            it.as_export_from_declaration().map(|it| it.export_kind),
        ];
        kinds.into_iter().flatten().any(|it| it.is_type())
    });
    let specifier =
        path.iter().find(|it| it.as_import_specifier().is_some() || it.as_export_specifier().is_some());
    (specifier.is_some_and(|it| it.start() < name.start()), is_in_type_statement)
}

fn is_javascript_code(site: &Reference<'_>) -> bool {
    site.module.is_javascript() && site.module.scopes.documentation_at(site.range.start()).is_none()
}

fn cannot_split(site: &Reference<'_>) -> Refusal {
    let message = format!(
        "this stands for a type and for a value called `{}`, and only one of them is renamed; give each a name of its own here first",
        site.module.text(site.range)
    );
    Refusal::new(Code::NotApplicable, message).at(site.place())
}
