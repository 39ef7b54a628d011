//! The new parameter list of one `def`, and what in the function stands in its way.

use ruff_python_ast::{AnyNodeRef, AnyParameterRef, Expr};

use super::{Definition, Work, documentation};
use crate::atoms::change_signature::SUPPLIED;
use crate::atoms::python::Context;
use crate::python::Module;
use crate::python::effects::{Effects, Handlers};
use crate::python::modules::Variable;
use crate::python::scopes::{Occurrence, Role, ScopeId};
use crate::python::signature::Kind;
use crate::python::syntax::{layout, names, nodes, precedence};
use crate::python::types::Function;
use crate::report::{Code, Refusal};
use crate::rewrite::python::given::Given;
use crate::rewrite::python::list_edits::Relisting;
use crate::rewrite::python::{excerpt, lists, transplant};
use crate::rewrite::{Item, Piece};
use crate::text::{Ranged, TextRange};

impl<'p> Work<'_, 'p> {
    pub(super) fn rewrite_header(
        &mut self,
        cx: &mut Context<'p>,
        definition: &Definition<'p>,
    ) -> Result<(), Refusal> {
        let Definition { function, change } = definition;
        let (module, parameters) = (function.module, &*function.node.parameters);
        let Some(scope) = function.scope() else { return Ok(()) };
        if !self.supplier.takes_what_goes() {
            self.release_removed(cx, definition, scope)?;
        }
        require_free_names(definition, scope)?;
        require_inert_defaults(cx, definition)?;
        if change.old.written().map(|it| &it.name).ne(change.new.written().map(|it| &it.name))
            && let Some(reader) = transplant::introspection(cx.program, module, scope)
        {
            cx.ask_unless_it_breaks(
                module.place(reader),
                "this sees the parameters by name, and in their order",
            )?;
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
            let given = Given { home: self.home.module, module, at: function.node.name.range };
            let old_type = written.and_then(AnyParameterRef::annotation).map(|own| module.text(own));
            let leading = self.home.node.parameters.iter().find(|own| own.name().as_str() == parameter.name);
            let leading_type =
                leading.and_then(AnyParameterRef::annotation).map(|own| self.home.module.text(own));
            let annotation = match parameter.annotation.as_deref().filter(|&wanted| Some(wanted) != old_type)
            {
                Some(_) if old_type.is_some() && old_type != leading_type => {
                    cx.warn(format!(
                        "`{}` keeps its annotation at {}",
                        parameter.name,
                        module.place(&function.node.name)
                    ));
                    None
                }
                Some(wanted) => {
                    let dispatcher = function
                        .node
                        .decorator_list
                        .iter()
                        .find(|own| nodes::last_name(&own.expression) == Some("register"));
                    if let Some(decorator) = dispatcher.filter(|_| written.is_some()) {
                        cx.ask_unless_it_breaks(
                            module.place(decorator),
                            "this may choose the function by its annotation",
                        )?;
                    }
                    match wanted {
                        SUPPLIED => self.supplier.annotation(self.importer, *function)?,
                        _ => Some(given.annotation(self.importer, wanted)?),
                    }
                }
                None => None,
            };
            let default = parameter
                .new_default
                .as_deref()
                .or(parameter.literal_default().filter(|_| written.is_none()));
            let default = default.filter(|_| default_of(*function, &parameter.name) != Some("..."));
            let default = match default {
                Some(SUPPLIED) => Some(self.supplier.default(self.importer, *function)?),
                other => other.map(|default| given.value(self.importer, default)).transpose()?,
            };
            new.push(match written {
                Some(written) => kept(module, &items, written, annotation, default),
                None => Item {
                    was: None,
                    pieces: pieces(
                        Piece::Text(parameter.name.clone()),
                        annotation.map(Piece::Text),
                        default.map(Piece::Text),
                    ),
                },
            });
        }
        new.extend((previous == Kind::PositionalOnly).then(|| marker("/")));
        self.edits.relist(Relisting { module, range: parameters.range, old: items, new });
        if !self.supplier.takes_what_goes() {
            documentation::follow(self.edits, definition);
        }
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
}

pub(super) fn default_of<'p>(function: Function<'p>, name: &str) -> Option<&'p str> {
    let parameter = function.node.parameters.iter().find(|own| own.name().as_str() == name)?;
    Some(function.module.text(parameter.default()?))
}

/// `annotation` and `default` take the place of its own.
fn kept(
    module: &Module,
    items: &[TextRange],
    written: AnyParameterRef<'_>,
    annotation: Option<String>,
    default: Option<String>,
) -> Item {
    let index = items.partition_point(|item| item.end() <= written.start());
    if annotation.is_none() && default.is_none() {
        return Item::kept(index, items[index]);
    }
    let copy = |code: &Expr| {
        let grouped = precedence::with_parentheses(module, code.range());
        Piece::Copy(if items[index].contains_range(grouped) { grouped } else { code.range() })
    };
    let name = Piece::Copy(TextRange::new(written.start(), written.name().end()));
    let annotation = annotation.map(Piece::Text).or(written.annotation().map(copy));
    Item {
        was: Some(index),
        pieces: pieces(name, annotation, default.map(Piece::Text).or(written.default().map(copy))),
    }
}

fn pieces(name: Piece, annotation: Option<Piece>, default: Option<Piece>) -> Vec<Piece> {
    let after = |mark: &str, piece: Option<Piece>| piece.map(|piece| [Piece::Text(mark.to_owned()), piece]);
    let sign = if annotation.is_some() { " = " } else { "=" };
    [name]
        .into_iter()
        .chain([after(": ", annotation), after(sign, default)].into_iter().flatten().flatten())
        .collect()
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
    let place = |it: AnyParameterRef<'_>| {
        definition
            .change
            .new
            .iter()
            .position(|new| new.name == it.name().as_str() && new.new_default.is_none())
    };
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
