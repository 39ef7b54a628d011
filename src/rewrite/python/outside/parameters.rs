//! A parameter that a library fills by its name: from a request, a URL, a command line or a message.

use ruff_python_ast::{self as ast, Expr};

use super::{Upkeep, pins};
use crate::libraries::Spelling;
use crate::libraries::python::Grammar;
use crate::python::Module;
use crate::python::frameworks::declarations::Declaration;
use crate::python::frameworks::requests::{Key, Pin};
use crate::python::frameworks::{Lineage, Sighting, call_around, calls_in, keyword_text, uses};
use crate::python::modules::Variable;
use crate::python::references::{self, Form, Mention, Quoted};
use crate::python::scopes::{Binder, Role};
use crate::python::syntax::nodes;
use crate::python::types::{Function, Value};
use crate::report::Grade;
use crate::text::{Ranged, mentions, word_ranges};

impl<'p> Upkeep<'_, 'p> {
    /// Does nothing unless the variable is a parameter. `is_seen` says that there is a question about it.
    pub(super) fn parameter(&mut self, variable: Variable<'p>, is_seen: bool) {
        let binding = variable.bindings().find(|binding| binding.role == Role::Bind(Binder::Parameter));
        // Only a constructor is handed to a library without a question, by an annotation.
        let may_matter = is_seen
            || variable
                .module
                .scopes
                .qualified_name(&variable.module.source, variable.scope())
                .ends_with("__init__");
        let Some(function) = binding
            .filter(|_| may_matter)
            .and_then(|binding| Function::around(variable.module, binding.range))
        else {
            return;
        };
        let mut own = function
            .node
            .parameters
            .iter_non_variadic_params()
            .skip(usize::from(function.receiver().is_some()))
            .enumerate();
        let Some((index, parameter)) =
            own.find(|(_, parameter)| Variable::at(function.module, parameter.name()) == Some(variable))
        else {
            return;
        };
        let mut sightings = Sighting::decorators(&self.types, function);
        let handed = match function.owner() {
            Some(class) => class.variable().filter(|_| {
                function.name() == "__init__" && (is_seen || uses(self.cx.program, &["Depends"]))
            }),
            None => function.variable(),
        };
        sightings
            .extend(handed.into_iter().flat_map(|definition| Sighting::handovers(&self.types, definition)));
        sightings.retain(|seen| seen.model.parameters.is_some());
        let mut has_key = false;
        for seen in &sightings {
            let is_settled = match seen.model.grammar {
                _ if index < seen.model.by_position => true,
                Some(Grammar::Request | Grammar::Dependency | Grammar::Typer) => {
                    self.key(seen, function, parameter, !std::mem::replace(&mut has_key, true));
                    true
                }
                Some(Grammar::Route) => self.url_parameter(seen, function.name()) | self.fixed_argument(seen),
                Some(Grammar::Declaration) => {
                    let declared = seen.call.and_then(Declaration::of);
                    if let Some(declared) =
                        declared.as_ref().filter(|declared| declared.parameter == self.old)
                    {
                        self.option(seen.module, declared, false);
                    }
                    declared.is_some()
                }
                _ if seen.model.holds.is_some() => self.message_keyword(seen, function),
                _ => false,
            };
            if is_settled {
                self.settle(seen.module, seen.range);
            }
        }
        if !sightings.is_empty() {
            self.leave_other_routes();
            self.ask_about_tables(function);
        }
        self.parsed_options(function);
    }

    /// `is_first` is false for the further routes of one function, which share the pin.
    fn key(
        &mut self,
        seen: &Sighting<'p>,
        function: Function<'p>,
        parameter: &'p ast::ParameterWithDefault,
        is_first: bool,
    ) {
        let module = function.module;
        let Some(key) = Key::of(&self.types, seen, function, parameter) else { return };
        let (old, new, is_option) = (key.spelled(self.old), key.spelled(self.new), seen.is(Grammar::Typer));
        if old != new && !self.must_pin(key.kind, &old, &new) {
            if !self.url_parameter(seen, function.name()) && is_first {
                self.ask_about_uses(key.kind, &old, &new);
                self.ask_about_query_strings(&old, &new);
            }
            return;
        }
        let is_flag = parameter.annotation().map_or_else(
            || parameter.default().is_some_and(Expr::is_boolean_literal_expr),
            |declared| nodes::names_any(declared, &["bool"]),
        );
        let argument = match is_option {
            true => pins::quoted(
                module,
                &if is_flag { format!("{old}/--no-{}", &old[2.min(old.len())..]) } else { old.clone() },
            ),
            false => format!("alias={}", pins::quoted(module, &old)),
        };
        let is_default =
            |call: &ast::ExprCall| parameter.default().is_some_and(|default| default.range() == call.range());
        let is_split =
            !is_first && matches!(key.pin, Pin::ByWrapper(_)) && self.is_path_only_for_some(function);
        match key.pin {
            Pin::Given(_) => {}
            _ if is_split => self.cx.cannot_pin(module.place(parameter), key.kind, &old, &new),
            _ if !is_first || old == new => {}
            Pin::InMarker(call) if !is_option => self.add_argument(module, call, None, &argument),
            // As a default, its first argument is the value.
            Pin::InMarker(call) if !is_default(call) || !call.arguments.args.is_empty() => {
                self.add_argument(module, call, Some(call.arguments.args.len()), &argument)
            }
            Pin::InMarker(call) if call.arguments.find_keyword("default").is_none() => {
                self.add_argument(module, call, Some(0), &format!("..., {argument}"))
            }
            Pin::ByWrapper(wrapper) if self.is_available(module, wrapper) => {
                let marker = format!("{}({argument})", self.spell(module, wrapper, parameter.range));
                self.annotate(module, parameter, &marker);
            }
            _ => self.cx.cannot_pin(module.place(parameter), key.kind, &old, &new),
        }
    }

    fn is_path_only_for_some(&self, function: Function<'p>) -> bool {
        let routes =
            Sighting::decorators(&self.types, function).into_iter().filter(|seen| seen.is(Grammar::Request));
        let answers: Vec<_> = routes
            .map(|seen| {
                seen.first_string().is_some_and(|url| url.value.to_str().contains(&format!("{{{}", self.old)))
            })
            .collect();
        answers.contains(&true) && answers.contains(&false)
    }

    /// `?limit=2` in a test or a link.
    fn ask_about_query_strings(&mut self, old: &str, new: &str) {
        for (module, hit, _) in self.strings_holding(old) {
            let text = module.source.text();
            if text[..hit.start().to_usize()].ends_with(['?', '&'])
                && text[hit.end().to_usize()..].starts_with('=')
            {
                self.respell(
                    module.place(hit),
                    new,
                    &Grade::Uncertain(format!("this may be the query key `{old}`")),
                );
            }
        }
    }

    /// `has_dest` tells argparse's way of naming the parameter from click's.
    fn option(&mut self, module: &'p Module, declared: &Declaration<'p>, has_dest: bool) {
        let (call, dashed) = (declared.call, |name: &str| format!("--{}", Spelling::Dashes.of(name)));
        let own_flag = call
            .arguments
            .args
            .iter()
            .filter_map(|flag| nodes::plain_content(flag.as_string_literal_expr()?))
            .find(|&flag| module.text(flag) == dashed(self.old));
        match (declared.spelled, own_flag) {
            (Some(spelled), _) => {
                let content = spelled.as_string_literal_expr().and_then(nodes::plain_content);
                content
                    .into_iter()
                    .for_each(|content| self.respell(module.place(content), self.new, &Grade::Resolved));
                if declared.flags.is_empty()
                    && call.arguments.find_keyword("metavar").is_none()
                    && self.cx.keeps_outside()
                {
                    let shown = if has_dest { self.old.to_owned() } else { self.old.to_uppercase() };
                    self.add_keyword(module, call, "metavar", &shown);
                }
            }
            (None, Some(flag)) if !self.must_pin("option", &dashed(self.old), &dashed(self.new)) => {
                self.found.add(module, flag, Form::Indirect, Grade::Resolved);
                self.cx.draft.change.replace(&module.source, flag, dashed(self.new));
                self.ask_about_uses("option", &dashed(self.old), &dashed(self.new));
            }
            _ if has_dest => self.add_keyword(module, call, "dest", self.new),
            _ => self.add_argument(
                module,
                call,
                Some(call.arguments.args.len()),
                &pins::quoted(module, self.new),
            ),
        }
    }

    /// The `handle` of a command, and a function that is called with `**vars(options)`.
    fn parsed_options(&mut self, function: Function<'p>) {
        let is_command = function.name() == "handle"
            && function.owner().is_some_and(|class| Lineage::of(&self.types, class).has(Grammar::Command));
        let is_namespace = |site: &&references::Reference<'p>| {
            let (module, text) = (site.module, site.module.source.text());
            let is_read = references::mentions(module, self.old)
                .any(|(_, mention)| matches!(mention, Mention::Attribute(..) | Mention::Keyword(_)));
            site.form == Form::Indirect
                && module.text(site.range).starts_with("vars")
                && mentions(text, "argparse")
                && word_ranges(text, "vars").count() == 1
                && !is_read
        };
        let (module, asked) = match self.found.sites.iter().find(is_namespace) {
            Some(site) => (site.module, site.range),
            None if is_command => (function.module, function.node.name.range),
            None => return,
        };
        let calls = calls_in(module.tree().root())
            .into_iter()
            .filter(|call| nodes::last_name(&call.func) == Some("add_argument"));
        let declared: Vec<_> =
            calls.filter_map(Declaration::of).filter(|declared| declared.parameter == self.old).collect();
        let is_own = |declared: &Declaration<'p>| {
            function
                .owner()
                .is_none_or(|class| class.node.range.contains_range(declared.call.range()) || !is_command)
        };
        if !declared.is_empty()
            && declared.iter().all(|declared| is_own(declared) && !pins::is_open(declared.call))
            && (is_command || declared.len() == 1)
        {
            self.settle(module, asked);
            declared.iter().for_each(|declared| self.option(module, declared, true));
        }
    }

    /// A task gets its keywords through a queue, where messages may wait that spell the old one.
    fn message_keyword(&mut self, seen: &Sighting<'p>, function: Function<'p>) -> bool {
        let given = seen.call.and_then(|call| keyword_text(call, "name")).unwrap_or(function.name());
        let mut is_sent = false;
        for module in self
            .cx
            .program
            .modules_where(&[function.name(), given.rsplit('.').next().unwrap_or(given)], |_, _| true)
        {
            let sends = |call: &'p ast::ExprCall| {
                let task = call.func.as_attribute_expr().map(|method| self.types.of(module, &method.value));
                task.is_some_and(|task| {
                    task.values()
                        .iter()
                        .any(|value| matches!(value, Value::Function(own, _) if *own == function))
                })
            };
            let sendings: Vec<_> =
                calls_in(module.tree().root()).into_iter().filter(|call| sends(call)).collect();
            is_sent |= sendings
                .iter()
                .any(|call| pins::is_open(call) || call.arguments.find_keyword("kwargs").is_some());
            for (word, mention) in references::mentions(module, self.old) {
                let statement = module
                    .tree()
                    .path_to(word)
                    .into_iter()
                    .rfind(|node| node.is_statement())
                    .map_or("", |statement| module.text(statement));
                match mention {
                    Mention::Keyword(call) if sendings.contains(&call) => {
                        self.found.settle(module, word, Form::Keyword, Some(Grade::Resolved))
                    }
                    Mention::Quoted(Quoted::KeyOf(_))
                        if statement.contains(given)
                            || mentions(statement, function.name())
                                && !function.node.range.contains_range(word) =>
                    {
                        self.found.doubt(module, word, Form::String, "this may be a keyword of the task");
                    }
                    _ => continue,
                }
                is_sent = true;
            }
        }
        if let Some(naming) = seen.model.parameters.as_ref().filter(|_| is_sent) {
            self.cx.cannot_pin(seen.module.place(seen.callee), &naming.outside, self.old, self.new);
        }
        true
    }

    /// What a library has parsed can also be read from its tables, and be filled from the environment.
    fn ask_about_tables(&mut self, function: Function<'p>) {
        for (module, word, _) in
            self.strings_holding(self.old).into_iter().filter(|(_, word, whole)| word == whole)
        {
            let is_table = |table: &Expr| {
                matches!(nodes::last_name(table), Some("params" | "view_args" | "kwargs"))
                    && table.is_attribute_expr()
            };
            let is_default = || {
                call_around(module, word)
                    .is_some_and(|call| call.arguments.find_keyword("default_map").is_some())
            };
            if matches!(Mention::at(module, word), Mention::Quoted(Quoted::KeyInto(table)) if is_table(table))
                || is_default()
            {
                self.found.doubt(
                    module,
                    word,
                    Form::String,
                    "this table may hold the parameter under its name",
                );
            }
        }
        if uses(self.cx.program, &["auto_envvar_prefix"]) {
            self.cx.cannot_pin(
                function.module.place(&function.node.name),
                "environment variable that ends in",
                &self.old.to_uppercase(),
                &self.new.to_uppercase(),
            );
        }
    }
}
