//! Who finds a definition without naming it: Python, test runners, libraries and lookups by any string.

use super::Dead;
use crate::atoms::python::Context;
use crate::python::frameworks::{Aspect, ClassVariable, files};
use crate::python::glance::Glance;
use crate::python::libraries::Observer;
use crate::python::references::{self, Family, Subject};
use crate::python::syntax::{names, nodes};
use crate::python::types::{Class, Function, SourceClass, Types};
use crate::python::{conventions, pytest};
use crate::report::{Code, Place, Refusal};
use crate::text::{Ranged, word_ranges};

pub(super) fn require_unknown_to_tools<'p>(cx: &Context<'p>, dead: &Dead<'_, 'p>) -> Result<(), Refusal> {
    let (types, module, name) = (&cx.types, dead.module, dead.spelled());
    let keep = |code, reason: &str| dead.kept(code, module.place(dead.name), reason).unless_accepted();
    let owner = if let Subject::Member { class, .. } = dead.subject { Some(*class) } else { None };
    let is_enum_hook =
        name.starts_with('_') && name.ends_with('_') && owner.is_some_and(|it| types.hierarchy(it).is_enum());
    if names::is_dunder(name) || is_enum_hook {
        keep(Code::NameIsBehavior, "Python itself looks for this name")?;
    } else if is_test(types, dead, owner) {
        keep(Code::NameIsBehavior, "a test runner finds it")?;
    } else if dead.is_global() && files::is_looked_for(cx.program, module.path(), name) {
        keep(Code::NameIsBehavior, "a tool looks for this name in this file")?;
    }
    let Some(owner) = owner else { return Ok(()) };
    let family = Family::of(types, owner, dead.subject.name())?;
    if let Some(library) =
        family.library_definers.first().copied().or_else(|| conventions::any_dispatcher(types, owner, name))
    {
        return keep(Code::LibrarySymbol, &format!("the library of `{}` may call it", library.name()));
    }
    match family
        .functions()
        .filter(|it| !it.module.is_stub())
        .find_map(|it| Some((it, obligation(types, owner, it)?)))
    {
        Some((other, reason)) => {
            Err(dead.kept(Code::StillUsed, other.module.place(&other.node.name), reason))
        }
        None => Ok(()),
    }
}

pub(super) fn ask_about_unseen_users<'p>(cx: &mut Context<'p>, dead: &Dead<'_, 'p>) -> Result<(), Refusal> {
    let is_member = matches!(dead.subject, Subject::Member { .. });
    let generated = references::generated_calls(cx.program, dead.spelled(), is_member).into_iter();
    let mut doubts: Vec<_> = generated
        .map(|(module, range)| (module.place(range), "this string may be run as code".to_owned()))
        .collect();
    if let Subject::Member { class, .. } = dead.subject {
        doubts.extend(readers_of_members(&cx.types, *class, dead));
    }
    for class in classes(dead) {
        let ancestors: Vec<_> = cx.types.hierarchy(class).sources().skip(1).collect();
        for (module, range, receiver) in references::subclass_listings(&cx.types) {
            if references::lists_any(&receiver, &ancestors) {
                return Err(dead.kept(Code::StillUsed, module.place(range), "it is among these subclasses"));
            } else if !receiver.is_known() && !ancestors.is_empty() {
                doubts.push((module.place(range), "it may be among these subclasses".to_owned()));
            }
        }
    }
    doubts.retain(|(place, _)| {
        place.source.path != *dead.module.path() || !dead.holds(dead.module, place.range)
    });
    doubts.into_iter().try_for_each(|(place, reason)| dead.ask(cx, place, &reason))
}

fn classes<'p>(dead: &Dead<'_, 'p>) -> Vec<SourceClass<'p>> {
    dead.definitions.iter().filter_map(|it| SourceClass::of_node(dead.module, it.stmt_class_def()?)).collect()
}

fn is_test<'p>(types: &Types<'p>, dead: &Dead<'_, 'p>, owner: Option<SourceClass<'p>>) -> bool {
    let name = dead.spelled();
    let is_collected = |class: &SourceClass<'p>| {
        pytest::is_discovered(class.module, class.name())
            || types.hierarchy(*class).order.iter().any(|it| it.name() == "TestCase")
    };
    match owner {
        Some(owner) => [owner].iter().chain(types.subclasses(owner).iter()).any(|class| {
            is_collected(class)
                && (pytest::is_discovered(class.module, name) || matches!(name, "setup" | "teardown"))
        }),
        None => {
            dead.is_global()
                && (pytest::is_discovered(dead.module, name)
                    || name.starts_with("pytest_")
                    || classes(dead).iter().any(is_collected))
        }
    }
}

/// Why `other`, a definition of the same member, needs the one in `owner`.
fn obligation<'p>(types: &Types<'p>, owner: SourceClass<'p>, other: Function<'p>) -> Option<&'static str> {
    let class = other.owner().filter(|&it| it != owner)?;
    let has = |names| nodes::has_decorator(&other.node.decorator_list, names);
    if types.hierarchy(class).includes(owner) {
        let is_only_base = types.definers(class, other.name()).len() == 2;
        (is_only_base && has(&["override"])).then_some("this is declared to override it")
    } else if has(&["abstractmethod", "abstractproperty", "abstractclassmethod", "abstractstaticmethod"]) {
        Some("it implements this abstract method")
    } else {
        types.hierarchy(class).is_protocol().then_some("it makes its class fit this protocol")
    }
}

/// Bases, decorators and metaclasses that may pick the member up from its class.
fn readers_of_members<'p>(
    types: &Types<'p>,
    owner: SourceClass<'p>,
    dead: &Dead<'_, 'p>,
) -> Vec<(Place, String)> {
    let (name, mut doubts) = (dead.spelled(), Vec::new());
    if names::is_class_private(name) {
        return doubts;
    }
    for &class in [owner].iter().chain(types.subclasses(owner).iter()) {
        let hidden = types.hierarchy(class).hidden_base;
        doubts.extend(hidden.map(|(module, base)| {
            (module.place(base), format!("this base cannot be read, and may use `{name}`"))
        }));
        let observer =
            ClassVariable::own(owner, name).and_then(|_| Observer::of_class(types, class, Aspect::Field));
        doubts.extend(observer.map(|observer| (observer.place(), observer.reason(&format!("its `{name}`")))));
        let hooks = types.hooks(class).into_iter().filter(|it| it.lists_methods() || it.uses(&[name]));
        let in_project = |place: Place| {
            if place.source.path.is_in_project() { place } else { class.module.place(&class.node.name) }
        };
        doubts.extend(
            hooks.map(|it| (in_project(it.place), format!("this may pick `{name}` out of the class"))),
        );
    }
    let spells = |base: &SourceClass<'p>| {
        let text = base.module.text(base.node.range());
        word_ranges(text, name).any(|hit| Glance::at(text, hit).may_follow(&[".", "\"", "'"]))
    };
    let base =
        conventions::library_relatives(types, owner).into_iter().filter_map(Class::source).find(spells);
    doubts.extend(base.map(|it| {
        (owner.module.place(&owner.node.name), format!("its base `{}` may use `{name}`", it.name()))
    }));
    doubts.dedup_by(|a, b| a.0.range == b.0.range && a.0.source.path == b.0.source.path);
    doubts
}
