//! What attributes, subscripts and operators do.

use ruff_python_ast::{self as ast, CmpOp, Expr, ExprContext, Operator};

use super::State;
use super::footprint::Tracer;
use super::suspicions::Suspicion;
use super::values::Sort;
use crate::analysis::evaluation::Failure;
use crate::python::modules::Meaning;
use crate::python::syntax::nodes;
use crate::text::{Ranged, TextRange};

impl<'p> Tracer<'_, '_, 'p> {
    pub(super) fn attribute(&mut self, attribute: &'p ast::ExprAttribute, is_called: bool) {
        let (program, name) = (self.effects.program(), attribute.attr.as_str());
        if self.is_guessed && attribute.ctx.is_load() {
            return self.accessors(&attribute.value, name, true);
        }
        let state = match program.meaning_of(self.module, &attribute.value) {
            Some(Meaning::Module(owner)) => match program.module_attribute(&owner, name) {
                Meaning::Variable(variable) => State::Variable(variable),
                Meaning::Module(_) => return,
                _ if attribute.ctx.is_load()
                    && (is_called || self.effects.is_library_constant(self.module, attribute)) =>
                {
                    return;
                }
                _ => State::Member(name.to_owned(), None),
            },
            _ => {
                let is_method = self.effects.is_method(self.module, attribute);
                if !is_method || !self.effects.is_never_none(self.module, &attribute.value) {
                    self.own.may_fail(Failure::OnBug);
                }
                self.accessors(&attribute.value, name, attribute.ctx.is_load());
                let is_settled = attribute.ctx.is_load()
                    && self.effects.sort(self.module, &attribute.value) == Sort::Immutable
                    && !name.starts_with('_');
                if (is_called || is_method || is_settled) && !self.effects.is_reassigned(name) {
                    return;
                }
                if name == "__dict__" { State::AnyMember } else { self.member(&attribute.value, name) }
            }
        };
        if attribute.ctx.is_load() || self.is_update_in_waiting(attribute.range()) {
            self.own.read(state);
        } else if !self.is_unseen(&attribute.value) {
            self.own.write(state);
        }
    }

    /// Whether `target` is that of a `+=`: [`Self::update`] accounts for the store.
    fn is_update_in_waiting(&self, target: TextRange) -> bool {
        let path = self.module.tree().path_to(target);
        path.iter().rev().nth(1).is_some_and(|parent| parent.is_stmt_aug_assign())
    }

    pub(super) fn subscript(&mut self, subscript: &'p ast::ExprSubscript) {
        let value = &*subscript.value;
        let names_type = self
            .effects
            .program()
            .library_name(self.module, value)
            .is_some_and(|it| it.starts_with("typing.") || !it.contains('.'));
        if names_type {
            return;
        } else if subscript.ctx.is_load() || self.is_update_in_waiting(subscript.range()) {
            self.inspect(value, &["__getitem__", "__missing__"]);
            if self.effects.fills_itself(self.module, value) {
                self.mutate(value);
            } else if !subscript.slice.is_slice_expr() {
                self.suspect(Suspicion::SelfFilling(self.module, value));
            }
        } else {
            self.inspect(
                value,
                &[if subscript.ctx == ExprContext::Del { "__delitem__" } else { "__setitem__" }],
            );
            self.mutate(value);
        }
        if !subscript.slice.is_slice_expr() {
            self.special_methods_within(&subscript.slice, &["__hash__", "__eq__", "__index__"]);
        }
        let is_total = subscript.slice.is_slice_expr();
        self.may_miss(if is_total { &[] } else { self.effects.lookup_errors(self.module, subscript) });
    }

    pub(super) fn update(&mut self, update: &'p ast::StmtAugAssign) {
        self.arithmetic(&update.target, update.op, &update.value);
        let is_immutable = |value| self.effects.sort(self.module, value) == Sort::Immutable;
        let keeps_object = update.op == Operator::Mult
            || !is_immutable(&update.value)
            || update.value.is_tuple_expr()
            || self.effects.sort(self.module, &update.target) == Sort::Collection;
        if keeps_object && !is_immutable(&update.target) {
            self.inspect(&update.target, &[update.op.in_place_dunder()]);
            self.mutate(&update.target);
        }
        match &*update.target {
            Expr::Subscript(it) => self.mutate(&it.value),
            Expr::Attribute(it) => match self.effects.program().meaning_of(self.module, &update.target) {
                Some(Meaning::Variable(variable)) => self.own.write(State::Variable(variable)),
                _ if self.is_unseen(&it.value) => {}
                _ => self.own.write(self.member(&it.value, &it.attr)),
            },
            _ => {}
        }
    }

    pub(super) fn arithmetic(&mut self, left: &'p Expr, operator: Operator, right: &'p Expr) {
        let is_scalar = |it| self.effects.sort(self.module, it) == Sort::Immutable;
        let special = [operator.dunder(), operator.reflected_dunder()];
        // What is added to a number is a number, unless it is known to be an object.
        let is_numeric = operator != Operator::Mult && (is_scalar(left) || is_scalar(right));
        if is_numeric {
            [left, right]
                .into_iter()
                .zip(special)
                .filter(|it| !is_scalar(it.0))
                .for_each(|(it, name)| self.special_method(it, name));
            self.own.may_fail(if left.is_literal_expr() && right.is_literal_expr() {
                Failure::Never
            } else {
                Failure::OnBug
            });
        } else {
            self.operator(&[left, right], &special);
        }
        if operator == Operator::Mod && (left.is_string_literal_expr() || left.is_bytes_literal_expr()) {
            self.format(right);
        } else if matches!(operator, Operator::Div | Operator::FloorDiv | Operator::Mod) {
            let is_safe = right.is_string_literal_expr() || nodes::is_nonzero_number(right);
            if !is_safe {
                self.may_miss(&["ZeroDivisionError"]);
            }
        }
    }

    pub(super) fn operator(&mut self, operands: &[&'p Expr], special: &[&str]) {
        operands.iter().for_each(|operand| self.inspect(operand, special));
        if !operands
            .iter()
            .all(|it| self.effects.sort(self.module, it) == Sort::Immutable && !it.is_name_expr())
        {
            self.own.may_fail(Failure::OnBug);
        }
    }

    pub(super) fn comparison(&mut self, left: &'p Expr, operator: CmpOp, right: &'p Expr) {
        let is_shallow = [left, right].iter().any(|it| self.effects.sort(self.module, it) == Sort::Immutable);
        let special: &[&str] = match operator {
            CmpOp::Is | CmpOp::IsNot => return,
            CmpOp::In | CmpOp::NotIn => {
                self.own.may_fail(Failure::OnBug);
                match self.effects.sort(self.module, right) {
                    Sort::Iterator => self.iterate(right),
                    Sort::Unknown => self.suspect(Suspicion::Lazy(self.module, right)),
                    _ => {}
                }
                self.inspect(left, &[]);
                self.hash(left);
                self.special_methods_within(right, &["__eq__"]);
                return self.inspect(right, &["__contains__", "__iter__"]);
            }
            CmpOp::Eq | CmpOp::NotEq => &["__eq__", "__ne__"],
            CmpOp::Lt | CmpOp::LtE | CmpOp::Gt | CmpOp::GtE => {
                self.own.may_fail(Failure::OnBug);
                &["__lt__", "__le__", "__gt__", "__ge__"]
            }
        };
        for operand in [left, right] {
            if !is_shallow {
                self.inspect_deeply(operand, special);
            } else if self.effects.sort(self.module, operand) != Sort::Immutable {
                special.iter().for_each(|name| self.special_method(operand, name));
            }
        }
    }
}
