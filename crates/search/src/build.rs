//! Builds a segment from text.

use std::borrow::Cow;

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::segment::{HEADING, Part, SLOTS, encode, seal};
use crate::terms::{MOST_PARTS, Role, terms};
use crate::words::words;
use crate::{DocumentId, Place, Segment, Span};

/// A passage ends with the first line break after half of this many terms, and here at the latest.
const PASSAGE_TERMS: u8 = 48;
const _: () = assert!(PASSAGE_TERMS as usize + MOST_PARTS <= SLOTS as usize);
/// A block fits in one page of the database, unless one term fills more.
const BLOCK_BYTES: usize = 3_500;
/// These bound the memory that building takes.
const FULL_POSITIONS: usize = 2_000_000;
const FULL_WORDS: usize = 150_000;

/// Something that a hit can point at: a turn, a report, a page's body.
#[derive(Debug, Clone, Default)]
pub struct Entry<'a> {
    pub number: u32,
    pub is_heading: bool,
    /// No passage runs from one into the next.
    pub texts: Vec<Cow<'a, str>>,
}

// These are kept inline, since following a pointer for each word would take most of the time.
type Spelling = SmallVec<[u8; 16]>;
type Analysis = SmallVec<[(u32, Role); 3]>;

#[derive(Default)]
struct Positions {
    last: u32,
    gaps: SmallVec<[u32; 4]>,
}

#[derive(Default)]
pub struct SegmentBuilder {
    /// Each spelling is analysed once.
    spellings: HashMap<Spelling, Analysis>,
    numbers: HashMap<String, u32>,
    positions: Vec<Positions>,
    lengths: Vec<u8>,
    parts: Vec<Part>,
    size: usize,
}

impl SegmentBuilder {
    /// How many parts it holds, which is the number of the next.
    pub fn parts(&self) -> u32 {
        self.parts.len() as u32
    }

    /// How many positions it holds.
    pub fn size(&self) -> usize {
        self.size
    }

    pub fn is_full(&self) -> bool {
        self.size > FULL_POSITIONS || self.spellings.len() > FULL_WORDS
    }

    /// Adds a part, and returns where each of its passages starts.
    pub fn add(&mut self, document: DocumentId, span: Span, entries: &[Entry]) -> Vec<Place> {
        let (first, mut places) = (self.lengths.len(), Vec::new());
        for entry in entries {
            let before = self.lengths.len();
            for (text, number) in entry.texts.iter().zip(0..) {
                let place = |offset| Place { entry: entry.number, text: number, offset: offset as u32 };
                self.add_text(text, first as u32 * SLOTS, |offset| places.push(place(offset)));
            }
            if entry.is_heading {
                self.lengths[before..].iter_mut().for_each(|length| *length |= HEADING);
            }
        }
        let terms = self.lengths[first..].iter().map(|length| u32::from(length & !HEADING)).sum();
        self.parts.push(Part { document, passages: places.len() as u32, terms, span });
        places
    }

    fn add_text(&mut self, text: &str, part_start: u32, mut on_passage: impl FnMut(usize)) {
        let (mut length, mut previous_end) = (PASSAGE_TERMS, 0);
        for word in words(text) {
            let gap = &text.as_bytes()[previous_end.min(word.start)..word.start];
            if length >= PASSAGE_TERMS || (length >= PASSAGE_TERMS / 2 && gap.contains(&b'\n')) {
                on_passage(word.start);
                self.lengths.push(0);
                length = 0;
            }
            previous_end = word.end;
            let (spelling, passage) = (&text[word], self.lengths.len() - 1);
            let analysed = match self.spellings.get(spelling.as_bytes()) {
                Some(known) => known,
                None => {
                    let numbered = terms(spelling).into_iter().map(|term| {
                        let next = self.numbers.len() as u32;
                        (*self.numbers.entry(term.text).or_insert(next), term.role)
                    });
                    let numbered = numbered.collect();
                    self.positions.resize_with(self.numbers.len(), Positions::default);
                    &*self.spellings.entry(spelling.as_bytes().into()).or_insert(numbered)
                }
            };
            for &(term, role) in analysed {
                let positions = &mut self.positions[term as usize];
                // A common word is noted once for each part. Noting them all would nearly double the index.
                if role == Role::Common && positions.last >= part_start && !positions.gaps.is_empty() {
                    continue;
                }
                let position = passage as u32 * SLOTS + u32::from(length);
                positions.gaps.push(position - positions.last);
                positions.last = position;
                length += u8::from(role == Role::Part);
                self.size += 1;
            }
            self.lengths[passage] = length;
        }
    }

    pub fn finish(self) -> Segment {
        let encoded =
            |(term, number): (String, u32)| (term, encode(&self.positions[number as usize].gaps.as_slice()));
        let mut terms: Vec<_> = self.numbers.into_iter().map(encoded).collect();
        terms.sort_unstable();
        let mut room = BLOCK_BYTES;
        let size = |(term, gaps): &(String, Vec<u8>)| term.len() + gaps.len() + 2;
        let (mut blocks, mut start) = (Vec::new(), 0);
        for (at, term) in terms.iter().enumerate() {
            room = room.saturating_sub(size(term));
            if terms.get(at + 1).is_none_or(|next| size(next) > room) {
                blocks.push((terms[start].0.clone(), seal(&&terms[start..=at])));
                (start, room) = (at + 1, BLOCK_BYTES);
            }
        }
        Segment {
            outline: seal(&(self.parts, self.lengths)),
            blocks,
            vocabulary: terms.iter().flat_map(|(term, _)| [term, " "]).collect(),
        }
    }
}
