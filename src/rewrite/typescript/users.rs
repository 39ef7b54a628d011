//! The code that uses a definition which is to go, and the imports and exports that go with it.

use oxc_ast::AstKind;

use super::{Context, extent, refusal};
use crate::analysis::Gap;
use crate::report::{Code, Place, Refusal};
use crate::rewrite::Draft;
use crate::text::TextRange;
use crate::typescript::imports::Importer;
use crate::typescript::references::{self, Form, Reach, Reference};
use crate::typescript::scopes::{RequestKind, Role};
use crate::typescript::syntax::{Node, Spanned};
use crate::typescript::{Module, Program, Space, Symbol, effects};

#[derive(Default)]
pub(crate) struct Users<'p> {
    /// Names, and accesses that end in the name.
    pub(crate) reads: Vec<Node<'p>>,
    /// The names in `export { }` and after `export default`.
    pub(crate) exports: Vec<Node<'p>>,
    imports: Vec<(&'p Module, TextRange)>,
}

impl<'p> Users<'p> {
    pub(crate) fn of(cx: &mut Context<'p>, symbol: Symbol<'p>, space: Space) -> Result<Self, Refusal> {
        let mut found = references::find(cx.program, symbol, space, Reach::ThroughAliases)?;
        references::exposures(cx.program, symbol, space, &mut found);
        if let Some(place) = found.call_by_jsx(cx.program) {
            return Err(still_used(symbol.name(), place));
        }
        let mut users = Self::default();
        for (place, reason) in found.outside {
            if cx.ask(place.clone(), reason) {
                return Err(still_used(symbol.name(), place));
            }
        }
        for site in found.sites.iter().filter(|site| site.form != Form::Documentation) {
            if cx.decide(site.place(), &site.grade) {
                users.add(site, symbol)?;
            }
        }
        users.ask_about_mocks(cx.program, symbol)?;
        if cx.program.is_global(symbol) {
            let texts = effects::texts_naming(cx.program, symbol).into_iter();
            for text in texts.filter(|it| it.source.path != *symbol.module.path()) {
                let reason = format!("this text may be run as code, where it could use `{}`", symbol.name());
                cx.program.gaps.note(Gap::new(text, reason));
            }
        }
        Ok(users)
    }

    /// A test that replaces the module would no longer replace the code that leaves it.
    fn ask_about_mocks(&self, program: &Program, symbol: Symbol<'p>) -> Result<(), Refusal> {
        if self.reads.iter().all(|read| read.module == symbol.module) {
            return Ok(());
        }
        let exporters = self.exports.iter().map(|export| export.module).chain([symbol.module]);
        let files: Vec<_> = exporters.map(|it| it.path().clone()).collect();
        for mock in
            program.requesters(&files)?.iter().filter(|requester| requester.request.kind == RequestKind::Mock)
        {
            let reason = format!(
                "this replaces `{}` for other modules, and would not replace its copies",
                symbol.name()
            );
            program.gaps.note(Gap::new(mock.module.place(mock.request.holder), reason));
        }
        Ok(())
    }

    pub(crate) fn only(read: Node<'p>) -> Self {
        Self { reads: vec![read], ..Self::default() }
    }

    /// Lets `export default name` count as a read, so that the files that import it stay as they are.
    pub(crate) fn read_default_export(&mut self, symbol: Symbol<'p>) -> Result<(), Refusal> {
        let Some(&name) = self
            .exports
            .iter()
            .find(|export| matches!(export.parent().kind(), AstKind::ExportDefaultDeclaration(_)))
        else {
            return Ok(());
        };
        if self.exports.len() > 1 || symbol.declared().is_exported() {
            return Err(refusal(
                Code::StillUsed,
                name,
                "is exported both by name and as the default; drop one of the two first",
            ));
        }
        *self = Self { reads: symbol.uses().collect(), ..Self::default() };
        Ok(())
    }

    /// Drops the imports and the exports of the definition.
    pub(crate) fn forget(&self, importer: &mut Importer<'p>, draft: &mut Draft, program: &'p Program) {
        if let Some(name) =
            self.exports.first().filter(|export| export.module.path().file_name().starts_with("index."))
        {
            let (path, name) = (name.module.path(), name.text());
            draft.warnings.push(format!(
                "{path} no longer exports `{name}`; code outside the project that uses it breaks"
            ));
        }
        for &(module, name) in &self.imports {
            let import = module.scopes.links.imports.iter().find(|import| import.local == name);
            importer.remove(
                module,
                name,
                import.is_some_and(|import| program.has_effects_on_import(module, import.request)),
            );
        }
        for name in &self.exports {
            match name.parent().kind() {
                AstKind::ExportSpecifier(_) => importer.remove(name.module, name.range(), false),
                _ => importer.remove_statement(name.module, extent(name.parent())),
            }
        }
    }

    fn add(&mut self, site: &Reference<'p>, symbol: Symbol<'p>) -> Result<(), Refusal> {
        let node = Node::around(site.module, site.range);
        let is_declaration = site.occurrence().is_some_and(|occurrence| occurrence.role == Role::Declaration);
        match (site.form, node.parent().kind()) {
            (_, AstKind::ExportSpecifier(_) | AstKind::ExportDefaultDeclaration(_)) if !is_declaration => {
                if self.exports.iter().all(|export| export.parent() != node.parent()) {
                    self.exports.push(node);
                }
            }
            (Form::Name, _) if is_declaration => {
                if site
                    .occurrence()
                    .and_then(|occurrence| occurrence.symbol)
                    .is_some_and(|it| site.module.symbol(it).import().is_some())
                {
                    self.imports.push((site.module, site.range));
                } else if site.module != symbol.module {
                    return Err(refusal(
                        Code::StillUsed,
                        node,
                        "is declared here too; remove this declaration first",
                    ));
                }
            }
            (Form::Specifier, _) => {}
            (Form::Name, _) => self.reads.push(node),
            (Form::Member, _) => self.reads.push(node.parent()),
            _ => return Err(still_used(symbol.name(), site.place())),
        }
        Ok(())
    }
}

fn still_used(name: &str, place: Place) -> Refusal {
    Refusal::new(
        Code::StillUsed,
        format!("`{name}` is used here in a way that cannot be rewritten; change this first"),
    )
    .at(place)
}
