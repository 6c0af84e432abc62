//! What holds for any input to the parsers. Each module has `check`, which panics if one input breaks a rule,
//! and `seeds`, the inputs from which a fuzzer starts.

pub mod citations;
pub mod configs;
pub mod hooks;
pub mod import;
pub mod merge;
pub mod pages;
pub mod queries;
pub mod redaction;
pub mod transcripts;

use std::path::{Path, PathBuf};

/// An input as several texts, between which it has NUL bytes.
fn texts<const N: usize>(input: &[u8]) -> [String; N] {
    let mut parts = input.split(|byte| *byte == 0);
    [(); N].map(|()| String::from_utf8_lossy(parts.next().unwrap_or_default()).into_owned())
}

/// The input that [`texts`] reads as `parts`.
fn seed(parts: &[&str]) -> Vec<u8> {
    parts.join("\0").into_bytes()
}

fn samples() -> PathBuf {
    let mut places = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().map(|top| top.join("tests/samples"));
    places.find(|place| place.is_dir()).unwrap()
}

#[track_caller]
fn assert_redacted(text: &str) {
    assert_eq!(ctx_redact::find(text), [], "in {text:?}");
}
