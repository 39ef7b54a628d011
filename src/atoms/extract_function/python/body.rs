//! Writes the new function: its signature, its declarations, and the selected code with its exits recast.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::Extraction;
use super::selected::Piece;
use super::variables::Used;
use crate::analysis::flow::{Exit, Jump};
use crate::atoms::extract_function::relay::Signal;
use crate::python::scopes::{Role, ScopeId};
use crate::python::syntax::layout::{self, Room};
use crate::python::syntax::nodes::MethodKind;
use crate::python::syntax::precedence;
use crate::text::{Ranged, Snippet, TextLen, TextRange, TextSize};

type Replacement = (TextRange, Snippet);

impl<'p> Extraction<'p> {
    /// Written from the left margin.
    pub(super) fn definition(&self) -> Snippet {
        let room = self.room().after(self.home.margin(self.module));
        let inner = room.after(room.indent_unit);
        let mut lines = self.declarations();
        lines.push(self.code());
        if self.reaches_end && self.selected.expression().is_none() {
            lines.extend(self.final_return(inner));
        }
        let body = Snippet::from("\n").then(Snippet::join(lines, "\n")).reindented("", room.indent_unit);
        self.host_declarations().then(self.signature(room)).then(body)
    }

    /// Without the receiver.
    pub(super) fn parameters(&self) -> impl Iterator<Item = &Used<'p>> {
        self.variables.all.iter().filter(|it| {
            it.is_input()
                && Some(it.symbol) != self.home.receiver
                && !self.home.sees(&self.selected, it.owner)
        })
    }

    pub(super) fn receiver_name(&self) -> Option<&'p str> {
        let scopes = &self.module.scopes;
        Some(self.module.text(scopes.bindings(self.home.receiver?).next()?))
    }

    /// How a signal spells `exit`.
    pub(super) fn label(&self, exit: Exit) -> String {
        let quote = layout::usual_quote(self.module);
        match exit {
            Exit::Jump(jump) => format!("{quote}{}{quote}", keyword(jump)),
            _ => "None".to_owned(),
        }
    }

    fn signature(&self, room: Room<'_>) -> Snippet {
        let decorator = match self.home.method.as_ref().map(|it| it.kind) {
            Some(MethodKind::Class) => "@classmethod\n",
            Some(MethodKind::Static) => "@staticmethod\n",
            _ => "",
        };
        let keyword = if self.survey.awaits { "async def" } else { "def" };
        let mut head = Snippet::from(format!("{decorator}{keyword} {}", self.name));
        let generic = Snippet::join(self.type_parameters().into_iter().map(|it| self.module.copy(it)), ", ");
        if !generic.is_empty() {
            head = head.then("[").then(generic).then("]");
        }
        let after = |mark: &str, annotation: Option<Snippet>| {
            annotation.map(|it| Snippet::from(mark).then(it)).unwrap_or_default()
        };
        let annotated =
            |it: &Used<'_>| Snippet::from(it.name).then(after(": ", self.parameter_annotation(it)));
        let parameters: Vec<_> = self
            .receiver_name()
            .map(Snippet::from)
            .into_iter()
            .chain(self.parameters().map(annotated))
            .collect();
        room.list(head, &parameters, after(" -> ", self.return_annotation()).then(":"))
    }

    /// `global` and `nonlocal` statements that the selection does not bring along.
    fn declarations(&self) -> Vec<Snippet> {
        let (scopes, source) = (&self.module.scopes, &self.module.source);
        let brought: Vec<_> =
            self.survey.declarations.iter().flat_map(|&it| scopes.occurrences_in(it)).collect();
        let assigned = self.variables.all.iter().filter(|it| it.is_shared() && it.change.is_some());
        let mut wanted: Vec<_> = assigned.map(|it| (it.symbol, it.name)).collect();
        // A global that an outer function hides is reached only through the host's declaration.
        for name in scopes.occurrences_in(self.selected.range) {
            let (symbol, text) = (name.symbol, self.module.text(name));
            let is_hidden = || {
                scopes.lookup(source, self.selected.scope, text) == Some(symbol)
                    && scopes.occurrences_of(symbol).any(|it| it.role == Role::Global)
                    && scopes.lookup(source, self.home.scope, text) != Some(symbol)
            };
            if scopes.symbol(symbol).scope == ScopeId::MODULE
                && !wanted.contains(&(symbol, text))
                && is_hidden()
            {
                wanted.push((symbol, text));
            }
        }
        wanted.retain(|(symbol, _)| !brought.iter().any(|it| it.symbol == *symbol));
        let statement = |(keyword, is_global): (&str, bool)| {
            let chosen =
                wanted.iter().filter(|it| (scopes.symbol(it.0).scope == ScopeId::MODULE) == is_global);
            let names: Vec<_> = chosen.map(|it| it.1).collect();
            (!names.is_empty()).then(|| format!("{keyword} {}", names.join(", ")).into())
        };
        [("global", true), ("nonlocal", false)].into_iter().filter_map(statement).collect()
    }

    /// Lines above the new function that keep a shared variable the host's, and keep its annotation.
    fn host_declarations(&self) -> Snippet {
        let mut lines = Snippet::new();
        for variable in self.variables.all.iter().filter(|it| it.is_shared() && it.owner == self.home.scope) {
            let annotation =
                self.shared_annotations().find(|it| self.module.text(&*it.target) == variable.name);
            let mut bindings = self.module.scopes.bindings(variable.symbol);
            let stays_bound = variable.owner == ScopeId::MODULE
                || bindings.any(|it| it.scope == variable.owner && !self.selected.holds(it));
            if let Some(assignment) = annotation.filter(|_| variable.owner != ScopeId::MODULE) {
                let copy =
                    self.module.copy(TextRange::new(assignment.start(), self.annotation_end(assignment)));
                lines
                    .push(copy.reindented(self.module.source.indentation(assignment.start()), "").then("\n"));
            } else if !stays_bound {
                lines.push(format!("{}: object\n", variable.name));
            }
        }
        if lines.is_empty() { lines } else { lines.then("\n") }
    }

    /// Python forbids an annotation on a name that is declared `global` or `nonlocal`.
    fn shared_annotations(&self) -> impl Iterator<Item = &'p ast::StmtAnnAssign> {
        let is_shared = |name: &str| self.variables.all.iter().any(|it| it.is_shared() && it.name == name);
        self.survey.annotated.iter().copied().filter(move |it| is_shared(self.module.text(&*it.target)))
    }

    /// After any parentheses around the annotation.
    fn annotation_end(&self, assignment: &ast::StmtAnnAssign) -> TextSize {
        let tokens = self.module.tree().tokens();
        let annotation = (&*assignment.annotation).into();
        ast::token::parenthesized_range(annotation, assignment.into(), tokens)
            .unwrap_or(assignment.annotation.range())
            .end()
    }

    fn code(&self) -> Snippet {
        let (module, selected) = (self.module, &self.selected);
        let mut replacements = self.deeper_stack_levels();
        replacements
            .extend(self.survey.jumps.iter().flat_map(|&(jump, statement)| self.recast(jump, statement)));
        replacements.extend(self.shared_annotations().map(|it| match it.value {
            Some(_) => (TextRange::new(it.target.end(), self.annotation_end(it)), Snippet::new()),
            None => (it.range, "pass".into()),
        }));
        let code = module.copy_with(selected.extent, replacements);
        let code = code.reindented(module.source.indentation(selected.range.start()), "");
        match selected.piece {
            Piece::Statements { .. } => code,
            Piece::Expression(_) if precedence::breaks_line(&code) => {
                Snippet::from("return ").then(self.room().hanging(code))
            }
            Piece::Expression(Expr::Yield(_) | Expr::YieldFrom(_)) => {
                Snippet::from("return ").then(code.parenthesized())
            }
            Piece::Expression(_) => Snippet::from("return ").then(precedence::as_value(code)),
        }
    }

    /// Turns a jump into a `return` that tells the caller to make it.
    fn recast(&self, jump: Jump, statement: AnyNodeRef<'_>) -> Vec<Replacement> {
        let (signal, results) = self.answer(Exit::Jump(jump));
        let value = statement
            .as_stmt_return()
            .and_then(|it| it.value.as_deref())
            .filter(|_| self.relay.carries_value);
        let Some(value) = value else {
            let items = self.items_without_value(signal, results);
            let is_as_written = items.is_empty()
                && jump == Jump::Return
                && self.survey.return_values().all(|it| it.is_none());
            let text = format!("return {}", items.join(", "));
            return if is_as_written {
                Vec::new()
            } else {
                vec![(statement.range(), text.trim_end().into())]
            };
        };
        if signal.is_none() && results.is_empty() {
            return Vec::new();
        }
        let written = self
            .module
            .source
            .trimmed(TextRange::new(statement.start() + "return".text_len(), statement.end()));
        let is_bare_tuple = value.as_tuple_expr().is_some_and(|it| !it.parenthesized);
        let (open, close) = if is_bare_tuple { ("(", ")") } else { ("", "") };
        let before: String = signal.iter().map(|it| format!("{it}, ")).collect();
        let after: String = results.iter().map(|it| format!(", {it}")).collect();
        vec![
            (TextRange::new(statement.start(), written.start()), format!("return {before}{open}").into()),
            (TextRange::empty(written.end()), format!("{close}{after}").into()),
        ]
    }

    fn final_return(&self, room: Room<'_>) -> Option<Snippet> {
        let (signal, results) = self.answer(Exit::End);
        let items: Vec<_> =
            self.items_without_value(signal, results).into_iter().map(Snippet::from).collect();
        if items.is_empty() || self.relay.returns_call() {
            return None;
        }
        let flat = Snippet::from("return ").then(Snippet::join(items.iter().cloned(), ", "));
        Some(if room.fits(&flat) || items.len() == 1 {
            flat
        } else {
            Snippet::from("return ").then(room.column(&items))
        })
    }

    fn items_without_value(&self, signal: Option<String>, results: Vec<&str>) -> Vec<String> {
        let value = self.relay.carries_value && !self.relay.returns_call();
        let rest = value.then_some("None").into_iter().chain(results);
        signal.into_iter().chain(rest.map(str::to_owned)).collect()
    }

    /// The signal and the results that are returned at `exit`. A result that nobody reads there is `None`.
    fn answer(&self, exit: Exit) -> (Option<String>, Vec<&'p str>) {
        let effective = self.relay.effective(exit);
        let signal = match self.relay.signal {
            Signal::None | Signal::Value => None,
            Signal::Flag => {
                Some(if self.relay.exits.first() == Some(&effective) { "True" } else { "False" }.to_owned())
            }
            Signal::Label => Some(self.label(effective)),
        };
        (
            signal,
            self.variables.results().map(|it| if it.is_result_at(exit) { it.name } else { "None" }).collect(),
        )
    }
}

pub(super) fn keyword(jump: Jump) -> &'static str {
    match jump {
        Jump::Return => "return",
        Jump::Break => "break",
        Jump::Continue => "continue",
    }
}
