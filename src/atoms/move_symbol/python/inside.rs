//! The imports and strings inside the moved code, which name things as the old file did.

use ruff_python_ast::token::TokenKind;

use super::adaptation::Adaptation;
use super::draft::Writer;
use crate::python::imports::users::Way;
use crate::python::imports::{Address, Placement, load_order, paths, strings};
use crate::python::modules::Variable;
use crate::python::scopes::{Import, ScopeId};
use crate::python::syntax::layout;
use crate::report::Refusal;
use crate::text::{Ranged, Snippet, TextRange, mentions};

impl<'p> Writer<'_, 'p> {
    /// Doctests and `eval` use globals that the code itself may not. Only a library's are imported for them,
    /// since that cannot close a cycle.
    pub(super) fn supply_strings(&mut self, adaptation: &Adaptation<'_, 'p>) -> Result<(), Refusal> {
        let (moved, source, target) = (adaptation.moved, adaptation.moved.module, adaptation.target);
        let globals = source.scopes.symbols().map(|id| Variable { module: source, id });
        let is_left_out = |it: &Variable<'p>| {
            it.scope() == ScopeId::MODULE
                && it.bindings().next().is_some()
                && !it.occurrences().any(|occurrence| moved.holds(occurrence))
                && moved.statements.iter().any(|statement| mentions(source.text(*statement), it.name()))
        };
        for variable in globals.filter(is_left_out) {
            let (name, uses) = (variable.name(), strings::in_code(source, variable.name()));
            let Some(range) = uses.into_iter().find(|&usage| moved.holds(usage)) else { continue };
            let place = source.place(range);
            match &self.importer.specs(variable, target)?[..] {
                _ if self.importer.has(variable, target) => {}
                [spec]
                    if self.loaded_by(target, spec).is_none()
                        && self.importer.freed(spec.clone(), target) == *spec =>
                {
                    self.importer.add_unread(target, spec.clone(), Placement::Top);
                }
                _ if strings::is_example(source.source.line_text(range.start())) => {
                    self.draft.warnings.push(format!("the example at {place} has to import `{name}` now"));
                }
                _ => self.draft.doubts.push((place, format!("{} will not have `{name}`", target.path()))),
            }
        }
        Ok(())
    }

    /// Strings in the moved code may spell the symbol's own dotted name.
    pub(super) fn follow_inner_strings(&self, adaptation: &mut Adaptation<'_, 'p>) -> Result<(), Refusal> {
        let (moved, target) = (adaptation.moved, adaptation.target.path());
        for user in self
            .whole
            .each()
            .flat_map(|own| &own.users)
            .filter(|it| it.module == moved.module && moved.holds(it.range))
        {
            if let Way::Path { owner, .. } = user.way {
                adaptation
                    .edits
                    .push((owner, Address::of_file(self.program, target, target, false)?.to_string().into()));
            }
        }
        Ok(())
    }

    /// Imports inside the moved code may be relative, or name the file that it lands in.
    pub(super) fn translate_inner_imports(
        &mut self,
        adaptation: &mut Adaptation<'_, 'p>,
    ) -> Result<(), Refusal> {
        let (source, target) = (adaptation.moved.module, adaptation.target);
        let statements = source.scopes.imports.chunk_by(|a, b| a.statement == b.statement);
        for statement in
            statements.filter(|it| it[0].member.is_some() && adaptation.moved.holds(it[0].statement))
        {
            let first = &statement[0];
            let is_defined_there = |it: &Import| {
                it.alias.is_none()
                    && it
                        .member
                        .as_ref()
                        .and_then(|it| target.scopes.bound_in(ScopeId::MODULE, it))
                        .is_some_and(|it| !load_order::is_for_types(Variable { module: target, id: it }))
            };
            let has_siblings =
                source.tree().block_of(first.statement).is_some_and(|(block, index)| index + 1 < block.len());
            let is_own = paths::is_file(&self.program.imported_module(source.path(), first), target.path());
            if is_own
                && statement.iter().all(is_defined_there)
                && has_siblings
                && layout::has_own_lines(&source.source, first.statement)
                && first.scope != ScopeId::MODULE
            {
                let mut lines = source.source.full_lines(first.statement);
                let follows_import = source.source.text()[..lines.start().to_usize()]
                    .lines()
                    .next_back()
                    .is_some_and(|it| matches!(it.split_whitespace().next(), Some("import" | "from")));
                if !follows_import && source.source.line_text(lines.end()).trim().is_empty() {
                    lines = TextRange::new(lines.start(), source.source.next_line_start(lines.end()));
                }
                adaptation.edits.push((lines, Snippet::new()));
                continue;
            }
            let address = self.importer.translate(source, first, target)?.module;
            let is_same = Address::of(first).resolve(self.program, target.path())
                == address.resolve(self.program, target.path());
            let tokens = source.tree().tokens().in_range(first.statement).iter().skip(1);
            let range = tokens
                .take_while(|token| token.kind() != TokenKind::Import)
                .map(Ranged::range)
                .reduce(TextRange::cover);
            adaptation.edits.extend(range.filter(|_| !is_same).map(|it| (it, address.to_string().into())));
        }
        Ok(())
    }
}
