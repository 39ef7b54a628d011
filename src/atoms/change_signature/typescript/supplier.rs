//! Where a new parameter gets its value if a step works that out, and no plan gives it.

use crate::atoms::typescript::Context;
use crate::report::Refusal;
use crate::rewrite::Piece;
use crate::typescript::imports::Importer;
use crate::typescript::syntax::Node;

/// It is asked wherever the new parameter has [`SUPPLIED`](crate::atoms::change_signature::SUPPLIED).
pub(in crate::atoms) trait Supplier<'p> {
    /// Whether the value owes nothing to the other arguments of a call.
    fn is_alike_everywhere(&self) -> bool {
        true
    }

    /// The positions of the parameters that live on in the new one.
    fn taken(&self) -> &[usize] {
        &[]
    }

    /// The value or the default, as the code at `at` has to write it.
    fn value(&self, _: &Context<'p>, _: &mut Importer<'p>, _at: Node<'p>) -> Result<String, Refusal> {
        Ok(String::new())
    }

    /// The value for one call, unless it is alike everywhere. If it is empty, the default does as well.
    fn argument(
        &self,
        _: &Context<'p>,
        _: &mut Importer<'p>,
        _call: Node<'p>,
        _arguments: &[Node<'p>],
    ) -> Result<Vec<Piece>, Refusal> {
        Ok(Vec::new())
    }

    fn annotation(
        &self,
        _: &Context<'p>,
        _: &mut Importer<'p>,
        _function: Node<'p>,
    ) -> Result<String, Refusal> {
        Ok(String::new())
    }
}

/// For a plan that gives each value itself.
pub(super) struct Planned;

impl Supplier<'_> for Planned {}
