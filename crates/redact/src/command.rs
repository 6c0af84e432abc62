//! Finds credentials after one-letter flags, whose meaning depends on the program.
//!
//! `-p` is a password to `mysql` and a port to `ssh`. Flags that name themselves, such as
//! `--password`, are ordinary assignments.

use std::ops::Range;

use crate::shape::Bar;
use crate::text::{
    Words, after_line_break, at, before, is_blank, skip, skip_blanks, starts_word, word_before,
};
use crate::value::Value;
use crate::{Finding, header};

#[derive(Clone, Copy, PartialEq)]
pub enum Program {
    Curl,
    Ldap,
    /// `docker login` and its like, and the MongoDB tools.
    Login,
    Mysql,
    Redis,
    Sqlcmd,
    Sshpass,
}

impl Program {
    /// Whether the anchor at `start..end` begins the program's name, as `mysql` does in `mysqldump`.
    pub fn is_named_at(self, text: &[u8], start: usize, end: usize) -> bool {
        const CLIENTS: Words = Words("az buildah cf docker nerdctl oc oras podman registry skopeo");
        let name_end = skip(text, end, 12, |b| b.is_ascii_lowercase() || b == b'-' || b == b'.');
        starts_word(text, start)
            && is_blank(at(text, name_end))
            && (&text[start..end] != b"login" || CLIENTS.has(word_before(text, start)))
    }
}

/// The command that the scanner is in.
#[derive(Clone, Copy)]
pub struct Command {
    program: Program,
    /// The command is known to go on up to here, so no byte is checked twice.
    checked: usize,
    /// `sshpass` takes one `-p`. A second belongs to the program it runs.
    has_password: bool,
}

impl Command {
    pub fn new(program: Program, start: usize) -> Self {
        Self { program, checked: start, has_password: false }
    }

    /// The command, if it goes on up to `position`.
    pub fn up_to(self, text: &[u8], position: usize) -> Option<Self> {
        let ends_command = |i: usize| match text[i] {
            b'\n' => !matches!(text[..i], [.., b'\\' | b'^'] | [.., b'\\' | b'^', b'\r']),
            b'|' | b'&' => before(text, i) == b' ',
            b'\\' => {
                before(text, i) != b'\\' && at(text, i + 1) == b'n' && after_line_break(text, i).is_some()
            }
            _ => self.program == Program::Sshpass && text[i..].starts_with(b" ssh "),
        };
        (!(self.checked..position).any(ends_command)).then_some(Self { checked: position, ..self })
    }

    /// The command, if it goes on past a secret or a marker, whose content does not count.
    pub fn across(self, text: &[u8], hidden: &Range<usize>) -> Option<Self> {
        Some(Self { checked: hidden.end, ..self.up_to(text, hidden.start)? })
    }

    /// The credentials given to the flag at `flag`.
    pub fn secrets(&mut self, text: &[u8], flag: Range<usize>) -> Vec<Finding> {
        let is_attached = !is_blank(at(text, flag.end));
        let start = if at(text, flag.end) == b'=' { flag.end + 1 } else { skip_blanks(text, flag.end) };
        let found = match (self.program, text[flag].trim_ascii_start()) {
            (Program::Curl, b"-b") => return header::cookie_list(text, start),
            (Program::Curl, [b'-', .., b'u' | b'U'] | b"--user" | b"--proxy-user") => {
                user_and_password(text, start)
            }
            // After `mysql -p` and a space comes the name of a database.
            (Program::Mysql, b"-p") if is_attached => password(text, start),
            (Program::Sshpass, b"-p") if !std::mem::replace(&mut self.has_password, true) => {
                password(text, start)
            }
            (Program::Login, b"-p")
            | (Program::Redis, b"-a")
            | (Program::Sqlcmd, b"-P")
            | (Program::Ldap, b"-w") => password(text, start),
            _ => None,
        };
        found.into_iter().collect()
    }
}

fn password(text: &[u8], start: usize) -> Option<Finding> {
    // A backtick here closes Markdown code, and `docker run mongo -p 80:80` maps a port.
    let value = Value::read(text, start);
    let is_ports = value.bytes().contains(&b':') && value.bytes().iter().all(|b| b"0123456789.:".contains(b));
    if matches!(at(text, start), b'-' | b'`') || is_ports {
        return None;
    }
    value.secret(Bar::Word, "password")
}

fn user_and_password(text: &[u8], start: usize) -> Option<Finding> {
    let value = Value::read(text, start);
    let Some(colon) = value.bytes().iter().position(|&b| b == b':') else {
        // Some APIs take a key as the user name, with no password.
        return (at(text, value.span.end) == b':').then(|| value.secret(Bar::Random, "key"))?;
    };
    value.tail(colon + 1).secret(Bar::Word, "password")
}
