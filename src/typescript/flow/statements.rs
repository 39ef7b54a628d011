//! The flow of statements.

use oxc_ast::AstKind;
use oxc_ast::ast::{Statement, SwitchStatement, TryStatement};

use super::{Builder, Enclosure, jumps};
use crate::analysis::flow::{Event, Jump, NodeId};
use crate::text::TextRange;
use crate::typescript::effects::callees;
use crate::typescript::syntax::{Node, Spanned};

impl<'p> Builder<'_, 'p> {
    pub(super) fn block(&mut self, statements: &[Node<'p>]) {
        for function in statements.iter().filter_map(|&it| declared_function(it)) {
            // Its place in the graph is not its place in the text.
            let start = TextRange::empty(function.parent().start());
            self.captures(function, Some(start));
        }
        statements.iter().for_each(|&it| self.statement(it));
    }

    pub(super) fn statement(&mut self, node: Node<'p>) {
        self.emit(node, Event::Pass);
        let part = |it: &Statement<'_>| node.to(it.node_id());
        match node.kind() {
            AstKind::BlockStatement(_) => self.block(&node.statements()),
            AstKind::IfStatement(it) => {
                self.code(node.of(&it.test));
                let tested = self.open.clone();
                self.statement(part(&it.consequent));
                let taken = std::mem::replace(&mut self.open, tested);
                it.alternate.iter().for_each(|it| self.statement(part(it)));
                self.open.extend(taken);
            }
            AstKind::WhileStatement(it) => self.repeat(node, Some(node.of(&it.test)), part(&it.body), None),
            AstKind::ForStatement(it) => {
                it.init.iter().for_each(|it| self.code(node.to(it.node_id())));
                let [test, update] = [&it.test, &it.update].map(|it| it.as_ref().map(|it| node.of(it)));
                self.repeat(node, test, part(&it.body), update);
            }
            AstKind::DoWhileStatement(it) => {
                let head = self.emit(node, Event::Pass);
                let breaks = self.loop_body(node, part(&it.body));
                self.code(node.of(&it.test));
                self.open.clone().into_iter().for_each(|from| self.graph.connect(from, head));
                self.open.extend(breaks);
            }
            AstKind::ForInStatement(it) => {
                self.iterate(node, node.to(it.left.node_id()), node.of(&it.right), part(&it.body))
            }
            AstKind::ForOfStatement(it) => {
                self.iterate(node, node.to(it.left.node_id()), node.of(&it.right), part(&it.body))
            }
            AstKind::SwitchStatement(it) => self.switch(node, it),
            AstKind::LabeledStatement(it) => {
                let breaks = self.enclosed(node, |this| this.statement(part(&it.body)));
                self.open.extend(breaks.iter().map(|it| it.2));
            }
            AstKind::TryStatement(it) => self.protected(node, it),
            AstKind::ThrowStatement(it) => {
                self.code(node.of(&it.argument));
                self.fail(node);
            }
            AstKind::ExpressionStatement(it) => {
                self.code(node.of(&it.expression));
                if callees::never_returns(self.types, node.of(&it.expression)) {
                    self.fail(node);
                }
            }
            AstKind::Function(it) => {
                self.captures(node, None);
                it.id.iter().for_each(|name| self.emit_name(node.to(name.node_id()), Event::Write));
            }
            _ => match jumps::kind_of(node) {
                Some(jump) => {
                    node.operand().into_iter().for_each(|it| self.code(it));
                    self.jump(jump, node, node.range());
                }
                None => self.code(node),
            },
        }
    }

    fn fail(&mut self, at: Node<'p>) {
        self.emit(at, Event::Operation);
        self.open.clear();
    }

    fn jump(&mut self, jump: Jump, statement: Node<'p>, at: TextRange) {
        let (node, target) = (self.emit(at, Event::Jump(jump)), jumps::target(statement));
        let stops = |it: &&mut Enclosure<'p>| {
            it.statement == target || matches!(it.statement.kind(), AstKind::TryStatement(_))
        };
        match self.enclosures.iter_mut().rev().find(stops) {
            Some(enclosure) => enclosure.jumps.push((jump, statement, node)),
            None => self.graph.connect(node, NodeId::END),
        }
        self.open.clear();
    }

    /// Builds code, and answers the jumps that stop at `statement`.
    fn enclosed(
        &mut self,
        statement: Node<'p>,
        build: impl FnOnce(&mut Self),
    ) -> Vec<(Jump, Node<'p>, NodeId)> {
        self.enclosures.push(Enclosure { statement, jumps: Vec::new() });
        build(self);
        self.enclosures.pop().map(|it| it.jumps).unwrap_or_default()
    }

    /// Answers where the loop is left by `break`.
    fn loop_body(&mut self, node: Node<'p>, body: Node<'p>) -> Vec<NodeId> {
        let jumps = self.enclosed(node, |this| this.statement(body));
        let of_kind = |kind| jumps.iter().filter(move |it| it.0 == kind).map(|it| it.2);
        self.open.extend(of_kind(Jump::Continue));
        let breaks: Vec<_> = of_kind(Jump::Break).collect();
        if breaks.is_empty() {
            return breaks;
        }
        // A `break` of a loop inside a region is no way out of that region.
        let round = std::mem::replace(&mut self.open, breaks);
        self.emit(node, Event::Pass);
        std::mem::replace(&mut self.open, round)
    }

    fn repeat(&mut self, node: Node<'p>, test: Option<Node<'p>>, body: Node<'p>, update: Option<Node<'p>>) {
        let head = self.emit(node, Event::Pass);
        test.into_iter().for_each(|it| self.code(it));
        let ended = if test.is_some_and(|it| !it.is_true()) { self.open.clone() } else { Vec::new() };
        let breaks = self.loop_body(node, body);
        update.into_iter().for_each(|it| self.code(it));
        self.go_to(head);
        self.open = [ended, breaks].concat();
    }

    fn iterate(&mut self, node: Node<'p>, target: Node<'p>, source: Node<'p>, body: Node<'p>) {
        self.code(source);
        let head = self.emit(node, Event::Call);
        let pattern = target.children().find_map(Node::binder).map(|it| it.pattern);
        self.code(pattern.unwrap_or(target));
        let breaks = self.loop_body(node, body);
        self.go_to(head);
        self.open = [vec![head], breaks].concat();
    }

    fn switch(&mut self, node: Node<'p>, switch: &SwitchStatement<'_>) {
        self.code(node.of(&switch.discriminant));
        switch.cases.iter().filter_map(|it| it.test.as_ref()).for_each(|it| self.code(node.of(it)));
        let chosen = std::mem::take(&mut self.open);
        let breaks = self.enclosed(node, |this| {
            for case in &switch.cases {
                this.open.extend(&chosen);
                this.block(&node.to(case.node_id()).statements());
            }
        });
        self.open.extend(breaks.iter().map(|it| it.2));
        if switch.cases.iter().all(|it| it.test.is_some()) {
            self.open.extend(chosen);
        }
        if !self.open.is_empty() {
            self.emit(node, Event::Pass);
        }
    }

    fn protected(&mut self, node: Node<'p>, statement: &TryStatement<'_>) {
        let Some(clean_up) = statement.finalizer.as_ref().map(|it| node.to(it.node_id())) else {
            return self.caught(node, statement);
        };
        let failed = self.graph.add(node.range(), Event::Pass);
        let outer = std::mem::replace(&mut self.handler, failed);
        let jumps = self.enclosed(node, |this| this.caught(node, statement));
        self.handler = outer;
        let ended = std::mem::replace(&mut self.open, vec![failed]);
        self.statement(clean_up);
        self.fail(node);
        for (jump, origin, from) in jumps {
            self.open = vec![from];
            self.statement(clean_up);
            self.jump(jump, origin, node.range());
        }
        self.open = ended;
        if !self.open.is_empty() {
            self.statement(clean_up);
        }
    }

    fn caught(&mut self, node: Node<'p>, statement: &TryStatement<'_>) {
        let block = node.to(statement.block.node_id());
        let Some(clause) = &statement.handler else { return self.statement(block) };
        let failed = self.graph.add((&**clause).range(), Event::Pass);
        self.open.clone().into_iter().for_each(|from| self.graph.connect(from, failed));
        let outer = std::mem::replace(&mut self.handler, failed);
        self.statement(block);
        self.handler = outer;
        let ended = std::mem::replace(&mut self.open, vec![failed]);
        clause.param.iter().for_each(|it| self.code(node.to(it.pattern.node_id())));
        self.statement(node.to(clause.body.node_id()));
        self.open.extend(ended);
    }
}

fn declared_function(statement: Node<'_>) -> Option<Node<'_>> {
    let is_declaration = |it: &Node<'_>| it.kind().as_function().is_some_and(|it| it.is_declaration());
    statement
        .descendants()
        .take(if statement.kind().is_module_declaration() { 2 } else { 1 })
        .find(is_declaration)
}
