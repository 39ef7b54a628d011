//! Where the project has the object of a module as a value, rather than only reads names on it.

use ruff_python_ast::{AnyNodeRef, Expr};

use super::mention::Mention;
use crate::python::facts::uses::Use;
use crate::python::glance::Glance;
use crate::python::imports::computed::{self, LISTERS};
use crate::python::imports::paths;
use crate::python::imports::strings::LOADERS;
use crate::python::modules::{Meaning, ModuleRef, Variable};
use crate::python::scopes::{Role, Setting};
use crate::python::syntax::nodes;
use crate::python::{Module, Program, patterns};
use crate::text::{self, FilePath, HOLE, Ranged, TextRange, fits, word_ranges};
use crate::workspace::{Excerpter, FileKind};

/// The expressions that are `sought`. Those that a dot follows are left out, but for `sought.__dict__`.
pub(super) fn find<'p>(program: &'p Program, sought: &ModuleRef) -> Vec<(&'p Module, TextRange)> {
    let name: &str = match sought {
        ModuleRef::File(path) => &paths::last_name(path),
        ModuleRef::Standard(dotted) => dotted.rsplit('.').next().unwrap_or(dotted),
        _ => return Vec::new(),
    };
    let mut found = Vec::new();
    let files = program.files_using(&[name], may_be_value, &[Use::Module]).into_iter();
    // A package has its loaded modules without an import of their names.
    let files = files.filter_map(|(path, may_have)| (may_have || path.stem() == "__init__").then_some(path));
    for module in program.readable(&files.collect::<Vec<_>>()) {
        let aliases =
            module.scopes.imports.iter().filter(|it| text::mentions(module.text(it.imported), name));
        let spellings = aliases.filter_map(|it| Some(module.text(it.alias?))).chain([name]);
        let words = spellings.flat_map(|it| word_ranges(module.source.text(), it));
        let values = words
            .filter(|&it| is_bare(module.source.text(), it))
            .filter_map(|it| value_at(program, module, it, sought));
        found.extend(values.map(|range| (module, range)));
    }
    if let ModuleRef::File(path) = sought
        && let Ok(home) = program.module(path)
    {
        found.extend(own_entries(program, home));
    }
    found
}

/// The calls such as `import_module(f"package.{name}")` that may give `loaded`.
pub(super) fn loaded_by_computed_name<'p>(
    program: &'p Program,
    loaded: &'p Module,
) -> Vec<(&'p Module, TextRange)> {
    let Some(folder) = loaded.path().parent().filter(|it| !it.is_empty()) else { return Vec::new() };
    let words = [&LOADERS[..], &LISTERS].concat();
    let files = program.snapshot.excerpts(&Excerpter {
        kind: FileKind::Python,
        words: &words,
        excerpts: packages_loaded,
    });
    let near = files.iter().filter(|(path, packages)| {
        path.parent().as_ref() == Some(&folder) || packages.iter().any(|it| it == folder.file_name())
    });
    let loaders: Vec<_> = near.filter_map(|(path, _)| program.module(path).ok()).collect();
    let Some(name) = loaders.first().and_then(|_| program.module_name(loaded.path(), loaded.path())) else {
        return Vec::new();
    };
    let calls = loaders.into_iter().flat_map(|module| {
        computed::imports_of(module, &name, Some(folder.clone()))
            .into_iter()
            .map(move |call| (module, call.range()))
    });
    calls.collect()
}

/// The strings such as `f"package.tasks.{name}"` that may be the dotted path of `name` in `owner`.
pub(super) fn paths_computed_to<'p>(
    program: &'p Program,
    owner: &'p Module,
    name: &str,
) -> Vec<(&'p Module, TextRange)> {
    let stem = paths::last_name(owner.path());
    let sought = ModuleRef::File(owner.path().clone());
    let is_owner = |module: &Module, home: &str| match home.contains(HOLE) {
        true => {
            text::mentions(home, &stem)
                && program.module_name(owner.path(), module.path()).is_some_and(|own| fits(home, &own))
        }
        false => program.find_module(module.path(), 0, home) == sought,
    };
    let path_at = |module: &'p Module, piece: TextRange| {
        let around = module.tree().path_to(piece);
        // These take the name of a module or of a logger.
        let mut takers = around.iter().rev().filter_map(|node| nodes::last_name(&node.expr_call()?.func));
        if matches!(
            takers.find(|taker| *taker != "format"),
            Some("import_module" | "__import__" | "getLogger")
        ) {
            return None;
        }
        let (built, pattern) =
            patterns::outermost(&around, |node| patterns::resolved(program, module, node))?;
        let (home, end) = pattern.rsplit_once(['.', ':'])?;
        let may_be_name = end.is_empty() || end.contains(HOLE) && fits(end, name);
        (may_be_name && is_owner(module, home)).then_some((module, built.range()))
    };
    let words = program.modules_passing(&[&stem], opens_path).into_iter().flat_map(|module| {
        let text = module.source.text();
        word_ranges(text, &stem).filter(|&word| opens_path(text, word)).map(move |word| (module, word))
    });
    let pieces = words.flat_map(|(module, word)| {
        let holder = assigned_variable(module, word).into_iter().flat_map(Variable::occurrences);
        holder
            .filter(|read| read.role.reads())
            .map(Ranged::range)
            .chain([word])
            .map(move |piece| (module, piece))
    });
    pieces.filter_map(|(module, piece)| path_at(module, piece)).collect()
}

/// The variable that is assigned the string at `word`.
fn assigned_variable(module: &Module, word: TextRange) -> Option<Variable<'_>> {
    let target = match module.tree().path_to(word).into_iter().rfind(|node| node.is_statement())? {
        AnyNodeRef::StmtAssign(assignment) => assignment.targets.first()?,
        AnyNodeRef::StmtAnnAssign(assignment) => &assignment.target,
        _ => return None,
    };
    Variable::at(module, target.as_name_expr()?)
}

/// Whether the word is part of a path that may go on: with a computed part, in the next string, or where a variable
/// with it is read.
fn opens_path(text: &str, hit: TextRange) -> bool {
    let (before, after) = (&text[..hit.start().to_usize()], &text[hit.end().to_usize()..]);
    let is_path_part = |letter| text::is_word_char(letter) || letter == '.';
    let is_continued = || {
        let lead = before.trim_end_matches(is_path_part).strip_suffix(['"', '\'']);
        lead.zip(after.strip_prefix(['"', '\''])).is_some_and(|(lead, rest)| {
            let string = Glance::at(
                text,
                TextRange::new(text::offset(lead.len()), text::offset(text.len() - rest.len())),
            );
            string.may_precede("+") || string.may_follow(&["="]) && !string.may_be_listed()
        })
    };
    before.ends_with(['.', '"', '\'']) && after.strip_prefix(['.', ':']).is_some_and(is_computed_end)
        || is_continued()
}

fn is_computed_end(rest: &str) -> bool {
    rest.trim_start_matches(text::is_word_char).starts_with(['{', '%', '"', '\''])
}

/// The import alone does not count.
fn may_be_value(text: &str, hit: TextRange) -> bool {
    let word = Glance::at(text, hit);
    let is_repeated =
        || word_ranges(&text[..hit.start().to_usize()], &text[hit]).any(|earlier| is_bare(text, earlier));
    is_bare(text, hit)
        && (word.may_precede("as") || word.may_follow(&["."]) || word.touches_quote() || is_repeated())
}

/// The words that may name a package before a computed part, as `plugins` does in `"plugins.%s"`. The empty word
/// stands for the file's own package.
fn packages_loaded(text: &str, _: &[&str]) -> Vec<String> {
    let opens_name =
        |word: &TextRange| text[word.end().to_usize()..].strip_prefix('.').is_some_and(is_computed_end);
    text::all_words(text).filter(opens_name).map(|it| text[it].to_owned()).chain([String::new()]).collect()
}

/// False if a name is read on the word, or imported from it.
fn is_bare(text: &str, word: TextRange) -> bool {
    let mut following = Glance::at(text, word).following();
    let is_source = text[word.end().to_usize()..].trim_start_matches(' ').starts_with("import");
    !is_source && (!following.take_if(".") || following.take_if("__dict__"))
}

fn value_at<'p>(
    program: &'p Program,
    module: &'p Module,
    word: TextRange,
    sought: &ModuleRef,
) -> Option<TextRange> {
    let is_sought =
        |meaning: Meaning<'p>| matches!(program.follow(meaning), Meaning::Module(it) if it == *sought);
    let is_named = |name: &Expr| {
        nodes::string_value(name).is_some_and(|it| program.find_module(module.path(), 0, it) == *sought)
    };
    match Mention::at(module, word) {
        Mention::Name(it) if it.role == Role::Read && it.setting == Setting::Code => {
            is_sought(Meaning::Variable(Variable { module, id: it.symbol })).then_some(word)
        }
        Mention::Attribute(it, _) => match program.meaning_of(module, &it.value)? {
            Meaning::Module(package) => {
                is_sought(program.module_attribute(&package, &it.attr)).then_some(it.range)
            }
            _ => None,
        },
        Mention::Quoted(_) if !module.scopes.is_in_docstring(word) => match module.tree().path_to(word)[..] {
            [.., AnyNodeRef::ExprCall(call), _, _, _]
                if nodes::last_name(&call.func).is_some_and(|callee| LOADERS.contains(&callee)) =>
            {
                is_named(call.arguments.args.first()?).then(|| call.range())
            }
            _ => table_entry(program, module, word).filter(|(_, key)| is_named(key)).map(|(entry, _)| entry),
        },
        _ => None,
    }
}

/// Each `sys.modules[__name__]`; and each `sys.modules[cls.__module__]`, here and in the modules from which `home` may
/// have a base or a decorator.
fn own_entries<'p>(program: &'p Program, home: &'p Module) -> Vec<(&'p Module, TextRange)> {
    let has_table = |path: &FilePath| {
        program.snapshot.read(path).is_ok_and(|source| text::mentions(source.text(), "modules"))
    };
    let imported =
        home.scopes.imports.iter().filter_map(|import| match program.imported_module(home.path(), import) {
            ModuleRef::File(path) if path.is_in_project() && has_table(&path) => program.module(&path).ok(),
            _ => None,
        });
    let mut keys: Vec<_> = imported.map(|module| (module, "__module__")).collect();
    keys.dedup();
    if has_table(home.path()) {
        keys.extend([(home, "__name__"), (home, "__module__")]);
    }
    let words = keys
        .into_iter()
        .flat_map(|(module, key)| word_ranges(module.source.text(), key).map(move |word| (module, word)));
    let entries = words.filter_map(|(module, word)| {
        table_entry(program, module, word)
            .filter(|(_, key)| key.end() == word.end())
            .map(|(entry, _)| (module, entry))
    });
    entries.collect()
}

/// The read of `sys.modules` whose key holds `word`, and that key.
fn table_entry<'p>(program: &Program, module: &'p Module, word: TextRange) -> Option<(TextRange, &'p Expr)> {
    let around = module.tree().path_to(word).into_iter().rev();
    let mut reads = around.filter(|node| {
        !node.is_expr_compare() && node.expr_subscript().is_none_or(|entry| entry.ctx.is_load())
    });
    reads.find_map(|node| {
        let key = computed::module_table_key(program, module, node)?;
        key.range().contains_range(word).then_some((node.range(), key))
    })
}
