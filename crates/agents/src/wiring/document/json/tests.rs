use proptest::prelude::*;
use serde_json::json;

use super::*;

fn target() -> Vec<Step> {
    path(["a", "b"])
}

#[test]
fn an_addition_looks_like_its_file_and_leaves_no_trace() {
    // Columns: name, before, after setting a.b to 1.
    let cases = [
        ("empty file", "", "{\n  \"a\": {\n    \"b\": 1\n  }\n}\n"),
        ("empty object", "{ }", "{\n  \"a\": {\n    \"b\": 1\n  }\n}"),
        ("one line", r#"{"z":0}"#, r#"{"z":0, "a": {"b":1}}"#),
        ("tabs", "{\n\t\"z\": 0\n}\n", "{\n\t\"z\": 0,\n\t\"a\": {\n\t\t\"b\": 1\n\t}\n}\n"),
        ("empty parent", "{\n    \"a\": {\n    }\n}", "{\n    \"a\": {\n        \"b\": 1\n    }\n}"),
        ("inline parent", "{\n  \"a\": { \"z\": 0 }\n}", "{\n  \"a\": { \"z\": 0, \"b\": 1 }\n}"),
        (
            "BOM and CRLF",
            "\u{feff}{\r\n \"z\": 0\r\n}",
            "\u{feff}{\r\n \"z\": 0,\r\n \"a\": {\r\n  \"b\": 1\r\n }\r\n}",
        ),
        ("comment", "{\"a\": {\n  \"z\": 0 // why\n}}", "{\"a\": {\n  \"z\": 0, // why\n  \"b\": 1\n}}"),
        ("trailing comma", "{\"a\": {\n  \"z\": 0,\n}}", "{\"a\": {\n  \"z\": 0,\n  \"b\": 1,\n}}"),
        ("only a comment", "{\n \"a\": { // none\n }\n}", "{\n \"a\": { // none\n  \"b\": 1\n }\n}"),
        ("repeated key", r#"{"a": {"b": 0}, "a": {"z": 0}}"#, r#"{"a": {"b": 0}, "a": {"z": 0, "b": 1}}"#),
        ("half an emoji", r#"{"a": {"z": "\ud83d\\ud83d"}}"#, r#"{"a": {"z": "\ud83d\\ud83d", "b": 1}}"#),
    ];
    for (name, before, after) in cases {
        let mut document = Document::of(before);
        set(&mut document, &target(), json!(1)).unwrap();
        assert_eq!(document.text().unwrap(), after, "{name}");
        remove(&mut document, &target()).unwrap();
        assert_eq!(document.text().unwrap(), before, "{name}");
    }
}

#[test]
fn removal_keeps_what_others_added_since() {
    // Columns: name, before, after removing a.b (`None` is no file).
    let cases = [
        ("first of a row", r#"{"a": {"b": 1, "z": 0}}"#, Some(r#"{"a": {"z": 0}}"#)),
        ("first line", "{\"a\": {\n \"b\": 1,\n \"z\": 0\n}}", Some("{\"a\": {\n \"z\": 0\n}}")),
        ("middle", r#"{"a": {"y": 0, "b": 1, "z": 0}}"#, Some(r#"{"a": {"y": 0, "z": 0}}"#)),
        ("under a comment", "{\"a\": { // c\n \"b\": 1 }}", Some("{\"a\": { // c\n }}")),
        ("parent", r#"{"a": {"b": 1}, "z": 0}"#, Some(r#"{"z": 0}"#)),
        ("absent", r#"{"a": {}}"#, Some(r#"{"a": {}}"#)),
        ("everything", "{\"a\": {\"b\": 1}}\n", None),
    ];
    for (name, before, after) in cases {
        let mut document = Document::of(before);
        remove(&mut document, &target()).unwrap();
        assert_eq!(document.text().as_deref(), after, "{name}");
    }
}

#[test]
fn a_flaw_names_its_place() {
    let cases = [
        ("{\n  \"é\": 1 \"z\": 2\n}", "line 2, column 9: expected comma"),
        ("[]", "line 1, column 1: expected an object"),
        ("{\n\"a\": null}", "line 2, column 6: expected an object"),
    ];
    for (text, message) in cases {
        let flaw = set(&mut Document::of(text), &target(), json!(1)).unwrap_err();
        assert_eq!(flaw.to_string(), message);
    }
}

/// An object with these members, and any white space and comments around its tokens.
fn object(members: Vec<BoxedStrategy<String>>) -> impl Strategy<Value = String> {
    let gap = || {
        prop::sample::select(&["", " ", "\n", "\n\t", "\r\n  ", " // c, }\n", "/* , */", "\n// d \n "][..])
    };
    let spaced: Vec<_> = members
        .into_iter()
        .map(|member| {
            (gap(), member, gap()).prop_map(|(before, member, after)| format!("{before}{member}{after}"))
        })
        .collect();
    (spaced, any::<bool>(), gap()).prop_map(|(members, trailing_comma, gap)| {
        let comma = if trailing_comma && !members.is_empty() { "," } else { "" };
        format!("{{{}{comma}{gap}}}", members.join(","))
    })
}

fn file() -> impl Strategy<Value = String> {
    let scalars = |count| (0..count).map(|n| Just(format!("\"k{n}\": {n}")).boxed()).collect::<Vec<_>>();
    (0..3, 0..3, any::<bool>()).prop_flat_map(move |(outer, inner, has_parent)| {
        let mut members = scalars(outer);
        if has_parent {
            members.insert(0, object(scalars(inner)).prop_map(|parent| format!("\"a\": {parent}")).boxed());
        }
        object(members)
    })
}

proptest! {
    #[test]
    fn any_layout_comes_back_byte_for_byte(before in file(), first_in_first_out: bool) {
        let mut document = Document::of(&before);
        let mut paths = [target(), path(["a", "c"])];
        for path in &paths {
            set(&mut document, path, json!({"x": [1]})).unwrap();
            prop_assert_eq!(get(&document, path).unwrap(), Some(json!({"x": [1]})));
        }
        if !first_in_first_out {
            paths.reverse();
        }
        for path in &paths {
            remove(&mut document, path).unwrap();
        }
        prop_assert_eq!(document.text().unwrap(), before);
    }

    #[test]
    fn removing_any_member_keeps_the_other_values(before in file(), key in "k[01]") {
        let mut document = Document::of(&before);
        let mut expected = get(&document, &[]).unwrap().unwrap();
        expected.as_object_mut().unwrap().shift_remove(&key);
        remove(&mut document, &path([key])).unwrap();
        prop_assert_eq!(get(&document, &[]).unwrap().unwrap_or(json!({})), expected);
    }
}
