use serde_json::json;

use super::*;
use crate::wiring::document::path;

fn item(index: usize) -> Vec<Step> {
    [path(["h", "e"]), vec![Step::Index(index)]].concat()
}

fn add(document: &mut Document) -> Result<(), Flaw> {
    set(document, &item(usize::MAX), json!({"c": "x"}))
}

#[test]
fn an_addition_leaves_no_trace() {
    // Columns: name, before, after. `@` stands for our member.
    let cases = [
        ("empty", "", "h:\n  e:\n    - @\n"),
        ("only comments", "# é", "# é\nh:\n  e:\n    - @"),
        ("only a marker", "---\n", "---\nh:\n  e:\n    - @\n"),
        ("end marker", "---\na: 1\n...\n", "---\na: 1\nh:\n  e:\n    - @\n...\n"),
        (
            "comments",
            "a: # é\n  b: 1 # c\n  # d: 2\n\n# z\n",
            "a: # é\n  b: 1 # c\n  # d: 2\nh:\n  e:\n    - @\n\n# z\n",
        ),
        ("four spaces", "a:\n    b: 1\n", "a:\n    b: 1\nh:\n    e:\n        - @\n"),
        ("BOM, CRLF, no last newline", "\u{feff}a: 1\r\nb:", "\u{feff}a: 1\r\nb:\r\nh:\r\n  e:\r\n    - @"),
        ("block text", "a: |\n  ☕\n\n  # t\n\n# z\n", "a: |\n  ☕\n\n  # t\nh:\n  e:\n    - @\n\n# z\n"),
        ("mixed line endings", "a: 1\r\nb: 2\n", "a: 1\r\nb: 2\nh:\n  e:\n    - @\n"),
        ("quoted last", "a: 'x' # c\n# z\n", "a: 'x' # c\nh:\n  e:\n    - @\n# z\n"),
        ("braces", "h: {} # c\nz: 1\n", "h: # c\n  e:\n    - @\nz: 1\n"),
        ("left out", "h:\n# c\nz: 1\n", "h:\n  e:\n    - @\n# c\nz: 1\n"),
        ("null", "'h': null\n", "'h':\n  e:\n    - @\n"),
        ("empty list", "h:\n  e: [ ]\n", "h:\n  e:\n    - @\n"),
        (
            "dashes not indented",
            "h:\n  e:\n  # a-b\n  - c: y\n    t: 1\nz: 1\n",
            "h:\n  e:\n  # a-b\n  - c: y\n    t: 1\n  - @\nz: 1\n",
        ),
        ("flow list", "h:\n  e: [{c: y}, ]\n", "h:\n  e: [{c: y}, {\"c\":\"x\"}, ]\n"),
        ("flow root", "{a: 1}\n", "{a: 1, \"h\":{\"e\":[{\"c\":\"x\"}]}}\n"),
        ("empty in flow", "h: {e: []}\n", "h: {e: [{\"c\":\"x\"}]}\n"),
        ("empty root", "{}\n", "{\"h\":{\"e\":[{\"c\":\"x\"}]}}\n"),
        ("anchors elsewhere", "a: &a {1: 2}\nb: *a\n", "a: &a {1: 2}\nb: *a\nh:\n  e:\n    - @\n"),
    ];
    for (name, before, after) in cases {
        let mut document = Document::of(before);
        add(&mut document).unwrap_or_else(|flaw| panic!("{name}: {flaw}\n{}", document.text));
        assert_eq!(document.text().unwrap(), after.replace('@', "c: \"x\""), "{name}");
        let count = get(&document, &path(["h", "e"])).unwrap().unwrap().as_array().unwrap().len();
        remove(&mut document, &item(count - 1)).unwrap_or_else(|flaw| panic!("{name}: {flaw}"));
        assert_eq!(document.text().unwrap(), before, "{name}");
    }
}

#[test]
fn an_empty_mapping_comes_back_after_several_additions() {
    let (mut document, places) = (Document::of("h: {}\nz: 1\n"), [path(["h", "a"]), path(["h", "b"])]);
    places.iter().for_each(|place| set(&mut document, place, json!(1)).unwrap());
    places.iter().for_each(|place| remove(&mut document, place).unwrap());
    assert_eq!(document.text().unwrap(), "h: {}\nz: 1\n");
}

#[test]
fn removal_spares_what_came_later() {
    let cases = [
        ("h:\n  e:\n  - c: a long\n      line\n  - c: y\n", "h:\n  e:\n  - c: y\n"),
        ("h:\n  e:\n    - c: x\n  f: []\n", "h:\n  f: []\n"),
        ("h:\n  # mine\n  e:\n    - c: x\nz: 1\n", "h:\n  # mine\nz: 1\n"),
        ("h: {e: [{c: x}, {c: y}]}\n", "h: {e: [{c: y}]}\n"),
    ];
    for (before, after) in cases {
        let mut document = Document::of(before);
        remove(&mut document, &item(0)).unwrap();
        assert_eq!(document.text().unwrap(), after);
    }
}

#[test]
fn replaces_a_scalar_in_place() {
    let mut document = Document::of("a: é\nb: 'o''ld' # c\n");
    set(&mut document, &path(["b"]), "it's: #1".into()).unwrap();
    assert_eq!(document.text().unwrap(), "a: é\nb: \"it's: #1\" # c\n");
}

#[test]
fn refuses_what_it_cannot_edit_safely() {
    let cases = [
        ("é: 1\nh: [1\n", "line 3"),
        ("a: 1\r\r\n", "line 1, column 5: a line ends in CR alone"),
        ("h: 3\n", "line 1, column 4: expected a mapping"),
        ("h:\n  e: {a: 1}\n", "line 2, column 6: expected a list"),
        ("a: &a {f: 1}\nh: *a\n", "line 2, column 4: expected a mapping"),
        ("h: &a {f: 1}\nb: *a\n", "would change other settings"),
        ("a: 1\n---\nb: 2\n", "expected one document"),
    ];
    for (text, expected) in cases {
        let flaw = add(&mut Document::of(text)).unwrap_err().to_string();
        assert!(flaw.contains(expected), "{text}: {flaw}");
    }
}
