//! Lets a body that a route has refused, or never read, drain while the reply goes out.
//!
//! Most clients read only once they have written everything. Closing at once would show them a broken
//! pipe in place of the reason, or fail their next request on that connection.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use axum::body::{Body, Bytes, HttpBody};
use axum::extract::Request;
use http_body_util::BodyExt;
use hyper::body::{Frame, SizeHint};
use tokio::runtime::Handle;
use tokio::time::timeout;

const MAX_TIME: Duration = Duration::from_secs(10);

pub async fn when_dropped(request: Request) -> Request {
    request.map(|body| if body.is_end_stream() { body } else { Body::new(Draining(body)) })
}

struct Draining(Body);

impl HttpBody for Draining {
    type Data = Bytes;
    type Error = axum::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
    ) -> Poll<Option<Result<Frame<Bytes>, axum::Error>>> {
        Pin::new(&mut self.0).poll_frame(context)
    }

    fn size_hint(&self) -> SizeHint {
        self.0.size_hint()
    }
}

impl Drop for Draining {
    fn drop(&mut self) {
        if !self.0.is_end_stream()
            && let Ok(runtime) = Handle::try_current()
        {
            let mut rest = std::mem::take(&mut self.0);
            runtime.spawn(async {
                timeout(MAX_TIME, async move { while let Some(Ok(_)) = rest.frame().await {} }).await
            });
        }
    }
}
