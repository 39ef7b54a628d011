//! Follows the flow of control backwards.

use oxc_ast::AstKind;
use oxc_ast::ast::{LogicalOperator, Statement, SwitchStatement};

use super::completion::jumps_to;
use super::{Walk, holds_one};
use crate::analysis::Limit;
use crate::text::TextRange;
use crate::typescript::Spanned;
use crate::typescript::syntax::{Node, nodes};
use crate::typescript::types::{Shape, Type, Verdict};

/// A variable whose type still grows after this many turns of a loop is unresolved.
const MOST_TURNS: Limit = Limit::new(4);

impl<'p> Walk<'_, 'p> {
    /// The type just before `node` starts to run.
    pub(super) fn before(&self, node: Node<'p>) -> Type {
        if let Some(&known) = self.known.borrow().get(&node.id) {
            return known;
        }
        let ty = self.enter(node);
        self.known.borrow_mut().insert(node.id, ty);
        ty
    }

    /// The type once `node` has run to its end; `never` if it has none.
    pub(super) fn after(&self, node: Node<'p>) -> Type {
        if !self.types.completes(node) {
            return Type::NEVER;
        } else if !holds_one(&self.mentions, node.range()) && self.last_write_in(node, node.range()).is_none()
        {
            return self.before(node);
        }
        let after = |it: &Statement<'p>| self.after(node.to(it.node_id()));
        let broken = || jumps_to(node, false).map(|it| self.before(it));
        match node.kind() {
            AstKind::IfStatement(it) => self.join([
                after(&it.consequent),
                it.alternate.as_ref().map_or_else(|| self.when(node.of(&it.test), false), after),
            ]),
            AstKind::WhileStatement(it) => self.join(broken().chain([self.when(node.of(&it.test), false)])),
            AstKind::DoWhileStatement(it) => self.join(broken().chain([self.when(node.of(&it.test), false)])),
            AstKind::ForStatement(it) => {
                self.join(broken().chain(it.test.as_ref().map(|it| self.when(node.of(it), false))))
            }
            AstKind::ForInStatement(_) | AstKind::ForOfStatement(_) => {
                self.join(broken().chain([self.loop_head(node)]))
            }
            AstKind::LabeledStatement(it) => self.join(broken().chain([after(&it.body)])),
            AstKind::SwitchStatement(it) => {
                let is_open =
                    it.cases.iter().all(|it| it.test.is_some()) && !self.types.is_exhaustive(node, it);
                let last = it.cases.last().map(|it| self.after(node.to(it.node_id())));
                self.join(broken().chain(last).chain(is_open.then(|| self.matched(node, it, None))))
            }
            AstKind::TryStatement(it) => match it.finalizer.as_ref().map(|it| node.to(it.node_id())) {
                Some(last) if self.last_write_in(last, last.range()).is_some() => self.after(last),
                _ => {
                    let handled = it.handler.as_ref().map(|it| self.after(node.to(it.body.node_id())));
                    self.join([self.after(node.to(it.block.node_id()))].into_iter().chain(handled))
                }
            },
            AstKind::SwitchCase(it) if it.consequent.is_empty() => self.case_entry(node),
            AstKind::ExpressionStatement(it) => self.asserted(node.of(&it.expression)),
            AstKind::ExportDeclaration(it) => self.after(node.to(it.declaration.node_id())),
            AstKind::VariableDeclaration(it) => {
                it.declarations.last().map_or(self.declared, |it| self.after(node.to(it.node_id())))
            }
            AstKind::VariableDeclarator(_) if self.is_declared_by(node) => self.initial(node),
            AstKind::AssignmentExpression(_) | AstKind::UpdateExpression(_)
                if let Some(target) = self.target_of(node) =>
            {
                self.assigned(target)
            }
            AstKind::LogicalExpression(_) if self.last_write_in(node, node.range()).is_some() => {
                self.join([self.when(node, true), self.when(node, false)])
            }
            AstKind::ConditionalExpression(it) => {
                self.join([self.after(node.of(&it.consequent)), self.after(node.of(&it.alternate))])
            }
            kind => match nodes::statements_of(kind).and_then(<[_]>::last) {
                Some(last) => after(last),
                None => self
                    .last_write_in(node, node.range())
                    .map_or_else(|| self.before(node), |it| self.after(it)),
            },
        }
    }

    pub(super) fn join(&self, all: impl IntoIterator<Item = Type>) -> Type {
        let types = self.types;
        let all: Vec<_> = all.into_iter().filter(|&it| it != Type::NEVER).collect();
        match all[..] {
            [] => Type::NEVER,
            [first, ..] if all.iter().all(|&it| it == first) => first,
            _ if all.contains(&Type::UNRESOLVED) => Type::UNRESOLVED,
            _ if self.is_evolving => types.best_common(all),
            _ if all.contains(&self.declared) => self.declared,
            _ => {
                let (found, declared) =
                    (types.alternatives(types.union(all.clone())), types.alternatives(self.declared));
                let is_subset = found.iter().all(|it| declared.contains(it));
                if is_subset {
                    types.filter(self.declared, &|it| found.contains(&it))
                } else {
                    types.best_common(all)
                }
            }
        }
    }

    fn enter(&self, node: Node<'p>) -> Type {
        let parent = node.parent();
        if parent.is_frame() && parent.statements().is_empty()
            || matches!(
                node.kind(),
                AstKind::Program(_) | AstKind::TSModuleBlock(_) | AstKind::StaticBlock(_)
            )
        {
            return self.on_entry(parent);
        }
        let list = nodes::statements_of(parent.kind()).unwrap_or_default();
        let index = list.partition_point(|it| it.start() < node.start());
        if list.get(index).is_some_and(|it| it.node_id() == node.id) {
            let matters = |it: &Node<'p>| {
                holds_one(&self.mentions, it.range()) || self.last_write_in(*it, it.range()).is_some()
            };
            return match list[..index].iter().rev().map(|it| node.to(it.node_id())).find(matters) {
                Some(earlier) => self.after(earlier),
                None if matches!(parent.kind(), AstKind::SwitchCase(_)) => self.case_entry(parent),
                None => self.before(parent),
            };
        }
        match parent.kind() {
            AstKind::IfStatement(it) if !node.is(&it.test) => {
                self.when(node.of(&it.test), it.consequent.node_id() == node.id)
            }
            AstKind::ConditionalExpression(it) if !node.is(&it.test) => {
                self.when(node.of(&it.test), node.is(&it.consequent))
            }
            AstKind::LogicalExpression(it) if node.is(&it.right) => match it.operator {
                LogicalOperator::Coalesce => self.if_missing(node.of(&it.left), true),
                operator => self.when(node.of(&it.left), operator == LogicalOperator::And),
            },
            AstKind::WhileStatement(it) if node.is(&it.test) => self.loop_head(parent),
            AstKind::WhileStatement(it) => self.when(node.of(&it.test), true),
            AstKind::DoWhileStatement(it) if node.is(&it.test) => self.turn_end(parent, &it.body),
            AstKind::DoWhileStatement(_) => self.loop_head(parent),
            AstKind::ForStatement(it) => match &it.test {
                _ if it.init.as_ref().is_some_and(|it| it.node_id() == node.id) => self.before(parent),
                _ if it.update.as_ref().is_some_and(|it| node.is(it)) => self.turn_end(parent, &it.body),
                Some(test) if !node.is(test) => self.when(node.of(test), true),
                _ => self.loop_head(parent),
            },
            AstKind::ForInStatement(_) | AstKind::ForOfStatement(_) if node.is_body() => {
                let header = TextRange::new(parent.start(), node.start());
                let is_own = self.path.root.is_some_and(|it| {
                    it.declared().declarations.iter().any(|it| header.contains_range(it.name))
                });
                let is_assigned = self.writes.iter().any(|it| it.parent() == parent);
                match parent.kind() {
                    _ if is_own || is_assigned => self.anything(),
                    AstKind::ForInStatement(it) if self.is_at(node.of(&it.right)) => {
                        self.types.non_nullish(self.loop_head(parent))
                    }
                    _ => self.loop_head(parent),
                }
            }
            AstKind::SwitchStatement(it) if !node.is(&it.discriminant) => {
                self.after(node.of(&it.discriminant))
            }
            AstKind::TryStatement(it) if it.block.node_id() != node.id => {
                let earlier = TextRange::new(parent.start(), node.start());
                let writes = self
                    .writes
                    .iter()
                    .filter(|it| earlier.contains_range(it.range()) && it.frame() == parent.frame());
                self.join(writes.map(|&it| self.assigned(it)).chain([self.before(parent)]))
            }
            AstKind::VariableDeclaration(it)
                if let Some(earlier) = it.declarations.iter().rfind(|it| it.end() <= node.start()) =>
            {
                self.after(node.to(earlier.node_id()))
            }
            AstKind::AssignmentExpression(_) => self.before(parent),
            _ => {
                let earlier = self
                    .last_write_in(parent, TextRange::new(parent.start().min(node.start()), node.start()));
                self.in_chain(node, earlier.map_or_else(|| self.before(parent), |it| self.after(it)))
            }
        }
    }

    /// What is known of a variable outside stays true in a function only if nothing can assign it later.
    fn on_entry(&self, frame: Node<'p>) -> Type {
        let is_inline = frame.is_function()
            && frame.is_expression()
            && frame.parent().parent().kind().as_class_body().is_none();
        let is_called_here =
            frame.called().is_some() && frame.callable().is_some_and(|it| !it.is_async && !it.is_generator);
        let Some(symbol) = self.path.root.filter(|_| self.path.names.is_empty()) else {
            let is_arrow = frame.kind().as_arrow_function_expression().is_some();
            return if is_called_here || is_arrow && self.path.names.is_empty() {
                self.before(frame)
            } else {
                self.anything()
            };
        };
        let declaration = symbol.declared().declarations.first().map(|it| frame.to(it.node));
        if let Some(own) = declaration.filter(|it| it.frame() == frame) {
            return match own.kind() {
                AstKind::FormalParameter(it)
                    if it.initializer.is_some()
                        && it.pattern.is_binding_identifier()
                        && !own.initializer().is_some_and(Node::is_nullish) =>
                {
                    self.types.filter(self.declared, &|it| it != Type::UNDEFINED)
                }
                _ if self.is_evolving => Type::UNDEFINED,
                _ => self.declared,
            };
        }
        let home = declaration.map(Node::frame);
        let is_settled = |write: &Node<'p>| {
            let statement = write
                .ancestors()
                .take_while(|it| !it.is_frame())
                .filter(|it| it.is_loop())
                .last()
                .unwrap_or(*write);
            Some(write.frame()) == home && statement.end() <= frame.start()
        };
        let is_local = symbol.flags().is_const_variable()
            || !symbol.declared().is_exported()
                && (symbol.flags().is_block_scoped()
                    || declaration.is_some_and(|it| it.kind().as_variable_declarator().is_none()));
        if is_called_here || is_inline && is_local && self.writes.iter().all(is_settled) {
            self.before(frame)
        } else {
            self.anything()
        }
    }

    /// The type where nothing is known.
    fn anything(&self) -> Type {
        self.path.root.filter(|_| self.is_evolving).map_or(self.declared, |it| self.types.of_symbol(it))
    }

    fn loop_head(&self, node: Node<'p>) -> Type {
        let (init, body, update) = match node.kind() {
            AstKind::ForStatement(it) => {
                (it.init.as_ref().map(|it| it.node_id()), &it.body, it.update.as_ref())
            }
            AstKind::WhileStatement(it) => (None, &it.body, None),
            AstKind::DoWhileStatement(it) => (None, &it.body, None),
            AstKind::ForInStatement(it) => (Some(it.right.node_id()), &it.body, None),
            AstKind::ForOfStatement(it) => (Some(it.right.node_id()), &it.body, None),
            _ => return self.before(node),
        };
        let entry = init.map_or_else(|| self.before(node), |it| self.after(node.to(it)));
        // No node has this id, so it can stand for the loop's head.
        let key = oxc_semantic::NodeId::from_usize(node.id.index() + node.module.nodes().len());
        if self.last_write_in(node, node.range()).is_none() {
            return entry;
        } else if let Some(&known) = self.known.borrow().get(&key) {
            return known;
        }
        let outer = self.known.borrow().clone();
        let (mut head, mut turns) = (entry, 0);
        while head != Type::UNRESOLVED && (self.is_evolving || head != self.declared) {
            if turns >= MOST_TURNS.get() {
                head = Type::UNRESOLVED;
                break;
            }
            turns += 1;
            self.known.borrow_mut().insert(key, head);
            let again = match node.kind() {
                AstKind::DoWhileStatement(it) => self.when(node.of(&it.test), true),
                _ => update.map_or_else(|| self.turn_end(node, body), |it| self.after(node.of(it))),
            };
            self.known.replace(outer.clone());
            let wider = self.join([head, again]);
            if std::mem::replace(&mut head, wider) == wider {
                break;
            }
        }
        self.known.borrow_mut().insert(key, head);
        head
    }

    fn turn_end(&self, repeated: Node<'p>, body: &Statement<'p>) -> Type {
        self.join(
            jumps_to(repeated, true)
                .map(|it| self.before(it))
                .chain([self.after(repeated.to(body.node_id()))]),
        )
    }

    fn case_entry(&self, case: Node<'p>) -> Type {
        let statement = case.parent();
        let Some(switch): Option<&SwitchStatement<'p>> = statement.kind().as_switch_statement() else {
            return self.declared;
        };
        let index = switch.cases.iter().position(|it| it.node_id() == case.id).unwrap_or_default();
        let earlier = index.checked_sub(1).map(|it| case.to(switch.cases[it].node_id()));
        let fallen = earlier
            .filter(|&it| self.types.completes(it))
            .map(|it| it.statements().pop().map_or_else(|| self.case_entry(it), |last| self.after(last)));
        self.join(fallen.into_iter().chain([self.matched(
            statement,
            switch,
            switch.cases[index].test.as_ref().map(|it| case.of(it)),
        )]))
    }

    /// The child of `parent` that holds the last assignment in `range`.
    fn last_write_in(&self, parent: Node<'p>, range: TextRange) -> Option<Node<'p>> {
        let before_end = &self.writes[..self.writes.partition_point(|it| it.start() < range.end())];
        let mut inside = before_end.iter().rev().take_while(|it| it.start() >= range.start());
        inside.find_map(|write| {
            write
                .upward()
                .take_while(|it| !it.is_frame())
                .find(|it| it.parent() == parent)
                .filter(|_| !parent.is_frame())
        })
    }

    fn target_of(&self, assignment: Node<'p>) -> Option<Node<'p>> {
        let left = match assignment.kind() {
            AstKind::AssignmentExpression(it) => it.left.range(),
            _ => assignment.range(),
        };
        self.writes.iter().copied().find(|it| left.contains_range(it.range()))
    }

    fn is_declared_by(&self, declarator: Node<'p>) -> bool {
        self.path.root.is_some_and(|it| it.declared().declarations.iter().any(|it| it.node == declarator.id))
    }

    fn initial(&self, declarator: Node<'p>) -> Type {
        let is_alone = self.path.names.is_empty()
            && declarator.kind().as_variable_declarator().is_some_and(|it| it.id.is_binding_identifier());
        match declarator.initializer().filter(|_| is_alone) {
            Some(value)
                if self.is_evolving
                    || declarator.annotation().is_some()
                    || self.declared == Type::BOOLEAN =>
            {
                self.given(&|| self.types.of_node(value))
            }
            None if self.is_evolving => Type::UNDEFINED,
            _ => self.declared,
        }
    }

    fn assigned(&self, target: Node<'p>) -> Type {
        let assignment = target.wrapped().parent();
        match assignment.kind() {
            _ if !self.is_at(target) => self.anything(),
            AstKind::AssignmentExpression(it) if it.operator.is_assign() => {
                self.given(&|| self.types.of_node(target.of(&it.right)))
            }
            AstKind::AssignmentExpression(it) if let Some(operator) = it.operator.to_logical_operator() => {
                let kept = match operator {
                    LogicalOperator::Coalesce => self.types.non_nullish(self.before(assignment)),
                    LogicalOperator::Or => self.types.truthy(self.before(assignment)),
                    LogicalOperator::And => self.types.falsy(self.before(assignment)),
                };
                self.join([kept, self.given(&|| self.types.of_node(target.of(&it.right)))])
            }
            AstKind::AssignmentExpression(_) | AstKind::UpdateExpression(_) => {
                self.types.without_literals(self.before(assignment))
            }
            _ => self.anything(),
        }
    }

    /// What is left of the declared type once a value is assigned.
    fn given(&self, value: &dyn Fn() -> Type) -> Type {
        let types = self.types;
        if self.is_evolving {
            return types.widen(value());
        } else if !matches!(types.shape(types.resolve(self.declared)), Shape::Union(_)) {
            return self.declared;
        }
        let given = types.alternatives(value());
        let is_fresh = |it: &Type| types.literal_of(*it).is_some_and(|it| it.is_fresh);
        match types
            .filter(self.declared, &|own| given.iter().any(|&it| types.assignable(it, own) != Verdict::No))
        {
            Type::NEVER => self.declared,
            Type::TRUE | Type::FALSE if given.iter().all(is_fresh) => given[0],
            kept => kept,
        }
    }
}
