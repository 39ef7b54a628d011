//! Finds a class's subclasses in the project: by the text first, and then by the hierarchy of each candidate.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use rayon::prelude::*;
use ruff_python_ast::AnyNodeRef;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Function, SourceClass, Types};
use crate::python::glance::Glance;
use crate::python::syntax::nodes;
use crate::python::{Module, Program};
use crate::text::{FilePath, Ranged, TextRange, Words, all_words, word_ranges};
use crate::workspace::{Excerpter, FileKind};

/// After searches for so many names, it is quicker to list the bases of all classes once.
const SEARCHES_BEFORE_LISTING: usize = 48;
/// A file can have a class's name only by defining or importing it.
const PASSED_ON: Excerpter<'_> = Excerpter {
    kind: FileKind::Python,
    words: &["class", "import"],
    excerpts: |text, _| names_passed_on(text),
};

/// Knows which files may derive a class from a name, or give it another name.
#[derive(Default)]
pub(super) struct Derivations {
    searched: Cell<usize>,
    listed: OnceCell<FxHashMap<String, Vec<FilePath>>>,
}

impl<'p> Types<'p> {
    /// The project's classes that derive from `class`, at any depth.
    pub(crate) fn subclasses(&self, class: SourceClass<'p>) -> Rc<[SourceClass<'p>]> {
        let search = || match self.hierarchy(class).sources().find_map(|it| self.subclasses.known(&it)) {
            Some(of_base) => of_base
                .iter()
                .copied()
                .filter(|&it| it != class && self.hierarchy(it).includes(class))
                .collect(),
            None => self.find_subclasses(class).into(),
        };
        self.subclasses.get(class, search).unwrap_or_default()
    }

    /// Searches for the names of the subclasses found so far, round by round.
    fn find_subclasses(&self, class: SourceClass<'p>) -> Vec<SourceClass<'p>> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::from_iter([class]));
        let (mut names, mut searched) = (vec![class.name()], FxHashSet::from_iter([class.name()]));
        while !names.is_empty() {
            let (program, sought) = (self.program, Words::new(&names));
            let files = self.derivations.files(program, &names);
            let modules: Vec<_> = files.par_iter().filter_map(|path| program.module(path).ok()).collect();
            let mut next = Vec::new();
            for module in modules {
                let text = module.source.text();
                let lists = base_lists(text);
                for hit in sought.ranges(text) {
                    if may_be_aliased(text, hit) {
                        next.extend(aliases_at(module, hit));
                    }
                    if let Some(derived) = lies_in(&lists, hit).then(|| class_deriving(module, hit)).flatten()
                        && self.hierarchy(derived).includes(class)
                        && seen.insert(derived)
                    {
                        found.push(derived);
                        next.push(derived.name());
                    }
                }
            }
            next.sort_unstable();
            next.retain(|name| searched.insert(name));
            names = next;
        }
        found
    }
}

impl Derivations {
    fn files(&self, program: &Program, names: &[&str]) -> Vec<FilePath> {
        self.searched.set(self.searched.get() + names.len());
        if self.searched.get() <= SEARCHES_BEFORE_LISTING {
            let sought = Words::new(names);
            let passes_on = |text: &str| {
                let lists = base_lists(text);
                sought.ranges(text).any(|hit| lies_in(&lists, hit) || may_be_aliased(text, hit))
            };
            let files = program.snapshot.files_mentioning(FileKind::Python, names).into_par_iter();
            return files
                .filter(|path| program.snapshot.read(path).map_or(true, |it| passes_on(it.text())))
                .collect();
        }
        let listed = self.listed.get_or_init(|| {
            let mut listed = FxHashMap::<_, Vec<_>>::default();
            for (path, names) in program.snapshot.excerpts(&PASSED_ON) {
                names.into_iter().for_each(|name| listed.entry(name).or_default().push(path.clone()));
            }
            listed
        });
        let mut files: Vec<_> = names.iter().filter_map(|it| listed.get(*it)).flatten().cloned().collect();
        files.sort();
        files.dedup();
        files
    }
}

fn names_passed_on(text: &str) -> Vec<String> {
    let lists = base_lists(text);
    let passed_on = all_words(text).filter(|&it| lies_in(&lists, it) || may_be_aliased(text, it));
    passed_on.map(|it| &text[it]).collect::<FxHashSet<_>>().into_iter().map(str::to_owned).collect()
}

/// From each `class` to the end of the bases that follow it, in order.
fn base_lists(text: &str) -> Vec<TextRange> {
    let mut lists: Vec<TextRange> = Vec::new();
    for keyword in word_ranges(text, "class") {
        let mut tokens = Glance::at(text, keyword).tokens_after();
        if tokens.take_word() && tokens.take_if("[") {
            tokens.close_bracket();
        }
        if tokens.take_if("(") {
            tokens.close_bracket();
            let list = tokens.range_from(keyword, text);
            // Prose that looks like a header may run into a real one.
            let joined = lists.pop_if(|last| last.end() > list.start()).map_or(list, |last| last.cover(list));
            lists.push(joined);
        }
    }
    lists
}

fn lies_in(lists: &[TextRange], word: TextRange) -> bool {
    lists
        .get(lists.partition_point(|it| it.end() <= word.start()))
        .is_some_and(|it| it.contains(word.start()))
}

/// Whether an import, an assignment or a `return` may pass the class at `hit` on under another name.
fn may_be_aliased(text: &str, hit: TextRange) -> bool {
    let word = Glance::at(text, hit);
    match word.following().next() {
        Some("as") => true,
        Some("(" | ".") if !text[hit.end().to_usize()..].starts_with(char::is_whitespace) => false,
        Some(",") => false,
        _ => word.with_qualifier().may_follow(&["=", "else", "or", "return"]),
    }
}

/// The names by which other code gets the class at `hit`.
fn aliases_at(module: &Module, hit: TextRange) -> Vec<&str> {
    if let Some(import) = module.scopes.imports.iter().find(|it| it.imported == hit) {
        return import.alias.map(|alias| module.text(alias)).into_iter().collect();
    }
    let path = module.tree().path_to(hit);
    let is_passed_on = |node: &&AnyNodeRef<'_>| match node {
        AnyNodeRef::ExprAttribute(it) => it.attr.range == hit,
        AnyNodeRef::ExprSubscript(it) => it.value.range().contains_range(hit),
        other => other.is_expr_name() || other.is_expr_if() || other.is_expr_bool_op(),
    };
    match path.iter().rev().find(|node| !is_passed_on(node)) {
        Some(AnyNodeRef::StmtAssign(it)) => it.targets.iter().filter_map(nodes::last_name).collect(),
        Some(AnyNodeRef::StmtAnnAssign(it)) => nodes::last_name(&it.target).into_iter().collect(),
        Some(AnyNodeRef::StmtReturn(_)) => {
            Function::around(module, hit).map(Function::name).into_iter().collect()
        }
        _ => Vec::new(),
    }
}

fn class_deriving(module: &Module, base: TextRange) -> Option<SourceClass<'_>> {
    module.tree().path_to(base).into_iter().rev().find_map(|node| match node {
        AnyNodeRef::StmtClassDef(node) if node.arguments.as_ref()?.range.contains_range(base) => {
            SourceClass::of_node(module, node)
        }
        _ => None,
    })
}
