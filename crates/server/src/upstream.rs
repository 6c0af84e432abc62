//! Calls to the services that the operator has named: the identity provider and the model.

use std::time::Duration;

use ctx_sync::ServerUrl;
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::Request;

use crate::line;

const MAX_REPLY_BYTES: u64 = 4 * 1024 * 1024;
const MAX_REASON_BYTES: usize = 300;

/// What went wrong, worded to follow the name of the service.
pub enum Failure {
    Unreachable(String),
    Refused { status: u16, reason: String },
    Nonsense,
}

impl std::fmt::Display for Failure {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Failure::Unreachable(cause) => write!(formatter, "gave no answer ({cause})"),
            Failure::Refused { status, reason } if reason.is_empty() => {
                write!(formatter, "answered {status}")
            }
            Failure::Refused { status, reason } => write!(formatter, "answered {status} ({reason})"),
            Failure::Nonsense => write!(formatter, "did not answer with the JSON that was expected"),
        }
    }
}

pub struct Upstream(ureq::Agent);

impl Upstream {
    pub fn new(url: &ServerUrl, deadline: Duration) -> Upstream {
        Upstream(ctx_sync::http_agent(url, deadline, deadline))
    }

    pub fn get<T: DeserializeOwned>(&self, url: &str, authorization: Option<&str>) -> Result<T, Failure> {
        self.call(Request::get(url), authorization, ())
    }

    pub fn post<T: DeserializeOwned>(
        &self,
        url: &str,
        authorization: Option<&str>,
        content_type: &str,
        body: String,
    ) -> Result<T, Failure> {
        self.call(Request::post(url).header("content-type", content_type), authorization, body)
    }

    fn call<T: DeserializeOwned>(
        &self,
        mut request: ureq::http::request::Builder,
        authorization: Option<&str>,
        body: impl ureq::AsSendBody,
    ) -> Result<T, Failure> {
        // Calls are far apart, so a kept connection would often be one that the other side has closed.
        request = request.header("accept", "application/json").header("connection", "close");
        if let Some(value) = authorization {
            request = request.header("authorization", value);
        }
        let exchange = || -> Result<_, ureq::Error> {
            let mut response = self.0.run(request.body(body)?)?;
            Ok((response.status(), response.body_mut().with_config().limit(MAX_REPLY_BYTES).read_to_vec()?))
        };
        let (status, bytes) = exchange().map_err(|cause| Failure::Unreachable(cause.to_string()))?;
        if status.is_success() {
            return serde_json::from_slice(&bytes).map_err(|_| Failure::Nonsense);
        }
        // OAuth's spellings of an error, and OpenAI's. One about credentials may quote them.
        let reply: Value = serde_json::from_slice(&bytes).unwrap_or_default();
        let places = if matches!(status.as_u16(), 401 | 403) {
            &["/error/code", "/error"][..]
        } else {
            &["/error_description", "/error/message", "/error", "/message"]
        };
        let reason = places.iter().find_map(|place| reply.pointer(place)?.as_str()).unwrap_or_default();
        let reason = line::bounded(&ctx_redact::redact(reason), MAX_REASON_BYTES);
        Err(Failure::Refused { status: status.as_u16(), reason })
    }
}
