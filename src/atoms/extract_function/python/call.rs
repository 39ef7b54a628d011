//! Writes what stands in the selection's place: the call, and the jumps that it reports.

use ruff_python_ast::{AnyNodeRef, Expr, Stmt};

use super::Extraction;
use super::body::keyword;
use super::selected::Piece;
use crate::analysis::flow::{Exit, Jump};
use crate::atoms::extract_function::relay::Signal;
use crate::python::syntax::layout::{self, Room};
use crate::python::syntax::precedence;
use crate::report::Refusal;
use crate::text::{Change, Ranged, Snippet, TextRange, unused_name};

impl Extraction<'_> {
    pub(super) fn replace_by_call(&self, change: &mut Change) -> Result<(), Refusal> {
        match self.selected.piece {
            Piece::Expression(expression) => {
                let (range, call) = self.value(expression)?;
                change.replace(&self.module.source, range, call);
            }
            Piece::Statements { block, .. } => self.replace_statements(change, block),
        }
        Ok(())
    }

    /// Whether the host gets variables that only serve to take the answer apart.
    pub(super) fn needs_temporaries(&self) -> bool {
        self.survey.yields_asynchronously || self.relay.signal != Signal::None && !self.tests_call_itself()
    }

    fn replace_statements(&self, change: &mut Change, block: &[Stmt]) {
        let (source, selected) = (&self.module.source, &self.selected);
        let margin = source.indentation(selected.range.start());
        let code = Snippet::join(self.statements(self.room().after(margin)), "\n");
        if layout::has_own_lines(source, selected.range) {
            let lines = TextRange::new(source.line_start(selected.extent.start()), selected.extent.end());
            change.replace(source, lines, Snippet::from(margin).then(code.reindented("", margin)));
        } else if code.is_multiline() {
            let margin = layout::spread_block(change, self.module, block, selected.range);
            change.replace(source, selected.range, code.reindented("", &margin));
        } else {
            change.replace(source, selected.range, code);
        }
    }

    fn value(&self, expression: &Expr) -> Result<(TextRange, Snippet), Refusal> {
        let source = &self.module.source;
        let in_string = self.selected.ancestors.iter().any(|node| node.is_interpolated_element());
        let room = if in_string { Room { columns: usize::MAX, ..self.room() } } else { self.room() };
        let before = &source[TextRange::new(source.line_start(expression.start()), expression.start())];
        let call =
            self.call(room.after(before), "", "").reindented("", source.indentation(expression.start()));
        // Parentheses that only let a statement's expression run over several lines go with it.
        let grouped = precedence::with_parentheses(self.module, expression.range());
        let lead = &source[TextRange::new(source.line_start(grouped.start()), grouped.start())];
        let is_bare = source[grouped].strip_prefix('(').and_then(|it| it.strip_suffix(')')).map(str::trim)
            == Some(&source[expression.range()]);
        let stands_alone =
            self.selected.ancestors.last().is_some_and(|it| it.is_statement() || it.is_elif_else_clause());
        if is_bare && stands_alone && lead.ends_with(' ') && self.survey.yields.is_empty() {
            return Ok((
                grouped,
                self.call(room.after(lead), "", "").reindented("", source.indentation(grouped.start())),
            ));
        }
        precedence::fit(self.module, expression.range(), call, self.program.environment().version)
    }

    fn statements(&self, room: Room<'_>) -> Vec<Snippet> {
        let mut lines = self.declarations_still_needed();
        if self.relay.returns_call() {
            let (before, after) =
                if self.survey.yields.is_empty() { ("return ", "") } else { ("return (", ")") };
            lines.push(self.call(room, before, after));
            return lines;
        }
        let unit = room.indent_unit;
        let (signal, value) = (self.signal_name(), self.temporary("result"));
        let tested = self.relay.exits.split_last().map_or(&[][..], |(_, tested)| tested);
        if self.survey.yields_asynchronously {
            let (item, keyword) =
                (self.temporary("item"), if self.survey.awaits { "async for" } else { "for" });
            lines.push(self.call(room, &format!("{keyword} {item} in "), &format!(":\n{unit}yield {item}")));
        } else if self.tests_call_itself() {
            lines.push(self.call(room, "if ", ":"));
        } else {
            let signal = matches!(self.relay.signal, Signal::Flag | Signal::Label).then_some(&*signal);
            let value = self.relay.carries_value.then_some(&*value);
            let targets: Vec<_> =
                signal.into_iter().chain(value).chain(self.variables.results().map(|it| it.name)).collect();
            lines.push(self.assignment(room, &targets));
        }
        for &exit in tested {
            match self.relay.signal {
                _ if self.tests_call_itself() => {}
                Signal::Value => lines.push(format!("if {value} is not None:").into()),
                Signal::Label => lines.push(format!("if {signal} == {}:", self.label(exit)).into()),
                Signal::Flag | Signal::None => lines.push(format!("if {signal}:").into()),
            }
            lines.extend(self.jump(exit, &value).map(|jump| Snippet::from(unit).then(jump)));
        }
        lines.extend(self.relay.exits.last().and_then(|&last| self.jump(last, &value)));
        lines
    }

    /// The selection's `global` and `nonlocal` statements hold for the whole host.
    fn declarations_still_needed(&self) -> Vec<Snippet> {
        let scopes = &self.module.scopes;
        let host = scopes.scope(self.selected.frame).range;
        let is_needed = |statement: &&TextRange| {
            let mut uses =
                scopes.occurrences_in(**statement).iter().flat_map(|it| scopes.occurrences_of(it.symbol));
            uses.any(|it| host.contains_range(it.range) && !self.selected.holds(it))
        };
        self.survey.declarations.iter().filter(is_needed).map(|&it| self.module.copy(it)).collect()
    }

    fn assignment(&self, room: Room<'_>, targets: &[&str]) -> Snippet {
        let left = if targets.is_empty() { String::new() } else { format!("{} = ", targets.join(", ")) };
        let flat = self.call(room, &left, "");
        if room.fits(&flat) || targets.len() < 2 {
            return flat;
        }
        let targets: Vec<_> = targets.iter().map(|&it| Snippet::from(it)).collect();
        room.column(&targets).then(self.call(room.after(")"), " = ", ""))
    }

    fn jump(&self, exit: Exit, value: &str) -> Option<Snippet> {
        let Exit::Jump(jump) = exit else { return None };
        let first = self.survey.jumps.iter().find(|it| it.0 == jump);
        Some(match first {
            _ if jump == Jump::Return && self.relay.carries_value => format!("return {value}").into(),
            Some((_, statement)) if !self.module.copy(statement).is_multiline() => {
                self.module.text(statement).into()
            }
            Some((_, AnyNodeRef::StmtReturn(it))) => {
                format!("return {}", it.value.as_deref().map_or("None", |value| self.module.text(value)))
                    .into()
            }
            _ => keyword(jump).into(),
        })
    }

    fn call(&self, room: Room<'_>, before: &str, after: &str) -> Snippet {
        let verb = match (self.survey.yields.is_empty(), self.survey.awaits) {
            _ if self.survey.yields_asynchronously => "",
            (false, _) => "yield from ",
            (true, true) => "await ",
            (true, false) => "",
        };
        let (owner, first) = match &self.home.method {
            Some(method) => (format!("{}.", self.receiver_name().unwrap_or(method.class.name())), None),
            None => (String::new(), self.receiver_name()),
        };
        let arguments: Vec<_> =
            first.into_iter().chain(self.parameters().map(|it| it.name)).map(Snippet::from).collect();
        room.list(format!("{before}{verb}{owner}{}", self.name).into(), &arguments, after.into())
    }

    /// Whether the answer is a flag and no more, so that `if` can take the call.
    fn tests_call_itself(&self) -> bool {
        self.relay.signal == Signal::Flag
            && !self.relay.carries_value
            && self.variables.results().next().is_none()
            && self.survey.yields.is_empty()
    }

    fn signal_name(&self) -> String {
        match (self.relay.signal, self.relay.exits.first()) {
            (Signal::Flag, Some(&Exit::Jump(jump))) => self.temporary(&format!("should_{}", keyword(jump))),
            _ => self.temporary("outcome"),
        }
    }

    fn temporary(&self, stem: &str) -> String {
        let scopes = &self.module.scopes;
        let names = scopes
            .occurrences_in(scopes.scope(self.selected.frame).range)
            .iter()
            .map(|it| self.module.text(it));
        unused_name(stem, &names.chain([&*self.name]).collect::<Vec<_>>().join(" "))
    }
}
