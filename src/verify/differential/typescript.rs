//! How a TypeScript function is called, by its types and by the calls in the tests.

use std::collections::BTreeMap;

use oxc_ast::AstKind;
use oxc_ast::ast::MethodDefinitionKind;
use oxc_semantic::NodeId;

use super::calls::Literal;
use super::examples::{Constants, Kind};
use super::{Form, Function, Parameter, Passing};
use crate::analysis::outline::Definition;
use crate::text::FilePath;
use crate::typescript::syntax::{Node, names};
use crate::typescript::types::{Shape, Type, Types, Value};
use crate::typescript::{Program, Spanned};
use crate::verify::change::holds_tests;
use crate::workspace::FileKind;

/// How deep objects are put into objects.
const DEEPEST: usize = 3;
const MOST_MEMBERS: usize = 16;

struct Reader<'t, 'p> {
    types: &'t Types<'p>,
    names: BTreeMap<String, FilePath>,
}

pub(super) fn function(
    program: &Program,
    path: &FilePath,
    definition: &Definition,
) -> Result<Function, String> {
    let (module, types) = (program.module(path).map_err(|it| it.message)?, Types::new(program));
    let declaration =
        Node::around(module, definition.name_range).upward().find(|it| it.range() == definition.range);
    let declaration = declaration.ok_or("it is no function any more")?;
    let function =
        if declaration.is_function() { Some(declaration) } else { declaration.initializer().map(Node::bare) };
    let function = function.filter(|it| it.is_function()).ok_or("it is no function any more")?;
    let mut reader = Reader { types: &types, names: BTreeMap::new() };
    reader.names.insert(definition.name.split('.').next().unwrap_or_default().to_owned(), path.clone());
    let (owner, name) = definition.name.rsplit_once('.').unwrap_or(("", &definition.name));
    let method = declaration.kind().as_method_definition().map(|it| it.kind);
    let member = if method == Some(MethodDefinitionKind::Get) { Form::Read } else { Form::Call };
    let class = declaration.ancestors().find(|outer| outer.kind().as_class().is_some());
    let (form, receiver) = match class {
        None if owner.is_empty() => (Form::Call(name.to_owned()), None),
        None => return Err("it cannot be called from outside".to_owned()),
        // Another owner is a namespace, or a variable that holds the class.
        Some(class)
            if class.kind().as_class().and_then(|class| class.name()).is_none_or(|name| name != owner)
                || name.starts_with('#')
                || !names::is_identifier(name)
                || method == Some(MethodDefinitionKind::Set) =>
        {
            return Err("it cannot be called from outside".to_owned());
        }
        Some(_) if method == Some(MethodDefinitionKind::Constructor) => {
            (Form::Call(format!("new {owner}")), None)
        }
        Some(_) if declaration.is_static() => (member(definition.name.clone()), None),
        Some(class) => (member(format!(".{name}")), Some(reader.instance(class, 0))),
    };
    let parameters = reader.parameters(function, 0);
    Ok(Function { form, receiver, parameters, constants: constants(function), names: reader.names })
}

/// The calls of anything named `name` whose arguments are all literals.
pub(super) fn calls_in_tests(program: &Program, name: &str) -> Vec<Vec<Literal>> {
    let files = program.snapshot.files_mentioning(FileKind::TypeScript, &[name]);
    let modules = files.iter().filter(|it| holds_tests(it)).take(5).filter_map(|it| program.module(it).ok());
    let calls = modules.flat_map(|it| Node::new(it, NodeId::ROOT).descendants());
    let calls = calls.filter(|it| it.callee().and_then(Node::last_name) == Some(name));
    calls
        .filter_map(|call| {
            call.arguments()
                .into_iter()
                .map(|it| is_literal(it).then(|| (None, it.text().to_owned())))
                .collect()
        })
        .collect()
}

impl<'p> Reader<'_, 'p> {
    fn parameters(&mut self, function: Node<'p>, depth: usize) -> Vec<Parameter> {
        let binders = function.callable().map(|it| it.binders()).unwrap_or_default();
        let parameters = binders.iter().map(|it| Parameter {
            name: it.pattern.text().to_owned(),
            kind: self.kind(self.types.declared(it.node), depth),
            is_optional: it.is_optional || it.is_rest || it.value.is_some(),
            passing: if it.is_rest { Passing::Spread } else { Passing::ByPosition },
        });
        parameters.collect()
    }

    fn kind(&mut self, ty: Type, depth: usize) -> Kind {
        let types = self.types;
        Kind::OneOf(
            types.alternatives(types.upper_bound(ty)).into_iter().map(|it| self.single(it, depth)).collect(),
        )
    }

    fn single(&mut self, ty: Type, depth: usize) -> Kind {
        let types = self.types;
        let mut argument = |index: usize| {
            types.constituents(ty).get(index).map_or(Kind::Unknown, |it| self.kind(*it, depth + 1))
        };
        match types.shape(ty) {
            Shape::Any(_) | Shape::Unknown | Shape::Unresolved | Shape::Empty if depth <= DEEPEST => {
                Kind::OneOf(vec![
                    Kind::Integer,
                    Kind::Text,
                    Kind::list(Kind::Integer),
                    Kind::one_of(&["null", "{ a: 1 }"]),
                ])
            }
            Shape::Undefined | Shape::Void => Kind::one_of(&["undefined"]),
            Shape::Null => Kind::one_of(&["null"]),
            Shape::String => Kind::Text,
            Shape::Number => Kind::OneOf(vec![Kind::Integer, Kind::one_of(&["0.5", "-2.5"]), Kind::Float]),
            Shape::BigInt => Kind::tuple("BigInt(", [Kind::Integer], ")"),
            Shape::Literal(literal) => match &literal.value {
                Value::String(it) => Kind::Code(serde_json::Value::from(&**it).to_string()),
                Value::Number(it) => Kind::Code(it.to_string()),
                Value::BigInt(it) => Kind::Code(format!("BigInt(\"{}\")", it.trim_end_matches('n'))),
                Value::Boolean(it) => Kind::Code(it.to_string()),
                Value::EnumMember(member) => self.enum_member(*member).unwrap_or(Kind::Unknown),
            },
            _ if depth > DEEPEST => Kind::Unknown,
            Shape::Tuple(all, _) => Kind::tuple("[", all.iter().map(|it| self.kind(it.ty, depth + 1)), "]"),
            _ if let Some(element) = types.array_element(ty) => Kind::list(self.kind(element, depth + 1)),
            _ if types.is_standard(ty, &["Iterable", "ArrayLike"]) => Kind::list(argument(0)),
            _ if types.is_standard(ty, &["Set", "ReadonlySet"]) => {
                Kind::Many("new Set([", argument(0).into(), "])")
            }
            _ if types.is_standard(ty, &["Map", "ReadonlyMap"]) => {
                Kind::Many("new Map([", Kind::tuple("[", [argument(0), argument(1)], "]").into(), "])")
            }
            _ if types.is_standard(ty, &["Date"]) => Kind::one_of(&["new Date(0)", "new Date(1e12)"]),
            _ if types.is_callable(ty) => Kind::one_of(&["((it) => it)"]),
            Shape::Instance(class, _) if class.kind().as_class().is_some() => {
                self.instance(*class, depth + 1)
            }
            Shape::Instance(declaration, _) if !declaration.is_in_project() => Kind::Unknown,
            _ => self.object(ty, depth + 1).unwrap_or(Kind::Unknown),
        }
    }

    fn object(&mut self, ty: Type, depth: usize) -> Option<Kind> {
        let types = self.types;
        if let Some(value) = types.index_signature(ty, Type::STRING) {
            return Some(Kind::Many(
                "Object.fromEntries([",
                Kind::tuple("[", [Kind::Text, self.kind(value, depth)], "]").into(),
                "])",
            ));
        }
        let keys = types
            .keys(ty)
            .filter(|it| it.len() <= MOST_MEMBERS && it.iter().all(|it| names::is_identifier(it)))?;
        let members = keys.iter().map(|key| (format!("{key}: "), self.kind(types.member(ty, key), depth)));
        Some(Kind::Each("{ ".to_owned(), members.collect(), " }"))
    }

    fn instance(&mut self, class: Node<'p>, depth: usize) -> Kind {
        let Some(name) = class.kind().as_class().and_then(|it| it.name()).filter(|_| class.is_in_project())
        else {
            return Kind::Unknown;
        };
        self.names.insert(name.to_string(), class.module.path().clone());
        let members =
            class.children().filter(|it| it.kind().as_class_body().is_some()).flat_map(Node::children);
        let constructor = members
            .filter(|it| it.kind().as_method_definition().is_some_and(|it| it.kind.is_constructor()))
            .last();
        let parameters = constructor
            .and_then(Node::initializer)
            .map(|it| self.parameters(it, depth + 1))
            .unwrap_or_default();
        // With its name, a parameter that has changed places is told from one of the same type.
        let items = parameters.into_iter().take_while(|it| !it.is_optional).map(|it| {
            (
                if names::is_identifier(&it.name) { format!("/* {} */ ", it.name) } else { String::new() },
                it.kind,
            )
        });
        Kind::Each(format!("new {name}("), items.collect(), ")")
    }

    fn enum_member(&mut self, member: Node<'p>) -> Option<Kind> {
        let owner = member
            .ancestors()
            .find_map(|it| it.kind().as_ts_enum_declaration())
            .filter(|_| member.is_in_project())?;
        self.names.insert(owner.id.name.to_string(), member.module.path().clone());
        Some(Kind::Code(format!("{}.{}", owner.id.name, member.member_name()?.0)))
    }
}

/// Those in the function, and in the constants that it names.
fn constants(function: Node<'_>) -> Constants {
    let named =
        function.descendants().filter_map(|it| it.symbol()?.only_value()).filter(|it| is_literal(*it));
    let mut constants = Constants::default();
    for node in function.descendants().chain(named.flat_map(Node::descendants)) {
        match node.kind() {
            AstKind::NumericLiteral(it) if it.value.is_finite() => {
                constants.numbers.push(if node.parent().text().starts_with('-') {
                    -it.value
                } else {
                    it.value
                });
            }
            AstKind::StringLiteral(it) => constants.texts.push(it.value.to_string()),
            _ => {}
        }
    }
    constants
}

fn is_literal(node: Node<'_>) -> bool {
    match node.kind() {
        AstKind::ArrayExpression(_) | AstKind::ObjectExpression(_) | AstKind::UnaryExpression(_) => {
            node.children().all(is_literal)
        }
        AstKind::ObjectProperty(it) => !it.computed && is_literal(node.of(&it.value)),
        _ => node.is_literal() || node.is_nullish(),
    }
}
