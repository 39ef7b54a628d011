//! How a file says what type something has: in its code, or in JSDoc comments.

use oxc_ast::AstKind;

use super::{Mover, Patch, refusal};
use crate::report::{Code, Refusal};
use crate::text::{Snippet, TextRange, TextSize};
use crate::typescript::Module;
use crate::typescript::syntax::precedence::{Level, Phrase};
use crate::typescript::syntax::{Binder, Node, Spanned};

/// What JavaScript has for the `!` of a variable that is assigned where the compiler does not look.
const ASSIGNED_LATER: &str = " = /** @type {any} */ (undefined)";

impl<'p> Mover<'_, 'p> {
    /// Whether the compiler checks the file's types.
    pub(crate) fn is_checked(&self, module: &Module) -> bool {
        let code = module.ast().body.first().map(Spanned::start);
        let comments =
            module.comments().iter().take_while(|comment| code.is_none_or(|code| comment.span.end() <= code));
        let says = |mark| {
            comments
                .clone()
                .any(|it| module.text(it.span).split_whitespace().any(|it| it.trim_matches('/') == mark))
        };
        !module.is_javascript()
            || !says("@ts-nocheck") && (says("@ts-check") || self.program.config(module).is_on("checkJs"))
    }

    /// Writes out the types that the parameters of `function` would lose at `at`: those from a comment that stays
    /// behind, and those from a default, since a literal that is called takes them from its arguments.
    pub(crate) fn annotate_parameters(
        &self,
        copy: &mut Patch<'p>,
        function: Node<'p>,
        at: Node<'p>,
    ) -> Result<(), Refusal> {
        let Some(callable) = function.callable().filter(|_| self.is_checked(at.module)) else {
            return Ok(());
        };
        for parameter in callable.binders() {
            let stays_behind = parameter.written_type().is_some_and(|written| !function.holds(written));
            let is_inferred = parameter.written_type().is_none() && parameter.value.is_some();
            if stays_behind || is_inferred && at.called().is_some() {
                let declared = parameter
                    .variable()
                    .map_or_else(|| self.types.declared(parameter.node), |it| self.types.of_symbol(it));
                let ty = self.spell(declared, at).ok_or_else(|| {
                    let problem =
                        "has a type that cannot be spelled at its new place; keep the code where it is";
                    refusal(Code::NotApplicable, parameter.pattern, problem)
                })?;
                annotate(copy, &parameter, ty, at.module);
            }
        }
        Ok(())
    }
}

/// `phrase as to`, for `module`.
pub(crate) fn cast(phrase: Phrase, to: impl Into<Snippet>, module: &Module) -> Phrase {
    if module.is_javascript() {
        Phrase::new(type_tag(to.into()).then(" ").then(phrase.code.parenthesized()), Level::Primary)
    } else {
        phrase.cast(to)
    }
}

/// `const name: annotation`, for `module`.
pub(crate) fn declaration(
    keyword: &str,
    name: impl Into<Snippet>,
    annotation: Option<impl Into<Snippet>>,
    module: &Module,
) -> Snippet {
    let plain = Snippet::from(format!("{keyword} ")).then(name);
    match annotation {
        Some(it) if module.is_javascript() => type_tag(it.into()).then("\n").then(plain),
        Some(it) => plain.then(": ").then(it),
        None => plain,
    }
}

/// `let name!: annotation`.
pub(crate) fn definite_declaration(name: &str, annotation: String, module: &Module) -> Snippet {
    let mark = if module.is_javascript() { ASSIGNED_LATER } else { "!" };
    declaration("let", format!("{name}{mark}"), Some(annotation), module)
}

/// `name: annotation`, in a list of parameters.
pub(crate) fn parameter(name: String, annotation: Option<Snippet>, module: &Module) -> Snippet {
    match annotation {
        Some(it) if module.is_javascript() => type_tag(it).then(" ").then(name),
        Some(it) => Snippet::from(name).then(": ").then(it),
        None => name.into(),
    }
}

/// Gives a type to a variable or a parameter that is to stand in `module`.
pub(crate) fn annotate<'p>(patch: &mut Patch<'p>, binder: &Binder<'p>, ty: Snippet, module: &Module) {
    let pattern = binder.pattern;
    if !module.is_javascript() {
        return patch.write_text(TextRange::empty(pattern.end()), Snippet::from(": ").then(ty));
    }
    let typed = type_tag(ty).then(" ").then(patch.code(binder.node));
    let is_bare = binder.is_parameter() && binder.node.parent().range() == binder.node.range();
    patch.write_text(binder.node, if is_bare { typed.parenthesized() } else { typed });
}

/// Tells the compiler that a variable without a value is assigned before it is read.
pub(crate) fn mark_assigned<'p>(patch: &mut Patch<'p>, binder: &Binder<'p>) -> Result<(), Refusal> {
    let end = TextRange::empty(binder.pattern.end());
    match patch.module.is_javascript() {
        true if binder.is_var() => {
            let problem = "would be assigned out of the compiler's sight; declare it with `let` first";
            return Err(refusal(Code::NotApplicable, binder.pattern, problem));
        }
        true => patch.write_text(end, ASSIGNED_LATER),
        false => patch.write_text(end, "!"),
    }
    Ok(())
}

/// A comment with these tags, on lines of its own.
pub(crate) fn documentation(tags: &[String]) -> String {
    match tags {
        [] => String::new(),
        [only] => format!("/** {only} */\n"),
        _ => format!("/**\n * {}\n */\n", tags.join("\n * ")),
    }
}

/// Where an expression starts, with the comment of a cast that it starts with.
pub(super) fn start_with_cast(expression: Node<'_>) -> TextSize {
    let is_cast = |it: &Node<'_>| {
        matches!(it.kind(), AstKind::ParenthesizedExpression(_))
            && it.operand().is_some_and(Node::is_jsdoc_cast)
    };
    let mut leading = expression.descendants().take_while(|inner| inner.start() == expression.start());
    let has_cast = expression.module.scopes.has_jsdoc && leading.any(|it| is_cast(&it));
    let comments =
        expression.module.comments().iter().map(|comment| comment.span.range()).filter(|_| has_cast);
    comments
        .take_while(|comment| comment.end() <= expression.start())
        .last()
        .map_or(expression.start(), |it| it.start())
}

fn type_tag(ty: Snippet) -> Snippet {
    Snippet::from("/** @type {").then(ty).then("} */")
}
