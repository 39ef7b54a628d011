//! The one type that a function is sure to return.
//!
//! Not `python::types`, which says what a value may be, well enough to find a member: it may miss a path,
//! and takes `1 / 2` for whatever its operands are.

use std::cell::RefCell;

use ruff_python_ast::{self as ast, AnyNodeRef, CmpOp, Expr, Number, Operator, Stmt, UnaryOp};

use crate::analysis::Limit;
use crate::analysis::flow::Exit;
use crate::python::modules::Variable;
use crate::python::scopes::{Binder, Role, ScopeKind};
use crate::python::syntax::nodes;
use crate::python::types::{Function, SourceClass, Types};
use crate::python::{Module, flow};
use crate::text::{Ranged, TextRange};

/// Builtins, and the class of all their results.
const BUILTINS: [(&str, &[&str]); 5] = [
    ("bool", &["all", "any", "bool", "callable", "hasattr", "isinstance", "issubclass"]),
    ("bytes", &["bytes"]),
    ("float", &["float"]),
    ("int", &["hash", "id", "int", "len", "ord"]),
    ("str", &["ascii", "bin", "chr", "format", "hex", "oct", "repr", "str"]),
];
/// The same for the methods of a string.
const STRING_METHODS: [(&str, &[&str]); 4] = [
    ("bool", &["endswith", "isalnum", "isalpha", "isdigit", "islower", "isspace", "isupper", "startswith"]),
    ("bytes", &["encode"]),
    ("int", &["count", "find", "index", "rfind"]),
    (
        "str",
        &[
            "capitalize",
            "center",
            "format",
            "join",
            "ljust",
            "lower",
            "lstrip",
            "replace",
            "rjust",
            "rstrip",
            "strip",
            "title",
            "upper",
            "zfill",
        ],
    ),
];

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Certain<'p> {
    /// A builtin class, or `None`.
    Builtin(&'static str),
    Instance(SourceClass<'p>),
}

use Certain::Builtin;

/// A class that is certain, with the certain types of its items if it is a container that is written out.
#[derive(Clone, PartialEq)]
pub(crate) struct Composite<'p> {
    pub(crate) class: Certain<'p>,
    pub(crate) items: Vec<Self>,
}

pub(crate) struct Results<'t, 'p> {
    types: &'t Types<'p>,
    /// The functions and variables whose type is being worked out, by the place of their name.
    pending: RefCell<Vec<(&'p Module, TextRange)>>,
}

impl<'p> Certain<'p> {
    pub(crate) fn name(self) -> &'p str {
        match self {
            Builtin(name) => name,
            Self::Instance(class) => class.name(),
        }
    }
}

impl<'t, 'p> Results<'t, 'p> {
    pub(crate) fn new(types: &'t Types<'p>) -> Self {
        Self { types, pending: RefCell::default() }
    }

    /// `None` also if it never returns.
    pub(crate) fn of(&self, function: Function<'p>) -> Option<Certain<'p>> {
        self.once(function.module, function.node.name.range, || {
            let values = returned(function)
                .into_iter()
                .map(|it| it.map_or(Some(Builtin("None")), |it| self.expression(function.module, it)));
            common(values.chain(self.falls_off(function).then_some(Some(Builtin("None")))))
        })
    }

    /// Each type that it may return, with `None` last.
    pub(crate) fn alternatives(&self, function: Function<'p>) -> Option<Vec<Composite<'p>>> {
        let (mut pending, mut all) = (returned(function), Vec::new());
        pending.extend(self.falls_off(function).then_some(None));
        pending.reverse();
        while let Some(value) = pending.pop() {
            let own = match value {
                None => Composite { class: Builtin("None"), items: Vec::new() },
                Some(Expr::If(choice)) => {
                    pending.extend([Some(&*choice.orelse), Some(&*choice.body)]);
                    continue;
                }
                Some(value) => self.composite(function.module, value)?,
            };
            all.extend((!all.contains(&own)).then_some(own));
        }
        let has_int = all.iter().any(|own| own.class == Builtin("int"));
        all.retain(|own| !has_int || own.class != Builtin("bool"));
        all.sort_by_key(|own| own.class == Builtin("None"));
        (!all.is_empty()).then_some(all)
    }

    fn composite(&self, module: &'p Module, value: &'p Expr) -> Option<Composite<'p>> {
        let one = |values: Vec<Option<&'p Expr>>| {
            let all =
                values.into_iter().map(|value| self.composite(module, value?)).collect::<Option<Vec<_>>>()?;
            all.first()
                .filter(|first| all.iter().all(|other| other == *first) && first.class != Builtin("None"))
                .cloned()
        };
        let (class, items) = match value {
            Expr::Tuple(all) if !all.is_empty() => {
                ("tuple", all.iter().map(|item| self.composite(module, item)).collect::<Option<_>>()?)
            }
            Expr::List(all) => ("list", vec![one(all.iter().map(Some).collect())?]),
            Expr::Set(all) => ("set", vec![one(all.iter().map(Some).collect())?]),
            Expr::Dict(all) => {
                ("dict", vec![one(all.iter_keys().collect())?, one(all.iter_values().map(Some).collect())?])
            }
            Expr::ListComp(all) => ("list", vec![one(vec![Some(&all.elt)])?]),
            Expr::SetComp(all) => ("set", vec![one(vec![Some(&all.elt)])?]),
            _ => return self.expression(module, value).map(|class| Composite { class, items: Vec::new() }),
        };
        Some(Composite { class: Builtin(class), items })
    }

    pub(crate) fn never_returns(&self, function: Function<'p>) -> bool {
        returned(function).is_empty() && !self.falls_off(function)
    }

    fn falls_off(&self, function: Function<'p>) -> bool {
        let (Some(scope), Some(first)) = (function.scope(), function.node.body.first()) else { return true };
        let flow = flow::of(self.types, function.module, scope);
        flow.region(TextRange::new(first.start(), function.node.end())).has_exit(Exit::End)
    }

    pub(crate) fn expression(&self, module: &'p Module, value: &'p Expr) -> Option<Certain<'p>> {
        let of = |it: &'p Expr| self.expression(module, it);
        Some(Builtin(match value {
            Expr::NoneLiteral(_) => "None",
            Expr::StringLiteral(_) | Expr::FString(_) => "str",
            Expr::BytesLiteral(_) => "bytes",
            Expr::BooleanLiteral(_) => "bool",
            Expr::NumberLiteral(it) => match it.value {
                Number::Int(_) => "int",
                Number::Float(_) => "float",
                Number::Complex { .. } => "complex",
            },
            Expr::UnaryOp(it) if it.op == UnaryOp::Not => "bool",
            Expr::UnaryOp(it) => return of(&it.operand).filter(|it| matches!(it, Builtin("int" | "float"))),
            // `==` and `<` may give anything, as they do for arrays.
            Expr::Compare(it) => {
                let is_fixed = it
                    .ops
                    .iter()
                    .all(|operator| matches!(operator, CmpOp::Is | CmpOp::IsNot | CmpOp::In | CmpOp::NotIn));
                let mut operands = [&*it.left].into_iter().chain(&it.comparators);
                (is_fixed || operands.all(|operand| matches!(of(operand), Some(Builtin(_)))))
                    .then_some("bool")?
            }
            Expr::BoolOp(it) => return common(it.values.iter().map(of)),
            Expr::If(it) => return common([of(&it.body), of(&it.orelse)]),
            Expr::BinOp(it) => arithmetic(of(&it.left)?, it.op, of(&it.right))?,
            Expr::Call(call) => return self.call(module, call),
            Expr::Name(name) => return self.variable(Variable::at(module, name)?),
            _ => return None,
        }))
    }

    fn call(&self, module: &'p Module, call: &'p ast::ExprCall) -> Option<Certain<'p>> {
        let listed = |table: &[(&'static str, &[&str])], name: &str| {
            table.iter().find(|it| it.1.contains(&name)).map(|it| Builtin(it.0))
        };
        let name = match &*call.func {
            Expr::Attribute(method) if self.expression(module, &method.value)? == Builtin("str") => {
                return listed(&STRING_METHODS, &method.attr);
            }
            other => other.as_name_expr()?,
        };
        if let Some(library) = self.types.program.library_name(module, &call.func) {
            return listed(&BUILTINS, &library);
        }
        let [binding] = Variable::at(module, name)?.bindings().collect::<Vec<_>>()[..] else { return None };
        match module.tree().path_to(binding.range).pop()? {
            AnyNodeRef::StmtClassDef(node) => {
                SourceClass::of_node(module, node).filter(|&it| self.is_plain(it)).map(Certain::Instance)
            }
            AnyNodeRef::StmtFunctionDef(node)
                if node.decorator_list.is_empty()
                    && !node.is_async
                    && !nodes::is_generator(node)
                    && !is_placeholder(node) =>
            {
                self.of(Function { module, node })
            }
            _ => None,
        }
    }

    /// A local that only gets values of one type, or a parameter that is annotated as a plain one.
    fn variable(&self, variable: Variable<'p>) -> Option<Certain<'p>> {
        let (module, first) = (variable.module, variable.bindings().next()?);
        let each = variable.bindings().map(|binding| {
            match (binding.role, &module.tree().path_to(binding.range)[..]) {
                (_, [.., AnyNodeRef::StmtAssign(it), AnyNodeRef::ExprName(_)]) => {
                    self.expression(module, &it.value)
                }
                (Role::Bind(Binder::Parameter), [.., AnyNodeRef::ParameterWithDefault(it), _]) => {
                    let declared = self.types.program.library_name(module, it.annotation()?)?;
                    let declared =
                        Builtin(["bool", "bytes", "int", "str"].into_iter().find(|it| *it == declared)?);
                    common(
                        [Some(declared)]
                            .into_iter()
                            .chain(it.default().map(|default| self.expression(module, default))),
                    )
                }
                _ => None,
            }
        });
        self.once(module, first.range, || common(each))
            .filter(|_| variable.scope_kind() == ScopeKind::Function)
    }

    /// Whether calling the class gives an instance of it, and its name alone is a whole type.
    fn is_plain(&self, class: SourceClass<'p>) -> bool {
        let hierarchy = self.types.hierarchy(class);
        let is_simple = |it: SourceClass<'p>| {
            it.member_variable("__new__").is_none()
                && it.node.type_params.is_none()
                && !it.node.bases().iter().any(Expr::is_subscript_expr)
        };
        !self.types.is_declarative(class)
            && class
                .node
                .decorator_list
                .iter()
                .all(|decorator| self.types.is_transparent(class.module, decorator))
            && hierarchy.sources().all(is_simple)
    }

    /// `None` if the answer depends on itself, or on too long a chain of others.
    fn once(
        &self,
        module: &'p Module,
        name: TextRange,
        answer: impl FnOnce() -> Option<Certain<'p>>,
    ) -> Option<Certain<'p>> {
        const LONGEST_CHAIN: Limit = Limit::new(6);
        if self.pending.borrow().len() > LONGEST_CHAIN.get()
            || self.pending.borrow().contains(&(module, name))
        {
            return None;
        }
        self.pending.borrow_mut().push((module, name));
        let found = answer();
        self.pending.borrow_mut().pop();
        found
    }
}

/// The value of each `return`.
fn returned(function: Function<'_>) -> Vec<Option<&Expr>> {
    let mut values = Vec::new();
    nodes::walk_own_code(&function.node.body, &mut |node| {
        values.extend(node.stmt_return().map(|it| it.value.as_deref()))
    });
    values
}

fn common<'p>(all: impl IntoIterator<Item = Option<Certain<'p>>>) -> Option<Certain<'p>> {
    let mut all = all.into_iter();
    let first = all.next()??;
    all.all(|it| it == Some(first)).then_some(first)
}

/// An unknown right operand may take the operation over, except in `"..." % values`.
fn arithmetic(left: Certain<'_>, operator: Operator, right: Option<Certain<'_>>) -> Option<&'static str> {
    use Operator::{Add, Div, FloorDiv, Mod, Mult, Sub};
    let Builtin(left) = left else { return None };
    let right = if let Some(Builtin(right)) = right { right } else { "" };
    match (left, operator, right) {
        ("str", Mod, _) | ("str", Add, "str") | ("str", Mult, "int") => Some("str"),
        ("bytes", Add, "bytes") => Some("bytes"),
        ("int", Add | Sub | Mult | FloorDiv | Mod, "int") => Some("int"),
        ("int" | "float", Add | Sub | Mult | Div | FloorDiv | Mod, "int" | "float") => Some("float"),
        _ => None,
    }
}

/// Whether the body only stands in for that of an overload, an override or a stub.
pub(crate) fn is_placeholder(function: &ast::StmtFunctionDef) -> bool {
    let is_ellipsis =
        |it: &Stmt| it.as_expr_stmt().is_some_and(|statement| statement.value.is_ellipsis_literal_expr());
    let mut names = function
        .decorator_list
        .iter()
        .filter_map(|decorator| nodes::last_name(nodes::decorator_callee(decorator)));
    names.any(|name| name == "overload" || name.starts_with("abstract"))
        || function.body.last().is_some_and(is_ellipsis) && function.body.len() <= 2
}
