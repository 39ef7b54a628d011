//! The edits that the moved code itself gets on its way.

use super::deferral;
use super::moved_code::MovedCode;
use crate::python::Module;
use crate::python::imports::Spec;
use crate::python::scopes::{Occurrence, Role, ScopeId};
use crate::python::syntax::{labels, layout};
use crate::report::{Code, Refusal};
use crate::text::{Ranged, Snippet, TextRange, TextSize};

/// What makes one piece of code work in another file.
pub(super) struct Adaptation<'c, 'p> {
    pub(super) moved: &'c MovedCode<'p>,
    pub(super) target: &'p Module,
    /// Where it lands.
    pub(super) at: TextSize,
    /// Whether its annotations are deferred there.
    pub(super) defers: bool,
    pub(super) edits: Edits,
    /// Imports for the inside of functions, each with the statement that it goes before.
    pub(super) local_imports: Vec<(TextRange, Spec)>,
    /// Imports that stand right above the code.
    pub(super) late_imports: Vec<Spec>,
    pub(super) quoted: Vec<TextRange>,
}

pub(super) type Edits = Vec<(TextRange, Snippet)>;

impl Adaptation<'_, '_> {
    pub(super) fn respell(&mut self, uses: &[&Occurrence], spelling: &str) -> Result<(), Refusal> {
        let source = self.moved.module;
        let root = spelling.split('.').next().unwrap_or(spelling);
        for &occurrence in uses.iter().filter(|usage| source.text(**usage) != spelling) {
            let local = source.scopes.lookup(&source.source, occurrence.scope, root);
            if local.is_some_and(|it| source.scopes.symbol(it).scope != ScopeId::MODULE)
                || occurrence.role != Role::Read
            {
                let message = format!(
                    "in {} this has to be spelled `{spelling}`, which a local name hides here; rename that first",
                    self.target.path()
                );
                return Err(Refusal::new(Code::NameCapture, message).at(source.place(occurrence)));
            }
            self.edits.push((occurrence.range, spelling.into()));
        }
        Ok(())
    }

    /// The lines to go above the code, and the edits to it.
    pub(super) fn finish(mut self) -> Result<(Option<Snippet>, Edits), Refusal> {
        self.edits.extend(labels::keep(self.moved.module, self.edits.iter().map(|it| it.0))?);
        let source = self.moved.module;
        self.quoted.sort_by_key(|it| it.start());
        self.quoted.dedup();
        for &annotation in &self.quoted {
            let quote = deferral::quote_for(source, annotation);
            self.edits.extend(
                [annotation.start(), annotation.end()].map(|at| (TextRange::empty(at), quote.into())),
            );
        }
        self.local_imports.sort_by_key(|(opening, spec)| (opening.start(), spec.to_string()));
        for group in self.local_imports.chunk_by(|a, b| a.0 == b.0) {
            let start = layout::with_comments(source, group[0].0).start();
            let margin = source.source.indentation(start);
            let specs: Vec<_> = group.iter().map(|it| it.1.clone()).collect();
            let lines: String = statements(&specs).iter().map(|it| format!("{margin}{it}\n")).collect();
            self.edits.push((TextRange::empty(source.source.line_start(start)), (lines + "\n").into()));
        }
        self.late_imports.sort_by_key(ToString::to_string);
        let opening =
            (!self.late_imports.is_empty()).then(|| statements(&self.late_imports).join("\n").into());
        Ok((opening, self.edits))
    }
}

/// One statement for each run of names from the same module.
fn statements(specs: &[Spec]) -> Vec<String> {
    let runs = specs.chunk_by(|a, b| a.module == b.module && a.member.is_some() && b.member.is_some());
    runs.map(|run| run[1..].iter().fold(run[0].to_string(), |line, it| format!("{line}, {}", it.entry())))
        .collect()
}
