//! The paths through statements: branches, loops, handlers and clean-ups.

use ruff_python_ast::{self as ast, Expr, Stmt};

use super::{Builder, Enclosure, known, managers};
use crate::analysis::flow::{Event, Jump, NodeId};
use crate::text::{Ranged, TextRange};

impl<'a> Builder<'_, 'a> {
    pub(super) fn block(&mut self, block: &'a [Stmt]) {
        for statement in block {
            self.emit(statement, Event::Pass);
            self.statement(statement);
        }
    }

    fn statement(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(function) => self.function(function),
            Stmt::ClassDef(class) => self.class(class),
            Stmt::TypeAlias(alias) => {
                self.closure(TextRange::new(alias.name.end(), alias.end()));
                self.expression(&alias.name);
            }
            Stmt::Assign(assignment) => {
                self.expression(&assignment.value);
                self.expressions(&assignment.targets);
            }
            Stmt::AugAssign(update) => self.update(update),
            Stmt::AnnAssign(assignment) => {
                self.closure(assignment.annotation.range());
                if assignment.value.is_some() || !assignment.target.is_name_expr() {
                    self.expressions(assignment.value.as_deref().into_iter().chain([&*assignment.target]));
                }
            }
            Stmt::Delete(deletion) => self.expressions(&deletion.targets),
            Stmt::Import(_) | Stmt::ImportFrom(_) => {
                for name in self.module.scopes.occurrences_in(statement.range()) {
                    self.emit(statement, Event::Call);
                    self.emit_name(name, Event::Write);
                }
            }
            Stmt::Expr(it) => {
                self.expression(&it.value);
                if known::never_returns(self.program, self.module, &it.value) {
                    self.open.clear();
                }
            }
            Stmt::Return(it) => {
                self.expressions(it.value.as_deref());
                self.jump(it.range, Jump::Return);
            }
            Stmt::Break(it) => self.jump(it.range, Jump::Break),
            Stmt::Continue(it) => self.jump(it.range, Jump::Continue),
            Stmt::Raise(it) => {
                self.expressions(it.exc.as_deref().into_iter().chain(it.cause.as_deref()));
                self.raise(it.range);
            }
            Stmt::Assert(it) => self.assertion(it),
            Stmt::If(it) => self.branches(it),
            Stmt::While(it) => {
                let head = self.emit(it, Event::Pass);
                let done = self.condition(&it.test);
                self.repeat(it.range, head, done, &it.body, &it.orelse);
            }
            Stmt::For(it) => {
                self.expression(&it.iter);
                let head = self.emit(it, Event::Call);
                self.expression(&it.target);
                self.repeat(it.range, head, vec![head], &it.body, &it.orelse);
            }
            Stmt::With(it) => self.with(it, &it.items),
            Stmt::Match(it) => self.cases(it),
            Stmt::Try(it) if it.finalbody.is_empty() => self.attempt(it),
            Stmt::Try(it) => {
                self.with_clean_up(it.range, |this| this.attempt(it), |this| this.block(&it.finalbody));
            }
            Stmt::Global(_) | Stmt::Nonlocal(_) | Stmt::Pass(_) | Stmt::IpyEscapeCommand(_) => {}
        }
    }

    fn function(&mut self, function: &ast::StmtFunctionDef) {
        self.expressions(function.decorator_list.iter().map(|it| &it.expression));
        self.expressions(function.parameters.iter().filter_map(ast::AnyParameterRef::default));
        let annotations = function.parameters.iter().filter_map(ast::AnyParameterRef::annotation);
        annotations.chain(function.returns.as_deref()).for_each(|it| self.closure(it.range()));
        function.type_params.iter().for_each(|it| self.closure(it.range));
        function.body.iter().for_each(|it| self.closure(it.range()));
        if !function.decorator_list.is_empty() {
            self.emit(function, Event::Call);
        }
        self.emit_name(&function.name, Event::Write);
    }

    fn class(&mut self, class: &ast::StmtClassDef) {
        self.expressions(class.decorator_list.iter().map(|it| &it.expression));
        class.type_params.iter().for_each(|it| self.closure(it.range));
        self.expressions(class.bases().iter().chain(class.keywords().iter().map(|it| &it.value)));
        class.body.iter().for_each(|it| self.closure(it.range()));
        self.emit(class, Event::Operation);
        self.emit_name(&class.name, Event::Write);
    }

    fn update(&mut self, update: &ast::StmtAugAssign) {
        match &*update.target {
            Expr::Name(name) => self.emit_name(name, Event::Read),
            target => self.expression(target),
        }
        self.expression(&update.value);
        self.emit(update, Event::Operation);
        update.target.as_name_expr().into_iter().for_each(|name| self.emit_name(name, Event::Write));
    }

    /// `python -O` skips an assertion, but a program that binds names in one counts on its running.
    fn assertion(&mut self, assertion: &ast::StmtAssert) {
        let failing = self.condition(&assertion.test);
        let holding = std::mem::replace(&mut self.open, failing);
        self.expressions(assertion.msg.as_deref());
        self.raise(assertion.range);
        self.open = holding;
    }

    fn branches(&mut self, chain: &'a ast::StmtIf) {
        let later = chain.elif_else_clauses.iter().map(|clause| (clause.test.as_ref(), &clause.body[..]));
        let mut ends = Vec::new();
        for (test, body) in std::iter::once((Some(&*chain.test), &chain.body[..])).chain(later) {
            let otherwise = test.map(|test| self.condition(test)).unwrap_or_default();
            self.block(body);
            ends.extend(std::mem::replace(&mut self.open, otherwise));
        }
        self.open.extend(ends);
    }

    fn cases(&mut self, statement: &'a ast::StmtMatch) {
        self.expression(&statement.subject);
        let mut ends = Vec::new();
        for case in &statement.cases {
            let names = self.module.scopes.occurrences_in(case.pattern.range());
            names.iter().filter(|it| it.role.reads()).for_each(|it| self.emit_name(it, Event::Read));
            let test = self.emit(case, Event::Operation);
            names.iter().filter(|it| it.role.binds()).for_each(|it| self.emit_name(it, Event::Write));
            let mut otherwise = case.guard.as_ref().map(|guard| self.condition(guard)).unwrap_or_default();
            otherwise.extend((!case.pattern.is_irrefutable()).then_some(test));
            self.block(&case.body);
            ends.extend(std::mem::replace(&mut self.open, otherwise));
        }
        self.open.extend(ends);
    }

    /// The rest of a loop: `done` are the nodes at which it runs out.
    fn repeat(
        &mut self,
        whole: TextRange,
        head: NodeId,
        done: Vec<NodeId>,
        body: &'a [Stmt],
        orelse: &'a [Stmt],
    ) {
        let jumps = self.enclosed(true, |this| this.block(body));
        self.open.extend(nodes_of(&jumps, Jump::Continue));
        self.go_to(head);
        self.open = done;
        self.block(orelse);
        self.open.extend(nodes_of(&jumps, Jump::Break));
        self.join(whole);
    }

    fn with(&mut self, statement: &'a ast::StmtWith, items: &'a [ast::WithItem]) {
        let Some((item, rest)) = items.split_first() else { return self.block(&statement.body) };
        self.expression(&item.context_expr);
        self.emit(statement, Event::Call);
        let inside = |this: &mut Self| {
            this.expressions(item.optional_vars.as_deref());
            this.with(statement, rest);
        };
        let swallowed =
            managers::may_swallow(self.types, self.module, &item.context_expr, statement.is_async);
        let failed = swallowed.then(|| self.graph.add(statement.range, Event::Pass));
        self.handled_by(failed.unwrap_or(self.handler), inside);
        self.open.extend(failed);
        if !self.open.is_empty() {
            self.emit(statement, Event::Call);
        }
    }

    /// A `try` statement without its `finally`.
    fn attempt(&mut self, statement: &'a ast::StmtTry) {
        let failed = self.graph.add(statement.range, Event::Pass);
        self.handled_by(failed, |this| this.block(&statement.body));
        self.block(&statement.orelse);
        let mut ends = std::mem::replace(&mut self.open, vec![failed]);
        for ast::ExceptHandler::ExceptHandler(handler) in &statement.handlers {
            self.expressions(handler.type_.as_deref());
            let unmatched = if handler.type_.is_some() { self.open.clone() } else { Vec::new() };
            self.handle(handler);
            ends.extend(&self.open);
            // After one `except*` clause, the others get what is left of the group.
            if !statement.is_star {
                self.open.clear();
            }
            self.open.extend(unmatched);
        }
        self.raise(statement.range);
        self.open = ends;
    }

    fn handle(&mut self, handler: &'a ast::ExceptHandlerExceptHandler) {
        let Some(name) = &handler.name else { return self.block(&handler.body) };
        self.emit_name(name, Event::Write);
        self.with_clean_up(
            handler.range,
            |this| this.block(&handler.body),
            |this| this.emit_name(name, Event::Unbind),
        );
    }

    /// Builds `clean_up` once for each way out of `body`, so that the ways stay apart.
    fn with_clean_up(
        &mut self,
        whole: TextRange,
        body: impl FnOnce(&mut Self),
        clean_up: impl Fn(&mut Self),
    ) {
        let failed = self.graph.add(whole, Event::Pass);
        let jumps = self.enclosed(false, |this| this.handled_by(failed, body));
        clean_up(self);
        let ends = std::mem::replace(&mut self.open, vec![failed]);
        clean_up(self);
        self.raise(whole);
        for jump in [Jump::Return, Jump::Break, Jump::Continue] {
            self.open = nodes_of(&jumps, jump).collect();
            if !self.open.is_empty() {
                clean_up(self);
                self.jump(whole, jump);
            }
        }
        self.open = ends;
    }

    fn handled_by(&mut self, handler: NodeId, build: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.handler, handler);
        build(self);
        self.handler = outer;
    }

    fn enclosed(&mut self, is_loop: bool, build: impl FnOnce(&mut Self)) -> Vec<(Jump, NodeId)> {
        self.enclosures.push(Enclosure { is_loop, jumps: Vec::new() });
        build(self);
        self.enclosures.pop().map(|enclosure| enclosure.jumps).unwrap_or_default()
    }

    fn jump(&mut self, at: TextRange, jump: Jump) {
        let node = self.emit(at, Event::Jump(jump));
        self.open.clear();
        match self.enclosures.iter_mut().rfind(|it| !it.is_loop || jump != Jump::Return) {
            Some(enclosure) => enclosure.jumps.push((jump, node)),
            None => self.graph.connect(node, NodeId::END),
        }
    }

    fn raise(&mut self, at: TextRange) {
        self.emit(at, Event::Operation);
        self.open.clear();
    }

    fn join(&mut self, at: TextRange) {
        if !self.open.is_empty() {
            self.emit(at, Event::Pass);
        }
    }
}

fn nodes_of(jumps: &[(Jump, NodeId)], kind: Jump) -> impl Iterator<Item = NodeId> {
    jumps.iter().filter(move |(jump, _)| *jump == kind).map(|&(_, node)| node)
}
