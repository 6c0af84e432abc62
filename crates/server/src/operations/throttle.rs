//! Rate limits: by token or session, and by address for requests that have no valid one.
//!
//! A valid token never counts against its address, so one stale client cannot shut out an office.

use std::net::{IpAddr, Ipv6Addr};
use std::sync::Arc;
use std::time::Instant;

use axum::Extension;
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::ClientAddress;
use super::allowance::Allowance;
use crate::accounts::Grant;
use crate::api::bearer_token;
use crate::db::Sql;
use crate::error::Refusal;
use crate::secret::SecretHash;
use crate::web::{SignedOut, session_in};
use crate::{Database, Error, Result};

/// Requests a minute, on each replica. 0 means no limit.
#[derive(Clone, Copy)]
pub struct RateLimits {
    pub per_token: u32,
    pub per_stranger: u32,
}

impl RateLimits {
    pub const DEFAULT: RateLimits = RateLimits { per_token: 6000, per_stranger: 600 };
}

pub struct Throttle {
    database: Database,
    /// Holds only tokens that were valid, so made-up ones take no memory.
    tokens: Allowance<[u8; 32]>,
    strangers: Allowance<IpAddr>,
}

impl Throttle {
    pub fn new(database: Database, limits: RateLimits) -> Throttle {
        let (tokens, strangers) = (limits.per_token, limits.per_stranger);
        Throttle {
            database,
            tokens: Allowance::per_minute(tokens),
            strangers: Allowance::per_minute(strangers),
        }
    }

    async fn count(&self, token: Option<[u8; 32]>, address: IpAddr) -> Result<()> {
        let spent = match token {
            Some(token) if self.tokens.knows(&token) || self.is_valid(token).await? => {
                self.tokens.spend(token, Instant::now())
            }
            _ => self.strangers.spend(network_of(address), Instant::now()),
        };
        Ok(spent.map_err(|wait| Refusal::TooOften { seconds: wait.as_secs() + 1 })?)
    }

    async fn is_valid(&self, token: [u8; 32]) -> Result<bool> {
        match self.database.read(move |sql: Sql| Grant::of(sql, &SecretHash(token))).await {
            Ok(_) => Ok(true),
            Err(Error::Refused(_)) => Ok(false),
            Err(fault) => Err(fault),
        }
    }
}

pub async fn limit(
    State(throttle): State<Arc<Throttle>>,
    Extension(ClientAddress(address)): Extension<ClientAddress>,
    request: Request,
    next: Next,
) -> Response {
    let (parts, body) = request.into_parts();
    // The routes that take no credential never say that one has lapsed, so a cookie counts only on the others.
    let is_page = !["/v1/", "/auth/"].iter().any(|other| parts.uri.path().starts_with(other));
    let session = session_in(&parts.headers).filter(|_| is_page);
    let token = bearer_token(&parts).or(session).map(|token| SecretHash::of(token).0);
    if let Err(refusal) = throttle.count(token, address).await {
        return refusal.into_response();
    }
    let response = next.run(Request::from_parts(parts, body)).await;
    let is_doubted =
        response.status() == StatusCode::UNAUTHORIZED || response.extensions().get::<SignedOut>().is_some();
    if let Some(revoked) = token.filter(|_| is_doubted) {
        throttle.tokens.forget(&revoked);
    }
    response
}

/// One IPv6 customer has a whole /64 to choose from.
fn network_of(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
    }
}
