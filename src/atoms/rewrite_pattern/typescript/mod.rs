//! Matches and replaces in TypeScript.

mod code;
mod names;
mod writing;

use self::names::Meanings;
use self::writing::Writer;
use super::matching::{Match, Names};
use super::{Occurrence, comments};
use crate::analysis::{Gap, Rebinding};
use crate::atoms::typescript::Context;
use crate::plan::RewritePattern;
use crate::plan::pattern::Pattern;
use crate::report::Refusal;
use crate::rewrite::typescript::room;
use crate::rewrite::typescript::{Mover, Patches};
use crate::text::TextRange;
use crate::typescript::flow::jumps;
use crate::typescript::frameworks::nodes;
use crate::typescript::syntax::{Node, layout};
use crate::typescript::{Program, Spanned};
use crate::workspace::FileKind;

#[derive(Default)]
struct Found<'p> {
    matches: Vec<Match<Node<'p>>>,
    /// Of the pattern's first name, in a match or not.
    uses: Vec<Node<'p>>,
}

pub(in crate::atoms) fn apply(cx: &mut Context<'_>, step: &RewritePattern) -> Result<(), Refusal> {
    let (pattern, replacement) = step.parsed().map_err(super::invalid)?;
    let (types, meanings) = (cx.types.clone(), Meanings::new(cx.program, step)?);
    let Found { mut matches, uses } = find(&meanings, step, &pattern)?;
    matches.retain(|found| !meanings.defines(&replacement, found.whole));
    let (mover, mut patches) = (Mover::new(&types), Patches::default());
    let matches = super::decided(cx, step, matches, |found| doubt(&mover, found, [&pattern, &replacement]))?;
    if let Some(name) = pattern.names().first() {
        super::warn_of_leftovers(cx, name, uses, &matches);
    }
    let gone: Vec<_> = matches.iter().flat_map(|found| found.names.iter().copied()).collect();
    for found in &matches {
        let patch = patches.at(found.whole);
        let phrase =
            Writer { found, patch, mover: &mover, meanings: &meanings, gone: &gone }.phrase(&replacement)?;
        patch.replace(found.whole, phrase);
        let kept = found.kept(&replacement).into_iter();
        for range in crate::analysis::outline::outside(found.whole.range(), kept) {
            patches.forget(found.whole.module, range);
            cx.declare(Rebinding::Deliberate { file: found.whole.module.path().clone(), range });
        }
    }
    let above = |code: Node<'_>| {
        let statements = code.ancestors().filter(|outer| outer.is_listed()).map(|outer| outer.range());
        let mut starts = statements.map(|range| room::start_with_bound_comments(code.module, range));
        (
            code.module.source.clone(),
            starts.find(|&start| code.module.source.opens_line(start)).unwrap_or_default(),
        )
    };
    comments::lift(&mut cx.draft.change, &matches, |found| loose_comments(found, &replacement), above);
    patches.finish(mover, &mut cx.draft.change);
    Ok(())
}

pub(super) fn search(
    program: &Program,
    step: &RewritePattern,
    pattern: &Pattern,
) -> Result<Vec<Occurrence>, Refusal> {
    let found = find(&Meanings::new(program, step)?, step, pattern)?;
    Ok(found.matches.iter().map(Match::occurrence).collect())
}

fn find<'p>(
    meanings: &Meanings<'_, 'p>,
    step: &RewritePattern,
    pattern: &Pattern,
) -> Result<Found<'p>, Refusal> {
    let (program, mut found) = (meanings.program, Found::default());
    let first_name = pattern.names().first().copied();
    let mut files = match (first_name, super::member_word(pattern)) {
        (Some(name), _) => meanings.files_using(name)?,
        (None, Some(word)) => program.files_mentioning(&[word]),
        (None, None) => super::all_files(&program.snapshot, FileKind::TypeScript),
    };
    files.retain(step.scope());
    for module in program.modules(&files)?.into_iter().filter(|module| !module.is_declaration_file()) {
        program.snapshot.check_cancelled()?;
        for damage in &module.scopes.damage {
            program
                .gaps
                .note(Gap::new(module.place(damage.range), "this code does not parse, and may match"));
        }
        for node in
            nodes(module).filter(|node| node.is_expression() && node.bare() == *node && !node.is_jsdoc())
        {
            let is_use = first_name.is_some_and(|name| meanings.means(node, name));
            found.uses.extend(is_use.then_some(node));
            let is_read = || crate::rewrite::typescript::selection::require_value(node).is_ok();
            found.matches.extend(Match::of(pattern, node, meanings).filter(|_| is_read()));
        }
    }
    Ok(found)
}

fn doubt<'p>(mover: &Mover<'_, 'p>, found: &Match<Node<'p>>, sides: [&Pattern; 2]) -> Option<String> {
    let (effects, whole, kept) = (&mover.effects, found.whole, found.kept(sides[1]));
    let is_idle = |code, is_repeated: bool| {
        effects.of(code).may_be_skipped() && !(is_repeated && effects.is_fresh(code))
    };
    let must_keep_order = |first, second| {
        effects.hazard(&effects.of(first), &effects.of(second), jumps::is_protected(whole)).is_some()
    };
    let mut own_code =
        whole.descendants().filter(|inner| !kept.iter().any(|part| part.contains_range(inner.range())));
    let loss = own_code
        .any(|inner| inner.callee().is_some() && !inner.type_arguments().is_empty())
        .then(|| "its type arguments would be lost".to_owned())
        .or_else(|| comments::doubt(&whole.module.source, &loose_comments(found, sides[1])));
    found.disturbance(sides, is_idle, must_keep_order).or(loss)
}

fn loose_comments(found: &Match<Node<'_>>, replacement: &Pattern) -> Vec<TextRange> {
    layout::comments_outside(found.whole, &found.kept(replacement))
}
