//! The faults that parse, and that CPython rejects when it compiles: a stray `return`, a duplicate
//! parameter, an unbound `nonlocal`, syntax that is too new for the project.

use std::cell::RefCell;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, PySourceType, PythonVersion, Stmt};
use ruff_python_parser::semantic_errors::{
    LazyImportContext, SemanticSyntaxChecker, SemanticSyntaxContext, SemanticSyntaxError,
};
use ruff_python_parser::{ParseOptions, UnsupportedSyntaxError, parse_unchecked};

use crate::python::Module;
use crate::python::scopes::{Occurrence, Role, ScopeId};
use crate::text::{Ranged, TextRange};

#[derive(Clone, Debug)]
pub(crate) struct CompileError {
    pub(crate) range: TextRange,
    pub(crate) message: String,
}

/// What Python `version` would reject in the part of `module` that parses, in source order.
pub(crate) fn compile_errors(module: &Module, version: PythonVersion) -> Vec<CompileError> {
    let declares = |it: &&Occurrence| matches!(it.role, Role::Global | Role::Nonlocal);
    let mut walk = Walk {
        checker: SemanticSyntaxChecker::new(),
        context: Surroundings {
            module,
            version,
            declarations: module.scopes.occurrences().iter().filter(declares).collect(),
            frames: Vec::new(),
            in_loop: false,
            errors: RefCell::new(too_new(module, version)),
        },
    };
    walk.visit_body(module.tree().body());
    let mut errors = walk.context.errors.into_inner();
    errors.sort_by_key(|error| error.range.start());
    errors
}

fn too_new(module: &Module, version: PythonVersion) -> Vec<CompileError> {
    let describe = |errors: &[UnsupportedSyntaxError]| {
        errors.iter().map(|it| CompileError { range: it.range, message: it.to_string() }).collect()
    };
    // The tree was parsed for the default version, and later ones accept all that it does.
    if version >= PythonVersion::default() && module.tree().parsed.unsupported_syntax_errors().is_empty() {
        return Vec::new();
    }
    let options = ParseOptions::from(PySourceType::Python).with_target_version(version);
    describe(parse_unchecked(module.source.text(), options).unsupported_syntax_errors())
}

struct Walk<'a> {
    checker: SemanticSyntaxChecker,
    context: Surroundings<'a>,
}

/// Where the walk stands.
struct Surroundings<'a> {
    module: &'a Module,
    version: PythonVersion,
    /// The names in `global` and `nonlocal` statements.
    declarations: Vec<&'a Occurrence>,
    /// The scopes around it, outermost first, without the module's.
    frames: Vec<Frame<'a>>,
    in_loop: bool,
    errors: RefCell<Vec<CompileError>>,
}

#[derive(Clone, Copy)]
enum Frame<'a> {
    Class(&'a ast::StmtClassDef),
    Function(&'a ast::StmtFunctionDef),
    Lambda,
    Comprehension { is_async: bool, is_lazy: bool },
}

impl<'a> Visitor<'a> for Walk<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        self.checker.visit_stmt(statement, &self.context);
        match statement {
            Stmt::FunctionDef(function) => {
                function.decorator_list.iter().for_each(|it| self.visit_decorator(it));
                self.visit_parameters(&function.parameters);
                function.returns.iter().for_each(|it| self.visit_expr(it));
                self.within(Frame::Function(function), |walk| walk.visit_body(&function.body));
            }
            Stmt::ClassDef(class) => {
                class.decorator_list.iter().for_each(|it| self.visit_decorator(it));
                class.arguments.iter().for_each(|it| self.visit_arguments(it));
                self.within(Frame::Class(class), |walk| walk.visit_body(&class.body));
            }
            Stmt::For(each) => {
                self.visit_expr(&each.iter);
                self.visit_expr(&each.target);
                self.visit_loop(&each.body, &each.orelse);
            }
            Stmt::While(repeat) => {
                self.visit_expr(&repeat.test);
                self.visit_loop(&repeat.body, &repeat.orelse);
            }
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        self.checker.visit_expr(expression, &self.context);
        match expression {
            Expr::Name(name) => self.context.check_follows_nonlocal(name),
            Expr::Lambda(lambda) => {
                lambda.parameters.iter().for_each(|it| self.visit_parameters(it));
                self.within(Frame::Lambda, |walk| walk.visit_expr(&lambda.body));
            }
            Expr::ListComp(it) => self.visit_clauses(&it.generators, [&*it.elt], false),
            Expr::SetComp(it) => self.visit_clauses(&it.generators, [&*it.elt], false),
            Expr::Generator(it) => self.visit_clauses(&it.generators, [&*it.elt], true),
            Expr::DictComp(it) => {
                self.visit_clauses(&it.generators, it.key.as_deref().into_iter().chain([&*it.value]), false);
            }
            _ => visitor::walk_expr(self, expression),
        }
    }
}

impl<'a> Walk<'a> {
    fn within(&mut self, frame: Frame<'a>, visit: impl FnOnce(&mut Self)) {
        let in_loop = std::mem::take(&mut self.context.in_loop);
        self.context.frames.push(frame);
        visit(self);
        self.context.frames.pop();
        self.context.in_loop = in_loop;
    }

    fn visit_loop(&mut self, body: &'a [Stmt], orelse: &'a [Stmt]) {
        let in_loop = std::mem::replace(&mut self.context.in_loop, true);
        self.visit_body(body);
        self.context.in_loop = in_loop;
        self.visit_body(orelse);
    }

    fn visit_clauses(
        &mut self,
        clauses: &'a [ast::Comprehension],
        results: impl IntoIterator<Item = &'a Expr>,
        is_lazy: bool,
    ) {
        let [first, rest @ ..] = clauses else { return };
        self.visit_expr(&first.iter);
        let is_async = clauses.iter().any(|clause| clause.is_async);
        self.within(Frame::Comprehension { is_async, is_lazy }, |walk| {
            walk.visit_expr(&first.target);
            first.ifs.iter().for_each(|it| walk.visit_expr(it));
            rest.iter().for_each(|it| walk.visit_comprehension(it));
            results.into_iter().for_each(|it| walk.visit_expr(it));
        });
    }
}

impl<'a> Surroundings<'a> {
    /// The innermost frame that is not a comprehension.
    fn owner(&self) -> Option<Frame<'a>> {
        self.frames.iter().rev().copied().find(|frame| !matches!(frame, Frame::Comprehension { .. }))
    }

    fn comprehensions(&self) -> impl Iterator<Item = &Frame<'a>> {
        self.frames.iter().rev().take_while(|frame| matches!(frame, Frame::Comprehension { .. }))
    }

    /// `None` where no statement can stand.
    fn scope(&self) -> Option<ScopeId> {
        match self.frames.last() {
            None => Some(ScopeId::MODULE),
            Some(Frame::Class(class)) => self.module.scopes.scope_of(class),
            Some(Frame::Function(function)) => self.module.scopes.scope_of(function),
            Some(_) => None,
        }
    }

    fn declaration(&self, role: Role, name: &str) -> Option<TextRange> {
        let mut of_name =
            self.declarations.iter().filter(|it| it.role == role && self.module.text(it) == name);
        of_name.find(|it| Some(it.scope) == self.scope()).map(|it| it.range)
    }

    /// Ruff's checker knows this rule for `global` only.
    fn check_follows_nonlocal(&self, name: &ast::ExprName) {
        if self.declaration(Role::Nonlocal, &name.id).is_some_and(|it| name.start() < it.start()) {
            let message = format!("name `{}` is used prior to nonlocal declaration", name.id);
            self.errors.borrow_mut().push(CompileError { range: name.range, message });
        }
    }
}

impl SemanticSyntaxContext for Surroundings<'_> {
    fn future_annotations_or_stub(&self) -> bool {
        let mut imports = self.module.scopes.imports.iter();
        self.module.is_stub()
            || imports.any(|it| it.module == "__future__" && it.member.as_deref() == Some("annotations"))
    }

    /// `lazy import` is newer than every supported version, and is reported as that.
    fn lazy_import_context(&self) -> Option<LazyImportContext> {
        None
    }

    fn python_version(&self) -> PythonVersion {
        self.version
    }

    fn source(&self) -> &str {
        self.module.source.text()
    }

    fn global(&self, name: &str) -> Option<TextRange> {
        self.declaration(Role::Global, name)
    }

    fn has_nonlocal_binding(&self, name: &str) -> bool {
        let scopes = &self.module.scopes;
        let Some(scope) = self.scope() else { return false };
        let symbol = scopes.lookup(&self.module.source, scope, name);
        symbol.is_some_and(|it| scopes.symbol(it).scope != ScopeId::MODULE)
            || (name == "__class__" && scopes.class_around(scope).is_some())
    }

    fn in_async_context(&self) -> bool {
        matches!(self.owner(), Some(Frame::Function(function)) if function.is_async)
    }

    fn in_await_allowed_context(&self) -> bool {
        self.in_generator_context() || matches!(self.owner(), Some(Frame::Function(_) | Frame::Lambda))
    }

    fn in_yield_allowed_context(&self) -> bool {
        self.in_function_scope()
    }

    fn in_sync_comprehension(&self) -> bool {
        matches!(self.frames.last(), Some(Frame::Comprehension { is_async: false, is_lazy: false }))
    }

    fn in_class_body_comprehension(&self) -> bool {
        matches!(self.owner(), Some(Frame::Class(_)))
    }

    fn in_module_scope(&self) -> bool {
        self.frames.is_empty()
    }

    fn in_function_scope(&self) -> bool {
        matches!(self.frames.last(), Some(Frame::Function(_) | Frame::Lambda))
    }

    fn in_generator_context(&self) -> bool {
        self.comprehensions().any(|frame| matches!(frame, Frame::Comprehension { is_lazy: true, .. }))
    }

    fn in_notebook(&self) -> bool {
        false
    }

    fn report_semantic_error(&self, error: SemanticSyntaxError) {
        self.errors.borrow_mut().push(CompileError { range: error.range, message: error.to_string() });
    }

    fn in_loop_context(&self) -> bool {
        self.in_loop
    }

    fn is_bound_parameter(&self, name: &str) -> bool {
        matches!(self.frames.last(), Some(Frame::Function(function)) if function.parameters.includes(name))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::text::{FilePath, Source};

    fn faults(text: &str, version: PythonVersion) -> Vec<String> {
        let module = Module::parse(Arc::new(Source::new(FilePath::new("a.py"), text.to_owned())));
        assert!(module.scopes.damage.is_empty(), "{text}");
        compile_errors(&module, version).iter().map(|it| module.text(it.range).to_owned()).collect()
    }

    #[test]
    fn what_cpython_rejects_is_found() {
        for (text, fault) in [
            ("class A:\n    return 1", "return 1"),
            ("def f():\n    class A:\n        yield", "yield"),
            ("def f():\n    [(yield) for _ in a]", "yield"),
            ("def f():\n    await a", "await a"),
            ("async def f():\n    lambda: await a", "await a"),
            ("for a in b:\n    def f():\n        break", "break"),
            ("for a in b:\n    pass\nelse:\n    continue", "continue"),
            ("def f(a, a): pass", "a"),
            ("f(a=1, a=2)", "a=2"),
            ("a = 1\ndef f():\n    nonlocal a", "a"),
            ("def f():\n    print(a)\n    global a", "a"),
            ("def f(a):\n    def g():\n        a = 1\n        nonlocal a", "a"),
            ("def f(a):\n    global a", "a"),
            ("import a\nfrom __future__ import annotations", "from __future__ import annotations"),
            ("[a := 1 for a in b]", "a"),
            ("class A:\n    [c := 1 for a in b]", "c"),
        ] {
            let found = faults(text, PythonVersion::PY312);
            assert!(matches!(&found[..], [only] if only.starts_with(fault)), "{text}: {found:?}");
        }
    }

    #[test]
    fn what_cpython_accepts_is_not() {
        for text in [
            "def f():\n    return lambda: (yield)",
            "def f():\n    [a for a in (yield)]",
            "def f():\n    return (await a for a in b)",
            "async def f():\n    return [await a async for a in b]",
            "while a:\n    for b in c:\n        pass\n    else:\n        break",
            "def f():\n    def g():\n        nonlocal a\n        a = 2\n    a = 1",
            "class A:\n    def f(self):\n        nonlocal __class__",
            "print(a)\ndef f():\n    [a for a in b]\n    global a",
            "'doc'\nfrom __future__ import annotations",
        ] {
            assert_eq!(faults(text, PythonVersion::PY312), [""; 0], "{text}");
        }
    }

    #[test]
    fn the_version_decides_what_is_too_new() {
        let (matching, alias) = ("match a:\n    case 1: pass", "type A = int");
        assert_eq!(faults(matching, PythonVersion::PY39), ["match"]);
        assert_eq!(faults(matching, PythonVersion::PY310), [""; 0]);
        assert_eq!(faults(alias, PythonVersion::PY311), ["type"]);
        assert_eq!(faults(alias, PythonVersion::PY312), [""; 0]);
    }
}
