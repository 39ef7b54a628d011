//! What frameworks make of the place of a definition or of a file: the name of a task, a model's app, a command.

use ruff_python_ast::Stmt;

use super::functions::{is_looked_up, outside_name};
use super::{pins, strings_holding, tables};
use crate::libraries::python::Grammar;
use crate::python::Module;
use crate::python::frameworks::{
    Aspect, Lineage, Sighting, call_around, django, files, string_around, templates,
};
use crate::python::libraries::Observer;
use crate::python::modules::Meaning;
use crate::python::syntax::nodes;
use crate::python::types::{Function, SourceClass, Types};
use crate::report::{Grade, Place};
use crate::rewrite::python::Context;
use crate::text::{FilePath, Ranged, TextRange};

/// The definitions among `statements` go from `module` to the file `to`, which has the dotted name `home`.
/// Answers whether it has written a pin.
pub(crate) fn definitions<'p>(
    cx: &mut Context<'p>,
    module: &'p Module,
    statements: &[&'p Stmt],
    (to, home): (&FilePath, &str),
) -> bool {
    let (types, program, mut has_pins) = (cx.types.clone(), cx.program, false);
    let observer = Observer::among(&types, module, statements.iter().copied(), Aspect::Place);
    // Only a definition at the very top of the file is seen to below.
    let is_nested = |observer: &Observer<'p>| {
        statements.iter().any(|outer| {
            !outer.is_function_def_stmt()
                && !outer.is_class_def_stmt()
                && outer.range().contains_range(observer.range)
        })
    };
    if let Some(observer) = observer.filter(|observer| !observer.library.is_described || is_nested(observer))
    {
        cx.ask(observer.place(), observer.reason("the module that it is in"));
        return false;
    }
    for &statement in statements {
        match statement {
            Stmt::FunctionDef(node) => {
                for seen in Sighting::decorators(&types, Function { module, node }) {
                    let Some(naming) = seen
                        .model
                        .name
                        .as_ref()
                        .filter(|naming| naming.qualified && seen.pin(naming).is_none())
                    else {
                        continue;
                    };
                    let (old, new) =
                        (outside_name(program, naming, module, &node.name), format!("{home}.{}", node.name));
                    let pin = naming
                        .pin
                        .as_ref()
                        .filter(|_| cx.keeps_outside() && old != new)
                        .map(|pin| format!("{pin}={}", pins::quoted(module, &old)));
                    match pin.is_some_and(|pin| pins::pin_sighting(&mut cx.draft.change, &seen, &pin)) {
                        true => has_pins = true,
                        false => cx.cannot_pin(module.place(seen.callee), &naming.outside, &old, &new),
                    }
                }
            }
            Stmt::ClassDef(node) if let Some(model) = SourceClass::of_node(module, node) => {
                let is_stored = Lineage::of(&types, model).has(Grammar::DjangoModel)
                    && !["abstract", "app_label"].iter().any(|option| tables::has_option(model, option));
                let [old, new] = [module.path(), to].map(|path| django::app_folder(program, path));
                if is_stored && old != new {
                    let table = tables::table_of(program, model).unwrap_or_default();
                    let reason = format!(
                        "`{}` would leave its app, whose migrations would then drop the table `{table}`",
                        model.name()
                    );
                    cx.ask(module.place(&node.name), reason);
                }
            }
            _ => {}
        }
    }
    has_pins
}

/// Whether the string at `range` is the name of a task, which stays although it reads like the function's path.
pub(crate) fn is_kept_name<'p>(
    types: &Types<'p>,
    keeps_outside: bool,
    module: &'p Module,
    range: TextRange,
) -> bool {
    let string = string_around(module, range)
        .filter(|&whole| module.text(whole).contains('.') && !is_looked_up(module, range));
    let Some(text) = string.map(|whole| module.text(whole)) else { return false };
    let given = |function: Function<'p>| {
        Sighting::decorators(types, function)
            .into_iter()
            .find_map(|seen| Some(seen.pin(seen.model.name.as_ref().filter(|naming| naming.qualified)?)))
    };
    let is_default = || {
        let (home, name) = text.rsplit_once('.')?;
        let Meaning::Variable(task) =
            types.program.module_attribute(&types.program.find_module(module.path(), 0, home), name)
        else {
            return None;
        };
        Function::all_of(task).find(|&function| given(function).is_some_and(|pin| pin.is_none()))
    };
    let is_pin = |(home, hit, _): (&'p Module, TextRange, TextRange)| {
        Function::around(home, hit).and_then(given).flatten().and_then(nodes::string_value) == Some(text)
    };
    keeps_outside && is_default().is_some() || strings_holding(types.program, text).into_iter().any(is_pin)
}

/// Answers whether a framework finds the file, so that it matters little whether anything imports it.
pub(crate) fn file<'p>(cx: &mut Context<'p>, module: &'p Module, to: &FilePath) -> bool {
    let (program, from, start) = (cx.program, module.path(), module.place(TextRange::default()));
    let Some(rule) = files::finding(program, from) else { return false };
    let is_still_found = rule.covers(to)
        && (from.parent() == to.parent()
            || from.file_name() == to.file_name() && !django::is_migration(from) && rule.outside.is_some());
    match rule.outside.as_deref().filter(|_| is_still_found && !django::is_migration(from)) {
        Some(_) if from.stem() == to.stem() => {}
        Some(_) if from.contains("templatetags/") => template_library(cx, from.stem(), to.stem()),
        Some(kind) => {
            cx.cannot_pin(start, kind, from.stem(), to.stem());
            for (user, word, _) in strings_holding(cx.program, from.stem()).into_iter().filter(|(_, word, whole)| word == whole) {
                if call_around(user, word).is_some_and(|call| nodes::last_name(&call.func) == Some("call_command")) {
                    cx.draft.change.replace(&user.source, word, to.stem());
                }
            }
        }
        None => drop(cx.ask(start, format!("a framework finds {from} by its name and its place, and would not find it at {to} in the same way"))),
    }
    true
}

fn template_library(cx: &mut Context<'_>, old: &str, new: &str) {
    for (place, tag) in templates::words_in_tags(cx.program, old) {
        let text = place.source.text();
        let is_a_filter = tag.words(text).skip_while(|word| *word != old).skip(1).any(|word| word == "from");
        if tag.keyword(text) == "load" && !is_a_filter {
            cx.draft.change.replace(&place.source, place.range, new);
        }
    }
    for (module, word, whole) in strings_holding(cx.program, old) {
        if module.text(whole).contains("load ")
            && cx.decide(
                module.place(word),
                &Grade::Uncertain("this string may be a template that loads it".to_owned()),
            )
        {
            cx.draft.change.replace(&module.source, word, new);
        }
    }
}

/// Where one of `statements` is registered with a framework. Whatever loads `module` has to go on loading it.
pub(crate) fn registration<'p>(
    types: &Types<'p>,
    module: &'p Module,
    statements: &[&'p Stmt],
) -> Option<Place> {
    let observer = Observer::among(types, module, statements.iter().copied(), Aspect::Presence);
    observer.filter(|observer| observer.library.is_described).map(|observer| observer.place())
}

/// For `statements` that leave `module` with the globals `helpers`, and so run at another time.
pub(crate) fn ask_about_loading<'p, 'n>(
    cx: &mut Context<'p>,
    module: &'p Module,
    statements: &[&'p Stmt],
    mut helpers: impl Iterator<Item = &'n str>,
) {
    let observer = Observer::among(&cx.types, module, statements.iter().copied(), Aspect::Order);
    if let Some(observer) = observer.filter(|observer| observer.library.is_described) {
        cx.ask(observer.place(), observer.reason("the order in which it is registered"));
    }
    if let Some(name) = helpers.find(|name| files::is_looked_for(cx.program, module.path(), name)) {
        cx.ask(
            module.place(TextRange::default()),
            format!("a framework looks for `{name}` in this file, and that would go along"),
        );
    }
}
