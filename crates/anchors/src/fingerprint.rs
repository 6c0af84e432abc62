//! What a page keeps of the lines that it cites: hashes, and no text.

use std::collections::HashMap;
use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use crate::{Lines, Source};

const VERSION: &str = "v1.";
const SKETCH_SIZE: usize = 16;
pub(crate) const MOST_EARLIER_FORMS: usize = 8;
/// How many tokens beside the lines may be looked at to tell them from their copies.
const REACHES: [u8; 4] = [4, 16, 64, 255];

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Fingerprint {
    /// When the lines were cited, in Unix seconds.
    pub(crate) time: u32,
    /// The number of tokens.
    pub(crate) length: u32,
    /// 48 bits of their hash.
    pub(crate) hash: u64,
    pub(crate) before: Neighbour,
    pub(crate) after: Neighbour,
    /// Cited lines with no token, above and below the others.
    pub(crate) margins: [u8; 2],
    /// The lines end inside wrapping parentheses, so more may follow them there.
    pub(crate) is_open: bool,
    /// How many copies of the lines the file had.
    pub(crate) twins: u8,
    /// How much of the sketch matched the most similar other place in the file.
    pub(crate) rival: u8,
    /// Short hashes of a few rare runs of tokens, spread evenly. They recognise the lines after an edit.
    pub(crate) sketch: Vec<u16>,
    /// Short hashes of what the lines were before. A checkout with one of these is behind, not ahead.
    pub(crate) earlier: Vec<u16>,
}

/// The tokens on one side of the lines.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Neighbour {
    /// How many. Zero if even the longest reach did not tell the lines from a copy.
    reach: u8,
    hash: u16,
}

impl Neighbour {
    fn before(source: &Source, span: &Range<usize>, reach: u8) -> u16 {
        source.hash(span.start.saturating_sub(reach.into())..span.start) as u16
    }

    fn after(source: &Source, span: &Range<usize>, reach: u8) -> u16 {
        source.hash(span.end..source.len().min(span.end + usize::from(reach))) as u16
    }

    fn take(
        hash: impl Fn(&Range<usize>, u8) -> u16,
        span: &Range<usize>,
        twins: &[Range<usize>],
    ) -> Neighbour {
        let mut each = REACHES.into_iter().map(|reach| Neighbour { reach, hash: hash(span, reach) });
        each.find(|own| twins.iter().all(|twin| hash(twin, own.reach) != own.hash))
            .unwrap_or(Neighbour { reach: 0, hash: 0 })
    }
}

impl Fingerprint {
    /// `None` if the lines hold no code.
    pub fn take(source: &Source, lines: Lines, time: i64) -> Option<Fingerprint> {
        let span = Some(source.span(lines)).filter(|span| !span.is_empty())?;
        let filled = source.lines(&span);
        let small = |count: usize| u8::try_from(count).unwrap_or(u8::MAX);
        let unknown = Neighbour { reach: 0, hash: 0 };
        let mut print = Fingerprint {
            time: u32::try_from(time).unwrap_or(0),
            length: span.len() as u32,
            hash: source.hash(span.clone()) >> 16,
            before: unknown,
            after: unknown,
            margins: [filled.first - lines.first, lines.last - filled.last]
                .map(|count| small(count as usize)),
            is_open: source.tokens[span.end - 1].is_mid_wrap,
            twins: 0,
            rival: 0,
            sketch: Vec::new(),
            earlier: Vec::new(),
        };
        print.sketch = sketch(source, &span, print.gram_length());
        let twins: Vec<_> = print.copies(source).into_iter().filter(|copy| *copy != span).collect();
        print.before = Neighbour::take(|span, reach| Neighbour::before(source, span, reach), &span, &twins);
        print.after = Neighbour::take(|span, reach| Neighbour::after(source, span, reach), &span, &twins);
        print.twins = small(twins.len());
        print.rival = print.closest(source, lines.first).map_or(0, |rival| small(rival.matched));
        Some(print)
    }

    /// The number of tokens in each run of the sketch. One edit spoils less of a short run.
    pub(crate) fn gram_length(&self) -> usize {
        match self.length {
            ..=2 => 1,
            3..40 => 2,
            _ => 3,
        }
    }

    /// Whether `span` has what came before the cited lines, and what came after.
    pub(crate) fn neighbours(&self, source: &Source, span: &Range<usize>) -> [bool; 2] {
        let Fingerprint { before, after, .. } = self;
        [
            before.reach > 0 && Neighbour::before(source, span, before.reach) == before.hash,
            after.reach > 0 && Neighbour::after(source, span, after.reach) == after.hash,
        ]
    }

    /// Whether both describe the same tokens.
    pub(crate) fn has_same_code(&self, other: &Fingerprint) -> bool {
        (self.length, self.hash) == (other.length, other.hash)
    }
}

/// From each stretch of `span`, the run that is rarest in the file and has the most words.
fn sketch(source: &Source, span: &Range<usize>, gram_length: usize) -> Vec<u16> {
    let grams = &source.grams(gram_length).hashes;
    let mut counts = HashMap::<u16, u32>::new();
    grams.iter().for_each(|gram| *counts.entry(*gram).or_default() += 1);
    let places = span.len() + 1 - gram_length;
    let size = places.min(SKETCH_SIZE);
    let signs = |at: usize| source.tokens[at..at + gram_length].iter().filter(|token| !token.is_word).count();
    let stretches =
        (0..size).map(|index| span.start + index * places / size..span.start + (index + 1) * places / size);
    stretches
        .filter_map(|stretch| stretch.min_by_key(|&at| (counts[&grams[at]], signs(at))))
        .map(|at| grams[at])
        .collect()
}

/// Hexadecimal, which YAML never quotes and no secret scanner takes for a key.
impl fmt::Display for Fingerprint {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let mut bytes = Vec::from(self.time.to_be_bytes());
        bytes.extend(&self.length.to_be_bytes()[1..]);
        bytes.extend(&self.hash.to_be_bytes()[2..]);
        for side in [self.before, self.after] {
            bytes.push(side.reach);
            bytes.extend(side.hash.to_be_bytes());
        }
        bytes.extend(self.margins);
        bytes.extend([self.twins, self.rival | (u8::from(self.is_open) << 7)]);
        bytes.extend(self.sketch.iter().chain(&self.earlier).flat_map(|hash| hash.to_be_bytes()));
        write!(out, "{VERSION}{}", hex::encode(bytes))
    }
}

/// The text is damaged, or from a newer ctx.
#[derive(Debug, PartialEq, Eq)]
pub struct Unreadable;

impl FromStr for Fingerprint {
    type Err = Unreadable;

    fn from_str(text: &str) -> Result<Fingerprint, Unreadable> {
        let bytes = hex::decode(text.strip_prefix(VERSION).ok_or(Unreadable)?).map_err(|_| Unreadable)?;
        let (head, hashes) = bytes.split_first_chunk::<23>().ok_or(Unreadable)?;
        let number = |bytes: &[u8]| bytes.iter().fold(0, |number, byte| (number << 8) | u64::from(*byte));
        let side = |at: usize| Neighbour { reach: head[at], hash: number(&head[at + 1..at + 3]) as u16 };
        let mut print = Fingerprint {
            time: number(&head[..4]) as u32,
            length: number(&head[4..7]) as u32,
            hash: number(&head[7..13]),
            before: side(13),
            after: side(16),
            margins: [head[19], head[20]],
            twins: head[21],
            rival: head[22] & 0x7f,
            is_open: head[22] >> 7 == 1,
            sketch: hashes.chunks(2).map(|pair| number(pair) as u16).collect(),
            earlier: Vec::new(),
        };
        let size = SKETCH_SIZE.min(print.length as usize + 1 - print.gram_length());
        if size == 0
            || hashes.len() % 2 == 1
            || !(size..=size + MOST_EARLIER_FORMS).contains(&print.sketch.len())
        {
            return Err(Unreadable);
        }
        print.earlier = print.sketch.split_off(size);
        Ok(print)
    }
}
