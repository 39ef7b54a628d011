//! The members that an ORM's queries and options name in strings: `"rental.dueOn < :today"`, `relations: ["tool"]`.

use oxc_ast::AstKind;
use oxc_syntax::identifier::is_identifier_part;

use super::{call_given, decorators, names, namings, nodes, text_of};
use crate::text::{TextRange, TextSize};
use crate::typescript::syntax::{Node, Spanned};
use crate::typescript::types::{Shape, Type, Types};
use crate::typescript::{Module, Program};

/// An alias that rests on more joins than this is not known.
const MOST_JOINS: usize = 12;

/// The options whose strings are paths of members, from the class that is queried.
const PATH_OPTIONS: [&str; 2] = ["relations", "select"];

/// What a word in a query names.
pub(crate) enum Reading {
    Nothing,
    MemberOf(Type),
    /// It may be a member of any class.
    Unknown,
}

/// The package whose queries may name the class or the member.
pub(crate) fn library_of<'p>(program: &'p Program, target: Node<'p>) -> Option<String> {
    decorators::on(program, target).iter().find_map(|decoration| {
        program.package_model(decoration.name()).filter(|package| package.queries)?;
        Some(decoration.name().split('#').next()?.to_owned())
    })
}

/// Whether the file holds a migration, which tells what the schema once was.
pub(crate) fn is_history<'p>(program: &'p Program, module: &'p Module) -> bool {
    let classes = nodes(module).filter(|node| node.kind().as_class().is_some());
    let mut seen = classes.flat_map(|class| decorators::heritage(program, class));
    seen.any(|decoration| decoration.model().is_some_and(|model| model.history))
}

/// `word` stands in `string`. `class_name` is that of the class which has a member so called.
pub(crate) fn in_string<'p>(
    types: &Types<'p>,
    string: Node<'p>,
    word: TextRange,
    class_name: &str,
) -> Reading {
    let module = string.module;
    let before = module.text(TextRange::new(string.start(), word.start()));
    let after = module.text(TextRange::new(word.end(), string.end()));
    let alias = before.strip_suffix('.').map(|lead| &lead[lead.trim_end_matches(is_identifier_part).len()..]);
    let is_query = |(call, _): &(Node<'p>, usize)| {
        names::package_of_call(types, *call).is_some_and(|package| package.queries)
    };
    let Some((call, index)) = call_given(string).filter(is_query) else {
        // It may get into a query through a variable.
        let may_be_alias = |alias: &str| {
            alias.eq_ignore_ascii_case(class_name)
                || before.ends_with("}.")
                || declaration(types, string, alias).is_some()
        };
        let is_queried = alias.is_some_and(may_be_alias) && mentions_queries(types, module, class_name);
        return if is_queried { Reading::Unknown } else { Reading::Nothing };
    };
    let model = names::model_of_call(types, call);
    let option = string.ancestors().take_while(|outer| *outer != call).find_map(|outer| outer.member_name());
    let option = option.filter(|(_, key)| !key.contains_range(word)).map(|(name, _)| name);
    let decorated = call.parent().kind().as_decorator().map(|_| call.parent().parent());
    match (model, decorated) {
        (Some(model), _) if model.sql => Reading::Nothing,
        (Some(model), Some(target)) if model.lists_members => {
            let class = if target.kind().as_class().is_some() { Some(target) } else { target.owner() };
            let is_listed = string.parent().kind().as_array_expression().is_some();
            class
                .filter(|_| is_listed)
                .map_or(Reading::Nothing, |class| Reading::MemberOf(types.own_type(class)))
        }
        (Some(model), Some(target)) => {
            let is_inverse_side = model.defers && model.embedded.is_none() && index == 1 && option.is_none();
            match is_inverse_side || option.as_deref() == Some(namings::REFERENCED) {
                true => {
                    known(namings::related_class(types.program, target).map(|class| types.own_type(class)))
                }
                false => Reading::Nothing,
            }
        }
        _ if before.ends_with(':') || before.ends_with(":...") || before.ends_with("\".\"") => {
            Reading::Nothing
        }
        _ if option.is_some_and(|option| PATH_OPTIONS.contains(&&*option)) => {
            let mut steps = before[1..].split_terminator('.');
            known(
                queried(types, call)
                    .and_then(|start| steps.try_fold(start, |owner, step| related(types, owner, step))),
            )
        }
        _ if let Some(alias) = alias => known(entity(types, string, alias, MOST_JOINS)),
        _ if after.starts_with('.') || alias_of(types, call) == Some(string) => Reading::Nothing,
        (Some(model), _) if model.criteria && index > 0 => Reading::Nothing,
        // The value of a member is data.
        _ if string.parent().initializer() == Some(string) => Reading::Nothing,
        _ => Reading::Unknown,
    }
}

/// The arguments of a query in which a name is filled in after an alias, each with the class that it is a member of.
pub(crate) fn computed_members<'p>(types: &Types<'p>, call: Node<'p>) -> Vec<(Node<'p>, Type)> {
    let owner_of = |part: Node<'p>| {
        let text = match part.kind() {
            AstKind::TemplateElement(element) => element.value.raw.as_str(),
            AstKind::StringLiteral(string) => string.value.as_str(),
            _ => return None,
        };
        let lead = text.strip_suffix('.')?;
        names::package_of_call(types, call).filter(|package| package.queries)?;
        let alias = &lead[lead.trim_end_matches(is_identifier_part).len()..];
        entity(types, part, alias, MOST_JOINS).or_else(|| queried(types, call))
    };
    let owners = |argument: Node<'p>| {
        let parts = argument.descendants_outside(|inner| inner.is_function() || inner.callee().is_some());
        parts.filter_map(owner_of).map(move |owner| (argument, owner))
    };
    call.arguments().into_iter().flat_map(owners).collect()
}

/// For the key of an object literal that no type ties to a member.
pub(crate) fn as_key<'p>(types: &Types<'p>, key: Node<'p>, name: &str) -> Reading {
    let literal = key.parent();
    let Some((call, index)) = call_given(literal) else { return Reading::Nothing };
    let is_typed =
        types.destination(literal).is_some_and(|wanted| types.property(wanted, name).found().is_some());
    if is_typed || !names::package_of_call(types, call).is_some_and(|package| package.queries) {
        return Reading::Nothing;
    }
    let decorated = call.parent().kind().as_decorator().map(|_| call.parent().parent());
    match names::model_of_call(types, call) {
        _ if let Some(class) = decorated.filter(|target| target.kind().as_class().is_some()) => {
            Reading::MemberOf(types.own_type(class))
        }
        Some(model) if model.sql || model.aliases || model.criteria && index > 0 => Reading::Nothing,
        Some(model) if model.criteria && literal.wrapped().passed().is_some() => known(queried(types, call)),
        _ => Reading::Unknown,
    }
}

/// Whether a string that holds the name of a class may mean that class to a query.
pub(crate) fn may_name_class<'p>(types: &Types<'p>, string: Node<'p>, word: TextRange) -> bool {
    let is_whole = word.cover(string.range()).len() == word.len() + TextSize::new(2);
    let is_alias = string.module.text(TextRange::new(word.end(), string.end())).starts_with('.');
    call_given(string).is_some_and(|(call, _)| {
        let is_outside =
            names::model_of_call(types, call).is_some_and(|model| model.sql || model.name.is_some());
        (is_whole || is_alias)
            && !is_outside
            && names::package_of_call(types, call).is_some_and(|package| package.queries)
    })
}

fn known(owner: Option<Type>) -> Reading {
    owner.map_or(Reading::Unknown, Reading::MemberOf)
}

fn mentions_queries<'p>(types: &Types<'p>, module: &'p Module, class_name: &str) -> bool {
    let mut requests = module.scopes.links.requests.iter();
    crate::text::mentions(module.source.text(), class_name)
        || requests.any(|request| {
            types.program.package_model(&request.specifier).is_some_and(|package| package.queries)
        })
        || nodes(module).any(|call| alias_of(types, call).is_some())
}

/// The class that the receiver of a repository's or a query builder's method is for.
fn queried<'p>(types: &Types<'p>, call: Node<'p>) -> Option<Type> {
    let callee = call.callee()?.unwrapped();
    let object = types.resolve(types.non_nullish(types.of_node(callee.receiver()?)));
    let owner = types.property(object, callee.last_name()?).found()?.declarations.first()?.owner()?;
    let first = types.as_base(object, owner).and_then(|base| types.constituents(base).first().copied());
    first.and_then(|first| as_entity(types, first)).or_else(|| class_named(types, *call.arguments().first()?))
}

fn class_named<'p>(types: &Types<'p>, value: Node<'p>) -> Option<Type> {
    if let Shape::Class(class) = types.shape(types.of_node(value)) {
        Some(types.own_type(*class))
    } else {
        None
    }
}

fn as_entity(types: &Types<'_>, ty: Type) -> Option<Type> {
    let ty = types.resolve(types.non_nullish(ty));
    matches!(types.shape(ty), Shape::Instance(class, _) if class.is_in_project()).then_some(ty)
}

/// The class that a relation leads to.
fn related(types: &Types<'_>, owner: Type, relation: &str) -> Option<Type> {
    let held = types.non_nullish(types.awaited(types.member(owner, relation)));
    as_entity(types, types.array_element(held).unwrap_or(held))
}

/// The string by which a call names an alias.
fn alias_of<'p>(types: &Types<'p>, call: Node<'p>) -> Option<Node<'p>> {
    let alias = call.arguments().into_iter().take(2).rfind(|argument| text_of(*argument).is_some())?;
    names::model_of_call(types, call).filter(|model| model.aliases).map(|_| alias)
}

/// The calls that give an alias its meaning for the code at `place`: those in the nearest code around it that has any.
fn declaration<'p>(types: &Types<'p>, place: Node<'p>, alias: &str) -> Option<Vec<Node<'p>>> {
    let declares = |string: &Node<'p>| {
        text_of(*string) == Some(alias)
            && string.passed().is_some_and(|(call, _)| alias_of(types, call) == Some(*string))
    };
    let regions = place.ancestors().filter(|outer| outer.is_listed() || outer.is_frame());
    regions
        .map(|region| region.descendants().filter(declares).collect::<Vec<_>>())
        .find(|found| !found.is_empty())
}

fn entity<'p>(types: &Types<'p>, place: Node<'p>, alias: &str, room: usize) -> Option<Type> {
    let room = room.checked_sub(1)?;
    let meant = |string: Node<'p>| match string.passed()? {
        (call, 0) => queried(types, call),
        (call, _) => {
            let source = *call.arguments().first()?;
            let Some(path) = text_of(source) else { return class_named(types, source) };
            let (outer, relation) = path.split_once('.')?;
            related(types, entity(types, source, outer, room)?, relation)
        }
    };
    let all: Vec<_> = declaration(types, place, alias)?.into_iter().map(meant).collect::<Option<_>>()?;
    all.first().copied().filter(|first| all.iter().all(|other| other == first))
}

/// Whether the node is the key of an object literal.
pub(crate) fn is_key(node: Node<'_>) -> bool {
    matches!(node.kind(), AstKind::ObjectProperty(_))
}
