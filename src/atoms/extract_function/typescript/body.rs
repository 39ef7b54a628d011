//! Writes the new function.

use oxc_ast::AstKind;

use super::signature::{Signature, constraint};
use super::{Extraction, Home, Role, Variable};
use crate::analysis::flow::{Exit, Jump};
use crate::atoms::extract_function::relay::{RETURN, Signal};
use crate::report::{Code, Refusal};
use crate::rewrite::typescript::{Dependence, Lines, Patch, Room, dialect, extent, refusal};
use crate::text::Snippet;

use crate::typescript::flow::{jumps, narrowing};
use crate::typescript::syntax::Node;
use crate::typescript::syntax::precedence::{Level, Phrase};

/// A header that would be wider has each parameter on a line of its own.
const WIDEST_HEADER: usize = 100;

/// How the answer of the new function is made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Answer {
    /// The results, or the returned value.
    Plain,
    /// The returned value, or `undefined`.
    Value,
    /// True for the first exit.
    Flag,
    /// `{ value }`, or `undefined`.
    Boxed,
    /// An object that names the exit.
    Tagged,
}

impl<'p> Extraction<'_, '_, 'p> {
    pub(super) fn answer(&self) -> Answer {
        match self.relay.signal {
            Signal::None => Answer::Plain,
            Signal::Value => Answer::Value,
            Signal::Flag if self.results().next().is_some() => Answer::Tagged,
            Signal::Flag if self.relay.carries_value => Answer::Boxed,
            Signal::Flag => Answer::Flag,
            Signal::Label => Answer::Tagged,
        }
    }

    /// The declarations that stay in the host, and the body.
    pub(super) fn body(
        &self,
        patch: &mut Patch<'p>,
        signature: &Signature<'p>,
    ) -> Result<(Lines<'p>, Lines<'p>), Refusal> {
        let (selected, module) = (self.selected, patch.module);
        let (mut outside, mut body) = (self.mover.lines(module), self.mover.lines(module));
        for (symbol, annotation) in &signature.locals {
            body.statement(dialect::declaration("let", symbol.name(), annotation.as_deref(), module));
        }
        if let Some(value) = selected.expression() {
            let phrase = patch.take(value, Phrase::name(self.name));
            body.give_back(if signature.is_boxed {
                object(vec![Snippet::from("value: ").then(phrase.item())])
            } else {
                phrase
            });
            return Ok((outside, body));
        }
        let mut inner = patch.clone();
        for &jump in &selected.jumps {
            self.rewrite_jump(&mut inner, jump, signature);
        }
        let mut left = Vec::new();
        for variable in self.variables.iter().filter(|it| matches!(it.role, Role::Left | Role::Split)) {
            left.extend(self.leave_behind(&mut inner, variable, &mut outside)?);
        }
        let text = module.source.trimmed(selected.text);
        let start = if module.text(text).starts_with(';') { text.add_start(1.into()) } else { text };
        for part in crate::rewrite::typescript::room::around(module, start, &left) {
            body.push(inner.code(part));
        }
        let ending = self.reaches_end.then(|| self.handed_back(Exit::End, None, signature)).flatten();
        ending.into_iter().for_each(|it| body.give_back(it));
        Ok((outside, body))
    }

    pub(super) fn definition(&self, signature: &Signature<'p>, body: Lines<'p>) -> Result<Snippet, Refusal> {
        let (name, selected, habits) = (self.name, self.selected, body.habits);
        let (prefix, star) =
            (if selected.awaits() { "async " } else { "" }, if selected.yields() { "*" } else { "" });
        let is_documented = selected.module().is_javascript();
        let suffix = |annotation: &Option<String>| {
            annotation.as_ref().filter(|_| !is_documented).map(|it| format!(": {it}")).unwrap_or_default()
        };
        let variables: Vec<_> = signature
            .type_variables
            .iter()
            .filter(|_| !is_documented)
            .map(|it| match constraint(*it) {
                Some(bound) => format!("{} extends {}", it.name(), self.spelled(bound)),
                None => it.name().to_owned(),
            })
            .collect();
        let generics =
            if variables.is_empty() { String::new() } else { format!("<{}>", variables.join(", ")) };
        let (head, arrow, end) = match self.home {
            Home::Top => (format!("{prefix}function{star} {name}"), "", ""),
            Home::Method(member) => {
                let is_private = !selected.module().is_javascript()
                    && member.parent().parent().kind().as_class().is_some_and(|it| it.is_declaration());
                let modifiers = [(is_private, "private "), (member.is_static(), "static ")]
                    .map(|it| if it.0 { it.1 } else { "" });
                (format!("{}{prefix}{star}{name}", modifiers.concat()), "", "")
            }
            Home::Nested if !selected.yields() => {
                (format!("const {name} = {prefix}"), " =>", habits.semicolon)
            }
            Home::Nested => match selected.uses_of_call().next() {
                Some(this) => {
                    return Err(refusal(
                        Code::NameCapture,
                        this,
                        "would mean something else in a new generator; put it into a variable first",
                    ));
                }
                None => (format!("const {name} = {prefix}function* "), "", habits.semicolon),
            },
        };
        let parameters: Vec<_> = signature
            .parameters
            .iter()
            .map(|it| format!("{}{}", it.symbol.name(), suffix(&it.annotation)))
            .collect();
        let header = |list: Snippet| {
            Snippet::from(format!("{head}{generics}("))
                .then(list)
                .then(format!("){}{arrow} ", suffix(&signature.returns)))
        };
        let flat = header(parameters.join(", ").into());
        let is_wide = flat.is_multiline() || flat.to_string().len() > WIDEST_HEADER;
        let column = || {
            Snippet::from(format!("\n{}", parameters.join(",\n"))).reindented("", habits.indent).then("\n")
        };
        let tags = if is_documented { self.tags(signature) } else { Vec::new() };
        Ok(Snippet::from(dialect::documentation(&tags))
            .then(if is_wide && !parameters.is_empty() { header(column()) } else { flat })
            .then(body.block())
            .then(end))
    }

    /// The signature in JSDoc. It leaves out a result that the compiler infers just as well.
    fn tags(&self, signature: &Signature<'p>) -> Vec<String> {
        let variables = signature.type_variables.iter().map(|it| match constraint(*it) {
            Some(bound) => format!("@template {{{}}} {}", self.spelled(bound), it.name()),
            None => format!("@template {}", it.name()),
        });
        let parameters = signature
            .parameters
            .iter()
            .filter_map(|it| Some(format!("@param {{{}}} {}", it.annotation.as_ref()?, it.symbol.name())));
        let is_plain = |it: &&str| matches!(*it, "void" | "Promise<void>" | "boolean" | "string" | "number");
        let returns = signature.returns.as_deref().filter(|it| !is_plain(it));
        variables.chain(parameters).chain(returns.map(|it| format!("@returns {{{it}}}"))).collect()
    }

    pub(super) fn label(&self, exit: Exit) -> String {
        let word = match exit {
            Exit::Jump(Jump::Return) => "return",
            Exit::Jump(Jump::Break) => "break",
            Exit::Jump(Jump::Continue) => "continue",
            Exit::End | Exit::Error => "end",
        };
        self.mover.lines(self.selected.module()).habits.quoted(word)
    }

    /// The member of the answer that holds a returned value, and the one that names the exit.
    pub(super) fn keys(&self) -> [String; 2] {
        let taken: Vec<_> = self.results().map(|it| it.symbol.name()).collect();
        ["value", "exit"].map(|it| crate::typescript::syntax::names::unused_name(it, &taken.join(" ")))
    }

    fn rewrite_jump(&self, patch: &mut Patch<'p>, jump: Node<'p>, signature: &Signature<'p>) {
        let Some(kind) = jumps::kind_of(jump) else { return };
        let is_unchanged = matches!(self.answer(), Answer::Plain | Answer::Value)
            && !signature.is_boxed
            && self.relay.carries_value;
        if kind == Jump::Return && is_unchanged {
            return;
        }
        let value = jump
            .operand()
            .filter(|_| kind == Jump::Return && self.relay.carries_value)
            .map(|it| patch.phrase(it));
        let mut lines = self.mover.lines(jump.module);
        match self.handed_back(Exit::Jump(kind), value, signature) {
            Some(answer) => lines.give_back(answer),
            None => lines.statement("return"),
        }
        patch.write_text(extent(jump), lines.instead_of(jump));
    }

    fn handed_back(&self, exit: Exit, value: Option<Phrase>, signature: &Signature<'p>) -> Option<Phrase> {
        let (exit, [value_key, exit_key]) = (self.relay.effective(exit), self.keys());
        let returns = exit == RETURN && self.relay.carries_value;
        let boxed = || {
            Snippet::from(format!("{value_key}: "))
                .then(value.clone().map_or("undefined".into(), Phrase::item))
        };
        let results: Vec<_> = self
            .results()
            .filter(|it| exit != RETURN && (exit == Exit::End || it.role != Role::Declared))
            .collect();
        let members = results.iter().map(|it| Snippet::from(it.symbol.name()));
        let (is_typed, module) = (self.is_typed(), self.selected.module());
        // The compiler would widen `"left" | "right"` to `string`.
        let keeps_literals = is_typed && results.iter().any(|it| self.has_literal_type(it));
        let exact = |it: Phrase| if keeps_literals { dialect::cast(it, "const", module) } else { it };
        Some(match self.answer() {
            Answer::Plain if returns && signature.is_boxed => object(vec![boxed()]),
            Answer::Plain if returns => return value,
            Answer::Plain if results.is_empty() => return None,
            Answer::Plain if results.len() == 1 && !signature.is_boxed && !keeps_literals => {
                Phrase::name(results[0].symbol.name())
            }
            Answer::Plain => exact(object(members.collect())),
            Answer::Value => value.unwrap_or(Phrase::name("undefined")),
            Answer::Flag => {
                Phrase::name(if self.relay.exits.first() == Some(&exit) { "true" } else { "false" })
            }
            Answer::Boxed if returns => object(vec![boxed()]),
            Answer::Boxed => Phrase::name("undefined"),
            Answer::Tagged => {
                let label = Phrase::name(&self.label(exit));
                let label =
                    if is_typed && !keeps_literals { dialect::cast(label, "const", module) } else { label };
                let tag = Snippet::from(format!("{exit_key}: ")).then(label.code);
                exact(object(std::iter::once(tag).chain(returns.then(boxed)).chain(members).collect()))
            }
        })
    }

    pub(super) fn has_literal_type(&self, variable: &Variable<'p>) -> bool {
        let value = variable.symbol.only_value().filter(|_| variable.symbol.flags().is_const_variable());
        let is_unwritten = variable.symbol.own_binder().is_some_and(|it| it.written_type().is_none());
        let is_literal = value.is_some_and(|it| {
            matches!(self.mover.dependence(it, true), Dependence::Literals(_))
                && self.mover.dependence(it, false) == Dependence::None
        });
        let is_one_of_two = |it: Node<'p>| {
            it.grouped()
                .parent()
                .kind()
                .as_conditional_expression()
                .is_some_and(|own| !it.grouped().is(&own.test))
        };
        let is_needed = |it: Node<'p>| {
            !self.selected.holds(it) && (self.mover.may_expect_literal(it) || is_one_of_two(it))
        };
        // A test can rule out `0`, but not `number`.
        let types = self.mover.types;
        let options = types.alternatives(types.of_symbol(variable.symbol));
        let is_mixed = options.iter().any(|&it| types.widen(it) != it)
            && options.iter().any(|&it| !types.is_primitive(it) && !it.is_nullish());
        let is_tested = |it: Node<'p>| !self.selected.holds(it) && !narrowing::facts(types, it).is_empty();
        self.is_typed()
            && is_unwritten
            && variable
                .symbol
                .uses()
                .any(|it| is_literal && is_needed(it) || value.is_some() && is_mixed && is_tested(it))
    }

    /// Declares the variable in the host. Answers its statement if nothing of that is left.
    fn leave_behind(
        &self,
        patch: &mut Patch<'p>,
        variable: &Variable<'p>,
        outside: &mut Lines<'p>,
    ) -> Result<Option<Node<'p>>, Refusal> {
        let Some(binder) = variable.symbol.own_binder() else { return Ok(None) };
        let (statement, name) = (binder.node.parent(), variable.symbol.name());
        let (Role::Split, Some(value)) = (variable.role, binder.value) else {
            outside.push(
                patch.code(crate::rewrite::typescript::room::with_comments_in(statement, self.selected.text)),
            );
            return Ok(Some(statement));
        };
        let annotation =
            self.is_typed().then(|| self.declared_type(variable.symbol, binder.pattern)).transpose()?;
        let is_read_directly =
            variable.symbol.uses().any(|it| !self.selected.holds(it) && it.frame() == statement.frame());
        outside.statement(match annotation {
            Some(annotation) if is_read_directly => {
                dialect::definite_declaration(name, annotation, patch.module)
            }
            annotation => dialect::declaration("let", name, annotation, patch.module),
        });
        let mut lines = self.mover.lines(patch.module);
        lines.statement(Snippet::from(format!("{name} = ")).then(patch.phrase(value).item()));
        if matches!(statement.kind(), AstKind::VariableDeclaration(_)) {
            Room { anchor: statement }.replace(patch, lines);
        }
        Ok(None)
    }
}

fn object(members: Vec<Snippet>) -> Phrase {
    Phrase::new(Snippet::from("{ ").then(Snippet::join(members, ", ")).then(" }"), Level::Primary)
}
