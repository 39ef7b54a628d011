//! Makes the calls of a function follow its new signature.

use ruff_python_ast::{AnyNodeRef, Expr};

use super::arrangement::Arrangement;
use super::reshaping::Reshaping;
use super::site::Site;
use super::{Definition, Passed, Work, examples, supplier, unseen};
use crate::atoms::python::{Context, require_intact};
use crate::python::Module;
use crate::python::effects::{Effects, Handlers, expected_misses};
use crate::python::modules::Variable;
use crate::python::references::{self, Call, Calls};
use crate::python::signature::{Feed, Form, Kind, Parameter, Signature};
use crate::python::types::{Function, Value};
use crate::report::{Code, Grade, Refusal};
use crate::rewrite::python::{excerpt, refusal};
use crate::text::Ranged;

impl<'p> Work<'_, 'p> {
    /// `definitions` are those that the calls may reach; the first is the one that the plan names.
    pub(super) fn follow(
        &mut self,
        cx: &mut Context<'p>,
        definitions: &[Definition<'p>],
        found: &Calls<'p>,
    ) -> Result<(), Refusal> {
        for call in &found.calls {
            let callee = call.module.place(call.node.func.range());
            self.follow_call(cx, &self.definitions_at(cx, definitions, callee)?, call)?;
        }
        for example in &found.examples {
            let definitions = self.definitions_at(cx, definitions, example.place())?;
            if definitions[0]
                .change
                .added()
                .any(|new| new.value.as_deref() == Some(crate::atoms::change_signature::SUPPLIED))
            {
                cx.ask_unless_it_breaks(example.place(), "this example calls it with the old parameters")?;
                continue;
            }
            examples::follow(cx, self.edits, &definitions[0], example);
        }
        unseen::settle(cx, self, definitions, found)
    }

    fn follow_call(
        &mut self,
        cx: &mut Context<'p>,
        definitions: &[Definition<'p>],
        call: &Call<'p>,
    ) -> Result<(), Refusal> {
        let (module, reached) = (call.module, reachable(cx, definitions, call));
        let passes_receiver = !call.bound && reached[0].function.receiver().is_some();
        let site = Site::new(&call.node.arguments, module.tree().tokens(), passes_receiver);
        let callee = site
            .as_ref()
            .and_then(|site| reached.iter().find(|it| it.change.old.bind(&site.forms).is_some()));
        let is_plain = site.is_some();
        let (Some(site), Some(callee)) = (site, callee) else {
            // A call of unproved receiver that does not fit is a call of something else.
            if reached[0].change.is_compatible() || call.grade != Grade::Resolved && is_plain {
                return Ok(());
            }
            let reason = "these arguments do not fit the old signature, so they cannot be rearranged";
            return cx.ask_unless_it_breaks(module.place(call.name), reason);
        };
        let others: Vec<_> = reached.iter().map(|it| &it.change).collect();
        let forwarder = forwarder(module, &site);
        // In an override that passes its `*args` on, only the arguments that it spells out itself can move.
        let relay = definitions.iter().find(|it| Some(it.function) == forwarder && it.absorbs());
        let options = match relay {
            Some(relay) => {
                let supplies = |name: &str| relay.change.new.written().any(|it| it.name == name);
                let keeps_kind = |it: &Parameter| {
                    relay.change.new.get(&it.name).is_none_or(|own| {
                        own.kind >= it.kind || own.kind == Kind::PositionalOnly && it.kind == Kind::Either
                    })
                };
                let halves = callee.change.split(&site.forms, supplies);
                let halves =
                    halves.filter(|(_, rest)| rest.spares_calls() || rest.new.iter().all(keeps_kind));
                halves.map(|(own, _)| Arrangement::all(&site.forms, &own, &[])).unwrap_or_default()
            }
            None => Arrangement::all(&site.forms, &callee.change, &others),
        };
        let hidden = hidden_keyword(&site, &callee.change).filter(|_| relay.is_none());
        // A call that needs no edit needs no question either, whatever it may call.
        let is_spared = hidden.is_none() && options.first().is_some_and(|it| it.is_unchanged(&site.forms));
        if is_spared || !cx.decide(module.place(call.name), &call.grade) {
            return Ok(());
        }
        require_intact(module, call.node.range())?;
        if (options.is_empty() || hidden.is_some())
            && let Some(outer) = forwarder.filter(|&it| !definitions.iter().any(|other| other.function == it))
            && self.supplier.is_alike_everywhere()
            && self.follow_forwarder(cx, call, &site, callee, outer)?
        {
            return Ok(());
        }
        if let Some((unpacked, name)) = hidden {
            cx.ask_unless_it_breaks(module.place(unpacked), &format!("these keywords may include `{name}`"))?;
        }
        self.rewrite(cx, call, &site, callee, options)
    }

    /// Where `outer` only passes its `*args` and `**kwargs` on, its own callers make the change.
    fn follow_forwarder(
        &mut self,
        cx: &mut Context<'p>,
        call: &Call<'p>,
        site: &Site<'p>,
        callee: &Definition<'p>,
        outer: Function<'p>,
    ) -> Result<bool, Refusal> {
        let change = &callee.change;
        let variables: Vec<_> = site.unpacked().filter_map(|it| Variable::at(call.module, it)).collect();
        let own = Signature::of(outer);
        let is_only_forwarded = variables.iter().all(|variable| variable.occurrences().count() == 2)
            && variables.len() == own.iter().filter(|it| it.kind.is_variadic()).count();
        let halves = change.split(&site.forms, |_| false).filter(|_| is_only_forwarded);
        let Some((here, change)) = halves.and_then(|(here, rest)| Some((here, rest.behind(&own)?))) else {
            return Ok(false);
        };
        let found = references::calls(&cx.types, outer)?;
        if found.definitions != [outer] || self.forwarders.contains(&outer) {
            return Ok(false);
        }
        self.forwarders.push(outer);
        self.rewrite(cx, call, site, callee, Arrangement::all(&site.forms, &here, &[]))?;
        self.follow(cx, &[Definition { function: outer, change }], &found).map(|()| true)
    }

    /// Takes the first of `options` that keeps the order of the arguments' effects.
    fn rewrite(
        &mut self,
        cx: &Context<'p>,
        call: &Call<'p>,
        site: &Site<'p>,
        callee: &Definition<'p>,
        options: Vec<Arrangement>,
    ) -> Result<(), Refusal> {
        let (module, range) = (call.module, call.node.range());
        let Some(first) = options.first() else { return Err(unfit(module, call, site)) };
        let lenient = || Effects::expecting(&cx.types, expected_misses(&cx.types, module, range));
        let takes_what_goes = self.supplier.takes_what_goes();
        let evaluated = |option: &Arrangement| {
            if takes_what_goes { option.with_dropped(site.forms.len()) } else { option.clone() }
        };
        for index in evaluated(first).dropped(site.forms.len()) {
            let argument = site.node(index);
            let may_go = |effects: Effects<'_, 'p>| effects.of(module, argument).may_be_skipped();
            if !may_go(Effects::new(&cx.types)) && !may_go(lenient()) {
                refusal(
                    Code::RepeatedEffect,
                    module,
                    argument,
                    "may have an effect, which would be lost with its parameter; move it to a statement \
                     of its own first",
                )
                .unless_accepted()?;
            }
            self.dropped.push((module, argument.range()));
        }
        let handlers = Handlers::around(module, range);
        let clash = |effects: &Effects<'_, 'p>, option: &Arrangement| {
            let of = |index| effects.of(module, site.node(index));
            evaluated(option).swaps().find(|&(a, b)| effects.hazard(&of(a), &of(b), handlers).is_some())
        };
        let pick = |effects: Effects<'_, 'p>| options.iter().find(|it| clash(&effects, it).is_none());
        let chosen = pick(Effects::new(&cx.types)).or_else(|| pick(lenient()));
        if chosen.is_none() {
            let (a, b) = clash(&lenient(), first).unwrap_or_default();
            let message = format!(
                "{} would run before {}, and keywords cannot keep the order here; extract the first into a \
                 variable",
                excerpt(module, site.node(b)),
                excerpt(module, site.node(a))
            );
            Refusal::new(Code::EvaluationOrder, message).at(module.place(site.node(a))).unless_accepted()?;
        }
        let chosen = chosen.unwrap_or(first);
        if !chosen.is_unchanged(&site.forms) {
            let chosen = self.spelled(cx, chosen.clone(), module, range)?;
            let mut list = site.relisted(module, &chosen);
            if !self.supplier.is_alike_everywhere() {
                let passed = Passed::of(call, site, callee).ok_or_else(|| unfit(module, call, site))?;
                supplier::fill(&mut list.new, self.supplier.argument(cx, self.importer, &passed)?);
            }
            self.edits.relist(list);
        }
        Ok(())
    }
}

/// The definitions that `call` may run, those that its receiver's type names first. Never empty.
fn reachable<'d, 'p>(
    cx: &Context<'p>,
    definitions: &'d [Definition<'p>],
    call: &Call<'p>,
) -> Vec<&'d Definition<'p>> {
    let callee = cx.types.of(call.module, &call.node.func);
    let functions = callee.values().iter().filter_map(|value| match value {
        Value::Function(function, _) => Some(*function),
        _ => None,
    });
    let named: Vec<_> = functions.collect();
    let is_named = |it: &Definition<'p>| named.iter().any(|named| named.variable() == it.function.variable());
    let (mut reached, others): (Vec<_>, Vec<_>) = definitions.iter().partition(|it| is_named(it));
    let is_open = reached.is_empty() || !callee.is_known();
    let may_stand_in = |it: &&Definition<'p>| {
        let owners = named.iter().filter_map(|it| it.owner());
        let is_above =
            |class| owners.clone().all(|owner| owner != class && cx.types.hierarchy(owner).includes(class));
        is_open || it.function.owner().is_none_or(|class| !is_above(class))
    };
    reached.extend(others.into_iter().filter(may_stand_in));
    reached
}

/// The function whose own `*args` and `**kwargs` are all that the call unpacks.
fn forwarder<'p>(module: &'p Module, site: &Site<'p>) -> Option<Function<'p>> {
    let owner = |value: &Expr| {
        let binding = Variable::at(module, value.as_name_expr()?)?.bindings().next()?;
        Function::around(module, binding.range).filter(|function| {
            let parameters = &function.node.parameters;
            parameters.vararg.iter().chain(&parameters.kwarg).any(|it| it.name.range == binding.range)
        })
    };
    let first = owner(site.unpacked().next()?)?;
    let ends_with_star =
        site.forms.iter().skip_while(|it| **it != Form::Starred).all(|it| *it != Form::Positional);
    (ends_with_star && site.unpacked().all(|it| owner(it) == Some(first))).then_some(first)
}

/// A `**` argument, and a parameter that comes or goes and that it may hold a key for.
fn hidden_keyword<'a, 'c>(site: &Site<'a>, change: &'c Reshaping) -> Option<(AnyNodeRef<'a>, &'c str)> {
    let feeds = change.old.bind(&site.forms)?;
    let unpacked = feeds.iter().position(|it| *it == Feed::Open)?;
    let removed = change.removed().filter(|it| {
        it.kind == Kind::Keywords || it.kind.takes_keyword() && !feeds.contains(&Feed::Parameter(&it.name))
    });
    let added =
        change.added().filter(|it| it.kind.takes_keyword() && change.old.of_kind(Kind::Keywords).is_some());
    Some((site.node(unpacked), &removed.chain(added).next()?.name))
}

fn unfit(module: &Module, call: &Call<'_>, site: &Site<'_>) -> Refusal {
    let first = |form: Form| site.forms.iter().position(|it| *it == form);
    match first(Form::Starred).or(first(Form::Unpacked)) {
        Some(star) => refusal(
            Code::NotApplicable,
            module,
            site.node(star),
            "hides which value goes to which parameter; pass the values one by one first",
        ),
        None => refusal(
            Code::NotApplicable,
            module,
            call.node,
            "cannot pass the same values to the new signature, in every function that it may reach; \
                 make its arguments explicit, and the overrides alike, first",
        ),
    }
}
