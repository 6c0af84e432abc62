//! Reads the JSON that agents write: lines of any length, in files of any size, not always well formed.

mod abridge;
mod backward;
mod repair;

pub use abridge::{LONGEST_STRING, abridge};
pub use backward::LinesBackward;
pub use repair::parse;
