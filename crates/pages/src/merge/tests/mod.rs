mod bodies;
mod frontmatter;
mod properties;

use super::*;

/// Markers as the tables spell them: `<`, `=` and `>`.
fn short_markers(text: &str) -> String {
    text.replace(OURS_MARKER, "<").replace("=======", "=").replace(THEIRS_MARKER, ">")
}

/// Rows are a name, the base, ours, theirs and the result. Swapping sides must not change whether it is clean.
#[track_caller]
fn check(cases: &[[&str; 5]]) {
    let mut failures = Vec::new();
    for [name, base, ours, theirs, expected] in cases {
        let merged = merge(base, ours, theirs);
        let text = short_markers(&merged.text);
        let is_clean = !merged.text.contains(OURS_MARKER);
        if text != *expected
            || merged.is_clean() != is_clean
            || merge(base, theirs, ours).is_clean() != is_clean
        {
            failures.push(format!("{name}: got {text:?}, with conflicts in {:?}", merged.conflicts));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
