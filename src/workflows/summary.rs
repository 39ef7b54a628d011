//! A verification for a person to read: in a terminal, or in a pull request.

use crate::report::{GateStatus, MissingTest, Recommendation, Review, Verification};
use crate::text::{counted, printable};

/// How many items of a section are shown.
const MOST_SHOWN: usize = 20;
/// Of the diff and the failure of the step that is to blame.
const MOST_LINES: usize = 30;

pub(crate) struct Summary {
    verdict: String,
    reason: String,
    sections: Vec<(&'static str, Vec<Item>)>,
}

/// Our own words, and then any that the project or its tools may have chosen.
type Item = (String, String);

impl Summary {
    pub(crate) fn unverified(review: &Review) -> Self {
        let (sites, symbols) = (review.sites, &review.symbols);
        let kinds = [
            (sites.definition, "definition"),
            (sites.import, "import"),
            (sites.r#use, "use"),
            (sites.r#type, "type"),
            (sites.test, "test"),
        ];
        let kinds: Vec<_> = kinds
            .iter()
            .filter(|it| it.0 > 0)
            .map(|(count, kind)| counted(*count, &format!("{kind} site")))
            .collect();
        let fates = [
            ("added", &symbols.added),
            ("removed", &symbols.removed),
            ("renamed", &symbols.renamed),
            ("moved", &symbols.moved),
        ];
        let sections = vec![
            ("Goal", items("", &review.goal)),
            ("Files", items("", &review.files)),
            ("Sites", kinds.first().map(|_| (kinds.join(", "), String::new())).into_iter().collect()),
            ("Symbols", fates.iter().flat_map(|(fate, all)| items(fate, *all)).collect()),
            ("Not searched", items("", &review.not_searched)),
            ("Mind", items("", &review.warnings)),
        ];
        Self { verdict: "Not verified".to_owned(), reason: "the gates were not run".to_owned(), sections }
    }

    pub(crate) fn of(verification: &Verification) -> Self {
        let Verification { gates, layers, culprit, tests, differences, not_compared, missing_tests, .. } =
            verification;
        let counts = tests.iter().map(|it| {
            (
                format!("{} ran, and {} before the change", counted(it.run, "test"), it.run_before),
                String::new(),
            )
        });
        let blame =
            culprit.iter().flat_map(|it| [("step", &it.step), ("failure", &it.failure), ("diff", &it.diff)]);
        let advice = match verification.recommendation {
            Recommendation::Commit => "commit",
            Recommendation::Review => "review",
            Recommendation::Abort => "abort",
        };
        let mut sections = Self::unverified(&verification.review).sections;
        sections.extend([
            (
                "Gates",
                gates.iter().map(|it| (word(it.status), format!("{}: {}", it.name, it.detail))).collect(),
            ),
            ("Tests", counts.collect()),
            (
                "Layers",
                layers
                    .iter()
                    .map(|it| {
                        (word(it.status), format!("{}: {}", it.steps.join(", "), first_line(&it.detail)))
                    })
                    .collect(),
            ),
            ("First regression", blame.map(|(label, text)| (label.to_owned(), first_lines(text))).collect()),
            (
                "Behaviour differences",
                items(
                    "",
                    differences.iter().map(|it| {
                        format!("{}: {}\nbefore: {}\nafter:  {}", it.path, it.input, it.before, it.after)
                    }),
                ),
            ),
            (
                "Not compared",
                items(
                    "",
                    not_compared.iter().map(|it| format!("{}: {}: {}", it.path, it.function, it.reason)),
                ),
            ),
            ("Missing tests", items("", missing_tests.chunk_by(|a, b| a.hint == b.hint).map(missing))),
            ("Warnings", items("", &verification.warnings)),
            ("Recommendation", vec![(advice.to_owned(), String::new())]),
        ]);
        Self { verdict: verification.verdict.to_string(), reason: verification.reason.clone(), sections }
    }

    /// The verdict comes last, where a terminal leaves it in sight.
    pub(crate) fn text(&self) -> String {
        let item = |(label, text): &Item| {
            let lines: Vec<_> = text.lines().map(printable).collect();
            format!("  {}\n", format!("{label} {}", lines.join("\n      ")).trim())
        };
        let sections = self
            .shown()
            .map(|(title, items)| format!("{title}\n{}", items.iter().map(item).collect::<String>()));
        format!("{}\n{}: {}", sections.collect::<String>(), self.verdict, printable(&self.reason))
    }

    pub(crate) fn markdown(&self) -> String {
        let item = |(label, text): &Item| format!("- {}\n", format!("{label} {}", as_code(text)).trim());
        let sections = self
            .shown()
            .map(|(title, items)| format!("\n### {title}\n\n{}", items.iter().map(item).collect::<String>()));
        format!("## {}\n\n{}\n{}", self.verdict, as_code(&self.reason), sections.collect::<String>())
    }

    fn shown(&self) -> impl Iterator<Item = (&'static str, Vec<Item>)> {
        self.sections.iter().filter(|it| !it.1.is_empty()).map(|(title, items)| {
            let rest = (items.len() > MOST_SHOWN)
                .then(|| (format!("and {} more", items.len() - MOST_SHOWN), String::new()));
            (*title, items.iter().take(MOST_SHOWN).cloned().chain(rest).collect())
        })
    }
}

fn items(label: &str, texts: impl IntoIterator<Item = impl ToString>) -> Vec<Item> {
    texts.into_iter().map(|it| (label.to_owned(), it.to_string())).collect()
}

/// Statements with one hint, such as that coverage cannot be measured.
fn missing(alike: &[MissingTest]) -> String {
    let others = if alike.len() > 1 { format!(" and {} more", alike.len() - 1) } else { String::new() };
    alike.iter().take(1).map(|it| format!("{}:{}{others}: {}", it.path, it.line, it.hint)).collect()
}

fn word(status: GateStatus) -> String {
    format!("{status:?}").to_lowercase()
}

fn first_lines(text: &str) -> String {
    let rest = text.lines().count().saturating_sub(MOST_LINES);
    let more = (rest > 0).then(|| format!("and {} more", counted(rest, "line")));
    text.lines().take(MOST_LINES).chain(more.as_deref()).collect::<Vec<_>>().join("\n")
}

fn first_line(text: &str) -> &str {
    text.lines().next().unwrap_or_default()
}

/// Only in code does no text become markup, a link or a mention. Further lines go into a block in the list item.
pub(super) fn as_code(text: &str) -> String {
    let longest = text.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let (ticks, fence) = ("`".repeat(longest + 1), "`".repeat(longest.max(2) + 1));
    let mut lines = text.lines().map(printable);
    let first =
        lines.next().map(|it| if longest > 0 { format!("{ticks} {it} {ticks}") } else { format!("`{it}`") });
    let rest: String = lines.map(|it| format!("  {it}\n")).collect();
    first.unwrap_or_default() + &if rest.is_empty() { rest } else { format!("\n  {fence}\n{rest}  {fence}") }
}
