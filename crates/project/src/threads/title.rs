//! Finds the thread that some words mean. Resuming the wrong work costs more than asking, so every word
//! of the query has to be in the title.

use ctx_store::reported::Thread;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Words that people put around a title.
const FILLERS: [&str; 6] = ["the", "my", "our", "that", "thread", "work"];
const SHORTEST_PREFIX: usize = 3;
/// From this many words on, their order carries meaning, as in "mysql to postgres".
const FEWEST_ORDERED: usize = 3;

/// The positions of the titles that fit `query` best. One is a match, and several are a doubt.
pub fn best(query: &str, titles: &[&str]) -> Vec<usize> {
    let (key, all) = (Thread::key(query), words(query));
    // Anywhere but at the start, "a" is a name, as in "plan A".
    let article = usize::from(all.first().is_some_and(|word| word == "a"));
    let meant: Vec<_> =
        all[article..].iter().filter(|word| !FILLERS.contains(&word.as_str())).cloned().collect();
    let closeness = |title: &str| {
        let (own_key, own) = (Thread::key(title), words(title));
        let has_each = |wanted: &[String], fits: fn(&str, &str) -> bool| {
            let find = |from: usize, word: &String| {
                let from = if wanted.len() < FEWEST_ORDERED { 0 } else { from };
                (from..own.len()).find(|at| fits(word, &own[*at]))
            };
            !wanted.is_empty() && wanted.iter().try_fold(0, find).is_some()
        };
        let tests = [
            own_key == key,
            !all.is_empty() && own == all,
            !meant.is_empty() && own == meant,
            has_each(&meant, |word, own| word == own),
            has_each(&meant, is_part_of),
            // A title of signs or emoji has no words.
            all.is_empty() && own_key.contains(&key),
        ];
        tests.iter().position(|passes| *passes)
    };
    let ranks: Vec<_> = titles.iter().map(|title| closeness(title)).collect();
    let top = ranks.iter().flatten().min().copied();
    (0..titles.len()).filter(|at| top.is_some() && ranks[*at] == top).collect()
}

/// How many of the query's words a title has, which orders suggestions.
pub fn overlap(query: &str, title: &str) -> usize {
    let own = words(title);
    words(query).iter().filter(|word| own.iter().any(|own| is_part_of(word, own))).count()
}

fn is_part_of(word: &str, own: &str) -> bool {
    if word.chars().all(is_unspaced) {
        return own.contains(word);
    }
    // "bill" starts "billing", but "v12" is not "v123".
    word == own
        || word.chars().count() >= SHORTEST_PREFIX
            && !word.ends_with(char::is_numeric)
            && own.starts_with(word)
}

/// Thai, Lao, Myanmar, Khmer, kana, Han and Hangul, in which a space does not end each word.
fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{20000}'..='\u{3ffff}')
}

/// Without case or Latin accents. `+` and `#` stay at the end of a word, for C++ and C#.
fn words(text: &str) -> Vec<String> {
    let key = Thread::key(text);
    let mut words = vec![String::new()];
    for letter in key.nfd().filter(|letter| !matches!(letter, '\u{300}'..='\u{36f}')).nfc() {
        let last = words.last().and_then(|word| word.chars().next_back());
        let is_suffix = last.is_some() && (matches!(letter, '+' | '#') || is_combining_mark(letter));
        if !letter.is_alphanumeric() && !is_suffix {
            words.push(String::new());
        } else if last.is_some_and(|last| is_unspaced(last) != is_unspaced(letter)) && !is_suffix {
            words.push(letter.to_string());
        } else if let Some(word) = words.last_mut() {
            word.push(letter);
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_a_thread_only_when_every_word_fits() {
        let titles = [
            "auth refactor",
            "Q3 campaign",
            "Q3 campaign review",
            "Q4 campaign",
            "Résumé parser",
            "請求書API移行",
            "Миграция базы",
            "C++ port",
            "C# port",
            "🚀",
            "issue 1234",
            "결제 리팩터링",
            "author pages",
            "plan B",
            "migrate mysql to postgres",
        ];
        let cases: [(&str, &[&str]); 29] = [
            ("AUTH  refactor", &["auth refactor"]),
            ("refactor auth", &["auth refactor"]),
            ("auth", &["auth refactor"]),
            ("the auth-refactor thread", &["auth refactor"]),
            ("refact", &["auth refactor"]),
            ("billing refactor", &[]),
            ("auth refactor v2", &[]),
            ("q3 campaign", &["Q3 campaign"]),
            ("my Q3 campaign", &["Q3 campaign"]),
            ("campaign", &["Q3 campaign", "Q3 campaign review", "Q4 campaign"]),
            ("Q2 campaign", &[]),
            ("resume", &["Résumé parser"]),
            ("Re\u{301}sume\u{301} parser", &["Résumé parser"]),
            ("請求", &["請求書API移行"]),
            ("api 移行", &["請求書API移行"]),
            ("認証移行", &[]),
            ("МИГРАЦИЯ", &["Миграция базы"]),
            ("c#", &["C# port"]),
            ("🚀", &["🚀"]),
            ("🔥", &[]),
            ("issue 123", &[]),
            ("#1234", &["issue 1234"]),
            ("결제", &["결제 리팩터링"]),
            ("the", &[]),
            ("plan A", &[]),
            ("a plan", &["plan B"]),
            ("migrate postgres to mysql", &[]),
            ("migr mysql postgres", &["migrate mysql to postgres"]),
            ("postgres migrate", &["migrate mysql to postgres"]),
        ];
        for (query, expected) in cases {
            let found: Vec<_> = super::best(query, &titles).into_iter().map(|at| titles[at]).collect();
            assert_eq!(found, expected, "{query}");
        }
    }
}
