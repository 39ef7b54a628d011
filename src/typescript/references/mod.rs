//! Finds the references to a variable, a type or an export: narrow by scope, search the text, confirm each hit
//! by binding.

mod comments;
mod components;
mod exposure;
mod foreign;
mod libraries;
mod lookalikes;
pub(crate) mod members;
mod names;
pub(crate) mod namespaces;
mod narrowing;
mod subject;
mod variants;

pub(crate) use exposure::exposures;
pub(crate) use foreign::{evaluated_mentions, foreign_callee, foreign_name};
pub(crate) use libraries::add_library_readers;
pub(crate) use subject::{Subject, qualifier_of};

use super::modules::Exporter;
use super::scopes::{Occurrence, Role};
use super::{Module, Program, Space, Symbol};
use crate::report::{Grade, Place, Refusal};
use crate::text::TextRange;

#[derive(Clone, Debug)]
pub(crate) struct Reference<'p> {
    pub(crate) module: &'p Module,
    /// The name alone.
    pub(crate) range: TextRange,
    pub(crate) form: Form,
    pub(crate) grade: Grade,
}

/// How a reference is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// An occurrence of a variable: [`Reference::occurrence`] tells its role.
    Name,
    /// After a module or a namespace: `a.name`, `a["name"]`, `import("a").Name`.
    Member,
    /// In an import or an export, where it is no variable of the file: `import { name as b }`,
    /// `export { name } from`, `export { a as name }`.
    Specifier,
    /// A key or a string by which a module's object is taken apart, spied on or mocked.
    Key,
    /// Such a key that is a variable too: `const { name } = a`.
    ShorthandKey,
    Documentation,
    /// Code that may use the symbol without a name that could be edited, such as `a[key]`.
    Indirect,
}

/// How far to follow a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reach {
    /// The places that spell its name.
    SameName,
    /// Also the uses of the names that `as` and default exports give it.
    ThroughAliases,
}

#[derive(Default)]
pub(crate) struct References<'p> {
    /// Declarations included, sorted by file and position.
    pub(crate) sites: Vec<Reference<'p>>,
    /// Possible mentions in components and settings, each with the reason. All are uncertain.
    pub(crate) outside: Vec<(Place, String)>,
    /// The modules that export it under its name.
    pub(crate) exporters: Vec<Exporter<'p>>,
}

impl<'p> Reference<'p> {
    pub(crate) fn place(&self) -> Place {
        self.module.place(self.range)
    }

    pub(crate) fn occurrence(&self) -> Option<&'p Occurrence> {
        self.module.scopes.occurrence_at(self.range.start()).filter(|_| self.form == Form::Name)
    }
}

/// The references to the declarations of `symbol` in `space`. Refused if a file that may hold one cannot be read.
pub(crate) fn find<'p>(
    program: &'p Program,
    symbol: Symbol<'p>,
    space: Space,
    reach: Reach,
) -> Result<References<'p>, Refusal> {
    search(program, names::Target::of_symbol(program, symbol, space), reach)
}

/// [`find`] for any subject.
pub(crate) fn of_subject<'p>(
    program: &'p Program,
    subject: Subject<'p>,
    reach: Reach,
) -> Result<References<'p>, Refusal> {
    match subject {
        Subject::Variable(symbol, space) => find(program, symbol, space, reach),
        Subject::Export(module, export) => {
            search(program, names::Target::of_export(module, export, Space::ALL), reach)
        }
        Subject::Member(module, name) => members::find(program, module, name),
    }
}

fn search<'p>(
    program: &'p Program,
    mut target: names::Target<'p>,
    reach: Reach,
) -> Result<References<'p>, Refusal> {
    let (mut found, mut aliases) = variants::find_with_variants(program, &mut target, reach)?;
    let mut done = vec![target.origins];
    while let Some(alias) = aliases.pop().filter(|_| reach == Reach::ThroughAliases) {
        if !done.contains(&alias.origins) {
            aliases.extend(names::find(program, &alias, &mut found, false)?);
            done.push(alias.origins);
        }
    }
    program.snapshot.check_cancelled()?;
    found.sort();
    Ok(found)
}

impl<'p> References<'p> {
    /// Some JSX that is compiled to a call of the symbol, which no site shows.
    pub(crate) fn call_by_jsx(&self, program: &Program) -> Option<Place> {
        let declarations = self.sites.iter().filter_map(|site| {
            let name = site.occurrence().filter(|it| it.role == Role::Declaration)?;
            Some(site.module.symbol(name.symbol?))
        });
        declarations.flat_map(|it| program.jsx_using(it).map(move |range| it.module.place(range))).next()
    }

    fn add(&mut self, module: &'p Module, range: TextRange, form: Form) {
        self.sites.push(Reference { module, range, form, grade: Grade::Resolved });
    }

    fn doubt(&mut self, module: &'p Module, range: TextRange, form: Form, reason: impl Into<String>) {
        self.sites.push(Reference { module, range, form, grade: Grade::Uncertain(reason.into()) });
    }

    /// A site that was found twice keeps its surer grade, and else the form that was found first.
    fn sort(&mut self) {
        self.sites.retain(|site| site.module.path().is_in_project());
        let key = |it: &Reference<'p>| {
            (it.module.path(), it.range.start(), it.form == Form::Indirect, it.grade.clone())
        };
        self.sites.sort_by_key(key);
        self.sites.dedup_by(|a, b| {
            a.module == b.module
                && a.range == b.range
                && (a.form == Form::Indirect) == (b.form == Form::Indirect)
        });
    }
}
