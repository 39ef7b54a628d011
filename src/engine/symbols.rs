//! An editor's questions about the symbol at a position.

use super::Pointer;
use crate::analysis::Analysed;
use crate::analysis::language::{Found, Language, require_intact};
use crate::report::{Code, Place, Refusal};
use crate::text::{FilePath, TextRange, TextSize};

pub(super) fn name_at<L: Language>(program: &L, path: &FilePath, at: TextSize) -> Result<Place, Refusal> {
    Ok(subject_at::<L>(&program.types(), program.own_module(path)?, at)?.1.in_file())
}

pub(super) fn references<L: Language>(
    program: &L,
    path: &FilePath,
    symbol: Pointer<'_>,
) -> Result<Vec<Found>, Refusal> {
    let (module, types) = (program.own_module(path)?, program.types());
    let subject = match symbol {
        Pointer::At(at) => subject_at::<L>(&types, module, at)?.0,
        Pointer::Named(name, near) => L::subject_named(&types, module, name, near)?,
    };
    L::references(&types, subject)
}

fn subject_at<'p, L: Language>(
    types: &L::Types<'p>,
    module: &'p L::Module,
    at: TextSize,
) -> Result<(L::Subject<'p>, Place), Refusal> {
    require_intact(module, TextRange::empty(at))?;
    let (subject, range) = L::subject_at(types, module, at).ok_or_else(|| {
        Refusal::new(Code::SymbolNotFound, "there is no symbol of this project here")
            .at(Place::new(module.source(), TextRange::empty(at)))
    })?;
    Ok((subject, Place::new(module.source(), range)))
}
