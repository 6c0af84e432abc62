//! The team API, and the push and pull that never lose an edit. Nothing here reads the clock or the environment.

pub mod accept;
mod engine;
mod error;
pub mod history;
mod http;
pub mod line;
mod remote;
mod replica;
pub mod wire;

pub use engine::*;
pub use error::{Error, RemoteError, Result};
pub use http::{HttpRemote, NotAServerUrl, Server, ServerUrl, http_agent};
pub use remote::{Remote, RemoteHistory};
pub use replica::{DiskReplica, Replica};
