//! The nodes of a Python file.

use std::hash::{Hash, Hasher};

use ruff_python_ast::comparable::{
    ComparableArguments, ComparableDecorator, ComparableStmt, ComparableTypeParams,
};
use ruff_python_ast::{Stmt, StmtClassDef};
use xxhash_rust::xxh3::Xxh3;

use super::{Fingerprints, Import, syntax_fault};
use crate::python::Module;
use crate::python::imports::Spec;
use crate::text::{Ranged, TextRange};

pub(super) fn read(module: &Module) -> Fingerprints {
    let (scopes, mut hashes) = (&module.scopes, Vec::new());
    let is_import = |statement: &&Stmt| statement.is_import_stmt() || statement.is_import_from_stmt();
    module
        .tree()
        .body()
        .iter()
        .filter(|statement| !is_import(statement))
        .for_each(|code| add(code, &mut hashes));
    let imports = scopes.imports.iter().filter(|it| scopes.statements.contains(&it.statement)).map(|it| {
        let Spec { module, member, alias } = Spec::of(module, it);
        Import { module: module.to_string(), name: member, alias, is_type_only: false }
    });
    let fault = scopes.damage.first().map(|it| syntax_fault(&module.source, it.error, &it.message));
    Fingerprints::new(&module.outline(), &module.source, hashes, imports.collect(), fault)
}

fn add(statement: &Stmt, hashes: &mut Vec<(TextRange, u64)>) {
    let Stmt::ClassDef(class) = statement else {
        return hashes.push((statement.range(), hashed(ComparableStmt::from(statement))));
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
    hashes.push((class.range, hash));
    members.into_iter().for_each(|member| add(member, hashes));
}

fn hashed(value: impl Hash) -> u64 {
    let mut hasher = Xxh3::new();
    value.hash(&mut hasher);
    hasher.finish()
}
