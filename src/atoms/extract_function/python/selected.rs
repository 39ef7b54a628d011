//! What a range selects: whole statements of one block, or one expression.

use ruff_python_ast::token::{Token, TokenKind};
use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Stmt};

use crate::analysis::flow::Jump;
use crate::python::scopes::{Occurrence, ScopeId, ScopeKind, SymbolId};
use crate::python::syntax::{layout, nodes};
use crate::python::{Module, flow};
use crate::report::{Code, Refusal};
use crate::rewrite::python::hoist;
use crate::text::{Ranged, TextRange};

pub(super) struct Selected<'p> {
    pub(super) module: &'p Module,
    pub(super) piece: Piece<'p>,
    /// The code alone.
    pub(super) range: TextRange,
    /// With the comments that go along.
    pub(super) extent: TextRange,
    /// The nodes around it, from the module inwards.
    pub(super) ancestors: Vec<AnyNodeRef<'p>>,
    pub(super) scope: ScopeId,
    /// The body whose flow it is part of.
    pub(super) frame: ScopeId,
}

#[derive(Clone, Copy)]
pub(super) enum Piece<'p> {
    Statements { statements: &'p [Stmt], block: &'p [Stmt] },
    Expression(&'p Expr),
}

impl<'p> Selected<'p> {
    pub(super) fn at(module: &'p Module, asked: TextRange) -> Result<Self, Refusal> {
        let invalid = |message: &str| Refusal::new(Code::InvalidSelection, message).at(module.place(asked));
        let tokens = code_tokens(module, asked);
        let code = span(&tokens).ok_or_else(|| invalid("the selection holds no code"))?;
        let (piece, range) = match statements_at(module, code) {
            Some(found) => {
                without_docstring(module, found).ok_or_else(|| invalid("a docstring cannot be extracted"))?
            }
            None => expression_at(module, &tokens).ok_or_else(|| partial(module, code))?,
        };
        let mut ancestors = module.tree().path_to(range);
        let is_statements = matches!(piece, Piece::Statements { .. });
        ancestors.retain(|node| {
            node.is_module() || node.range() != range || !is_statements && !node.is_expression()
        });
        let scope = module.scopes.scope_at(range);
        let extent = if is_statements { with_selected_comments(module, range, code, asked) } else { range };
        let selected = Self {
            module,
            piece,
            range,
            extent,
            ancestors,
            scope,
            frame: flow::frame(&module.scopes, scope),
        };
        selected.fault().map_or(Ok(selected), |fault| Err(invalid(fault)))
    }

    pub(super) fn expression(&self) -> Option<&'p Expr> {
        match self.piece {
            Piece::Expression(expression) => Some(expression),
            Piece::Statements { .. } => None,
        }
    }

    pub(super) fn roots(&self) -> Vec<AnyNodeRef<'p>> {
        match self.piece {
            Piece::Expression(expression) => vec![expression.into()],
            Piece::Statements { statements, .. } => statements.iter().map(AnyNodeRef::from).collect(),
        }
    }

    pub(super) fn holds(&self, node: impl Ranged) -> bool {
        self.range.contains_range(node.range())
    }

    pub(super) fn uses_of(&self, symbol: SymbolId) -> impl Iterator<Item = &'p Occurrence> {
        self.module.scopes.occurrences_of(symbol).filter(|it| self.holds(it))
    }

    pub(super) fn frame_kind(&self) -> ScopeKind {
        self.module.scopes.scope(self.frame).kind
    }

    /// The innermost function, class or module around it: a scope that has statements.
    pub(super) fn host(&self) -> ScopeId {
        let scopes = &self.module.scopes;
        let has_statements =
            |&it: &ScopeId| matches!(scopes.scope(it).kind, ScopeKind::Function | ScopeKind::Class);
        scopes.ancestors(self.scope).find(has_statements).unwrap_or(ScopeId::MODULE)
    }

    /// The function whose own code it is.
    pub(super) fn function(&self) -> Option<&'p ast::StmtFunctionDef> {
        let range = self.module.scopes.scope(self.frame).range;
        let mut functions = self.ancestors.iter().filter_map(|node| node.as_stmt_function_def().copied());
        functions.find(|function| self.frame != ScopeId::MODULE && function.range == range)
    }

    pub(super) fn outermost_function(&self) -> Option<&'p ast::StmtFunctionDef> {
        self.ancestors.iter().find_map(|node| node.as_stmt_function_def().copied())
    }

    /// The nodes of its own frame that are around it, inside out.
    pub(super) fn enclosing(&self) -> impl Iterator<Item = AnyNodeRef<'p>> {
        let frame = self.module.scopes.scope(self.frame).range;
        let is_module = self.frame == ScopeId::MODULE;
        self.ancestors.iter().rev().copied().take_while(move |node| is_module || node.range() != frame)
    }

    /// The jump that would change nothing if it were written right after the selection.
    pub(super) fn implied_jump(&self) -> Option<Jump> {
        let mut inner = self.range;
        for node in self.ancestors.iter().rev() {
            let ends = |block: &[Stmt]| block.last().is_some_and(|last| last.end() == inner.end());
            let is_last = match node {
                AnyNodeRef::StmtFunctionDef(it) => return ends(&it.body).then_some(Jump::Return),
                AnyNodeRef::StmtFor(ast::StmtFor { body, .. })
                | AnyNodeRef::StmtWhile(ast::StmtWhile { body, .. }) => {
                    return ends(body).then_some(Jump::Continue);
                }
                // A jump skips `else`, and in `finally` it drops the exception.
                AnyNodeRef::StmtTry(it) => {
                    ends(&it.orelse)
                        || ends(&it.body) && it.orelse.is_empty()
                        || it.handlers.iter().any(|handler| handler.end() == inner.end())
                }
                AnyNodeRef::StmtIf(it) => {
                    ends(&it.body) || it.elif_else_clauses.iter().any(|it| ends(&it.body))
                }
                AnyNodeRef::StmtMatch(_) => true,
                _ => nodes::blocks(*node).into_iter().any(ends),
            };
            if !is_last {
                return None;
            }
            inner = node.range();
        }
        None
    }

    /// Why a call cannot stand where the selected expression does.
    fn fault(&self) -> Option<&'static str> {
        let expression = self.expression()?;
        if hoist::is_target(expression) {
            Some("the selection is assigned to or deleted; select a value, or the whole statement")
        } else if !hoist::is_value(expression) || self.module.text(expression) == "super" {
            Some("the selection is no value by itself; select the expression around it, or one inside it")
        } else {
            self.ancestors.iter().find_map(|node| self.forbids_call(*node))
        }
    }

    fn forbids_call(&self, ancestor: AnyNodeRef<'_>) -> Option<&'static str> {
        let annotation = match ancestor {
            AnyNodeRef::InterpolatedElement(it) if it.debug_text.is_some() => {
                return Some(
                    "the f-string prints the text of this expression, which would change; select the whole string",
                );
            }
            _ if ancestor.is_pattern() => {
                return Some("a pattern cannot hold a call; select the subject or a guard");
            }
            AnyNodeRef::Parameter(it) => it.annotation.as_deref().map(Ranged::range),
            AnyNodeRef::StmtFunctionDef(it) => it.returns.as_deref().map(Ranged::range),
            AnyNodeRef::StmtAnnAssign(it) => Some(it.annotation.range()),
            AnyNodeRef::StmtTypeAlias(_) | AnyNodeRef::TypeParams(_) => Some(ancestor.range()),
            _ => None,
        };
        annotation
            .is_some_and(|it| it.contains_range(self.range))
            .then_some("the selection is a type, and a call is not one; select a value")
    }
}

/// The tokens that `range` touches, short of comments, layout and closing separators.
fn code_tokens(module: &Module, range: TextRange) -> Vec<Token> {
    let all = module.tree().tokens();
    let touched = all[all.partition_point(|token| token.end() <= range.start())..].iter();
    let is_layout = |kind: TokenKind| {
        kind.is_trivia() || matches!(kind, TokenKind::Newline | TokenKind::Indent | TokenKind::Dedent)
    };
    let mut tokens: Vec<_> = touched
        .take_while(|it| it.start() < range.end())
        .filter(|it| !is_layout(it.kind()))
        .copied()
        .collect();
    tokens.pop_if(|last| last.kind() == TokenKind::Semi);
    // Half a token selects nothing, but a string is easily selected without its quotes.
    let is_whole = |token: &Token| range.contains_range(token.range()) || token.kind() == TokenKind::String;
    if tokens.iter().all(is_whole) { tokens } else { tokens.into_iter().filter(is_whole).collect() }
}

fn span(tokens: &[Token]) -> Option<TextRange> {
    Some(tokens.first()?.range().cover(tokens.last()?.range()))
}

fn statements_at(module: &Module, code: TextRange) -> Option<(&[Stmt], &[Stmt])> {
    module.tree().path_to(code).into_iter().rev().flat_map(nodes::blocks).find_map(|block| {
        let first = block.iter().position(|it| it.start() == code.start())?;
        let last = block.iter().position(|it| it.end() == code.end())?;
        Some((block.get(first..=last)?, block))
    })
}

/// The host keeps its docstring.
fn without_docstring<'p>(
    module: &'p Module,
    (statements, block): (&'p [Stmt], &'p [Stmt]),
) -> Option<(Piece<'p>, TextRange)> {
    let first = statements.first()?.range();
    let owner = flow::node_of(module, module.scopes.scope_at(first));
    let docstring = nodes::blocks(owner).into_iter().find_map(nodes::docstring);
    let statements = &statements[usize::from(docstring.is_some_and(|it| first.contains_range(it.range)))..];
    Some((
        Piece::Statements { statements, block },
        statements.first()?.range().cover(statements.last()?.range()),
    ))
}

/// The expression that `tokens` spell, perhaps in parentheses or before a comma.
fn expression_at<'p>(module: &'p Module, tokens: &[Token]) -> Option<(Piece<'p>, TextRange)> {
    let range = span(tokens)?;
    let path = module.tree().path_to(range);
    if let Some(index) = path.iter().position(|node| node.range() == range && node.is_expression()) {
        return Some((Piece::Expression(child(path[index.checked_sub(1)?], path[index])?), range));
    }
    match tokens {
        [open, inside @ .., close] if open.kind() == TokenKind::Lpar && close.kind() == TokenKind::Rpar => {
            expression_at(module, inside)
        }
        [before @ .., comma] if comma.kind() == TokenKind::Comma => expression_at(module, before),
        _ => None,
    }
}

/// `wanted` as the expression that it is in `parent`.
fn child<'p>(parent: AnyNodeRef<'p>, wanted: AnyNodeRef<'p>) -> Option<&'p Expr> {
    use ast::visitor::source_order::SourceOrderVisitor;

    struct Finder<'p>(TextRange, Option<&'p Expr>);

    impl<'p> SourceOrderVisitor<'p> for Finder<'p> {
        fn visit_expr(&mut self, expression: &'p Expr) {
            self.1 = self.1.or((expression.range() == self.0).then_some(expression));
        }
    }

    let mut finder = Finder(wanted.range(), None);
    parent.visit_source_order(&mut finder);
    finder.1
}

/// `statements` with the comments above and after them that `asked` takes in.
fn with_selected_comments(
    module: &Module,
    statements: TextRange,
    code: TextRange,
    asked: TextRange,
) -> TextRange {
    let source = &module.source;
    if !layout::has_own_lines(source, statements) {
        return statements;
    }
    let comments =
        module.tree().comments().filter(|comment| asked.intersect(*comment).is_some_and(|it| !it.is_empty()));
    // The interpreter reads these only at the top of the file.
    let comments = comments.filter(|&it| {
        source.line_of(it.start()) > 1 || !source[it].starts_with("#!") && !source[it].contains("coding")
    });
    let follows_docstring =
        |comment: &TextRange| code.start() == statements.start() || comment.start() > code.start();
    let own = comments.filter(|it| {
        it.start() > statements.start() || source.opens_line(it.start()) && follows_docstring(it)
    });
    // One further left than the statements, below them, heads what follows their block.
    let margin = source.indentation(statements.start()).len();
    let is_inside =
        |it: &TextRange| it.start() < statements.end() || source.indentation(it.start()).len() >= margin;
    own.take_while(is_inside).fold(statements, TextRange::cover)
}

fn partial(module: &Module, code: TextRange) -> Refusal {
    let touched = |block: &[Stmt]| {
        let ranges = block.iter().map(Ranged::range).filter(|it| it.intersect(code).is_some());
        ranges.reduce(TextRange::cover).filter(|whole| whole.contains_range(code))
    };
    let whole = module.tree().path_to(code).into_iter().rev().flat_map(nodes::blocks).find_map(touched);
    let line = |at| module.source.line_of(at) + 1;
    let advice = whole.map(|it| format!(", such as lines {} to {}", line(it.start()), line(it.end())));
    let message = format!(
        "the selection cuts through a statement; select one expression, or whole statements of one block{}",
        advice.unwrap_or_default()
    );
    Refusal::new(Code::InvalidSelection, message).at(module.place(code))
}
