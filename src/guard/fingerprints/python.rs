//! The nodes of a Python file.

use std::hash::{Hash, Hasher};

use ruff_python_ast::comparable::{
    ComparableArguments, ComparableDecorator, ComparableStmt, ComparableTypeParams,
};
use ruff_python_ast::{Expr, Stmt, StmtClassDef};
use xxhash_rust::xxh3::Xxh3;

use super::{Fingerprints, Import, MODULE, syntax_fault};
use crate::python::Module;
use crate::python::imports::Spec;

pub(super) fn read(module: &Module) -> Fingerprints {
    let (scopes, mut nodes) = (&module.scopes, Vec::new());
    for statement in
        module.tree().body().iter().filter(|it| !it.is_import_stmt() && !it.is_import_from_stmt())
    {
        add(statement, "", &mut nodes);
    }
    let imports = scopes.imports.iter().filter(|it| scopes.statements.contains(&it.statement)).map(|it| {
        let Spec { module, member, alias } = Spec::of(module, it);
        Import { module: module.to_string(), name: member, alias, is_type_only: false }
    });
    let fault = scopes.damage.first().map(|it| syntax_fault(&module.source, it.error, &it.message));
    Fingerprints { nodes, imports: imports.collect(), fault }
}

/// `holder` is empty, or ends with a dot.
fn add(statement: &Stmt, holder: &str, nodes: &mut Vec<(String, u64)>) {
    let name = format!("{holder}{}", declared(statement).unwrap_or(MODULE));
    let Stmt::ClassDef(class) = statement else {
        return nodes.push((name, hashed(ComparableStmt::from(statement))));
    };
    let StmtClassDef { decorator_list, arguments, type_params, body, .. } = class;
    let (members, own): (Vec<_>, Vec<_>) =
        body.iter().partition(|it| it.is_function_def_stmt() || it.is_class_def_stmt());
    let hash = hashed((
        decorator_list.iter().map(ComparableDecorator::from).collect::<Vec<_>>(),
        arguments.as_deref().map(ComparableArguments::from).unwrap_or_default(),
        type_params.as_deref().map(ComparableTypeParams::from),
        own.into_iter().map(ComparableStmt::from).collect::<Vec<_>>(),
    ));
    let holder = format!("{name}.");
    nodes.push((name, hash));
    members.into_iter().for_each(|it| add(it, &holder, nodes));
}

fn declared(statement: &Stmt) -> Option<&str> {
    let target: &Expr = match statement {
        Stmt::FunctionDef(it) => return Some(&it.name),
        Stmt::ClassDef(it) => return Some(&it.name),
        Stmt::Assign(it) => it.targets.first()?,
        Stmt::AnnAssign(it) => &it.target,
        Stmt::TypeAlias(it) => &it.name,
        _ => return None,
    };
    Some(&target.as_name_expr()?.id)
}

fn hashed(value: impl Hash) -> u64 {
    let mut hasher = Xxh3::new();
    value.hash(&mut hasher);
    hasher.finish()
}
