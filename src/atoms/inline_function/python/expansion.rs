//! The body as one call sees it: which arguments stand in for their parameters and which need a variable,
//! and what each name becomes.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{AnyNodeRef, Expr};

use super::arguments::Argument;
use super::callee::Callee;
use super::folding;
use super::generators::Consumer;
use super::site::{Destination, Site};
use crate::analysis::flow::Exit;
use crate::atoms::motion::naming::Names;
use crate::atoms::motion::sink::Use;
use crate::atoms::motion::transplant::Transplant;
use crate::atoms::motion::{self, hoist, unindented};
use crate::python::effects::{Effects, Footprint, Handlers, State};
use crate::python::imports::{Address, Importer};
use crate::python::modules::Variable;
use crate::python::scopes::{Binder, Occurrence, Role, ScopeId, ScopeKind, Setting};
use crate::python::syntax::{layout, nodes, precedence};
use crate::python::{Program, flow};
use crate::report::{Code, Refusal};
use crate::text::{FilePath, Ranged, Snippet, TextRange};

/// An argument longer than this is given a name rather than repeated, where a statement can stand.
const LONGEST_REPEATED: usize = 24;

pub(super) struct Expansion<'e, 'p> {
    pub(super) callee: &'e Callee<'p>,
    pub(super) site: &'e Site<'p>,
    pub(super) names: Names<'p>,
    /// The statements that evaluate arguments ahead of the body, and what they do.
    pub(super) preamble: Vec<Snippet>,
    pub(super) preamble_does: Footprint<'p>,
    /// The variable of the body that has become the target of the call's assignment.
    pub(super) merged: Option<Variable<'p>>,
    pub(super) substituted: Vec<Argument<'p>>,
    renamed: Vec<(Variable<'p>, String)>,
    /// To the callee's text. Where one holds another, the outer one counts.
    pub(super) edits: Vec<(TextRange, Snippet)>,
    pub(super) program: &'p Program,
}

impl<'e, 'p> Expansion<'e, 'p> {
    pub(super) fn new(
        program: &'p Program,
        callee: &'e Callee<'p>,
        site: &'e Site<'p>,
        names: Names<'p>,
    ) -> Self {
        Self {
            callee,
            site,
            names,
            preamble: Vec::new(),
            preamble_does: Footprint::default(),
            merged: None,
            substituted: Vec::new(),
            renamed: Vec::new(),
            edits: Vec::new(),
            program,
        }
    }

    pub(super) fn bind(&mut self, effects: &Effects<'_, 'p>, arguments: Vec<Argument<'p>>) {
        self.merge_result();
        self.merge_loop_variable();
        // From the last to the first, since each argument has to get past the later ones.
        let mut kept = Vec::new();
        for argument in arguments.into_iter().rev() {
            if self.may_substitute(effects, &argument) {
                self.substituted.push(argument);
            } else if let Some(name) = self.spare_variable(&argument) {
                self.renamed.extend(argument.parameter.map(|parameter| (parameter, name.to_owned())));
            } else {
                self.preamble_does.add(&argument.value.footprint);
                kept.insert(0, argument);
            }
        }
        for argument in kept {
            let used = argument.parameter.filter(|it| !self.callee.uses(*it).is_empty());
            let line = match used {
                Some(parameter) => {
                    hoist::assignment(self.site.module, self.name_of(parameter), argument.code)
                }
                None => precedence::as_value(argument.code),
            };
            self.preamble.push(line);
        }
    }

    /// Works out what becomes of each name in the body.
    pub(super) fn rewrite(&mut self, importer: &mut Importer<'p>) -> Result<(), Refusal> {
        let (callee, home) = (self.callee, self.callee.module);
        let transplant = Transplant { home, module: self.site.module, at: self.site.range };
        transplant.require_same_mangling(callee.range())?;
        for occurrence in callee.occurrences() {
            let variable = Variable { module: home, id: occurrence.symbol };
            let is_declaration =
                matches!(occurrence.role, Role::Global | Role::Nonlocal) && occurrence.scope == callee.scope;
            if is_declaration {
                continue;
            } else if let Some(argument) = self.substituted.iter().find(|it| it.parameter == Some(variable)) {
                let code = argument.code.clone().reindented("", home.source.indentation(occurrence.start()));
                self.edits.push(precedence::fit(
                    home,
                    occurrence.range,
                    code,
                    self.program.environment().version,
                )?);
            } else if variable.scope() == callee.scope || self.would_capture(variable) {
                self.rename(variable, occurrence)?;
            } else if !self.is_own(variable) {
                self.edits.extend(transplant.name(importer, occurrence)?);
            }
        }
        self.readdress_imports()?;
        self.drop_annotations();
        folding::simplify(self)
    }

    /// The callee's text at `range`, rewritten, at the left margin.
    pub(super) fn copy(&self, range: TextRange) -> Snippet {
        let (home, module) = (self.callee.module, self.site.module);
        unindented(home, range, self.copy_in_place(range))
            .with_indent_unit(layout::indent_unit(home), layout::indent_unit(module))
    }

    /// Puts `code`, which is at the left margin and indented as the caller is, in the place of a statement.
    pub(super) fn replace_statement(&mut self, statement: TextRange, code: Snippet) {
        let (home, module) = (self.callee.module, self.site.module);
        let code = code.with_indent_unit(layout::indent_unit(module), layout::indent_unit(home));
        self.edits.push((statement, code.reindented("", home.source.indentation(statement.start()))));
    }

    fn copy_in_place(&self, range: TextRange) -> Snippet {
        let mut edits: Vec<_> =
            self.edits.iter().rev().filter(|it| range.contains_range(it.0)).cloned().collect();
        edits.sort_by_key(|(range, _)| (range.start(), std::cmp::Reverse(range.end())));
        edits.dedup_by(|inner, outer| outer.0.contains_range(inner.0));
        self.callee.module.copy_with(range, edits)
    }

    /// An expression of the body, with its parentheses if it needs them.
    pub(super) fn value(&self, value: &Expr) -> Snippet {
        let (home, range) = (self.callee.module, value.range());
        let whole = precedence::with_parentheses(home, range);
        let is_held = self.edits.iter().any(|it| it.0 == whole)
            || precedence::breaks_line(&home.copy(range))
            || home.tree().comments().any(|it| whole.contains_range(it));
        self.copy(if is_held { whole } else { range })
    }

    /// Whether the body gets variables in the caller's scope.
    pub(super) fn has_variables(&self) -> bool {
        self.renamed.iter().any(|(variable, _)| variable.scope() == self.callee.scope)
    }

    /// Where a closure of the body takes one of the variables that the caller gets.
    pub(super) fn capture(&self) -> Option<TextRange> {
        let is_substituted =
            |local: &Variable<'p>| self.substituted.iter().any(|it| it.parameter == Some(*local));
        self.callee.locals().filter(|it| !is_substituted(it)).find_map(|it| self.callee.capture(it))
    }

    /// Whether the body mentions a variable called `name`.
    pub(super) fn spells(&self, name: &str) -> bool {
        self.callee.occurrences().iter().any(|it| self.callee.module.text(it) == name)
    }

    /// A name that neither the caller nor the body uses.
    pub(super) fn fresh_name(&mut self, base: &str) -> String {
        let mut name = self.names.fresh(base);
        while self.spells(&name) {
            name = self.names.fresh(base);
        }
        name
    }

    /// Makes the body's relative imports work from the caller's folder.
    fn readdress_imports(&mut self) -> Result<(), Refusal> {
        let (home, module) = (self.callee.module, self.site.module);
        let imports = home
            .scopes
            .imports
            .iter()
            .filter(|it| it.level > 0 && self.callee.range().contains_range(it.statement));
        for import in imports.filter(|_| home.path().parent() != module.path().parent()) {
            let folder =
                std::iter::successors(home.path().parent(), FilePath::parent).nth(import.level as usize - 1);
            let package = folder.map_or_else(|| home.path().clone(), |it| it.join("__init__.py"));
            let address = Address::of_file(self.program, &package, module.path(), false)?;
            let address =
                import.module.split('.').filter(|it| !it.is_empty()).fold(address, |it, part| it.child(part));
            let mut tokens = home.tree().tokens().in_range(import.statement).iter();
            let keyword = tokens
                .find(|it| it.kind() == TokenKind::Import)
                .map_or(import.statement.start(), Ranged::start);
            self.edits
                .push((TextRange::new(import.statement.start(), keyword), format!("from {address} ").into()));
        }
        Ok(())
    }

    /// Python evaluates the annotation of a variable outside functions, where it may fail.
    fn drop_annotations(&mut self) {
        let home = self.callee.module;
        nodes::walk_own_code(self.callee.body, &mut |node| {
            if let AnyNodeRef::StmtAnnAssign(it) = node
                && self.site.scope == ScopeId::MODULE
            {
                self.edits.push(match &it.value {
                    Some(value) => (
                        TextRange::new(
                            it.target.end(),
                            precedence::with_parentheses(home, value.range()).start(),
                        ),
                        " = ".into(),
                    ),
                    None => (it.range, "pass".into()),
                });
            }
        });
    }

    fn may_substitute(&self, effects: &Effects<'_, 'p>, argument: &Argument<'p>) -> bool {
        let footprint = &argument.value.footprint;
        let uses = argument.parameter.map(|it| self.callee.uses(it)).unwrap_or_default();
        let handlers = Handlers::around(self.site.module, self.site.range);
        let (Some(parameter), false) = (argument.parameter, uses.is_empty()) else {
            return handlers.watching(footprint).may_be_skipped();
        };
        let clashes = |other: &Footprint<'p>| effects.hazard(footprint, other, handlers).is_some();
        let passes = |later: &Argument<'p>| {
            let read = later.parameter.map(State::Variable);
            let mut before = uses.iter().flat_map(|it| &it.lead.earlier);
            before.any(|it| {
                read.as_ref()
                    .is_some_and(|read| effects.of_earlier(self.callee.module, *it).reads().contains(read))
            })
        };
        let is_plain = argument.collected.is_some()
            || argument
                .expression
                .is_none_or(|it| !it.is_call_expr() && it.range().len().to_usize() <= LONGEST_REPEATED);
        parameter.occurrences().all(|it| {
            matches!(it.role, Role::Read | Role::Bind(Binder::Parameter)) && it.setting != Setting::Quoted
        }) && self.merged != Some(parameter)
            && (is_plain || uses.len() == 1 && !uses.iter().any(Use::repeats) || !self.site.guards.is_empty())
            && uses.iter().all(|it| self.suits(argument, it))
            && !clashes(&self.preamble_does)
            && !matches!(self.site.consumer, Some(Consumer::Loop(each)) if clashes(&effects.of(self.site.module, each)) && (uses.len() > 1 || uses.iter().any(|it| !it.lead.earlier.is_empty() || !it.lead.guards.is_empty())))
            && !self.substituted.iter().any(|later| clashes(&later.value.footprint) && passes(later))
            && argument.value.sink(effects, &uses, "").is_ok()
    }

    /// Whether the text of `argument` can stand at `each`.
    fn suits(&self, argument: &Argument<'p>, each: &Use<'p>) -> bool {
        let (home, scopes) = (self.callee.module, &self.callee.module.scopes);
        let mut inner = scopes
            .ancestors(scopes.scope_at(each.range()))
            .take_while(|&it| it != self.callee.scope)
            .peekable();
        let is_nested = inner.peek().is_some();
        let is_hidden = inner.filter(|&it| !scopes.scope(it).kind.is_comprehension()).any(|scope| {
            let code = argument.code.to_string();
            scopes
                .symbols()
                .any(|it| scopes.symbol(it).scope == scope && crate::text::mentions(&code, scopes.name(it)))
        });
        let is_misplaced = argument.expression.is_some_and(|it| motion::is_misplaced_literal(it, &each.path))
            && !folding::settles(argument, &each.path);
        // Only a class body itself sees the class's variables.
        let in_class = self.site.module.scopes.scope(self.site.scope).kind == ScopeKind::Class;
        let is_tied = argument.is_tied_to_scope() || in_class && !argument.value.footprint.reads().is_empty();
        let is_dotted = argument.expression.is_some_and(|it| nodes::dotted_name(it).is_some());
        !(is_hidden || is_nested && is_tied || is_misplaced)
            && (is_dotted || !each.path.iter().any(|it| it.is_pattern()))
            && precedence::fit(home, each.range(), argument.code.clone(), self.program.environment().version)
                .is_ok()
    }

    /// The caller's variable that is passed as `argument`, if the body may do with it as it likes.
    fn spare_variable(&self, argument: &Argument<'p>) -> Option<&'p str> {
        let (site, parameter) = (self.site, argument.parameter.filter(|it| self.merged != Some(*it))?);
        let name = argument
            .expression
            .filter(|_| {
                argument.value.module == site.module && site.range.contains_range(argument.value.range)
            })?
            .as_name_expr()?;
        let variable = Variable::at(site.module, name).filter(|it| self.is_private(*it))?;
        let reads = variable
            .occurrences()
            .filter(|it| it.role.reads() && site.statement.range().contains_range(it.range));
        let is_spare = site.guards.is_empty()
            && site.consumer.is_none()
            && reads.count() == 1
            && variable.bindings().all(|it| !site.range.contains_range(it.range))
            && self.callee.capture(parameter).is_none()
            && !self.spells_other(&name.id, parameter)
            && !flow::of(self.program, site.module, site.scope)
                .region(site.range)
                .is_live_after(variable.id, Exit::End);
        is_spare.then_some(name.id.as_str())
    }

    /// In `x = f()`, lets the variable that `f` builds up and returns be `x` itself.
    fn merge_result(&mut self) {
        let (callee, site) = (self.callee, self.site);
        let (Destination::Assigned(Expr::Name(target)), None) = (site.destination(), site.consumer) else {
            return;
        };
        let returned = |node: AnyNodeRef<'p>| {
            Variable::at(callee.module, node.as_stmt_return()?.value.as_ref()?.as_name_expr()?)
        };
        let Some(result) = callee.body.last().and_then(|it| returned(it.into())) else { return };
        let is_safe = result.scope() == callee.scope
            && result.bindings().all(|it| matches!(it.role, Role::Bind(Binder::Assignment) | Role::Update))
            && callee.capture(result).is_none()
            && !site.mentions(&target.id)
            && !self.spells_other(&target.id, result)
            && Variable::at(site.module, target).is_some_and(|it| {
                self.is_private(it) || it.occurrences().all(|it| it.scope == ScopeId::MODULE)
            });
        if is_safe && Handlers::around(site.module, site.range) == Handlers::None {
            self.merged = Some(result);
            self.renamed.push((result, target.id.to_string()));
        }
    }

    /// In `for x in f()`, lets the variable that `f` yields be `x` itself.
    fn merge_loop_variable(&mut self) {
        let (callee, site) = (self.callee, self.site);
        let Some(Consumer::Loop(each)) = site.consumer else { return };
        let yielded = callee
            .find(|it| it.is_expr_yield())
            .and_then(|it| it.expr_yield()?.value.as_ref()?.as_name_expr());
        let target = each.target.as_name_expr().and_then(|it| Variable::at(site.module, it));
        let Some((yielded, target)) = yielded.and_then(|it| Variable::at(callee.module, it)).zip(target)
        else {
            return;
        };
        let is_safe = yielded.scope() == callee.scope
            && yielded.bindings().all(|it| matches!(it.role, Role::Bind(Binder::Assignment | Binder::Loop)))
            && callee.capture(yielded).is_none()
            && !self.spells_other(target.name(), yielded)
            && !site.mentions(target.name())
            && target.bindings().count() == 1
            && self.is_private(target)
            && target.occurrences().all(|it| each.range.contains_range(it.range));
        if is_safe {
            self.renamed.push((yielded, target.name().to_owned()));
        }
    }

    /// Whether it is a local of the caller that no closure and no handler sees.
    fn is_private(&self, variable: Variable<'p>) -> bool {
        let scopes = &variable.module.scopes;
        variable.scope() == self.site.scope
            && variable.scope_kind() == ScopeKind::Function
            && variable.occurrences().all(|it| flow::frame(scopes, it.scope) == self.site.scope)
            && Handlers::around(self.site.module, self.site.range) == Handlers::None
    }

    /// Whether the body has `name` for something other than `variable`.
    fn spells_other(&self, name: &str, variable: Variable<'p>) -> bool {
        self.callee
            .occurrences()
            .iter()
            .any(|it| it.symbol != variable.id && self.callee.module.text(it) == name)
    }

    fn is_own(&self, variable: Variable<'p>) -> bool {
        self.callee.module.scopes.ancestors(variable.scope()).any(|it| it == self.callee.scope)
    }

    /// Whether it is the variable of a comprehension in the body, and an argument has its name.
    fn would_capture(&self, variable: Variable<'p>) -> bool {
        let range = self.callee.module.scopes.scope(variable.scope()).range;
        self.is_own(variable)
            && variable.scope_kind().is_comprehension()
            && self.substituted.iter().any(|argument| {
                let mut reads = argument.parameter.iter().flat_map(|it| it.occurrences());
                reads.any(|it| range.contains_range(it.range))
                    && crate::text::mentions(&argument.code.to_string(), variable.name())
            })
    }

    fn name_of(&mut self, variable: Variable<'p>) -> String {
        if let Some((_, name)) = self.renamed.iter().find(|it| it.0 == variable) {
            return name.clone();
        }
        let own = variable.occurrences().next().map_or(variable.name(), |it| self.callee.module.text(it));
        let base = if matches!(own, "self" | "cls") { "receiver" } else { own };
        let mut name = self.names.fresh(base);
        while name != own && self.spells_other(&name, variable) {
            name = self.names.fresh(base);
        }
        self.renamed.push((variable, name.clone()));
        name
    }

    fn rename(&mut self, variable: Variable<'p>, occurrence: &Occurrence) -> Result<(), Refusal> {
        let (home, name) = (self.callee.module, self.name_of(variable));
        let old = home.text(occurrence);
        let edit = match home.scopes.import_of(occurrence) {
            _ if name == old => return Ok(()),
            Some(import) if import.alias.is_none() && import.imported != occurrence.range => {
                let message = format!(
                    "the caller already uses `{old}`, which this import binds; move the import to the top of the file first"
                );
                return Err(Refusal::new(Code::NameCollision, message).at(home.place(occurrence)));
            }
            Some(import) if import.alias.is_none() => (occurrence.range, format!("{old} as {name}").into()),
            _ if occurrence.role == Role::Read && occurrence.setting == Setting::Code => {
                precedence::fit(home, occurrence.range, name.into(), self.program.environment().version)?
            }
            _ => (occurrence.range, name.into()),
        };
        self.edits.push(edit);
        Ok(())
    }
}
