//! How a Python function is called, by its annotations and by the calls in the tests.

use std::collections::BTreeMap;

use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Number, Stmt};

use super::calls::Literal;
use super::examples::{Constants, Kind};
use super::{Form, Function, Parameter, Passing};
use crate::analysis::outline::Definition;
use crate::python::modules::Meaning;
use crate::python::scopes::ScopeId;
use crate::python::syntax::nodes::{self, MethodKind};
use crate::python::{Module, Program};
use crate::text::{FilePath, Ranged, TextRange, mentions};
use crate::verify::change::holds_tests;
use crate::workspace::FileKind;

/// How deep objects are put into objects.
const DEEPEST: usize = 4;

struct Reader<'p> {
    program: &'p Program,
    names: BTreeMap<String, FilePath>,
}

pub(super) fn function(
    program: &Program,
    path: &FilePath,
    definition: &Definition,
) -> Result<Function, String> {
    let module = program.module(path).map_err(|it| it.message)?;
    let around = module.tree().path_to(definition.name_range);
    let function = around
        .iter()
        .find_map(|it| it.as_stmt_function_def().copied())
        .ok_or("it is no function any more")?;
    let classes: Vec<_> = around.iter().filter_map(|it| it.as_stmt_class_def().copied()).collect();
    let mut reader = Reader { program, names: BTreeMap::new() };
    reader.names.insert(classes.first().map_or(&function.name, |it| &it.name).to_string(), path.clone());
    let (name, is_decorated) =
        (function.name.as_str(), |names: &[&str]| nodes::has_decorator(&function.decorator_list, names));
    let (form, receiver) = match classes[..] {
        [] => (Form::Call(name.to_owned()), None),
        [class] if matches!(name, "__init__" | "__new__") => (Form::Call(class.name.to_string()), None),
        [_] if name.starts_with("__") && !name.ends_with("__") || is_decorated(&["setter", "deleter"]) => {
            return Err("it cannot be called from outside".to_owned());
        }
        [class] if MethodKind::of(function) != MethodKind::Instance => {
            (Form::Call(format!("{}.{name}", class.name)), None)
        }
        [class] => {
            let form = if is_decorated(&["property", "cached_property"]) { Form::Read } else { Form::Call };
            (form(format!(".{name}")), Some(reader.instance(module, class, 0)))
        }
        _ => return Err("it lies in a nested class".to_owned()),
    };
    let has_receiver = !classes.is_empty() && MethodKind::of(function) != MethodKind::Static;
    let parameters = reader.parameters(module, &function.parameters, usize::from(has_receiver), 0);
    Ok(Function { form, receiver, parameters, constants: constants(module, function), names: reader.names })
}

/// The calls of anything named `name` whose arguments are all literals.
pub(super) fn calls_in_tests(program: &Program, name: &str) -> Vec<Vec<Literal>> {
    let (files, mut calls) = (program.snapshot.files_mentioning(FileKind::Python, &[name]), Vec::new());
    for module in files.iter().filter(|it| holds_tests(it)).take(5).filter_map(|it| program.module(it).ok()) {
        nodes::walk(module.tree().root(), &mut |node| {
            if let Some(call) = node.as_expr_call().filter(|it| nodes::last_name(&it.func) == Some(name)) {
                let by_position = call.arguments.args.iter().map(|it| (None, it));
                let by_name = call
                    .arguments
                    .keywords
                    .iter()
                    .map(|it| (Some(it.arg.as_deref().unwrap_or_default().to_owned()), &it.value));
                let literals = by_position
                    .chain(by_name)
                    .map(|(keyword, it)| is_literal(it).then(|| (keyword, module.text(it).to_owned())));
                calls.extend(literals.collect::<Option<Vec<_>>>());
            }
            true
        });
    }
    calls
}

impl<'p> Reader<'p> {
    fn parameters(
        &mut self,
        module: &'p Module,
        all: &'p ast::Parameters,
        skipped: usize,
        depth: usize,
    ) -> Vec<Parameter> {
        let plain = |list: &'p [ast::ParameterWithDefault], passing| {
            list.iter().map(move |it| (&it.parameter, it.default.as_deref(), passing))
        };
        let spread = all.vararg.as_deref().map(|it| (it, None, Passing::Spread));
        let listed = plain(&all.posonlyargs, Passing::ByPosition)
            .chain(plain(&all.args, Passing::EitherWay))
            .chain(spread);
        let listed = listed.chain(plain(&all.kwonlyargs, Passing::ByName)).skip(skipped);
        let parameters = listed.map(|(parameter, default, passing)| {
            let kind = parameter
                .annotation
                .as_deref()
                .map_or_else(|| like(default), |it| self.kind(module, it, depth));
            let is_spread = passing == Passing::Spread;
            let kind = if is_spread { Kind::list(kind) } else { kind };
            Parameter {
                name: parameter.name.to_string(),
                kind,
                is_optional: default.is_some() || is_spread,
                passing,
            }
        });
        parameters.collect()
    }

    fn kind(&mut self, module: &'p Module, annotation: &'p Expr, depth: usize) -> Kind {
        let (head, arguments) = match annotation {
            Expr::Subscript(it) => {
                (&*it.value, it.slice.as_tuple_expr().map_or(std::slice::from_ref(&*it.slice), |it| &it.elts))
            }
            _ => (annotation, &[][..]),
        };
        let mut inner = |index: usize| {
            arguments.get(index).map_or_else(
                || Kind::OneOf(vec![Kind::Integer, Kind::Text]),
                |it| self.kind(module, it, depth + 1),
            )
        };
        let name = nodes::last_name(head).or(nodes::string_value(head)).unwrap_or_default();
        match (name, head) {
            _ if depth > DEEPEST => Kind::Unknown,
            (_, Expr::NoneLiteral(_)) => Kind::one_of(&["None"]),
            (_, Expr::BinOp(it)) => {
                Kind::OneOf([&it.left, &it.right].map(|it| self.kind(module, it, depth)).into())
            }
            ("int", _) => Kind::Integer,
            ("float", _) => Kind::Float,
            ("str", _) => Kind::Text,
            ("bool", _) => Kind::one_of(&["True", "False"]),
            ("bytes", _) => Kind::tuple("", [Kind::Text], ".encode()"),
            ("Any" | "object", _) => like(None),
            ("Callable", _) => Kind::one_of(&["(lambda *given: given[0] if given else None)"]),
            ("Optional", _) => Kind::OneOf(vec![inner(0), Kind::one_of(&["None"])]),
            ("Union", _) => Kind::OneOf((0..arguments.len()).map(inner).collect()),
            ("Annotated" | "Final", _) => inner(0),
            ("Literal", _) => Kind::OneOf(
                arguments
                    .iter()
                    .filter(|it| is_literal(it))
                    .map(|it| Kind::Code(module.text(it).to_owned()))
                    .collect(),
            ),
            ("list" | "List" | "Sequence" | "MutableSequence" | "Iterable" | "Collection", _) => {
                Kind::list(inner(0))
            }
            ("Iterator", _) => Kind::Many("iter([", inner(0).into(), "])"),
            ("set" | "Set" | "AbstractSet", _) => Kind::Many("set([", inner(0).into(), "])"),
            ("frozenset" | "FrozenSet", _) => Kind::Many("frozenset([", inner(0).into(), "])"),
            ("tuple" | "Tuple", _) if arguments.last().is_none_or(Expr::is_ellipsis_literal_expr) => {
                Kind::Many("tuple([", inner(0).into(), "])")
            }
            ("tuple" | "Tuple", _) => Kind::tuple("(", (0..arguments.len()).map(inner), ",)"),
            ("dict" | "Dict" | "Mapping" | "MutableMapping", _) => {
                Kind::Many("dict([", Kind::tuple("(", [inner(0), inner(1)], ")").into(), "])")
            }
            _ => self.named(module, head, name, depth).unwrap_or(Kind::Unknown),
        }
    }

    /// By a class, an alias or a type variable of the project.
    fn named(&mut self, module: &'p Module, head: &'p Expr, name: &str, depth: usize) -> Option<Kind> {
        let quoted = || {
            Some(Meaning::Variable(crate::python::modules::Variable {
                module,
                id: module.scopes.bound_in(ScopeId::MODULE, name)?,
            }))
        };
        let Meaning::Variable(variable) =
            self.program.follow(self.program.meaning_of(module, head).or_else(quoted)?)
        else {
            return None;
        };
        let (home, binding) = (variable.module, variable.bindings().next()?.range());
        let statement = home
            .tree()
            .body()
            .iter()
            .find(|it| home.path().is_in_project() && it.range().contains_range(binding))?;
        let value = match statement {
            Stmt::ClassDef(class) if class.name.range == binding => {
                return Some(self.instance(home, class, depth + 1));
            }
            Stmt::Assign(it) => &it.value,
            Stmt::AnnAssign(it) => it.value.as_ref()?,
            Stmt::TypeAlias(it) => &it.value,
            _ => return None,
        };
        Some(match value.as_call_expr().and_then(|it| nodes::last_name(&it.func)) {
            Some("TypeVar") => like(None),
            _ => self.kind(home, value, depth + 1),
        })
    }

    fn instance(&mut self, module: &'p Module, class: &'p ast::StmtClassDef, depth: usize) -> Kind {
        self.names.insert(class.name.to_string(), module.path().clone());
        if class
            .bases()
            .iter()
            .filter_map(nodes::last_name)
            .any(|it| it.ends_with("Enum") || it.ends_with("Flag"))
        {
            let members =
                class.body.iter().filter_map(|it| it.as_assign_stmt()?.targets.first()?.as_name_expr());
            return Kind::OneOf(members.map(|it| Kind::Code(format!("{}.{}", class.name, it.id))).collect());
        }
        let constructor =
            class.body.iter().filter_map(Stmt::as_function_def_stmt).rfind(|it| &it.name == "__init__");
        let fields = class.body.iter().filter_map(Stmt::as_ann_assign_stmt).filter(|it| it.value.is_none());
        let items = match constructor {
            Some(constructor) => {
                let mut parameters = self.parameters(module, &constructor.parameters, 1, depth + 1);
                parameters.retain(|it| !it.is_optional);
                let label = |it: &Parameter| {
                    if it.passing == Passing::ByPosition { String::new() } else { format!("{}=", it.name) }
                };
                parameters.into_iter().map(|it| (label(&it), it.kind)).collect()
            }
            None => fields
                .map(|it| {
                    (format!("{}=", module.text(&*it.target)), self.kind(module, &it.annotation, depth + 1))
                })
                .collect(),
        };
        Kind::Each(format!("{}(", class.name), items, ")")
    }
}

/// For a parameter without a type.
fn like(default: Option<&Expr>) -> Kind {
    match default {
        Some(Expr::BooleanLiteral(_)) => Kind::one_of(&["True", "False"]),
        Some(Expr::StringLiteral(_)) => Kind::Text,
        Some(Expr::NumberLiteral(_)) => Kind::Integer,
        _ => Kind::OneOf(vec![
            Kind::Integer,
            Kind::Text,
            Kind::Integer,
            Kind::list(Kind::Integer),
            Kind::one_of(&["None", "{\"a\": 1}"]),
        ]),
    }
}

/// Those in the function, and in the module's constants that it names.
fn constants(module: &Module, function: &ast::StmtFunctionDef) -> Constants {
    let is_named = |target: TextRange| mentions(module.text(function), module.text(target));
    let named = module.tree().body().iter().filter(|statement| match statement {
        Stmt::Assign(it) => it.targets.iter().any(|it| is_named(it.range())),
        Stmt::AnnAssign(it) => is_named(it.target.range()),
        _ => false,
    });
    let mut constants = Constants::default();
    let own = function.body.iter().skip(usize::from(nodes::docstring(&function.body).is_some()));
    for statement in own.chain(named) {
        nodes::walk(statement, &mut |node| {
            match node {
                AnyNodeRef::ExprUnaryOp(it) if it.op.is_u_sub() => constants
                    .numbers
                    .extend(it.operand.as_number_literal_expr().and_then(number).map(|it| -it)),
                AnyNodeRef::ExprNumberLiteral(it) => constants.numbers.extend(number(it)),
                AnyNodeRef::ExprStringLiteral(it) => constants.texts.push(it.value.to_string()),
                _ => {}
            }
            true
        });
    }
    constants
}

fn number(literal: &ast::ExprNumberLiteral) -> Option<f64> {
    match &literal.value {
        Number::Int(it) => it.as_i64().map(|it| it as f64),
        Number::Float(it) => Some(*it).filter(|it| it.is_finite()),
        Number::Complex { .. } => None,
    }
}

fn is_literal(expression: &Expr) -> bool {
    match expression {
        Expr::List(ast::ExprList { elts, .. })
        | Expr::Tuple(ast::ExprTuple { elts, .. })
        | Expr::Set(ast::ExprSet { elts, .. }) => elts.iter().all(is_literal),
        Expr::Dict(it) => {
            it.items.iter().all(|it| it.key.as_ref().is_some_and(is_literal) && is_literal(&it.value))
        }
        Expr::UnaryOp(it) => is_literal(&it.operand),
        _ => expression.is_literal_expr(),
    }
}
