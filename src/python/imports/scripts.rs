//! Code that runs only because its file is started or loaded.

use ruff_python_ast::{AnyNodeRef, Expr, Stmt};

use crate::python::imports::load_effects::{self, Target};
use crate::python::imports::paths;
use crate::python::{Module, Program};

use crate::text::Ranged;

/// Whether `module` is run rather than imported, so that importing it would run it a second time.
pub(crate) fn is_script(program: &Program, module: &Module) -> bool {
    let has_main =
        module.scopes.statements.iter().any(|&statement| load_effects::is_main_block(module, statement));
    module.path().stem() == "__main__"
        || (has_main || first_act(program, module).is_some())
            && module.path().stem() != "__init__"
            && !paths::is_imported(program, module)
}

/// A top-level statement that acts on the world, or sets the module's own code to work.
pub(crate) fn first_act<'p>(program: &'p Program, module: &'p Module) -> Option<&'p Stmt> {
    let calls_own_code = |statement: &Stmt| {
        let root = module.scopes.occurrences_in(statement.range()).first().filter(|_| is_call(statement));
        let mut definitions = module.tree().body().iter().filter_map(|it| match it {
            Stmt::FunctionDef(it) => Some(it.name.as_str()),
            Stmt::ClassDef(it) => Some(it.name.as_str()),
            _ => None,
        });
        root.is_some_and(|root| {
            matches!(module.tree().path_to(root.range)[..], [.., AnyNodeRef::ExprCall(_), _])
                && definitions.any(|definition| definition == module.text(root))
        })
    };
    let acts = |it: &&'p Stmt| {
        calls_own_code(it) || load_effects::of_statement(program, module, it).contains(&Target::World)
    };
    module.tree().body().iter().find(acts)
}

pub(crate) fn is_call(statement: &Stmt) -> bool {
    statement.as_expr_stmt().is_some_and(|statement| matches!(*statement.value, Expr::Call(_)))
}
