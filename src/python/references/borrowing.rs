//! Methods that are run on an object of another class, as by `Float.scale(self)` in `Integer`.

use ruff_python_ast::AnyNodeRef;

use super::Mention;
use crate::python::Module;
use crate::python::glance::Glance;
use crate::python::syntax::nodes::{self, MethodKind};
use crate::python::types::{Class, SourceClass, Types};
use crate::text::{TextRange, mentions};

/// For each use of a method of `lenders` that mentions `member`: its class, and the class that it is run on.
pub(super) fn loans<'p>(
    types: &Types<'p>,
    lenders: impl Iterator<Item = SourceClass<'p>>,
    member: &str,
) -> Vec<(SourceClass<'p>, SourceClass<'p>)> {
    let methods: Vec<_> = lenders
        .flat_map(|class| {
            let methods = class.node.body.iter().filter_map(|it| it.as_function_def_stmt());
            let users = methods.filter(move |it| mentions(class.module.text(it), member));
            users.map(move |it| (class, it.name.as_str()))
        })
        .collect();
    let mut names: Vec<_> = methods.iter().map(|it| it.0.name()).collect();
    names.dedup();
    let is_taken = |text: &str, hit: TextRange| {
        let mut tokens = Glance::at(text, hit).following();
        tokens.take_if(".")
            && tokens
                .next()
                .is_some_and(|taken| methods.iter().any(|it| it.1 == taken && it.0.name() == &text[hit]))
    };
    let mut found = Vec::new();
    for module in types.program.modules_where(&names, is_taken) {
        for (lender, method) in &methods {
            let uses = super::mentions(module, method).filter_map(|(_, mention)| match mention {
                Mention::Attribute(it, _) if nodes::last_name(&it.value) == Some(lender.name()) => {
                    Some(it.range)
                }
                _ => None,
            });
            let borrowers = uses.flat_map(|at| borrowers(types, module, at, *lender));
            found.extend(
                borrowers.filter(|&it| !types.hierarchy(it).includes(*lender)).map(|it| (*lender, it)),
            );
        }
    }
    found
}

/// The classes of the first argument, or else the class in which the method is taken as a value.
fn borrowers<'p>(
    types: &Types<'p>,
    module: &'p Module,
    method: TextRange,
    lender: SourceClass<'p>,
) -> Vec<SourceClass<'p>> {
    let classes_of = |value| -> Vec<_> {
        types.of(module, value).values().iter().filter_map(|it| it.class().and_then(Class::source)).collect()
    };
    match module.tree().path_to(method)[..] {
        [.., AnyNodeRef::ExprAttribute(it)] if !classes_of(&it.value).contains(&lender) => Vec::new(),
        [.., AnyNodeRef::ExprCall(call), AnyNodeRef::ExprAttribute(it)] => {
            let takes_receiver = lender
                .node
                .body
                .iter()
                .filter_map(|it| it.as_function_def_stmt())
                .any(|def| def.name.id == it.attr.id && MethodKind::of(def) == MethodKind::Instance);
            call.arguments.args.first().filter(|_| takes_receiver).map(classes_of).unwrap_or_default()
        }
        [.., AnyNodeRef::ExprAttribute(_)] => SourceClass::around(module, method).into_iter().collect(),
        _ => Vec::new(),
    }
}
