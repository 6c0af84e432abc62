//! What ctx knows about each coding agent: its hook payloads, its transcript and its config files.

mod agent;
mod habits;
pub mod hook;
pub mod jsonl;
pub mod sessions;
pub mod transcript;
pub mod wiring;

pub use agent::{Agent, UnknownAgent};
pub use habits::Launch;
