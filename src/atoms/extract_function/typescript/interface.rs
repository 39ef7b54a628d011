//! What a call knows of an extracted function. Equal code with an equal interface can call the same one.

use super::Extraction;
use super::home::Home;
use super::signature::Signature;
use super::variables::{Role, Variable};
use crate::atoms::extract_function::relay::Relay;
use crate::text::TextRange;
use crate::typescript::Symbol;
use crate::typescript::types::Type;

pub(super) struct Interface<'p> {
    home: Home<'p>,
    variables: Vec<Variable<'p>>,
    relay: Relay,
    signature: Signature<'p>,
    /// The type of an expression, which its place may have given it.
    result: Option<Type>,
}

impl<'p> Interface<'p> {
    pub(super) fn of(extraction: Extraction<'_, '_, 'p>, signature: Signature<'p>) -> Self {
        let Extraction { mover, selected, home, variables, relay, .. } = extraction;
        Self {
            home,
            variables,
            relay,
            signature,
            result: selected.expression().map(|value| mover.types.of_node(value)),
        }
    }

    /// Whether code that would have its function at `home` can call this one.
    pub(super) fn is_beside(&self, home: Home<'p>) -> bool {
        match (self.home, home) {
            (Home::Method(ours), Home::Method(theirs)) => {
                ours.parent() == theirs.parent() && ours.is_static() == theirs.is_static()
            }
            (ours, theirs) => ours == Home::Top && theirs == Home::Top,
        }
    }

    /// `pairs` lead from the variables of the code at `range` to those of the other.
    pub(super) fn serves(&self, other: &Self, pairs: &[(Symbol<'p>, Symbol<'p>)], range: TextRange) -> bool {
        let (ours, theirs) = (&self.signature, &other.signature);
        let is_passed = |symbol: Symbol<'p>| {
            self.variables.iter().any(|own| own.symbol == symbol && own.role != Role::Shared)
                || range.contains_range(symbol.place().range)
        };
        // Several results come back under their names.
        let has_keys = self.variables.iter().filter(|own| own.is_result()).count()
            + usize::from(self.relay.exits.len() > 1)
            > 1;
        self.variables.len() == other.variables.len()
            && self.variables.iter().zip(&other.variables).all(|(one, two)| {
                pairs.contains(&(one.symbol, two.symbol))
                    && one.role == two.role
                    && !(has_keys && one.is_result() && one.symbol.name() != two.symbol.name())
            })
            && pairs.iter().all(|&(one, two)| one == two || is_passed(one))
            && ours
                .parameters
                .iter()
                .map(|own| &own.annotation)
                .eq(theirs.parameters.iter().map(|own| &own.annotation))
            && ours.locals.iter().map(|own| &own.1).eq(theirs.locals.iter().map(|own| &own.1))
            && (&self.relay, self.result, &ours.returns, &ours.type_variables, ours.is_boxed)
                == (&other.relay, other.result, &theirs.returns, &theirs.type_variables, theirs.is_boxed)
    }
}
