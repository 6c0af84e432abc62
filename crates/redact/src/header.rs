//! Finds credentials in `Authorization` and `Cookie` headers.

use crate::Finding;
use crate::format::{ALNUM, BASE64};
use crate::link::{self, Link, Syntax};
use crate::name::Name;
use crate::shape::{Bar, is_phrase, is_wordy};
use crate::text::{
    Words, after, after_quote, at, before, is_blank, skip, skip_back, skip_blanks, starts_word,
};
use crate::value::Value;

const AUTHORIZATION: &str = "authorization";

/// The credentials in the header value at `start`. The scheme before them stays.
pub fn authorization(text: &[u8], start: usize, syntax: Syntax) -> Option<Finding> {
    const SCHEMES: Words = Words("apikey basic bearer bot key negotiate ntlm ssws token");
    let start = after_quote(text, start).unwrap_or(start);
    let scheme_end = skip(text, start, 24, |b| b.is_ascii_alphabetic() || b == b'-');
    let Some(credentials_start) = after(text, scheme_end, " ") else {
        return credentials(text, start, Bar::Random);
    };
    if Bar::Opaque.is_met_by(&text[start..scheme_end]) {
        return credentials(text, start, Bar::Random);
    }
    let is_header = syntax != Syntax::Prose && SCHEMES.has(&text[start..scheme_end]);
    let value = Value::bare(text, credentials_start);
    // Short base64 may have no digit, but it changes case more often than a word does.
    let is_encoded = value.span.len() >= 8 && !is_wordy(value.bytes()) && !is_phrase(value.bytes());
    // A long lowercase run is a token someone made up, unless it is "authentication" or the like.
    let is_made_up = value.span.len() >= 12
        && value.bytes().iter().all(u8::is_ascii_lowercase)
        && !value.bytes().starts_with(b"auth");
    let bar = match (is_header, is_encoded || is_made_up) {
        (true, true) => Bar::Word,
        (true, false) => Bar::Mixed,
        (false, _) => Bar::Random,
    };
    credentials(text, credentials_start, bar)
}

/// The token after a `Bearer ` at `start..end` that has no header name before it.
pub fn bearer(text: &[u8], start: usize, end: usize) -> Option<Finding> {
    starts_word(text, start).then(|| credentials(text, end, Bar::Random))?
}

fn credentials(text: &[u8], start: usize, bar: Bar) -> Option<Finding> {
    let value = Value::bare(text, start);
    let is_token = value.bytes().iter().all(|&b| BASE64.and("-_.~:|%\\").has(b));
    is_token.then(|| value.secret(bar, AUTHORIZATION))?
}

/// The values of the cookies that follow a name such as `Cookie` or `--cookie`.
pub fn cookies(text: &[u8], name: &Name) -> Vec<Finding> {
    let Some(Link { syntax, value_start }) = link::read(text, name) else { return Vec::new() };
    // A cookie whose own name ends in "cookie" is part of a list that has been read.
    let is_listed =
        syntax == Syntax::Tight && before(text, skip_back(text, name.span.start, 64, is_blank)) == b';';
    let mut found = if is_listed { Vec::new() } else { cookie_list(text, value_start) };
    if found.is_empty() && syntax != Syntax::Prose {
        let value = Value::read(text, value_start);
        let is_one_value = value.bytes().iter().all(|&b| ALNUM.and("-_%+/").has(b));
        found.extend(is_one_value.then(|| value.secret(name.bar, name.kind())).flatten());
    }
    found
}

/// The values in the `name=value; ...` list at `start` that could identify a session.
pub fn cookie_list(text: &[u8], start: usize) -> Vec<Finding> {
    const ATTRIBUTES: Words = Words("domain expires max-age path samesite");
    /// Browsers keep up to about this many cookies for a site.
    const MOST_COOKIES: usize = 180;
    let mut found = Vec::new();
    let mut position = after_quote(text, start).unwrap_or(start);
    for _ in 0..MOST_COOKIES {
        let name_end = skip(text, position, 64, |b| ALNUM.and("-_.").has(b));
        if name_end == position || at(text, name_end) != b'=' {
            break;
        }
        let cookie = &text[position..name_end];
        let value = match after_quote(text, name_end + 1) {
            Some(_) => Value::read(text, name_end + 1),
            None => Value::field(text, name_end + 1, b';'),
        };
        let secret = (value.span.len() >= 8 && !ATTRIBUTES.has(cookie))
            .then(|| value.secret(Bar::Mixed, "cookie"))
            .flatten();
        let end = secret.as_ref().map_or(value.span.end, |secret| secret.range.end);
        found.extend(secret);
        let end = after_quote(text, end).filter(|_| value.is_quoted()).unwrap_or(end);
        let Some(next) = after(text, end, ";") else { break };
        position = skip_blanks(text, next);
    }
    found
}
