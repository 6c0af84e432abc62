use super::*;

#[test]
#[rustfmt::skip]
fn keeps_both_sides_list_items() {
    check(&[
        ["bullets", "- a\n", "- a\n- o\n", "- a\n- t\n", "- a\n- t\n- o\n"],
        ["numbered", "1. a\n", "1. a\n2. o\n", "1. a\n2. t\n", "1. a\n2. t\n2. o\n"],
        ["tasks", "- [x] a\n", "- [x] a\n- [ ] o\n", "- [x] a\n- [ ] t\n", "- [x] a\n- [ ] t\n- [ ] o\n"],
        ["loose list", "- a\n", "- a\n\n- o\n", "- a\n\n- t\n", "- a\n\n- t\n\n- o\n"],
        ["first items", "## L\n", "## L\n\n- o\n", "## L\n\n- t\n", "## L\n\n- t\n- o\n"],
        ["first items above a section", "## L\n\n## Z\n", "## L\n\n- o\n\n## Z\n", "## L\n\n- t\n\n## Z\n", "## L\n\n- t\n- o\n\n## Z\n"],
        ["empty base", "", "- o\n", "- t\n", "- t\n- o\n"],
        ["items that end alike", "- a\n", "- a\n- o\n  same\n", "- a\n- t\n  same\n", "- a\n- t\n  same\n- o\n  same\n"],
        ["child stays with its parent", "- a\n", "- a\n  - o\n", "- a\n- t\n", "- a\n  - o\n- t\n"],
        ["children of one new item", "", "- n\n  - o\n", "- n\n  - t\n", "- n\n  - t\n  - o\n"],
        ["shared item once", "- a\n", "- a\n- s\n- o\n", "- a\n- t\n- s\n", "- a\n- t\n- s\n- o\n"],
        ["shared item renumbered", "", "1. s\n2. o\n", "1. t\n2. s\n", "1. t\n2. s\n2. o\n"],
        ["shared item beside a removal", "- a\n- old\n", "- a\n- old\n- shared\n- o\n", "- a\n- shared\n", "- a\n- shared\n- o\n"],
        ["item and paragraph", "- a\n", "- a\n- o\n", "- a\n\nText.\n", "- a\n- o\n\nText.\n"],
        ["one task in two states", "", "- [ ] s\n", "- [x] s\n", "<\n- [ ] s\n=\n- [x] s\n>\n"],
        ["rival ends of an item", "- a\n", "- a\n  o\n", "- a\n  t\n", "- a\n<\n  o\n=\n  t\n>\n"],
    ]);
}

#[test]
#[rustfmt::skip]
fn keeps_both_sides_sections() {
    check(&[
        ["at the end", "a\n", "a\n\n## O\n\no\n", "a\n\n## T\n\nt\n", "a\n\n## T\n\nt\n\n## O\n\no\n"],
        ["in the middle", "a\n\n## Z\n", "a\n\n## O\no\n\n## Z\n", "a\n\n## T\nt\n\n## Z\n", "a\n\n## T\nt\n\n## O\no\n\n## Z\n"],
        ["item stays in its list", "- a\n", "- a\n- o\n", "- a\n\n## T\n- t\n", "- a\n- o\n\n## T\n- t\n"],
        ["underlined heading stays one", "- a\n\n", "- a\n\n- o\n", "- a\n\nT\n--\n", "- a\n\n- o\n\nT\n--\n"],
        ["subsection stays in its section", "## A\n", "## A\n### O\n", "## A\n## T\n", "## A\n### O\n## T\n"],
        ["shared section once", "", "## S\ns\n## O\n", "## T\n## S\ns\n", "## T\n## S\ns\n## O\n"],
        ["one heading, two lists", "a\n", "a\n\n## N\n\n- o\n", "a\n\n## N\n\n- t\n", "a\n\n## N\n\n- t\n- o\n"],
        ["one heading, rival prose", "", "## N\no\n## O\n", "## N\nt\n", "## N\n<\no\n=\nt\n>\n## O\n"],
        ["one heading, list against prose", "", "## N\n- o\n", "## N\nt\n", "## N\n<\n- o\n=\nt\n>\n"],
        ["rival titles", "a\n", "# O\n\na\n", "# T\n\na\n", "<\n# O\n=\n# T\n>\n\na\n"],
        ["containing insertion wins", "a\n", "a\n\nb\n\nc\n", "a\n\nb\n", "a\n\nb\n\nc\n"],
        ["repeated headings", "## N\n- a\n## N\n- b\n", "## N\n- a\n- o\n## N\n- b\n", "## N\n- a\n- t\n## N\n- B\n", "## N\n- a\n- t\n- o\n## N\n- B\n"],
    ]);
}

#[test]
#[rustfmt::skip]
fn keeps_both_sides_table_rows() {
    check(&[
        ["appended", "|k|v|\n|-|-|\n", "|k|v|\n|-|-|\n|o|1|\n", "|k|v|\n|-|-|\n|t|2|\n", "|k|v|\n|-|-|\n|t|2|\n|o|1|\n"],
        ["row stays in its table", "|k|\n|-|\n", "|k|\n|-|\n|o|\n", "|k|\n|-|\n\n- t\n", "|k|\n|-|\n|o|\n\n- t\n"],
        ["one first cell", "|k|v|\n|-|-|\n", "|k|v|\n|-|-|\n|s|1|\n", "|k|v|\n|-|-|\n|s|2|\n", "|k|v|\n|-|-|\n<\n|s|1|\n=\n|s|2|\n>\n"],
        ["new column", "|k|\n|-|\n", "|k|v|\n|-|-|\n", "|k|\n|-|\n|t|\n", "|k|v|\n<\n|-|-|\n=\n|-|\n|t|\n>\n"],
    ]);
}

#[test]
#[rustfmt::skip]
fn takes_changes_that_only_touch() {
    check(&[
        ["adjacent items", "- a\n- b\n", "- A\n- b\n", "- a\n- B\n", "- A\n- B\n"],
        ["alternate items", "- a\n- b\n- c\n", "- A\n- b\n- C\n", "- a\n- B\n- c\n", "- A\n- B\n- C\n"],
        ["item after an edited one", "- a\n", "- A\n", "- a\n- t\n", "- A\n- t\n"],
        ["item after a removed one", "- a\n- b\n", "- a\n", "- a\n- b\n- t\n", "- a\n- t\n"],
        ["item between removed ones", "- a\n- b\n", "", "- a\n- t\n- b\n", "- t\n"],
        ["edit and append against append", "- a\n", "- a!\n- o\n", "- a\n- t\n", "- a!\n- t\n- o\n"],
        ["same edit, then appends", "- a\n", "- A\n- o\n", "- A\n- t\n", "- A\n- t\n- o\n"],
        ["same removal, then a section", "- a\n- b\n", "- a\n", "- a\n\n## T\n", "- a\n\n## T\n"],
        ["overlapping removals", "- a\n- b\n- c\n- d\n", "- c\n- d\n", "- a\n- d\n", "- d\n"],
        ["child under an edited item", "- a\n", "- A\n", "- a\n  - t\n", "- A\n  - t\n"],
        ["renamed heading", "## H\ntext\n", "## New\ntext\n", "## H\nText!\n", "## New\nText!\n"],
        ["renamed underlined heading", "H\n-\ntext\n", "New\n---\ntext\n", "H\n-\nText!\n", "New\n---\nText!\n"],
        ["section boundary", "a\n## H\n", "A\n## H\n", "a\n## New\n", "A\n## New\n"],
        ["paragraph after an edited one", "a\n", "A\n", "a\n\nt\n", "A\n\nt\n"],
    ]);
}

#[test]
#[rustfmt::skip]
fn marks_true_conflicts_narrowly() {
    check(&[
        ["rival edits", "7 days\n", "14 days\n", "30 days\n", "<\n14 days\n=\n30 days\n>\n"],
        ["no merge within a line", "a b c\n", "A b c\n", "a b C\n", "<\nA b c\n=\na b C\n>\n"],
        ["edit against removal", "- a\n- b\n", "- a\n", "- a\n- B\n", "- a\n<\n=\n- B\n>\n"],
        ["edit against a wider removal", "- a\n- b\n", "", "- a\n- B\n", "<\n=\n- B\n>\n"],
        ["neighbours merge around it", "- a\n- b\n- c\n", "- a!\n- b1\n- c\n", "- a\n- b2\n- c!\n", "- a!\n<\n- b1\n=\n- b2\n>\n- c!\n"],
        ["rival paragraphs", "a\n", "a\n\no\n", "a\n\nt\n", "a\n\n<\no\n=\nt\n>\n"],
        ["one paragraph", "a\nb\n", "A\nb\n", "a\nB\n", "<\nA\nb\n=\na\nB\n>\n"],
        ["items in a fence", "```\n- a\n```\n", "```\n- a\n- o\n```\n", "```\n- a\n- t\n```\n", "```\n- a\n<\n- o\n=\n- t\n>\n```\n"],
        ["headings in a fence", "~~~\n~~~\n", "~~~\n# o\n~~~\n", "~~~\n# t\n~~~\n", "~~~\n<\n# o\n=\n# t\n>\n~~~\n"],
        ["child of a removed item", "- a\n- b\n", "- a\n", "- a\n- b\n  - t\n", "- a\n<\n=\n- b\n  - t\n>\n"],
        ["item in a removed section", "a\n## H\n- b\n", "a\n", "a\n## H\n- b\n- t\n", "a\n<\n=\n## H\n- b\n- t\n>\n"],
    ]);
}

#[test]
#[rustfmt::skip]
fn matching_blank_lines_move_no_text() {
    check(&[
        ["removed heading stays removed", "a\n\n## H\n\n- b\n", "a\n\n\no\n## H\n- b\n- o\n", "a\n\n\n- b\n- t\n", "a\n\n\no\n- b\n- t\n- o\n"],
        ["one item on either side of a blank line", "- a\n\n- z\n", "- a\n- s\n\n- z\n- o\n", "- a\n\n- s\n- z\n- t\n", "- a\n\n- s\n\n- z\n- t\n- o\n"],
        ["shared section stays single", "- a\n\nsome text\n", "- a\n- s\n\nsome text\n\n## S\n", "- a\n- s\n- t\n\nsome text!\n\n## S\n", "- a\n- s\n- t\n\nsome text!\n\n## S\n"],
    ]);
}

#[test]
fn a_move_does_not_bring_back_a_removed_item() {
    assert!(!merge("- a\n- b\n- c\n", "- b\n- c\n- a\n", "- b\n- c\n- t\n").is_clean());
}

#[test]
#[rustfmt::skip]
fn endings_never_conflict() {
    check(&[
        ["we converted", "- a\n", "- a\r\n- o\r\n", "- a\n- t\n", "- a\r\n- t\r\n- o\r\n"],
        ["they converted", "- a\n", "- a\n- o\n", "\u{feff}- a\r\n", "\u{feff}- a\r\n- o\r\n"],
        ["they dropped the mark", "\u{feff}a\n", "\u{feff}A\n", "a\n", "A\n"],
        ["no final newline", "- a", "- a\n- o", "- a\n- t", "- a\n- t\n- o"],
        ["they ended the line", "- a", "- a\n- o", "- a\n", "- a\n- o\n"],
        ["mixed", "a\r\n\nb\n\r\nc\n", "A\r\n\nb\n\r\nc\n", "a\r\n\nb\r\n\r\nC\n", "A\r\n\nb\r\n\r\nC\n"],
        ["markers follow suit", "a\r\n", "o\r\n", "t\r\n", "<\r\no\r\n=\r\nt\r\n>\r\n"],
    ]);
}

#[test]
fn names_each_place_once() {
    let page = |word| {
        format!(
            "---\ntitle: {word}\n---\n{word}\n\n## A\nw\nx\ny\nz\n## B\n```\n## no\n{word}\n```\n1\n2\n3\n{word}\n"
        )
    };
    let merged = merge(&page("base"), &page("ours"), &page("theirs"));
    assert_eq!(merged.conflicts, ["frontmatter: title", "(opening text)", "## B"]);
    assert_eq!(merge("a\n## B\nb\n", "a\n", "a\n## B\nB\n").conflicts, ["## B"]);
}

#[test]
fn keeps_everything_when_the_base_is_lost() {
    let cases = [
        ["a\n\nb\n", "b\n\nc\n", "a\n\nb\n\nc\n"],
        ["- a\n- o\n", "- a\r\n- t", "- a\n- t\n- o\n"],
        ["- x\n- y\n", "- y\n- x\n", "- y\n- x\n"],
        ["a\n\n## O\n\n- o\n", "a\n\n## T\n\n- t\n", "a\n\n## T\n\n- t\n\n## O\n\n- o\n"],
        ["a\n7 days\n", "a\n9 days\n", "a\n<\n7 days\n=\n9 days\n>\n"],
        ["---\ntags: [o]\n---\na\n", "---\ntags: [t]\nk: v\n---\na\n", "---\ntags: [t, o]\nk: v\n---\na\n"],
    ];
    for [ours, theirs, expected] in cases {
        assert_eq!(short_markers(&merge_without_base(ours, theirs).text), expected);
    }
}

#[test]
fn strangers_merge_only_with_equal_bodies() {
    let cases = [
        [
            "---\nauthor: o\ntags: [o]\n---\na\n",
            "---\r\nauthor: t\r\ntags: [t]\r\n---\r\na",
            "---\nauthor: o\ntags: [t, o]\n---\na\n",
        ],
        ["- a\n", "- a\n- t\n", "- a\n<\n=\n- t\n>\n"],
        ["", "t\n", "<\n=\nt\n>\n"],
    ];
    for [ours, theirs, expected] in cases {
        assert_eq!(short_markers(&merge_strangers(ours, theirs).text), expected);
    }
}

#[test]
fn finds_markers_left_in_a_page() {
    let git = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n";
    let cases = [
        (merge("x\na\n", "x\no\n", "x\nt\n").text, Some(2)),
        (format!("\u{feff}{OURS_MARKER}\r\n"), Some(1)),
        (format!("```\n{THEIRS_MARKER}\n```\n"), Some(2)),
        (format!("- a\n  {OURS_MARKER}\n"), Some(2)),
        (format!("Look for `{OURS_MARKER}`.\n"), None),
        (format!("text\n{git}"), Some(2)),
        (format!("```\n{git}```\n"), None),
        (format!("```\n{git}```\n{git}"), Some(8)),
        ("Title\n=======\n".to_owned(), None),
        (">>>>>>> deep quote\n<<<<<<< arrow\n".to_owned(), None),
    ];
    for (text, expected) in cases {
        assert_eq!(first_marker_line(&text), expected, "{text}");
    }
}
