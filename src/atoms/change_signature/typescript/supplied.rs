//! The methods and constructors whose arguments a framework supplies.

use super::order::{Order, Slot, parameters};
use crate::atoms::typescript::Context;
use crate::typescript::frameworks::decorators;
use crate::typescript::syntax::Node;

/// A parameter that is filled by its decorator or its type may go, or change its place. For a new one, nothing tells how.
pub(super) fn ask_about<'p>(cx: &mut Context<'p>, function: Node<'p>, order: &Order<'_>) {
    let (program, Some((class, member))) = (cx.program, function.class_and_member()) else { return };
    let is_constructor = function.is_constructor();
    let seen = decorators::on(program, if is_constructor { class } else { member });
    let Some(caller) =
        seen.iter().find(|seen| seen.model().is_some_and(|model| model.invokes || model.supplies))
    else {
        return;
    };
    let is_filled = is_constructor && program.config(function.module).is_on("emitDecoratorMetadata")
        || parameters(function)
            .iter()
            .all(|parameter| decorators::written_on(parameter.node).next().is_some());
    let title = program.package_model(caller.name()).map_or("a framework", |package| &package.title);
    match order.slots.iter().find_map(|slot| if let Slot::New(new) = slot { Some(&new.name) } else { None }) {
        Some(name) => {
            cx.ask(caller.written.place(), format!("{title} calls this, and would have to supply `{name}`"));
        }
        None if !is_filled => {
            cx.ask(caller.written.place(), format!("{title} calls this with the old parameters"));
        }
        None => {}
    }
}
