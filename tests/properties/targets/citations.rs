//! A page's `files` and `fingerprints`, and the code that they are about.

use std::path::{Component, Path};

use ctx_anchors::{Anchors, Fingerprint, Lines, Source};

use super::{seed, texts};

const CODE: &str =
    "import net\n\ndef total(lines):\n    # Sum.\n    return sum(line.cents for line in lines)\n";

pub fn seeds() -> Vec<Vec<u8>> {
    let print = Fingerprint::take(&Source::new(CODE), Lines { first: 3, last: 5 }, 1).unwrap();
    vec![
        seed(&["net.py:3-5\nsrc\\a b.rs#L1-L2\ndocs/", &format!("{print} net.py:3-5"), CODE]),
        seed(&["`a.py:1,4-6`\nb.py (lines 2–3)\n../c:1:2\n./d::e\nC:/f\n~/g", "x a.py:1", "é\r\n密 x\n"]),
    ]
}

pub fn check(input: &[u8]) {
    let [files, fingerprints, code] = texts(input);
    let lines = |text: &str| text.lines().map(str::to_owned).collect::<Vec<_>>();
    let (read, source) = (Anchors::read(&lines(&files), &lines(&fingerprints)), Source::new(&code));
    // After a citation, `4-6` is more of its lines and not a file.
    if read.anchors.iter().all(|anchor| anchor.citation.path.contains(char::is_lowercase)) {
        assert_eq!(Anchors::read(&read.files(), &read.fingerprints()).anchors, read.anchors);
    }

    let is_in_code = |lines: Lines| 0 < lines.first && lines.last <= source.line_count();
    for anchor in &read.anchors {
        for path in anchor.prints.iter().map(|print| &print.path).chain([&anchor.citation.path]) {
            assert!(Path::new(path).components().all(|name| matches!(name, Component::Normal(_))), "{path}");
            assert!(path.as_bytes().get(1) != Some(&b':'), "{path} names a drive");
        }
        for print in &anchor.prints {
            assert!(print.fingerprint.locate(&source, anchor.near()).is_none_or(is_in_code));
        }
        let Some(cited) = anchor.citation.lines.filter(|lines| is_in_code(*lines)) else { continue };
        if let Some(print) = Fingerprint::take(&source, cited, 1) {
            assert_eq!(print.to_string().parse().as_ref(), Ok(&print));
            assert!(print.exact(&source, cited.first).is_some(), "{cited:?} is not found where it was cited");
        }
    }
}
