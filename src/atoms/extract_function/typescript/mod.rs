//! Extraction in TypeScript: select, find a home, sort the variables, give them types, write.
//!
//! The new function stands at the top level, or in the class if it needs `this`. Where a variable has to stay
//! shared, or a type cannot be spelled, it is a closure just before its call.

mod body;
mod call;
mod hazards;
mod home;
mod interface;
mod narrowing;
mod selected;
mod signature;
mod variables;

use super::relay::Relay;
use crate::analysis::Rebinding;
use crate::analysis::flow::Exit;
use crate::atoms::Offer;
use crate::atoms::typescript::{Context, Cursor, require_intact};
use crate::plan::ExtractFunction;
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::{Mover, Patch, refusal};
use crate::text::TextRange;
use crate::typescript::syntax::Node;
use crate::typescript::syntax::{Spanned, names};
use crate::typescript::{Module, flow, likeness};
use home::Home;
use interface::Interface;
use selected::Selected;
use variables::{Role, Variable};

/// All that is decided before anything is written.
struct Extraction<'a, 't, 'p> {
    mover: &'a Mover<'t, 'p>,
    name: &'a str,
    selected: &'a Selected<'p>,
    home: Home<'p>,
    variables: Vec<Variable<'p>>,
    relay: Relay,
    /// Whether the selection can run past its last statement.
    reaches_end: bool,
    /// Whether the function is written already, for equal code.
    is_repeat: bool,
}

pub(in crate::atoms) fn apply(cx: &mut Context<'_>, step: &ExtractFunction) -> Result<(), Refusal> {
    let ((module, range), name) = (super::selected(cx, step)?, step.function_name.as_str());
    extract(cx, module, range, name, Purpose::Function { duplicates: step.duplicates })
}

#[derive(Clone, Copy, PartialEq)]
pub(in crate::atoms) enum Purpose {
    Function {
        duplicates: bool,
    },
    /// It stands at the top level, or is refused.
    Component,
}

pub(in crate::atoms) fn extract<'p>(
    cx: &mut Context<'p>,
    module: &'p Module,
    range: TextRange,
    name: &str,
    purpose: Purpose,
) -> Result<(), Refusal> {
    let types = cx.types.clone();
    let (mover, mut patch) = (Mover::new(&types), Patch::new(module));
    let selected = movable(&mover, module, range)?;
    let preferred = Home::preferred(&mover, &selected);
    preferred.iter().try_for_each(|it| it.require_free(&mover, &selected, name))?;
    let mut extract = |home| {
        mover.attempt(&mut patch, |patch| Extraction::plan(&mover, &selected, home, name)?.write(patch))
    };
    let (mut carried, interface) = match preferred.map(&mut extract) {
        _ if purpose == Purpose::Component && preferred != Some(Home::Top) => {
            let problem = "needs `this`, or what only its surroundings have; give that a variable first";
            return Err(refusal(Code::NotApplicable, selected.first(), problem));
        }
        Some(done) if purpose == Purpose::Component || done.is_ok() => done?,
        failed => {
            Home::Nested.require_free(&mover, &selected, name)?;
            let done = extract(Home::Nested)?;
            cx.draft.warnings.extend(
                failed.and_then(Result::err).map(|it| format!("`{name}` stays beside its call: {it}")),
            );
            done
        }
    };
    if let Purpose::Function { duplicates } = purpose {
        let mut count = 0;
        for repeat in likeness::repeats(cx.program, selected.container().parent(), &selected.nodes) {
            let replaced = mover.attempt(&mut patch, |patch| {
                let other = movable(&mover, module, repeat.range)?;
                let home = Home::preferred(&mover, &other).filter(|home| interface.is_beside(*home));
                let unlike = || Refusal::new(Code::NotApplicable, "it would need another function");
                home.ok_or_else(unlike)?.require_free(&mover, &other, name)?;
                let extraction = Extraction {
                    is_repeat: true,
                    ..Extraction::plan(&mover, &other, home.ok_or_else(unlike)?, name)?
                };
                let (carried, theirs) = extraction.write(patch)?;
                interface
                    .serves(&theirs, &repeat.pairs, selected.range())
                    .then_some(())
                    .ok_or_else(unlike)?;
                count += 1;
                duplicates.then_some(carried).ok_or_else(unlike)
            });
            carried.extend(replaced.into_iter().flatten());
        }
        super::warn_of_repeats(cx, if duplicates { 0 } else { count });
    }
    cx.draft
        .rebindings
        .extend(carried.into_iter().map(|at| Rebinding::Carried { file: module.path().clone(), at }));
    patch.write(&mut cx.draft.change);
    mover.importer.into_inner().finish(&mut cx.draft.change);
    Ok(())
}

fn movable<'p>(mover: &Mover<'_, 'p>, module: &'p Module, range: TextRange) -> Result<Selected<'p>, Refusal> {
    require_intact(module, range)?;
    let selected = Selected::at(module, range)?;
    require_intact(module, selected.container().range())?;
    hazards::require_movable(mover, &selected)?;
    selected.expression().map_or(Ok(()), |it| hazards::require_same_type(mover, it))?;
    mover.require_tested_function_used(selected.first(), selected.range(), |_| false)?;
    Ok(selected)
}

pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let selected =
        (!cursor.range.is_empty()).then(|| Selected::at(cursor.module, cursor.range).ok()).flatten();
    let is_worth_it = |it: &Selected<'_>| it.expression().is_none_or(|it| !it.is_name() && !it.is_literal());
    let offer = selected.filter(is_worth_it).map(|it| {
        let is_method = it.uses_this() && it.first().this_frame().class_and_member().is_some();
        let (title, stem) = match is_method {
            true => ("Extract method", "newMethod"),
            false if it.descendants().any(Node::looks_like_hook_call) => ("Extract hook", "useNewHook"),
            false => ("Extract function", "newFunction"),
        };
        super::offer(cursor, title, names::unused_name(stem, cursor.module.source.text()))
    });
    offer.into_iter().collect()
}

impl<'a, 't, 'p> Extraction<'a, 't, 'p> {
    fn plan(
        mover: &'a Mover<'t, 'p>,
        selected: &'a Selected<'p>,
        home: Home<'p>,
        name: &'a str,
    ) -> Result<Self, Refusal> {
        let graph = flow::of(mover.types, selected.frame());
        let region = &graph.region(selected.range());
        let reaches_end = selected.expression().is_some() || region.has_exit(Exit::End);
        let variables = variables::sort(mover, selected, region, home)?;
        let jumps = selected.jumps.iter().filter_map(|it| flow::jumps::kind_of(*it)).map(Exit::Jump);
        let exits = jumps.chain(reaches_end.then_some(Exit::End)).collect();
        let relay = Relay::choose(
            exits,
            selected.implied_jump(),
            selected.returned(),
            variables.iter().any(Variable::is_result),
        );
        Ok(Self { mover, name, selected, home, variables, relay, reaches_end, is_repeat: false })
    }

    /// Answers where the variables occur that the copied code has others for.
    fn write(self, patch: &mut Patch<'p>) -> Result<(Vec<crate::text::TextSize>, Interface<'p>), Refusal> {
        self.keep_assignments(patch)?;
        let parameters = self.parameters()?;
        self.keep_narrowing(patch, &parameters)?;
        let signature = self.signature(patch, parameters)?;
        let (outside, body) = self.body(patch, &signature)?;
        self.place(patch, &signature, outside, body)?;
        let carried = self.variables.iter().filter(|it| it.role != Role::Shared).map(|it| it.first.start());
        let carried =
            carried.chain(signature.type_variables.iter().map(|it| it.place().range.start())).collect();
        Ok((carried, Interface::of(self, signature)))
    }

    fn is_typed(&self) -> bool {
        self.mover.is_checked(self.selected.module())
    }

    fn results(&self) -> impl Iterator<Item = &Variable<'p>> {
        self.variables.iter().filter(|it| it.is_result())
    }
}
