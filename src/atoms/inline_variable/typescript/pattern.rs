//! Gives one name of `const { a, b } = x` a declaration of its own. The step then runs again.

use crate::atoms::typescript::Context;
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::{extent, refusal};
use crate::text::{Snippet, TextRange};
use crate::typescript::effects::Effects;
use crate::typescript::syntax::precedence::{Level, Phrase};
use crate::typescript::syntax::{Node, Spanned, layout, names};
use crate::typescript::{Symbol, effects};

/// Whether it has.
pub(super) fn split<'p>(cx: &mut Context<'p>, variable: Symbol<'p>) -> Result<bool, Refusal> {
    let (module, Some(binder)) =
        (variable.module, variable.binder().filter(|_| variable.own_binder().is_none()))
    else {
        return Ok(false);
    };
    let Some(name) = binder.pattern.descendants().find(|own| own.symbol() == Some(variable)) else {
        return Ok(false);
    };
    let (declaration, way) = (
        binder.node.parent(),
        name.ancestors().take_while(|outer| *outer != binder.node).collect::<Vec<_>>(),
    );
    let is_plain = |part: &Node<'p>| {
        part.kind().as_binding_property().is_some_and(|own| !own.computed)
            || part.kind().as_object_pattern().is_some_and(|own| own.rest.is_none())
    };
    let is_alone = declaration.children().count() == 1
        && declaration.is_listed()
        && binder.annotation.is_none()
        && variable.import().is_none();
    let Some(value) = binder
        .value
        .filter(|_| is_alone && !binder.is_parameter() && way.iter().all(is_plain))
        .map(Node::bare)
    else {
        return Ok(false);
    };
    let mut read = Phrase::new(module.copy(value), Level::of(value)).at_least(Level::Call);
    for key in way
        .iter()
        .rev()
        .filter_map(|part| part.kind().as_binding_property())
        .map(|property| module.text(property.key.range()))
    {
        read.push(if names::is_identifier(key) { format!(".{key}") } else { format!("[{key}]") });
    }
    let keyword = declaration.text().split(|letter: char| !letter.is_alphabetic()).next().unwrap_or("const");
    let own = Snippet::from(format!("{keyword} "))
        .then(module.copy(name))
        .then(" = ")
        .then(read)
        .then(module.habits().semicolon);
    let (source, change) = (&module.source, &mut cx.draft.change);
    match way
        .iter()
        .find(|part| part.kind().as_binding_property().is_some() && part.parent().children().count() > 1)
    {
        None => {
            let comments = layout::comments_outside(declaration, &[value.range()]).into_iter();
            let margin = format!("\n{}", source.indentation(declaration.start()));
            change.replace(
                source,
                extent(declaration),
                Snippet::join(comments.map(|comment| module.copy(comment)).chain([own]), &margin),
            );
        }
        Some(_)
            if !(value.is_this() || value.dotted_path().is_some())
                || effects::may_short_circuit(value)
                || !Effects::new(&cx.types).of(value).may_be_skipped() =>
        {
            return Err(refusal(
                Code::RepeatedEffect,
                value,
                "would be evaluated again for this one name; give it a variable first",
            ));
        }
        Some(&property) => {
            let all: Vec<_> = property.parent().children().collect();
            let index = all.iter().position(|other| *other == property).unwrap_or_default();
            let whole = all.get(index + 1).map_or_else(
                || TextRange::new(all[index - 1].end(), property.end()),
                |next| TextRange::new(property.start(), next.start()),
            );
            let comments =
                module.comments().iter().map(Spanned::range).filter(|comment| whole.contains_range(*comment));
            let kept = comments.map(|comment| {
                module.copy(comment).then(format!("\n{}", source.indentation(comment.start())))
            });
            change.replace(source, whole, Snippet::join(kept, ""));
            let gap = if source.opens_line(declaration.start()) {
                format!("\n{}", source.indentation(declaration.start()))
            } else {
                "; ".to_owned()
            };
            change.insert(source, extent(declaration).end(), Snippet::from(gap).then(own));
        }
    }
    cx.run_again();
    Ok(true)
}
