//! Whether it matters which copy of a value a use gets.

use ruff_python_ast::{self as ast, AnyNodeRef, CmpOp, Expr};

use super::Effects;
use super::library::{self, Behavior};
use super::values::Sort;
use crate::analysis::Limit;
use crate::python::Module;
use crate::python::modules::Variable;
use crate::python::scopes::{Binder, Role};
use crate::python::syntax::nodes;
use crate::python::types::Function;
use crate::text::Ranged;

/// Beyond this many properties that read each other, a result counts as new.
const MOST_HOPS: Limit = Limit::new(4);

/// Whether evaluating an expression twice gives two objects that can be told apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Freshness {
    /// The same object, or one that cannot change: it may be copied.
    Same,
    /// Perhaps a new container, of the same elements: `[a, b]`, or `a + b`.
    Equal,
    New,
}

/// What the code around an expression does with its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Usage {
    /// An equal object would do.
    Inspected,
    Mutated,
    /// It is stored, passed on or compared by identity.
    Escapes,
}

impl<'p> Effects<'_, 'p> {
    pub(crate) fn freshness(&self, module: &'p Module, value: &'p Expr) -> Freshness {
        self.freshness_within(module, value, MOST_HOPS.get())
    }

    /// What is done with the expression at the end of `path`.
    pub(crate) fn usage(&self, module: &'p Module, path: &[AnyNodeRef<'p>]) -> Usage {
        let [outer @ .., parent, value] = path else { return Usage::Escapes };
        let is = |other: &Expr| other.range() == value.range();
        let call = outer.last().and_then(|it| it.as_expr_call().copied());
        match parent {
            AnyNodeRef::ExprCompare(it) if it.ops.iter().any(|it| matches!(it, CmpOp::Is | CmpOp::IsNot)) => {
                let with_none = it.comparators.iter().all(Expr::is_none_literal_expr);
                if with_none { Usage::Inspected } else { Usage::Escapes }
            }
            AnyNodeRef::ExprSubscript(it) if is(&it.value) && !it.ctx.is_load() => Usage::Mutated,
            AnyNodeRef::ExprAttribute(it) if !it.ctx.is_load() => Usage::Mutated,
            AnyNodeRef::ExprAttribute(it) => {
                let call = call.filter(|call| call.func.range() == it.range());
                match call.and_then(|call| library::method(&it.attr, call.arguments.len())) {
                    Some(Behavior::Mutates) => Usage::Mutated,
                    // A view follows its dictionary.
                    Some(_) if matches!(it.attr.as_str(), "keys" | "values" | "items") => {
                        self.usage(module, outer)
                    }
                    Some(_) => Usage::Inspected,
                    None => Usage::Escapes,
                }
            }
            AnyNodeRef::Arguments(_) if call.is_some_and(|it| self.only_inspects(module, it)) => {
                Usage::Inspected
            }
            AnyNodeRef::ExprCall(_) => Usage::Inspected,
            AnyNodeRef::ExprBoolOp(_) => self.usage(module, &path[..path.len() - 1]),
            AnyNodeRef::ExprIf(it) if !is(&it.test) => self.usage(module, &path[..path.len() - 1]),
            AnyNodeRef::StmtAugAssign(it) if is(&it.target) => Usage::Mutated,
            AnyNodeRef::Keyword(it) if it.arg.is_none() => Usage::Inspected,
            AnyNodeRef::ExprBinOp(_)
            | AnyNodeRef::ExprUnaryOp(_)
            | AnyNodeRef::ExprCompare(_)
            | AnyNodeRef::ExprSubscript(_)
            | AnyNodeRef::ExprSlice(_)
            | AnyNodeRef::ExprIf(_)
            | AnyNodeRef::ExprStarred(_)
            | AnyNodeRef::InterpolatedElement(_)
            | AnyNodeRef::Comprehension(_)
            | AnyNodeRef::StmtAugAssign(_)
            | AnyNodeRef::StmtFor(_)
            | AnyNodeRef::StmtIf(_)
            | AnyNodeRef::ElifElseClause(_)
            | AnyNodeRef::StmtWhile(_)
            | AnyNodeRef::StmtAssert(_) => Usage::Inspected,
            _ => Usage::Escapes,
        }
    }

    fn freshness_within(&self, module: &'p Module, value: &'p Expr, hops: usize) -> Freshness {
        let own = |part| self.freshness_within(module, part, hops);
        let most =
            |parts: &mut dyn Iterator<Item = &'p Expr>| parts.map(own).max().unwrap_or(Freshness::Same);
        let container =
            |elements| if elements == Freshness::Same { Freshness::Equal } else { Freshness::New };
        match value {
            _ if self.sort(module, value) == Sort::Immutable => Freshness::Same,
            Expr::Name(_) => Freshness::Same,
            Expr::Attribute(it) => {
                let Some(properties) = self.properties(module, &it.value, &it.attr) else {
                    return Freshness::Equal;
                };
                let results = properties.into_iter().map(|it| self.freshness_of_result(it, hops));
                results.fold(own(&it.value), Freshness::max).min(Freshness::Equal)
            }
            Expr::Subscript(it) if it.slice.is_slice_expr() => Freshness::Equal,
            Expr::Subscript(it) => own(&it.value).min(Freshness::Equal),
            Expr::Lambda(_) => Freshness::Equal,
            Expr::Tuple(it) => most(&mut it.elts.iter()),
            Expr::List(ast::ExprList { elts, .. }) | Expr::Set(ast::ExprSet { elts, .. }) => {
                container(most(&mut elts.iter()))
            }
            Expr::Dict(it) => container(most(&mut it.iter_values())),
            Expr::Starred(it) => own(&it.value),
            Expr::Named(it) => own(&it.value),
            Expr::BoolOp(it) => most(&mut it.values.iter()),
            Expr::If(it) => most(&mut [&*it.body, &*it.orelse].into_iter()),
            Expr::BinOp(it) if self.is_tuple(module, &it.left) => own(&it.left).max(own(&it.right)),
            Expr::BinOp(it) => most(&mut [&*it.left, &*it.right].into_iter()).max(Freshness::Equal),
            Expr::UnaryOp(_) => Freshness::Equal,
            Expr::Call(it)
                if matches!(nodes::last_name(&it.func), Some("min" | "max" | "sum" | "getattr" | "get"))
                    && self.gives_what_it_holds(module, it, hops) =>
            {
                most(&mut it.arguments.args.iter().skip(1))
            }
            Expr::Call(it) if nodes::last_name(&it.func) == Some("super") => Freshness::Same,
            Expr::Call(it)
                if it.arguments.is_empty()
                    && it.func.as_attribute_expr().is_some_and(|it| {
                        it.attr.as_str() == "copy" && self.sort(module, &it.value) == Sort::Collection
                    }) =>
            {
                Freshness::Equal
            }
            Expr::Call(it)
                if it.arguments.args.is_empty()
                    && self.program().library_name(module, &it.func).as_deref() == Some("dict") =>
            {
                container(most(&mut it.arguments.keywords.iter().map(|it| &it.value)))
            }
            _ => Freshness::New,
        }
    }

    /// A method of the project that has the name of `get` may make its result.
    fn gives_what_it_holds(&self, module: &'p Module, call: &'p ast::ExprCall, hops: usize) -> bool {
        self.calls_library(module, call)
            || call.func.as_attribute_expr().is_some_and(|method| {
                let methods = self
                    .methods_of(module, &method.value, &method.attr)
                    .or_else(|| self.members.everywhere(&method.attr));
                methods.is_some_and(|all| {
                    all.into_iter().all(|it| self.freshness_of_result(it, hops) == Freshness::Same)
                })
            })
    }

    /// That of what a property or a method returns.
    fn freshness_of_result(&self, Function { module, node }: Function<'p>, hops: usize) -> Freshness {
        let is_made_here = |name: &Expr| {
            name.is_name_expr()
                && module.scopes.occurrence_at(name.start()).is_some_and(|it| {
                    let variable = Variable { module, id: it.symbol };
                    variable.bindings().any(|it| {
                        node.range.contains_range(it.range) && it.role != Role::Bind(Binder::Parameter)
                    })
                })
        };
        let mut most = if hops == 0 || nodes::is_generator(node) { Freshness::New } else { Freshness::Same };
        nodes::walk_own_code(&node.body, &mut |inner| {
            if let Some(value) =
                inner.as_stmt_return().and_then(|it| it.value.as_deref()).filter(|_| hops > 0)
            {
                let is_local = ast::helpers::any_over_expr(value, is_made_here)
                    && self.sort(module, value) != Sort::Immutable;
                most = most.max(if is_local {
                    Freshness::New
                } else {
                    self.freshness_within(module, value, hops - 1)
                });
            }
        });
        if nodes::has_decorator(&node.decorator_list, &["cached_property"]) { Freshness::Same } else { most }
    }

    fn only_inspects(&self, module: &'p Module, call: &'p ast::ExprCall) -> bool {
        match self.program().library_name(module, &call.func) {
            Some(name)
                if matches!(name.as_str(), "enumerate" | "zip" | "reversed" | "min" | "max" | "id") =>
            {
                false
            }
            Some(name) => {
                name == "isinstance" || library::function(&name).is_some_and(|it| it != Behavior::Holds)
            }
            None => nodes::last_name(&call.func).is_some_and(|name| {
                (library::method_gives_scalar(name) || name == "extend") && self.calls_library(module, call)
            }),
        }
    }
}
