//! References to a variable of a function: its occurrences, and code that reads locals by name.

use ruff_python_ast::AnyNodeRef;

use super::mention::{IN_DAMAGE, call_at};
use super::{Form, References, names_in_query_strings};
use crate::python::glance::Glance;
use crate::python::modules::Variable;
use crate::python::scopes::{Binder, Role, ScopeId, ScopeKind};
use crate::python::syntax::nodes;
use crate::python::types::Types;
use crate::report::Grade;
use crate::text::{Ranged, TextRange, mentions, word_ranges};

/// Besides those of `typing` and `enum`.
const TYPE_MAKERS: [&str; 4] =
    ["collections.namedtuple", "dataclasses.make_dataclass", "types.new_class", "type"];

pub(super) fn find<'p>(variable: Variable<'p>, found: &mut References<'p>) {
    let (module, scopes) = (variable.module, &variable.module.scopes);
    add_occurrences(variable, found);
    let extent = scopes.scope(variable.scope()).range;
    // A half-typed statement at the end of a function may lie past what is left of it.
    let next = scopes.statements.iter().find(|it| it.start() >= extent.end());
    let reach =
        TextRange::new(extent.start(), next.map_or(scopes.scope(ScopeId::MODULE).range.end(), Ranged::start));
    for damage in scopes.damage.iter().filter_map(|it| it.range.intersect(reach)) {
        for hit in word_ranges(module.text(damage), variable.name()) {
            found.doubt(module, hit + damage.start(), Form::Name, IN_DAMAGE);
        }
    }
    add_readers_by_name(variable, found);
}

pub(super) fn add_occurrences<'p>(variable: Variable<'p>, found: &mut References<'p>) {
    let is_in_class = variable.scope_kind() == ScopeKind::Class;
    for occurrence in variable.occurrences() {
        let has_global = || variable.module.scopes.bound_in(ScopeId::MODULE, variable.name()).is_some();
        let grade = if is_in_class && occurrence.may_fall_through && has_global() {
            Grade::Uncertain("it means the global of this name unless the class has bound its own".to_owned())
        } else {
            Grade::Resolved
        };
        found.add(variable.module, occurrence, Form::Name, grade);
    }
}

/// The string in `T = TypeVar("T")` and its like, which must agree with the variable.
pub(super) fn add_own_name<'p>(types: &Types<'p>, variable: Variable<'p>, found: &mut References<'p>) {
    let (module, name) = (variable.module, variable.name());
    let text = module.source.text();
    let is_quoted = word_ranges(text, name).any(|word| Glance::at(text, word).touches_quote());
    let assignments = variable.bindings().filter(|it| is_quoted && it.role == Role::Bind(Binder::Assignment));
    for binding in assignments {
        if let [.., AnyNodeRef::StmtAssign(assignment), _] = module.tree().path_to(binding.range)[..]
            && let Some(call) = assignment.value.as_call_expr()
            && let Some(string) = call.arguments.args.first().and_then(|it| it.as_string_literal_expr())
            && let Some(content) = nodes::plain_content(string).filter(|&it| module.text(it) == name)
            && let Some(maker) = types.program.library_name(module, &call.func)
            && (maker.starts_with("typing") || maker.starts_with("enum.") || TYPE_MAKERS.contains(&&*maker))
        {
            found.add(module, content, Form::String, Grade::Resolved);
        }
    }
}

/// `locals()`, `vars()`, `eval` and `exec` see the variables of the scope that calls them.
pub(super) fn add_readers_by_name<'p>(variable: Variable<'p>, found: &mut References<'p>) {
    let (module, scopes) = (variable.module, &variable.module.scopes);
    add_query_strings(variable, found);
    for reader in ["locals", "vars", "eval", "exec"] {
        let Some(builtin) = scopes.symbol_in(ScopeId::MODULE, reader).filter(|&it| !scopes.is_bound(it))
        else {
            continue;
        };
        for read in scopes.occurrences_of(builtin).filter(|it| it.role == Role::Read) {
            let is_seen = scopes
                .ancestors(read.scope)
                .find(|&it| it == variable.scope() || !scopes.scope(it).kind.is_comprehension())
                == Some(variable.scope())
                || variable.scope() != ScopeId::MODULE
                    && variable.occurrences().any(|it| it.scope == read.scope);
            let reads_it = || {
                call_at(module, read.range).is_some_and(|call| match (reader, &*call.arguments.args) {
                    ("locals" | "vars", arguments) => arguments.is_empty(),
                    (_, [code]) => {
                        nodes::string_value(code).is_none_or(|code| mentions(code, variable.name()))
                    }
                    _ => false,
                })
            };
            if is_seen && reads_it() {
                found.doubt(
                    module,
                    read,
                    Form::Indirect,
                    format!("`{reader}` can read `{}` by its name", variable.name()),
                );
            }
        }
    }
}

fn add_query_strings<'p>(variable: Variable<'p>, found: &mut References<'p>) {
    let (module, scopes) = (variable.module, &variable.module.scopes);
    let extent = scopes.scope(variable.scope()).range;
    if !mentions(module.text(extent), &format!("@{}", variable.name())) {
        return;
    }
    for (name, word) in names_in_query_strings(module, extent) {
        if scopes.lookup(&module.source, scopes.scope_at(word), name) == Some(variable.id) {
            let reason = "what gets this string may read the variable from its caller's frame";
            found.doubt(module, word, Form::String, reason);
        }
    }
}
