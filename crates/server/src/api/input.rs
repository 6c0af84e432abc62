//! Reads URLs and bodies. These stand in for axum's extractors, whose rejections are plain text.

use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::extract::{self, FromRequest, FromRequestParts, Request};
use axum::http::request::Parts;
use http_body_util::BodyExt;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::timeout;

use crate::error::Refusal;
use crate::{Error, Result};

/// For every body but a push.
const MAX_BODY_BYTES: usize = 64 * 1024;
/// The longest pause in the middle of a body.
const MAX_SILENCE: Duration = Duration::from_secs(60);
const PORTION_BYTES: usize = 256 * 1024;

/// The memory for all the large bodies that are under way.
pub static ROOM: Semaphore = Semaphore::const_new(256 * 1024 * 1024);

pub struct Path<T>(pub T);

/// The `{id}` of a route.
#[derive(Deserialize)]
pub struct Id {
    pub id: String,
}

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let parsed = extract::Path::from_request_parts(parts, state).await;
        let parsed = parsed.map_err(|rejection| {
            let cause = rejection.body_text();
            Refusal::Malformed(format!("correct the URL: {}", cause.trim_start_matches("Invalid URL: ")))
        })?;
        Ok(Path(parsed.0))
    }
}

pub struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let parsed = extract::Query::try_from_uri(&parts.uri).map_err(|rejection| {
            let cause = std::error::Error::source(&rejection).map(ToString::to_string).unwrap_or_default();
            Refusal::Malformed(format!("the query has a bad parameter ({cause}); correct it or leave it out"))
        })?;
        Ok(Query(parsed.0))
    }
}

/// A small JSON body, whatever its `Content-Type` says. No body at all reads as `{}`.
pub struct JsonBody<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for JsonBody<T> {
    type Rejection = Error;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let bytes = receive(request.into_body(), MAX_BODY_BYTES).await?;
        parse_json(if bytes.is_empty() { b"{}" } else { &bytes }).map(JsonBody)
    }
}

/// A small JSON body that holds a secret.
pub struct SecretBody<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for SecretBody<T> {
    type Rejection = Error;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        parse_secret_json(&receive(request.into_body(), MAX_BODY_BYTES).await?).map(SecretBody)
    }
}

/// What an HTML form posts.
pub struct FormBody<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for FormBody<T> {
    type Rejection = Error;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let form = serde_urlencoded::from_bytes(&receive(request.into_body(), MAX_BODY_BYTES).await?);
        Ok(FormBody(
            form.map_err(|_| Refusal::malformed("that is not this page's form; load the page again"))?,
        ))
    }
}

/// Its error leaves out the parser's own words, which may quote the body.
pub fn parse_secret_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    serde_json::from_slice(bytes).map_err(|cause| {
        let place = format!("line {}, column {}", cause.line(), cause.column());
        Refusal::Malformed(format!("the body is not the JSON that this route takes; correct it at {place}"))
            .into()
    })
}

pub fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    serde_json::from_slice(bytes).map_err(|cause| {
        Refusal::Malformed(format!("the body is not the JSON that this route takes; correct this: {cause}"))
            .into()
    })
}

/// The whole body, unless it has, or announces, more than `limit` bytes.
pub async fn receive(body: Body, limit: usize) -> Result<Vec<u8>> {
    Ok(receive_within(body, limit, &ROOM).await?.0)
}

/// `receive`, with the body's share of `room`, which has a permit for each byte.
pub async fn receive_within(
    mut body: Body,
    limit: usize,
    room: &Semaphore,
) -> Result<(Vec<u8>, Vec<SemaphorePermit<'_>>)> {
    let (mut bytes, mut share) = (Vec::new(), Vec::new());
    let refusal = loop {
        if body.size_hint().lower().saturating_add(bytes.len() as u64) > limit as u64 {
            break Refusal::TooManyBytes(limit);
        }
        match timeout(MAX_SILENCE, body.frame()).await {
            Ok(None) => return Ok((bytes, share)),
            Ok(Some(Ok(frame))) => bytes.extend_from_slice(&frame.into_data().unwrap_or_default()),
            Ok(Some(Err(_))) | Err(_) => return Err(Refusal::Stalled.into()),
        }
        // The first portion is free, so that large bodies never crowd out ordinary ones.
        let portions = (bytes.len() / PORTION_BYTES).saturating_sub(share.len());
        share.extend((0..portions).map_while(|_| room.try_acquire_many(PORTION_BYTES as u32).ok()));
        if share.len() < bytes.len() / PORTION_BYTES {
            break Refusal::Busy;
        }
    };
    Err(refusal.into())
}

/// How many entries a list has when the client does not say, and at most.
pub struct Bounds {
    pub default: u32,
    pub max: u32,
}

impl Bounds {
    /// Contexo's API takes 0 to mean the default.
    pub fn apply(&self, asked: Option<u64>) -> u32 {
        let asked = asked.filter(|asked| *asked > 0).unwrap_or(self.default.into());
        u32::try_from(asked).map_or(self.max, |asked| asked.min(self.max))
    }
}

/// A parameter that is on or off.
pub fn switch<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    match <String as serde::Deserialize>::deserialize(deserializer)?.as_str() {
        "true" | "1" => Ok(true),
        "false" | "0" | "" => Ok(false),
        _ => Err(serde::de::Error::custom("it must be true or false")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn large_bodies_share_the_room_and_small_ones_need_none() {
        let room = Semaphore::new(4 * PORTION_BYTES);
        let take = |bytes| receive_within(vec![0; bytes].into(), usize::MAX, &room);
        let first = take(4 * PORTION_BYTES).await.unwrap();
        assert!(matches!(take(PORTION_BYTES).await, Err(Error::Refused(Refusal::Busy))));
        assert!(take(PORTION_BYTES - 1).await.is_ok());
        drop(first);
        assert!(take(4 * PORTION_BYTES).await.is_ok());
    }
}
