//! The statements and definitions of a Python file.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{self as ast, AnyNodeRef, Stmt};

use super::{Definition, Nature, Outline};
use crate::python::Module;
use crate::python::syntax::nodes;
use crate::text::{Ranged, TextRange, TextSize};

struct Reader<'p> {
    module: &'p Module,
    outline: Outline,
    classes: Vec<&'p str>,
    /// How many functions the current block lies in.
    depth: usize,
}

pub(super) fn outline(module: &Module) -> Outline {
    let mut reader = Reader { module, outline: Outline::default(), classes: Vec::new(), depth: 0 };
    reader.block(module.tree().body(), None);
    let mut outline = reader.outline;
    outline.imports = module.scopes.imports.iter().map(|it| it.statement).collect();
    nodes::walk(module.tree().root(), &mut |node| {
        let annotation = match node {
            AnyNodeRef::Parameter(it) => it.annotation.as_ref(),
            AnyNodeRef::StmtFunctionDef(it) => it.returns.as_ref(),
            AnyNodeRef::StmtAnnAssign(it) => Some(&it.annotation),
            _ => None,
        };
        outline.types.extend(annotation.map(|it| it.range()));
        true
    });
    if module.is_stub() {
        outline.statements.clear();
    }
    outline
}

impl<'p> Reader<'p> {
    fn block(&mut self, body: &'p [Stmt], parent: Option<usize>) {
        body.iter().for_each(|it| self.statement(it, parent));
    }

    fn statement(&mut self, statement: &'p Stmt, parent: Option<usize>) {
        let start = statement.start();
        match statement {
            Stmt::FunctionDef(it) if nodes::has_decorator(&it.decorator_list, &["overload"]) => {}
            Stmt::FunctionDef(it) => {
                self.define(&it.name, it.range, true);
                self.depth += 1;
                let own = self.header(start, &it.body, parent);
                self.parameters(it, own);
                self.block(&it.body, own);
                self.depth -= 1;
            }
            Stmt::ClassDef(it) => {
                self.define(&it.name, it.range, false);
                self.classes.push(&it.name);
                self.clause(start, &it.body, parent);
                self.classes.pop();
            }
            Stmt::If(it) => {
                let is_for_types = nodes::last_name(&it.test) == Some("TYPE_CHECKING");
                let own = if is_for_types { parent } else { self.clause(start, &it.body, parent) };
                for clause in &it.elif_else_clauses {
                    match clause.test {
                        Some(_) => drop(self.clause(clause.start(), &clause.body, own)),
                        None => self.bare_clause("else", &clause.body, own),
                    }
                }
            }
            Stmt::For(ast::StmtFor { body, orelse, .. })
            | Stmt::While(ast::StmtWhile { body, orelse, .. }) => {
                let own = self.clause(start, body, parent);
                self.bare_clause("else", orelse, own);
            }
            Stmt::With(it) => drop(self.clause(start, &it.body, parent)),
            Stmt::Try(it) => {
                self.bare_clause("try", &it.body, parent);
                for ast::ExceptHandler::ExceptHandler(handler) in &it.handlers {
                    self.clause(handler.start(), &handler.body, parent);
                }
                self.bare_clause("else", &it.orelse, parent);
                self.bare_clause("finally", &it.finalbody, parent);
            }
            Stmt::Match(it) => {
                let own = self.add(TextRange::new(start, it.subject.end()), parent, Nature::Executable);
                it.cases.iter().for_each(|case| _ = self.clause(case.start(), &case.body, own));
            }
            Stmt::Expr(it) if it.value.is_string_literal_expr() || it.value.is_ellipsis_literal_expr() => {}
            Stmt::AnnAssign(it) if it.value.is_none() && self.depth > 0 => {}
            Stmt::Global(_) | Stmt::Nonlocal(_) => {
                _ = self.add(statement.range(), parent, Nature::Declaration)
            }
            _ => drop(self.add(statement.range(), parent, Nature::Executable)),
        }
    }

    /// A header that starts at `start`, and its block.
    fn clause(&mut self, start: TextSize, body: &'p [Stmt], parent: Option<usize>) -> Option<usize> {
        let own = self.header(start, body, parent);
        self.block(body, own);
        own
    }

    fn header(&mut self, start: TextSize, body: &[Stmt], parent: Option<usize>) -> Option<usize> {
        let before = TextRange::new(start, body.first().map_or(start, Ranged::start));
        let tokens = self.module.tree().tokens().in_range(before);
        let colon = tokens.iter().rfind(|it| it.kind() == TokenKind::Colon);
        self.add(TextRange::new(start, colon.map_or(start, Ranged::end)), parent, Nature::Executable)
    }

    /// With the decorators, which also act on each call.
    fn parameters(&mut self, function: &ast::StmtFunctionDef, parent: Option<usize>) {
        let (all, module) = (&function.parameters, self.module);
        let decorators = function.decorator_list.iter().map(|it| module.text(it));
        let each =
            all.iter().flat_map(|it| [it.name().as_str(), it.default().map_or("", |it| module.text(it))]);
        let form = (
            function.is_async,
            all.posonlyargs.len(),
            all.args.len(),
            all.vararg.is_some(),
            all.kwarg.is_some(),
        );
        let code = format!(
            "{form:?} {}",
            decorators.chain(each).flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
        );
        self.outline.add(
            function.name.range.cover(all.range),
            code,
            parent,
            Nature::Parameters(function.end()),
        );
    }

    /// One whose header evaluates nothing.
    fn bare_clause(&mut self, keyword: &str, body: &'p [Stmt], parent: Option<usize>) {
        if let Some(first) = body.first() {
            let own =
                self.outline.add(TextRange::empty(first.start()), keyword.to_owned(), parent, Nature::Inert);
            self.block(body, own);
        }
    }

    fn add(&mut self, range: TextRange, parent: Option<usize>, nature: Nature) -> Option<usize> {
        let tokens = self.module.tree().tokens().in_range(range).iter().filter(|it| !it.kind().is_trivia());
        let code = tokens.map(|it| self.module.text(it)).collect::<Vec<_>>().join(" ");
        self.outline.add(range, code, parent, nature)
    }

    fn define(&mut self, name: &'p ast::Identifier, range: TextRange, is_function: bool) {
        if self.depth == 0 {
            let qualified = [&self.classes[..], &[name.as_str()]].concat().join(".");
            self.outline.definitions.push(Definition {
                name: qualified,
                name_range: name.range,
                range,
                is_function,
            });
        }
    }
}
