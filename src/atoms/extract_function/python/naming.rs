//! Whether the new function's name is free, and means nothing special, at its home.

use ruff_python_ast::AnyNodeRef;
use ruff_python_ast::token::TokenKind;

use super::home::Home;
use super::selected::Selected;
use crate::python::modules::Meaning;
use crate::python::scopes::ScopeId;
use crate::python::syntax::{names, nodes};
use crate::python::types::{Class, SourceClass, Types};
use crate::python::{Module, pytest};
use crate::report::{Code, Place, Refusal};
use crate::text::{Ranged, TextRange, is_word_char, word_ranges};

/// Classes of the standard library that call the methods whose names start in a certain way.
const DISPATCHERS: [(&str, &str); 6] = [
    ("TestCase", "test"),
    ("NodeVisitor", "visit_"),
    ("Cmd", "do_"),
    ("Cmd", "help_"),
    ("Cmd", "complete_"),
    ("BaseHTTPRequestHandler", "do_"),
];

pub(super) fn require_free<'p>(
    types: &Types<'p>,
    selected: &Selected<'p>,
    home: &Home<'p>,
    name: &str,
) -> Result<(), Refusal> {
    let (module, name) = (selected.module, &*names::normalized(name));
    let is_collected =
        home.scope == ScopeId::MODULE || home.method.is_some_and(|it| it.class.name().starts_with("Test"));
    if is_collected && pytest::is_discovered(module, name) {
        let message = format!("a test runner would call `{name}` because of its name; choose another");
        return Err(Refusal::new(Code::NameIsBehavior, message).at(module.place(selected.range)));
    }
    match home.method {
        Some(method) => require_free_member(types, method.class, name),
        None => require_free_variable(types, selected, home.scope, name),
    }
}

fn require_free_variable<'p>(
    types: &Types<'p>,
    selected: &Selected<'p>,
    home: ScopeId,
    name: &str,
) -> Result<(), Refusal> {
    let (module, scopes) = (selected.module, &selected.module.scopes);
    if scopes.mangled(&module.source, selected.scope, name) != scopes.mangled(&module.source, home, name) {
        let message =
            format!("the class would mangle `{name}` in the call; choose a name with fewer underscores");
        return Err(Refusal::new(Code::InvalidName, message).at(module.place(selected.range)));
    }
    let in_sight =
        [selected.scope, home].into_iter().find_map(|scope| scopes.lookup(&module.source, scope, name));
    if let Some(symbol) = in_sight {
        let mut occurrences = scopes.bindings(symbol).chain(scopes.occurrences_of(symbol));
        return Err(taken(name, occurrences.next().map(|it| module.place(it))));
    }
    let is_star_imported = home == ScopeId::MODULE
        && !matches!(
            types.program.unbound_name(module, name),
            Meaning::Unbound | Meaning::Standard { .. } | Meaning::Unknown(_)
        );
    if is_star_imported { Err(taken(name, None)) } else { Ok(()) }
}

fn require_free_member<'p>(types: &Types<'p>, class: SourceClass<'p>, name: &str) -> Result<(), Refusal> {
    let member = &*names::mangled(name, Some(class.name()));
    let mut family: Vec<Class<'p>> = Vec::new();
    for heir in std::iter::once(class).chain(types.subclasses(class).iter().copied()) {
        let new: Vec<_> =
            types.hierarchy(heir).order.iter().copied().filter(|it| !family.contains(it)).collect();
        family.extend(new);
    }
    if let Some(owner) = family.iter().find(|&&it| types.defines(it, member)) {
        let message = format!("`{}` already has a member `{name}`; choose another name", owner.name());
        let place = owner.source().unwrap_or(class);
        return Err(Refusal::new(Code::NameCollision, message).at(place.module.place(&place.node.name)));
    }
    if let Some(place) = lookup_of(types, class, &family, member) {
        return Err(taken(name, Some(place)));
    }
    let standard = DISPATCHERS
        .iter()
        .any(|(base, prefix)| name.starts_with(prefix) && family.iter().any(|it| it.name() == *base));
    let computed = family.iter().filter_map(|it| prefix_of(it.source()?, name)).next();
    if standard || computed.is_some() {
        let message = format!(
            "the class finds methods by the start of their names, and would call `{name}`; choose another name"
        );
        return Err(Refusal::new(Code::NameIsBehavior, message)
            .at(computed.unwrap_or(class.module.place(&class.node.name))));
    }
    Ok(())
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
        receiver.values().iter().filter_map(|it| it.class()).any(is_kin) || is_probe && !receiver.is_known()
    };
    let modules = types
        .program
        .modules_where(&[name], |text, hit| text[..hit.start().to_usize()].ends_with(['.', '"', '\'']));
    modules.into_iter().find_map(|module| {
        word_ranges(module.source.text(), name)
            .find(|&word| asks(module, word))
            .map(|word| module.place(word))
    })
}

/// A string such as `"visit_"` or `f"visit_{kind}"` that starts `name`, in a class that computes names.
fn prefix_of(class: SourceClass<'_>, name: &str) -> Option<Place> {
    let module = class.module;
    if !module.text(class.node).contains("attr(") {
        return None;
    }
    let tokens = module.tree().tokens().in_range(class.node.range).iter();
    let mut strings = tokens.filter(|it| matches!(it.kind(), TokenKind::String | TokenKind::FStringMiddle));
    let found = strings.find(|string| {
        let text = module.text(string).trim_matches(['"', '\'']);
        let prefix = text.split(['%', '{']).next().unwrap_or(text);
        prefix.ends_with('_')
            && prefix.chars().all(is_word_char)
            && prefix.contains(char::is_alphabetic)
            && name.starts_with(prefix)
    });
    found.map(|it| module.place(it.range()))
}

fn taken(name: &str, place: Option<Place>) -> Refusal {
    let refusal =
        Refusal::new(Code::NameCollision, format!("`{name}` is already in use; choose another name"));
    place.into_iter().fold(refusal, |refusal, place| refusal.related(place, "it is used here"))
}
