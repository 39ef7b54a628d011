//! The places that take a name from one particular module.
//!
//! Not here: where the name goes from there. A module that imports it and passes it on is one user.

use ruff_python_ast::AnyNodeRef;

use super::paths::{self, Link};
use crate::python::modules::{Meaning, ModuleRef, Variable};
use crate::python::scopes::{Exports, Import, Role, ScopeId};
use crate::python::syntax::nodes;
use crate::python::{Module, Program};
use crate::report::{Place, Refusal};
use crate::text::{Ranged, TextRange, word_ranges};
use crate::workspace::FileKind;

#[derive(Clone, Debug)]
pub(crate) struct User<'p> {
    pub(crate) module: &'p Module,
    /// The name that is taken; for a star, the star.
    pub(crate) range: TextRange,
    pub(crate) way: Way<'p>,
}

/// `owner` is the text that stands for the module.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Way<'p> {
    Import(&'p Import),
    /// A star import whose file reads the name, or passes it on to one that does.
    Star(&'p Import),
    Attribute {
        owner: TextRange,
        is_written: bool,
    },
    /// `"owner.name"`.
    Path {
        owner: TextRange,
        is_written: bool,
    },
    /// `getattr(owner, "name")`, `patch.object(owner, "name")` and the like.
    Lookup {
        owner: TextRange,
        is_written: bool,
    },
}

impl User<'_> {
    pub(crate) fn place(&self) -> Place {
        self.module.place(self.range)
    }

    /// Whether it puts another value in the module, as a test's patch does.
    pub(crate) fn patches(&self) -> bool {
        match self.way {
            Way::Attribute { is_written, .. }
            | Way::Path { is_written, .. }
            | Way::Lookup { is_written, .. } => is_written,
            Way::Import(_) | Way::Star(_) => false,
        }
    }
}

/// Who takes `name` from `owner`.
pub(crate) fn find<'p>(
    program: &'p Program,
    owner: &'p Module,
    name: &str,
) -> Result<Vec<User<'p>>, Refusal> {
    find_through(program, owner, name, &mut Vec::new())
}

/// Those of `modules` that take `name` from `owner` in another way than by a star.
pub(crate) fn find_in<'p>(
    program: &'p Program,
    modules: impl IntoIterator<Item = &'p Module>,
    owner: &'p Module,
    name: &str,
) -> Vec<User<'p>> {
    let searches = modules.into_iter().map(|module| Search { program, module, owner, name });
    searches.flat_map(|it| it.imports().chain(it.attributes()).chain(it.strings())).collect()
}

/// Whether `from owner import *` binds `name`, given that `owner` does.
pub(crate) fn is_starred(owner: &Module, name: &str) -> bool {
    let symbol = owner.scopes.symbol_in(ScopeId::MODULE, name);
    symbol.is_some_and(|id| Variable { module: owner, id }.is_exported())
        || !name.starts_with('_') && owner.scopes.exports != Exports::Listed
}

fn find_through<'p>(
    program: &'p Program,
    owner: &'p Module,
    name: &str,
    visited: &mut Vec<&'p Module>,
) -> Result<Vec<User<'p>>, Refusal> {
    visited.push(owner);
    let mut users = find_in(program, program.modules_mentioning(&[name])?, owner, name);
    for (module, star) in star_importers(program, owner, name)? {
        let variable = module.scopes.symbol_in(ScopeId::MODULE, name).map(|id| Variable { module, id });
        let is_hidden = variable.is_some_and(|it| {
            let mut later = it.occurrences().filter(|it| it.start() > star.statement.end());
            later
                .find(|it| it.scope == ScopeId::MODULE)
                .is_some_and(|it| it.role.binds() && !it.role.reads() && !it.conditional)
                && !it.occurrences().any(|it| it.may_fall_through)
        });
        let is_read = variable.is_some_and(|it| it.occurrences().any(|it| !matches!(it.role, Role::Bind(_))));
        if !is_hidden
            && !visited.contains(&module)
            && (is_read || !find_through(program, module, name, visited)?.is_empty())
        {
            users.push(User { module, range: star.imported, way: Way::Star(star) });
        }
    }
    Ok(users)
}

/// The star imports that take `name` from `owner`, whether or not it is used.
pub(crate) fn star_importers<'p>(
    program: &'p Program,
    owner: &Module,
    name: &str,
) -> Result<Vec<(&'p Module, &'p Import)>, Refusal> {
    if !is_starred(owner, name) {
        return Ok(Vec::new());
    }
    let path = owner.path();
    let mut files = program.snapshot.files_mentioning(FileKind::Python, &[&paths::last_name(path)]);
    // Bare dots name a package without a word.
    files.extend(
        path.parent()
            .filter(|_| path.stem() == "__init__")
            .iter()
            .flat_map(|it| program.snapshot.files_below(it)),
    );
    files.sort();
    files.dedup();
    files.retain(|file| {
        matches!(file.extension(), "py" | "pyi")
            && program.snapshot.read(file).is_ok_and(|it| has_star_import(it.text()))
    });
    let imports = program
        .modules(&files)?
        .into_iter()
        .flat_map(|module| module.scopes.imports.iter().map(move |it| (module, it)));
    Ok(imports
        .filter(|(module, it)| {
            it.is_star() && paths::is_file(&program.imported_module(module.path(), it), path)
        })
        .collect())
}

/// Judging by the text alone.
pub(crate) fn has_star_import(text: &str) -> bool {
    text.match_indices('*')
        .any(|(at, _)| text[..at].trim_end_matches([' ', '\t', '\\', '\r', '\n']).ends_with("import"))
}

#[derive(Clone, Copy)]
struct Search<'p, 'n> {
    program: &'p Program,
    module: &'p Module,
    owner: &'p Module,
    name: &'n str,
}

impl<'p> Search<'p, '_> {
    fn imports(self) -> impl Iterator<Item = User<'p>> {
        let named =
            self.module.scopes.imports.iter().filter(move |it| it.member.as_deref() == Some(self.name));
        named
            .filter(move |it| {
                self.module != self.owner
                    && self.is_owner(&self.program.imported_module(self.module.path(), it))
            })
            .map(move |it| self.user(it.imported, Way::Import(it)))
    }

    fn attributes(self) -> impl Iterator<Item = User<'p>> {
        let module = self.module;
        let reads = module.scopes.occurrences().iter().filter(|it| it.role == Role::Read);
        reads
            .filter(move |root| {
                paths::names_from(module, root.range).skip(1).any(|it| module.text(it) == self.name)
            })
            .filter_map(move |root| {
                let (owner, range) = self.split(&paths::in_code(self.program, module, root))?;
                let is_written = matches!(
                    module.tree().path_to(range).last(),
                    Some(AnyNodeRef::ExprAttribute(attribute)) if !attribute.ctx.is_load()
                );
                Some(self.user(range, Way::Attribute { owner, is_written }))
            })
    }

    fn strings(self) -> impl Iterator<Item = User<'p>> {
        let module = self.module;
        let named = move |it: &paths::PathString<'_>| it.names.iter().any(|&it| module.text(it) == self.name);
        // Spares most files the parse.
        let text = module.source.text();
        let may_hold = word_ranges(text, self.name).any(|it| {
            text[it.end().to_usize()..].starts_with(['"', '\'', '.'])
                && text[..it.start().to_usize()].ends_with(['"', '\'', '.', ':'])
        });
        may_hold.then(|| paths::strings(module)).into_iter().flatten().filter(named).filter_map(
            move |string| {
                let is_written = matches!(string.callee, Some("patch" | "object" | "setattr" | "delattr"));
                if let [range] = string.names[..] {
                    return Some(
                        self.user(range, Way::Lookup { owner: self.owner_before(range)?, is_written }),
                    );
                }
                let (owner, range) = self.split(&paths::in_string(self.program, module, &string.names))?;
                let is_written = is_written && string.names.last() == Some(&range);
                Some(self.user(range, Way::Path { owner, is_written }))
            },
        )
    }

    /// The first argument of the lookup whose second is the string at `name`, if it is the owner.
    fn owner_before(self, name: TextRange) -> Option<TextRange> {
        let path = self.module.tree().path_to(name);
        let call = path.iter().rev().find_map(|node| node.expr_call())?;
        let [first, second, ..] = &*call.arguments.args else { return None };
        let callee = nodes::last_name(&call.func)?;
        let Meaning::Module(module) = self.program.meaning_of(self.module, first)? else { return None };
        let is_lookup = callee.ends_with("attr") || matches!(callee, "object" | "spy");
        (is_lookup && second.range().contains_range(name) && self.is_owner(&module)).then(|| first.range())
    }

    /// The part of a path that stands for the owner, and the name after it.
    fn split(self, links: &[Link<'_>]) -> Option<(TextRange, TextRange)> {
        let is_use = |pair: &&[Link<'_>]| {
            pair[0].module().is_some_and(|it| self.is_owner(it))
                && self.module.text(pair[1].range) == self.name
        };
        let pair = links.windows(2).find(is_use)?;
        Some((links.first()?.range.cover(pair[0].range), pair[1].range))
    }

    fn is_owner(self, module: &ModuleRef) -> bool {
        match module {
            ModuleRef::OneOf(candidates) => candidates.iter().any(|it| self.is_owner(it)),
            _ => paths::is_file(module, self.owner.path()),
        }
    }

    fn user(self, range: TextRange, way: Way<'p>) -> User<'p> {
        User { module: self.module, range, way }
    }
}
