//! A function's definition: what it is a method of, and which argument feeds which parameter.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::SourceClass;
use crate::python::Module;
use crate::python::modules::Variable;
use crate::python::scopes::{Binder, Role, ScopeId};
use crate::python::syntax::nodes::{self, MethodKind};
use crate::text::{Ranged, TextRange};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Function<'p> {
    pub(crate) module: &'p Module,
    pub(crate) node: &'p ast::StmtFunctionDef,
}

impl<'p> Function<'p> {
    /// The innermost function whose text holds `range`.
    pub(crate) fn around(module: &'p Module, range: TextRange) -> Option<Self> {
        module.tree().path_to(range).into_iter().rev().find_map(|node| match node {
            AnyNodeRef::StmtFunctionDef(node) => Some(Self { module, node }),
            _ => None,
        })
    }

    /// Each `def` of the variable: overloads, accessors and alternatives.
    pub(crate) fn all_of(variable: Variable<'p>) -> impl Iterator<Item = Self> {
        let names = variable.bindings().filter(|binding| binding.role == Role::Bind(Binder::Function));
        names.filter_map(move |name| Self::around(variable.module, name.range))
    }

    pub(crate) fn name(self) -> &'p str {
        &self.node.name
    }

    pub(crate) fn variable(self) -> Option<Variable<'p>> {
        Variable::at(self.module, &self.node.name)
    }

    pub(crate) fn scope(self) -> Option<ScopeId> {
        self.module.scopes.scope_of(self.node)
    }

    /// The class in whose body it is defined.
    pub(crate) fn owner(self) -> Option<SourceClass<'p>> {
        SourceClass::of_scope(self.module, self.module.scopes.occurrence_at(self.node.name.start())?.scope)
    }

    /// `self` or `cls`.
    pub(crate) fn receiver(self) -> Option<&'p ast::Parameter> {
        let is_bound = self.owner().is_some() && MethodKind::of(self.node) != MethodKind::Static;
        nodes::positional(&self.node.parameters).next().filter(|_| is_bound).map(|it| &it.parameter)
    }

    /// Whether reading its name on an instance runs it.
    pub(crate) fn is_property(self) -> bool {
        let callees = self.node.decorator_list.iter().map(nodes::decorator_callee);
        // A library's descriptor has nothing but its name to show for it, under which it may also be imported.
        let mut names = callees
            .flat_map(|callee| [nodes::last_name(callee), self.module.original_name(callee)])
            .flatten();
        names.any(|name| {
            name.to_lowercase().ends_with("property")
                || matches!(name, "getter" | "setter" | "deleter" | "reify")
        })
    }

    /// Whether a call may pass `name=` to one of its own parameters.
    pub(crate) fn has_keyword(self, name: &str) -> bool {
        let parameters = &self.node.parameters;
        parameters.args.iter().chain(&parameters.kwonlyargs).any(|it| it.name().as_str() == name)
    }

    /// The argument that surely feeds the parameter `name`. `bound` says that the call does not pass the
    /// receiver itself.
    pub(crate) fn argument_for<'a>(
        self,
        name: &str,
        arguments: &'a ast::Arguments,
        bound: bool,
    ) -> Option<&'a Expr> {
        let index = nodes::positional(&self.node.parameters).position(|it| it.name().as_str() == name);
        let by_position =
            index.and_then(|index| arguments.find_positional(index.checked_sub(usize::from(bound))?));
        by_position.or_else(|| Some(&arguments.find_keyword(name).filter(|_| self.has_keyword(name))?.value))
    }

    /// The named parameter that the argument at `argument` surely feeds.
    pub(crate) fn parameter_fed_by(
        self,
        argument: TextRange,
        arguments: &ast::Arguments,
        bound: bool,
    ) -> Option<Variable<'p>> {
        let mut names = self.node.parameters.iter_non_variadic_params().map(ast::ParameterWithDefault::name);
        let name =
            names.find(|it| self.argument_for(it, arguments, bound).is_some_and(|it| it.range() == argument));
        Variable::at(self.module, name?)
    }

    /// Whether a call with these arguments can succeed.
    pub(crate) fn accepts(self, arguments: &ast::Arguments, bound: bool) -> bool {
        let parameters = &self.node.parameters;
        let is_open = arguments.args.iter().any(Expr::is_starred_expr)
            || arguments.keywords.iter().any(|it| it.arg.is_none());
        let given = arguments.args.iter().filter(|it| !it.is_starred_expr()).count() + usize::from(bound);
        let mut keywords = arguments.keywords.iter().filter_map(|keyword| keyword.arg.as_ref());
        let mut required = nodes::positional(parameters).skip(given).chain(&parameters.kwonlyargs);
        (parameters.vararg.is_some() || given <= nodes::positional(parameters).count())
            && (parameters.kwarg.is_some() || keywords.all(|name| self.has_keyword(name)))
            && (is_open
                || required.all(|it| it.default.is_some() || arguments.find_keyword(it.name()).is_some()))
    }
}

impl PartialEq for Function<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.node, other.node)
    }
}

impl Eq for Function<'_> {}

impl std::hash::Hash for Function<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.node, state);
    }
}
