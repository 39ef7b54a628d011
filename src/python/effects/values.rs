//! What sort of value an expression gives, and whether it matters which copy of it a use gets.

use ruff_python_ast::{self as ast, AnyNodeRef, CmpOp, Expr, Operator, UnaryOp};

use super::Effects;
use super::library::{self, Behavior};
use crate::python::Module;
use crate::python::modules::{Meaning, Variable};
use crate::python::scopes::Role;
use crate::python::syntax::nodes;
use crate::text::Ranged;

/// How many variables are followed to learn a sort.
const MOST_HOPS: usize = 4;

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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    /// A number, a string, `None`, or a tuple of such.
    Immutable,
    /// A builtin container.
    Collection,
    /// Iterating over it runs code.
    Iterator,
    Unknown,
}

impl<'p> Effects<'_, 'p> {
    pub(crate) fn freshness(&self, module: &'p Module, value: &'p Expr) -> Freshness {
        let most = |parts: &mut dyn Iterator<Item = &'p Expr>| {
            parts.map(|it| self.freshness(module, it)).max().unwrap_or(Freshness::Same)
        };
        let container =
            |elements| if elements == Freshness::Same { Freshness::Equal } else { Freshness::New };
        match value {
            _ if self.sort(module, value) == Sort::Immutable => Freshness::Same,
            Expr::Name(_) => Freshness::Same,
            Expr::Attribute(it)
                if self.members.nearby(module, &it.attr).iter().any(|it| it.is_property()) =>
            {
                Freshness::Equal
            }
            Expr::Attribute(it) => self.freshness(module, &it.value).min(Freshness::Equal),
            Expr::Subscript(it) if it.slice.is_slice_expr() => Freshness::Equal,
            Expr::Subscript(it) => self.freshness(module, &it.value).min(Freshness::Equal),
            Expr::Tuple(it) => most(&mut it.elts.iter()),
            Expr::List(ast::ExprList { elts, .. }) | Expr::Set(ast::ExprSet { elts, .. }) => {
                container(most(&mut elts.iter()))
            }
            Expr::Dict(it) => container(most(&mut it.iter_values())),
            Expr::Starred(it) => self.freshness(module, &it.value),
            Expr::Named(it) => self.freshness(module, &it.value),
            Expr::BoolOp(it) => most(&mut it.values.iter()),
            Expr::If(it) => most(&mut [&*it.body, &*it.orelse].into_iter()),
            Expr::BinOp(it) => most(&mut [&*it.left, &*it.right].into_iter()).max(Freshness::Equal),
            Expr::UnaryOp(_) => Freshness::Equal,
            Expr::Call(it)
                if matches!(nodes::last_name(&it.func), Some("min" | "max" | "sum" | "getattr" | "get")) =>
            {
                most(&mut it.arguments.args.iter().skip(1))
            }
            _ => Freshness::New,
        }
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

    pub(super) fn sort(&self, module: &'p Module, value: &'p Expr) -> Sort {
        self.sort_within(module, value, MOST_HOPS)
    }

    pub(super) fn is_new_collection(&self, module: &'p Module, value: &'p Expr) -> bool {
        self.sort_within(module, value, 0) == Sort::Collection
            && !matches!(value, Expr::Call(it) if it.func.is_attribute_expr())
            && !matches!(value, Expr::If(_) | Expr::BoolOp(_) | Expr::Named(_))
    }

    /// Whether looking up a missing key adds it.
    pub(super) fn fills_itself(&self, module: &'p Module, value: &Expr) -> bool {
        let text = module.source.text();
        let Some(name) = nodes::last_name(value) else { return false };
        crate::text::word_ranges(text, "defaultdict")
            .any(|at| crate::text::mentions(module.source.line_text(at.start()), name))
    }

    fn only_inspects(&self, module: &'p Module, call: &ast::ExprCall) -> bool {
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
                call.func.is_attribute_expr() && (library::method_gives_scalar(name) || name == "extend")
            }),
        }
    }

    fn sort_within(&self, module: &'p Module, value: &'p Expr, hops: usize) -> Sort {
        let sort = |it| self.sort_within(module, it, hops);
        match value {
            Expr::FString(_) | Expr::Compare(_) => Sort::Immutable,
            _ if value.is_literal_expr() => Sort::Immutable,
            Expr::Tuple(it) if it.iter().all(|it| sort(it) == Sort::Immutable) => Sort::Immutable,
            Expr::Tuple(_) | Expr::List(_) | Expr::Set(_) | Expr::Dict(_) => Sort::Collection,
            Expr::ListComp(_) | Expr::SetComp(_) | Expr::DictComp(_) => Sort::Collection,
            Expr::Generator(_) => Sort::Iterator,
            Expr::UnaryOp(it) if it.op == UnaryOp::Not => Sort::Immutable,
            Expr::UnaryOp(it) => sort(&it.operand),
            Expr::Named(it) => sort(&it.value),
            Expr::BoolOp(it) => common(it.values.iter().map(sort)),
            Expr::If(it) => common([sort(&it.body), sort(&it.orelse)]),
            Expr::BinOp(it) => match (sort(&it.left), it.op, sort(&it.right)) {
                (Sort::Collection, ..) | (_, Operator::Mult | Operator::Add, Sort::Collection) => {
                    Sort::Collection
                }
                (Sort::Immutable, Operator::Mult, Sort::Unknown) | (Sort::Unknown, Operator::Mult, _) => {
                    Sort::Unknown
                }
                (Sort::Immutable, ..) | (.., Sort::Immutable) => Sort::Immutable,
                _ => Sort::Unknown,
            },
            Expr::Subscript(it) => match sort(&it.value) {
                Sort::Collection if !it.slice.is_slice_expr() => Sort::Unknown,
                whole => whole,
            },
            Expr::Call(call) => self.sort_of_result(module, call, hops),
            Expr::Name(_) | Expr::Attribute(_) if hops > 0 => {
                match self.program().meaning_of(module, value) {
                    Some(Meaning::Variable(variable)) => self.sort_of_variable(variable, hops - 1),
                    _ => Sort::Unknown,
                }
            }
            _ => Sort::Unknown,
        }
    }

    fn sort_of_result(&self, module: &'p Module, call: &'p ast::ExprCall, hops: usize) -> Sort {
        match (self.program().library_name(module, &call.func).as_deref(), &*call.func) {
            (Some(name), _) if library::function_gives_scalar(name) => Sort::Immutable,
            (Some(name), _) if library::function_gives_collection(name) => Sort::Collection,
            (Some("enumerate" | "zip" | "reversed" | "map" | "filter" | "iter"), _) => Sort::Iterator,
            (None, Expr::Attribute(method)) => {
                let is_builtin = self.sort_within(module, &method.value, hops) != Sort::Unknown
                    || self.members.everywhere(&method.attr).is_some_and(|it| it.is_empty());
                match method.attr.as_str() {
                    name if is_builtin && library::method_gives_scalar(name) => Sort::Immutable,
                    name if is_builtin && library::method_gives_collection(name) => Sort::Collection,
                    _ => Sort::Unknown,
                }
            }
            (None, callee) => match self.program().meaning_of(module, callee) {
                Some(Meaning::Variable(it)) if is_generator_function(it) => Sort::Iterator,
                _ => Sort::Unknown,
            },
            _ => Sort::Unknown,
        }
    }

    fn sort_of_variable(&self, variable: Variable<'p>, hops: usize) -> Sort {
        let module = variable.module;
        common(variable.bindings().filter(|it| it.role != Role::Update).map(|binding| {
            let path = module.tree().path_to(binding.range);
            match path.as_slice() {
                [.., AnyNodeRef::Parameters(_), AnyNodeRef::Parameter(_)] => Sort::Collection,
                [.., AnyNodeRef::Parameter(it)] => it.annotation().map_or(Sort::Unknown, annotated_sort),
                [.., AnyNodeRef::StmtFor(ast::StmtFor { iter, .. }), _]
                    if iter.as_call_expr().is_some_and(|it| nodes::last_name(&it.func) == Some("range")) =>
                {
                    Sort::Immutable
                }
                _ => assigned_value(&path).map_or(Sort::Unknown, |it| self.sort_within(module, it, hops)),
            }
        }))
    }
}

/// The value that the name at the end of `path`, and no other target, is given.
pub(super) fn assigned_value<'a>(path: &[AnyNodeRef<'a>]) -> Option<&'a Expr> {
    match path {
        [.., AnyNodeRef::StmtAssign(it), _] if it.targets.len() == 1 => Some(&it.value),
        [.., AnyNodeRef::StmtAnnAssign(it), _] => it.value.as_deref(),
        _ => None,
    }
}

fn is_generator_function(variable: Variable<'_>) -> bool {
    variable.bindings().any(|binding| {
        let path = variable.module.tree().path_to(binding.range);
        matches!(path.last(), Some(AnyNodeRef::StmtFunctionDef(it)) if nodes::is_generator(it))
    })
}

fn annotated_sort(annotation: &Expr) -> Sort {
    match annotation {
        Expr::NoneLiteral(_) => Sort::Immutable,
        Expr::BinOp(it) if it.right.is_none_literal_expr() => annotated_sort(&it.left),
        Expr::BinOp(it) => common([annotated_sort(&it.left), annotated_sort(&it.right)]),
        _ => {
            match nodes::last_name(ast::helpers::map_subscript(annotation)).map(str::to_lowercase).as_deref()
            {
                Some("bool" | "bytes" | "complex" | "float" | "int" | "str") => Sort::Immutable,
                Some("dict" | "frozenset" | "list" | "set" | "tuple" | "sequence" | "mapping") => {
                    Sort::Collection
                }
                Some("generator" | "iterator") => Sort::Iterator,
                _ => Sort::Unknown,
            }
        }
    }
}

fn common(sorts: impl IntoIterator<Item = Sort>) -> Sort {
    let merged = sorts.into_iter().reduce(|a, b| match (a, b) {
        _ if a == b => a,
        (Sort::Iterator, _) | (_, Sort::Iterator) => Sort::Iterator,
        (Sort::Unknown, _) | (_, Sort::Unknown) => Sort::Unknown,
        _ => Sort::Collection,
    });
    merged.unwrap_or(Sort::Unknown)
}
