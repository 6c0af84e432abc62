//! Push and pull.

use ctx_pages::purge::Purge;
use ctx_pages::{ContentHash, Sha, sha_or_blank};
use serde::{Deserialize, Serialize};

use super::{is_false, null_as_default};

/// The most that a server takes in one push. Clients stay well below both.
pub const MAX_PUSH_BYTES: usize = 64 * 1024 * 1024;
pub const MAX_PUSH_FILES: usize = 20_000;
/// The reply to a pull with a limit ends at the first entry that takes it past this.
pub const MAX_PULL_BYTES: usize = 8 * 1024 * 1024;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct PushRequest {
    /// Our server ignores the two author fields and records the token's holder.
    #[serde(default, deserialize_with = "null_as_default")]
    pub author_name: String,
    #[serde(default, deserialize_with = "null_as_default")]
    pub author_email: String,
    #[serde(default, deserialize_with = "null_as_default")]
    pub message: String,
    #[serde(default, deserialize_with = "null_as_default")]
    pub files: Vec<PushFile>,
    #[serde(default, deserialize_with = "null_as_default", skip_serializing_if = "Vec::is_empty")]
    pub deleted: Vec<PushRemoval>,
    /// The newest commit that the client has seen. A remote that lacks it applies nothing and answers `reset`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known_head: Option<Sha>,
    /// The client sends pages byte for byte and follows renames. Contexo's does neither.
    #[serde(default, skip_serializing_if = "is_false")]
    pub exact: bool,
    /// The id of the latest purge that the client has taken, or empty. Contexo's client leaves it out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known_purge: Option<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PushFile {
    pub path: String,
    pub content: String,
    /// The version that this one replaces. None, or forty zeros, means that the page must not exist.
    #[serde(default, with = "sha_or_blank")]
    pub parent_sha: Option<Sha>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PushRemoval {
    pub path: String,
    #[serde(default, with = "sha_or_blank")]
    pub parent_sha: Option<Sha>,
    /// The page's new path, when this is a rename.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moved_to: Option<String>,
}

/// Sent with 200, with 409 when it has conflicts or `reset`, and with 400 when every file was rejected.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct PushReply {
    #[serde(with = "sha_or_blank")]
    pub new_head: Option<Sha>,
    #[serde(default, deserialize_with = "null_as_default")]
    pub pushed: Vec<Pushed>,
    #[serde(default, deserialize_with = "null_as_default")]
    pub conflicts: Vec<Conflict>,
    /// The removals that hold now. A remote that cannot remove pages leaves the field out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deleted: Option<Vec<Tombstone>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rejected: Vec<Rejected>,
    #[serde(default, skip_serializing_if = "is_false")]
    pub reset: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// Every purge, oldest first, unless `known_purge` is the latest.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub purges: Vec<Purge>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Pushed {
    pub path: String,
    pub sha: Sha,
    /// The content was a removed page's last version, and the page stays removed.
    #[serde(default, skip_serializing_if = "is_false")]
    pub removed: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Conflict {
    pub path: String,
    pub current_sha: Sha,
    #[serde(default, with = "base64_text")]
    pub current_content: Option<String>,
    #[serde(default, with = "sha_or_blank")]
    pub expected_parent_sha: Option<Sha>,
    #[serde(default, with = "base64_text", skip_serializing_if = "Option::is_none")]
    pub ancestor_content: Option<String>,
    /// Set in place of `current_content` when the page was renamed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moved_to: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pushed_by: Option<Stamp>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rejected {
    pub path: String,
    pub error: String,
}

/// A removed page.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tombstone {
    pub path: String,
    /// The commit that removed it; zeros if the remote never had it.
    pub sha: Sha,
    /// Of its last version.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hash: Option<ContentHash>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub moved_to: Option<String>,
}

pub use ctx_store::Stamp;

/// The query of `GET sync/pull`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct PullQuery {
    /// Only what changed after this commit.
    #[serde(default, with = "sha_or_blank")]
    pub since: Option<Sha>,
    /// As in a push. If the remote lacks this or `since`, it answers `reset` and starts from the beginning.
    #[serde(default, with = "sha_or_blank")]
    pub known_head: Option<Sha>,
    /// The most entries to send. With a limit, a reply also ends after about 8 MiB; without, it is whole.
    pub limit: Option<usize>,
    /// The `next` of the previous reply.
    pub after: Option<String>,
    /// As in a push.
    pub known_purge: Option<String>,
}

/// Each page's current state, oldest change first.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct PullReply {
    #[serde(with = "sha_or_blank")]
    pub new_head: Option<Sha>,
    #[serde(default, deserialize_with = "null_as_default")]
    pub files: Vec<PullFile>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub deleted: Vec<Tombstone>,
    #[serde(default, skip_serializing_if = "is_false")]
    pub reset: bool,
    /// Present while there is more. `new_head` is a valid `since` only in the reply that lacks it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next: Option<String>,
    /// How many entries follow this reply's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remaining: Option<usize>,
    /// Every purge, oldest first, unless `known_purge` is the latest.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub purges: Vec<Purge>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PullFile {
    pub path: String,
    pub content: String,
    pub sha: Sha,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pushed_by: Option<Stamp>,
}

/// Go writes bytes as base64.
pub(super) mod base64_text {
    use base64::prelude::{BASE64_STANDARD, Engine};
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<S: Serializer>(text: &Option<String>, serializer: S) -> Result<S::Ok, S::Error> {
        text.as_ref().map(|text| BASE64_STANDARD.encode(text)).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
        let decode = |encoded: String| {
            String::from_utf8(BASE64_STANDARD.decode(encoded).map_err(D::Error::custom)?)
                .map_err(D::Error::custom)
        };
        Option::deserialize(deserializer)?.map(decode).transpose()
    }
}
