//! Moves a Python definition.
//!
//! The plain move is drafted first and put to the model of loading. If that finds a cycle, the cheapest new
//! import on it is avoided and the move drafted again; likewise if effects of loading would be disturbed.

mod adaptation;
mod deferral;
mod draft;
mod exports;
mod followers;
mod helpers;
mod homes;
mod hooks;
mod inside;
pub(in crate::atoms) mod listing;
mod mentions;
mod moved_code;
mod needs;
mod search;
mod source;
mod survey;
mod values;

use std::sync::Arc;

use draft::Draft;
use moved_code::MovedCode;
use survey::Survey;

use crate::analysis::Rebinding;
use crate::atoms::Offer;
use crate::atoms::python::{Context, Cursor, require_intact};
use crate::plan::MoveSymbol;
use crate::python::imports::{self, Importer, own_name, strings};
use crate::python::modules::Variable;
use crate::python::scopes::{Binder, Import, Role, ScopeId};
use crate::python::types::Types;
use crate::python::{Module, Program, require_python, stdlib};
use crate::report::{Code, Refusal};
use crate::rewrite::python::outside::moves;
use crate::text::{Change, FilePath, Source, TextLen, TextRange};

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &MoveSymbol) -> Result<(), Refusal> {
    if cx.round() > 0 {
        return listing::list(cx, cx.module(&step.target_file)?, &step.names());
    } else if step.export {
        cx.run_again();
    }
    carry(cx, step, false)
}

/// With `is_whole`, the statements that bind nothing go too.
pub(in crate::atoms) fn carry(
    cx: &mut Context<'_>,
    step: &MoveSymbol,
    is_whole: bool,
) -> Result<(), Refusal> {
    let module = cx.module(&step.source_file)?;
    let variables = step.names().into_iter().map(|name| top_level_variable(cx, module, name, step));
    let variables = variables.collect::<Result<Vec<_>, _>>()?;
    let names: Vec<_> = variables.iter().map(|variable| variable.name()).collect();
    let (source, target) = files(cx.program, variables[0], &step.target_file)?;
    let created = new_files(cx.program, source, &names, &target)?;
    let staged = stage(cx.program, &created)?;
    let (source, target) = (staged.module(source.path())?, staged.module(&target)?);
    for module in [source, target] {
        require_intact(module, TextRange::up_to(module.source.text().text_len()))?;
    }
    if created.change_adds(target.path())
        && let Some(refusal) = imports::hidden_module(
            cx.program,
            &staged,
            &FilePath::new(target.path().trim_end_matches(".pyi").trim_end_matches(".py")),
        )?
    {
        return Err(refusal);
    }
    let mut survey = Survey::of(&staged, source, target, &names, is_whole)?;
    (survey.helpers, survey.keeps_old_name) = (step.helpers, step.keep_old_name);
    let (own, new_name) =
        (cx.program.module(source.path())?, staged.module_name(target.path(), target.path()));
    let statements: Vec<_> =
        own.tree().body().iter().filter(|statement| survey.moved.holds(*statement)).collect();
    if moves::definitions(cx, own, &statements, (target.path(), &new_name.unwrap_or_default())) {
        cx.run_again();
        return Ok(());
    }
    let mut start = created.change;
    decide_mentions(cx, &mut survey, &mut start)?;
    survey.others.iter_mut().try_for_each(|other| decide_mentions(cx, other, &mut start))?;
    let mut draft = search::best(cx, &survey, &start)?;
    if draft.doubts.is_empty() {
        draft.doubts.extend(survey.doubt_about_running());
    }
    let displaced = if draft.runs_in_place { &[] } else { &statements[..] };
    moves::ask_about_loading(cx, own, displaced, draft.moved.iter().skip(1).map(|helper| helper.name()));
    hand_in(cx, &survey, draft);
    Ok(())
}

/// On the name of a top-level definition: a new file beside this one, named after it.
pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let Some((name, stem)) = movable_at(cursor) else { return Vec::new() };
    let path = cursor.module.path();
    vec![super::offer(path, name, &format!("{stem}.{}", path.extension()))]
}

/// The file that defines `variable` and the path that it goes to. A stub follows its module, not the other
/// way round.
fn files<'p>(
    program: &'p Program,
    variable: Variable<'p>,
    target: &str,
) -> Result<(&'p Module, FilePath), Refusal> {
    let (named, name, target) = (variable.module, variable.name(), program.snapshot.project_path(target)?);
    require_python(&program.snapshot, &target)?;
    if target.extension() != named.path().extension() {
        let message = format!("{target} must end in .{}, as {} does", named.path().extension(), named.path());
        return Err(Refusal::new(Code::InvalidName, message));
    }
    if target == *named.path() {
        return Err(Refusal::new(
            Code::NotApplicable,
            format!("`{name}` is in {target} already; name another file"),
        ));
    }
    Ok(match program.twin(named) {
        Some(module) if named.is_stub() && module.scopes.bound_in(ScopeId::MODULE, name).is_some() => {
            (module, FilePath::new(target.trim_end_matches('i')))
        }
        _ => (named, target),
    })
}

fn hand_in(cx: &mut Context<'_>, survey: &Survey<'_>, draft: Draft<'_>) {
    for variable in &draft.moved {
        let (name, file) = (variable.name().to_owned(), variable.module.path().clone());
        let suffix = if variable.module == survey.source() { "" } else { "i" };
        let new_file = FilePath::new(&format!("{}{suffix}", survey.target.path()));
        cx.declare(Rebinding::TopLevel { file, new_name: name.clone(), name, new_file });
    }
    cx.draft.rebindings.extend(draft.rebindings);
    cx.draft.warnings.extend(draft.warnings);
    for (place, reason) in draft.doubts {
        cx.ask(place, reason);
    }
    cx.draft.change = draft.change;
}

/// Settles the strings that may spell the symbol, and the code that may tell its module's name.
fn decide_mentions(
    cx: &mut Context<'_>,
    survey: &mut Survey<'_>,
    change: &mut Change,
) -> Result<(), Refusal> {
    let program = survey.program;
    let types = Types::new(program);
    survey.users.retain(|user| {
        user.is_code() || !moves::is_kept_name(&types, cx.keeps_outside(), user.module, user.range)
    });
    survey.users.retain(|user| mentions::grade(program, user).is_some_and(|it| cx.decide(user.place(), &it)));
    for (place, text) in mentions::expectations(survey) {
        if cx.ask(place.clone(), strings::EXPECTED) {
            change.replace(&place.source, place.range, text);
        }
    }
    let moves = |path: &FilePath, range| path == survey.source().path() && survey.moved.holds(range);
    for place in own_name::of_definitions(&cx.types, moves)? {
        cx.ask(place, own_name::REASON);
    }
    for (place, reason) in homes::ties(survey) {
        cx.ask(place, reason);
    }
    for place in hooks::replaced_later(&survey.moved, program) {
        let reason = "this changes how classes are made, and the moved class may now be made after it";
        cx.ask(place, reason);
    }
    Ok(())
}

/// The name of the top-level definition at the cursor, and a module name for it.
fn movable_at<'p>(cursor: &Cursor<'p>) -> Option<(&'p str, String)> {
    let (module, scopes) = (cursor.module, &cursor.module.scopes);
    let statement = scopes.statements.iter().find(|statement| statement.contains_range(cursor.range))?;
    let binding =
        scopes.occurrences_in(*statement).iter().find(|it| it.scope == ScopeId::MODULE && it.role.binds())?;
    let is_on_it = match binding.role {
        Role::Bind(Binder::Function | Binder::Class) => {
            cursor.range == *statement
                || module.source.full_lines(binding.range).contains(cursor.range.start())
        }
        _ => cursor.range == *statement || binding.range.contains_range(cursor.range),
    };
    let variable = Variable { module, id: binding.symbol };
    MovedCode::of(variable).ok().filter(|_| is_on_it)?;
    let mut stem = crate::text::snake_case(variable.name().trim_matches('_'));
    if !imports::is_module_name(&stem) || stdlib::has_module(&stem) || stem == module.path().stem() {
        stem.push_str("_module");
    }
    Some((variable.name(), stem))
}

fn top_level_variable<'p>(
    cx: &Context<'p>,
    module: &'p Module,
    name: &str,
    step: &MoveSymbol,
) -> Result<Variable<'p>, Refusal> {
    if let Some(id) = module.scopes.bound_in(ScopeId::MODULE, name) {
        return Ok(Variable { module, id });
    }
    let subject = cx.subject(module, name, step.line, step.column)?;
    let message = format!(
        "`{}` is not defined at the top level of {}; only such a definition can move",
        name,
        module.path()
    );
    let bindings = subject.variable().into_iter().flat_map(Variable::bindings);
    let places = subject.variable().into_iter().zip(bindings).map(|(variable, it)| variable.module.place(it));
    Err(places.fold(Refusal::new(Code::NotApplicable, message), Refusal::at))
}

/// The empty files that the move starts with.
struct NewFiles {
    change: Change,
    sources: Vec<Arc<Source>>,
}

impl NewFiles {
    fn change_adds(&self, path: &FilePath) -> bool {
        self.sources.iter().any(|class| class.path == *path)
    }
}

fn new_files(
    program: &Program,
    source: &Module,
    names: &[&str],
    target: &FilePath,
) -> Result<NewFiles, Refusal> {
    let snapshot = &program.snapshot;
    let mut paths = Vec::new();
    if !snapshot.is_file(target) {
        let stem = target.parent().unwrap_or_default().join(target.stem());
        if snapshot.is_file(&stem.join("__init__.py")) || snapshot.is_folder(target) {
            return Err(Refusal::new(
                Code::NameCollision,
                format!("the package {stem} would hide {target}; choose another name"),
            ));
        }
        if target.stem() != "__init__" {
            // `from .name import name` is a common way to publish a module's one definition.
            let is_symbol = |package: &Module, import: &Import| {
                import.member.as_deref().is_some_and(|member| names.contains(&member))
                    && imports::paths::loaded_file(program, package, import) == Some(source)
            };
            imports::require_unbound_in_package(program, &stem, is_symbol)?;
        }
        paths = imports::missing_inits(program, target, source.path());
        paths.push(target.clone());
        let has_stub = !source.is_stub()
            && program.twin(source).is_some_and(|it| {
                names.iter().any(|name| it.scopes.bound_in(ScopeId::MODULE, name).is_some())
            });
        paths.extend(
            has_stub.then(|| FilePath::new(&format!("{target}i"))).filter(|it| !snapshot.is_file(it)),
        );
    }
    let mut change = Change::default();
    let sources = paths.into_iter().map(|path| change.create_file(path)).collect();
    Ok(NewFiles { change, sources })
}

/// The project with the new files, still empty, so that they can be named and imported.
fn stage(program: &Program, created: &NewFiles) -> Result<Program, Refusal> {
    Ok(program.after(&Importer::preview(&created.change)?))
}
