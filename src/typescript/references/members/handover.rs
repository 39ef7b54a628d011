//! Values that go to code which takes any object, and those that come from code which is only told their type.

use oxc_ast::AstKind;

use super::contents::{is_stored, known_keys};
use super::declarations::implementation_of;
use super::graph::{Graph, Mark};
use super::host::host_callee;
use super::models::accounts_for;
use super::proxies::makes_proxy;
use crate::typescript::frameworks::decorators;
use crate::typescript::scopes::{Exported, TOP};
use crate::typescript::stdlib;
use crate::typescript::syntax::Node;
use crate::typescript::types::Invocation;
use crate::typescript::types::{Origin, Shape, Signature, Type, Types};
use crate::typescript::{Spanned, libraries};

impl<'p> Graph<'_, 'p> {
    /// Arguments whose parameter has no say in their members.
    pub(super) fn visit_handover(&mut self, call: Node<'p>) {
        let (types, Some(callee)) = (self.types, call.invoked()) else { return };
        let signature = types.called_signature(call);
        for (index, argument) in call.operands().into_iter().enumerate() {
            if argument.unwrapped().is_literal() || argument.unwrapped().is_function() {
                continue;
            }
            let (given, parameter) = (types.argument_type(argument), parameter_at(types, call, index));
            let is_own = signature.as_ref().is_some_and(|it| it.node.is_in_project());
            // These hand it on as `any`.
            if matches!(callee.last_name(), Some("CustomEvent" | "postMessage"))
                || is_own && parameter.is_some_and(|it| is_vague(types, it))
            {
                self.mark_inside(given, &Mark::Leaks);
            }
            if is_own || signature.as_ref().is_none_or(|it| stdlib::is_standard(it.node.module)) {
                let taken = is_own.then(|| written_parameter_at(types, call, index)).flatten();
                self.follow_if_hidden(argument, taken.or(parameter).unwrap_or(Type::UNKNOWN));
            }
            if is_own && matches!(types.shape(given), Shape::Any(Origin::Parsed)) {
                self.follow_parsed(call, index, given);
            }
            self.hand_to_library(
                call,
                index,
                argument.unwrapped(),
                types.argument_type(argument.unwrapped()),
            );
        }
    }

    /// Data from outside is still that behind the parameters that take anything.
    fn follow_parsed(&mut self, call: Node<'p>, index: usize, parsed: Type) {
        let (types, mut waiting, mut seen) = (self.types, vec![(call, index)], Vec::new());
        while let Some((call, index)) = waiting.pop() {
            let code = types.called_signature(call).and_then(|it| implementation_of(types, it.node));
            let binder = code.and_then(|it| it.callable()?.binders().get(index).copied());
            let variable =
                binder.filter(|it| types.is_opaque(types.declared(it.node))).and_then(|it| it.variable());
            let Some(variable) = variable.filter(|it| !seen.contains(it)) else { continue };
            seen.push(variable);
            for name in variable.uses() {
                let outward = std::iter::successors(Some(name.wrapped()), |it| {
                    it.accessed().map(|_| it.parent().wrapped())
                });
                let value = outward.last().unwrap_or(name);
                let copied_to = value.passed().filter(|it| host_callee(types, it.0) == "Object.assign");
                let targets = [
                    Some(types.of_node(value)),
                    types.destination(value),
                    value.passed().and_then(|(call, index)| parameter_at(types, call, index)),
                    copied_to.map(|(call, _)| types.argument_type(call.arguments()[0])),
                ];
                targets.into_iter().flatten().for_each(|it| self.relate_at(value, parsed, it));
                waiting.extend(value.passed());
            }
        }
    }

    /// The operand at `index` is, or holds, the value of `origin`.
    pub(super) fn hand_to_library(&mut self, call: Node<'p>, index: usize, origin: Node<'p>, given: Type) {
        let (types, Some(callee)) = (self.types, call.invoked()) else { return };
        let parameter = match !call.type_arguments().is_empty() && calls_unknown(types, call) {
            true => written_parameter_at(types, call, index),
            false => parameter_at(types, call, index),
        };
        let is_host = matches!(callee.kind(), AstKind::JSXIdentifier(_));
        let is_seen = match types.called_signature(call).zip(parameter) {
            Some((signature, _))
                if signature.node.is_in_project() || stdlib::is_standard(signature.node.module) =>
            {
                false
            }
            Some((signature, parameter)) => {
                is_vague(types, parameter) && !only_keeps(types, &signature, parameter)
            }
            None => {
                is_host
                    || matches!(
                        types.shape(types.resolve(types.of_node(callee))),
                        Shape::Any(Origin::Library)
                    )
            }
        };
        if !is_seen || accounts_for(types, call, index) {
            return;
        }
        let own = self.declarations_in(given);
        let sees_top_only = is_host || parameter.is_some_and(|it| only_keeps_values(types, it));
        let mut inside = self.reachable(given).to_vec();
        inside.retain(|it| {
            if own.contains(it) {
                is_stored(*it) || !it.is_hidden()
            } else {
                is_stored(*it) && !sees_top_only
            }
        });
        self.used_unseen(
            &inside,
            origin,
            "a library gets this object, and may go by the names of its members",
        );
        self.mark(&inside, &Mark::Leaks);
    }

    /// What a framework loads, it calls with its own arguments, and it reads what it is given.
    pub(super) fn visit_exports(&mut self, statement: Node<'p>) {
        let (types, module) = (self.types, statement.module);
        let exports = module
            .scopes
            .links
            .exports
            .iter()
            .filter(|export| export.scope == TOP && statement.range().contains_range(export.range));
        for export in exports {
            let symbol = export.symbol().map(|id| module.symbol(id));
            let (definition, ty) = match (symbol, &export.target) {
                (Some(symbol), _) if let Some(definition) = symbol.definition() => {
                    (definition, types.of_symbol(symbol))
                }
                (None, &Exported::Value(value)) => (statement.to(value), types.of_node(statement.to(value))),
                _ => continue,
            };
            if self.visit_route(definition, &export.name, ty) {
                continue;
            }
            let is_for_a_tool =
                *self.tool_files.entry(module).or_insert_with(|| types.program.exports_for_a_tool(module));
            if !is_for_a_tool {
                continue;
            }
            let mut seen = vec![ty];
            for signature in [Invocation::Call, Invocation::New]
                .into_iter()
                .flat_map(|how| types.signatures(ty, how).to_vec())
            {
                seen.extend(types.parameters(&signature).iter().map(|parameter| parameter.ty));
                seen.push(types.awaited(types.result(&signature)));
            }
            let mut inside: Vec<_> = seen.into_iter().flat_map(|ty| self.reachable(ty).to_vec()).collect();
            inside.retain(|member| !member.is_hidden());
            self.used_unseen(
                &inside,
                definition,
                "no code imports this, so what loads it may go by the names that it takes and gives",
            );
        }
    }

    /// `get<User>(url)`: the caller says what comes back, and nothing checks it.
    pub(super) fn visit_claims(&mut self, call: Node<'p>) {
        let (types, parsed) = (self.types, self.types.make(Shape::Any(Origin::Parsed)));
        if !matches!(call.kind(), AstKind::CallExpression(_) | AstKind::TaggedTemplateExpression(_)) {
            return;
        }
        let Some((signature, resolved)) = types.called_signature(call).zip(types.resolved_call(call)) else {
            let is_awaited = call.wrapped().parent().kind().as_await_expression().is_some();
            let claimed = call.type_arguments().first().filter(|_| is_awaited).map(|&it| types.written(it));
            return claimed.into_iter().for_each(|it| self.relate_at(call, parsed, it));
        };
        let node = signature.node;
        if stdlib::is_standard(node.module) {
            return;
        }
        for variable in variables_of(types, node) {
            let claimed = types.seen_from(&resolved, variable);
            // A container answers a class with an instance of that.
            if self.reachable(claimed).is_empty()
                || call.arguments().first().is_some_and(|&first| decorators::is_token(types, first))
            {
                continue;
            }
            let is_open = is_left_to_caller(types, node, variable);
            let known = self.receivers.entry((node, variable));
            let is_unknown = calls_unknown(types, call);
            if *known.or_insert_with(|| receives(types, node, variable, &mut Vec::new()))
                || is_unknown && !call.type_arguments().is_empty() && takes_address(types, node)
            {
                self.relate_at(call, parsed, claimed);
            } else if is_unknown || is_open && types.alternatives(types.return_type(node)).contains(&variable)
            {
                self.relate_at(call, Type::UNKNOWN, claimed);
            }
            let proxies =
                node.descendants().filter(|it| is_open && it.callee().is_some() && makes_proxy(types, *it));
            proxies.for_each(|it| self.visit_proxy(it, claimed));
        }
    }
}

/// The type parameters of a function, and of the project's class that has it.
fn variables_of<'p>(types: &Types<'p>, function: Node<'p>) -> Vec<Type> {
    let class = function.class_and_member().filter(|_| function.is_in_project());
    let owners = [function].into_iter().chain(class.map(|(class, _)| class));
    owners.flat_map(|it| it.type_parameters()).map(|it| types.make(Shape::Parameter(it))).collect()
}

/// Whether it is a type parameter of the function itself, about which no argument has a say.
fn is_left_to_caller<'p>(types: &Types<'p>, function: Node<'p>, variable: Type) -> bool {
    let taken = types.parameters(&Signature::of(function, [].into()));
    function.type_parameters().any(|it| types.make(Shape::Parameter(it)) == variable)
        && !taken.iter().any(|it| types.variables(it.ty).contains(&variable))
}

/// A library that is given an address or a key first has its values from somewhere else.
fn takes_address<'p>(types: &Types<'p>, function: Node<'p>) -> bool {
    let taken = types.parameters(&Signature::of(function, [].into()));
    taken.first().is_some_and(|it| types.alternatives(it.ty).contains(&Type::STRING))
}

/// Whether the callee is of a library that no model describes.
fn calls_unknown<'p>(types: &Types<'p>, call: Node<'p>) -> bool {
    let package =
        types.called_signature(call).and_then(|it| libraries::holding(types.program, it.node.module));
    package.is_some_and(|package| !types.program.libraries().describes(&package))
}

/// Whether data from outside may be taken for `variable` in the function, whatever its arguments hold.
fn receives<'p>(
    types: &Types<'p>,
    function: Node<'p>,
    variable: Type,
    passed: &mut Vec<(Node<'p>, Type)>,
) -> bool {
    if stdlib::is_standard(function.module) || passed.contains(&(function, variable)) {
        return false;
    }
    passed.push((function, variable));
    let result = types.return_type(function);
    let is_remote = types.is_standard(types.resolve(result), &["Promise"])
        || !function.is_in_project()
            && (types.alternatives(result).contains(&variable) || takes_address(types, function));
    let brings_it = |call: Node<'p>| {
        matches!(types.shape(types.awaited(types.of_node(call))), Shape::Any(Origin::Parsed))
            || types.called_signature(call).zip(types.resolved_call(call)).is_some_and(|(inner, resolved)| {
                variables_of(types, inner.node).into_iter().any(|theirs| {
                    types.variables(types.seen_from(&resolved, theirs)).contains(&variable)
                        && receives(types, inner.node, theirs, passed)
                })
            })
    };
    let code = implementation_of(types, function).unwrap_or(function);
    is_remote && is_left_to_caller(types, function, variable)
        || code.descendants().filter(|it| it.kind().as_call_expression().is_some()).any(brings_it)
}

/// Whether a parameter of this type takes any object.
pub(super) fn is_vague(types: &Types<'_>, parameter: Type) -> bool {
    let inner = types.array_element(parameter).unwrap_or(parameter);
    types.alternatives(types.upper_bound(inner)).into_iter().any(|it| {
        types.is_top(it)
            || it == Type::NON_PRIMITIVE
            || it == Type::EMPTY
            || !types.is_primitive(it) && types.index_signature(it, Type::STRING).is_some()
    })
}

/// Before the call's type arguments are inferred.
pub(super) fn parameter_at<'p>(types: &Types<'p>, call: Node<'p>, index: usize) -> Option<Type> {
    types.parameter_at(&types.parameters(&types.called_signature(call)?), index)
}

/// As the callee's own code sees it, whatever type arguments it or its class is given.
fn written_parameter_at<'p>(types: &Types<'p>, call: Node<'p>, index: usize) -> Option<Type> {
    types
        .parameter_at(&types.parameters(&Signature::of(types.called_signature(call)?.node, [].into())), index)
}

/// Whether the function knows nothing of the argument's type, and its result has a way to give the argument back.
fn only_keeps<'p>(types: &Types<'p>, signature: &Signature<'p>, parameter: Type) -> bool {
    let gives_back = |part: Type, variable: &Type| match types.shape(part) {
        _ if !types.variables(part).contains(variable) => false,
        Shape::Instance(node, _) if !stdlib::is_standard(node.module) && !types.is_callable(part) => {
            let keys = known_keys(types, part);
            let mut members = keys
                .iter()
                .filter(|it| !it.starts_with('['))
                .filter_map(|it| types.property(part, it).found());
            members.any(|it| {
                !it.declarations.iter().any(|it| it.is_hidden())
                    && types.variables(types.content(&it)).contains(variable)
            })
        }
        _ => true,
    };
    let result = types.result(signature);
    // What is sent over the network has been serialised.
    let is_sent = matches!(types.shape(types.standard("Response", &[])), Shape::Instance(response, _)
        if types.as_base(result, *response).is_some());
    let keeps = |variable: &Type| {
        types.upper_bound(*variable) == Type::UNKNOWN
            && types.alternatives(result).into_iter().any(|it| gives_back(it, variable))
    };
    // One that is not known may store or send what it gives back, or give a proxy of it.
    !is_sent
        && libraries::holding(types.program, signature.node.module).is_none()
        && types.variables(parameter).iter().any(keeps)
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
