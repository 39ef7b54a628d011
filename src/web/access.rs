//! Who may use the console. It can run a project's tests, so no other site and no other user of the machine may.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderMap, HeaderName, HeaderValue};
use axum::http::{StatusCode, uri};
use axum::middleware::Next;
use axum::response::Response;
use subtle::ConstantTimeEq;

use super::api::rejection;
use crate::report::{Code, Refusal};

const PRECAUTIONS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

pub(super) struct Access {
    token: String,
    /// What the server was told to listen at.
    host: String,
}

pub(super) async fn check(State(access): State<Arc<Access>>, request: Request, next: Next) -> Response {
    let mut response = match access.objection(request.headers(), request.uri().path().starts_with("/api")) {
        Some((status, message)) => rejection(status, Refusal::new(Code::NotAllowed, message)),
        None => next.run(request).await,
    };
    response.headers_mut().extend(PRECAUTIONS.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}

impl Access {
    pub(super) fn new(host: &str) -> Result<Self, Refusal> {
        let mut bytes = [0; 24];
        getrandom::fill(&mut bytes)
            .map_err(|it| Refusal::new(Code::InvalidCall, format!("cannot make a token: {it}")))?;
        Ok(Self { token: bytes.map(|it| format!("{it:02x}")).concat(), host: host.to_owned() })
    }

    /// The token is in the fragment, which a browser sends nowhere.
    pub(super) fn url(&self, mut address: SocketAddr) -> String {
        if address.ip().is_unspecified() {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        format!("http://{address}/#token={}", self.token)
    }

    fn objection(&self, headers: &HeaderMap, needs_token: bool) -> Option<(StatusCode, &'static str)> {
        let text = |name| headers.get(name).map(|it| it.to_str().unwrap_or_default());
        let host = text(header::HOST).unwrap_or_default();
        let is_own =
            |origin: &str| origin.split_once("://").is_some_and(|it| it.1.eq_ignore_ascii_case(host));
        let token = text(header::AUTHORIZATION).and_then(|it| it.strip_prefix("Bearer ")).unwrap_or_default();
        match () {
            () if !self.answers_to(host) => {
                Some((StatusCode::FORBIDDEN, "the console does not answer to this host name"))
            }
            () if !text(header::ORIGIN).is_none_or(is_own) => {
                Some((StatusCode::FORBIDDEN, "the request is from another site"))
            }
            () if needs_token && !bool::from(token.as_bytes().ct_eq(self.token.as_bytes())) => Some((
                StatusCode::UNAUTHORIZED,
                "the token is missing or wrong; open the address that `resect web` printed",
            )),
            () => None,
        }
    }

    /// Another site can point a name of its own at this machine, but not an address. A container changes the port.
    fn answers_to(&self, host: &str) -> bool {
        host.parse::<uri::Authority>().is_ok_and(|it| {
            let name = it.host().trim_matches(['[', ']']);
            name.parse::<IpAddr>().is_ok()
                || ["localhost", &self.host].iter().any(|it| it.eq_ignore_ascii_case(name))
        })
    }
}
