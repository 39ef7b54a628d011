//! The scope guard: the instruction explains every definition, top-level statement and file that changed.
//!
//! It compares the files before and after, not the edits. Not here: what changed inside a node that may change. For
//! anyone's diff, [`super::replay`] sees that too.

mod allowance;
mod nodes;

use std::borrow::Cow;

use rayon::prelude::*;

pub(super) use self::allowance::{Allowance, is_or_is_twin};
pub(super) use self::nodes::Node;
use super::Step;
use super::revision::{Guarded, Revision};
use crate::analysis::outline::Outline;
use crate::atoms::Past;
use crate::report::{Code, Place, Refusal};
use crate::text::{AppliedFile, TextRange};

/// What the scope guard asks of a language.
pub(super) trait Scoped: Guarded + Sized {
    fn outline(&self) -> Cow<'_, Outline>;

    /// The top-level names that it declares, and does not merely import.
    fn defined_names(&self) -> impl Iterator<Item = &str>;

    fn mentions(text: &str, name: &str) -> bool;

    /// Adds what the allowed changes come to in this language, aliases included.
    fn widen(allowance: &mut Allowance<'_>, step: &Step<'_, Self::Program>, changed: &[Revision<'_, Self>]);

    /// Whether the node is not compared at all.
    fn is_exempt(node: &Node<'_, Self>, allowance: &Allowance<'_>) -> bool;

    /// What counts of the node's own text.
    fn code(node: &Node<'_, Self>, allowance: &Allowance<'_>) -> String;

    /// Whether the node may change by its form, whatever it names.
    fn is_free(node: &Node<'_, Self>, allowance: &Allowance<'_>) -> bool;

    /// The strings by which it names other files. A word in one is no mention of a name.
    fn specifiers(&self) -> impl Iterator<Item = TextRange> {
        std::iter::empty()
    }

    /// The imports that are left out of the nodes, in no order of the file's.
    fn imports(&self) -> Vec<String> {
        Vec::new()
    }
}

/// A change that the instruction does not explain.
struct Violation {
    place: Place,
    /// Such as "`Cart.total`" or "the imports".
    subject: String,
    /// Such as "changed" or "deleted".
    fate: &'static str,
}

pub(super) fn check<M: Scoped>(
    step: &Step<'_, M::Program>,
    changed: &[Revision<'_, M>],
    past: &Past,
) -> Result<(), Refusal> {
    let allowance = Allowance::new(step, changed, past)?;
    let files = step.change.files.par_iter();
    let found: Vec<_> = files.flat_map_iter(|file| violations::<M>(step, file, &allowance)).collect();
    let Some(Violation { place, subject, fate }) = found.first() else { return Ok(()) };
    let message = format!(
        "after this step, {subject} of {} would be {fate}, which the instruction does not explain; please report this",
        place.source.path
    );
    Err(found
        .into_iter()
        .map(|violation| violation.place)
        .fold(Refusal::new(Code::ScopeViolation, message), Refusal::at))
}

fn violations<M: Scoped>(
    step: &Step<'_, M::Program>,
    file: &AppliedFile,
    allowance: &Allowance<'_>,
) -> Vec<Violation> {
    let Some(source) = file.before.as_ref().or(file.after.as_ref()) else { return Vec::new() };
    let whole = |subject: &str, fate| {
        vec![Violation { place: Place::new(source, TextRange::default()), subject: subject.to_owned(), fate }]
    };
    let Some(after) = &file.after else {
        return if allowance.may_delete(&source.path) { Vec::new() } else { whole("all", "deleted") };
    };
    let (old_path, text) = file.before.as_ref().map_or((None, ""), |old| (Some(&old.path), old.text()));
    if old_path != Some(&after.path) && !allowance.may_arrive(old_path, &after.path) {
        return whole("all", if old_path.is_some() { "moved" } else { "created" });
    }
    let former = file.before.as_ref().map(|old| M::of(step.before, old));
    match (former, M::of(step.after, after)) {
        _ if text == after.text() => Vec::new(),
        _ if !allowance.reaches(&source.path) => whole("the text", "changed"),
        // What is not code of this language has no nodes.
        (Some(None), _) | (_, None)
            if allowance.edits_any_text
                || allowance.is_named_in(text)
                || allowance.is_manifest_of_target(&source.path) =>
        {
            Vec::new()
        }
        (Some(None), _) | (_, None) => whole("the text", "changed"),
        (former, Some(module)) => {
            let former = former.flatten();
            let mut found = changed_nodes(Revision { former, module, edits: Some(file) }, allowance);
            if !allowance.edits_imports && former.map(M::imports).unwrap_or_default() != module.imports() {
                found.extend(whole("the imports", "changed"));
            }
            found
        }
    }
}

fn changed_nodes<M: Scoped>(file: Revision<'_, M>, allowance: &Allowance<'_>) -> Vec<Violation> {
    let (old_outline, new_outline) = (file.former.map(M::outline).unwrap_or_default(), file.module.outline());
    let old_nodes = file.former.map(|former| nodes::all(former, &old_outline, allowance)).unwrap_or_default();
    let (gone, fresh) =
        nodes::unmatched(old_nodes, nodes::all(file.module, &new_outline, allowance), allowance);
    let (gone_explained, gone_stray): (Vec<_>, Vec<_>) =
        gone.iter().partition(|old| allowance.selects(old) || allowance.explains(old));
    let (fresh_explained, fresh_stray): (Vec<_>, Vec<_>) =
        fresh.iter().partition(|new| allowance.explains(new));

    // A node is explained by either of its versions, and is reported by its old one.
    let removed = gone_stray.iter().filter(|old| !fresh_explained.iter().any(|new| old.is_version_of(new)));
    let removed = removed.map(|old| {
        let stays = fresh.iter().any(|new| old.is_version_of(new));
        let fate = if stays { "changed" } else { "removed or changed" };
        Violation { place: Place::new(old.module.source(), old.label()), subject: old.subject(), fate }
    });
    let added = fresh_stray.iter().filter(|new| {
        !gone.iter().any(|old| new.is_version_of(old))
            && !gone_explained.iter().any(|old| allowance.writes(new, old))
    });
    let added =
        added.map(|new| Violation { place: file.place(new.label()), subject: new.subject(), fate: "added" });
    removed.chain(added).collect()
}
