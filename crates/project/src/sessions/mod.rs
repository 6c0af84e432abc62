//! The project's sessions: read from every agent's own store, and joined with what agents reported.

pub(crate) mod export;
mod folders;
mod intake;
mod pause;
mod read;
mod remove;
mod scan;
mod survey;
mod words;
mod workers;

pub use ctx_agents::sessions::Turn;
pub use ctx_store::parsed::{ParsedSession, SessionNumber, StoredTurn};
pub use export::Exported;
pub use read::Session;
pub(crate) use read::pick;
pub use scan::{AgentScan, Damage, Reread, Scan};
pub use words::{outline, relative, turn_text};
