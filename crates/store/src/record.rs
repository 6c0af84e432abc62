//! What this machine remembers about one page, outside the checkout.

use ctx_pages::{ContentHash, Sha};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

/// How many texts are set aside for one page.
const MOST_SET_ASIDE: usize = 20;

/// Who pushed a version, and when, by the remote's own account. Frontmatter can claim anything.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    pub author: String,
    pub email: String,
    pub time: Timestamp,
}

/// A page as the remote holds it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Version {
    pub sha: Sha,
    pub text: String,
    pub pushed_by: Option<Stamp>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PageRecord {
    /// The remote's version that the file builds on.
    pub base: Option<Version>,
    /// The file's text when last seen, if the remote lacks it.
    pub draft: Option<Draft>,
    /// The latest bases, oldest first. After the remote has lost history, one of them is the common ancestor.
    pub lineage: Vec<ContentHash>,
    /// Texts that were sent with no reply, and so may or may not have landed.
    pub sent: Vec<ContentHash>,
    pub shown: Option<ShownConflict>,
    /// The page was renamed away, so a file that has this name now does not descend from it.
    pub is_vacated: bool,
    /// Unpushed texts that a removal or a blind rewrite took out of the file: redacted, and oldest first.
    /// Unlike the draft, they outlast whatever the file holds next.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub set_aside: Vec<String>,
}

impl PageRecord {
    pub fn put_aside(&mut self, text: String) {
        self.set_aside.retain(|earlier| *earlier != text);
        self.set_aside.push(text);
        self.set_aside.drain(..self.set_aside.len().saturating_sub(MOST_SET_ASIDE));
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Draft {
    /// Redacted, since a person's own file may hold a secret.
    pub text: String,
    pub mark: DraftMark,
}

/// Tells whether a draft is up to date without reading it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct DraftMark {
    /// Of the file; `None` once it was seen to be gone.
    pub file: Option<ContentHash>,
    /// Of the version that the file built on.
    pub base: Option<ContentHash>,
}

/// A conflict that an agent was shown and asked to merge.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ShownConflict {
    pub ancestor: Option<String>,
    pub theirs: Version,
    /// The `Page::substance` of our side at the time.
    pub ours: ContentHash,
    pub viewer: Viewer,
    /// The viewer has since written the page through ctx.
    pub rewritten: bool,
}

/// The agent conversation that something was shown to.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Viewer {
    Session(String),
    /// For an agent that does not name its session: one run of the MCP server.
    Process(String),
}

impl Viewer {
    /// Whether the two can be one conversation. Without session ids, a restarted server cannot be told from a new one.
    pub fn may_be(&self, other: &Viewer) -> bool {
        self == other || matches!((self, other), (Viewer::Process(_), Viewer::Process(_)))
    }
}
