//! Code that moves may find files by its own place: by `__file__` or `__package__`.

use ruff_python_ast::{AnyNodeRef, Expr};

use super::layout::Layout;
use crate::atoms::python::Context;
use crate::python::Module;
use crate::python::modules::Variable;
use crate::python::scopes::ScopeId;
use crate::python::syntax::nodes;
use crate::report::Refusal;
use crate::text::{Ranged, TextRange};

/// How many levels up from the file a path goes.
#[derive(Clone, Copy)]
struct Climb {
    least: usize,
    most: usize,
}

pub(super) fn check(cx: &mut Context<'_>, layout: &Layout<'_>) -> Result<(), Refusal> {
    for module in layout.modules()? {
        let (path, new_path) = (module.path(), layout.path(module.path()));
        let stays_in_folder = new_path.parent() == path.parent();
        let depth = path.below(&layout.old).map_or(0, |it| it.split('/').count());
        for name in ["__file__", "__package__"] {
            let symbol = module.scopes.symbol_in(ScopeId::MODULE, name);
            for read in symbol.into_iter().flat_map(|it| module.scopes.occurrences_of(it)) {
                let Climb { least, most } = climb(module, read.range, &mut Vec::new());
                let looks_outside = !layout.is_folder() || most > depth && !layout.keeps_package();
                let reason = if stays_in_folder && name == "__file__" && least == 0 {
                    "this goes by the name of the file, which changes".to_owned()
                } else if !stays_in_folder && looks_outside && !is_anchor(module, read.range) {
                    format!("`{name}` will be another folder's, so what is found by it may be missing")
                } else {
                    continue;
                };
                cx.ask(module.place(read), reason);
            }
        }
    }
    Ok(())
}

/// For the path that is made of the value at `range`, here and wherever a variable takes it.
fn climb<'p>(module: &'p Module, range: TextRange, passed: &mut Vec<Variable<'p>>) -> Climb {
    let (mut levels, mut targets) = (0, &[][..]);
    let dots = |part: &Expr| {
        nodes::string_value(part).map_or(0, |it| it.split('/').filter(|it| *it == "..").count())
    };
    for node in module.tree().path_to(range).into_iter().rev() {
        levels += match node {
            AnyNodeRef::ExprAttribute(it) => {
                usize::from(matches!(it.attr.as_str(), "parent" | "parents" | "with_name"))
            }
            AnyNodeRef::ExprSubscript(it) if nodes::last_name(&it.value) == Some("parents") => {
                let index = it.slice.as_number_literal_expr().and_then(|it| it.value.as_int()?.as_u8());
                index.unwrap_or(u8::MAX).into()
            }
            AnyNodeRef::ExprCall(it) => {
                let is_pardir = |part: &&Expr| nodes::last_name(part) == Some("pardir");
                usize::from(nodes::last_name(&it.func) == Some("dirname"))
                    + it.arguments.args.iter().filter(is_pardir).count()
                    + it.arguments.args.iter().map(dots).sum::<usize>()
            }
            AnyNodeRef::ExprBinOp(it) => dots(&it.right),
            AnyNodeRef::ExprFString(it) => module.text(it).matches("/..").count(),
            AnyNodeRef::StmtAssign(it) => {
                targets = &it.targets;
                break;
            }
            AnyNodeRef::StmtAnnAssign(it) => {
                targets = std::slice::from_ref(&it.target);
                break;
            }
            _ if node.is_statement() => break,
            _ => 0,
        };
    }
    let mut further = Vec::new();
    for variable in targets.iter().filter_map(|it| Variable::at(module, it.as_name_expr()?)) {
        if !passed.contains(&variable) {
            passed.push(variable);
            let reads = variable.occurrences().filter(|it| it.role.reads());
            further.extend(reads.map(|it| climb(module, it.range(), passed)));
        }
    }
    Climb {
        least: levels + further.iter().map(|it| it.least).min().unwrap_or(0),
        most: levels + further.iter().map(|it| it.most).max().unwrap_or(0),
    }
}

/// Whether it is the package of `import_module(".name", package)`, whose string follows the move.
fn is_anchor(module: &Module, range: TextRange) -> bool {
    let call = module.tree().path_to(range).into_iter().rev().find_map(AnyNodeRef::expr_call);
    call.filter(|it| nodes::last_name(&it.func) == Some("import_module"))
        .and_then(|it| nodes::string_value(it.arguments.find_argument_value("name", 0)?))
        .is_some_and(|it| it.starts_with('.'))
}
