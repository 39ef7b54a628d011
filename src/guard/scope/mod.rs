//! The scope guard: the instructions explain every function, class, top-level statement and file that changed.
//!
//! [`violations`] needs only the files before and after and a [`Licence`] for each instruction, not the edits.
//! Not here: what changed inside a node that may change. For anyone's diff, [`super::replay`] sees that too.

mod licence;
mod nodes;

use std::sync::Arc;

use rayon::prelude::*;

use self::licence::Licence;
use self::nodes::Node;
use super::{Revision, Step, python_module};
use crate::atoms::Past;
use crate::python::{Module, Program};
use crate::report::{Code, Place, Refusal};
use crate::text::{Source, TextRange};

/// A file that differs. One side is missing if it was created or deleted.
pub(crate) struct Difference<'p> {
    pub(crate) before: Option<Version<'p>>,
    pub(crate) after: Option<Version<'p>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Version<'p> {
    pub(crate) source: &'p Arc<Source>,
    /// `None` unless it is Python.
    pub(crate) module: Option<&'p Module>,
}

/// A change that no instruction explains.
pub(crate) struct Violation {
    pub(crate) place: Place,
    /// Such as "`Cart.total`" or "the imports".
    pub(crate) subject: String,
    /// Such as "changed" or "deleted".
    pub(crate) fate: &'static str,
}

pub(super) fn check<'p>(step: &Step<'p>, changed: &[Revision<'_>], past: &Past) -> Result<(), Refusal> {
    let version = |program: &'p Program, source: &'p Option<Arc<Source>>| {
        source.as_ref().map(|source| Version { source, module: python_module(program, source) })
    };
    let files: Vec<_> = (step.change.files.iter())
        .map(|it| Difference {
            before: version(step.before, &it.before),
            after: version(step.after, &it.after),
        })
        .collect();
    let found = violations(&files, &[Licence::new(&step.instruction.action, past, &files)?]);
    let Some(Violation { place, subject, fate }) = found.first() else { return Ok(()) };
    let message = format!(
        "after this step, {subject} of {} would be {fate}, which the instruction does not explain; please report this",
        place.source.path
    );
    let as_before = |Violation { place, .. }| {
        let revision = changed.iter().find(|it| Arc::ptr_eq(&it.module.source, &place.source));
        revision.map(|it| it.place(place.range)).unwrap_or(place)
    };
    Err(found.into_iter().map(as_before).fold(Refusal::new(Code::ScopeViolation, message), Refusal::at))
}

pub(crate) fn violations(files: &[Difference<'_>], licences: &[Licence]) -> Vec<Violation> {
    files.par_iter().flat_map_iter(|file| file.violations(licences)).collect()
}

impl Difference<'_> {
    fn violations(&self, all: &[Licence]) -> Vec<Violation> {
        let Some(Version { source, .. }) = self.before.or(self.after) else { return Vec::new() };
        let whole = |subject: &str, fate| {
            vec![Violation {
                place: Place::new(source, TextRange::default()),
                subject: subject.to_owned(),
                fate,
            }]
        };
        let Some(after) = self.after else { return whole("all", "deleted") };
        match self.before {
            None if !all.iter().any(|it| it.may_create(after.source)) => return whole("all", "created"),
            Some(_)
                if source.path != after.source.path
                    && !all.iter().any(|it| it.may_move(&source.path, &after.source.path)) =>
            {
                return whole("all", "moved");
            }
            _ => {}
        }
        let text = self.before.map_or("", |it| it.source.text());
        if text == after.source.text() {
            return Vec::new();
        }
        let licences: Vec<_> = all.iter().filter(|it| it.reaches(&source.path)).collect();
        match (self.before.map(|it| it.module), after.module) {
            _ if licences.is_empty() => whole("the text", "changed"),
            (Some(None), _) | (_, None) if licences.iter().any(|it| it.is_named_in(text)) => Vec::new(),
            (Some(None), _) | (_, None) => whole("the text", "changed"),
            (former, Some(module)) => {
                let mut found = changed_nodes(former.flatten(), module, &licences);
                if !licences.iter().any(|it| it.may_edit_imports())
                    && nodes::imports(former.flatten()) != nodes::imports(Some(module))
                {
                    found.extend(whole("the imports", "changed"));
                }
                found
            }
        }
    }
}

fn changed_nodes(former: Option<&Module>, module: &Module, licences: &[&Licence]) -> Vec<Violation> {
    let (gone, fresh) = nodes::unmatched(former, module, licences);
    let explained = |nodes: &[Node<'_>], is_old: bool| -> Vec<bool> {
        nodes.iter().map(|node| licences.iter().any(|it| it.explains(node, is_old))).collect()
    };
    let (gone_explained, fresh_explained) = (explained(&gone, true), explained(&fresh, false));
    // A definition is explained by either of its versions. A statement has no name to pair it by.
    let is_paired = |node: &Node<'_>, others: &[Node<'_>], explained: &[bool]| {
        others.iter().zip(explained).any(|(other, &is_explained)| is_explained && node.is_version_of(other))
    };
    let takes_over = |new: &Node<'_>| gone.iter().any(|old| licences.iter().any(|it| it.writes(new, old)));
    let mut found = Vec::new();
    for (node, _) in gone.iter().zip(&gone_explained).filter(|it| !it.1) {
        if !is_paired(node, &fresh, &fresh_explained) {
            let stays = fresh.iter().any(|it| node.is_version_of(it));
            found.push(node.violation(if stays { "changed" } else { "removed or changed" }));
        }
    }
    for (node, _) in fresh.iter().zip(&fresh_explained).filter(|it| !it.1) {
        if !gone.iter().any(|it| node.is_version_of(it)) && !takes_over(node) {
            found.push(node.violation("added"));
        }
    }
    found
}
