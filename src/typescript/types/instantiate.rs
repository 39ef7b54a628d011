//! Puts types in place of type parameters. It evaluates nothing.

use std::rc::Rc;

use oxc_ast::AstKind;

use super::shape::{Bindings, Element, Shape};
use super::{Node, Type, Types};
use crate::text::mentions;
use crate::typescript::{Space, Spanned};

impl<'p> Types<'p> {
    pub(crate) fn instantiate(&self, ty: Type, bindings: &[(Type, Type)]) -> Type {
        if bindings.is_empty() || !self.is_open(ty) {
            return ty;
        }
        let one = |it: &Type| self.instantiate(*it, bindings);
        let inside = |node: &Node<'p>, own: &Bindings| -> Bindings {
            let outer = self.outer_parameters(*node);
            outer.iter().map(|&it| (it, one(&bound(own, it)))).filter(|(from, to)| from != to).collect()
        };
        self.make(match self.shape(ty) {
            Shape::Parameter(_) | Shape::Slot(_) => return bound(bindings, ty),
            Shape::Union(members) => return self.union(members.iter().map(one)),
            Shape::Intersection(members) => return self.intersection(members.iter().map(one)),
            Shape::Instance(node, arguments) => Shape::Instance(*node, arguments.iter().map(one).collect()),
            Shape::Alias(node, arguments) => Shape::Alias(*node, arguments.iter().map(one).collect()),
            Shape::Object(node, own) => Shape::Object(*node, inside(node, own)),
            Shape::Function(node, own) => Shape::Function(*node, inside(node, own)),
            Shape::Mapped(node, own) => Shape::Mapped(*node, inside(node, own)),
            Shape::Conditional(node, own) => Shape::Conditional(*node, inside(node, own)),
            Shape::Template(node, own) => Shape::Template(*node, inside(node, own)),
            Shape::Without(object, keys) => Shape::Without(one(object), keys.clone()),
            Shape::Tuple(elements, mutability) => Shape::Tuple(
                elements.iter().map(|it| Element { ty: one(&it.ty), ..*it }).collect(),
                *mutability,
            ),
            Shape::Keyof(object) => Shape::Keyof(one(object)),
            Shape::Indexed(object, key) => Shape::Indexed(one(object), one(key)),
            _ => return ty,
        })
    }

    /// The type parameters and slots in `ty`.
    pub(crate) fn variables(&self, ty: Type) -> Rc<[Type]> {
        self.tables.variables.get_or(ty, || {
            if matches!(self.shape(ty), Shape::Parameter(_) | Shape::Slot(_)) {
                return [ty].into();
            }
            let mut found: Vec<_> =
                self.constituents(ty).into_iter().flat_map(|it| self.variables(it).to_vec()).collect();
            found.sort_unstable();
            found.dedup();
            found.into()
        })
    }

    pub(crate) fn has_slots(&self, ty: Type) -> bool {
        self.variables(ty).iter().any(|&it| matches!(self.shape(it), Shape::Slot(_)))
    }

    /// The types that `ty` is put together from, without looking into any declaration.
    pub(crate) fn constituents(&self, ty: Type) -> Vec<Type> {
        match self.shape(ty) {
            Shape::Union(list)
            | Shape::Intersection(list)
            | Shape::Instance(_, list)
            | Shape::Alias(_, list) => list.to_vec(),
            Shape::Object(node, own)
            | Shape::Function(node, own)
            | Shape::Mapped(node, own)
            | Shape::Conditional(node, own)
            | Shape::Template(node, own) => {
                self.outer_parameters(*node).iter().map(|&it| bound(own, it)).collect()
            }
            Shape::Tuple(elements, _) => elements.iter().map(|it| it.ty).collect(),
            Shape::Without(object, _) | Shape::Keyof(object) => vec![*object],
            Shape::Indexed(object, key) => vec![*object, *key],
            _ => Vec::new(),
        }
    }

    /// What the parameters of one declaration of a class, an interface or an alias stand for.
    pub(super) fn bindings(&self, declaration: Node<'p>, arguments: &[Type], this: Option<Type>) -> Bindings {
        let parameters = declaration.type_parameters().zip(arguments.iter().copied());
        let all = parameters.chain(this.map(|it| (declaration, it)));
        all.map(|(node, ty)| (self.make(Shape::Parameter(node)), ty)).collect()
    }

    fn is_open(&self, ty: Type) -> bool {
        !self.variables(ty).is_empty()
    }

    /// The type parameters declared around `node` that its type may depend on.
    fn outer_parameters(&self, node: Node<'p>) -> Rc<[Type]> {
        self.tables.outer_parameters.get_or(node, || {
            let mut found = Vec::new();
            for outer in node.ancestors() {
                found.extend(outer.type_parameters());
                match outer.kind() {
                    AstKind::Class(_) | AstKind::TSInterfaceDeclaration(_) | AstKind::TSMappedType(_) => {
                        found.push(outer)
                    }
                    AstKind::TSConditionalType(it) => {
                        found.extend(infer_parameters(outer.to(it.extends_type.node_id())));
                    }
                    _ => {}
                }
            }
            if !found.is_empty() && is_spelled_out(node) {
                let uses = node
                    .module
                    .scopes
                    .occurrences_in(node.range())
                    .iter()
                    .filter(|it| it.space.meets(Space::TYPE));
                let declared =
                    uses.filter_map(|it| node.module.symbol(it.symbol?).declarations(Space::TYPE).next());
                let used: Vec<_> = declared.map(|it| node.to(it.node)).collect();
                let is_this = |it: &Node<'p>| {
                    matches!(it.kind(), AstKind::Class(_) | AstKind::TSInterfaceDeclaration(_))
                };
                found
                    .retain(|it| if is_this(it) { mentions(node.text(), "this") } else { used.contains(it) });
            }
            found.into_iter().map(|it| self.make(Shape::Parameter(it))).collect()
        })
    }
}

pub(super) fn bound(bindings: &[(Type, Type)], parameter: Type) -> Type {
    bindings.iter().find(|it| it.0 == parameter).map_or(parameter, |it| it.1)
}

/// The parameters that `infer` declares in the pattern of a conditional type.
pub(super) fn infer_parameters(pattern: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let all = pattern
        .descendants()
        .filter_map(|it| Some(it.to(it.kind().as_ts_infer_type()?.type_parameter.node_id())));
    all.filter(move |parameter| {
        let declares = |it: &Node<'_>| {
            it.kind()
                .as_ts_conditional_type()
                .is_some_and(|it| it.extends_type.range().contains_range(parameter.range()))
        };
        parameter.ancestors().find(declares) == Some(pattern.parent())
    })
}

/// Whether the node's type has nothing in it that its text does not name.
fn is_spelled_out(node: Node<'_>) -> bool {
    let is_expression = matches!(node.kind(), AstKind::ObjectExpression(_) | AstKind::JSXOpeningElement(_));
    !is_expression && node.header().is_none_or(|it| it.body.is_none()) && !node.text().contains("typeof")
}
