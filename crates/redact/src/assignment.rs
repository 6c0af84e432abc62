//! Finds the value given to a secret-sounding name, in configuration, code and prose.
//!
//! The hard case is a value with no quotes: `password: swordfish` is YAML, `password: String`
//! is a type and "Password: the thing you know" is a sentence. The language is unknown, so the
//! punctuation around the pair decides how unlike a word the value has to be.

use crate::link::{self, Link, Syntax};
use crate::name::{Name, Noun};
use crate::placeholder::is_numbered_stand_in;
use crate::shape::{Bar, is_number, is_phrase, is_random, is_symbol, is_technical_term, is_wordy, pieces};
use crate::text::{
    Words, after, after_any, after_line_break, after_quote, at, before, contains, is_blank, is_quote, skip,
    skip_back, skip_blanks, starts_word, word_before,
};
use crate::value::Value;
use crate::{Finding, header};

/// The secret that follows `name`.
pub fn find(text: &[u8], name: &Name) -> Option<Finding> {
    let Link { syntax, value_start } = link::read(text, name)?;
    if name.noun == Noun::Authorization {
        return header::authorization(text, value_start, syntax);
    }
    let value = match before(text, name.span.start) {
        b'?' | b'&' if syntax == Syntax::Tight && after_quote(text, value_start).is_none() => {
            Value::field(text, value_start, b'&')
        }
        _ => Value::read(text, value_start),
    };
    if value.span.len() < 4 {
        return None;
    }
    let pair = Pair { text, name, syntax, value };
    let bar = match syntax {
        Syntax::Prose | Syntax::Argument => pair.mention_bar()?,
        _ if pair.value.is_quoted() || syntax == Syntax::Element => pair.literal_bar()?,
        _ => pair.bare_bar()?,
    };
    pair.value.secret(bar.max(name.bar), name.kind())
}

/// The password in SQL's `IDENTIFIED [WITH plugin] BY '...'`, whose first word ends at `start`.
pub fn identified_by(text: &[u8], start: usize) -> Option<Finding> {
    let by = after(text, start, "with ").map_or(start, |plugin| skip(text, plugin, 32, |b| b > b' ') + 1);
    let value = Value::read(text, after(text, by, "by ")?);
    let is_sql = at(text, by) == b'B' || at(text, value.span.end + 1) == b';';
    value
        .secret(Bar::Word, "password")
        .filter(|_| is_sql && value.is_quoted() && at(text, value.span.end) != b'`')
}

struct Pair<'a> {
    text: &'a [u8],
    name: &'a Name<'a>,
    syntax: Syntax,
    value: Value<'a>,
}

impl Pair<'_> {
    /// The bar for a value that merely stands near the name.
    fn mention_bar(&self) -> Option<Bar> {
        let value = self.value.bytes();
        if is_expression(value) || is_phrase(value) && !self.is_password() || is_numbered_stand_in(value) {
            return None;
        }
        Some(if self.is_password() && self.name.bar == Bar::Word { Bar::Mixed } else { Bar::Random })
    }

    /// The bar for a quoted value, which may still be a label or the name of something.
    fn literal_bar(&self) -> Option<Bar> {
        let value = self.value.bytes();
        if value.contains(&b' ') {
            return (self.name.noun != Noun::Token && is_passphrase(value)).then_some(Bar::Word);
        }
        // In `"password=" + input + "&"` the quote closes a string.
        if b"+.),;".contains(&value[0]) && is_wordy(value) {
            return None;
        }
        let is_translation = !value.is_ascii() && !value.iter().any(u8::is_ascii_digit);
        if is_translation || self.names_something() {
            return None;
        }
        // Backticks in Markdown hold names and types more often than values.
        Some(if before(self.text, self.value.span.start) == b'`' { Bar::Mixed } else { Bar::Word })
    }

    fn bare_bar(&self) -> Option<Bar> {
        let value = self.value.bytes();
        if is_expression(value) || self.names_something() {
            return None;
        }
        if self.is_setting() {
            return Some(Bar::Word);
        }
        let is_identifier = value.iter().all(|&b| b.is_ascii_alphanumeric() || b == b'_');
        if is_identifier
            && (is_technical_term(value) || (value.contains(&b'_') && is_phrase(value) && self.is_in_code()))
        {
            return None;
        }
        if self.is_in_code() {
            let is_variable = is_numbered_stand_in(value) || value.starts_with(b"0x") && value.len() <= 18;
            return (!is_variable).then_some(if self.is_password() { Bar::Mixed } else { Bar::Random });
        }
        // A capital marks a type and an underscore a variable.
        let is_plain = value.iter().all(|&b| b.is_ascii_lowercase() || b == b'-')
            || (is_number(value) && self.is_password());
        let is_exclaimed = value.last().is_some_and(is_symbol) && self.is_password() && self.starts_line();
        Some(if (is_plain || is_exclaimed) && self.stands_alone() { Bar::Word } else { Bar::Mixed })
    }

    fn is_password(&self) -> bool {
        self.name.noun == Noun::Password
    }

    /// Whether the value is the name of a field, header or stored secret: `secretKey: redis-password`.
    fn names_something(&self) -> bool {
        const NOUNS: Words = Words("auth credentials key pass passwd password secret secrets token");
        let value = self.value.bytes();
        let is_name = (is_phrase(value) || is_wordy(value))
            && !value.iter().any(|b| b.is_ascii_digit() || is_symbol(b));
        let is_variable = self.name.is_uppercase() && self.syntax == Syntax::Tight;
        value.eq_ignore_ascii_case(self.name.spelling)
            || (is_name && !is_variable && pieces(value).any(|word| NOUNS.has(word)))
    }

    /// Whether the syntax rules out code: an environment variable, a flag, a query or connection string.
    fn is_setting(&self) -> bool {
        match self.syntax {
            Syntax::Directive => true,
            Syntax::Tight => {
                self.name.is_uppercase()
                    || self.name.is_flag()
                    || matches!(before(self.text, self.name.span.start), b'?' | b'&' | b';' | b':')
            }
            _ => false,
        }
    }

    fn is_in_code(&self) -> bool {
        let next = skip_blanks(self.text, self.value.span.end);
        b",;)}={".contains(&at(self.text, next))
            || after_any(self.name.spelling, 0, &["self.", "this."]).is_some()
            || Words("const let local mut val var").has(word_before(self.text, self.name.span.start))
    }

    fn starts_line(&self) -> bool {
        let indent = skip_back(self.text, self.name.span.start, 64, |b| is_blank(b) || b == b'-');
        !before(self.text, indent).is_ascii_alphanumeric() || starts_word(self.text, indent)
    }

    /// Whether the pair is laid out as a line of configuration and not as part of a sentence.
    fn stands_alone(&self) -> bool {
        let (text, end) = (self.text, self.value.span.end);
        let next = skip_blanks(text, end);
        let ends_line = matches!(at(text, next), b'\n' | b'#')
            || after_line_break(text, next).is_some()
            || (after_quote(text, end).is_some() && !at(text, end + 1).is_ascii_alphabetic());
        match self.syntax {
            Syntax::Tight => ends_line || next > end,
            // INI files are not indented, and a function body is.
            Syntax::Spaced => {
                let previous = before(text, self.name.span.start);
                ends_line && (matches!(previous, b'\n' | b'n') || is_quote(previous))
            }
            _ => {
                ends_line
                    && (self.starts_line()
                        || self.name.spelling.eq(b"password")
                        || self.name.spelling.contains(&b'_'))
            }
        }
    }
}

/// Whether a value with spaces is a passphrase and not a message.
fn is_passphrase(value: &[u8]) -> bool {
    const MESSAGE_WORDS: Words =
        Words("a an and be de enter for from if in is must no not of or the to with you");
    value[0].is_ascii_alphanumeric()
        && value.iter().all(|&b| b.is_ascii_alphanumeric() || b == b' ' || is_symbol(&b))
        && (value[0].is_ascii_lowercase() || value.iter().any(u8::is_ascii_digit))
        && !["pass", "secret", "key"].iter().any(|noun| contains(value, noun))
        && !value.split(|&b| b == b' ').any(|word| word.is_empty() || MESSAGE_WORDS.has(word))
}

/// Whether a bare value is code: a call, an index, a path of fields, a generic type or a pointer.
fn is_expression(value: &[u8]) -> bool {
    let start = skip(value, 0, 3, |b| b"&*!@$([{-+".contains(&b));
    let head_end = skip(value, start, usize::MAX, |b| b.is_ascii_alphanumeric() || b == b'_');
    let (head, rest) = (&value[start..head_end], &value[head_end..]);
    let is_name = |name: &[u8]| {
        name.len() <= 3
            || is_wordy(name)
            || is_phrase(name)
            || is_technical_term(name)
            || name.iter().all(u8::is_ascii_lowercase)
    };
    let has_symbols = rest.iter().any(|b| b"@#$%^~".contains(b));
    match rest {
        [] => start > 0 && is_name(head),
        _ if has_symbols || !is_name(head) => false,
        [b'(' | b'[' | b'<' | b'{', ..] | [b':', b':', ..] | [b'-', b'>', ..] | [b'!', b'(' | b'[', ..] => {
            true
        }
        [b'?' | b'!', b'.', ..] => true,
        [b'.', field, ..] => {
            !field.is_ascii_digit() && (!is_random(value) || value.contains(&b'(')) || head.is_empty()
        }
        _ => false,
    }
}
