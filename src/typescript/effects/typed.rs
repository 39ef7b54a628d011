//! The plain questions that effects ask of types. Each answers `false` or "unknown" where inference gives up.

use oxc_ast::AstKind;

use super::sources;
use crate::analysis::Limit;
use crate::report::Place;
use crate::typescript::syntax::{Callable, Node, Spanned};
use crate::typescript::types::{Lookup, Shape, Type, Types};
use crate::typescript::{Program, Symbol, stdlib};

/// Beyond this many types, what a value holds may be any object.
const MOST_REACHED: Limit = Limit::new(200);

/// What to look into.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Parts {
    Elements,
    /// Elements too.
    Members,
}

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
    let chain: Vec<_> = std::iter::successors(Some(access), |it| Some(it.access()?.object.bare())).collect();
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

/// The type of an expression without its casts, or of what a pattern takes apart.
pub(super) fn held<'p>(types: &Types<'p>, value: Node<'p>) -> Type {
    match value.kind() {
        AstKind::ObjectPattern(_) | AstKind::ArrayPattern(_) => types.declared(value),
        AstKind::SpreadElement(_) => types.argument_type(value),
        _ if !value.is_expression() => Type::UNRESOLVED,
        _ => {
            let own = types.of_node(value.unwrapped());
            if types.is_opaque(types.upper_bound(own)) { types.of_node(value) } else { own }
        }
    }
}

/// The kinds of object that a value may be.
pub(super) fn options<'p>(types: &Types<'p>, value: Node<'p>) -> Vec<Type> {
    objects(types, held(types, value))
}

pub(super) fn objects(types: &Types<'_>, ty: Type) -> Vec<Type> {
    let is_branded = |it: Type| matches!(types.shape(it), Shape::Intersection(parts) if parts.iter().any(|it| types.is_primitive(*it)));
    let mut all = types.alternatives(types.upper_bound(ty));
    all.retain(|it| !it.is_nullish() && !types.is_primitive(*it) && !is_branded(*it));
    all
}

/// The kinds of object among `start` and in their parts, at any depth.
pub(super) fn reachable(types: &Types<'_>, start: Vec<Type>, parts: Parts) -> Vec<Type> {
    let (mut found, mut done) = (start, 0);
    while let Some(&ty) = found.get(done) {
        if done >= MOST_REACHED.get() {
            found.push(Type::NON_PRIMITIVE);
            break;
        }
        done += 1;
        let inner = match (types.list_element(ty, None), types.shape(ty)) {
            (Some(element), _) => vec![element],
            _ if parts == Parts::Elements || is_vague(types, ty) || types.is_callable(ty) => Vec::new(),
            (_, Shape::Instance(it, arguments)) if stdlib::is_standard(it.module) => arguments.to_vec(),
            _ => types.keys(ty).map_or(vec![Type::UNRESOLVED], |names| {
                let members = names.iter().map(|it| types.member(ty, it));
                members
                    .filter(|it| !types.is_callable(*it))
                    .chain(types.index_signature(ty, Type::STRING))
                    .collect()
            }),
        };
        for next in inner.into_iter().flat_map(|it| objects(types, it)) {
            if !found.contains(&next) {
                found.push(next);
            }
        }
    }
    found
}

/// Whether any object has this type, which is no union.
pub(super) fn is_vague(types: &Types<'_>, ty: Type) -> bool {
    types.is_opaque(ty)
        || matches!(ty, Type::EMPTY | Type::NON_PRIMITIVE)
        || types.is_standard(ty, &["Object"])
}

/// Whether an object of `own` has all the members that `other` requires. It goes by their names alone.
pub(super) fn may_pass_for(types: &Types<'_>, own: Type, other: Type) -> bool {
    let has = |name: &str| !matches!(types.property(own, name), Lookup::Absent);
    let is_optional = |name: &str| types.property(other, name).found().is_some_and(|it| it.is_optional);
    if types.list_element(other, None).is_some() {
        return has("length") && has("concat");
    }
    types.keys(other).is_none_or(|names| {
        names.iter().all(|it| has(it) || is_optional(it))
            && (names.is_empty() || names.iter().any(|it| has(it)))
    })
}

pub(super) fn calls_array_method<'p>(types: &Types<'p>, call: Node<'p>) -> bool {
    call.callee()
        .is_some_and(|it| matches!(origin(types, it.bare()), Origin::BuiltIn("Array" | "ReadonlyArray")))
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
    value.bare().callee().is_none()
        && is_always(types, value, |it| types.without_literals(it) == Type::BOOLEAN)
}

/// Whether it is a text or a built-in container, and so no iterator that a loop would use up.
pub(super) fn is_collection<'p>(types: &Types<'p>, value: Node<'p>) -> bool {
    options(types, value).into_iter().all(|it| {
        types.list_element(it, None).is_some()
            || types.is_standard(
                it,
                &["Map", "Set", "ReadonlyMap", "ReadonlySet", "RegExpMatchArray", "RegExpExecArray"],
            )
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
        let modules = sources::mentioning(types.program, &[name], |_, _, _| true);
        let classes = modules.flat_map(sources::all_nodes).filter(|it| it.kind().as_class().is_some());
        classes.filter(|it| types.as_base(types.own_type(*it), class).is_some()).find_map(has_it)
    })
}

fn is_always<'p>(types: &Types<'p>, value: Node<'p>, test: impl Fn(Type) -> bool) -> bool {
    let options = types.alternatives(types.upper_bound(types.of_node(value)));
    !options.is_empty() && options.into_iter().all(test)
}
