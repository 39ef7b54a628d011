//! A read-only field that holds a literal, and so has the literal's own type.

use super::ADVICE;
use crate::atoms::typescript::Context;
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::{Mover, Patches, Users, refusal};
use crate::typescript::effects;
use crate::typescript::references::Subject;
use crate::typescript::syntax::precedence::{Level, Phrase};
use crate::typescript::syntax::{Node, Spanned, layout};

pub(super) fn inline<'p>(
    cx: &mut Context<'p>,
    subject: Subject<'p>,
    stays: bool,
    picked: impl Fn(Users<'p>) -> Result<Users<'p>, Refusal>,
) -> Result<(), Refusal> {
    let (home, field) = (subject.module(), Node::around(subject.module(), subject.range()).parent());
    let is_plain = field.kind().as_property_definition().is_some()
        && field.annotation().is_none()
        && !field.has_decorator()
        && (field.is_readonly() || home.is_javascript());
    let Some(value) = field.initializer().map(Node::bare).filter(|value| is_plain && value.is_literal())
    else {
        let message = format!(
            "`{}` is a member of an object, and no read-only field that holds a literal, so no one value stands for it",
            subject.name()
        );
        return Err(Refusal::new(Code::NotApplicable, message).at(subject.place()));
    };
    let (all, types) = (Users::of_member(cx, field)?, cx.types.clone());
    if let Some(&write) = all.reads.iter().find(|read| read.is_target()) {
        return Err(refusal(Code::NotApplicable, write, format!("gives the field another value; {ADVICE}")));
    }
    let (mover, mut patches) = (Mover::new(&types), Patches::default());
    for read in picked(all)?.reads {
        let is_early =
            field.parent().holds(read) && !read.frame().is_function() && read.start() < field.start();
        if is_early
            || effects::may_short_circuit(read)
            || read.access().is_none_or(|access| !mover.effects.of(access.object).may_be_skipped())
        {
            return Err(refusal(
                Code::RepeatedEffect,
                read,
                format!("cannot simply become the value; {ADVICE}"),
            ));
        }
        patches.at(read).replace(read, Phrase::new(home.copy(value), Level::of(value)));
        patches.forget(read.module, read.range());
    }
    if !stays {
        mover.remove(patches.file(home), &[(field, layout::with_comments(home, field.range()))]);
    }
    patches.finish(mover, &mut cx.draft.change);
    Ok(())
}
