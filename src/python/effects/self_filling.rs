//! Mappings that a mere lookup changes.

use ruff_python_ast::Expr;

use super::Effects;
use crate::python::Module;
use crate::python::types::Value;
use crate::workspace::FileKind;

impl<'p> Effects<'_, 'p> {
    /// Whether looking up a missing key adds it.
    pub(super) fn fills_itself(&self, module: &'p Module, value: &'p Expr) -> bool {
        self.is_of_class(module, value, "collections:defaultdict")
    }

    pub(super) fn may_be_given_defaultdict(&self, module: &'p Module, value: &'p Expr) -> bool {
        let is_in_use =
            || !self.program().snapshot.files_mentioning(FileKind::Python, &["defaultdict"]).is_empty();
        *self.has_defaultdict.get_or_init(is_in_use)
            && !self.is_of_class(module, value, "typing:Sequence")
            && self.may_be_given(module, value, |module, given| self.fills_itself(module, given))
    }

    fn is_of_class(&self, module: &'p Module, value: &'p Expr, class: &str) -> bool {
        let found = self.types.of(module, value);
        let mut classes = found.values().iter().filter_map(Value::class);
        classes.any(|it| self.types.hierarchy(it).includes_standard(class))
    }
}
