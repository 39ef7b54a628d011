//! Who uses a symbol that is about to go.

use ruff_python_ast::AnyNodeRef;

use super::Context;
use crate::analysis::Gap;
use crate::analysis::language::require_intact;
use crate::python::Module;
use crate::python::Program;
use crate::python::imports::{Importer, paths, strings};
use crate::python::modules::Variable;
use crate::python::references::{self, Form, Reach, Reference, Subject};
use crate::python::scopes::{Binder, Import, Role, ScopeId, ScopeKind};
use crate::python::syntax::{layout, nodes};
use crate::python::types::Types;
use crate::report::{Code, Place, Refusal};
use crate::text::{Change, Ranged, TextRange};

#[derive(Default)]
pub(crate) struct Users<'p> {
    /// Each a name, or a whole attribute expression. Sorted by file and position.
    pub(crate) reads: Vec<(&'p Module, TextRange)>,
    imports: Vec<(&'p Module, &'p Import)>,
    /// The statements of stubs that declare it.
    declarations: Vec<(&'p Module, TextRange)>,
}

enum Mention<'p> {
    Read(TextRange),
    Import(&'p Import),
    Declaration(TextRange),
    Harmless,
    /// Another definition or an assignment.
    Redefinition,
    /// It needs the name itself.
    ByName,
}

impl<'p> Users<'p> {
    /// Refuses if anything but reads and imports depends on the symbol whose name stands at `definition`.
    pub(crate) fn find(
        cx: &mut Context<'p>,
        subject: &Subject<'p>,
        definition: &Place,
    ) -> Result<Self, Refusal> {
        Self::of(cx, subject, definition, false)
    }

    pub(crate) fn only(read: (&'p Module, TextRange)) -> Self {
        Self { reads: vec![read], ..Self::default() }
    }

    /// For a symbol that `stays`, its name may be needed too.
    pub(crate) fn of(
        cx: &mut Context<'p>,
        subject: &Subject<'p>,
        definition: &Place,
        stays: bool,
    ) -> Result<Self, Refusal> {
        let found = references::find(&cx.types, subject, Reach::ThroughAliases)?;
        let name = &definition.source[definition.range];
        let by_name = |place: Place| {
            let message = format!(
                "`{name}` is exported or looked up by its name, so it has to stay; remove that use first"
            );
            Refusal::new(Code::StillUsed, message).at(place)
        };
        let mut users = Self::default();
        for site in &found.sites {
            let mention = Mention::of(site, definition);
            // A string may be that of a patch, which an inlined copy would pass by.
            let is_listed =
                matches!(mention, Mention::ByName) && !matches!(site.form, Form::String | Form::Indirect);
            if matches!(mention, Mention::Harmless)
                || stays && is_listed
                || !cx.decide(site.place(), &site.grade)
            {
                continue;
            }
            require_intact(site.module, site.range)?;
            match mention {
                Mention::Read(range) => users.reads.push((site.module, range)),
                Mention::Import(import) => users.imports.push((site.module, import)),
                Mention::Declaration(statement) => users.declarations.push((site.module, statement)),
                Mention::Harmless => {}
                Mention::Redefinition => return Err(redefined(definition, site.place())),
                Mention::ByName => return Err(by_name(site.place())),
            }
        }
        for (place, reason) in found.obstacles().into_iter().filter(|_| !stays) {
            if cx.ask(place.clone(), reason) {
                return Err(by_name(place));
            }
        }
        found.warnings.into_iter().for_each(|warning| cx.warn(warning));
        users.imports.dedup_by_key(|(module, import)| (*module, import.imported));
        Ok(users)
    }

    /// Drops the symbol's imports, and its declarations in stubs.
    pub(crate) fn forget(&self, importer: &mut Importer<'p>, change: &mut Change) -> Result<(), Refusal> {
        self.imports.iter().try_for_each(|&(module, import)| importer.remove_but_load(module, import))?;
        layout::remove_in_files(change, &self.declarations);
        Ok(())
    }
}

/// Asks about the code that may read the global `variable` by a name that is not spelled out.
pub(crate) fn ask_about_unnamed_readers<'p>(types: &Types<'p>, variable: Variable<'p>) {
    let (program, name) = (types.program, variable.name());
    if variable.scope_kind() != ScopeKind::Module {
        return;
    }
    for place in references::blind_lookups(types, variable) {
        program.gaps.note(Gap::new(place, format!("this may read `{name}` by a name that is computed")));
    }
}

/// Code that loads a module by a string, as a framework does with its settings, reads names that it never spells.
pub(crate) fn ask_about_loaders<'p>(program: &'p Program, variable: Variable<'p>) {
    let (home, name) = (variable.module, variable.name());
    if variable.scope() != ScopeId::MODULE || name.starts_with('_') {
        return;
    }
    let modules = program.modules_where(&[&paths::last_name(home.path())], |text, hit| {
        text[hit.end().to_usize()..].starts_with(['"', '\''])
    });
    let loader = modules.into_iter().find_map(|it| Some(it.place(strings::naming(program, it, home).pop()?)));
    if let Some(place) = loader {
        let reason = format!("whatever loads {} by this string may read `{name}`", home.path());
        program.gaps.note(Gap::new(place, reason));
    }
}

/// The refusal for a symbol that has another definition at `other`.
pub(crate) fn redefined(definition: &Place, other: Place) -> Refusal {
    let message = format!(
        "`{}` is overridden or assigned elsewhere, so a use may mean either; remove or rename the other first",
        &definition.source[definition.range]
    );
    Refusal::new(Code::NotApplicable, message).at(definition.clone()).related(other, "the other one")
}

impl<'p> Mention<'p> {
    fn of(site: &Reference<'p>, definition: &Place) -> Self {
        let scopes = &site.module.scopes;
        let path = || site.module.tree().path_to(site.range);
        let import = || scopes.imports.iter().find(|import| import.imported == site.range);
        match site.form {
            Form::Documentation => Self::Harmless,
            Form::Keyword | Form::String | Form::Indirect => Self::ByName,
            // An import in a class body makes it a member.
            Form::AliasedImport => import()
                .filter(|import| scopes.scope(import.scope).kind != ScopeKind::Class)
                .map_or(Self::ByName, Self::Import),
            Form::Attribute => match path().pop() {
                Some(AnyNodeRef::ExprAttribute(it)) if it.ctx.is_load() => Self::Read(it.range),
                _ if *site.module.path() == definition.source.path && site.range == definition.range => {
                    Self::Harmless
                }
                Some(AnyNodeRef::ExprAttribute(_)) => Self::Redefinition,
                _ => Self::ByName,
            },
            Form::Name if *site.module.path() == definition.source.path && site.range == definition.range => {
                Self::Harmless
            }
            Form::Name => {
                match scopes
                    .occurrence_at(site.start())
                    .map(|occurrence| (occurrence.role, scopes.import_of(occurrence)))
                {
                    Some((_, Some(import))) => Self::Import(import),
                    Some((Role::Read, _)) => Self::Read(site.range),
                    Some((Role::Bind(_), _)) if site.module.is_stub() => super::hoist::statement_of(&path())
                        .map_or(Self::Harmless, |it| Self::Declaration(it.range())),
                    Some((Role::Bind(Binder::Declaration), _))
                        if *site.module.path() == definition.source.path =>
                    {
                        Self::Harmless
                    }
                    Some((Role::Bind(Binder::Function), _))
                        if *site.module.path() == definition.source.path
                            && path()
                                .pop()
                                .and_then(|node| node.stmt_function_def())
                                .is_some_and(nodes::is_overload) =>
                    {
                        Self::Harmless
                    }
                    Some((Role::Export, _)) | None => Self::ByName,
                    Some(_) => Self::Redefinition,
                }
            }
        }
    }
}
