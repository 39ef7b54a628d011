//! The keywords of a `class` statement, which Python passes to `__init_subclass__` and to the metaclass.

use ruff_python_ast::AnyNodeRef;

use super::Search;
use crate::python::references::{Form, References};
use crate::python::types::{Function, SourceClass};
use crate::report::{Grade, Refusal};
use crate::text::word_ranges;

impl<'p> Search<'_, 'p> {
    pub(super) fn add_class_keywords(
        &self,
        hook: Function<'p>,
        found: &mut References<'p>,
    ) -> Result<(), Refusal> {
        let Some(owner) = hook.owner() else { return Ok(()) };
        let is_of_metaclass = matches!(hook.name(), "__new__" | "__init__" | "__prepare__")
            && self.types.hierarchy(owner).includes_standard(":type");
        if !is_of_metaclass && hook.name() != "__init_subclass__" {
            return Ok(());
        }
        for module in self.types.program.modules_mentioning(&[self.name])? {
            for word in word_ranges(module.source.text(), self.name) {
                let path = module.tree().path_to(word);
                let class = path.windows(3).find_map(|it| match it {
                    [
                        AnyNodeRef::StmtClassDef(class),
                        AnyNodeRef::Arguments(_),
                        AnyNodeRef::Keyword(keyword),
                    ] if keyword.arg.as_ref().is_some_and(|it| it.range == word) => {
                        SourceClass::of_node(module, class)
                    }
                    _ => None,
                });
                let Some(class) = class.filter(|_| !found.has(module, word)) else { continue };
                let hierarchy = self.types.hierarchy(class);
                if is_of_metaclass {
                    found.doubt(module, word, Form::Keyword, format!("this may go to `{}`", owner.name()));
                } else if class != owner && hierarchy.includes(owner) {
                    let has_metaclass = hierarchy
                        .sources()
                        .any(|it| it.node.keywords().iter().any(|it| it.arg.as_deref() == Some("metaclass")));
                    let grade = match has_metaclass {
                        true => Grade::Uncertain("a metaclass may take this keyword first".to_owned()),
                        false => Grade::Resolved,
                    };
                    found.add(module, word, Form::Keyword, grade);
                }
            }
        }
        Ok(())
    }
}
