//! The scope guard: the instruction explains every statement, class member and file that changed.
//!
//! It compares the files before and after, not the edits. Imports, export lists, `export` itself, specifiers,
//! comments between statements and white space do not count.

use rayon::prelude::*;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::Revision;
use crate::atoms::{Past, Selection};
use crate::guard::Step;
use crate::guard::pairs::cancel;
use crate::plan::Action;
use crate::report::{Code, Place, Refusal};
use crate::text::{FilePath, TextRange};
use crate::typescript::scopes::{Exported, Imported, TOP, Unit};
use crate::typescript::syntax::names::name_ranges;
use crate::typescript::syntax::{Node, Spanned};
use crate::typescript::{Module, Program, Space};

/// What one instruction may change, judging by its fields alone.
#[derive(Default)]
struct Licence {
    /// `None` for the whole project.
    file: Option<FilePath>,
    /// A unit may change if it mentions one of these, or lies in a definition of that name.
    words: Vec<String>,
    /// Or if it overlaps this, before the step.
    selection: Option<TextRange>,
    /// Or if it holds a parenthesis: a function is also called through aliases, wrappers and its class.
    covers_calls: bool,
    /// Whether it writes code in place of what it explains.
    writes_code: bool,
    /// The file that may be created, or the file or folder that may move and where to.
    arrival: Option<(Option<FilePath>, FilePath)>,
}

pub(super) fn check(step: &Step<'_, Program>, changed: &[Revision<'_>], past: &Past) -> Result<(), Refusal> {
    let licence = Licence::new(&step.instruction.action, past)?.with_aliases(step, changed);
    for file in &step.change.files {
        let [old, new] = [&file.before, &file.after].map(|it| it.as_ref().map(|it| &it.path));
        let is_licensed = match (old, new, &licence.arrival) {
            (Some(old), Some(new), _) if old == new => true,
            (None, Some(new), Some((from, to))) => new == to || from.is_some() && new.extension() == "py",
            (Some(old), Some(new), Some((Some(from), to))) => match old.below(from) {
                Some(rest) => to.join(rest) == *new,
                None => {
                    old == from && new == to
                        || step.before.companions(from, to).contains(&(old.clone(), new.clone()))
                }
            },
            _ => false,
        };
        if let Some(source) = file.before.as_ref().or(file.after.as_ref()).filter(|_| !is_licensed) {
            return Err(violation("this file", Place::new(source, TextRange::default())));
        }
    }
    let found = changed.par_iter().find_map_first(|it| licence.unexplained(it));
    found.map_or(Ok(()), |place| Err(violation("this code", place)))
}

fn violation(subject: &str, place: Place) -> Refusal {
    let message = format!(
        "the step would change {subject}, which its instruction does not explain; please report this"
    );
    Refusal::new(Code::ScopeViolation, message).at(place)
}

impl Licence {
    fn new(action: &Action, past: &Past) -> Result<Self, Refusal> {
        let path = |spelled: &str| past.original.project_path(spelled);
        let naming = |names: &[&String]| Self {
            words: names.iter().map(|it| it.rsplit('.').next().unwrap_or(it).to_owned()).collect(),
            ..Self::default()
        };
        let selecting = |file: &str, start, end, name: &[&String]| {
            let file = path(file)?;
            let selection = Some(past.selected(&file, Selection { start, end })?);
            Ok::<_, Refusal>(Self { file: Some(file), selection, writes_code: true, ..naming(name) })
        };
        Ok(match action {
            Action::RenameSymbol(it) => naming(&[&it.old_name, &it.new_name]),
            Action::ExtractFunction(it) => selecting(
                &it.target_file,
                (it.start_line, it.start_column),
                (it.end_line, it.end_column),
                &[&it.function_name],
            )?,
            Action::ExtractVariable(it) => selecting(
                &it.target_file,
                (it.start_line, Some(it.start_column)),
                (it.end_line, Some(it.end_column)),
                &[&it.variable_name],
            )?,
            Action::ConvertToMatchCase(it) => {
                selecting(&it.target_file, (it.start_line, None), (it.end_line, None), &[])?
            }
            Action::InlineVariable(it) => Self { writes_code: true, ..naming(&[&it.variable_name]) },
            Action::InlineFunction(it) => Self { writes_code: true, ..naming(&[&it.function_name]) },
            Action::MoveSymbol(it) => {
                Self { arrival: Some((None, path(&it.target_file)?)), ..naming(&[&it.symbol_name]) }
            }
            Action::MoveFile(it) => Self {
                arrival: Some((Some(path(&it.source_file)?), path(&it.target_file)?)),
                ..Self::default()
            },
            Action::SplitClass(it) => naming(
                &it.methods_to_move.iter().chain([&it.class_name, &it.new_class_name]).collect::<Vec<_>>(),
            ),
            Action::ChangeSignature(it) => {
                Self { covers_calls: true, writes_code: true, ..naming(&[&it.function_name]) }
            }
            Action::RemoveDeadCode(it) => {
                naming(&it.function_name.iter().chain(&it.class_name).collect::<Vec<_>>())
            }
            Action::ReplaceCall(it) => {
                Self { file: Some(path(&it.target_file)?), ..naming(&[&it.old_call, &it.new_call]) }
            }
            Action::AddTypeHints(it) => Self {
                file: Some(path(&it.target_file)?),
                covers_calls: it.function_name.is_none(),
                writes_code: true,
                ..naming(&it.function_name.iter().collect::<Vec<_>>())
            },
            Action::AddImport(_) | Action::RemoveImport(_) | Action::Noop(_) => Self::default(),
        })
    }

    /// `as` and default imports make two names one thing. What moves along with a symbol counts as named.
    fn with_aliases(mut self, step: &Step<'_, Program>, changed: &[Revision<'_>]) -> Self {
        let mut pairs = Vec::new();
        for module in changed.iter().filter_map(|it| it.former) {
            let links = &module.scopes.links;
            for import in links.imports.iter().filter(|it| !it.keeps_name()) {
                let Imported::Name(name, _) = &import.imported else { continue };
                let is_dropped = || {
                    changed.iter().any(|it| {
                        it.former == Some(module)
                            && it.module.scopes.named(module.text(import.local)).is_empty()
                    })
                };
                let meant = (&**name == "default" && is_dropped())
                    .then(|| step.before.meaning(module.symbol(import.symbol), Space::ALL).symbol());
                pairs.push([meant.flatten().map_or(&**name, |it| it.name()), module.text(import.local)]);
            }
            for export in links.exports.iter().filter(|it| !it.keeps_name()) {
                if let Exported::Local(_, range) | Exported::From(_, _, range) = export.target {
                    pairs.push([module.text(range), &export.name]);
                }
            }
        }
        while let Some(index) =
            pairs.iter().position(|pair| pair.iter().any(|it| self.words.iter().any(|word| word == it)))
        {
            self.words.extend(pairs.swap_remove(index).map(str::to_owned));
        }
        // Statements of the module itself narrow its variables for each other.
        let rewritten: Vec<_> =
            changed.iter().filter_map(|it| it.former).flat_map(|it| self.rewritten(it)).collect();
        for (module, range) in rewritten {
            let at_top = module.scopes.occurrences_in(range).iter().filter(|it| module.runs_on_load(it.node));
            let variables = at_top
                .filter_map(|it| it.symbol)
                .map(|it| module.symbol(it))
                .filter(|it| it.is_top_level() && it.flags().is_variable());
            self.words.extend(variables.map(|it| it.name().to_owned()));
        }
        if let Some((None, target)) = &self.arrival {
            let arrived =
                changed.iter().filter(|it| it.module.path() == target).flat_map(|it| defined(it.module));
            let has_left = |name: &&str| {
                changed.iter().any(|it| {
                    it.former.is_some_and(|it| defined(it).any(|it| it == *name))
                        && defined(it.module).all(|it| it != *name)
                })
            };
            self.words.extend(arrived.filter(has_left).map(str::to_owned).collect::<Vec<_>>());
        }
        // Where a name is taken, the step imports it under another.
        for module in changed.iter().map(|it| it.module) {
            for import in module.scopes.links.imports.iter().filter(|it| !it.keeps_name()) {
                if matches!(&import.imported, Imported::Name(name, _) if self.words.iter().any(|it| **it == **name))
                {
                    self.words.push(module.text(import.local).to_owned());
                }
            }
        }
        self
    }

    /// The code that other code is written in place of: the selection, or the calls of what is inlined.
    fn rewritten<'p>(&self, module: &'p Module) -> Vec<(&'p Module, TextRange)> {
        match self.selection {
            None if self.writes_code && !self.covers_calls => {
                let uses =
                    module.occurrences_spelling(&self.words.iter().map(String::as_str).collect::<Vec<_>>());
                let calls = uses.into_iter().filter_map(|it| Node::new(module, it.node).called());
                calls.map(|it| (module, it.range())).collect()
            }
            selection => selection.map(|it| (module, it)).into_iter().collect(),
        }
    }

    fn unexplained(&self, revision: &Revision<'_>) -> Option<Place> {
        let (mut gone, mut fresh) = (revision.former.map(units).unwrap_or_default(), units(revision.module));
        // Of two units that read the same, the selected one is the one that changed.
        gone.sort_by_key(|it| self.selects(it));
        cancel(&mut gone, &mut fresh, |it| {
            xxh3_64_with_seed(it.0.text(it.1.range).as_bytes(), holder_key(it))
        });
        cancel(&mut gone, &mut fresh, fingerprint);
        let is_in_reach = self.file.as_ref().is_none_or(|it| it == revision.module.path());
        let is_paired = |one: &Part<'_>, others: &[Part<'_>]| {
            others.iter().any(|other| {
                name_of(one).is_some_and(|name| declares(other, name))
                    && (self.explains(other) || self.selects(other))
            })
        };
        let stray = gone
            .iter()
            .find(|it| !is_in_reach || !(self.selects(it) || self.explains(it) || is_paired(it, &fresh)));
        let is_written = self.writes_code && !gone.is_empty();
        let stray = stray.or_else(|| {
            fresh.iter().find(|it| !is_in_reach || !(is_written || self.explains(it) || is_paired(it, &gone)))
        });
        stray.map(|(module, unit)| module.place(unit.name.unwrap_or(unit.range)))
    }

    fn selects(&self, (_, unit): &Part<'_>) -> bool {
        self.selection.is_some_and(|it| it.intersect(unit.range).is_some())
    }

    fn explains(&self, &(module, unit): &Part<'_>) -> bool {
        let holders = module
            .scopes
            .units
            .iter()
            .filter(|it| it.range.contains_range(unit.range))
            .filter_map(|it| it.name);
        let mut texts = own_ranges(module, unit).into_iter().chain(holders).map(|it| module.text(it));
        texts.any(|text| {
            self.covers_calls && text.contains(['(', '>'])
                || self.words.iter().any(|it| name_ranges(text, it).next().is_some())
        })
    }
}

type Part<'p> = (&'p Module, &'p Unit);

fn units(module: &Module) -> Vec<Part<'_>> {
    module.scopes.units.iter().map(|it| (module, it)).collect()
}

fn name_of<'p>((module, unit): &Part<'p>) -> Option<&'p str> {
    unit.name.map(|it| module.text(it))
}

/// A statement may declare several variables.
fn declares(part: &Part<'_>, name: &str) -> bool {
    let (module, unit) = *part;
    let mut declared =
        module.scopes.binding(TOP, name).into_iter().flat_map(|it| &module.scopes.declared(it).declarations);
    name_of(part) == Some(name) || declared.any(|it| unit.range.contains_range(it.name))
}

fn defined(module: &Module) -> impl Iterator<Item = &str> {
    let own = module
        .scopes
        .symbols()
        .map(|it| module.symbol(it.0))
        .filter(|it| it.is_top_level() && it.import().is_none());
    own.map(|it| it.name())
}

/// The stretches of a unit outside the units and the specifiers in it.
fn own_ranges(module: &Module, unit: &Unit) -> Vec<TextRange> {
    let inner = module.scopes.units.iter().map(|it| it.range).filter(|it| *it != unit.range);
    let mut cuts: Vec<_> = inner
        .chain(module.scopes.links.requests.iter().map(|it| it.range))
        .filter(|it| unit.range.contains_range(*it))
        .collect();
    cuts.sort_by_key(|it| it.start());
    let (mut parts, mut done) = (Vec::new(), unit.range.start());
    for cut in cuts.into_iter().chain([TextRange::empty(unit.range.end())]) {
        parts.extend((done < cut.start()).then(|| TextRange::new(done, cut.start())));
        done = done.max(cut.end());
    }
    parts
}

/// Tells apart the members of two classes that read the same.
fn holder_key((module, unit): &Part<'_>) -> u64 {
    xxh3_64(module.text(unit.holder.unwrap_or_default()).as_bytes())
}

fn fingerprint(&(module, unit): &Part<'_>) -> u64 {
    let (mut code, parts) = (String::new(), own_ranges(module, unit));
    // What stands between the members of a class is comments.
    let ends = parts.iter().enumerate().filter(|it| !unit.has_members || it.0 == 0);
    let words = ends.flat_map(|it| module.text(*it.1).split(|it: char| it.is_whitespace() || it == ';'));
    words.filter(|it| *it != "export").for_each(|it| code.push_str(it));
    // Without a member, the head runs to the end.
    let code = if unit.has_members { code.trim_end_matches('}') } else { &code };
    // `name!: T` only tells the compiler that an assignment has moved out of its sight.
    xxh3_64_with_seed(code.replace("!:", ":").as_bytes(), holder_key(&(module, unit)))
}
