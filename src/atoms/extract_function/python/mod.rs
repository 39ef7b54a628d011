//! Extraction in Python: select, survey, sort the variables, find a home, check, write.

mod annotations;
mod body;
mod call;
mod globals;
mod hazards;
mod home;
mod inferred;
mod method;
mod naming;
mod repeats;
mod selected;
mod survey;
mod unbound;
mod variables;

use std::cell::RefCell;
use std::rc::Rc;

use home::Home;
use selected::Selected;
use survey::Survey;
use variables::Variables;

use super::relay::Relay;
use crate::analysis::Rebinding;
use crate::analysis::flow::Exit;
use crate::atoms::Offer;
use crate::atoms::python::{Context, Cursor, require_intact};
use crate::plan::{Action, AddImport, ExtractFunction};
use crate::python::scopes::{ScopeId, ScopeKind};
use crate::python::syntax::layout::{self, Room};
use crate::python::types::Types;
use crate::python::{Module, Program, flow};
use crate::report::Refusal;
use crate::text::{Ranged, TextRange, unused_name};

/// All that is decided before anything is written.
struct Extraction<'p> {
    program: &'p Program,
    types: Rc<Types<'p>>,
    module: &'p Module,
    name: String,
    selected: Selected<'p>,
    survey: Survey<'p>,
    variables: Variables<'p>,
    home: Home<'p>,
    relay: Relay,
    /// Whether the selection can run past its last statement.
    reaches_end: bool,
    /// The modules and the names that annotations have asked for.
    wanted_imports: RefCell<Vec<(String, &'p str)>>,
}

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &ExtractFunction) -> Result<(), Refusal> {
    let ((module, range), name) = (super::selected(cx, step)?, step.function_name.as_str());
    let extraction = Extraction::plan(&cx.types, module, range, name)?;
    extraction.write(cx)?;
    if cx.draft.runs_again {
        return Ok(());
    }
    let repeats = extraction.repeats();
    if !step.duplicates {
        super::warn_of_repeats(cx, repeats.len());
        return Ok(());
    }
    repeats.iter().try_for_each(|repeat| repeat.replace_by_call(&mut cx.draft.change))
}

pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    proposal(cursor).map(|(title, name)| super::offer(cursor, title, name)).into_iter().collect()
}

/// The title of the menu entry and a free name, if the cursor selects something.
fn proposal(cursor: &Cursor<'_>) -> Option<(&'static str, String)> {
    let module = cursor.module;
    let selected = (!cursor.range.is_empty()).then(|| Selected::at(module, cursor.range).ok()).flatten()?;
    if selected.expression().is_some_and(|it| it.is_name_expr() || it.is_literal_expr()) {
        return None;
    }
    let holder = module.scopes.holder(selected.host()).map(|it| module.scopes.scope(it).kind);
    let (title, stem) = match holder {
        Some(ScopeKind::Class) => ("Extract method", "_new_method"),
        _ => ("Extract function", "new_function"),
    };
    Some((title, unused_name(stem, module.source.text())))
}

impl<'p> Extraction<'p> {
    fn plan(
        types: &Rc<Types<'p>>,
        module: &'p Module,
        range: TextRange,
        name: &str,
    ) -> Result<Self, Refusal> {
        require_intact(module, range)?;
        let (program, selected) = (types.program, Selected::at(module, range)?);
        require_intact(module, selected.outermost_function().map_or(range, Ranged::range))?;
        let survey = Survey::of(program, &selected);
        let flow = flow::of(types, module, selected.scope);
        let region = flow.region(selected.range);
        let variables = Variables::of(types, &selected, &survey, &region);
        let home = Home::choose(types, &selected, &survey, &variables)?;
        naming::require_free(types, &selected, &home, name)?;

        let reaches_end = region.has_exit(Exit::End);
        let exits =
            survey.jumps.iter().map(|(jump, _)| Exit::Jump(*jump)).chain(reaches_end.then_some(Exit::End));
        let has_results = variables.results().next().is_some();
        let relay =
            Relay::choose(exits.collect(), selected.implied_jump(), survey.returned(&selected), has_results);
        let name = name.to_owned();
        let extraction = Extraction {
            program,
            types: types.clone(),
            module,
            name,
            selected,
            survey,
            variables,
            home,
            relay,
            reaches_end,
            wanted_imports: RefCell::default(),
        };
        hazards::check(&extraction)?;
        unbound::check(&extraction, &flow)?;
        Ok(extraction)
    }

    fn write(&self, cx: &mut Context<'_>) -> Result<(), Refusal> {
        let definition = self.definition();
        let is_used = |(_, name): &(String, &str)| crate::text::mentions(&definition.to_string(), name);
        if let Some((module, name)) = self.wanted_imports.take().into_iter().find(is_used) {
            let (target_file, name) = (self.module.path().to_string(), Some(name.to_owned()));
            cx.delegate(Action::AddImport(AddImport { target_file, module, name, alias: None }));
            cx.run_again();
            return Ok(());
        }
        self.home.insert(&mut cx.draft.change, &self.selected, definition);
        self.replace_by_call(&mut cx.draft.change)?;
        let type_parameters = self.type_parameters().into_iter().map(|it| it.start());
        for at in self.variables.all.iter().map(|it| it.at.start()).chain(type_parameters) {
            cx.declare(Rebinding::Carried { file: self.module.path().clone(), at });
        }
        if self.lacks_annotations() {
            cx.warn(format!(
                "some types of `{}` are not known; annotate them, as the settings of mypy ask",
                self.name
            ));
        }
        let dropped: Vec<_> = self.variables.made_local().map(|it| format!("`{}`", it.name)).collect();
        if self.selected.frame == ScopeId::MODULE && !dropped.is_empty() {
            let (path, names) = (self.module.path(), dropped.join(", "));
            cx.warn(format!(
                "{path} no longer gets {names} from this code; nothing in the project reads them"
            ));
        }
        Ok(())
    }

    fn room(&self) -> Room<'_> {
        Room {
            columns: self.program.environment().line_length,
            indent_unit: layout::indent_unit(self.module),
        }
    }
}
