//! Python as the engine sees it.

use std::borrow::Cow;

use ruff_python_ast::token::TokenKind as Lexed;

use super::imports::load_order;
use super::references::{self, Reach, Subject};
use super::syntax::names;
use super::types::Types;
use super::{Module, Program};
use crate::analysis::language::{Found, Language, Parsed};
use crate::analysis::outline::Outline;
use crate::analysis::quotes::{Token, TokenKind};
use crate::analysis::{Damage, Gaps};
use crate::report::{Code, Refusal};
use crate::text::Ranged;
use crate::text::{AppliedChange, FilePath, TextRange, TextSize};
use crate::workspace::{FileKind, Snapshot};

impl Language for Program {
    const KIND: FileKind = FileKind::Python;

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
        require_python(&self.snapshot, path)?;
        self.module(path)
    }

    /// A notebook's cells run one by one.
    fn runs_in_parts(path: &FilePath) -> bool {
        path.embeds_code()
    }

    fn subject_named<'p>(
        types: &Self::Types<'p>,
        module: &'p Module,
        name: &str,
        near: Option<TextRange>,
    ) -> Result<Self::Subject<'p>, Refusal> {
        Subject::named(types, module, name, near)
    }

    fn subject_at<'p>(
        types: &Self::Types<'p>,
        module: &'p Module,
        at: TextSize,
    ) -> Option<(Self::Subject<'p>, TextRange)> {
        Subject::at(types, module, at)
    }

    fn references<'p>(types: &Self::Types<'p>, subject: Self::Subject<'p>) -> Result<Vec<Found>, Refusal> {
        let found = references::find(types, &subject, Reach::ThroughAliases)?;
        let sites = found.sites.into_iter().map(|site| {
            let name = site.module.scopes.occurrence_at(site.range.start());
            let defines =
                name.is_some_and(|name| name.role.binds() && site.module.scopes.import_of(name).is_none());
            (site.place(), site.grade, defines)
        });
        Ok(sites
            .chain(found.outside_python.into_iter().map(|(place, grade)| (place, grade, false)))
            .collect())
    }

    fn outline(module: &Module) -> Cow<'_, Outline> {
        Cow::Owned(module.outline())
    }

    fn is_prose(module: &Module, range: TextRange) -> bool {
        module.scopes.is_comment(range) || module.scopes.is_in_docstring(range)
    }

    fn tokens(module: &Module) -> Vec<Token> {
        let tokens =
            module.tree().tokens().iter().filter(|token| !token.range().is_empty()).filter_map(|token| {
                let kind = match token.kind() {
                    Lexed::Newline | Lexed::NonLogicalNewline | Lexed::Indent | Lexed::Dedent => return None,
                    Lexed::Comment => TokenKind::Comment,
                    Lexed::FStringMiddle | Lexed::TStringMiddle => TokenKind::Text,
                    _ => TokenKind::Code,
                };
                Some(Token { range: token.range(), kind })
            });
        tokens.collect()
    }

    fn has_new_cycle(&self, before: &Self, change: &AppliedChange) -> bool {
        load_order::new_fault(before, self, change).is_some()
    }

    fn fault_of_name(name: &str) -> Option<&'static str> {
        if !names::is_identifier(name) {
            Some("is not an identifier")
        } else if names::is_keyword(&names::normalized(name)) {
            Some("is a reserved word")
        } else {
            names::is_dunder(name)
                .then_some("has the form of Python's special names, which change how a program behaves")
        }
    }
}

impl Parsed for Module {
    fn damage(&self) -> &[Damage] {
        &self.scopes.damage
    }
}

pub(crate) fn require_python(snapshot: &Snapshot, path: &FilePath) -> Result<(), Refusal> {
    let refusal =
        || Refusal::new(Code::Unsupported, format!("{path} is not a Python, TypeScript or JavaScript file"));
    (snapshot.kind_of(path) == Some(FileKind::Python)).then_some(()).ok_or_else(refusal)
}
