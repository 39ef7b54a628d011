//! Whether a class can be given a member of some name without changing what other code finds.

use ruff_python_ast::AnyNodeRef;
use ruff_python_ast::token::TokenKind;

use crate::libraries::python::Model;
use crate::python::frameworks::{Lineage, django};
use crate::python::glance::Glance;
use crate::python::syntax::{names, nodes};
use crate::python::types::{Class, SourceClass, Types};
use crate::python::{Module, conventions, stdlib};
use crate::report::{Code, Place, Refusal};
use crate::text::{Ranged, TextRange, fits, is_word_char, mentions, word_ranges};

/// Refuses a name that the class, an ancestor, a subclass or code outside them already uses for it.
pub(crate) fn require_free<'p>(types: &Types<'p>, class: SourceClass<'p>, name: &str) -> Result<(), Refusal> {
    let (member, family) = (&*names::mangled(name, Some(class.name())), relatives(types, class));
    if let Some(owner) = family.iter().find(|&&relative| types.defines(relative, member)) {
        let message = format!("`{}` already has a member `{name}`; choose another name", owner.name());
        let owner = owner.source().unwrap_or(class);
        let defined = types.definitions(owner, member).first().and_then(|definition| definition.range());
        let place = owner.module.place(defined.unwrap_or(owner.node.name.range));
        return Err(Refusal::new(Code::NameCollision, message).at(place));
    }
    lookup_of(types, class, &family, member).map_or(Ok(()), |place| Err(taken(name, Some(place))))
}

/// Refuses a name whose form would make the class call the member.
pub(crate) fn require_unnoticed<'p>(
    types: &Types<'p>,
    class: SourceClass<'p>,
    name: &str,
) -> Result<(), Refusal> {
    let family = relatives(types, class);
    let is_standard = family.iter().any(|&relative| conventions::dispatcher(types, relative, name).is_some());
    let is_sought =
        family.iter().filter_map(|relative| relative.in_project()).any(|own| is_sought(types, own, name));
    let computed = family.iter().find_map(|relative| prefix_of(types, relative.source()?, name));
    if !is_standard && !is_sought && computed.is_none() {
        return Ok(());
    }
    let message = format!(
        "the class finds methods by the form of their names, and would call `{name}`; choose another name"
    );
    let place = computed.unwrap_or_else(|| class.module.place(&class.node.name));
    Refusal::new(Code::NameIsBehavior, message).at(place).unless_accepted()
}

/// Whether a framework looks for a member of this name. `clean_x` and its like count only beside an `x`.
fn is_sought<'p>(types: &Types<'p>, class: SourceClass<'p>, name: &str) -> bool {
    let has_field = |pattern: &str| {
        let field =
            pattern.split_once('*').and_then(|(start, end)| name.strip_prefix(start)?.strip_suffix(end));
        let owners = [Some(class), django::served_model(types, class)].into_iter().flatten();
        field.is_some_and(|field| owners.into_iter().any(|owner| !types.definers(owner, field).is_empty()))
    };
    let seeks = |model: &Model| {
        let mut fitting = model.members.iter().filter(|pattern| fits(pattern, name));
        fitting.any(|pattern| !model.companions.contains(pattern) || has_field(pattern))
    };
    Lineage::of(types, class).find(seeks).is_some()
}

/// Refuses to add or drop an attribute where a base, a decorator or a hook makes more of it, as of a field.
pub(crate) fn require_plain_attribute<'p>(
    types: &Types<'p>,
    class: SourceClass<'p>,
    name: &str,
) -> Result<(), Refusal> {
    let is_special = |relative: Class<'p>| match relative.source() {
        Some(own) => {
            !own.module.path().is_in_project()
                || !own.node.decorator_list.is_empty()
                || types.is_declarative(own)
                || types.hierarchy(own).hidden_base.is_some()
                || ["__setattr__", "__getattr__", "__getattribute__", "__init_subclass__"]
                    .iter()
                    .any(|hook| own.member_variable(hook).is_some())
        }
        None => !matches!(relative.name(), "object" | "ABC" | "Generic" | "Exception" | "BaseException"),
    };
    if !relatives(types, class).into_iter().any(is_special) {
        return Ok(());
    }
    let message = format!(
        "a base, a decorator or a hook of `{}` may act on `{name}`; leave its attributes as they are",
        class.name()
    );
    Refusal::new(Code::NameIsBehavior, message).at(class.module.place(&class.node.name)).unless_accepted()
}

/// The class, its subclasses, and the ancestors of each.
fn relatives<'p>(types: &Types<'p>, class: SourceClass<'p>) -> Vec<Class<'p>> {
    let (mut family, mut seen) = (Vec::new(), rustc_hash::FxHashSet::default());
    for subclass in std::iter::once(class).chain(types.subclasses(class).iter().copied()) {
        family.extend(types.hierarchy(subclass).order.iter().filter(|&&relative| seen.insert(relative)));
    }
    family
}

/// Code that already sets, or asks for, the attribute `name` of what may be an instance of `class`.
fn lookup_of<'p>(
    types: &Types<'p>,
    class: SourceClass<'p>,
    family: &[Class<'p>],
    name: &str,
) -> Option<Place> {
    let asks = |module: &'p Module, word: TextRange| {
        let (receiver, is_probe) = match module.tree().path_to(word)[..] {
            [.., AnyNodeRef::ExprAttribute(it)] => (&*it.value, false),
            [.., AnyNodeRef::ExprCall(call), _, _, AnyNodeRef::StringLiteral(string)]
                if &*string.value == name
                    && matches!(nodes::last_name(&call.func), Some("hasattr" | "getattr" | "setattr")) =>
            {
                let Some(first) = call.arguments.args.first() else { return false };
                (first, true)
            }
            _ => return false,
        };
        let receiver = types.of(module, receiver);
        let is_kin = |it: Class<'p>| family.contains(&it) && it.source().is_some() || it == class.into();
        receiver.values().iter().filter_map(|value| value.class()).any(is_kin)
            || is_probe && !receiver.is_known()
    };
    let modules = types
        .program
        .modules_passing(&[name], |text, hit| Glance::at(text, hit).may_follow(&[".", "\"", "'"]));
    modules.into_iter().find_map(|module| {
        word_ranges(module.source.text(), name)
            .find(|&word| asks(module, word))
            .map(|word| module.place(word))
    })
}

/// A string such as `"visit_"` or `f"visit_{kind}"` that starts `name`, in a class that computes names.
fn prefix_of(types: &Types<'_>, class: SourceClass<'_>, name: &str) -> Option<Place> {
    let module = class.module;
    if !["getattr", "hasattr", "setattr", "__getattribute__"]
        .iter()
        .any(|it| mentions(module.text(class.node), it))
    {
        return None;
    }
    let tokens = module.tree().tokens().in_range(class.node.range).iter();
    let mut strings =
        tokens.filter(|token| matches!(token.kind(), TokenKind::String | TokenKind::FStringMiddle));
    let found = strings.find(|string| {
        let text = module.text(string).trim_matches(['"', '\'']);
        let prefix = text.split(['%', '{']).next().unwrap_or(text);
        let names_no_class = |rest: &str| {
            let capitalised: String =
                rest.chars().take(1).flat_map(char::to_uppercase).chain(rest.chars().skip(1)).collect();
            let is_defined = |text: &str, hit: TextRange| Glance::at(text, hit).may_follow(&["class"]);
            let statement =
                module.tree().path_to(string.range()).into_iter().rfind(|node| node.is_statement());
            statement.is_some_and(|it| mentions(module.text(it), "__name__"))
                && !stdlib::is_builtin(rest)
                && types.program.files_where(&[rest, &capitalised], is_defined).is_empty()
        };
        prefix.ends_with('_')
            && prefix.chars().all(is_word_char)
            && prefix.contains(char::is_alphabetic)
            && name.strip_prefix(prefix).is_some_and(|rest| !names_no_class(rest))
    });
    found.map(|it| module.place(it.range()))
}

pub(crate) fn taken(name: &str, place: Option<Place>) -> Refusal {
    let refusal =
        Refusal::new(Code::NameCollision, format!("`{name}` is already in use; choose another name"));
    place.into_iter().fold(refusal, |refusal, place| refusal.related(place, "it is used here"))
}
