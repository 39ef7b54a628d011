//! What a module does to the rest of the program just by being loaded: output, settings, registrations.
//!
//! It looks for the usual shapes and follows calls into the project's functions. A library call whose
//! result is kept, such as `re.compile(...)`, is taken to do nothing else.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Stmt};
use rustc_hash::FxHashSet;

use super::paths;
use crate::python::modules::{Meaning, Variable};
use crate::python::scopes::ScopeId;
use crate::python::syntax::nodes;

use crate::python::{Module, Program};
use crate::text::{Ranged, TextRange, TextSize};

/// What an effect acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Target<'p> {
    /// Output, files, or the state of a library.
    World,
    /// The object in a global variable.
    State(Variable<'p>),
}

/// The statements of `module` that act on something other than its own variables.
pub(crate) fn outward<'p>(program: &'p Program, module: &'p Module) -> Vec<TextRange> {
    let is_foreign = |target: &Target<'_>| !matches!(target, Target::State(it) if it.module == module);
    let acts = |statement: &&'p Stmt| of_statement(program, module, statement).iter().any(is_foreign);
    module.tree().body().iter().filter(acts).map(Ranged::range).collect()
}

/// What a top-level statement acts on as its module loads.
pub(crate) fn of_statement<'p>(
    program: &'p Program,
    module: &'p Module,
    statement: &'p Stmt,
) -> Vec<Target<'p>> {
    let mut search = TargetFinder { program, targets: Vec::new(), entered: FxHashSet::default() };
    if !is_main_block(module, statement.range()) {
        search.run(module, std::slice::from_ref(statement), None);
    }
    search.targets
}

/// Whether the top-level statement is `if __name__ == "__main__":`.
pub(crate) fn is_main_block(module: &Module, statement: TextRange) -> bool {
    module.scopes.main_blocks.contains(&statement)
}

struct TargetFinder<'p> {
    program: &'p Program,
    targets: Vec<Target<'p>>,
    entered: FxHashSet<(&'p Module, TextSize)>,
}

impl<'p> TargetFinder<'p> {
    /// `class` is the class whose hook this is: what its parameters hold is that class's state.
    fn run(&mut self, module: &'p Module, body: &'p [Stmt], class: Option<Variable<'p>>) {
        for statement in body {
            nodes::walk(statement, &mut |node| self.node(module, node, class));
        }
    }

    fn node(&mut self, module: &'p Module, node: AnyNodeRef<'p>, class: Option<Variable<'p>>) -> bool {
        match node {
            AnyNodeRef::StmtFunctionDef(function) => {
                function.decorator_list.iter().for_each(|it| self.decorator(module, it));
                return false;
            }
            AnyNodeRef::ExprLambda(_) | AnyNodeRef::StmtRaise(_) => return false,
            AnyNodeRef::StmtIf(guard) if self.is_version_guard(module, guard) => return false,
            AnyNodeRef::Decorator(decorator) => self.decorator(module, decorator),
            AnyNodeRef::StmtClassDef(definition) => self.hooks(module, definition),
            AnyNodeRef::StmtExpr(statement) => {
                if let Expr::Call(call) = &*statement.value
                    && self.definition(module, &call.func).is_none()
                {
                    self.act_through(module, &call.func, class);
                }
            }
            AnyNodeRef::ExprCall(call) => self.call(module, &call.func, false),
            AnyNodeRef::ExprAttribute(it) if !it.ctx.is_load() => {
                self.act_on(module, &it.value, class);
                if let Some(Meaning::Module(owner)) = self.program.meaning_of(module, &it.value)
                    && let Meaning::Variable(variable) = self.program.module_attribute(&owner, &it.attr)
                {
                    self.targets.push(Target::State(variable));
                }
            }
            AnyNodeRef::ExprSubscript(it) if !it.ctx.is_load() => self.act_on(module, &it.value, class),
            AnyNodeRef::StmtGlobal(global) => {
                let variables = global.names.iter().filter_map(|name| Variable::at(module, name));
                self.targets.extend(variables.map(Target::State));
            }
            _ => {}
        }
        true
    }

    /// It ends the program on a Python that cannot run it, wherever it stands.
    fn is_version_guard(&self, module: &Module, guard: &ast::StmtIf) -> bool {
        let name_of = |expression| self.program.library_name(module, expression);
        let exits = |last: &'_ Stmt| {
            let callee =
                last.as_expr_stmt().and_then(|last| last.value.as_call_expr()).map(|call| &*call.func);
            last.is_raise_stmt()
                || callee.is_some_and(|callee| {
                    self.program.library_name(module, callee).as_deref() == Some("sys.exit")
                })
        };
        let tested =
            guard.test.as_compare_expr().and_then(|test| name_of(ast::helpers::map_subscript(&test.left)));
        tested.as_deref() == Some("sys.version_info")
            && guard.elif_else_clauses.is_empty()
            && guard.body.last().is_some_and(exits)
    }

    fn decorator(&mut self, module: &'p Module, decorator: &'p ast::Decorator) {
        let callee = nodes::decorator_callee(decorator);
        let name = nodes::last_name(callee).unwrap_or_default();
        if self.definition(module, callee).is_some() {
            self.call(module, callee, decorator.expression.is_call_expr());
        } else if self.program.library_name(module, callee).is_none()
            || name.contains("register")
            || name == "receiver"
        {
            self.act_on(module, callee, None);
        }
    }

    /// `with_result` says that what the callee returns is called as well.
    fn call(&mut self, module: &'p Module, callee: &Expr, with_result: bool) {
        match self.definition(module, callee) {
            Some((owner, Stmt::FunctionDef(function))) => {
                self.enter(owner.module, function, None);
                let inner =
                    function.body.iter().filter_map(Stmt::as_function_def_stmt).filter(|_| with_result);
                inner.for_each(|it| self.enter(owner.module, it, None));
            }
            Some((owner, Stmt::ClassDef(class))) => {
                methods(class, &["__new__", "__init__", "__post_init__"])
                    .for_each(|it| self.enter(owner.module, it, None));
            }
            _ if matches!(self.program.library_name(module, callee).as_deref(), Some("print" | "input")) => {
                self.targets.push(Target::World);
            }
            _ => {}
        }
    }

    /// Runs what the bases and metaclasses of a class do when it is defined.
    fn hooks(&mut self, module: &'p Module, class: &'p ast::StmtClassDef) {
        let metaclass = class.keywords().iter().filter(|it| it.arg.as_deref() == Some("metaclass"));
        let bases = class.bases().iter().map(|it| (it, &["__init_subclass__"][..]));
        for (base, hooks) in bases.chain(metaclass.map(|it| (&it.value, &["__new__", "__init__"][..]))) {
            let base = base.as_subscript_expr().map_or(base, |it| &it.value);
            if let Some((owner, Stmt::ClassDef(base))) = self.definition(module, base)
                && self.entered.insert((owner.module, base.start()))
            {
                methods(base, hooks).for_each(|it| self.enter(owner.module, it, Some(owner)));
                self.hooks(owner.module, base);
            }
        }
    }

    fn enter(&mut self, module: &'p Module, function: &'p ast::StmtFunctionDef, class: Option<Variable<'p>>) {
        if self.entered.insert((module, function.start())) {
            self.run(module, &function.body, class);
        }
    }

    /// A call whose result is dropped changes its receiver, unless it is a hook's call of its own class's method.
    fn act_through(&mut self, module: &'p Module, callee: &Expr, class: Option<Variable<'p>>) {
        let own = callee.as_attribute_expr().filter(|it| is_class_parameter(module.text(&*it.value)));
        let definition =
            module.tree().path_to(callee.range()).into_iter().rev().find_map(AnyNodeRef::stmt_class_def);
        match own.zip(definition).and_then(|(it, definition)| methods(definition, &[it.attr.as_str()]).next())
        {
            Some(method) => self.enter(module, method, class),
            None => self.act_on(module, callee, class),
        }
    }

    /// Notes that the object at the root of `expression` is changed.
    fn act_on(&mut self, module: &'p Module, expression: &Expr, class: Option<Variable<'p>>) {
        let mut root = expression;
        let meaning = loop {
            match (self.program.meaning_of(module, root), root) {
                (Some(meaning), _) => break meaning,
                (None, Expr::Attribute(it)) => root = &it.value,
                (None, Expr::Subscript(it)) => root = &it.value,
                (None, Expr::Call(it)) => root = &it.func,
                _ => return,
            }
        };
        let target = match meaning {
            Meaning::Variable(it) if !it.module.path().is_in_project() => Some(Target::World),
            Meaning::Variable(it) if it.scope() == ScopeId::MODULE => Some(Target::State(it)),
            // `cls.registry[name] = cls` is shared; `cls.name = name` and a local's contents are not.
            Meaning::Variable(it) => {
                let is_shared = is_class_parameter(it.name())
                    && !expression.is_name_expr()
                    && !is_made_anew(it, root.range());
                class.filter(|_| is_shared).map(Target::State)
            }
            Meaning::Standard { module, name } if module == "builtins" && name != "print" => None,
            _ => Some(Target::World),
        };
        self.targets.extend(target);
    }

    /// The project's top-level function or class that `expression` names.
    fn definition(&self, module: &'p Module, expression: &Expr) -> Option<(Variable<'p>, &'p Stmt)> {
        let Meaning::Variable(variable) = self.program.meaning_of(module, expression)? else { return None };
        let name = variable.bindings().next_back().filter(|_| variable.module.path().is_in_project())?.range;
        let defines = |statement: &&Stmt| match statement {
            Stmt::FunctionDef(it) => it.name.range == name,
            Stmt::ClassDef(it) => it.name.range == name,
            _ => false,
        };
        Some((variable, variable.module.tree().body().iter().find(defines)?))
    }
}

fn is_class_parameter(name: &str) -> bool {
    matches!(name, "cls" | "mcs" | "mcls" | "metacls")
}

/// Whether the hook gives each class an empty container of its own under the attribute that follows `read`.
fn is_made_anew(class: Variable<'_>, read: TextRange) -> bool {
    let module = class.module;
    let attribute = |root: TextRange| paths::names_from(module, root).nth(1).map(|it| module.text(it));
    class.occurrences().filter(|it| it.start() < read.start() && !it.conditional).any(|it| {
        attribute(it.range) == attribute(read)
            && matches!(module.tree().path_to(it.range)[..], [.., AnyNodeRef::StmtAssign(assignment), AnyNodeRef::ExprAttribute(target), _]
                if target.ctx.is_store() && is_empty_container(&assignment.value))
    })
}

fn methods<'p>(
    class: &'p ast::StmtClassDef,
    names: &[&str],
) -> impl Iterator<Item = &'p ast::StmtFunctionDef> {
    class.body.iter().filter_map(Stmt::as_function_def_stmt).filter(|it| names.contains(&it.name.as_str()))
}

fn is_empty_container(value: &Expr) -> bool {
    match value {
        Expr::List(list) => list.is_empty(),
        Expr::Dict(dictionary) => dictionary.is_empty(),
        _ => ["dict", "list", "set"].iter().any(|it| nodes::is_bare_call(value, it)),
    }
}

/// Whether it is there to be run. In a package, code that acts as it loads may as well register something.
pub(crate) fn is_run_directly(program: &Program, module: &Module) -> bool {
    let path = module.path();
    let is_in_package = program.snapshot.is_file(&path.parent().unwrap_or_default().join("__init__.py"));
    let acts = |statement| of_statement(program, module, statement).contains(&Target::World);
    let calls = |statement: &Stmt| statement.as_expr_stmt().is_some_and(|call| call.value.is_call_expr());
    !matches!(path.extension(), "py" | "pyi")
        || path.stem() == "__main__"
        || module.source.text().starts_with("#!")
        || !module.scopes.main_blocks.is_empty()
        || !is_in_package && module.tree().body().iter().any(|statement| calls(statement) || acts(statement))
}
