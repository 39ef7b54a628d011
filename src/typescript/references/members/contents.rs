//! The declarations of the name in a value, and in all the data that it holds.

use std::collections::VecDeque;
use std::rc::Rc;

use oxc_ast::AstKind;
use rustc_hash::FxHashSet;

use super::graph::{Graph, Mark};
use super::spellings::is_universal;
use crate::analysis::Limit;
use crate::typescript::syntax::Node;
use crate::typescript::types::{Name, Shape, Type, Types, prototypes};

/// Type arguments can grow without end. After this many uses of generic types, each is taken to hold all its arguments.
const MOST_INSTANCES: Limit = Limit::new(400);

impl<'p> Graph<'_, 'p> {
    pub(super) fn reachable(&mut self, ty: Type) -> Rc<[Node<'p>]> {
        let types = self.types;
        if let Some(known) = self.reachable.get(&ty) {
            return known.clone();
        }
        let (mut found, mut waiting, mut seen) = (Vec::new(), VecDeque::from([ty]), FxHashSet::default());
        let mut instances = 0;
        while let Some(part) = waiting.pop_front() {
            if !seen.insert(part) || matches!(types.shape(part), Shape::Function(..)) {
                continue;
            }
            let arguments = types.constituents(part);
            instances += usize::from(!arguments.is_empty());
            let options = match !arguments.is_empty() && instances > MOST_INSTANCES.get() {
                true if general(types, part) != Some(part) => {
                    arguments.into_iter().chain(general(types, part)).collect()
                }
                _ => types.alternatives(types.upper_bound(part)),
            };
            if options != [part] {
                waiting.extend(options);
            } else if !is_bare(types, part) {
                let is_foreign = matches!(types.shape(part), Shape::Instance(it, _) if !it.is_in_project());
                let own = (!is_foreign).then(|| types.property(part, self.name).found()).flatten();
                found.extend(own.iter().flat_map(|it| &it.declarations).filter(|it| !is_universal(**it)));
                waiting.extend(self.held_by(part).iter());
            }
        }
        self.reachable.entry(ty).or_insert(found.into()).clone()
    }

    pub(super) fn mark_inside(&mut self, ty: Type, mark: &Mark<'p>) {
        let inside = self.reachable(ty);
        self.mark(&inside, mark);
    }

    /// The types of the data that a value of a resolved type holds itself.
    pub(super) fn held_by(&mut self, ty: Type) -> Rc<[Type]> {
        let types = self.types;
        let held = self.held.entry(ty).or_insert_with(|| match types.shape(ty) {
            _ if is_bare(types, ty) => Rc::from([]),
            Shape::Function(..) | Shape::Namespace(_) | Shape::Class(_) => Rc::from([]),
            Shape::Instance(node, arguments) if !node.is_in_project() => arguments.clone(),
            Shape::Tuple(..) => types.constituents(ty).into(),
            shape => {
                let general = if let Shape::Instance(it, _) = shape { types.own_type(*it) } else { ty };
                let is_data = |name: &&Name| {
                    types.property(general, name).found().is_some_and(|it| {
                        let holds_data = |it: &Node<'p>| {
                            is_stored(*it) && !it.initializer().is_some_and(Node::is_function)
                        };
                        !is_method(&it.declarations) && it.declarations.iter().all(holds_data)
                    })
                };
                let keys = known_keys(types, general);
                let data = keys.iter().filter(is_data).filter_map(|it| types.property(ty, it).found());
                data.map(|it| types.content(&it)).chain(types.index_signature(ty, Type::STRING)).collect()
            }
        });
        held.clone()
    }
}

/// All keys; or, if a base or a spread cannot be read, those of the other parts.
pub(super) fn known_keys(types: &Types<'_>, ty: Type) -> Rc<[Name]> {
    types.keys(ty).unwrap_or_else(|| {
        let (mut names, mut waiting, mut seen) = (Vec::new(), vec![ty], FxHashSet::default());
        while let Some(part) = waiting.pop().map(|it| types.resolve(it)) {
            match (types.keys(part), types.shape(part)) {
                (Some(keys), _) => names.extend(keys.iter().cloned()),
                (_, Shape::Instance(node, _)) if seen.insert(*node) => {
                    names.extend(
                        types.parts(*node).iter().flat_map(|&it| types.members(it, false).names.clone()),
                    );
                    waiting.extend(types.supertypes(part, part));
                }
                (_, Shape::Object(node, bindings)) if seen.insert(*node) => {
                    names.extend(types.members(*node, false).names.iter().cloned());
                    waiting.extend(types.spreads(*node, bindings).into_iter().map(|it| it.1));
                }
                (_, Shape::Intersection(_) | Shape::Without(..)) => waiting.extend(types.constituents(part)),
                _ => {}
            }
        }
        names.into()
    })
}

/// A member without a written type counts too if it only gives a method another name.
pub(super) fn is_method(declarations: &[Node<'_>]) -> bool {
    let is_alias = |it: &Node<'_>| {
        let value = it.kind().as_property_definition().and_then(|_| it.initializer()).map(Node::bare);
        value.is_some_and(|it| it.is_function() || it.receiver().is_some_and(|it| it.bare().is_this()))
    };
    !declarations.is_empty()
        && declarations.iter().all(|it| {
            it.annotation().is_none()
                && (it.header().is_some() || it.kind().as_method_definition().is_some() || is_alias(it))
        })
}

/// Whether it is a property that an object has itself, and that printing or copying the object shows.
pub(super) fn is_stored(declaration: Node<'_>) -> bool {
    !matches!(
        declaration.kind(),
        AstKind::MethodDefinition(_) | AstKind::TSMethodSignature(_) | AstKind::AccessorProperty(_)
    ) && !declaration.key().is_some_and(|it| it.is_private_identifier())
        && prototypes::extended_by(declaration).is_none()
}

/// Whether nothing is known to be inside a value of this resolved type.
fn is_bare(types: &Types<'_>, ty: Type) -> bool {
    types.is_opaque(ty) || types.is_primitive(ty) || ty.is_nullish()
}

/// What a generic type holds whatever its arguments are.
fn general(types: &Types<'_>, ty: Type) -> Option<Type> {
    Some(match *types.shape(ty) {
        Shape::Instance(node, _) | Shape::Alias(node, _) => types.own_type(node),
        Shape::Object(node, _) => types.make(Shape::Object(node, Rc::from([]))),
        Shape::Conditional(node, _) => types.written(node),
        Shape::Mapped(node, _) => {
            types.written(node.to(node.kind().as_ts_mapped_type()?.type_annotation.as_ref()?.node_id()))
        }
        _ => return None,
    })
}
