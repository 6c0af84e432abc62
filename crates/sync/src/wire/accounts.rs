//! Users, tokens, repos, invites and members. Times are Unix seconds.

use std::fmt;
use std::str::FromStr;

use ctx_pages::text::clip;
use serde::{Deserialize, Serialize};

use super::{Commit, null_as_default};

pub const TOKEN_PREFIX: &str = "ctxp_";
pub const INVITE_PREFIX: &str = "ctxi_";

/// A repo's name on a server. It is safe in a URL as it stands.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct RepoId(String);

#[derive(Debug, thiserror::Error)]
#[error(
    "{:?} cannot be a repo id; use up to 100 ASCII letters, digits, '-', '_' and '.', starting with a letter or digit",
    clip(.0, 120)
)]
pub struct NotARepoId(String);

impl RepoId {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for RepoId {
    type Error = NotARepoId;

    fn try_from(id: String) -> Result<RepoId, NotARepoId> {
        let is_valid = id.len() <= 100
            && id.starts_with(|first: char| first.is_ascii_alphanumeric())
            && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
            && id != "join";
        if is_valid { Ok(RepoId(id)) } else { Err(NotARepoId(id)) }
    }
}

impl FromStr for RepoId {
    type Err = NotARepoId;

    fn from_str(id: &str) -> Result<RepoId, NotARepoId> {
        id.to_owned().try_into()
    }
}

impl fmt::Display for RepoId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Owner,
    /// Also any role that this client does not know.
    #[default]
    #[serde(other)]
    Member,
}

impl Role {
    pub fn name(self) -> &'static str {
        match self {
            Role::Owner => "owner",
            Role::Member => "member",
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct User {
    pub id: String,
    pub email: String,
    pub name: String,
}

/// The request that mints a token or an invite key.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Label {
    pub label: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Token {
    pub id: String,
    pub label: String,
    pub created_at: i64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct MintedToken {
    pub pat: Token,
    pub token: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Tokens {
    #[serde(deserialize_with = "null_as_default")]
    pub pats: Vec<Token>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NewRepo {
    pub id: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Repo {
    pub id: String,
    #[serde(default)]
    pub role: Role,
    #[serde(default)]
    pub page_count: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_commit: Option<Commit>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Repos {
    #[serde(deserialize_with = "null_as_default")]
    pub repos: Vec<Repo>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Invite {
    pub id: String,
    pub label: String,
    pub created_at: i64,
    pub expires_at: i64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct MintedInvite {
    pub key: Invite,
    pub token: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Invites {
    #[serde(deserialize_with = "null_as_default")]
    pub keys: Vec<Invite>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct JoinRequest {
    pub key: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Joined {
    pub repo_id: RepoId,
    pub role: Role,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Member {
    pub user_id: String,
    pub email: String,
    #[serde(default)]
    pub name: String,
    pub role: Role,
    pub added_at: i64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Members {
    #[serde(deserialize_with = "null_as_default")]
    pub members: Vec<Member>,
}
