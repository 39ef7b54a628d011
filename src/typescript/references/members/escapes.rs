//! Code that goes by the names of an object's members: printing, serialising, listing, and libraries.

use oxc_ast::AstKind;

use super::graph::{Graph, Mark};
use super::relate::is_stored;
use crate::typescript::effects::callees;
use crate::typescript::syntax::Node;
use crate::typescript::types::{Origin, Shape, Type, Types};
use crate::typescript::{Symbol, stdlib};

/// Through how many functions an argument is followed.
const DEEPEST: u32 = 3;
const MATCHERS: [&str; 6] =
    ["toEqual", "toStrictEqual", "toMatchObject", "toBe", "toContainEqual", "toMatchTypeOf"];
const ASSERTIONS: [&str; 4] = ["deepEqual", "deepStrictEqual", "notDeepEqual", "notDeepStrictEqual"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Exposure {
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
        let name = callee.last_name().unwrap_or_default();
        let (model, others) = match expectation(call) {
            Some(actual) if MATCHERS.contains(&name) => (actual, &arguments[..]),
            Some(_) => return self.visit_snapshot(call) || !name.contains("CalledWith"),
            None if ASSERTIONS.contains(&name) || callee.text() == "Object.assign" => {
                (first, &arguments[1..])
            }
            None if let Some(exposure) = exposure_by(call) => {
                let shown = if exposure == Exposure::Printed { &arguments[..] } else { &arguments[..1] };
                shown
                    .iter()
                    .filter(|_| exposure != Exposure::Listed || !only_indexes(types, call))
                    .for_each(|&it| self.expose(it, exposure));
                return true;
            }
            None if let ("Object.defineProperties", [_, descriptors]) = (callee.text(), &arguments[..]) => {
                let both =
                    [first, *descriptors].map(|it| self.declarations_in(types.argument_type(it))).concat();
                both.first().into_iter().for_each(|&it| self.tie(it, &both));
                return false;
            }
            None if callee.text() == "Object.values" => {
                let mut members = self.declarations_in(types.argument_type(first));
                members.retain(|it| {
                    it.kind()
                        .as_ts_enum_member()
                        .is_some_and(|it| !it.initializer.as_ref().is_some_and(|it| it.is_string_literal()))
                });
                self.shown(&members, first, "the values of a numeric enum hold its names too");
                return true;
            }
            None => return matches!(name, "expect" | "expectTypeOf" | "spyOn"),
        };
        if others.iter().all(|it| it.is_literal()) {
            return true;
        }
        let actual = types.argument_type(model);
        let actual = if name == "toContainEqual" { types.iterated(actual) } else { actual };
        let actual = if callee.text().contains(".resolves.") { types.awaited(actual) } else { actual };
        for &other in others {
            let given = types.argument_type(other);
            // Equality is a matter of every key, so an unknown side may be any object.
            let is_unknown = types.is_opaque(types.resolve(actual)) || callee.text().contains(".rejects.");
            if !types.alternatives(given).iter().all(|&it| types.is_primitive(it)) {
                self.relate_at(other, given, if is_unknown { Type::UNRESOLVED } else { actual });
            }
        }
        true
    }

    /// Arguments whose parameter has no say in their members.
    pub(super) fn visit_handover(&mut self, call: Node<'p>) {
        let (types, Some(callee)) = (self.types, call.invoked()) else { return };
        let signature = types.called_signature(call);
        let is_host = matches!(callee.kind(), AstKind::JSXIdentifier(_));
        let is_foreign = is_host
            || matches!(types.shape(types.resolve(types.of_node(callee))), Shape::Any(Origin::Library));
        self.visit_tag(call);
        self.visit_keys_passed(call);
        for (index, argument) in
            call.operands().into_iter().enumerate().filter(|it| !it.1.is_literal() && !it.1.is_function())
        {
            let parameter =
                signature.as_ref().and_then(|it| types.parameter_at(&types.parameters(it), index));
            // These hand it on as `any`.
            if matches!(callee.last_name(), Some("CustomEvent" | "postMessage")) {
                let inside = self.reachable(types.argument_type(argument));
                self.mark(&inside, &Mark::Leaks);
            }
            if !is_foreign && !parameter.is_some_and(|it| is_vague(types, it)) || is_dependency_list(argument)
            {
                continue;
            }
            match &signature {
                Some(it) if it.node.is_in_project() => {
                    let exposure = parameter_of(it.node, index).and_then(|it| exposure_of(types, it, 0));
                    exposure.into_iter().for_each(|it| self.expose(argument, it));
                    let inside = self.reachable(types.argument_type(argument));
                    self.mark(&inside, &Mark::Leaks);
                }
                Some(it) if stdlib::is_standard(it.node.module) => {}
                // What comes back typed has only been kept.
                Some(it)
                    if parameter.is_some_and(|own| {
                        types.variables(own).iter().any(|own| types.variables(types.result(it)).contains(own))
                            && types.upper_bound(own) == Type::UNKNOWN
                    }) => {}
                _ => {
                    let given = types.argument_type(argument.unwrapped());
                    let own = self.declarations_in(given);
                    let mut inside: Vec<_> = self
                        .reachable(given)
                        .iter()
                        .copied()
                        .filter(|&it| is_stored(it) || own.contains(&it) && !it.is_hidden())
                        .collect();
                    let sees_top_only = is_host || parameter.is_some_and(|it| only_keeps_values(types, it));
                    inside.retain(|it| !sees_top_only || own.contains(it));
                    self.used_unseen(
                        &inside,
                        argument,
                        "a library gets this object, and may go by the names of its members",
                    );
                }
            }
        }
        self.visit_fetch(call);
    }

    /// A key that a function of the project puts into a text, as a query builder does with a column.
    fn visit_keys_passed(&mut self, call: Node<'p>) {
        let types = self.types;
        let is_text = |read: Node<'p>| {
            let parent = read.wrapped().parent();
            let is_joined = parent.accessed().is_some_and(|it| it.name == Some("join"));
            (matches!(parent.kind(), AstKind::TemplateLiteral(_))
                || parent.kind().as_binary_expression().is_some_and(|it| it.operator.as_str() == "+")
                || parent.kind().as_array_expression().is_some() && is_joined)
                && read.ancestors().all(|it| it.kind().as_throw_statement().is_none())
        };
        for (index, argument) in call.arguments().into_iter().enumerate() {
            let parameter = || parameter_of(types.called_signature(call)?.node, index);
            if (argument.is_literal() || argument.is_name())
                && let Some(key) = types.literal_of(types.of_node(argument)).and_then(|it| it.spelled_by)
                && parameter().is_some_and(|it| it.uses().any(is_text))
            {
                self.shown(&[key], argument, "its name is used as text here");
            }
        }
    }

    /// `for (key in object)`.
    pub(super) fn visit_enumeration(&mut self, statement: Node<'p>, object: Node<'p>) {
        if !loop_variable(statement).is_some_and(|it| is_only_index(self.types, it)) {
            self.expose(object, Exposure::Listed);
        }
    }

    fn visit_snapshot(&mut self, call: Node<'p>) -> bool {
        let is_snapshot = call.callee().and_then(Node::last_name).is_some_and(|it| it.ends_with("Snapshot"));
        expectation(call).filter(|_| is_snapshot).map(|it| self.expose(it, Exposure::Printed)).is_some()
    }

    /// What stands between a tag and its end is its `children`.
    fn visit_tag(&mut self, tag: Node<'p>) {
        let has_children = tag.kind().as_jsx_opening_element().is_some()
            && tag.parent().kind().as_jsx_element().is_some_and(|it| !it.children.is_empty());
        if let Some(props) =
            (self.name == "children" && has_children).then(|| self.types.destination(tag)).flatten()
        {
            let declared = self.declarations_in(props);
            self.used_unseen(&declared, tag, "JSX passes what is inside this tag as `children`");
        }
    }

    /// `get<User>(url)`: the caller says what comes back, and nothing checks it.
    fn visit_fetch(&mut self, call: Node<'p>) {
        let (types, Some(callee)) =
            (self.types, call.callee().filter(|_| call.kind().as_call_expression().is_some()))
        else {
            return;
        };
        let written = call.type_arguments();
        let claimed = match types.called_signature(call) {
            Some(signature) => {
                let node = signature.node;
                let taken = node.header().map(|it| node.module.text(it.parameters)).unwrap_or_default();
                let is_claim = node
                    .type_parameters()
                    .next()
                    .and_then(|it| it.kind().as_ts_type_parameter())
                    .is_some_and(|it| !crate::text::mentions(taken, &it.name.name));
                let is_remote = || {
                    !stdlib::is_standard(node.module)
                        && (types.is_standard(types.resolve(types.return_type(node)), &["Promise"])
                            || node.text().contains("JSON.parse")
                            || matches!(callee.last_name(), Some("get" | "post" | "put" | "patch"))
                                && !node.is_in_project())
                };
                let claimed = |it: Node<'p>| {
                    Some(types.seen_from(&types.resolved_call(call)?, types.make(Shape::Parameter(it))))
                };
                node.type_parameters().next().filter(|_| is_claim && is_remote()).and_then(claimed)
            }
            None => written
                .first()
                .map(|&it| types.written(it))
                .filter(|_| call.parent().kind().as_await_expression().is_some()),
        };
        if let Some(claimed) = claimed {
            self.relate_at(call, types.make(Shape::Any(Origin::Parsed)), claimed);
        }
    }

    fn expose(&mut self, value: Node<'p>, exposure: Exposure) {
        let (types, value) = (self.types, value.unwrapped());
        let owner = value.access().filter(|it| it.name == Some("prototype") && exposure == Exposure::Listed);
        if let Some(class) = owner
            .and_then(|it| callees::definition(types.program, it.object))
            .filter(|it| it.kind().as_class().is_some())
        {
            let mut methods = self.declarations_in(types.own_type(class));
            methods.retain(|&it| !is_stored(it));
            return self.used_unseen(&methods, value, "the methods of its class are listed here");
        }
        let ty = types.argument_type(value);
        if !value.is_literal() {
            self.relate_at(value, types.filter(ty, &|it| types.is_primitive(it)), Type::STRING);
        }
        let mut shown =
            if exposure == Exposure::Listed { self.declarations_in(ty) } else { self.reachable(ty).to_vec() };
        shown.retain(|&it| is_stored(it));
        if exposure == Exposure::Serialised {
            let has_own_form = |it: Node<'p>| {
                it.owner().is_some_and(|it| !types.members(it, false).named("toJSON").is_empty())
            };
            shown.retain(|&it| !it.initializer().is_some_and(Node::is_function) && !has_own_form(it));
        }
        let reason = match exposure {
            Exposure::Serialised => "its name is serialised here",
            Exposure::Printed => "its name is printed here",
            Exposure::Listed => "its name is listed here",
        };
        self.shown(&shown, value, reason);
    }
}

/// `actual`, for a call such as `expect(actual).not.toEqual(...)`.
pub(super) fn expectation(call: Node<'_>) -> Option<Node<'_>> {
    let start = std::iter::successors(call.callee()?.receiver(), |it| it.receiver()).last()?;
    matches!(start.callee()?.text(), "expect" | "expectTypeOf" | "expect.soft")
        .then(|| start.arguments().first().copied())?
}

/// Whether a key comes from listing an object's keys, so that it follows a rename.
pub(super) fn is_own_key(key: Node<'_>) -> bool {
    let Some(binder) = key.symbol().and_then(|it| it.binder()) else { return false };
    let holder = binder.node.parent().parent();
    let lists = |it: Node<'_>| {
        ["Object.keys(", "Object.entries("].iter().any(|start| it.unwrapped().text().starts_with(start))
    };
    match holder.kind() {
        AstKind::ForInStatement(_) => true,
        AstKind::ForOfStatement(it) => lists(holder.of(&it.right)),
        _ => holder.passed().and_then(|it| it.0.callee()?.receiver()).is_some_and(lists),
    }
}

fn exposure_by(call: Node<'_>) -> Option<Exposure> {
    let callee = call.callee()?;
    Some(match callee.text() {
        "JSON.stringify" | "Response.json" | "URLSearchParams" => Exposure::Serialised,
        "Object.keys" | "Object.entries" | "Object.getOwnPropertyNames" | "Reflect.ownKeys" => {
            Exposure::Listed
        }
        "util.inspect" | "util.format" | "inspect" => Exposure::Printed,
        _ if callee.last_name() == Some("postMessage") => Exposure::Serialised,
        text if text.starts_with("console.") => Exposure::Printed,
        _ => return None,
    })
}

/// React only compares the identities of what a hook depends on.
fn is_dependency_list(argument: Node<'_>) -> bool {
    const HOOKS: [&str; 6] = [
        "useEffect",
        "useLayoutEffect",
        "useInsertionEffect",
        "useMemo",
        "useCallback",
        "useImperativeHandle",
    ];
    argument.kind().as_array_expression().is_some()
        && argument.parent().callee().and_then(Node::last_name).is_some_and(|it| HOOKS.contains(&it))
}

/// Whether the keys that this call lists are only counted, or used to look members up.
fn only_indexes<'p>(types: &Types<'p>, listing: Node<'p>) -> bool {
    let stored = listing.wrapped().parent().binder().and_then(|it| it.variable());
    let is_idle = |list: Node<'p>| {
        list.wrapped().accessed().is_some_and(|it| it.name == Some("length"))
            || listing.callee().and_then(Node::last_name) != Some("entries")
                && walked_by(list).is_some_and(|it| is_only_index(types, it))
    };
    match stored.filter(|it| !it.is_top_level()) {
        Some(list) => list.uses().all(is_idle),
        None => is_idle(listing),
    }
}

/// The variable that takes each element of a list in turn.
fn walked_by(list: Node<'_>) -> Option<Symbol<'_>> {
    let whole = list.wrapped();
    match whole.accessed() {
        Some(_) => whole
            .parent()
            .called()
            .and_then(|it| parameter_of(*it.arguments().first()?, 0))
            .filter(|_| matches!(whole.parent().last_name(), Some("forEach" | "every" | "some" | "map"))),
        None => loop_variable(whole.parent()),
    }
}

fn loop_variable(statement: Node<'_>) -> Option<Symbol<'_>> {
    let left = match statement.kind() {
        AstKind::ForInStatement(it) => &it.left,
        AstKind::ForOfStatement(it) => &it.left,
        _ => return None,
    };
    statement.module.declared_by(
        statement
            .to(left.node_id())
            .kind()
            .as_variable_declaration()?
            .declarations
            .first()?
            .id
            .get_binding_identifier()?,
    )
}

/// Whether a key is only ever used to read a member, of the object or of another like it.
fn is_only_index<'p>(types: &Types<'p>, key: Symbol<'p>) -> bool {
    let indexed = |it: Node<'p>| Some(it.parent().access().filter(|own| own.key == it)?.object.unwrapped());
    let Some(objects) = key.uses().map(|it| indexed(it.wrapped())).collect::<Option<Vec<_>>>() else {
        return false;
    };
    // Objects of one type have the member under one name. One type parameter may stand for two types.
    let kind = |object: Node<'p>| {
        let ty = types.filter(types.unnarrowed(object), &|it| !it.is_nullish());
        Some(ty).filter(|_| ty != Type::UNRESOLVED && !types.is_generic(ty) && !is_vague(types, ty))
    };
    let are_alike = |pair: &[Node<'p>]| {
        pair[0].text() == pair[1].text() || kind(pair[0]).is_some_and(|it| Some(it) == kind(pair[1]))
    };
    objects.windows(2).all(are_alike)
}

fn parameter_of(function: Node<'_>, index: usize) -> Option<Symbol<'_>> {
    let binders = function.callable()?.binders();
    binders.get(index).or(binders.last().filter(|it| it.is_rest))?.variable()
}

/// Whether a parameter of this type takes any object.
fn is_vague(types: &Types<'_>, parameter: Type) -> bool {
    let inner = types.array_element(parameter).unwrap_or(parameter);
    types.alternatives(types.upper_bound(inner)).into_iter().any(|it| {
        types.is_top(it)
            || it == Type::NON_PRIMITIVE
            || it == Type::EMPTY
            || !types.is_primitive(it) && types.index_signature(it, Type::STRING).is_some()
    })
}

/// Whether a parameter is a dictionary of a type parameter, whose values the function cannot look into.
fn only_keeps_values(types: &Types<'_>, parameter: Type) -> bool {
    let mut vague = types.alternatives(parameter).into_iter().filter(|&it| is_vague(types, it));
    vague.all(|it| {
        types.index_signature(it, Type::STRING).is_some_and(|value| {
            matches!(types.shape(value), Shape::Parameter(_)) && types.upper_bound(value) == Type::UNKNOWN
        })
    })
}

/// What a function does with the keys of an argument, itself or through those that it passes it to.
fn exposure_of<'p>(types: &Types<'p>, parameter: Symbol<'p>, depth: u32) -> Option<Exposure> {
    parameter.uses().find_map(|read| {
        let is_container = |it: &Node<'p>| {
            matches!(
                it.kind(),
                AstKind::SpreadElement(_)
                    | AstKind::ObjectProperty(_)
                    | AstKind::ObjectExpression(_)
                    | AstKind::ArrayExpression(_)
            )
        };
        let value = read.wrapped().ancestors().take_while(is_container).last().unwrap_or(read.wrapped());
        if value.parent().kind().as_for_in_statement().is_some() {
            return (!loop_variable(value.parent()).is_some_and(|it| is_only_index(types, it)))
                .then_some(Exposure::Listed);
        }
        let (call, index) = value.passed()?;
        match exposure_by(call) {
            Some(Exposure::Listed) if only_indexes(types, call) => None,
            None if depth < DEEPEST => {
                exposure_of(types, parameter_of(types.called_signature(call)?.node, index)?, depth + 1)
            }
            exposure => exposure,
        }
    })
}
