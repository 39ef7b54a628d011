//! How the new function tells its caller which way the selected code went.

use crate::analysis::flow::{Exit, Jump};

pub(super) const RETURN: Exit = Exit::Jump(Jump::Return);

#[derive(PartialEq)]
pub(super) struct Relay {
    /// What the caller tells apart, jumps first. The last needs no test.
    pub(super) exits: Vec<Exit>,
    pub(super) signal: Signal,
    /// Whether the value of a `return` travels to the caller.
    pub(super) carries_value: bool,
    /// An exit that comes to the same as another.
    merged: Option<(Exit, Exit)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Signal {
    /// There is only one way to go on.
    None,
    /// A returned value is never null, so null means "go on".
    Value,
    /// True for the first of two exits.
    Flag,
    /// The name of the jump.
    Label,
}

/// What the `return` statements of the selection return.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Returned {
    Nothing,
    /// All the same literal, or the receiver, which the caller can spell itself.
    Constant,
    NeverNull,
    Anything,
}

impl Relay {
    /// `implied` is the jump that the host makes anyway when the selection ends.
    pub(super) fn choose(
        mut exits: Vec<Exit>,
        implied: Option<Jump>,
        returned: Returned,
        has_results: bool,
    ) -> Self {
        let merged = match implied {
            Some(Jump::Return) if has_results || !exits.contains(&RETURN) => None,
            Some(Jump::Return) if returned != Returned::Nothing => Some((Exit::End, RETURN)),
            Some(jump) => Some((Exit::Jump(jump), Exit::End)),
            None => None,
        };
        let ends_in_return = merged == Some((Exit::End, RETURN));
        let mut relay = Self { exits: Vec::new(), signal: Signal::None, carries_value: false, merged };
        exits = exits.into_iter().map(|exit| relay.effective(exit)).collect();
        exits.sort();
        exits.dedup();
        relay.carries_value = exits.contains(&RETURN)
            && match returned {
                Returned::Nothing => false,
                Returned::Constant => exits.len() == 1 || ends_in_return,
                Returned::NeverNull | Returned::Anything => true,
            };
        relay.signal = match exits[..] {
            [] | [_] => Signal::None,
            [RETURN, _] if returned == Returned::NeverNull && !has_results && !ends_in_return => {
                Signal::Value
            }
            [_, _] => Signal::Flag,
            _ => Signal::Label,
        };
        relay.exits = exits;
        relay
    }

    /// What the caller does after `exit`.
    pub(super) fn effective(&self, exit: Exit) -> Exit {
        self.merged.filter(|(from, _)| *from == exit).map_or(exit, |(_, to)| to)
    }

    /// Whether the call's value is simply the host's.
    pub(super) fn returns_call(&self) -> bool {
        self.carries_value && self.signal == Signal::None
    }
}
