//! The ways in which editors save one text.

use ctx_pages::text::decode;

pub type Saving = fn(&str) -> Vec<u8>;

pub const SAVINGS: [(&str, Saving); 6] = [
    ("as is", |text| text.into()),
    ("no final newline", |text| text.trim_end().into()),
    ("CRLF", |text| text.replace('\n', "\r\n").into()),
    ("BOM and CRLF", |text| windows(text).into()),
    ("UTF-16 LE", |text| windows(text).encode_utf16().flat_map(u16::to_le_bytes).collect()),
    ("UTF-16 BE", |text| windows(text).encode_utf16().flat_map(u16::to_be_bytes).collect()),
];

fn windows(text: &str) -> String {
    format!("\u{feff}{}", text.replace('\n', "\r\n"))
}

/// The text of a file that ctx has edited, which must still have the encoding and line endings of `save`.
#[track_caller]
pub fn still_saved_by(save: Saving, file: &std::path::Path) -> String {
    let bytes = std::fs::read(file).unwrap();
    let text = decode(&bytes).0.replace("\r\n", "\n");
    assert!(bytes.starts_with(&save(&text)), "{}: {}", file.display(), bytes.escape_ascii());
    text
}
