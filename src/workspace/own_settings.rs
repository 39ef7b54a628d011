//! resect's own settings: `resect.toml`, or else `[tool.resect]` in `pyproject.toml`.

use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::SettingsReader;
use crate::report::{Code, Place, Refusal};
use crate::text::{FilePath, Source, TextRange, offset};

#[derive(Default, Deserialize)]
#[serde(default)]
struct PyProject<T: Default> {
    tool: Tools<T>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tools<T: Default> {
    resect: T,
}

/// The keys that `T` has, and the file that they are from.
pub(crate) fn own_settings<T: Default + DeserializeOwned>(
    reader: &SettingsReader,
) -> Result<(T, &'static str), Refusal> {
    let is_ours =
        |line: &str| line.trim_start().trim_start_matches('[').trim_start().starts_with("tool.resect");
    match (reader.text("resect.toml"), reader.text("pyproject.toml")) {
        (Some(text), _) => Ok((parse("resect.toml", &text)?, "resect.toml")),
        (None, Some(text)) if text.contains("resect") => match parse::<PyProject<T>>("pyproject.toml", &text)
        {
            Ok(project) => Ok((project.tool.resect, "pyproject.toml")),
            Err(fault) if text.lines().any(is_ours) => Err(fault),
            Err(_) => Ok(Default::default()),
        },
        _ => Ok(Default::default()),
    }
}

pub(crate) fn faulty_settings(file: &str, fault: &str) -> Refusal {
    Refusal::new(Code::InvalidCall, format!("resect's settings in {file} are not valid: {fault}"))
}

fn parse<T: DeserializeOwned>(file: &str, text: &str) -> Result<T, Refusal> {
    toml::from_str(text).map_err(|error| {
        let refusal = faulty_settings(file, error.message());
        let Some(span) = error.span().filter(|span| text.get(span.clone()).is_some()) else { return refusal };
        let source = Arc::new(Source::new(FilePath::new(file), text.to_owned()));
        refusal.at(Place::new(&source, TextRange::new(offset(span.start), offset(span.end))))
    })
}
