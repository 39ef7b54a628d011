//! The uses of the symbol that binding does not show: in strings, settings and lookups by a computed name.

use super::moved_code::MovedCode;
use super::survey::Survey;
use crate::python::imports::strings::{self, Embedding, LOADERS, Purpose};
use crate::python::imports::users::{User, Way};
use crate::python::imports::{computed, paths};
use crate::python::modules::Variable;
use crate::python::references::{self, Mention, Owner, Quoted};
use crate::python::scopes::Role;

use crate::python::types::Types;
use crate::python::{Module, Program};
use crate::report::{Grade, Place};
use crate::text::{Ranged, TextLen, TextRange, is_word_char, mentions, word_ranges};
use crate::workspace::FileKind;

/// How sure it is that `user` means the symbol. `None` if it is only text.
pub(super) fn grade(program: &Program, user: &User<'_>) -> Option<Grade> {
    let loads_by_name = || !program.snapshot.files_mentioning(FileKind::Python, &LOADERS).is_empty();
    match user.way {
        Way::Path { purpose: Purpose::Text, .. } => None,
        Way::Path { purpose: Purpose::Unknown, .. }
            if user.module.path().contains("settings") || loads_by_name() =>
        {
            Some(Grade::Inferred("the string spells the symbol's full name".to_owned()))
        }
        Way::Path { purpose: Purpose::Unknown, .. } => {
            Some(Grade::Uncertain("the string may name the symbol, or merely read the same".to_owned()))
        }
        _ => Some(Grade::Resolved),
    }
}

/// The entry points, cross-references and imports inside longer strings that can follow the symbol.
pub(super) fn embedded<'p>(
    program: &Program,
    moved: &MovedCode<'p>,
    neighbors: &[&'p Module],
) -> Vec<User<'p>> {
    let (name, path) = (moved.name(), moved.module.path());
    let Some(dotted) = program.module_name(path, path) else { return Vec::new() };
    let user = |module: &'p Module, owner: TextRange, embedding| {
        let joint = match embedding {
            Embedding::Import => " import ",
            Embedding::EntryPoint => ":",
            Embedding::CrossReference => ".",
            Embedding::Prefix | Embedding::Example => return None,
        };
        let rest = module.source.text()[owner.end().to_usize()..].strip_prefix(joint)?.strip_prefix(name)?;
        let is_alone =
            !rest.starts_with(|it| is_word_char(it) || it == ',' && embedding == Embedding::Import);
        let range = TextRange::at(owner.end() + joint.text_len(), name.text_len());
        is_alone.then_some(User { module, range, way: Way::Path { owner, purpose: Purpose::Load } })
    };
    let modules = neighbors.iter().copied().filter(|it| mentions(it.source.text(), name));
    let found =
        modules.flat_map(|module| strings::embedded(module, &dotted).into_iter().map(move |it| (module, it)));
    found.filter_map(|(module, (owner, embedding))| user(module, owner, embedding)).collect()
}

/// The tests that expect the symbol's full name in a message, each with what would stand for the source there.
pub(super) fn expectations(survey: &Survey<'_>) -> Vec<(Place, String)> {
    let name_of = |module: &Module| survey.program.module_name(module.path(), module.path());
    let (Some(old), Some(new)) = (name_of(survey.source()), name_of(survey.target)) else {
        return Vec::new();
    };
    let of_module = |module: &&Module| {
        let found = strings::in_expectations(module, &old, |it| it == survey.moved.name());
        found.into_iter().map(|(range, dot)| (module.place(range), new.replace('.', dot))).collect::<Vec<_>>()
    };
    survey.neighbors.iter().filter(|it| **it != survey.source()).flat_map(of_module).collect()
}

/// A place that may look the symbol up in the source, and cannot be made to follow as `users` can.
pub(super) fn hidden_use<'p>(
    program: &'p Program,
    moved: &MovedCode<'p>,
    neighbors: &[&'p Module],
    users: &[User<'p>],
) -> Option<Place> {
    let source = moved.module;
    let mut own = strings::in_code(source, moved.name()).into_iter();
    let fixed = users.iter().find(|user| matches!(user.way, Way::Fixed)).map(User::place);
    fixed
        .or_else(|| {
            own.find(|&it| !moved.holds(it) && !source.scopes.is_comment(it)).map(|it| source.place(it))
        })
        .or_else(|| {
            let follows = |place: &Place| {
                users.iter().any(|user| *user.module.path() == place.source.path && user.range == place.range)
            };
            references::settings_naming(program, moved.variables[0]).into_iter().find(|place| !follows(place))
        })
        .or_else(|| neighbors.iter().find_map(|module| in_example(moved, module, users)))
        .or_else(|| neighbors.iter().find_map(|module| in_generated_code(program, moved, module, users)))
        .or_else(|| neighbors.iter().find_map(|module| lazy_lookup(moved, module)))
        .or_else(|| neighbors.iter().find_map(|module| escape(program, source, module)))
        .or_else(|| neighbors.iter().find_map(|module| behind_a_fallback(program, moved, module)))
        .or_else(|| {
            let modules = program.modules_passing(&[moved.name()], |_, _| true);
            modules.into_iter().find_map(|it| Some(it.place(computed::import_of(program, it, source)?)))
        })
        .or_else(|| references::blind_lookups(&Types::new(program), moved.variables[0]).into_iter().next())
}

/// A line of a doctest that names both the source and the symbol.
fn in_example(moved: &MovedCode<'_>, module: &Module, users: &[User<'_>]) -> Option<Place> {
    let owner = paths::last_name(moved.module.path());
    let mut hits = word_ranges(module.source.text(), moved.name());
    let hit = hits.find(|&hit| {
        let line = module.source.line_text(hit.start());
        strings::is_example(line)
            && (line.contains(&format!("{owner} import "))
                || line.contains(&format!("{owner}.{}", moved.name())))
            && !users.iter().any(|user| user.module == module && user.range == hit)
    })?;
    Some(module.place(hit))
}

/// A string that imports from the source a list which has the symbol, or which is filled in later.
fn in_generated_code(
    program: &Program,
    moved: &MovedCode<'_>,
    module: &Module,
    users: &[User<'_>],
) -> Option<Place> {
    let (source, name) = (moved.module, moved.name());
    let dotted = program.module_name(source.path(), source.path())?;
    let may_take_it = |owner: TextRange| {
        let rest = module.text(TextRange::new(owner.end(), module.source.line_end(owner.end())));
        let Some(list) = rest.strip_prefix(" import ") else {
            return !rest.starts_with('.') && module.source.text().contains(&format!("{dotted}.{name}"));
        };
        let is_open = list.starts_with(['"', '\'', '{', '%']);
        let is_followed = users
            .iter()
            .any(|it| it.module == module && matches!(it.way, Way::Path { owner: it, .. } if it == owner));
        is_open || list.starts_with('*') || mentions(list, name) && !is_followed
    };
    let mut imports = strings::embedded(module, &dotted).into_iter().filter(|it| it.1 == Embedding::Import);
    imports.find(|import| may_take_it(import.0)).map(|import| module.place(import.0))
}

/// In a file that imports modules by name: the symbol's name or the source's relative one, as a string.
fn lazy_lookup(moved: &MovedCode<'_>, module: &Module) -> Option<Place> {
    let text = module.source.text();
    if !LOADERS.iter().any(|it| mentions(text, it)) {
        return None;
    }
    let mut names = references::mentions(module, moved.name());
    let bare =
        names.find(|it| matches!(it.1, Mention::Quoted(Quoted::Alone | Quoted::KeyOf(_)))).map(|name| name.0);
    let is_relative = |hit: &TextRange| {
        let before = text[..hit.start().to_usize()].strip_suffix('.').map(|it| it.trim_end_matches('.'));
        before.is_some_and(|it| it.ends_with(['"', '\'']))
            && text[hit.end().to_usize()..].starts_with(['"', '\''])
    };
    let owner = paths::last_name(moved.module.path());
    bare.or_else(|| word_ranges(text, &owner).find(is_relative)).map(|it| module.place(it))
}

/// `owner.name`, where `owner` is the source only on some runs, as after `except ImportError: owner = None`.
fn behind_a_fallback(program: &Program, moved: &MovedCode<'_>, module: &Module) -> Option<Place> {
    let imports = module
        .scopes
        .imports
        .iter()
        .filter(|import| paths::loaded_file(program, module, import) == Some(moved.module));
    let owners = imports.filter_map(|import| Some(Variable { module, id: import.binding(module)?.symbol }));
    let reads = owners.filter(|it| program.one_hop(*it).is_none()).flat_map(Variable::occurrences);
    let mut members = reads.filter_map(|read| paths::names_from(module, read.range).nth(1));
    members.find(|member| module.text(*member) == moved.name()).map(|member| module.place(member))
}

/// Where `module` gets hold of the source as a value.
fn escape<'p>(program: &'p Program, source: &Module, module: &'p Module) -> Option<Place> {
    let scopes = &module.scopes;
    let source_in = |mut links: Vec<paths::Link<'_>>| {
        links
            .pop()
            .filter(|it| it.module().is_some_and(|it| paths::is_file(it, source.path())))
            .map(|it| it.range)
    };
    let reads = scopes.occurrences().iter().filter(|occurrence| occurrence.role == Role::Read);
    let imported = reads.filter(|it| scopes.bindings(it.symbol).any(|it| scopes.import_of(it).is_some()));
    let bare = imported.filter_map(|root| source_in(paths::in_code(program, module, root)));
    let is_followed = |range: &TextRange| {
        let call = module.tree().path_to(*range).into_iter().rev().find(|node| node.is_expr_call());
        matches!(call.and_then(Owner::of_lookup), Some((Owner::Expression(owner), name))
            if owner.end() == range.end() && name.is_string_literal_expr())
    };
    let loads = strings::dotted(module, &paths::last_name(source.path()))
        .into_iter()
        .filter(|it| it.purpose == Purpose::Load || is_looked_up_in_modules(program, module, it.names[0]));
    let loaded = loads.filter_map(|it| source_in(paths::in_string(program, module, &it.names)));
    bare.filter(|it| !is_followed(it))
        .chain(loaded)
        .chain(strings::naming(program, module, source))
        .next()
        .map(|it| module.place(it))
}

fn is_looked_up_in_modules(program: &Program, module: &Module, name: TextRange) -> bool {
    module
        .tree()
        .path_to(name)
        .into_iter()
        .any(|node| computed::module_table_key(program, module, node).is_some())
}
