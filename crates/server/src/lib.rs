//! The team server: accounts, and the history of pages in SQL.
//!
//! `api` turns HTTP into calls and errors into statuses, `accounts` and `repo` hold the rules and
//! their queries, and `db` runs each request's work in one transaction. Nothing here trusts a
//! client's paths or its word on who it is.

mod accounts;
mod api;
mod db;
mod distill;
mod error;
mod import;
mod operations;
mod repo;
mod restore;
mod secret;
mod server;
mod settings;
mod sign_in;
mod upstream;
mod web;

pub use accounts::{AccountEvent, Email, NotAnEmail, operator};
pub use api::route_patterns;
use ctx_sync::line;
pub use db::{BadDatabaseUrl, Contents, Database, DatabaseUrl, Location, back_up};
pub use distill::{Model, ModelSettings};
pub use error::{Error, Result};
pub use import::{ImportError, Imported, Source, import};
pub use operations::RateLimits;
pub use repo::export;
pub use restore::{Restored, restore};
pub use server::{ListenAddress, Operation, Server};
pub use settings::Settings;
pub use sign_in::Provider;
