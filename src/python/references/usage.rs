//! Rules a class out as a receiver by the other attributes that the code surely reads on the same object.

use std::cell::RefCell;

use ruff_python_ast::{AnyNodeRef, Expr, Stmt};
use rustc_hash::FxHashMap;

use crate::analysis::Limit;
use crate::python::Module;
use crate::python::modules::Variable;
use crate::python::syntax::names;
use crate::python::types::{Class, Types};
use crate::text::{Ranged, TextRange};

/// With more, a search for the subclasses of each takes too long, and a class is not ruled out.
const MOST_DEFINERS: Limit = Limit::new(8);

/// Whether a class may have an attribute. Many sites ask the same.
#[derive(Default)]
pub(super) struct Usage<'p>(RefCell<FxHashMap<(Class<'p>, &'p str), bool>>);

impl<'p> Usage<'p> {
    /// False if, whenever `receiver` is evaluated, the code also reads an attribute of it that neither `class`
    /// nor a subclass has.
    pub(super) fn allows(
        &self,
        types: &Types<'p>,
        module: &'p Module,
        receiver: &'p Expr,
        class: Class<'p>,
    ) -> bool {
        let Some(variable) = receiver.as_name_expr().and_then(|name| Variable::at(module, name)) else {
            return true;
        };
        if variable.bindings().count() != 1 {
            return true;
        }
        let others = variable.occurrences().filter(|it| it.range != receiver.range() && it.role.reads());
        let mut required =
            others.filter_map(|read| attribute_read_along_with(module, read.range, receiver.range()));
        required.all(|name| {
            *self.0.borrow_mut().entry((class, name)).or_insert_with(|| may_have(types, class, name))
        })
    }
}

/// The attribute that is read on the name at `read`, if that happens on every run that passes `site`.
fn attribute_read_along_with(module: &Module, read: TextRange, site: TextRange) -> Option<&str> {
    let path = module.tree().path_to(read);
    let [outer @ .., AnyNodeRef::ExprAttribute(attribute), _] = &path[..] else { return None };
    let is_guarded = outer.iter().any(|node| match node {
        AnyNodeRef::StmtTry(_) | AnyNodeRef::StmtWith(_) | AnyNodeRef::ExprLambda(_) => {
            !node.range().contains_range(site) || node.is_stmt_try()
        }
        AnyNodeRef::ExprBoolOp(it) => {
            !it.values.first().is_some_and(|first| first.range().contains_range(read))
        }
        AnyNodeRef::ExprIf(it) => !it.test.range().contains_range(read),
        AnyNodeRef::ElifElseClause(_)
        | AnyNodeRef::ExprListComp(_)
        | AnyNodeRef::ExprSetComp(_)
        | AnyNodeRef::ExprDictComp(_)
        | AnyNodeRef::ExprGenerator(_) => !node.range().contains_range(site),
        _ => false,
    });
    let statement = outer.iter().rev().find(|node| node.is_statement())?;
    let (block, index) = module.tree().block_of(statement.range())?;
    let site_index = block.iter().position(|it| it.range().contains_range(site))?;
    let is_straight =
        |it: &Stmt| matches!(it, Stmt::Assign(_) | Stmt::AugAssign(_) | Stmt::AnnAssign(_) | Stmt::Expr(_));
    let runs = index <= site_index || block[site_index..index].iter().all(is_straight);
    (runs && !is_guarded && attribute.ctx.is_load() && !attribute.attr.starts_with("__"))
        .then_some(attribute.attr.as_str())
}

fn may_have<'p>(types: &Types<'p>, class: Class<'p>, name: &str) -> bool {
    let has = |class: Class<'p>| {
        !types.definers(class, name).is_empty()
            || types.is_dynamic(class)
            || types.hierarchy(class).hidden_base.is_some()
    };
    if has(class) || names::is_class_private(name) {
        return true;
    }
    if class.source().is_some_and(|own| types.is_had_below(own, name)) {
        return true;
    }
    // If no class defines it, it is set from outside. A standard class's subclasses can only be found from below.
    let enough = if class.source().is_some() { 1 } else { MOST_DEFINERS.get() + 1 };
    let Ok(definers) = super::family::first_definers(types, name, enough) else { return true };
    let shares_subclass = |&definer| {
        types.hierarchy(definer).includes(class)
            || types.subclasses(definer).iter().any(|&it| types.hierarchy(it).includes(class))
    };
    definers.is_empty()
        || class.source().is_none()
            && (definers.len() > MOST_DEFINERS.get() || definers.iter().any(shares_subclass))
}
