//! What each call passes for a new parameter: the first entry of `values` that holds the call, or else `value`.

use std::cell::RefCell;

use crate::analysis::language::Language;
use crate::plan::{Globs, Parameter, Selector};
use crate::report::{Code, Place, Refusal};
use crate::rewrite::Context;

pub(super) struct Values<'s> {
    parameters: &'s [Parameter],
    /// The entries that have held a call.
    used: RefCell<Vec<&'s str>>,
}

impl<'s> Values<'s> {
    pub(super) fn new(parameters: &'s [Parameter]) -> Self {
        Self { parameters, used: RefCell::default() }
    }

    pub(super) fn changes_default(&self, name: &str) -> bool {
        self.parameters.iter().any(|parameter| parameter.name == name && parameter.default.is_some())
    }

    /// For each parameter that has `values`. A site may point anywhere from the start of `callee` to its end.
    pub(super) fn at<L: Language>(
        &self,
        cx: &Context<'_, L>,
        callee: Place,
    ) -> Vec<(&'s Parameter, Option<&'s str>)> {
        let varying = self.parameters.iter().filter(|parameter| !parameter.values.is_empty());
        let chosen = varying.map(|parameter| {
            let original = cx.original_place(callee.clone());
            let (line, column) = original.line_and_column();
            let last = Place::new(&original.source, crate::text::TextRange::empty(original.range.end()))
                .line_and_column();
            let mut holding = parameter.values.iter().filter(|entry| match Selector::of(&entry.place) {
                Selector::Site { path, line: own_line, column: own_column } => {
                    path == original.source.path.as_str()
                        && ((line, column)..=last).contains(&(own_line, own_column))
                }
                _ => Globs::among(std::slice::from_ref(&entry.place)).hold(&callee.source.path),
            });
            let first = holding.next();
            self.used.borrow_mut().extend(first.into_iter().chain(holding).map(|entry| entry.place.as_str()));
            (parameter, first.map_or(parameter.value.as_deref(), |entry| entry.value.as_deref()))
        });
        chosen.collect()
    }

    /// Refuses a site that is no call, and warns of a glob that holds none.
    pub(super) fn require_used<L: Language>(&self, cx: &mut Context<'_, L>) -> Result<(), Refusal> {
        let entries =
            self.parameters.iter().flat_map(|parameter| &parameter.values).map(|entry| entry.place.as_str());
        for entry in entries.filter(|entry| !self.used.borrow().contains(entry)) {
            if let Selector::Site { .. } = Selector::of(entry) {
                let message =
                    format!("{entry} is no call of this function; point at its name, with columns from 0");
                return Err(Refusal::new(Code::InvalidSelection, message));
            }
            cx.warn(format!("no call is in `{entry}`"));
        }
        Ok(())
    }
}

/// For a call that `values` leaves without an argument which it needs.
pub(super) fn missing(parameter: &Parameter, call: Place) -> Refusal {
    let message =
        format!("this call would pass nothing for `{}`; give it a value, or a default", parameter.name);
    Refusal::new(Code::NotApplicable, message).at(call)
}

/// For a call that relies on a default which it cannot be given.
pub(super) fn unrepeatable(name: &str, call: Place) -> Refusal {
    let message = format!(
        "this call relies on what `{name}` is by default now, which cannot be passed in its place; pass a value first"
    );
    Refusal::new(Code::NotApplicable, message).at(call)
}
