//! Scores documents: BM25 of the best passage with its neighbours, plus BM25 of the whole document.
//!
//! The passage finds the one place that answers, its neighbours supply what a question or a reply leaves
//! unsaid, and the whole favours a document that is about the subject over one that mentions it.

use crate::evidence::Evidence;
use crate::matches::{Collection, Found, LivePart, Match};
use crate::{DocumentId, Query, SegmentId, Segments, Snippet};

/// What a term counts in a passage, from two passages before it to two after.
const NEARNESS: [f32; 5] = [0.2, 0.4, 1.0, 0.4, 0.2];
const PASSAGE: Bm25 = Bm25 { weight: 2.0, saturation: 0.9, length_share: 0.5 };
const DOCUMENT: Bm25 = Bm25 { weight: 1.2, saturation: 1.2, length_share: 0.6 };
const HEADING_COUNT: f32 = 2.5;
/// Two terms that follow each other in the query count more, the closer they are, up to this distance.
const FURTHEST_PAIR: u32 = 5;
/// What a hit gains at most by being from the time that the query names.
const DATE_GAIN: f32 = 1.5;
/// What a page gains by having all of the query in one place. Repeating words gains a session less than this.
const PAGE_GAIN: f32 = 1.3;
/// Only the rarest count, one for each bit of a mask.
const MOST_TERMS: usize = u32::BITS as usize;

struct Bm25 {
    weight: f32,
    saturation: f32,
    length_share: f32,
}

impl Bm25 {
    fn score(&self, rarity: f32, count: f32, relative_length: f32) -> f32 {
        let damping = self.saturation * (1.0 - self.length_share + self.length_share * relative_length);
        self.weight * rarity * count * (self.saturation + 1.0) / (count + damping)
    }
}

fn rarity(having: usize, all: usize) -> f32 {
    (1.0 + ((all - having) as f32 + 0.5) / (having as f32 + 0.5)).ln()
}

#[derive(Debug, Clone, Copy)]
pub struct Ranked {
    pub document: DocumentId,
    pub is_page: bool,
    pub score: f32,
    /// The best passage: its segment, its part's number there, and its own number in the part.
    pub segment: SegmentId,
    pub part: u32,
    pub passage: usize,
    /// Which terms are in or near that passage.
    pub(crate) terms: u32,
    /// Which of them stand there directly after the term that they follow in the query.
    pub(crate) pairs: u32,
    latest: i64,
}

pub struct Ranking {
    /// Each matching document once, the best first, and of equals the newest.
    pub hits: Vec<Ranked>,
    pub snippet: Snippet,
    pub evidence: Evidence,
}

/// A term that some passage has.
pub(crate) struct Term {
    pub found: Found,
    pub documents: usize,
    pub rarity: f32,
}

struct Scores<'a> {
    collection: &'a Collection,
    /// By passage.
    passages: Vec<f32>,
    terms: Vec<u32>,
    pairs: Vec<u32>,
    /// By document id.
    documents: Vec<f32>,
    document_lengths: Vec<f32>,
    document_count: usize,
    passage_count: usize,
    mean_window: f32,
    mean_document: f32,
    /// Zeros between uses.
    passage_counts: Vec<f32>,
    document_counts: Vec<f32>,
}

pub fn rank<S: Segments>(store: &S, query: &Query) -> Result<Ranking, S::Error> {
    let collection = Collection::of(store.outlines()?);
    let (mut found, mut absent) = (Vec::new(), Vec::new());
    for wanted in &query.terms {
        let term = collection.find(store, query, wanted)?;
        if term.matches.is_empty() {
            absent.push(term.wanted)
        } else {
            found.push(term)
        }
        if found.len() > MOST_TERMS {
            let commonest = (0..found.len()).max_by_key(|&at| found[at].matches.len());
            found.remove(commonest.unwrap_or(0));
        }
    }
    let mut scores = Scores::new(&collection);
    let terms: Vec<_> = found.into_iter().zip(0..).map(|(found, bit)| scores.add(found, 1 << bit)).collect();
    for (term, bit) in terms.iter().zip(0..) {
        let is_before = |other: &&Term| Some(&other.found.wanted.text) == term.found.wanted.follows.as_ref();
        if let Some(before) = terms.iter().find(is_before) {
            scores.add_pair(before, term, 1 << bit);
        }
    }
    let evidence = Evidence::new(&terms, &absent, scores.document_count, rarity(0, scores.passage_count));
    let mut hits = scores.best_of_each_document(&terms, query);
    hits.sort_unstable_by(|one, other| {
        let newer = || (other.latest, other.document.0).cmp(&(one.latest, one.document.0));
        other.score.total_cmp(&one.score).then_with(newer)
    });
    Ok(Ranking { hits, snippet: Snippet::new(terms), evidence })
}

impl Scores<'_> {
    fn new(collection: &Collection) -> Scores<'_> {
        let ids = collection.parts.iter().map(|live| live.part.document.0 as usize + 1).max().unwrap_or(0);
        let (mut document_lengths, mut passage_count, mut all_terms) = (vec![0.0; ids], 0, 0.0);
        for LivePart { part, .. } in &collection.parts {
            // Never zero, so that a document of common words alone is counted.
            document_lengths[part.document.0 as usize] += part.terms.max(1) as f32;
            passage_count += part.passages as usize;
            all_terms += f64::from(part.terms.max(1));
        }
        let document_count = document_lengths.iter().filter(|length| **length > 0.0).count();
        let passages = collection.passages();
        // A window at the edge of a part lacks some neighbours.
        let neighbours = |distance: usize| {
            collection.parts.iter().map(|live| live.passages.len().saturating_sub(distance)).sum::<usize>()
                as f32
        };
        let window = NEARNESS.iter().enumerate().map(|(at, share)| share * neighbours(at.abs_diff(2)));
        Scores {
            collection,
            passages: vec![0.0; passages],
            terms: vec![0; passages],
            pairs: vec![0; passages],
            documents: vec![0.0; ids],
            document_lengths,
            document_count,
            passage_count,
            mean_window: all_terms as f32 * window.sum::<f32>() / (passage_count as f32).powi(2),
            mean_document: all_terms as f32 / document_count as f32,
            passage_counts: vec![0.0; passages],
            document_counts: vec![0.0; ids],
        }
    }

    fn add(&mut self, found: Found, bit: u32) -> Term {
        let collection = self.collection;
        let (mut passages, mut documents) = (Vec::new(), Vec::new());
        for &Match { passage, part, count, .. } in &found.matches {
            let live = &collection.parts[part as usize];
            let count = if collection.is_heading(passage as usize) { count * HEADING_COUNT } else { count };
            for (near, share) in window(live, passage as usize) {
                passages.extend((self.passage_counts[near] == 0.0).then_some((near as u32, part)));
                self.passage_counts[near] += share * count;
            }
            let document = live.part.document.0 as usize;
            documents.extend((self.document_counts[document] == 0.0).then_some(document));
            self.document_counts[document] += count;
        }

        let among_documents = found.wanted.weight * rarity(documents.len(), self.document_count);
        let among_passages = found.wanted.weight * rarity(found.matches.len(), self.passage_count);
        let term =
            Term { documents: documents.len(), rarity: among_documents.midpoint(among_passages), found };
        for (passage, part) in passages {
            let (passage, live) = (passage as usize, &collection.parts[part as usize]);
            let length: f32 =
                window(live, passage).map(|(near, share)| share * collection.length(near)).sum();
            let count = std::mem::take(&mut self.passage_counts[passage]);
            self.passages[passage] += PASSAGE.score(term.rarity, count, length / self.mean_window);
            self.terms[passage] |= bit;
        }
        for document in documents {
            let count = std::mem::take(&mut self.document_counts[document]);
            let length = self.document_lengths[document] / self.mean_document;
            self.documents[document] += DOCUMENT.score(among_documents, count, length);
        }
        term
    }

    fn add_pair(&mut self, first: &Term, second: &Term, bit: u32) {
        let mut others = second.found.matches.iter().peekable();
        for one in &first.found.matches {
            while others.next_if(|other| other.passage < one.passage).is_some() {}
            let Some(other) = others.peek().filter(|other| other.passage == one.passage) else { continue };
            let is_apart =
                |distance: &u32| (one.slots << distance | one.slots >> distance) & other.slots != 0;
            if let Some(distance) = (1..=FURTHEST_PAIR).find(is_apart) {
                self.passages[one.passage as usize] += first.rarity.min(second.rarity) / distance as f32;
            }
            if one.slots << 1 & other.slots != 0 {
                self.pairs[one.passage as usize] |= bit;
            }
        }
    }

    fn best_of_each_document(&self, terms: &[Term], query: &Query) -> Vec<Ranked> {
        let parts = &self.collection.parts;
        let mut best_of_part: Vec<Option<u32>> = vec![None; parts.len()];
        for &Match { passage, part, .. } in terms.iter().flat_map(|term| &term.found.matches) {
            let score = |passage: u32| self.passages[passage as usize];
            if best_of_part[part as usize].is_none_or(|best| score(passage) > score(best)) {
                best_of_part[part as usize] = Some(passage);
            }
        }

        let (is_only_a_time, total) =
            (query.is_only_a_time(), terms.iter().map(|term| term.rarity).sum::<f32>());
        let (mut hits, mut hit_of_document) = (Vec::<Ranked>::new(), vec![usize::MAX; self.documents.len()]);
        for (live, best) in parts.iter().zip(best_of_part) {
            let is_of_the_time = is_only_a_time && query.periods.closeness(live.part.span) == 1.0;
            let Some(passage) =
                best.map(|best| best as usize).or(live.passages.clone().find(|_| is_of_the_time))
            else {
                continue;
            };
            let (document, near) = (live.part.document, self.terms[passage]);
            let mut score = self.passages[passage] + self.documents[document.0 as usize];
            if is_of_the_time {
                score += total + 1.0;
            }
            score *= 1.0 + DATE_GAIN * query.periods.closeness(live.part.span);
            if live.is_page && near != 0 {
                let covered = terms.iter().zip(0..).filter(|(_, bit)| near >> bit & 1 == 1);
                score *=
                    1.0 + PAGE_GAIN * (covered.map(|(term, _)| term.rarity).sum::<f32>() / total).powi(2);
            }
            let hit = Ranked {
                document,
                is_page: live.is_page,
                score,
                segment: live.segment,
                part: live.number,
                passage: passage - live.passages.start,
                terms: near,
                pairs: self.pairs[passage],
                latest: live.part.span.1,
            };
            match hits.get_mut(hit_of_document[document.0 as usize]) {
                Some(known) if known.score < score => *known = hit,
                Some(_) => {}
                None => {
                    hit_of_document[document.0 as usize] = hits.len();
                    hits.push(hit);
                }
            }
        }
        hits
    }
}

/// A passage and its neighbours in the same part, each with its share.
fn window(part: &LivePart, passage: usize) -> impl Iterator<Item = (usize, f32)> {
    let near = passage.saturating_sub(2).max(part.passages.start)..(passage + 3).min(part.passages.end);
    near.map(move |other| (other, NEARNESS[other + 2 - passage]))
}
