//! The order in which steps run: after their dependencies, and otherwise as written.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::{Instruction, alternatives, invalid_step};
use crate::report::Refusal;

pub(super) fn sorted(steps: &[Instruction]) -> Result<Vec<&Instruction>, Refusal> {
    let mut waits_for = dependencies(steps)?;
    let mut dependents = vec![Vec::new(); steps.len()];
    for (index, needed) in waits_for.iter().enumerate() {
        needed.iter().for_each(|&it| dependents[it].push(index));
    }
    let mut ready: BTreeSet<_> = (0..steps.len()).filter(|&index| waits_for[index].is_empty()).collect();
    let mut order = Vec::new();
    while let Some(done) = ready.pop_first() {
        order.push(&steps[done]);
        for &index in &dependents[done] {
            waits_for[index].remove(&done);
            if waits_for[index].is_empty() {
                ready.insert(index);
            }
        }
    }
    match waits_for.iter().position(|it| !it.is_empty()) {
        Some(stuck) => Err(cycle(steps, &waits_for, stuck)),
        None => Ok(order),
    }
}

/// For each step, the indices of those that it depends on.
fn dependencies(steps: &[Instruction]) -> Result<Vec<BTreeSet<usize>>, Refusal> {
    let mut indices = FxHashMap::default();
    for (index, Instruction { id, .. }) in steps.iter().enumerate() {
        if indices.insert(id, index).is_some() {
            return Err(invalid_step(id, format!("two steps have the id `{id}`; give each its own")));
        }
    }
    let unknown = |step: &Instruction, id: &str| {
        let ids: Vec<_> = steps.iter().map(|it| it.id.as_str()).collect();
        invalid_step(
            &step.id,
            format!("`depends_on` names the unknown step `{id}`; {}", alternatives(id, &ids)),
        )
    };
    let of_step = |step: &Instruction| {
        step.depends_on.iter().map(|id| indices.get(id).copied().ok_or_else(|| unknown(step, id))).collect()
    };
    steps.iter().map(of_step).collect()
}

/// A step that is stuck waits for another that is, so following them comes round.
fn cycle(steps: &[Instruction], waits_for: &[BTreeSet<usize>], stuck: usize) -> Refusal {
    let (mut trail, mut at) = (Vec::new(), stuck);
    while !trail.contains(&at) {
        trail.push(at);
        at = waits_for[at].first().copied().unwrap_or(at);
    }
    let ids: Vec<_> =
        trail.iter().skip_while(|&&it| it != at).chain([&at]).map(|&it| &*steps[it].id).collect();
    invalid_step(&steps[at].id, format!("the steps depend on each other in a cycle: {}", ids.join(" -> ")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::plan::Plan;

    fn order(steps: &[(&str, &[&str])]) -> String {
        let steps: Vec<_> = steps
            .iter()
            .map(|(id, needs)| json!({"id": id, "action": "noop", "depends_on": needs}))
            .collect();
        match Plan::from_value(json!({ "instructions": steps })).unwrap().validated_steps() {
            Ok(steps) => steps.iter().map(|step| step.id.as_str()).collect(),
            Err(refusal) => refusal.message,
        }
    }

    #[test]
    fn among_ready_steps_the_one_written_first_runs() {
        assert_eq!(order(&[("a", &["c", "c"]), ("b", &[]), ("c", &[]), ("d", &[])]), "bcad");
    }

    #[test]
    fn a_cycle_is_named_without_the_steps_that_lead_to_it() {
        assert!(order(&[("x", &["a"]), ("a", &["b"]), ("b", &["a"])]).ends_with("cycle: a -> b -> a"));
        assert!(order(&[("a", &["a"])]).ends_with("cycle: a -> a"));
    }
}
