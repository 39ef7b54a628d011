//! Which signature a call uses, with which type arguments, and what it gives.

use std::rc::Rc;

use oxc_ast::AstKind;

use super::inference::Inference;
use super::relation::Verdict;
use super::shape::{Arity, Element, Mutability, Shape};
use super::signatures::{Invocation, Signature};
use super::{Lookup, Node, Type, Types};
use crate::text::TextSize;
use crate::typescript::{Spanned, stdlib};

/// How much of a call has been looked at. Each stage needs only earlier ones, so arguments can be typed in turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Stage {
    /// The arguments before this one that need no context.
    Before(usize),
    /// All but the functions from this offset on that take their types from the call.
    Function(TextSize),
    Done,
}

#[derive(Clone)]
pub(super) struct Choice<'p> {
    signature: Signature<'p>,
    /// Whether a later overload with another result may be the right one.
    is_doubtful: bool,
}

impl<'p> Types<'p> {
    /// The signature that a call, a `new`, a tagged template or a JSX tag uses, with its type arguments.
    pub(crate) fn resolved_call(&self, call: Node<'p>) -> Option<Signature<'p>> {
        self.call_at(call, Stage::Done)
    }

    /// The same before its type arguments are known.
    pub(crate) fn called_signature(&self, call: Node<'p>) -> Option<Signature<'p>> {
        Some(self.choose(call)?.signature)
    }

    /// Of a spread argument, the type of its elements.
    pub(crate) fn argument_type(&self, argument: Node<'p>) -> Type {
        match argument.kind() {
            AstKind::SpreadElement(it) => self.iterated(self.of_node(argument.of(&it.argument))),
            _ => self.of_node(argument),
        }
    }

    pub(super) fn call_result(&self, call: Node<'p>) -> Type {
        let Some(callee) = call.invoked() else { return Type::UNRESOLVED };
        let function = self.upper_bound(self.non_nullish(self.of_node(callee)));
        match self.shape(function) {
            _ if matches!(callee.kind(), AstKind::Super(_)) => return Type::VOID,
            Shape::Any(_) | Shape::Unresolved => return function,
            _ if self.is_standard(function, &["Function"]) => return Type::ANY,
            Shape::Union(list) if self.lists_as_one(callee).is_none() => {
                let each =
                    list.iter().map(|&it| self.choose_among(call, &self.signatures(it, invocation(call))));
                return self.best_common(each.map(|it| {
                    it.map_or(Type::UNRESOLVED, |it| {
                        self.result(&self.apply(call, &it.signature, Stage::Done))
                    })
                }));
            }
            _ => {}
        }
        match (self.choose(call), self.resolved_call(call)) {
            // Node's types declare these anew, with another result.
            (_, Some(it))
                if stdlib::is_standard(it.node.module)
                    && matches!(callee.bare().text(), "setTimeout" | "setInterval") =>
            {
                self.standard("ReturnType", &[self.of_node(callee)])
            }
            (Some(Choice { is_doubtful: false, .. }), Some(signature)) => self.result(&signature),
            _ => Type::UNRESOLVED,
        }
    }

    pub(super) fn call_at(&self, call: Node<'p>, stage: Stage) -> Option<Signature<'p>> {
        let signature = self.choose(call)?.signature;
        if signature.type_parameters.is_empty() {
            return Some(signature);
        }
        self.questions.ask(&self.tables.calls, (call, stage), (None, None), || {
            Some(self.apply(call, &signature, stage))
        })
    }

    fn choose(&self, call: Node<'p>) -> Option<Choice<'p>> {
        self.questions.turn_to(call);
        self.questions.ask(&self.tables.overloads, call, (None, None), || {
            let callee = call.invoked()?;
            let function =
                self.lists_as_one(callee).unwrap_or_else(|| self.non_nullish(self.of_node(callee)));
            let mut signatures = Vec::new();
            for part in self.alternatives(self.upper_bound(function)) {
                signatures.extend(self.signatures(part, invocation(call)).iter().cloned());
                if matches!(call.kind(), AstKind::JSXOpeningElement(_)) {
                    signatures.extend(self.signatures(part, Invocation::New).iter().cloned());
                }
            }
            if matches!(callee.kind(), AstKind::Super(_)) {
                let class = super::this_holder(callee)?.owner()?;
                let arguments: Vec<_> =
                    class.type_arguments().into_iter().map(|it| self.written(it)).collect();
                signatures = signatures.iter().map(|it| self.with_arguments(it, &arguments)).collect();
            }
            self.choose_among(call, &signatures)
        })
    }

    /// The method of one array of all the elements, for a union of arrays.
    fn lists_as_one(&self, callee: Node<'p>) -> Option<Type> {
        let lists = self.alternatives(self.non_nullish(self.of_node(callee.receiver()?)));
        let elements: Vec<_> = lists
            .iter()
            .map(|&it| self.list_element(it, None))
            .collect::<Option<_>>()
            .filter(|_| lists.len() > 1)?;
        Some(self.member(self.array(self.union(elements)), &callee.member_name()?.0))
    }

    fn choose_among(&self, call: Node<'p>, signatures: &[Signature<'p>]) -> Option<Choice<'p>> {
        let written: Vec<_> = call.type_arguments().into_iter().map(|it| self.written(it)).collect();
        let given = |it: &Signature<'p>| {
            if written.is_empty() { it.clone() } else { self.with_arguments(it, &written) }
        };
        if let [only] = signatures {
            return Some(Choice { signature: given(only), is_doubtful: false });
        }
        let arguments = call.operands();
        let has_spread = arguments.iter().any(|it| matches!(it.kind(), AstKind::SpreadElement(_)));
        let ends_with_spread = arguments.last().is_some_and(|it| it.kind().as_spread_element().is_some());
        let takes_count = |it: &&Signature<'p>| {
            let parameters = self.parameters(it);
            let required =
                parameters.iter().filter(|it| it.arity == Arity::Required && it.ty != Type::VOID).count();
            let has_rest = parameters.iter().any(|it| it.arity == Arity::Rest);
            let needed = it.type_parameters.iter().filter(|it| self.default_of(**it).is_none()).count();
            (written.is_empty() || (needed..=it.type_parameters.len()).contains(&written.len()))
                && (matches!(call.kind(), AstKind::JSXOpeningElement(_))
                    || if has_spread {
                        has_rest
                            && !(ends_with_spread
                                && parameters.last().is_some_and(|it| it.arity == Arity::Required))
                    } else {
                        required <= arguments.len() && (has_rest || arguments.len() <= parameters.len())
                    })
        };
        let fitting: Vec<_> = signatures.iter().filter(takes_count).map(given).collect();
        if let [only] = &fitting[..] {
            return Some(Choice { signature: only.clone(), is_doubtful: false });
        }
        let mut judged =
            fitting.iter().map(|it| (self.accepts(it, &arguments), it)).filter(|it| it.0 != Verdict::No);
        let Some((verdict, first)) = judged.next() else {
            return Some(Choice {
                signature: fitting.last().or(signatures.last())?.clone(),
                is_doubtful: true,
            });
        };
        let result = |it: &Signature<'p>| self.result(&self.erased(it, Type::ANY));
        let is_doubtful = verdict == Verdict::Maybe && judged.any(|it| result(it.1) != result(first));
        Some(Choice { signature: first.clone(), is_doubtful })
    }

    /// Judges by the outline of each argument, since its exact type may depend on the choice.
    fn accepts(&self, signature: &Signature<'p>, arguments: &[Node<'p>]) -> Verdict {
        let loose = self.erased(signature, Type::ANY);
        let bound = |it: &Node<'p>| {
            self.constraint(*it).map_or(Type::ANY, |it| self.instantiate(it, &loose.bindings))
        };
        let bounded =
            self.with_arguments(signature, &signature.type_parameters.iter().map(bound).collect::<Vec<_>>());
        let (loose, bounded) = (self.parameters(&loose), self.parameters(&bounded));
        Verdict::all(arguments.iter().enumerate().map(|(index, &argument)| {
            let parameters = if argument.unwrapped().is_function() { &loose } else { &bounded };
            self.parameter_at(parameters, index).map_or(Verdict::Yes, |it| self.may_be(argument, it))
        }))
    }

    fn may_be(&self, value: Node<'p>, wanted: Type) -> Verdict {
        let (value, options) = (value.bare(), self.alternatives(wanted));
        if options.iter().any(|&it| self.is_top(it)) {
            return Verdict::Yes;
        }
        let some = |fits: &dyn Fn(Type) -> Verdict| {
            Verdict::any(options.iter().map(|&it| match it {
                Type::UNRESOLVED => Verdict::Maybe,
                Type::EMPTY | Type::NON_PRIMITIVE => Verdict::Yes,
                _ if it.is_nullish() || self.is_primitive(it) => Verdict::No,
                _ => fits(self.upper_bound(it)),
            }))
        };
        match value.kind() {
            AstKind::Function(_) | AstKind::ArrowFunctionExpression(_) => {
                some(&|it| self.function_may_be(value, it))
            }
            AstKind::ObjectExpression(_) | AstKind::JSXOpeningElement(_) => {
                some(&|it| self.object_may_be(value, it))
            }
            AstKind::JSXExpressionContainer(it) => self.may_be(value.to(it.expression.node_id()), wanted),
            AstKind::ArrayExpression(array) => some(&|list| {
                let is_spread = array.elements.iter().any(|it| it.is_spread());
                let is_short = matches!(self.shape(list), Shape::Tuple(all, _) if !is_spread && all.iter().filter(|it| it.arity == Arity::Required).count() > array.elements.len());
                if is_short
                    || self.list_element(list, None).is_none()
                        && self.assignable(self.array(Type::ANY), list) == Verdict::No
                {
                    return Verdict::No;
                }
                Verdict::all(array.elements.iter().enumerate().map(|(index, it)| {
                    match self.list_element(list, Some(index)) {
                        Some(element) => self.may_be(value.to(it.node_id()), element),
                        None => (!matches!(self.shape(list), Shape::Tuple(..))).into(),
                    }
                }))
            }),
            _ if value.callee().is_some()
                && value.arguments().iter().any(|&it| self.holds_context_sensitive(it)) =>
            {
                let result = self.called_signature(value).map(|it| self.result(&self.erased(&it, Type::ANY)));
                self.assignable(result.unwrap_or(Type::UNRESOLVED), wanted)
            }
            _ => match self.argument_type(value) {
                // The compiler first looks for an overload that takes `any` as it is.
                any if matches!(self.shape(any), Shape::Any(_)) => Verdict::Maybe,
                given => self.assignable(given, wanted),
            },
        }
    }

    fn function_may_be(&self, function: Node<'p>, wanted: Type) -> Verdict {
        let signatures = self.signatures(wanted, Invocation::Call);
        let Some(signature) = signatures.first() else {
            return self.assignable(self.of_node(function), wanted);
        };
        let own = Signature::of(function, Rc::from([]));
        if self.predicate(signature).is_some_and(|it| !it.asserts) {
            let header = function.header();
            let may_narrow = header.is_some_and(|it| it.result.is_none() && !it.parameters.is_empty())
                && self.is_context_sensitive(function);
            return if may_narrow {
                self.narrows_own_parameter(function, &self.parameters(signature))
            } else {
                self.predicate(&own).is_some()
            }
            .into();
        }
        let (given, count) = (
            self.parameters(signature),
            function.header().map_or(0, |it| {
                it.parameters.items.iter().filter(|it| !it.optional && it.initializer.is_none()).count()
            }),
        );
        (count <= given.len() || given.iter().any(|it| it.arity == Arity::Rest)).into()
    }

    fn object_may_be(&self, literal: Node<'p>, wanted: Type) -> Verdict {
        let (members, Some(keys)) = (self.members(literal, false), self.keys(wanted)) else {
            return Verdict::Maybe;
        };
        let is_closed = !keys.is_empty()
            && self.index_signature(wanted, Type::STRING).is_none()
            && literal.kind().as_object_expression().is_some();
        let lacks = |name: &str| {
            name != "children"
                && self.property(wanted, name).found().is_some_and(|it| !it.is_optional)
                && matches!(self.property(self.of_node(literal), name), Lookup::Absent)
        };
        if self.is_callable(wanted)
            || keys.iter().any(|it| lacks(it))
            || is_closed && !members.names.is_empty() && !members.names.iter().any(|it| keys.contains(it))
        {
            return Verdict::No;
        }
        Verdict::all(members.names.iter().filter(|it| keys.contains(it)).map(|name| {
            let value = members.named(name).first().and_then(|it| it.initializer());
            value.map_or(Verdict::Yes, |it| self.may_be(it, self.member(wanted, name)))
        }))
    }

    fn apply(&self, call: Node<'p>, signature: &Signature<'p>, stage: Stage) -> Signature<'p> {
        if signature.type_parameters.is_empty() {
            return signature.clone();
        }
        let mut inference = Inference::new(self, signature.type_parameters.clone(), &signature.bindings);
        let open = self.with_bindings(signature, inference.open_bindings());
        let (parameters, arguments) = (self.parameters(&open), call.operands());
        inference.waiting = Some(match stage {
            Stage::Before(_) => (call.parent_if_tag(), call.start()),
            Stage::Function(from) => (call.parent_if_tag(), from),
            Stage::Done => (call.parent_if_tag(), TextSize::new(u32::MAX)),
        });
        if let Some((this, object)) =
            self.this_parameter(&open).zip(call.invoked().and_then(|it| it.unwrapped().receiver()))
        {
            inference.infer(self.non_nullish(self.of_node(object)), this);
        }
        let count = if let Stage::Before(index) = stage { index } else { arguments.len() };
        let whole_rest =
            parameters.last().filter(|it| it.arity == Arity::Rest && self.array_element(it.ty).is_none());
        for (index, &argument) in arguments.iter().enumerate().take(count) {
            let wanted = self.parameter_at(&parameters, index).filter(|&it| self.has_slots(it));
            if let Some(wanted) = wanted.filter(|_| whole_rest.is_none() || index + 1 < parameters.len()) {
                inference.infer(self.argument_type(argument), wanted);
            }
        }
        if let Some(rest) = whole_rest.filter(|_| stage == Stage::Done) {
            let elements = arguments.iter().skip(parameters.len() - 1).map(|&it| match it.kind() {
                AstKind::SpreadElement(spread) => {
                    Element { ty: self.of_node(it.of(&spread.argument)), arity: Arity::Rest }
                }
                _ => Element { ty: self.stored(it), arity: Arity::Required },
            });
            inference.infer(
                self.resolve(self.make(Shape::Tuple(elements.collect(), Mutability::Mutable))),
                rest.ty,
            );
        }
        let result = self.result(&open);
        if let Some(expected) =
            (inference.lacks_candidates() && self.has_slots(result)).then(|| self.expected(call)).flatten()
            && (stage == Stage::Done || !self.is_top(expected))
        {
            inference.rank = 1;
            inference.infer(expected, result);
            // `new Map(list.map(...))` asks the callback for pairs, though it does not know yet of what.
            let elements =
                self.alternatives(self.non_nullish(expected)).into_iter().map(|it| self.iterated(it));
            for tuple in elements.filter(|it| matches!(self.shape(*it), Shape::Tuple(..))) {
                inference.infer(self.array(self.settled(tuple)), result);
            }
        }
        self.with_bindings(signature, inference.call_bindings(result, stage == Stage::Done))
    }
}

impl Node<'_> {
    /// A JSX tag's children count among its arguments.
    fn parent_if_tag(self) -> Self {
        if matches!(self.kind(), AstKind::JSXOpeningElement(_)) { self.parent() } else { self }
    }
}

fn invocation(call: Node<'_>) -> Invocation {
    match call.kind() {
        AstKind::NewExpression(_) => Invocation::New,
        AstKind::CallExpression(it) if it.callee.is_super() => Invocation::New,
        _ => Invocation::Call,
    }
}
