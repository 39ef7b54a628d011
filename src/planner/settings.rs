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
        let variable = |name| {
            std::env::var(name).ok().map(|it: String| it.trim().to_owned()).filter(|it| !it.is_empty())
        };
        let [vendors_key, vendors_url] = dialect.variables().map(|it| it.map(variable)).unwrap_or_default();
        let vendors_url = vendors_url.as_deref().unwrap_or(dialect.default_url());
        let url = options.base_url.as_deref().unwrap_or(vendors_url);
        let base = http::base_url(url).map_err(|fault| invalid(format!("the model's base URL {fault}")))?;
        // A vendor's own key is for the address that goes with it, which may be a gateway.
        let secret = options
            .api_key
            .clone()
            .or(vendors_key.filter(|_| url.trim_end_matches('/') == vendors_url.trim_end_matches('/')));
        if secret.is_some() && base.scheme() == "http" && !http::is_loopback(&base) {
            return Err(invalid(
                "the model's key would go over plain http to another machine; use https, or a tunnel"
                    .to_owned(),
            ));
        }
        let timeout = options.timeout.map_or(DEFAULT_TIMEOUT, |it| Duration::from_secs(it.get()));
        let service = Service {
            base,
            timeout,
            headers: dialect.headers(secret.as_deref()),
            secret,
            pause: http::pause_if_busy,
            may_repeat_posts: true,
        };
        Ok(Self {
            name,
            most_attempts: options.max_attempts.map_or(DEFAULT_ATTEMPTS, NonZeroU32::get),
            dialect,
            service,
        })
    }
}
