//! Which values a program turns into text, and whether that text is only a message.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use crate::python::modules::Variable;
use crate::python::references::Owner;
use crate::python::scopes::ScopeKind;
use crate::python::syntax::nodes;
use crate::python::types::{Class, SourceClass, Type, Types, Value};
use crate::python::{Module, stdlib};
use crate::text::{Ranged, TextRange, mentions};

/// The functions and methods that write a message for people to read.
const REPORTERS: [&str; 8] = ["warn", "warning", "debug", "info", "error", "exception", "critical", "fail"];

pub(super) struct Shown<'p> {
    pub(super) value: &'p Expr,
    /// Whether by `repr` rather than `str`.
    pub(super) as_code: bool,
}

/// The expressions that `module` turns into text, other than for a message.
pub(super) fn values(module: &Module) -> Vec<Shown<'_>> {
    let mut shown = Vec::new();
    nodes::walk(module.tree().root(), &mut |node| {
        match node {
            AnyNodeRef::InterpolatedElement(it) => {
                let as_code = it.debug_text.is_some() || it.conversion.is_repr() || it.conversion.is_ascii();
                shown.push(Shown { value: &it.expression, as_code });
            }
            AnyNodeRef::ExprCall(call) => {
                let as_code = match nodes::last_name(&call.func) {
                    Some("pprint" | "pformat" | "repr" | "ascii") => true,
                    Some("print" | "str" | "format") => false,
                    Some("dumps" | "dump") if !module.text(&*call.func).contains("pickle") => false,
                    _ => return true,
                };
                shown.extend(call.arguments.args.iter().map(|value| Shown { value, as_code }));
            }
            AnyNodeRef::ExprBinOp(ast::ExprBinOp { left, right, .. }) => {
                let as_code = nodes::string_value(left).map(|template| template.contains("%r"));
                shown.extend(as_code.map(|as_code| Shown { value: right, as_code }));
            }
            _ => {}
        }
        true
    });
    shown.retain(|it| !is_in_message(module, it.value.range()));
    shown
}

/// Whether it only ends up in the text of an error, a log, a `repr` or the name of a wrapper.
pub(crate) fn is_in_message(module: &Module, read: TextRange) -> bool {
    ends_in_message(module, read, false)
}

/// `is_prose` says that the value at `read` is a text of several words already.
fn ends_in_message(module: &Module, read: TextRange, mut is_prose: bool) -> bool {
    let path = module.tree().path_to(read);
    let holder = path.iter().rev().find_map(|node| match &node.as_stmt_assign()?.targets[..] {
        [Expr::Name(name)] => Variable::at(module, name).filter(|it| it.scope_kind() == ScopeKind::Function),
        _ => None,
    });
    let is_held_for_messages = |is_prose| {
        let is_raised =
            |other: TextRange| module.tree().path_to(other).iter().any(|node| node.is_stmt_raise());
        // One variable often serves several `raise` statements. Other earlier reads could lead round in a circle.
        let is_message = |other: TextRange| {
            (other.start() > read.end() || is_raised(other)) && ends_in_message(module, other, is_prose)
        };
        holder.is_some_and(|holder| {
            holder.occurrences().filter(|other| other.role.reads()).all(|other| is_message(other.range))
        })
    };
    for pair in path.windows(2).rev() {
        let (node, part) = (pair[0], pair[1].range());
        match node {
            AnyNodeRef::ExprCompare(_) => return false,
            AnyNodeRef::ExprSubscript(item) if item.slice.range() == part => return false,
            _ if Owner::of_lookup(node).is_some_and(|(_, name)| name.range().contains_range(part)) => {
                return false;
            }
            AnyNodeRef::ExprFString(_) | AnyNodeRef::ExprBinOp(_) => is_prose |= has_prose(node),
            AnyNodeRef::ExprCall(call) => {
                is_prose |= has_prose(node);
                let callee = nodes::last_name(&call.func).unwrap_or_default();
                let is_builtin_error = stdlib::is_builtin(callee) && callee.ends_with("Error");
                if callee == "getLogger"
                    || is_builtin_error
                    || is_prose && (REPORTERS.contains(&callee) || callee.ends_with("Error"))
                {
                    return true;
                }
            }
            AnyNodeRef::Keyword(keyword)
                if matches!(keyword.arg.as_deref(), Some("msg" | "message")) && is_prose =>
            {
                return true;
            }
            AnyNodeRef::StmtRaise(_) if is_prose => return true,
            AnyNodeRef::StmtAssert(it) => return it.test.range() != part,
            AnyNodeRef::StmtAssign(it) => {
                let is_label = |target: &str| {
                    matches!(target, "__name__" | "__qualname__")
                        || is_prose && matches!(target, "msg" | "message")
                };
                if is_held_for_messages(is_prose)
                    || it.targets.iter().filter_map(|it| it.as_attribute_expr()).any(|it| is_label(&it.attr))
                {
                    return true;
                }
            }
            AnyNodeRef::StmtFunctionDef(it) => {
                return matches!(it.name.as_str(), "__repr__" | "__str__")
                    || it.name.split('_').any(|it| it == "repr");
            }
            _ => {}
        }
    }
    false
}

/// The string that the text at `value` is tested against, by an operator or by an assertion.
pub(super) fn expected_text(module: &Module, value: TextRange) -> Option<&str> {
    let mut around = module.tree().path_to(value).into_iter().rev().take_while(|node| !node.is_statement());
    around.find_map(|node| match node {
        AnyNodeRef::ExprCompare(test) => {
            test.comparators.iter().chain([&*test.left]).find_map(nodes::string_value)
        }
        AnyNodeRef::ExprCall(call) if nodes::last_name(&call.func)?.starts_with("assert") => {
            call.arguments.args.iter().take(2).find_map(nodes::string_value)
        }
        _ => None,
    })
}

/// Whether the text at `value` is only tested against a string that lacks `name`.
pub(super) fn is_tested_without(module: &Module, value: TextRange, name: &str) -> bool {
    expected_text(module, value)
        .is_some_and(|expected| !expected.to_lowercase().contains(&name.to_lowercase()))
}

/// Whether a string in `code` has several words.
fn has_prose(code: AnyNodeRef<'_>) -> bool {
    let mut found = false;
    nodes::walk(code, &mut |node| {
        found |= match node {
            AnyNodeRef::StringLiteral(it) => it.value.contains(' '),
            AnyNodeRef::InterpolatedStringLiteralElement(it) => it.value.contains(' '),
            _ => false,
        };
        !found
    });
    found
}
/// Whether the value may be one of the classes, an instance or a container of such; with `deeply`, also a
/// record that has such a field.
pub(super) fn holds<'p>(
    types: &Types<'p>,
    classes: &[SourceClass<'p>],
    value: &Type<'p>,
    deeply: bool,
) -> bool {
    value.values().iter().any(|value| match value {
        Value::Instance(Class::Standard(_), contents) => {
            contents.iter().any(|it| holds(types, classes, it, deeply))
        }
        Value::Instance(Class::Source(outer), _)
            if deeply && types.is_record(*outer) && !classes.contains(outer) =>
        {
            classes.iter().any(|it| mentions(outer.module.text(outer.node), it.name()))
        }
        other => other
            .class()
            .and_then(Class::source)
            .is_some_and(|class| classes.iter().any(|&it| types.hierarchy(it).includes(class))),
    })
}
