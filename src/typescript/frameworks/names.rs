//! From code to the resolved name under which a model is kept, such as `axios#create().get`.

use oxc_ast::AstKind;

use crate::typescript::effects::{callees, typed};
use crate::typescript::modules::{Meaning, Model};
use crate::typescript::scopes::Imported;
use crate::typescript::syntax::Node;
use crate::typescript::types::Types;
use crate::typescript::{Module, Program, Space, Symbol, stdlib};

/// A longer chain of members, calls and constants has no model. It may also be a circle.
const LONGEST_CHAIN: usize = 16;

/// By imports and constants alone, so the package need not be installed. `value` may also be the name of a type.
pub(crate) fn resolved<'p>(program: &'p Program, value: Node<'p>) -> Option<String> {
    resolved_within(program, value, LONGEST_CHAIN)
}

/// The model of a name, or of the function whose result it is.
pub(crate) fn model_behind<'p>(program: &'p Program, value: Node<'p>) -> Option<&'p Model> {
    let name = resolved(program, value)?;
    program.model(&name).or_else(|| program.model(name.trim_end_matches("()")))
}

/// The model of what `call` calls, as far as that is told without types.
pub(crate) fn plain_model_of_call<'p>(program: &'p Program, call: Node<'p>) -> Option<&'p Model> {
    program.model(&resolved(program, call.callee()?)?)
}

pub(crate) fn model_of_call<'p>(types: &Types<'p>, call: Node<'p>) -> Option<&'p Model> {
    model_of(types, call.callee()?)
}

/// The model of a name, or of a member by the type of its object.
pub(crate) fn model_of<'p>(types: &Types<'p>, value: Node<'p>) -> Option<&'p Model> {
    let program = types.program;
    let by_name = resolved(program, value).and_then(|name| program.model(&name));
    by_name.or_else(|| program.model(&by_type(types, value)?))
}

/// What is said of the whole package whose function or method is called.
pub(crate) fn package_of_call<'p>(types: &Types<'p>, call: Node<'p>) -> Option<&'p Model> {
    let callee = call.callee()?;
    types.program.package_model(&by_type(types, callee).or_else(|| resolved(types.program, callee))?)
}

/// The expression itself, or what the constant or the default export that it names holds.
pub(crate) fn constant<'p>(program: &'p Program, expression: Node<'p>) -> Node<'p> {
    let value = callees::value(program, expression);
    match value.symbol().map(|symbol| program.meaning(symbol, Space::VALUE)) {
        Some(Meaning::Value(module, node)) => callees::value(program, Node::new(module, node)),
        _ => value,
    }
}

/// The installed package that a file belongs to.
pub(crate) fn package_holding(module: &Module) -> Option<&str> {
    let path = Some(module.path()).filter(|path| !path.is_in_project() && !stdlib::is_standard(module))?;
    let inside = path.rsplit("node_modules/").next()?.trim_start_matches("@types/");
    Some(crate::typescript::modules::paths::split_package(inside).0)
}

fn by_type<'p>(types: &Types<'p>, value: Node<'p>) -> Option<String> {
    let access = value.unwrapped().access()?;
    let object = types.upper_bound(types.non_nullish(types.of_node(access.object)));
    let declaration = *types.property(object, access.name?).found()?.declarations.first()?;
    let package = package_holding(declaration.module)?;
    let owner = declaration.ancestors().find_map(|outer| match outer.kind() {
        AstKind::Class(class) => class.name(),
        AstKind::TSInterfaceDeclaration(interface) => Some(interface.id.name),
        AstKind::TSTypeAliasDeclaration(alias) => Some(alias.id.name),
        _ => None,
    })?;
    Some(format!("{package}#{owner}.{}", access.name?))
}

fn resolved_within<'p>(program: &'p Program, value: Node<'p>, room: usize) -> Option<String> {
    let (value, room) = (value.unwrapped(), room.checked_sub(1)?);
    let member = |owner: Node<'p>, name: &str| {
        let owner = resolved_within(program, owner, room)?;
        Some(
            owner
                .strip_suffix("#default")
                .map_or_else(|| format!("{owner}.{name}"), |module| format!("{module}#{name}")),
        )
    };
    match value.kind() {
        AstKind::TSQualifiedName(name) => member(value.to(name.left.node_id()), &name.right.name),
        _ if let Some(access) = value.access() => member(access.object, access.name?)
            .or_else(|| of_definition(program, typed::qualified(program, value)?, room)),
        _ if let Some(callee) = value.callee() => Some(resolved_within(program, callee, room)? + "()"),
        _ if let Some(symbol) = value.symbol() => of_symbol(program, symbol, room),
        _ if value.is_name() => {
            let offers = |package: &&String| {
                program
                    .package_model(package)
                    .is_some_and(|model| model.globals.iter().any(|name| name == value.text()))
            };
            let packages = program.modelled_dependencies(value.module.path());
            packages.iter().find(offers).map(|package| format!("{package}#{}", value.text()))
        }
        _ => None,
    }
}

fn of_symbol<'p>(program: &'p Program, symbol: Symbol<'p>, room: usize) -> Option<String> {
    let Some(import) = symbol.import() else { return of_definition(program, symbol, room) };
    let specifier = &symbol.module.scopes.links.requests[import.request].specifier;
    if program.locate(symbol.module.path(), specifier).is_none_or(|located| !located.path.is_in_project()) {
        let export = if let Imported::Name(name, _) = &import.imported { name } else { "default" };
        return Some(format!("{specifier}#{export}"));
    }
    match program.meaning(symbol, Space::ALL) {
        Meaning::Symbol(definition) => of_definition(program, definition, room),
        Meaning::Value(module, node) => resolved_within(program, Node::new(module, node), room),
        _ => None,
    }
}

fn of_definition<'p>(program: &'p Program, symbol: Symbol<'p>, room: usize) -> Option<String> {
    match package_holding(symbol.module) {
        Some(package) => Some(format!("{package}#{}", symbol.name())),
        None => resolved_within(program, symbol.only_value()?, room),
    }
}
