//! Turns every error into a status and `{error}`.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use ctx_sync::wire::ErrorReply;

use crate::Error;
use crate::error::Refusal;
use crate::line::{self, MAX_MESSAGE_BYTES};

impl Error {
    /// What the caller is told. What they are not told is logged.
    pub(crate) fn explain(self) -> (StatusCode, String) {
        match self {
            // The message may quote the request.
            Error::Refused(refusal) => {
                (status_of(&refusal), line::bounded(&refusal.to_string(), MAX_MESSAGE_BYTES))
            }
            Error::Unavailable(_) | Error::TooNew { .. } => {
                tracing::warn!("{self}");
                let advice = "the server cannot use its database just now; try again in a moment";
                (StatusCode::SERVICE_UNAVAILABLE, advice.to_owned())
            }
            fault => {
                tracing::error!("{fault}");
                let advice = "the server failed; try again, and if it still fails ask its administrator to read its log";
                (StatusCode::INTERNAL_SERVER_ERROR, advice.to_owned())
            }
        }
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let retry_after = match self {
            Error::Refused(Refusal::TooOften { seconds } | Refusal::NoModelCallLeft { seconds }) => {
                Some(seconds)
            }
            Error::Refused(Refusal::Busy) | Error::Unavailable(_) => Some(2),
            _ => None,
        };
        let (status, message) = self.explain();
        let mut response = (status, Json(ErrorReply { error: message })).into_response();
        if status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response.headers_mut().extend(retry_after.map(|seconds| (header::RETRY_AFTER, seconds.into())));
        response
    }
}

fn status_of(refusal: &Refusal) -> StatusCode {
    use Refusal::*;
    match refusal {
        Malformed(_) | AmbiguousCommit(_) => StatusCode::BAD_REQUEST,
        TooManyDays(_) | AddressNeeded | StaleSignIn => StatusCode::BAD_REQUEST,
        NotAWriter(_) | TooManyRepos(_) | TooManyTokens(_) | TooManyPurges(_) => StatusCode::FORBIDDEN,
        ProviderOnly | Declined(_) | LoginRefused(_) | CrossSite | NoAddress => StatusCode::FORBIDDEN,
        Uninvited(_) | Unverified(_) | Blocked | BlockedUser(_) | UnprovenAddress(_) => StatusCode::FORBIDDEN,
        TaintedInvite(_) | SomeoneElsesInvite(_) => StatusCode::FORBIDDEN,
        NoProvider | NoSuchUser(_) => StatusCode::NOT_FOUND,
        AddressTaken(_) | OtherSubject(_) => StatusCode::CONFLICT,
        UsedInvite | StaleLogin => StatusCode::GONE,
        NotErased => StatusCode::INTERNAL_SERVER_ERROR,
        NoModel => StatusCode::NOT_IMPLEMENTED,
        Provider(_) | Model(_) => StatusCode::BAD_GATEWAY,
        NoToken | UnknownToken | ExpiredToken => StatusCode::UNAUTHORIZED,
        NotAMember(_) | NotAnOwner(_) | BarredInvite(_) => StatusCode::FORBIDDEN,
        NoRoute | NoRepo(_) | NoPage(_) | NoVersion(_) | NoCommit(_) => StatusCode::NOT_FOUND,
        NoSuchTokenId | NoSuchMember(_) | NoSuchInviteId(_) | UnknownInvite => StatusCode::NOT_FOUND,
        WrongMethod => StatusCode::METHOD_NOT_ALLOWED,
        Stalled => StatusCode::REQUEST_TIMEOUT,
        RepoExists(_) | LastOwner(_) => StatusCode::CONFLICT,
        ExpiredInvite => StatusCode::GONE,
        TooOften { .. } | NoModelCallLeft { .. } | Busy => StatusCode::TOO_MANY_REQUESTS,
        TooManyBytes(_) | TooManyFiles(_) => StatusCode::PAYLOAD_TOO_LARGE,
    }
}
