//! What sort of value an expression gives.

use ruff_python_ast::{self as ast, AnyNodeRef, CmpOp, Expr, Operator, UnaryOp};

use super::Effects;

use super::library;
use crate::analysis::stack::require_room;
use crate::python::Module;

use crate::python::modules::{Meaning, Variable};
use crate::python::scopes::Role;
use crate::python::syntax::nodes;
use crate::python::types::{Class, Type, Value};
use crate::text::Ranged;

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

/// What a sort is told from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Evidence {
    Form,
    /// Also the values of variables, and types.
    All,
}

impl<'p> Effects<'_, 'p> {
    /// Whether it is a number, a text or a container that is seen to be made here, and so is of no subclass.
    pub(crate) fn is_builtin(&self, module: &'p Module, value: &'p Expr) -> bool {
        let holds_new_ones = |variable: Variable<'p>| {
            variable.bindings().next().is_some()
                && variable.bindings().filter(|it| it.role != Role::Update).all(|binding| {
                    let path = module.tree().path_to(binding.range);
                    collects_arguments(&path)
                        || nodes::assigned_value(&path).is_some_and(|it| self.is_new_collection(module, it))
                })
        };
        self.sort(module, value) == Sort::Immutable
            || self.is_new_collection(module, value)
            || value.as_name_expr().and_then(|name| Variable::at(module, name)).is_some_and(holds_new_ones)
    }

    /// Whether `call` is one of the library's, and cannot be one of the project's with the same name.
    pub(super) fn calls_library(&self, module: &'p Module, call: &'p ast::ExprCall) -> bool {
        self.program().library_name(module, &call.func).is_some()
            || call.func.as_attribute_expr().is_some_and(|method| {
                self.is_builtin(module, &method.value)
                    || self.methods_of(module, &method.value, &method.attr).is_some_and(|it| it.is_empty())
            })
    }

    /// Whether it is a number, a text or a container, and so neither a function nor another descriptor.
    pub(crate) fn is_data(&self, module: &'p Module, value: &'p Expr) -> bool {
        let found = self.types.of(module, value);
        let is_inert = |it: &Value<'p>| match it {
            Value::Instance(class, _) => self.types.definers(*class, "__get__").is_empty(),
            _ => matches!(it, Value::Class(_) | Value::Module(_)),
        };
        matches!(self.sort(module, value), Sort::Immutable | Sort::Collection)
            || found.is_known() && found.values().iter().all(is_inert)
    }

    pub(super) fn is_tuple(&self, module: &'p Module, value: &'p Expr) -> bool {
        let found = self.types.of(module, value);
        value.is_tuple_expr()
            || value.as_bin_op_expr().is_some_and(|it| self.is_tuple(module, &it.left))
            || found.is_known()
                && found.values().iter().all(|it| it.class().is_some_and(|it| it.is(":tuple")))
    }

    pub(super) fn sort(&self, module: &'p Module, value: &'p Expr) -> Sort {
        match self.sort_within(module, value, Evidence::All) {
            Sort::Immutable if self.may_be_scalar_subclass(module, value) => Sort::Unknown,
            sort => sort,
        }
    }

    pub(super) fn is_new_collection(&self, module: &'p Module, value: &'p Expr) -> bool {
        self.sort_within(module, value, Evidence::Form) == Sort::Collection
            && !matches!(value, Expr::Call(it) if it.func.is_attribute_expr())
            && !matches!(value, Expr::If(_) | Expr::BoolOp(_) | Expr::Named(_))
    }

    /// What `lookup` may raise if it finds nothing.
    pub(super) fn lookup_errors(
        &self,
        module: &'p Module,
        lookup: &'p ast::ExprSubscript,
    ) -> &'static [&'static str] {
        let found = self.types.of(module, &lookup.value);
        let all_are = |base: &str| {
            let is_one =
                |it: &Value<'p>| it.class().is_none_or(|it| self.types.hierarchy(it).includes_standard(base));
            found.is_known() && found.values().iter().all(is_one)
        };
        let index = lookup.slice.as_unary_op_expr().map_or(&*lookup.slice, |it| &it.operand);
        if all_are("typing:Mapping") || index.is_string_literal_expr() {
            &["KeyError"]
        } else if all_are("typing:Sequence")
            || lookup.slice.is_unary_op_expr() && index.is_number_literal_expr()
        {
            &["IndexError"]
        } else {
            &["IndexError", "KeyError"]
        }
    }

    fn sort_within(&self, module: &'p Module, value: &'p Expr, evidence: Evidence) -> Sort {
        let by_form = self.sort_by_form(module, value, evidence);
        // An object may make of an operator whatever it likes.
        if by_form != Sort::Unknown && !value.is_bin_op_expr() || evidence == Evidence::Form {
            return by_form;
        }
        let found = self.types.of(module, value);
        match self.sort_of_type(&found) {
            Sort::Unknown if by_form == Sort::Unknown && self.is_used_as_scalar(module, value) => {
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

    /// Whether it is a variable that is used as only a number or a text can be.
    pub(super) fn is_used_as_scalar(&self, module: &'p Module, value: &Expr) -> bool {
        let variable = value.as_name_expr().and_then(|name| Variable::at(module, name));
        variable.is_some_and(|it| self.holds_scalar(it))
    }

    pub(crate) fn holds_scalar(&self, variable: Variable<'p>) -> bool {
        let module = variable.module;
        let is_builtin = |method: &str| self.members.everywhere(method).is_some_and(|it| it.is_empty());
        variable.occurrences().any(|read| match module.tree().path_to(read.range)[..] {
            [.., AnyNodeRef::ExprSlice(_), _] => true,
            [.., AnyNodeRef::ExprBinOp(it), _] => {
                let has_literal = it.right.is_number_literal_expr()
                    || [&it.left, &it.right].iter().any(|it| it.is_string_literal_expr());
                matches!(it.op, Operator::Add | Operator::Sub) && has_literal && is_builtin(it.op.dunder())
            }
            [.., AnyNodeRef::ExprCompare(it), _] => match (&*it.ops, &*it.comparators) {
                ([CmpOp::Lt | CmpOp::Gt], [Expr::NumberLiteral(_)]) => {
                    is_builtin("__lt__") && is_builtin("__gt__")
                }
                ([CmpOp::LtE | CmpOp::GtE], [Expr::NumberLiteral(_)]) => {
                    is_builtin("__le__") && is_builtin("__ge__")
                }
                _ => false,
            },
            [.., AnyNodeRef::ExprAttribute(it), _] => {
                matches!(
                    it.attr.as_str(),
                    "startswith" | "endswith" | "strip" | "rstrip" | "lstrip" | "lower" | "upper"
                ) && is_builtin(&it.attr)
            }
            [.., AnyNodeRef::ExprCall(it), AnyNodeRef::Arguments(_), _] => match nodes::last_name(&it.func) {
                Some("getattr" | "hasattr" | "setattr") => {
                    it.arguments.args.get(1).is_some_and(|it| it.range() == read.range)
                }
                name => name == Some("range"),
            },
            _ => false,
        })
    }

    fn sort_by_form(&self, module: &'p Module, value: &'p Expr, evidence: Evidence) -> Sort {
        let sort = |it| self.sort_within(module, it, evidence);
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
            Expr::Call(call) => self.sort_of_result(module, call, evidence),
            Expr::Attribute(it) if matches!(it.attr.as_str(), "__name__" | "__qualname__" | "__module__") => {
                Sort::Immutable
            }
            Expr::Name(_) | Expr::Attribute(_) if evidence == Evidence::All => {
                match self.program().meaning_of(module, value) {
                    Some(Meaning::Variable(variable)) => self.sort_of_variable(variable),
                    _ => Sort::Unknown,
                }
            }
            _ => Sort::Unknown,
        }
    }

    fn sort_of_result(&self, module: &'p Module, call: &'p ast::ExprCall, evidence: Evidence) -> Sort {
        match (self.program().library_name(module, &call.func).as_deref(), &*call.func) {
            (Some(name), _) if library::function_gives_scalar(name) => Sort::Immutable,
            (Some(name), _) if library::function_gives_collection(name) => Sort::Collection,
            (Some(name), _) if name.starts_with("itertools.") => Sort::Iterator,
            (Some("enumerate" | "zip" | "reversed" | "map" | "filter" | "iter"), _) => Sort::Iterator,
            (None, Expr::Attribute(method)) => {
                let is_builtin = matches!(
                    self.sort_within(module, &method.value, evidence),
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

    fn sort_of_variable(&self, variable: Variable<'p>) -> Sort {
        if let Some(&known) = self.sorts.borrow().get(&variable) {
            return known;
        }
        require_room();
        // Its values may mention it.
        self.sorts.borrow_mut().insert(variable, Sort::Unknown);
        let module = variable.module;
        let sort = common(variable.bindings().filter(|it| it.role != Role::Update).map(|binding| {
            let path = module.tree().path_to(binding.range);
            nodes::assigned_value(&path).map_or(Sort::Unknown, |it| self.sort(module, it))
        }));
        self.sorts.borrow_mut().insert(variable, sort);
        sort
    }
}

/// Whether the name at the end of `path` is that of `*args` or `**kwargs`.
pub(super) fn collects_arguments(path: &[AnyNodeRef<'_>]) -> bool {
    matches!(path, [.., AnyNodeRef::Parameters(_), AnyNodeRef::Parameter(_)])
}

/// Whether it is `a.b[c]` or the like, and reads no container but the ones that it looks into.
pub(super) fn is_element(value: &Expr) -> bool {
    let Expr::Subscript(lookup) = value else { return false };
    let is_plain = |it: &Expr| {
        nodes::dotted_name(it).is_some()
            || ast::helpers::is_constant(it)
            || it.as_unary_op_expr().is_some_and(|it| it.operand.is_number_literal_expr())
    };
    is_plain(&lookup.slice) && (is_plain(&lookup.value) || is_element(&lookup.value))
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
