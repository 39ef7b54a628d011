//! An editor's questions about the symbol at a position in TypeScript.

use super::Pointer;
use crate::atoms::typescript::require_intact;
use crate::report::{Code, Grade, Place, Refusal};
use crate::text::{FilePath, TextRange, TextSize};
use crate::typescript::Program;
use crate::typescript::references::{self, Reach, Subject};
use crate::typescript::scopes::Role;

pub(super) fn name_at(program: &Program, path: &FilePath, at: TextSize) -> Result<Place, Refusal> {
    Ok(subject_at(program, path, at)?.1)
}

/// Each with its grade and whether it is a definition.
pub(super) fn references(
    program: &Program,
    path: &FilePath,
    symbol: Pointer<'_>,
) -> Result<Vec<(Place, Grade, bool)>, Refusal> {
    let subject = match symbol {
        Pointer::At(at) => subject_at(program, path, at)?.0,
        Pointer::Named(name, near) => Subject::named(program, program.module(path)?, name, near)?,
    };
    let found = references::of_subject(program, subject, Reach::ThroughAliases)?;
    let sites = found.sites.into_iter().map(|site| {
        let declared = site.occurrence().filter(|it| it.role == Role::Declaration).and_then(|it| it.symbol);
        (site.place(), site.grade, declared.is_some_and(|it| site.module.symbol(it).import().is_none()))
    });
    Ok(sites.collect())
}

fn subject_at<'p>(
    program: &'p Program,
    path: &FilePath,
    at: TextSize,
) -> Result<(Subject<'p>, Place), Refusal> {
    let module = program.module(path)?;
    require_intact(module, TextRange::empty(at))?;
    let (subject, range) = Subject::at(program, module, at).ok_or_else(|| {
        Refusal::new(Code::SymbolNotFound, "there is no symbol of this project here")
            .at(module.place(TextRange::empty(at)))
    })?;
    Ok((subject, module.place(range)))
}
