//! What each class finds under a member's name, before and after the move, and who could tell the difference.

use ruff_python_ast::AnyNodeRef;

use super::{Member, Move};
use crate::atoms::python::Context;
use crate::atoms::remove_dead_code;
use crate::python::class_observers::MovedMembers;
use crate::python::references;
use crate::python::references::{Form, Reach, Reference, Subject};
use crate::python::syntax::nodes;
use crate::python::types::{Class, Function, SourceClass, Types, Value};
use crate::report::{Code, Refusal};
use crate::rewrite::python::{members, refusal};
use crate::text::Ranged;

pub(super) fn require_same<'p>(
    cx: &mut Context<'p>,
    moving: &Move<'p>,
    copies: &[(SourceClass<'p>, Member<'p>)],
    is_up: bool,
) -> Result<(), Refusal> {
    let (types, &Move { source, target, .. }) = (cx.types.clone(), moving);
    let top = if is_up { target } else { source };
    let classes: Vec<_> = types.subclasses(top).iter().copied().chain([top]).collect();
    if let Some(twin) = [source, target].iter().find_map(|class| cx.program.twin(class.module)) {
        cx.warn(format!("{} still shows the members where they were", twin.path()));
    }
    for member in &moving.members {
        let (name, first) = (member.name, member.statements[0]);
        let loses = |class: Class<'p>| {
            class == source.into()
                || copies.iter().any(|(own, copy)| copy.name == name && class == (*own).into())
        };
        if name.starts_with(&format!("_{}__", source.name().trim_start_matches('_')))
            || matches!(name, "__init_subclass__" | "__slots__" | "__eq__" | "__hash__")
        {
            return Err(refusal(
                Code::NameIsBehavior,
                source.module,
                first,
                "means something else in another class; keep it",
            ));
        } else if types.defines(target.into(), name) {
            return Err(members::taken(name, Some(target.module.place(&target.node.name))));
        } else if types.hierarchy(target).is_protocol() || types.hierarchy(source).is_protocol() {
            return Err(refusal(
                Code::NotApplicable,
                source.module,
                first,
                "would change what fits a protocol; keep it",
            ));
        } else if !member.is_method() {
            [source, target]
                .iter()
                .try_for_each(|&class| members::require_plain_attribute(&types, class, name))?;
        }
        let mut is_noticed = false;
        for &class in &classes {
            let before: Vec<_> = types
                .definers(class, name)
                .into_iter()
                .map(|definer| if loses(definer) { target.into() } else { definer })
                .collect();
            let keeps =
                |other: &Class<'p>| *other == target.into() || !loses(*other) && types.defines(*other, name);
            let after: Vec<_> = types.hierarchy(class).order.iter().copied().filter(keeps).collect();
            // One that only gains or loses the last of its definitions runs that one only through `super()`.
            let (short, long) = if is_up { (&before, &after) } else { (&after, &before) };
            if !long.starts_with(short)
                || long.len() > short.len() + 1
                || long.len() > short.len() && long.last() != Some(&target.into())
            {
                let message = format!(
                    "`{}` would find another `{name}` than it does now; keep the member where it is",
                    class.name()
                );
                return Err(Refusal::new(Code::NameCapture, message)
                    .at(source.module.place(first))
                    .related(class.module.place(&class.node.name), "this class"));
            }
            let is_assigned =
                |definer: &Class<'p>| definer.source().is_some_and(|own| own.member_variable(name).is_none());
            if long.len() > short.len() && short.iter().any(is_assigned) && !member.is_plain() {
                let message = format!(
                    "`{}` sets an attribute `{name}`, which the moved member would intercept; rename one of the two first",
                    class.name()
                );
                return Err(
                    Refusal::new(Code::NameCollision, message).at(class.module.place(&class.node.name))
                );
            }
            if short.is_empty() && !long.is_empty() {
                if is_up && member.statements.iter().any(|own| nodes::names_any(*own, &["abstractmethod"])) {
                    cx.ask_unless_it_breaks(
                        class.module.place(&class.node.name),
                        &format!("this class would become abstract, as it lacks `{name}`"),
                    )?;
                }
                is_noticed = true;
                if let Some((module, base)) = types.hierarchy(class).hidden_base {
                    cx.ask_unless_it_breaks(
                        module.place(base),
                        &format!("this base cannot be read, and may have or look for `{name}`"),
                    )?;
                }
                is_up.then(|| members::require_unnoticed(&types, class, name)).transpose()?;
            }
        }
        require_same_super(&types, moving, member, &classes)?;
        let subject = Subject::Member { class: source, name: name.to_owned() };
        if !is_up {
            remove_dead_code::python::require_only_named_uses(cx, &subject)?;
        }
        if is_noticed || !is_up {
            settle_uses(cx, moving, &subject, is_up)?;
        }
    }
    let methods: Vec<_> = moving
        .members
        .iter()
        .flat_map(|member| &member.statements)
        .filter_map(|statement| statement.as_function_def_stmt())
        .collect();
    let names = moving.members.iter().map(|member| member.name).collect();
    MovedMembers { types: &types, class: source, methods: &methods, names }.require_unobserved()?;
    for hook in types.hooks(target).into_iter().filter(|hook| !hook.is_described && hook.lists_methods()) {
        cx.ask_unless_it_breaks(
            hook.place,
            "this goes through the members of the class, and would see the new ones",
        )?;
    }
    Ok(())
}

/// `super()` starts after the class in which it is written.
fn require_same_super<'p>(
    types: &Types<'p>,
    moving: &Move<'p>,
    member: &Member<'p>,
    classes: &[SourceClass<'p>],
) -> Result<(), Refusal> {
    let (module, mut tie) = (moving.source.module, None);
    let next = |class: SourceClass<'p>, after: SourceClass<'p>, name: &str| {
        let order = &types.hierarchy(class).order;
        let start = order.iter().position(|other| *other == after.into())?;
        Some(
            order[start + 1..]
                .iter()
                .copied()
                .find(|other| *other != moving.source.into() && types.defines(*other, name)),
        )
    };
    for &statement in &member.statements {
        nodes::walk(statement, &mut |node| match node {
            AnyNodeRef::ExprAttribute(read) if nodes::is_bare_call(&read.value, "super") => {
                let differs = |&class: &SourceClass<'p>| {
                    next(class, moving.source, &read.attr)
                        .zip(next(class, moving.target, &read.attr))
                        .is_some_and(|(before, after)| before != after)
                };
                let is_skipped = read.attr.as_str() != member.name
                    && types.defines(moving.source.into(), &read.attr)
                    && !types.hierarchy(moving.source).includes(moving.target);
                tie = tie.or((is_skipped || classes.iter().any(differs)).then_some(read.range));
                false
            }
            AnyNodeRef::ExprName(name) if matches!(name.id.as_str(), "super" | "__class__") => {
                tie = tie.or(Some(name.range));
                false
            }
            _ => true,
        });
    }
    tie.map_or(Ok(()), |tie| {
        Err(refusal(
            Code::NameCapture,
            module,
            tie,
            "would start from another class; name the class that is meant first",
        ))
    })
}

/// After a move up, more objects answer a lookup by name. After a move down, fewer have the member at all.
fn settle_uses<'p>(
    cx: &mut Context<'p>,
    moving: &Move<'p>,
    subject: &Subject<'p>,
    is_up: bool,
) -> Result<(), Refusal> {
    let (types, name) = (cx.types.clone(), subject.name());
    let found = references::find(&types, subject, Reach::SameName)?;
    let is_moved = |site: &Reference<'p>| {
        site.module == moving.source.module
            && moving
                .members
                .iter()
                .flat_map(|member| &member.statements)
                .any(|own| own.range().contains_range(site.range))
    };
    for site in &found.sites {
        let path = site.module.tree().path_to(site.range);
        let read = path
            .last()
            .and_then(|node| node.expr_attribute())
            .filter(|read| site.form == Form::Attribute && read.ctx.is_load());
        let is_probed = || {
            path.iter().filter_map(|node| node.stmt_try()).flat_map(|guard| &guard.handlers).any(|handler| {
                nodes::names_any(handler.as_except_handler().map_or(path[0], Into::into), &["AttributeError"])
            })
        };
        let is_by_name = matches!(site.form, Form::String | Form::Indirect);
        let Some(read) = read.filter(|_| !is_up) else {
            if is_by_name || read.is_some() && is_probed() {
                cx.ask_unless_it_breaks(
                    site.place(),
                    &format!(
                        "this may look for `{name}` on an object that would {}",
                        if is_up { "now have it" } else { "lose it" }
                    ),
                )?;
            }
            continue;
        };
        let is_own = Function::around(site.module, site.range)
            .and_then(Function::receiver)
            .is_some_and(|first| first.name.as_str() == site.module.text(&*read.value));
        let receiver = types.of(site.module, &read.value);
        let loses = |value: &Value<'p>| match value {
            Value::Super(class) => {
                *class == moving.target || !types.hierarchy(*class).includes(moving.target)
            }
            _ => value.class().is_some_and(|class| {
                types.definers(class, name).first() == Some(&moving.source.into())
                    && !types.hierarchy(class).includes(moving.target)
            }),
        };
        if is_moved(site) && is_own {
            continue;
        } else if receiver.values().iter().any(loses) {
            let problem = format!(
                "may be read from an object that is no `{}`; change that use first",
                moving.target.name()
            );
            return Err(refusal(Code::StillUsed, site.module, read, problem));
        } else if !receiver.is_known() {
            cx.ask_unless_it_breaks(
                site.place(),
                &format!("this may be an object that would lose `{name}`"),
            )?;
        }
    }
    found.obstacles().into_iter().try_for_each(|(place, reason)| cx.ask_unless_it_breaks(place, &reason))
}
