//! The types of the new function's parameters and result, and the type parameters that they need.

use oxc_ast::AstKind;

use super::selected::is_plainly_present;
use super::{Extraction, Home, Role, Variable};
use crate::analysis::flow::Jump;
use crate::atoms::extract_function::relay::Signal;
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::{Assertion, Dependence, Patch, refusal};
use crate::typescript::syntax::drafts::DraftType;

use crate::typescript::effects::typed;
use crate::typescript::flow::jumps;
use crate::typescript::syntax::{Node, Spanned};
use crate::typescript::{Space, Symbol};

pub(super) struct Parameter<'p> {
    pub(super) symbol: Symbol<'p>,
    pub(super) annotation: Option<String>,
    /// Whether its type is the one that the variable has where the selection starts.
    pub(super) is_narrowed: bool,
}

pub(super) struct Signature<'p> {
    pub(super) parameters: Vec<Parameter<'p>>,
    /// The variables that it assigns before it reads them, with their types.
    pub(super) locals: Vec<(Symbol<'p>, Option<String>)>,
    /// Left out where the compiler infers it better.
    pub(super) returns: Option<String>,
    pub(super) type_variables: Vec<Symbol<'p>>,
    /// Whether one value travels in an object, because an `async` function would wait for it.
    pub(super) is_boxed: bool,
}

impl<'p> Extraction<'_, '_, 'p> {
    pub(super) fn parameters(&self) -> Result<Vec<Parameter<'p>>, Refusal> {
        let mut inputs: Vec<_> = self.variables.iter().filter(|it| it.is_input()).collect();
        inputs.sort_by_key(|it| it.symbol.place().range.start());
        inputs.into_iter().map(|it| self.parameter(it)).collect()
    }

    pub(super) fn signature(
        &self,
        patch: &mut Patch<'p>,
        parameters: Vec<Parameter<'p>>,
    ) -> Result<Signature<'p>, Refusal> {
        let is_typed = self.is_typed();
        let unread =
            self.variables.iter().filter(|it| matches!(it.role, Role::Copied { is_input: false, .. }));
        let annotated = |it: &Variable<'p>| is_typed && !self.evolves(it.symbol);
        let locals = unread.map(|it| {
            Ok((it.symbol, annotated(it).then(|| self.declared_type(it.symbol, it.first)).transpose()?))
        });
        let locals = locals.collect::<Result<Vec<_>, Refusal>>()?;
        let is_boxed = self.is_boxed();
        let returns = if is_typed { self.returns(patch, is_boxed)? } else { None };

        let spelled = parameters
            .iter()
            .map(|it| &it.annotation)
            .chain(locals.iter().map(|it| &it.1))
            .chain([&returns])
            .flatten();
        let texts: Vec<_> = spelled.cloned().chain(patch.casts_in(self.selected.range())).collect();
        texts.iter().try_for_each(|it| self.require_visible(it))?;
        let mut type_variables: Vec<_> = texts
            .iter()
            .flat_map(|it| self.named_in(it))
            .chain(self.selected.descendants().filter_map(Node::symbol))
            .collect();
        let mut done = 0;
        type_variables.retain(|it| self.is_foreign(*it) && it.flags().is_type_parameter());
        while let Some(next) = type_variables.get(done).map(|it| constraint(*it)) {
            next.map_or(Ok(()), |it| self.require_visible(&self.spelled(it)))?;
            let is_outer =
                |it: &Symbol<'p>| next.is_some_and(|own| !own.range().contains_range(it.place().range));
            let more: Vec<_> = next
                .into_iter()
                .flat_map(Node::descendants)
                .filter_map(Node::symbol)
                .filter(is_outer)
                .collect();
            for symbol in more.into_iter().filter(|it| self.is_foreign(*it) && it.flags().is_type_parameter())
            {
                if !type_variables.contains(&symbol) {
                    type_variables.push(symbol);
                }
            }
            done += 1;
        }
        type_variables.sort_by_key(|it| it.place().range.start());
        type_variables.dedup();
        // JavaScript cannot write type arguments, so the call has to show them.
        let is_shown = |variable: &Symbol<'p>| {
            parameters.iter().flat_map(|it| &it.annotation).any(|it| self.named_in(it).contains(variable))
        };
        if let Some(variable) = type_variables.iter().find(|it| patch.module.is_javascript() && !is_shown(it))
        {
            let message = format!("no argument would show what `{}` stands for", variable.name());
            return Err(Refusal::new(Code::NotApplicable, message).at(variable.place()));
        }
        Ok(Signature { parameters, locals, returns, type_variables, is_boxed })
    }

    /// Whether the compiler gives the variable the type of whatever is put into it.
    pub(super) fn evolves(&self, symbol: Symbol<'p>) -> bool {
        symbol.own_binder().is_some_and(|it| {
            let is_open = it.value.map_or(!it.node.parent().parent().is_loop(), |value| {
                value.is_empty_list() || value.bare().is_nullish() && !symbol.flags().is_const_variable()
            });
            matches!(it.node.kind(), AstKind::VariableDeclarator(_)) && it.written_type().is_none() && is_open
        })
    }

    /// One type for all that such a variable holds.
    pub(super) fn evolved_type(&self, symbol: Symbol<'p>) -> Result<String, Refusal> {
        let at = symbol.definition().unwrap_or(self.selected.first());
        self.mover.spell_evolved(symbol, at).map(|it| it.to_string()).ok_or_else(|| {
            refusal(
                Code::NotApplicable,
                at,
                "has a type that only its own function can work out; give it an annotation first",
            )
        })
    }

    pub(super) fn declared_type(&self, symbol: Symbol<'p>, mention: Node<'p>) -> Result<String, Refusal> {
        let spelled = if self.evolves(symbol) {
            None
        } else {
            self.mover.spell_declared(mention, self.selected.first())
        };
        spelled.map_or_else(
            || self.evolved_type(symbol).map_err(|_| unspellable(mention)),
            |it| Ok(it.to_string()),
        )
    }

    /// Refuses a type that names what the new function cannot see.
    pub(super) fn require_visible(&self, spelled: &str) -> Result<(), Refusal> {
        let is_local = |it: &Symbol<'p>| {
            !it.flags().is_type_parameter() && (self.is_foreign(*it) || self.selected.holds(it.place().range))
        };
        let needs_class = self.home == Home::Top && DraftType::new(spelled).uses_this();
        if needs_class || self.named_in(spelled).iter().any(is_local) {
            return Err(Refusal::new(
                Code::NotApplicable,
                format!("the type `{spelled}` cannot be spelled outside the function"),
            ));
        }
        Ok(())
    }

    fn is_foreign(&self, symbol: Symbol<'p>) -> bool {
        !self.home.sees(self.selected, symbol) && !self.selected.holds(symbol.place().range)
    }

    /// What the names in a type mean in the selection.
    fn named_in(&self, spelled: &str) -> Vec<Symbol<'p>> {
        let module = self.selected.module();
        let (draft, at) = (DraftType::new(spelled), self.selected.first().start());
        let found = draft.names().filter_map(|(name, space)| module.scopes.lookup_at(at, name, space));
        found.map(|it| module.symbol(it)).collect()
    }

    fn parameter(&self, variable: &Variable<'p>) -> Result<Parameter<'p>, Refusal> {
        let (symbol, first) = (variable.symbol, variable.first);
        if !self.is_typed() {
            return Ok(Parameter { symbol, annotation: None, is_narrowed: false });
        }
        let uses: Vec<_> = symbol.uses().filter(|it| self.selected.holds(*it)).collect();
        if let Some(&doubtful) = uses.iter().find(|it| self.mover.is_misjudged(**it)) {
            return Err(unspellable(doubtful));
        }
        let is_needed = !self.facts_on_entry(first).is_empty()
            && (variable.is_result()
                || self.selected.expression() == Some(first)
                || uses.iter().any(|it| !self.mover.is_indifferent(*it)));
        let keeps_type = |target: Node<'p>| self.mover.assigns_as_on_entry(target, self.selected.first());
        let is_narrowed = uses.iter().filter(|it| it.is_target()).all(|it| keeps_type(*it))
            && (is_needed
                || self.evolves(symbol)
                    && symbol
                        .own_binder()
                        .and_then(|it| it.value)
                        .map(Node::bare)
                        .is_none_or(Node::is_nullish));
        let narrowed = is_narrowed
            .then(|| self.mover.spell_on_entry(first, self.selected.first()))
            .flatten()
            .map(|it| it.to_string());
        let is_narrowed = narrowed.is_some();
        let annotation = narrowed.map_or_else(|| self.declared_type(symbol, first), Ok)?;
        Ok(Parameter { symbol, annotation: Some(annotation), is_narrowed })
    }

    fn is_boxed(&self) -> bool {
        let may_be_promise = |it: Node<'p>| {
            !is_plainly_present(it)
                && !matches!(it.unwrapped().kind(), AstKind::AwaitExpression(_))
                && typed::may_be_promise(self.mover.types, it)
        };
        let results: Vec<_> = self.results().collect();
        self.selected.awaits()
            && match (self.selected.expression(), &results[..]) {
                (Some(value), _) => may_be_promise(value),
                (_, [only]) => {
                    only.symbol.only_value().is_none_or(may_be_promise) && may_be_promise(only.first)
                }
                _ => {
                    self.relay.returns_call()
                        && jumps::is_protected(self.selected.first())
                        && self.selected.returned_values().any(may_be_promise)
                }
            }
    }

    fn returns(&self, patch: &mut Patch<'p>, is_boxed: bool) -> Result<Option<String>, Refusal> {
        let (selected, results) = (self.selected, self.results().collect::<Vec<_>>());
        let plain = match (selected.expression(), &results[..], self.relay.signal) {
            (Some(value), ..) if !is_boxed => {
                let needed = self.mover.keep_context(patch, value, true, value)?;
                let exact = || {
                    self.mover.spell(self.mover.types.of_node(value), value).ok_or_else(|| unspellable(value))
                };
                let is_exact = needed.is_none() && self.mover.needs_literals(value);
                needed
                    .or(is_exact.then(exact).transpose()?)
                    .or_else(|| {
                        let is_narrowed = !self.mover.facts(value).is_empty();
                        self.mover
                            .spell_primitive(value)
                            .filter(|_| !self.mover.expects_literal(value) && !is_narrowed)
                    })
                    .map(|it| it.to_string())
            }
            (Some(_), ..) => None,
            _ if self.relay.carries_value => self.returned_type(patch, is_boxed || !results.is_empty())?,
            (_, [], Signal::None) => {
                Some(if self.relay.exits.is_empty() { "never" } else { "void" }.to_owned())
            }
            (_, [], Signal::Flag) => Some("boolean".to_owned()),
            (_, [only], Signal::None) if !is_boxed => self.result_type(only),
            (_, [_, _, ..], Signal::None) if self.is_annotated() && self.relay.exits.len() == 1 => {
                let member = |result: &&Variable<'p>| {
                    Some(format!("{}: {}", result.symbol.name(), self.result_type(result)?))
                };
                results
                    .iter()
                    .map(member)
                    .collect::<Option<Vec<_>>>()
                    .map(|members| format!("{{ {} }}", members.join("; ")))
            }
            _ => None,
        };
        if selected.yields() {
            return self.generator_type(plain);
        }
        Ok(plain.map(|it| if selected.awaits() { format!("Promise<{it}>") } else { it }))
    }

    /// Whether the author writes out what functions return.
    fn is_annotated(&self) -> bool {
        self.selected.host().is_some_and(|host| host.written_result().is_some())
            && !self.selected.module().is_javascript()
    }

    fn result_type(&self, result: &Variable<'p>) -> Option<String> {
        let after = result
            .symbol
            .uses()
            .find(|it| it.start() >= self.selected.range().end() && !it.is_target())
            .unwrap_or(result.first);
        if !self.mover.is_single(result.first)
            || !self.mover.effective(after, self.mover.facts(after)).is_empty()
        {
            return None;
        }
        let written = result.symbol.own_binder().and_then(|it| it.written_type()).map(|it| self.spelled(it));
        let is_literal = result.symbol.flags().is_const_variable()
            && result
                .symbol
                .only_value()
                .is_some_and(|it| self.mover.dependence(it, true) != Dependence::None);
        let spelled = written
            .or_else(|| self.mover.spell_primitive(after).filter(|_| !is_literal).map(|it| it.to_string()));
        // It is trusted as far as the type of a parameter is.
        let declared = || {
            let is_settled = !is_literal && !self.evolves(result.symbol) && !self.mover.is_misjudged(after);
            let spelled = (self.is_annotated() && is_settled)
                .then(|| self.mover.spell_declared(after, self.selected.first()))??;
            Some(spelled.to_string()).filter(|text| !crate::text::mentions(text, "any"))
        };
        spelled.or_else(declared).filter(|it| self.require_visible(it).is_ok() && !it.contains('\n'))
    }

    /// The type of what stands for the host's result. Where there is none, the returned values keep their own.
    fn returned_type(&self, patch: &mut Patch<'p>, is_boxed: bool) -> Result<Option<String>, Refusal> {
        let (selected, values) = (self.selected, self.selected.returned_values().collect::<Vec<_>>());
        let Some(host) = selected.host() else { return Ok(None) };
        let written = host.written_result().filter(|_| !host.is_generator).and_then(|it| match it.kind() {
            AstKind::TSTypePredicate(_) => Some("boolean".to_owned()),
            _ if host.is_async => type_arguments(it)
                .first()
                .filter(|_| it.operand().is_some_and(|it| it.text() == "Promise"))
                .map(|it| self.spelled(*it)),
            _ => Some(self.spelled(it)),
        });
        let is_settled =
            |it: &Node<'p>| is_plainly_present(*it) || !typed::may_be_promise(self.mover.types, *it);
        let is_awaited = self.relay.returns_call() && selected.awaits() && !is_boxed;
        let written = written.filter(|it| self.require_visible(it).is_ok());
        if let Some(result) = written
            .clone()
            .filter(|_| !is_boxed && (!host.is_async || is_awaited || values.iter().all(is_settled)))
        {
            match self.relay.signal {
                Signal::None => return Ok(Some(result)),
                Signal::Value if DraftType::new(&result).is_open_ended() => {
                    return Ok(Some(format!("({result}) | undefined")));
                }
                Signal::Value => return Ok(Some(format!("{result} | undefined"))),
                Signal::Flag if !DraftType::new(&result).uses_this() => {
                    return Ok(Some(format!("{{ value: {result} }} | undefined")));
                }
                Signal::Flag | Signal::Label => {}
            }
        }
        let has_others =
            host.return_statements().any(|it| !selected.holds(it)) || self.relay.signal != Signal::None;
        // A returned `[]` fits any array by itself.
        for &value in values.iter().filter(|it| !it.is_empty_list()) {
            let dependence = self.mover.loss(value, true);
            let cast = match &written {
                Some(result) if dependence != Dependence::None && is_settled(&value) => {
                    Some(result.as_str().into())
                }
                _ => self.mover.keep_context(patch, value, true, value)?,
            };
            match cast {
                Some(cast)
                    if values.len() == 1
                        && self.relay.returns_call()
                        && !is_boxed
                        && !self.reaches_end
                        && !host.is_async =>
                {
                    return Ok(Some(cast.to_string()));
                }
                Some(cast) => patch.assert(value, Assertion::Cast(cast.to_string().into())),
                None if has_others
                    && host.written_result().is_none()
                    && matches!(value.bare().kind(), AstKind::StringLiteral(_))
                    && selected.jumps_of(Jump::Return).count() < host.results().len() =>
                {
                    patch.assert(value.bare(), Assertion::Cast("const".into()));
                }
                None => {}
            }
        }
        Ok(None)
    }

    /// What is yielded, and what comes back from a `yield`, have the host's types.
    fn generator_type(&self, returns: Option<String>) -> Result<Option<String>, Refusal> {
        let host = self.selected.host().and_then(|it| it.written_result());
        let arguments = host.map(type_arguments).unwrap_or_default();
        let yields: Vec<_> =
            self.selected.own_code().filter(|it| matches!(it.kind(), AstKind::YieldExpression(_))).collect();
        let name = if self.selected.awaits() { "AsyncGenerator" } else { "Generator" };
        let is_used =
            |it: &&Node<'p>| !matches!(it.grouped().parent().kind(), AstKind::ExpressionStatement(_));
        let sent = arguments
            .get(2)
            .map(|it| self.spelled(*it))
            .or_else(|| yields.iter().find(is_used).map(|_| "any".to_owned()));
        if let Some((yielded, returns)) = arguments.first().zip(returns) {
            let all = [Some(self.spelled(*yielded)), Some(returns), sent].into_iter().flatten();
            return Ok(Some(format!("{name}<{}>", all.collect::<Vec<_>>().join(", "))));
        }
        let needs_type = |it: &&Node<'p>| {
            is_used(it) || it.operand().is_some_and(|it| self.mover.dependence(it, true) != Dependence::None)
        };
        yields.iter().find(needs_type).filter(|_| host.is_some()).map_or(Ok(None), |it| Err(unspellable(*it)))
    }

    /// A type in a comment may span its lines, or use forms that mean nothing inside another type.
    pub(super) fn spelled(&self, annotation: Node<'p>) -> String {
        if annotation.is_jsdoc() && (annotation.text().contains('\n') || !annotation.reads_as_typescript()) {
            let anew = self.mover.copy_type(annotation, self.selected.first());
            return anew.map_or_else(|_| "any".to_owned(), |it| it.to_string());
        }
        Patch::new(annotation.module).code(annotation).to_string()
    }
}

pub(super) fn constraint(variable: Symbol<'_>) -> Option<Node<'_>> {
    let declaration = variable.nodes(Space::TYPE).find_map(AstKind::as_ts_type_parameter)?;
    declaration.constraint.as_ref().map(|it| Node { module: variable.module, id: it.node_id() })
}

fn type_arguments(annotation: Node<'_>) -> Vec<Node<'_>> {
    let arguments = annotation.kind().as_ts_type_reference().and_then(|it| it.type_arguments.as_ref());
    arguments.into_iter().flat_map(|it| &it.params).map(|it| annotation.to(it.node_id())).collect()
}

fn unspellable(code: Node<'_>) -> Refusal {
    refusal(
        Code::NotApplicable,
        code,
        "has a type that is not known or cannot be spelled; give it an annotation first",
    )
}
