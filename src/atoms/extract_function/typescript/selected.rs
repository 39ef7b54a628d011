//! What a range selects, and what that code needs from the function around it.

use oxc_ast::AstKind;

use crate::analysis::flow::Jump;
use crate::atoms::extract_function::relay::Returned;
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::{extent, guarded_extent, refusal, room, selection};
use crate::text::{TextRange, TextSize};
use crate::typescript::flow::jumps;
use crate::typescript::syntax::{Callable, Node, Spanned};
use crate::typescript::{Module, effects};

pub(super) struct Selected<'p> {
    /// Statements of one block, or one expression. Never empty.
    pub(super) nodes: Vec<Node<'p>>,
    /// With the selected comments at its ends.
    pub(super) text: TextRange,
    /// Those that lead out of it.
    pub(super) jumps: Vec<Node<'p>>,
    is_expression: bool,
}

impl<'p> Selected<'p> {
    pub(super) fn at(module: &'p Module, range: TextRange) -> Result<Self, Refusal> {
        let code = without_comments(module, range);
        let is_selected =
            |it: &Node<'p>| code.contains_range(without_semicolon(*it)) && !without_semicolon(*it).is_empty();
        let around = Node::around(module, code);
        let body = around
            .upward()
            .take_while(|it| code.contains_range(without_semicolon(*it)))
            .find(|it| it.is_body());
        let runs =
            around.upward().map(|it| it.statements().into_iter().filter(is_selected).collect::<Vec<_>>());
        let is_all = |run: &Vec<Node<'p>>| {
            run.first()
                .zip(run.last())
                .is_some_and(|(first, last)| guarded_extent(*first).cover(last.range()).contains_range(code))
        };
        let block = body.map(|it| if it.statements().is_empty() { vec![it] } else { it.statements() });
        if let Some(nodes) = runs.into_iter().find(is_all).or(block) {
            let own = guarded_extent(nodes[0]).cover(extent(nodes[nodes.len() - 1]));
            let types = nodes[0].descendants().filter(|it| it.is_jsdoc() && it.end() <= own.start());
            let own =
                types.filter_map(|it| module.scopes.documentation_at(it.start())).fold(own, TextRange::cover);
            let text = if nodes[0].is_listed() && nodes[0].parent().range().contains_range(range) {
                with_comments(module, own, range)
            } else {
                own
            };
            // A comment that hides an error, or gives a type, belongs to the statement below it.
            let trailing = TextRange::new(own.end(), text.end().max(own.end()));
            let is_typed = |it: Node<'p>| it.is_jsdoc() && trailing.contains_range(it.range());
            let next = nodes[0].parent().statements().into_iter().find(|it| it.start() >= own.end());
            let is_for_next = room::has_suppression(module.text(trailing))
                || next.is_some_and(|it| it.descendants().any(is_typed));
            let text = if is_for_next { TextRange::new(text.start(), own.end()) } else { text };
            let jumps = nodes.iter().flat_map(|it| jumps::leaving(*it)).collect();
            return Ok(Self { nodes, text, jumps, is_expression: false });
        }
        let code = if module.text(code).ends_with(',') { code.sub_end(1.into()) } else { code };
        let value = selection::expression_at(module, code).ok_or_else(|| {
            let message = "the selection is neither whole statements of one block nor one whole expression";
            Refusal::new(Code::InvalidSelection, message).at(module.place(range))
        })?;
        selection::require_value(value)?;
        // `as const` takes only a literal.
        let value = Some(value.grouped().parent()).filter(|it| it.is_const_cast()).unwrap_or(value);
        let is_cut = effects::may_short_circuit(value)
            && value.parent().start() == value.start()
            && effects::may_short_circuit(value.parent());
        if is_cut || value.unwrapped().access().is_some() && value.called().is_some() {
            return Err(refusal(
                Code::InvalidSelection,
                value,
                "works only together with what follows it; select that too",
            ));
        }
        Ok(Self { nodes: vec![value], text: value.range(), jumps: Vec::new(), is_expression: true })
    }

    pub(super) fn first(&self) -> Node<'p> {
        self.nodes[0]
    }

    pub(super) fn last(&self) -> Node<'p> {
        self.nodes[self.nodes.len() - 1]
    }

    pub(super) fn module(&self) -> &'p Module {
        self.first().module
    }

    pub(super) fn range(&self) -> TextRange {
        self.first().range().cover(self.last().range())
    }

    pub(super) fn holds(&self, node: impl Spanned) -> bool {
        self.range().contains_range(node.range())
    }

    pub(super) fn expression(&self) -> Option<Node<'p>> {
        self.is_expression.then(|| self.first())
    }

    pub(super) fn frame(&self) -> Node<'p> {
        self.first().frame()
    }

    pub(super) fn host(&self) -> Option<Callable<'p>> {
        self.frame().callable()
    }

    /// The statement of the module or the namespace in which it starts.
    pub(super) fn container(&self) -> Node<'p> {
        let is_top =
            |it: &Node<'p>| matches!(it.parent().kind(), AstKind::Program(_) | AstKind::TSModuleBlock(_));
        self.first().upward().find(is_top).unwrap_or(self.first())
    }

    pub(super) fn descendants(&self) -> impl Iterator<Item = Node<'p>> {
        self.nodes.iter().flat_map(|it| it.descendants())
    }

    pub(super) fn own_code(&self) -> impl Iterator<Item = Node<'p>> {
        self.nodes.iter().flat_map(|it| it.own_code())
    }

    /// Its uses of the host's `this`, `super`, `arguments` and `new.target`.
    pub(super) fn uses_of_call(&self) -> impl Iterator<Item = Node<'p>> {
        let is_ours = |it: &Node<'p>| it.this_frame() == self.first().this_frame();
        self.descendants()
            .filter(|it| it.depends_on_call() || matches!(it.kind(), AstKind::TSThisType(_)))
            .filter(is_ours)
    }

    pub(super) fn uses_this(&self) -> bool {
        self.uses_of_call().next().is_some()
    }

    pub(super) fn awaits(&self) -> bool {
        let delegates = self.yields() && self.host().is_some_and(|it| it.is_async);
        delegates
            || self.own_code().any(|it| match it.kind() {
                AstKind::ForOfStatement(it) => it.r#await,
                AstKind::VariableDeclaration(it) => it.kind.is_await(),
                kind => matches!(kind, AstKind::AwaitExpression(_)),
            })
    }

    pub(super) fn yields(&self) -> bool {
        self.own_code().any(|it| matches!(it.kind(), AstKind::YieldExpression(_)))
    }

    pub(super) fn jumps_of(&self, kind: Jump) -> impl Iterator<Item = Node<'p>> {
        self.jumps.iter().copied().filter(move |it| jumps::kind_of(*it) == Some(kind))
    }

    /// The values of its `return` statements.
    pub(super) fn returned_values(&self) -> impl Iterator<Item = Node<'p>> {
        self.jumps_of(Jump::Return).filter_map(Node::operand)
    }

    /// The jump that the host makes anyway when the selection ends.
    pub(super) fn implied_jump(&self) -> Option<Jump> {
        let (jump, target) = jumps::implied_after(self.last()).filter(|_| !self.is_expression)?;
        self.jumps_of(jump).all(|it| jumps::target(it) == target).then_some(jump)
    }

    pub(super) fn returned(&self) -> Returned {
        let values: Vec<_> = self.returned_values().map(Node::bare).collect();
        let Some(first) = values.first() else { return Returned::Nothing };
        let is_fixed = |it: crate::typescript::Symbol<'p>| {
            it.is_top_level() && !it.is_reassigned() && !self.holds(it.place().range)
        };
        let is_constant = first.is_literal() || first.is_this() || first.symbol().is_some_and(is_fixed);
        if values.len() < self.jumps_of(Jump::Return).count() {
            Returned::Anything
        } else if is_constant
            && values.iter().all(|it| it.is_same_code(*first) && it.symbol() == first.symbol())
        {
            Returned::Constant
        } else if values.iter().all(|it| is_plainly_present(*it)) {
            Returned::NeverNull
        } else {
            Returned::Anything
        }
    }
}

/// Whether the syntax shows that a value is neither `undefined` nor a promise. Types can be wrong about that.
pub(super) fn is_plainly_present(value: Node<'_>) -> bool {
    let value = value.unwrapped();
    match value.kind() {
        AstKind::ConditionalExpression(_) => value.children().skip(1).all(is_plainly_present),
        AstKind::UnaryExpression(it) => !it.operator.is_void(),
        AstKind::ObjectExpression(_) => {
            value.children().all(|it| it.member_name().is_none_or(|it| it.0 != "then"))
        }
        AstKind::BinaryExpression(_)
        | AstKind::TemplateLiteral(_)
        | AstKind::ArrayExpression(_)
        | AstKind::JSXElement(_) => true,
        kind => kind.is_literal() || value.is_function(),
    }
}

fn without_semicolon(statement: Node<'_>) -> TextRange {
    let range = extent(statement);
    if statement.module.text(range).ends_with(';') { range.sub_end(1.into()) } else { range }
}

fn without_comments(module: &Module, mut range: TextRange) -> TextRange {
    let comments = module.comments().iter().map(|it| it.span.range());
    for comment in comments.clone() {
        if comment.start() == range.start() && comment.end() <= range.end() {
            range = module.source.trimmed(TextRange::new(comment.end(), range.end()));
        }
    }
    for comment in comments.rev() {
        if comment.end() == range.end() && comment.start() >= range.start() {
            range = module.source.trimmed(TextRange::new(range.start(), comment.start()));
        }
    }
    range
}

/// `own` with the comments in `selected`, and with a directive just above it.
fn with_comments(module: &Module, own: TextRange, selected: TextRange) -> TextRange {
    let directive = room::suppression_above(module, own.start());
    let comments =
        module.comments().iter().map(|it| it.span.range()).filter(|it| selected.contains_range(*it));
    let is_apart = |at: TextSize| !module.source.opens_line(at);
    comments.chain(directive.filter(|it| !is_apart(it.start()))).fold(own, TextRange::cover)
}
