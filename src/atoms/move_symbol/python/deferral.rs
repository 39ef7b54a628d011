//! Doing without a top-level import: annotations get it under `TYPE_CHECKING`, and functions import it
//! when they run.

use ruff_python_ast::{AnyNodeRef, Expr};

use super::moved_code::MovedCode;
use super::survey::Survey;
use crate::python::imports::{load_order, paths, users};
use crate::python::scopes::{Import, Occurrence, Role, ScopeId, ScopeKind, Setting};
use crate::python::syntax::{layout, nodes};
use crate::python::{Module, Program};
use crate::text::{FilePath, Ranged, TextRange};

/// What it takes for some uses of a name.
#[derive(Default)]
pub(super) struct Deferral {
    /// For each function that needs the import, the statement that it goes before.
    pub(super) openings: Vec<TextRange>,
    pub(super) has_annotations: bool,
    /// The annotations that have to become strings.
    pub(super) quoted: Vec<TextRange>,
    /// Added to the cost, for what else is given up.
    pub(super) penalty: usize,
    /// The uses that the imports in functions serve.
    served: Vec<TextRange>,
}

impl Deferral {
    /// `None` if one of the uses runs as the module loads. `defers` says that annotations are not evaluated.
    pub(super) fn of(program: &Program, module: &Module, uses: &[&Occurrence], defers: bool) -> Option<Self> {
        let mut deferral = Self::default();
        for &occurrence in uses {
            let is_evaluated = match occurrence.setting {
                Setting::Annotation if defers => false,
                _ => load_order::is_evaluated(program, module, occurrence),
            };
            match (occurrence.role, occurrence.setting, opening(module, occurrence)) {
                (Role::Read, ..) if !is_evaluated => deferral.has_annotations = true,
                (Role::Read, _, Some(opening)) => {
                    deferral.openings.push(opening);
                    deferral.served.push(occurrence.range);
                }
                (Role::Read, Setting::Annotation, None) => {
                    deferral.quoted.push(quotable_annotation(module, occurrence)?);
                    deferral.has_annotations = true;
                }
                _ => return None,
            }
        }
        deferral.openings.dedup();
        deferral.quoted.dedup();
        Some(deferral)
    }

    /// How much it clutters the code.
    pub(super) fn cost(&self) -> usize {
        4 * self.openings.len() + self.quoted.len() + self.penalty
    }

    /// Whether an import in a function serves this use, rather than the one for annotations.
    pub(super) fn serves(&self, occurrence: &Occurrence) -> bool {
        self.served.contains(&occurrence.range)
    }
}

/// The top-level imports by which `module` loads the file `loaded`, each with its deferral. `None` if one
/// of them has to stay.
pub(super) fn of_imports<'p>(
    survey: &Survey<'p>,
    moved: &MovedCode<'p>,
    module: &'p Module,
    loaded: &FilePath,
) -> Option<Vec<(&'p Import, Deferral)>> {
    let program = survey.program;
    let loads_it = |it: &&Import| {
        it.scope == ScopeId::MODULE
            && !it.for_types_only
            && paths::loaded_file(program, module, it).is_some_and(|it| it.path() == loaded)
    };
    let follows_move = |it: &&Import| {
        *loaded == *moved.module.path()
            && moved.variables.iter().any(|own| it.member.as_deref() == Some(own.name()))
    };
    let deferrals =
        module.scopes.imports.iter().filter(loads_it).filter(|import| !follows_move(import)).map(|import| {
            let binding =
                import.binding(module).filter(|it| !it.conditional && module.path().stem() != "__init__")?;
            let others =
                module.scopes.occurrences_of(binding.symbol).filter(|it| it.start() != binding.start());
            let uses: Vec<_> = others.filter(|it| module != moved.module || !moved.holds(*it)).collect();
            let deferral = Deferral::of(program, module, &uses, load_order::defers_annotations(module))?;
            let is_passed_on = !users::find(program, module, module.text(binding)).ok()?.is_empty();
            (!(is_passed_on || deferral.has_annotations && survey.resolves_hints))
                .then_some((import, deferral))
        });
    deferrals.collect::<Option<Vec<_>>>().filter(|it| !it.is_empty())
}

/// The quote that can enclose `annotation`.
pub(super) fn quote_for(module: &Module, annotation: TextRange) -> &'static str {
    let text = module.text(annotation);
    if text.contains('"') || !text.contains('\'') && layout::usual_quote(module) == '\'' { "'" } else { "\"" }
}

/// The first statement, after the docstring, of the outermost function around `occurrence`.
fn opening(module: &Module, occurrence: &Occurrence) -> Option<TextRange> {
    let scopes = module.scopes.ancestors(occurrence.scope).map(|outer| module.scopes.scope(outer));
    let scope = scopes.filter(|it| it.kind == ScopeKind::Function).last()?;
    let function =
        module.tree().path_to(scope.name?).into_iter().rev().find_map(AnyNodeRef::stmt_function_def)?;
    let first = function.body.get(usize::from(nodes::docstring(&function.body).is_some()))?;
    module.source.opens_line(first.start()).then(|| first.range())
}

/// The whole annotation around `occurrence`, if it can be put in quotes.
fn quotable_annotation(module: &Module, occurrence: &Occurrence) -> Option<TextRange> {
    let path = module.tree().path_to(occurrence.range);
    let whole = path.iter().find_map(|node| node.as_expr_ref())?.range();
    let text = module.text(whole);
    let is_value = path.iter().any(|it| {
        matches!(it, AnyNodeRef::ExprCall(_))
            || it
                .as_expr_subscript()
                .is_some_and(|it| matches!(&*it.value, Expr::Name(name) if name.id == "Annotated"))
    });
    let defies_quotes = text.contains(['\n', '\r', '\\', '#']) || text.contains('"') && text.contains('\'');
    (!is_value && !defies_quotes).then_some(whole)
}
