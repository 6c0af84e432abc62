//! Commits, diffs and activity.

use ctx_pages::diff::{FieldChanges, PageDiff, SectionChange};
use ctx_pages::{ContentHash, Sha, sha_or_blank};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{is_false, null_as_default};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    pub sha: Sha,
    pub author: String,
    pub email: String,
    pub time: Timestamp,
    pub message: String,
    /// In a page's history: of the version that this commit wrote.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hash: Option<ContentHash>,
    /// In a page's history: this commit removed or renamed the page.
    #[serde(default, skip_serializing_if = "is_false")]
    pub removed: bool,
    /// In a page's history: the path that the page had then, if it has been renamed since.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub former_path: Option<String>,
}

/// Newest first.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Commits {
    #[serde(deserialize_with = "null_as_default")]
    pub commits: Vec<Commit>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PageEntry {
    pub path: String,
    #[serde(flatten)]
    pub commit: Commit,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct PageList {
    #[serde(deserialize_with = "null_as_default")]
    pub pages: Vec<PageEntry>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Diff {
    #[serde(with = "sha_or_blank")]
    pub from_sha: Option<Sha>,
    /// None for the file on this machine.
    #[serde(with = "sha_or_blank")]
    pub to_sha: Option<Sha>,
    pub frontmatter: FieldChanges,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub preamble: Option<DiffSection>,
    #[serde(deserialize_with = "null_as_default")]
    pub sections: Vec<DiffSection>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DiffSection {
    #[serde(flatten)]
    pub change: SectionChange,
    /// With blame: the commit that added the section, under this or an earlier heading.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub introduced_by: Option<Commit>,
}

impl Diff {
    pub fn new(from_sha: Option<Sha>, to_sha: Option<Sha>, diff: PageDiff) -> Diff {
        let mut sections =
            diff.sections.into_iter().map(|change| DiffSection { change, introduced_by: None }).peekable();
        let preamble = sections.next_if(|first| first.change.heading.is_empty());
        Diff { from_sha, to_sha, frontmatter: diff.frontmatter, preamble, sections: sections.collect() }
    }

    /// The preamble and the sections.
    pub fn parts(&self) -> impl Iterator<Item = &DiffSection> {
        self.preamble.iter().chain(&self.sections)
    }
}

/// Newest first.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Evolution {
    pub path: String,
    #[serde(deserialize_with = "null_as_default")]
    pub entries: Vec<EvolutionEntry>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct EvolutionEntry {
    pub commit: Commit,
    pub diff: Diff,
}

/// Newest first.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Activity {
    #[serde(deserialize_with = "null_as_default")]
    pub events: Vec<Event>,
    #[serde(default)]
    pub total: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Event {
    pub user_id: String,
    pub email: String,
    /// Such as `push`, `pull` or `join`. Servers add more.
    pub action: String,
    #[serde(default, deserialize_with = "null_as_default")]
    pub detail: EventDetail,
    pub created_at: i64,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct EventDetail {
    /// The first of the pages concerned.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// How many pages there were in all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub count: Option<usize>,
    /// The e-mail address of the member concerned, when that is not who acted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub member: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<super::Role>,
    /// The id of the invite key concerned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub invite: Option<String>,
}
