//! The places where a module reads the `__name__` of something.

use ruff_python_ast::Expr;

use crate::python::Module;
use crate::python::glance::Glance;
use crate::python::references::mention::Mention;
use crate::text::{TextRange, word_ranges};

/// Where `module` reads the `__name__` or `__qualname__` of something.
pub(super) fn name_reads(module: &Module) -> impl Iterator<Item = TextRange> {
    let text = module.source.text();
    let hits = ["__name__", "__qualname__"].into_iter().flat_map(move |word| word_ranges(text, word));
    hits.filter(move |&hit| {
        let word = Glance::at(text, hit);
        Mention::without_tree(module, hit).is_none() && word.may_follow(&["."]) && !word.may_precede("=")
    })
}

/// What a `__name__` is read on.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum NameOwner {
    /// `cls`, `type(self)` or `self.__class__`.
    OwnClass,
    /// `type(value)` or `value.__class__`, or the result of another call.
    ClassOfObject,
    /// `self.kind`.
    Field,
    Variable,
}

impl NameOwner {
    pub(super) fn at(module: &Module, read: TextRange) -> Option<Self> {
        let Mention::Attribute(attribute, _) = Mention::at(module, read) else { return None };
        Some(Self::of(module, &attribute.value))
    }

    pub(super) fn of(module: &Module, owner: &Expr) -> Self {
        let of_object =
            |object: &Expr| if module.text(object) == "self" { Self::OwnClass } else { Self::ClassOfObject };
        match owner {
            Expr::Call(call)
                if let ("type", [object]) = (module.text(&*call.func), &*call.arguments.args) =>
            {
                of_object(object)
            }
            Expr::Call(_) => Self::ClassOfObject,
            Expr::Attribute(it) if it.attr.as_str() == "__class__" => of_object(&it.value),
            Expr::Attribute(_) => Self::Field,
            _ if module.text(owner) == "cls" => Self::OwnClass,
            _ => Self::Variable,
        }
    }
}

/// Whether it is the name of some object's class, in a call of `print`.
pub(super) fn is_printed(module: &Module, read: TextRange) -> bool {
    let mut calls = module.tree().path_to(read).into_iter().filter_map(|node| node.expr_call());
    NameOwner::at(module, read) == Some(NameOwner::ClassOfObject)
        && calls.any(|it| module.text(&*it.func) == "print")
}
