//! When a piece of code runs, and from when on a global is bound.

use ruff_python_ast::{AnyNodeRef, Expr, Operator, PythonVersion};

use crate::python::modules::{Meaning, Variable};
use crate::python::scopes::{Binder, Occurrence, Role, ScopeId, ScopeKind, Setting};
use crate::python::syntax::nodes;
use crate::python::{Module, Program};
use crate::text::{Ranged, TextRange, TextSize, word_around};

/// The offset at which a name is bound that only the type checker sees.
pub(super) const NEVER: TextSize = TextSize::new(u32::MAX);

/// Whether the code that `occurrence` is part of runs as its module loads, calls aside.
pub(crate) fn runs_on_load(program: &Program, module: &Module, occurrence: &Occurrence) -> bool {
    runs_with(module, ScopeId::MODULE, occurrence.scope) && is_evaluated(program, module, occurrence)
}

/// False of an annotation that Python does not evaluate.
pub(crate) fn is_evaluated(program: &Program, module: &Module, occurrence: &Occurrence) -> bool {
    match occurrence.setting {
        _ if occurrence.for_types_only => false,
        Setting::Code => true,
        Setting::Quoted => false,
        Setting::Annotation => {
            !defers_annotations(module)
                && program.environment().version < PythonVersion::PY314
                && !is_in_type_statement(module, occurrence)
        }
    }
}

pub(crate) fn defers_annotations(module: &Module) -> bool {
    let mut futures = module.scopes.imports.iter().take_while(|it| it.module == "__future__");
    module.is_stub() || futures.any(|it| it.member.as_deref() == Some("annotations"))
}

/// Whether only the type checker sees the global bound.
pub(crate) fn is_for_types(variable: Variable<'_>) -> bool {
    variable.bindings().next().is_some() && variable.bindings().all(|it| it.for_types_only)
}

/// An annotation in `range` that might fail if it were evaluated where it stands.
pub(crate) fn annotation_needing_deferral(
    program: &Program,
    module: &Module,
    range: TextRange,
) -> Option<TextRange> {
    let version = program.environment().version;
    let is_annotation = |it: &&Occurrence| it.setting == Setting::Annotation && it.role.reads();
    let is_early = |read: &Occurrence| {
        let variable = Variable { module, id: read.symbol };
        match bound_at(program, module, variable.name()).filter(|_| variable.scope() == ScopeId::MODULE) {
            Some(at) => at == NEVER || at > read.start() && runs_with(module, ScopeId::MODULE, read.scope),
            None => {
                variable.bindings().next().is_some_and(|it| it.start() > read.start())
                    || program.meaning(variable) == Meaning::Unbound
            }
        }
    };
    let is_too_new = |read: &Occurrence| {
        module.tree().path_to(read.range).iter().any(|node| match node {
            AnyNodeRef::ExprBinOp(it) => {
                it.op == Operator::BitOr
                    && (version < PythonVersion::PY310
                        || [&it.left, &it.right].iter().any(|it| it.is_string_literal_expr()))
            }
            AnyNodeRef::ExprSubscript(it) => {
                version < PythonVersion::PY39
                    && matches!(&*it.value, Expr::Name(_))
                    && nodes::last_name(&it.value).is_some_and(|it| it.starts_with(char::is_lowercase))
            }
            _ => false,
        })
    };
    module
        .scopes
        .occurrences_in(range)
        .iter()
        .filter(is_annotation)
        .find(|it| is_early(it) || is_too_new(it))
        .map(Ranged::range)
}

/// From which offset on the module has the global `name`. `None` if that cannot be told.
pub(super) fn bound_at(program: &Program, module: &Module, name: &str) -> Option<TextSize> {
    let scopes = &module.scopes;
    let mut stars = scopes.imports.iter().filter(|it| it.is_star());
    let star = stars.find(|it| {
        matches!(
            program.module_attribute(&program.imported_module(module.path(), it), name),
            Meaning::Variable(_)
        )
    });
    let bindings = scopes.symbol_in(ScopeId::MODULE, name).into_iter().flat_map(|it| scopes.bindings(it));
    let moments = bindings.filter(|it| it.role != Role::Bind(Binder::Declaration)).map(|binding| {
        let index = scopes.statements.partition_point(|it| it.end() < binding.end());
        match (scopes.import_of(binding), binding.role) {
            _ if binding.scope != ScopeId::MODULE => TextSize::new(0),
            _ if binding.for_types_only => NEVER,
            (Some(import), _) => import.statement.end(),
            (_, Role::Bind(Binder::Function | Binder::Class | Binder::Assignment))
                if !binding.conditional =>
            {
                let statement = scopes
                    .statements
                    .get(index)
                    .filter(|it| module.text(word_around(module.source.text(), it.start())) != "with");
                statement.map_or(binding.end(), |it| it.end())
            }
            (_, Role::Bind(Binder::Function | Binder::Class)) => binding.start(),
            _ => scopes.statements.get(index).map_or(binding.start(), |it| it.start()),
        }
    });
    moments.chain(star.map(|it| it.statement.end())).min()
}

/// Whether code in `inner` runs when the body of `outer` does.
pub(super) fn runs_with(module: &Module, outer: ScopeId, inner: ScopeId) -> bool {
    let waits =
        |scope: &ScopeId| matches!(module.scopes.scope(*scope).kind, ScopeKind::Function | ScopeKind::Lambda);
    module.scopes.ancestors(inner).find(|scope| *scope == outer || waits(scope)) == Some(outer)
}

/// Whether the annotation is the value of a `type` statement, whose name is the last one before it.
fn is_in_type_statement(module: &Module, annotation: &Occurrence) -> bool {
    let earlier = module.scopes.occurrences_in(TextRange::up_to(annotation.start())).iter();
    let mut code =
        earlier.filter(|it| it.setting == Setting::Code && it.role != Role::Bind(Binder::TypeParameter));
    code.next_back().is_some_and(|name| name.role == Role::Bind(Binder::TypeAlias))
}
