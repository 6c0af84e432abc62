//! The team API, and the push and pull that never lose an edit. Nothing here reads the clock or the environment.

pub mod accept;
pub mod history;
pub mod wire;
