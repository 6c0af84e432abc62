//! Whether a hit plainly matches a prompt. A best hit always exists, so its score alone says nothing.

use crate::query::Wanted;
use crate::rank::Term;
use crate::terms::Role;
use crate::words::is_unspaced;
use crate::{Query, Ranked, english};

/// A term in more than this share of the documents is the project's everyday talk, once there are a few.
const EVERYDAY_SHARE: f32 = 0.1;
const FEW_DOCUMENTS: usize = 5;
/// This many terms in a row are a quotation, such as an error message, whatever else the prompt says.
const QUOTATION: u32 = 5;
/// A quotation has this many telling terms.
const TELLING_IN_QUOTATION: f32 = 3.0;
/// What a term that no document has weighs, beside the rarest one. Of the character pairs in Chinese or Japanese
/// half straddle two words, and so are absent by chance.
const ABSENT: f32 = 0.8;
const ABSENT_PAIR: f32 = 0.3;

/// What a document must share with a prompt in one place.
struct Bar {
    /// How many telling terms.
    terms: f32,
    /// What part of all that the prompt says.
    coverage: f32,
}

/// Pages are few and were written to be found. Sessions mention everything at some point.
const PAGE: Bar = Bar { terms: 2.0, coverage: 0.55 };
const SESSION: Bar = Bar { terms: 3.0, coverage: 0.7 };

pub struct Evidence {
    /// For each bit of a hit's masks, the term's rarity, or nothing if it is an everyday word.
    weights: Vec<f32>,
    /// Likewise, how much of a word it is, or nothing if many documents have it.
    telling: Vec<f32>,
    /// Of the whole prompt, including the terms that no document has.
    total: f32,
}

fn says_something(wanted: &Wanted) -> bool {
    wanted.role == Role::Part
        && wanted.text.len() > 1
        && !wanted.text.starts_with(char::is_numeric)
        && !english::is_everyday(&wanted.text)
}

impl Query {
    /// False for a prompt such as "run the tests", for which the index need not be opened.
    pub fn could_be_plain(&self) -> bool {
        self.terms.iter().filter(|wanted| says_something(wanted)).nth(PAGE.terms as usize - 1).is_some()
    }
}

impl Evidence {
    pub(crate) fn new(terms: &[Term], absent: &[Wanted], documents: usize, greatest_rarity: f32) -> Evidence {
        // In a small store rarities are mostly chance, so each term has a weight of its own too.
        let weight = |wanted, rarity: f32| if says_something(wanted) { 2.0 + rarity } else { 0.0 };
        let is_pair = |wanted: &Wanted| wanted.text.starts_with(is_unspaced);
        let weights: Vec<_> = terms.iter().map(|term| weight(&term.found.wanted, term.rarity)).collect();
        let most_documents = FEW_DOCUMENTS.max((documents as f32 * EVERYDAY_SHARE) as usize);
        let telling = |Term { found, documents, .. }: &Term| {
            let is_telling = says_something(&found.wanted) && *documents <= most_documents;
            f32::from(is_telling) * if is_pair(&found.wanted) { 0.5 } else { 1.0 }
        };
        let unknown =
            |wanted| weight(wanted, greatest_rarity) * if is_pair(wanted) { ABSENT_PAIR } else { ABSENT };
        let total = weights.iter().copied().chain(absent.iter().map(unknown)).sum();
        Evidence { telling: terms.iter().map(telling).collect(), total, weights }
    }

    pub fn is_plain(&self, hit: &Ranked) -> bool {
        let sum = |values: &[f32], mask: u32| -> f32 {
            values.iter().zip(0..).filter(|(_, bit)| mask >> bit & 1 == 1).map(|(value, _)| value).sum()
        };
        let (bar, telling) = (if hit.is_page { PAGE } else { SESSION }, sum(&self.telling, hit.terms));
        let in_a_row = (1..QUOTATION - 1).fold(hit.pairs, |run, step| run & hit.pairs >> step);
        let is_quoted = in_a_row != 0 && sum(&self.telling, hit.pairs) >= TELLING_IN_QUOTATION;
        // Two words meet by chance, unless they stand together or name the page.
        let is_no_chance = hit.pairs != 0 || (hit.is_page && (hit.passage == 0 || telling > PAGE.terms));
        is_quoted
            || (telling >= bar.terms
                && is_no_chance
                && sum(&self.weights, hit.terms) >= bar.coverage * self.total)
    }
}
