//! The stored form of the index. A segment never changes once it is written.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// A position is a passage's number times this, plus the term's place in the passage.
pub const SLOTS: u32 = 64;
/// Set in the length of a passage that names its document: a title, a summary, tags.
pub const HEADING: u8 = 0x80;

#[derive(Debug, thiserror::Error)]
#[error("the search index is damaged")]
pub struct Damaged;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct DocumentId(pub u32);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SegmentId(pub u32);

/// When something was written, from first to last, in Unix seconds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span(pub i64, pub i64);

/// Where a passage starts: the entry's number, which of its texts, and the byte in that.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub entry: u32,
    pub text: u32,
    pub offset: u32,
}

impl Place {
    pub fn encode(places: &[Place]) -> Vec<u8> {
        seal(&places)
    }

    pub fn decode(bytes: &[u8]) -> Result<Vec<Place>, Damaged> {
        unseal(bytes)
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Part {
    pub document: DocumentId,
    pub passages: u32,
    pub terms: u32,
    pub span: Span,
}

/// A finished segment, to be stored.
pub struct Segment {
    /// Its parts, and the length of each passage.
    pub outline: Vec<u8>,
    /// Runs of terms with their positions, each under its first term.
    pub blocks: Vec<(String, Vec<u8>)>,
    /// Every term, each followed by a space.
    pub vocabulary: String,
}

/// The parts of a stored segment.
pub struct Outline {
    pub(crate) id: SegmentId,
    pub(crate) parts: Vec<Part>,
    pub(crate) lengths: Vec<u8>,
    /// The numbers of the parts that have been replaced or removed since.
    pub(crate) dead: BTreeSet<u32>,
    pub(crate) is_pages: bool,
}

impl Outline {
    pub fn decode(id: SegmentId, bytes: &[u8], dead: BTreeSet<u32>, is_pages: bool) -> Result<Self, Damaged> {
        let (parts, lengths): (Vec<Part>, &[u8]) = unseal(bytes)?;
        Ok(Outline { id, parts, lengths: lengths.to_vec(), dead, is_pages })
    }
}

/// The stored segments, as they are at one instant.
pub trait Segments {
    type Error: From<Damaged>;

    fn outlines(&self) -> Result<Vec<Outline>, Self::Error>;
    /// The blocks that could hold `term`, and with `longer` those of the terms that start with it.
    fn blocks(&self, segment: SegmentId, term: &str, longer: bool) -> Result<Vec<Vec<u8>>, Self::Error>;
    fn vocabulary(&self, segment: SegmentId) -> Result<String, Self::Error>;
}

/// Each term, with the encoded gaps between its positions.
pub(crate) type Block<'a> = Vec<(&'a str, &'a [u8])>;

pub(crate) fn encode(value: &impl Serialize) -> Vec<u8> {
    postcard::to_stdvec(value).expect("numbers, strings and lists always encode")
}

/// Adds a checksum, because SQLite notices damage to its own structure but not to a value.
pub(crate) fn seal(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = encode(value);
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

pub(crate) fn unseal<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Damaged> {
    let whole = bytes.split_last_chunk().filter(|(value, sum)| crc32fast::hash(value).to_le_bytes() == **sum);
    postcard::from_bytes(whole.ok_or(Damaged)?.0).map_err(|_| Damaged)
}
