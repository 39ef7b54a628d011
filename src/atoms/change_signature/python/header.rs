//! The new parameter list of one `def`, and what in the function stands in its way.

use ruff_python_ast::{AnyNodeRef, AnyParameterRef, Expr};

use super::{Definition, Work, documentation, unseen};
use crate::atoms::python::Context;
use crate::python::Module;
use crate::python::effects::{Effects, Handlers};
use crate::python::imports::load_order::{defers_annotations, is_for_types};
use crate::python::modules::Variable;
use crate::python::scopes::{Occurrence, Role, ScopeId};
use crate::python::signature::{Kind, Parameter};
use crate::python::syntax::{layout, names};
use crate::python::types::Function;
use crate::report::{Code, Refusal};
use crate::rewrite::python::list_edits::Relisting;
use crate::rewrite::python::{excerpt, lists, transplant};
use crate::rewrite::{Item, Piece};
use crate::text::{Ranged, TextRange, offset};

impl<'p> Work<'p> {
    /// `home` is the function that the plan names: the names of new annotations mean what they mean there.
    pub(super) fn rewrite_header(
        &mut self,
        cx: &mut Context<'p>,
        definition: &Definition<'p>,
        home: Function<'p>,
    ) -> Result<(), Refusal> {
        let Definition { function, change } = definition;
        let (module, parameters) = (function.module, &*function.node.parameters);
        let Some(scope) = function.scope() else { return Ok(()) };
        self.release_removed(cx, definition, scope)?;
        require_free_names(definition, scope)?;
        require_inert_defaults(cx, definition)?;
        if change.old.written().map(|it| &it.name).ne(change.new.written().map(|it| &it.name))
            && let Some(reader) = transplant::introspection(cx.program, module, scope)
        {
            unseen::ask(cx, module.place(reader), "this sees the parameters by name, and in their order")?;
        }

        let items = lists::parameter_items(module, parameters);
        let marker = |text: &str| {
            let index = items.iter().position(|&item| module.text(item) == text);
            index.map_or_else(|| Item::written(text), |index| Item::kept(index, items[index]))
        };
        let mut new: Vec<_> = function.receiver().map(|_| Item::kept(0, items[0])).into_iter().collect();
        let mut previous = match new.is_empty() || parameters.posonlyargs.is_empty() {
            true => Kind::Either,
            false => Kind::PositionalOnly,
        };
        for parameter in change.new.written() {
            new.extend((previous == Kind::PositionalOnly && parameter.kind > previous).then(|| marker("/")));
            new.extend((previous < Kind::Rest && parameter.kind == Kind::KeywordOnly).then(|| marker("*")));
            previous = parameter.kind;
            let written = parameters.iter().find(|it| it.name().as_str() == parameter.name);
            let annotation = match (&parameter.annotation, written.and_then(AnyParameterRef::annotation)) {
                (Some(wanted), None) => Some(self.spell_type(wanted, *function, home)?),
                (Some(wanted), Some(own)) if module.text(own) != wanted => {
                    cx.warn(format!("`{}` keeps its annotation at {}", parameter.name, module.place(own)));
                    None
                }
                _ => None,
            };
            new.push(match written {
                Some(written) => kept(module, &items, written, annotation),
                None => fresh(parameter, annotation),
            });
        }
        new.extend((previous == Kind::PositionalOnly).then(|| marker("/")));
        self.edits.relist(Relisting { module, range: parameters.range, old: items, new });
        documentation::follow(&mut self.edits, definition);
        Ok(())
    }

    /// A parameter may go if it is only deleted, or only passed on in arguments that go too.
    fn release_removed(
        &self,
        cx: &mut Context<'p>,
        definition: &Definition<'p>,
        scope: ScopeId,
    ) -> Result<(), Refusal> {
        let (function, module) = (definition.function, definition.function.module);
        let goes = |it: &&Occurrence| {
            self.dropped.iter().any(|&(home, range)| home == module && range.contains_range(it.range))
        };
        let removed = definition.change.removed().filter(|it| !it.is_absorbed);
        let symbols: Vec<_> = removed
            .filter_map(|it| {
                module.scopes.bound_in(scope, &module.scopes.mangled(&module.source, scope, &it.name))
            })
            .collect();
        let is_removed = |it: &Expr| {
            it.is_name_expr() && Variable::at(module, it).is_some_and(|it| symbols.contains(&it.id))
        };
        let mut deletions = Vec::new();
        for mention in
            symbols.iter().flat_map(|&it| module.scopes.occurrences_of(it).skip(1)).filter(|it| !goes(it))
        {
            match module.tree().path_to(mention.range)[..] {
                [.., AnyNodeRef::StmtDelete(it), _] if it.targets.iter().all(is_removed) => {
                    deletions.push(it.range)
                }
                _ => {
                    let message = format!(
                        "`{}` uses `{}`, so the parameter cannot go; keep it in the list, or remove that use first",
                        function.name(),
                        module.text(mention)
                    );
                    return Err(Refusal::new(Code::StillUsed, message).at(module.place(mention)));
                }
            }
        }
        deletions.sort_by_key(Ranged::start);
        deletions.dedup();
        layout::remove_statements(&mut cx.draft.change, module, &deletions);
        Ok(())
    }

    /// The dotted name as the header of `function` has to write it: imported there, and quoted if it has no
    /// value yet when the `def` runs.
    fn spell_type(
        &mut self,
        dotted: &str,
        function: Function<'p>,
        home: Function<'p>,
    ) -> Result<String, Refusal> {
        let (root, rest) = dotted.split_at(dotted.find('.').unwrap_or(dotted.len()));
        let in_sight = |Function { module, node }: Function<'p>| {
            let scopes = &module.scopes;
            let id = scopes.lookup(&module.source, scopes.occurrence_at(node.name.start())?.scope, root)?;
            scopes.is_bound(id).then_some(Variable { module, id })
        };
        let (module, node) = (function.module, function.node);
        let spelled = match in_sight(home).filter(|it| it.module != module && it.scope() == ScopeId::MODULE) {
            Some(variable) => self.importer.spell(variable, module, node.name.range)? + rest,
            None => dotted.to_owned(),
        };
        let comes_later = |it: &Occurrence| {
            let path = module.tree().path_to(it.range);
            path.iter().rfind(|it| it.is_statement()).is_some_and(|statement| statement.end() > node.start())
        };
        let is_unready = |it: Variable<'p>| is_for_types(it) || it.bindings().all(comes_later);
        let quote = layout::usual_quote(module);
        Ok(match !defers_annotations(module) && in_sight(function).is_some_and(is_unready) {
            true => format!("{quote}{spelled}{quote}"),
            false => spelled,
        })
    }
}

fn kept(
    module: &Module,
    items: &[TextRange],
    written: AnyParameterRef<'_>,
    annotation: Option<String>,
) -> Item {
    let index = items.partition_point(|item| item.end() <= written.start());
    let Some(annotation) = annotation else { return Item::kept(index, items[index]) };
    let name = module.text(TextRange::new(written.start(), written.name().end()));
    let rest = module.text(TextRange::new(written.name().end(), written.end()));
    let default = rest.trim_start().trim_start_matches('=').trim_start();
    let before = format!("{name}: {annotation}{}", if default.is_empty() { "" } else { " = " });
    let default = TextRange::new(written.end() - offset(default.len()), written.end());
    Item { was: Some(index), pieces: vec![Piece::Text(before), Piece::Copy(default)] }
}

fn fresh(parameter: &Parameter, annotation: Option<String>) -> Item {
    let name = &parameter.name;
    Item::written(match (annotation, parameter.literal_default()) {
        (Some(annotation), Some(default)) => format!("{name}: {annotation} = {default}"),
        (Some(annotation), None) => format!("{name}: {annotation}"),
        (None, Some(default)) => format!("{name}={default}"),
        (None, None) => name.clone(),
    })
}

/// Refuses a new parameter whose name the function has already, for a variable of its own or from outside.
fn require_free_names(definition: &Definition<'_>, scope: ScopeId) -> Result<(), Refusal> {
    let Function { module, node } = definition.function;
    let scopes = &module.scopes;
    for added in definition.change.added().filter(|it| !it.is_absorbed) {
        let name = names::normalized(&added.name);
        let is_affected = |it: &&Occurrence| {
            let is_declared_inside = it.scope != scope && it.role == Role::Global;
            let is_reached = scopes.ancestors(scope).any(|outer| outer == scopes.symbol(it.symbol).scope);
            names::normalized(module.text(it)) == name
                && scopes.ancestors(it.scope).any(|outer| outer == scope)
                && (is_reached || it.may_fall_through)
                && !is_declared_inside
        };
        if let Some(mention) = scopes.occurrences_in(node.range).iter().find(is_affected) {
            let (code, what) = match scopes.symbol(mention.symbol).scope == scope {
                true => (Code::NameCollision, "has a variable"),
                false => (Code::NameCapture, "uses an outer"),
            };
            let message = format!(
                "`{}` {what} `{name}`, which would become the new parameter; choose another name",
                node.name
            );
            return Err(Refusal::new(code, message).at(module.place(mention)));
        }
    }
    Ok(())
}

/// Defaults are evaluated when the `def` runs, from left to right.
fn require_inert_defaults<'p>(cx: &Context<'p>, definition: &Definition<'p>) -> Result<(), Refusal> {
    let (Function { module, node }, effects) = (definition.function, Effects::without_misses(&cx.types));
    let place =
        |it: AnyParameterRef<'_>| definition.change.new.iter().position(|new| new.name == it.name().as_str());
    let defaults: Vec<_> = node.parameters.iter().filter_map(|it| Some((place(it), it.default()?))).collect();
    for (index, &(place, default)) in defaults.iter().enumerate() {
        let own = effects.of(module, default);
        let mut overtaking = defaults[index..].iter().filter(|(other, _)| other.is_some() && *other < place);
        let (code, fate) = if place.is_none() && !own.may_be_skipped() {
            (Code::RepeatedEffect, "would no longer run")
        } else if overtaking
            .any(|&(_, it)| effects.hazard(&own, &effects.of(module, it), Handlers::None).is_some())
        {
            (Code::EvaluationOrder, "would run after another default")
        } else {
            continue;
        };
        let message = format!("the default {} {fate}; move it to a variable first", excerpt(module, default));
        Refusal::new(code, message).at(module.place(default)).unless_accepted()?;
    }
    Ok(())
}
