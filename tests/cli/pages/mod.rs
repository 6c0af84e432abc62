//! The store and its pages, with no remote.

mod by_hand;
mod finding;
pub mod saved;
mod settings;
mod store;
