//! Scores documents: BM25 of the best passage with its neighbours, plus BM25 of the whole document.
//!
//! The passage finds the one place that answers, its neighbours supply what a question or a reply leaves
//! unsaid, and the whole favours a document that is about the subject over one that mentions it.

use crate::evidence::Evidence;
use crate::matches::{Collection, Found, LivePart, Match};
use crate::query::Wanted;
use crate::segment::HEADING;
use crate::{DocumentId, Query, SegmentId, Segments, Snippet};

/// What a term counts in a passage, from two passages before it to two after.
const NEARNESS: [f32; 5] = [0.2, 0.4, 1.0, 0.4, 0.2];
const PASSAGE: Bm25 = Bm25 { weight: 2.0, saturation: 0.9, length_share: 0.5 };
const DOCUMENT: Bm25 = Bm25 { weight: 1.2, saturation: 1.2, length_share: 0.6 };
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
    fn damping(&self, relative_length: f32) -> f32 {
        self.saturation * (1.0 - self.length_share + self.length_share * relative_length)
    }

    fn score(&self, rarity: f32, count: f32, damping: f32) -> f32 {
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
    /// Half among documents and half among passages.
    pub rarity: f32,
    /// Which of the terms it follows in the query.
    follows: Option<usize>,
}

/// The sizes that scores are relative to.
struct Measures {
    /// By document id.
    document_lengths: Vec<f32>,
    documents: usize,
    passages: usize,
    mean_window: f32,
    mean_document: f32,
}

/// What is known of one passage of the part that is being scored.
#[derive(Clone, Copy, Default)]
struct Tally {
    score: f32,
    terms: u32,
    pairs: u32,
    /// Of the term that is being added, in the passage's window.
    count: f32,
    /// Of the window. Zero until it is needed.
    damping: f32,
}

pub fn rank<S: Segments>(store: &S, query: &Query) -> Result<Ranking, S::Error> {
    let collection = Collection::of(store.outlines()?);
    let (mut found, mut absent) = (Vec::new(), Vec::new());
    let mut passed_over: Option<Wanted> = None;
    for wanted in &query.terms {
        let mut term = collection.find(store, query, wanted)?;
        if let Some(gap) = passed_over.as_ref().filter(|gap| Some(&gap.text) == wanted.follows.as_ref()) {
            (term.wanted.follows, term.wanted.step) = (gap.follows.clone(), gap.step + 1);
        }
        match term.matches.len() {
            _ if term.is_too_common => passed_over = Some(term.wanted),
            0 => absent.push(term.wanted),
            _ => found.push(term),
        }
        if found.len() > MOST_TERMS {
            let commonest = (0..found.len()).max_by_key(|&at| found[at].matches.len());
            found.remove(commonest.unwrap_or(0));
        }
    }
    let measures = Measures::of(&collection);
    let mut documents = vec![0.0; measures.document_lengths.len()];
    let texts: Vec<_> = found.iter().map(|found| Some(found.wanted.text.clone())).collect();
    let term = |found: Found| {
        let follows = texts.iter().position(|text| *text == found.wanted.follows);
        Term { follows, ..measures.score_documents(&collection, found, &mut documents) }
    };
    let terms: Vec<_> = found.into_iter().map(term).collect();

    let mut hits =
        Scorer { collection: &collection, measures: &measures, terms: &terms, query }.hits(&documents);
    hits.sort_unstable_by(|one, other| {
        let newer = || (other.latest, other.document.0).cmp(&(one.latest, one.document.0));
        other.score.total_cmp(&one.score).then_with(newer)
    });
    let evidence = Evidence::new(&terms, &absent, measures.documents, rarity(0, measures.passages));
    Ok(Ranking { hits, snippet: Snippet::new(terms), evidence })
}

impl Measures {
    fn of(collection: &Collection) -> Measures {
        let ids = collection.parts.iter().map(|live| live.part.document.0 as usize + 1).max().unwrap_or(0);
        let (mut document_lengths, mut passages, mut terms, mut window) = (vec![0.0; ids], 0, 0.0, 0.0);
        for LivePart { part, .. } in &collection.parts {
            // Never zero, so that a document of common words alone is counted.
            document_lengths[part.document.0 as usize] += part.terms.max(1) as f32;
            passages += part.passages as usize;
            terms += f64::from(part.terms.max(1));
            // A window at the edge of a part lacks some neighbours.
            let neighbours = |(share, at): (&f32, u32)| {
                f64::from(share * part.passages.saturating_sub(at.abs_diff(2)) as f32)
            };
            window += NEARNESS.iter().zip(0..).map(neighbours).sum::<f64>();
        }
        let documents = document_lengths.iter().filter(|length| **length > 0.0).count();
        let mean_window = (terms * window / (passages as f64).powi(2)) as f32;
        Measures {
            document_lengths,
            documents,
            passages,
            mean_window,
            mean_document: terms as f32 / documents as f32,
        }
    }

    /// Adds what the term gives each whole document to `scores`.
    fn score_documents(&self, collection: &Collection, found: Found, scores: &mut [f32]) -> Term {
        let (mut counts, mut rest) = (vec![0.0; scores.len()], &found.matches[..]);
        for live in &collection.parts {
            counts[live.part.document.0 as usize] +=
                take_within(&mut rest, live).iter().map(|it| it.count).sum::<f32>();
        }
        let documents = counts.iter().filter(|count| **count > 0.0).count();
        let document_rarity = found.wanted.weight * rarity(documents, self.documents);
        let all = scores.iter_mut().zip(counts).zip(&self.document_lengths);
        for ((score, count), length) in all.filter(|((_, count), _)| *count > 0.0) {
            *score += DOCUMENT.score(document_rarity, count, DOCUMENT.damping(length / self.mean_document));
        }
        let passage_rarity = found.wanted.weight * rarity(found.matches.len(), self.passages);
        Term { found, documents, rarity: document_rarity.midpoint(passage_rarity), follows: None }
    }
}

/// Scores one part at a time, so that what it works on stays small.
struct Scorer<'a> {
    collection: &'a Collection,
    measures: &'a Measures,
    terms: &'a [Term],
    query: &'a Query,
}

impl Scorer<'_> {
    /// `documents` has the score of each whole document.
    fn hits(&self, documents: &[f32]) -> Vec<Ranked> {
        let (is_only_a_time, total) = (self.query.is_only_a_time(), self.rarity_of(u32::MAX));
        let mut rest: Vec<_> = self.terms.iter().map(|term| &term.found.matches[..]).collect();
        let (mut within, mut tallies) = (Vec::new(), Vec::new());
        let (mut hits, mut hit_of_document) = (Vec::<Ranked>::new(), vec![u32::MAX; documents.len()]);
        for live in &self.collection.parts {
            within.clear();
            within.extend(rest.iter_mut().map(|rest| take_within(rest, live)));
            let closeness = self.query.periods.closeness(live.part.span);
            let is_of_the_time = is_only_a_time && closeness == 1.0 && live.part.passages > 0;
            let opening = || is_of_the_time.then_some((0, Tally::default()));
            let Some((passage, best)) = self.best_passage(live, &within, &mut tallies).or_else(opening)
            else {
                continue;
            };

            let document = live.part.document;
            let mut score =
                best.score + documents[document.0 as usize] + f32::from(is_of_the_time) * (total + 1.0);
            score *= 1.0 + DATE_GAIN * closeness;
            if live.is_page && best.terms != 0 {
                score *= 1.0 + PAGE_GAIN * (self.rarity_of(best.terms) / total).powi(2);
            }
            let &LivePart { is_page, segment, number: part, .. } = live;
            let (Tally { terms, pairs, .. }, latest) = (best, live.part.span.1);
            let hit = Ranked { document, is_page, score, segment, part, passage, terms, pairs, latest };
            match hits.get_mut(hit_of_document[document.0 as usize] as usize) {
                Some(known) if (known.score, known.latest) < (score, latest) => *known = hit,
                Some(_) => {}
                None => {
                    hit_of_document[document.0 as usize] = hits.len() as u32;
                    hits.push(hit);
                }
            }
        }
        hits
    }

    fn rarity_of(&self, terms: u32) -> f32 {
        self.terms.iter().zip(0..).filter(|(_, bit)| terms >> bit & 1 == 1).map(|(term, _)| term.rarity).sum()
    }

    /// Of those that have a term themselves. `within` has each term's matches in the part.
    fn best_passage(
        &self,
        live: &LivePart,
        within: &[&[Match]],
        tallies: &mut Vec<Tally>,
    ) -> Option<(usize, Tally)> {
        let matches = || within.iter().copied().flatten().map(|found| found.passage as usize - live.start);
        let (first, length) = (matches().next()?, live.part.passages as usize);
        tallies.clear();
        tallies.resize(length, Tally::default());
        let lengths = self.collection.lengths(live);
        for passage in matches() {
            if tallies[passage].damping == 0.0 {
                let words = |(near, share): (usize, f32)| share * f32::from(lengths[near] & !HEADING);
                let words: f32 = window(passage, length).map(words).sum();
                tallies[passage].damping = PASSAGE.damping(words / self.measures.mean_window);
            }
        }
        for ((term, own), bit) in self.terms.iter().zip(within).zip(0..) {
            let windows =
                || own.iter().map(|found| (found, window(found.passage as usize - live.start, length)));
            for (found, window) in windows() {
                window.for_each(|(near, share)| tallies[near].count += share * found.count);
            }
            for (near, _) in windows().flat_map(|(_, window)| window) {
                let tally = &mut tallies[near];
                let count = std::mem::take(&mut tally.count);
                if count > 0.0 && tally.damping > 0.0 {
                    tally.score += PASSAGE.score(term.rarity, count, tally.damping);
                    tally.terms |= 1 << bit;
                }
            }
            let Some(before) = term.follows else { continue };
            for (one, other) in in_one_passage(within[before], own) {
                let tally = &mut tallies[one.passage as usize - live.start];
                let is_apart =
                    |distance: &u32| (one.slots << distance | one.slots >> distance) & other.slots != 0;
                if let Some(distance) = (1..=FURTHEST_PAIR).find(is_apart) {
                    tally.score += self.terms[before].rarity.min(term.rarity) / distance as f32;
                }
                tally.pairs |=
                    u32::from(one.slots.unbounded_shl(term.found.wanted.step) & other.slots != 0) << bit;
            }
        }
        let best = matches()
            .fold(first, |best, next| if tallies[next].score > tallies[best].score { next } else { best });
        Some((best, tallies[best]))
    }
}

/// Splits off the matches that are in the part. There are none before it.
fn take_within<'a>(matches: &mut &'a [Match], live: &LivePart) -> &'a [Match] {
    let count = matches.iter().take_while(|found| (found.passage as usize) < live.end()).count();
    matches.split_off(..count).unwrap_or_default()
}

fn in_one_passage<'a>(
    ones: &'a [Match],
    others: &'a [Match],
) -> impl Iterator<Item = (&'a Match, &'a Match)> {
    let mut others = others.iter().peekable();
    ones.iter().filter_map(move |one| {
        while others.next_if(|other| other.passage < one.passage).is_some() {}
        Some((one, others.next_if(|other| other.passage == one.passage)?))
    })
}

/// A passage and its neighbours among `all`, each with its share.
fn window(passage: usize, all: usize) -> impl Iterator<Item = (usize, f32)> {
    (passage.saturating_sub(2)..all.min(passage + 3)).map(move |near| (near, NEARNESS[near + 2 - passage]))
}
