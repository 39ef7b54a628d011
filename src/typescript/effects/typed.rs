//! The plain questions that effects ask of types. Each answers `false` or "unknown" where inference gives up.

use crate::report::Place;
use crate::typescript::syntax::{Callable, Node, Spanned};
use crate::typescript::types::{Shape, Type, Types};
use crate::typescript::{Program, Symbol, stdlib};

use super::members::{self, Role};

/// Who declares the member that an access reads.
pub(crate) enum Origin<'p> {
    Project(Vec<Node<'p>>),
    /// With the name of its interface.
    BuiltIn(&'p str),
    Library,
    Unknown,
}

pub(crate) fn origin<'p>(types: &Types<'p>, access: Node<'p>) -> Origin<'p> {
    let Some((object, name)) = access.access().and_then(|it| Some((it.object, it.name?))) else {
        return Origin::Unknown;
    };
    let property = types.property(types.upper_bound(types.non_nullish(types.of_node(object))), name).found();
    let Some(declarations) = property.filter(|it| !it.is_partial).map(|it| it.declarations.clone()) else {
        return Origin::Unknown;
    };
    match declarations.first() {
        None if name == "length" => Origin::BuiltIn("Array"),
        None => Origin::Unknown,
        Some(_) if declarations.iter().all(|it| it.is_in_project() && !it.module.is_declaration_file()) => {
            Origin::Project(declarations)
        }
        Some(first) if declarations.iter().all(|it| stdlib::is_standard(it.module)) => {
            Origin::BuiltIn(first.owner().and_then(Node::operand).map_or("", Node::text))
        }
        Some(_) => Origin::Library,
    }
}

/// The variable, function or enum member that a path through modules and namespaces ends in.
pub(crate) fn qualified<'p>(program: &'p Program, access: Node<'p>) -> Option<Symbol<'p>> {
    let chain: Vec<_> = std::iter::successors(Some(access), |it| Some(it.access()?.object)).collect();
    let root = chain.last().filter(|it| it.is_name() && chain.len() > 1)?;
    root.symbol().filter(|it| !it.flags().is_variable() || it.import().is_some())?;
    program
        .meanings_along(root.module, root.module.scopes.occurrence_at(root.start())?)
        .get(chain.len() - 1)?
        .symbol()
}

pub(crate) fn is_global(name: Node<'_>) -> bool {
    name.is_name() && name.symbol().is_none()
}

pub(crate) fn signature<'p>(types: &Types<'p>, call: Node<'p>) -> Option<Callable<'p>> {
    types.called_signature(call)?.node.callable()
}

pub(super) fn getters<'p>(types: &Types<'p>, access: Node<'p>) -> Vec<Node<'p>> {
    let Origin::Project(declarations) = origin(types, access) else { return Vec::new() };
    declarations
        .into_iter()
        .filter_map(members::defined)
        .filter(|it| it.1 == Role::Getter)
        .map(|it| it.2)
        .collect()
}

pub(super) fn calls_array_method<'p>(types: &Types<'p>, call: Node<'p>) -> bool {
    call.callee().is_some_and(|it| matches!(origin(types, it), Origin::BuiltIn("Array" | "ReadonlyArray")))
}

pub(crate) fn is_any<'p>(types: &Types<'p>, value: Node<'p>) -> bool {
    matches!(types.shape(types.resolve(types.of_node(value))), Shape::Any(_))
}

pub(crate) fn is_primitive<'p>(types: &Types<'p>, value: Node<'p>) -> bool {
    is_always(types, value, |it| types.is_primitive(it) || it.is_nullish())
}

pub(crate) fn is_number<'p>(types: &Types<'p>, value: Node<'p>) -> bool {
    is_always(types, value, |it| types.without_literals(it) == Type::NUMBER)
}

pub(crate) fn is_string<'p>(types: &Types<'p>, value: Node<'p>) -> bool {
    is_always(types, value, |it| types.without_literals(it) == Type::STRING)
}

pub(crate) fn is_boolean<'p>(types: &Types<'p>, value: Node<'p>) -> bool {
    // A predicate's `value && test` is declared to be boolean without being so.
    value.callee().is_none() && is_always(types, value, |it| types.without_literals(it) == Type::BOOLEAN)
}

/// Whether going through it runs no code.
pub(super) fn is_collection<'p>(types: &Types<'p>, value: Node<'p>) -> bool {
    is_always(types, value, |it| {
        types.is_primitive(it)
            || types.list_element(it, None).is_some()
            || types.is_standard(it, &["Map", "Set", "ReadonlyMap", "ReadonlySet"])
    })
}

pub(crate) fn may_be_promise<'p>(types: &Types<'p>, value: Node<'p>) -> bool {
    let ty = value
        .symbol()
        .filter(|_| !value.is_name())
        .map_or_else(|| types.of_node(value), |it| types.of_symbol(it));
    let options = types.alternatives(types.upper_bound(ty));
    options.into_iter().any(|it| {
        types.is_opaque(it)
            || matches!(it, Type::EMPTY | Type::NON_PRIMITIVE)
            || types.property(it, "then").found().is_some()
    })
}

/// A member of that name in the class, a base or a subclass.
pub(crate) fn namesake_in_family<'p>(types: &Types<'p>, class: Node<'p>, name: &str) -> Option<Place> {
    let has_it = |class: Node<'p>| {
        let sides = [types.own_type(class), types.make(Shape::Class(class))];
        let property = sides.into_iter().find_map(|it| types.property(it, name).found())?;
        Some(property.declarations.iter().find(|it| it.is_in_project()).unwrap_or(&class).place())
    };
    has_it(class).or_else(|| {
        let modules = types.program.modules_mentioning(&[name]).ok()?.into_iter();
        let classes = modules.flat_map(|module| {
            module
                .nodes()
                .iter()
                .filter(|it| it.kind().as_class().is_some())
                .map(move |it| Node::new(module, it.id()))
        });
        classes.filter(|it| types.as_base(types.own_type(*it), class).is_some()).find_map(has_it)
    })
}

fn is_always<'p>(types: &Types<'p>, value: Node<'p>, test: impl Fn(Type) -> bool) -> bool {
    let options = types.alternatives(types.upper_bound(types.of_node(value)));
    !options.is_empty() && options.into_iter().all(test)
}
