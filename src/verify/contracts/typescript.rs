//! The declarations of a TypeScript or JavaScript file, with their contracts.

use oxc_ast::AstKind;
use oxc_semantic::NodeId;

use super::{Declaration, Kind, Origin, Parameter};
use crate::text::{FilePath, TextRange};
use crate::typescript::modules::{Exporter, Meaning};
use crate::typescript::scopes::{Exported, Import, Imported};
use crate::typescript::syntax::Node;
use crate::typescript::{Module, Program, Space, Spanned};
use crate::verify::coverage_map::{is_erased, typescript_code as code};

pub(super) fn declarations(program: &Program, module: &Module) -> Vec<Declaration> {
    let nodes = Node::new(module, NodeId::ROOT).descendants_outside(is_erased).filter(|it| !is_erased(*it));
    let mut found = imports(program, module);
    for node in nodes.filter(|_| !module.is_declaration_file()) {
        for (name, value) in declared(node) {
            let owners = node.ancestors().filter_map(|it| declared(it).pop()).filter(|(_, value)| {
                // An attribute belongs to the class, whichever method sets it.
                !is_attribute(node) || value.is_some_and(|it| it.kind().as_class().is_some())
            });
            let mut path: Vec<_> =
                [name].into_iter().chain(owners.map(|it| it.0)).map(|it| module.text(it)).collect();
            path.reverse();
            let plain = Declaration::new(module.path(), path.join("."), [name, node.range()], Kind::Value);
            let is_local = node.enclosing_function().is_some() && !is_attribute(node)
                || node.kind().as_object_property().is_some();
            let is_required = found.iter().any(|it| it.name_range == name);
            let is_exported =
                !is_local && node.ancestors().take(2).any(|it| it.kind().is_module_declaration());
            let declaration =
                Declaration { is_local, is_exported, ..with_contract(program, node, value, plain) };
            found.extend((!is_required).then_some(declaration));
        }
    }
    found
}

/// The names that `node` declares, each with what it stands for. Of a function's variables, only functions count.
fn declared(node: Node<'_>) -> Vec<(TextRange, Option<Node<'_>>)> {
    let value = node.initializer().map(Node::unwrapped);
    let (is_function, is_top) =
        (value.is_some_and(Node::is_function), || node.enclosing_function().is_none());
    let member = |it: Node<'_>| it.member_name().map(|it| it.1);
    let (name, value) = match node.kind() {
        AstKind::Function(it) if it.is_declaration() => (it.id.as_ref().map(|it| it.range()), Some(node)),
        AstKind::Class(it) if it.is_declaration() => (it.id.as_ref().map(|it| it.range()), Some(node)),
        AstKind::TSEnumDeclaration(it) => (Some(it.id.range()), None),
        AstKind::VariableDeclarator(it) if is_function || is_top() => {
            return it.id.get_binding_identifiers().iter().map(|it| (it.range(), value)).collect();
        }
        AstKind::MethodDefinition(_) | AstKind::PropertyDefinition(_) | AstKind::AccessorProperty(_) => {
            (member(node), value)
        }
        AstKind::ObjectProperty(_) if is_function => (member(node), value),
        AstKind::FormalParameter(it) if it.has_modifier() => (member(node), None),
        AstKind::AssignmentExpression(it) if is_attribute(node) || is_top() && is_export(node) => {
            (node.children().next().and_then(member), Some(node.of(&it.right).unwrapped()))
        }
        AstKind::ExportDefaultDeclaration(_) => {
            let value = node.children().next().map(Node::unwrapped).filter(|it| declared(*it).is_empty());
            let keyword =
                node.module.scopes.links.exports.iter().find(|it| node.range().contains_range(it.range));
            (keyword.filter(|_| value.is_some()).map(|it| it.range), value)
        }
        _ => return Vec::new(),
    };
    name.map(|it| (it, value)).into_iter().collect()
}

/// `this.name = value` in a constructor, or a parameter that is a property.
fn is_attribute(node: Node<'_>) -> bool {
    let target = node.kind().as_assignment_expression().and_then(|_| node.children().next()?.access());
    node.kind().as_formal_parameter().is_some()
        || target.is_some_and(|it| it.object.is_this()) && node.frame().is_constructor()
}

/// Whether an assignment gives the module an export in CommonJS's way.
fn is_export(assignment: Node<'_>) -> bool {
    let path = assignment.children().next().and_then(Node::dotted_path);
    path.is_some_and(|it| it.trim_start_matches("module.").starts_with("exports."))
}

fn with_contract(
    program: &Program,
    node: Node<'_>,
    value: Option<Node<'_>>,
    plain: Declaration,
) -> Declaration {
    let is_decorator = |it: &Node<'_>| it.kind().as_decorator().is_some();
    let is_body = |it: Node<'_>| it.kind().as_function_body().is_some() || it.is_arrow_body();
    let header = || node.descendants_outside(|it| is_body(it) || it.kind().as_class_body().is_some());
    // The compiler can hand the types of what is decorated to the decorator.
    let class = node.ancestors().find(|it| it.kind().as_class().is_some());
    let is_reflected = header().any(|it| is_decorator(&it))
        || value.is_some_and(Node::is_constructor) && class.is_some_and(Node::has_decorator);
    let types = header().filter(|it| is_reflected && it.kind().as_ts_type_annotation().is_some());
    let plain = Declaration {
        annotations: types.flat_map(|it| it.text().split_whitespace()).collect(),
        is_reflected,
        ..plain
    };
    let decorators: String = header().filter(is_decorator).map(|it| code(it, &is_body)).collect();
    match value {
        Some(function) if let Some(callable) = function.callable() => {
            let role = node.kind().as_method_definition().map(|it| it.kind);
            let form = (callable.is_async, callable.is_generator, node.is_static(), role);
            let parameters = callable.binders().into_iter().map(|binder| {
                let pattern = binder.pattern;
                let is_object = pattern.kind().as_object_pattern().is_some();
                let has_default =
                    |it: Node<'_>| it.children().any(|it| it.kind().as_assignment_pattern().is_some());
                let properties = pattern.children().filter(|_| !pattern.is_name());
                Parameter {
                    name: if is_object { "{}".to_owned() } else { code(pattern, &is_body) },
                    form: format!("{} {:?}", binder.is_rest, binder.value.map(|it| code(it, &is_body))),
                    is_optional: binder.is_optional || binder.is_rest || binder.value.is_some(),
                    is_named: false,
                    properties: properties.map(|it| (code(it, &is_body), has_default(it))).collect(),
                }
            });
            let contract = format!("{form:?} {decorators}");
            Declaration { kind: Kind::Function, contract, parameters: parameters.collect(), ..plain }
        }
        Some(class) if class.kind().as_class().is_some() => {
            Declaration { kind: Kind::Class(ancestors(program, class)), contract: decorators, ..plain }
        }
        // A function in an object is a declaration of its own.
        _ => {
            let is_method =
                |it: Node<'_>| it.is_function() && it.parent().kind().as_object_property().is_some();
            Declaration { contract: code(node, &|it| is_body(it) || is_method(it)), ..plain }
        }
    }
}

fn ancestors<'p>(program: &'p Program, mut class: Node<'p>) -> Vec<(String, Option<FilePath>)> {
    let mut found = Vec::new();
    while let Some(base) =
        class.kind().as_class().and_then(|it| it.heritage.as_ref()).map(|it| class.of(&it.expression))
    {
        let symbol = base.symbol().and_then(|it| program.meaning(it, Space::VALUE).symbol());
        let own = symbol.and_then(|it| Some((it.name(), it.definition()?)));
        let Some((name, next)) = own.filter(|(_, it)| it.is_in_project() && it.kind().as_class().is_some())
        else {
            found.push((base.text().to_owned(), None));
            break;
        };
        let ancestor = (name.to_owned(), Some(next.module.path().clone()));
        if found.contains(&ancestor) {
            break;
        }
        found.push(ancestor);
        class = next;
    }
    found
}

/// Also the exports that only pass something on.
fn imports(program: &Program, module: &Module) -> Vec<Declaration> {
    let links = &module.scopes.links;
    let declaration = |name: &str, range, meaning: Meaning<'_>, request: Option<usize>, spelled: &str| {
        let requested = request.map(|it| &links.requests[it]);
        let (home, origin) = match meaning {
            Meaning::Symbol(it) => (Some(it.module.path().clone()), it.name().to_owned()),
            Meaning::Module(it) => (Some(it.module.path().clone()), String::new()),
            Meaning::Value(home, _) => (Some(home.path().clone()), spelled.to_owned()),
            _ => (None, format!("{:?} {spelled}", requested.map(|it| &it.specifier))),
        };
        let acts = request.is_some_and(|it| program.has_effects_on_import(module, it));
        let loaded =
            requested.filter(|it| acts && !it.is_type_only).and_then(|it| program.requested(module, it));
        let origin =
            Origin { home, name: origin, acting_module: loaded.map(|it| it.module.path().to_string()) };
        let holder = requested.map_or(range, |it| it.holder);
        Declaration::new(module.path(), name.to_owned(), [range, holder], Kind::Import(origin))
    };
    let imported = links.imports.iter().filter_map(|it| {
        let meaning = program.meaning(module.symbol(it.symbol), Space::VALUE);
        let found =
            declaration(module.text(it.local), it.local, meaning, Some(it.request), imported_name(it));
        (!it.is_type_only).then_some(found)
    });
    let passed_on = links.exports.iter().filter_map(|export| {
        let is_listed =
            Node::around(module, export.range).upward().any(|it| it.kind().as_export_specifier().is_some());
        let name = module.text(export.range);
        let (request, spelled) = match &export.target {
            Exported::From(request, spelled, _) => (Some(*request), &**spelled),
            _ => {
                let local =
                    Node::around(module, export.range).parent().children().next().and_then(Node::symbol);
                local
                    .and_then(|it| it.import())
                    .map_or((None, name), |it| (Some(it.request), imported_name(it)))
            }
        };
        let meaning = program.export(Exporter::file(module), name, Space::VALUE);
        is_listed.then(|| declaration(&format!("export.{name}"), export.range, meaning, request, spelled))
    });
    let stars = Exporter::file(module).stars().map(|request| {
        let meaning = program.requested(module, request).map_or(Meaning::Unknown, Meaning::Module);
        let index = links.requests.iter().position(|it| it.range == request.range);
        declaration("*", TextRange::empty(request.range.start()), meaning, index, "*")
    });
    imported.chain(passed_on).chain(stars).collect()
}

fn imported_name(import: &Import) -> &str {
    if let Imported::Name(name, _) = &import.imported { name } else { "*" }
}
