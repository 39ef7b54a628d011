//! Finds the matches of a pattern by what their names are bound to, and replaces them.

mod comments;
mod matching;
pub(super) mod python;
pub(super) mod typescript;

use self::matching::{Code as Matched, Match};
use super::Programs;
use crate::analysis::language::Language;
use crate::plan::pattern::{Form, Pattern};
use crate::plan::{self, RewritePattern};
use crate::report::{Code, Grade, Place, Refusal};
use crate::rewrite::Context;
use crate::text::{FilePath, counted};
use crate::workspace::{FileKind, Snapshot};

/// A match, and the code in each of its holes.
pub(crate) struct Occurrence {
    pub(crate) place: Place,
    pub(crate) holes: Vec<(String, String)>,
}

/// The matches of the step's pattern, by file and position. Its replacement is not read.
pub(crate) fn search(programs: &Programs, step: &RewritePattern) -> Result<Vec<Occurrence>, Refusal> {
    let pattern = Pattern::parse("pattern", &step.pattern, step.language).map_err(invalid)?;
    match step.language {
        plan::Language::Python => python::search(&programs.python, step, &pattern),
        plan::Language::TypeScript => typescript::search(&programs.typescript, step, &pattern),
    }
}

fn invalid(message: String) -> Refusal {
    Refusal::new(Code::InvalidPlan, message)
}

/// The last name of a member that each match spells.
fn member_word(pattern: &Pattern) -> Option<&str> {
    pattern.all().into_iter().find_map(|part| match part {
        Pattern::Compound(Form::Attribute(name), _) => Some(name.as_str()),
        _ => None,
    })
}

fn all_files(snapshot: &Snapshot, kind: FileKind) -> Vec<FilePath> {
    let mut files = snapshot.files_below(&FilePath::default());
    files.retain(|path| snapshot.kind_of(path) == Some(kind));
    files
}

/// Keeps the matches that are to be replaced, inner ones first. `doubt` tells why one may not be.
fn decided<L: Language, C: Matched>(
    cx: &mut Context<'_, L>,
    step: &RewritePattern,
    mut found: Vec<Match<C>>,
    doubt: impl Fn(&Match<C>) -> Option<String>,
) -> Result<Vec<Match<C>>, Refusal> {
    if found.is_empty() {
        let advice = match step.language {
            plan::Language::Python => "write each name in full, as in `os.path.join`",
            plan::Language::TypeScript => "say in `imports` where each name comes from that is no global",
        };
        return Err(Refusal::new(
            Code::SymbolNotFound,
            format!("nothing matches `{}`; {advice}", step.pattern),
        ));
    }
    found
        .retain(|each| cx.decide(each.whole.place(), &doubt(each).map_or(Grade::Resolved, Grade::Uncertain)));
    found.sort_by_key(|each| each.whole.place().range.len());
    cx.warn(format!(
        "`rewrite_pattern` is meant to change behaviour; it rewrote {}",
        counted(found.len(), "place")
    ));
    Ok(found)
}

/// Says where the pattern's first name is still used.
fn warn_of_leftovers<L: Language, C: Matched>(
    cx: &mut Context<'_, L>,
    name: &str,
    mut uses: Vec<C>,
    found: &[Match<C>],
) {
    let key = |code: &C| (code.place().source.path.clone(), code.place().range);
    let matched: rustc_hash::FxHashSet<_> = found.iter().flat_map(|each| &each.names).map(key).collect();
    uses.retain(|usage| !matched.contains(&key(usage)));
    if let Some(first) = uses.first() {
        cx.warn(format!(
            "`{name}` keeps {} that the step leaves, the first at {}",
            counted(uses.len(), "use"),
            first.place()
        ));
    }
}
