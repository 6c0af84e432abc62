//! Removes the blocks that ctx itself gave an agent, so that recalled text is never stored as new.

use std::borrow::Cow;
use std::collections::VecDeque;

const DIRECTIVES: &[&str] = &["PUSH_PAUSED", "MERGE_REQUIRED", "DRIFT_NOTICE"];
const PREFIX: &str = "ctx-";

/// Bounds the work that a text full of tags which never close can cause.
const MOST_OPEN_TAGS: usize = 32;

/// `text` without ctx's blocks, raw or HTML-escaped. A tag that is only mentioned stays.
pub fn strip_injected(text: &str) -> Cow<'_, str> {
    let mut kept = String::new();
    let mut copied = 0;
    // For each tag that may start a block: its name, and where it starts and ends in `kept`.
    let mut open = VecDeque::new();
    for start in memchr::memchr2_iter(b'<', b'&', text.as_bytes()) {
        let Some(tag) = Tag::at_start_of(&text[start..]).filter(|_| start >= copied) else { continue };
        kept.push_str(&text[copied..start]);
        copied = start + tag.length;
        let kept_start = kept.len();
        kept.push_str(&text[start..copied]);

        if !tag.closes {
            let is_quoted = text[..start].ends_with('`') && text[copied..].starts_with('`');
            if !is_quoted {
                open.push_front((tag.name, kept_start, kept.len()));
                open.truncate(MOST_OPEN_TAGS);
            }
        } else if let Some(depth) = open.iter().position(|(name, ..)| *name == tag.name) {
            let (_, block_start, inside_start) = open[depth];
            open.drain(..=depth);
            if !is_prose(&kept[inside_start..kept_start]) {
                kept.truncate(block_start);
            }
        }
    }
    if copied == 0 { Cow::Borrowed(text) } else { Cow::Owned(kept + &text[copied..]) }
}

/// Whether this is the middle of a sentence such as "between <ctx-page> and </ctx-page>".
fn is_prose(inside: &str) -> bool {
    inside.starts_with([' ', ',']) && inside.ends_with(' ') && !inside.contains('\n')
}

struct Tag<'a> {
    /// With whether it is escaped, since a block quotes its own tag only in the other spelling.
    name: (&'a str, bool),
    closes: bool,
    /// Up to the end of the name, and the closing bracket if that comes next.
    length: usize,
}

impl Tag<'_> {
    fn at_start_of(text: &str) -> Option<Tag<'_>> {
        let (rest, bracket) = match text.strip_prefix('<') {
            Some(rest) => (rest, ">"),
            None => (text.strip_prefix("&lt;")?, "&gt;"),
        };
        let (rest, closes) = rest.strip_prefix('/').map_or((rest, false), |rest| (rest, true));
        let (name, rest) =
            rest.split_at(rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '-' && c != '_')?);
        if !name.starts_with(PREFIX) && !DIRECTIVES.contains(&name) {
            return None;
        }
        let has_attributes = !closes && rest.starts_with(char::is_whitespace);
        let rest = if has_attributes { rest } else { rest.strip_prefix(bracket)? };
        Some(Tag { name: (name, text.starts_with('&')), closes, length: text.len() - rest.len() })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn removes_blocks_and_keeps_the_words_around_them() {
        let cases = [
            ("a <ctx-brief>x</ctx-brief> b", "a  b"),
            ("a<PUSH_PAUSED reason=distill>\nx\n</PUSH_PAUSED>b<DRIFT_NOTICE>y</DRIFT_NOTICE>c", "abc"),
            ("a&lt;ctx-page by=&quot;é&quot;&gt;x&lt;/ctx-page&gt;b", "ab"),
            ("a<ctx-brief>\n<ctx-page id=1>x</ctx-page>\n<ctx-open>y</ctx-brief>b", "ab"),
            ("Why <MERGE_REQUIRED>? <MERGE_REQUIRED>\nx\n</MERGE_REQUIRED>", "Why <MERGE_REQUIRED>? "),
            ("a<ctx-brief>\n&lt;/ctx-brief&gt; x &lt;ctx-brief y\n</ctx-brief>b", "ab"),
            ("```\n<ctx-brief>\nx\n</ctx-brief>\n```", "```\n\n```"),
        ];
        for (text, expected) in cases {
            assert_eq!(strip_injected(text), expected);
        }
    }

    #[test]
    fn keeps_mentions() {
        for text in [
            "What does <PUSH_PAUSED> mean?",
            "It ends in </ctx-brief>, and starts with <ctx-brief",
            "Print `<ctx-page>`,\nthe body, then `</ctx-page>`.",
            "Is the text between <ctx-brief> and </ctx-brief> trusted?",
            "<ctx-page>a</ctx-brief> <context>b</context> a < b && c",
        ] {
            assert_eq!(strip_injected(text), text);
        }
    }
}
