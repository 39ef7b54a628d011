//! Where instances of a class are handed to code that knows them only by their members' names.

use std::cell::LazyCell;

use ruff_python_ast::{self as ast, AnyNodeRef};

use super::family::Family;
use super::mention::{Mention, call_at, surroundings};
use super::strings::{Quoted, path_owner, quoted_type_owner};
use super::{Form, References};
use crate::python::glance::Glance;
use crate::python::modules::Variable;
use crate::python::scopes::Role;
use crate::python::syntax::nodes;
use crate::python::types::{Class, SourceClass, Type, Types, Value, is_assigned_to};
use crate::python::{Module, pytest, stdlib};
use crate::text::{Ranged, TextRange, Words, word_ranges};

/// Functions that take any object and use none of its ordinary members.
const INDIFFERENT: [&str; 20] = [
    "isinstance",
    "type",
    "id",
    "len",
    "repr",
    "str",
    "hash",
    "iter",
    "next",
    "list",
    "tuple",
    "set",
    "bool",
    "super",
    "getattr",
    "setattr",
    "hasattr",
    "print",
    "enumerate",
    "sorted",
];

fn is_indifferent(function: &str) -> bool {
    INDIFFERENT.contains(&function)
        || ["dataclasses.", "copy.", "pickle.", "typing.", "weakref."]
            .iter()
            .any(|it| function.starts_with(it))
}

/// An object with a `write` is a file to the standard library, whatever its class.
pub(super) fn add_library_uses<'p>(types: &Types<'p>, family: &Family<'p>, found: &mut References<'p>) {
    let is_duck_type = |class: stdlib::StandardClass| {
        class.module().starts_with("_typeshed") && !class.name().ends_with("Fallback")
            || class.name().starts_with("Supports")
            || class.path() == "typing:IO"
    };
    if !stdlib::classes_with_member(&family.name).any(is_duck_type) {
        return;
    }
    for (module, instance) in instances(types, &family.heirs) {
        let path = module.tree().path_to(instance);
        let taker = match path[..path.len() - 1] {
            [.., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(_), AnyNodeRef::Keyword(_)] => {
                types.program.library_name(module, &call.func)
            }
            [.., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(_)] => {
                types.program.library_name(module, &call.func).filter(|name| !is_indifferent(name))
            }
            [.., AnyNodeRef::StmtAssign(it)] => {
                it.targets.iter().find_map(|it| types.program.library_name(module, it))
            }
            _ => None,
        };
        let is_unpacked = family.name == "keys"
            && match path[..] {
                [.., AnyNodeRef::Keyword(it), _] => it.arg.is_none(),
                [.., AnyNodeRef::ExprDict(it), _] => {
                    it.iter().any(|item| item.key.is_none() && item.value.range() == instance)
                }
                _ => false,
            };
        if let Some(taker) = taker.or_else(|| is_unpacked.then(|| "**".to_owned())) {
            found.doubt(
                module,
                instance,
                Form::Indirect,
                format!("`{taker}` may use this object's `{}`", family.name),
            );
        }
    }
}

/// An unrelated class that is passed where an annotation asks for one of the family, as a test double is.
pub(super) fn add_stand_ins<'p>(types: &Types<'p>, family: &Family<'p>, found: &mut References<'p>) {
    let may_be_asked_for = LazyCell::new(|| may_be_in_annotations(types, &family.heirs));
    for &outsider in &family.outsiders {
        let asks_for_family = |expected: Type<'p>| {
            let mut classes = expected.values().iter().filter_map(Value::class);
            !classes.clone().any(|it| types.hierarchy(outsider).includes(it))
                && classes.any(|it| family.is_had_by(it))
        };
        let uses = if *may_be_asked_for { instances(types, &[outsider]) } else { Vec::new() };
        let reason = match uses
            .iter()
            .find(|&&(module, it)| types.expected(module, it).is_some_and(asks_for_family))
        {
            Some(&(module, at)) => {
                format!("`{}` stands in for this class at {}", outsider.name(), module.place(at))
            }
            None if is_double(types, outsider, &family.heirs, &family.name) => {
                format!("`{}` looks like a stand-in for this class", outsider.name())
            }
            None => continue,
        };
        for name in types.definitions(outsider, &family.name).iter().filter_map(|it| it.range()) {
            found.doubt(outsider.module, name, Form::Name, &reason);
        }
    }
}

/// The other way round: the member is that of a double, and its model's is called by the same name.
pub(super) fn add_models<'p>(types: &Types<'p>, family: &Family<'p>, found: &mut References<'p>) {
    let ([class], [_]) = (&family.definers[..], &family.heirs[..]) else { return };
    let uses = if may_be_in_annotations(types, &family.outsiders) {
        instances(types, &[*class])
    } else {
        Vec::new()
    };
    let expected: Vec<_> = uses.iter().filter_map(|&(module, it)| types.expected(module, it)).collect();
    for &model in &family.outsiders {
        let asks_for_model = |expected: &Type<'p>| {
            let mut classes = expected.values().iter().filter_map(Value::class);
            !classes.clone().any(|it| types.hierarchy(*class).includes(it))
                && classes.any(|it| it.source() == Some(model))
        };
        if expected.iter().any(asks_for_model) || is_double(types, *class, &[model], &family.name) {
            let reason =
                format!("`{}` may stand in for this class, and be called by this name", class.name());
            for name in types.definitions(model, &family.name).iter().filter_map(|it| it.range()) {
                found.doubt(model.module, name, Form::Indirect, &reason);
            }
        }
    }
}

/// Whether an annotation, an alias or a cast may name one of the classes.
fn may_be_in_annotations<'p>(types: &Types<'p>, classes: &[SourceClass<'p>]) -> bool {
    let names: Vec<_> = classes.iter().map(|class| class.name()).collect();
    let is_uncalled = |text: &str, hit: TextRange| !Glance::at(text, hit).may_precede("(");
    let may_be_type = |module: &Module, word: TextRange| {
        let declares = |node: &AnyNodeRef<'_>| match node {
            AnyNodeRef::StmtAssign(_) => !is_assigned_to(module, word, &["__all__"]),
            AnyNodeRef::ExprCall(call) => nodes::last_name(&call.func) == Some("cast"),
            AnyNodeRef::Alias(import) => import.asname.is_some(),
            AnyNodeRef::StmtFunctionDef(def) => {
                def.body.first().is_some_and(|first| word.end() <= first.start())
            }
            // A base's arguments stand for its type variables.
            AnyNodeRef::StmtClassDef(class) => {
                class.bases().iter().any(|base| base.is_subscript_expr() && base.range().contains_range(word))
            }
            other => other.is_stmt_ann_assign() || other.is_stmt_type_alias(),
        };
        !module.scopes.is_comment(word) && module.tree().path_to(word).iter().any(declares)
    };
    let (files, sought) = (types.program.files_passing(&names, is_uncalled), Words::new(&names));
    files.iter().filter_map(|path| types.program.module(path).ok()).any(|module| {
        let text = module.source.text();
        sought.ranges(text).any(|word| is_uncalled(text, word) && may_be_type(module, word))
    })
}

/// Whether it makes a mock or a namespace, which get their members by keyword.
pub(super) fn makes_a_double(call: &ast::ExprCall) -> bool {
    nodes::last_name(&call.func)
        .is_some_and(|name| name.ends_with("Mock") || matches!(name, "configure_mock" | "SimpleNamespace"))
}

/// Whether the string at `word` lists or configures the members of a mock, as in `Mock(spec=["name"])`.
pub(super) fn describes_a_double(module: &Module, word: TextRange) -> bool {
    if module.scopes.is_in_docstring(word) {
        return false;
    }
    let path = module.tree().path_to(word);
    let Some(at) = path.iter().rposition(|node| node.is_expr_call()) else { return false };
    match path[at..] {
        [AnyNodeRef::ExprCall(call), _, AnyNodeRef::Keyword(keyword), ..] => match keyword.arg.as_deref() {
            Some(name) => matches!(name, "spec" | "spec_set"),
            None => makes_a_double(call),
        },
        [AnyNodeRef::ExprCall(call), _, AnyNodeRef::ExprList(_) | AnyNodeRef::ExprTuple(_), ..] => {
            makes_a_double(call) || nodes::last_name(&call.func) == Some("mock_add_spec")
        }
        _ => false,
    }
}

/// Whatever loads a class by a dotted path in a string knows its members by their names alone.
pub(super) fn add_loaded_by_path<'p>(types: &Types<'p>, family: &Family<'p>, found: &mut References<'p>) {
    if family.name.starts_with('_') {
        return;
    }
    let reason = format!("what loads the class by this path may use its `{}`", family.name);
    let names: Vec<_> = family.heirs.iter().map(|class| class.name()).collect();
    let ends_path = |text: &str, hit: TextRange| Glance::at(text, hit).ends_quoted_path();
    let sought = Words::new(&names);
    for module in types.program.modules_passing(&names, ends_path) {
        for word in sought.ranges(module.source.text()).filter(|&it| ends_path(module.source.text(), it)) {
            if let Mention::Quoted(Quoted::Path { before, is_target: false }) = Mention::at(module, word)
                && quoted_type_owner(types, module, word).is_none()
                && !is_only_text(module, word)
                && let named = types.attribute(&path_owner(types, module, before, word), module.text(word))
                && named.values().iter().filter_map(Value::class).any(|it| family.is_had_by(it))
            {
                found.doubt(module, word, Form::Indirect, &reason);
            }
        }
    }
}

/// Whether the string at `word` is compared, or is one piece of a longer one.
fn is_only_text(module: &Module, word: TextRange) -> bool {
    match module.tree().path_to(word)[..] {
        [.., AnyNodeRef::ExprCompare(_), _, _] => true,
        [.., AnyNodeRef::ExprStringLiteral(whole), _] if whole.value.to_str().contains(' ') => true,
        [.., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(_), _, _] => {
            matches!(
                nodes::last_name(&call.func),
                Some("assertEqual" | "assertNotEqual" | "assertIn" | "assertNotIn")
            )
        }
        _ => false,
    }
}

/// Whether `class` is named as a fake, or is a test's, and has no method that one of `models` lacks.
fn is_double<'p>(
    types: &Types<'p>,
    class: SourceClass<'p>,
    models: &[SourceClass<'p>],
    member: &str,
) -> bool {
    let is_of_tests = |it: &SourceClass<'p>| pytest::is_test_file(it.module.path());
    let is_named_so = ["Fake", "Stub", "Mock", "Dummy"].iter().any(|it| class.name().contains(it));
    let names = class.node.body.iter().filter_map(|it| Some(it.as_function_def_stmt()?.name.as_str()));
    let methods: Vec<_> = names.filter(|name| !name.starts_with('_')).collect();
    (is_named_so
        || is_of_tests(&class)
            && !models.iter().any(|it| is_of_tests(it) && types.defines((*it).into(), member))
            && methods.contains(&member))
        && types.hierarchy(class).order.len() == 2
        && models.iter().any(|&heir| methods.iter().all(|name| !types.definers(heir, name).is_empty()))
}

/// The calls of the classes, the reads of variables that hold their results, and `self` in their methods.
fn instances<'p>(types: &Types<'p>, classes: &[SourceClass<'p>]) -> Vec<(&'p Module, TextRange)> {
    let names: Vec<_> = classes.iter().map(|class| class.name()).collect();
    let mut found = Vec::new();
    for module in types.program.modules_passing(&names, |text, hit| Glance::at(text, hit).may_precede("(")) {
        let calls = names
            .iter()
            .flat_map(|name| word_ranges(module.source.text(), name))
            .filter_map(|it| call_at(module, it));
        let is_wanted =
            |value: &Value<'p>| value.class().and_then(Class::source).is_some_and(|it| classes.contains(&it));
        for call in calls.filter(|call| types.of(module, &call.func).values().iter().any(is_wanted)) {
            found.push((module, call.range()));
            let holder = match surroundings(module, call.range()).0.last() {
                Some(AnyNodeRef::StmtAssign(it)) => it.targets.first(),
                Some(AnyNodeRef::WithItem(it)) => it.optional_vars.as_deref(),
                _ => None,
            };
            let uses = holder
                .and_then(|it| Variable::at(module, it.as_name_expr()?))
                .into_iter()
                .flat_map(Variable::occurrences);
            found.extend(uses.filter(|it| it.role == Role::Read).map(|it| (module, it.range)));
        }
    }
    for class in classes {
        let uses = class.module.scopes.occurrences_in(class.node.range).iter();
        found.extend(
            uses.filter(|it| it.role == Role::Read && class.module.text(it) == "self")
                .map(|it| (class.module, it.range)),
        );
    }
    found
}
