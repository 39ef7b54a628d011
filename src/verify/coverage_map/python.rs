//! The statements of a Python file.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{self as ast, AnyNodeRef, Expr, Stmt};
use rustc_hash::FxHashSet;

use super::{Counter, CoverageMap, Insertion, Nature, Statement, hashed, outer_definitions};
use crate::analysis::outline::Definition;
use crate::python::Module;
use crate::python::syntax::nodes;
use crate::text::{Ranged, TextRange, TextSize};

const VALUE: (&str, &str) = ("(§,(", "))[1]");
/// Each evaluates the condition's truth once, as the `if` does.
const OUTCOMES: [(&str, &str); 2] = [("((§,1)[1] if (", ") else 0)"), ("(1 if (", ") else (§,0)[1])")];

struct Reader<'p> {
    module: &'p Module,
    map: CoverageMap,
    /// The index of the statement or clause that holds the current block.
    parent: Option<usize>,
    /// How many functions the current block lies in.
    depth: usize,
}

/// An expression that its statement may not get to.
struct Operand<'p> {
    value: &'p Expr,
    /// What decides whether it does.
    guard: Option<TextRange>,
    role: &'static str,
}

pub(super) fn read(module: &Module) -> CoverageMap {
    let mut reader = Reader { module, map: CoverageMap::new(&module.source), parent: None, depth: 0 };
    reader.block(module.tree().body());
    let mut map = reader.map;
    // An overload, and a definition for the type checker alone, have no statement.
    let starts: FxHashSet<_> = map.statements.iter().map(|statement| statement.range.start()).collect();
    let runs = |definition: &Definition| starts.contains(&definition.range.start());
    map.definitions = outer_definitions(&module.outline(), &module.source).filter(runs).collect();
    map.imports = module.scopes.imports.iter().map(|it| it.statement).collect();
    nodes::walk(module.tree().root(), &mut |node| {
        let annotation = match node {
            AnyNodeRef::Parameter(it) => it.annotation.as_ref(),
            AnyNodeRef::StmtFunctionDef(it) => it.returns.as_ref(),
            AnyNodeRef::StmtAnnAssign(it) => Some(&it.annotation),
            _ => None,
        };
        map.types.extend(annotation.map(|it| it.range()));
        true
    });
    if module.is_stub() {
        (map.statements, map.tests) = Default::default();
    }
    map
}

/// The tokens in `range`, but for those in `left_out`.
pub(in crate::verify) fn code(module: &Module, range: TextRange, left_out: &[TextRange]) -> String {
    let all = module.tree().tokens();
    let tokens = all[all.partition_point(|it| it.start() < range.start())..].iter();
    let tokens = tokens.take_while(|it| it.end() <= range.end()).filter(|token| {
        !token.kind().is_trivia()
            && !matches!(token.kind(), TokenKind::Indent | TokenKind::Dedent | TokenKind::Newline)
            && !left_out.iter().any(|it| it.contains_range(token.range()))
    });
    let spelled = tokens.map(|token| match token.kind() {
        TokenKind::String | TokenKind::FStringMiddle => hashed(module.text(token)),
        _ => module.text(token).to_owned(),
    });
    spelled.collect::<Vec<_>>().join(" ")
}

impl<'p> Reader<'p> {
    fn block(&mut self, body: &'p [Stmt]) {
        body.iter().for_each(|statement| self.statement(statement));
    }

    /// What `read` adds belongs to the statement at the index `parent`.
    fn under(&mut self, parent: Option<usize>, read: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.parent, parent);
        read(self);
        self.parent = outer;
    }

    fn statement(&mut self, statement: &'p Stmt) {
        let (node, ahead) = (AnyNodeRef::from(statement), Counter::Inserted(ahead_of(statement)));
        match statement {
            Stmt::FunctionDef(it) if nodes::has_decorator(&it.decorator_list, &["overload"]) => {}
            Stmt::FunctionDef(function) => {
                let own = self.header(node, &function.body, ahead);
                self.under(own, |this| {
                    this.defaults(function);
                    this.depth += 1;
                    this.parameters(function);
                    this.block(&function.body);
                    this.depth -= 1;
                });
            }
            Stmt::ClassDef(ast::StmtClassDef { body, .. }) | Stmt::With(ast::StmtWith { body, .. }) => {
                self.clause(node, body, ahead)
            }
            Stmt::If(chain) => {
                let own = match nodes::last_name(&chain.test) {
                    Some("TYPE_CHECKING") => self.parent,
                    _ => self.condition(node, &chain.test, &chain.body, ahead),
                };
                for clause @ ast::ElifElseClause { test, body, .. } in &chain.elif_else_clauses {
                    self.under(own, |this| match test {
                        Some(test) => {
                            _ = this.condition(
                                clause.into(),
                                test,
                                body,
                                Counter::around(test.range(), VALUE),
                            )
                        }
                        None => this.bare_clause("else", body),
                    });
                }
            }
            Stmt::For(ast::StmtFor { body, orelse, .. })
            | Stmt::While(ast::StmtWhile { body, orelse, .. }) => {
                let own = self.header(node, body, ahead);
                self.under(own, |this| {
                    if let Some((header, first)) =
                        own.map(|index| &this.map.statements[index]).zip(body.first())
                    {
                        let (range, code) = (header.range, format!("entered {}", header.code));
                        this.push(range, code, Nature::Outcome, Counter::Inserted(ahead_of(first)));
                    }
                    this.block(body);
                    this.bare_clause("else", orelse);
                });
            }
            Stmt::Try(it) => {
                self.bare_clause("try", &it.body);
                for ast::ExceptHandler::ExceptHandler(handler) in &it.handlers {
                    self.clause(handler.into(), &handler.body, Counter::Inner);
                }
                self.bare_clause("else", &it.orelse);
                self.bare_clause("finally", &it.finalbody);
            }
            Stmt::Match(it) => {
                let own = self.add(node, TextRange::new(node.start(), it.subject.end()), ahead);
                for case in &it.cases {
                    self.under(own, |this| this.clause(case.into(), &case.body, Counter::Inner));
                }
            }
            Stmt::Expr(it) if it.value.is_string_literal_expr() || it.value.is_ellipsis_literal_expr() => {}
            Stmt::AnnAssign(it) if it.value.is_none() && self.depth > 0 => {}
            Stmt::Pass(_) if self.depth == 0 => {}
            // Nothing may stand before it.
            Stmt::ImportFrom(it) if it.module.as_deref() == Some("__future__") => {
                self.add(node, node.range(), Counter::Outer);
            }
            Stmt::IpyEscapeCommand(_) => _ = self.add(node, node.range(), Counter::Missing("is no Python")),
            _ => _ = self.add(node, node.range(), ahead),
        }
    }

    fn condition(
        &mut self,
        node: AnyNodeRef<'p>,
        test: &Expr,
        body: &'p [Stmt],
        counter: Counter,
    ) -> Option<usize> {
        let own = self.header(node, body, counter);
        self.under(own, |this| {
            for (truth, form) in ["true", "false"].into_iter().zip(OUTCOMES) {
                let code = format!("{truth} {}", code(this.module, test.range(), &[]));
                this.push(test.range(), code, Nature::Outcome, Counter::around(test.range(), form));
            }
            this.block(body);
        });
        own
    }

    /// A header and its block.
    fn clause(&mut self, node: AnyNodeRef<'p>, body: &'p [Stmt], counter: Counter) {
        let own = self.header(node, body, counter);
        self.under(own, |this| this.block(body));
    }

    fn header(&mut self, node: AnyNodeRef<'p>, body: &[Stmt], counter: Counter) -> Option<usize> {
        let start = node.start();
        let before = TextRange::new(start, body.first().map_or(start, Ranged::start));
        let tokens = self.module.tree().tokens().in_range(before);
        let colon = tokens.iter().rfind(|token| token.kind() == TokenKind::Colon);
        self.add(node, TextRange::new(start, colon.map_or(start, Ranged::end)), counter)
    }

    /// With the decorators, which also act on each call.
    fn parameters(&mut self, function: &ast::StmtFunctionDef) {
        let (all, module) = (&function.parameters, self.module);
        let annotations: Vec<_> = all.iter().filter_map(|it| it.annotation()).map(Ranged::range).collect();
        let decorators = function.decorator_list.iter().map(|decorator| code(module, decorator.range, &[]));
        let listed = code(module, all.range, &annotations).replace(" :", "");
        let code = format!("{} {} {listed}", function.is_async, decorators.collect::<String>());
        let (range, nature) = (function.name.range.cover(all.range), Nature::Parameters(function.end()));
        let own = self.push(range, code, nature, Counter::Inner);
        self.map.tests.extend(own.filter(|_| self.depth == 1 && function.name.starts_with("test")));
    }

    fn defaults(&mut self, function: &ast::StmtFunctionDef) {
        let first = function.body.get(usize::from(nodes::docstring(&function.body).is_some()));
        let Some(entry) = first.filter(|it| !it.as_expr_stmt().is_some_and(|it| it.value.is_literal_expr()))
        else {
            return;
        };
        for parameter in function.parameters.iter() {
            let Some(value) = parameter.default() else { continue };
            let counter = Counter::Default { parameter: parameter.name().range, entry: ahead_of(entry) };
            let code = format!("default {}", code(self.module, value.range(), &[]));
            self.push(value.range(), code, Nature::Operand, counter);
        }
    }

    /// One whose header evaluates nothing.
    fn bare_clause(&mut self, keyword: &str, body: &'p [Stmt]) {
        if let Some(first) = body.first() {
            let own =
                self.push(TextRange::empty(first.start()), keyword.to_owned(), Nature::Inert, Counter::Outer);
            self.under(own, |this| this.block(body));
        }
    }

    /// The part of `node` in `range`, with its operands.
    fn add(&mut self, node: AnyNodeRef<'p>, range: TextRange, counter: Counter) -> Option<usize> {
        let module = self.module;
        let own = self.push(range, code(module, range, &[]), Nature::Executable, counter);
        // A counter has single quotes, which older Pythons do not take in a string that has them too.
        let (mut found, mut quoted, mut lambdas) = (Vec::new(), Vec::new(), Vec::new());
        nodes::walk(node, &mut |inner| {
            let is_inside = inner.start() < range.end();
            if is_inside {
                found.extend(operands(inner).into_iter().filter(|it| it.value.end() <= range.end()));
                quoted.extend(
                    inner.as_expr_f_string().filter(|it| module.text(**it).contains('\'')).map(|it| it.range),
                );
                lambdas.extend(inner.as_expr_lambda().map(|it| it.body.range()));
            }
            is_inside
        });
        for Operand { value, guard, role } in found {
            let lies_in = |all: &[TextRange]| all.iter().any(|it| it.contains_range(value.range()));
            let counter = match lies_in(&quoted) {
                true => {
                    Counter::Missing("stands in an f-string with single quotes, where it cannot be counted")
                }
                false => Counter::around(value.range(), VALUE),
            };
            let guard = guard.map(|it| code(module, it, &[])).unwrap_or_default();
            let code = format!("{role} {guard} {}", code(module, value.range(), &[]));
            self.depth += usize::from(lies_in(&lambdas));
            self.under(own, |this| _ = this.push(value.range(), code, Nature::Operand, counter));
            self.depth -= usize::from(lies_in(&lambdas));
        }
        own
    }

    fn push(&mut self, range: TextRange, code: String, nature: Nature, counter: Counter) -> Option<usize> {
        let (parent, is_in_function) = (self.parent, self.depth > 0);
        self.map.add(Statement { range, code, parent, nature, counter, is_in_function })
    }
}

fn ahead_of(statement: &Stmt) -> Insertion {
    let is_compound = statement.is_match_stmt() || !nodes::blocks(statement.into()).is_empty();
    let start: TextSize = statement.start();
    Insertion { range: TextRange::empty(start), before: if is_compound { "§¶" } else { "§; " }, after: "" }
}

/// Those of `node` itself.
fn operands(node: AnyNodeRef<'_>) -> Vec<Operand<'_>> {
    let plain = |role| move |value| Operand { value, guard: None, role };
    let (elements, loops): (Vec<&Expr>, &[ast::Comprehension]) = match node {
        AnyNodeRef::ExprIf(it) => {
            let arm = |(value, role)| Operand { value, guard: Some(it.test.range()), role };
            return [(&*it.body, "then"), (&*it.orelse, "else")].map(arm).into();
        }
        AnyNodeRef::ExprBoolOp(it) => return it.values.iter().skip(1).map(plain(it.op.as_str())).collect(),
        AnyNodeRef::ExprCompare(it) => return it.comparators.iter().skip(1).map(plain("compared")).collect(),
        AnyNodeRef::ExprLambda(it) => {
            return vec![Operand {
                value: &it.body,
                guard: it.parameters.as_ref().map(|it| it.range),
                role: "lambda",
            }];
        }
        AnyNodeRef::StmtAssert(it) => return it.msg.as_deref().into_iter().map(plain("message")).collect(),
        AnyNodeRef::ExprListComp(ast::ExprListComp { elt, generators, .. })
        | AnyNodeRef::ExprSetComp(ast::ExprSetComp { elt, generators, .. })
        | AnyNodeRef::ExprGenerator(ast::ExprGenerator { elt, generators, .. }) => (vec![elt], generators),
        AnyNodeRef::ExprDictComp(it) => {
            (it.key.as_deref().into_iter().chain([&*it.value]).collect(), &it.generators)
        }
        _ => return Vec::new(),
    };
    // Only the first iterable is sure to be evaluated.
    let steps = loops.iter().flat_map(|it| std::iter::once(&it.iter).chain(&it.ifs)).skip(1);
    let guard = loops.iter().map(Ranged::range).reduce(TextRange::cover);
    let elements = elements.into_iter().filter(|it| !it.is_starred_expr());
    elements.map(|value| Operand { value, guard, role: "element" }).chain(steps.map(plain("step"))).collect()
}
