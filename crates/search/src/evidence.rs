//! Whether a hit plainly matches a prompt. A best hit always exists, so its score alone says nothing.

use crate::query::Wanted;
use crate::rank::Term;
use crate::terms::Role;
use crate::{Query, Ranked, english};

/// A term in more than this share of the documents is the project's everyday talk, once there are a few.
const EVERYDAY_SHARE: f32 = 0.1;
const FEW_DOCUMENTS: usize = 5;
/// This many terms in a row are a quotation, such as an error message, whatever else the prompt says.
const QUOTATION: u32 = 5;

/// What one kind of document must share with a prompt.
struct Bar {
    /// How many telling terms.
    terms: u32,
    /// What part of all that the prompt says.
    coverage: f32,
}

/// Pages are few and were written to be found. Sessions mention everything at some point.
const PAGE: Bar = Bar { terms: 2, coverage: 0.5 };
const SESSION: Bar = Bar { terms: 3, coverage: 0.7 };

pub struct Evidence {
    /// For each bit of a hit's masks, the term's rarity, or nothing if it is an everyday word.
    weights: Vec<f32>,
    /// The terms that few documents have.
    telling: u32,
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
        let weights: Vec<_> = terms.iter().map(|term| weight(&term.found.wanted, term.rarity)).collect();
        let most_documents = FEW_DOCUMENTS.max((documents as f32 * EVERYDAY_SHARE) as usize);
        let is_telling = |at: &usize| weights[*at] > 0.0 && terms[*at].documents <= most_documents;
        let unknown = absent.iter().map(|wanted| weight(wanted, greatest_rarity * 0.8));
        Evidence {
            telling: (0..terms.len()).filter(is_telling).fold(0, |mask, at| mask | 1 << at),
            total: weights.iter().copied().chain(unknown).sum(),
            weights,
        }
    }

    pub fn is_plain(&self, hit: &Ranked) -> bool {
        let bar = if hit.is_page { PAGE } else { SESSION };
        let telling = (hit.terms & self.telling).count_ones();
        let shared = self.weights.iter().zip(0..).filter(|(_, bit)| hit.terms >> bit & 1 == 1);
        let coverage = shared.map(|(weight, _)| weight).sum::<f32>() / self.total;
        let in_a_row = (1..QUOTATION - 1).fold(hit.pairs, |run, step| run & hit.pairs >> step);
        let is_quoted = in_a_row != 0 && (hit.pairs & self.telling).count_ones() >= 2;
        is_quoted || (telling >= bar.terms && coverage >= bar.coverage && (hit.is_page || hit.pairs != 0))
    }
}
