//! What this machine remembers about one page, outside the checkout.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// Who pushed a version, and when, by the remote's own account. Frontmatter can claim anything.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    pub author: String,
    pub email: String,
    pub time: Timestamp,
}
