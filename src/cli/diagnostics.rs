//! Draws refusals, unproved sites and warnings as a compiler draws its errors.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::engine::Outcome;
use crate::report::{Code, Location, Refusal, Site};
use crate::text::{counted, printable};

/// How many places of a list are shown.
const MOST_SHOWN: usize = 12;

pub(super) fn refusal(refusal: &Refusal) -> String {
    let step = refusal.step.as_ref().map(|id| format!("step `{id}`: ")).unwrap_or_default();
    let title = Level::ERROR.primary_title(format!("{step}{}", refusal.message)).id(refusal.code.to_string());
    let are_sites = refusal.code == Code::UncertainSites;
    let snippets = refusal.locations.iter().take(MOST_SHOWN).enumerate().map(|(index, location)| {
        let kind = if index == 0 || are_sites { AnnotationKind::Primary } else { AnnotationKind::Context };
        // The heading counts columns from 1, as editors do. A site is decided by its name in the report.
        let site = if are_sites { format!(" (site {})", location.place) } else { String::new() };
        snippet(location, kind, format!("{}{site}", location.label))
    });
    render(title.elements(snippets).elements(rest(refusal.locations.len()).map(|it| Level::NOTE.message(it))))
}

/// What to look over in a plan that applies.
pub(super) fn notes(outcome: &Outcome) -> Vec<String> {
    let sites = [
        sites(&outcome.inferred, "edited by inference, without proof"),
        sites(&outcome.uncertain, "uncertain, and decided as you said"),
    ];
    let outside = outcome.outside.iter().map(|change| {
        let text = format!("the {} `{}` becomes `{}`", change.kind, change.old, change.new);
        render(Group::with_title(Level::NOTE.primary_title(printable(&text))))
    });
    sites.into_iter().flatten().chain(outside).chain(outcome.warnings.iter().map(|it| warning(it))).collect()
}

pub(super) fn warning(text: &str) -> String {
    render(Group::with_title(Level::WARNING.primary_title(text)))
}

fn sites(sites: &[Site], state: &str) -> Option<String> {
    let title = Level::NOTE.primary_title(format!("{} {state}", counted(sites.len(), "site")));
    let shown = sites.iter().take(MOST_SHOWN).map(|it| format!("{}: {} ({})", it.site, it.text, it.reason));
    let lines: String = shown.chain(rest(sites.len())).map(|it| format!("\n  {}", printable(&it))).collect();
    (!sites.is_empty()).then(|| render(Group::with_title(title)) + &lines)
}

fn rest(count: usize) -> Option<String> {
    (count > MOST_SHOWN).then(|| format!("and {} more; --json lists them all", count - MOST_SHOWN))
}

/// The first line of a location.
fn snippet(
    location: &Location,
    kind: AnnotationKind,
    label: String,
) -> Snippet<'_, annotate_snippets::Annotation<'_>> {
    let (source, range) = (&location.place.source, location.place.range);
    let line_start = source.line_start(range.start());
    let [start, end] = [range.start(), range.end().min(source.line_end(range.start()))];
    Snippet::source(source.line_text(start))
        .path(&location.path)
        .line_start(location.line as usize)
        .annotation(kind.span((start - line_start).into()..(end - line_start).into()).label(label))
}

/// In colour, which the stream drops where it is not wanted.
fn render(group: Group<'_>) -> String {
    Renderer::styled().render(&[group])
}
