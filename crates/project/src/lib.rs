//! The use cases of ctx. Each is written once and returns data; the command line and MCP print it.

pub mod account;
pub mod anchors;
pub mod capture;
pub mod catalog;
pub mod contract;
pub mod describe;
pub mod distill;
pub mod doctor;
pub mod drift;
mod error;
pub mod export;
mod git;
pub mod history;
pub mod ingest;
pub mod organize;
mod project;
pub mod push;
pub mod quote;
pub mod read;
pub mod recall;
pub mod remote;
pub mod search;
pub mod sessions;
mod setup;
pub mod snapshot;
pub mod status;
pub mod team_file;
pub mod threads;
mod warm;
pub mod wiring;
pub mod workplace;
pub mod write;

pub use error::{Error, Result};
pub use project::{Environment, Project};
pub use setup::{Initialized, init, purge};
pub use warm::Warm;
