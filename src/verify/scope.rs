//! Holds a change to the files that the user has allowed.

use ignore::gitignore::GitignoreBuilder;

use crate::engine::Outcome;
use crate::report::{Code, Refusal};

/// `patterns` are read as in `.gitignore`. With none, every file is allowed.
pub(crate) fn require_scope(outcome: &Outcome, patterns: &[String]) -> Result<(), Refusal> {
    let faulty = |error| Refusal::new(Code::InvalidCall, format!("the scope is not valid: {error}"));
    let mut builder = GitignoreBuilder::new("");
    for pattern in patterns {
        crate::plan::add_glob(&mut builder, pattern).map_err(faulty)?;
    }
    let scope = builder.build().map_err(faulty)?;
    let paths =
        outcome.updates.iter().flat_map(|it| [&it.before, &it.after]).flatten().map(|it| it.path.as_str());
    let mut outside: Vec<_> = paths
        .filter(|it| !patterns.is_empty() && !scope.matched_path_or_any_parents(it, false).is_ignore())
        .collect();
    outside.dedup();
    match outside.is_empty() {
        true => Ok(()),
        false => Err(Refusal::new(
            Code::ScopeViolation,
            format!("the change edits files outside the scope: {}", outside.join(", ")),
        )),
    }
}
