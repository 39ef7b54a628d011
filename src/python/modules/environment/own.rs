//! resect's own settings: `resect.toml`, or else `[tool.resect]` in `pyproject.toml`.

use std::num::NonZeroU16;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::report::{Code, Place, Refusal};
use crate::text::{FilePath, Source, TextRange, offset};
use crate::workspace::SettingsReader;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct OwnSettings {
    pub(super) roots: Vec<String>,
    #[serde(alias = "line_length")]
    pub(super) line_length: Option<NonZeroU16>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PyProject {
    tool: Tools,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tools {
    resect: OwnSettings,
}

impl OwnSettings {
    pub(super) fn read(reader: &SettingsReader) -> Result<Self, Refusal> {
        let is_ours =
            |line: &str| line.trim_start().trim_start_matches('[').trim_start().starts_with("tool.resect");
        let (file, settings) = match (reader.text("resect.toml"), reader.text("pyproject.toml")) {
            (Some(text), _) => ("resect.toml", parse("resect.toml", &text)?),
            (None, Some(text)) if text.contains("resect") => {
                match parse::<PyProject>("pyproject.toml", &text) {
                    Ok(project) => ("pyproject.toml", project.tool.resect),
                    Err(fault) if text.lines().any(is_ours) => return Err(fault),
                    Err(_) => return Ok(Self::default()),
                }
            }
            _ => return Ok(Self::default()),
        };
        let is_inside = |root: &&String| reader.folder(root).is_some_and(|it| it.starts_with(reader.root()));
        match settings.roots.iter().find(|root| !is_inside(root)) {
            Some(root) => {
                Err(faulty(file, &format!("`roots` names `{root}`, which is no folder of the project")))
            }
            None => Ok(settings),
        }
    }
}

fn parse<T: DeserializeOwned>(file: &str, text: &str) -> Result<T, Refusal> {
    toml::from_str(text).map_err(|error| {
        let refusal = faulty(file, error.message());
        let Some(span) = error.span().filter(|span| text.get(span.clone()).is_some()) else { return refusal };
        let source = Arc::new(Source::new(FilePath::new(file), text.to_owned()));
        refusal.at(Place::new(&source, TextRange::new(offset(span.start), offset(span.end))))
    })
}

fn faulty(file: &str, fault: &str) -> Refusal {
    Refusal::new(Code::InvalidCall, format!("resect's settings in {file} are not valid: {fault}"))
}
