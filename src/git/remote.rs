//! Another repository, reached by the `git` program, which knows the user's keys, proxies and credentials.
//!
//! Invariant: a token is in the environment of that program alone, and not in its arguments or in any file.

use std::ffi::OsStr;
use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use git2::Oid;

use super::Checkout;
use super::program::{git_in, output};
use crate::report::{Code, Refusal};

const HEADER_VARIABLE: &str = "RESECT_GIT_HEADER";

pub(crate) struct Remote {
    /// Its name in the repository's settings, or its URL.
    pub(crate) name: String,
    pub(crate) url: String,
    token: Option<String>,
}

impl Remote {
    /// The one that `branch` follows, or else `origin`.
    pub(crate) fn of_branch(checkout: &Checkout, branch: &str) -> Result<Self, Refusal> {
        let followed = checkout.repository.config()?.get_string(&format!("branch.{branch}.remote"));
        let name = followed.ok().filter(|it| it != ".").unwrap_or_else(|| "origin".to_owned());
        let remote = checkout.repository.find_remote(&name).map_err(|_| {
            Refusal::new(
                Code::InvalidCall,
                format!("there is no remote `{name}` to push to; add it with `git remote add`"),
            )
        })?;
        Ok(Self { url: String::from_utf8_lossy(remote.url_bytes()).into_owned(), name, token: None })
    }

    pub(crate) fn with_token(url: String, token: String) -> Self {
        Self { name: url.clone(), url, token: Some(token) }
    }

    /// The tip of one branch, into an empty folder.
    pub(crate) fn clone_into(&self, folder: &Path, branch: &str) -> Result<(), Refusal> {
        let branch = format!("--branch={branch}");
        self.git(folder, ["clone", "--quiet", "--depth=1", "--no-tags", &branch, "--", &self.name, "."])
            .map(drop)
    }

    /// Where a reference stands there.
    pub(crate) fn look_up(&self, checkout: &Checkout, reference: &str) -> Result<Option<Oid>, Refusal> {
        let listed = self.git(&checkout.top, ["ls-remote", "--", &self.name, reference])?;
        let line = listed.lines().filter_map(|it| it.split_once('\t')).find(|it| it.1 == reference);
        Ok(line.map(|it| it.0.parse()).transpose()?)
    }

    /// The tip of a reference, into a shallow clone.
    pub(crate) fn fetch(&self, checkout: &Checkout, reference: &str) -> Result<(), Refusal> {
        self.git(&checkout.top, ["fetch", "--quiet", "--depth=1", "--no-tags", "--", &self.name, reference])
            .map(drop)
    }

    /// Refused unless the reference still stands at `former` there. `None` for either means that it is not there.
    pub(crate) fn push(
        &self,
        checkout: &Checkout,
        reference: &str,
        former: Option<Oid>,
        target: Option<Oid>,
    ) -> Result<(), Refusal> {
        let [former, target] = [former, target].map(|it| it.map(|it| it.to_string()).unwrap_or_default());
        let (lease, update) =
            (format!("--force-with-lease={reference}:{former}"), format!("{target}:{reference}"));
        let alone = ["--no-follow-tags", "--recurse-submodules=no"];
        self.git(
            &checkout.top,
            [&["push", "--quiet"], &alone[..], &[&lease, "--", &self.name, &update]].concat(),
        )
        .map(drop)
        .map_err(|it| if self.token.is_none() { checkout.blaming_hooks(it, &["pre-push"]) } else { it })
    }

    fn git(
        &self,
        folder: &Path,
        arguments: impl IntoIterator<Item = impl AsRef<OsStr>>,
    ) -> Result<String, Refusal> {
        let mut command = git_in(folder);
        let credentials = self.token.as_ref().map(|it| STANDARD.encode(format!("x-access-token:{it}")));
        if let Some(credentials) = &credentials {
            // A hook would inherit the token, and the project's own code may have installed one.
            command
                .args(["-c", "core.hooksPath=/dev/null", "-c", "core.fsmonitor=false"])
                .args(["-c", "credential.helper=", "-c", "http.followRedirects=false"])
                .arg(format!("--config-env=http.{}.extraHeader={HEADER_VARIABLE}", self.url))
                .env(HEADER_VARIABLE, format!("Authorization: Basic {credentials}"))
                .envs([("GIT_TERMINAL_PROMPT", "0"), ("GIT_TRACE_REDACT", "1")]);
        }
        output(command.args(arguments), b"", &self.token.iter().chain(&credentials).collect::<Vec<_>>())
    }
}
