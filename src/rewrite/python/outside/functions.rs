//! The name of a function that a library registers: a command, a task, an endpoint, a filter.

use super::{Upkeep, pins};
use crate::libraries::Naming;
use crate::libraries::python::Grammar;
use crate::python::frameworks::{Sighting, call_around, templates};
use crate::python::imports::strings::Purpose;
use crate::python::references::{self, Form, Mention, Quoted};
use crate::python::types::Function;
use crate::python::{Module, Program};
use crate::report::Grade;
use crate::text::{TextRange, fits, mentions};

/// As the outside knows a function `name` of `module`.
pub(super) fn outside_name(program: &Program, naming: &Naming, module: &Module, name: &str) -> String {
    let home = naming.qualified.then(|| program.module_name(module.path(), module.path())).flatten();
    home.map_or_else(|| naming.spelling.of(name), |home| format!("{home}.{name}"))
}

/// Whether the string at `range` is a path that code looks up, rather than a name that is sent.
pub(super) fn is_looked_up(module: &Module, range: TextRange) -> bool {
    call_around(module, range).is_some_and(|call| Purpose::of(call, range).is_lookup())
}

impl<'p> Upkeep<'_, 'p> {
    pub(super) fn function(&mut self, function: Function<'p>) {
        let mut sightings = Sighting::decorators(&self.types, function);
        let own = function.variable().filter(|_| function.owner().is_none());
        sightings.extend(own.into_iter().flat_map(|variable| Sighting::handovers(&self.types, variable)));
        for seen in sightings.iter().filter(|seen| seen.model.name.is_some()) {
            self.settle(seen.module, seen.range);
            let mut keywords = Vec::new();
            for naming in seen.model.name.iter().chain(&seen.model.second_name) {
                keywords.extend(self.registered_name(function, seen, naming));
            }
            let pins: Vec<_> = keywords
                .iter()
                .map(|(naming, old, _)| {
                    format!(
                        "{}={}",
                        naming.pin.as_deref().unwrap_or_default(),
                        pins::quoted(seen.module, old)
                    )
                })
                .collect();
            self.has_pins |= !pins.is_empty();
            if !pins.is_empty() && !pins::pin_sighting(&mut self.cx.draft.change, seen, &pins.join(", ")) {
                keywords.iter().for_each(|(naming, old, new)| {
                    self.cx.cannot_pin(seen.module.place(seen.callee), &naming.outside, old, new)
                });
            }
            if function.owner().is_some() {
                self.ask_about_method_name();
            }
        }
    }

    /// Answers with what has to be pinned, and the outside name before and after.
    fn registered_name(
        &mut self,
        function: Function<'p>,
        seen: &Sighting<'p>,
        naming: &'p Naming,
    ) -> Option<(&'p Naming, String, String)> {
        let [old, new] =
            [self.old, self.new].map(|name| outside_name(self.cx.program, naming, function.module, name));
        let (kind, is_given) = (&naming.outside, seen.pin(naming).is_some());
        if naming.qualified {
            let stays = is_given || self.cx.keeps_outside();
            for (module, hit, _) in self
                .strings_holding(&old)
                .into_iter()
                .filter(|&(module, hit, whole)| hit == whole && !is_looked_up(module, hit))
            {
                self.found.sites.retain(|site| site.module != module || !hit.contains_range(site.range));
                if !stays {
                    self.respell(module.place(hit), &new, &Grade::Resolved);
                }
            }
        }
        match seen.model.grammar {
            _ if is_given => {}
            Some(Grammar::TemplateName) => self.template_name(function),
            Some(Grammar::Route) if !seen.call.is_some_and(pins::is_open) => self.endpoint(seen),
            _ if naming.internal => return Some((naming, old, new)),
            _ if !self.must_pin(kind, &old, &new) && old != new => {
                if seen.is(Grammar::Request) {
                    self.endpoint(seen);
                } else if !naming.qualified {
                    self.ask_about_uses(kind, &old, &new);
                }
            }
            // Versions of the library differ in what they make of these names.
            _ if naming.pin.is_none() || naming.except.iter().any(|pattern| fits(pattern, self.old)) => {
                self.cx.cannot_pin(seen.module.place(seen.callee), kind, &old, &new);
            }
            _ => {
                return (old != new || naming.except.iter().any(|pattern| fits(pattern, self.new)))
                    .then_some((naming, old, new));
            }
        }
        None
    }

    /// A view set tells its actions apart by the names of their methods.
    fn ask_about_method_name(&mut self) {
        for module in self.cx.program.modules_where(&[self.old], |_, _| true) {
            for (word, mention) in references::mentions(module, self.old) {
                let is_pin = call_around(module, word)
                    .is_some_and(|call| call.arguments.find_keyword("detail").is_some());
                if matches!(mention, Mention::Quoted(Quoted::Alone | Quoted::KeyOf(_) | Quoted::KeyInto(_)))
                    && !is_pin
                {
                    self.found.doubt(
                        module,
                        word,
                        Form::String,
                        "this string may be compared with the method's name",
                    );
                }
            }
        }
    }

    /// A filter, a tag or a global follows into the templates.
    fn template_name(&mut self, function: Function<'p>) {
        let (program, library) = (self.cx.program, function.module.path().stem());
        let is_loaded_by_name = function.module.path().contains("templatetags/");
        let words = templates::words_in_tags(program, self.old).into_iter();
        for (place, tag) in words.chain(templates::words_in_tags(program, &format!("end{}", self.old))) {
            let text = place.source.text();
            let (before, after) =
                (tag.before(text, place.range.start()).trim_end(), &text[place.range.end().to_usize()..]);
            let is_loaded = || {
                templates::syntax::tags(text)
                    .iter()
                    .any(|load| load.keyword(text) == "load" && mentions(&text[load.inside], library))
            };
            let is_use = before.ends_with('|')
                || tag.keyword(text) == &text[place.range]
                || tag.keyword(text) == "filter" && before.ends_with("filter")
                || tag.keyword(text) == "load"
                    && mentions(&text[TextRange::new(place.range.end(), tag.inside.end())], "from")
                || !is_loaded_by_name
                    && (after.starts_with('(') && !before.ends_with('.')
                        || before.ends_with(" is")
                        || before.ends_with(" is not"));
            let grade = match () {
                () if tag.is_quoted(text, place.range)
                    && (is_loaded_by_name || !before.ends_with(['"', '\''])) =>
                {
                    continue;
                }
                () if !is_use && (is_loaded_by_name || before.ends_with('.')) => continue,
                () if is_use && !tag.is_foreign && (!is_loaded_by_name || is_loaded()) => Grade::Resolved,
                () => Grade::Uncertain("this template may use it by its name".to_owned()),
            };
            let new = text[place.range].replace(self.old, self.new);
            self.respell(place, &new, &grade);
        }
        for module in program.modules_where(&[self.old], |text, _| text.contains("{{") || text.contains("{%"))
        {
            for (word, mention) in references::mentions(module, self.old) {
                let line = module.source.line_text(word.start());
                if matches!(mention, Mention::Quoted(_))
                    && !module.scopes.is_in_docstring(word)
                    && (line.contains("{{") || line.contains("{%"))
                {
                    self.found.doubt(
                        module,
                        word,
                        Form::String,
                        "this string may be a template that uses it",
                    );
                }
            }
        }
    }
}
