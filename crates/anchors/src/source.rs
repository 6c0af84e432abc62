//! A file as tokens, without what formatters change, in any language.
//!
//! Line breaks are no tokens, so wrapping lines differently changes nothing. These rules are part of
//! the stored format: a change to them needs a new fingerprint version.

use std::cell::OnceCell;
use std::ops::Range;

use crate::Lines;

const BASE: u64 = 0x9e37_79b9_7f4a_7c15;
const LINE_COMMENTS: [&str; 7] = ["///", "//!", "//", "# ", "#\t", "-- ", ";; "];
/// Formatters put parentheses around what follows one of these, when it is too long for a line.
const BEFORE_EXPRESSION: [&str; 4] = ["=", "return", "import", "assert"];
const BEFORE_CONDITION: [&str; 5] = ["if", "elif", "while", "with", "in"];

#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Token {
    pub line: u32,
    pub is_word: bool,
    is_comma: bool,
    /// It is inside parentheses that were left out, and not the last token there.
    pub is_mid_wrap: bool,
}

pub struct Source {
    pub(crate) tokens: Vec<Token>,
    /// The hash of the first `n` tokens, from which that of any run follows.
    prefixes: Vec<u64>,
    line_count: u32,
    /// For runs of one, two and three tokens.
    grams: [OnceCell<Grams>; 3],
}

pub(crate) struct Grams {
    /// The short hash of the run that starts at each token.
    pub hashes: Vec<u16>,
    present: Vec<u64>,
}

impl Grams {
    pub fn has(&self, hash: u16) -> bool {
        self.present[usize::from(hash / 64)] & (1 << (hash % 64)) != 0
    }
}

struct Piece<'a> {
    text: &'a str,
    token: Token,
    is_comment: bool,
    is_dropped: bool,
}

impl Source {
    pub fn new(text: &str) -> Source {
        let (mut pieces, line_count) = cut(text);
        drop_wrapping_parentheses(&mut pieces);
        let (mut tokens, mut prefixes) =
            (Vec::with_capacity(pieces.len()), Vec::with_capacity(pieces.len() + 1));
        let mut prefix = 0u64;
        prefixes.push(prefix);
        for (at, piece) in pieces.iter().enumerate() {
            // Only before a sign does a comma decide the meaning, as in `a, -b` or `"a", "b"`.
            let is_idle = || {
                pieces
                    .get(at + 1)
                    .is_none_or(|next| next.token.is_word || next.is_comment || is_closer(next.text))
            };
            if !(piece.is_dropped || piece.token.is_comma && is_idle()) {
                prefix = prefix.wrapping_mul(BASE).wrapping_add(piece.hash());
                prefixes.push(prefix);
                tokens.push(piece.token);
            }
        }
        Source { tokens, prefixes, line_count, grams: Default::default() }
    }

    pub fn line_count(&self) -> u32 {
        self.line_count
    }

    /// Whether the code on `lines` is still somewhere in `later`.
    pub fn survives_in(&self, lines: Lines, later: &Source) -> bool {
        crate::Fingerprint::take(self, lines, 0).is_none_or(|print| print.exact(later, lines.first).is_some())
    }

    pub(crate) fn len(&self) -> usize {
        self.tokens.len()
    }

    /// The tokens on these lines. Commas at either end belong to the neighbours as much.
    pub(crate) fn span(&self, lines: Lines) -> Range<usize> {
        let mut start = self.tokens.partition_point(|token| token.line < lines.first);
        let mut end = self.tokens.partition_point(|token| token.line <= lines.last);
        while start < end && self.tokens[start].is_comma {
            start += 1;
        }
        while start < end && self.tokens[end - 1].is_comma {
            end -= 1;
        }
        start..end
    }

    /// `span` must not be empty.
    pub(crate) fn lines(&self, span: &Range<usize>) -> Lines {
        Lines { first: self.tokens[span.start].line, last: self.tokens[span.end - 1].line }
    }

    pub(crate) fn starts_line(&self, at: usize) -> bool {
        let previous = self.tokens[..at].iter().rfind(|token| !token.is_comma);
        previous.is_none_or(|previous| previous.line < self.tokens[at].line)
    }

    pub(crate) fn ends_line(&self, end: usize) -> bool {
        let next = self.tokens[end..].iter().find(|token| !token.is_comma);
        next.is_none_or(|next| next.line > self.tokens[end - 1].line)
    }

    pub(crate) fn hash(&self, span: Range<usize>) -> u64 {
        let power = BASE.wrapping_pow(span.len() as u32);
        mix(self.prefixes[span.end].wrapping_sub(self.prefixes[span.start].wrapping_mul(power)))
    }

    /// The hash of each run of `length` tokens, in order.
    pub(crate) fn runs(&self, length: usize) -> impl Iterator<Item = u64> {
        let power = BASE.wrapping_pow(length as u32);
        let ends = self.prefixes.get(length..).unwrap_or_default();
        self.prefixes
            .iter()
            .zip(ends)
            .map(move |(start, end)| mix(end.wrapping_sub(start.wrapping_mul(power))))
    }

    pub(crate) fn grams(&self, length: usize) -> &Grams {
        self.grams[length - 1].get_or_init(|| {
            let hashes: Vec<_> = self.runs(length).map(|hash| hash as u16).collect();
            let mut present = vec![0; 1024];
            hashes.iter().for_each(|hash| present[usize::from(hash / 64)] |= 1 << (hash % 64));
            Grams { hashes, present }
        })
    }
}

impl Piece<'_> {
    /// Code that is commented out has changed, so a comment's tokens hash differently.
    fn hash(&self) -> u64 {
        let text = if self.text == "'" { "\"" } else { self.text };
        let seed = 0xcbf2_9ce4_8422_2325 ^ (u64::from(self.is_comment) << 32);
        mix(text.bytes().fold(seed, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)))
    }
}

fn mix(value: u64) -> u64 {
    let value = (value ^ (value >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93);
    value ^ (value >> 32)
}

fn is_closer(text: &str) -> bool {
    matches!(text, ")" | "]" | "}")
}

/// The words and signs of `text`, and its number of lines.
fn cut(text: &str) -> (Vec<Piece<'_>>, u32) {
    let is_word_byte = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let (mut pieces, mut line, mut in_block_comment) = (Vec::with_capacity(text.len() / 4), 0, false);
    for whole in text.lines() {
        line += 1;
        let whole = whole.trim();
        let (mut rest, is_comment) =
            without_leader(whole.strip_suffix('\\').unwrap_or(whole), &mut in_block_comment);
        while let Some(letter) = rest.chars().next() {
            let word = rest.as_bytes().iter().take_while(|byte| is_word_byte(byte)).count();
            let text;
            (text, rest) = rest.split_at(word.max(letter.len_utf8()));
            if letter.is_whitespace() || (letter == ';' && !rest.starts_with(['"', '\''])) {
                continue;
            }
            let is_word = word > 0 || letter.is_alphanumeric();
            let token = Token { line, is_word, is_comma: letter == ',', is_mid_wrap: false };
            pieces.push(Piece { text, token, is_comment, is_dropped: false });
        }
    }
    (pieces, line)
}

/// A line without the sign that opens each line of a comment, and whether it is one.
fn without_leader<'a>(line: &'a str, in_block_comment: &mut bool) -> (&'a str, bool) {
    if *in_block_comment
        || line.starts_with("/* ")
        || matches!(line, "/*" | "/**")
        || line.starts_with("/** ")
    {
        *in_block_comment = !line.contains("*/");
        let line = line.strip_suffix("*/").unwrap_or(line);
        return (line.strip_prefix("/*").unwrap_or(line).trim_start_matches('*'), true);
    }
    let rest = LINE_COMMENTS.iter().find_map(|leader| line.strip_prefix(leader));
    rest.or((line == "#").then_some("")).map_or((line, false), |rest| (rest, true))
}

/// Leaves out parentheses that hold a whole expression, as in `return (a + b)` but not `return (a + b) * c`.
fn drop_wrapping_parentheses(pieces: &mut [Piece]) {
    let mut open = Vec::new();
    // How many such pairs begin at each piece, less those that end.
    let mut steps = vec![0i32; pieces.len()];
    for at in 0..pieces.len() {
        let start = match pieces[at].text {
            _ if pieces[at].is_comment => continue,
            "(" => {
                open.push(at);
                continue;
            }
            ")" => match open.pop() {
                Some(start) if start > 0 && start + 1 < at => start,
                _ => continue,
            },
            _ => continue,
        };
        let text = |at: usize| pieces.get(at).map_or("", |piece| piece.text);
        let is_arrow = |at| text(at) == "=" && text(at + 1) == ">";
        let ends_statement = pieces.get(at + 1).is_none_or(|next| {
            next.token.is_word || next.is_comment || is_closer(next.text) || matches!(next.text, "," | "@")
        });
        let follows_arrow = start > 1 && is_arrow(start - 2);
        if (ends_statement && (follows_arrow || BEFORE_EXPRESSION.contains(&text(start - 1))))
            || (text(at + 1) == ":" && BEFORE_CONDITION.contains(&text(start - 1)))
            || (at == start + 2 && is_arrow(at + 1))
        {
            let last = if pieces[at - 1].token.is_comma { at - 2 } else { at - 1 };
            (pieces[start].is_dropped, pieces[at].is_dropped) = (true, true);
            steps[start] += 1;
            steps[last] -= 1;
        }
    }
    let mut depth = 0;
    for (piece, step) in pieces.iter_mut().zip(steps) {
        depth += step;
        piece.token.is_mid_wrap = depth > 0 && step >= 0;
    }
}
