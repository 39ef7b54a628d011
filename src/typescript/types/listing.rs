//! Which keys a type has: its names, and its index signatures.

use std::rc::Rc;

use oxc_ast::AstKind;

use super::shape::{Name, Shape};
use super::{Node, Type, Types};
use crate::typescript::Spanned;

impl<'p> Types<'p> {
    /// The names of the properties, without those that every object has. `None` if some are not known.
    pub(crate) fn keys(&self, ty: Type) -> Option<Rc<[Name]>> {
        let ty = self.resolve(ty);
        self.questions.ask(&self.tables.keys, ty, (None, None), || {
            let mut names = self.list_keys(ty)?;
            let mut seen = rustc_hash::FxHashSet::default();
            names.retain(|it| seen.insert(it.clone()));
            Some(names.into())
        })
    }

    /// What the index signature for `key`, which is `string`, `number` or `symbol`, gives.
    pub(crate) fn index_signature(&self, ty: Type, key: Type) -> Option<Type> {
        let ty = self.resolve(ty);
        let fits = |own: Type| {
            self.alternatives(self.upper_bound(own)).iter().any(|&it| {
                it == key
                    || it == Type::STRING && key == Type::NUMBER
                    || matches!(self.shape(it), Shape::Any(_) | Shape::Template(..))
            })
        };
        let declared = |owner: Node<'p>, bindings: &[(Type, Type)]| {
            self.members(owner, false).unnamed.iter().find_map(|it| match it.kind() {
                AstKind::TSIndexSignature(signature) => {
                    let written =
                        |it: &oxc_ast::ast::TSTypeAnnotation<'p>| self.written(owner.to(it.node_id()));
                    fits(written(&signature.parameter.type_annotation))
                        .then(|| self.instantiate(written(&signature.type_annotation), bindings))
                }
                AstKind::ObjectProperty(_) => Some(self.instantiate(self.declared(*it), bindings)),
                AstKind::SpreadElement(spread) if self.members(owner, false).names.is_empty() => self
                    .index_signature(
                        self.instantiate(self.of_node(it.to(spread.argument.node_id())), bindings),
                        key,
                    ),
                _ => None,
            })
        };
        self.questions.ask(&self.tables.index_signatures, (ty, key), (None, Some(Type::UNRESOLVED)), || {
            match self.shape(ty) {
                Shape::Any(_) => Some(ty),
                Shape::Object(node, bindings) => declared(*node, bindings),
                Shape::Instance(node, arguments) => {
                    let own = self
                        .parts(*node)
                        .iter()
                        .find_map(|&it| declared(it, &self.bindings(it, arguments, Some(ty))));
                    own.or_else(|| {
                        self.supertypes(ty, ty).into_iter().find_map(|it| self.index_signature(it, key))
                    })
                }
                Shape::Mapped(node, bindings) => {
                    let entry = self.mapped_entries(*node, bindings).into_iter().find(|it| fits(it.0))?;
                    Some(self.mapped_value(*node, bindings, entry.1))
                }
                Shape::Tuple(..) => self.list_element(ty, None).filter(|_| key == Type::NUMBER),
                Shape::Without(object, _) => self.index_signature(*object, key),
                Shape::Union(list) => {
                    let each =
                        list.iter().filter(|it| !it.is_nullish()).map(|&it| self.index_signature(it, key));
                    Some(self.union(each.collect::<Option<Vec<_>>>()?))
                }
                Shape::Intersection(list) => {
                    let each: Vec<_> = list.iter().filter_map(|&it| self.index_signature(it, key)).collect();
                    (!each.is_empty()).then(|| self.intersection(each))
                }
                Shape::Namespace(it) => (key == Type::NUMBER && self.is_enum(*it)).then_some(Type::STRING),
                _ => self.index_signature(self.apparent(ty)?, key),
            }
        })
    }

    /// What an object literal or a JSX tag spreads, with where.
    pub(crate) fn spreads(
        &self,
        literal: Node<'p>,
        bindings: &[(Type, Type)],
    ) -> Vec<(crate::text::TextSize, Type)> {
        let members = self.members(literal, false);
        let operands = members.unnamed.iter().filter_map(|it| match it.kind() {
            AstKind::SpreadElement(it) => Some(literal.to(it.argument.node_id())),
            AstKind::JSXSpreadAttribute(it) => Some(literal.to(it.argument.node_id())),
            _ => None,
        });
        operands.map(|it| (it.start(), self.instantiate(self.of_node(it), bindings))).collect()
    }

    fn list_keys(&self, ty: Type) -> Option<Vec<Name>> {
        let of_all = |types: &mut dyn Iterator<Item = Type>| {
            Some(types.map(|it| self.keys(it)).collect::<Option<Vec<_>>>()?.concat())
        };
        match self.shape(ty) {
            Shape::Any(_) | Shape::Unresolved => None,
            Shape::Union(list) => {
                let mut names = self.keys(list[0])?.to_vec();
                for &other in &list[1..] {
                    let theirs = self.keys(other)?;
                    names.retain(|it| theirs.contains(it));
                }
                Some(names)
            }
            Shape::Intersection(list) => of_all(&mut list.iter().copied()),
            Shape::Instance(node, _) => {
                let own: Vec<_> =
                    self.parts(*node).iter().flat_map(|&it| self.members(it, false).names.clone()).collect();
                Some([own, of_all(&mut self.supertypes(ty, ty).into_iter())?].concat())
            }
            Shape::Class(node) => Some(
                [
                    self.members(*node, true).names.clone(),
                    of_all(&mut self.base_constructor(*node).into_iter())?,
                ]
                .concat(),
            ),
            Shape::Namespace(entity) => self.namespace_keys(*entity),
            Shape::Object(node, bindings) => {
                let spread = self.spreads(*node, bindings).into_iter().flat_map(|it| self.alternatives(it.1));
                Some(
                    [
                        of_all(&mut spread.filter(|&it| !self.is_primitive(it)))?,
                        self.members(*node, false).names.clone(),
                    ]
                    .concat(),
                )
            }
            Shape::Without(object, gone) => {
                Some(self.keys(*object)?.iter().filter(|it| !gone.contains(it)).cloned().collect())
            }
            Shape::Mapped(node, bindings) => {
                let entries = self.mapped_entries(*node, bindings);
                entries
                    .iter()
                    .all(|it| it.0 != Type::UNRESOLVED)
                    .then(|| entries.iter().filter_map(|it| self.key_name(it.0)).collect())
            }
            Shape::Function(..) => Some(Vec::new()),
            _ => of_all(&mut self.apparent(ty).into_iter()),
        }
    }
}
