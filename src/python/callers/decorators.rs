//! Tells the decorators that hand a call's arguments on untouched from those that may know the parameters.

use ruff_python_ast::{self as ast, AnyNodeRef, ArgOrKeyword, Expr};

use crate::python::modules::Variable;
use crate::python::syntax::nodes;
use crate::python::types::{Function, Types};
use crate::python::{Module, frameworks};
use crate::text::{Ranged, TextRange};

const FORWARDING: [&str; 2] = ["contextlib.contextmanager", "contextlib.asynccontextmanager"];
const CACHING: [&str; 2] = ["functools.cache", "functools.lru_cache"];
/// They take a function and only copy or read its name and kind.
const INSPECTING: [&str; 7] = [
    "asyncio.iscoroutinefunction",
    "callable",
    "functools.update_wrapper",
    "functools.wraps",
    "inspect.iscoroutinefunction",
    "inspect.isgeneratorfunction",
    "isinstance",
];

/// The decorators of the function that a change of its parameters may matter to, each with the reason. `removed`
/// is a parameter that goes.
pub(crate) fn doubts<'p>(
    types: &Types<'p>,
    function: Function<'p>,
    removed: Option<&str>,
) -> Vec<(TextRange, String)> {
    let Function { module, node } = function;
    let doubt = |decorator: &'p ast::Decorator| {
        let library =
            types.program.library_name(module, nodes::decorator_callee(decorator)).unwrap_or_default();
        let reason = match removed {
            Some(removed) if CACHING.contains(&library.as_str()) => {
                format!("`{removed}` is part of the key under which this caches results")
            }
            _ if FORWARDING.contains(&library.as_str()) || types.is_transparent(module, decorator) => {
                return None;
            }
            // What such a library makes of the parameters is asked about apart.
            _ if frameworks::decorator_model(types, module, decorator)
                .is_some_and(|model| model.transparent || model.invokes) =>
            {
                return None;
            }
            _ if only_forwards(types, module, decorator) => return None,
            _ => "this decorator may call the function, or know its parameters".to_owned(),
        };
        Some((decorator.expression.range(), reason))
    };
    node.decorator_list.iter().filter_map(doubt).collect()
}

fn only_forwards<'p>(types: &Types<'p>, module: &'p Module, decorator: &'p ast::Decorator) -> bool {
    types.decorating(module, decorator).is_some_and(|all| all.into_iter().all(|it| wraps_blindly(types, it)))
}

/// Whether `decorator` only returns the function that it gets, inspects it, or calls it with `*args, **kwargs`.
fn wraps_blindly<'p>(types: &Types<'p>, decorator: Function<'p>) -> bool {
    let module = decorator.module;
    let mut parameters = nodes::positional(&decorator.node.parameters);
    let given = parameters.nth(usize::from(decorator.receiver().is_some()));
    let Some(given) = given.and_then(|it| Variable::at(module, it.name())) else { return false };
    let is_blind = |read: TextRange| match module.tree().path_to(read)[..] {
        [.., AnyNodeRef::StmtReturn(_) | AnyNodeRef::ExprCompare(_), _] => true,
        // The code object as a token, not as a list of parameters.
        [.., AnyNodeRef::Arguments(_), AnyNodeRef::ExprAttribute(it), _]
            if it.attr.as_str() == "__code__" =>
        {
            true
        }
        [.., AnyNodeRef::ExprAttribute(it), _] => {
            it.ctx.is_store()
                || matches!(it.attr.as_str(), "__name__" | "__qualname__" | "__doc__" | "__module__")
        }
        [.., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(_), _] => {
            types.program.library_name(module, &call.func).is_some_and(|it| INSPECTING.contains(&it.as_str()))
        }
        [.., AnyNodeRef::ExprCall(call), _] => passes_everything(module, call, given),
        _ => false,
    };
    given.occurrences().skip(1).all(|occurrence| is_blind(occurrence.range))
}

/// Whether `call` is like that in `def wrapper(self, *args, **kwargs): return given(self, *args, **kwargs)`.
fn passes_everything<'p>(module: &'p Module, call: &ast::ExprCall, given: Variable<'p>) -> bool {
    let Some(wrapper) = Function::around(module, call.range()) else { return false };
    let parameters = &wrapper.node.parameters;
    let (Some(args), Some(kwargs)) = (&parameters.vararg, &parameters.kwarg) else { return false };
    let receiver = nodes::positional(parameters).map(|parameter| parameter.name().as_str());
    let receiver: Vec<_> = receiver.collect();
    let expected =
        receiver.iter().map(|it| ("", *it)).chain([("*", args.name.as_str()), ("**", kwargs.name.as_str())]);
    let passed = call.arguments.iter_source_order().map(|argument| match argument {
        ArgOrKeyword::Arg(Expr::Starred(it)) => ("*", module.text(&*it.value)),
        ArgOrKeyword::Arg(it) => ("", module.text(it)),
        ArgOrKeyword::Keyword(it) => (it.arg.as_deref().unwrap_or("**"), module.text(&it.value)),
    });
    let is_passed_to_given = |read: TextRange| {
        let call = module.tree().path_to(read).into_iter().rev().find_map(|it| it.as_expr_call().copied());
        call.is_some_and(|it| it.func.is_name_expr() && Variable::at(module, &*it.func) == Some(given))
    };
    let mut reads = [args, kwargs]
        .into_iter()
        .filter_map(|it| Variable::at(module, &it.name))
        .flat_map(|it| it.occurrences().skip(1));
    matches!(receiver[..], [] | ["self" | "cls"])
        && passed.eq(expected)
        && reads.all(|read| is_passed_to_given(read.range))
}
