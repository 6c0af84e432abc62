//! Users, tokens, repos, invites and members. Times are Unix seconds.

use std::fmt;
use std::num::NonZeroU32;
use std::str::FromStr;

use ctx_pages::text::clip;
use serde::{Deserialize, Deserializer, Serialize};

use super::{Commit, is_false, null_as_default};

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

/// Each may do all that those before it may.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Reader,
    #[default]
    Writer,
    Owner,
}

#[derive(Debug, thiserror::Error)]
#[error("that is not a role; choose reader, writer or owner")]
pub struct NotARole;

impl Role {
    pub const ALL: [Role; 3] = [Role::Reader, Role::Writer, Role::Owner];

    pub fn name(self) -> &'static str {
        match self {
            Role::Reader => "reader",
            Role::Writer => "writer",
            Role::Owner => "owner",
        }
    }
}

impl FromStr for Role {
    type Err = NotARole;

    fn from_str(name: &str) -> Result<Role, NotARole> {
        Role::ALL.into_iter().find(|role| role.name().eq_ignore_ascii_case(name)).ok_or(NotARole)
    }
}

/// In a reply, a role that this client does not know, such as Contexo's `member`, reads as a writer.
impl<'de> Deserialize<'de> for Role {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Role, D::Error> {
        Ok(String::deserialize(deserializer)?.parse().unwrap_or_default())
    }
}

/// In a request, a misspelt role must grant nothing.
fn known_role<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Role, D::Error> {
    String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
}

impl fmt::Display for Role {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct User {
    pub id: String,
    pub email: String,
    pub name: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct NewToken {
    pub label: String,
    pub days: Option<NonZeroU32>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Token {
    pub id: String,
    pub label: String,
    pub created_at: i64,
    /// Contexo's tokens do not expire.
    pub expires_at: Option<i64>,
    /// It is a browser's session.
    #[serde(default, skip_serializing_if = "is_false")]
    pub browser: bool,
    /// It made this request.
    #[serde(default, skip_serializing_if = "is_false")]
    pub current: bool,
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
    #[serde(default)]
    pub role: Role,
    /// The one person whom it admits.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub email: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub uses_left: Option<u32>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct NewInvite {
    pub label: String,
    #[serde(deserialize_with = "known_role")]
    pub role: Role,
    pub email: Option<String>,
    pub days: Option<NonZeroU32>,
    pub uses: Option<NonZeroU32>,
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
    /// Only they say that the address is theirs.
    #[serde(default, skip_serializing_if = "is_false")]
    pub unverified: bool,
    #[serde(default, skip_serializing_if = "is_false")]
    pub blocked: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct NewRole {
    #[serde(deserialize_with = "known_role")]
    pub role: Role,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Members {
    #[serde(deserialize_with = "null_as_default")]
    pub members: Vec<Member>,
}
