//! The body as one call sees it: what each name becomes, and the edits to its text that this takes.

use ruff_python_ast::token::TokenKind;
use ruff_python_ast::{AnyNodeRef, Expr};

use super::arguments::Argument;
use super::callee::Callee;
use super::folding;
use super::site::Site;
use crate::python::effects::Footprint;
use crate::python::imports::{Address, Importer};
use crate::python::modules::Variable;
use crate::python::scopes::{Occurrence, Role, ScopeId, Setting};
use crate::python::syntax::{layout, nodes, precedence};
use crate::python::types::Types;
use crate::report::{Code, Refusal};
use crate::rewrite::NestedEdits;
use crate::rewrite::python::naming::Names;
use crate::rewrite::python::transplant::Transplant;
use crate::rewrite::python::unindented;
use crate::text::{FilePath, Ranged, Snippet, TextRange, TextSize};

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
    pub(super) renamed: Vec<(Variable<'p>, String)>,
    /// Where the caller's variables occur that the body now uses as its own.
    pub(super) adopted: Vec<TextSize>,
    /// To the callee's text.
    pub(super) edits: NestedEdits,
    pub(super) types: &'e Types<'p>,
}

impl<'e, 'p> Expansion<'e, 'p> {
    pub(super) fn new(
        types: &'e Types<'p>,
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
            adopted: Vec::new(),
            edits: NestedEdits::default(),
            types,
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
                self.edits.extend([precedence::fit(
                    home,
                    occurrence.range,
                    code,
                    self.types.program.environment().version,
                )?]);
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
        unindented(home, range, home.copy_with(range, self.edits.within(range)))
            .with_indent_unit(layout::indent_unit(home), layout::indent_unit(module))
    }

    /// Puts `code`, which is at the left margin and indented as the caller is, in the place of a statement.
    pub(super) fn replace_statement(&mut self, statement: TextRange, code: Snippet) {
        let (home, module) = (self.callee.module, self.site.module);
        let code = code.with_indent_unit(layout::indent_unit(module), layout::indent_unit(home));
        self.edits.replace(statement, code.reindented("", home.source.indentation(statement.start())));
    }

    /// An expression of the body, with its parentheses if it needs them.
    pub(super) fn value(&self, value: &Expr) -> Snippet {
        let (home, range) = (self.callee.module, value.range());
        let whole = precedence::with_parentheses(home, range);
        let is_held = self.edits.replaces(whole)
            || precedence::breaks_line(&home.copy(range))
            || home.tree().comments().any(|comment| whole.contains_range(comment));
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
        self.callee.locals().filter(|it| !is_substituted(it)).find_map(|local| self.callee.capture(local))
    }

    /// Whether the body mentions a variable called `name`.
    pub(super) fn spells(&self, name: &str) -> bool {
        self.callee.occurrences().iter().any(|occurrence| self.callee.module.text(occurrence) == name)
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
            .filter(|import| import.level > 0 && self.callee.range().contains_range(import.statement));
        for import in imports.filter(|_| home.path().parent() != module.path().parent()) {
            let folder =
                std::iter::successors(home.path().parent(), FilePath::parent).nth(import.level as usize - 1);
            let package = folder.map_or_else(|| home.path().clone(), |it| it.join("__init__.py"));
            let address = Address::of_file(self.types.program, &package, module.path(), false)?;
            let address =
                import.module.split('.').filter(|it| !it.is_empty()).fold(address, |it, part| it.child(part));
            let mut tokens = home.tree().tokens().in_range(import.statement).iter();
            let keyword = tokens
                .find(|token| token.kind() == TokenKind::Import)
                .map_or(import.statement.start(), Ranged::start);
            self.edits.replace(
                TextRange::new(import.statement.start(), keyword),
                format!("from {address} ").into(),
            );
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
                self.edits.extend([match &it.value {
                    Some(value) => (
                        TextRange::new(
                            it.target.end(),
                            precedence::with_parentheses(home, value.range()).start(),
                        ),
                        " = ".into(),
                    ),
                    None => (it.range, "pass".into()),
                }]);
            }
        });
    }

    /// Whether the body has `name` for something other than `variable`.
    pub(super) fn spells_other(&self, name: &str, variable: Variable<'p>) -> bool {
        self.callee
            .occurrences()
            .iter()
            .any(|occurrence| occurrence.symbol != variable.id && self.callee.module.text(occurrence) == name)
    }

    fn is_own(&self, variable: Variable<'p>) -> bool {
        self.callee.module.scopes.ancestors(variable.scope()).any(|outer| outer == self.callee.scope)
    }

    /// Whether it is the variable of a comprehension in the body, and an argument has its name.
    fn would_capture(&self, variable: Variable<'p>) -> bool {
        let range = self.callee.module.scopes.scope(variable.scope()).range;
        self.is_own(variable)
            && variable.scope_kind().is_comprehension()
            && self.substituted.iter().any(|argument| {
                let mut reads = argument.parameter.iter().flat_map(|it| it.occurrences());
                reads.any(|read| range.contains_range(read.range))
                    && crate::text::mentions(&argument.code.to_string(), variable.name())
            })
    }

    pub(super) fn name_of(&mut self, variable: Variable<'p>) -> String {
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
            _ if occurrence.role == Role::Read && occurrence.setting == Setting::Code => precedence::fit(
                home,
                occurrence.range,
                name.into(),
                self.types.program.environment().version,
            )?,
            _ => (occurrence.range, name.into()),
        };
        self.edits.extend([edit]);
        Ok(())
    }
}
