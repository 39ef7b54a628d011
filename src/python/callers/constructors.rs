//! Who else gets the arguments of a constructor, and who calls it without naming the class.

use ruff_python_ast::AnyNodeRef;

use crate::python::modules::Variable;
use crate::python::scopes::Occurrence;
use crate::python::signature::Signature;
use crate::python::syntax::nodes;
use crate::python::types::{Class, Function, SourceClass, Types};
use crate::python::{conventions, references};
use crate::report::Place;
use crate::text::Ranged;

/// Classes of the standard library that make instances of their subclasses, or whose `__new__` reads the
/// arguments.
const MAKERS: [&str; 20] = [
    "AST",
    "AbstractSet",
    "Counter",
    "Decimal",
    "Enum",
    "OrderedDict",
    "PurePath",
    "TestCase",
    "UserList",
    "UserString",
    "bytes",
    "date",
    "defaultdict",
    "deque",
    "float",
    "frozenset",
    "int",
    "str",
    "tuple",
    "type",
];

/// Methods by which `pickle` and `copy` learn the arguments to call the class with.
const REDUCERS: [&str; 2] = ["__getnewargs__", "__getnewargs_ex__"];

pub(crate) fn doubts<'p>(types: &Types<'p>, function: Function<'p>) -> Vec<(Place, String)> {
    let Some(class) = function.owner().filter(|_| matches!(function.name(), "__init__" | "__new__")) else {
        return Vec::new();
    };
    let at_class = |reason: String| (class.module.place(&class.node.name), reason);
    let has_own_new = types.hierarchy(class).sources().any(|it| it.member_variable("__new__").is_some());
    let maker = conventions::library_relatives(types, class).into_iter().find(|&base| match base {
        Class::Standard(it) if it.module() == "builtins" => {
            MAKERS.contains(&it.name()) && (it.name() == "type" || !has_own_new)
        }
        Class::Standard(it) => MAKERS.contains(&it.name()),
        Class::Source(it) => references::makes_instances(it),
    });
    let mut doubts: Vec<_> = maker
        .map(|it| at_class(format!("its base `{}` makes instances, or reads their arguments", it.name())))
        .into_iter()
        .collect();
    doubts.extend(exception_doubt(types, class, function).map(|it| at_class(it.to_owned())));
    let decorators = class.node.decorator_list.iter().filter(|it| !types.is_transparent(class.module, it));
    doubts.extend(
        decorators
            .map(|it| (class.module.place(&it.expression), "this decorator may call the class".to_owned())),
    );
    doubts.extend(metaclass_call(types, class).map(|call| {
        (
            call.module.place(&call.node.name),
            "the metaclass makes the instances, and may know the parameters".to_owned(),
        )
    }));
    let reducers = REDUCERS.iter().filter(|_| function.name() == "__new__");
    let reducers = reducers.filter_map(|name| Function::all_of(class.member_variable(name)?).next());
    doubts.extend(reducers.map(|it| {
        (it.module.place(&it.node.name), "`pickle` calls the class with what this returns".to_owned())
    }));
    doubts
}

/// The other of `__new__` and `__init__`, which a call of the class hands the same arguments.
pub(crate) fn partners<'p>(types: &Types<'p>, function: Function<'p>) -> Vec<Function<'p>> {
    let other = match function.name() {
        "__init__" => "__new__",
        "__new__" => "__init__",
        _ => return Vec::new(),
    };
    let Some(class) = function.owner() else { return Vec::new() };
    let variable = types.hierarchy(class).sources().find_map(|class| class.member_variable(other));
    let functions = variable.into_iter().flat_map(Function::all_of);
    functions.filter(|function| function.module.path().is_in_project()).collect()
}

/// The metaclass's `__call__`, unless it only passes its `*args` and `**kwargs` on.
fn metaclass_call<'p>(types: &Types<'p>, class: SourceClass<'p>) -> Option<Function<'p>> {
    let metaclasses = types.metaclass(class.into())?;
    let hierarchies = metaclasses.values().iter().filter_map(|value| Some(types.hierarchy(value.class()?)));
    let calls = hierarchies
        .filter_map(|hierarchy| hierarchy.sources().find_map(|base| base.member_variable("__call__")));
    calls.flat_map(Function::all_of).find(|call| call.module.path().is_in_project() && !only_forwards(*call))
}

fn only_forwards(Function { module, node }: Function<'_>) -> bool {
    let parameters = &node.parameters;
    let variadics = parameters.vararg.iter().chain(&parameters.kwarg);
    let mut reads = variadics
        .filter_map(|rest| Variable::at(module, &rest.name))
        .flat_map(|rest| rest.occurrences().skip(1));
    let is_unpacked = |read: &Occurrence| {
        matches!(module.tree().path_to(read.range)[..], [.., AnyNodeRef::ExprCall(call), _, AnyNodeRef::ExprStarred(_) | AnyNodeRef::Keyword(_), _]
if call.arguments.len() == 2 && call.arguments.args.iter().all(|argument| argument.is_starred_expr()))
    };
    parameters.len() == 3 && reads.clone().count() >= 2 && reads.all(is_unpacked)
}

/// An exception keeps its arguments in `args`, which `str` shows and `pickle` calls the class with.
fn exception_doubt<'p>(
    types: &Types<'p>,
    class: SourceClass<'p>,
    function: Function<'p>,
) -> Option<&'static str> {
    let (hierarchy, module) = (types.hierarchy(class), function.module);
    let defines = |name| hierarchy.sources().any(|class| class.member_variable(name).is_some());
    if !hierarchy.includes_standard(":BaseException") || function.name() != "__init__" {
        return None;
    }
    let mut passed = None;
    nodes::walk_own_code(&function.node.body, &mut |node| {
        if let AnyNodeRef::ExprCall(call) = node
            && nodes::last_name(&call.func) == Some("__init__")
        {
            passed =
                Some(call.arguments.args.iter().map(|it| module.text(it.range())).filter(|it| *it != "self"));
        }
    });
    let own = Signature::of(function);
    match passed {
        None if defines("__str__") => None,
        None => Some("the exception's `args` and its text show the arguments as each call passes them"),
        Some(passed) => (passed.eq(own.positional().map(|it| it.name.as_str())) && !defines("__reduce__"))
            .then_some("`pickle` and `copy` call the class with the exception's `args`, in their old order"),
    }
}
