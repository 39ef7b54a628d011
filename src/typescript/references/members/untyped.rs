//! Follows a value that has the member through code whose types do not say so: `any`, a type parameter, a base.

use std::collections::BTreeSet;

use oxc_ast::AstKind;

use super::contents::is_stored;
use super::declarations::implementation_of;
use super::escapes::{Exposure, exposure_by};
use super::graph::{Graph, Mark};
use super::handover::{is_vague, parameter_at};
use super::host::host_callee;
use super::listings::{loop_pattern, parameter_of};
use super::lookups::{KeyedAccess, computed_key, spelled_key};
use super::proxies::makes_proxy;
use super::spellings::spellings;
use super::trail::{Load, Trail};
use crate::analysis::Limit;
use crate::typescript::effects::callees;
use crate::typescript::syntax::Node;
use crate::typescript::types::{Shape, Type, Types};
use crate::typescript::{Symbol, stdlib};

/// For one value. Only types that grow without end come near it.
const MOST_STEPS: Limit = Limit::new(5000);
/// The methods of lists, sets and maps that keep their last argument.
const KEEPERS: [&str; 4] = ["push", "unshift", "add", "set"];

impl<'p> Graph<'_, 'p> {
    /// `value` is taken for a `target`. Follows it if that hides a declaration.
    pub(super) fn follow_if_hidden(&mut self, value: Node<'p>, target: Type) {
        let origin = value.unwrapped();
        let (types, ty) = (self.types, self.types.argument_type(origin));
        let takes_objects =
            types.alternatives(target).iter().any(|&it| !types.is_primitive(it) && !it.is_nullish());
        if takes_objects && !self.reachable(ty).is_empty() && self.reachable(target).is_empty() {
            self.follow(origin, ty);
        }
    }

    /// The code of a base class has instances of `class` for its `this`.
    pub(super) fn follow_into_bases(&mut self, class: Node<'p>, own: Type) {
        let types = self.types;
        let is_static = matches!(types.shape(own), Shape::Class(_));
        if types.bases(class).is_empty() || self.reachable(own).is_empty() {
            return;
        }
        let groups = [self.declarations_in(own), self.reachable(own).to_vec()]
            .map(|all| all.into_iter().map(|it| self.group(it)).collect::<BTreeSet<_>>());
        let mut bases = vec![class];
        let mut done = 0;
        while let Some(&heir) = bases.get(done) {
            done += 1;
            for base in types.bases(heir).into_iter().flat_map(|it| parts_of(types, it)) {
                let is_new = base.is_in_project() && !bases.contains(&base);
                bases.extend(is_new.then_some(base));
            }
        }
        for &base in &bases[1..] {
            // Heirs that have the same to show would only find the same.
            if !self.followed_bases.insert((base, is_static, groups.clone())) {
                continue;
            }
            let is_own = |this: &Node<'p>| match types.shape(types.unnarrowed(*this)) {
                Shape::Class(it) => is_static && *it == base,
                Shape::Parameter(it) | Shape::Instance(it, _) => !is_static && *it == base,
                _ => false,
            };
            // The methods of a constructor function stand outside it.
            let code = if base.is_function() { base.upward().last().unwrap_or(base) } else { base };
            for this in code.descendants().filter(|it| it.is_this()).filter(is_own) {
                self.follow(this, own);
            }
        }
    }

    fn follow(&mut self, origin: Node<'p>, ty: Type) {
        self.mark_inside(ty, &Mark::Hidden);
        let mut trail = Trail::new(origin, ty);
        while let Some((node, load)) = trail.waiting.pop() {
            if trail.seen.len() >= MOST_STEPS.get() {
                let inside = self.reachable(ty);
                return self.used_unseen(
                    &inside,
                    origin,
                    "this value goes through too much code without a type",
                );
            } else if !trail.seen.insert((node, load.ty)) || self.reachable(load.ty).is_empty() {
                continue;
            }
            match node.kind() {
                AstKind::BindingIdentifier(_) => {
                    if node.symbol().is_some_and(|it| it.declared().is_exported())
                        && self.types.is_top(self.types.declared(node))
                    {
                        self.lose(
                            &trail,
                            &load,
                            node,
                            "other files get this value without a type, and may go by its names",
                        );
                    }
                    trail.store(node, &load)
                }
                AstKind::AssignmentPattern(it) => trail.waiting.push((node.to(it.left.node_id()), load)),
                AstKind::ObjectPattern(_) | AstKind::ArrayPattern(_) => {
                    self.take_apart(&mut trail, node, &load)
                }
                _ => self.step(&mut trail, node.wrapped(), load),
            }
            for (field, load) in std::mem::take(&mut trail.fields) {
                trail.waiting.extend(self.outside_reads(field).into_iter().map(|read| (read, load.clone())));
            }
        }
    }

    /// The reads of a public field whose type says nothing, other than on `this` in its own class.
    fn outside_reads(&self, field: Node<'p>) -> Vec<Node<'p>> {
        let types = self.types;
        let Some((name, _)) = field.member_name() else { return Vec::new() };
        let foreign = field.receiver().filter(|object| !object.unwrapped().is_this());
        let class = field.ancestors().find(|outer| foreign.is_none() && outer.kind().as_class().is_some());
        let declared_by =
            |object: Type| types.property(types.upper_bound(types.non_nullish(object)), &name).found();
        let declared = match (foreign, class) {
            (Some(object), _) => declared_by(types.of_node(object)),
            (_, Some(class)) if let Some(own) = declared_by(types.own_type(class)) => Some(own),
            _ => return Vec::new(),
        };
        let is_private = |own: &Node<'p>| own.accessibility().is_some_and(|access| access.is_private());
        if declared.as_ref().is_some_and(|own| {
            let content = types.content(own);
            !is_vague(types, content) || types.is_generic(content) || own.declarations.iter().any(is_private)
        }) {
            return Vec::new();
        }
        let reads_it = |read: &Node<'p>| {
            let Some(object) = read.receiver().filter(|object| {
                !(read.is_target()
                    || object.unwrapped().is_this() && class.is_some_and(|it| it.holds(*object)))
            }) else {
                return false;
            };
            match (declared_by(types.of_node(object)), &declared) {
                (Some(found), Some(own)) => found.declarations.iter().any(|it| own.declarations.contains(it)),
                (Some(_), None) => false,
                (None, _) => declared.is_none() || types.is_opaque(types.resolve(types.of_node(object))),
            }
        };
        let modules = types.program.modules_mentioning(&[&name]).unwrap_or_default();
        modules
            .into_iter()
            .flat_map(|module| spellings(module, &name))
            .map(|spelling| spelling.node)
            .filter(reads_it)
            .collect()
    }

    /// What the code around an expression does with it.
    fn step(&mut self, trail: &mut Trail<'p>, value: Node<'p>, load: Load<'p>) {
        let (types, holder) = (self.types, value.parent());
        if let Some(lookup) = KeyedAccess::with_object(types, value) {
            let name = spelled_key(lookup.key);
            if name.is_none() && load.wrapping.is_empty() {
                self.look_up(lookup, load.ty, &|it| trail.given(it));
            }
            return self.read(trail, lookup.node, name, &load);
        }
        match holder.kind() {
            AstKind::ConditionalExpression(it) if value.is(&it.test) => {}
            AstKind::LogicalExpression(it) if it.operator.is_and() && value.is(&it.left) => {}
            AstKind::ConditionalExpression(_)
            | AstKind::LogicalExpression(_)
            | AstKind::SequenceExpression(_) => trail.waiting.push((holder, load)),
            AstKind::AwaitExpression(_) => {
                trail.waiting.push((holder, Load { ty: types.awaited(load.ty), ..load }))
            }
            AstKind::SpreadElement(_) if holder.passed().is_some() => self.read(trail, holder, None, &load),
            AstKind::SpreadElement(_) => trail.waiting.push((holder.parent(), load)),
            AstKind::ArrayExpression(_) => trail.waiting.push((holder, load.under(None))),
            AstKind::ObjectProperty(it) if value.is(&it.value) => {
                let key = it.key.is_identifier().then(|| holder.module.text(&it.key));
                trail.waiting.push((holder.parent(), load.under(key)))
            }
            AstKind::VariableDeclarator(it) => trail.waiting.push((holder.to(it.id.node_id()), load)),
            AstKind::PropertyDefinition(_) => trail.store(holder, &load),
            AstKind::AssignmentExpression(it) if value.is(&it.right) => {
                trail.store(holder.to(it.left.node_id()), &load);
                trail.waiting.push((holder, load))
            }
            AstKind::ForInStatement(_) if load.wrapping.is_empty() => {
                self.expose(trail.origin, load.ty, Exposure::Listed, holder)
            }
            AstKind::ForOfStatement(_) if let Some(pattern) = loop_pattern(holder) => {
                self.read(trail, pattern, None, &load)
            }
            AstKind::ReturnStatement(_) | AstKind::ArrowFunctionExpression(_) => {
                self.give_back(trail, value.frame(), &load)
            }
            _ if let Some(access) = value.accessed() => match holder.called() {
                Some(call) => self.call_method(trail, call, &load),
                None => self.read(trail, holder, access.name, &load),
            },
            _ if let Some((call, index)) = value.passed() => self.pass(trail, call, index, load),
            _ => {}
        }
    }

    /// `result` is what the value has under `key`, or under any key.
    fn read(&mut self, trail: &mut Trail<'p>, result: Node<'p>, key: Option<&str>, load: &Load<'p>) {
        let (types, mut wrapping) = (self.types, load.wrapping.clone());
        let inner = match (wrapping.pop(), key) {
            (Some(own), Some(_)) if own != key => Vec::new(),
            (Some(_), _) => vec![load.ty],
            (None, Some(key)) => vec![types.member(load.ty, key)],
            (None, None) => {
                let options = types.alternatives(types.upper_bound(load.ty));
                options.into_iter().flat_map(|it| self.held_by(it).to_vec()).collect()
            }
        };
        trail.waiting.extend(inner.into_iter().map(|ty| (result, Load { ty, wrapping: wrapping.clone() })));
    }

    fn take_apart(&mut self, trail: &mut Trail<'p>, pattern: Node<'p>, load: &Load<'p>) {
        for part in pattern.children() {
            match part.kind() {
                AstKind::BindingRestElement(it) => {
                    trail.waiting.push((part.to(it.argument.node_id()), load.clone()))
                }
                AstKind::BindingProperty(it) => {
                    if let Some(key) = computed_key(part).filter(|_| load.wrapping.is_empty()) {
                        self.look_up(KeyedAccess { node: part, object: pattern, key }, load.ty, &|it| {
                            trail.given(it)
                        });
                    }
                    let name = part.member_name().map(|it| it.0);
                    self.read(trail, part.to(it.value.node_id()), name.as_deref(), load)
                }
                _ => self.read(trail, part, None, load),
            }
        }
    }

    /// A method of a list, a map or a promise gives its elements to a callback, or as its result.
    fn call_method(&mut self, trail: &mut Trail<'p>, call: Node<'p>, load: &Load<'p>) {
        let types = self.types;
        let is_standard =
            |ty: Type| matches!(types.shape(ty), Shape::Instance(it, _) if stdlib::is_standard(it.module));
        let is_container = match load.wrapping.last() {
            Some(key) => key.is_none(),
            None => types.alternatives(types.upper_bound(load.ty)).into_iter().any(is_standard),
        };
        let Some(method) = call.callee().and_then(Node::last_name).filter(|_| is_container) else { return };
        let callback = call.arguments().first().and_then(|it| it.unwrapped().callable());
        let taker =
            callback.and_then(|it| it.binders().get(usize::from(method.starts_with("reduce"))).copied());
        taker.into_iter().for_each(|it| self.read(trail, it.pattern, None, load));
        match method {
            "get" | "at" | "find" | "findLast" | "pop" | "shift" => self.read(trail, call, None, load),
            "filter" | "slice" | "concat" | "sort" | "toSorted" | "reverse" | "values" => {
                trail.waiting.push((call, load.clone()))
            }
            _ => {}
        }
    }

    fn pass(&mut self, trail: &mut Trail<'p>, call: Node<'p>, index: usize, load: Load<'p>) {
        let (types, program, Some(callee)) = (self.types, self.types.program, call.callee()) else { return };
        let (arguments, is_bare) = (call.arguments(), load.wrapping.is_empty());
        let signature = types.called_signature(call).map(|it| it.node);
        let code = signature
            .and_then(|it| implementation_of(types, it))
            .or_else(|| callees::definition(program, callee));
        if let Some(exposure) = exposure_by(types, callee) {
            if is_bare || exposure != Exposure::Listed {
                self.expose(trail.origin, load.ty, exposure, call);
            }
        } else if let Some(function) = code.filter(|it| it.is_in_project()) {
            trail.enter(function, call, index, load);
        } else if signature.is_some_and(|it| it.is_in_project())
            && parameter_at(types, call, index).is_some_and(|it| types.is_top(it))
        {
            self.lose(
                trail,
                &load,
                call,
                "code that is not known here gets this value without a type, and may go by its names",
            );
        } else if makes_proxy(types, call) {
            if is_bare {
                self.visit_proxy(call, load.ty);
            }
            trail.waiting.push((call, load));
        } else if let Some(method) = callee.unwrapped().access().filter(|it| {
            it.name.is_some_and(|it| KEEPERS.contains(&it))
                && signature.is_none_or(|it| stdlib::is_standard(it.module))
        }) {
            trail.store(method.object, &load.under(None));
        } else if index == 1 && callee.last_name().is_some_and(|it| it.starts_with("reduce")) {
            let gathered = parameter_of(arguments[0], 0).and_then(|it| it.binder());
            trail.waiting.extend(gathered.map(|it| (it.pattern, load)));
        } else {
            match host_callee(types, call).as_str() {
                "Object.assign" => {
                    trail.store(arguments[0], &load);
                    trail.waiting.push((call, load));
                }
                "Object.freeze" | "Object.create" | "Array.from" | "structuredClone" => {
                    trail.waiting.push((call, load))
                }
                "expect" | "expect.soft" | "expectTypeOf" => {}
                _ if super::escapes::expectation(types, call).is_some() => {}
                _ => self.hand_to_library(call, index, trail.origin, load.ty),
            }
        }
    }

    /// The value goes where it cannot be followed. What is stored in it may then be listed or serialised.
    fn lose(&mut self, trail: &Trail<'p>, load: &Load<'p>, at: Node<'p>, reason: &'static str) {
        let mut inside = self.reachable(load.ty).to_vec();
        inside.retain(|it| is_stored(*it));
        self.used_unseen(&inside, if at.module == trail.origin.module { at } else { trail.origin }, reason);
    }

    /// The function returns the value, to the call that it came in by or else to all in its file.
    fn give_back(&mut self, trail: &mut Trail<'p>, function: Node<'p>, load: &Load<'p>) {
        let name = function.kind().as_function().and_then(|it| function.module.declared_by(it.id.as_ref()?));
        let name = name.or_else(|| function.wrapped().parent().binder()?.variable());
        let is_exported =
            name.is_some_and(|it| it.declared().is_exported()) && !trail.calls.contains_key(&function);
        let is_provided = function.class_and_member().is_some_and(|(class, _)| class.has_decorator());
        if (is_exported || is_provided)
            && self.types.is_top(self.types.awaited(self.types.return_type(function)))
        {
            self.lose(
                trail,
                load,
                trail.origin,
                "other files get this value without a type, and may go by its names",
            );
        }
        let calls: Vec<_> = match trail.calls.get(&function) {
            Some(&call) => vec![call],
            None => name.into_iter().flat_map(Symbol::uses).filter_map(Node::called).collect(),
        };
        for call in calls {
            if self.reachable(self.types.of_node(call)).is_empty() {
                trail.waiting.push((call, load.clone()));
            }
        }
    }
}

/// The declarations behind a base, which a mixin makes of several.
fn parts_of<'p>(types: &Types<'p>, base: Type) -> Vec<Node<'p>> {
    match types.shape(types.resolve(base)) {
        Shape::Instance(node, _) => vec![*node],
        Shape::Intersection(parts) => parts.iter().flat_map(|&it| parts_of(types, it)).collect(),
        _ => Vec::new(),
    }
}
