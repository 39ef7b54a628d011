//! Gives the moved code, in its new file, everything that it had in sight in the old one.

use ruff_python_ast::AnyNodeRef;

use super::adaptation::{Adaptation, Edits};
use super::deferral::Deferral;
use super::draft::Writer;
use super::moved_code::MovedCode;
use crate::python::imports::users::{User, Way};
use crate::python::imports::{self, Address, Placement, Spec, load_order, paths};
use crate::python::modules::{Meaning, Variable};
use crate::python::scopes::{Occurrence, Role, ScopeId, Setting};
use crate::python::syntax::nodes;

use crate::python::{Module, flow, stdlib};
use crate::report::{Code, Refusal};
use crate::text::{FilePath, Ranged, Snippet, TextLen, TextRange, TextSize};

/// A global of the source that the moved code uses.
struct Need<'u, 'p> {
    variable: Variable<'p>,
    uses: &'u [&'p Occurrence],
    /// Whether it is read as `source.name`, because other code gives it new values, or it may have none.
    through_module: bool,
    /// The imports that would supply it.
    specs: Vec<Spec>,
    /// The project's file that the target would come to load by them.
    loaded: Option<FilePath>,
}

impl<'p> Writer<'_, 'p> {
    /// Imports what the code needs into `target`, and answers with the lines to go above the code and the
    /// edits to the code itself.
    pub(super) fn supply(
        &mut self,
        moved: &MovedCode<'p>,
        target: &'p Module,
        at: TextSize,
    ) -> Result<(Option<Snippet>, Edits), Refusal> {
        let defers = self.match_annotations(moved, target);
        let mut adaptation = Adaptation {
            moved,
            target,
            at,
            defers,
            edits: Vec::new(),
            local_imports: Vec::new(),
            late_imports: Vec::new(),
            quoted: Vec::new(),
        };
        self.drop_own_imports(&adaptation)?;
        for (variable, mut uses) in moved.needs() {
            uses.retain(|usage| !self.shorten(&mut adaptation, usage));
            if !uses.is_empty() {
                self.supply_one(&mut adaptation, variable, &uses)?;
            }
        }
        self.supply_strings(&adaptation)?;
        self.translate_inner_imports(&mut adaptation)?;
        self.follow_inner_strings(&mut adaptation)?;
        adaptation.finish()
    }

    /// Brings `from __future__ import annotations` along where the code relies on it. Answers whether the
    /// target then defers annotations.
    fn match_annotations(&mut self, moved: &MovedCode<'p>, target: &'p Module) -> bool {
        let source = moved.module;
        let is_annotation = |it: &&Occurrence| it.setting == Setting::Annotation;
        let (did, does) = (load_order::defers_annotations(source), load_order::defers_annotations(target));
        let Some(annotation) = moved.occurrences().find(is_annotation).filter(|_| did != does) else {
            return does;
        };
        let theirs = target.scopes.occurrences().iter().find(is_annotation);
        let changed = if does { Some(source.place(annotation)) } else { theirs.map(|it| target.place(it)) };
        if let Some(place) = changed.filter(|_| self.survey.reads_annotations()) {
            self.draft.doubts.push((
                place,
                "this annotation would become a string, and the project reads `__annotations__`".to_owned(),
            ));
        }
        if did {
            self.importer.add(
                target,
                Spec::member(Address::parse("__future__"), "annotations"),
                Placement::Top,
            );
        }
        true
    }

    /// The target no longer imports what it now defines.
    fn drop_own_imports(&mut self, adaptation: &Adaptation<'_, 'p>) -> Result<(), Refusal> {
        let (program, target) = (self.program, adaptation.target);
        for import in &target.scopes.imports {
            let Some(binding) = import.binding(target) else { continue };
            let Meaning::Variable(arrival) = program.follow(program.imported(target, import)) else {
                continue;
            };
            let is_moved = |it: &Variable<'p>| {
                it.name() == arrival.name()
                    && it.module.path().trim_end_matches('i') == arrival.module.path().trim_end_matches('i')
            };
            if !adaptation.moved.variables.iter().any(is_moved) {
                continue;
            }
            self.importer.remove(target, import);
            let alias = Variable { module: target, id: binding.symbol };
            if alias.name() == arrival.name() {
                continue;
            }
            let is_hidden = |it: &Occurrence| {
                target
                    .scopes
                    .lookup(&target.source, it.scope, arrival.name())
                    .is_some_and(|it| target.scopes.symbol(it).scope != ScopeId::MODULE)
            };
            if alias.occurrences().any(|occurrence| occurrence.role == Role::Export || is_hidden(occurrence))
                || alias.bindings().count() > 1
                || !imports::users::find(program, target, alias.name())?.is_empty()
            {
                let message = format!(
                    "{} knows `{}` as `{}`, and that name cannot be given up; remove the alias first",
                    target.path(),
                    arrival.name(),
                    alias.name()
                );
                return Err(Refusal::new(Code::NameCollision, message).at(target.place(binding)));
            }
            for read in alias.occurrences().filter(|occurrence| !occurrence.role.binds()) {
                self.draft.change.replace(&target.source, read.range, arrival.name());
            }
        }
        Ok(())
    }

    /// Turns `target.name` into `name`, since the code is in that module now.
    fn shorten(&mut self, adaptation: &mut Adaptation<'_, 'p>, root: &Occurrence) -> bool {
        let source = adaptation.moved.module;
        let links = paths::in_code(self.program, source, root);
        let [.., owner, last] = &links[..] else { return false };
        let name = source.text(last.range);
        let is_hidden = source
            .scopes
            .lookup(&source.source, root.scope, name)
            .is_some_and(|it| source.scopes.symbol(it).scope != ScopeId::MODULE);
        let is_written = source
            .tree()
            .path_to(last.range)
            .last()
            .and_then(|node| node.expr_attribute())
            .is_some_and(|it| !it.ctx.is_load());
        let is_there = adaptation.target.scopes.bound_in(ScopeId::MODULE, name).is_some();
        let is_short = owner.module().is_some_and(|it| paths::is_file(it, adaptation.target.path()))
            && is_there
            && !is_hidden
            && !is_written;
        if is_short {
            adaptation.edits.push((paths::extent(source, root.range, last.range), name.into()));
        }
        is_short
    }

    fn supply_one(
        &mut self,
        adaptation: &mut Adaptation<'_, 'p>,
        variable: Variable<'p>,
        uses: &[&'p Occurrence],
    ) -> Result<(), Refusal> {
        let Some(need) = self.need(adaptation, variable, uses)? else { return Ok(()) };
        let (target, name) = (adaptation.target, variable.name());
        let possible = Deferral::of(self.program, variable.module, uses, adaptation.defers);
        let only_types = possible.as_ref().is_some_and(|it| it.cost() == 0);
        let deferral = match &need.loaded {
            Some(_) if self.comes_late(adaptation, &need) => possible,
            Some(loaded) => self.edge(target, loaded, possible),
            None => None,
        };
        if let Some(deferral) = deferral {
            return self.supply_deferred(adaptation, &need, deferral);
        }
        if let Some(spec) = self.late_import(target, &need) {
            adaptation.late_imports.push(spec);
            return Ok(());
        }
        let theirs = target.scopes.bound_in(ScopeId::MODULE, name).map(|id| Variable { module: target, id });
        let is_for_types =
            load_order::is_for_types(variable) || only_types && theirs.is_some_and(load_order::is_for_types);
        let placement = if is_for_types { Placement::TypesOnly } else { Placement::Top };
        adaptation.respell(uses, &self.spell(adaptation, &need, placement)?)
    }

    /// `None` if no import can supply the variable.
    fn need<'u>(
        &mut self,
        adaptation: &Adaptation<'_, 'p>,
        variable: Variable<'p>,
        uses: &'u [&'p Occurrence],
    ) -> Result<Option<Need<'u, 'p>>, Refusal> {
        let (source, target, name) = (variable.module, adaptation.target, variable.name());
        let (is_bound, meaning) = (variable.bindings().next().is_some(), self.program.meaning(variable));
        if !is_bound && (stdlib::is_module_attribute(name) || name == "globals") {
            self.doubt_module_attribute(adaptation, uses);
            return Ok(None);
        } else if !is_bound && meaning == Meaning::Unbound {
            return Ok(None);
        }
        let is_rebound = variable.is_rebound_by_function();
        // An import of a name fails where the source lacks it, even if the code would not have read it then.
        let is_optional =
            variable.imports().next().is_none() && flow::may_stay_unbound(self.program, variable);
        if is_optional {
            self.doubt_missing_name(adaptation, variable);
        }
        let through_module =
            is_rebound || is_optional || !source.is_stub() && self.follow_patches(adaptation, variable)?;
        let specs = if through_module {
            vec![self.importer.module_spec(target, source.path())?]
        } else if !is_bound && stdlib::is_builtin(name) && matches!(meaning, Meaning::Standard { .. }) {
            Vec::new()
        } else {
            self.importer.specs(variable, target)?
        };
        let is_there = self.importer.has(variable, target) && !through_module;
        let is_run = !is_there && !load_order::is_for_types(variable) && !target.is_stub();
        let loaded =
            specs.iter().find_map(|it| self.loaded_by(target, it)).filter(|it| is_run && it != target.path());
        Ok(Some(Need { variable, uses, through_module, specs, loaded }))
    }

    /// While the source waits at the definition, it has only what stands above.
    fn comes_late(&self, adaptation: &Adaptation<'_, 'p>, need: &Need<'_, 'p>) -> bool {
        let first = adaptation.moved.statements.first();
        self.choices.loading.at_definition
            && need.loaded.as_ref() == Some(adaptation.moved.module.path())
            && need.variable.bindings().all(|it| first.is_some_and(|first| it.start() > first.start()))
    }

    /// The import that can stand right above the code, if that was chosen.
    fn late_import(&self, target: &'p Module, need: &Need<'_, 'p>) -> Option<Spec> {
        let [spec] = &need.specs[..] else { return None };
        let is_late = self.choices.loading.needs_late
            && need.loaded.is_some()
            && !need.through_module
            && target.scopes.symbol_in(ScopeId::MODULE, need.variable.name()).is_none()
            && self.importer.freed(spec.clone(), target) == *spec;
        is_late.then(|| spec.clone())
    }

    fn supply_deferred(
        &mut self,
        adaptation: &mut Adaptation<'_, 'p>,
        need: &Need<'_, 'p>,
        deferral: Deferral,
    ) -> Result<(), Refusal> {
        let (in_functions, in_annotations): (Vec<_>, Vec<_>) =
            need.uses.iter().copied().partition(|it| deferral.serves(it));
        if !in_annotations.is_empty() {
            adaptation.respell(&in_annotations, &self.spell(adaptation, need, Placement::TypesOnly)?)?;
        }
        if let (true, [spec]) = (need.through_module, &need.specs[..]) {
            adaptation.respell(&in_functions, &format!("{}.{}", spec.spelling(), need.variable.name()))?;
        }
        for &opening in &deferral.openings {
            adaptation.local_imports.extend(need.specs.iter().map(|spec| (opening, spec.clone())));
        }
        adaptation.quoted.extend(deferral.quoted);
        Ok(())
    }

    /// What the code has to say for the variable in the target, where `placement` takes any new import.
    fn spell(
        &mut self,
        adaptation: &Adaptation<'_, 'p>,
        need: &Need<'_, 'p>,
        placement: Placement,
    ) -> Result<String, Refusal> {
        let (source, target) = (need.variable.module, adaptation.target);
        // Functions run once the whole file has loaded.
        let is_early = need.uses.iter().any(|read| load_order::runs_on_load(self.program, source, read));
        let at = TextRange::empty(if is_early { adaptation.at } else { target.source.text().text_len() });
        if need.through_module {
            let owner = self.importer.spell_module(source.path(), target, at, placement)?;
            return Ok(format!("{owner}.{}", need.variable.name()));
        }
        self.importer.spell_placed(need.variable, target, at, placement)
    }

    /// Read through its module, a global without a value raises `AttributeError`.
    fn doubt_missing_name(&mut self, adaptation: &Adaptation<'_, 'p>, variable: Variable<'p>) {
        let handler = adaptation.moved.occurrences().find(|it| variable.module.text(it) == "NameError");
        let reason = format!("a missing `{}` would raise `AttributeError` instead", variable.name());
        self.draft.doubts.extend(handler.map(|it| (variable.module.place(it), reason)));
    }

    /// `__name__`, `__file__` and `globals()` are the new module's after the move.
    fn doubt_module_attribute(&mut self, adaptation: &Adaptation<'_, 'p>, uses: &[&Occurrence]) {
        let source = adaptation.moved.module;
        let is_beside = source.path().parent() == adaptation.target.path().parent();
        for &read in uses {
            let only_folder = match source.text(read) {
                "__file__" => source.tree().path_to(read.range).into_iter().any(leaves_file_name_out),
                name => name == "__package__",
            };
            if !(is_beside && only_folder
                || matches!(
                    source.text(read),
                    "__class__" | "__module__" | "__qualname__" | "__builtins__" | "__debug__"
                ))
            {
                let reason =
                    format!("in {}, `{}` is that module's", adaptation.target.path(), source.text(read));
                self.draft.doubts.push((source.place(read), reason));
            }
        }
    }

    /// Keeps the patches of a name in the source effective for the moved code. Answers whether the code has
    /// to read the name through the source module for that; otherwise they patch the target now.
    fn follow_patches(
        &mut self,
        adaptation: &Adaptation<'_, 'p>,
        variable: Variable<'p>,
    ) -> Result<bool, Refusal> {
        let (source, target) = (variable.module, adaptation.target);
        let patches = self.survey.patches(variable.name());
        let is_imported = variable.bindings().all(|binding| source.scopes.import_of(binding).is_some());
        let is_used_on = adaptation.moved.left_behind(variable).any(|it| !it.role.binds());
        let is_path = |it: &User<'_>| {
            matches!(it.way, Way::Path { .. } | Way::Lookup { .. })
                && it.module != source
                && it.module != target
        };
        if patches.is_empty() {
            return Ok(false);
        }
        if variable.bindings().next().is_none() && is_used_on {
            let reason = format!(
                "this replaces `{}` in {} only, and the moved code uses it too",
                variable.name(),
                source.path()
            );
            self.draft.doubts.extend(patches.iter().map(|it| (it.place(), reason.clone())));
            return Ok(false);
        }
        let is_named_there = target.scopes.symbol_in(ScopeId::MODULE, variable.name()).is_some();
        if !is_imported || is_used_on || is_named_there || !patches.iter().all(is_path) {
            return Ok(variable.bindings().next().is_some());
        }
        patches.iter().try_for_each(|it| self.retarget(it))?;
        for spec in variable
            .imports()
            .map(|import| self.importer.translate(source, import, target))
            .collect::<Result<Vec<_>, _>>()?
        {
            self.importer.add(target, spec, Placement::Top);
        }
        if imports::users::find(self.program, source, variable.name())?.iter().all(User::patches) {
            variable.imports().for_each(|import| self.importer.remove(source, import));
        }
        Ok(false)
    }
}

fn leaves_file_name_out(node: AnyNodeRef<'_>) -> bool {
    match node {
        AnyNodeRef::ExprCall(call) => nodes::last_name(&call.func) == Some("dirname"),
        AnyNodeRef::ExprAttribute(it) => matches!(it.attr.as_str(), "parent" | "parents" | "with_name"),
        _ => false,
    }
}
