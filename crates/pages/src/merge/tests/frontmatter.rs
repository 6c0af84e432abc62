use super::*;

/// As `check`, with each text the inside of a frontmatter block.
#[track_caller]
fn check_keys(cases: &[[&str; 5]]) {
    let page = |(column, text): (usize, &&str)| {
        if column == 0 { text.to_string() } else { format!("---\n{text}\n---\nBody\n") }
    };
    let pages: Vec<Vec<_>> = cases.iter().map(|case| case.iter().enumerate().map(page).collect()).collect();
    check(&pages.iter().map(|case| std::array::from_fn(|column| case[column].as_str())).collect::<Vec<_>>());
}

#[test]
#[rustfmt::skip]
fn merges_by_key() {
    check_keys(&[
        ["adjacent keys", "a: 1\nb: 1", "a: 2\nb: 1", "a: 1\nb: 2", "a: 2\nb: 2"],
        ["new keys and comments", "a: 1", "a: 1\n# why\no: 1", "a: 1\nt: 1", "a: 1\nt: 1\n# why\no: 1"],
        ["one key added at two places", "a: 1\nb: 1", "N: 1\na: 1\nb: 1", "a: 1\nb: 1\nn: 1", "a: 1\nb: 1\nN: 1"],
        ["removed key", "a: 1\nb: 1", "b: 1", "a: 1\nb: 2", "b: 2"],
        ["reordered keys", "a: 1\nb: 1", "b: 1\na: 1", "a: 2\nb: 1", "b: 1\na: 2"],
        ["respelled", "a: x y", "a: 'x y'", "a: z", "a: z"],
        ["respelled against removal", "a: x\nb: 1", "a: \"x\"\nb: 1", "b: 1", "b: 1"],
        ["respelled map", "m: {x: 1}", "m:\n  x: 1", "m: {x: 2}", "m: {x: 2}"],
        ["new comment on a changed value", "a: 1", "a: 1 # why", "a: 2", "# why\na: 2"],
        ["nested map", "m:\n  x: 1\n  y: 1\n  z: 1", "m:\n  x: 2\n  y: 1\n  z: 1", "m:\n  x: 1\n  y: 1\n  z: 2", "m:\n  x: 2\n  y: 1\n  z: 2"],
        ["indented block", "a: 1", "  a: 1\n  o: 1", "a: 2", "  a: 2\n  o: 1"],
        ["uneven keys", " a: 1\nb: 1", " a: 2\nb: 1", " a: 1\n t: 1\nb: 1\nu: 1", " a: 2\n t: 1\n b: 1\n u: 1"],
        ["flow mapping", "{a: 1, b: 1}", "{a: 2, b: 1}", "{a: 1, b: 2}", "a: 2\nb: 2"],
        ["rival values", "a: 1\nb: 1", "a: 2\nb: 2", "a: 3\nb: 1", "<\na: 2\n=\na: 3\n>\nb: 2"],
        ["change against removal", "a: 1\nb: 1", "b: 1", "a: 3\nb: 1", "<\n=\na: 3\n>\nb: 1"],
    ]);
}

#[test]
#[rustfmt::skip]
fn merges_lists_as_sets() {
    check_keys(&[
        ["additions and removals", "tags: [a, b]", "tags: [b, o]", "tags: [a, t]", "tags: [t, o]"],
        ["block lists", "tags:\n- a", "tags:\n- a\n- o", "tags:\n- a\n- t", "tags:\n- a\n- t\n- o"],
        ["one item at two places", "k:\n- a\n- b", "k:\n- n\n- a\n- b", "k:\n- a\n- b\n- n", "k:\n- n\n- a\n- b"],
        ["flow against block", "tags: [a]", "tags:\n  - a", "tags: [a, t]", "tags: [a, t]"],
        ["typed loosely", "tags: a", "tags: a, o", "Tags: #a #t", "tags: [a, t, o]"],
        ["emptied", "tags: [a, b]", "tags: [a]", "tags: [b]", "tags: []"],
        ["key removed", "x: 1\ntags: [a]", "x: 1", "x: 1\ntags: [a, t]", "x: 1\ntags: [t]"],
        ["numbers stay numbers", "ports: [80]", "ports: [80, 81]", "ports: [80, 82]", "ports: [80, 82, 81]"],
        ["links stay links", "related: []", "related: ['[[o]]']", "related: ['t, u']", "related: [\"t, u\", \"[[o]]\"]"],
        ["comments", "tags: [a] # old", "tags: [a, o] # old", "tags: [a, t] # old", "# old\ntags: [a, t, o]"],
        ["list of maps", "files:\n- p: a", "files:\n- p: a\n- p: o", "files:\n- p: a\n- p: t", "files:\n- p: a\n- p: t\n- p: o"],
    ]);
}

#[test]
#[rustfmt::skip]
fn bookkeeping_never_conflicts() {
    check_keys(&[
        ["later update", "updated: 2027-01-01", "updated: 2027-01-02T09:00:00+09:00", "updated: 2027-01-02T01:00:00Z", "updated: 2027-01-02T01:00:00Z"],
        ["earlier creation", "a: 1", "a: 1\ncreated: 2027-02-01", "a: 1\ncreated: 24 Jan 2027", "a: 1\ncreated: 24 Jan 2027"],
        ["unreadable date", "updated: x", "updated: soon", "updated: 2027-01-02", "updated: 2027-01-02"],
        ["ours stand", "author: b\nslug: b\ntype: b", "author: o\nslug: o\ntype: o", "author: t\nslug: t\ntype: t", "author: o\nslug: o\ntype: o"],
        ["they made it private", "a: 1", "a: 1\nprivate: false", "a: 1\nprivate: yes", "a: 1\nprivate: yes"],
        ["they made it public", "private: true\na: 1", "private: true\na: 2", "a: 1", "private: true\na: 2"],
    ]);
}

#[test]
#[rustfmt::skip]
fn leaves_exactly_one_block() {
    check(&[
        ["both add one", "x\n", "---\no: 1\n---\nx\n", "---\nt: 1\n---\nx\n", "---\no: 1\nt: 1\n---\nx\n"],
        ["one adds one", "x\n", "X\n", "---\nt: 1\n---\nx\n", "---\nt: 1\n---\nX\n"],
        ["one drops it", "---\na: 1\n---\nx\n", "x\n", "---\na: 1\n---\nX\n", "X\n"],
        ["never closed", "---\na: 1\nb: 1\n---\n", "---\na: 1\nb: 1\nprivate: 1\n", "---\na: 2\nb: 1\n---\n", "---\na: 2\nb: 1\nprivate: 1\n"],
        ["dropped, and added to", "---\na: 1\n---\nx\n", "x\n", "---\na: 1\nt: 1\n---\nx\n", "---\nt: 1\n---\nx\n"],
    ]);
}

#[test]
fn a_body_merged_by_hand_gets_the_merged_frontmatter() {
    let page = |keys: &str, body: &str| format!("---\n{keys}\n---\n{body}\n");
    let merged = merge_frontmatter_into(
        &page("title: b\ntags: [a]", "base"),
        &page("title: o\ntags: [a]", "by hand"),
        &page("title: t\ntags: [a, t]", "theirs"),
    );
    assert_eq!(merged, page("title: o\ntags: [a, t]", "by hand"));
}

#[test]
fn a_private_mark_in_a_second_block_outlasts_lines_that_come_above_it() {
    let page = |body: &str| format!("---\ntags: [a]\n---\n{body}");
    let (base, private, public) = (page("Old\n"), page("---\nprivate: true\n---\nOld\n"), page("New\nOld\n"));
    for (ours, theirs) in [(&private, &public), (&public, &private)] {
        for merged in
            [crate::merge::merge(&base, ours, theirs), crate::merge::merge_without_base(ours, theirs)]
        {
            assert!(crate::Page::parse(&merged.text).is_private(), "{}", merged.text);
        }
    }
}
