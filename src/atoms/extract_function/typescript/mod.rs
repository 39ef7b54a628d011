//! Extraction in TypeScript: select, find a home, sort the variables, give them types, write.
//!
//! The new function stands at the top level, or in the class if it needs `this`. Where a variable has to stay
//! shared, or a type cannot be spelled, it is a closure just before its call.

mod body;
mod call;
mod hazards;
mod home;
mod narrowing;
mod selected;
mod signature;
mod variables;

use home::Home;
use selected::Selected;
use variables::{Role, Variable};

use super::relay::Relay;
use crate::analysis::Rebinding;
use crate::analysis::flow::{Exit, Region};
use crate::atoms::Offer;
use crate::atoms::typescript::{Context, Cursor, require_intact};
use crate::plan::ExtractFunction;
use crate::report::Refusal;
use crate::rewrite::typescript::{Mover, Patch};
use crate::typescript::flow;
use crate::typescript::syntax::{Spanned, names};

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
}

pub(in crate::atoms) fn apply(cx: &mut Context<'_>, step: &ExtractFunction) -> Result<(), Refusal> {
    let ((module, range), name) = (super::selected(cx, step)?, step.function_name.as_str());
    require_intact(module, range)?;
    let selected = Selected::at(module, range)?;
    require_intact(module, selected.container().range())?;

    let (mover, mut patch) = (Mover::new(&cx.types), Patch::new(module));
    hazards::require_movable(&mover, &selected)?;
    selected.expression().map_or(Ok(()), |it| hazards::require_same_type(&mover, it))?;
    mover.require_tested_function_used(selected.first(), selected.range(), |_| false)?;
    let graph = flow::of(&cx.types, selected.frame());
    let region = graph.region(selected.range());
    let mut extract = |home| {
        mover.attempt(&mut patch, |patch| {
            Extraction::plan(&mover, &selected, &region, home, name)?.write(patch)
        })
    };
    let preferred = Home::preferred(&mover, &selected);
    preferred.iter().try_for_each(|it| it.require_free(&mover, &selected, name))?;
    let carried = match preferred.map(&mut extract) {
        Some(Ok(done)) => done,
        failed => {
            Home::Nested.require_free(&mover, &selected, name)?;
            let done = extract(Home::Nested)?;
            cx.draft.warnings.extend(
                failed.and_then(Result::err).map(|it| format!("`{name}` stays beside its call: {it}")),
            );
            done
        }
    };
    cx.draft
        .rebindings
        .extend(carried.into_iter().map(|at| Rebinding::Carried { file: module.path().clone(), at }));
    patch.write(&mut cx.draft.change);
    mover.importer.into_inner().finish(&mut cx.draft.change);
    Ok(())
}

pub(in crate::atoms) fn offers(cursor: &Cursor<'_>) -> Vec<Offer> {
    let selected =
        (!cursor.range.is_empty()).then(|| Selected::at(cursor.module, cursor.range).ok()).flatten();
    let is_worth_it = |it: &Selected<'_>| it.expression().is_none_or(|it| !it.is_name() && !it.is_literal());
    let offer = selected.filter(is_worth_it).map(|it| {
        let is_method = it.uses_this() && it.first().this_frame().class_and_member().is_some();
        let (title, stem) =
            if is_method { ("Extract method", "newMethod") } else { ("Extract function", "newFunction") };
        super::offer(cursor, title, names::unused_name(stem, cursor.module.source.text()))
    });
    offer.into_iter().collect()
}

impl<'a, 't, 'p> Extraction<'a, 't, 'p> {
    fn plan(
        mover: &'a Mover<'t, 'p>,
        selected: &'a Selected<'p>,
        region: &Region<'_, oxc_semantic::SymbolId>,
        home: Home<'p>,
        name: &'a str,
    ) -> Result<Self, Refusal> {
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
        Ok(Self { mover, name, selected, home, variables, relay, reaches_end })
    }

    /// Answers where the variables occur that the copied code has others for.
    fn write(&self, patch: &mut Patch<'p>) -> Result<Vec<crate::text::TextSize>, Refusal> {
        self.keep_assignments(patch)?;
        let parameters = self.parameters()?;
        self.keep_narrowing(patch, &parameters)?;
        let signature = self.signature(patch, parameters)?;
        let (outside, body) = self.body(patch, &signature)?;
        self.place(patch, &signature, outside, body)?;
        let carried = self.variables.iter().filter(|it| it.role != Role::Shared).map(|it| it.first.start());
        Ok(carried.chain(signature.type_variables.iter().map(|it| it.place().range.start())).collect())
    }

    fn is_typed(&self) -> bool {
        self.mover.is_checked(self.selected.module())
    }

    fn results(&self) -> impl Iterator<Item = &Variable<'p>> {
        self.variables.iter().filter(|it| it.is_result())
    }
}
