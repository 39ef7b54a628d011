//! What sort of value an expression gives, and whether it matters which copy of it a use gets.

use ruff_python_ast::{self as ast, AnyNodeRef, CmpOp, Expr, Operator, UnaryOp};

use super::Effects;
use super::library::{self, Behavior};
use crate::python::Module;
use crate::python::modules::{Meaning, Variable};
use crate::python::scopes::Role;
use crate::python::syntax::nodes;
use crate::python::types::{Class, Type, Value};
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
    /// An instance of one of the project's classes that is no builtin container.
    Object,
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
    pub(super) fn fills_itself(&self, module: &'p Module, value: &'p Expr) -> bool {
        self.types
            .of(module, value)
            .values()
            .iter()
            .filter_map(Value::class)
            .any(|it| it.is("collections:defaultdict"))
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
        let by_form = self.sort_by_form(module, value, hops);
        // An object may make of an operator whatever it likes.
        if by_form != Sort::Unknown && !value.is_bin_op_expr() || hops == 0 {
            return by_form;
        }
        let found = self.types.of(module, value);
        match self.sort_of_type(&found) {
            Sort::Unknown if by_form == Sort::Unknown && self.is_used_as_number(module, value) => {
                Sort::Immutable
            }
            Sort::Unknown => by_form,
            known => known,
        }
    }

    fn sort_of_type(&self, found: &Type<'p>) -> Sort {
        let sorts = found.values().iter().filter(|it| **it != Value::None || found.values().len() == 1).map(
            |value| match value {
                Value::None => Sort::Immutable,
                Value::Instance(Class::Standard(class), _) if library::is_scalar_class(class.path()) => {
                    Sort::Immutable
                }
                Value::Instance(class, parts)
                    if class.is(":tuple")
                        && !parts.is_empty()
                        && parts
                            .iter()
                            .all(|it| it.values().is_empty() || self.sort_of_type(it) == Sort::Immutable) =>
                {
                    Sort::Immutable
                }
                Value::Instance(class, _) => {
                    let hierarchy = self.types.hierarchy(*class);
                    let is_container =
                        ["typing:Sequence", "typing:Mapping", "typing:AbstractSet", "typing:MappingView"]
                            .iter()
                            .any(|it| hierarchy.includes_standard(it));
                    match class {
                        Class::Standard(_) if hierarchy.includes_standard("typing:Iterator") => {
                            Sort::Iterator
                        }
                        Class::Standard(_) if is_container => Sort::Collection,
                        Class::Source(_)
                            if !is_container
                                && hierarchy.hidden_base.is_none()
                                && class.in_project().is_some() =>
                        {
                            Sort::Object
                        }
                        _ => Sort::Unknown,
                    }
                }
                _ => Sort::Unknown,
            },
        );
        common(sorts)
    }

    /// Whether it is a variable that its function uses as a bound of a slice or with a number literal.
    fn is_used_as_number(&self, module: &'p Module, value: &Expr) -> bool {
        let variable = value.as_name_expr().and_then(|name| Variable::at(module, name));
        variable.into_iter().flat_map(Variable::occurrences).any(|read| {
            match module.tree().path_to(read.range)[..] {
                [.., AnyNodeRef::ExprSlice(_), _] => true,
                [.., AnyNodeRef::ExprBinOp(it), _] => {
                    matches!(it.op, Operator::Add | Operator::Sub) && it.right.is_number_literal_expr()
                }
                [.., AnyNodeRef::ExprCompare(it), _] => {
                    matches!(
                        (&*it.ops, &*it.comparators),
                        ([CmpOp::Lt | CmpOp::LtE | CmpOp::Gt | CmpOp::GtE], [Expr::NumberLiteral(_)])
                    )
                }
                [.., AnyNodeRef::ExprCall(it), AnyNodeRef::Arguments(_), _] => {
                    nodes::last_name(&it.func) == Some("range")
                }
                _ => false,
            }
        })
    }

    fn sort_by_form(&self, module: &'p Module, value: &'p Expr, hops: usize) -> Sort {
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
                Sort::Immutable => Sort::Immutable,
                Sort::Collection if it.slice.is_slice_expr() => Sort::Collection,
                _ => Sort::Unknown,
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
                let is_builtin = matches!(
                    self.sort_within(module, &method.value, hops),
                    Sort::Immutable | Sort::Collection
                ) || self.members.everywhere(&method.attr).is_some_and(|it| it.is_empty());
                match method.attr.as_str() {
                    name if is_builtin && library::method_gives_scalar(name) => Sort::Immutable,
                    name if is_builtin && library::method_gives_collection(name) => Sort::Collection,
                    _ => Sort::Unknown,
                }
            }
            _ => Sort::Unknown,
        }
    }

    fn sort_of_variable(&self, variable: Variable<'p>, hops: usize) -> Sort {
        let module = variable.module;
        common(variable.bindings().filter(|it| it.role != Role::Update).map(|binding| {
            let path = module.tree().path_to(binding.range);
            assigned_value(&path).map_or(Sort::Unknown, |it| self.sort_within(module, it, hops))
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

fn common(sorts: impl IntoIterator<Item = Sort>) -> Sort {
    let merged = sorts.into_iter().reduce(|a, b| match (a, b) {
        _ if a == b => a,
        (Sort::Iterator, _) | (_, Sort::Iterator) => Sort::Iterator,
        (Sort::Unknown | Sort::Object, _) | (_, Sort::Unknown | Sort::Object) => Sort::Unknown,
        _ => Sort::Collection,
    });
    merged.unwrap_or(Sort::Unknown)
}
