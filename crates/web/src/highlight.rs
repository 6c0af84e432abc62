//! Colours comments, strings, numbers and keywords.
//!
//! A grammar-based highlighter would add megabytes of patterns to a binary that hooks start on every turn.
//! Excerpts need only these four, which one pass and a small table find in most languages.

#[derive(Debug, PartialEq)]
pub struct Token<'a> {
    /// Its CSS class.
    pub kind: Option<&'static str>,
    pub text: &'a str,
}

struct Syntax {
    /// Names of languages, and extensions of files.
    names: &'static str,
    /// What opens and what closes each kind of comment.
    comments: &'static [(&'static str, &'static str)],
    /// Longer ones first.
    quotes: &'static [&'static str],
    keywords: &'static str,
}

const SLASHES: &[(&str, &str)] = &[("//", "\n"), ("/*", "*/")];
const HASH: &[(&str, &str)] = &[("#", "\n")];
const LITERALS: [&str; 8] = ["true", "false", "null", "nil", "True", "False", "None", "undefined"];

const SYNTAXES: &[Syntax] = &[
    Syntax {
        names: "rust rs",
        comments: SLASHES,
        quotes: &["\"", "'"],
        keywords: "as async await break const continue crate dyn else enum fn for if impl in let loop match mod move \
            mut pub ref return self Self static struct super trait type unsafe use where while",
    },
    Syntax {
        names: "javascript js jsx mjs cjs typescript ts tsx json jsonc",
        comments: SLASHES,
        quotes: &["\"", "'", "`"],
        keywords: "as async await break case catch class const continue default delete do else enum export extends \
            finally for from function if implements import in instanceof interface let new of return static switch \
            this throw try type typeof var void while yield",
    },
    Syntax {
        names: "go golang",
        comments: SLASHES,
        quotes: &["\"", "'", "`"],
        keywords: "break case chan const continue default defer else for func go if import interface map package \
            range return select struct switch type var",
    },
    Syntax {
        names: "c h cc cpp hpp c++ cs csharp java kotlin kt swift scala dart php zig proto",
        comments: SLASHES,
        quotes: &["\"\"\"", "\"", "'"],
        keywords: "abstract async auto await bool break case catch char class const continue default do double else \
            enum extends final float fn for fun func function guard if implements import include int interface let \
            long namespace new override package private protected public return static struct switch template this \
            throw throws try typedef using val var void when while",
    },
    Syntax {
        names: "python py pyi",
        comments: HASH,
        quotes: &["\"\"\"", "'''", "\"", "'"],
        keywords: "and as assert async await break class continue def del elif else except finally for from global \
            if import in is lambda not or pass raise return try while with yield",
    },
    Syntax {
        names: "ruby rb elixir ex exs",
        comments: HASH,
        quotes: &["\"", "'"],
        keywords: "begin case class def defmodule defp do else elsif end ensure fn if module raise require rescue \
            return self then unless when while yield",
    },
    Syntax {
        names: "sh bash zsh shell console dockerfile make makefile",
        comments: HASH,
        quotes: &["\"", "'"],
        keywords: "case do done elif else esac export fi for function if in local return set then while",
    },
    Syntax { names: "toml yaml yml ini conf tf hcl", comments: HASH, quotes: &["\"", "'"], keywords: "" },
    Syntax {
        names: "sql",
        comments: &[("--", "\n"), ("/*", "*/")],
        quotes: &["'"],
        keywords: "add alter and as begin by column commit conflict create default delete do drop exists from group \
            having in index inner insert into is join key left limit not nothing on or order primary references \
            returning select set table union unique update values where with",
    },
    Syntax { names: "css scss less", comments: &[("/*", "*/")], quotes: &["\"", "'"], keywords: "" },
    Syntax { names: "html xml svg vue", comments: &[("<!--", "-->")], quotes: &["\""], keywords: "" },
];

/// Pieces that add up to `text`. `language` is a language's name or a file's.
pub fn tokens<'a>(text: &'a str, language: &str) -> Vec<Token<'a>> {
    let name = language.rsplit(['.', '/']).next().unwrap_or_default().to_lowercase();
    if name == "diff" || name == "patch" {
        let kind =
            |line: &str| [('+', "added"), ('-', "removed")].into_iter().find(|it| line.starts_with(it.0));
        return text
            .split_inclusive('\n')
            .map(|text| Token { kind: kind(text).map(|it| it.1), text })
            .collect();
    }
    let Some(syntax) = SYNTAXES.iter().find(|syntax| syntax.names.split(' ').any(|own| own == name)) else {
        return vec![Token { kind: None, text }];
    };
    let keywords: Vec<_> = syntax.keywords.split(' ').collect();
    let (mut tokens, mut plain, mut at) = (Vec::new(), 0, 0);
    while at < text.len() {
        let (kind, length) = syntax.next(&text[at..], text[..at].chars().next_back(), &keywords);
        if kind.is_some() {
            tokens.extend((plain < at).then(|| Token { kind: None, text: &text[plain..at] }));
            tokens.push(Token { kind, text: &text[at..at + length] });
            plain = at + length;
        }
        at += length;
    }
    tokens.extend((plain < at).then(|| Token { kind: None, text: &text[plain..] }));
    tokens
}

impl Syntax {
    /// The kind and length of what `rest` starts with.
    fn next(&self, rest: &str, before: Option<char>, keywords: &[&str]) -> (Option<&'static str>, usize) {
        let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        // As in `$#` and `page#top`.
        let is_attached = rest.starts_with('#') && before.is_some_and(|letter| !letter.is_whitespace());
        if let Some((open, close)) = self.comments.iter().find(|it| rest.starts_with(it.0) && !is_attached) {
            let end = rest[open.len()..].find(close).map(|at| open.len() + at + close.trim().len());
            return (Some("comment"), end.unwrap_or(rest.len()));
        }
        let is_apostrophe = rest.starts_with('\'') && self.is_apostrophe(rest, before);
        if let Some(quote) = self.quotes.iter().find(|quote| rest.starts_with(**quote) && !is_apostrophe) {
            return (Some("string"), string_length(rest, quote));
        }
        let word = &rest[..rest.find(|letter| !is_in_word(letter)).unwrap_or(rest.len())];
        let is_keyword = |own: &&str| *own == word || (self.names == "sql" && own.eq_ignore_ascii_case(word));
        match word {
            "" => (None, rest.ceil_char_boundary(1)),
            _ if word.starts_with(|first: char| first.is_ascii_digit()) || LITERALS.contains(&word) => {
                (Some("literal"), word.len())
            }
            _ => ((before != Some('.') && keywords.iter().any(is_keyword)).then_some("keyword"), word.len()),
        }
    }

    /// A lifetime, or the middle of a word in a setting.
    fn is_apostrophe(&self, rest: &str, before: Option<char>) -> bool {
        match self.names.starts_with("rust") {
            true => !rest[1..].starts_with('\\') && rest.chars().nth(2) != Some('\''),
            false => self.keywords.is_empty() && before.is_some_and(char::is_alphanumeric),
        }
    }
}

/// An excerpt may start inside a string, so one in plain quotes ends with its line.
fn string_length(rest: &str, quote: &str) -> usize {
    let (is_one_line, mut is_escaped) = (matches!(quote, "\"" | "'"), false);
    for (at, letter) in rest.char_indices().skip(quote.len()) {
        if !is_escaped && rest[at..].starts_with(quote) {
            return at + quote.len();
        }
        if letter == '\n' && is_one_line {
            return at;
        }
        is_escaped = letter == '\\' && !is_escaped;
    }
    rest.len()
}

#[cfg(test)]
mod tests {
    #[test]
    fn marks_what_it_knows_and_loses_nothing() {
        let cases = [
            ("rust", "fn a<'a>() -> 'x' // é", "{keyword fn} a<'a>() -> {string 'x'} {comment // é}"),
            (
                "src/net.py",
                "if x.if: '\\'' # 1\n2",
                "{keyword if} x.if: {string '\\''} {comment # 1}\n{literal 2}",
            ),
            ("SQL", "SELECT 'a\nfrom", "{keyword SELECT} {string 'a}\n{keyword from}"),
            ("sh", "echo $# 日本", "echo $# 日本"),
            ("yaml", "a: it's true", "a: it's {literal true}"),
            ("js", "/* open", "{comment /* open}"),
            ("diff", "-a\n+b\n c", "{removed -a\n}{added +b\n} c"),
            ("unknown", "if 1", "if 1"),
        ];
        for (language, text, expected) in cases {
            let marked = super::tokens(text, language).into_iter().map(|token| match token.kind {
                Some(kind) => format!("{{{kind} {}}}", token.text),
                None => token.text.to_owned(),
            });
            assert_eq!(marked.collect::<String>(), expected);
        }
    }
}
