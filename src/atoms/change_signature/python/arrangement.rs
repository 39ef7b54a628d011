//! The ways in which a call can pass its arguments to the new signature.

use super::reshaping::Reshaping;
use crate::python::signature::{Feed, Form, Kind, Parameter};
use crate::python::syntax::names;

/// The arguments of a call after the change, in the order of evaluation.
#[derive(Clone, Debug)]
pub(super) struct Arrangement(pub(super) Vec<(Origin, Form)>);

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Origin {
    /// An index into the old arguments.
    Argument(usize),
    Literal(String),
}

impl Arrangement {
    /// Those that pass each argument to the parameter that had it, in `callee` and in each of the `others`
    /// that the call may reach. The one that changes the fewest arguments' forms comes first.
    pub(super) fn all(call: &[Form], callee: &Reshaping, others: &[&Reshaping]) -> Vec<Self> {
        let Some(feeds) = callee.old.bind(call) else { return Vec::new() };
        let stays_positional = |it: &&Parameter| {
            // A bare value for an optional parameter would not tell a reader what it is for.
            fed_by(&feeds, it)
                .map_or(it.value.is_some() && it.default.is_none(), |index| call[index] == Form::Positional)
        };
        let natural = callee.new.positional().take_while(stays_positional).count();
        let cuts = (0..=natural).rev().chain(natural + 1..=callee.new.positional().count());
        cuts.filter_map(|cut| Self::with_cut(call, &feeds, callee, cut))
            .filter(|it| [callee].iter().chain(others).all(|callee| it.keeps_meaning(call, callee)))
            .collect()
    }

    pub(super) fn is_unchanged(&self, call: &[Form]) -> bool {
        self.kept().eq(0..call.len()) && self.0.iter().map(|(_, form)| form).eq(call)
    }

    /// The old arguments that stay, in their new order.
    pub(super) fn kept(&self) -> impl Iterator<Item = usize> + Clone {
        self.0.iter().filter_map(|(origin, _)| match origin {
            Origin::Argument(index) => Some(*index),
            Origin::Literal(_) => None,
        })
    }

    pub(super) fn dropped(&self, count: usize) -> impl Iterator<Item = usize> {
        (0..count).filter(|&index| !self.kept().any(|it| it == index))
    }

    /// With the arguments that go in the place of the one that a step supplies, which is made of them.
    pub(super) fn with_dropped(&self, count: usize) -> Self {
        let dropped =
            || self.dropped(count).map(|index| (Origin::Argument(index), Form::Positional)).collect();
        let is_supplied = |origin: &Origin| matches!(origin, Origin::Literal(text) if text == crate::atoms::change_signature::SUPPLIED);
        Self(
            self.0
                .iter()
                .flat_map(|own| if is_supplied(&own.0) { dropped() } else { vec![own.clone()] })
                .collect(),
        )
    }

    /// The pairs of old arguments that are evaluated the other way round.
    pub(super) fn swaps(&self) -> impl Iterator<Item = (usize, usize)> {
        self.kept().enumerate().flat_map(move |(place, first)| {
            self.kept().skip(place + 1).filter(move |&it| it < first).map(move |it| (it, first))
        })
    }

    /// Passes the first `cut` parameters by position, and the others by keyword in their old order.
    fn with_cut(call: &[Form], feeds: &[Feed<'_>], callee: &Reshaping, cut: usize) -> Option<Self> {
        let mut passed = Vec::new();
        for parameter in callee.new.positional().take(cut) {
            let may_be_unpacked = feeds.contains(&Feed::Open)
                && parameter.kind.takes_keyword()
                && callee.old.has(&parameter.name);
            let literal =
                parameter.value.as_deref().or(parameter.literal_default().filter(|_| !may_be_unpacked));
            let origin = fed_by(feeds, parameter).map(Origin::Argument);
            passed.push((origin.or(literal.map(|it| Origin::Literal(it.to_owned())))?, Form::Positional));
        }
        let mut keywords = Vec::new();
        for (index, (feed, form)) in feeds.iter().zip(call).enumerate() {
            let origin = Origin::Argument(index);
            match (feed, form) {
                _ if is_dropped(feed, callee) || passed.iter().any(|(it, _)| *it == origin) => {}
                (_, Form::Keyword(_) | Form::Unpacked) => keywords.push((origin, form.clone())),
                (Feed::Parameter(name), _) if callee.new.get(name)?.kind != Kind::Rest => {
                    // Such a name is mangled in a class, and type checkers take it for positional-only.
                    (!names::is_class_private(name)).then_some(())?;
                    keywords.push((origin, Form::Keyword((*name).to_owned())));
                }
                _ => passed.push((origin, form.clone())),
            }
        }
        let values = callee
            .new
            .iter()
            .skip(cut)
            .filter(|it| fed_by(feeds, it).is_none())
            .filter_map(|it| Some((Origin::Literal(it.value.clone()?), Form::Keyword(it.name.clone()))));
        let end = keywords.iter().position(|(_, form)| *form == Form::Unpacked).unwrap_or(keywords.len());
        keywords.splice(end..end, values);
        passed.extend(keywords);
        Some(Self(passed))
    }

    /// True also if the old call could not reach `callee`.
    fn keeps_meaning(&self, call: &[Form], callee: &Reshaping) -> bool {
        let Some(before) = callee.old.bind(call) else { return true };
        let forms: Vec<_> = self.0.iter().map(|(_, form)| form.clone()).collect();
        let Some(after) = callee.new.bind(&forms) else { return false };
        let is_same = |(origin, _): &(Origin, Form), now: &Feed<'_>| match (origin, now) {
            (Origin::Argument(index), now) => match (&before[*index], now) {
                (Feed::Tail(was), Feed::Tail(now)) => now.starts_with(was),
                (was, now) => was == now,
            },
            (Origin::Literal(text), Feed::Parameter(name))
                if let Some(own) = callee.refilled().find(|own| own.name == *name) =>
            {
                let may_be_given = |feed: &Feed<'_>| match feed {
                    Feed::Tail(names) => names.contains(name),
                    _ => *feed == Feed::Open && own.kind.takes_keyword(),
                };
                own.value.as_ref() == Some(text) && !before.iter().any(may_be_given)
            }
            (Origin::Literal(text), Feed::Parameter(name)) => {
                callee.old.get(name).is_none_or(|it| it.literal_default() == Some(text))
            }
            (Origin::Literal(_), _) => false,
        };
        self.0.iter().zip(&after).all(|(passed, now)| is_same(passed, now))
            && callee.refilled().all(|own| after.contains(&Feed::Parameter(&own.name)))
            && self.dropped(call.len()).all(|index| is_dropped(&before[index], callee))
    }
}

fn fed_by(feeds: &[Feed<'_>], parameter: &Parameter) -> Option<usize> {
    feeds.iter().position(|it| *it == Feed::Parameter(&parameter.name))
}

fn is_dropped(feed: &Feed<'_>, callee: &Reshaping) -> bool {
    match feed {
        Feed::Parameter(name) => !callee.new.has(name),
        Feed::Tail(names) => !names.is_empty() && !names.iter().any(|name| callee.new.has(name)),
        Feed::Open => false,
    }
}
