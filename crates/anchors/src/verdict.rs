//! What became of cited code.

use serde::{Deserialize, Serialize};

use crate::Citation;

/// From best to worst. A page takes its worst anchor's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The lines are in that file, at whatever line.
    Current,
    /// They are in another file.
    Moved,
    /// They are absent, and there is too little history here to say why.
    Unknown,
    /// This branch never had them.
    Unmerged,
    /// They are recognisably there, and edited.
    Changed,
    /// This branch's history had them, and they were removed.
    Gone,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Verdict::Current => "current",
            Verdict::Moved => "moved",
            Verdict::Unknown => "unknown",
            Verdict::Unmerged => "unmerged",
            Verdict::Changed => "changed",
            Verdict::Gone => "gone",
        }
    }

    /// The code is here as the page describes it.
    pub fn holds(self) -> bool {
        self <= Verdict::Moved
    }

    /// The code is known not to be as the page describes it.
    pub fn is_doubtful(self) -> bool {
        self >= Verdict::Unmerged
    }

    /// The code has moved on from the page.
    pub fn is_outdated(self) -> bool {
        self >= Verdict::Changed
    }

    /// Of several fingerprints for one citation, the one that says most about this checkout decides.
    pub(crate) fn preference(self) -> u8 {
        match self {
            Verdict::Current => 0,
            Verdict::Moved => 1,
            Verdict::Changed => 2,
            Verdict::Gone => 3,
            Verdict::Unknown => 4,
            Verdict::Unmerged => 5,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub verdict: Verdict,
    /// Where the code is now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<Citation>,
    /// The commit that edited, moved or removed it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<String>,
}

impl From<Verdict> for Finding {
    fn from(verdict: Verdict) -> Finding {
        Finding { verdict, at: None, commit: None }
    }
}
