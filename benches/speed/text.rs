//! Made-up prose and code, in which words are as unevenly frequent as in a language.

use fastrand::Rng;

const VOCABULARY: f64 = 60_000.0;
#[rustfmt::skip]
const COMMONEST: [&str; 24] = [
    "the", "to", "a", "is", "and", "of", "in", "it", "that", "for", "test", "file", "error", "now", "this", "with",
    "function", "fix", "request", "config", "invoice", "retry", "cache", "timeout",
];

pub struct Text(pub Rng);

/// The word of this rank in frequency.
pub fn word(rank: usize) -> String {
    let syllable =
        |number: usize| [b"bcdfghklmnprstvz"[number % 16], b"aeiou"[number / 16 % 5]].map(char::from);
    let made_up = || {
        let digits = std::iter::successors(Some(rank + 80), |rest| (*rest >= 80).then_some(rest / 80));
        digits.flat_map(syllable).chain([char::from(b"nrtkm"[rank % 5])]).collect()
    };
    COMMONEST.get(rank).map_or_else(made_up, |word| (*word).to_owned())
}

impl Text {
    pub fn new(seed: u64) -> Text {
        Text(Rng::with_seed(seed))
    }

    /// By Zipf's law.
    pub fn word(&mut self) -> String {
        word(VOCABULARY.powf(self.0.f64()) as usize - 1)
    }

    pub fn identifier(&mut self) -> String {
        format!("{}_{}", self.word(), self.word())
    }

    pub fn words(&mut self, count: usize) -> String {
        let mut next =
            |_| if self.0.u8(..25) == 0 { format!("`{}`", self.identifier()) } else { self.word() };
        (0..count).map(&mut next).collect::<Vec<_>>().join(" ")
    }

    /// Sentences of twelve words, each on its line.
    pub fn sentences(&mut self, count: usize) -> String {
        (0..count).map(|_| self.words(12) + ".\n").collect()
    }

    pub fn code(&mut self, lines: usize) -> String {
        let line = |number| match number % 10 {
            0 => format!("def {}({}):\n", self.identifier(), self.word()),
            _ => format!(
                "    {} = {}({}, \"{}\")\n",
                self.identifier(),
                self.identifier(),
                self.word(),
                self.word()
            ),
        };
        (0..lines).map(line).collect()
    }

    /// The body of a page, of about 2 KB.
    pub fn body(&mut self) -> String {
        (0..4).map(|_| format!("## {}\n\n{}\n", self.words(2), self.sentences(7))).collect()
    }
}
