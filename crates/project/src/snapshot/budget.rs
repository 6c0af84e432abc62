//! Makes text safe to hand over, and fits it into a number of bytes.

use ctx_pages::text::{clip, defuse, inert};
use serde::Serialize;

/// ctxfile's estimate.
pub const CHARACTERS_PER_TOKEN: usize = 4;
pub const CUT_MARK: &str = "\n[...truncated...]\n";

/// The room that a snapshot, or a part of one, has left.
#[derive(Clone, Copy)]
pub struct Budget {
    pub bytes: usize,
    /// What a piece of JSON comes to on its way to the reader, who may get it escaped once more.
    pub measure: fn(&str) -> usize,
}

impl Budget {
    /// The cost of `value` and the comma after it.
    pub(super) fn cost(&self, value: &(impl Serialize + ?Sized)) -> usize {
        (self.measure)(&to_json(value)) + 1
    }

    pub(super) fn spend(&mut self, value: &(impl Serialize + ?Sized)) {
        self.bytes = self.bytes.saturating_sub(self.cost(value));
    }

    pub(super) fn capped(&self, bytes: usize) -> Budget {
        Budget { bytes: bytes.min(self.bytes), ..*self }
    }

    /// The first items, as many as fit.
    pub(super) fn first<T: Serialize>(mut self, items: impl Iterator<Item = T>) -> Vec<T> {
        let fits = |item: &T| self.bytes.checked_sub(self.cost(item)).map(|left| self.bytes = left).is_some();
        items.take_while(fits).collect()
    }

    /// `text` if it fits. Otherwise its start, in whole lines unless that wastes much, and then [`CUT_MARK`].
    pub(super) fn shorten(&self, text: &str) -> String {
        if text.len() <= self.bytes && self.cost(text) <= self.bytes {
            return text.to_owned();
        }
        let room = self.bytes.saturating_sub(self.cost(CUT_MARK));
        let start = |length| &text[..text.floor_char_boundary(length)];
        let (mut fits, mut too_long) = (0, room.min(text.len()) + 1);
        while too_long - fits > 1 {
            let middle = fits.midpoint(too_long);
            if self.cost(start(middle)) <= room { fits = middle } else { too_long = middle }
        }
        let end = start(fits).rfind('\n').filter(|line_end| *line_end > fits / 2).unwrap_or(fits);
        format!("{}{CUT_MARK}", start(end))
    }
}

pub fn to_json(value: &(impl Serialize + ?Sized)) -> String {
    serde_json::to_string(value).expect("a snapshot has only string keys")
}

pub fn tokens(text: &str) -> usize {
    text.chars().count().div_ceil(CHARACTERS_PER_TOKEN)
}

/// At least `wanted` bytes of `text`, with no secret and none of our tags.
pub fn clean(text: &str, wanted: usize) -> String {
    // Invisible characters go first, since taking one out may complete a secret.
    defuse(&ctx_redact::redact_prefix(&inert(text), wanted))
}

/// A name or a subject line, cleaned and of modest length.
pub fn label(text: &str) -> String {
    const LONGEST: usize = 300;
    clip(&clean(text, LONGEST + 1), LONGEST).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shortened_text_fits_whatever_it_holds() {
        for unit in ["a", "\"", "\\\n", "日本語", "a line of words\n"] {
            let text = unit.repeat(500);
            for bytes in [40, 41, 100, 499] {
                let budget = Budget { bytes, measure: str::len };
                let short = budget.shorten(&text);
                assert!(budget.cost(&short) <= bytes, "{unit:?} in {bytes}");
                assert!(text.starts_with(short.strip_suffix(CUT_MARK).unwrap()));
            }
            assert_eq!(Budget { bytes: 10_000, measure: str::len }.shorten(&text), text);
        }
    }

    #[test]
    fn an_invisible_character_does_not_smuggle_a_secret() {
        assert_eq!(label("DB_PASS\u{200b}WORD=hunter2"), "DB_PASSWORD=[REDACTED:password]");
    }
}
