//! The words around a match.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::HashMap;

use crate::english;
use crate::rank::Term;
use crate::terms::terms;
use crate::words::words;

const SNIPPET_BYTES: usize = 240;
/// A passage is seldom longer.
const PASSAGE_BYTES: usize = 900;
/// How far before its first match a snippet may start.
const LEAD_BYTES: usize = 80;

/// Cuts snippets for one query.
pub struct Snippet {
    /// For each term that matched, which of the query's it stands for, and how rare that is.
    wanted: HashMap<String, (usize, f32)>,
    /// The first letters of those terms.
    starts: BTreeSet<Vec<u8>>,
}

impl Snippet {
    pub(crate) fn new(terms: Vec<Term>) -> Snippet {
        let spellings = terms.into_iter().enumerate().flat_map(|(number, Term { found, rarity, .. })| {
            found.spellings.into_iter().map(move |spelling| (spelling, (number, rarity)))
        });
        let wanted: HashMap<_, _> = spellings.collect();
        // "Dying" has the stem "die".
        let start = |term: &String| {
            term.as_bytes()[..term.len().saturating_sub(2).clamp(1, 3).min(term.len())].to_vec()
        };
        Snippet { starts: wanted.keys().map(start).filter(|start| !start.is_empty()).collect(), wanted }
    }

    /// One line from the passage that starts at `offset`, and where in that line the matching words are.
    pub fn cut(&self, text: &str, offset: usize) -> (String, Vec<Range<usize>>) {
        let first = text.floor_char_boundary(offset);
        let marks = self.marks(&text[first..text.floor_char_boundary(first + PASSAGE_BYTES)]);
        let worth = |from: &usize| {
            let end = marks[*from].0.start + SNIPPET_BYTES - LEAD_BYTES;
            let mut within: Vec<_> =
                marks[*from..].iter().take_while(|mark| mark.0.end <= end).map(|mark| mark.1).collect();
            within.sort_by_key(|term| term.0);
            within.dedup_by_key(|term| term.0);
            within.iter().map(|term| term.1).sum::<f32>()
        };
        let best = (0..marks.len()).rev().max_by(|one, other| worth(one).total_cmp(&worth(other)));
        let anchor = first + best.map_or(0, |best| marks[best].0.start);

        let earliest = text.floor_char_boundary(anchor.saturating_sub(LEAD_BYTES));
        let lead = &text[earliest..anchor];
        let sentence = lead.rfind('\n').max(lead.rfind(". ")).map(|end| earliest + end + 1);
        let sentence = sentence.or((earliest == 0).then_some(0));
        let start = sentence.unwrap_or(earliest + lead.find(' ').unwrap_or(0));
        let latest = text.floor_char_boundary(start + SNIPPET_BYTES);
        let last_space = text[anchor..latest].rfind(char::is_whitespace).filter(|at| *at > LEAD_BYTES);
        let end = last_space.filter(|_| latest < text.len()).map_or(latest, |at| anchor + at);

        let dots = |is_cut: bool| if is_cut { "..." } else { "" };
        let shown = text[start..end].split_whitespace().collect::<Vec<_>>().join(" ");
        let line = [dots(sentence.is_none()), &shown, dots(!text[end..].trim().is_empty())].concat();
        let mut ranges: Vec<_> = self.marks(&line).into_iter().map(|mark| mark.0).collect();
        // Pairs of characters overlap.
        ranges.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            kept.end = if touches { next.end.max(kept.end) } else { kept.end };
            touches
        });
        (line, ranges)
    }

    fn marks(&self, text: &str) -> Vec<(Range<usize>, (usize, f32))> {
        let of_word = |word: Range<usize>| {
            let matching =
                terms(&text[word.clone()]).into_iter().filter_map(|term| self.wanted.get(&term.text));
            matching.map(move |term| (word.clone(), *term))
        };
        words(text).filter(|word| self.could_match(&text[word.clone()])).flat_map(of_word).collect()
    }

    /// Spares most words the stemmer, which changes no word's first letters unless it is irregular.
    fn could_match(&self, word: &str) -> bool {
        let has =
            |start: &Vec<u8>| word.as_bytes().windows(start.len()).any(|it| it.eq_ignore_ascii_case(start));
        !word.is_ascii() || self.starts.iter().any(has) || word.contains('_') || english::is_irregular(word)
    }
}
