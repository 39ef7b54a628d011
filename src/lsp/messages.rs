//! Refusals and warnings in one line each, which is all that some editors show.

use crate::report::{Code, Location, Refusal};

/// How many places a message names.
const MOST_PLACES: usize = 10;

/// An answer, with what the user should know about it.
#[derive(Default)]
pub(super) struct Answer<T> {
    pub(super) value: T,
    pub(super) warnings: Vec<String>,
}

impl<T> Answer<T> {
    pub(super) fn plain(value: T) -> Self {
        Self { value, warnings: Vec::new() }
    }

    pub(super) fn map<U>(self, convert: impl FnOnce(T) -> U) -> Answer<U> {
        Answer { value: convert(self.value), warnings: self.warnings }
    }
}

pub(super) fn explain(refusal: &Refusal) -> String {
    let places = list(refusal.locations.iter().map(describe).collect());
    if refusal.code == Code::UncertainSites {
        format!(
            "nothing was changed, because these may or may not mean the same symbol: {places}. Annotate their \
             types, or decide on the command line with `--uncertain include` or `--uncertain skip`"
        )
    } else if places.is_empty() {
        refusal.message.clone()
    } else {
        format!("{} [{places}]", refusal.message)
    }
}

pub(super) fn list(mut places: Vec<String>) -> String {
    if places.len() > MOST_PLACES {
        let more = places.split_off(MOST_PLACES).len();
        places.push(format!("and {more} more"));
    }
    places.join("; ")
}

/// VS Code would turn `[text](command:name)` in a project's or a model's words into a link that runs it.
pub(super) fn one_line(text: &str) -> String {
    format!("resect: {}", text.lines().map(str::trim).collect::<Vec<_>>().join(" ").replace("](", "] ("))
}

fn describe(location: &Location) -> String {
    match location.label.as_str() {
        "" => location.place.to_string(),
        label => format!("{} ({label})", location.place),
    }
}
