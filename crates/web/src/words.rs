//! Numbers and names as a reader would say them.

use std::fmt::Display;

use ctx_project::ingest::Harness;

/// Such as `10,000`.
pub fn number(count: impl Display) -> String {
    let mut digits = count.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

/// Such as `1 page` and `2 pages`.
pub fn count(count: impl Display, noun: &str) -> String {
    let number = number(count);
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// The product's name, where ctx knows it.
pub fn agent(harness: &str) -> String {
    let known = harness.parse::<Harness>().ok().and_then(|harness| harness.agent());
    known.map_or_else(|| harness.trim_start_matches("custom:").to_owned(), |agent| agent.to_string())
}

/// A path or a name at the start keeps its spelling.
pub fn capitalized(text: &str) -> String {
    let first = text.split(' ').next().unwrap_or_default().trim_end_matches(['.', ',', ':', ';']);
    if first == "ctx" || first.contains(['/', '.', '_']) {
        return text.to_owned();
    }
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_plain_word_gets_a_capital() {
        let texts =
            ["no page", "stale.", "wiki/concepts/a.md is empty", "ctx failed", ""].map(super::capitalized);
        assert_eq!(texts, ["No page", "Stale.", "wiki/concepts/a.md is empty", "ctx failed", ""]);
    }

    #[test]
    fn counts_read_well() {
        let counts = [0, 1, 999, 1_000, 1_234_567].map(|count| super::count(count, "page"));
        assert_eq!(counts, ["0 pages", "1 page", "999 pages", "1,000 pages", "1,234,567 pages"]);
    }
}
