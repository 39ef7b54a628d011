//! Tests that keep a name away from a lookup, as `if key.startswith("on_")` keeps `total`.

use ruff_python_ast::{self as ast, AnyNodeRef, BoolOp, CmpOp, Expr, UnaryOp};

use super::literals;
use crate::python::Module;
use crate::python::modules::Variable;
use crate::python::syntax::nodes;
use crate::python::types::{Types, tests_passed};
use crate::text::fits;
use crate::text::{Ranged, TextRange};

/// A variable that holds a name, and the value that it is supposed to have.
struct Supposition<'a, 'p> {
    types: &'a Types<'p>,
    key: Variable<'p>,
    name: &'a str,
}

/// Whether `key` is never `name` where it stands.
pub(super) fn keeps_from_key<'p>(types: &Types<'p>, module: &'p Module, key: &Expr, name: &str) -> bool {
    let variable = key.as_name_expr().and_then(|it| Variable::at(module, it));
    variable.is_some_and(|variable| Supposition { types, key: variable, name }.is_ruled_out_at(key.range()))
}

/// Whether the listing at `word` feeds a loop that does nothing with the entry `name` but test it and pass on.
pub(super) fn keeps_from_loop<'p>(
    types: &Types<'p>,
    module: &'p Module,
    word: TextRange,
    name: &str,
) -> bool {
    let path = module.tree().path_to(word);
    let found = path.windows(2).rev().find_map(|pair| match *pair {
        [_, AnyNodeRef::StmtFor(it)] => Some((&*it.target, &*it.iter, it.range)),
        [whole, AnyNodeRef::Comprehension(it)] => Some((&it.target, &it.iter, whole.range())),
        _ => None,
    });
    let Some((target, iterable, extent)) = found else { return false };
    let listing = unwrapped(iterable).0;
    let lister = listing.as_call_expr().map_or(listing, |call| &call.func);
    let Some(key) =
        Variable::at(module, target.as_tuple_expr().and_then(|it| it.elts.first()).unwrap_or(target))
    else {
        return false;
    };
    let supposition = Supposition { types, key, name };
    let targets: Vec<_> = module.scopes.occurrences_in(target.range()).iter().map(|it| it.symbol).collect();
    let mut reads = module
        .scopes
        .occurrences_in(extent)
        .iter()
        .filter(|it| it.role.reads() && targets.contains(&it.symbol));
    let is_tested = |read: TextRange| {
        let mut callees =
            module.tree().path_to(read).into_iter().rev().filter_map(|it| it.expr_call()).map(|it| &*it.func);
        matches!(
            callees.next().and_then(nodes::last_name),
            Some("startswith" | "endswith" | "callable" | "isinstance")
        )
    };
    lister.end() == word.end()
        && reads.all(|read| is_tested(read.range) || supposition.is_ruled_out_at(read.range))
}

/// The collection whose keys or items the loop variable at `binding` runs through.
pub(super) fn loop_over_keys(module: &Module, binding: TextRange) -> Option<&Expr> {
    let path = module.tree().path_to(binding);
    let (target, iterable) = path.iter().rev().find_map(|node| match *node {
        AnyNodeRef::StmtFor(it) => Some((&*it.target, &*it.iter)),
        AnyNodeRef::Comprehension(it) => Some((&it.target, &it.iter)),
        _ => None,
    })?;
    let (collection, gives_pairs) = unwrapped(iterable);
    let key = if gives_pairs { target.as_tuple_expr()?.elts.first()? } else { target };
    (key.range() == binding).then_some(collection)
}

/// Without `sorted`, `.keys()` and their like, and whether `.items()` is among those.
fn unwrapped(iterable: &Expr) -> (&Expr, bool) {
    let Expr::Call(ast::ExprCall { func, arguments, .. }) = iterable else { return (iterable, false) };
    match (&**func, &*arguments.args) {
        (Expr::Attribute(method), []) if matches!(method.attr.as_str(), "keys" | "items") => {
            (&method.value, method.attr.as_str() == "items")
        }
        (Expr::Name(it), [inner]) if matches!(it.id.as_str(), "sorted" | "list" | "tuple" | "reversed") => {
            unwrapped(inner)
        }
        _ => (iterable, false),
    }
}

impl<'p> Supposition<'_, 'p> {
    fn is_ruled_out_at(&self, at: TextRange) -> bool {
        let stays_bound =
            |test: &Expr| !self.key.bindings().any(|it| test.end() <= it.start() && it.start() < at.start());
        tests_passed(self.key.module, at)
            .into_iter()
            .any(|(test, holds)| stays_bound(test) && self.outcome(test) == Some(!holds))
    }

    /// What `test` gives, if the supposition settles that.
    fn outcome(&self, test: &'p Expr) -> Option<bool> {
        let module = self.key.module;
        let is_key = |it: &Expr| it.is_name_expr() && Variable::at(module, it) == Some(self.key);
        match test {
            Expr::UnaryOp(not) if not.op == UnaryOp::Not => self.outcome(&not.operand).map(|it| !it),
            Expr::BoolOp(chain) => {
                let (decisive, parts) =
                    (chain.op == BoolOp::Or, chain.values.iter().map(|it| self.outcome(it)));
                let parts: Vec<_> = parts.collect();
                match parts.contains(&Some(decisive)) {
                    true => Some(decisive),
                    false => (!parts.contains(&None)).then_some(!decisive),
                }
            }
            Expr::Call(call) => {
                let (method, [affixes]) =
                    (call.func.as_attribute_expr().filter(|it| is_key(&it.value))?, &*call.arguments.args)
                else {
                    return None;
                };
                let affixes = affixes.as_tuple_expr().map_or(std::slice::from_ref(affixes), |it| &it.elts);
                let affixes = affixes.iter().map(nodes::string_value).collect::<Option<Vec<_>>>()?;
                match method.attr.as_str() {
                    "startswith" => Some(affixes.iter().any(|it| self.name.starts_with(it))),
                    "endswith" => Some(affixes.iter().any(|it| self.name.ends_with(it))),
                    _ => None,
                }
            }
            Expr::Compare(compare) if is_key(&compare.left) => {
                let ([operator], [other]) = (&*compare.ops, &*compare.comparators) else { return None };
                let candidates = match operator {
                    CmpOp::In | CmpOp::NotIn => literals::keys(self.types, module, other)?,
                    CmpOp::Eq | CmpOp::NotEq => literals::strings(self.types, module, other)?,
                    _ => return None,
                };
                let is_negated = matches!(operator, CmpOp::NotIn | CmpOp::NotEq);
                (!candidates.iter().any(|it| fits(&it.pattern, self.name))).then_some(is_negated)
            }
            _ => None,
        }
    }
}
