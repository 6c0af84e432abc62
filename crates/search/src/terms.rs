//! The terms of a word: its parts, without case, accents or English endings.

use unicode_normalization::UnicodeNormalization;

use crate::english;
use crate::words::is_unspaced;

/// Only the start of a longer word counts. It is an encoded blob, or a hash that its start identifies.
const LONGEST_WORD: usize = 64;
/// A word with more changes between letters and digits is a hash, whose pieces mean nothing.
const MOST_DIGIT_EDGES: usize = 3;
pub const MOST_PARTS: usize = 12;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Term {
    pub text: String,
    pub role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A word, or one part of an identifier.
    Part,
    /// An identifier's parts run together, so that `trialEnd`, `trial_end` and `trialend` meet.
    Whole,
    /// A word such as "the", which counts only in a query that has nothing else.
    Common,
}

pub fn terms(word: &str) -> Vec<Term> {
    let word = &word[..word.floor_char_boundary(LONGEST_WORD)];
    if word.starts_with(is_unspaced) {
        return vec![Term { text: word.nfkc().collect(), role: Role::Part }];
    }
    let plain: String = word.nfkd().filter(|letter| !is_accent(*letter)).collect();
    let parts: Vec<_> = parts(&plain).into_iter().map(lower).collect();
    let term = |part: &String| match english::is_common(part) {
        true => Term { text: part.clone(), role: Role::Common },
        false => Term { text: english::stem(part), role: Role::Part },
    };
    let whole = (parts.len() > 1).then(|| Term { text: english::stem(&parts.concat()), role: Role::Whole });
    parts.iter().take(MOST_PARTS).map(term).chain(whole).collect()
}

/// Marks that writers often leave out: Latin, Greek and Cyrillic accents, Hebrew and Arabic vowels, and selectors.
fn is_accent(letter: char) -> bool {
    matches!(letter, '\u{300}'..='\u{36f}' | '\u{591}'..='\u{5c7}' | '\u{64b}'..='\u{65f}' | '\u{fe00}'..='\u{fe0f}')
}

/// Also spells out the letters whose accent Unicode does not take apart.
fn lower(part: &str) -> String {
    let mut lowered = String::with_capacity(part.len());
    for letter in part.chars().flat_map(char::to_lowercase) {
        match letter {
            'ß' => lowered += "ss",
            'æ' => lowered += "ae",
            'œ' => lowered += "oe",
            'ø' => lowered.push('o'),
            'ł' => lowered.push('l'),
            'đ' => lowered.push('d'),
            'ı' => lowered.push('i'),
            'ς' => lowered.push('σ'),
            other => lowered.push(other),
        }
    }
    lowered
}

/// `parseHTTPHeader2` has `parse`, `HTTP`, `Header` and `2`.
fn parts(word: &str) -> Vec<&str> {
    let mut parts = Vec::new();
    for piece in word.split('_').filter(|piece| !piece.is_empty()) {
        let letters: Vec<_> = piece.char_indices().collect();
        let is_digit_edge = |at: usize| letters[at - 1].1.is_numeric() != letters[at].1.is_numeric();
        let starts_word = |at: usize| {
            // The plural of an acronym, as in `URLs`, is no new word.
            let goes_on = letters.get(at + 1).is_some_and(|next| next.1.is_lowercase())
                && &piece[letters[at + 1].0..] != "s";
            letters[at].1.is_uppercase() && (letters[at - 1].1.is_lowercase() || goes_on)
        };
        let is_hash = (1..letters.len()).filter(|&at| is_digit_edge(at)).count() > MOST_DIGIT_EDGES;
        let mut start = 0;
        for at in (1..letters.len()).filter(|&at| !is_hash && (is_digit_edge(at) || starts_word(at))) {
            parts.push(&piece[start..letters[at].0]);
            start = letters[at].0;
        }
        parts.push(&piece[start..]);
    }
    parts
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::words::words;

    fn of(text: &str) -> String {
        let all = words(text).flat_map(|word| terms(&text[word]));
        all.filter(|term| term.role != Role::Common).map(|term| term.text).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn splits_identifiers_paths_and_unspaced_scripts() {
        let cases = [
            ("trialEnd", "trial end trialend"),
            ("TRIAL_END", "trial end trialend"),
            ("parseHTTPHeader2", "pars http header 2 parsehttpheader2"),
            ("URLs", "url"),
            ("src/net/retry.py:31", "src net retri py 31"),
            ("9f3a7c1d20", "9f3a7c1d20"),
            ("it's \"the\" -cache AND (x)", "cach x"),
            ("用Redis缓存。税", "用 redi 缓存 存 税"),
            ("请求超时", "请求 求超 超时 时"),
            ("___ 🙂", ""),
        ];
        for (text, expected) in cases {
            assert_eq!(of(text), expected, "{text}");
        }
    }

    #[test]
    fn spellings_of_one_word_meet() {
        let pairs = [
            ("Café", "cafe"),
            ("cafe\u{301}", "CAFÉ"),
            ("Straße", "strasse"),
            ("Łódź", "lodz"),
            ("ΛΌΓΟΣ", "λογος"),
            ("ｃａｃｈｅ", "caching"),
            ("ﾃﾞｰﾀ", "データ"),
            ("\u{1112}\u{1161}\u{11ab}\u{1100}\u{1173}\u{11af}", "한글"),
            ("rewrote", "rewriting"),
            ("broken", "breaks"),
            ("indices", "index"),
        ];
        for (one, other) in pairs {
            assert_eq!(of(one), of(other), "{one}");
            assert!(!of(one).is_empty());
        }
    }
}
