//! Lets the settings and scripts that name the module, by its dotted name or by its path, follow it.

use super::layout::Layout;
use crate::atoms::move_file::computed_paths;
use crate::atoms::move_file::mentions::{Mention, PathFinder};
use crate::atoms::python::Context;
use crate::python::Module;
use crate::python::imports::{Address, strings};
use crate::python::modules::{Certainty, EntryPoint, Meaning, ModuleRef};
use crate::report::{Grade, Place, Refusal};
use crate::text::{TextRange, word_ranges};
use crate::workspace::FileKind;

/// Answers whether any of them names it.
pub(super) fn follow(cx: &mut Context<'_>, layout: &Layout<'_>) -> Result<bool, Refusal> {
    let program = layout.before;
    let entry_points =
        if layout.old == layout.new { Vec::new() } else { program.entry_points(layout.old.file_name()) };
    let (unlikely, likely): (Vec<_>, Vec<_>) =
        entry_points.iter().partition(|it| it.certainty == Certainty::Unlikely);
    let mut mentions: Vec<_> = likely.into_iter().filter_map(|it| by_name(layout, it)).collect();

    let search = PathFinder::new(&program.snapshot, &layout.relocation, &layout.files);
    let mut by_path = search.in_tool_files(&program.gaps);
    by_path.retain(|it| !mentions.iter().any(|named| named.overlaps(&it.place)));
    // The instruction explains an edit only where the file spells the name of what moves.
    let is_explained =
        |it: &Mention| word_ranges(it.place.source.text(), layout.old.file_name()).next().is_some();
    mentions.extend(by_path.into_iter().map(|it| if is_explained(&it) { it } else { it.unedited() }));
    for path in search.candidates(FileKind::Python) {
        let Ok(source) = program.snapshot.read(&path) else { continue };
        mentions.extend(
            search.in_file(&source, |range| program.module(&path).is_ok_and(|it| is_in_value(it, range))),
        );
    }
    let readers = computed_paths::readers(
        &program.snapshot,
        &layout.relocation,
        FileKind::Python,
        &super::computed_paths::SIGNS,
    );
    let paths =
        program.modules(&readers)?.into_iter().flat_map(|module| super::computed_paths::of(program, module));
    computed_paths::add_lost(paths, &layout.relocation, &layout.files, &mut mentions);

    let mut unfollowed: Vec<_> =
        unlikely.into_iter().filter_map(|it| Some(by_name(layout, it)?.place)).collect();
    unfollowed.retain(|place| !mentions.iter().any(|it| it.overlaps(place)));
    unfollowed.extend(in_prose(layout));
    unfollowed.dedup_by(|a, b| a.source.path == b.source.path);
    for place in unfollowed {
        cx.warn(format!("{place} mentions `{}`, and is not updated", &place.source[place.range]));
    }
    let is_named = !mentions.is_empty();
    mentions.into_iter().for_each(|mention| mention.follow(cx));
    Ok(is_named)
}

fn by_name(layout: &Layout<'_>, entry_point: &EntryPoint) -> Option<Mention> {
    let program = layout.before;
    let may_be_it = |module: &ModuleRef| match module {
        ModuleRef::OneOf(candidates) => candidates.iter().any(|it| layout.is_subject(it)),
        _ => layout.is_subject(module),
    };
    let Some(index) = entry_point.modules.iter().position(may_be_it) else {
        return lookalike(layout, entry_point);
    };
    let depth = entry_point.modules.len();
    let member = entry_point
        .name(depth)
        .map(|name| program.follow(program.module_attribute(&entry_point.modules[depth - 1], name)));
    // `config.json` is a file, even if `config` imports `json`, and `app:latest` is an image.
    let is_member = |meaning: &Meaning<'_>| {
        matches!(meaning, Meaning::Variable(_))
            || entry_point.certainty == Certainty::Sure && *meaning != Meaning::Unbound
    };
    if depth == 1 && member.as_ref().is_some_and(|it| !is_member(it)) {
        return None;
    }
    let place = entry_point.place(index + 1);
    let old = &place.source[place.range];
    let is_resolved = layout.is_subject(&entry_point.modules[index]);
    let new = is_resolved.then(|| layout.address(&place.source.path, &Address::parse(old)).ok()).flatten();
    let grade = match &new {
        Some(new) if new.dotted == old => return None,
        Some(new) if entry_point.certainty == Certainty::Sure && new.level == 0 => {
            Grade::Inferred("a tool loads the module by this name".to_owned())
        }
        _ => Grade::Uncertain("a tool may load the module by this name".to_owned()),
    };
    let new = new.filter(|it| it.level == 0).map(|it| it.dotted).or_else(|| renamed(layout, old));
    Some(Mention { place, new, grade })
}

/// A name that does not lead to the module from here, and may from where the tool runs.
fn lookalike(layout: &Layout<'_>, entry_point: &EntryPoint) -> Option<Mention> {
    let program = layout.before;
    let index =
        (0..entry_point.names.len()).find(|&it| entry_point.name(it) == Some(layout.old.file_name()))?;
    let place = entry_point.place(index + 1);
    let old = &place.source[place.range];
    let is_in_reach =
        layout.old.below(&entry_point.source.path.parent()?).is_some() || entry_point.modules.is_empty();
    let ends_alike = format!("/{}", layout.old).ends_with(&format!("/{}", old.replace('.', "/")));
    let has_member = entry_point.name(index + 1).is_some_and(|name| {
        let file =
            if layout.is_folder() { layout.old.join("__init__.py") } else { layout.relocation.from.clone() };
        matches!(
            program.module_attribute(&ModuleRef::File(file), name),
            Meaning::Variable(_) | Meaning::Module(ModuleRef::File(_))
        )
    });
    let is_found = entry_point.modules.len() > index;
    let is_alike = if is_found {
        ends_alike && (has_member || index > 0)
    } else {
        has_member || ends_alike && index > 0
    };
    let grade = Grade::Uncertain(format!("from where the tool runs, this may be {}", layout.relocation.from));
    let is_imported = entry_point.imported_from().is_some_and(|package| {
        program
            .submodule(&program.find_module(&entry_point.source.path, 0, package), old)
            .is_some_and(|it| layout.is_subject(&it))
    });
    (is_in_reach && is_alike || is_imported).then(|| Mention {
        new: renamed(layout, old),
        place: place.clone(),
        grade,
    })
}

/// `dotted` with the new last name, if only that changes.
fn renamed(layout: &Layout<'_>, dotted: &str) -> Option<String> {
    let package = dotted.strip_suffix(layout.old.file_name()).filter(|_| layout.keeps_package())?;
    Some(format!("{package}{}", layout.new.file_name()))
}

/// Whether the text is in a string that the program uses, which a docstring is not.
fn is_in_value(module: &Module, range: TextRange) -> bool {
    let is_statement = |node: &ruff_python_ast::AnyNodeRef<'_>| {
        node.stmt_expr().is_some_and(|it| it.value.is_literal_expr())
    };
    let path = module.tree().path_to(range);
    path.iter().any(|it| it.is_expr_string_literal() || it.is_expr_f_string())
        && module.scopes.occurrences_in(range).is_empty()
        && !path.iter().any(is_statement)
}

/// The dotted name in a template, and `>>> from package import module`, which does not spell the whole name.
fn in_prose(layout: &Layout<'_>) -> Vec<Place> {
    let Some(name) = layout.old_name() else { return Vec::new() };
    let Some((package, last)) = name.rsplit_once('.') else { return Vec::new() };
    let mut found = Vec::new();
    for source in layout.before.sources_mentioning(FileKind::Template, last) {
        found.extend(word_ranges(source.text(), &name).map(|it| Place::new(&source, it)));
    }
    for source in layout.before.sources_mentioning(FileKind::Python, last) {
        let imports_it = |hit: &TextRange| {
            let line = source.line_text(hit.start());
            strings::is_example(line) && line.contains(&format!("from {package} import "))
        };
        found.extend(word_ranges(source.text(), last).filter(imports_it).map(|it| Place::new(&source, it)));
    }
    found
}
