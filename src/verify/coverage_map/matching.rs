//! Which statements two versions of a file share.

use similar::{Algorithm, DiffOp};

use super::{Nature, Statement};

pub(in crate::verify) struct Matching {
    /// For each old statement, the index of the same one among the new.
    pub(in crate::verify) successors: Vec<Option<usize>>,
    /// The indices of the old statements that are gone, and of the new ones that were not there. One that has come
    /// under another statement is both.
    pub(in crate::verify) deleted: Vec<usize>,
    pub(in crate::verify) added: Vec<usize>,
    /// Those of `deleted` that have only been edited: a new one stands in the place of each.
    pub(in crate::verify) edited: Vec<usize>,
}

impl Matching {
    pub(in crate::verify) fn new(old: &[Statement], new: &[Statement]) -> Self {
        let (mut successors, mut predecessors) = (vec![None; old.len()], vec![None; new.len()]);
        let (old_keys, new_keys, mut edited) = (keys(old), keys(new), Vec::new());
        for operation in similar::capture_diff_slices(Algorithm::Myers, &old_keys, &new_keys) {
            let mut pairs = operation.old_range().zip(operation.new_range());
            match operation {
                DiffOp::Equal { .. } => {
                    pairs
                        .for_each(|(was, now)| (successors[was], predecessors[now]) = (Some(now), Some(was)));
                }
                DiffOp::Replace { old_len, new_len, .. }
                    if old_len <= new_len && pairs.all(|(was, now)| old_keys[was].0 == new_keys[now].0) =>
                {
                    edited.extend(operation.old_range());
                }
                _ => {}
            }
        }
        for was in 0..old.len() {
            let Some(now) = successors[was] else { continue };
            // A parent that was only edited is unmatched on both sides.
            let keeps_parent = old[was].parent.zip(new[now].parent).is_none_or(|(old, new)| {
                successors[old] == Some(new) || successors[old].is_none() && predecessors[new].is_none()
            });
            if !keeps_parent {
                (successors[was], predecessors[now]) = (None, None);
            }
        }
        let alone =
            |partners: &[Option<usize>]| (0..partners.len()).filter(|&it| partners[it].is_none()).collect();
        Self { deleted: alone(&successors), added: alone(&predecessors), successors, edited }
    }
}

/// Each statement's code, with its depth and the kind of clause that it stands in.
fn keys(statements: &[Statement]) -> Vec<((usize, &str), &str)> {
    let keys = statements.iter().map(|Statement { parent, code, .. }| {
        let depth = std::iter::successors(*parent, |&it| statements[it].parent).count();
        let clause = parent.map(|it| &statements[it]).filter(|it| it.nature == Nature::Inert);
        ((depth, clause.map_or("", |it| it.code.as_str())), code.as_str())
    });
    keys.collect()
}
