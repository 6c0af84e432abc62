//! Finds a purged secret in any text, without holding the secret.
//!
//! A fingerprint has the secret's length, 16 bits of a rolling hash that pick out the few places
//! worth a look, and a salted SHA-256 that settles each. The server and its clients run the same
//! code, so the same text comes out the same on both.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// Stands where a secret was. No secret is shorter, so no page grows past its limit.
pub const MARKER: &str = "[PURGED]";
pub const MIN_SECRET_BYTES: usize = MARKER.len();
pub const MAX_SECRET_BYTES: usize = 4096;

const BASE: u64 = 0x9e37_79b9_7f4a_7c15;

/// Has no `Debug`, so that it cannot reach a message by accident.
pub struct Secret<'a> {
    lines: Vec<&'a str>,
}

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum NotPurgeable {
    #[error("a secret needs {MIN_SECRET_BYTES} bytes or more on one line; give it with the text around it")]
    TooShort,
    #[error("a line of the secret has more than {MAX_SECRET_BYTES} bytes; purge it in pieces")]
    TooLong,
    #[error("that text has {MARKER} in it, so it is purged already; give only what is still secret")]
    Purged,
}

impl<'a> Secret<'a> {
    /// Each line is sought on its own, since a key block is pasted with any indentation and line ending.
    /// The block's armour, and lines too short to tell from other text, are passed over.
    pub fn new(text: &'a str) -> Result<Secret<'a>, NotPurgeable> {
        let is_armour =
            |line: &str| line.starts_with("-----") && line.ends_with("-----") && !line.contains('\\');
        let mut lines: Vec<_> =
            text.trim_start_matches('\u{feff}').split(['\n', '\r']).map(str::trim).collect();
        let is_block = lines.iter().filter(|line| !line.is_empty()).count() > 1;
        lines.retain(|line| line.len() >= MIN_SECRET_BYTES && !(is_block && is_armour(line)));
        lines.sort_unstable();
        lines.dedup();
        if lines.is_empty() {
            Err(NotPurgeable::TooShort)
        } else if lines.iter().any(|line| line.len() > MAX_SECRET_BYTES) {
            Err(NotPurgeable::TooLong)
        } else if text.contains(MARKER) {
            Err(NotPurgeable::Purged)
        } else {
            Ok(Secret { lines })
        }
    }

    pub fn lines(&self) -> &[&'a str] {
        &self.lines
    }
}

/// All that is kept of one purged secret.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Purge {
    /// Random. It is also the salt.
    pub id: String,
    pub fingerprints: Vec<Fingerprint>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint {
    length: u16,
    hint: u16,
    #[serde(with = "hex")]
    digest: [u8; 32],
}

impl Purge {
    pub fn new(id: String, secret: &Secret) -> Purge {
        let fingerprint = |line: &&str| Fingerprint {
            length: line.len() as u16,
            hint: hint(line.bytes().fold(0, roll)),
            digest: digest(&id, line.as_bytes()),
        };
        Purge { fingerprints: secret.lines.iter().map(fingerprint).collect(), id }
    }
}

/// Whether to send `purges` to a client that has said which is the latest that it knows.
pub fn are_news(purges: &[Purge], known: Option<&str>) -> bool {
    known.zip(purges.last()).is_some_and(|(known, latest)| latest.id != known)
}

/// Where the first of these secrets starts in `text`.
pub fn find(purges: &[Purge], text: &str) -> Option<usize> {
    places(purges, text).first().map(|place| place.start)
}

/// `text` with the marker for each of these secrets.
pub fn scrub<'a>(purges: &[Purge], text: &'a str) -> Cow<'a, str> {
    if find(purges, text).is_none() {
        return Cow::Borrowed(text);
    }
    // Secrets can overlap, so they go in the order in which the server took them.
    Cow::Owned(purges.chunks(1).fold(text.to_owned(), |text, purge| {
        let (mut clean, mut copied) = (String::new(), 0);
        for place in places(purge, &text) {
            if place.start >= copied {
                clean.extend([&text[copied..place.start], MARKER]);
            }
            copied = copied.max(place.end);
        }
        clean + &text[copied..]
    }))
}

/// In order, and never across a marker, so that scrubbing twice is scrubbing once. One pass for each length.
fn places(purges: &[Purge], text: &str) -> Vec<Range<usize>> {
    let mut by_length: BTreeMap<usize, Vec<(&str, &Fingerprint)>> = BTreeMap::new();
    for purge in purges {
        for print in purge.fingerprints.iter().filter(|print| usize::from(print.length) >= MIN_SECRET_BYTES) {
            by_length.entry(print.length.into()).or_default().push((&purge.id, print));
        }
    }
    let mut found = Vec::new();
    for (length, prints) in by_length {
        let mut hints = [0u64; 1 << 10];
        prints.iter().for_each(|(_, print)| hints[usize::from(print.hint >> 6)] |= 1 << (print.hint & 63));
        let leaving_weight = BASE.wrapping_pow(length as u32);
        let mut offset = 0;
        for piece in text.split(MARKER) {
            let (bytes, mut hash) = (piece.as_bytes(), 0u64);
            for (end, byte) in (1usize..).zip(bytes) {
                hash = roll(hash, *byte);
                let Some(start) = end.checked_sub(length) else { continue };
                let seen = hint(hash);
                let is_it = |(salt, print): &(&str, &Fingerprint)| {
                    print.hint == seen && print.digest == digest(salt, &bytes[start..end])
                };
                if hints[usize::from(seen >> 6)] >> (seen & 63) & 1 == 1
                    && piece.get(start..end).is_some()
                    && prints.iter().any(is_it)
                {
                    found.push(offset + start..offset + end);
                }
                hash = hash.wrapping_sub(leaving_weight.wrapping_mul(bytes[start].into()));
            }
            offset += piece.len() + MARKER.len();
        }
    }
    found.sort_unstable_by_key(|place| place.start);
    found
}

fn roll(hash: u64, byte: u8) -> u64 {
    hash.wrapping_add(byte.into()).wrapping_mul(BASE)
}

fn hint(hash: u64) -> u16 {
    (hash >> 48) as u16
}

fn digest(salt: &str, bytes: &[u8]) -> [u8; 32] {
    Sha256::new().chain_update(salt).chain_update(bytes).finalize().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn purges(secrets: &[&str]) -> Vec<Purge> {
        let purge =
            |(number, text): (usize, &&str)| Purge::new(number.to_string(), &Secret::new(text).unwrap());
        secrets.iter().enumerate().map(purge).collect()
    }

    #[test]
    fn scrubs_each_place_once() {
        let block = "\u{feff}-----BEGIN KEY-----\r\nAAAABBBB\r\nCCCCDDDD\r\nEE==\r\n-----END KEY-----\r\n";
        let cases: [(&str, &[&str], &str, &str); 9] = [
            ("absent", &["swordfish"], "sword fish", "sword fish"),
            ("the whole text", &["swordfish"], "swordfish", "[PURGED]"),
            (
                "inside words",
                &[" swordfish\n"],
                "aswordfishé swordfishswordfish",
                "a[PURGED]é [PURGED][PURGED]",
            ),
            ("case matters", &["swordfish"], "Swordfish", "Swordfish"),
            ("any script", &["пароль"], "мой пароль!", "мой [PURGED]!"),
            ("overlapping itself", &["abababab"], "xababababab", "x[PURGED]"),
            ("one inside another", &["swordfish", "my swordfish"], "my swordfish", "my [PURGED]"),
            ("made by the marker", &["]abcdefg"], "]abcdefgabcdefg", "[PURGED]abcdefg"),
            (
                "a block",
                &[block],
                "-----END KEY-----\n  AAAABBBB\\nCCCCDDDD",
                "-----END KEY-----\n  [PURGED]\\n[PURGED]",
            ),
        ];
        for (name, secrets, text, expected) in cases {
            let purges = purges(secrets);
            assert_eq!(scrub(&purges, text), expected, "{name}");
            assert_eq!(find(&purges, expected), None, "{name}");
        }
    }

    #[test]
    fn refuses_what_cannot_be_purged() {
        let long = "x".repeat(MAX_SECRET_BYTES + 1);
        let cases = [
            ("", NotPurgeable::TooShort),
            ("hunter2\nhunter3", NotPurgeable::TooShort),
            (&long, NotPurgeable::TooLong),
            ("key=[PURGED]", NotPurgeable::Purged),
        ];
        for (text, expected) in cases {
            assert_eq!(Secret::new(text).err(), Some(expected));
        }
    }
}
