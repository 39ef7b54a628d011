//! Names for new variables.

use ruff_python_ast::Expr;

use crate::python::scopes::{ScopeId, ScopeKind};
use crate::python::syntax::{names, nodes};
use crate::python::{Module, stdlib};
use crate::text::{Ranged, TextRange};

/// Hands out names that a new variable of one function, class body or module can have.
#[derive(Clone)]
pub(crate) struct Names<'p> {
    pub(super) module: &'p Module,
    scope: ScopeId,
    pub(crate) taken: Vec<String>,
}

impl<'p> Names<'p> {
    /// For the statement around `at`.
    pub(crate) fn at(module: &'p Module, at: TextRange) -> Self {
        Self { module, scope: statement_scope(module, at), taken: Vec::new() }
    }

    /// Whether no code of the scope uses `name`, unless for a variable of an inner function.
    pub(crate) fn is_free(&self, name: &str) -> bool {
        let scopes = &self.module.scopes;
        let occurrences = match self.scope {
            ScopeId::MODULE => scopes.occurrences(),
            scope => scopes.occurrences_in(scopes.scope(scope).range),
        };
        let is_apart = |scope| {
            let mut inner = scopes.ancestors(scope).take_while(|&outer| outer != self.scope);
            inner.any(|it| matches!(scopes.scope(it).kind, ScopeKind::Function | ScopeKind::Class))
                && scopes.ancestors(scope).any(|outer| outer == self.scope)
        };
        !names::is_keyword(name)
            && !self.taken.iter().any(|it| it == name)
            && occurrences.iter().all(|occurrence| {
                self.module.text(occurrence) != name || is_apart(scopes.symbol(occurrence.symbol).scope)
            })
    }

    /// `base`, or the nearest name that is free.
    pub(crate) fn fresh(&mut self, base: &str) -> String {
        let base = if names::is_class_private(base) { base.trim_start_matches('_') } else { base };
        let mut name = base.to_owned();
        for count in 2.. {
            if self.is_free(&name) {
                break;
            }
            name = format!("{base}_{count}");
        }
        self.taken.push(name.clone());
        name
    }
}

/// The function, class body or module that the statement around `at` belongs to.
pub(crate) fn statement_scope(module: &Module, at: TextRange) -> ScopeId {
    let statement = module.tree().path_to(at).into_iter().rfind(|node| node.is_statement());
    module.scopes.scope_at(statement.map_or(at, |it| it.range()))
}

/// A name for the value of `expression`.
pub(crate) fn describing(expression: &Expr) -> String {
    let name = match expression {
        Expr::Name(name) => Some(format!("old_{}", name.id.trim_start_matches('_'))),
        Expr::Attribute(attribute) => Some(attribute.attr.to_string()),
        Expr::Await(it) => Some(describing(&it.value)),
        Expr::Call(call) => nodes::last_name(&call.func).map(result_of),
        Expr::Subscript(it) => nodes::string_value(&it.slice).map(str::to_owned).or(Some("item".to_owned())),
        _ if super::unfold::is_boolean(expression) => Some("condition".to_owned()),
        Expr::StringLiteral(_) | Expr::FString(_) => Some("text".to_owned()),
        Expr::List(_) | Expr::ListComp(_) | Expr::Generator(_) => Some("items".to_owned()),
        _ => None,
    };
    let name = name.map(|name| name.trim_matches('_').to_lowercase());
    let is_usable =
        |name: &String| names::is_identifier(name) && !names::is_keyword(name) && !stdlib::is_builtin(name);
    name.filter(is_usable).unwrap_or_else(|| "value".to_owned())
}

/// A name for what the function `callee` returns.
pub(crate) fn result_of(callee: &str) -> String {
    const VERBS: [&str; 10] =
        ["build_", "compute_", "create_", "find_", "get_", "load_", "make_", "parse_", "read_", "to_"];
    let callee = callee.trim_matches('_');
    let noun = VERBS.iter().find_map(|verb| callee.strip_prefix(verb));
    match noun.filter(|it| names::is_identifier(it) && !names::is_keyword(it) && !stdlib::is_builtin(it)) {
        Some(noun) => noun.to_owned(),
        None if callee == "len" => "length".to_owned(),
        None => format!("{callee}_result"),
    }
}
