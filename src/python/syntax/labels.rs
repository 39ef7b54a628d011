//! `f"{old=}"` prints its own source, so an edit inside it has to write the label out: `f"old={new!r}"`.

use ruff_python_ast::{self as ast, AnyNodeRef};

use crate::python::Module;
use crate::report::{Code, Refusal};
use crate::text::{Ranged, Snippet, TextLen, TextRange};

/// The edits that keep what the fields around `edited` print.
pub(crate) fn keep(
    module: &Module,
    edited: impl IntoIterator<Item = TextRange>,
) -> Result<Vec<(TextRange, Snippet)>, Refusal> {
    let text = module.source.text();
    let ends_field = |at: usize| text[at + 1..].trim_start().starts_with(['}', '!', ':']);
    if !memchr::memchr_iter(b'=', text.as_bytes()).any(ends_field) {
        return Ok(Vec::new());
    }
    let (mut done, mut edits) = (Vec::new(), Vec::new());
    for range in edited {
        for field in module.tree().path_to(range).into_iter().filter_map(AnyNodeRef::interpolated_element) {
            let Some(printed) = field.debug_text.as_ref().map(|it| it.as_str()) else { continue };
            let source = TextRange::at(field.start() + '{'.text_len(), printed.text_len());
            if source.contains_range(range) && !done.contains(&source) {
                done.push(source);
                edits.extend(written_out(module, field, source)?);
            }
        }
    }
    Ok(edits)
}

/// `source` is the part of the field that is printed.
fn written_out(
    module: &Module,
    field: &ast::InterpolatedElement,
    source: TextRange,
) -> Result<[(TextRange, Snippet); 2], Refusal> {
    let printed = module.text(source);
    let outer = module.tree().path_to(field.range).into_iter().rfind(|it| it.is_expr_f_string());
    let is_quote = |it: char| outer.is_some_and(|outer| module.text(outer).ends_with(it));
    if printed.contains(|it| is_quote(it) || "\\\n\r#".contains(it)) {
        let message = "this field prints its own source, which cannot be kept as text; write it out first";
        return Err(Refusal::new(Code::NameIsBehavior, message).at(module.place(field)));
    }
    let label = printed.replace('{', "{{").replace('}', "}}");
    let conversion = if field.conversion.is_none() && field.format_spec.is_none() { "!r" } else { "" };
    let expression = printed.trim_end().trim_end_matches('=').trim_end();
    let sign = TextRange::new(source.start() + expression.text_len(), source.end());
    Ok([(TextRange::empty(field.start()), label.into()), (sign, conversion.into())])
}
