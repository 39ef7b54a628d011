//! Walks a tree in the order of evaluation and notes its scopes, names and imports.

use ruff_python_ast::name::Name;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, AnyNodeRef, CmpOp, Expr, ExprContext, Pattern, Stmt};

use super::{
    Binder, Exports, Import, Occurrence, Role, Scope, ScopeId, ScopeKind, Scopes, Setting, SymbolId,
};
use crate::python::syntax::{Tree, names, nodes, skim};
use crate::text::{Ranged, Source, TextLen, TextRange, is_word_char, offset};

pub(super) fn collect(source: &Source, tree: &Tree) -> Scopes {
    let whole = TextRange::up_to(source.text().text_len());
    let module =
        Scope { kind: ScopeKind::Module, parent: None, range: whole, name: None, body: whole, outside: None };
    let found = Scopes {
        scopes: vec![module],
        occurrences: Vec::with_capacity(tree.tokens().len() / 5),
        statements: tree.body().iter().map(Ranged::range).collect(),
        comments: tree.comments().collect(),
        damage: tree.damage.clone(),
        ..Scopes::default()
    };
    let mut collector = Collector {
        source,
        found,
        scope: ScopeId::MODULE,
        binder: Binder::Assignment,
        setting: Setting::Code,
        conditional: false,
        for_types_only: false,
    };
    collector.visit_body(tree.body());
    collector.found.occurrences.sort_by_key(Ranged::start);
    collector.found.occurrences.shrink_to_fit();
    collector.found.spreads.sort_by_key(Ranged::start);
    collector.found
}

pub(super) struct Collector<'s> {
    pub(super) source: &'s Source,
    pub(super) found: Scopes,
    scope: ScopeId,
    /// What binds the names that are stored to.
    binder: Binder,
    pub(super) setting: Setting,
    conditional: bool,
    for_types_only: bool,
}

impl<'a> Visitor<'a> for Collector<'_> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(function) => self.function(function),
            Stmt::ClassDef(class) => self.class(class),
            Stmt::Expr(it) if it.value.is_string_literal_expr() => self.found.docstrings.push(it.range),
            Stmt::TypeAlias(alias) => {
                self.target(&alias.name, Binder::TypeAlias);
                self.with_type_parameters(alias.range, None, alias.type_params.as_deref(), |this| {
                    this.visit_annotation(&alias.value);
                });
            }
            Stmt::Assign(assignment) => {
                self.visit_expr(&assignment.value);
                for target in &assignment.targets {
                    self.target(target, Binder::Assignment);
                    self.exports(target, &assignment.value);
                }
            }
            Stmt::AugAssign(update) => {
                self.visit_expr(&update.value);
                match &*update.target {
                    Expr::Name(name) => self.note(&name.id, name.range, Role::Update),
                    target => self.visit_expr(target),
                }
                self.exports(&update.target, &update.value);
            }
            Stmt::AnnAssign(assignment) => self.annotated(assignment),
            Stmt::Import(import) => self.import(statement, 0, None, &import.names),
            Stmt::ImportFrom(import) => {
                let module = import.module.as_ref().map_or_else(Name::empty, |module| module.id.clone());
                self.import(statement, import.level, Some(module), &import.names);
            }
            Stmt::Global(it) => it.names.iter().for_each(|name| self.note(name, name.range, Role::Global)),
            Stmt::Nonlocal(it) => {
                it.names.iter().for_each(|name| self.note(name, name.range, Role::Nonlocal))
            }
            Stmt::For(each) => {
                self.visit_expr(&each.iter);
                self.conditionally(|this| {
                    this.target(&each.target, Binder::Loop);
                    this.visit_body(&each.body);
                    this.visit_body(&each.orelse);
                });
            }
            Stmt::If(branch) => {
                if self.scope == ScopeId::MODULE && nodes::contains(&*branch.test, is_main_test) {
                    self.found.main_blocks.push(branch.range);
                }
                self.visit_expr(&branch.test);
                self.conditionally(|this| {
                    let outer = this.for_types_only;
                    this.for_types_only |= nodes::last_name(&branch.test) == Some("TYPE_CHECKING");
                    this.visit_body(&branch.body);
                    this.for_types_only = outer;
                    branch.elif_else_clauses.iter().for_each(|clause| this.visit_elif_else_clause(clause));
                });
            }
            Stmt::While(_) | Stmt::Try(_) | Stmt::Match(_) => {
                self.conditionally(|this| visitor::walk_stmt(this, statement));
            }
            _ => visitor::walk_stmt(self, statement),
        }
    }

    fn visit_annotation(&mut self, annotation: &'a Expr) {
        let outer = self.setting;
        if outer == Setting::Code {
            self.setting = Setting::Annotation;
        }
        self.type_expression(annotation);
        self.setting = outer;
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Name(name) => {
                let role = match name.ctx {
                    ExprContext::Store => Role::Bind(self.binder),
                    ExprContext::Del => Role::Delete,
                    ExprContext::Load | ExprContext::Invalid => Role::Read,
                };
                self.note(&name.id, name.range, role);
            }
            Expr::Named(walrus) => {
                self.visit_expr(&walrus.value);
                self.target(&walrus.target, Binder::Walrus);
            }
            Expr::Lambda(lambda) => {
                let parameters = lambda.parameters.as_deref();
                parameters.into_iter().for_each(|it| self.defaults(it));
                self.inside(ScopeKind::Lambda, lambda.range, None, lambda.body.range(), |this| {
                    parameters.into_iter().for_each(|it| this.parameters(it));
                    this.visit_expr(&lambda.body);
                });
            }
            Expr::ListComp(it) => self.comprehension(expression, &it.generators, [Some(&it.elt), None]),
            Expr::SetComp(it) => self.comprehension(expression, &it.generators, [Some(&it.elt), None]),
            Expr::Generator(it) => self.comprehension(expression, &it.generators, [Some(&it.elt), None]),
            Expr::DictComp(it) => {
                self.comprehension(expression, &it.generators, [it.key.as_deref(), Some(&it.value)])
            }
            Expr::Attribute(attribute) => {
                self.spread(&attribute.value);
                self.visit_expr(&attribute.value);
            }
            Expr::Call(call) => {
                self.spread(&call.func);
                if let (Expr::Attribute(method), [argument]) = (&*call.func, &*call.arguments.args) {
                    self.exports(&method.value, argument);
                }
                self.call(call);
            }
            Expr::Subscript(subscript) if self.is_generic_type(&subscript.value) => {
                self.type_expression(expression)
            }
            _ => visitor::walk_expr(self, expression),
        }
    }

    fn visit_with_item(&mut self, item: &'a ast::WithItem) {
        self.visit_expr(&item.context_expr);
        item.optional_vars.iter().for_each(|target| self.target(target, Binder::With));
    }

    fn visit_except_handler(&mut self, handler: &'a ast::ExceptHandler) {
        let ast::ExceptHandler::ExceptHandler(handler) = handler;
        handler.type_.iter().for_each(|kind| self.visit_expr(kind));
        handler.name.iter().for_each(|name| self.bind(name, Binder::Except));
        self.visit_body(&handler.body);
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        visitor::walk_pattern(self, pattern);
        let captured = match pattern {
            Pattern::MatchAs(it) => &it.name,
            Pattern::MatchStar(it) => &it.name,
            Pattern::MatchMapping(it) => &it.rest,
            _ => &None,
        };
        captured.iter().for_each(|name| self.bind(name, Binder::Pattern));
    }
}

impl Collector<'_> {
    fn function(&mut self, function: &ast::StmtFunctionDef) {
        function.decorator_list.iter().for_each(|decorator| self.visit_expr(&decorator.expression));
        self.defaults(&function.parameters);
        let name = Some(function.name.range);
        self.with_type_parameters(function.range, name, function.type_params.as_deref(), |this| {
            let annotations = function.parameters.iter().filter_map(ast::AnyParameterRef::annotation);
            annotations.chain(function.returns.as_deref()).for_each(|it| this.visit_annotation(it));
            this.inside(
                ScopeKind::Function,
                function.range,
                name,
                body_range(&function.body, function),
                |this| {
                    this.parameters(&function.parameters);
                    this.visit_body(&function.body);
                },
            );
        });
        self.bind(&function.name, Binder::Function);
    }

    fn class(&mut self, class: &ast::StmtClassDef) {
        class.decorator_list.iter().for_each(|decorator| self.visit_expr(&decorator.expression));
        let name = Some(class.name.range);
        self.with_type_parameters(class.range, name, class.type_params.as_deref(), |this| {
            for base in class.bases() {
                if base.is_subscript_expr() { this.type_expression(base) } else { this.visit_expr(base) }
            }
            class.keywords().iter().for_each(|keyword| this.visit_expr(&keyword.value));
            this.inside(ScopeKind::Class, class.range, name, body_range(&class.body, class), |this| {
                this.visit_body(&class.body);
            });
        });
        self.bind(&class.name, Binder::Class);
    }

    fn with_type_parameters(
        &mut self,
        owner: TextRange,
        name: Option<TextRange>,
        parameters: Option<&ast::TypeParams>,
        rest: impl FnOnce(&mut Self),
    ) {
        let Some(parameters) = parameters else { return rest(self) };
        let body = TextRange::new(parameters.start(), owner.end());
        self.inside(ScopeKind::TypeParameters, owner, name, body, |this| {
            for parameter in parameters.iter() {
                this.bind(parameter.name(), Binder::TypeParameter);
                let bound = parameter.as_type_var().and_then(|it| it.bound.as_deref());
                bound.into_iter().chain(parameter.default()).for_each(|it| this.visit_annotation(it));
            }
            rest(this);
        });
    }

    fn defaults(&mut self, parameters: &ast::Parameters) {
        parameters
            .iter()
            .filter_map(ast::AnyParameterRef::default)
            .for_each(|default| self.visit_expr(default));
    }

    fn parameters(&mut self, parameters: &ast::Parameters) {
        parameters.iter().for_each(|parameter| self.bind(parameter.name(), Binder::Parameter));
    }

    fn annotated(&mut self, assignment: &ast::StmtAnnAssign) {
        // First, so that in a class `date: date = None` has the outer `date` as its type.
        self.visit_annotation(&assignment.annotation);
        let Some(value) = &assignment.value else {
            return self.target(&assignment.target, Binder::Declaration);
        };
        if nodes::last_name(&assignment.annotation) == Some("TypeAlias") {
            self.type_expression(value);
        } else {
            self.visit_expr(value);
        }
        self.target(&assignment.target, Binder::Assignment);
        self.exports(&assignment.target, value);
    }

    fn comprehension(&mut self, node: &Expr, generators: &[ast::Comprehension], results: [Option<&Expr>; 2]) {
        let Some(first) = generators.first() else { return };
        self.visit_expr(&first.iter);
        let kind = if node.is_generator_expr() { ScopeKind::Generator } else { ScopeKind::Comprehension };
        self.inside(kind, node.range(), None, node.range(), |this| {
            this.found.scopes[this.scope.0 as usize].outside = Some(first.iter.range());
            this.conditional = true;
            for (index, generator) in generators.iter().enumerate() {
                if index > 0 {
                    this.visit_expr(&generator.iter);
                }
                this.target(&generator.target, Binder::Loop);
                generator.ifs.iter().for_each(|condition| this.visit_expr(condition));
            }
            results.into_iter().flatten().for_each(|result| this.visit_expr(result));
        });
    }

    fn import(&mut self, statement: &Stmt, level: u32, from: Option<Name>, aliases: &[ast::Alias]) {
        for alias in aliases {
            let binder = Binder::Import(self.found.imports.len() as u32);
            self.found.imports.push(Import {
                statement: statement.range(),
                level,
                module: from.clone().unwrap_or_else(|| alias.name.id.clone()),
                member: from.is_some().then(|| alias.name.id.clone()),
                imported: alias.name.range,
                alias: alias.asname.as_ref().map(Ranged::range),
                scope: self.scope,
                for_types_only: self.for_types_only,
            });
            if let Some(name) = &alias.asname {
                self.bind(name, binder);
            } else if let Some(top) = alias.name.split('.').next().filter(|&top| top != "*") {
                let spelled =
                    self.source[alias.name.range].split(|it| !is_word_char(it)).next().unwrap_or(top);
                self.note(top, TextRange::at(alias.start(), spelled.text_len()), Role::Bind(binder));
            }
        }
    }

    /// Notes where the `.` or the `(` behind `operand` stands.
    fn spread(&mut self, operand: &Expr) {
        let after = &self.source.text()[operand.end().to_usize()..];
        let distance = offset(after.len() - skim::skip_closers(after).len());
        if distance > 0.into() {
            self.found.spreads.push(TextRange::at(operand.end(), distance));
        }
    }

    /// Notes the strings of `value`, if it goes into `__all__`.
    fn exports(&mut self, target: &Expr, value: &Expr) {
        if self.scope != ScopeId::MODULE || target.as_name_expr().is_none_or(|name| name.id != "__all__") {
            return;
        }
        if self.found.exports == Exports::Unlisted {
            self.found.exports = Exports::Listed;
        }
        match value {
            Expr::List(ast::ExprList { elts, .. }) | Expr::Tuple(ast::ExprTuple { elts, .. }) => {
                elts.iter().for_each(|entry| self.exports(target, entry));
            }
            Expr::BinOp(sum) => [&sum.left, &sum.right].into_iter().for_each(|it| self.exports(target, it)),
            Expr::StringLiteral(string) if let Some(content) = nodes::plain_content(string) => {
                self.note(string.value.to_str(), content, Role::Export);
            }
            _ => self.found.exports = Exports::Computed,
        }
    }

    fn inside(
        &mut self,
        kind: ScopeKind,
        range: TextRange,
        name: Option<TextRange>,
        body: TextRange,
        visit: impl FnOnce(&mut Self),
    ) {
        let (parent, conditional) = (self.scope, std::mem::take(&mut self.conditional));
        self.scope = ScopeId(self.found.scopes.len() as u32);
        self.found.scopes.push(Scope { kind, parent: Some(parent), range, name, body, outside: None });
        visit(self);
        (self.scope, self.conditional) = (parent, conditional);
    }

    fn conditionally(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.conditional, true);
        visit(self);
        self.conditional = outer;
    }

    fn target(&mut self, target: &Expr, binder: Binder) {
        let outer = std::mem::replace(&mut self.binder, binder);
        self.visit_expr(target);
        self.binder = outer;
    }

    fn bind(&mut self, name: &ast::Identifier, binder: Binder) {
        self.note(name, name.range, Role::Bind(binder));
    }

    fn note(&mut self, name: &str, range: TextRange, role: Role) {
        let name = if names::is_class_private(name) {
            self.found.intern(&self.found.mangled(self.source, self.scope, name))
        } else {
            self.found.intern(name)
        };
        self.found.occurrences.push(Occurrence {
            range,
            scope: self.scope,
            symbol: SymbolId(0),
            role,
            setting: self.setting,
            may_fall_through: false,
            name,
            order: self.found.occurrences.len() as u32,
            conditional: self.conditional,
            for_types_only: self.for_types_only,
        });
    }
}

fn body_range(body: &[Stmt], owner: impl Ranged) -> TextRange {
    TextRange::new(body.first().map_or(owner.end(), Ranged::start), owner.end())
}

fn is_main_test(node: AnyNodeRef<'_>) -> bool {
    node.as_expr_compare().is_some_and(|test| {
        let mut operands = test.comparators.iter().chain([&*test.left]);
        *test.ops == [CmpOp::Eq]
            && operands.clone().any(|it| nodes::last_name(it) == Some("__name__"))
            && operands.any(|it| nodes::string_value(it) == Some("__main__"))
    })
}
