//! What becomes of one function's parameters: as the plan says, or as follows for a function that shares them.

use crate::python::signature::{Fallback, Feed, Form, Kind, Parameter, Signature};

use crate::analysis::language::Language;
use crate::plan;
use crate::python::Program;
use crate::python::syntax::nodes;
use crate::python::types::Function;
use crate::report::{Code, Refusal, Remedy};

/// A parameter that is kept has the same name in both lists.
#[derive(Clone, Debug)]
pub(super) struct Reshaping {
    pub(super) old: Signature,
    pub(super) new: Signature,
}

impl Reshaping {
    pub(super) fn planned(function: Function<'_>, wanted: &[plan::Parameter]) -> Result<Self, Refusal> {
        let (old, mut new) = (Signature::of(function), Signature::default());
        for (index, it) in wanted.iter().enumerate() {
            let (name, is_passed) = (&it.name, it.value.is_some() || !it.values.is_empty());
            let written = function.node.parameters.iter().find(|own| own.name().as_str() == name);
            let old_default =
                written.and_then(|own| own.default()).map(|default| function.module.text(default));
            let mut parameter = match (old.get(name), is_passed || it.default.is_some()) {
                (Some(kept), _) if !is_passed => {
                    match it.default.as_deref().filter(|&new| Some(new) != old_default) {
                        Some(_) if kept.kind.is_variadic() => {
                            return Err(Refusal::new(
                                Code::NotApplicable,
                                format!("`{name}` cannot have a default"),
                            ));
                        }
                        Some(default) => Parameter { value: old_default.map(str::to_owned), ..kept.clone() }
                            .defaulting_to(default),
                        None => kept.clone(),
                    }
                }
                (Some(_), _) => {
                    let message = format!("`{name}` is a parameter already; {}", Remedy::KEEP_THE_PARAMETER);
                    return Err(Refusal::new(Code::NameCollision, message));
                }
                (None, false) => {
                    let message = format!(
                        "there is no parameter `{name}` to keep; leave the receiver out, and {}",
                        Remedy::GIVE_A_VALUE
                    );
                    return Err(Refusal::new(Code::SymbolNotFound, message));
                }
                (None, true) => {
                    Program::require_usable_name(name)?;
                    let next = wanted[index..].iter().find_map(|it| old.get(&it.name)).map(|it| it.kind);
                    let kind = kind_between(new.0.last(), next, it.default.is_some());
                    let added =
                        Parameter { value: it.any_value().map(str::to_owned), ..Parameter::new(name, kind) };
                    it.default.iter().fold(added, |added, default| added.defaulting_to(default))
                }
            };
            if wanted[..=index].iter().any(|earlier| earlier.keyword_only) && !parameter.kind.is_variadic() {
                parameter.kind = Kind::KeywordOnly;
            }
            new.0.push(Parameter { annotation: it.r#type.clone(), ..parameter });
        }
        match new.fault() {
            Some(fault) => Err(Refusal::new(Code::NotApplicable, format!("{fault}; choose another order"))),
            None => Ok(Self { old, new }),
        }
    }

    /// The same change to an override, an overload or a stub, whose own parameters are `own`. Those may have
    /// other names, be more or fewer, or hide in `*args` and `**kwargs`. The error says why it cannot follow.
    pub(super) fn followed_by(&self, own: Signature, is_overload: bool) -> Result<Self, String> {
        let mut old = own.clone();
        let mut pairs = Vec::new();
        for parameter in self.old.iter() {
            if let Some(counterpart) = self.counterpart(parameter, &own) {
                pairs.push((&parameter.name, counterpart.name.clone()));
            } else if let Some(absorbed) = absorbed(parameter, &own) {
                pairs.push((&parameter.name, absorbed.name.clone()));
                old.0.push(absorbed);
            }
        }
        old.0.sort_by_key(|it| it.kind.group());
        // Its place in the new list, which is `Some(None)` if it goes.
        let rank = |it: &Parameter| {
            let (leading, _) = pairs.iter().find(|(_, own)| *own == it.name)?;
            Some(self.new.iter().position(|it| it.name == **leading))
        };
        let mut new = Signature(old.iter().filter(|it| rank(it) != Some(None)).cloned().collect());
        for own in &mut new.0 {
            let leading =
                pairs.iter().find(|(_, name)| *name == own.name).map(|(leading, _)| leading.as_str());
            if let Some((was, now)) = leading.and_then(|name| self.old.get(name).zip(self.new.get(name))) {
                own.follow(was, now)?;
            }
        }
        new.0.sort_by_key(|it| it.kind.group());
        let mut shared: Vec<_> = new.iter().filter(|it| rank(it).is_some()).cloned().collect();
        shared.sort_by_key(|it| (it.kind.group(), rank(it)));
        new.0.iter_mut().filter(|it| rank(it).is_some()).zip(shared).for_each(|(slot, it)| *slot = it);

        let passes_on = old.iter().any(|it| it.is_absorbed)
            || [Kind::Rest, Kind::Keywords].iter().any(|&it| self.old.of_kind(it).is_none());
        let mut previous = None;
        for parameter in self.new.iter() {
            if !self.old.has(&parameter.name) {
                if old.has(&parameter.name) {
                    return Err(format!("it has a parameter `{}` of its own", parameter.name));
                }
                new.insert(parameter, previous, absorbed(parameter, &own).filter(|_| passes_on));
                previous = Some(&parameter.name);
            } else if let Some((_, own)) = pairs.iter().find(|(leading, _)| **leading == parameter.name) {
                previous = Some(own);
            } else if parameter.kind.is_positional() {
                new.close_gap(
                    |it| rank(it).flatten(),
                    self.new.iter().position(|it| it == parameter),
                    is_overload,
                )
                .map_err(|name| format!("it has no `{}` to stand before `{name}`", parameter.name))?;
            }
        }
        if is_overload {
            new.require_by_keyword();
        }
        let hidden = new.positional().skip_while(|it| !it.is_absorbed).find(|it| !it.is_absorbed);
        match hidden.map(|it| format!("`{}` would have to follow what it takes as `*args`", it.name)) {
            Some(fault) => Err(fault),
            None => new.fault().map_or(Ok(Self { old, new }), Err),
        }
    }

    /// Splits the change for a call that passes some arguments itself and unpacks the others: the part that
    /// concerns the call, and the part that concerns whoever supplies the others. `supplies` says which new
    /// parameters the call should pass. `None` if the call's own arguments would no longer come first.
    pub(super) fn split(&self, call: &[Form], supplies: impl Fn(&str) -> bool) -> Option<(Self, Self)> {
        let feeds = self.old.bind(call)?;
        let by_position = |it: &Parameter| {
            feeds
                .iter()
                .zip(call)
                .any(|(feed, form)| *feed == Feed::Parameter(&it.name) && *form == Form::Positional)
        };
        let last_given = self.new.iter().rposition(|it| it.kind.is_positional() && by_position(it));
        let is_own = |it: &Parameter| match self.old.has(&it.name) {
            true => !it.kind.is_variadic() && feeds.contains(&Feed::Parameter(&it.name)),
            false => {
                supplies(&it.name)
                    || self.new.iter().take(last_given.unwrap_or(0)).any(|new| new.name == it.name)
            }
        };
        let is_split =
            call.contains(&Form::Starred) && !self.new.iter().take(last_given.unwrap_or(0)).all(is_own);
        if is_split || self.removed().any(|it| it.kind.is_variadic()) {
            return None;
        }
        let halves = |whole: &Signature| {
            // Positions reach the call's own parameters, then the others up to the next of its own.
            let leading = whole.iter().take_while(|it| is_own(it)).count();
            let reached = leading + whole.iter().skip(leading).take_while(|it| !is_own(it)).count();
            let mut all = whole.0.clone();
            all[reached..]
                .iter_mut()
                .filter(|it| it.kind == Kind::Either)
                .for_each(|it| it.kind = Kind::KeywordOnly);
            let (mut own, others): (Vec<_>, Vec<_>) = all.into_iter().partition(is_own);
            own.extend([Parameter::new("*", Kind::Rest), Parameter::new("**", Kind::Keywords)]);
            (Signature(own), Signature(others))
        };
        let ((own_old, old), (own_new, new)) = (halves(&self.old), halves(&self.new));
        Some((Self { old: own_old, new: own_new }, Self { old, new }))
    }

    /// This change as the callers of a function see it that has the parameters `own`, and that passes its
    /// `*args` and `**kwargs` on. `None` if a name is used twice.
    pub(super) fn behind(&self, own: &Signature) -> Option<Self> {
        let joined = |inner: &Signature| {
            let variadic = inner.iter().filter(|it| it.kind.is_variadic() && own.of_kind(it.kind).is_some());
            let taken = inner.iter().filter_map(|it| absorbed(it, own)).chain(variadic.cloned());
            let mut all: Vec<_> = own.iter().filter(|it| !it.kind.is_variadic()).cloned().collect();
            for parameter in taken {
                all.iter().all(|it| it.name != parameter.name).then(|| all.push(parameter))?;
            }
            all.sort_by_key(|it| it.kind.group());
            Some(Signature(all))
        };
        Some(Self { old: joined(&self.old)?, new: joined(&self.new)? })
    }

    pub(super) fn removed(&self) -> impl Iterator<Item = &Parameter> {
        self.old.iter().filter(|it| !self.new.has(&it.name))
    }

    pub(super) fn added(&self) -> impl Iterator<Item = &Parameter> {
        self.new.iter().filter(|it| !self.old.has(&it.name))
    }

    /// The kept parameters whose default is replaced.
    pub(super) fn refilled(&self) -> impl Iterator<Item = &Parameter> {
        self.new.iter().filter(|new| new.value.is_some() && self.old.has(&new.name))
    }

    /// Whether every call that works now would go on working, as it is.
    pub(super) fn is_compatible(&self) -> bool {
        let by_position = |list: &Signature| {
            list.iter().filter(|it| it.kind <= Kind::Rest).map(|it| it.name.clone()).collect::<Vec<_>>()
        };
        self.removed().next().is_none()
            && self.refilled().next().is_none()
            && self.added().all(|it| it.default.is_some())
            && by_position(&self.new).starts_with(&by_position(&self.old))
    }

    pub(super) fn only_reorders(&self) -> bool {
        self.removed().next().is_none()
            && self.new.iter().all(|parameter| self.old.get(&parameter.name) == Some(parameter))
    }

    /// Whether no call changes at all.
    pub(super) fn spares_calls(&self) -> bool {
        self.is_compatible() && self.added().all(|it| it.value.is_none())
    }

    /// The part of the change that `*args` and `**kwargs` get to see.
    pub(super) fn absorbed_part(&self) -> Self {
        let part = |whole: &Signature| Signature(whole.iter().filter(|it| it.is_absorbed).cloned().collect());
        Self { old: part(&self.old), new: part(&self.new) }
    }

    fn counterpart<'s>(&self, parameter: &Parameter, own: &'s Signature) -> Option<&'s Parameter> {
        if parameter.kind.is_variadic() {
            // One that stands for more than the leading function's must stay.
            let absorbs = |it: &Parameter| self.counterpart(it, own).is_none();
            let absorbs_more = self.old.iter().filter(|it| !it.kind.is_variadic()).any(absorbs);
            return own.of_kind(parameter.kind).filter(|_| !absorbs_more);
        }
        own.get(&parameter.name).filter(|it| !it.kind.is_variadic()).or_else(|| {
            let index = self.old.positional().position(|it| it == parameter)?;
            own.positional().nth(index).filter(|it| !self.old.has(&it.name))
        })
    }
}

impl Parameter {
    /// A name may mean something else at a call, so only a literal is ever spelled out there.
    fn defaulting_to(self, text: &str) -> Self {
        let is_name = ruff_python_parser::parse_expression(text)
            .is_ok_and(|parsed| nodes::dotted_name(parsed.expr()).is_some());
        let default = if is_name { Fallback::Computed } else { Fallback::Literal(text.to_owned()) };
        Self { default: Some(default), new_default: Some(text.to_owned()), ..self }
    }

    /// Takes on the kind, default and type that its counterpart gets.
    fn follow(&mut self, was: &Self, now: &Self) -> Result<(), String> {
        if now.kind != was.kind {
            if self.name != now.name || self.is_absorbed && !self.kind.takes_keyword() {
                return Err(format!("it takes no keyword `{}`", now.name));
            }
            self.kind = now.kind;
        }
        if now.new_default.is_some() && (self.default == was.default || self.default.is_none()) {
            self.value = now.value.clone().filter(|_| self.default.is_some());
            (self.default, self.new_default) = (now.default.clone(), now.new_default.clone());
        } else if now.value.is_some() {
            return Err(format!("its `{}` has another default", self.name));
        }
        self.annotation.clone_from(&now.annotation);
        Ok(())
    }
}

impl Signature {
    /// Adds a new parameter after `previous`, as `absorbed` if no written one has to follow it by position.
    fn insert(&mut self, parameter: &Parameter, previous: Option<&String>, absorbed: Option<Parameter>) {
        let group = parameter.kind.group();
        let after_previous = self.iter().position(|it| Some(&it.name) == previous).map_or(0, |it| it + 1);
        let start = self.iter().filter(|it| it.kind.group() < group).count();
        let end = self.iter().filter(|it| it.kind.group() <= group).count();
        let index = after_previous.clamp(start, end);
        let is_last = !parameter.kind.is_positional() || self.0[index..end].iter().all(|it| it.is_absorbed);
        let mut parameter =
            absorbed.filter(|it| it.kind == parameter.kind && is_last).unwrap_or(parameter.clone());
        if parameter.kind.is_positional() && self.0[..index].iter().any(|it| it.default.is_some()) {
            parameter.default = parameter.default.or(parameter.value.clone().map(Fallback::Literal));
        }
        if parameter.kind.is_positional()
            && self.0.get(index).is_some_and(|it| it.kind == Kind::PositionalOnly)
        {
            parameter.kind = Kind::PositionalOnly;
        }
        self.0.insert(index, parameter);
    }

    /// A required parameter that has come to follow a default can only be a keyword, like those after it.
    fn require_by_keyword(&mut self) {
        let optional =
            self.0.iter_mut().filter(|it| it.kind == Kind::Either).skip_while(|it| it.default.is_none());
        optional.skip_while(|it| it.default.is_some()).for_each(|it| it.kind = Kind::KeywordOnly);
        self.0.sort_by_key(|it| it.kind.group());
    }

    /// For a list that lacks the positional parameter of rank `gap`: those after it can only be keywords.
    /// That suits an overload. The error is the name of one that stands in the way.
    fn close_gap(
        &mut self,
        rank: impl Fn(&Parameter) -> Option<usize>,
        gap: Option<usize>,
        is_overload: bool,
    ) -> Result<(), String> {
        for parameter in self.0.iter_mut().filter(|it| it.kind.is_positional() && rank(it) > gap) {
            if !is_overload || parameter.kind == Kind::PositionalOnly {
                return Err(parameter.name.clone());
            }
            parameter.kind = Kind::KeywordOnly;
        }
        self.0.sort_by_key(|it| it.kind.group());
        Ok(())
    }
}

/// The kind of a new parameter that follows `previous`, where the next kept one is of kind `next`.
fn kind_between(previous: Option<&Parameter>, next: Option<Kind>, has_default: bool) -> Kind {
    let lacks_default = !has_default && previous.is_some_and(|it| it.default.is_some());
    match next {
        _ if previous.is_some_and(|it| it.kind >= Kind::Rest) => Kind::KeywordOnly,
        Some(Kind::PositionalOnly) => Kind::PositionalOnly,
        Some(Kind::KeywordOnly) if lacks_default => Kind::KeywordOnly,
        _ => Kind::Either,
    }
}

/// `parameter` as the `*args` and `**kwargs` of `own` take it.
fn absorbed(parameter: &Parameter, own: &Signature) -> Option<Parameter> {
    let by_position = parameter.kind.is_positional() && own.of_kind(Kind::Rest).is_some();
    let by_keyword = parameter.kind.takes_keyword() && own.of_kind(Kind::Keywords).is_some();
    let kind = match (by_position, by_keyword) {
        (true, true) => Kind::Either,
        (true, false) => Kind::PositionalOnly,
        (false, true) => Kind::KeywordOnly,
        (false, false) => return None,
    };
    Some(Parameter { kind, is_absorbed: true, ..parameter.clone() })
}
