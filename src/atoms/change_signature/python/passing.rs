//! The text of the arguments that a call is given: the values of new parameters, and the defaults that change.

use ruff_python_ast::Expr;

use super::arrangement::{Arrangement, Origin};
use super::{Definition, Work};
use crate::atoms::change_signature::SUPPLIED;
use crate::atoms::change_signature::values;
use crate::atoms::python::Context;
use crate::python::Module;
use crate::python::imports::{paths, users};
use crate::python::modules::{Meaning, Variable};
use crate::python::scopes::ScopeId;
use crate::python::syntax::nodes;
use crate::python::types::Value;
use crate::report::{Place, Refusal};
use crate::rewrite::python::given::Given;
use crate::rewrite::python::transplant::Transplant;
use crate::text::{Ranged, TextRange};

impl<'p> Work<'_, 'p> {
    /// The definitions, with the values that the call of `callee` passes.
    pub(super) fn definitions_at(
        &self,
        cx: &Context<'p>,
        definitions: &[Definition<'p>],
        callee: Place,
    ) -> Result<Vec<Definition<'p>>, Refusal> {
        let mut definitions = definitions.to_vec();
        for (wanted, value) in self.values.at(cx, callee.clone()) {
            if value.is_none() && wanted.default.is_none() {
                return Err(values::missing(wanted, callee));
            }
            let all = definitions.iter_mut().flat_map(|definition| &mut definition.change.new.0);
            all.filter(|own| own.name == wanted.name).for_each(|own| own.value = value.map(str::to_owned));
        }
        Ok(definitions)
    }

    /// The same, with each new argument as the code at `at` has to write it.
    pub(super) fn spelled(
        &mut self,
        cx: &Context<'p>,
        mut arrangement: Arrangement,
        module: &'p Module,
        at: TextRange,
    ) -> Result<Arrangement, Refusal> {
        let home = self.home.module;
        for (origin, _) in &mut arrangement.0 {
            let Origin::Literal(text) = origin else { continue };
            if *text == SUPPLIED {
                *text =
                    self.supplier.value(self.importer, module, at)?.unwrap_or_else(|| SUPPLIED.to_owned());
                continue;
            }
            let mut defaults =
                self.home.node.parameters.iter().filter_map(|own| Some((own.name(), own.default()?)));
            *text = match defaults
                .find(|(name, default)| self.values.changes_default(name) && home.text(*default) == text)
            {
                Some((_, default)) if is_constant(cx, home, default) => {
                    Transplant { home, module, at }.expression(self.importer, default.range())?.to_string()
                }
                Some((name, _)) => return Err(values::unrepeatable(name, module.place(at))),
                None => Given { home, module, at }.value(self.importer, text)?,
            };
        }
        Ok(arrangement)
    }
}

/// Whether evaluating it at each call gives what evaluating it once, with the `def`, does.
pub(in crate::atoms) fn is_constant<'p>(cx: &Context<'p>, module: &'p Module, default: &'p Expr) -> bool {
    match default {
        Expr::UnaryOp(signed) => signed.operand.is_number_literal_expr(),
        Expr::Tuple(tuple) => tuple.parenthesized && tuple.iter().all(|item| is_constant(cx, module, item)),
        Expr::BinOp(sum) => {
            !nodes::contains(sum, |node| !node.is_expr_bin_op() && !node.is_expr_number_literal())
        }
        Expr::Name(_) | Expr::Attribute(_) => {
            let Some(root) = module.scopes.occurrence_at(default.start()) else { return false };
            let is_steady = |variable: Variable<'p>| {
                variable.scope() == ScopeId::MODULE
                    && variable.bindings().count() <= 1
                    && !users::is_patched(cx.program, variable)
            };
            let links = paths::in_code(cx.program, module, root);
            let is_enum = |value: &Value<'p>| {
                value
                    .class()
                    .and_then(|class| class.source())
                    .is_some_and(|class| cx.types.hierarchy(class).is_enum())
            };
            let is_member = |owner: &'p Expr| {
                let found = cx.types.of(module, owner);
                found.is_known() && found.values().iter().all(is_enum)
            };
            let Some(last) = links.last().filter(|_| is_steady(Variable { module, id: root.symbol })) else {
                return false;
            };
            (last.range.end() == default.end()
                || default.as_attribute_expr().is_some_and(|member| is_member(&member.value)))
                && match &last.meaning {
                    Meaning::Variable(variable) => is_steady(*variable),
                    // `sys.stdout` and its kin are there to be replaced.
                    Meaning::Standard { module, .. } => module != "sys",
                    other => matches!(other, Meaning::Module(_)),
                }
        }
        _ => default.is_literal_expr(),
    }
}
