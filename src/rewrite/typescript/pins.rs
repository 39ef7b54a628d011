//! Keeps the outside names that decorators make of a class or a member, by giving them explicitly.

use oxc_ast::AstKind;

use super::Context;
use crate::libraries::typescript::Column;
use crate::report::Refusal;
use crate::text::TextRange;
use crate::typescript::frameworks::decorators;
use crate::typescript::frameworks::namings::{self, Named, Pin, REFERENCED};
use crate::typescript::frameworks::{nodes, option};
use crate::typescript::imports::{Binding, Entry, Importer, Usage, Verb};
use crate::typescript::modules::Meaning;
use crate::typescript::scopes::Imported;
use crate::typescript::syntax::{Node, Spanned};
use crate::typescript::{Module, Space};

/// Pins, changes or asks about each outside name that would change once the classes or members `renamed` have `new_name`.
///
/// `is_asked` says that the step asks about their keys elsewhere, so that one which cannot be pinned needs no question.
pub(crate) fn settle<'p>(
    cx: &mut Context<'p>,
    renamed: &[Node<'p>],
    new_name: &str,
    is_asked: bool,
) -> Result<(), Refusal> {
    let program = cx.program;
    let called = |target: Node<'p>| {
        if renamed.contains(&target) { Some(new_name.to_owned()) } else { namings::own_name(target) }
    };
    let mut importer = Importer::new(program);
    for named in concerned(cx, renamed)? {
        let (kind, place) = (&named.naming.outside, namings::place_of(named.target));
        let has_pin = named.naming.pin.is_some() || named.naming.position.is_some();
        match named.spelled(program, &namings::own_name).zip(named.spelled(program, &called)) {
            _ if is_asked && !has_pin => {}
            Some((old, new)) if old == new => {}
            Some((old, new)) => {
                let follows =
                    named.referenced(program).filter(|member| renamed.contains(member)).map(|_| new_name);
                if !(cx.keeps_outside() && has_pin && pin(cx, &mut importer, &named, &old, follows)?) {
                    cx.cannot_pin(place, kind, &old, &new);
                    if named.model.found_by.is_some()
                        || named.model.respelled_by.is_some() && named.model.when.is_none()
                    {
                        cx.warn(format!(
                            "the database needs a migration that renames the {kind} `{old}` to `{new}`"
                        ));
                    }
                }
            }
            None => {
                let name = namings::own_name(named.target).unwrap_or_default();
                cx.ask(place, format!("the {kind} that is made of `{name}` may change; the project's settings keep resect from telling it"));
            }
        }
    }
    importer.finish(&mut cx.draft.change);
    Ok(())
}

/// Their own outside names, and the foreign keys that may be named after one of them.
fn concerned<'p>(cx: &Context<'p>, renamed: &[Node<'p>]) -> Result<Vec<Named<'p>>, Refusal> {
    let program = cx.program;
    let mut found: Vec<_> = renamed.iter().flat_map(|&target| namings::of(program, target)).collect();
    let is_column = |named: &&Named<'p>| {
        named.model.fields.is_some() && named.model.when.is_none() && named.naming.pin.is_some()
    };
    let Some(column) = found.iter().find(is_column) else { return Ok(found) };
    let is_primary = column.model.column == Some(Column::Primary);
    let package = column.source.name().split('#').next().unwrap_or_default().to_owned();
    for module in program.modules_mentioning(&[if is_primary { &package } else { REFERENCED }])? {
        let members = nodes(module)
            .filter(|node| node.kind().as_property_definition().is_some() && !renamed.contains(node));
        found.extend(members.flat_map(|member| namings::of(program, member)).filter(|named| {
            named.model.column == Some(Column::Foreign)
                && named.referenced(program).map_or(is_primary, |member| renamed.contains(&member))
        }));
    }
    Ok(found)
}

/// Answers whether it could. `follows` is the new name of the member that a foreign key refers to.
fn pin<'p>(
    cx: &mut Context<'p>,
    importer: &mut Importer<'p>,
    named: &Named<'p>,
    name: &str,
    follows: Option<&str>,
) -> Result<bool, Refusal> {
    let (module, naming) = (named.target.module, named.naming);
    let habits = module.habits();
    let mut entries: Vec<_> =
        naming.pin.iter().map(|key| format!("{key}: {}", habits.quoted(name))).collect();
    let call = named.carrier.as_ref().map(|carrier| carrier.applied);
    let options = call
        .and_then(|call| call.arguments().pop())
        .filter(|last| last.kind().as_object_expression().is_some());
    if options.and_then(|options| option(options, REFERENCED)).is_none() {
        entries.extend(follows.map(|member| format!("{REFERENCED}: {}", habits.quoted(member))));
    }
    let object = format!("{{ {} }}", entries.join(", "));
    let Some(call) = call else {
        let Some(wrapper) = imported(cx, importer, module, naming.wrapper.as_deref().unwrap_or_default())?
        else {
            return Ok(false);
        };
        decorate(cx, named.target, &format!("@{wrapper}({object})"));
        return Ok(true);
    };
    let arguments = call.arguments();
    // Options that stand elsewhere may be those of other members too.
    let is_own = decorators::written_on(named.target).any(|written| written.unwrapped() == call)
        && call.callee().is_some();
    let is_spelled =
        |argument: &Node<'p>| argument.is_literal() || argument.is_function() || Some(*argument) == options;
    if !is_own || !arguments.iter().all(is_spelled) || !matches!(named.pin(cx.program), Pin::Missing) {
        return Ok(false);
    }
    let (change, source) = (&mut cx.draft.change, &module.source);
    match (options, arguments.last()) {
        (Some(options), _) => match options.children().next() {
            Some(first) => {
                let gap = if source.opens_line(first.start()) {
                    format!("\n{}", source.indentation(first.start()))
                } else {
                    " ".to_owned()
                };
                change.insert(
                    source,
                    first.start(),
                    entries.iter().map(|entry| format!("{entry},{gap}")).collect::<String>(),
                );
            }
            None => change.replace(source, options.range(), object),
        },
        (None, Some(last)) => change.insert(source, last.end(), format!(", {object}")),
        (None, None) => {
            let argument = if naming.position == Some(0) { habits.quoted(name) } else { object };
            change.insert(source, call.range().sub_end(1.into()).end(), argument);
        }
    }
    Ok(true)
}

/// What the file calls a library's export, once it imports that. `None` if the installed version lacks it.
fn imported<'p>(
    cx: &Context<'p>,
    importer: &mut Importer<'p>,
    module: &'p Module,
    resolved: &str,
) -> Result<Option<String>, Refusal> {
    let (program, links) = (cx.program, &module.scopes.links);
    let Some((specifier, name)) = resolved.split_once('#') else { return Ok(None) };
    let known = links.imports.iter().find(|import| {
        *links.requests[import.request].specifier == *specifier
            && !import.is_type_only
            && matches!(&import.imported, Imported::Name(own, _) if **own == *name)
    });
    if let Some(import) = known {
        return Ok(Some(module.text(import.local).to_owned()));
    } else if program
        .resolve(module, specifier)
        .is_none_or(|library| program.export(library, name, Space::VALUE) == Meaning::Missing)
    {
        return Ok(None);
    }
    let entry = Entry::new(
        Verb::Import,
        specifier.to_owned(),
        Binding::Name(name.to_owned(), name.to_owned()),
        false,
    );
    importer.bind(entry, Usage::of_value(module, 0.into())).map(Some)
}

/// After the decorators that it has.
fn decorate<'p>(cx: &mut Context<'p>, target: Node<'p>, decorator: &str) {
    let source = &target.module.source;
    let line_break = |at| format!("\n{}", source.indentation(at));
    match decorators::written_on(target).last().map(|written| written.parent().range()) {
        Some(last) => {
            let shares_line =
                !source[TextRange::new(last.end(), source.line_end(last.end()))].trim().is_empty();
            let gap = if shares_line { " ".to_owned() } else { line_break(last.start()) };
            cx.draft.change.insert(source, last.end(), format!("{gap}{decorator}"));
        }
        None => {
            let is_export = matches!(
                target.parent().kind(),
                AstKind::ExportDeclaration(_) | AstKind::ExportDefaultDeclaration(_)
            );
            let start = if is_export { target.parent() } else { target }.start();
            cx.draft.change.insert(source, start, format!("{decorator}{}", line_break(start)));
        }
    }
}
