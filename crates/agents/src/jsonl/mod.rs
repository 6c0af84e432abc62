//! Reads the JSON that agents write: lines of any length, in files of any size, not always well formed.

mod abridge;
mod backward;
mod forward;
mod repair;

pub use abridge::{LONGEST_STRING, abridge};
pub use backward::LinesBackward;
pub use forward::{Line, LinesForward};
pub use repair::parse;
