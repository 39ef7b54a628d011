//! Finds a class's subclasses in the project: the files' derivations name candidates, and the hierarchy of each decides.

use std::rc::Rc;
use std::sync::{Arc, PoisonError};

use rayon::prelude::*;
use ruff_python_ast::AnyNodeRef;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Class, SourceClass, Types};
use crate::python::facts::derivations::{self, Derivation};
use crate::python::facts::{self, Word};
use crate::python::{Module, Program};
use crate::text::{FilePath, TextRange, TextSize};
use crate::workspace::FileKind;

/// A name: in the file of that number, or wherever a file has bound it for others.
type Vertex = (Option<u32>, Word);

/// Each is the number of a file, and that of a derivation in it.
type Edges = FxHashMap<Vertex, SmallVec<[(u32, u32); 2]>>;

/// The derivations of the whole project that lead to a base.
pub(crate) struct ClassGraph {
    /// Sorted.
    files: Vec<(FilePath, Arc<Vec<Derivation>>)>,
    by_source: Arc<Edges>,
}

/// A class that may derive from another.
#[derive(Clone, Copy)]
pub(super) struct Candidate {
    file: u32,
    name: TextSize,
    derivation: Derivation,
}

/// One walk down the graph.
struct Descent<'g> {
    graph: &'g ClassGraph,
    waiting: Vec<Vertex>,
    seen: FxHashSet<Vertex>,
    met: FxHashSet<(u32, TextSize)>,
}

impl<'p> Types<'p> {
    /// The project's classes that derive from `class`, at any depth.
    pub(crate) fn subclasses(&self, class: SourceClass<'p>) -> Rc<[SourceClass<'p>]> {
        let search = || match self.hierarchy(class).sources().find_map(|base| self.subclasses.known(&base)) {
            Some(of_base) => of_base.iter().copied().filter(|&other| self.derives(other, class)).collect(),
            None => self.find_subclasses(class).into(),
        };
        self.subclasses.get(class, search).unwrap_or_default()
    }

    /// The subclasses whose own body binds `name`. Only the files that hold the name are analysed.
    pub(crate) fn overriders(&self, class: SourceClass<'p>, name: &str) -> Rc<[SourceClass<'p>]> {
        let search = || {
            let all = self.candidates_below(class);
            let Some(graph) = self.class_graph.get().filter(|_| !all.is_empty()) else {
                return Rc::default();
            };
            let files = self.program.snapshot.files_mentioning(FileKind::Python, &super::spellings(name));
            let may_bind = |of_file: &&[Candidate]| files.binary_search(graph.path(of_file[0].file)).is_ok();
            let candidates: Vec<_> =
                all.chunk_by(|a, b| a.file == b.file).filter(may_bind).flatten().copied().collect();
            let classes = graph.classes(self.program, &candidates).into_iter().map(|found| found.1);
            classes
                .filter(|&other| other.member_variable(name).is_some() && self.derives(other, class))
                .collect()
        };
        self.overriders.get((class, name.into()), search).unwrap_or_default()
    }

    /// Whether some subclass has the member, of its own or from any of its ancestors.
    pub(crate) fn is_had_below(&self, class: SourceClass<'p>, name: &str) -> bool {
        let home = |class: &Class<'p>| class.in_project().map(|own| own.module);
        let gather = || {
            let mut seen = FxHashSet::default();
            let all = self
                .subclasses(class)
                .iter()
                .flat_map(|&below| self.hierarchy(below).order.clone())
                .collect::<Vec<_>>();
            let mut kin: Vec<_> = all.into_iter().filter(|&other| seen.insert(other)).collect();
            kin.sort_by_key(|other| home(other).map(Module::path));
            kin.into()
        };
        let files = self.program.snapshot.files_mentioning(FileKind::Python, &super::spellings(name));
        let may_define = |of_file: &&[Class<'p>]| {
            home(&of_file[0]).is_none_or(|module| files.binary_search(module.path()).is_ok())
        };
        let is_inherited = || {
            let kin = self.kin_below.get(class, gather).unwrap_or_default();
            kin.chunk_by(|a, b| home(a) == home(b))
                .filter(may_define)
                .flatten()
                .any(|&other| self.defines(other, name))
        };
        // The first needs few files, and the second all subclasses, but only once for all names.
        self.kin_below.known(&class).is_none() && !self.overriders(class, name).is_empty() || is_inherited()
    }

    /// Whether the file may hold an ancestor of `class`, the class itself or a subclass. It parses none of those below.
    pub(super) fn may_hold_kin(&self, path: &FilePath, class: SourceClass<'p>) -> bool {
        self.hierarchy(class).sources().any(|ancestor| ancestor.module.path() == path) || {
            let below = self.candidates_below(class);
            let graph = self.class_graph.get();
            graph.is_some_and(|graph| below.binary_search_by_key(&path, |it| graph.path(it.file)).is_ok())
        }
    }

    /// Sorted by file.
    fn candidates_below(&self, class: SourceClass<'p>) -> Rc<[Candidate]> {
        let descend = || {
            let (Some(mut descent), mut all) = (self.descent_from(class), Vec::new()) else {
                return Rc::default();
            };
            while let found @ [_, ..] = &descent.next_candidates()[..] {
                found.iter().for_each(|candidate| descent.go_on(candidate.file, candidate.derivation));
                all.extend_from_slice(found);
            }
            all.sort_by_key(|candidate| candidate.file);
            all.into()
        };
        self.candidates_below.get(class, descend).unwrap_or_default()
    }

    fn derives(&self, class: SourceClass<'p>, ancestor: SourceClass<'p>) -> bool {
        class != ancestor && self.hierarchy(class).includes(ancestor)
    }

    fn find_subclasses(&self, class: SourceClass<'p>) -> Vec<SourceClass<'p>> {
        let (Some(mut descent), mut found) = (self.descent_from(class), Vec::new()) else {
            return Vec::new();
        };
        while let candidates @ [_, ..] = &descent.next_candidates()[..] {
            for (candidate, other) in descent.graph.classes(self.program, candidates) {
                if self.derives(other, class) {
                    found.push(other);
                    descent.go_on(candidate.file, candidate.derivation);
                }
            }
        }
        found
    }

    /// `None` if nothing can derive from it. That is so for most classes, and spares a look at the whole project.
    fn descent_from(&self, class: SourceClass<'p>) -> Option<Descent<'_>> {
        let (snapshot, name) = (&self.program.snapshot, facts::word(class.name().as_bytes()));
        // The search also tells the snapshot that the answer rests on this name.
        snapshot.files_mentioning(FileKind::Python, &[class.name()]);
        if self.class_graph.get().is_none() {
            let near = snapshot.facts(FileKind::Python, &[class.name()], derivations::of);
            near.iter().flat_map(|(_, all)| all.iter()).find(|derivation| derivation.source == name)?;
        }
        let graph = self.class_graph.get_or_init(|| ClassGraph::of(self.program));
        let own = graph
            .files
            .binary_search_by_key(&class.module.path(), |file| &file.0)
            .ok()
            .map(|file| (Some(file as u32), name));
        let waiting: Vec<_> = own.into_iter().chain([(None, name)]).collect();
        Some(Descent { graph, seen: waiting.iter().copied().collect(), waiting, met: FxHashSet::default() })
    }
}

impl ClassGraph {
    /// Few edits change what derives from what, so the last request's edges mostly still hold.
    fn of(program: &Program) -> Arc<Self> {
        // A file can have a class's name only by defining or importing it.
        let files = program.snapshot.facts(FileKind::Python, &["class", "import"], derivations::of);
        let latest = || program.cache.class_graph.lock().unwrap_or_else(PoisonError::into_inner);
        let is_alike = |(then, now): (&Arc<Vec<Derivation>>, &Arc<Vec<Derivation>>)| {
            Arc::ptr_eq(then, now) || then.iter().map(Derivation::edge).eq(now.iter().map(Derivation::edge))
        };
        let earlier = latest().clone().filter(|earlier| {
            let mut pairs = earlier.files.iter().zip(&files).map(|(then, now)| (&then.1, &now.1));
            earlier.files.len() == files.len() && pairs.all(is_alike)
        });
        let by_source = earlier.map_or_else(|| Arc::new(edges(&files)), |earlier| earlier.by_source.clone());
        latest().insert(Arc::new(Self { files, by_source })).clone()
    }

    fn path(&self, file: u32) -> &FilePath {
        &self.files[file as usize].0
    }

    /// Analyses their files in parallel.
    fn classes<'p>(
        &self,
        program: &'p Program,
        candidates: &[Candidate],
    ) -> Vec<(Candidate, SourceClass<'p>)> {
        let mut candidates = candidates.to_vec();
        candidates.sort_by_key(|candidate| (candidate.file, candidate.name));
        let check = crate::analysis::interrupt::checker();
        let in_file = |candidates: &[Candidate]| -> Vec<_> {
            check();
            let Ok(module) = program.module(self.path(candidates[0].file)) else { return Vec::new() };
            candidates.iter().filter_map(|&it| Some((it, class_named_at(module, it.name)?))).collect()
        };
        candidates.par_chunk_by(|a, b| a.file == b.file).flat_map_iter(in_file).collect()
    }
}

impl Descent<'_> {
    /// The classes that the names so far lead to, through any aliases, and that have not been met.
    fn next_candidates(&mut self) -> Vec<Candidate> {
        let mut found = Vec::new();
        while let Some(source) = self.waiting.pop() {
            for &(file, index) in self.graph.by_source.get(&source).into_iter().flatten() {
                let derivation = self.graph.files[file as usize].1[index as usize];
                match derivation.class {
                    Some(name) if self.met.insert((file, name)) => {
                        found.push(Candidate { file, name, derivation })
                    }
                    Some(_) => {}
                    None => self.go_on(file, derivation),
                }
            }
        }
        found
    }

    fn go_on(&mut self, file: u32, derivation: Derivation) {
        let targets = vertices(file, derivation.target, derivation.is_target_shared);
        self.waiting.extend(targets.filter(|&target| self.seen.insert(target)));
    }
}

fn edges(files: &[(FilePath, Arc<Vec<Derivation>>)]) -> Edges {
    let all = files
        .iter()
        .zip(0..)
        .flat_map(|((_, all), file)| all.iter().zip(0..).map(move |(it, index)| (file, index, it)));
    let (mut useful, mut rest): (Vec<_>, Vec<_>) =
        all.partition(|(.., derivation)| derivation.class.is_some());
    let mut by_source = Edges::default();
    // Few aliases end up as a base, and the others would lead all over the project.
    while !useful.is_empty() {
        for (file, index, derivation) in useful {
            let sources = vertices(file, derivation.source, derivation.is_source_shared);
            sources.for_each(|source| by_source.entry(source).or_default().push((file, index)));
        }
        let is_used = |(file, _, alias): &mut (u32, u32, &Derivation)| {
            vertices(*file, alias.target, alias.is_target_shared)
                .any(|target| by_source.contains_key(&target))
        };
        useful = rest.extract_if(.., is_used).collect();
    }
    by_source
}

fn vertices(file: u32, name: Word, is_shared: bool) -> impl Iterator<Item = Vertex> {
    std::iter::once((Some(file), name)).chain(is_shared.then_some((None, name)))
}

fn class_named_at(module: &Module, name: TextSize) -> Option<SourceClass<'_>> {
    match module.tree().path_to(TextRange::at(name, 1.into())).pop()? {
        AnyNodeRef::StmtClassDef(node) => SourceClass::of_node(module, node),
        _ => None,
    }
}
