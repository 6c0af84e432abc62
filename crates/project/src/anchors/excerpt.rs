//! Today's code at the place where an anchor was found.

use std::path::Path;

use ctx_anchors::{Citation, Content, Lines, Tree};

use crate::Project;

const MOST_LINES: usize = 40;
/// Of a file that is cited whole.
const OPENING_LINES: usize = 12;
const MOST_BYTES: usize = 8_000;

/// Lines of a file in the checkout, with its secrets redacted.
#[derive(Debug)]
pub struct Excerpt {
    pub first_line: u32,
    pub text: String,
    /// How many more lines are cited.
    pub left_out: usize,
}

impl Project {
    /// One for each place. A folder, and a file that may not be opened, has none.
    pub fn excerpts<'a>(
        &self,
        folder: &Path,
        places: impl Iterator<Item = Option<&'a Citation>>,
    ) -> Vec<Option<Excerpt>> {
        let tree = std::cell::LazyCell::new(|| self.workplace(folder).tree());
        places.map(|place| Excerpt::at(&tree, place?)).collect()
    }
}

impl Excerpt {
    fn at(tree: &Tree, place: &Citation) -> Option<Excerpt> {
        let Content::Text(file) = tree.read(&place.path) else { return None };
        let (lines, most) = place
            .lines
            .map_or((Lines { first: 1, last: u32::MAX }, OPENING_LINES), |lines| (lines, MOST_LINES));
        // The cited lines may be the middle of a key, so the whole file is searched, and each line keeps its number.
        let shown = ctx_redact::redact_keeping_lines(&file);
        let cited = lines.of(&shown);
        let text = cited[..cited.len().min(most)].join("\n");
        let text = ctx_pages::text::clip(&text, MOST_BYTES).into_owned();
        Some(Excerpt { first_line: lines.first, text, left_out: cited.len().saturating_sub(most) })
    }
}
