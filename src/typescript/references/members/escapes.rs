//! Code that goes by the names of an object's members: printing, serialising, listing and comparing.

use oxc_ast::AstKind;

use super::contents::is_stored;
use super::graph::{Graph, Mark};
use super::host::{host_callee, host_name};
use super::listings::{only_indexes, parameter_of};
use super::proxies::PROXY_MAKERS;
use super::{Doubt, Risk};
use crate::typescript::effects::callees;
use crate::typescript::syntax::Node;
use crate::typescript::types::{Invocation, Type, Types, prototypes};

const MATCHERS: [&str; 6] =
    ["toEqual", "toStrictEqual", "toMatchObject", "toBe", "toContainEqual", "toMatchTypeOf"];
const ASSERTIONS: [&str; 4] = ["deepEqual", "deepStrictEqual", "notDeepEqual", "notDeepStrictEqual"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exposure {
    /// The keys of the object and of all that it holds become text.
    Serialised,
    /// Functions are shown too.
    Printed,
    /// The object's own keys become values.
    Listed,
}

impl<'p> Graph<'_, 'p> {
    /// Whether the call is one whose treatment of its arguments is known better than its types tell.
    pub(super) fn visit_known_call(&mut self, call: Node<'p>) -> bool {
        let (types, arguments) = (self.types, call.arguments());
        let (Some(callee), Some(&first)) = (call.callee(), arguments.first()) else {
            return self.visit_snapshot(call);
        };
        arguments.iter().for_each(|&it| self.visit_callback(it));
        let (name, path) = (callee.last_name().unwrap_or_default(), host_name(types, callee));
        let (model, others) = match (expectation(types, call), path.as_str()) {
            (Some(actual), _) if MATCHERS.contains(&name) => (actual, &arguments[..]),
            (Some(_), _) => return self.visit_snapshot(call) || !name.contains("CalledWith"),
            _ if ASSERTIONS.contains(&name) => (first, &arguments[1..]),
            (_, "Object.assign") => {
                arguments[1..].iter().for_each(|&it| self.follow_if_hidden(it, types.argument_type(first)));
                (first, &arguments[1..])
            }
            _ if let Some(exposure) = exposure_named(&path, callee) => {
                let shown = if exposure == Exposure::Printed { &arguments[..] } else { &arguments[..1] };
                shown.iter().for_each(|&it| self.expose_value(it, exposure, call));
                return true;
            }
            (_, "Object.defineProperties") if let [_, descriptors] = arguments[..] => {
                let both =
                    [first, descriptors].map(|it| self.declarations_in(types.argument_type(it))).concat();
                both.first().into_iter().for_each(|&it| self.tie(it, &both));
                return false;
            }
            (_, "Object.values") => {
                let mut members = self.declarations_in(types.argument_type(first.unwrapped()));
                members.retain(|&it| is_stored(it));
                self.mark(&members, &Mark::ReadUnnamed(first));
                members.retain(|it| {
                    let value = it.kind().as_ts_enum_member().map(|it| it.initializer.as_ref());
                    value.is_some_and(|it| !it.is_some_and(|it| it.without_parentheses().is_string_literal()))
                });
                self.shown(&members, first, "the values of a numeric enum hold its names too");
                return true;
            }
            _ if PROXY_MAKERS.contains(&path.as_str()) => {
                let used = [first.unwrapped(), first, call.wrapped()].map(|it| types.of_node(it));
                used.into_iter().chain(types.destination(call)).for_each(|it| self.visit_proxy(call, it));
                return false;
            }
            _ => return matches!(name, "expect" | "expectTypeOf" | "spyOn"),
        };
        if others.iter().all(|it| it.unwrapped().is_literal()) {
            return true;
        }
        let has_link = |word| chain(callee).any(|it| it.access().is_some_and(|it| it.name == Some(word)));
        let actual = types.argument_type(model);
        let actual = if name == "toContainEqual" { types.iterated(actual) } else { actual };
        let actual = if has_link("resolves") { types.awaited(actual) } else { actual };
        for &other in others {
            let given = types.argument_type(other);
            // Equality is a matter of every key, so an unknown side may be any object.
            let is_unknown = types.is_opaque(types.resolve(actual)) || has_link("rejects");
            if !types.alternatives(given).iter().all(|&it| types.is_primitive(it)) {
                self.relate_at(other, given, if is_unknown { Type::UNRESOLVED } else { actual });
            }
        }
        true
    }

    /// `rows.forEach(console.log)`.
    fn visit_callback(&mut self, argument: Node<'p>) {
        let types = self.types;
        let Some(exposure) = exposure_by(types, argument) else { return };
        let wanted =
            types.destination(argument).map(|it| types.signatures(types.non_nullish(it), Invocation::Call));
        for signature in wanted.iter().flat_map(|it| it.iter()) {
            if let Some(given) = types.parameter_at(&types.parameters(signature), 0) {
                self.expose(argument, given, exposure, argument);
            }
        }
    }

    /// A key that a function of the project puts into a text, as a query builder does with a column.
    pub(super) fn visit_keys_passed(&mut self, call: Node<'p>) {
        let types = self.types;
        let is_text = |read: Node<'p>| {
            let parent = read.wrapped().parent();
            let is_joined = parent.wrapped().accessed().is_some_and(|it| it.name == Some("join"));
            (matches!(parent.kind(), AstKind::TemplateLiteral(_))
                || parent.kind().as_binary_expression().is_some_and(|it| it.operator.as_str() == "+")
                || parent.kind().as_array_expression().is_some() && is_joined)
                && read.ancestors().all(|it| it.kind().as_throw_statement().is_none())
        };
        for (index, argument) in call.arguments().into_iter().map(Node::unwrapped).enumerate() {
            let parameter = || parameter_of(types.called_signature(call)?.node, index);
            if (argument.is_literal() || argument.is_name())
                && let Some(key) = types.literal_of(types.of_node(argument)).and_then(|it| it.spelled_by)
                && parameter().is_some_and(|it| it.uses().any(is_text))
            {
                self.shown(&[key], argument, "its name is used as text here");
            }
        }
    }

    fn visit_snapshot(&mut self, call: Node<'p>) -> bool {
        let is_snapshot = call.callee().and_then(Node::last_name).is_some_and(|it| it.ends_with("Snapshot"));
        let actual = is_snapshot.then(|| expectation(self.types, call)).flatten();
        actual.map(|it| self.expose_value(it, Exposure::Printed, call)).is_some()
    }

    /// What stands between a tag and its end is its `children`, and its component may have defaults.
    pub(super) fn visit_tag(&mut self, tag: Node<'p>) {
        let types = self.types;
        let Some(props) = tag.kind().as_jsx_opening_element().and_then(|_| types.destination(tag)) else {
            return;
        };
        if self.name == "children"
            && tag.parent().kind().as_jsx_element().is_some_and(|it| !it.children.is_empty())
        {
            let declared = self.declarations_in(props);
            self.used_unseen(&declared, tag, "JSX passes what is inside this tag as `children`");
        }
        if let Some(defaults) =
            tag.invoked().and_then(|it| types.property(types.of_node(it), "defaultProps").found())
        {
            self.relate_at(tag, types.content(&defaults), props);
        }
    }

    /// `by`, a call or a `for...in`, shows the keys of `value`.
    pub(super) fn expose_value(&mut self, value: Node<'p>, exposure: Exposure, by: Node<'p>) {
        let (types, value) = (self.types, value.unwrapped());
        let owner = value.access().filter(|it| it.name == Some("prototype") && exposure == Exposure::Listed);
        if let Some(class) = owner
            .and_then(|it| callees::definition(types.program, it.object))
            .filter(|&it| it.kind().as_class().is_some() || prototypes::is_constructor(it))
        {
            let mut methods = self.declarations_in(types.own_type(class));
            methods.retain(|&it| !is_stored(it));
            return self.used_unseen(&methods, value, "the methods of its class are listed here");
        }
        let ty = types.argument_type(value);
        if !value.is_literal() {
            self.relate_at(value, types.filter(ty, &|it| types.is_primitive(it)), Type::STRING);
        }
        self.expose(value, ty, exposure, by);
    }

    /// The same for a value of type `ty` that has come from `origin`.
    pub(super) fn expose(&mut self, origin: Node<'p>, ty: Type, exposure: Exposure, by: Node<'p>) {
        let types = self.types;
        let mut shown =
            if exposure == Exposure::Listed { self.declarations_in(ty) } else { self.reachable(ty).to_vec() };
        // What is assigned to a prototype is enumerable, unlike the methods of a class.
        let is_loop = by.kind().as_for_in_statement().is_some();
        shown.retain(|&it| is_stored(it) || is_loop && prototypes::extended_by(it).is_some());
        let reason = match exposure {
            Exposure::Serialised => {
                let has_own_form = |it: Node<'p>| {
                    it.owner().is_some_and(|it| !types.members(it, false).named("toJSON").is_empty())
                };
                shown.retain(|&it| {
                    !it.initializer().is_some_and(|it| it.unwrapped().is_function()) && !has_own_form(it)
                });
                self.note_serialised(&shown, origin, by);
                "its name is serialised here"
            }
            Exposure::Printed => "its name is printed here",
            Exposure::Listed => {
                self.mark(&shown, &Mark::ReadUnnamed(origin));
                shown.retain(|_| !only_indexes(types, by));
                "its name is listed here"
            }
        };
        self.mark(&shown, &Mark::Doubt(Doubt { node: origin, reason, risk: Risk::Keys }));
    }
}

/// `actual`, for a call such as `expect(actual).not.toEqual(...)`.
pub(super) fn expectation<'p>(types: &Types<'p>, call: Node<'p>) -> Option<Node<'p>> {
    let start = chain(call.callee()?).skip(1).last()?;
    let is_known = start.callee()?.last_name().is_some_and(|it| matches!(it, "expect" | "expectTypeOf"))
        || host_callee(types, start) == "expect.soft";
    is_known.then(|| start.arguments().first().copied())?
}

/// What a function of the host shows of its argument.
pub(super) fn exposure_by<'p>(types: &Types<'p>, function: Node<'p>) -> Option<Exposure> {
    exposure_named(&host_name(types, function), function)
}

fn exposure_named(name: &str, function: Node<'_>) -> Option<Exposure> {
    Some(match name {
        "JSON.stringify" | "Response.json" | "URLSearchParams" => Exposure::Serialised,
        "Object.keys"
        | "Object.entries"
        | "Object.getOwnPropertyNames"
        | "Object.getOwnPropertyDescriptors"
        | "Reflect.ownKeys" => Exposure::Listed,
        "util.inspect" | "util.format" | "inspect" => Exposure::Printed,
        _ if function.last_name() == Some("postMessage") => Exposure::Serialised,
        name if name.starts_with("console.") => Exposure::Printed,
        _ => return None,
    })
}

/// An expression, its receiver, that one's receiver and so on.
fn chain(end: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(end.unwrapped()), |it| Some(it.receiver()?.unwrapped()))
}
