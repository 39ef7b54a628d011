//! The statements that move, and the names that they bind and need.

use ruff_python_ast::{Expr, Stmt};

use crate::python::imports::{load_effects, users};
use crate::python::modules::Variable;
use crate::python::scopes::{Binder, Occurrence, Role, ScopeId};
use crate::python::syntax::{layout, names};
use crate::python::{Module, Program};
use crate::report::{Code, Refusal};
use crate::text::{Ranged, TextRange};

#[derive(Clone)]
pub(super) struct MovedCode<'p> {
    pub(super) module: &'p Module,
    /// How many of the variables were asked for.
    pub(super) named: usize,
    /// Those, then what is taken along.
    pub(super) variables: Vec<Variable<'p>>,
    /// In source order.
    pub(super) statements: Vec<&'p Stmt>,
}

impl<'p> MovedCode<'p> {
    /// The statements that bind `variable`, and those right below that complete it.
    pub(super) fn of(variable: Variable<'p>) -> Result<Self, Refusal> {
        Self::among(variable, &[])
    }

    /// The same for several, of which there is at least one. One statement may bind two of them.
    pub(super) fn of_all(variables: &[Variable<'p>]) -> Result<Self, Refusal> {
        let mut moved = Self::among(variables[0], variables)?;
        for &variable in &variables[1..] {
            moved.add(Self::among(variable, variables)?);
        }
        Ok(Self { named: variables.len(), ..moved })
    }

    fn among(variable: Variable<'p>, others: &[Variable<'p>]) -> Result<Self, Refusal> {
        let (module, name) = (variable.module, variable.name());
        let refuse =
            |at: TextRange, why: String| Err(Refusal::new(Code::NotApplicable, why).at(module.place(at)));
        let own: Vec<_> = variable.bindings().filter(|binding| binding.scope == ScopeId::MODULE).collect();
        let Some(first) = own.first() else {
            return refuse(
                variable.bindings().next().map(Ranged::range).unwrap_or_default(),
                format!("only functions bind `{name}`; give it a top-level definition first"),
            );
        };
        if own.iter().all(|it| {
            module.scopes.import_of(it).is_some_and(|import| import.for_types_only || !it.conditional)
        }) {
            return refuse(
                first.range,
                format!("{} only imports `{name}`; move it from the file that defines it", module.path()),
            );
        }
        if matches!(name, "__all__" | "__getattr__" | "__dir__" | "__path__" | "__doc__") {
            let message = format!("Python looks for `{name}` in this very module, so it cannot move");
            return Err(Refusal::new(Code::NameIsBehavior, message).at(module.place(*first)));
        }
        let (mut statements, mut follows) = (Vec::new(), false);
        for statement in module.tree().body() {
            let binds = own.iter().any(|it| statement.range().contains_range(it.range));
            follows = binds || follows && completes(statement, variable);
            statements.extend(follows.then_some(statement));
        }
        let moved = Self { module, named: 1, variables: vec![variable], statements };
        let is_shared = |it: &&Occurrence| {
            let other = Variable { module, id: it.symbol };
            let is_temporary =
                other.occurrences().count() > 1 && other.occurrences().all(|it| moved.holds(it));
            it.role.binds()
                && it.scope == ScopeId::MODULE
                && other != variable
                && !others.contains(&other)
                && !is_temporary
        };
        if let Some(other) = moved.occurrences().find(is_shared) {
            return refuse(
                other.range,
                format!(
                    "the statement that defines `{name}` also binds `{}`; split it first",
                    module.text(other)
                ),
            );
        }
        if let Some(block) =
            moved.statements.iter().find(|statement| load_effects::is_main_block(module, statement.range()))
        {
            return refuse(
                TextRange::empty(block.start()),
                format!(
                    "`{name}` is bound only when the file runs as a script; define it outside this block first"
                ),
            );
        }
        Ok(moved)
    }

    pub(super) fn name(&self) -> &'p str {
        self.variables[0].name()
    }

    pub(super) fn holds(&self, node: impl Ranged) -> bool {
        self.statements.iter().any(|statement| statement.range().contains_range(node.range()))
    }

    pub(super) fn occurrences(&self) -> impl Iterator<Item = &'p Occurrence> {
        self.statements.iter().flat_map(|statement| self.module.scopes.occurrences_in(statement.range()))
    }

    /// The occurrences of `variable` that stay behind.
    pub(super) fn left_behind(&self, variable: Variable<'p>) -> impl Iterator<Item = &'p Occurrence> {
        variable.occurrences().filter(|occurrence| !self.holds(*occurrence))
    }

    /// The globals that the code uses and does not bring, builtins included, each with its occurrences.
    pub(super) fn needs(&self) -> Vec<(Variable<'p>, Vec<&'p Occurrence>)> {
        let mut needs: Vec<(_, Vec<_>)> = Vec::new();
        for occurrence in self.occurrences() {
            let variable = Variable { module: self.module, id: occurrence.symbol };
            let is_brought = self.variables.contains(&variable)
                || variable.bindings().any(|binding| binding.scope == ScopeId::MODULE && self.holds(binding));
            match needs.iter_mut().find(|need| need.0 == variable) {
                Some(need) => need.1.push(occurrence),
                None if variable.scope() == ScopeId::MODULE && !is_brought => {
                    needs.push((variable, vec![occurrence]))
                }
                None => {}
            }
        }
        needs
    }

    /// The needs that the source itself defines.
    pub(super) fn own_needs(&self) -> Vec<Variable<'p>> {
        let needs = self.needs().into_iter().map(|need| need.0);
        needs
            .filter(|need| need.bindings().any(|binding| self.module.scopes.import_of(binding).is_none()))
            .collect()
    }

    /// With all that the source defines and the code needs, directly or not. `Err` is one that cannot move.
    pub(super) fn with_all_needs(&self) -> Result<Self, Refusal> {
        let mut moved = self.clone();
        while let Some(&need) = moved.own_needs().first() {
            moved.add(Self::of(need)?);
        }
        Ok(moved)
    }

    /// Whether nothing but the moving code uses `variable`.
    pub(super) fn owns(&self, program: &'p Program, variable: Variable<'p>) -> bool {
        self.left_behind(variable).next().is_none()
            && users::find(program, self.module, variable.name()).is_ok_and(|it| it.is_empty())
    }

    /// Takes along the variables that the code rebinds, and refuses to part a variable from a writer.
    pub(super) fn with_rebound_globals(mut self, program: &'p Program) -> Result<Self, Refusal> {
        let is_write = |it: &&Occurrence| it.role.binds() || it.role == Role::Delete;
        let parted = |variable: Variable<'p>, write: &Occurrence, what: &str| {
            let message = format!(
                "{what} `{}`, and after the move there would be two variables of that name; keep it in an object, or move both together",
                variable.name()
            );
            Refusal::new(Code::NameCapture, message).at(variable.module.place(write))
        };
        while let Some((variable, write)) =
            self.needs().into_iter().find_map(|(it, uses)| Some((it, uses.into_iter().find(is_write)?)))
        {
            let refusal = || parted(variable, write, "the code that moves rebinds the global");
            if variable.bindings().any(|binding| binding.scope == ScopeId::MODULE) {
                self.add(Self::of(variable).map_err(|_| refusal())?);
            } else if names::is_dunder(variable.name())
                || self.module.scopes.imports.iter().any(|import| import.is_star())
            {
                // Python or the star import may give it a first value, which would stay behind.
                return Err(refusal());
            } else {
                self.variables.push(variable);
            }
            if !self.owns(program, variable) {
                return Err(refusal());
            }
        }
        for &variable in &self.variables[..self.named] {
            if let Some(write) = self.left_behind(variable).find(is_write) {
                return Err(parted(variable, write, "code that stays behind rebinds"));
            }
        }
        Ok(self)
    }

    /// Each run of neighbouring statements, with its comments.
    pub(super) fn extents(&self) -> Vec<TextRange> {
        let mut extents: Vec<TextRange> = Vec::new();
        for (index, statement) in self.statements.iter().enumerate() {
            let extent = layout::with_comments(self.module, statement.range());
            let all = &self.module.scopes.statements;
            let previous = all[..all.partition_point(|it| it.start() < statement.start())].last();
            match extents.last_mut() {
                Some(last) if previous == Some(&self.statements[index - 1].range()) => {
                    *last = last.cover(extent)
                }
                _ => extents.push(extent),
            }
        }
        extents
    }

    pub(super) fn add(&mut self, more: Self) {
        self.variables.extend(more.variables);
        self.statements.extend(more.statements);
        self.statements.sort_by_key(|statement| statement.start());
        self.statements.dedup_by_key(|it| it.start());
    }
}

/// Whether `statement` documents or fills in the variable: `f.label = ...`, `TABLE.update(...)`.
fn completes(statement: &Stmt, variable: Variable<'_>) -> bool {
    let mut root = match statement {
        Stmt::Assign(assignment) if assignment.targets.len() == 1 => &assignment.targets[0],
        Stmt::Expr(it) if it.value.is_string_literal_expr() => return true,
        Stmt::Expr(it) => match &*it.value {
            Expr::Call(call)
                if call.func.is_attribute_expr()
                    && variable.bindings().all(|binding| binding.role == Role::Bind(Binder::Assignment)) =>
            {
                &call.func
            }
            _ => return false,
        },
        _ => return false,
    };
    while let Some(inner) =
        root.as_attribute_expr().map(|it| &it.value).or(root.as_subscript_expr().map(|it| &it.value))
    {
        root = inner;
    }
    root.is_name_expr() && Variable::at(variable.module, root) == Some(variable)
}
