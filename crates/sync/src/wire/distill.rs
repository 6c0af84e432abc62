//! Asking the server's model for a reasoning page.

use serde::{Deserialize, Serialize};

use super::null_as_default;
use super::transfer::base64_text;

pub const MAX_DISTILL_BYTES: usize = 8 * 1024 * 1024;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct DistillRequest {
    pub session_id: String,
    /// The turns, one JSON object to a line.
    #[serde(with = "base64_text")]
    pub buffer: Option<String>,
    /// The pages whose reasoning is wanted.
    #[serde(deserialize_with = "null_as_default")]
    pub page_slugs: Vec<String>,
}

/// A page for the client to link and push. The server has stored nothing.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DistillReply {
    pub source_path: String,
    pub body: String,
    #[serde(default)]
    pub model: String,
}
