//! Cuts a file into functions, classes and top-level statements, and finds those that differ between two
//! versions. It reads the scopes only, so a file that was bound without parsing stays unparsed.

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::Violation;
use super::licence::Licence;
use crate::guard::pairs::cancel;
use crate::python::Module;
use crate::python::imports::Spec;
use crate::python::scopes::{ScopeId, ScopeKind};
use crate::text::{Ranged, TextRange};

#[derive(Clone, Copy)]
pub(crate) struct Node<'p> {
    pub(super) module: &'p Module,
    pub(super) range: TextRange,
    /// `None` for a top-level statement that is no definition.
    scope: Option<ScopeId>,
    /// Stands for the qualified name, the same before and after a rename. It is 0 for a statement.
    identity: u64,
}

/// The nodes of `former` that `module` lacks, and the other way round.
pub(super) fn unmatched<'p>(
    former: Option<&'p Module>,
    module: &'p Module,
    licences: &[&Licence],
) -> (Vec<Node<'p>>, Vec<Node<'p>>) {
    let (mut gone, mut fresh) =
        (former.map(|it| all(it, licences)).unwrap_or_default(), all(module, licences));
    // Of two nodes that read the same, the selected one is the one that changed.
    gone.sort_by_key(|node| licences.iter().any(|it| it.selects(node)));
    cancel(&mut gone, &mut fresh, |it| xxh3_64_with_seed(it.module.text(it.range).as_bytes(), it.identity));
    cancel(&mut gone, &mut fresh, |node| {
        let code = licences.iter().fold(node.code().join("\n"), |code, it| it.without_leeway(code));
        xxh3_64_with_seed(code.as_bytes(), node.identity)
    });
    (gone, fresh)
}

/// Every imported name of the file, in no order of the file's.
pub(super) fn imports(module: Option<&Module>) -> Vec<String> {
    let specs = module
        .iter()
        .flat_map(|module| module.scopes.imports.iter().map(|it| Spec::of(module, it).to_string()));
    let mut specs: Vec<_> = specs.collect();
    specs.sort();
    specs
}

impl<'p> Node<'p> {
    /// Its own name and those of the definitions around it.
    pub(super) fn names(&self) -> impl Iterator<Item = &'p str> {
        let module = self.module;
        let scopes = self.scope.into_iter().flat_map(move |it| module.scopes.ancestors(it));
        scopes.filter_map(move |it| Some(module.text(module.scopes.scope(it).name?)))
    }

    pub(super) fn is_function(&self) -> bool {
        self.scope.is_some_and(|it| self.module.scopes.scope(it).kind == ScopeKind::Function)
    }

    /// Whether it is a statement that holds imports and nothing else, such as `if TYPE_CHECKING:`.
    pub(super) fn is_around_imports(&self) -> bool {
        let is_header = |line: &str| line.ends_with(':') || line.ends_with(": pass");
        self.scope.is_none()
            && self.module.scopes.imports.iter().any(|it| self.range.contains_range(it.statement))
            && self.code().iter().all(|line| is_header(line))
    }

    /// Whether both have one name: that of a definition, or the variable that a statement assigns.
    pub(super) fn is_version_of(&self, other: &Self) -> bool {
        match (self.scope, other.scope) {
            (None, None) => self.target().is_some() && self.target() == other.target(),
            _ => self.identity == other.identity,
        }
    }

    /// Whether it is, or lies in, a definition with the name of `other`.
    pub(super) fn is_within(&self, other: &Self) -> bool {
        other.names().next().is_some_and(|name| self.names().any(|it| it == name))
    }

    /// The part that runs in the scope around it: the decorators, defaults and bases of a definition.
    pub(super) fn outer_code(&self) -> TextRange {
        let body = self.scope.map(|it| self.module.scopes.scope(it).body);
        TextRange::new(self.range.start(), body.map_or(self.range.end(), TextRange::start))
    }

    /// For a statement, the variable that it assigns, or the definitions that it holds, as an `if` may.
    pub(super) fn held_names(&self) -> impl Iterator<Item = &'p str> {
        let held = self.scope.is_none().then(|| definitions(self.module)).into_iter().flatten();
        held.filter(|it| self.range.contains_range(it.1))
            .map(|it| self.module.text(it.2))
            .chain(self.target())
    }

    /// The stretches of its text that belong to no definition inside it.
    pub(super) fn own_text(&self) -> impl Iterator<Item = &'p str> {
        let module = self.module;
        outside(self.range, self.inner_definitions().collect()).into_iter().map(move |it| module.text(it))
    }

    pub(super) fn violation(&self, fate: &'static str) -> Violation {
        let (module, scopes) = (self.module, &self.module.scopes);
        let subject = match self.scope {
            Some(scope) => format!("`{}`", scopes.qualified_name(&module.source, scope)),
            None => "a top-level statement".to_owned(),
        };
        let name = self.scope.and_then(|it| scopes.scope(it).name);
        Violation { place: module.place(name.unwrap_or(self.range)), subject, fate }
    }

    fn target(&self) -> Option<&'p str> {
        let first = self.module.scopes.occurrence_at(self.range.start());
        first.filter(|it| it.role.binds()).map(|it| self.module.text(it))
    }

    fn inner_definitions(&self) -> impl Iterator<Item = TextRange> {
        let inner =
            definitions(self.module).filter(|it| Some(it.0) != self.scope && self.range.contains_range(it.1));
        inner.map(|it| it.1)
    }

    /// The lines of its own text, short of imports, comments, and what only fills an empty block.
    fn code(&self) -> Vec<String> {
        let scopes = &self.module.scopes;
        let imports =
            scopes.imports.iter().map(|it| it.statement).filter(|it| self.range.contains_range(*it));
        let cuts =
            self.inner_definitions().chain(imports).chain(scopes.comments_in(self.range).iter().copied());
        let text: String =
            outside(self.range, cuts.collect()).into_iter().map(|it| self.module.text(it)).collect();
        let lines = text.split(['\n', '\r']).filter_map(|line| {
            let code = line.trim_matches([' ', '\t', ';']);
            let margin = &line[..line.len() - line.trim_start().len()];
            (!matches!(code, "" | "pass" | "...")).then(|| format!("{margin}{code}"))
        });
        lines.collect()
    }
}

fn all<'p>(module: &'p Module, licences: &[&Licence]) -> Vec<Node<'p>> {
    let scopes = &module.scopes;
    let (mut nodes, mut identities) = (Vec::new(), FxHashMap::default());
    for (id, range, name) in definitions(module) {
        let holder = scopes.ancestors(id).find_map(|it| identities.get(&it).copied()).unwrap_or(0);
        let name = licences.iter().fold(module.text(name), |name, it| it.name_after(name));
        let identity = xxh3_64_with_seed(name.as_bytes(), holder);
        identities.insert(id, identity);
        nodes.push(Node { module, range, scope: Some(id), identity });
    }
    let mut opened: Vec<_> = nodes.iter().map(|it| it.range.start()).collect();
    opened.sort_unstable();
    let statements = scopes.statements.iter().enumerate().filter(|&(index, &range)| {
        opened.binary_search(&range.start()).is_err() && !is_inert(module, range, index == 0)
    });
    nodes.extend(statements.map(|(_, &range)| Node { module, range, scope: None, identity: 0 }));
    nodes
}

/// An import, which is compared apart, or a statement that says no more than a comment.
fn is_inert(module: &Module, statement: TextRange, is_first: bool) -> bool {
    let text = module.text(statement);
    let is_string = text.trim_start_matches(['r', 'u', 'R', 'U']).starts_with(['"', '\''])
        && text.ends_with(['"', '\''])
        && module.scopes.occurrences_in(statement).is_empty();
    is_string && !is_first
        || matches!(text, "pass" | "...")
        || module.scopes.imports.binary_search_by_key(&statement.start(), |it| it.statement.start()).is_ok()
}

/// Each function and class, outer ones first: its scope, its whole text and its name.
fn definitions(module: &Module) -> impl Iterator<Item = (ScopeId, TextRange, TextRange)> {
    let scopes = module.scopes.scopes().filter(|(_, it)| it.kind != ScopeKind::TypeParameters);
    scopes.filter_map(|(id, it)| Some((id, it.range, it.name?)))
}

/// The parts of `whole` that none of `cuts` covers.
fn outside(whole: TextRange, mut cuts: Vec<TextRange>) -> Vec<TextRange> {
    cuts.sort_by_key(Ranged::start);
    let (mut parts, mut done) = (Vec::new(), whole.start());
    for cut in cuts.into_iter().chain([TextRange::empty(whole.end())]) {
        parts.extend((done < cut.start()).then(|| TextRange::new(done, cut.start())));
        done = done.max(cut.end());
    }
    parts
}
