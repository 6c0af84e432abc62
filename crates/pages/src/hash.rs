//! Identifies a text by what it says.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The first 128 bits of a text's SHA-256, written as hex.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ContentHash(#[serde(with = "hex")] pub [u8; 16]);

impl ContentHash {
    pub fn of(text: &str) -> ContentHash {
        let digest = Sha256::digest(text);
        ContentHash(std::array::from_fn(|index| digest[index]))
    }
}
