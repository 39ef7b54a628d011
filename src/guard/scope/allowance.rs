//! The changes that an action allows, in terms of the files at hand.

use super::{Node, Scoped};
use crate::analysis::outline::Kind;
use crate::atoms::Past;
use crate::guard::Step;
use crate::guard::allowed::{AllowedChanges, Imports, Reach};
use crate::guard::revision::Revision;
use crate::python::syntax::names::normalized;
use crate::report::Refusal;
use crate::text::{FilePath, TextRange};

pub(in crate::guard) struct Allowance<'a> {
    pub(in crate::guard) allowed: AllowedChanges<'a>,
    /// The one file that may change, if the reach is no wider.
    file: Option<FilePath>,
    pub(in crate::guard) selection: Option<TextRange>,
    /// A node may change if it mentions one of these.
    pub(in crate::guard) words: Vec<String>,
    /// Or if it holds one of these anywhere.
    pub(in crate::guard) fragments: Vec<String>,
    /// Or if it is, or lies in, a definition of one of these names.
    pub(in crate::guard) definitions: Vec<String>,
    pub(in crate::guard) edits_imports: bool,
    /// Whether a file in another language may change though it names nothing.
    pub(in crate::guard) edits_any_text: bool,
    /// Where definitions or files move from, and where to.
    pub(in crate::guard) route: Option<[FilePath; 2]>,
    /// The files that may come besides, each with its former path.
    pub(in crate::guard) companions: Vec<(Option<FilePath>, FilePath)>,
    /// The file that may go.
    deleted: Option<FilePath>,
    pub(in crate::guard) mentions: fn(&str, &str) -> bool,
}

impl<'a> Allowance<'a> {
    /// `past` maps the instruction's positions to the files before the step.
    pub(super) fn new<M: Scoped>(
        step: &Step<'a, M::Program>,
        changed: &[Revision<'_, M>],
        past: &Past,
    ) -> Result<Self, Refusal> {
        let (allowed, path) = (step.allowed(), |spelled| past.original.project_path(spelled));
        let file = if let Reach::File(file) = allowed.reach { Some(path(file)?) } else { None };
        let selection = file.as_ref().zip(allowed.selection).map(|(file, lines)| past.selected(file, lines));
        let route = allowed.moves_definitions.or(allowed.moves_files);
        let mut allowance = Self {
            selection: selection.transpose()?,
            file,
            words: allowed.users_of.iter().map(|name| last(name)).collect(),
            fragments: Vec::from_iter(allowed.edits_any_expression.then(String::new)),
            definitions: allowed.definitions.iter().map(|name| last(name)).collect(),
            edits_imports: allowed.imports != Imports::Kept,
            edits_any_text: false,
            route: if let Some([from, to]) = route { Some([path(from)?, path(to)?]) } else { None },
            companions: Vec::new(),
            deleted: allowed.deletes.map(path).transpose()?,
            mentions: M::mentions,
            allowed,
        };
        let second = allowance.allowed.new_definition.zip(allowance.allowed.names_after_definition);
        allowance.definitions.extend(second.map(|(first, ending)| format!("{first}{ending}")));
        if let Some((file, lines)) = allowance.allowed.users_of_selected {
            let (file, mut formers) = (path(file)?, changed.iter().filter_map(|revision| revision.former));
            let selected = past.selected(&file, lines)?;
            allowance.words.extend(formers.find(|former| former.source().path == file).and_then(|former| {
                let outline = former.outline();
                let around = outline
                    .definitions(former.source())
                    .filter(|own| own.is_function() && own.range.contains_range(selected));
                around.last().map(|own| last(&own.name))
            }));
        }
        let moved_along = allowance.moved_along(changed);
        allowance.words.extend_from_slice(&moved_along);
        allowance.definitions.extend(moved_along);
        M::widen(&mut allowance, step, changed);
        Ok(allowance)
    }

    /// `import a as b` makes both names the same thing. The step itself may only give a named thing another name, as
    /// it does where that name is taken.
    pub(in crate::guard) fn add_aliases(&mut self, before: Vec<[&str; 2]>, after: Vec<[&str; 2]>) {
        let both_ways = before.into_iter().flat_map(|[name, alias]| [[name, alias], [alias, name]]);
        let mut pairs: Vec<_> = both_ways.chain(after).map(|pair| pair.map(last)).collect();
        while self.allowed.reach == Reach::Project
            && let Some(index) = pairs.iter().position(|[name, _]| self.words.contains(name))
        {
            let [_, alias] = pairs.swap_remove(index);
            if !self.words.contains(&alias) {
                self.definitions.extend((!self.definitions.is_empty()).then(|| alias.clone()));
                self.words.push(alias);
            }
        }
    }

    pub(super) fn may_delete(&self, path: &FilePath) -> bool {
        self.deleted.as_ref().is_some_and(|file| is_or_is_twin(path, file))
    }

    /// Whether it is the manifest of a package that code moves into, which may have to export that.
    pub(super) fn is_manifest_of_target(&self, path: &FilePath) -> bool {
        let holds = |to: &FilePath| path.parent().is_some_and(|folder| to.below(&folder).is_some());
        path.file_name() == "package.json" && self.route.as_ref().is_some_and(|[_, to]| holds(to))
    }

    pub(super) fn reaches(&self, path: &FilePath) -> bool {
        self.allowed.reach == Reach::Project
            || self.file.as_ref().is_some_and(|file| is_or_is_twin(path, file))
    }

    /// Whether a file may be at `new` that was at `old`, or was not there.
    pub(super) fn may_arrive(&self, old: Option<&FilePath>, new: &FilePath) -> bool {
        let is_on_route = self.route.as_ref().is_some_and(|[from, to]| match old {
            None => self.allowed.moves_definitions.is_some() && is_or_is_twin(new, to),
            Some(_) if self.allowed.moves_files.is_none() => false,
            Some(old) if let Some(rest) = old.below(from) => to.join(rest) == *new,
            Some(old) => is_or_is_twin(old, from) && is_or_is_twin(new, to),
        });
        is_on_route || self.companions.iter().any(|(from, to)| from.as_ref() == old && to == new)
    }

    /// `node` is one from before the step.
    pub(super) fn selects<M: Scoped>(&self, node: &Node<'_, M>) -> bool {
        self.selection.is_some_and(|selection| selection.intersect(node.item().range).is_some())
    }

    pub(super) fn explains<M: Scoped>(&self, node: &Node<'_, M>) -> bool {
        let path = &node.module.source().path;
        self.allowed.merges
            && self.route.as_ref().is_some_and(|route| route.contains(path))
            && node.item().kind == Kind::Statement
            || self.defines(node.names().chain(node.held_names()))
            || M::is_free(node, self)
            || node.own_text(node.module.specifiers()).any(|text| self.is_named_in(text))
    }

    /// Whether `new` may be code that is written in place of a part of `old`, which may change.
    pub(super) fn writes<M: Scoped>(&self, new: &Node<'_, M>, old: &Node<'_, M>) -> bool {
        // What replaces a part of a body stays in that definition. What replaces a part of its head, or of a
        // statement, may become statements beside it. A definition that the instruction names merely goes.
        let head = old.item().head();
        let spills = self.selection.is_some_and(|selection| selection.start() < head.end())
            || self.is_named_in(&old.module.source()[head]) && !self.defines(old.names());
        let is_within = || old.names().next().is_some_and(|name| new.names().any(|outer| outer == name));
        self.allowed.writes_code && (spills || is_within())
    }

    /// The same for a definition before and after a rename.
    pub(super) fn lasting_name<'n>(&'n self, name: &'n str) -> &'n str {
        self.allowed
            .renames_to
            .filter(|_| self.words.iter().any(|word| *word == normalized(name)))
            .unwrap_or(name)
    }

    pub(super) fn is_named_in(&self, text: &str) -> bool {
        let text = normalized(text);
        self.words.iter().any(|word| (self.mentions)(&text, word))
            || self.fragments.iter().any(|fragment| text.contains(fragment.as_str()))
    }

    fn defines<'n>(&self, mut names: impl Iterator<Item = &'n str>) -> bool {
        !self.definitions.is_empty()
            && names.any(|name| self.definitions.iter().any(|own| *own == normalized(name)))
    }

    /// What a definition needs may go along with it: the names that the source has lost and the target has.
    fn moved_along<M: Scoped>(&self, changed: &[Revision<'_, M>]) -> Vec<String> {
        let Some([from, to]) = self.route.as_ref().filter(|_| self.allowed.moves_definitions.is_some())
        else {
            return Vec::new();
        };
        let at = |path| changed.iter().filter(move |file| is_or_is_twin(&file.module.source().path, path));
        let has = |module: &M, name: &str| module.defined_names().any(|own| own == name);
        let has_left = |name: &&str| {
            at(from)
                .any(|file| file.former.is_some_and(|former| has(former, name)) && !has(file.module, name))
        };
        at(to).flat_map(|file| file.module.defined_names()).filter(has_left).map(last).collect()
    }
}

/// A module and its stub change together.
pub(in crate::guard) fn is_or_is_twin(one: &FilePath, other: &FilePath) -> bool {
    one.trim_end_matches('i') == other.trim_end_matches('i')
}

/// `total` of `Cart.total`, in the form in which names are compared.
fn last(qualified: &str) -> String {
    normalized(qualified.rsplit('.').next().unwrap_or(qualified)).into_owned()
}
