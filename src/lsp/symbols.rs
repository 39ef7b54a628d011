//! The requests about the symbol at a position: its name, its references, renaming it.

use lsp_types::{Location, Position, PrepareRenameResponse};

use super::messages::{self, Answer};
use super::view::View;
use crate::engine::Pointer;
use crate::plan::{Action, Plan, RenameSymbol};
use crate::planner::tolerant;
use crate::report::{Code, Grade, Place, Refusal};
use crate::text::{Source, TextSize, word_around};

pub(super) fn prepare_rename(
    view: &View,
    position: Position,
) -> Result<Option<PrepareRenameResponse>, Refusal> {
    let name = unless_blank(name_at(view, position))?;
    Ok(name.map(|Place { source, range }| PrepareRenameResponse::RangeWithPlaceholder {
        range: view.range(&source, range),
        placeholder: source[range].to_owned(),
    }))
}

pub(super) fn rename(view: &View, position: Position, new_name: &str) -> Result<Plan, Refusal> {
    let name = name_at(view, position)?;
    let (line, column) = name.line_and_column();
    let step = RenameSymbol {
        target_file: view.path.to_string(),
        old_name: name.source[name.range].to_owned(),
        new_name: new_name.trim().to_owned(),
        line: Some(line),
        column: Some(column),
        ..RenameSymbol::default()
    };
    Ok(Plan::single(Action::RenameSymbol(step)))
}

/// A location cannot say that it is uncertain, so such sites are named in a warning instead.
pub(super) fn references(
    view: &View,
    position: Position,
    with_definitions: bool,
) -> Result<Answer<Vec<Location>>, Refusal> {
    let at = view.offset(&*view.source()?, position);
    let sites = unless_blank(view.project.engine.references(&view.snapshot, &view.path, Pointer::At(at)))?;
    let (mut value, mut uncertain) = (Vec::new(), Vec::new());
    for (place, grade, defines) in sites.unwrap_or_default() {
        if matches!(grade, Grade::Uncertain(_)) {
            uncertain.push(place.to_string());
        } else if with_definitions || !defines {
            let place = place.in_file();
            value.push(Location::new(view.uri(&place.source.path)?, view.range(&place.source, place.range)));
        }
    }
    let warning = (!uncertain.is_empty())
        .then(|| format!("these may be references too: {}", messages::list(uncertain)));
    Ok(Answer { warnings: warning.into_iter().collect(), ..Answer::plain(value) })
}

fn name_at(view: &View, position: Position) -> Result<Place, Refusal> {
    let source = view.source()?;
    let at = view.offset(&source, position);
    view.project.engine.name_at(&view.snapshot, &view.path, at).map_err(|refusal| {
        let reason = (refusal.code == Code::SymbolNotFound).then(|| why_not_ours(&source, at)).flatten();
        reason.map_or(refusal, |reason| Refusal::new(Code::LibrarySymbol, reason))
    })
}

/// For a position with no symbol of the project. `None` unless a name stands there.
fn why_not_ours(source: &Source, at: TextSize) -> Option<String> {
    let (word, tree) = (word_around(source.text(), at), tolerant::parse(source)?);
    let node = tree.root_node().descendant_for_byte_range(word.start().into(), word.end().into())?;
    let (name, holder) = (&source[word], node.parent()?.kind());
    let is_name = matches!(node.kind(), "identifier" | "property_identifier" | "type_identifier");
    // The tags of HTML are left to a server that renames both of a pair.
    (is_name && !holder.ends_with("_element")).then(|| match holder {
        "dotted_name" => format!("`{name}` is a module or a library's name; a module is renamed with its file"),
        "attribute" | "member_expression" if node.prev_sibling().is_some() => format!(
            "`{name}` belongs to a library, or to a value of unknown type; rename a member of your own from its definition"
        ),
        _ => format!("nothing in this project defines `{name}`, and a library's name cannot be changed"),
    })
}

/// That there is no symbol of ours at a position is an answer, and one that editors put into words.
fn unless_blank<T>(result: Result<T, Refusal>) -> Result<Option<T>, Refusal> {
    match result {
        Err(refusal) if matches!(refusal.code, Code::SymbolNotFound | Code::Unsupported) => Ok(None),
        other => other.map(Some),
    }
}
