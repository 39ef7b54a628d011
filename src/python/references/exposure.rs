//! Where a program treats a symbol's name as data: prints it, serialises it or makes a key of it.
//!
//! Such places are no references, but a rename changes what they do.

use ruff_python_ast::{self as ast, AnyNodeRef, Expr};

use super::computed::{self, HOLE};
use super::mention::{Mention, call_at, mentions};
use super::strings::{Owner, Quoted};
use super::{Family, Form, References, Subject};
use crate::python::Module;
use crate::python::modules::Variable;
use crate::python::scopes::{Binder, Role, ScopeKind};
use crate::python::syntax::nodes;
use crate::python::types::{Class, Function, SourceClass, Type, Types, Value};
use crate::report::Refusal;
use crate::text::{Ranged, TextRange, word_ranges};

/// Adds them to `found`, the references of `subject`, as uncertain sites or, for messages, as warnings.
pub(crate) fn exposures<'p>(
    types: &Types<'p>,
    subject: &Subject<'p>,
    found: &mut References<'p>,
) -> Result<(), Refusal> {
    let is_named = |it: &Variable<'p>| {
        it.bindings().any(|it| matches!(it.role, Role::Bind(Binder::Class | Binder::Function)))
    };
    match (subject.variable().filter(is_named), subject) {
        (Some(variable), _) => own_name(types, variable, found),
        (None, Subject::Member { class, name }) => {
            field_name(types, &Family::of(types, *class, name)?, found)?
        }
        (None, Subject::Variable(_)) => {}
    }
    found.sort();
    Ok(())
}

/// The `__name__` of a function or class.
fn own_name<'p>(types: &Types<'p>, variable: Variable<'p>, found: &mut References<'p>) {
    let (name, own) = (variable.name(), types.of_variable(variable));
    let class = own.values().iter().find_map(|it| it.class()?.source());
    let mut users: Vec<_> = found.sites.iter().map(|it| it.module).collect();
    let hierarchy = class.map(|it| types.hierarchy(it));
    users.extend(hierarchy.iter().flat_map(|it| it.sources()).map(|it| it.module));
    users.sort_by_key(|it| it.path());
    users.dedup();
    let registrars = registrars(types, variable, class);

    let mut is_read_anywhere = false;
    for (module, read) in users
        .iter()
        .chain(registrars.iter().map(|(it, _)| it))
        .flat_map(|&it| name_reads(it).map(move |read| (it, read)))
    {
        is_read_anywhere = true;
        let is_registering =
            registrars.iter().any(|&(home, extent)| home == module && extent.contains_range(read));
        let may_be_ours = || {
            let Mention::Attribute(attribute, _) = Mention::at(module, read) else { return false };
            types.of(module, &attribute.value).values().iter().any(|value| match (value, class) {
                (Value::Class(Class::Source(named)), Some(class)) => types.hierarchy(class).includes(*named),
                (Value::Function(function, _), _) => function.variable() == Some(variable),
                (Value::Unknown, _) => is_registering,
                _ => false,
            })
        };
        if (is_registering || is_near(module, read, name, class)) && may_be_ours() {
            if is_in_message(module, read) {
                found.warnings.push(format!("{} puts the name `{name}` into a message", module.place(read)));
            } else {
                found.doubt(module, read, Form::Indirect, format!("this makes data of the name `{name}`"));
            }
        }
    }
    if let Some(class) = class {
        add_lookups_by_class_name(types, name, found);
        add_shown_instances(types, class, &users, found);
    }

    let is_known_elsewhere = is_read_anywhere
        || !registrars.is_empty()
        || class.is_some_and(|it| types.is_declarative(it))
        || Function::all_of(variable)
            .flat_map(|it| &it.node.decorator_list)
            .any(|it| !types.is_transparent(variable.module, it));
    let is_quoted = |text: &str, hit: TextRange| text[hit.end().to_usize()..].starts_with(['"', '\'']);
    for module in types.program.modules_where(&[name], is_quoted) {
        for (word, mention) in mentions(module, name) {
            let is_bare = match mention {
                Mention::Quoted(Quoted::Alone | Quoted::KeyInto(_) | Quoted::KeyOf(_)) => true,
                Mention::Quoted(Quoted::Path { .. }) => class.is_some_and(|it| types.is_declarative(it)),
                _ => false,
            };
            if is_bare && (is_known_elsewhere || name_reads(module).next().is_some()) {
                found.doubt(
                    module,
                    word,
                    Form::String,
                    format!("this string may be matched against the `__name__` of `{name}`"),
                );
            }
        }
    }
}

/// A record and an enum's member show the name of their class.
fn add_shown_instances<'p>(
    types: &Types<'p>,
    class: SourceClass<'p>,
    users: &[&'p Module],
    found: &mut References<'p>,
) {
    let hierarchy = types.hierarchy(class);
    let has_own_text = hierarchy.sources().any(|it| it.member_variable("__repr__").is_some());
    if has_own_text || hierarchy.is_typed_dict() || !hierarchy.is_enum() && !types.is_record(class) {
        return;
    }
    for &module in users {
        for shown in shown_values(module, false) {
            if holds(types, &[class], &types.of(module, shown), true) {
                let reason = format!("this makes data of the name `{}`", class.name());
                found.doubt(module, shown, Form::Indirect, reason);
            }
        }
    }
}

/// The code that is handed the function or class as it is defined: decorators, a metaclass, `__init_subclass__`.
fn registrars<'p>(
    types: &Types<'p>,
    variable: Variable<'p>,
    class: Option<SourceClass<'p>>,
) -> Vec<(&'p Module, TextRange)> {
    let of_functions = Function::all_of(variable).flat_map(|it| &it.node.decorator_list);
    let decorators = of_functions.chain(class.iter().flat_map(|it| &it.node.decorator_list));
    let decorators = decorators.filter(|it| !types.is_transparent(variable.module, it));
    let mut code: Vec<_> =
        decorators.map(|it| types.of(variable.module, nodes::decorator_callee(it))).collect();
    code.extend(class.and_then(|it| types.metaclass(it.into())));
    // `registry.add(handler)` is a decorator written out.
    let calls = variable.occurrences().filter_map(|it| match variable.module.tree().path_to(it.range)[..] {
        [.., AnyNodeRef::ExprCall(call), AnyNodeRef::Arguments(_), _] => Some(call),
        _ => None,
    });
    code.extend(calls.map(|call| types.of(variable.module, &call.func)));
    let extents = code.iter().flat_map(Type::values).filter_map(|value| match value {
        Value::Function(function, _) => Some((function.module, function.node.range)),
        other => other.class()?.source().map(|it| (it.module, it.node.range)),
    });
    extents.collect()
}

/// Where `module` reads the `__name__` or `__qualname__` of something.
fn name_reads(module: &Module) -> impl Iterator<Item = TextRange> {
    let text = module.source.text();
    let hits = ["__name__", "__qualname__"].into_iter().flat_map(move |word| word_ranges(text, word));
    hits.filter(move |hit| {
        text[..hit.start().to_usize()].ends_with('.') && !text[hit.end().to_usize()..].starts_with(" = ")
    })
}

/// A test on the text, which spares the tree of a file whose `__name__`s are about other things.
fn is_near(module: &Module, read: TextRange, name: &str, class: Option<SourceClass<'_>>) -> bool {
    let before = module.text(TextRange::new(module.source.line_start(read.start()), read.start()));
    let is_own = ["self.__class__.", "type(self).", "cls."].iter().any(|it| before.ends_with(it));
    let may_derive = |class: SourceClass<'_>| {
        let around = module
            .scopes
            .class_around(module.scopes.scope_at(read))
            .and_then(|it| module.scopes.scope(it).name);
        around.is_some_and(|it| {
            module == class.module
                || class.node.arguments.is_some() && !crate::text::mentions(module.source.text(), name)
                || class.module.text(class.node).contains(module.text(it))
        })
    };
    match class {
        Some(class) if is_own => may_derive(class),
        Some(_) => true,
        None => !is_own && !before.ends_with(").") && !before.ends_with("__class__."),
    }
}

/// Whether it only ends up in an error, a log, a `repr` or the name of a wrapper.
fn is_in_message(module: &Module, read: TextRange) -> bool {
    let path = module.tree().path_to(read);
    let holder = path.iter().rev().find_map(|node| match &node.as_stmt_assign()?.targets[..] {
        [Expr::Name(name)] => Variable::at(module, name).filter(|it| it.scope_kind() == ScopeKind::Function),
        _ => None,
    });
    let is_held_for_messages = holder.is_some_and(|holder| {
        let mut reads = holder.occurrences().filter(|it| it.role.reads());
        reads.all(|it| it.start() > read.end() && is_in_message(module, it.range))
    });
    is_held_for_messages || path.into_iter().any(|node| match node {
        AnyNodeRef::StmtRaise(_) | AnyNodeRef::StmtAssert(_) => true,
        AnyNodeRef::StmtFunctionDef(it) => it.name.contains("repr"),
        AnyNodeRef::StmtAssign(it) => it
            .targets
            .iter()
            .filter_map(nodes::last_name)
            .any(|it| matches!(it, "__name__" | "__qualname__" | "msg" | "message")),
        AnyNodeRef::ExprCall(call) => nodes::last_name(&call.func).is_some_and(|it| {
            matches!(
                it,
                "warn" | "warning" | "debug" | "info" | "error" | "exception" | "critical" | "getLogger"
            ) || it.ends_with("Error")
        }),
        _ => false,
    })
}

/// `getattr(self, "visit_" + type(node).__name__)`, where the project has a `visit_` for the class.
fn add_lookups_by_class_name<'p>(types: &Types<'p>, name: &str, found: &mut References<'p>) {
    let is_in_pattern = |text: &str, hit: TextRange| {
        let (before, after) = (
            text[..hit.start().to_usize()].rsplit('\n').next().unwrap_or_default(),
            text[hit.end().to_usize()..].lines().next().unwrap_or_default(),
        );
        before.ends_with('.')
            && (["_{", "_%s", "_\"", "_'", "getattr("].iter().any(|it| before.contains(it))
                || ["}_", "\"_", "'_"].iter().any(|it| after.contains(it)))
    };
    for module in types.program.modules_where(&["__name__"], is_in_pattern) {
        for read in name_reads(module).filter(|&it| is_in_pattern(module.source.text(), it)) {
            let is_looked_up = Function::around(module, read)
                .is_some_and(|it| !computed::lookups_within(types, module, it.node.range).is_empty());
            let Some((built, pattern)) = computed::pattern_around(module, read).filter(|_| is_looked_up)
            else {
                continue;
            };
            let words = [name.to_owned(), name.to_lowercase()].map(|it| pattern.replacen(HOLE, &it, 1));
            if !types.program.files_where(&[&words[0], &words[1]], |_, _| true).is_empty() {
                found.doubt(
                    module,
                    built,
                    Form::Indirect,
                    format!("this builds a name from the class's name, and finds `{}` or its like", words[0]),
                );
            }
        }
    }
}

/// The name of a field or of an enum's member.
fn field_name<'p>(types: &Types<'p>, family: &Family<'p>, found: &mut References<'p>) -> Result<(), Refusal> {
    let Some(&class) = family.definers.first() else { return Ok(()) };
    let (hierarchy, is_record) = (types.hierarchy(class), types.is_record(class));
    let holds_it = |value: &Type<'p>| holds(types, &family.heirs, value, is_record);
    let reason = format!("this makes data of the name `{}`", family.name);
    let words: Vec<_> = family.heirs.iter().map(|it| it.name()).collect();
    let mut modules = types.program.modules_mentioning(&words)?;
    modules.extend(
        hierarchy
            .order
            .iter()
            .filter_map(|it| it.in_project())
            .map(|it| it.module)
            .chain(family.modules.iter().copied()),
    );
    modules.sort_by_key(|it| it.path());
    modules.dedup();

    let listers = [
        "asdict",
        "fields",
        "vars",
        "__dict__",
        "_asdict",
        "_fields",
        "__dataclass_fields__",
        "__members__",
        "name",
    ];
    for &module in &modules {
        let listers = listers.iter().filter(|&&it| it != "name" || hierarchy.is_enum());
        for word in listers.flat_map(|it| word_ranges(module.source.text(), it)) {
            let owner = match Mention::at(module, word) {
                Mention::Attribute(it, None) if it.attr.as_str() != "fields" => Some(&*it.value),
                Mention::Attribute(it, Some(_)) if it.attr.as_str() == "_asdict" => Some(&*it.value),
                _ => call_at(module, word)
                    .and_then(|it| it.arguments.args.first())
                    .filter(|_| module.text(word) != "name"),
            };
            let Some(owner) = owner.filter(|_| !is_indifferent_to_names(module, word)) else { continue };
            let owner = types.of(module, owner);
            if holds_it(&owner)
                || !owner.is_known() && (is_record || module.text(word) != "name" && modules.len() == 1)
            {
                found.doubt(module, word, Form::Indirect, &reason);
            }
        }
    }
    let has_own_text = hierarchy.sources().any(|it| it.member_variable("__repr__").is_some());
    if hierarchy.is_enum() || is_record && !has_own_text {
        for &module in &modules {
            for shown in shown_values(module, hierarchy.is_enum())
                .into_iter()
                .filter(|it| holds_it(&types.of(module, it)))
            {
                found.doubt(module, shown, Form::Indirect, &reason);
            }
        }
    }
    let is_automatic = class
        .member_variable(&family.name)
        .and_then(|it| it.bindings().next())
        .filter(|it| class.module.source.line_text(it.start()).contains("auto()"));
    if let Some(binding) = is_automatic.filter(|_| {
        hierarchy.includes_standard("enum:StrEnum")
            || hierarchy.sources().any(|it| it.member_variable("_generate_next_value_").is_some())
    }) {
        found.doubt(
            class.module,
            TextRange::empty(binding.end()),
            Form::Indirect,
            "`auto()` makes the value from the member's name",
        );
    }
    Ok(())
}

/// Whether the value may be one of the classes, an instance or a container of such; with `deeply`, also a
/// record that has such a field.
fn holds<'p>(types: &Types<'p>, classes: &[SourceClass<'p>], value: &Type<'p>, deeply: bool) -> bool {
    value.values().iter().any(|value| match value {
        Value::Instance(Class::Standard(_), contents) => {
            contents.iter().any(|it| holds(types, classes, it, deeply))
        }
        Value::Instance(Class::Source(outer), _)
            if deeply && types.is_record(*outer) && !classes.contains(outer) =>
        {
            classes.iter().any(|it| crate::text::mentions(outer.module.text(outer.node), it.name()))
        }
        other => other.class().and_then(Class::source).is_some_and(|class| {
            classes.iter().any(|&it| types.hierarchy(it).includes(class))
        }),
    })
}

/// Whether the namespace at `word` is only copied, compared, or indexed by a key that is judged for itself.
fn is_indifferent_to_names(module: &Module, word: TextRange) -> bool {
    let path = module.tree().path_to(word);
    let is_copy = |it: &AnyNodeRef<'_>| matches!(it, AnyNodeRef::StmtFunctionDef(it) if matches!(it.name.as_str(), "__eq__" | "__hash__" | "__copy__" | "__deepcopy__" | "__getstate__" | "__setstate__" | "__reduce__"));
    let is_update = |it: &AnyNodeRef<'_>| matches!(it, AnyNodeRef::ExprCall(call) if module.text(&*call.func).ends_with("__dict__.update"));
    path.iter().any(is_copy)
        || path.iter().rev().take(4).any(|it| is_update(it) || Owner::of_lookup(*it).is_some())
}

/// The expressions that `module` turns into text. With `subscripts`, also those that it indexes by a variable.
fn shown_values(module: &Module, subscripts: bool) -> Vec<&Expr> {
    let mut shown = Vec::new();
    nodes::walk(module.tree().root(), &mut |node| {
        match node {
            AnyNodeRef::InterpolatedElement(it) => shown.push(&*it.expression),
            AnyNodeRef::ExprCall(call)
                if matches!(
                    nodes::last_name(&call.func),
                    Some("print" | "pprint" | "repr" | "str" | "ascii" | "format" | "dumps" | "dump")
                ) =>
            {
                shown.extend(call.arguments.args.iter().filter(|it| !it.is_starred_expr()));
            }
            AnyNodeRef::ExprBinOp(ast::ExprBinOp { left, right, .. }) if left.is_string_literal_expr() => {
                shown.push(right)
            }
            AnyNodeRef::ExprSubscript(it)
                if subscripts
                    && !it.slice.is_string_literal_expr()
                    && nodes::last_name(&it.value).is_some_and(|it| {
                        it.starts_with(char::is_uppercase) && it.contains(char::is_lowercase)
                    }) =>
            {
                shown.push(&it.value);
            }
            _ => {}
        }
        true
    });
    shown.retain(|it| !is_in_message(module, it.range()));
    shown
}
