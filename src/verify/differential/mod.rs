//! The last gate: each changed function does the same as before on the same inputs.

mod calls;
mod driver;
mod examples;
mod harness;
mod python;
mod typescript;

use std::collections::BTreeMap;

use calls::Calls;
use examples::{Constants, Kind};
use harness::Answer;

use super::change::{Change, Side, serves_tests};
use super::gates::{Log, Session, listed};
use super::review::{self, Symbol};
use super::suites::Suite;
use super::testing;
use crate::report::{Difference, NotCompared, Refusal};
use crate::text::{FilePath, counted, shortened};

pub(super) const GATE: &str = "differential";
/// The characters of an outcome that a report shows.
const MOST_SHOWN: usize = 500;

/// One version of a function, as far as calling it goes.
struct Function {
    form: Form,
    /// How the object of a method is made.
    receiver: Option<Kind>,
    parameters: Vec<Parameter>,
    constants: Constants,
    /// The file of each top-level name that a call mentions.
    names: BTreeMap<String, FilePath>,
}

/// Each with the code that goes before the arguments, or after the receiver.
enum Form {
    Call(String),
    Read(String),
}

#[derive(Debug)]
struct Parameter {
    name: String,
    kind: Kind,
    is_optional: bool,
    passing: Passing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Passing {
    ByPosition,
    /// By position, unless an earlier one is left out.
    EitherWay,
    ByName,
    /// Its value is a list of arguments.
    Spread,
}

/// A changed function, with the same calls for both sides.
struct Pair<'c> {
    symbol: Symbol<'c>,
    calls: [Calls; 2],
}

#[derive(Default)]
struct Findings {
    functions: usize,
    inputs: usize,
    differences: Vec<Difference>,
    skipped: Vec<NotCompared>,
    /// About functions that could be run before the change, and not after it.
    doubts: Vec<String>,
}

pub(super) fn check(session: &Session<'_>, change: &Change<'_>, log: &mut Log<'_>) -> Result<(), Refusal> {
    if let Some(reason) = session.settings.no_differential {
        log.skipped(GATE, reason);
        return Ok(());
    }
    let (mut findings, mut pairs) = (Findings::default(), Vec::new());
    for [old, new] in changed_functions(change) {
        match calls::for_both(change, old, new) {
            Ok(calls) => pairs.push(Pair { symbol: new, calls }),
            Err(reason) => findings.skip(new, reason),
        }
    }
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for pair in pairs {
        let path = &pair.symbol.source.path;
        let project =
            path.is_python().then(|| session.bench().map(|it| it.python_project_of(path))).transpose()?;
        groups.entry(project).or_default().push(pair);
    }
    let suites =
        if groups.is_empty() { Vec::new() } else { testing::suites_of(session, change, Side::After)? };
    for (project, pairs) in groups {
        let path = &pairs[0].symbol.source.path;
        let speaks = |it: &&Suite| it.files.iter().any(|it| it.is_python() == project.is_some());
        let suite = suites
            .iter()
            .flatten()
            .filter(speaks)
            .max_by_key(|it| path.below(&it.job.folder).map(|_| it.job.folder.len()));
        // Without its settings, much of a Django project loads, and then fails at each call.
        let first = suite.filter(|it| it.is_django());
        let mut unloaded = findings.add(session, change, pairs, first)?;
        if first.is_none() && suite.is_some() {
            unloaded = findings.add(session, change, unloaded.into_iter().map(|it| it.0).collect(), suite)?;
        }
        unloaded.into_iter().for_each(|(pair, cause)| {
            findings.skip(pair.symbol, format!("its module cannot be loaded: {cause}"))
        });
    }

    let Findings { functions, inputs, differences, skipped, doubts } = findings;
    let described =
        differences.iter().map(|it| format!("{} gave {}, and now gives {}", it.input, it.before, it.after));
    let rest =
        if skipped.is_empty() { String::new() } else { format!("; {} could not be run", skipped.len()) };
    match () {
        () if !differences.is_empty() => log.failed(GATE, listed(&described.collect::<Vec<_>>())),
        () if !doubts.is_empty() => log.unproved(GATE, &doubts),
        () if functions > 0 => {
            log.passed(
                GATE,
                format!(
                    "no difference in {} on {}{rest}",
                    counted(functions, "function"),
                    counted(inputs, "input")
                ),
            );
        }
        () if skipped.is_empty() => {
            log.skipped(GATE, "no function is there both before and after, and differs")
        }
        () => log.skipped(
            GATE,
            format!("no changed function could be run: `{}`: {}", skipped[0].function, skipped[0].reason),
        ),
    }
    (log.verification.differences, log.verification.not_compared) = (differences, skipped);
    Ok(())
}

fn changed_functions<'c>(change: &'c Change<'c>) -> impl Iterator<Item = [Symbol<'c>; 2]> {
    let is_edited = |it: Symbol<'_>, side| {
        it.file.differing(side).any(|(_, statement)| it.definition.range.contains_range(statement.range))
    };
    let pairs = review::fates(change).into_iter().filter_map(|(old, new)| Some([old?, new?]));
    pairs.filter(move |&[old, new]| {
        old.definition.is_function()
            && new.source.path.is_code()
            && !serves_tests(&new.source.path)
            && (is_edited(old, Side::Before) || is_edited(new, Side::After))
    })
}

impl Findings {
    /// All of `pairs` are in one language. Answers those whose modules could not be loaded, each with the cause.
    fn add<'c>(
        &mut self,
        session: &Session<'_>,
        change: &Change<'_>,
        pairs: Vec<Pair<'c>>,
        suite: Option<&Suite>,
    ) -> Result<Vec<(Pair<'c>, String)>, Refusal> {
        let run = |side, pairs: &[Pair<'_>]| harness::run(session, change, side, pairs, suite);
        let (mut usable, mut expected, mut unloaded) = (Vec::new(), Vec::new(), Vec::new());
        for (answer, mut pair) in run(Side::Before, &pairs)?.into_iter().zip(pairs) {
            match answer {
                Answer::Unloaded(cause) => unloaded.push((pair, cause)),
                Answer::Skip(reason) => self.skip(pair.symbol, reason),
                Answer::Outcomes(all) if all.iter().all(Option::is_none) => {
                    self.skip(
                        pair.symbol,
                        "it takes none of the inputs that were tried; annotate its parameters".to_owned(),
                    );
                }
                Answer::Outcomes(all) => {
                    pair.calls.iter_mut().for_each(|it| it.keep(&all));
                    usable.push(pair);
                    expected.push(all.into_iter().flatten().collect::<Vec<_>>());
                }
            }
        }
        let plain = |text: &str| change.renames.applied_to(text);
        let first_change = |old: &[String], new: &[Option<String>]| {
            old.iter()
                .zip(new)
                .position(|(old, new)| new.as_deref().is_none_or(|new| plain(old) != plain(new)))
        };
        let after = run(Side::After, &usable)?;
        let differs = |(old, new): (&Vec<String>, &Answer)| matches!(new, Answer::Outcomes(new) if first_change(old, new).is_some());
        let again =
            if expected.iter().zip(&after).any(differs) { run(Side::Before, &usable)? } else { Vec::new() };
        for (index, (Pair { symbol, calls }, answer)) in usable.iter().zip(after).enumerate() {
            let old = &expected[index];
            let repeats =
                || matches!(&again[index], Answer::Outcomes(all) if first_change(old, all).is_none());
            match answer {
                Answer::Skip(reason) | Answer::Unloaded(reason) => {
                    self.doubts.push(format!(
                        "`{}` could be run before the change, but not after it: {reason}",
                        symbol.definition.name
                    ));
                    self.skip(*symbol, reason);
                }
                Answer::Outcomes(new) => match first_change(old, &new) {
                    None => {
                        (self.functions, self.inputs) =
                            (self.functions + 1, self.inputs + calls[0].distinct())
                    }
                    Some(_) if !repeats() => self
                        .skip(*symbol, "it does not do the same twice, even without the change".to_owned()),
                    Some(at) => self.differences.push(Difference {
                        path: symbol.source.path.to_string(),
                        function: symbol.definition.name.clone(),
                        input: calls[0].inputs[at].to_string(),
                        before: shortened(&old[at], MOST_SHOWN),
                        after: shortened(new[at].as_deref().unwrap_or_default(), MOST_SHOWN),
                    }),
                },
            }
        }
        Ok(unloaded)
    }

    fn skip(&mut self, symbol: Symbol<'_>, reason: String) {
        self.skipped.push(NotCompared {
            path: symbol.source.path.to_string(),
            function: symbol.definition.name.clone(),
            reason,
        });
    }
}
