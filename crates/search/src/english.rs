//! What search knows about English.

use rust_stemmers::{Algorithm, Stemmer};

/// In order, for binary search.
#[rustfmt::skip]
const COMMON: &[&str] = &[
    "a", "about", "above", "after", "again", "all", "also", "am", "an", "and", "any", "are", "as", "at",
    "be", "because", "been", "before", "being", "between", "both", "but", "by", "can", "could", "d", "did",
    "didn", "do", "does", "doesn", "doing", "don", "down", "during", "each", "few", "for", "from",
    "further", "had", "has", "have", "having", "he", "her", "here", "hers", "herself", "him", "himself",
    "his", "how", "i", "if", "in", "into", "is", "isn", "it", "its", "itself", "just", "ll", "m", "me",
    "more", "most", "my", "myself", "no", "nor", "not", "of", "off", "on", "once", "only", "or", "other",
    "our", "ours", "out", "over", "own", "re", "s", "same", "she", "should", "so", "some", "such", "t",
    "than", "that", "the", "their", "theirs", "them", "then", "there", "these", "they", "this", "those",
    "through", "to", "too", "under", "until", "up", "ve", "very", "was", "wasn", "we", "were", "what",
    "when", "where", "which", "while", "who", "whom", "why", "will", "with", "would", "you", "your",
    "yours",
];

/// Forms that no rule for endings can undo, in order.
#[rustfmt::skip]
const IRREGULAR: &[(&str, &str)] = &[
    ("ate", "eat"), ("began", "begin"), ("begun", "begin"), ("bought", "buy"), ("bound", "bind"),
    ("broke", "break"), ("broken", "break"), ("brought", "bring"), ("built", "build"), ("came", "come"),
    ("caught", "catch"), ("children", "child"), ("chose", "choose"), ("chosen", "choose"),
    ("dealt", "deal"), ("drawn", "draw"), ("drew", "draw"), ("driven", "drive"), ("drove", "drive"),
    ("eaten", "eat"), ("fallen", "fall"), ("fell", "fall"), ("felt", "feel"), ("flew", "fly"),
    ("flown", "fly"), ("forbade", "forbid"), ("forbidden", "forbid"), ("forgot", "forget"),
    ("forgotten", "forget"), ("found", "find"), ("froze", "freeze"), ("frozen", "freeze"), ("gave", "give"),
    ("given", "give"), ("goes", "go"), ("gone", "go"), ("got", "get"), ("gotten", "get"), ("grew", "grow"),
    ("grown", "grow"), ("heard", "hear"), ("held", "hold"), ("hid", "hide"), ("hidden", "hide"),
    ("hung", "hang"), ("indices", "index"), ("kept", "keep"), ("knew", "know"), ("known", "know"),
    ("learnt", "learn"), ("led", "lead"), ("lost", "lose"), ("made", "make"), ("matrices", "matrix"),
    ("meant", "mean"), ("men", "man"), ("met", "meet"), ("overridden", "override"),
    ("overrode", "override"), ("overwritten", "overwrite"), ("overwrote", "overwrite"), ("paid", "pay"),
    ("people", "person"), ("ran", "run"), ("rebuilt", "rebuild"), ("reran", "rerun"),
    ("rewritten", "rewrite"), ("rewrote", "rewrite"), ("ridden", "ride"), ("risen", "rise"),
    ("rode", "ride"), ("rose", "rise"), ("said", "say"), ("sang", "sing"), ("sat", "sit"), ("saw", "see"),
    ("seen", "see"), ("sent", "send"), ("shown", "show"), ("shrank", "shrink"), ("shrunk", "shrink"),
    ("slept", "sleep"), ("sold", "sell"), ("spent", "spend"), ("spoke", "speak"), ("spoken", "speak"),
    ("stole", "steal"), ("stolen", "steal"), ("stood", "stand"), ("stuck", "stick"), ("sung", "sing"),
    ("swam", "swim"), ("taken", "take"), ("taught", "teach"), ("thought", "think"), ("threw", "throw"),
    ("thrown", "throw"), ("told", "tell"), ("took", "take"), ("understood", "understand"),
    ("undid", "undo"), ("undone", "undo"), ("vertices", "vertex"), ("went", "go"), ("woke", "wake"),
    ("woken", "wake"), ("women", "woman"), ("wore", "wear"), ("worn", "wear"), ("written", "write"),
    ("wrote", "write"),
];

/// Words of any coding request. A small store has too few documents to show that they say nothing.
#[rustfmt::skip]
const EVERYDAY: &[&str] = &[
    "add", "agent", "ahead", "app", "back", "bad", "better", "branch", "bug", "build", "call", "case",
    "change", "check", "clean", "code", "come", "commit", "continue", "create", "current", "data",
    "default", "delete", "doc", "done", "edit", "error", "every", "example", "explain", "fail", "failure",
    "feature", "file", "find", "first", "fix", "function", "get", "give", "go", "good", "great", "help",
    "implement", "instead", "issue", "keep", "know", "last", "let", "like", "line", "list", "look", "main",
    "make", "maybe", "mean", "merge", "method", "minor", "move", "much", "name", "need", "new", "next",
    "now", "ok", "okay", "old", "one", "open", "option", "pass", "please", "pr", "problem", "project",
    "pull", "push", "put", "read", "really", "refactor", "remove", "rename", "repo", "result", "return",
    "review", "right", "run", "say", "see", "seem", "set", "show", "simple", "small", "something", "start",
    "still", "stuff", "support", "sure", "take", "tell", "test", "thank", "thing", "think", "time", "try",
    "two", "type", "typo", "update", "use", "value", "version", "want", "way", "well", "work", "write",
    "wrong", "yes", "yet",
];

pub fn is_common(word: &str) -> bool {
    COMMON.binary_search(&word).is_ok()
}

pub fn is_irregular(word: &str) -> bool {
    let letters = || word.bytes().map(|letter| letter.to_ascii_lowercase());
    IRREGULAR.binary_search_by(|(form, _)| form.bytes().cmp(letters())).is_ok()
}

/// `word` is in lower case.
pub fn stem(word: &str) -> String {
    let regular = IRREGULAR.binary_search_by_key(&word, |(form, _)| form).map_or(word, |at| IRREGULAR[at].1);
    Stemmer::create(Algorithm::English).stem(regular).into_owned()
}

pub fn is_everyday(term: &str) -> bool {
    let start = &term[..term.floor_char_boundary(2)];
    EVERYDAY.iter().any(|word| word.starts_with(start) && stem(word) == term)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_tables_are_in_order() {
        assert!(super::COMMON.is_sorted() && super::IRREGULAR.is_sorted());
    }
}
