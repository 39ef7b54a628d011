//! One step towards a place for statements, for a part of a statement that has none.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::Context;
use super::hoist::{self, Hoist};
use super::loops::Loops;
use super::naming::{self, Names};
use super::unfold::{Unfolding, is_private};
use crate::python::Module;
use crate::python::effects::{Effects, Guard};
use crate::python::scopes::ScopeKind;
use crate::python::syntax::nodes;
use crate::report::Refusal;
use crate::text::{Ranged, Snippet, TextRange};

/// Each keeps behaviour. The atom then runs again on the result.
pub(crate) enum Preparation<'p> {
    Unfold(Unfolding<'p>),
    /// The `and`, `or` or conditional expression at this range gets a statement of its own.
    Lift(Hoist<'p>, TextRange),
    Loops(Loops<'p>),
    /// `a.b += c` is done on a variable, which holds the old value while `c` is evaluated.
    Update(&'p ast::StmtAugAssign),
}

impl<'p> Preparation<'p> {
    /// The step that removes `guard`, the outermost one, from the expression at the end of `path`.
    pub(crate) fn against(
        effects: &Effects<'_, 'p>,
        module: &'p Module,
        path: &[AnyNodeRef<'p>],
        guard: &Guard<'p>,
    ) -> Option<Self> {
        let range = guard.node.range();
        if module.scopes.scope(naming::statement_scope(module, path.last()?.range())).kind == ScopeKind::Class
        {
            return None;
        }
        let step = match (Unfolding::of_guard(module, path, guard), guard.node) {
            (Some(unfolding), _) => Self::Unfold(unfolding),
            (None, AnyNodeRef::ExprBoolOp(_) | AnyNodeRef::ExprIf(_)) => {
                let is_lifted = hoist::statement_of(path)?.stmt_assign().is_some_and(|it| {
                    it.value.range() == range && matches!(&it.targets[..], [name @ Expr::Name(_)] if is_private(module, name, range))
                });
                if is_lifted || module.tree().comments().any(|comment| range.contains_range(comment)) {
                    return None;
                }
                Self::Lift(Hoist::plan(effects, module, range, &effects.of(module, guard.node)).ok()?, range)
            }
            (None, _) => Self::Loops(Loops::plan(effects, module, range)?),
        };
        Some(Unfolding::of_line(module, path).map_or(step, Self::Unfold))
    }

    /// The step that lets statements run after the target of `update` has been read.
    pub(crate) fn within_update(
        effects: &Effects<'_, 'p>,
        module: &'p Module,
        update: &'p ast::StmtAugAssign,
    ) -> Option<Self> {
        let is_steady = |part: &'p Expr| {
            (part.is_name_expr() || part.is_literal_expr())
                && effects.changeable(&effects.of(module, part)).is_none()
        };
        let may_repeat = match &*update.target {
            Expr::Attribute(it) => is_steady(&it.value),
            Expr::Subscript(it) => is_steady(&it.value) && is_steady(&it.slice),
            // Once it is a local, there is nothing more to gain.
            name => !is_steady(name),
        };
        (may_repeat && nodes::find(&*update.value, |it| it.is_expr_named()).is_none())
            .then_some(Self::Update(update))
    }

    /// The text that it touches, which for a compound statement may be only the header.
    pub(crate) fn range(&self) -> TextRange {
        match self {
            Self::Unfold(unfolding) => unfolding.range,
            Self::Lift(hoist, range) => range.cover_offset(hoist.statement.start()),
            Self::Loops(loops) => loops.range(),
            Self::Update(update) => update.range,
        }
    }

    pub(crate) fn write(self, cx: &mut Context<'p>, names: &mut Names<'p>) -> Result<(), Refusal> {
        let module = names.module;
        cx.run_again();
        match self {
            Self::Unfold(unfolding) => unfolding.write(&mut cx.draft.change),
            Self::Lift(hoist, range) => {
                let is_test = module.text(hoist.statement).starts_with("if");
                let name = names.fresh(if is_test { "condition" } else { "value" });
                hoist.write(
                    cx,
                    names,
                    vec![hoist::assignment(module, name.as_str(), hoist::copy_value(module, range))],
                )?;
                super::substitute(cx, module, range, name.into())?;
            }
            Self::Loops(loops) => loops.write(cx, names)?,
            Self::Update(update) => {
                let (source, target) = (&module.source, &*update.target);
                let (name, margin) =
                    (names.fresh(&naming::describing(target)), source.indentation(update.start()));
                let load = Snippet::from(format!("{name} = "))
                    .then(module.copy(target))
                    .then(format!("\n{margin}{name}"));
                cx.draft.change.replace(source, target.range(), load);
                let store =
                    Snippet::from(format!("\n{margin}")).then(module.copy(target)).then(format!(" = {name}"));
                cx.draft.change.insert(source, source.line_end(update.end()), store);
            }
        }
        Ok(())
    }
}
