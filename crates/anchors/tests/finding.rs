//! What one file says about cited lines.

use ctx_anchors::touch::replace;
use ctx_anchors::{Anchors, Fingerprint, Lines, Source};

#[derive(Debug, PartialEq)]
enum Found {
    Same,
    Edited,
    Nothing,
}
use Found::*;

/// Cites the lines between `«` and `»`.
fn cite(marked: &str) -> Fingerprint {
    let line = |mark| marked[..marked.find(mark).unwrap()].matches('\n').count() as u32 + 1;
    let source = Source::new(&marked.replace(['«', '»'], ""));
    let print =
        Fingerprint::take(&source, Lines { first: line('«'), last: line('»') }, 1_800_000_000).unwrap();
    assert_eq!(print.to_string().parse().as_ref(), Ok(&print));
    print
}

#[test]
fn tells_formatting_from_edits() {
    let retry = "import time\n\n«def retry(call, attempts=5):\n    for attempt in range(attempts):\n        if call():\n            return True\n        time.sleep(2 ** attempt)»\n\ndef other():\n    pass\n";
    let plain = retry.replace(['«', '»'], "");
    let twins = "def a():\n«    lock()\n    work(1)»\n\ndef b():\n    lock()\n    work(1)\nend\n";
    let cases = [
        ("lines above", retry, format!("# new\nimport os\n{plain}"), Same),
        ("tabs and CRLF", retry, plain.replace("    ", "\t").replace('\n', "\r\n"), Same),
        ("blank lines inside", retry, plain.replace("True\n", "True\n\n\n"), Same),
        (
            "wrapped, with a final comma",
            retry,
            plain.replace("(call, attempts=5)", "(\n  call,\n  attempts = 5,\n)"),
            Same,
        ),
        ("quotes and semicolons", "«let a = 'x'»\n", "let a = \"x\";\n".into(), Same),
        (
            "wrapping parentheses",
            "«total = a + b»\nnext()\n",
            "total = (\n  a\n  + b\n)\nnext()\n".into(),
            Same,
        ),
        ("a wrapped condition", "«if a and b:»\n  go()\n", "if (\n  a\n  and b\n):\n  go()\n".into(), Same),
        ("an arrow's parentheses", "«xs.map(x => x + 1)»\n", "xs.map((x) => x + 1)\n".into(), Same),
        (
            "a comment wrapped anew",
            "«// one two three\n// four»\ngo()\n",
            "// one two\n// three four\ngo()\n".into(),
            Same,
        ),
        ("a block comment too", "«/**\n * one two\n * three\n */»\n", "/** one two three */\n".into(), Same),
        (
            "joined to its neighbours",
            "call(\n«  first + 1,»\n  second,\n)\n",
            "call(first + 1, second)\n".into(),
            Same,
        ),
        ("a number", retry, plain.replace("=5", "=9"), Edited),
        ("a new line inside", retry, plain.replace("True\n", "True\n        log(attempt)\n"), Edited),
        ("one short line", "a()\n«TIMEOUT = 30»\nb()\n", "a()\nTIMEOUT = 60\nb()\n".into(), Edited),
        ("a line that goes on", "«TIMEOUT = 30»\nb()\n", "TIMEOUT = 30 * 2\nb()\n".into(), Edited),
        (
            "more inside parentheses",
            "«x = (\n a\n + b\n)»\ny()\n",
            "x = (\n a\n + b\n + c\n)\ny()\n".into(),
            Edited,
        ),
        ("parentheses that matter", "«x = (a + b) * c»\n", "x = a + b * c\n".into(), Edited),
        ("a comma that matters", "«f(\"a\", \"b\")»\n", "f(\"a\" \"b\")\n".into(), Edited),
        ("a separator", "«split(text, \",\")»\n", "split(text, \";\")\n".into(), Edited),
        ("other scripts", "«名前 = \"こんにちは世界\"»\n", "名前 = \"こんばんは世界\"\n".into(), Edited),
        ("commented out", "// why\n«launch(rocket)»\n", "// why\n// launch(rocket)\n".into(), Nothing),
        ("removed", retry, "import time\n\ndef other():\n    pass\n".into(), Nothing),
        (
            "its twin is edited",
            twins,
            "def a():\n    lock()\n    work(1)\n\ndef b():\n    lock()\n    work(2)\nend\n".into(),
            Same,
        ),
        (
            "only its twin is unedited",
            twins,
            "def a():\n    lock()\n    work(2)\n\ndef b():\n    lock()\n    work(1)\nend\n".into(),
            Edited,
        ),
        ("only its twin is left", twins, "def b():\n    lock()\n    work(1)\nend\n".into(), Nothing),
    ];
    for (name, before, after, expected) in cases {
        let (print, source) = (cite(before), Source::new(&after));
        let found = print.exact(&source, 1).map(|_| Same).or(print.locate(&source, 1).map(|_| Edited));
        assert_eq!(found.unwrap_or(Nothing), expected, "{name}");
    }
}

/// Pages in the field hold these, so the same lines must give the same text for ever.
#[test]
fn the_stored_form_is_fixed() {
    assert_eq!(
        cite("a()\n«TIMEOUT = 30»\nb()\n").to_string(),
        "v1.6b49d20000000393707e31f9140490dc042fbc0000000088041c20"
    );
}

#[test]
fn a_damaged_or_newer_fingerprint_is_kept_and_not_used() {
    let good = cite("«TIMEOUT = 30»\n").to_string();
    let zeros = format!("v1.{}", "0".repeat(60));
    let entries =
        [&good[..good.len() - 4], "v2.abcdef", "v1.xyz", &zeros].map(|print| format!("{print} a.py:1"));
    let read = Anchors::read(&["a.py:1".to_owned()], &entries);
    assert!(read.anchors[0].prints.is_empty());
    assert_eq!(read.fingerprints(), entries);
}

#[test]
fn applies_an_edit_whatever_its_white_space() {
    let edited = replace("a = 1\r\nif x:\r\n\tb = é\r\nif x: b = é\r\n", "if x:\n    b = é", "pass\n");
    assert_eq!(edited, "a = 1\r\npass\r\npass\r\n");
    assert_eq!(replace("a\n", " \n", "b"), "a\n");
}
