//! Rate limits: by token, and by address for requests that have no valid one.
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
use crate::api::{bearer_token, discard};
use crate::db::Sql;
use crate::error::Refusal;
use crate::secret::SecretHash;
use crate::{Database, Error, Result, accounts};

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
        match self.database.read(move |sql: Sql| accounts::authenticate(sql, &SecretHash(token))).await {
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
    let token = bearer_token(&parts).map(|token| SecretHash::of(token).0);
    if let Err(refusal) = throttle.count(token, address).await {
        discard(body);
        return refusal.into_response();
    }
    let response = next.run(Request::from_parts(parts, body)).await;
    if let Some(revoked) = token.filter(|_| response.status() == StatusCode::UNAUTHORIZED) {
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
