//! What code that cannot be read is able to touch.

use super::{Effects, State};
use crate::analysis::evaluation::Reach;
use crate::typescript::Symbol;

impl<'p> Reach<Symbol<'p>> for Effects<'_, 'p> {
    fn may_read(&self, state: &State<'p>) -> bool {
        match state {
            State::Variable(it) | State::ContentsOf(it) => {
                it.is_top_level() || it.uses().any(|name| name.frame() != it.frame())
            }
            _ => true,
        }
    }

    fn may_write(&self, state: &State<'p>) -> bool {
        match state {
            State::Variable(it) => it.assignments().any(|name| name.frame() != it.frame()),
            State::ContentsOf(it) => self.list_changes(*it).any(|name| name.frame() != it.frame()),
            State::Member(name, _) => self.members.is_reassigned(name),
            _ => true,
        }
    }

    fn may_change(&self, state: &State<'p>) -> bool {
        match state {
            State::Variable(it) => self.may_write(state) || it.is_reassigned() && self.may_read(state),
            _ => self.may_write(state),
        }
    }

    fn are_related(&self, _: &Symbol<'p>, _: &Symbol<'p>) -> bool {
        true
    }
}
