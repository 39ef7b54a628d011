//! Draws refusals, unproved sites and warnings as a compiler draws its errors.

use annotate_snippets::{AnnotationKind, Element, Group, Level, Origin, Renderer, Snippet};

use crate::engine::Outcome;
use crate::report::{self, Code, Location, Refusal, Site};
use crate::text::{counted, printable};

/// How many places of a list are shown.
const MOST_SHOWN: usize = 12;
/// And of a group.
const SHOWN_OF_GROUP: usize = 5;

pub(super) fn refusal(refusal: &Refusal) -> String {
    let step = refusal.step.as_ref().map(|id| format!("step `{id}`: ")).unwrap_or_default();
    let title = Level::ERROR.primary_title(format!("{step}{}", refusal.message)).id(refusal.code.to_string());
    // Its sites have been shown in their groups.
    let locations = if refusal.code == Code::UncertainSites { &[] } else { &refusal.locations[..] };
    let places = locations.iter().take(MOST_SHOWN).enumerate().flat_map(|(index, location)| {
        let kind = if index == 0 { AnnotationKind::Primary } else { AnnotationKind::Context };
        // A snippet's own heading would count columns from 1, as no flag and no report does.
        let heading =
            Origin::path(&location.path).line(location.line as usize).char_column(location.column as usize);
        [Element::from(heading), snippet(location, kind, location.label.clone()).into()]
    });
    render(title.elements(places).elements(rest(locations.len()).map(|it| Level::NOTE.message(it))))
}

/// What goes before the refusal of a plan that has uncertain sites.
pub(super) fn questions(outcome: &Outcome) -> Vec<String> {
    let groups =
        report::Group::all(&outcome.uncertain).into_iter().map(|(own, sites)| group(&own, &sites) + "\n");
    observed(outcome).chain(outcome.warnings.iter().map(|text| warning(text))).chain(groups).collect()
}

pub(super) fn group(group: &report::Group, sites: &[&Site]) -> String {
    let bold = anstyle::Style::new().bold();
    let heading = format!(
        "{bold}group:{}{bold:#}  {}",
        group.id,
        printable(&format!("{}: {}", group.heading(), group.reason))
    );
    let more = (sites.len() > SHOWN_OF_GROUP).then(|| format!("  and {} more", sites.len() - SHOWN_OF_GROUP));
    let lines = sites.iter().take(SHOWN_OF_GROUP).map(|site| site_line(site));
    [heading].into_iter().chain(lines).chain(more).collect::<Vec<_>>().join("\n")
}

pub(super) fn site_line(site: &Site) -> String {
    printable(&format!("  {}: {}", site.site, site.text))
}

fn observed(outcome: &Outcome) -> impl Iterator<Item = String> {
    let (left, included): (Vec<_>, Vec<_>) =
        outcome.observed.iter().cloned().partition(|site| site.decision == Some(report::Decision::Left));
    let notes = [
        sites(&included, "observed in the tests to reach only this symbol, and included without proof"),
        sites(&left, "observed in the tests to reach only others, and left without proof"),
    ];
    notes.into_iter().flatten()
}

/// What to look over in a plan that applies.
pub(super) fn notes(outcome: &Outcome) -> Vec<String> {
    let sites = [
        sites(&outcome.inferred, "edited by inference, without proof"),
        sites(&outcome.unobserved().cloned().collect::<Vec<_>>(), "uncertain, and decided as you said"),
    ];
    let outside = outcome.outside.iter().map(|change| {
        let text = format!("the {} `{}` becomes `{}`", change.kind, change.old, change.new);
        render(Group::with_title(Level::NOTE.primary_title(printable(&text))))
    });
    observed(outcome)
        .chain(sites.into_iter().flatten())
        .chain(outside)
        .chain(outcome.warnings.iter().map(|it| warning(it)))
        .collect()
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
        .line_start(location.line as usize)
        .annotation(kind.span((start - line_start).into()..(end - line_start).into()).label(label))
}

/// In colour, which the stream drops where it is not wanted.
fn render(group: Group<'_>) -> String {
    Renderer::styled().render(&[group])
}
