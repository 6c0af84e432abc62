//! The team server: accounts, and the history of pages in SQL.
//!
//! `api` turns HTTP into calls and errors into statuses, `accounts` and `repo` hold the rules and
//! their queries, and `db` runs each request's work in one transaction. Nothing here trusts a
//! client's paths or its word on who it is.

mod accounts;
mod api;
mod db;
mod error;
mod import;
mod operations;
mod repo;
mod secret;
mod server;

pub use accounts::{Email, NotAnEmail, issue_token};
use ctx_sync::line;
pub use db::{BadDatabaseUrl, Contents, Database, DatabaseUrl, Location, back_up, restore};
pub use error::{Error, Result};
pub use import::{ImportError, Imported, Source, import};
pub use operations::RateLimits;
pub use repo::export;
pub use server::{ListenAddress, Operation, Server};
