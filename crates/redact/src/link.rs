//! Reads what links a name to its value: an operator, a tag, a table cell or a few words.

use std::ops::Range;

use crate::name::{Name, Noun};
use crate::text::{
    Words, after, after_any, after_line_break, after_quote, at, before, contains, is_blank, is_quote, skip,
    skip_back, skip_blanks, skip_space, word_before,
};
use crate::value::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// `name=value`
    Tight,
    /// `name = value`, `name := value` or `name => value`
    Spaced,
    /// `name: value`
    Colon,
    /// `<name>value</name>`
    Element,
    /// `--name value`, `ENV NAME value` or a line of `.netrc`
    Directive,
    /// `set("name", "value")` or `setName("value")`
    Argument,
    /// `name is value` or `| name | value |`
    Prose,
}

pub struct Link {
    pub syntax: Syntax,
    pub value_start: usize,
}

impl Syntax {
    fn then(self, value_start: usize) -> Option<Link> {
        Some(Link { syntax: self, value_start })
    }
}

pub fn read(text: &[u8], name: &Name) -> Option<Link> {
    let end = name.span.end;
    let unquoted = after_quote(text, end);
    let closed = skip(text, unquoted.unwrap_or(end), 3, |b| matches!(b, b']' | b'*'));
    let closed = after(text, closed, "[]").unwrap_or(closed);
    let next = skip_blanks(text, closed);
    if let Some(value_start) = value_field(text, closed) {
        return Syntax::Colon.then(value_start);
    }
    let literal = |start| Some(skip_blanks(text, start)).filter(|&quote| after_quote(text, quote).is_some());
    match text.get(next..)? {
        [b':', b':', ..] => None,
        [b'=' | b'!', b'=', ..] => Syntax::Argument.then(literal(skip(text, next + 1, 2, |b| b == b'='))?),
        [b':' | b'?', b'=', ..] | [b'=', b'>', ..] => Syntax::Spaced.then(past_line_break(text, next + 2)),
        [b'=', ..] if next == closed && !is_blank(at(text, next + 1)) => Syntax::Tight.then(next + 1),
        // `PASSWORD= make test` gives the variable no value.
        [b'=', ..] if next == closed => Syntax::Spaced.then(literal(next + 1)?),
        [b'=', ..] => Syntax::Spaced.then(past_line_break(text, next + 1)),
        [b':', ..] => colon(text, name, next),
        [b'>', ..] if next == end && before(text, name.span.start) == b'<' => {
            Syntax::Element.then(after(text, next + 1, "<![CDATA[").unwrap_or(skip_space(text, next + 1)))
        }
        [b'|', ..] if next > end => Syntax::Prose.then(skip_blanks(text, next + 1)),
        [b'(', ..] if next == end => Syntax::Argument.then(literal(next + 1)?),
        [b',', ..] if unquoted.is_some() && is_first_argument(text, name) => {
            Syntax::Argument.then(literal(next + 1)?)
        }
        _ => match after_any(text, next, &["：", "是"]) {
            Some(value_start) => Syntax::Colon.then(skip_blanks(text, value_start)),
            None if next > closed => words(text, name, next),
            None => None,
        },
    }
}

fn is_first_argument(text: &[u8], name: &Name) -> bool {
    before(text, skip_back(text, name.span.start, 4, |b| is_quote(b) || is_blank(b) || b == b'\\')) == b'('
}

/// The value of a `value` field that follows a name held in another field, as in
/// `<add key="Password" value="...">` or a Kubernetes `env` list.
fn value_field(text: &[u8], name_end: usize) -> Option<usize> {
    let field = skip_space(text, after(text, name_end, ",").unwrap_or(name_end));
    let field_end = after(text, after_quote(text, field).unwrap_or(field), "value")?;
    let operator = after_quote(text, field_end).unwrap_or(field_end);
    Some(skip_blanks(text, after_any(text, operator, &[":", "=", " = "])?))
}

/// The start of the value after an operator. A formatter moves a long literal to the next line.
fn past_line_break(text: &[u8], start: usize) -> usize {
    let next_line = skip_space(text, start);
    if after_quote(text, next_line).is_some() { next_line } else { skip_blanks(text, start) }
}

fn colon(text: &[u8], name: &Name, colon: usize) -> Option<Link> {
    let start = skip_blanks(text, after(text, colon + 1, "** ").unwrap_or(colon + 1));
    if text[..name.span.start].ends_with(b"${") {
        // The default in `${PASSWORD:-value}` is a literal; the message in `${PASSWORD:?value}` is not.
        return Syntax::Prose.then(after(text, start, "-")?);
    }
    if let Some(value_start) = after_type(text, start) {
        return Syntax::Spaced.then(value_start);
    }
    if let Some(indicator_end) = after_any(text, start, &["|-", ">-", "|", ">"]) {
        after_line_break(text, indicator_end)?;
        return Syntax::Colon.then(skip_space(text, indicator_end));
    }
    // The colon of a ternary operator, or one inside a word such as an ARN or an image tag.
    let is_ternary = is_blank(before(text, colon)) && {
        let operand = skip_back(text, name.span.start, 2, is_quote);
        before(text, skip_back(text, operand, 2, is_blank)) == b'?'
    };
    let is_joined = start == colon + 1 && colon == name.span.end && after_quote(text, start).is_none();
    match (is_ternary, is_joined) {
        (true, _) => None,
        // OpenSSL's `-passin pass:value`.
        (_, true) if Words("passin passout password").has(word_before(text, name.span.start)) => {
            Syntax::Directive.then(start)
        }
        (_, true) if matches!(before(text, name.span.start), b':' | b'/' | b'@') => None,
        (_, true) if !matches!(name.noun, Noun::Authorization | Noun::Cookie) => Syntax::Prose.then(start),
        _ => Syntax::Colon.then(start),
    }
}

/// The literal in `name: Type = "..."` or Go's `name Type = "..."`, given the start of the type.
fn after_type(text: &[u8], start: usize) -> Option<usize> {
    let is_type = |b: u8| b.is_ascii_alphanumeric() || b"&[]<>?_.".contains(&b);
    let type_end = skip(text, after(text, start, "&'static ").unwrap_or(start), 32, is_type);
    let literal = past_line_break(text, after(text, type_end, " =").filter(|_| type_end > start)?);
    after_quote(text, after(text, literal, "b").unwrap_or(literal)).map(|_| literal)
}

/// The link when only a space follows the name, and `start` is the next word.
fn words(text: &[u8], name: &Name, start: usize) -> Option<Link> {
    if let Some(value_start) = after_type(text, start) {
        return Syntax::Spaced.then(value_start);
    }
    if is_directive(text, name, start) {
        return Syntax::Directive.then(start);
    }
    Syntax::Prose.then(after_verb(text, start).unwrap_or(start))
}

fn is_directive(text: &[u8], name: &Name, value_start: usize) -> bool {
    let value_end = Value::bare(text, value_start).span.end;
    let next = skip_blanks(text, value_end);
    let ends_line = at(text, next) == b'\n' || after_line_break(text, next).is_some();
    if name.is_flag() {
        return is_blank(at(text, name.span.end))
            && is_flag_value(text, name, value_start..value_end, ends_line);
    }
    let previous = word_before(text, name.span.start);
    if previous == b"ENV" || Words("requirepass masterauth").has(name.spelling) && ends_line {
        return true;
    }
    let context = &text[name.span.start.saturating_sub(96)..name.span.start];
    match name.spelling {
        b"PASSWORD" | b"password" if at(text, value_start) == b'\'' => {
            Words("encrypted login with").has(previous)
                && (contains(context, "user ") || contains(context, "role "))
        }
        b"password" => is_netrc(context),
        _ => false,
    }
}

/// Whether the word after a flag is its value, and not the next word of a sentence or of help text.
fn is_flag_value(text: &[u8], flag: &Name, word: Range<usize>, ends_line: bool) -> bool {
    const BEFORE: Words =
        Words("a add and both for if no of or pass passing the then to use using via when with without");
    const AFTER: Words = Words("and argument flag flags instead option options parameter switch when with");
    let value = &text[word.clone()];
    let is_metavariable = !value.is_empty() && value.iter().all(u8::is_ascii_uppercase);
    if value.starts_with(b"-") || is_metavariable || AFTER.has(value) {
        return false;
    }
    let previous = word_before(text, flag.span.start);
    ends_line
        || is_quote(at(text, word.end))
        || after_any(text, skip_blanks(text, word.end), &["-", "| ", "&& ", "> ", "\\"]).is_some()
        || !(previous.is_empty() || BEFORE.has(previous))
}

/// Whether `context` ends with the `machine HOST login USER` of a `.netrc` entry.
fn is_netrc(context: &[u8]) -> bool {
    let mut words = context.rsplit(|&b| b <= b' ' || b == b'\\').filter(|word| !matches!(word, [] | [b'n']));
    let is = |word: Option<&[u8]>, keyword: &str| word.is_some_and(|word| word.ends_with(keyword.as_bytes()));
    is(words.nth(1), "login") && (is(words.next(), "default") || is(words.next(), "machine"))
}

/// The position after "is" in "password is", "password for the staging database is" and the like.
fn after_verb(text: &[u8], mut position: usize) -> Option<usize> {
    const VERBS: &[&str] = &["is now ", "is still ", "is set to ", "is: ", "is ", "was ", "will be ", "to "];
    let words_between = if after_any(text, position, &["for ", "of ", "on "]).is_some() { 6 } else { 0 };
    for _ in 0..=words_between {
        if let Some(value_start) = after_any(text, position, VERBS) {
            return Some(after(text, value_start, "**").unwrap_or(value_start));
        }
        let word_end = skip(text, position, 32, |b| b > b' ');
        position = after(text, word_end, " ")?;
        if before(text, word_end) == b':' && words_between > 0 {
            return Some(position);
        }
    }
    None
}
