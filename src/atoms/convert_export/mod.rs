//! Hands a definition out under its name in place of `default`, or the other way round.

pub(super) mod typescript;

pub(super) mod python {
    use crate::atoms::Offer;
    use crate::atoms::python::{Context, Cursor};
    use crate::plan::ConvertExport;
    use crate::report::{Code, Refusal};

    pub(in crate::atoms) fn apply(_: &mut Context<'_>, _: &ConvertExport) -> Result<(), Refusal> {
        Err(Refusal::new(Code::NotApplicable, "a Python module has no default export"))
    }

    pub(in crate::atoms) fn offers(_: &Cursor<'_>) -> Vec<Offer> {
        Vec::new()
    }
}
