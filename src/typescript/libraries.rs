//! Which libraries resect knows, and where code is shown to one that it does not.
//!
//! Such a library may read the name, the signature or the place of whatever it sees.

use oxc_ast::AstKind;

use super::effects::callees;
use super::frameworks::decorators::{self, Decorator};
use super::frameworks::names;
use super::modules::{Meaning, is_built_in, paths};
use super::syntax::Node;
use super::{Module, Program, Space};
use crate::report::Place;

/// The decorator or the base by which a library sees a definition.
pub(crate) struct Observer<'p> {
    node: Node<'p>,
    package: String,
}

/// Whether resect knows what the library of this specifier does with the code and the values that it is given.
pub(crate) fn is_known(program: &Program, specifier: &str) -> bool {
    is_built_in(specifier) || program.package_model(specifier).is_some_and(|package| package.known)
}

/// The package that `module` is a part of, unless that is the project or is known.
pub(crate) fn holding(program: &Program, module: &Module) -> Option<String> {
    unknown_package(program, names::package_holding(module)?)
}

/// [`package_behind`], unless a model tells what the value does.
pub(crate) fn behind<'p>(program: &'p Program, value: Node<'p>) -> Option<String> {
    package_behind(program, value).filter(|_| names::model_behind(program, value).is_none())
}

/// The package that is not known, and that `value` comes from: by its name, or through calls, members and constants.
pub(crate) fn package_behind<'p>(program: &'p Program, value: Node<'p>) -> Option<String> {
    let (mut value, mut passed) = (value.unwrapped(), Vec::new());
    while !passed.contains(&value) {
        passed.push(value);
        if let Some(symbol) = value.symbol().filter(|symbol| symbol.import().is_some()) {
            let specifier = &symbol.module.scopes.links.requests[symbol.import()?.request].specifier;
            let located = program.locate(symbol.module.path(), specifier);
            let is_own = located.is_some_and(|located| located.path.is_in_project());
            if !is_own || program.meaning(symbol, Space::VALUE) == Meaning::Unknown {
                return unknown_package(program, specifier);
            }
        }
        value = match callees::meant(program, value) {
            Some(symbol) if !symbol.module.path().is_in_project() => return holding(program, symbol.module),
            Some(symbol) => symbol.only_value()?,
            None => value.callee().or_else(|| value.receiver())?,
        }
        .unwrapped();
    }
    None
}

impl<'p> Observer<'p> {
    pub(crate) fn of_class(program: &'p Program, class: Node<'p>) -> Option<Self> {
        Self::of_decorators(program, class).or_else(|| {
            let base = class.of(class.kind().as_class()?.heritage_expression()?);
            Some(Self { node: base, package: package_of_base(program, base, &mut vec![class])? })
        })
    }

    /// The first at or inside `code`. That of a member or a parameter is given the class too.
    pub(crate) fn of_decorators(program: &'p Program, code: Node<'p>) -> Option<Self> {
        code.descendants().find_map(|node| {
            let decorator = node.of(&node.kind().as_decorator()?.expression);
            decorators::of(program, decorator).into_iter().find_map(|decoration| match decoration.by {
                Decorator::Unknown(package) => Some(Self { node: decorator, package }),
                _ => None,
            })
        })
    }

    pub(crate) fn first_decorator_in(program: &'p Program, module: &'p Module) -> Option<Self> {
        let root =
            module.source.text().contains('@').then(|| Node::new(module, oxc_semantic::NodeId::ROOT))?;
        Self::of_decorators(program, root)
    }

    /// For a method, and for a constructor that of its class.
    pub(crate) fn of_function(program: &'p Program, function: Node<'p>) -> Option<Self> {
        let (class, member) = function.class_and_member()?;
        if function.is_constructor() {
            Self::of_class(program, class)
        } else {
            Self::of_decorators(program, member)
        }
    }

    pub(crate) fn node(&self) -> Node<'p> {
        self.node
    }

    pub(crate) fn place(&self) -> Place {
        self.node.place()
    }

    /// `aspect` is what the step changes, such as "its name".
    pub(crate) fn reason(&self, aspect: &str) -> String {
        format!("the library `{}` sees this definition, and may go by {aspect}", self.package)
    }
}

/// The class that a declaration is, or holds as a constant.
pub(crate) fn class_of(declaration: Node<'_>) -> Option<Node<'_>> {
    let value = declaration.binder().and_then(|binder| binder.value).map_or(declaration, Node::unwrapped);
    matches!(value.kind(), AstKind::Class(_)).then_some(value)
}

fn unknown_package(program: &Program, specifier: &str) -> Option<String> {
    (!is_known(program, specifier)).then(|| paths::split_package(specifier).0.to_owned())
}

/// Through the project's classes, and the arguments of its mixins.
fn package_of_base<'p>(program: &'p Program, base: Node<'p>, passed: &mut Vec<Node<'p>>) -> Option<String> {
    behind(program, base).or_else(|| {
        let value = callees::definition(program, base).unwrap_or_else(|| callees::value(program, base));
        if passed.contains(&value) {
            return None;
        }
        passed.push(value);
        let above =
            value.kind().as_class().and_then(|class| class.heritage_expression()).map(|base| value.of(base));
        above.into_iter().chain(value.arguments()).find_map(|next| package_of_base(program, next, passed))
    })
}
