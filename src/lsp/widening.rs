//! Extractions for a selection that nearly fits: it lacks a bracket, has a comma too many, or ends inside a statement.

use super::view::View;
use crate::atoms::Offer;
use crate::plan::{Action, ExtractFunction};
use crate::planner::tolerant;
use crate::report::Place;
use crate::text::{Source, TextRange, TextSize, shortened, unused_name};

/// What may be added to the shortest selection.
const LEEWAY: TextSize = TextSize::new(8);

pub(super) fn is_extraction(offer: &Offer) -> bool {
    matches!(
        offer.action,
        Action::ExtractFunction(_)
            | Action::ExtractVariable(_)
            | Action::ExtractComponent(_)
            | Action::ExtractType(_)
    )
}

/// Those of the nearest range that has any. Their titles say what they take.
pub(super) fn extractions(view: &View, selection: &Place) -> Vec<Offer> {
    let source = &selection.source;
    let offers_for = |range| {
        let offers = view.project.engine.offers(&view.snapshot, &view.path, range).unwrap_or_default();
        let titled = |offer: Offer| Offer {
            title: format!("{} from {}", offer.title, describe(source, range)),
            ..offer
        };
        offers.into_iter().filter(is_extraction).map(titled).collect::<Vec<_>>()
    };
    ranges_near(source, selection.range)
        .into_iter()
        .map(offers_for)
        .find(|offers| !offers.is_empty())
        .unwrap_or_default()
}

/// Of the selection as it is, so that its refusal can say what is wrong with that.
pub(super) fn exact_extraction(Place { source, range }: &Place) -> Offer {
    let [(start_line, start_column), (end_line, end_column)] =
        [range.start(), range.end()].map(|at| Place::new(source, TextRange::empty(at)).line_and_column());
    let step = ExtractFunction {
        target_file: source.path.to_string(),
        function_name: unused_name("extracted", source.text()),
        start_line,
        end_line,
        start_column: Some(start_column),
        end_column: Some(end_column),
        duplicates: false,
    };
    Offer { title: "Extract function".to_owned(), action: Action::ExtractFunction(step) }
}

/// From the inside out: the children that the selection touches, and then their parent. None is much longer or shorter.
fn ranges_near(source: &Source, selection: TextRange) -> Vec<TextRange> {
    let Some(tree) = tolerant::parse(source) else { return Vec::new() };
    let innermost =
        tree.root_node().named_descendant_for_byte_range(selection.start().into(), selection.end().into());
    let mut ranges = Vec::new();
    for node in std::iter::successors(innermost, tree_sitter::Node::parent) {
        let children = node.named_children(&mut node.walk()).map(tolerant::range).collect::<Vec<_>>();
        let is_touched =
            |child: &TextRange| child.intersect(selection).is_some_and(|shared| !shared.is_empty());
        ranges.extend(children.into_iter().filter(is_touched).reduce(TextRange::cover));
        ranges.push(tolerant::range(node));
    }
    let is_near = |one: TextSize, other: TextSize| one <= other + other + LEEWAY;
    ranges.retain(|range| is_near(range.len(), selection.len()) && is_near(selection.len(), range.len()));
    ranges.dedup();
    ranges
}

fn describe(source: &Source, range: TextRange) -> String {
    match [range.start(), range.end()].map(|at| source.line_of(at) + 1) {
        [first, last] if first == last => format!("`{}`", shortened(&source[range], 40)),
        [first, last] => format!("lines {first} to {last}"),
    }
}
