//! The project's subclasses of texts and numbers, which pass for those and may act in a special method.

use ruff_python_ast::Expr;

use super::members::is_constructor;
use super::{Effects, acting};
use crate::python::Module;
use crate::python::glance::Glance;
use crate::python::syntax::names;
use crate::python::types::{Class, SourceClass, Value};
use crate::text::{TextRange, mentions};

const SCALARS: [&str; 4] = ["bytes", "float", "int", "str"];

impl<'p> Effects<'_, 'p> {
    /// Whether what is declared to be a text or a number may be of one of them.
    pub(super) fn may_be_scalar_subclass(&self, module: &'p Module, value: &'p Expr) -> bool {
        if !value.is_name_expr() && !value.is_attribute_expr() {
            return false;
        }
        let classes = self.scalar_subclasses.get_or_init(|| self.find_scalar_subclasses());
        // One is made by a call, and the types of other expressions need not be inferred.
        let is_one = |module, given: &'p Expr| {
            given.is_call_expr() && self.types.of(module, given).values().iter().any(|value| {
                matches!(value, Value::Instance(Class::Source(class), _) if classes.contains(class))
            })
        };
        !classes.is_empty() && self.may_be_given(module, value, is_one)
    }

    fn find_scalar_subclasses(&self) -> Vec<SourceClass<'p>> {
        let may_be_base = |text: &str, word: TextRange| {
            let header = text[..word.start().to_usize()].rsplit(':').next().unwrap_or_default();
            Glance::at(text, word).may_be_listed() && mentions(header, "class")
        };
        let modules = self.program().modules_where(&SCALARS, may_be_base).into_iter();
        let classes = modules.flat_map(|module| {
            module.scopes.scopes().filter_map(move |(scope, _)| SourceClass::of_scope(module, scope))
        });
        let is_scalar = |&class: &SourceClass<'p>| {
            SCALARS.iter().any(|scalar| self.types.hierarchy(class).includes_standard(&format!(":{scalar}")))
        };
        let subclasses = classes
            .filter(is_scalar)
            .flat_map(|class| [&[class][..], &self.types.subclasses(class)].concat());
        subclasses.filter(|&class| self.has_acting_method(class)).collect()
    }

    fn has_acting_method(&self, class: SourceClass<'p>) -> bool {
        let hierarchy = self.types.hierarchy(class);
        let mut methods = hierarchy
            .sources()
            .flat_map(|class| &class.node.body)
            .filter_map(|member| member.as_function_def_stmt());
        methods.any(|method| {
            names::is_dunder(&method.name)
                && !is_constructor(method)
                && acting::statements(method).next().is_some()
        })
    }
}
