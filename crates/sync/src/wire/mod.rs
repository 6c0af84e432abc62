//! The JSON of the team API, shared by client and server.
//!
//! It is Contexo's API, extended only by fields and routes that either side can ignore. Paths stay
//! strings here, so that one bad path costs one file and not the whole message.

mod accounts;
mod distill;
mod history;
mod purge;
mod sign_in;
mod transfer;

pub use accounts::*;
pub use distill::*;
pub use history::*;
pub use purge::*;
use serde::{Deserialize, Deserializer, Serialize};
pub use sign_in::*;
pub use transfer::*;

/// The body of every error.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct ErrorReply {
    pub error: String,
}

/// Go writes an empty list as `null`.
fn null_as_default<'de, D: Deserializer<'de>, T: Deserialize<'de> + Default>(
    deserializer: D,
) -> Result<T, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}

fn is_false(flag: &bool) -> bool {
    !flag
}
