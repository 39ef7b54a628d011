//! What the engine and the context of a step need of a language. Each language's `Program` provides it.

use std::borrow::Cow;

use super::outline::Outline;
use super::quotes::Token;
use super::{Analysed, Damage, Gaps};
use crate::report::{Code, Grade, Place, Refusal};
use crate::text::{AppliedChange, FilePath, TextRange, TextSize};
use crate::workspace::{FileKind, Snapshot};

/// A possible reference to a symbol, with its grade and whether it is a definition.
pub(crate) type Found = (Place, Grade, bool);

pub(crate) trait Language: 'static {
    const KIND: FileKind;

    type Module: Parsed;
    type Types<'p>;
    /// A symbol that a step or an editor can point at.
    type Subject<'p>;

    fn snapshot(&self) -> &Snapshot;

    fn gaps(&self) -> &Gaps;

    fn types(&self) -> Self::Types<'_>;

    /// Refused if the file is in another language.
    fn own_module(&self, path: &FilePath) -> Result<&Self::Module, Refusal>;

    /// Whether the rest of such a file works even if a part does not parse.
    fn runs_in_parts(_path: &FilePath) -> bool {
        false
    }

    /// As a plan names it, perhaps with a place to pick among several.
    fn subject_named<'p>(
        types: &Self::Types<'p>,
        module: &'p Self::Module,
        name: &str,
        near: Option<TextRange>,
    ) -> Result<Self::Subject<'p>, Refusal>;

    /// With the range of its name there.
    fn subject_at<'p>(
        types: &Self::Types<'p>,
        module: &'p Self::Module,
        at: TextSize,
    ) -> Option<(Self::Subject<'p>, TextRange)>;

    fn references<'p>(types: &Self::Types<'p>, subject: Self::Subject<'p>) -> Result<Vec<Found>, Refusal>;

    fn outline(module: &Self::Module) -> Cow<'_, Outline>;

    /// Whether `range` lies in a comment or a docstring.
    fn is_prose(module: &Self::Module, range: TextRange) -> bool;

    /// Without those that are only layout.
    fn tokens(module: &Self::Module) -> Vec<Token>;

    /// Whether loading some module reads a name before it is bound, where in `before` it did not.
    fn has_new_cycle(&self, before: &Self, change: &AppliedChange) -> bool;

    /// Why no variable, function or class may be given this name.
    fn fault_of_name(name: &str) -> Option<&'static str>;

    fn require_usable_name(name: &str) -> Result<(), Refusal> {
        Self::fault_of_name(name).map_or(Ok(()), |fault| {
            Err(Refusal::new(Code::InvalidName, format!("`{name}` {fault}; choose another name")))
        })
    }
}

pub(crate) trait Parsed: Analysed {
    /// The statements that its tree leaves out.
    fn damage(&self) -> &[Damage];
}

/// Refuses if code that does not parse touches `range`.
pub(crate) fn require_intact(module: &impl Parsed, range: TextRange) -> Result<(), Refusal> {
    let damage = module.damage().iter().find(|damage| damage.range.intersect(range).is_some());
    damage.map_or(Ok(()), |damage| Err(damage.refusal(module.source())))
}
