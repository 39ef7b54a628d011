//! Evaluates part of a statement ahead of it, together with the earlier operands that it must not overtake.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr, StringFlags};

use super::naming::{self, Names};
use super::{Context, substitute, unindented};
use crate::python::Module;
use crate::python::effects::{Earlier, Effects, Footprint, Handlers, LeadUp};
use crate::python::syntax::{layout, precedence};
use crate::report::Refusal;
use crate::text::{Ranged, Snippet, TextRange};

/// The place before a statement.
pub(crate) struct Hoist<'p> {
    module: &'p Module,
    pub(crate) statement: TextRange,
    /// In the order of evaluation.
    overtaken: Vec<Overtaken<'p>>,
}

enum Overtaken<'p> {
    Operand(&'p Expr),
    /// A field of an f-string with these flags: it is formatted before the next one is evaluated.
    Field(&'p ast::InterpolatedElement, ast::FStringFlags),
}

impl<'p> Hoist<'p> {
    /// For code that does `moved` in the place of the expression at `range`. Guards are left to the caller.
    /// The error is an earlier step of the statement that must go first, and that no variable can stand for.
    pub(crate) fn plan(
        effects: &Effects<'_, 'p>,
        module: &'p Module,
        range: TextRange,
        moved: &Footprint<'p>,
    ) -> Result<Self, TextRange> {
        let path = module.tree().path_to_expression(range);
        let statement = path.iter().rfind(|node| node.is_statement()).ok_or(range)?.range();
        let (handlers, mut moved) = (Handlers::around(module, range), moved.clone());
        let mut overtaken = Vec::new();
        // Backwards, since an operand that goes along must not overtake those before it either.
        for earlier in LeadUp::in_statement(&path).earlier.into_iter().rev() {
            let clashes = |code: &Footprint<'p>| effects.hazard(&moved, code, handlers).is_some();
            let footprint = effects.of_earlier(module, earlier);
            if !clashes(&footprint) {
                continue;
            }
            let operand = match earlier {
                // If the lookup itself may wait, the receiver alone gets a variable, and the call stays a method call.
                Earlier::Callee(Expr::Attribute(method)) if !clashes(&effects.of_lookup(module, method)) => {
                    Overtaken::Operand(&method.value)
                }
                Earlier::Operand(operand) | Earlier::Callee(operand) if is_value(operand) => {
                    Overtaken::Operand(operand)
                }
                Earlier::Ran(AnyNodeRef::InterpolatedElement(field)) if field.debug_text.is_none() => {
                    let string = module
                        .tree()
                        .path_to(field.range)
                        .into_iter()
                        .rev()
                        .nth(1)
                        .and_then(|it| it.f_string());
                    Overtaken::Field(field, string.ok_or(field.range)?.flags)
                }
                _ => return Err(earlier.range()),
            };
            moved.add(&footprint);
            overtaken.insert(0, operand);
        }
        Ok(Self { module, statement, overtaken })
    }

    /// Writes `statements`, which are at the left margin.
    pub(crate) fn write(
        self,
        cx: &mut Context<'_>,
        names: &mut Names<'_>,
        statements: Vec<Snippet>,
    ) -> Result<(), Refusal> {
        let (module, source) = (self.module, &self.module.source);
        let mut lines = Vec::new();
        for overtaken in self.overtaken {
            match overtaken {
                Overtaken::Operand(operand) => {
                    let name = names.fresh(&naming::describing(operand));
                    lines.push(assignment(module, name.as_str(), copy_value(module, operand.range())));
                    substitute(cx, module, operand.range(), name.into())?;
                }
                Overtaken::Field(field, flags) => {
                    let (name, quote) =
                        (names.fresh(&naming::describing(&field.expression)), flags.quote_str());
                    lines.push(
                        Snippet::from(format!("{name} = f{quote}")).then(module.copy(field)).then(quote),
                    );
                    cx.draft.change.replace(source, field.range, format!("{{{name}}}"));
                }
            }
        }
        let margin = source.indentation(self.statement.start());
        let lines = Snippet::join(lines.into_iter().chain(statements), "\n").reindented("", margin);
        let is_decorated = module.text(self.statement).starts_with('@');
        let is_set_apart = is_decorated && lines.is_multiline();
        let gap = if is_set_apart { layout::blank_lines_between_definitions(margin) } else { 0 };
        let at = source.line_start(self.statement.start());
        cx.draft.change.insert(source, at, Snippet::from(margin).then(lines).then("\n".repeat(gap + 1)));
        Ok(())
    }
}

/// The expression at `range` at the left margin, with parentheses if it relied on those around it.
pub(crate) fn copy_value(module: &Module, range: TextRange) -> Snippet {
    let code = module.copy(range);
    if !precedence::breaks_line(&code) {
        return unindented(module, range, code);
    }
    let source = &module.source;
    let later_lines = source.line_of(range.start()) + 1..=source.line_of(range.end());
    let margins = later_lines
        .filter_map(|line| source.line_range(line))
        .filter(|line| !source[*line].trim().is_empty());
    let margin = margins.map(|line| source.indentation(line.start())).min_by_key(|margin| margin.len());
    let unit = layout::indent_unit(module);
    Snippet::from(format!("(\n{unit}")).then(code.reindented(margin.unwrap_or_default(), unit)).then("\n)")
}

pub(crate) fn assignment(module: &Module, target: impl Into<Snippet>, value: Snippet) -> Snippet {
    let value = if precedence::breaks_line(&value) {
        let unit = layout::indent_unit(module);
        Snippet::from(format!("(\n{unit}")).then(value.reindented("", unit)).then("\n)")
    } else {
        precedence::as_value(value)
    };
    target.into().then(" = ").then(value)
}

/// Whether it can be assigned to a variable: `a:b` and `*a` are only parts of an expression.
pub(crate) fn is_value(expression: &Expr) -> bool {
    match expression {
        Expr::Slice(_) | Expr::Starred(_) => false,
        // In `grid[*point]`, the tuple has no comma.
        Expr::Tuple(tuple) => tuple.iter().all(|it| !it.is_slice_expr() && it.range() != tuple.range),
        _ => true,
    }
}

/// Whether it is assigned to or deleted.
pub(crate) fn is_target(expression: &Expr) -> bool {
    match expression {
        Expr::Name(ast::ExprName { ctx, .. })
        | Expr::Attribute(ast::ExprAttribute { ctx, .. })
        | Expr::Subscript(ast::ExprSubscript { ctx, .. })
        | Expr::List(ast::ExprList { ctx, .. })
        | Expr::Tuple(ast::ExprTuple { ctx, .. }) => !ctx.is_load(),
        _ => false,
    }
}

/// The innermost statement on `path`.
pub(crate) fn statement_of<'a>(path: &[AnyNodeRef<'a>]) -> Option<AnyNodeRef<'a>> {
    path.iter().rfind(|node| node.is_statement()).copied()
}
