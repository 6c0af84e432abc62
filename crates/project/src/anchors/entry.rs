//! What is kept of one page that cites code.

use ctx_anchors::{Anchor, Anchors, Citation, Finding, Verdict};
use ctx_pages::{ContentHash, PagePath};
use serde::{Deserialize, Serialize};

use super::{CheckedAnchor, CheckedPage};

/// It has none of the page's prose, so none outlives the page's removal.
#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub path: PagePath,
    /// From the store's folder.
    pub file: String,
    pub hash: ContentHash,
    pub superseded_by: Option<String>,
    pub anchors: Vec<Judged>,
    pub problems: Vec<String>,
    #[serde(skip)]
    pub is_unsaved: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Judged {
    pub cited: Citation,
    fingerprints: Vec<String>,
    is_inferred: bool,
    pub finding: Finding,
    /// The state of all that the finding rests on. `None` if it must be worked out again.
    pub basis: Option<u64>,
}

impl Judged {
    pub fn new(anchor: &Anchor, is_inferred: bool) -> Judged {
        let fingerprints = Anchors { anchors: vec![anchor.clone()], ..Anchors::default() }.fingerprints();
        Judged {
            cited: anchor.citation.clone(),
            fingerprints,
            is_inferred,
            finding: Verdict::Unknown.into(),
            basis: None,
        }
    }

    pub fn anchor(&self) -> Anchor {
        let read = Anchors::read(&[self.cited.to_string()], &self.fingerprints).anchors.pop();
        read.unwrap_or_else(|| Anchor { citation: self.cited.clone(), prints: Vec::new() })
    }

    /// The cited file, and the one that the code was found in.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let found = self.finding.at.iter().filter(|at| at.path != self.cited.path);
        found.chain([&self.cited]).map(|place| place.path.as_str())
    }

    /// A range that was typed by hand, and that nothing here has explained yet.
    pub fn is_unexplained(&self) -> bool {
        self.is_inferred && self.fingerprints.is_empty()
    }
}

impl Entry {
    /// Keeps the findings of the anchors that an edit of the page left alone.
    pub fn inherit(&mut self, old: &Entry) {
        for old in &old.anchors {
            let is_same =
                |own: &&mut Judged| (&own.cited, &own.fingerprints) == (&old.cited, &old.fingerprints);
            if let Some(own) = self.anchors.iter_mut().find(is_same) {
                (own.finding, own.basis) = (old.finding.clone(), old.basis);
            }
        }
    }

    pub fn verdict(&self) -> Verdict {
        let worst = self.anchors.iter().map(|anchor| anchor.finding.verdict);
        worst.chain((!self.problems.is_empty()).then_some(Verdict::Unknown)).max().unwrap_or(Verdict::Unknown)
    }

    pub fn checked(self, summary: String) -> CheckedPage {
        let checked = |Judged { cited, finding, is_inferred, .. }| CheckedAnchor {
            cited,
            finding,
            is_inferred,
            is_undermined: false,
        };
        CheckedPage {
            slug: self.path.slug.clone(),
            kind: self.path.kind,
            verdict: self.verdict(),
            path: self.path,
            summary,
            is_private: false,
            superseded_by: self.superseded_by,
            anchors: self.anchors.into_iter().map(checked).collect(),
            problems: self.problems,
        }
    }
}
