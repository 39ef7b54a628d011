//! Which symbol a name in a plan, or a position in an editor, stands for.

use crate::python::Module;
use crate::python::modules::Variable;
use crate::python::types::Types;
use crate::report::{Code, Refusal};
use crate::text::{TextRange, TextSize};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Subject<'p> {
    Variable(Variable<'p>),
}

impl<'p> Subject<'p> {
    pub(crate) fn at(_types: &Types<'p>, module: &'p Module, at: TextSize) -> Option<(Self, TextRange)> {
        let found = module.scopes.occurrences().iter().find(|it| it.range.contains_inclusive(at))?;
        Some((Self::Variable(Variable { module, id: found.symbol }), found.range))
    }

    pub(crate) fn named(
        _types: &Types<'p>,
        module: &'p Module,
        name: &str,
        near: Option<TextRange>,
    ) -> Result<Self, Refusal> {
        let scopes = &module.scopes;
        let found = scopes.occurrences().iter().find(|it| {
            let owner = scopes.qualified_name(&module.source, scopes.symbol(it.symbol).scope);
            (module.text(it.range) == name || format!("{owner}.{}", module.text(it.range)) == name)
                && near.is_none_or(|near| near.intersect(it.range).is_some())
        });
        let found = found.ok_or_else(|| Refusal::new(Code::SymbolNotFound, format!("no `{name}`")))?;
        Ok(Self::Variable(Variable { module, id: found.symbol }))
    }

    /// The variable that holds the definition; `None` for an attribute that only methods assign.
    pub(crate) fn variable(&self) -> Option<Variable<'p>> {
        let Self::Variable(variable) = self;
        Some(*variable)
    }
}
