//! Tells by the text which files cannot use the object of a module, so that they need not be parsed.

use oxc_syntax::identifier::is_identifier_part;
use rayon::prelude::*;

use crate::text::{FilePath, mentions};
use crate::typescript::Program;
use crate::typescript::syntax::names::name_ranges;

/// The import or export before a specifier, up to its `from`. `None` for any other request, and where a comment
/// leaves the text in doubt.
fn clause_before(before: &str) -> Option<&str> {
    let before = before.trim_end().strip_suffix("from")?.trim_end();
    let last = |word: &str| {
        before.rmatch_indices(word).map(|(at, _)| at).find(|&at| {
            !before[..at].ends_with(is_identifier_part)
                && !before[at + word.len()..].starts_with(is_identifier_part)
        })
    };
    Some(&before[last("import").max(last("export"))?..]).filter(|it| !it.contains('/'))
}

/// Whether a request, by the text before its specifier, may hand on all exports. It errs towards yes.
pub(super) fn may_pass_on(before: &str, _: &str) -> bool {
    clause_before(before).is_none_or(|it| it.ends_with('*'))
}

/// Whether a request, by the text around its specifier, may give an object that is used without a dot after it.
pub(super) fn may_do_more_than_select(before: &str, after: &str) -> bool {
    let Some(clause) = clause_before(before) else { return true };
    if clause.ends_with(['}', '*']) {
        return clause.split('{').next().is_some_and(|it| it.contains(',')) || mentions(clause, "default");
    }
    let local = &clause[clause.trim_end_matches(is_identifier_part).len()..];
    let earlier = &before[..before.rfind(clause).unwrap_or(0)];
    clause.starts_with("export")
        || clause.contains(',')
        || stands_bare(after, local)
        || stands_bare(earlier, local)
}

pub(super) fn files_with_bare(program: &Program, name: &str) -> Vec<FilePath> {
    let is_bare = |path: &FilePath| program.snapshot.read(path).is_ok_and(|it| stands_bare(it.text(), name));
    program.files_mentioning(&[name]).into_par_iter().filter(is_bare).collect()
}

/// Whether `name` may be a value without a dot after it. It errs towards yes.
fn stands_bare(text: &str, name: &str) -> bool {
    name_ranges(text, name).any(|hit| {
        let (before, after) = (&text[..hit.start().to_usize()], &text[hit.end().to_usize()..]);
        let line = before.rsplit('\n').next().unwrap_or_default().trim_start();
        let is_comment = line.starts_with("//")
            || line.starts_with("* ") && !line.contains("*/")
            || line.starts_with("/*") && !line.contains("*/");
        let is_declared = line.starts_with("import ")
            && !line.contains(['(', ';', '=', '/'])
            && !after.trim_start().starts_with("as");
        !(is_comment
            || is_declared
            || before.ends_with(['/', '"']) && !before.ends_with("*/")
            || after.starts_with('<')
            || after.starts_with('.'))
    })
}
