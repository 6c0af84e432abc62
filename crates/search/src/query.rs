//! Any text as a query. No character or word is syntax.

use jiff::{Timestamp, ZonedDateTime};

use crate::periods::{Periods, names_a_time};
use crate::terms::{Role, terms};
use crate::words::{is_lone_character, words};

pub const MAX_QUERY_BYTES: usize = 64 * 1024;
/// Of a long text such as a pasted log, this many terms are looked up: half from its start and half from its end.
const MOST_TERMS: usize = 96;
const MOST_LITERAL_PASSAGES: usize = 2_000;
/// "Last week" mostly says when, but a date may also be in the text itself, as an API's version is.
const DATE_WEIGHT: f32 = 0.3;

#[derive(Debug, Clone)]
pub(crate) struct Wanted {
    pub text: String,
    pub role: Role,
    pub weight: f32,
    /// It stands for every term that starts with it.
    pub is_prefix: bool,
    /// The term before it in the query.
    pub follows: Option<String>,
    /// How many places after that one it stands.
    pub step: u32,
}

#[derive(Debug)]
pub struct Query {
    pub(crate) terms: Vec<Wanted>,
    pub(crate) periods: Periods,
    /// Whether a term that no document has may stand for longer ones that contain it.
    pub(crate) may_guess: bool,
    /// A term in more passages than this is passed over, as "the" is.
    pub(crate) most_passages: usize,
}

impl Query {
    /// `now` anchors "yesterday" and its like. Finding the local zone takes time, so it is called only if needed.
    pub fn new(text: &str, now: impl FnOnce() -> ZonedDateTime) -> Query {
        let lowered: Vec<_> = words(text).map(|word| text[word].to_lowercase()).collect();
        let lowered: Vec<_> = lowered.iter().map(String::as_str).collect();
        let periods =
            if names_a_time(&lowered) { Periods::named(&lowered, &now()) } else { Periods::default() };
        Query { may_guess: true, ..Query::with(text, periods) }
    }

    /// Only what the text itself says: no dates are read from it, and no words are completed. It looks only at
    /// rarer terms, so it costs the same in a store of any size.
    pub fn literal(text: &str) -> Query {
        Query { most_passages: MOST_LITERAL_PASSAGES, ..Query::with(text, Periods::default()) }
    }

    fn with(text: &str, periods: Periods) -> Query {
        let (mut wanted, mut previous, mut previous_end) = (Vec::new(), None, 0);
        for (at, word) in words(text).enumerate() {
            let is_prefix = is_lone_character(&text[word.clone()]);
            // The last character of a longer run is in the pair before it.
            if std::mem::replace(&mut previous_end, word.end) > word.start && is_prefix {
                continue;
            }
            let is_date = periods.phrases.binary_search_by(|phrase| compare(phrase, at)).is_ok();
            for term in terms(&text[word]) {
                let follows =
                    (term.role == Role::Part).then(|| previous.replace(term.text.clone())).flatten();
                let weight = if is_date { DATE_WEIGHT } else { 1.0 };
                wanted.push(Wanted { text: term.text, role: term.role, weight, is_prefix, follows, step: 1 });
            }
        }
        if wanted.iter().any(|term| term.role != Role::Common) {
            wanted.retain(|term| term.role != Role::Common);
        }
        let mut seen = foldhash::HashSet::default();
        wanted.retain(|term| seen.insert(term.text.clone()));
        if wanted.len() > MOST_TERMS {
            wanted.drain(MOST_TERMS / 2..wanted.len() - MOST_TERMS / 2);
        }
        Query { terms: wanted, periods, may_guess: false, most_passages: usize::MAX }
    }

    /// The start of the first time that it names.
    pub fn earliest(&self) -> Option<Timestamp> {
        Timestamp::from_second(self.periods.spans.first()?.0.0).ok()
    }

    /// Whether it asks only for a time, as "what did we do last week" does.
    pub(crate) fn is_only_a_time(&self) -> bool {
        let says_when = |term: &Wanted| term.weight == DATE_WEIGHT || crate::english::is_everyday(&term.text);
        !self.periods.phrases.is_empty() && self.terms.iter().all(says_when)
    }
}

fn compare(phrase: &std::ops::Range<usize>, word: usize) -> std::cmp::Ordering {
    word.clamp(phrase.start, phrase.end - 1).cmp(&word)
}
