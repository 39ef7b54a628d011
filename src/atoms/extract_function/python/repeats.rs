//! Other code for which the same function would be extracted, so that a call can stand for it too.

use ruff_python_ast::AnyNodeRef;

use super::Extraction;
use super::selected::Piece;
use crate::python::likeness;
use crate::python::modules::Variable;
use crate::python::scopes::ScopeId;
use crate::python::syntax::nodes;
use crate::rewrite::python::definitions::top_statement;
use crate::text::{Ranged, Snippet};

impl Extraction<'_> {
    pub(super) fn repeats(&self) -> Vec<Self> {
        let code: Vec<_> = match self.selected.piece {
            Piece::Statements { statements, .. } => statements.iter().map(AnyNodeRef::from).collect(),
            Piece::Expression(value) => vec![value.into()],
        };
        if code.iter().any(|&node| {
            nodes::contains(node, |inner| inner.is_stmt_function_def() || inner.is_stmt_class_def())
        }) {
            return Vec::new();
        }
        let alike =
            likeness::repeats(self.program, self.module, self.module.tree().root(), &code).into_iter();
        let planned = alike.filter_map(|repeat| {
            Some((Self::plan(&self.types, self.module, repeat.range, &self.name).ok()?, repeat.pairs))
        });
        planned.filter(|(other, pairs)| self.serves(other, pairs)).map(|(other, _)| other).collect()
    }

    fn serves(&self, other: &Self, pairs: &[(Variable<'_>, Variable<'_>)]) -> bool {
        let (ours, theirs) = (&self.variables.all, &other.variables.all);
        let is_passed = |variable: &Variable<'_>| {
            ours.iter().any(|own| own.symbol == variable.id && !own.is_shared())
                || self.home.receiver == Some(variable.id)
        };
        let is_inner = |variable: &Variable<'_>| {
            self.selected.range.contains_range(self.module.scopes.scope(variable.scope()).range)
        };
        let text = |code: Option<Snippet>| code.map(|code| code.to_string());
        let has_same_variables = ours.len() == theirs.len()
            && ours.iter().zip(theirs).all(|(own, other_own)| {
                pairs.iter().any(|(one, two)| (one.id, two.id) == (own.symbol, other_own.symbol))
                    && own.transfer == other_own.transfer
                    && text(self.parameter_annotation(own)) == text(other.parameter_annotation(other_own))
            })
            && pairs.iter().all(|(one, two)| one == two || is_passed(one) || is_inner(one));
        // The function has to be defined by the time that the other code can run.
        let [from, to] = [other, self].map(|own| top_statement(self.module, own.selected.range).start());
        let is_defined = self.module.tree().body().iter().all(|statement| {
            !(from..=to).contains(&statement.start())
                || from >= to
                || statement.is_function_def_stmt()
                || statement.is_class_def_stmt()
        });
        let kind = |own: &Self| {
            own.selected.function().filter(|_| own.home.method.is_some()).map(nodes::MethodKind::of)
        };
        has_same_variables
            && is_defined
            && [self, other].iter().all(|own| own.selected.frame != ScopeId::MODULE)
            && (self.home.scope, kind(self), &self.relay, self.reaches_end)
                == (other.home.scope, kind(other), &other.relay, other.reaches_end)
            && (self.home.scope == ScopeId::MODULE || self.home.method.is_some())
            && pairs.iter().all(|(one, two)| {
                (self.home.receiver == Some(one.id)) == (other.home.receiver == Some(two.id))
            })
    }
}
