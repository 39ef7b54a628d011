//! Which model is asked: by a flag or an editor's setting, else a variable, else the project's file.
//!
//! Invariant: a project's file never chooses where a request or a key goes.

use std::num::{NonZeroU32, NonZeroU64};
use std::time::Duration;

use serde::Deserialize;

use super::dialect::Dialect;
use crate::http::{self, Service};
use crate::report::{Code, Refusal, Remedy};
use crate::workspace::{Snapshot, own_settings};

const DEFAULT_ATTEMPTS: u32 = 3;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);

/// Not `Debug`, since it holds the key.
#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct ModelOptions {
    pub(crate) api_type: Option<Dialect>,
    pub(crate) model: Option<String>,
    pub(crate) base_url: Option<String>,
    pub(crate) api_key: Option<String>,
    pub(crate) max_attempts: Option<NonZeroU32>,
    pub(crate) timeout: Option<NonZeroU64>,
}

pub(crate) struct Model {
    pub(crate) name: String,
    pub(crate) most_attempts: u32,
    pub(super) dialect: Dialect,
    pub(super) service: Service,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Stored {
    model: Option<String>,
    max_attempts: Option<NonZeroU32>,
}

impl ModelOptions {
    /// An empty text counts as unset.
    #[must_use]
    pub(crate) fn over(&self, weaker: &Self) -> Self {
        let text = |own: &Option<String>, other: &Option<String>| {
            own.iter().chain(other).map(|it| it.trim().to_owned()).find(|it| !it.is_empty())
        };
        Self {
            api_type: self.api_type.or(weaker.api_type),
            model: text(&self.model, &weaker.model),
            base_url: text(&self.base_url, &weaker.base_url),
            api_key: text(&self.api_key, &weaker.api_key),
            max_attempts: self.max_attempts.or(weaker.max_attempts),
            timeout: self.timeout.or(weaker.timeout),
        }
    }
}

impl Model {
    pub(crate) fn new(options: &ModelOptions, snapshot: &Snapshot) -> Result<Self, Refusal> {
        let Stored { model, max_attempts } = snapshot.settings(own_settings::<Stored>)?.0;
        let options = options.over(&ModelOptions { model, max_attempts, ..ModelOptions::default() });
        let (dialect, invalid) =
            (options.api_type.unwrap_or_default(), |it| Refusal::new(Code::InvalidCall, it));
        let name = options.model.or(dialect.default_model().map(str::to_owned));
        let name = name.ok_or_else(|| invalid(Remedy::NAME_THE_MODEL.to_string()))?;
        let base = http::base_url(options.base_url.as_deref().unwrap_or(dialect.default_url()))
            .map_err(|fault| invalid(format!("the model's base URL {fault}")))?;
        // A vendor's own variable is for that vendor alone.
        let vendors_key =
            || std::env::var(dialect.key_variable().filter(|_| options.base_url.is_none())?).ok();
        let secret = options.api_key.or_else(vendors_key).filter(|it| !it.is_empty());
        let timeout = options.timeout.map_or(DEFAULT_TIMEOUT, |it| Duration::from_secs(it.get()));
        let service = Service {
            base,
            timeout,
            headers: dialect.headers(secret.as_deref()),
            secret,
            pause: http::pause_if_busy,
        };
        Ok(Self {
            name,
            most_attempts: options.max_attempts.map_or(DEFAULT_ATTEMPTS, NonZeroU32::get),
            dialect,
            service,
        })
    }
}
