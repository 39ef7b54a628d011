//! Writes what stands in the selection's place: the call, and the jumps that it reports.

use super::body::Answer;
use super::signature::Signature;
use super::{Extraction, Home, Role, Variable};
use crate::analysis::flow::{Exit, Jump};
use crate::atoms::extract_function::relay::RETURN;
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::{Lines, Patch, Room, dialect, refusal, room};
use crate::text::Snippet;
use crate::typescript::flow::{jumps, narrowing};
use crate::typescript::syntax::precedence::{Level, Phrase};
use crate::typescript::syntax::{Node, Spanned};

impl<'p> Extraction<'_, '_, 'p> {
    /// `lines` are the declarations that stay in the host.
    pub(super) fn place(
        &self,
        patch: &mut Patch<'p>,
        signature: &Signature<'p>,
        mut lines: Lines<'p>,
        body: Lines<'p>,
    ) -> Result<(), Refusal> {
        let (selected, definition) = (self.selected, self.definition(signature, body)?);
        if self.home == Home::Nested {
            lines.push(definition);
        } else if !self.is_repeat {
            self.home.insert(patch, selected, definition);
        }
        if let Some(value) = selected.expression() {
            let call = self.call(signature, true);
            patch.replace(
                value,
                if signature.is_boxed {
                    Phrase::new(call.at_least(Level::Call).then(".value"), Level::Call)
                } else {
                    call
                },
            );
            if self.home == Home::Nested {
                let is_in_sight = |room: &Room<'p>| {
                    let mut declarations =
                        value.descendants().filter_map(Node::symbol).map(|it| it.place().range);
                    !room.anchor.is_loop()
                        || declarations.all(|it| {
                            value.range().contains_range(it) || !room.anchor.range().contains_range(it)
                        })
                };
                let problem =
                    "needs a closure, and no statement can stand beside it; select the statement around it";
                let room = Room::around(value)
                    .filter(is_in_sight)
                    .ok_or_else(|| refusal(Code::NameCapture, value, problem))?;
                let is_guarded = |it: Node<'p>| {
                    self.mover.facts(it).iter().any(|it| room.anchor.holds(it.test) && !value.holds(it.test))
                };
                for reference in narrowing::references(value)
                    .filter(|it| is_guarded(*it) && narrowing::survives_closure(*it, value))
                {
                    if self.mover.restoration(reference, self.mover.facts(reference), value)?.is_some() {
                        return Err(refusal(Code::NameCapture, value, problem));
                    }
                }
                room.insert(patch, lines);
            }
            return Ok(());
        }
        self.receive(&mut lines, signature)?;
        if selected.first().is_listed() {
            room::replace_range(patch, selected.first(), selected.text, lines);
        } else {
            Room { anchor: selected.first() }.replace(patch, lines);
        }
        Ok(())
    }

    fn call(&self, signature: &Signature<'p>, waits: bool) -> Phrase {
        let owner = if matches!(self.home, Home::Method(_)) { "this." } else { "" };
        let is_inferred = |name: &str| {
            let mut annotations = signature.parameters.iter().filter_map(|it| it.annotation.as_deref());
            annotations.any(|it| it.trim_end_matches("[]") == name)
        };
        let variables: Vec<_> = signature.type_variables.iter().map(|it| it.name()).collect();
        let generics = if self.selected.module().is_javascript() || variables.iter().all(|it| is_inferred(it))
        {
            String::new()
        } else {
            format!("<{}>", variables.join(", "))
        };
        let arguments: Vec<_> = signature.parameters.iter().map(|it| it.symbol.name()).collect();
        let call = format!("{owner}{}{generics}({})", self.name, arguments.join(", "));
        if self.selected.yields() {
            Phrase::new(format!("yield* {call}"), Level::Assignment)
        } else if self.selected.awaits() && waits {
            Phrase::new(format!("await {call}"), Level::Unary)
        } else {
            Phrase::new(call, Level::Call)
        }
    }

    fn receive(&self, lines: &mut Lines<'p>, signature: &Signature<'p>) -> Result<(), Refusal> {
        let (call, [value_key, exit_key]) = (self.call(signature, true), self.keys());
        let mut names = self.mover.names_beside(self.selected.first());
        names.reserve(self.name);
        let answer = names.fresh(if self.answer() == Answer::Tagged { "outcome" } else { "result" });
        let declaration = Snippet::from(format!("const {answer} = ")).then(call.clone().item());
        let (first, last) = (self.relay.exits.first().copied(), self.relay.exits.last().copied());
        let test = |test: String, exit: Option<Exit>, value: &str, lines: &mut Lines<'p>| {
            exit.and_then(|it| self.jump(it, value))
                .into_iter()
                .for_each(|jump| lines.statement(Snippet::from(format!("if ({test}) ")).then(jump)));
        };
        match self.answer() {
            Answer::Plain if self.relay.returns_call() && signature.is_boxed => {
                lines.give_back(Phrase::new(call.at_least(Level::Call).then(".value"), Level::Call));
                return Ok(());
            }
            Answer::Plain if self.relay.returns_call() => {
                lines.give_back(self.call(signature, jumps::is_protected(self.selected.first())));
                return Ok(());
            }
            // The compiler takes only a plain call of a declared function for a dead end, and not before a `finally`.
            Answer::Plain
                if last.is_none()
                    && self.is_typed()
                    && (self.home == Home::Nested || call.level != Level::Call || self.has_finally()) =>
            {
                let may_return = self.selected.host().is_some_and(|it| !it.node.is_constructor());
                lines.statement(Snippet::from(if may_return { "return " } else { "throw " }).then(call.code));
            }
            Answer::Plain => self.receive_results(lines, call, signature, &answer)?,
            Answer::Flag => test(call.code.to_string(), first, "", lines),
            Answer::Value => {
                lines.statement(declaration);
                test(format!("{answer} !== undefined"), first, &answer, lines);
            }
            Answer::Boxed => {
                lines.statement(declaration);
                test(answer.clone(), first, &format!("{answer}.{value_key}"), lines);
            }
            Answer::Tagged => {
                lines.statement(declaration);
                let mut is_assigned = false;
                for &exit in &self.relay.exits {
                    if exit != RETURN && !std::mem::replace(&mut is_assigned, true) {
                        self.assign(lines, &answer);
                    }
                    let value = format!("{answer}.{value_key}");
                    test(
                        format!("{answer}.{exit_key} === {}", self.label(exit)),
                        Some(exit).filter(|_| Some(exit) != last),
                        &value,
                        lines,
                    );
                }
                self.declare(lines, &answer)?;
            }
        }
        last.and_then(|it| self.jump(it, "")).into_iter().for_each(|it| lines.statement(it));
        Ok(())
    }

    fn receive_results(
        &self,
        lines: &mut Lines<'p>,
        call: Phrase,
        signature: &Signature<'p>,
        answer: &str,
    ) -> Result<(), Refusal> {
        let results: Vec<_> = self.results().collect();
        let names: Vec<_> = results.iter().map(|it| it.symbol.name()).collect();
        let pattern = format!("{{ {} }}", names.join(", "));
        match results[..] {
            [] => lines.statement(call.statement()),
            [only] if !signature.is_boxed && !self.has_literal_type(only) && only.role == Role::Declared => {
                self.declare_one(lines, only, call.item())?;
            }
            [only] if !signature.is_boxed && only.role != Role::Declared => {
                lines.statement(Snippet::from(format!("{} = ", names[0])).then(call.item()))
            }
            _ if results.iter().all(|it| it.role != Role::Declared) => {
                lines.statement(Snippet::from(format!("{pattern} = ")).then(call.item()).parenthesized());
            }
            _ if results.iter().all(|it| it.role == Role::Declared && !self.needs_annotation(it)) => {
                let keyword = results.iter().map(|it| keyword(it)).max().unwrap_or("const");
                lines.statement(Snippet::from(format!("{keyword} {pattern} = ")).then(call.item()));
            }
            _ => {
                lines.statement(Snippet::from(format!("const {answer} = ")).then(call.item()));
                self.assign(lines, answer);
                self.declare(lines, answer)?;
            }
        }
        Ok(())
    }

    fn assign(&self, lines: &mut Lines<'p>, answer: &str) {
        for name in self.results().filter(|it| it.role != Role::Declared).map(|it| it.symbol.name()) {
            lines.statement(format!("{name} = {answer}.{name}"));
        }
    }

    fn declare(&self, lines: &mut Lines<'p>, answer: &str) -> Result<(), Refusal> {
        let mut declared = self.results().filter(|it| it.role == Role::Declared);
        declared
            .try_for_each(|it| self.declare_one(lines, it, format!("{answer}.{}", it.symbol.name()).into()))
    }

    fn declare_one(
        &self,
        lines: &mut Lines<'p>,
        variable: &Variable<'p>,
        value: Snippet,
    ) -> Result<(), Refusal> {
        let (symbol, name) = (variable.symbol, variable.symbol.name());
        let is_open = !symbol.flags().is_const_variable()
            && symbol.own_binder().is_some_and(|it| it.value.map(Node::bare).is_none_or(Node::is_nullish));
        if self.needs_annotation(variable) && self.evolves(symbol) && is_open {
            lines.statement(format!("{} {name}", keyword(variable)));
            lines.statement(Snippet::from(format!("{name} = ")).then(value));
            return Ok(());
        }
        let annotation = self
            .needs_annotation(variable)
            .then(|| self.declared_type(symbol, variable.first))
            .transpose()?;
        lines.statement(
            dialect::declaration(keyword(variable), name, annotation, symbol.module).then(" = ").then(value),
        );
        Ok(())
    }

    /// Whether later code needs a wider type than that of the variable's last value.
    fn needs_annotation(&self, variable: &Variable<'p>) -> bool {
        let symbol = variable.symbol;
        let mut later = symbol.uses().filter(|it| !self.selected.holds(*it));
        let is_list = symbol.own_binder().and_then(|it| it.value).is_some_and(Node::is_empty_list);
        let grows = |it: Node<'p>| {
            it.grouped().accessed().is_some_and(|it| matches!(it.name, Some("push" | "unshift") | None))
        };
        let is_narrowed = || !self.mover.is_single(variable.first) || self.evolves(symbol);
        let is_annotated = symbol.own_binder().is_some_and(|it| it.written_type().is_some());
        self.is_typed()
            && (symbol.assignments().any(|it| !self.selected.holds(it))
                && is_narrowed()
                && (is_annotated || !self.mover.is_boolean(variable.first))
                || is_list && self.evolves(symbol) && later.any(grows))
    }

    fn has_finally(&self) -> bool {
        let mut around = self.selected.first().ancestors().take_while(|it| !it.is_frame());
        around.any(|it| it.kind().as_try_statement().is_some_and(|it| it.finalizer.is_some()))
    }

    fn jump(&self, exit: Exit, value: &str) -> Option<Snippet> {
        let Exit::Jump(jump) = exit else { return None };
        let original =
            self.selected.jumps_of(jump).next().and_then(Node::operand).map(|it| it.module.copy(it.bare()));
        let (keyword, operand) = match jump {
            Jump::Return if self.relay.carries_value => ("return", Some(value.into())),
            Jump::Return => ("return", original),
            Jump::Break => ("break", original),
            Jump::Continue => ("continue", original),
        };
        Some(Snippet::join(std::iter::once(keyword.into()).chain(operand), " "))
    }
}

fn keyword(variable: &Variable<'_>) -> &'static str {
    match variable.symbol.binder().and_then(|it| it.node.parent().kind().as_variable_declaration()) {
        Some(declaration) => declaration.kind.as_str(),
        None if variable.symbol.is_reassigned() => "let",
        None => "const",
    }
}
