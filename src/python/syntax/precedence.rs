//! Puts an expression in the place of another, with parentheses only where they are needed.

use ruff_python_ast::token::{TokenKind, parenthesized_range};
use ruff_python_ast::visitor::source_order::{self, SourceOrderVisitor};
use ruff_python_ast::{
    self as ast, AnyNodeRef, AnyStringFlags, CmpOp, Expr, Number, OperatorPrecedence as Level, PythonVersion,
    StringFlags, UnaryOp,
};
use ruff_python_parser::parse_expression;

use crate::python::Module;
use crate::report::{Code, Refusal};
use crate::text::{Ranged, Snippet, TextLen, TextRange, TextSize};

/// The edit that puts the expression `code` in the place of the one at `range`. It may cover more than
/// `range`: parentheses that are no longer needed, or the field of an f-string that becomes plain text.
/// Refused if an f-string around the place cannot hold the code in Python `version`, or prints it.
pub(crate) fn fit(
    module: &Module,
    range: TextRange,
    code: Snippet,
    version: PythonVersion,
) -> Result<(TextRange, Snippet), Refusal> {
    let path = module.tree().path_to(range);
    let depth = path.iter().rposition(|node| node.is_expression() && node.range() == range);
    let path = &path[..depth.map_or(path.len(), |depth| depth + 1)];
    let is_in_field =
        path.iter().any(|node| node.as_f_string().is_some_and(|it| !it.flags.is_triple_quoted()));
    let code = if is_in_field && version < PythonVersion::PY312 { on_one_line(code) } else { code };
    let (Some(shape), [.., parent, _]) = (Shape::of(&code), path) else {
        return Ok((range, code.parenthesized()));
    };
    if let Some(edit) = as_plain_text(path, &shape) {
        return Ok(edit);
    }
    let code = for_fields(module, path, code, &shape, version)?;
    let outer = with_parentheses(module, range);
    let is_sole_argument = matches!(parent, AnyNodeRef::Arguments(it) if it.len() == 1);
    if is_sole_argument
        && outer == range
        && shape.may_be_arguments()
        && module.source[parent.range()].len() == module.source[range].len() + 2
    {
        return Ok((parent.range(), code));
    }
    let is_needed = !shape.fits(path, is_sole_argument)
        || shape.breaks_line && !is_in_brackets(module, outer.start())
        || shape.is_bare_generator() && !is_sole_argument
        || shape.text.starts_with("({") && [range, outer].into_iter().any(|start| opens_field(path, start));
    let is_spread = module.source[outer].contains(['\n', '\r']) && outer != range;
    let has_comment = module
        .tree()
        .tokens()
        .in_range(outer)
        .iter()
        .any(|it| it.kind() == TokenKind::Comment && !range.contains_range(it.range()));
    let (range, code) = match (is_needed, outer != range) {
        // The parentheses of a generator that is a call's only argument are the call's.
        (true, false) => (range, code.parenthesized()),
        (true, true) => (range, code),
        (false, _) if has_comment || is_spread && !shape.is_word() => (range, code),
        (false, _) => (outer, code),
    };
    Ok((range, spaced(module, range, code)))
}

/// `code` as the value of an assignment or a `return`, written at the left margin.
pub(crate) fn as_value(code: Snippet) -> Snippet {
    let needs_parentheses = Shape::of(&code)
        .is_none_or(|it| it.breaks_line || it.is_bare_generator() || it.level() == Level::Assign);
    if needs_parentheses { code.parenthesized() } else { code }
}

/// `code` inside brackets, as an operand of an operator that binds as tightly as `level`.
pub(crate) fn as_operand(code: Snippet, level: Level) -> Snippet {
    let fits = Shape::of(&code).is_some_and(|it| it.level() >= level && !it.is_bare_generator());
    if fits { code } else { code.parenthesized() }
}

/// Whether a line end in `code` has no brackets of the code itself around it.
pub(crate) fn breaks_line(code: &Snippet) -> bool {
    Shape::of(code).is_some_and(|shape| shape.breaks_line)
}

/// The condition that holds when `code` does not. Only comparisons that have an exact opposite are turned.
pub(crate) fn negated(code: Snippet) -> Snippet {
    let Some(shape) = Shape::of(&code) else { return Snippet::from("not ").then(code.parenthesized()) };
    let part = |start: TextSize, end: TextSize| code.slice(TextRange::new(start, end) - Shape::OPENING);
    let end = shape.text.text_len() - Shape::OPENING;
    let turned = match &shape.expression {
        _ if shape.is_enclosed || shape.breaks_line => None,
        Expr::UnaryOp(it) if it.op == UnaryOp::Not => {
            let rest = shape.text[TextRange::new(it.start() + "not".text_len(), end)].trim_start();
            Some(part(end - rest.text_len(), end))
        }
        Expr::Compare(it) if let ([operator], [right]) = (&*it.ops, &*it.comparators) => {
            let gap = TextRange::new(it.left.end(), right.start());
            let is_exact = !matches!(operator, CmpOp::Lt | CmpOp::LtE | CmpOp::Gt | CmpOp::GtE);
            (is_exact && shape.text[gap].trim() == operator.as_str()).then(|| {
                part(it.start(), gap.start())
                    .then(format!(" {} ", operator.negate()))
                    .then(part(gap.end(), end))
            })
        }
        _ => None,
    };
    turned.unwrap_or_else(|| {
        let fits = shape.level() >= Level::Not && !shape.breaks_line;
        Snippet::from("not ").then(if fits { code } else { code.parenthesized() })
    })
}

/// The expression at `range` with the parentheses that only group it.
pub(crate) fn with_parentheses(module: &Module, range: TextRange) -> TextRange {
    let path = module.tree().path_to(range);
    let depth = path.iter().rposition(|node| node.is_expression() && node.range() == range);
    let grouped = depth.and_then(|depth| {
        parenthesized_range(
            path[depth].as_expr_ref()?,
            *path.get(depth.checked_sub(1)?)?,
            module.tree().tokens(),
        )
    });
    grouped.unwrap_or(range)
}

/// The expression that `range` covers, with or without parentheses around it.
pub(crate) fn expression_at(module: &Module, range: TextRange) -> Option<&Expr> {
    struct Finder<'a>(TextRange, Option<&'a Expr>);

    impl<'a> SourceOrderVisitor<'a> for Finder<'a> {
        fn visit_expr(&mut self, expression: &'a Expr) {
            if self.0.contains_range(expression.range()) {
                self.1 = self.1.or(Some(expression));
            } else {
                source_order::walk_expr(self, expression);
            }
        }
    }

    let mut finder = Finder(range, None);
    module
        .tree()
        .path_to(range)
        .into_iter()
        .rfind(|node| node.is_statement())?
        .visit_source_order(&mut finder);
    finder.1.filter(|it| {
        let opened = module.source[TextRange::new(range.start(), it.start())].matches('(').count();
        let closed = module.source[TextRange::new(it.end(), range.end())].matches(')').count();
        // A generator that is a call's only argument has the call's parentheses.
        let is_argument = it.as_generator_expr().is_some_and(|it| !it.parenthesized)
            && opened == 1
            && module.source[range].starts_with('(')
            && module.source[range].ends_with(')');
        opened == closed && (is_argument || with_parentheses(module, it.range()).contains_range(range))
    })
}

/// What the text of an expression is at its top.
struct Shape {
    /// In parentheses, so that any expression parses.
    text: String,
    expression: Expr,
    /// It has parentheses of its own around it.
    is_enclosed: bool,
    breaks_line: bool,
    has_comment: bool,
    strings: Vec<(TextRange, AnyStringFlags)>,
}

impl Shape {
    const OPENING: TextSize = TextSize::new(1);

    fn of(code: &Snippet) -> Option<Self> {
        let text = format!("({code})");
        let parsed = parse_expression(&text).ok()?;
        let (mut depth, mut breaks_line, mut closings) = (0, false, 0);
        let mut strings = Vec::new();
        for token in parsed.tokens().iter() {
            match token.kind() {
                TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => depth += 1,
                TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => {
                    depth -= 1;
                    closings += usize::from(depth == 1);
                }
                TokenKind::NonLogicalNewline => breaks_line |= depth == 1,
                TokenKind::String
                | TokenKind::FStringStart
                | TokenKind::FStringMiddle
                | TokenKind::FStringEnd => {
                    strings.push((token.range(), token.unwrap_string_flags()));
                }
                _ => {}
            }
        }
        let has_comment = parsed.tokens().iter().any(|token| token.kind() == TokenKind::Comment);
        let is_enclosed = closings == 1 && text.starts_with("((") && text.ends_with("))");
        Some(Self { expression: parsed.into_expr(), text, is_enclosed, breaks_line, has_comment, strings })
    }

    /// A bare tuple is below every operator.
    fn level(&self) -> Level {
        match &self.expression {
            _ if self.is_enclosed => Level::Atomic,
            Expr::Tuple(_) => Level::None,
            other => Level::from_expr(other),
        }
    }

    fn is_bare_generator(&self) -> bool {
        self.expression.is_generator_expr() && !self.is_enclosed
    }

    /// Whether its parentheses only hold its lines together, as those of a call would.
    fn may_be_arguments(&self) -> bool {
        self.is_enclosed
            && self.text.contains('\n')
            && !matches!(self.expression, Expr::Tuple(_) | Expr::Yield(_) | Expr::YieldFrom(_))
    }

    fn is_word(&self) -> bool {
        self.expression.is_name_expr()
    }

    /// Whether it can stand without parentheses at the end of `path`.
    fn fits(&self, path: &[AnyNodeRef<'_>], is_sole_argument: bool) -> bool {
        let [outer @ .., parent, place] = path else { return false };
        let is = |other: &Expr| other.range() == place.range();
        let level = self.level();
        let least = match parent {
            AnyNodeRef::ExprBinOp(it) => {
                let own = Level::from(it.op);
                return match (own == Level::Exponent, is(&it.left)) {
                    (true, true) | (false, false) => level > own,
                    (true, false) => level >= Level::PosNegBitNot,
                    (false, true) => level >= own,
                };
            }
            AnyNodeRef::ExprAttribute(_) if self.is_decimal_integer() => return false,
            AnyNodeRef::ExprSubscript(it) if is(&it.slice) => {
                let is_plain_tuple =
                    matches!(&self.expression, Expr::Tuple(it) if !it.iter().any(Expr::is_starred_expr));
                return is_plain_tuple || level >= Level::Lambda;
            }
            AnyNodeRef::ExprAttribute(_)
            | AnyNodeRef::ExprSubscript(_)
            | AnyNodeRef::ExprCall(_)
            | AnyNodeRef::ExprAwait(_) => Level::CallAttribute,
            AnyNodeRef::ExprUnaryOp(it) => Level::from(it.op),
            AnyNodeRef::ExprBoolOp(it) => Level::from(it.op),
            AnyNodeRef::ExprCompare(_) => Level::BitOr,
            AnyNodeRef::ExprStarred(_) if outer.last().is_some_and(|it| it.is_arguments()) => Level::Or,
            AnyNodeRef::ExprStarred(_) => Level::BitOr,
            AnyNodeRef::ExprDict(it) if it.iter().any(|it| it.key.is_none() && is(&it.value)) => Level::BitOr,
            AnyNodeRef::ExprIf(it) if is(&it.orelse) => Level::Lambda,
            AnyNodeRef::ExprIf(_) | AnyNodeRef::Comprehension(_) => Level::Or,
            AnyNodeRef::ExprSlice(_) => Level::IfElse,
            // A colon would be read as part of the field.
            AnyNodeRef::InterpolatedElement(_) if self.has_bare_lambda() => {
                return false;
            }
            AnyNodeRef::InterpolatedElement(_) => Level::IfElse,
            AnyNodeRef::Decorator(_)
                if !ast::helpers::is_dotted_name(ast::helpers::map_callable(&self.expression)) =>
            {
                return false;
            }
            AnyNodeRef::StmtAssign(_) | AnyNodeRef::StmtAugAssign(_) | AnyNodeRef::StmtExpr(_) => {
                return level != Level::Assign;
            }
            AnyNodeRef::StmtReturn(_) => return level == Level::None || level >= Level::Lambda,
            AnyNodeRef::StmtIf(_) | AnyNodeRef::ElifElseClause(_) | AnyNodeRef::StmtWhile(_) => Level::Assign,
            AnyNodeRef::Arguments(_) if is_sole_argument => Level::Assign,
            _ => Level::Lambda,
        };
        level >= least
    }

    fn is_decimal_integer(&self) -> bool {
        matches!(&self.expression, Expr::NumberLiteral(it) if matches!(it.value, Number::Int(_)))
            && !self.is_enclosed
    }

    fn has_bare_lambda(&self) -> bool {
        let mut last = &self.expression;
        while let Expr::If(choice) = last {
            last = &choice.orelse;
        }
        last.is_lambda_expr() && !self.is_enclosed
    }
}

/// `f"{name}!"` with `"Ann"` for `name` is `f"Ann!"`.
fn as_plain_text(path: &[AnyNodeRef<'_>], shape: &Shape) -> Option<(TextRange, Snippet)> {
    let [.., AnyNodeRef::FString(_), AnyNodeRef::InterpolatedElement(field), _] = path else { return None };
    let is_bare = field.debug_text.is_none() && field.conversion.is_none() && field.format_spec.is_none();
    let text = shape.expression.as_string_literal_expr()?.value.to_str();
    let is_plain = text.chars().all(|it| (it == ' ' || it.is_ascii_graphic()) && !"{}\\\"'".contains(it));
    (is_bare && is_plain).then(|| (field.range, text.into()))
}

/// Without the line ends between its tokens, and the comments before those.
fn on_one_line(code: Snippet) -> Snippet {
    let text = format!("({code})");
    let Some(parsed) = parse_expression(&text).ok().filter(|_| code.is_multiline()) else { return code };
    let inside = TextRange::new(Shape::OPENING, text.text_len() - Shape::OPENING);
    let joints = super::layout::joints(parsed.tokens().in_range(inside), &text);
    Snippet::spliced(inside, joints, |range| code.slice(range - Shape::OPENING))
}

/// `code` with quotes that the f-strings around the end of `path` allow.
fn for_fields(
    module: &Module,
    path: &[AnyNodeRef<'_>],
    code: Snippet,
    shape: &Shape,
    version: PythonVersion,
) -> Result<Snippet, Refusal> {
    let mut fields = path.iter().filter_map(|node| node.as_interpolated_element());
    if let Some(field) = fields.find(|field| field.debug_text.is_some()) {
        let message =
            "this f-string prints the text of the expression, which would change; write its label out first";
        return Err(Refusal::new(Code::NameIsBehavior, message).at(module.place(field)));
    }
    let strings: Vec<_> = path.iter().filter_map(|node| node.as_f_string()).collect();
    let Some(innermost) = strings.last() else { return Ok(code) };
    let clashes = |code: &Snippet| strings.iter().any(|it| code.to_string().contains(it.flags.quote_str()));
    let swapped = || {
        let is_plain = |(range, flags): &(TextRange, AnyStringFlags)| {
            let quotes = shape.text[*range].matches(['"', '\'']).count();
            !flags.is_triple_quoted()
                && quotes <= 2
                && (quotes == 0 || shape.text[*range].ends_with(flags.quote_str()))
        };
        let quote = innermost.flags.quote_style();
        shape
            .strings
            .iter()
            .all(is_plain)
            .then(|| code.clone().replaced(quote.as_str(), quote.opposite().as_str()))
    };
    let requoted = if clashes(&code) {
        swapped().filter(|it| !clashes(it) && Shape::of(it).is_some())
    } else {
        Some(code.clone())
    };
    let is_awkward = shape.has_comment
        || shape.text.contains('\\')
        || code.is_multiline() && !strings.iter().all(|it| it.flags.is_triple_quoted());
    match requoted {
        Some(requoted) if !is_awkward => Ok(requoted),
        _ if version >= PythonVersion::PY312 => Ok(code),
        _ => {
            let message = format!(
                "before Python 3.12 an f-string cannot hold `{}`, for its quotes, backslashes or line ends, and \
                 this project supports {version}; keep it in a variable",
                shape.text[1..shape.text.len() - 1].lines().next().unwrap_or_default()
            );
            Err(Refusal::new(Code::LanguageVersion, message).at(module.place(innermost)))
        }
    }
}

/// Whether a brace at the start of `range` would join that of an f-string's field.
fn opens_field(path: &[AnyNodeRef<'_>], range: TextRange) -> bool {
    path.iter()
        .any(|it| it.as_interpolated_element().is_some_and(|it| it.expression.start() == range.start()))
}

fn is_in_brackets(module: &Module, at: TextSize) -> bool {
    let tokens = module.tree().tokens().split_at(at).0.iter().rev();
    let depth: i32 = tokens
        .take_while(|token| token.kind() != TokenKind::Newline)
        .map(|token| match token.kind() {
            TokenKind::Lpar | TokenKind::Lsqb | TokenKind::Lbrace => 1,
            TokenKind::Rpar | TokenKind::Rsqb | TokenKind::Rbrace => -1,
            _ => 0,
        })
        .sum();
    depth > 0
}

/// Keeps `code` apart from a keyword that touched the old text, as in `return(a)` or `[1]if a else b`.
fn spaced(module: &Module, range: TextRange, code: Snippet) -> Snippet {
    let text = module.source.text();
    let gap = |touches: bool| if touches { " " } else { "" };
    let before = gap(text[..range.start().to_usize()].ends_with(crate::text::is_word_char));
    let after = gap(text[range.end().to_usize()..].starts_with(crate::text::is_word_char));
    Snippet::from(before).then(code).then(after)
}
