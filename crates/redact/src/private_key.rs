//! Finds private key blocks, finished or not.
//!
//! A block is followed line by line instead of searched for its end, so a page that only
//! mentions the first line keeps its text, and so does the prose after a key cut short.

use crate::Finding;
use crate::format::BASE64;
use crate::placeholder::is_filler;
use crate::shape::is_wordy;
use crate::text::{
    WINDOW, after, after_any, after_line_break, at, contains, is_blank, skip, skip_back, skip_backslashes,
    skip_blanks,
};

const KIND: &str = "private-key";

/// The shortest run that counts as key material with no closing line to confirm it.
const FULL_LINE: usize = 16;

/// The PEM, OpenSSH or PGP block with `-BEGIN ` at `anchor..label_start`.
pub fn pem(text: &[u8], anchor: usize, label_start: usize) -> Option<Finding> {
    let (label, body_start) = read_label(text, label_start)?;
    if !contains(label, "PRIVATE KEY") {
        return None;
    }
    let end = body_end(text, skip_headers(text, body_start))?;
    Some(Finding { range: skip_back(text, anchor, 4, |b| b == b'-')..end, kind: KIND })
}

/// The lines that a PuTTY key file announces with the `Private-Lines:` ending at `count`.
pub fn putty(text: &[u8], count: usize) -> Option<Finding> {
    let start = skip_gap(text, skip(text, skip_blanks(text, count), 3, |b| b.is_ascii_digit())).end;
    Some(Finding { range: start..body_end(text, start)?, kind: KIND })
}

/// The label of an opening or closing line, and the position after its dashes.
fn read_label(text: &[u8], start: usize) -> Option<(&[u8], usize)> {
    let label_end = skip(text, start, 48, |b| b.is_ascii_uppercase() || b.is_ascii_digit() || b == b' ');
    let end = skip(text, label_end, 5, |b| b == b'-');
    (end > label_end).then(|| (&text[start..label_end], end))
}

fn closing_line_end(text: &[u8], start: usize) -> Option<usize> {
    let dashes_end = skip(text, start, 5, |b| b == b'-');
    let label = after(text, skip_blanks(text, dashes_end), "END ").filter(|_| dashes_end > start)?;
    Some(read_label(text, label)?.1)
}

fn skip_headers(text: &[u8], mut position: usize) -> usize {
    const HEADERS: &[&str] = &["Proc-Type:", "DEK-Info:", "Version:", "Comment:", "Charset:"];
    for _ in 0..8 {
        let Some(value) = after_any(text, skip_gap(text, position).end, HEADERS) else { break };
        position = skip(text, value, 80, |b| !matches!(b, b'\n' | b'\\'));
    }
    position
}

struct Gap {
    end: usize,
    breaks_line: bool,
}

/// Passes what can lie between two lines of a key: line breaks, the quotes and operators of
/// joined string literals, and the comment marks, diff marks or line numbers of a listing.
fn skip_gap(text: &[u8], start: usize) -> Gap {
    let mut gap = Gap { end: start, breaks_line: false };
    while gap.end < text.len() && gap.end - start < WINDOW {
        let rest = &text[gap.end..];
        if let Some(next) = after_line_break(text, gap.end) {
            let number = skip_blanks(text, next);
            let digits_end = skip(text, number, 6, |b| b.is_ascii_digit());
            let numbered = after_any(text, digits_end, &["\t", "\\t", "→", ":", "|", " |"]);
            gap = Gap { end: numbered.filter(|_| digits_end > number).unwrap_or(next), breaks_line: true };
        } else if let Some(next) =
            after_any(text, gap.end, &["<br>", "&#10;", "// ", "+ ", "+\n", "+\r", "b\"", "b'"])
        {
            gap.end = next - 1 + usize::from(!text[next - 1].is_ascii_whitespace());
        } else if is_blank(rest[0])
            || b"\"'`,>#*\\".contains(&rest[0])
            || (rest[0] == b'-'
                && closing_line_end(text, gap.end).is_none()
                && after(text, gap.end, "-----B").is_none())
        {
            gap.end += 1;
        } else {
            break;
        }
    }
    gap
}

/// The end of a run of base64 in which JSON may have escaped `/` or `+`.
fn run_end(text: &[u8], mut position: usize, limit: usize) -> usize {
    let limit = position.saturating_add(limit);
    loop {
        position = skip(text, position, limit.saturating_sub(position), |b| BASE64.has(b));
        let escaped = skip_backslashes(text, position);
        if position >= limit
            || escaped == position
            || after_any(text, escaped, &["/", "u002b", "u003d"]).is_none()
        {
            return position;
        }
        position = escaped;
    }
}

/// The end of the key material at `start` and of its closing line, if there is any material.
fn body_end(text: &[u8], start: usize) -> Option<usize> {
    let mut end = None;
    let mut position = start;
    // A key's last line is short, and PGP adds a checksum line after it.
    let mut short_lines = 0;
    while short_lines <= 3 {
        let gap = skip_gap(text, position);
        if let Some(closed) = closing_line_end(text, gap.end) {
            return end.map(|_| closed);
        }
        let line = &text[gap.end..run_end(text, gap.end, WINDOW)];
        let line_end = gap.end + line.len();
        let is_material = match end {
            None => line.len() >= FULL_LINE && !is_wordy(line) && !is_filler(line),
            Some(_) => line.len() >= 40 || (line.len() >= FULL_LINE && !is_wordy(line)),
        };
        if is_material {
            position = run_end(text, gap.end, usize::MAX);
            (end, short_lines) = (Some(position), 0);
            continue;
        }
        let is_stub = match end {
            // DER starts with `MI` in base64, which marks even a few bytes as a key.
            None => line.len() >= 6 && line.starts_with(b"MI"),
            Some(_) => short_lines == 0 && (gap.breaks_line || line.len() >= 4) && !line.is_empty(),
        };
        if is_stub && !is_prose(line, at(text, line_end)) {
            end = Some(line_end);
        }
        position = skip(text, line_end, 3, |b| b == b'.');
        short_lines += 1;
    }
    end
}

/// Whether a short run after an unfinished key starts the text that follows, and is not the key's last line.
fn is_prose(run: &[u8], next: u8) -> bool {
    let is_word = run[0].is_ascii_alphabetic() && run[1..].iter().all(u8::is_ascii_lowercase);
    let is_name = run.strip_suffix(b"=").is_some_and(is_wordy) || b":_-".contains(&next);
    is_word || is_name || (run.len() < 4 && next != b'\n' && next != b'\\')
}
