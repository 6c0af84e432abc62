//! Finds the credentials before the `@` of a URL.

use std::ops::Range;

use crate::placeholder::is_placeholder;
use crate::scan::REACH_BACK;
use crate::shape::{Bar, is_number};
use crate::text::{WINDOW, at, is_quote, skip, skip_back};
use crate::{Finding, marker};

fn is_url_byte(byte: u8) -> bool {
    byte > b' ' && byte < 0xE0 && !is_quote(byte) && byte != b'\\'
}

/// The password, or the token used as a user name, in the authority that starts at `start`.
pub fn credentials(text: &[u8], start: usize) -> Option<Finding> {
    let user_end = skip(text, start, WINDOW, |b| is_url_byte(b) && !b":/?#[,".contains(&b));
    let user = &text[start..user_end];
    if at(text, user_end) == b':'
        && !text[user_end..].starts_with(b"://")
        && let Some(at_sign) = password_end(text, user_end + 1)
    {
        let range = user_end + 1..at_sign;
        if marker::touches(text, &range) {
            return None;
        }
        return password(text, range).or_else(|| token(text, start..user_end));
    }
    token(text, start..start + user.iter().position(|&b| b == b'@')?)
}

/// The `@` that ends the password at `start`. People leave `@`, `/` and `#` in one unescaped.
fn password_end(text: &[u8], start: usize) -> Option<usize> {
    // Cloud registries issue passwords far longer than the usual window.
    let rest = &text[start..skip(text, start, 8 * WINDOW, is_url_byte)];
    let first = (0..rest.len()).take_while(|&i| !rest[i..].starts_with(b"://")).find(|&i| rest[i] == b'@')?;
    let path = rest[..first].iter().position(|b| b"/?,".contains(b));
    let is_port = |port: &[u8]| {
        !port.is_empty()
            && (is_number(port)
                || b"${<%".contains(&port[0]) && is_placeholder(port)
                || port.eq_ignore_ascii_case(b"port"))
    };
    if path.is_some_and(|path| is_port(&rest[..path])) {
        return None;
    }
    let authority_end = skip(rest, first, WINDOW, |b| !b"/?,;)<>".contains(&b));
    Some(start + rest[..authority_end].iter().rposition(|&b| b == b'@')?)
}

/// The password in the Go driver's `user:password@tcp(host)/database`.
pub fn mysql_dsn(text: &[u8], at_sign: usize) -> Option<Finding> {
    let start = skip_back(text, at_sign, REACH_BACK, |b| b.is_ascii() && is_url_byte(b) && b != b':');
    text[..start].ends_with(b":").then(|| password(text, start..at_sign))?
}

fn password(text: &[u8], range: Range<usize>) -> Option<Finding> {
    let value = &text[range.start..range.end.min(range.start + WINDOW)];
    let is_secret = value.len() >= 3 && value != b"x-oauth-basic" && !is_placeholder(value);
    is_secret.then_some(Finding { range, kind: "password" })
}

fn token(text: &[u8], range: Range<usize>) -> Option<Finding> {
    let value = &text[range.clone()];
    let is_secret = value.len() >= 20 && Bar::Random.is_met_by(value) && !is_placeholder(value);
    is_secret.then_some(Finding { range, kind: "token" })
}
