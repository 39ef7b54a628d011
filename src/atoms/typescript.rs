//! What the TypeScript half of each atom is given.

use crate::report::{Code, Refusal};
use crate::text::TextRange;
use crate::typescript::references::Subject;
use crate::typescript::syntax::names;
use crate::typescript::types::Types;
use crate::typescript::{Module, Program};

pub(crate) type Context<'p> = super::Context<'p, Program, Types<'p>>;
pub(crate) type Cursor<'p> = super::Cursor<'p, Module>;

impl<'p> Context<'p> {
    /// The module that a step names. It must parse, unless it is being typed in an editor: then the atom
    /// checks the part that it works on with [`require_intact`].
    pub(crate) fn module(&self, spelled: &str) -> Result<&'p Module, Refusal> {
        let path = self.program.snapshot.project_path(spelled)?;
        if !path.is_typescript() {
            return Err(Refusal::new(
                Code::NotApplicable,
                format!("{path} is not a TypeScript or JavaScript file"),
            ));
        }
        let module = self.program.module(&path)?;
        match module.scopes.damage.first() {
            Some(damage) if !self.program.snapshot.is_buffer(&path) => Err(damage.refusal(&module.source)),
            _ => Ok(module),
        }
    }

    /// The symbol that a step names, picked by its optional `line` and `column`.
    pub(crate) fn subject(
        &self,
        module: &'p Module,
        name: &str,
        line: Option<u32>,
        column: Option<u32>,
    ) -> Result<Subject<'p>, Refusal> {
        Subject::named(self.program, module, name, self.pointed_at(module, line, column)?)
    }
}

/// Refuses if code that does not parse touches `range`.
pub(crate) fn require_intact(module: &Module, range: TextRange) -> Result<(), Refusal> {
    module.scopes.damage_at(range).map_or(Ok(()), |damage| Err(damage.refusal(&module.source)))
}

/// Refuses a name that no variable, function or class may have.
pub(crate) fn require_usable_name(name: &str) -> Result<(), Refusal> {
    let fault = if !names::is_identifier(name) {
        "is not an identifier"
    } else if names::is_reserved(name) {
        "is a reserved word"
    } else {
        return Ok(());
    };
    Err(Refusal::new(Code::InvalidName, format!("`{name}` {fault}; choose another name")))
}
