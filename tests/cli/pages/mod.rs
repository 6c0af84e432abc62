//! The store and its pages, with no remote.

mod by_hand;
mod store;
