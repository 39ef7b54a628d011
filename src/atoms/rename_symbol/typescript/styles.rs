//! Renames a class of a CSS module: in its sheet, in the sheets that compose it, and in each file that imports it.

use oxc_ast::AstKind;

use crate::atoms::typescript::Context;
use crate::report::{Code, Place, Refusal};
use crate::text::{FilePath, TextRange, word_ranges};
use crate::typescript::frameworks::styles;
use crate::typescript::references::members::object_of;
use crate::typescript::scopes::{Imported, RequestKind};
use crate::typescript::syntax::{Node, Spanned, names};
use crate::typescript::{Module, Program};

/// The sheet, if the name at `name` is one of its classes.
pub(super) fn sheet_at<'p>(program: &'p Program, module: &'p Module, name: TextRange) -> Option<FilePath> {
    let word = Node::around(module, name);
    styles::sheet_of(program, object_of(word).or_else(|| object_of(word.parent()))?)
}

pub(super) fn rename(
    cx: &mut Context<'_>,
    path: &FilePath,
    old_name: &str,
    new_name: &str,
) -> Result<(), Refusal> {
    let (program, sheet) = (cx.program, cx.program.snapshot.read(path)?);
    let own = |name| styles::mentions(&sheet, name).into_iter().filter(|mention| mention.from.is_none());
    if !names::is_identifier(new_name) || new_name.contains('$') {
        return Err(Refusal::new(
            Code::InvalidName,
            format!("`{new_name}` cannot be both a class and a member; choose another name"),
        ));
    } else if let Some(taken) = own(new_name).next() {
        let message = format!("{path} has a class `{new_name}` already; choose another name");
        return Err(Refusal::new(Code::NameCollision, message).at(Place::new(&sheet, taken.range)));
    } else if own(old_name).next().is_none() {
        return Err(Refusal::new(
            Code::SymbolNotFound,
            format!("{path} does not spell out a class `{old_name}`"),
        ));
    }
    own(old_name).for_each(|mention| cx.draft.change.replace(&sheet, mention.range, new_name));
    if let Some(part) = styles::unreadable_part(&sheet) {
        cx.ask(Place::new(&sheet, part), "this may make other names of the class, or make it global");
    }
    for file in
        program.snapshot.files_below(&FilePath::default()).iter().filter(|file| styles::is_module(file))
    {
        let other = program.snapshot.read(file)?;
        let leads_there =
            |from: &String| program.locate(file, from).is_some_and(|located| located.path == *path);
        let composed = styles::mentions(&other, old_name)
            .into_iter()
            .filter(|mention| mention.from.as_ref().is_some_and(leads_there));
        composed.for_each(|mention| cx.draft.change.replace(&other, mention.range, new_name));
    }
    if let Ok(declarations) = program.snapshot.read(&FilePath::new(&format!("{path}.d.ts"))) {
        word_ranges(declarations.text(), old_name)
            .for_each(|word| cx.draft.change.replace(&declarations, word, new_name));
    }
    for requester in program.requesters(std::slice::from_ref(path))? {
        let (module, links) = (requester.module, &requester.module.scopes.links);
        if requester.request.kind != RequestKind::Import {
            cx.ask(
                module.place(requester.request.range),
                "the classes are handed on from here, and may be read by name",
            );
        }
        for import in links
            .imports
            .iter()
            .filter(|import| links.requests[import.request].range == requester.request.range)
        {
            match &import.imported {
                Imported::Name(name, Some(word)) if **name == *old_name && import.keeps_name() => {
                    cx.draft.change.insert(&module.source, word.start(), format!("{new_name} as "));
                }
                Imported::Name(name, Some(word)) if **name == *old_name => {
                    cx.draft.change.replace(&module.source, *word, new_name)
                }
                Imported::Name(name, _) if &**name != "default" => {}
                _ => module
                    .symbol(import.symbol)
                    .uses()
                    .for_each(|classes| follow(cx, classes.wrapped(), old_name, new_name)),
            }
        }
    }
    Ok(())
}

/// `classes` is the object that has them all.
fn follow(cx: &mut Context<'_>, classes: Node<'_>, old_name: &str, new_name: &str) {
    let (source, holder) = (&classes.module.source, classes.parent());
    let pattern = holder
        .binder()
        .map(|binder| binder.pattern)
        .filter(|pattern| pattern.kind().as_object_pattern().is_some());
    let keys = match classes.accessed() {
        Some(access) => vec![if matches!(holder.kind(), AstKind::ComputedMemberExpression(_)) {
            access.key.bare()
        } else {
            holder
        }],
        None => pattern.map_or_else(|| vec![classes], |pattern| pattern.children().collect()),
    };
    for key in keys {
        match key.member_name() {
            Some((name, _)) if name != old_name => {}
            Some((_, word))
                if key.kind().as_binding_property().is_some_and(|property| property.shorthand) =>
            {
                cx.draft.change.insert(source, word.start(), format!("{new_name}: "));
            }
            Some((_, word)) => cx.draft.change.replace(source, word, new_name),
            None => drop(cx.ask(
                classes.module.place(key.range()),
                "this may read the class by a name that is computed",
            )),
        }
    }
}
