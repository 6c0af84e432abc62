//! A base and two versions of it.

use ctx_pages::Page;
use ctx_pages::merge::{first_marker_line, merge, merge_strangers, merge_without_base};

use super::pages::PAGE;
use super::{seed, texts};

pub fn seeds() -> Vec<Vec<u8>> {
    let with = |old, new| PAGE.replace(old, new);
    vec![
        seed(&[PAGE, &with("- one", "- one\n- ours"), &with("- one", "- one\n- theirs")]),
        seed(&[PAGE, &with("tax,", "vat,"), &with("# who", "private: true").replace('\n', "\r\n")]),
        seed(&["a\n\nb\n", "A\n\nb\n", "B\n\nb"]),
        seed(&["# T\n", "# T\n## A\n1. a\n2. b\n", "# T\n## B\nc\n## A\n1. d\n"]),
        seed(&["|a|\n|-|\n", "|a|\n|-|\n|b|x|\n", "|a|\n|-|\n|b|y|\n|c|\n"]),
        seed(&["---\ntags: [a]\n---\n", "---\ntags: [a, b]\nk: 1\n---\n", "---\ntags:\n- c\nk: 2\n---\nx\n"]),
    ]
}

pub fn check(input: &[u8]) {
    let versions = texts(input);
    let [base, ours, theirs] = &versions;
    assert_eq!(merge(base, base, theirs).text, *theirs);
    assert_eq!(merge(base, ours, base).text, *ours);

    let has_markers = versions.iter().any(|text| text.contains("<<<<<<<") || text.contains(">>>>>>>"));
    let outcomes = [
        (base.as_str(), merge(base, ours, theirs)),
        ("", merge_without_base(ours, theirs)),
        ("", merge_strangers(ours, theirs)),
    ];
    for (base, merged) in outcomes {
        assert!(has_markers || first_marker_line(&merged.text).is_none() == merged.is_clean(), "{merged:?}");
        for side in [ours, theirs].map(|text| Page::parse(text)) {
            // Two sides may spell one item with different bullets or numbers.
            let added = side.body().lines().map(|line| line.trim_matches(|it: char| !it.is_alphabetic()));
            for line in added.filter(|line| !base.contains(line)) {
                assert!(merged.text.contains(line), "{line:?} is not in {merged:?}");
            }
            if side.is_private() && !Page::parse(base).is_private() && merged.is_clean() {
                assert!(Page::parse(&merged.text).is_private(), "{merged:?} is public");
            }
        }
    }
}
