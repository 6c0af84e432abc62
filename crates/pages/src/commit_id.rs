//! Names a commit on a remote.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::text::clip;

/// Forty hex digits that mean nothing by themselves. A page's version is the commit that last changed it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Sha(#[serde(with = "hex")] pub [u8; 20]);

impl Sha {
    /// The parent of a page that must not exist yet.
    pub const ZERO: Sha = Sha([0; 20]);

    /// The first eight digits, which is how people see it.
    pub fn short(&self) -> String {
        hex::encode(&self.0[..4])
    }
}

impl fmt::Display for Sha {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&hex::encode(self.0))
    }
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{:?} is not a commit id, which has {} hex digits; `ctx log` lists them", clip(.0, 60), .1)]
pub struct NotACommitId(String, &'static str);

impl FromStr for Sha {
    type Err = NotACommitId;

    fn from_str(digits: &str) -> Result<Sha, NotACommitId> {
        hex::FromHex::from_hex(digits).map(Sha).map_err(|_| NotACommitId(digits.to_owned(), "40"))
    }
}

/// A commit id as people type it: whole, or its first digits.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ShaPrefix(String);

impl ShaPrefix {
    /// Lower-case hex digits.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn matches(&self, sha: Sha) -> bool {
        sha.to_string().starts_with(&self.0)
    }
}

impl From<Sha> for ShaPrefix {
    fn from(sha: Sha) -> ShaPrefix {
        ShaPrefix(sha.to_string())
    }
}

impl FromStr for ShaPrefix {
    type Err = NotACommitId;

    fn from_str(given: &str) -> Result<ShaPrefix, NotACommitId> {
        let digits = given.trim().to_ascii_lowercase();
        let is_valid =
            (4..=40).contains(&digits.len()) && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        if is_valid { Ok(ShaPrefix(digits)) } else { Err(NotACommitId(given.to_owned(), "4 to 40")) }
    }
}

/// Serde for an optional id that Contexo writes as `""` when there is none.
pub mod sha_or_blank {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use super::Sha;

    pub fn serialize<S: Serializer>(sha: &Option<Sha>, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&sha.map(|sha| sha.to_string()).unwrap_or_default())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Sha>, D::Error> {
        let digits = Option::<String>::deserialize(deserializer)?.filter(|digits| !digits.is_empty());
        digits.map(|digits| digits.parse().map_err(D::Error::custom)).transpose()
    }
}
