//! Long lists and diffs, a page at a time.

use std::num::NonZeroUsize;

use serde_json::{Value, json};

use super::arguments::{Part, ShowResult};
use super::kept::Kept;
use super::results::{self, Answer};
use crate::report::{Code, Refusal, Site, Status};

/// About 2,000 tokens.
const PAGE_BYTES: usize = 7000;

pub(super) type Page = Option<NonZeroUsize>;

/// The result that has one page of `items` as its field `name`, and says how many there are in all.
pub(super) fn list(name: &str, items: Vec<Value>, page: Page) -> Answer {
    let count = items.len();
    let mut result = paged(name, items, page, Value::from)?;
    result["count"] = json!(count);
    Ok(result)
}

/// The same for the lines of a text, each with its end.
pub(super) fn text(name: &str, lines: impl IntoIterator<Item = String>, page: Page) -> Answer {
    let joined = |lines: Vec<Value>| lines.iter().filter_map(Value::as_str).collect::<String>().into();
    paged(name, lines.into_iter().map(Value::from).collect(), page, joined)
}

pub(super) fn of_result(kept: &Kept, ShowResult { part, file, group, page, .. }: ShowResult) -> Answer {
    let report = &kept.report;
    let is_in_file = |path: &str| {
        file.as_deref()
            .map(|file| file.trim_end_matches('/'))
            .is_none_or(|file| format!("/{path}/").contains(&format!("/{file}/")))
    };
    let group = group.as_deref().map(|id| id.trim_start_matches("group:"));
    let sites = |name, sites: &[Site]| {
        let is_in_group =
            |site: &&Site| group.is_none_or(|id| site.group.as_ref().is_some_and(|own| own.id == id));
        let wanted = sites.iter().filter(is_in_group).filter(|site| is_in_file(&site.place.source.path));
        list(name, wanted.map(results::site).collect(), page)
    };
    match part.unwrap_or(if group.is_some() { Part::Uncertain } else { Part::Diff }) {
        Part::Diff => {
            let files = report.changes.iter().zip(&kept.diffs).filter(|(change, _)| is_in_file(&change.path));
            let lines: Vec<_> =
                files.flat_map(|(_, diff)| diff.text.split_inclusive('\n')).map(str::to_owned).collect();
            match &file {
                Some(file) if lines.is_empty() => {
                    Err(Refusal::new(Code::FileNotFound, format!("the plan does not change {file}")))
                }
                _ => text("diff", lines, page),
            }
        }
        Part::Uncertain => sites("uncertain", &report.uncertain),
        Part::Inferred => sites("inferred", &report.inferred),
        Part::Observed => sites("observed", &report.observed),
        Part::Rest => {
            let mut rest = json!(report);
            if let Some(fields) = rest.as_object_mut() {
                fields.retain(|name, _| {
                    !matches!(name.as_str(), "changes" | "diff" | "uncertain" | "inferred" | "observed")
                });
            }
            text("rest", format!("{rest:#}").lines().map(|line| format!("{}\n", line.trim_start())), page)
        }
    }
}

fn paged(name: &str, items: Vec<Value>, page: Page, joined: impl FnOnce(Vec<Value>) -> Value) -> Answer {
    let (wanted, mut own) = (page.map_or(1, NonZeroUsize::get), Vec::new());
    let (mut pages, mut used) = (1, 0);
    for item in items {
        let size = item.to_string().len();
        if used > 0 && used + size > PAGE_BYTES {
            (pages, used) = (pages + 1, 0);
        }
        used += size;
        own.extend((pages == wanted).then_some(item));
    }
    if wanted > pages {
        return Err(Refusal::new(Code::InvalidCall, format!("the last page is {pages}")));
    }
    let mut result = json!({"status": Status::Applied, "written": false, name: joined(own)});
    if pages > 1 {
        (result["page"], result["pages"], result["truncated"]) = (json!(wanted), json!(pages), json!([name]));
    }
    Ok(result)
}
