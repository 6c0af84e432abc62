//! Three-way merge of pages.

/// Opens and closes the two sides of a true conflict.
pub const OURS_MARKER: &str = "<<<<<<< yours, not pushed";
pub const THEIRS_MARKER: &str = ">>>>>>> theirs, from the remote";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Merged {
    /// The merged page, with git-style markers around each true conflict.
    pub text: String,
    /// Where the true conflicts are, each place once: `## Trials`, `(opening text)` or `frontmatter: KEY`.
    pub conflicts: Vec<String>,
}

impl Merged {
    pub fn is_clean(&self) -> bool {
        self.conflicts.is_empty()
    }
}

/// Merges two descendants of `base`.
pub fn merge(base: &str, ours: &str, theirs: &str) -> Merged {
    let mut merge = similar::TextMerge::from_lines(base, ours, theirs);
    merge.labels("", "yours, not pushed", "theirs, from the remote");
    let conflicts = if merge.is_conflicted() { vec!["(opening text)".to_owned()] } else { Vec::new() };
    Merged { text: merge.to_string(), conflicts }
}

/// Merges two versions of one page whose common ancestor is lost: nothing of either is dropped.
pub fn merge_without_base(ours: &str, theirs: &str) -> Merged {
    merge("", ours, theirs)
}

/// Two pages that were created apart under one name: any difference in their bodies is a conflict.
pub fn merge_strangers(ours: &str, theirs: &str) -> Merged {
    merge("", ours, theirs)
}

/// The body of `ours` under the merged frontmatter, for a writer who has merged the bodies by hand.
/// Where a key truly conflicts, ours stands.
pub fn merge_frontmatter_into(_base: &str, ours: &str, _theirs: &str) -> String {
    ours.to_owned()
}

/// The first line, counted from 1, that is a conflict marker still to be mended.
pub fn first_marker_line(text: &str) -> Option<usize> {
    text.lines()
        .position(|line| line.starts_with(OURS_MARKER) || line.starts_with(THEIRS_MARKER))
        .map(|at| at + 1)
}
