//! What lists a function's parameters besides its header: docstring entries and a type comment.

use super::Definition;
use crate::python::Module;
use crate::python::references::documented_parameter;
use crate::python::signature::Signature;
use crate::python::syntax::nodes;
use crate::python::types::Function;
use crate::rewrite::python::list_edits::Edits;
use crate::text::{Ranged, TextRange, TextSize, offset};

pub(super) fn follow<'p>(edits: &mut Edits<'p>, definition: &Definition<'p>) {
    let function = definition.function;
    let class = function.owner().filter(|_| function.name() == "__init__");
    let bodies = [&function.node.body].into_iter().chain(class.map(|it| &it.node.body));
    let is_last = function.variable().and_then(|it| Function::all_of(it).last()) == Some(function);
    // Overloads share the docstring of their class.
    for body in bodies.take(if is_last { 2 } else { 1 }) {
        if let Some(docstring) = nodes::docstring(body).and_then(|it| it.as_single_part_string()) {
            follow_docstring(edits, definition, docstring.content_range());
        }
    }
    follow_type_comment(edits, definition);
}

/// Removes the entries of the parameters that go, and puts the others in their new order.
fn follow_docstring<'p>(edits: &mut Edits<'p>, definition: &Definition<'p>, content: TextRange) {
    let Definition { function, change } = definition;
    let (module, source) = (function.module, &function.module.source);
    let mut entries: Vec<(Option<usize>, TextRange)> = Vec::new();
    for parameter in change.old.written() {
        let rank = change.new.iter().position(|it| it.name == parameter.name);
        let names = documented_parameter(*function, &parameter.name).into_iter();
        for entry in names.filter_map(|name| entry_at(module, name.start(), content)) {
            match entries.last_mut() {
                Some((last_rank, last))
                    if *last_rank == rank && is_blank(module, last.end(), entry.start()) =>
                {
                    *last = last.cover(entry);
                }
                _ => entries.push((rank, entry)),
            }
        }
    }
    let was_in_order = entries.is_sorted_by_key(|(_, entry)| entry.start());
    entries.sort_by_key(|(_, entry)| entry.start());
    // Each run of entries is a section, such as `Args:`.
    for section in entries.chunk_by(|a, b| is_blank(module, a.1.end(), b.1.start())) {
        let mut kept: Vec<_> = section.iter().filter(|(rank, _)| rank.is_some()).collect();
        if was_in_order {
            kept.sort_by_key(|(rank, _)| *rank);
        }
        let whole = section[0].1.cover(section[section.len() - 1].1);
        if kept.is_empty() {
            let start = heading_above(module, whole, content).unwrap_or(whole.start());
            let next = source.trimmed(TextRange::new(whole.end(), content.end()));
            let goes_on = !next.is_empty() && source.line_of(next.start()) == source.line_of(whole.end()) + 1;
            let previous = source.trimmed(TextRange::new(content.start(), start));
            let cut = match goes_on {
                true => TextRange::new(start, next.start()),
                false if previous.is_empty() => TextRange::new(content.start(), whole.end()),
                false => TextRange::new(previous.end(), whole.end()),
            };
            edits.replace(module, cut, "");
        } else if kept.iter().copied().ne(section) {
            let mut text = module.copy(kept[0].1);
            for (gap, (_, entry)) in section.windows(2).zip(&kept[1..]) {
                text.push(
                    module.copy(TextRange::new(gap[0].1.end(), gap[1].1.start())).then(module.copy(entry)),
                );
            }
            edits.replace(module, whole, text);
        }
    }
}

/// The line at `at` with the deeper lines that continue it, if it lies in `content` and holds no doctest.
fn entry_at(module: &Module, at: TextSize, content: TextRange) -> Option<TextRange> {
    let source = &module.source;
    let line = |number| source.line_range(number)?.intersect(content).map(|it| source.trimmed(it));
    let mut entry = line(source.line_of(at)).filter(|_| content.contains(at))?;
    let depth = source.indentation(at).len();
    let following = (source.line_of(at) + 1..).map_while(line).filter(|it| !it.is_empty());
    for next in following.take_while(|it| source.indentation(it.start()).len() > depth) {
        entry = entry.cover(next);
    }
    (!module.text(entry).contains(">>>")).then_some(entry)
}

/// Where `Args:`, or `Parameters` with its underline, starts, if `section` is all that it heads.
fn heading_above(module: &Module, section: TextRange, content: TextRange) -> Option<TextSize> {
    let source = &module.source;
    let above =
        |at: TextSize| source.line_range(source.line_of(at).checked_sub(1)?).map(|it| source.trimmed(it));
    let next = source.trimmed(TextRange::new(section.end(), content.end()));
    let is_next_close = source.line_of(next.start()) == source.line_of(section.end()) + 1;
    let has_more = !next.is_empty()
        && is_next_close
        && source.indentation(next.start()).len() >= source.indentation(section.start()).len();
    let line =
        above(section.start()).filter(|it| !it.is_empty() && content.contains_range(*it) && !has_more)?;
    let heading = if module.text(line).starts_with("---") { above(line.start())? } else { line };
    let title = module.text(heading).trim_end_matches(':');
    let is_title = ["Args", "Arguments", "Parameters", "Params"].iter().any(|it| title.ends_with(it));
    (is_title && title.split(' ').count() <= 2).then(|| heading.start())
}

fn is_blank(module: &Module, start: TextSize, end: TextSize) -> bool {
    start <= end && module.text(TextRange::new(start, end)).trim().is_empty()
}

/// `# type: (int, str) -> None`.
fn follow_type_comment<'p>(edits: &mut Edits<'p>, definition: &Definition<'p>) -> Option<()> {
    let Definition { function: Function { module, node }, change } = definition;
    let header_end = TextRange::new(node.parameters.end(), node.body.first()?.start());
    let (before, comment) = module.text(header_end).split_once("# type: (")?;
    let (list, _) = comment.lines().next()?.rsplit_once(") ->")?;
    let mut depth = 0;
    let is_joint = |it: char| {
        depth += i32::from("[(".contains(it)) - i32::from("])".contains(it));
        it == ',' && depth == 0
    };
    let types: Vec<_> =
        list.split(is_joint).map(str::trim).filter(|it| !it.is_empty() && *it != "...").collect();
    let names = |it: &Signature| it.written().map(|it| it.name.clone()).collect::<Vec<_>>();
    let (old, new) = (names(&change.old), names(&change.new));
    let (receiver, types) =
        types.split_at(types.len().checked_sub(old.len()).filter(|_| old != new && list != "...")?);
    let moved =
        new.iter().map(|name| old.iter().position(|it| it == name).map_or("object", |index| types[index]));
    let start = header_end.start() + offset(before.len() + "# type: (".len());
    let text = receiver.iter().copied().chain(moved).collect::<Vec<_>>().join(", ");
    edits.replace(module, TextRange::at(start, offset(list.len())), text);
    Some(())
}
