//! Whether a variable of the host can cross into the new function as a copy, and in which directions.

use std::hash::Hash;

use super::relay::RETURN;
use crate::analysis::flow::{Event, Exit, Jump, Region};

#[derive(PartialEq)]
pub(super) enum Transfer {
    Copied {
        is_input: bool,
        /// The exits at which its value is handed back.
        outputs: Vec<Exit>,
    },
    /// Both functions must use one variable, for this reason.
    Shared(&'static str),
}

/// What the flow graph does not know about a variable.
#[derive(Clone, Copy)]
pub(super) struct Traits {
    /// Its last value matters even if the host never reads it.
    pub(super) outlives: bool,
    /// Without a value, the name means something else; in a function it would be an error.
    pub(super) falls_back: bool,
    /// The closures that read it are only ever called by name, and not by the selection.
    pub(super) has_tame_readers: bool,
}

const MAY_BE_UNBOUND: &str = "may have no value";
/// A variable that changes before a return, and is read after it, is shared instead.
const RESULT_EXITS: [Exit; 3] = [Exit::Jump(Jump::Break), Exit::Jump(Jump::Continue), Exit::End];

impl Transfer {
    pub(super) fn of<V: Copy + Eq + Hash>(region: &Region<'_, V>, variable: V, traits: Traits) -> Self {
        if let Some(reason) = why_a_copy_would_show(region, variable, traits) {
            return Self::Shared(reason);
        }
        // A closure made earlier may read it at any time, which liveness does not show.
        let always = traits.outlives || region.follows(Event::Capture(variable));
        let wanted =
            |exit: &Exit| region.has_exit(*exit) && (always || region.is_live_after(variable, *exit));
        let mut outputs: Vec<_> = RESULT_EXITS.into_iter().filter(wanted).collect();
        if !outputs.iter().any(|&exit| region.changes_before(variable, exit)) {
            outputs.clear();
        } else if region.follows(Event::Capture(variable)) || region.is_live_after(variable, RETURN) {
            // The caller assigns the results before it returns, so they must be right there too.
            outputs.push(RETURN);
        }
        // Returning a variable without a value fails. That is harmless only where the host would fail at once too.
        let fails_anyway = |exit| !traits.falls_back && region.is_needed_right_after(variable, exit);
        if outputs
            .iter()
            .any(|&exit| region.reaching_exit(variable, exit).may_be_unbound && !fails_anyway(exit))
        {
            return Self::Shared(MAY_BE_UNBOUND);
        }
        // A result that some path leaves alone has to come in, to be handed back.
        let is_input = region.reads_incoming(variable)
            || outputs.iter().any(|&exit| region.passes_through(variable, exit));
        let incoming = region.reaching(variable);
        if !is_input || !incoming.may_be_unbound {
            Self::Copied { is_input, outputs }
        } else if traits.falls_back {
            Self::Shared(MAY_BE_UNBOUND)
        } else if incoming.writes.is_empty() {
            // It has no value yet, and starts without one in the new function too.
            Self::Copied { is_input: false, outputs }
        } else if region.needs_at_once(variable) {
            // Passing it fails just where reading it would have.
            Self::Copied { is_input, outputs }
        } else {
            Self::Shared(MAY_BE_UNBOUND)
        }
    }
}

fn why_a_copy_would_show<V: Copy + Eq + Hash>(
    region: &Region<'_, V>,
    variable: V,
    traits: Traits,
) -> Option<&'static str> {
    let is_watched = region.follows(Event::Capture(variable));
    let is_read_later = || {
        [Exit::Error, RETURN].iter().chain(&RESULT_EXITS).any(|&exit| region.is_live_after(variable, exit))
    };
    let makes_writer = region.contains(Event::CaptureWrite(variable));
    let runs_readers = !traits.has_tame_readers || region.has_handler();
    if region.follows(Event::CaptureWrite(variable)) || makes_writer && (is_watched || is_read_later()) {
        Some("is assigned by a closure")
    } else if (makes_writer || region.contains(Event::Capture(variable))) && region.is_changed_later(variable)
    {
        Some("is assigned again after a closure has taken it")
    } else if is_watched
        && (runs_readers && region.changes_before(variable, Exit::Error)
            || region.changes_before(variable, RETURN))
    {
        Some("may be read by a closure while the selection runs")
    } else if region.hands_on(variable, Exit::Error) || region.hands_on(variable, RETURN) {
        Some("is read after an exception or a return has cut the selection short")
    } else {
        None
    }
}
