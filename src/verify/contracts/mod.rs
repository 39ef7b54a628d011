//! What each declaration promises to its users, and which of those promises a diff changes.

mod python;
mod typescript;

use std::collections::BTreeMap;

use super::change::{Change, File, Side, holds_tests};
use super::renames::Renames;
use crate::atoms::Programs;
use crate::text::{FilePath, TextRange};
use crate::workspace::FileKind;

#[derive(Clone, Default)]
pub(super) struct Declaration {
    pub(super) path: FilePath,
    /// With those of the classes and functions around it.
    pub(super) name: String,
    /// Empty for what has no name that code could use.
    pub(super) name_range: TextRange,
    /// The code that gives it its contract.
    pub(super) range: TextRange,
    pub(super) kind: Kind,
    /// All that a user relies on, but for what the other fields hold.
    contract: String,
    parameters: Vec<Parameter>,
    annotations: String,
    /// Whether something may read its annotations as the program runs.
    pub(super) is_reflected: bool,
    /// Whether it lies in a function or an expression.
    pub(super) is_local: bool,
    /// Whether it is declared with `export`.
    pub(super) is_exported: bool,
    /// For `__all__`, the names that it offers.
    offered: Vec<String>,
}

#[derive(Clone, Default, PartialEq)]
pub(super) enum Kind {
    Function,
    /// With its ancestors: each by its name, and by its file if the project has it.
    Class(Vec<(String, Option<FilePath>)>),
    #[default]
    Value,
    Import(Origin),
}

#[derive(Clone, PartialEq)]
pub(super) struct Origin {
    /// The project's file that defines what is imported.
    home: Option<FilePath>,
    /// The name there, or else all that is known of it.
    name: String,
    /// The module that the import loads, if that may do more than define things.
    pub(super) acting_module: Option<String>,
}

#[derive(Clone, PartialEq)]
struct Parameter {
    name: String,
    /// How it is passed, and its default.
    form: String,
    /// Whether a call may leave it out.
    is_optional: bool,
    /// Whether a call may pass it by its name.
    is_named: bool,
    /// Those of the pattern that it is taken apart by, each with whether it has a default.
    properties: Vec<(String, bool)>,
}

/// What a change does to one declaration.
pub(super) struct Fate {
    pub(super) old: Option<Declaration>,
    pub(super) new: Option<Declaration>,
    pub(super) effect: Effect,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effect {
    /// It has at most another name or place.
    None,
    /// Each call that did fit still does, and means the same. Code that is handed the function may tell.
    Compatible,
    Incompatible,
}

/// Of the declarations in the changed files. `has_checked_types` tells that `tsc` has found nothing new.
/// Also answers what the change calls things afterwards.
pub(super) fn fates(change: &Change<'_>, has_checked_types: bool) -> (Vec<Fate>, Renames) {
    let [old, mut new] = Side::BOTH.map(|side| {
        let of_file = |(index, file): (usize, &File<'_>)| {
            let source = file.source(side).filter(|it| !holds_tests(&it.path));
            let all = source.map(|it| declarations(change.programs(side), &it.path)).unwrap_or_default();
            all.into_iter().map(move |it| (index, it))
        };
        change.files.iter().enumerate().flat_map(of_file).collect::<Vec<_>>()
    });
    let mut pairs: Vec<_> = old.into_iter().map(|it| (it, None)).collect();
    // The likeliest successor is taken first: the same name in place, a new name in place, then another file.
    for (stays, is_renamed) in [(true, false), (true, true), (false, false)] {
        for ((file, old), successor) in pairs.iter_mut().filter(|it| it.1.is_none()) {
            let is_it = |(place, new): &(usize, Declaration)| {
                let has_name =
                    old.name == new.name || is_renamed && change.renames.may_become(&old.name, &new.name);
                stays == (place == file)
                    && old.is_import() == new.is_import()
                    && (stays || !old.is_import())
                    && has_name
            };
            *successor = new.iter().position(is_it).map(|it| new.remove(it).1);
        }
    }
    let pairs: Vec<_> = pairs.into_iter().map(|((_, old), new)| (old, new)).collect();
    let (mut renames, mut homes) = (Renames::default(), BTreeMap::new());
    for (old, new) in
        pairs.iter().filter_map(|(old, new)| Some((old, new.as_ref()?))).filter(|it| !it.0.is_import())
    {
        homes.insert((old.path.clone(), old.name.clone()), (new.path.clone(), new.name.clone()));
        if old.own_name() != new.own_name() {
            renames.names.insert(old.own_name().to_owned(), new.own_name().to_owned());
        }
    }
    let comparison = Comparison { change, renames: &renames, homes, has_checked_types };
    let kept = pairs.into_iter().map(|(old, new)| {
        let effect = new.as_ref().map_or(Effect::Incompatible, |new| comparison.effect(&old, new));
        Fate { old: Some(old), new, effect }
    });
    // What is new can take the place of something that code used before.
    let added = new.into_iter().map(|it| it.1).filter(|it| !it.is_local && !comparison.stands_in(it));
    let fates =
        kept.chain(added.map(|it| Fate { old: None, new: Some(it), effect: Effect::Incompatible })).collect();
    (fates, renames)
}

pub(super) fn declarations(programs: &Programs, path: &FilePath) -> Vec<Declaration> {
    let (in_python, in_typescript) = (&programs.python, &programs.typescript);
    match programs.snapshot().kind_of(path) {
        Some(FileKind::Python) => in_python.module(path).map(|it| python::declarations(in_python, it)).ok(),
        Some(FileKind::TypeScript) => {
            in_typescript.module(path).map(|it| typescript::declarations(in_typescript, it)).ok()
        }
        _ => None,
    }
    .unwrap_or_default()
}

struct Comparison<'a> {
    change: &'a Change<'a>,
    renames: &'a Renames,
    /// The file and the name that each definition of a changed file has afterwards.
    homes: BTreeMap<(FilePath, String), (FilePath, String)>,
    has_checked_types: bool,
}

impl Comparison<'_> {
    fn effect(&self, old: &Declaration, new: &Declaration) -> Effect {
        let is_same_kind = match (&old.kind, &new.kind) {
            (Kind::Import(old), Kind::Import(new)) => self.leads_to(old, new),
            (Kind::Class(old), Kind::Class(new)) => {
                old.len() == new.len() && old.iter().zip(new).all(|(old, new)| self.is_same(&old.0, &new.0))
            }
            (old, new) => old == new,
        };
        let keeps_annotations = self.is_same(&old.annotations, &new.annotations);
        let is_read = old.is_reflected || new.is_reflected;
        let keeps_parameters = old.parameters.len() == new.parameters.len()
            && old.parameters.iter().zip(&new.parameters).all(|(was, now)| {
                was.name == now.name && self.is_same(&was.form, &now.form) && was.properties == now.properties
            });
        let is_offered = |name: &String| {
            new.offered.contains(name) || new.offered.contains(&self.renames.applied_to(name))
        };
        match () {
            () if !old.offered.is_empty() && old.offered.iter().all(is_offered) => Effect::None,
            () if !is_same_kind || !self.is_same(&old.contract, &new.contract) => Effect::Incompatible,
            () if keeps_parameters && keeps_annotations => Effect::None,
            () if is_read || !self.takes_old_calls(old, new) => Effect::Incompatible,
            () if old.kind == Kind::Function => Effect::Compatible,
            () => Effect::None,
        }
    }

    fn takes_old_calls(&self, old: &Declaration, new: &Declaration) -> bool {
        let is_typed = self.has_checked_types && matches!(new.path.extension(), "ts" | "tsx" | "mts" | "cts");
        let has = |all: &Declaration, name: &str| all.parameters.iter().any(|it| it.name == name);
        let is_kept = |(was, now): (&Parameter, &Parameter)| {
            let is_only_renamed = !was.is_named && !has(new, &was.name) && !has(old, &now.name);
            (was.name == now.name || is_only_renamed)
                && self.is_same(&was.form, &now.form)
                && was.properties.iter().all(|it| now.properties.contains(it))
                && now.properties.iter().all(|it| was.properties.contains(it) || it.1 || is_typed)
        };
        let Some((kept, added)) = new.parameters.split_at_checked(old.parameters.len()) else { return false };
        old.parameters.iter().zip(kept).all(is_kept) && added.iter().all(|it| it.is_optional)
    }

    fn leads_to(&self, old: &Origin, new: &Origin) -> bool {
        let Some((was, now)) = old.home.as_ref().zip(new.home.as_ref()) else {
            return (&old.home, &old.name) == (&new.home, &new.name);
        };
        match self.homes.get(&(was.clone(), old.name.clone())) {
            Some((path, name)) => (path, name) == (now, &new.name),
            None => self.change.renames.path(was) == now.as_str() && old.name == new.name,
        }
    }

    /// Whether it imports, under the same name, a definition that has left its file.
    fn stands_in(&self, new: &Declaration) -> bool {
        let Kind::Import(Origin { home: Some(home), name, .. }) = &new.kind else { return false };
        self.homes.get(&(new.path.clone(), new.name.clone())) == Some(&(home.clone(), name.clone()))
    }

    fn is_same(&self, old: &str, new: &str) -> bool {
        old == new || self.renames.applied_to(old) == self.renames.applied_to(new)
    }
}

impl Declaration {
    fn new(path: &FilePath, name: String, [name_range, range]: [TextRange; 2], kind: Kind) -> Self {
        Self { path: path.clone(), name, name_range, range, kind, ..Self::default() }
    }

    pub(super) fn own_name(&self) -> &str {
        self.name.rsplit('.').next().unwrap_or(&self.name)
    }

    pub(super) fn is_import(&self) -> bool {
        matches!(self.kind, Kind::Import(_))
    }
}
