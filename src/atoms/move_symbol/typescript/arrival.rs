//! Puts the code into its new file, with the names that it needs there.

use super::Move;
use super::moved_code::Piece;
use crate::atoms::typescript::Context;
use crate::report::{Code, Refusal};
use crate::text::{Snippet, TextLen, TextRange};
use crate::typescript::imports::{Usage, Verb};
use crate::typescript::modules::{Exporter, Meaning, paths};
use crate::typescript::references::namespaces;
use crate::typescript::scopes::{Form, Occurrence, RequestKind, TOP, WHOLE_MODULE};
use crate::typescript::syntax::{Node, Spanned, layout};
use crate::typescript::{Module, Program, Space, Symbol};

/// The target, and the barrels that would pass the names on, have nothing else called so.
pub(super) fn require_room<'p>(program: &'p Program, moving: &Move<'_, 'p>) -> Result<(), Refusal> {
    let (source, target) = (moving.source, moving.target);
    let is_commonjs = |module: &Module| {
        module.scopes.links.is_commonjs && !module.scopes.links.is_ecmascript
            || module.path().extension() == "cjs"
    };
    let is_assigned =
        |module: &Module| !is_commonjs(module) && !module.scopes.links.exports_named(WHOLE_MODULE).is_empty();
    if is_assigned(target)
        || is_commonjs(source) != is_commonjs(target)
            && (is_commonjs(target) || !target.ast().body.is_empty())
    {
        let message = format!(
            "{} and {} export in different ways; choose a file like the first",
            source.path(),
            target.path()
        );
        return Err(Refusal::new(Code::NotApplicable, message));
    }
    moving.importer.require_importing(source)?;
    moving.importer.require_importing(target)?;
    let exporters = namespaces::with_stars(program, vec![Exporter::file(target)], |_| true)?;
    for &symbol in &moving.moved.symbols {
        let name = symbol.name();
        let is_other = |it: &Meaning<'p>| {
            !matches!(it, Meaning::Missing | Meaning::Unknown) && *it != Meaning::Symbol(symbol)
        };
        let bound = target
            .scopes
            .binding(TOP, name)
            .map(|it| target.symbol(it))
            .filter(|&it| program.meaning(it, Space::ALL) != Meaning::Symbol(symbol));
        let exporting =
            exporters.iter().filter(|it| it.module == target || it.exports_named(name).next().is_none());
        let exported =
            exporting.map(|&it| (it.module, program.export(it, name, Space::ALL))).find(|it| is_other(&it.1));
        let taken = bound
            .map(|it| (target, it.place()))
            .or(exported.map(|(module, it)| (module, it.symbol().unwrap_or(symbol).place())));
        if let Some((module, place)) = taken {
            let message = format!("{} has a `{name}` already; rename one of them first", module.path());
            return Err(Refusal::new(Code::NameCollision, message).at(place));
        }
    }
    Ok(())
}

/// `exported` are the symbols that another file is to import.
pub(super) fn write<'p>(
    cx: &mut Context<'p>,
    moving: &mut Move<'_, 'p>,
    mut exported: Vec<Symbol<'p>>,
) -> Result<(), Refusal> {
    let (program, source, target, moved) = (cx.program, moving.source, moving.target, moving.moved);
    let is_commonjs = moving.importer.verb(target) == Verb::Require;
    if exported.is_empty() && !target.scopes.links.is_ecmascript && !is_commonjs {
        exported.extend(&moved.symbols[..moving.step.names().len()]);
    }
    let is_exported = !exported.is_empty();
    let mut replacements = Vec::new();
    // In the order of the old file's imports, which is the order in which they load.
    let mut needs: Vec<_> = moved.names().filter_map(|name| Some((moved.need(name)?, name))).collect();
    needs.sort_by_key(|need| need.0.place().range.start());
    if source.jsx().any(|it| moved.holds(it)) {
        for factory in program.jsx_factories(source).iter().filter_map(|it| source.scopes.binding(TOP, it)) {
            moving.importer.name_for(source.symbol(factory), Usage::of_value(target, 0.into()))?;
            moving.importer.drop_if_unused(source.symbol(factory), &moved.ranges());
        }
    }
    for global in moved.names().filter(|name| name.symbol.is_none()) {
        moving.importer.reserve(target, source.text(global.range));
    }
    for (_, name) in needs {
        replacements.extend(respelled(program, moving, name)?);
    }
    for request in source.scopes.links.requests.iter().filter(|request| moved.holds(request.range)) {
        let specifier = match request.kind {
            RequestKind::Path
                if !paths::is_relative(&request.specifier) && !request.specifier.contains(':') =>
            {
                format!("./{}", request.specifier)
            }
            _ => request.specifier.to_string(),
        };
        replacements.push((request.range, moving.importer.respecified(source, &specifier, target)?.into()));
    }
    let mut code = Snippet::new();
    for (index, piece) in moved.pieces.iter().enumerate() {
        let previous = index.checked_sub(1).map(|it| source.source.line_of(moved.pieces[it].range.end()));
        code.push(previous.map_or("", |it| {
            if source.source.line_of(piece.range.start()) <= it + 1 { "\n" } else { "\n\n" }
        }));
        code.push(copy(piece, &replacements, !is_commonjs && exported.contains(&piece.owner)));
    }
    let habits = target.habits();
    if target.source.text().contains(&format!("\n{}", habits.indent)) {
        code = code.with_indent_unit(source.habits().indent, habits.indent);
    }
    // A module exports its typedefs as they are.
    let is_typedef = moved
        .pieces
        .iter()
        .filter(|it| moved.symbols[..moving.step.names().len()].contains(&it.owner))
        .all(Piece::is_typedef);
    let (links, end) = (&target.scopes.links, source.habits().semicolon);
    let code = match () {
        () if is_typedef && (links.is_ecmascript || links.is_commonjs) => code,
        () if is_typedef && is_commonjs => code.then(format!("\n\nmodule.exports = {{}}{end}")),
        () if is_typedef => code.then(format!("\n\nexport {{}}{end}")),
        () if is_exported && is_commonjs => with_commonjs_export(cx, moving, &exported, code)?,
        () => code,
    };
    if is_exported && !is_typedef {
        moving.importer.note_export(target);
    }
    insert(cx, moving, code);
    Ok(())
}

/// How a name that stays behind is written in the target, if that differs.
fn respelled<'p>(
    program: &'p Program,
    moving: &mut Move<'_, 'p>,
    name: &'p Occurrence,
) -> Result<Option<(TextRange, Snippet)>, Refusal> {
    let (source, target) = (moving.source, moving.target);
    let Some(mut symbol) = moving.moved.need(name) else { return Ok(None) };
    let (mut usage, mut range) = (Usage::like(name, target, 0.into()), name.range);
    usage.is_erased = program.is_erased(source, name);
    // The target needs no namespace for what it declares itself.
    if let [Meaning::Module(module), Meaning::Symbol(own), ..] = program.meanings_along(source, name)[..]
        && module.module == target
        && own.module == target
    {
        (symbol, range, usage.space) =
            (own, Node::new(source, name.node).wrapped().parent().range(), source.space_of_member(name, 0));
    }
    let spelled = moving.importer.name_for(symbol, usage)?;
    let key = if name.form == Form::Shorthand { format!("{}: ", source.text(range)) } else { String::new() };
    Ok((spelled != source.text(range)).then(|| (range, format!("{key}{spelled}").into())))
}

fn copy(piece: &Piece<'_>, replacements: &[(TextRange, Snippet)], is_exported: bool) -> Snippet {
    let (module, export) = (piece.owner.module, if is_exported { "export " } else { "" });
    let mut own: Vec<_> =
        replacements.iter().filter(|it| piece.range.contains_range(it.0)).cloned().collect();
    own.extend(piece.modifiers.map(|it| (it, export.into())));
    let code = module.copy_with(piece.range, own);
    match piece.shared {
        Some(shared) => {
            let head =
                format!("{export}{}{} ", if shared.declare { "declare " } else { "" }, shared.kind.as_str());
            Snippet::from(head)
                .then(code.reindented(module.source.indentation(piece.range.start()), ""))
                .then(module.habits().semicolon)
        }
        None => code,
    }
}

/// Joins the name to the target's `module.exports = { ... }`, or exports it after its code.
fn with_commonjs_export(
    cx: &mut Context<'_>,
    moving: &Move<'_, '_>,
    exported: &[Symbol<'_>],
    code: Snippet,
) -> Result<Snippet, Refusal> {
    let names: Vec<_> = exported.iter().map(|symbol| symbol.name()).collect();
    let (target, name) = (moving.target, names.join(", "));
    let (links, end) = (&target.scopes.links, moving.source.habits().semicolon);
    if let Some(whole) = links.exports_named(WHOLE_MODULE).first() {
        let message = format!(
            "{} exports one thing, and has no place for `{name}`; choose another file",
            target.path()
        );
        return Err(Refusal::new(Code::NotApplicable, message).at(target.place(whole.range)));
    }
    let listed = links
        .exports
        .iter()
        .filter_map(|export| target.node(export.node).as_object_property())
        .map(Spanned::range)
        .max_by_key(|it| it.start());
    Ok(match listed {
        Some(last) => {
            let gap = if target.source.opens_line(last.start()) {
                format!("\n{}", target.source.indentation(last.start()))
            } else {
                " ".to_owned()
            };
            cx.draft.change.insert(&target.source, last.end(), format!(",{gap}{name}"));
            code
        }
        None if links.exports.iter().all(|export| export.is_type_only) => {
            code.then(format!("\n\nmodule.exports = {{ {name} }}{end}"))
        }
        None => names
            .iter()
            .fold(code.then("\n"), |code, name| code.then(format!("\nmodule.exports.{name} = {name}{end}"))),
    })
}

/// Before the first statement that reads it as the file loads, else at the end.
fn insert<'p>(cx: &mut Context<'p>, moving: &Move<'_, 'p>, code: Snippet) {
    let (program, source, target) = (cx.program, moving.source, moving.target);
    let reads_it = |range: &TextRange| {
        let first = target.scopes.occurrences_in(*range).first().filter(|it| it.symbol.is_none());
        let is_export_list = first.is_some_and(|it| {
            let members = target.scopes.members_after(it);
            target.text(it.range) == "module"
                && matches!(members, [only] if target.text(*only) == "exports")
                && Node::new(target, it.node).whole_access().is_some_and(Node::is_target)
        });
        is_export_list
            || program
                .load_reads(target, *range)
                .iter()
                .any(|it| it.symbol.is_some_and(|symbol| moving.moved.symbols.contains(&symbol)))
    };
    let first_reader = target.ast().body.iter().map(|it| layout::statement_range(target, it)).find(reads_it);
    let text = target.source.text();
    match first_reader.map(|it| layout::with_comments(target, it).start()) {
        Some(at) => cx.draft.change.insert(&target.source, at, code.then("\n\n")),
        None if text.is_empty() => {
            cx.draft.change.end_lines_like(&source.source);
            cx.draft.change.insert(&target.source, 0.into(), code.then("\n"));
        }
        None => {
            let gap = if text.ends_with(['\n', '\r']) { "\n" } else { "\n\n" };
            cx.draft.change.insert(&target.source, text.text_len(), Snippet::from(gap).then(code).then("\n"));
        }
    }
}
