//! Those of resect's own settings that are about Python.

use std::num::NonZeroU16;

use serde::Deserialize;

use crate::report::Refusal;
use crate::workspace::{SettingsReader, faulty_settings, own_settings};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct OwnSettings {
    pub(super) roots: Vec<String>,
    #[serde(alias = "line_length")]
    pub(super) line_length: Option<NonZeroU16>,
}

impl OwnSettings {
    pub(super) fn read(reader: &SettingsReader) -> Result<Self, Refusal> {
        let (settings, file) = own_settings::<Self>(reader)?;
        let is_inside = |root: &&String| reader.folder(root).is_some_and(|it| it.starts_with(reader.root()));
        match settings.roots.iter().find(|root| !is_inside(root)) {
            Some(root) => Err(faulty_settings(
                file,
                &format!("`roots` names `{root}`, which is no folder of the project"),
            )),
            None => Ok(settings),
        }
    }
}
