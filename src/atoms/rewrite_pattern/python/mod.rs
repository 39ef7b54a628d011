//! Matches and replaces in Python.

mod code;
mod names;
mod writing;

use ruff_python_ast::AnyNodeRef;

use self::code::Expression;
use self::names::{Meanings, Spelling};
use self::writing::Writer;
use super::matching::{Match, Names};
use super::{Occurrence, comments};
use crate::analysis::Gap;
use crate::atoms::python::Context;
use crate::plan::RewritePattern;
use crate::plan::pattern::Pattern;
use crate::python::effects::{Effects, Freshness, Handlers};
use crate::python::syntax::{nodes, precedence};
use crate::python::types::Types;
use crate::python::{Module, Program};
use crate::report::Refusal;
use crate::rewrite::python::patches::Patches;
use crate::text::{Ranged, TextRange, mentions};
use crate::workspace::FileKind;

#[derive(Default)]
struct Found<'p> {
    matches: Vec<Match<Expression<'p>>>,
    /// Of the pattern's first name, in a match or not.
    uses: Vec<Expression<'p>>,
}

pub(in crate::atoms) fn apply<'p>(cx: &mut Context<'p>, step: &RewritePattern) -> Result<(), Refusal> {
    let (pattern, replacement) = step.parsed().map_err(super::invalid)?;
    let types = cx.types.clone();
    let meanings = Meanings::new(&types);
    let Found { mut matches, uses } = find(&meanings, step, &pattern)?;
    matches.retain(|found| !meanings.defines(&replacement, found.whole));
    let effects = Effects::without_misses(&types);
    let matches =
        super::decided(cx, step, matches, |found| doubt(&effects, found, [&pattern, &replacement]))?;
    if let Some(name) = pattern.names().first() {
        super::warn_of_leftovers(cx, name, uses, &matches);
    }
    let (mut spelling, mut patches) = (Spelling::new(&meanings, &matches), Patches::new(cx.program));
    for found in &matches {
        let code = Writer { found, patches: &patches, spelling: &mut spelling }.whole(&replacement)?;
        patches.expression(found.whole.module, found.whole.node.range(), code)?;
    }
    let above = |Expression { module, node }| {
        let statements = module.tree().path_to(node.range()).into_iter().filter(|outer| outer.is_statement());
        let start = statements.map(|outer| outer.start()).rfind(|&start| module.source.opens_line(start));
        (module.source.clone(), start.unwrap_or_default())
    };
    comments::lift(&mut cx.draft.change, &matches, |found| loose_comments(found, &replacement), above);
    patches.write(&mut cx.draft.change);
    spelling.write(cx)
}

pub(super) fn search(
    program: &Program,
    step: &RewritePattern,
    pattern: &Pattern,
) -> Result<Vec<Occurrence>, Refusal> {
    let types = Types::new(program);
    let found = find(&Meanings::new(&types), step, pattern)?;
    Ok(found.matches.iter().map(Match::occurrence).collect())
}

fn find<'p>(
    meanings: &Meanings<'_, 'p>,
    step: &RewritePattern,
    pattern: &Pattern,
) -> Result<Found<'p>, Refusal> {
    let (program, is_in_scope, mut found) = (meanings.types.program, step.scope(), Found::default());
    let first_name = pattern.names().first().copied();
    let words = match first_name {
        Some(name) => spellings(program, name)?,
        None => Vec::from_iter(super::member_word(pattern)),
    };
    let mut files = match words.is_empty() {
        true => super::all_files(&program.snapshot, FileKind::Python),
        false => program.snapshot.files_mentioning(FileKind::Python, &words),
    };
    files.retain(is_in_scope);
    for module in program.modules(&files)? {
        program.snapshot.check_cancelled()?;
        let may_hold =
            |range| words.is_empty() || words.iter().any(|word| mentions(module.text(range), word));
        for damage in module.scopes.damage.iter().filter(|damage| may_hold(damage.range)) {
            program
                .gaps
                .note(Gap::new(module.place(damage.range), "this code does not parse, and may match"));
        }
        nodes::walk(module.tree().root(), &mut |outer| {
            if let Some(code) = Expression::read_at(module, outer) {
                let is_use = first_name.is_some_and(|name| meanings.means(code, name));
                found.uses.extend(is_use.then_some(code));
                found.matches.extend(Match::of(pattern, code, meanings));
            }
            !outer.is_statement() || may_hold(outer.range())
        });
    }
    Ok(found)
}

/// The last word of `dotted`, and each alias that an import gives to one of these.
fn spellings<'a>(program: &'a Program, dotted: &'a str) -> Result<Vec<&'a str>, Refusal> {
    let (mut words, mut done) = (Vec::from_iter(dotted.rsplit('.').next()), 0);
    while let Some(&word) = words.get(done) {
        done += 1;
        let may_rename = |text: &str, hit| crate::python::glance::Glance::at(text, hit).may_precede("as");
        for module in program.modules(&program.files_where(&[word], may_rename))? {
            for alias in aliases(module, word) {
                words.extend((!words.contains(&alias)).then_some(alias));
            }
        }
    }
    Ok(words)
}

fn aliases<'p>(module: &'p Module, word: &'p str) -> impl Iterator<Item = &'p str> {
    let imports = module
        .scopes
        .imports
        .iter()
        .filter(move |import| module.text(import.imported).rsplit('.').next() == Some(word));
    imports.filter_map(|import| Some(module.text(import.alias?)))
}

fn doubt<'p>(
    effects: &Effects<'_, 'p>,
    found: &Match<Expression<'p>>,
    sides: [&Pattern; 2],
) -> Option<String> {
    let Expression { module, node } = found.whole;
    let footprint = |code: Expression<'p>| effects.of(module, code.node);
    let is_idle = |code: Expression<'p>, is_repeated: bool| {
        footprint(code).may_be_skipped()
            && (!is_repeated || effects.freshness(module, code.node) != Freshness::New)
    };
    let must_keep_order = |first, second| {
        effects
            .hazard(&footprint(first), &footprint(second), Handlers::around(module, node.range()))
            .is_some()
    };
    let disturbance = found.disturbance(sides, is_idle, must_keep_order);
    disturbance.or_else(|| comments::doubt(&module.source, &loose_comments(found, sides[1])))
}

fn loose_comments(found: &Match<Expression<'_>>, replacement: &Pattern) -> Vec<TextRange> {
    let (Expression { module, node }, kept) = (found.whole, found.kept(replacement));
    let is_kept =
        |comment| kept.iter().any(|&part| precedence::with_parentheses(module, part).contains_range(comment));
    let is_in_list = |comment| {
        let holder = module.tree().path_to(comment).pop();
        matches!((holder, node.as_call_expr()), (Some(AnyNodeRef::Arguments(list)), Some(call)) if list.range == call.arguments.range)
    };
    let comments = module.scopes.comments_in(node.range()).iter().copied();
    comments
        .filter(|&comment| !(is_kept(comment) || writing::keeps_list(replacement) && is_in_list(comment)))
        .collect()
}
