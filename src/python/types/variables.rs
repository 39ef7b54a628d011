//! The type of a variable: that of each binding that can reach the read.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Stmt};

use super::annotations::instances;
use super::{Function, SourceClass, Type, Types, Value};
use crate::python::modules::{Meaning, ModuleRef, Variable};
use crate::python::scopes::{Binder, Occurrence, Role};
use crate::python::syntax::nodes::{self, MethodKind};
use crate::python::{Module, stdlib};
use crate::text::{Ranged, TextRange};

impl<'p> Types<'p> {
    pub(crate) fn of_meaning(&self, meaning: Meaning<'p>) -> Type<'p> {
        match self.program.follow(meaning) {
            Meaning::Variable(variable) => self.of_variable(variable),
            Meaning::Module(ModuleRef::Unknown(_)) | Meaning::Unknown(_) => Value::Foreign.into(),
            Meaning::Module(module) => Value::Module(module).into(),
            Meaning::Standard { module, name } => stdlib::item(&module, &name)
                .map_or_else(|| Value::Foreign.into(), |it| self.standard_item(it, None)),
            Meaning::Unbound => Type::unknown(),
        }
    }

    /// Anything that the variable ever holds.
    pub(crate) fn of_variable(&self, variable: Variable<'p>) -> Type<'p> {
        self.effort
            .at_depth(self.effort.depth() + 1, || self.held(variable, variable.bindings()).or_unknown())
    }

    /// The annotation of a variable, with its placeholders.
    pub(super) fn declared(&self, variable: Variable<'p>) -> Option<Type<'p>> {
        let module = variable.module;
        let annotated =
            |it: &&Occurrence| matches!(it.role, Role::Bind(Binder::Assignment | Binder::Declaration));
        variable.bindings().filter(annotated).find_map(|binding| {
            match module.tree().path_to(binding.range)[..] {
                [.., AnyNodeRef::StmtAnnAssign(it), _] => self.informative(module, &it.annotation),
                _ => None,
            }
        })
    }

    /// `None` for a bare `Final`, `ClassVar` or `TypeAlias`, which leave the type to the value.
    pub(super) fn informative(&self, module: &'p Module, annotation: &Expr) -> Option<Type<'p>> {
        let is_qualifier = matches!(nodes::last_name(annotation), Some("Final" | "ClassVar" | "TypeAlias"));
        (!is_qualifier).then(|| self.annotation(module, annotation))
    }

    pub(super) fn name(&self, module: &'p Module, name: &'p ast::ExprName) -> Type<'p> {
        let Some(variable) = Variable::at(module, name) else { return Type::unknown() };
        match self.program.meaning(variable) {
            Meaning::Variable(own) if own == variable => {
                self.held(variable, reaching(variable, name.range).into_iter()).or_unknown()
            }
            other => self.of_meaning(other),
        }
    }

    /// What the target at `range`, a name or an attribute, is given by its statement.
    pub(super) fn assigned(&self, module: &'p Module, range: TextRange) -> Type<'p> {
        let path = module.tree().path_to(range);
        let is_part = |node: &&AnyNodeRef<'_>| {
            matches!(node, AnyNodeRef::ExprTuple(_) | AnyNodeRef::ExprList(_) | AnyNodeRef::ExprStarred(_))
        };
        let outer = path[..path.len() - 1].iter().rposition(|node| !is_part(&node)).unwrap_or(0);
        let each = |iterable: &'p Expr, is_async: bool| {
            let iterable = self.of(module, iterable);
            if is_async { self.async_element(&iterable) } else { self.element(&iterable) }
        };
        let whole = match (&path[..=outer], path.last()) {
            ([.., AnyNodeRef::StmtAssign(it)], _) => self.of(module, &it.value),
            ([.., AnyNodeRef::StmtAnnAssign(it)], _) => {
                it.value.iter().map(|value| self.of(module, value)).collect()
            }
            ([.., AnyNodeRef::ExprNamed(it)], _) => self.of(module, &it.value),
            ([.., AnyNodeRef::StmtFor(it)], _) => each(&it.iter, it.is_async),
            ([.., AnyNodeRef::Comprehension(it)], _) => each(&it.iter, it.is_async),
            ([.., AnyNodeRef::StmtWith(with), AnyNodeRef::WithItem(it)], _) => {
                self.entered(&self.of(module, &it.context_expr), with.is_async)
            }
            // Updating a builtin in place gives what it was, which the other bindings tell.
            ([.., AnyNodeRef::StmtAugAssign(it)], _) => {
                self.of(module, &it.value).flat_map(|value| match value {
                    Value::Instance(super::Class::Standard(_), _) => value.clone().into(),
                    _ => Type::unknown(),
                })
            }
            _ => Type::unknown(),
        };
        path[outer + 1..].windows(2).fold(whole, |value, pair| match pair[0] {
            AnyNodeRef::ExprTuple(ast::ExprTuple { elts, .. })
            | AnyNodeRef::ExprList(ast::ExprList { elts, .. }) => {
                match elts.iter().position(|target| target.range() == pair[1].range()) {
                    Some(position) if !elts.iter().any(Expr::is_starred_expr) => {
                        self.unpacked(&value, position, elts.len())
                    }
                    _ => self.element(&value),
                }
            }
            _ => Type::standard(":list", [value]),
        })
    }

    fn held(&self, variable: Variable<'p>, bindings: impl Iterator<Item = &'p Occurrence>) -> Type<'p> {
        if let Some(declared) = self.declared(variable) {
            return declared.concrete();
        }
        let initial = bindings.map(|binding| self.bound_by(variable.module, binding)).collect();
        let reads = variable.occurrences().filter(|it| it.role == Role::Read);
        let is_annotated =
            |binding: &Occurrence| {
                binding.role == Role::Bind(Binder::Parameter)
                    && variable.module.tree().path_to(binding.range).last().is_some_and(
                        |node| matches!(node, AnyNodeRef::Parameter(it) if it.annotation.is_some()),
                    )
            };
        let is_declared = || variable.bindings().all(is_annotated);
        let own = self.with_additions(initial, reads.map(|read| (variable.module, read.range)), is_declared);
        self.with_changes_to_global(own, variable)
    }

    fn bound_by(&self, module: &'p Module, binding: &'p Occurrence) -> Type<'p> {
        if let Some(import) = module.scopes.import_of(binding) {
            return self.follow_value(|| self.of_meaning(self.program.imported(module, import)));
        }
        let path = module.tree().path_to(binding.range);
        let found = match path[..] {
            [.., AnyNodeRef::StmtFunctionDef(node)] => {
                Some(Value::Function(Function { module, node }, None).into())
            }
            [.., AnyNodeRef::StmtClassDef(node)] => SourceClass::of_node(module, node)
                .map(|it| self.put_in_place_of(it).or(Value::Class(it.into()))),
            [.., AnyNodeRef::Parameter(parameter)] => self.parameter(module, parameter),
            [.., AnyNodeRef::ExceptHandlerExceptHandler(handler)] => {
                handler.type_.as_ref().map(|caught| self.instances_of(module, caught))
            }
            [.., AnyNodeRef::PatternMatchAs(ast::PatternMatchAs { pattern: Some(pattern), .. })] => {
                pattern.as_match_class().map(|it| self.instances_of(module, &it.cls))
            }
            [.., AnyNodeRef::ExprName(_)] => Some(self.assigned(module, binding.range)),
            _ => None,
        };
        found.unwrap_or_else(Type::unknown)
    }

    /// The instances of a class, or of a tuple or union of classes.
    pub(crate) fn instances_of(&self, module: &'p Module, classes: &'p Expr) -> Type<'p> {
        if let Expr::BinOp(union) = classes {
            return self.instances_of(module, &union.left).or(self.instances_of(module, &union.right));
        }
        let named = self.of(module, classes).flat_map(|value| match value {
            Value::Instance(class, items) if class.is(":tuple") => items.iter().cloned().collect(),
            other => other.clone().into(),
        });
        instances(&named).or_unknown()
    }

    fn parameter(&self, module: &'p Module, parameter: &'p ast::Parameter) -> Option<Type<'p>> {
        let function = Function::around(module, parameter.range)?;
        let parameters = &function.node.parameters;
        let own = parameters.iter().find(|it| it.as_parameter().range == parameter.range)?;
        let declared = parameter.annotation().map(|it| self.annotation(module, it).concrete());
        if own.is_variadic() {
            let each = declared.unwrap_or_else(Type::unknown);
            return Some(match &parameters.vararg {
                Some(rest) if rest.range == parameter.range => {
                    Type::standard(":tuple", [each, Type::default()])
                }
                _ => Type::standard(":dict", [Type::standard(":str", []), each]),
            });
        }
        if function.receiver().is_some_and(|it| it.range == parameter.range)
            && !declared.as_ref().is_some_and(Type::is_known)
        {
            let class = function.owner()?.into();
            let is_class = MethodKind::of(function.node) == MethodKind::Class;
            return Some(if is_class { Value::Class(class) } else { Value::instance(class) }.into());
        }
        declared
            .or_else(|| self.injected(function, parameter))
            .or_else(|| self.supplied(function, parameter))
            .or_else(|| self.passed_by_callers(function, parameter))
    }
}

/// The bindings of `variable` whose value the read at `range` may see.
fn reaching<'p>(variable: Variable<'p>, range: TextRange) -> Vec<&'p Occurrence> {
    let module = variable.module;
    let all: Vec<_> = variable.bindings().collect();
    let scopes = &module.scopes;
    let runs_in_place = |scope| {
        let mut between = scopes.ancestors(scope).take_while(|&it| it != variable.scope());
        between.all(|it| scopes.scope(it).kind == crate::python::scopes::ScopeKind::Comprehension)
    };
    if all.len() < 2
        || !runs_in_place(scopes.scope_at(range))
        || all.iter().any(|it| !runs_in_place(it.scope))
    {
        return all;
    }
    // The last statement that surely binds it on the way to the read hides the earlier bindings.
    let path = module.tree().path_to(range);
    let binds_in = |target: &Expr| all.iter().any(|it| target.range().contains_range(it.range));
    let sure = path.iter().rev().find_map(|&node| {
        let block = nodes::blocks(node)
            .into_iter()
            .find(|it| it.iter().any(|it| it.range().contains_range(range)))?;
        let mut earlier = block.iter().rev().filter(|statement| statement.end() <= range.start());
        let assignment = earlier
            .find(|statement| matches!(statement, Stmt::Assign(it) if it.targets.iter().any(binds_in)));
        assignment.map(Ranged::start).or_else(|| match node {
            AnyNodeRef::StmtFor(it) if std::ptr::eq(block, &*it.body) && binds_in(&it.target) => {
                Some(it.target.start())
            }
            AnyNodeRef::StmtWith(it) => it
                .items
                .iter()
                .filter_map(|it| it.optional_vars.as_deref())
                .find(|it| binds_in(it))
                .map(Ranged::start),
            AnyNodeRef::ExceptHandlerExceptHandler(it) => {
                it.name.as_ref().filter(|name| name.id == variable.name()).map(Ranged::start)
            }
            _ => None,
        })
    });
    let from = sure.unwrap_or_default();
    let is_loop = |node: &&AnyNodeRef<'_>| matches!(node, AnyNodeRef::StmtFor(_) | AnyNodeRef::StmtWhile(_));
    let repeated = path.iter().filter(is_loop).find(|it| sure.is_none() || it.start() > from);
    let until = repeated.map_or_else(
        || match path.iter().rev().find(|node| node.is_statement()) {
            Some(AnyNodeRef::StmtAssign(own)) if own.value.range().contains_range(range) => own.start(),
            _ => range.start(),
        },
        Ranged::end,
    );
    let reaches = |it: &&Occurrence| {
        it.role == Role::Bind(Binder::Walrus) || (from <= it.start() && it.start() < until)
    };
    all.iter().copied().filter(reaches).collect()
}
