//! Dotted paths that go through modules: `a.b.c` in code, and `"a.b.c"` in a string.

use crate::python::modules::{Meaning, ModuleRef, Variable};
use crate::python::scopes::{Import, Occurrence};
use crate::python::syntax::{names, skim};
use crate::python::{Module, Program};
use crate::text::{FilePath, TextLen, TextRange, TextSize, is_word_char, offset};
use crate::workspace::FileKind;

/// One name of a path.
#[derive(Clone, Debug)]
pub(crate) struct Link<'p> {
    pub(crate) range: TextRange,
    /// With imports followed.
    pub(crate) meaning: Meaning<'p>,
}

impl Link<'_> {
    pub(crate) fn module(&self) -> Option<&ModuleRef> {
        if let Meaning::Module(module) = &self.meaning { Some(module) } else { None }
    }
}

/// `name` and the attributes that follow it. It needs no tree, and works in a quoted type too.
pub(crate) fn names_from(module: &Module, name: TextRange) -> impl Iterator<Item = TextRange> {
    std::iter::successors(Some(name), |previous| {
        let text = module.source.text();
        let dot = module.scopes.trailer_of(previous.end());
        let word = skim::skip_trivia(text[dot.to_usize()..].strip_prefix('.')?);
        let name = &word[..word.find(|it| !is_word_char(it)).unwrap_or(word.len())];
        names::is_identifier(name).then(|| TextRange::at(text.text_len() - word.text_len(), name.text_len()))
    })
}

/// The code of the path from the name `root` to the name `last`, with the parentheses around its parts.
pub(crate) fn extent(module: &Module, root: TextRange, last: TextRange) -> TextRange {
    let names = root.cover(last);
    let whole = module.text(names).contains(')').then(|| module.tree().path_to(last).pop()?.expr_attribute());
    whole.flatten().map_or(names, |attribute| attribute.range)
}

/// The path that starts at `root`, up to and with the first name that is not a module.
pub(crate) fn in_code<'p>(program: &'p Program, module: &'p Module, root: &Occurrence) -> Vec<Link<'p>> {
    let meaning = program.meaning(Variable { module, id: root.symbol });
    follow(program, module, Link { range: root.range, meaning }, names_from(module, root.range).skip(1))
}

/// The name that starts the dotted path in which the word at `at` stands.
pub(crate) fn root_of(module: &Module, at: TextSize) -> Option<&Occurrence> {
    let root = module.scopes.occurrences_in(TextRange::up_to(at + offset(1))).last()?;
    names_from(module, root.range).any(|name| name.start() == at).then_some(root)
}

/// Like [`in_code`] for names in a string, the first of which is a top-level module.
pub(crate) fn in_string<'p>(program: &'p Program, module: &Module, names: &[TextRange]) -> Vec<Link<'p>> {
    let Some((&range, rest)) = names.split_first() else { return Vec::new() };
    let mut links = vec![Link {
        range,
        meaning: Meaning::Module(program.find_module(module.path(), 0, module.text(range))),
    }];
    // A string is imported, so a submodule comes before a variable that hides it.
    for &range in rest {
        let Some(owner) = links.last().and_then(Link::module) else { break };
        let meaning = match program.submodule(owner, module.text(range)) {
            Some(submodule) => Meaning::Module(submodule),
            None => program.follow(program.module_attribute(owner, module.text(range))),
        };
        links.push(Link { range, meaning });
    }
    links
}

/// The names of `text`, which starts at `start`, if it is a dotted name.
pub(crate) fn split(text: &str, start: TextSize) -> Option<Vec<TextRange>> {
    let mut next = start;
    let ranges = text.split(['.', ':']).map(|name| {
        let range = TextRange::at(next, name.text_len());
        next = range.end() + offset(1);
        names::is_identifier(name).then_some(range)
    });
    ranges.collect()
}

/// The submodule `name` of `package`, unless a variable of the package hides it.
pub(crate) fn submodule(program: &Program, package: &ModuleRef, name: &str) -> Option<ModuleRef> {
    let submodule = program.submodule(package, name)?;
    (program.follow(program.module_attribute(package, name)) == Meaning::Module(submodule.clone()))
        .then_some(submodule)
}

/// The innermost module of the project that an import loads.
pub(crate) fn loaded_file<'p>(program: &'p Program, module: &Module, import: &Import) -> Option<&'p Module> {
    let from = program.imported_module(module.path(), import);
    match import.member.as_ref().and_then(|it| submodule(program, &from, it)).unwrap_or(from) {
        ModuleRef::File(path) if path.is_in_project() => program.module(&path).ok(),
        _ => None,
    }
}

/// Whether another file of the project imports `module`.
pub(crate) fn is_imported(program: &Program, module: &Module) -> bool {
    let files = program.snapshot.files_mentioning(FileKind::Python, &[&last_name(module.path())]);
    let mut others = files.iter().filter_map(|path| program.module_for(path, |_| false).ok());
    others.any(|other| {
        other != module
            && other.scopes.imports.iter().any(|import| loaded_file(program, other, import) == Some(module))
    })
}

/// The last part of the name of the module in the file `path`.
pub(crate) fn last_name(path: &FilePath) -> String {
    match path.stem() {
        "__init__" => path.parent().unwrap_or_default().file_name().to_owned(),
        stem => stem.to_owned(),
    }
}

/// Whether `module` is the file `path` or its stub.
pub(crate) fn is_file(module: &ModuleRef, path: &str) -> bool {
    matches!(module, ModuleRef::File(file) if file.trim_end_matches('i') == path.trim_end_matches('i'))
}

fn follow<'p>(
    program: &'p Program,
    module: &Module,
    first: Link<'p>,
    rest: impl Iterator<Item = TextRange>,
) -> Vec<Link<'p>> {
    let mut links = vec![first];
    for range in rest {
        let Some(owner) = links.last().and_then(Link::module) else { break };
        links.push(Link {
            range,
            meaning: program.follow(program.module_attribute(owner, module.text(range))),
        });
    }
    links
}
