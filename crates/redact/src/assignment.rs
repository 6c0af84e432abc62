//! Finds the value given to a secret-sounding name, in configuration, code and prose.
//!
//! The hard case is a value with no quotes: `password: swordfish` is YAML, `password: String`
//! is a type and "Password: the thing you know" is a sentence. The language is unknown, so the
//! punctuation around the pair decides how unlike a word the value has to be.

use crate::link::{self, Link, Syntax};
use crate::name::{Name, Noun};
use crate::placeholder::is_numbered_stand_in;
use crate::shape::{
    Bar, is_constant, is_key_like, is_number, is_phrase, is_random, is_symbol, is_technical_term, is_wordy,
    pieces,
};
use crate::text::{
    Words, after, after_any, after_line_break, after_quote, at, before, contains, is_blank, is_quote, skip,
    skip_back, skip_blanks, skip_space, starts_word, word_before,
};
use crate::value::Value;
use crate::{Finding, header, marker};

const NOUNS: Words = Words("auth credentials key pass passwd password secret secrets token");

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
        Syntax::Element => pair.literal_bar().filter(|_| pair.closes_element())?,
        _ if pair.value.is_quoted() => pair.literal_bar()?,
        _ => pair.bare_bar()?,
    };
    let name_bar = pair.name_bar();
    // With a weak name or a weak link, only the look of an issued key will do.
    let needs_key = !pair.is_password() && (name_bar > Bar::Word || bar > Bar::Mixed);
    if needs_key && (!is_key_like(pair.value.bytes()) || is_phrase(pair.value.bytes())) {
        return None;
    }
    pair.value.secret(bar.max(name_bar), name.kind())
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
    /// A `NAME_TOKEN` in the environment is a credential, though in code it may be a lexer's.
    fn name_bar(&self) -> Bar {
        let is_credential = self.is_variable() && self.name.bar == Bar::Mixed && self.value.span.len() >= 8;
        if is_credential { Bar::Word } else { self.name.bar }
    }

    /// The bar for a value that merely stands near the name.
    fn mention_bar(&self) -> Option<Bar> {
        let value = self.value.bytes();
        if is_expression(value) || is_numbered_stand_in(value) || value.starts_with(b"--") {
            return None;
        }
        // With no verb, "secret 5e1f...", "password v2.3" and "password ENG-12" say which one is meant.
        if self.value.span.start == self.name.span.end + 1 && is_label(value) {
            return None;
        }
        match (self.name.noun, self.name.bar) {
            (Noun::Password, Bar::Word) if self.is_stated() => Some(Bar::Word),
            (Noun::Password, Bar::Word) => Some(Bar::Mixed),
            // "Pass" is mostly a verb.
            (Noun::Password, _) => (self.syntax == Syntax::Prose && is_key_like(value) && is_random(value))
                .then_some(Bar::Opaque),
            (_, Bar::Word | Bar::Mixed) => Some(Bar::Random),
            _ => (self.syntax == Syntax::Prose && self.name.spelling.eq_ignore_ascii_case(b"key"))
                .then_some(Bar::Opaque),
        }
    }

    /// Whether a sentence gives the value as one: "is" and then a long number or a word in quotes.
    fn is_stated(&self) -> bool {
        let (value, start) = (self.value.bytes(), self.value.span.start);
        let is_quoted = self.value.is_quoted() && before(self.text, start) != b'`';
        let opening = skip_back(self.text, start, 8, |b| is_quote(b) || b == b'\\');
        word_before(self.text, opening) == b"is"
            && if is_quoted {
                !value.contains(&b' ') || is_passphrase(value)
            } else {
                is_number(value) && value.len() >= 6
            }
    }

    /// The bar for a quoted value, which may still be a label or the name of something.
    fn literal_bar(&self) -> Option<Bar> {
        let value = self.value.bytes();
        if value.contains(&b' ') {
            let may_be_phrase = self.is_password() || self.name.is_uppercase();
            return (may_be_phrase && is_passphrase(value)).then_some(Bar::Word);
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
        let is_annotation =
            self.syntax == Syntax::Colon && after(self.text, self.value.span.end, " = ").is_some();
        // Docker's `--secret id=name` refers to a secret.
        if is_annotation || self.is_computed() || value.starts_with(b"id=") || self.names_something() {
            return None;
        }
        if self.is_setting() {
            return Some(Bar::Word);
        }
        let is_identifier = value.iter().all(|&b| b.is_ascii_alphanumeric() || b == b'_');
        if is_identifier && is_technical_term(value) {
            return None;
        }
        if self.is_in_code() {
            let is_snake_case = is_identifier && is_phrase(value) && !value[0].is_ascii_uppercase();
            let is_literal = value.starts_with(b"0x") && value.len() <= 18;
            let is_code = is_snake_case || is_literal || is_numbered_stand_in(value);
            return (!is_code).then_some(if self.is_password() { Bar::Mixed } else { Bar::Random });
        }
        Some(if self.is_plain_word() && self.stands_alone() { Bar::Word } else { Bar::Mixed })
    }

    /// Whether the value is written like neither a type (`SecretStr`) nor a variable (`user_input`).
    fn is_plain_word(&self) -> bool {
        let value = self.value.bytes();
        let is_lowercase = |word: &[u8]| word.iter().all(|&b| b.is_ascii_lowercase() || b == b'-');
        let is_capitalised = value.len() >= 7 && is_lowercase(&value[1..]);
        let is_exclaimed = value.last().is_some_and(is_symbol);
        if !self.is_password() {
            // "Secret: rotated" is a note.
            let is_heading = self.name.spelling[0].is_ascii_uppercase() && !self.name.is_uppercase();
            return is_lowercase(value) && !is_heading;
        }
        is_lowercase(value) || is_number(value) || ((is_capitalised || is_exclaimed) && self.starts_line())
    }

    /// Whether the value is code. After `NAME=`, dots and brackets may as well be part of a password.
    fn is_computed(&self) -> bool {
        const SOURCES: Words = Words("args cfg config env environ getenv os self settings this var");
        let value = self.value.bytes();
        let may_be_password = self.is_variable()
            && self.is_password()
            && value[0].is_ascii_alphanumeric()
            && !matches!(value, [.., b'(' | b'['] | [.., b'(', b')'])
            && !pieces(value).any(|word| SOURCES.has(word) || NOUNS.has(word));
        is_expression(value) && !may_be_password
    }

    /// Whether the pair is written like an environment variable.
    fn is_variable(&self) -> bool {
        self.syntax == Syntax::Tight && self.name.is_uppercase()
    }

    fn closes_element(&self) -> bool {
        after_any(self.text, skip_space(self.text, self.value.span.end), &["</", "]]"]).is_some()
    }

    fn is_password(&self) -> bool {
        self.name.noun == Noun::Password
    }

    /// Whether the value is the name of a field, header or stored secret: `secretKey: redis-password`.
    fn names_something(&self) -> bool {
        const BOASTS: Words = Words("super top ultra very");
        let value = self.value.bytes();
        let is_name = (is_phrase(value) || is_wordy(value))
            && !value.iter().any(|b| b.is_ascii_digit() || is_symbol(b));

        value.eq_ignore_ascii_case(self.name.spelling)
            || (is_name
                && !self.is_variable()
                && pieces(value).last().is_some_and(|word| NOUNS.has(word))
                && !pieces(value).any(|word| BOASTS.has(word)))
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
            || (after_quote(text, end).is_some() && !marker::is_word_at(text, end + 1));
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

/// Whether a value is a UUID, a version or a ticket number.
fn is_label(value: &[u8]) -> bool {
    let is_uuid = value.split(|&b| b == b'-').map(<[u8]>::len).eq([8, 4, 4, 4, 12]);
    is_uuid || (is_phrase(value) && !value[1..].iter().any(u8::is_ascii_lowercase))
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
    let identifier_end = |start| skip(value, start, usize::MAX, |b| b.is_ascii_alphanumeric() || b == b'_');
    let is_name = |name: &[u8]| {
        name.len() <= 3
            || name.iter().all(u8::is_ascii_lowercase)
            || [is_wordy, is_phrase, is_constant, is_technical_term].iter().any(|is_like| is_like(name))
    };
    let start = skip(value, 0, 3, |b| b"&*!@$([{-+".contains(&b));
    let (head, rest) = value[start..].split_at(identifier_end(start) - start);
    match rest {
        [] => start > 0 && is_name(head),
        [b'.', ..] if Words("env self this").has(head) => true,
        [b'(', b')', ..] | [.., b'(', b')'] | [b':', b':', ..] | [b'('] => true,
        _ if rest.iter().any(|b| b"@#%^~".contains(b)) => false,
        [b'(', .., b')'] => true,
        _ if !is_name(head) => false,
        [b'(' | b'[' | b'<' | b'{', ..]
        | [b'-', b'>', ..]
        | [b'!', b'(' | b'[', ..]
        | [b'?' | b'!', b'.', ..] => true,
        [b'.', first, ..] => {
            let field = start + head.len() + 1;
            !first.is_ascii_digit() && is_name(&value[field..identifier_end(field)])
        }
        _ => false,
    }
}
