//! Holds a pattern against code of either language, and tells what a replacement does to the holes.

use super::Occurrence;
use crate::plan::pattern::{Form, Literal, Part, Pattern};
use crate::report::Place;
use crate::text::{TextRange, shortened};

/// An expression, without its parentheses.
pub(super) trait Code: Copy {
    /// `None` if no pattern has its form.
    fn parts(self) -> Option<(Form, Vec<Item<Self>>)>;
    fn literal(self) -> Option<Literal>;
    fn is_same(self, other: Self) -> bool;
    fn place(self) -> Place;
}

/// What the names of a pattern mean in some code.
pub(super) trait Names<C> {
    fn means(&self, code: C, dotted: &str) -> bool;

    /// The parameters that a call of `callee` fills by position, if they are known.
    fn parameters(&self, _callee: C) -> Vec<String> {
        Vec::new()
    }
}

#[derive(Clone)]
pub(super) struct Item<C> {
    pub(super) value: C,
    pub(super) key: Option<String>,
    /// `*`, `**` or `...`, if it is unpacked.
    pub(super) stars: &'static str,
}

pub(super) struct Match<C> {
    pub(super) whole: C,
    /// Each place of each hole.
    holes: Vec<(String, Vec<Item<C>>)>,
    /// The code that the pattern's names stand for.
    pub(super) names: Vec<C>,
}

impl<C> Item<C> {
    pub(super) fn plain(value: C) -> Self {
        Self { value, key: None, stars: "" }
    }

    pub(super) fn is_positional(&self) -> bool {
        self.key.is_none() && self.stars != "**"
    }
}

impl<C: Code> Match<C> {
    pub(super) fn of(pattern: &Pattern, code: C, names: &impl Names<C>) -> Option<Self> {
        let mut found = Self { whole: code, holes: Vec::new(), names: Vec::new() };
        found.fits(pattern, code, names).then_some(found)
    }

    pub(super) fn hole(&self, name: &str) -> &[Item<C>] {
        self.holes.iter().find(|(own, _)| own == name).map_or(&[], |(_, items)| items)
    }

    /// The code in the holes that `replacement` has.
    pub(super) fn kept(&self, replacement: &Pattern) -> Vec<TextRange> {
        let items = evaluations(replacement, false).into_iter().flat_map(|(name, _)| self.hole(name));
        items.map(|item| item.value.place().range).collect()
    }

    pub(super) fn occurrence(&self) -> Occurrence {
        let text = |items: &[Item<C>]| {
            let texts = items.iter().map(|item| {
                let (place, key) = (item.value.place(), item.key.as_ref().map(|key| format!("{key}=")));
                format!("{}{}{}", item.stars, key.unwrap_or_default(), &place.source[place.range])
            });
            texts.collect::<Vec<_>>().join(", ")
        };
        let holes = self.holes.iter().map(|(name, items)| (name.clone(), text(items))).collect();
        Occurrence { place: self.whole.place(), holes }
    }

    /// Why the holes might not do what they did. `is_idle` code may be dropped, and with `true` repeated.
    pub(super) fn disturbance(
        &self,
        [pattern, replacement]: [&Pattern; 2],
        is_idle: impl Fn(C, bool) -> bool,
        must_keep_order: impl Fn(C, C) -> bool,
    ) -> Option<String> {
        let (before, after) = (evaluations(pattern, false), evaluations(replacement, false));
        let shown = |code: C| format!("`{}`", shortened(&code.place().source[code.place().range], 40));
        for (name, items) in &self.holes {
            let [old, new] =
                [&before, &after].map(|all| all.iter().filter(|(own, _)| own == name).collect::<Vec<_>>());
            let fate = match new.len() {
                _ if old == new => continue,
                0 => "would no longer run",
                count if count > old.len() => "would run more often",
                _ => "would not run just when it does now",
            };
            if let Some(item) = items.iter().find(|item| !is_idle(item.value, new.len() > 1)) {
                return Some(format!("{} may have an effect, and {fate}", shown(item.value)));
            }
        }
        let mut order: Vec<_> = Vec::new();
        self.evaluate(replacement, &mut order);
        let rank = |code: C| {
            self.holes
                .iter()
                .flat_map(|(_, items)| items)
                .position(|item| item.value.place().range == code.place().range)
        };
        // A conditional of Python's is the one form that does not run from left to right.
        let has_conditional =
            pattern.all().iter().any(|part| matches!(part, Pattern::Compound(Form::Conditional, _)));
        let ran_later = |one: C, other: C| match has_conditional {
            true => rank(one) > rank(other),
            false => one.place().range.start() > other.place().range.start(),
        };
        let pairs = order
            .iter()
            .enumerate()
            .flat_map(|(index, &first)| order[index + 1..].iter().map(move |&second| (first, second)));
        let mut swapped =
            pairs.filter(|&(first, second)| ran_later(first, second) && must_keep_order(first, second));
        swapped.next().map(|(first, second)| format!("{} would run before {}", shown(first), shown(second)))
    }

    /// The code of the holes, in the order in which `replacement` runs it.
    fn evaluate(&self, replacement: &Pattern, order: &mut Vec<C>) {
        match replacement {
            Pattern::Hole(name) => order.extend(self.hole(name).iter().map(|item| item.value)),
            Pattern::Compound(_, parts) => self.arranged(parts).into_iter().for_each(|part| match part {
                Arranged::Written(part) => self.evaluate(&part.pattern, order),
                Arranged::Kept(item) => order.push(item.value),
            }),
            _ => {}
        }
    }

    /// The parts with the items of a `$$` hole, and keywords after the others.
    pub(super) fn arranged<'a>(&'a self, parts: &'a [Part]) -> Vec<Arranged<'a, C>> {
        let each = parts.iter().flat_map(|part| match &part.pattern {
            Pattern::Rest(name) => self.hole(name).iter().map(Arranged::Kept).collect(),
            _ => vec![Arranged::Written(part)],
        });
        let mut arranged: Vec<_> = each.collect();
        arranged.sort_by_key(|part| match part {
            Arranged::Written(part) => part.key.is_some(),
            Arranged::Kept(item) => !item.is_positional(),
        });
        arranged
    }

    fn fits(&mut self, pattern: &Pattern, code: C, names: &impl Names<C>) -> bool {
        match pattern {
            Pattern::Hole(name) | Pattern::Rest(name) => self.fill(name, vec![Item::plain(code)]),
            Pattern::Literal(_, value) => code.literal().as_ref() == Some(value),
            Pattern::Name(dotted) => {
                self.names.push(code);
                names.means(code, dotted)
            }
            Pattern::Compound(form, parts) => match code.parts() {
                Some((own, mut items)) if own == *form && matches!(form, Form::Call | Form::New) => {
                    let callee = items.remove(0).value;
                    if !self.fits(&parts[0].pattern, callee, names) {
                        return false;
                    }
                    let has_keywords = items.iter().any(|item| item.key.is_some())
                        || parts.iter().any(|part| part.key.is_some());
                    let parameters = if has_keywords { names.parameters(callee) } else { Vec::new() };
                    self.fit_all(&parts[1..], items, &parameters, names)
                }
                Some((own, items)) => own == *form && self.fit_all(parts, items, &[], names),
                None => false,
            },
        }
    }

    /// Where `parameters` are known, an argument counts whether it is passed by position or by keyword.
    fn fit_all(
        &mut self,
        parts: &[Part],
        items: Vec<Item<C>>,
        parameters: &[String],
        names: &impl Names<C>,
    ) -> bool {
        let rest = parts.iter().position(|part| matches!(part.pattern, Pattern::Rest(_)));
        let leading = items.iter().take_while(|item| item.key.is_none() && item.stars.is_empty()).count();
        let positional = items.iter().filter(|item| item.is_positional()).count();
        let keyed = |key: &String| items.iter().position(|item| item.key.as_ref() == Some(key));
        let mut taken = Vec::new();
        for (index, part) in parts.iter().enumerate().filter(|&(index, _)| Some(index) != rest) {
            let found = match &part.key {
                // Taking one from the middle would shift those behind it.
                Some(key) => keyed(key).or(parameters
                    .iter()
                    .position(|own| own == key)
                    .filter(|&at| at < leading && (at + 1 == positional || rest.is_none()))),
                None if rest.is_some_and(|rest| rest < index) => {
                    positional.checked_sub(parts[index..].iter().filter(|part| part.key.is_none()).count())
                }
                None if index < leading => Some(index),
                None => parameters.get(index).and_then(keyed),
            };
            match found.filter(|at| !taken.contains(at) && items[*at].stars.is_empty()) {
                Some(at) if self.fits(&part.pattern, items[at].value, names) => taken.push(at),
                _ => return false,
            }
        }
        let left = items.into_iter().enumerate().filter(|(at, _)| !taken.contains(at));
        let left: Vec<_> = left.map(|(_, item)| item).collect();
        match rest.map(|at| &parts[at].pattern) {
            Some(Pattern::Rest(name)) => self.fill(name, left),
            _ => left.is_empty(),
        }
    }

    fn fill(&mut self, name: &str, items: Vec<Item<C>>) -> bool {
        let is_equal = |(_, known): &(String, Vec<Item<C>>)| {
            known.len() == items.len()
                && known.iter().zip(&items).all(|(one, other)| {
                    (&one.key, one.stars) == (&other.key, other.stars) && one.value.is_same(other.value)
                })
        };
        let agrees = self.holes.iter().find(|(own, _)| own == name).is_none_or(is_equal);
        self.holes.push((name.to_owned(), items));
        agrees
    }
}

/// An item of a list in the replacement.
pub(super) enum Arranged<'a, C> {
    Written(&'a Part),
    Kept(&'a Item<C>),
}

/// Each hole, with whether it may be skipped.
fn evaluations(pattern: &Pattern, may_be_skipped: bool) -> Vec<(&str, bool)> {
    match pattern {
        Pattern::Hole(name) | Pattern::Rest(name) => vec![(name, may_be_skipped)],
        Pattern::Compound(form, parts) => {
            let parts = parts.iter().enumerate();
            parts
                .flat_map(|(index, part)| evaluations(&part.pattern, may_be_skipped || form.may_skip(index)))
                .collect()
        }
        _ => Vec::new(),
    }
}
