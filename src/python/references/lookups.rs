//! Code that may reach a symbol in ways that a search for references does not follow.

use ruff_python_ast::{AnyNodeRef, Expr};

use super::exposure::is_in_message;
use super::mention::{Mention, call_at, surroundings};
use super::strings::{Owner, Quoted};
use super::{Subject, computed};
use crate::python::imports::paths;
use crate::python::modules::{ModuleRef, Variable};
use crate::python::scopes::{ScopeId, ScopeKind};
use crate::python::syntax::nodes;
use crate::python::types::{Function, SourceClass, Type, Types, Value};
use crate::python::{Module, Program, pytest};
use crate::report::Place;
use crate::text::{TextRange, is_word_char, word_ranges};

/// Where names are listed, or looked up by a wholly computed string, on what surely may own the symbol.
pub(crate) fn blind_lookups<'p>(types: &Types<'p>, subject: &Subject<'p>) -> Vec<Place> {
    let (program, home) = (types.program, subject.module());
    let is_global = matches!(subject, Subject::Variable(it) if it.scope_kind() == ScopeKind::Module);
    let (words, heirs) = match subject {
        Subject::Member { class, .. } => {
            let heirs: Vec<_> =
                [*class].into_iter().chain(types.subclasses(*class).iter().copied()).collect();
            let relatives = heirs.iter().flat_map(|&it| types.hierarchy(it).order.clone());
            (relatives.filter_map(|it| Some(it.in_project()?.name().to_owned())).collect(), heirs)
        }
        Subject::Variable(_) if is_global => (vec![paths::last_name(home.path()).to_string()], Vec::new()),
        Subject::Variable(_) => return Vec::new(),
    };
    let words: Vec<_> = words.iter().map(String::as_str).collect();
    let mut modules =
        program.modules_where(&words, |text, _| computed::LOOKUP_WORDS.iter().any(|it| text.contains(it)));
    modules.extend(Some(home).filter(|it| !modules.contains(it)));
    let owns = |value: &Value<'p>, sees_instance_only: bool| match value {
        Value::Module(ModuleRef::File(path)) => is_global && path == home.path(),
        Value::Instance(..) if sees_instance_only => false,
        other => other
            .class()
            .and_then(|it| it.in_project())
            .is_some_and(|class| heirs.iter().any(|&heir| types.hierarchy(heir).includes(class))),
    };
    let is_method = |it: Variable<'p>| Function::all_of(it).next().is_some_and(|it| !it.is_property());
    let is_data = is_global || !subject.variable().is_some_and(is_method);
    let mut found = Vec::new();
    for module in modules {
        for lookup in computed::dynamic_lookups(types, &[module]) {
            let text = module.text(lookup.place.range);
            let sees_instance_only = text.contains("__dict__") || text.starts_with("vars");
            if lookup.owner.values().iter().any(|it| owns(it, sees_instance_only))
                && is_blind(module, lookup.place.range)
                && (is_data || may_be_called(module, lookup.place.range))
            {
                found.push(lookup.place);
            }
        }
    }
    found
}

/// Whether some code walks over all the names of `home`, and so would come upon a new one.
pub(crate) fn is_listed<'p>(types: &Types<'p>, home: &'p Module) -> bool {
    let is_walked = |text: &str, hit: TextRange| {
        let before = text[..hit.start().to_usize()].trim_end_matches(|it| is_word_char(it) || it == '.');
        ["getmembers(", "dir(", "vars("].iter().any(|it| before.ends_with(it))
            || [".__dict__", " as "].iter().any(|it| text[hit.end().to_usize()..].starts_with(it))
    };
    let mut modules = types.program.modules_where(&[&paths::last_name(home.path())], is_walked);
    modules.extend(Some(home).filter(|it| it.source.text().contains("globals()")));
    let itself = Value::Module(ModuleRef::File(home.path().clone()));
    computed::dynamic_lookups(types, &modules).iter().any(|lookup| {
        let is_by_name = types.program.module(&lookup.place.source.path).is_ok_and(|module| {
            module.tree().path_to(lookup.place.range).pop().and_then(Owner::of_lookup).is_some()
        });
        !is_by_name && lookup.owner.values().contains(&itself)
    })
}

/// Strings that spell a call of `name`, if the project runs code that it writes as text.
pub(crate) fn generated_calls<'p>(
    program: &'p Program,
    name: &str,
    is_member: bool,
) -> Vec<(&'p Module, TextRange)> {
    let is_call = |text: &str, hit: TextRange| {
        text[hit.end().to_usize()..].starts_with('(')
            && text[..hit.start().to_usize()].ends_with('.') == is_member
    };
    let runners =
        program.modules_where(&["exec", "eval"], |text, hit| text[hit.end().to_usize()..].starts_with('('));
    let runs_text = |module: &&Module| {
        ["exec", "eval"].iter().any(|it| module.scopes.symbol_in(ScopeId::MODULE, it).is_some())
    };
    if !runners.iter().filter(|it| !pytest::is_test_file(it.path())).any(runs_text) {
        return Vec::new();
    }
    let is_code = |module: &Module, hit: TextRange| {
        let path = module.tree().path_to(hit);
        matches!(Mention::at(module, hit), Mention::Quoted(Quoted::Prose | Quoted::Code))
            && !matches!(path[..], [.., AnyNodeRef::StmtExpr(_), _, _])
            && !is_in_message(module, hit)
    };
    let modules =
        program.modules_where(&[name], is_call).into_iter().filter(|it| !pytest::is_test_file(it.path()));
    let hits =
        modules.flat_map(|module| word_ranges(module.source.text(), name).map(move |hit| (module, hit)));
    hits.filter(|&(module, hit)| is_call(module.source.text(), hit) && is_code(module, hit)).collect()
}

/// Each call of `__subclasses__`, with the type of its receiver.
pub(crate) fn subclass_listings<'p>(types: &Types<'p>) -> Vec<(&'p Module, TextRange, Type<'p>)> {
    let mut found = Vec::new();
    for module in types.program.modules_where(&["__subclasses__"], |_, _| true) {
        for hit in word_ranges(module.source.text(), "__subclasses__") {
            let method = call_at(module, hit).and_then(|it| it.func.as_attribute_expr());
            found.extend(method.map(|it| (module, hit, types.of(module, &it.value))));
        }
    }
    found
}

/// Whether a receiver of this type lists one of `classes`, or a class that leads to it.
pub(crate) fn lists_any<'p>(receiver: &Type<'p>, classes: &[SourceClass<'p>]) -> bool {
    receiver.values().iter().filter_map(|it| it.class()?.source()).any(|it| classes.contains(&it))
}

/// False for a write, for a name with a literal part, which is matched against the symbol's elsewhere, and
/// for a name that `__getattr__` is given, which is spelled where the attribute is read.
fn is_blind(module: &Module, lookup: TextRange) -> bool {
    let is_hook = |it: Function<'_>| matches!(it.name(), "__getattr__" | "__getattribute__" | "__setattr__");
    let node = module.tree().path_to(lookup).pop();
    let is_write = module.text(lookup).starts_with("setattr")
        || matches!(node, Some(AnyNodeRef::ExprSubscript(it)) if it.ctx.is_store());
    let name = node.and_then(Owner::of_lookup).map(|(_, name)| name);
    !is_write
        && !Function::around(module, lookup).is_some_and(is_hook)
        && !name.is_some_and(|it| has_literal_part(module, it))
}

/// False for a `hasattr`, and for a `getattr` whose result is only read or written out: those are about fields.
fn may_be_called(module: &Module, lookup: TextRange) -> bool {
    let is_only_read = match surroundings(module, lookup).0.pop() {
        Some(AnyNodeRef::ExprCompare(_) | AnyNodeRef::ExprBinOp(_) | AnyNodeRef::InterpolatedElement(_)) => {
            true
        }
        Some(AnyNodeRef::ExprAttribute(it)) => it.attr.as_str() != "__call__",
        _ => false,
    };
    let text = module.text(lookup);
    !(text.starts_with("hasattr") || text.starts_with("getattr") && is_only_read)
}

/// Whether the name is built around a string, or is a variable that only ever gets such names.
fn has_literal_part(module: &Module, name: &Expr) -> bool {
    let is_spelled = |value: &Expr| match value {
        Expr::FString(it) => it.value.elements().any(|it| it.is_literal()),
        Expr::BinOp(it) => it.left.is_string_literal_expr() || it.right.is_string_literal_expr(),
        Expr::Call(it) => {
            it.func.as_attribute_expr().is_some_and(|it| nodes::string_value(&it.value).is_some())
        }
        Expr::Tuple(it) => it.iter().all(Expr::is_string_literal_expr),
        Expr::List(it) => it.iter().all(Expr::is_string_literal_expr),
        other => other.is_string_literal_expr(),
    };
    let Some(variable) = name.as_name_expr().and_then(|it| Variable::at(module, it)) else {
        return is_spelled(name);
    };
    variable.bindings().all(|binding| match module.tree().path_to(binding.range)[..] {
        [.., AnyNodeRef::StmtAssign(it), _] => is_spelled(&it.value),
        [.., AnyNodeRef::StmtFor(it), _] => is_spelled(&it.iter),
        [.., AnyNodeRef::Comprehension(it), _] => is_spelled(&it.iter),
        _ => false,
    })
}
