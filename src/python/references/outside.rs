//! Mentions that binding does not reach: entry points in settings, imports that may be the project's although
//! they do not resolve to it.

use super::{Form, References, Subject};
use crate::analysis::scripts::Script;
use crate::python::imports::strings::{self, Embedding};
use crate::python::modules::{Certainty, EntryPoint, Meaning, Variable};
use crate::python::scopes::ScopeId;
use crate::python::{Module, Program};
use crate::report::{Grade, Place};
use crate::text::{TextRange, word_ranges};
use crate::workspace::FileKind;

const LOADED: &str = "a tool loads it by this name";

/// `family` holds a global and those that import it under its name; `modules` are those that mention it.
pub(super) fn add_for_global<'p>(
    program: &'p Program,
    family: &[Variable<'p>],
    modules: &[&'p Module],
    found: &mut References<'p>,
) {
    let globals: Vec<_> = family.iter().copied().filter(|it| it.scope() == ScopeId::MODULE).collect();
    add_settings(program, &globals, found);
    super::loaders::add(program, &globals, found);
    // Other modules than a package seldom hand on what they import.
    let is_offered =
        |it: &&Variable<'p>| it.module.path().stem() == "__init__" || it.imports().next().is_none();
    for global in globals.iter().filter(is_offered).filter(|it| it.bindings().next().is_some()) {
        for &module in modules {
            add_lookalikes(program, *global, module, found);
            add_setup_script(program, *global, module, found);
        }
    }
}

/// The places where settings, such as an entry point, or an import that does not resolve to the global may
/// name it.
pub(crate) fn settings_naming<'p>(program: &'p Program, variable: Variable<'p>) -> Vec<Place> {
    let mut found = References::default();
    add_for_global(
        program,
        &[variable],
        &program.modules_passing(&[variable.name()], |_, _| true),
        &mut found,
    );
    let in_settings = found.outside_python.into_iter().map(|(place, _)| place);
    let doubts = found.sites.iter().filter(|site| matches!(site.grade, Grade::Uncertain(_)));
    in_settings.chain(doubts.map(|site| site.place())).collect()
}

/// How sure it is that one of [`References::outside_python`] means the subject.
pub(crate) fn grade_outside<'p>(
    program: &'p Program,
    subject: &Subject<'p>,
    place: &Place,
    grade: Grade,
) -> Grade {
    let Subject::Variable(variable) = subject else { return grade };
    let loads_it = program.entry_points(variable.name()).iter().any(|it| {
        it.certainty == Certainty::Sure
            && it.source.path == place.source.path
            && it.names.get(it.modules.len()) == Some(&place.range)
            && it.modules.last().is_some_and(|module| {
                program.follow(program.module_attribute(module, variable.name()))
                    == Meaning::Variable(*variable)
            })
    });
    if loads_it { Grade::Inferred(LOADED.to_owned()) } else { grade }
}

/// `package.module:name` and `package.module.name`, also where the module is not found.
fn add_settings(program: &Program, globals: &[Variable<'_>], found: &mut References<'_>) {
    let Some(name) = globals.first().map(|it| it.name()) else { return };
    let paths = globals.iter().map(|it| it.module.path());
    let homes: Vec<_> = paths.flat_map(|path| path.rsplit('/').skip(1).chain([path.stem()])).collect();
    let entry_points = program.entry_points(name);
    for source in program.sources_mentioning(FileKind::Configuration, name) {
        // Python code in a script may use what it imports anywhere after that.
        let imports_it = |it: &&EntryPoint| {
            it.source.path == source.path
                && it
                    .imported_from()
                    .and_then(|it| it.rsplit('.').next())
                    .is_some_and(|it| homes.contains(&it))
        };
        let import = entry_points.iter().find(imports_it).map(|it| it.place(1).range);
        let may_name_it = |hit: &TextRange| {
            let owner = source[TextRange::up_to(hit.start())].trim_end_matches(' ').strip_suffix([':', '.']);
            let is_joined = source[TextRange::up_to(hit.start())].ends_with([':', '.']);
            // `module : name` is an entry point too, but `key: name` is not.
            let owner = owner.and_then(|it| if is_joined { Some(it) } else { it.strip_suffix(' ') });
            let mut around = entry_points.iter().filter(|it| it.source.path == source.path);
            let module = around
                .find(|it| it.names.get(it.modules.len()) == Some(hit))
                .and_then(|it| it.modules.last());
            let meaning = module.map(|it| program.module_attribute(it, name));
            let mut own = entry_points.iter().filter(|point| point.source.path == source.path);
            if own.any(|point| {
                point.names.len() > point.modules.len() && point.names[..point.modules.len()].contains(hit)
            }) {
                return false;
            }
            import.is_some_and(|it| it.start() <= hit.start())
                || matches!(meaning, Some(Meaning::Variable(it)) if globals.contains(&it))
                || owner.is_some_and(|owner| homes.iter().any(|home| owner.ends_with(home)))
        };
        let hits = word_ranges(source.text(), name).filter(|hit| !source.is_in_script_comment(hit.start()));
        let places = hits.filter(may_name_it).map(|hit| Place::new(&source, hit));
        found
            .outside_python
            .extend(places.map(|place| (place, Grade::Uncertain("these settings may name it".to_owned()))));
    }
}

/// `"command = package.module:name"` in a `setup.py`.
fn add_setup_script<'p>(
    program: &Program,
    global: Variable<'p>,
    module: &'p Module,
    found: &mut References<'p>,
) {
    let is_script = module.path().file_name() == "setup.py";
    let Some(dotted) = is_script.then(|| program.module_name(global.module.path(), module.path())).flatten()
    else {
        return;
    };
    for (owner, _) in
        strings::embedded(module, &dotted).into_iter().filter(|it| it.1 == Embedding::EntryPoint)
    {
        let follows_owner = |hit: &TextRange| {
            hit.start() > owner.end() && module.text(TextRange::new(owner.end(), hit.start())) == ":"
        };
        if let Some(name) = word_ranges(module.source.text(), global.name()).find(follows_owner) {
            found.add(module, name, Form::String, Grade::Inferred(LOADED.to_owned()));
        }
    }
}

fn add_lookalikes<'p>(
    program: &'p Program,
    global: Variable<'p>,
    module: &'p Module,
    found: &mut References<'p>,
) {
    for lookalike in
        program.lookalike_uses(module, &module.scopes.imports, global.module, |name| name == global.name())
    {
        let (import, name) = (lookalike.import, lookalike.name);
        let variable = Variable::at(module, name);
        let sites = match variable {
            _ if import.imported == name && import.alias.is_some() => vec![(name, Form::AliasedImport)],
            Some(variable) => variable.occurrences().map(|it| (it.range, Form::Name)).collect(),
            None => vec![(name, Form::Attribute)],
        };
        for (range, form) in sites {
            found.doubt(module, range, form, &lookalike.reason);
        }
    }
}

pub(super) fn add(
    program: &Program,
    kind: FileKind,
    name: &str,
    reason: &str,
    found: &mut References<'_>,
    suits: impl Fn(&str) -> bool,
) {
    for source in program.sources_mentioning(kind, name) {
        let hits =
            word_ranges(source.text(), name).filter(|&hit| suits(&source[TextRange::up_to(hit.start())]));
        found
            .outside_python
            .extend(hits.map(|hit| (Place::new(&source, hit), Grade::Uncertain(reason.to_owned()))));
    }
}
