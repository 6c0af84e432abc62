//! Random edits to a shared base. Every line that a writer types is unique, so each can be traced.

use fastrand::Rng;

use super::*;

const CASES: u64 = 2000;

struct Writer {
    random: Rng,
    lines_typed: usize,
}

impl Writer {
    fn words(&mut self) -> String {
        self.lines_typed += 1;
        let noise: String = (0..6).map(|_| self.random.lowercase()).collect();
        format!("{noise} no{}", self.lines_typed)
    }

    fn block(&mut self) -> Vec<String> {
        let shapes = [
            "- @",
            "- @",
            "- @",
            "  - @",
            "- @\n  @",
            "1. @",
            "\n@",
            "@",
            "\n## @\n",
            "\n### @\n- @",
            "```\n- @\n```",
            "\n|@|\n|-|\n|@|",
        ];
        let shape = shapes[self.random.usize(..shapes.len())];
        shape.split('\n').map(|line| line.replace('@', &self.words())).collect()
    }

    fn edited(&mut self, base: &[String], edits: usize) -> Vec<String> {
        let mut lines = base.to_vec();
        for _ in 0..edits {
            // The end of a page is where writers meet most often.
            let at = self.random.usize(..=lines.len() + 2).min(lines.len());
            match self.random.u8(..4) {
                0 if at < lines.len() => drop(lines.remove(at)),
                1 if lines.get(at).is_some_and(|line| is_traced(line)) => {
                    let words = self.words();
                    lines[at].push_str(&words);
                }
                _ => drop(lines.splice(at..at, self.block())),
            }
        }
        lines
    }
}

fn is_traced(line: &str) -> bool {
    line.contains(" no")
}

fn traced(text: &str) -> Vec<&str> {
    text.lines().filter(|line| is_traced(line)).collect()
}

/// Git's result stands, even where it doubles a line that both sides added.
fn git_merges(versions: [&str; 3]) -> bool {
    body::merge_as_git(&versions.map(body::lines)).is_ok()
}

fn page(lines: &[String]) -> String {
    lines.iter().map(|line| format!("{line}\n")).collect()
}

fn count(text: &str, line: &str) -> usize {
    text.lines().filter(|own| *own == line).count()
}

/// The base, ours and theirs. Some edits reach both sides, as after a push whose reply was lost.
fn cases() -> impl Iterator<Item = [String; 3]> {
    (0..CASES).map(|seed| {
        let mut writer = Writer { random: Rng::with_seed(seed), lines_typed: 0 };
        let base: Vec<_> = (0..seed % 7).flat_map(|_| writer.block()).collect();
        let shared = writer.edited(&base, usize::from(seed % 4 == 0));
        let [ours, theirs] = [1 + seed % 3, 1 + seed % 2].map(|edits| writer.edited(&shared, edits as usize));
        [page(&base), page(&ours), page(&theirs)]
    })
}

#[test]
fn added_lines_are_kept_once_and_removed_lines_stay_removed() {
    let mut clean = 0;
    for case @ [base, ours, theirs] in &cases().collect::<Vec<_>>() {
        let merged = merge(base, ours, theirs);
        clean += u64::from(merged.is_clean());
        for line in case.iter().flat_map(|text| traced(text)) {
            let sides = count(ours, line) + count(theirs, line);
            let allowed = match (count(base, line), sides) {
                // The sides may have put a line that both added under different headings or items.
                (0, 2) => 1..=2,
                (0, _) => 1..=1,
                (_, 0) => 0..=0,
                (_, 1) => 0..=usize::from(!merged.is_clean()),
                _ => 1..=1 + usize::from(!merged.is_clean()),
            };
            assert!(allowed.contains(&count(&merged.text, line)), "{line:?} in {case:#?} gave {merged:#?}");
        }
    }
    assert!((CASES / 2..CASES).contains(&clean), "{clean} clean merges do not exercise both outcomes");
}

#[test]
fn notes_appended_by_both_sides_always_merge_once_each() {
    let mut random = Rng::with_seed(1);
    for _ in 0..CASES {
        let mut notes = |pool: std::ops::Range<u8>| -> Vec<_> {
            let mut notes: Vec<_> =
                pool.filter(|_| random.bool()).map(|number| format!("- no{number}")).collect();
            random.shuffle(&mut notes);
            notes
        };
        let (old, our_notes, their_notes) = (notes(0..4), notes(4..9), notes(6..12));
        let version = |new: &[String]| format!("## Notes\n\n{}{}\n## End\n", page(&old), page(new));
        let merged = merge(&version(&[]), &version(&our_notes), &version(&their_notes));

        let mut found = traced(&merged.text);
        assert_eq!(
            merged.text,
            version(&found[old.len()..].iter().map(|note| note.to_string()).collect::<Vec<_>>())
        );
        let mut expected = [old, our_notes, their_notes].concat();
        expected.sort();
        expected.dedup();
        found.sort();
        assert_eq!(found, expected);
    }
}

#[test]
fn swapping_sides_changes_only_the_order() {
    let sorted = |merged: Merged| {
        let mut lines: Vec<_> =
            merged.text.lines().filter(|line| is_traced(line)).map(str::to_owned).collect();
        lines.sort();
        merged.is_clean().then_some(lines)
    };
    for [base, ours, theirs] in cases() {
        let (forward, backward) = (merge(&base, &ours, &theirs), merge(&base, &theirs, &ours));
        assert_eq!(sorted(forward), sorted(backward), "{base:?} {ours:?} {theirs:?}");
    }
}

#[test]
fn merging_again_changes_no_line() {
    let mut compared = 0;
    for [base, ours, theirs] in cases().filter(|case| !git_merges(case.each_ref().map(String::as_str))) {
        let merged = merge(&base, &ours, &theirs);
        for side in [&ours, &theirs] {
            if !merged.is_clean() || git_merges([&base, side, &merged.text]) {
                continue;
            }
            let again = merge(&base, side, &merged.text);
            if again.is_clean() {
                compared += 1;
                assert_eq!(traced(&again.text), traced(&merged.text), "{base:?} {side:?} {merged:?}");
            } else {
                // A line that one side removed, where the other added one, now reads as rewritten.
                let removes = |text| base.lines().any(|line| count(text, line) < count(&base, line));
                assert!(removes(&ours) || removes(&theirs), "{base:?} {side:?} {merged:?}");
            }
        }
    }
    assert!(compared > CASES / 2, "only {compared} merges were repeated");
}

#[test]
fn line_endings_change_nothing_else() {
    let crlf = |text: &str| text.replace('\n', "\r\n");
    for [base, ours, theirs] in cases().filter(|case| case.iter().all(|text| !text.is_empty())) {
        assert_eq!(merge(&base, &crlf(&ours), &theirs).text, crlf(&merge(&base, &ours, &theirs).text));
    }
}

#[test]
fn without_a_base_every_line_is_kept_once() {
    for [_, ours, theirs] in cases() {
        let merged = merge_without_base(&ours, &theirs);
        for line in [traced(&ours), traced(&theirs)].concat() {
            let allowed = 1..=1 + usize::from(!merged.is_clean());
            assert!(
                allowed.contains(&count(&merged.text, line)),
                "{line:?}: {ours:?} {theirs:?} gave {merged:?}"
            );
        }
    }
}

#[test]
fn markers_appear_exactly_with_conflicts_in_any_text() {
    let pieces = [
        "---\n",
        "\n",
        "\r\n",
        "\r",
        "\u{feff}",
        "- ",
        "  ",
        "\t",
        "# ",
        "```",
        "|",
        "|-|\n",
        "> ",
        "===",
        "é",
        "a",
        "tags: ",
        "k:",
        "[",
        "{",
        "1. ",
        "<p>",
        "private: 1\n",
    ];
    let mut random = Rng::with_seed(1);
    for _ in 0..CASES * 2 {
        let mut text = |most| -> String {
            (0..random.usize(..most)).map(|_| pieces[random.usize(..pieces.len())]).collect()
        };
        let (start, end) = (text(8), text(8));
        let [base, ours, theirs] = [(); 3].map(|()| format!("{start}{}{end}", text(12)));
        for merged in [
            merge(&base, &ours, &theirs),
            merge_without_base(&ours, &theirs),
            merge_strangers(&ours, &theirs),
        ] {
            assert_eq!(
                first_marker_line(&merged.text).is_none(),
                merged.is_clean(),
                "{base:?} {ours:?} {theirs:?}"
            );
        }
        assert_eq!(merge(&base, &base, &theirs).text, theirs);
        assert_eq!(merge(&base, &ours, &base).text, ours);
    }
}
