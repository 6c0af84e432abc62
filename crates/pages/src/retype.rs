//! Carries an edit from a text box, which knows neither byte-order marks nor line endings, back to a file's text.

use crate::merge::hunks;

const MARK: char = '\u{feff}';

/// `text` as a text box holds it.
pub fn plain(text: &str) -> String {
    text.trim_start_matches(MARK).replace("\r\n", "\n").replace('\r', "\n")
}

/// `typed` in the bytes of `original`: its mark, each unchanged line's own ending, and for others the ending above.
pub fn like(original: &str, typed: &str) -> String {
    let mark = &original[..original.len() - original.trim_start_matches(MARK).len()];
    let (old, typed) = (lines(&original[mark.len()..]), plain(typed));
    let new = lines(&typed);
    let [old_words, new_words] = [&old, &new].map(|lines| Vec::from_iter(lines.iter().map(|line| line.0)));
    let mut own_endings = vec![""; new.len()];
    for (was, is) in hunks::matches(&old_words, &new_words) {
        own_endings[is] = old[was].1;
    }
    let mut ending = old.first().map(|line| line.1).filter(|ending| !ending.is_empty()).unwrap_or("\n");
    let mut text = mark.to_owned();
    for ((words, typed_ending), own) in new.into_iter().zip(own_endings) {
        ending = if own.is_empty() { ending } else { own };
        text.extend([words, if typed_ending.is_empty() { "" } else { ending }]);
    }
    text
}

/// Each line, and what ends it.
fn lines(mut text: &str) -> Vec<(&str, &str)> {
    let mut lines = Vec::new();
    while !text.is_empty() {
        let (words, rest) = text.split_at(text.find(['\r', '\n']).unwrap_or(text.len()));
        let ending;
        (ending, text) = rest.split_at(if rest.starts_with("\r\n") { 2 } else { rest.len().min(1) });
        lines.push((words, ending));
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_edit_changes_only_the_bytes_that_were_edited() {
        // Columns: the file, what a browser sends, the file afterwards.
        let cases = [
            ("a\nb\n", "a\r\nB\r\n", "a\nB\n"),
            ("\u{feff}a\r\nb\r\n", "A\r\nb\r\nc\r\n", "\u{feff}A\r\nb\r\nc\r\n"),
            ("a\r\nb\nc\r\n", "a\r\nb\r\nnew\r\nc\r\n", "a\r\nb\nnew\nc\r\n"),
            ("a\rb\r", "a\r\nB\r\n", "a\rB\r"),
            ("a\r\nb", "a\r\nb\r\nc", "a\r\nb\r\nc"),
            ("a\nb\n", "a\r\nb", "a\nb"),
            ("\u{feff}\u{feff}a", "b", "\u{feff}\u{feff}b"),
            ("", "a\r\n", "a\n"),
        ];
        for (file, sent, expected) in cases {
            assert_eq!(like(file, sent), expected, "{file:?}");
            assert_eq!(like(file, &plain(file)), file);
        }
    }
}
