//! The literals that a computed name, or the keys of a dictionary, can only come from.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::computed::{self, HOLE};
use crate::python::modules::{Meaning, Variable};
use crate::python::scopes::{Binder, Occurrence, Role};
use crate::python::syntax::nodes;
use crate::python::types::{Definition, Function, SourceClass, Types, Value};
use crate::python::{Module, pytest};
use crate::text::{Ranged, TextRange};

/// Far more than real code needs; it ends circular definitions.
const MOST_STEPS: usize = 200;

/// A string, or a keyword that makes a key.
pub(super) struct Literal<'p> {
    pub(super) module: &'p Module,
    /// Inside the quotes, if it is plain.
    pub(super) range: TextRange,
    /// With [`HOLE`] for each computed part.
    pub(super) pattern: String,
}

/// What the string `expression` may be. `None` if it may be anything.
pub(super) fn strings<'p>(
    types: &Types<'p>,
    module: &'p Module,
    expression: &'p Expr,
) -> Option<Vec<Literal<'p>>> {
    let mut search = Search { types, found: Vec::new(), steps: 0 };
    search.trace(module, expression, Wanted::Value).map(|()| search.found)
}

/// What the keys of the dictionary `expression` may be. `None` if they may be anything.
pub(super) fn keys<'p>(
    types: &Types<'p>,
    module: &'p Module,
    expression: &'p Expr,
) -> Option<Vec<Literal<'p>>> {
    let mut search = Search { types, found: Vec::new(), steps: 0 };
    search.trace(module, expression, Wanted::Keys).map(|()| search.found)
}

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Value,
    /// What iterating gives, which for a dictionary is its keys.
    Keys,
}

struct Search<'t, 'p> {
    types: &'t Types<'p>,
    found: Vec<Literal<'p>>,
    steps: usize,
}

impl<'p> Search<'_, 'p> {
    fn trace(&mut self, module: &'p Module, expression: &'p Expr, wanted: Wanted) -> Option<()> {
        self.steps += 1;
        if self.steps > MOST_STEPS {
            return None;
        }
        match (expression, wanted) {
            (Expr::NoneLiteral(_), _) => Some(()),
            (Expr::If(it), _) => {
                [&it.body, &it.orelse].iter().try_for_each(|it| self.trace(module, it, wanted))
            }
            (Expr::BoolOp(it), _) => it.values.iter().try_for_each(|it| self.trace(module, it, wanted)),
            (Expr::Name(name), _) => self.variable(Variable::at(module, name)?, wanted),
            (Expr::Attribute(it), _) => self.constant(module, it, wanted),
            (_, Wanted::Value) => self.string(module, expression),
            (_, Wanted::Keys) => self.container(module, expression),
        }
    }

    fn string(&mut self, module: &'p Module, expression: &'p Expr) -> Option<()> {
        if let Expr::Call(call) = expression
            && let Expr::Attribute(method) = &*call.func
            && method.attr.as_str() == "lower"
        {
            let first = self.found.len();
            self.trace(module, &method.value, Wanted::Value)?;
            self.found[first..].iter_mut().for_each(|it| it.pattern.make_ascii_lowercase());
            return Some(());
        }
        let pattern = computed::pattern_of(expression.into()).filter(|it| it.contains(|it| it != HOLE))?;
        let content = expression.as_string_literal_expr().and_then(nodes::plain_content);
        self.found.push(Literal { module, range: content.unwrap_or(expression.range()), pattern });
        Some(())
    }

    fn container(&mut self, module: &'p Module, expression: &'p Expr) -> Option<()> {
        match expression {
            Expr::Dict(dict) => dict.iter().try_for_each(|item| match &item.key {
                Some(key) => self.trace(module, key, Wanted::Value),
                None => self.trace(module, &item.value, Wanted::Keys),
            }),
            Expr::List(ast::ExprList { elts, .. })
            | Expr::Tuple(ast::ExprTuple { elts, .. })
            | Expr::Set(ast::ExprSet { elts, .. }) => {
                elts.iter().try_for_each(|it| self.trace(module, it, Wanted::Value))
            }
            Expr::Call(call) if matches!(module.text(&*call.func), "dict" | "frozenset") => {
                self.arguments(module, &call.arguments)
            }
            _ => None,
        }
    }

    /// Those of `dict(...)` and of `update(...)`.
    fn arguments(&mut self, module: &'p Module, arguments: &'p ast::Arguments) -> Option<()> {
        arguments.args.iter().try_for_each(|it| self.trace(module, it, Wanted::Keys))?;
        arguments.keywords.iter().try_for_each(|keyword| match &keyword.arg {
            Some(name) => {
                self.found.push(Literal { module, range: name.range, pattern: name.to_string() });
                Some(())
            }
            None => self.trace(module, &keyword.value, Wanted::Keys),
        })
    }

    fn variable(&mut self, variable: Variable<'p>, wanted: Wanted) -> Option<()> {
        let Meaning::Variable(variable) = self.types.program.meaning(variable) else { return None };
        variable.occurrences().try_for_each(|it| match it.role {
            Role::Read if wanted == Wanted::Keys => self.addition(variable.module, it.range),
            role if role.binds() => self.binding(variable.module, it, wanted),
            _ => Some(()),
        })
    }

    fn binding(&mut self, module: &'p Module, binding: &Occurrence, wanted: Wanted) -> Option<()> {
        match module.tree().path_to(binding.range)[..] {
            [.., AnyNodeRef::StmtAssign(it), _] => self.trace(module, &it.value, wanted),
            [.., AnyNodeRef::StmtAnnAssign(it), _] => self.trace(module, it.value.as_ref()?, wanted),
            [.., AnyNodeRef::StmtFor(ast::StmtFor { iter, .. }), _] if wanted == Wanted::Value => {
                self.trace(module, iter, Wanted::Keys)
            }
            [.., AnyNodeRef::Comprehension(it), _] if wanted == Wanted::Value => {
                self.trace(module, &it.iter, Wanted::Keys)
            }
            [.., AnyNodeRef::Parameter(parameter)] => {
                let test = Function::around(module, parameter.range)?;
                let values = pytest::parameter_values(&test.node.decorator_list, &parameter.name)?;
                values.into_iter().try_for_each(|it| self.trace(module, it, wanted))
            }
            _ => None,
        }
    }

    /// What the use of a container at `read` may put into it. One that hands it on may put in anything.
    fn addition(&mut self, module: &'p Module, read: TextRange) -> Option<()> {
        match module.tree().path_to(read)[..] {
            [.., AnyNodeRef::ExprSubscript(item), _] if item.ctx.is_store() => {
                self.trace(module, &item.slice, Wanted::Value)
            }
            [.., AnyNodeRef::ExprCall(call), AnyNodeRef::ExprAttribute(method), _] => {
                match &*method.attr.id {
                    "update" | "extend" => self.arguments(module, &call.arguments),
                    "setdefault" | "append" | "add" => {
                        self.trace(module, call.arguments.args.first()?, Wanted::Value)
                    }
                    "get" | "pop" | "items" | "keys" | "values" | "copy" => Some(()),
                    _ => None,
                }
            }
            [.., AnyNodeRef::Keyword(keyword), _] => keyword.arg.is_none().then_some(()),
            [
                ..,
                AnyNodeRef::ExprSubscript(_)
                | AnyNodeRef::ExprCompare(_)
                | AnyNodeRef::StmtFor(_)
                | AnyNodeRef::StmtIf(_)
                | AnyNodeRef::Comprehension(_),
                _,
            ] => Some(()),
            _ => None,
        }
    }

    /// `self.NAME`, where the class and its subclasses set `NAME` only in their bodies.
    fn constant(
        &mut self,
        module: &'p Module,
        attribute: &'p ast::ExprAttribute,
        wanted: Wanted,
    ) -> Option<()> {
        let (types, name) = (self.types, attribute.attr.as_str());
        let owner = types.of(module, &attribute.value);
        let class = match owner.values() {
            [only] if wanted == Wanted::Value && !name.contains(char::is_lowercase) => only,
            _ => return None,
        };
        let class = Value::class(class)?.in_project()?;
        let relatives: Vec<SourceClass<'p>> =
            types.hierarchy(class).sources().chain(types.subclasses(class).iter().copied()).collect();
        let definitions: Vec<_> =
            relatives.iter().flat_map(|&it| types.definitions(it, name).to_vec()).collect();
        definitions.first()?;
        definitions.into_iter().try_for_each(|definition| match definition {
            Definition::InBody(variable) => variable
                .bindings()
                .filter(|it| it.role != Role::Bind(Binder::Declaration))
                .try_for_each(|it| self.binding(variable.module, it, wanted)),
            _ => None,
        })
    }
}
