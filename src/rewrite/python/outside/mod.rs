//! Keeps or changes the names that frameworks make of Python code: writes pins and migrations, and lets uses follow.
//!
//! The search for references asks about every framework that may go by a name. Each part here takes back only the
//! questions that it has answered.

mod classes;
mod columns;
mod fields;
mod functions;
mod migrations;
pub(crate) mod moves;
mod parameters;
mod pins;
mod routes;
mod schemas;
mod serializers;
mod tables;

use std::rc::Rc;

use super::Context;
use crate::python::frameworks::string_around;
use crate::python::imports::Importer;
use crate::python::modules::Variable;
use crate::python::references::{Family, Form, References, Subject};
use crate::python::scopes::{Binder, Role};
use crate::python::types::{Function, SourceClass, Types};
use crate::python::{Module, Program};
use crate::report::{Grade, Place};
use crate::text::{TextRange, is_word_char};

/// What a rename does for the frameworks, besides editing its references.
struct Upkeep<'a, 'p> {
    cx: &'a mut Context<'p>,
    types: Rc<Types<'p>>,
    found: &'a mut References<'p>,
    importer: Importer<'p>,
    old: &'a str,
    new: &'a str,
    has_pins: bool,
}

/// Writes the pins and migrations of a rename, and adjusts `found`, the references of `subject`, to them.
/// The answer holds the imports that the pins need, if there are any pins.
pub(crate) fn rename<'p>(
    cx: &mut Context<'p>,
    subject: &Subject<'p>,
    family: Option<&Family<'p>>,
    new: &str,
    found: &mut References<'p>,
) -> Option<Importer<'p>> {
    let (types, importer) = (cx.types.clone(), Importer::new(cx.program));
    let mut upkeep = Upkeep { cx, types, found, importer, old: subject.name(), new, has_pins: false };
    // No question means that no library sees a function or a parameter, and spares the plain case the search.
    let is_seen = upkeep.found.sites.iter().any(|site| site.form == Form::Indirect);
    let variable = subject.variable();
    let functions = family.map_or_else(
        || variable.into_iter().flat_map(Function::all_of).collect(),
        |family| family.functions().collect::<Vec<_>>(),
    );
    functions.into_iter().filter(|_| is_seen).for_each(|function| upkeep.function(function));
    if let Some(class) = variable.and_then(class_of) {
        upkeep.class(class);
    }
    match (family, variable) {
        (Some(family), _) => upkeep.member(family),
        (None, Some(variable)) => upkeep.parameter(variable, is_seen),
        (None, None) => {}
    }
    let Upkeep { types, found, .. } = &mut upkeep;
    found.sites.retain(|site| {
        site.form != Form::String || !moves::is_kept_name(types, false, site.module, site.range)
    });
    upkeep.found.sort();
    upkeep.has_pins.then_some(upkeep.importer)
}

fn class_of(variable: Variable<'_>) -> Option<SourceClass<'_>> {
    let name = variable.bindings().find(|binding| binding.role == Role::Bind(Binder::Class))?;
    SourceClass::of_node(variable.module, variable.module.tree().path_to(name.range).pop()?.stmt_class_def()?)
}

impl<'p> Upkeep<'_, 'p> {
    /// Takes back the questions within `range` that name no text to edit.
    fn settle(&mut self, module: &Module, range: TextRange) {
        self.found.sites.retain(|site| {
            site.module != module || site.form != Form::Indirect || !range.contains_range(site.range)
        });
    }

    /// Edits a spelling other than the symbol's own.
    fn respell(&mut self, place: Place, text: &str, grade: &Grade) {
        self.found.sites.retain(|site| {
            *site.module.path() != place.source.path || !place.range.contains_range(site.range)
        });
        self.found.outside_python.retain(|(other, _)| {
            other.source.path != place.source.path || !place.range.contains_range(other.range)
        });
        if self.cx.decide(place.clone(), grade) {
            self.cx.draft.change.replace(&place.source, place.range, text);
        }
    }

    /// The plain strings that hold `text` between characters that are no part of a word: each with the range of that.
    fn strings_holding(&self, text: &str) -> Vec<(&'p Module, TextRange, TextRange)> {
        strings_holding(self.cx.program, text)
    }

    /// Asks about each string that is just the outside name, which changes.
    fn ask_about_uses(&mut self, kind: &str, old: &str, new: &str) {
        for (module, hit, _) in self.strings_holding(old).into_iter().filter(|(_, hit, whole)| hit == whole) {
            if !self.found.has(module, hit) {
                self.respell(
                    module.place(hit),
                    new,
                    &Grade::Uncertain(format!("this string may be the {kind} `{old}`")),
                );
            }
        }
    }

    /// Under `change`, lists the name and answers false. Otherwise it has to be pinned.
    fn must_pin(&mut self, kind: &str, old: &str, new: &str) -> bool {
        if !self.cx.keeps_outside() {
            self.cx.changes_outside(kind, old, new);
        }
        self.cx.keeps_outside() && old != new
    }
}

fn strings_holding<'p>(program: &'p Program, text: &str) -> Vec<(&'p Module, TextRange, TextRange)> {
    let word = text.split(|letter| !is_word_char(letter)).max_by_key(|word| word.len()).unwrap_or(text);
    let modules = program.modules_where(&[word], |code, _| code.contains(text)).into_iter();
    let hits = modules
        .filter(|module| !crate::python::frameworks::django::is_migration(module.path()))
        .flat_map(|module| {
            let code = module.source.text();
            let is_whole = move |&(at, _): &(usize, &str)| {
                !(text.starts_with(is_word_char) && code[..at].ends_with(is_word_char)
                    || text.ends_with(is_word_char) && code[at + text.len()..].starts_with(is_word_char))
            };
            code.match_indices(text).filter(is_whole).map(move |(at, _)| {
                (module, TextRange::at(crate::text::offset(at), crate::text::offset(text.len())))
            })
        });
    hits.filter_map(|(module, hit)| Some((module, hit, string_around(module, hit)?))).collect()
}
