//! Where code spells out the mangled name of a class's private member.

use super::{Form, Reference, family};
use crate::python::syntax::names;
use crate::python::types::{SourceClass, Types};
use crate::report::Grade;
use crate::text::{is_word_char, word_ranges};

/// Each `_Vault__pin` of the class `Vault`, with the `__pin` that it stands for.
pub(crate) fn mangled_mentions<'p>(
    types: &Types<'p>,
    class: SourceClass<'p>,
) -> Vec<(Reference<'p>, &'p str)> {
    let words = class.module.text(class.node).split(|it| !is_word_char(it));
    let mut privates: Vec<_> = words.filter(|word| names::is_class_private(word)).collect();
    privates.sort_unstable();
    privates.dedup();
    let mut found = Vec::new();
    for private in privates {
        let mangled = &*names::mangled(private, Some(class.name()));
        let modules = types.program.modules_passing(&[mangled], |_, _| true);
        if modules.is_empty() || mangled == private {
            continue;
        }
        let grade = match family::all_definers(types, mangled) {
            Ok(definers) if definers.iter().all(|&it| it == class || it.name() != class.name()) => {
                Grade::Resolved
            }
            _ => Grade::Uncertain(format!("another class named `{}` has a `{private}` too", class.name())),
        };
        for module in modules {
            let site = |range| Reference { module, range, form: Form::Attribute, grade: grade.clone() };
            found.extend(word_ranges(module.source.text(), mangled).map(|word| (site(word), private)));
        }
    }
    found
}
