//! TypeScript as the engine sees it.

use std::borrow::Cow;

use super::imports::cycles;
use super::references::{self, Reach, Subject};
use super::scopes::Role;
use super::syntax::names;
use super::types::Types;
use super::{Module, Program};
use crate::analysis::language::{Found, Language, Parsed};
use crate::analysis::outline::Outline;
use crate::analysis::quotes::Token;
use crate::analysis::{Damage, Gaps};
use crate::report::{Code, Refusal};
use crate::text::{AppliedChange, FilePath, TextRange, TextSize};
use crate::workspace::{FileKind, Snapshot};

impl Language for Program {
    const KIND: FileKind = FileKind::TypeScript;

    type Module = Module;
    type Types<'p> = Types<'p>;
    type Subject<'p> = Subject<'p>;

    fn snapshot(&self) -> &Snapshot {
        &self.snapshot
    }

    fn gaps(&self) -> &Gaps {
        &self.gaps
    }

    fn types(&self) -> Types<'_> {
        Types::new(self)
    }

    fn own_module(&self, path: &FilePath) -> Result<&Module, Refusal> {
        if !path.is_typescript() {
            return Err(Refusal::new(
                Code::NotApplicable,
                format!("{path} is not a TypeScript or JavaScript file"),
            ));
        }
        self.module(path)
    }

    fn subject_named<'p>(
        types: &Self::Types<'p>,
        module: &'p Module,
        name: &str,
        near: Option<TextRange>,
    ) -> Result<Self::Subject<'p>, Refusal> {
        Subject::named(types.program, module, name, near)
    }

    fn subject_at<'p>(
        types: &Self::Types<'p>,
        module: &'p Module,
        at: TextSize,
    ) -> Option<(Self::Subject<'p>, TextRange)> {
        Subject::at(types.program, module, at)
    }

    fn references<'p>(types: &Self::Types<'p>, subject: Self::Subject<'p>) -> Result<Vec<Found>, Refusal> {
        let found = references::of_subject(types.program, subject, Reach::ThroughAliases)?;
        let sites = found.sites.into_iter().map(|site| {
            let declared =
                site.occurrence().filter(|name| name.role == Role::Declaration).and_then(|name| name.symbol);
            (site.place(), site.grade, declared.is_some_and(|id| site.module.symbol(id).import().is_none()))
        });
        Ok(sites.collect())
    }

    fn outline(module: &Module) -> Cow<'_, Outline> {
        Cow::Borrowed(&module.scopes.outline)
    }

    fn is_prose(module: &Module, range: TextRange) -> bool {
        module.is_in_comment(range.start())
    }

    fn tokens(module: &Module) -> Vec<Token> {
        module.tokens()
    }

    fn has_new_cycle(&self, before: &Self, change: &AppliedChange) -> bool {
        cycles::require_no_early_read(before, self, change).is_err()
    }

    fn fault_of_name(name: &str) -> Option<&'static str> {
        if !names::is_identifier(name) {
            Some("is not an identifier")
        } else {
            names::is_reserved(name).then_some("is a reserved word")
        }
    }
}

impl Parsed for Module {
    fn damage(&self) -> &[Damage] {
        &self.scopes.damage
    }
}
