//! Turns JSX into a component in rounds: siblings get a fragment, the JSX is extracted as a function, and that
//! function's parameters become props.

pub(super) mod typescript;

pub(super) mod python {
    use crate::atoms::Offer;
    use crate::atoms::python::{Context, Cursor};
    use crate::plan::ExtractComponent;
    use crate::report::{Code, Refusal};

    pub(in crate::atoms) fn apply(_: &mut Context<'_>, _: &ExtractComponent) -> Result<(), Refusal> {
        Err(Refusal::new(Code::NotApplicable, "Python has no JSX; extract a function instead"))
    }

    pub(in crate::atoms) fn offers(_: &Cursor<'_>) -> Vec<Offer> {
        Vec::new()
    }
}
