//! Lets the strings of one file that name the moved module follow it.

use ruff_python_ast::{AnyNodeRef, Expr, ExprCall};

use super::layout::{Layout, file_of};
use crate::atoms::python::Context;
use crate::python::imports::paths::{self, Link};
use crate::python::imports::strings::{self, Embedding, LOADERS, PathString, Purpose};
use crate::python::imports::{Address, computed};
use crate::python::modules::Meaning;
use crate::python::references::Owner;
use crate::python::scopes::ScopeId;
use crate::python::syntax::nodes;
use crate::python::{Module, frameworks};
use crate::report::{Grade, Refusal};
use crate::rewrite::python::outside::moves;
use crate::text::{Ranged, TextRange};
use crate::workspace::FileKind;

/// Answers whether there are any.
pub(super) fn follow<'p>(
    cx: &mut Context<'p>,
    layout: &Layout<'_>,
    module: &'p Module,
) -> Result<bool, Refusal> {
    let mut edits = Vec::new();
    for string in strings::dotted(module, layout.old.file_name()) {
        edits.extend(dotted(layout, module, &string)?);
    }
    edits.extend(relative(layout, module)?);
    edits.extend(embedded(layout, module));
    edits.retain(|(range, ..)| !moves::is_kept_name(&cx.types, cx.keeps_outside(), module, *range));
    let is_prose = |range: TextRange| {
        module.scopes.is_in_docstring(range) && !strings::is_example(module.source.line_text(range.start()))
    };
    let is_named = edits.iter().any(|(range, text, _)| module.text(range) != text && !is_prose(*range));
    for (range, text, grade) in edits {
        let is_settled = module.text(range) == text && !matches!(grade, Grade::Uncertain(_));
        if !is_settled && cx.decide(module.place(range), &grade) {
            cx.draft.change.replace(&module.source, range, text);
        }
    }
    Ok(is_named)
}

type Edit = (TextRange, String, Grade);

/// `"package.module"` and `"package.module.name"`.
fn dotted(layout: &Layout<'_>, module: &Module, string: &PathString<'_>) -> Result<Option<Edit>, Refusal> {
    let links = paths::in_string(layout.before, module, &string.names);
    let Some(index) = links.iter().position(|it| it.module().is_some_and(|it| layout.is_subject(it))) else {
        return Ok(looked_up(layout, module, string));
    };
    let range = links[0].range.cover(links[index].range);
    let old = Address::parse(module.text(range));
    // A path through a variable of another module stays as it is, since that variable does.
    if module.text(range).contains(':') || !layout.is_subject(&old.resolve(layout.before, module.path())) {
        return Ok(None);
    }
    let Some(grade) = grade(layout, module, string, &links, index) else { return Ok(None) };
    Ok(Some((range, layout.address(module.path(), &old)?.dotted, grade)))
}

/// `index` is that of the link which is the moved module.
fn grade(
    layout: &Layout<'_>,
    module: &Module,
    string: &PathString<'_>,
    links: &[Link<'_>],
    index: usize,
) -> Option<Grade> {
    let around = module.tree().path_to(links[0].range);
    let callee = string.call.and_then(|it| nodes::last_name(&it.func)).unwrap_or_default();
    let is_bare =
        |call: &ExprCall| call.arguments.args.len() < 4 && call.arguments.find_keyword("fromlist").is_none();
    if callee == "__import__" && (index > 0 || !layout.keeps_package()) && string.call.is_some_and(is_bare) {
        return Some(Grade::Uncertain(
            "`__import__` returns the top package, and the path from there changes too".to_owned(),
        ));
    }
    if string.purpose == Purpose::Load
        || string.purpose == Purpose::Patch && string.names.len() > 1
        || names_a_module(layout, module, &around)
        || frameworks::is_module_name(layout.before, module, &around)
    {
        return Some(Grade::Resolved);
    }
    let snapshot = &layout.before.snapshot;
    let loads_by_name = || !snapshot.files_mentioning(FileKind::Python, &LOADERS).is_empty();
    let names_itself = || layout.modules().is_ok_and(|it| it.into_iter().any(has_own_logger));
    let has_member = match links.get(index + 1).and(links.last()).map(|it| &it.meaning) {
        Some(Meaning::Variable(_)) => true,
        Some(Meaning::Module(inner)) if file_of(inner).is_some() => true,
        // `"config.json"` is a file, even if `config` imports `json`.
        Some(_) => return None,
        None => false,
    };
    let is_settings = module.path().contains("settings") || module.path().stem() == "setup";
    let is_compared = is_beside_module_name(&around);
    let inferred = Grade::Inferred("the string spells the module's full name".to_owned());
    let uncertain = Grade::Uncertain("the string may name the module, or merely read the same".to_owned());
    match callee {
        _ if string.purpose == Purpose::Text => None,
        "getLogger" | "assertLogs" | "at_level" | "set_level" => names_itself().then_some(inferred),
        _ if string.names.len() == 1 => {
            (is_settings || is_compared || super::hazards::loads_any_name(layout)).then_some(uncertain)
        }
        _ if has_member || is_settings || is_compared || loads_by_name() => Some(inferred),
        _ => Some(uncertain),
    }
}

/// Whether the string at the end of `around` is a key of `sys.modules`, follows `"-m"`, or is a plug-in of pytest.
fn names_a_module(layout: &Layout<'_>, module: &Module, around: &[AnyNodeRef<'_>]) -> bool {
    let is_table = |it: &Expr| computed::is_module_table(layout.before, module, it);
    let is_plugin_list = |it: &Expr| it.as_name_expr().is_some_and(|it| it.id == "pytest_plugins");
    let string = around.last().map(Ranged::range).unwrap_or_default();
    let follows_option = |items: &[Expr]| {
        items
            .windows(2)
            .any(|pair| nodes::string_value(&pair[0]) == Some("-m") && pair[1].range().contains_range(string))
    };
    around.iter().any(|node| match node {
        AnyNodeRef::ExprSubscript(it) => is_table(&it.value),
        AnyNodeRef::ExprCompare(it) => it.comparators.iter().any(is_table),
        AnyNodeRef::ExprCall(it) => {
            it.func.as_attribute_expr().is_some_and(|it| is_table(&it.value))
                || it
                    .arguments
                    .args
                    .first()
                    .is_some_and(|it| is_table(it) || nodes::string_value(it) == Some("sys.modules"))
                || follows_option(&it.arguments.args)
        }
        AnyNodeRef::ExprList(it) => follows_option(&it.elts),
        AnyNodeRef::ExprTuple(it) => follows_option(&it.elts),
        AnyNodeRef::StmtAssign(it) => it.targets.iter().any(is_plugin_list),
        AnyNodeRef::StmtAnnAssign(it) => is_plugin_list(&it.target),
        AnyNodeRef::StmtAugAssign(it) => is_plugin_list(&it.target),
        _ => false,
    })
}

/// Whether the statement that holds the string also reads or sets `__module__` or `__name__`.
fn is_beside_module_name(around: &[AnyNodeRef<'_>]) -> bool {
    let Some(&statement) = around.iter().rfind(|it| it.is_statement()) else { return false };
    let mut is_found = false;
    nodes::walk(statement, &mut |node| {
        let name =
            node.expr_name().map(|it| it.id.as_str()).or(node.expr_attribute().map(|it| it.attr.as_str()));
        is_found |= matches!(name, Some("__module__" | "__name__"));
        !node.is_statement() || node.range() == statement.range()
    });
    is_found
}

/// `getLogger(__name__)`.
fn has_own_logger(module: &Module) -> bool {
    let symbol = module.scopes.symbol_in(ScopeId::MODULE, "__name__");
    symbol.into_iter().flat_map(|it| module.scopes.occurrences_of(it)).any(|read| {
        let call = module.tree().path_to(read.range).into_iter().rev().find_map(AnyNodeRef::expr_call);
        call.is_some_and(|it| nodes::last_name(&it.func) == Some("getLogger"))
    })
}

/// `getattr(package, "module")` and `patch.object(package, "module")`.
fn looked_up(layout: &Layout<'_>, module: &Module, string: &PathString<'_>) -> Option<Edit> {
    let [name] = string.names[..] else { return None };
    let (Owner::Expression(owner), _) = Owner::of_lookup(string.call?.into())? else { return None };
    let Meaning::Module(package) = layout.before.meaning_of(module, owner)? else {
        return None;
    };
    paths::submodule(layout.before, &package, module.text(name)).filter(|it| layout.is_subject(it))?;
    let reason = "the module is looked up in the package that it leaves".to_owned();
    let grade = if layout.keeps_package() { Grade::Resolved } else { Grade::Uncertain(reason) };
    Some((name, layout.new.file_name().to_owned(), grade))
}

/// `import_module(".module", __package__)`, and such names in a table of lazy imports.
fn relative(layout: &Layout<'_>, module: &Module) -> Result<Vec<Edit>, Refusal> {
    if !module.source.text().contains("import_module") {
        return Ok(Vec::new());
    }
    let mut found = Vec::new();
    nodes::walk(module.tree().root(), &mut |node| {
        if let AnyNodeRef::ExprStringLiteral(string) = node {
            found.extend(nodes::plain_content(string).filter(|&it| module.text(it).starts_with('.')));
        }
        true
    });
    let mut edits = Vec::new();
    for range in found {
        let old = Address::parse(module.text(range));
        let call = module.tree().path_to(range).into_iter().rev().find_map(AnyNodeRef::expr_call);
        let call = call.filter(|it| nodes::last_name(&it.func) == Some("import_module"));
        let anchor =
            call.and_then(|it| it.arguments.find_argument_value("package", 1)).and_then(nodes::string_value);
        let whole =
            anchor.filter(|_| old.level == 1).map_or(old.clone(), |it| Address::parse(it).child(&old.dotted));
        if old.dotted.is_empty() || file_of(&whole.resolve(layout.before, module.path())).is_none() {
            continue;
        }
        let new = layout.address(module.path(), &whole)?.to_string();
        let text =
            anchor.and_then(|it| new.strip_prefix(it)).filter(|it| it.starts_with('.')).unwrap_or(&new);
        let grade = if call.is_some() {
            Grade::Resolved
        } else {
            Grade::Inferred("the file imports relative names".to_owned())
        };
        edits.push((range, text.to_owned(), grade));
    }
    Ok(edits)
}

/// The full name inside a longer string: code, an entry point, a cross-reference, the start of a computed path.
fn embedded(layout: &Layout<'_>, module: &Module) -> Vec<Edit> {
    let (Some(old), Some(new)) = (layout.old_name(), layout.new_name()) else { return Vec::new() };
    // A module that becomes a package keeps its name.
    if old == new {
        return Vec::new();
    }
    let grade = |embedding| match embedding {
        Embedding::CrossReference | Embedding::Example => old.contains('.').then_some(Grade::Resolved),
        Embedding::Prefix if !old.contains('.') && !layout.is_folder() => None,
        _ => Some(Grade::Inferred("the string holds the module's full name".to_owned())),
    };
    let found = strings::embedded(module, &old).into_iter();
    let is_class = |name: &str| name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
    let expected = strings::in_expectations(module, &old, is_class)
        .into_iter()
        .map(|(range, dot)| (range, new.replace('.', dot), Grade::Uncertain(strings::EXPECTED.to_owned())));
    found
        .filter_map(|(range, embedding)| Some((range, new.clone(), grade(embedding)?)))
        .chain(expected)
        .collect()
}
