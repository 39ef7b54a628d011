//! The places that take a name from one particular module.
//!
//! Not here: where the name goes from there. A module that imports it and passes it on is one user.

use ruff_python_ast::{AnyNodeRef, Expr};

use super::paths::{self, Link};
use super::stars;
use super::strings::{self, Purpose};
use crate::analysis::interrupt;
use crate::python::modules::{Meaning, ModuleRef, Variable};
use crate::python::program::Question;
use crate::python::references::{self, Mention, Owner, Quoted};
use crate::python::scopes::{Import, Role, ScopeId};
use crate::python::syntax::nodes;
use crate::python::{Module, Program};
use crate::report::{Place, Refusal};
use crate::text::{Ranged, TextRange, mentions, word_ranges};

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
    Star,
    Attribute {
        owner: TextRange,
        is_written: bool,
    },
    /// `"owner.name"`.
    Path {
        owner: TextRange,
        purpose: Purpose,
    },
    /// `getattr(owner, "name")`, `patch.object(owner, "name")` and the like.
    Lookup {
        owner: TextRange,
        is_written: bool,
    },
    /// A patch that cannot be pointed at another module, such as `patch.multiple(owner, name=...)`.
    Fixed,
}

impl User<'_> {
    pub(crate) fn place(&self) -> Place {
        self.module.place(self.range)
    }

    /// False of a string, which imports the module by its name.
    pub(crate) fn is_code(&self) -> bool {
        !matches!(self.way, Way::Path { .. })
    }

    /// Whether it puts another value in the module, as a test's patch does.
    pub(crate) fn patches(&self) -> bool {
        match self.way {
            Way::Attribute { is_written, .. } | Way::Lookup { is_written, .. } => is_written,
            Way::Path { purpose, .. } => purpose == Purpose::Patch,
            Way::Fixed => true,
            Way::Import(_) | Way::Star => false,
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

/// Whether other code puts another value into a global that its module binds.
pub(crate) fn is_patched<'p>(program: &'p Program, variable: Variable<'p>) -> bool {
    let (owner, name) = (variable.module, variable.name());
    let patchers =
        || program.modules_where(&[&paths::last_name(owner.path())], |text, _| mentions(text, name));
    variable.bindings().next().is_some()
        && program.once(owner, Question::IsPatched(variable.id), || {
            find_in(program, patchers(), owner, name).iter().any(User::patches)
        })
}

/// Those of `modules` that take `name` from `owner` in another way than by a star.
pub(crate) fn find_in<'p>(
    program: &'p Program,
    modules: impl IntoIterator<Item = &'p Module>,
    owner: &'p Module,
    name: &str,
) -> Vec<User<'p>> {
    interrupt::check();
    let searches = modules.into_iter().map(|module| UserFinder { program, module, owner, name });
    searches
        .flat_map(|it| it.imports().chain(it.attributes()).chain(it.paths()).chain(it.lookups()))
        .collect()
}

fn find_through<'p>(
    program: &'p Program,
    owner: &'p Module,
    name: &str,
    visited: &mut Vec<&'p Module>,
) -> Result<Vec<User<'p>>, Refusal> {
    visited.push(owner);
    let mut users = find_in(program, program.modules_mentioning(&[name])?, owner, name);
    for (module, star) in stars::importers(program, owner, name)? {
        let variable = module.scopes.symbol_in(ScopeId::MODULE, name).map(|id| Variable { module, id });
        let is_hidden = variable.is_some_and(|it| stars::is_bound_after(it, star));
        let is_read = variable.is_some_and(|it| it.occurrences().any(|it| !matches!(it.role, Role::Bind(_))));
        if !is_hidden
            && !visited.contains(&module)
            && (is_read || !find_through(program, module, name, visited)?.is_empty())
        {
            users.push(User { module, range: star.imported, way: Way::Star });
        }
    }
    Ok(users)
}

#[derive(Clone, Copy)]
struct UserFinder<'p, 'n> {
    program: &'p Program,
    module: &'p Module,
    owner: &'p Module,
    name: &'n str,
}

impl<'p> UserFinder<'p, '_> {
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

    fn paths(self) -> impl Iterator<Item = User<'p>> {
        strings::dotted(self.module, self.name).into_iter().filter_map(move |string| {
            let (owner, range) = self.split(&paths::in_string(self.program, self.module, &string.names))?;
            let purpose = match string.purpose {
                Purpose::Patch if string.names.last() != Some(&range) => Purpose::Load,
                purpose => purpose,
            };
            Some(self.user(range, Way::Path { owner, purpose }))
        })
    }

    fn lookups(self) -> Vec<User<'p>> {
        let (module, text) = (self.module, self.module.source.text());
        // Spares most files the parse.
        let is_quoted = |hit: TextRange| text[hit.end().to_usize()..].starts_with(['"', '\'']);
        if !word_ranges(text, self.name).any(is_quoted)
            && !["multiple", "__dict__"].iter().any(|it| mentions(text, it))
        {
            return Vec::new();
        }
        let way = |word: TextRange, mention| match mention {
            Mention::Quoted(Quoted::AttributeOf(Owner::Expression(owner))) if self.means_owner(owner) => {
                Some(Way::Lookup { owner: owner.range(), is_written: is_replaced(module, word) })
            }
            // `f"{__name__}.name"`.
            Mention::Quoted(Quoted::Path { before: "", is_target: true }) if module == self.owner => {
                Some(Way::Fixed)
            }
            Mention::Keyword(call) => {
                references::patched_by_keyword(call).filter(|it| self.means_owner(it)).map(|_| Way::Fixed)
            }
            _ => None,
        };
        let mentions = references::mentions(module, self.name);
        mentions.filter_map(|(word, mention)| Some(self.user(word, way(word, mention)?))).collect()
    }

    /// Whether `expression` is the owner, or a string with its name.
    fn means_owner(self, expression: &Expr) -> bool {
        match (nodes::string_value(expression), self.program.meaning_of(self.module, expression)) {
            (Some(dotted), _) => self.is_owner(&self.program.find_module(self.module.path(), 0, dotted)),
            (None, Some(Meaning::Module(module))) => self.is_owner(&module),
            _ => false,
        }
    }

    /// The part of a path that stands for the owner, and the name after it.
    fn split(self, links: &[Link<'_>]) -> Option<(TextRange, TextRange)> {
        let is_use = |pair: &&[Link<'_>]| {
            pair[0].module().is_some_and(|it| self.is_owner(it))
                && self.module.text(pair[1].range) == self.name
        };
        let pair = links.windows(2).find(is_use)?;
        Some((paths::extent(self.module, links.first()?.range, pair[0].range), pair[1].range))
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

/// Whether the lookup of the string at `name` puts another value there.
fn is_replaced(module: &Module, name: TextRange) -> bool {
    module.tree().path_to(name).into_iter().rev().any(|node| match node {
        AnyNodeRef::ExprSubscript(item) => !item.ctx.is_load(),
        AnyNodeRef::ExprCall(call) => {
            matches!(nodes::last_name(&call.func), Some("object" | "spy" | "setattr" | "delattr"))
        }
        _ => false,
    })
}
