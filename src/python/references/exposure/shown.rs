//! Which values a program turns into text, and whether that text is only a message.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use crate::python::Module;
use crate::python::modules::Variable;
use crate::python::scopes::ScopeKind;
use crate::python::syntax::nodes;
use crate::python::types::{Class, SourceClass, Type, Types, Value};
use crate::text::{Ranged, TextRange, mentions};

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

/// Whether it only ends up in an error, a log, a `repr` or the name of a wrapper.
pub(crate) fn is_in_message(module: &Module, read: TextRange) -> bool {
    let path = module.tree().path_to(read);
    let holder = path.iter().rev().find_map(|node| match &node.as_stmt_assign()?.targets[..] {
        [Expr::Name(name)] => Variable::at(module, name).filter(|it| it.scope_kind() == ScopeKind::Function),
        _ => None,
    });
    let is_held_for_messages = holder.is_some_and(|holder| {
        let mut reads = holder.occurrences().filter(|it| it.role.reads());
        reads.all(|it| it.start() > read.end() && is_in_message(module, it.range))
    });
    is_held_for_messages
        || path.into_iter().any(|node| match node {
            AnyNodeRef::StmtRaise(_) | AnyNodeRef::StmtAssert(_) => true,
            AnyNodeRef::StmtFunctionDef(it) => it.name.contains("repr") || it.name.as_str() == "__str__",
            AnyNodeRef::StmtAssign(it) => it
                .targets
                .iter()
                .filter_map(nodes::last_name)
                .any(|it| matches!(it, "__name__" | "__qualname__" | "msg" | "message")),
            AnyNodeRef::ExprCall(call) => nodes::last_name(&call.func).is_some_and(|it| {
                matches!(
                    it,
                    "warn" | "warning" | "debug" | "info" | "error" | "exception" | "critical" | "getLogger"
                ) || it.ends_with("Error")
                    || it.starts_with("assert")
            }),
            _ => false,
        })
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
