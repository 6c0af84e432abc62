//! The blocks that tell an agent what to do next. Everything quoted in them goes through `quote`.

mod buffer;
mod distill;
mod drift;
mod first_pages;
mod merge;

pub use distill::{capture_session, push_paused};
pub use drift::drift_notice;
pub use first_pages::{generate, migrate};
pub use merge::merge_required;
