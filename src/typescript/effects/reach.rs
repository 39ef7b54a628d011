//! What code that cannot be read is able to touch.

use super::{Effects, State, sources, typed};
use crate::analysis::evaluation::Reach;
use crate::report::Place;
use crate::typescript::syntax::Node;
use crate::typescript::{Module, Program, Symbol, references};

impl<'p> Reach<Symbol<'p>> for Effects<'_, 'p> {
    fn may_read(&self, state: &State<'p>) -> bool {
        match state {
            State::Variable(it) | State::ContentsOf(it) => {
                it.is_top_level() || is_evaluated(*it) || it.uses().any(|name| name.frame() != it.frame())
            }
            _ => true,
        }
    }

    fn may_write(&self, state: &State<'p>) -> bool {
        match state {
            State::Variable(it) => {
                it.assignments().any(|name| name.frame() != it.frame()) || self.may_be_assigned_unseen(*it)
            }
            State::ContentsOf(it) => self.list_changes(*it).any(|name| name.frame() != it.frame()),
            State::Member(name, _) => self.stores.may_write(name),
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

impl<'p> Effects<'_, 'p> {
    /// Whether a text that is run as code may assign the variable, or another script may.
    pub(crate) fn may_be_assigned_unseen(&self, variable: Symbol<'p>) -> bool {
        let is_target = |it: Node<'p>| typed::is_global(it) && it.is_target() && it.text() == variable.name();
        let is_global = || {
            let modules = || sources::mentioning(self.program, &[variable.name()], |_, _, _| true);
            self.program.is_global(variable)
                && (modules().flat_map(sources::all_nodes).any(is_target)
                    || !texts_naming(self.program, variable).is_empty())
        };
        let flags = variable.flags();
        flags.is_variable() && !flags.is_const_variable() && (is_evaluated(variable) || is_global())
    }
}

/// The strings that spell a global, in files that run texts as code.
pub(crate) fn texts_naming<'p>(program: &'p Program, global: Symbol<'p>) -> Vec<Place> {
    let modules = sources::mentioning(program, &[global.name()], |_, _, _| true);
    let places = |module: &'p Module| {
        references::evaluated_mentions(program, module, global.name()).into_iter().map(|it| module.place(it))
    };
    modules.flat_map(places).collect()
}

/// Whether a direct `eval` can see the variable.
pub(super) fn is_evaluated(variable: Symbol<'_>) -> bool {
    variable.module.scopes.scope(variable.scope()).is_dynamic
}
