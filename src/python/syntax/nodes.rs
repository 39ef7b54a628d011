//! Finding nodes in a tree, and reading the small shapes that every analysis meets.

use ruff_python_ast::visitor::source_order::{SourceOrderVisitor, TraversalSignal, walk_node};
use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Stmt};

use super::Tree;
use crate::analysis::interrupt;
use crate::text::{Ranged, TextRange};

/// Calls `enter` on `node` and, wherever it answers true, on the nodes inside, in source order.
pub(crate) fn walk<'a>(node: impl Into<AnyNodeRef<'a>>, enter: &mut impl FnMut(AnyNodeRef<'a>) -> bool) {
    struct Walker<F>(F);

    impl<'a, F: FnMut(AnyNodeRef<'a>) -> bool> SourceOrderVisitor<'a> for Walker<F> {
        fn enter_node(&mut self, node: AnyNodeRef<'a>) -> TraversalSignal {
            if self.0(node) { TraversalSignal::Traverse } else { TraversalSignal::Skip }
        }
    }

    walk_node(&mut Walker(enter as &mut dyn FnMut(AnyNodeRef<'a>) -> bool), node.into());
}

/// Like [`walk`] over `body`, short of the inside of functions, lambdas and classes.
pub(crate) fn walk_own_code<'a>(body: &'a [Stmt], visit: &mut impl FnMut(AnyNodeRef<'a>)) {
    for statement in body {
        walk(statement, &mut |node| {
            visit(node);
            !matches!(
                node,
                AnyNodeRef::StmtFunctionDef(_) | AnyNodeRef::StmtClassDef(_) | AnyNodeRef::ExprLambda(_)
            )
        });
    }
}

impl Tree {
    /// The nodes from the module down to the expression at `range`, or to whatever else holds it.
    pub(crate) fn path_to_expression(&self, range: TextRange) -> Vec<AnyNodeRef<'_>> {
        let mut path = self.path_to(range);
        if let Some(depth) = path.iter().rposition(|node| node.is_expression() && node.range() == range) {
            path.truncate(depth + 1);
        }
        path
    }

    /// The nodes that hold `range`, from the module inwards. Identifiers that are not expressions, such as
    /// an attribute's name, are left out: the path ends at their owner.
    pub(crate) fn path_to(&self, range: TextRange) -> Vec<AnyNodeRef<'_>> {
        interrupt::check();
        let mut path = Vec::with_capacity(12);
        path.push(self.root());
        let mut holder = first_reaching(self.body(), range);
        // Bisects the bodies of definitions, which may be long. At a statement's edge the walk has to decide.
        while let Some(
            outer @ (Stmt::FunctionDef(ast::StmtFunctionDef { body, .. })
            | Stmt::ClassDef(ast::StmtClassDef { body, .. })),
        ) = holder
            && let Some(inner) = first_reaching(body, range)
                .filter(|inner| !range.is_empty() && inner.range().contains_range(range))
        {
            path.push(outer.into());
            holder = Some(inner);
        }
        if let Some(
            definition @ (Stmt::FunctionDef(ast::StmtFunctionDef { name, .. })
            | Stmt::ClassDef(ast::StmtClassDef { name, .. })),
        ) = holder
            && name.range == range
        {
            // Asked for each time that a name leads to a definition. The walk would pass all of its body.
            path.push(definition.into());
        } else if let Some(statement) = holder {
            walk(statement, &mut |node| {
                let holds = node.range().contains_range(range)
                    && !matches!(node, AnyNodeRef::Identifier(_))
                    && path[1..].last().is_none_or(|outer| outer.range().contains_range(node.range()));
                if holds {
                    path.push(node);
                }
                holds
            });
        }
        path
    }

    /// The block that holds `statement`, and its index there.
    pub(crate) fn block_of(&self, statement: TextRange) -> Option<(&[Stmt], usize)> {
        self.path_to(statement)
            .into_iter()
            .rev()
            .flat_map(blocks)
            .find_map(|block| Some((block, block.iter().position(|sibling| sibling.range() == statement)?)))
    }
}

fn first_reaching(block: &[Stmt], range: TextRange) -> Option<&Stmt> {
    block.get(block.partition_point(|statement| statement.end() < range.end()))
}

/// The blocks that belong to `node` itself: not those of its `elif`, `except` or `case` clauses.
pub(crate) fn blocks(node: AnyNodeRef<'_>) -> Vec<&[Stmt]> {
    match node {
        AnyNodeRef::ModModule(it) => vec![&it.body],
        AnyNodeRef::StmtFunctionDef(it) => vec![&it.body],
        AnyNodeRef::StmtClassDef(it) => vec![&it.body],
        AnyNodeRef::StmtFor(it) => vec![&it.body, &it.orelse],
        AnyNodeRef::StmtWhile(it) => vec![&it.body, &it.orelse],
        AnyNodeRef::StmtIf(it) => vec![&it.body],
        AnyNodeRef::ElifElseClause(it) => vec![&it.body],
        AnyNodeRef::StmtWith(it) => vec![&it.body],
        AnyNodeRef::StmtTry(it) => vec![&it.body, &it.orelse, &it.finalbody],
        AnyNodeRef::ExceptHandlerExceptHandler(it) => vec![&it.body],
        AnyNodeRef::MatchCase(it) => vec![&it.body],
        _ => Vec::new(),
    }
}

/// `b` of `a.b` and of `b`.
pub(crate) fn last_name(expression: &Expr) -> Option<&str> {
    match expression {
        Expr::Name(name) => Some(&name.id),
        Expr::Attribute(attribute) => Some(&attribute.attr),
        _ => None,
    }
}

/// `a.b.c` as text, if the expression is nothing more.
pub(crate) fn dotted_name(expression: &Expr) -> Option<String> {
    match expression {
        Expr::Name(name) => Some(name.id.to_string()),
        Expr::Attribute(attribute) => Some(format!("{}.{}", dotted_name(&attribute.value)?, attribute.attr)),
        _ => None,
    }
}

/// Whether a name or an attribute in `code` is one of `words`.
pub(crate) fn names_any<'a>(code: impl Into<AnyNodeRef<'a>>, words: &[&str]) -> bool {
    contains(code, |node| match node {
        AnyNodeRef::ExprName(name) => words.contains(&name.id.as_str()),
        AnyNodeRef::ExprAttribute(attribute) => words.contains(&attribute.attr.as_str()),
        _ => false,
    })
}

/// Whether a node at or inside `code` passes `test`.
pub(crate) fn contains<'a>(code: impl Into<AnyNodeRef<'a>>, test: impl Fn(AnyNodeRef<'a>) -> bool) -> bool {
    find(code, test).is_some()
}

/// The first node at or inside `code` that passes `test`.
pub(crate) fn find<'a>(
    code: impl Into<AnyNodeRef<'a>>,
    test: impl Fn(AnyNodeRef<'a>) -> bool,
) -> Option<AnyNodeRef<'a>> {
    let mut found = None;
    walk(code, &mut |node| {
        found = found.or(test(node).then_some(node));
        found.is_none()
    });
    found
}

/// Whether it is a call of `name` without arguments, such as `globals()`.
pub(crate) fn is_bare_call(expression: &Expr, name: &str) -> bool {
    expression
        .as_call_expr()
        .is_some_and(|call| call.arguments.is_empty() && last_name(&call.func) == Some(name))
}

/// `a.b` of `@a.b` and of `@a.b(...)`.
pub(crate) fn decorator_callee(decorator: &ast::Decorator) -> &Expr {
    ruff_python_ast::helpers::map_callable(&decorator.expression)
}

/// Whether one of the decorators ends in one of `names`.
pub(crate) fn has_decorator(decorators: &[ast::Decorator], names: &[&str]) -> bool {
    decorators.iter().filter_map(|it| last_name(decorator_callee(it))).any(|name| names.contains(&name))
}

/// The value that the name at the end of `path`, and no other target, is given.
pub(crate) fn assigned_value<'a>(path: &[AnyNodeRef<'a>]) -> Option<&'a Expr> {
    match path {
        [.., AnyNodeRef::StmtAssign(it), _] if it.targets.len() == 1 => Some(&it.value),
        [.., AnyNodeRef::StmtAnnAssign(it), _] => it.value.as_deref(),
        _ => None,
    }
}

pub(crate) fn docstring(body: &[Stmt]) -> Option<&ast::ExprStringLiteral> {
    body.first()?.as_expr_stmt()?.value.as_string_literal_expr()
}

pub(crate) fn is_nonzero_number(expression: &Expr) -> bool {
    expression.as_number_literal_expr().is_some_and(|number| match &number.value {
        ast::Number::Int(value) => *value != ast::Int::ZERO,
        ast::Number::Float(value) | ast::Number::Complex { imag: value, .. } => *value != 0.0,
    })
}

pub(crate) fn string_value(expression: &Expr) -> Option<&str> {
    Some(expression.as_string_literal_expr()?.value.to_str())
}

/// The range between the quotes, if the string is one piece that reads just as it is written.
pub(crate) fn plain_content(string: &ast::ExprStringLiteral) -> Option<TextRange> {
    let part = string.as_single_part_string()?;
    Some(part.content_range()).filter(|range| range.len().to_usize() == part.value.len())
}

pub(crate) fn is_generator(function: &ast::StmtFunctionDef) -> bool {
    let mut yields = false;
    walk_own_code(&function.body, &mut |node| {
        yields |= matches!(node, AnyNodeRef::ExprYield(_) | AnyNodeRef::ExprYieldFrom(_));
    });
    yields
}

/// How a function in a class body is bound when it is looked up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MethodKind {
    Instance,
    Class,
    Static,
}

impl MethodKind {
    pub(crate) fn of(method: &ast::StmtFunctionDef) -> Self {
        if has_decorator(&method.decorator_list, &["staticmethod", "abstractstaticmethod"]) {
            Self::Static
        } else if has_decorator(
            &method.decorator_list,
            &["classmethod", "abstractclassmethod", "classproperty"],
        ) || matches!(method.name.as_str(), "__new__" | "__init_subclass__" | "__class_getitem__")
        {
            Self::Class
        } else {
            Self::Instance
        }
    }
}

/// The parameters that can be passed by position, in order.
pub(crate) fn positional(parameters: &ast::Parameters) -> impl Iterator<Item = &ast::ParameterWithDefault> {
    parameters.posonlyargs.iter().chain(&parameters.args)
}

pub(crate) fn is_overload(function: &ast::StmtFunctionDef) -> bool {
    has_decorator(&function.decorator_list, &["overload"])
}
