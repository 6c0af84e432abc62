//! The lines that enclose a conflict, and how to find ones that were left in a page.

use super::outline::{self, Kind};

/// Opens and closes the two sides of a true conflict.
pub const OURS_MARKER: &str = "<<<<<<< yours, not pushed";
pub const THEIRS_MARKER: &str = ">>>>>>> theirs, from the remote";

/// Both sides, each made of whole lines, between markers.
pub(super) fn enclose(ours: &str, theirs: &str) -> String {
    format!("{OURS_MARKER}\n{ours}=======\n{theirs}{THEIRS_MARKER}\n")
}

/// The first line, counted from 1, that is a conflict marker still to be mended.
///
/// Our own markers count anywhere, even alone. Git's count only as a pair outside code blocks,
/// since a page may be about git conflicts.
pub fn first_marker_line(text: &str) -> Option<usize> {
    let text = text.trim_start_matches('\u{feff}');
    // A formatter may have indented a marker into the list item above it.
    let is_ours = |line: &str| [OURS_MARKER, THEIRS_MARKER].iter().any(|own| line.trim().starts_with(own));
    let labelled = text.lines().position(is_ours);
    labelled.into_iter().chain(first_git_marker(text)).min().map(|index| index + 1)
}

fn first_git_marker(text: &str) -> Option<usize> {
    if !text.contains("<<<<<<< ") {
        return None;
    }
    let lines = outline::read(text);
    let is_marker =
        |index: usize, marker| lines[index].kind != Kind::Code && lines[index].text.starts_with(marker);
    let opening = (0..lines.len()).find(|&index| is_marker(index, "<<<<<<< "))?;
    (opening..lines.len()).any(|index| is_marker(index, ">>>>>>> ")).then_some(opening)
}
