//! Looks into a type: expands aliases, and evaluates `keyof`, indexed access, conditions and templates.

use oxc_ast::AstKind;
use oxc_ast::ast::{TSConditionalType, TSTemplateLiteralType};

use super::inference::Inference;
use super::instantiate::{bound, infer_parameters};
use super::relation::Verdict;
use super::shape::{Arity, Bindings, Element, Shape, Value};
use super::{Node, Type, Types};
use crate::analysis::Limit;

/// The most members that multiplying unions out may give.
const WIDEST: Limit = Limit::new(400);

impl<'p> Types<'p> {
    /// The same type with no alias or operator on top, unless a type parameter holds that up.
    pub(crate) fn resolve(&self, ty: Type) -> Type {
        crate::analysis::stack::require_room();
        use Shape::{Alias, Conditional, Indexed, Intersection, Keyof, Mapped, Template, Tuple, Union};
        match self.shape(ty) {
            Alias(..) | Conditional(..) | Indexed(..) | Intersection(_) | Keyof(_) | Mapped(..)
            | Template(..) | Tuple(..) | Union(_) => {
                self.ask(&self.tables.resolved, ty, || self.evaluate(ty))
            }
            _ => ty,
        }
    }

    /// The resolved members of a union; any other type alone.
    pub(crate) fn alternatives(&self, ty: Type) -> Vec<Type> {
        let ty = self.resolve(ty);
        match self.shape(ty) {
            Shape::Union(members) => members.to_vec(),
            Shape::Never => Vec::new(),
            _ => vec![ty],
        }
    }

    /// The alternatives that `keeps` accepts, under the names that they had where those still fit.
    pub(crate) fn filter(&self, ty: Type, keeps: &dyn Fn(Type) -> bool) -> Type {
        let all = self.alternatives(ty);
        // One member that cannot be read would hide the others.
        if let (Shape::Union(members), [Type::UNRESOLVED]) = (self.shape(ty), &all[..]) {
            return self.union(members.iter().map(|&it| self.filter(it, keeps)));
        }
        let kept: Vec<_> = all.iter().copied().filter(|&it| keeps(it)).collect();
        if kept.len() == all.len() {
            return ty;
        }
        let named = self.named_parts(ty, 0);
        let pieces = named.into_iter().flat_map(|part| {
            let inner = self.alternatives(part);
            let own: Vec<_> = inner.iter().copied().filter(|it| kept.contains(it)).collect();
            if own.len() == inner.len() { vec![part] } else { own }
        });
        let pieces: Vec<_> = pieces.collect();
        let covered: usize = pieces.iter().map(|&it| self.alternatives(it).len()).sum();
        self.union(if covered == kept.len() { pieces } else { kept })
    }

    pub(crate) fn non_nullish(&self, ty: Type) -> Type {
        let kept = self.filter(ty, &|it| !it.is_nullish());
        match self.shape(self.resolve(kept)) {
            Shape::Unknown => Type::EMPTY,
            _ if self.is_generic(self.resolve(kept)) && self.may_be_nullish(kept) => {
                self.standard("NonNullable", &[kept])
            }
            _ => kept,
        }
    }

    /// For some type argument, if it is generic.
    pub(crate) fn may_be_nullish(&self, ty: Type) -> bool {
        self.alternatives(self.upper_bound(ty)).iter().any(|&it| it.is_nullish() || it == Type::UNKNOWN)
    }

    /// Whether a type parameter decides what kind of type this resolved type is.
    pub(crate) fn is_generic(&self, ty: Type) -> bool {
        match self.shape(ty) {
            Shape::Parameter(_)
            | Shape::Slot(_)
            | Shape::Keyof(_)
            | Shape::Indexed(..)
            | Shape::Conditional(..) => true,
            Shape::Union(list) | Shape::Intersection(list) => list.iter().any(|&it| self.is_generic(it)),
            Shape::Tuple(elements, _) => {
                elements.iter().any(|it| it.arity == Arity::Rest && self.is_generic(self.resolve(it.ty)))
            }
            Shape::Mapped(node, bindings) => self.is_generic(self.mapped_keys(*node, bindings)),
            Shape::Template(..) => !self.variables(ty).is_empty(),
            _ => false,
        }
    }

    /// The resolved type, with each type parameter on top replaced by what it extends.
    pub(crate) fn upper_bound(&self, ty: Type) -> Type {
        let ty = self.resolve(ty);
        if !self.is_generic(ty) {
            return ty;
        }
        self.ask(&self.tables.bounds, ty, || match self.shape(ty) {
            Shape::Parameter(it) | Shape::Slot(it) => {
                self.constraint(*it).map_or(Type::UNKNOWN, |it| self.upper_bound(it))
            }
            Shape::Union(list) => self.union(list.iter().map(|&it| self.upper_bound(it))),
            Shape::Intersection(list) => {
                self.resolve(self.intersection(list.iter().map(|&it| self.upper_bound(it))))
            }
            Shape::Keyof(_) => self.union([Type::STRING, Type::NUMBER, Type::SYMBOL]),
            Shape::Indexed(object, key) => {
                let (object, key) = (self.upper_bound(*object), self.resolve(*key));
                let key = match self.shape(key) {
                    Shape::Parameter(it) => self.constraint(*it).map_or(key, |it| self.resolve(it)),
                    _ => key,
                };
                let key = if matches!(self.shape(key), Shape::Keyof(_)) {
                    self.keyof(object)
                } else {
                    self.upper_bound(key)
                };
                match object {
                    Type::UNKNOWN | Type::NON_PRIMITIVE | Type::EMPTY => Type::UNKNOWN,
                    _ => self.upper_bound(self.indexed(object, key)),
                }
            }
            Shape::Conditional(node, _) => self
                .unfold(*node, || self.union(self.branches(ty).into_iter().map(|it| self.upper_bound(it))))
                .unwrap_or(Type::UNRESOLVED),
            Shape::Template(..) => Type::STRING,
            _ => ty,
        })
    }

    /// `None` once the type at `node` has led to itself twice: with ever new arguments, that would have no end.
    pub(super) fn unfold<T>(&self, node: Node<'p>, work: impl FnOnce() -> T) -> Option<T> {
        if self.unfolding.borrow().iter().filter(|it| **it == node).count() > 1 {
            return None;
        }
        self.unfolding.borrow_mut().push(node);
        let result = work();
        self.unfolding.borrow_mut().pop();
        Some(result)
    }

    /// What a conditional type that cannot be decided yet may come to.
    pub(super) fn branches(&self, ty: Type) -> Vec<Type> {
        let Shape::Conditional(node, bindings) = self.shape(ty) else { return Vec::new() };
        let Some(it) = node.kind().as_ts_conditional_type() else { return Vec::new() };
        [&it.true_type, &it.false_type]
            .map(|it| self.instantiate(self.written(node.to(it.node_id())), bindings))
            .into()
    }

    /// What `await` gives for a value of this type.
    pub(crate) fn awaited(&self, ty: Type) -> Type {
        self.ask(&self.tables.awaited, ty, || {
            let all = self.alternatives(ty);
            let each = all.iter().map(|&it| match self.shape(it) {
                Shape::Instance(_, arguments) if self.is_standard(it, &["Promise", "PromiseLike"]) => {
                    self.awaited(arguments[0])
                }
                Shape::Parameter(_) | Shape::Indexed(..) | Shape::Conditional(..)
                    if self.upper_bound(it) == Type::UNKNOWN && !self.is_standard(ty, &["Awaited"]) =>
                {
                    self.standard("Awaited", &[it])
                }
                Shape::Instance(..) | Shape::Object(..) | Shape::Intersection(_) | Shape::Parameter(_)
                    if self.property(it, "then").found().is_some() =>
                {
                    self.resolve(self.standard("Awaited", &[self.upper_bound(it)]))
                }
                _ => it,
            });
            let results: Vec<_> = each.collect();
            if results == all { ty } else { self.union(results) }
        })
    }

    /// Whether `ty`, as it is written, is one of these types of the standard library.
    pub(crate) fn is_standard(&self, ty: Type, names: &[&'static str]) -> bool {
        let (Shape::Instance(node, _) | Shape::Alias(node, _)) = self.shape(ty) else { return false };
        !node.is_in_project() && names.iter().any(|name| self.standard_declaration(name) == Some(*node))
    }

    /// What an alias stands for, as it is written there.
    pub(crate) fn expand(&self, alias: Node<'p>, arguments: &[Type]) -> Type {
        let Some(declaration) = alias.kind().as_ts_type_alias_declaration() else {
            let parts = self.parts(alias);
            let members = parts.iter().flat_map(|&it| self.members(it, false).nodes().collect::<Vec<_>>());
            return self.union(members.map(|it| self.literal(Value::EnumMember(it), false)));
        };
        let body = alias.to(declaration.type_annotation.node_id());
        match (body.kind(), arguments) {
            (AstKind::TSIntrinsicKeyword(_), [argument]) => self.intrinsic(&declaration.id.name, *argument),
            (AstKind::TSIntrinsicKeyword(_), []) => Type::UNDEFINED,
            _ => self.instantiate(self.written(body), &self.bindings(alias, arguments, None)),
        }
    }

    /// The members of a union as they are written, looking through aliases of unions only as far as needed.
    fn named_parts(&self, ty: Type, depth: u32) -> Vec<Type> {
        match self.shape(ty) {
            Shape::Union(members) => members.to_vec(),
            Shape::Alias(node, arguments) if depth < 4 => {
                self.named_parts(self.expand(*node, arguments), depth + 1)
            }
            _ => vec![ty],
        }
    }

    fn evaluate(&self, ty: Type) -> Type {
        match self.shape(ty) {
            Shape::Alias(node, arguments) => self.resolve(self.expand(*node, arguments)),
            Shape::Union(members) => self.union(members.iter().map(|&it| self.resolve(it))),
            Shape::Intersection(members) => self.multiply_out(members),
            Shape::Keyof(object) => self.keyof(*object),
            Shape::Indexed(object, key) => self.resolve_once(ty, self.indexed(*object, *key)),
            Shape::Mapped(node, bindings) => {
                self.resolve_once(ty, self.map_over(*node, bindings).unwrap_or(ty))
            }
            Shape::Tuple(elements, mutability) => {
                let flat = elements.iter().flat_map(|it| match it.arity {
                    Arity::Rest if let Shape::Tuple(inner, _) = self.shape(self.resolve(it.ty)) => {
                        inner.to_vec()
                    }
                    _ => vec![*it],
                });
                match &flat.collect::<Vec<_>>()[..] {
                    [Element { ty, arity: Arity::Rest }] if self.array_element(*ty).is_some() => {
                        self.resolve(*ty)
                    }
                    flat => self.make(Shape::Tuple(flat.into(), *mutability)),
                }
            }
            Shape::Conditional(node, bindings) if let Some(it) = node.kind().as_ts_conditional_type() => {
                self.resolve_once(ty, self.decide(*node, it, bindings).unwrap_or(ty))
            }
            Shape::Template(node, bindings) if let Some(it) = node.kind().as_ts_template_literal_type() => {
                self.fill_template(*node, it, bindings).unwrap_or(ty)
            }
            _ => ty,
        }
    }

    fn resolve_once(&self, from: Type, to: Type) -> Type {
        if from == to { to } else { self.resolve(to) }
    }

    fn multiply_out(&self, members: &[Type]) -> Type {
        let mut products = vec![Type::UNKNOWN];
        for &member in members {
            let factors = self.alternatives(member);
            if products.len() * factors.len() > WIDEST.get() * 4 {
                return Type::UNRESOLVED;
            }
            let pairs = products.iter().flat_map(|&left| factors.iter().map(move |&right| (left, right)));
            products =
                pairs.map(|(left, right)| self.meet(left, right)).filter(|&it| it != Type::NEVER).collect();
        }
        self.union(products)
    }

    /// The intersection of two resolved types that are no unions.
    fn meet(&self, left: Type, right: Type) -> Type {
        let is_primitive = |it: Type| self.is_primitive(it) || it.is_nullish();
        let is_object = |it: Type| !is_primitive(it) && !self.is_generic(it) && !self.is_opaque(it);
        match (left, right) {
            (Type::UNKNOWN, other) => other,
            _ if is_primitive(left) && is_primitive(right) => match self.assignable(left, right) {
                Verdict::No if self.assignable(right, left) == Verdict::No => Type::NEVER,
                Verdict::No => right,
                _ => left,
            },
            (one, other) | (other, one) if one.is_nullish() && is_object(other) => Type::NEVER,
            (Type::EMPTY, other) | (other, Type::EMPTY) if is_object(other) => other,
            (Type::NON_PRIMITIVE, other) | (other, Type::NON_PRIMITIVE) if is_primitive(other) => Type::NEVER,
            (other, Type::EMPTY) if is_primitive(other) && other != Type::STRING => other,
            _ if is_object(left) && is_object(right) && self.differ_in_tag(left, right) => Type::NEVER,
            _ => self.intersection([left, right]),
        }
    }

    /// `None` while a type parameter holds the decision up.
    fn decide(&self, node: Node<'p>, condition: &TSConditionalType<'p>, bindings: &Bindings) -> Option<Type> {
        let written = self.written(node.to(condition.check_type.node_id()));
        let checked = self.resolve(self.instantiate(written, bindings));
        let is_distributed = matches!(self.shape(written), Shape::Parameter(_));
        if is_distributed && matches!(self.shape(checked), Shape::Union(_) | Shape::Never) {
            let each = self
                .alternatives(checked)
                .into_iter()
                .map(|it| self.make(Shape::Conditional(node, rebound(bindings, written, it))));
            return Some(self.union(each));
        }
        let is_held_up = |ty: Type| match self.shape(ty) {
            Shape::Tuple(elements, _) => elements.iter().any(|it| self.is_generic(self.resolve(it.ty))),
            _ => self.is_generic(ty),
        };
        if checked == Type::UNRESOLVED || is_held_up(checked) {
            return (checked == Type::UNRESOLVED).then_some(checked);
        }
        let pattern = node.to(condition.extends_type.node_id());
        let mut inference = Inference::new(self, infer_parameters(pattern).collect(), bindings);
        inference.infer(checked, self.instantiate(self.written(pattern), &inference.open_bindings()));
        let inner = inference.matched_bindings();
        let wanted = self.resolve(self.instantiate(self.written(pattern), &inner));
        if is_held_up(wanted) && infer_parameters(pattern).next().is_none() {
            return None;
        }
        let branch =
            |it: &oxc_ast::ast::TSType<'p>| self.instantiate(self.written(node.to(it.node_id())), &inner);
        if matches!(self.shape(checked), Shape::Any(_)) && !self.is_top(wanted) {
            return Some(self.union([branch(&condition.true_type), branch(&condition.false_type)]));
        }
        let verdict = self.assignable(checked, wanted);
        if verdict != Verdict::No {
            self.note_comparison(checked, wanted);
        }
        match verdict {
            Verdict::Yes => Some(branch(&condition.true_type)),
            Verdict::No => Some(branch(&condition.false_type)),
            Verdict::Maybe if self.variables(checked).is_empty() => Some(Type::UNRESOLVED),
            Verdict::Maybe => None,
        }
    }

    /// `None` unless every hole is a literal or a union of literals.
    fn fill_template(
        &self,
        node: Node<'p>,
        template: &TSTemplateLiteralType<'p>,
        bindings: &Bindings,
    ) -> Option<Type> {
        for hole in &template.types {
            self.note_derived(self.instantiate(self.written(node.to(hole.node_id())), bindings), node);
        }
        let mut texts = vec![String::new()];
        for (index, part) in template.quasis.iter().enumerate() {
            let fillings = match template.types.get(index) {
                Some(hole) => {
                    let hole =
                        self.alternatives(self.instantiate(self.written(node.to(hole.node_id())), bindings));
                    if hole.contains(&Type::UNRESOLVED) {
                        return Some(Type::UNRESOLVED);
                    }
                    hole.into_iter().map(|it| self.key_name(it)).collect::<Option<_>>()?
                }
                None => vec!["".into()],
            };
            if texts.len() * fillings.len() > WIDEST.get() {
                return Some(Type::UNRESOLVED);
            }
            texts = texts
                .iter()
                .flat_map(|it| fillings.iter().map(move |hole| format!("{it}{}{hole}", part.value.raw)))
                .collect();
        }
        Some(self.union(texts.iter().map(|it| self.string(it, false, Some(node)))))
    }

    fn intrinsic(&self, name: &str, argument: Type) -> Type {
        let change = |text: &str| {
            let (first, rest) = text.split_at(text.chars().next().map_or(0, char::len_utf8));
            match name {
                "Uppercase" => text.to_uppercase(),
                "Lowercase" => text.to_lowercase(),
                "Capitalize" => first.to_uppercase() + rest,
                _ => first.to_lowercase() + rest,
            }
        };
        if name == "NoInfer" {
            return argument;
        }
        self.union(self.alternatives(argument).into_iter().map(|it| match self.literal_of(it) {
            Some(literal) if let Value::String(text) = &literal.value => {
                literal.spelled_by.inspect(|node| self.note_derived(it, *node));
                self.string(&change(text), false, None)
            }
            _ if it == Type::STRING => it,
            _ => Type::UNRESOLVED,
        }))
    }
}

pub(super) fn rebound(bindings: &[(Type, Type)], parameter: Type, ty: Type) -> Bindings {
    let is_new = bound(bindings, parameter) == parameter;
    let changed = bindings.iter().map(|&it| if it.0 == parameter { (parameter, ty) } else { it });
    changed.chain(is_new.then_some((parameter, ty))).collect()
}
