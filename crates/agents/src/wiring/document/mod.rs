//! A config file as text, edited so that removing an entry is the exact inverse of adding it.
//!
//! The parsers only say where things are, and each edit is a splice at those offsets. Their own
//! editors were the alternative, but they reflow what is around an edit, and so cannot give a file
//! back byte for byte. The little that the edited text no longer shows is kept in an [`Undo`].

pub(super) mod json;
mod lines;
pub(super) mod toml;
mod yaml;

use std::collections::BTreeMap;

use ctx_pages::text::{decode, encode_like, is_utf16, mark};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

const UTF16_BE: [u8; 2] = [0xfe, 0xff];
const NOT_UTF8: &str = "the file must be saved as UTF-8";

/// What the agent accepts in a file. Edits accept comments, a byte-order mark and UTF-16 in any.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Json,
    JsonWithoutBom,
    /// Also as Windows PowerShell saves it.
    JsonOrUtf16Le,
    JsonWithComments,
    Json5,
    Toml,
    Yaml,
    /// One entry a line, as in git's lists.
    Lines,
    /// Not settings but code, which is only ever written whole.
    Script,
}

/// Something wrong at one place in a file. It quotes no value, since these files hold tokens.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {problem}")]
pub struct Flaw {
    line: usize,
    column: usize,
    problem: String,
}

impl Flaw {
    pub(super) fn at(text: &str, offset: usize, problem: impl ToString) -> Flaw {
        let before = &text[..text.floor_char_boundary(offset)];
        let column = before[lines::start_of_line(before, before.len())..].chars().count() + 1;
        Flaw { line: before.matches('\n').count() + 1, column, problem: problem.to_string() }
    }
}

/// What a file was like before ctx added to it, where its text no longer says.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Undo {
    /// The file existed with nothing in it, so it stays when it is empty again.
    was_blank: bool,
    /// Objects and arrays that were there and empty, so they stay too.
    filled: Vec<Filled>,
    /// Whether the file had each top-level key that the agent requires.
    had_key: BTreeMap<String, bool>,
}

#[derive(Debug, Clone)]
pub struct Document {
    /// Without the byte-order mark.
    text: String,
    mark: Vec<u8>,
    syntax: Syntax,
    undo: Undo,
}

impl Document {
    /// `bytes` is `None` for a file that does not exist.
    pub fn open(bytes: Option<&[u8]>, syntax: Syntax, undo: Undo) -> Result<Document, Flaw> {
        let saved = bytes.unwrap_or_default();
        let (text, is_malformed) = decode(saved);
        // Git would pass over our line in a list that is UTF-16, and nothing would say so.
        if is_malformed || text.contains('\0') || (is_utf16(saved) && syntax == Syntax::Lines) {
            let at = text.find([char::REPLACEMENT_CHARACTER, '\0']).unwrap_or_default();
            return Err(Flaw::at(&text, at, NOT_UTF8));
        }
        let undo = if text.trim().is_empty() {
            Undo { was_blank: bytes.is_some(), ..Undo::default() }
        } else {
            undo
        };
        Ok(Document { text: text.into_owned(), mark: mark(saved).to_owned(), syntax, undo })
    }

    /// The file's content, or `None` when there should be no file, and what a later edit must be given.
    pub fn close(self) -> (Option<Vec<u8>>, Undo) {
        let bytes = encode_like(&self.mark, &self.text);
        if self.text.trim().is_empty() {
            return (self.undo.was_blank.then_some(bytes), Undo::default());
        }
        (Some(bytes), self.undo)
    }

    /// The whole of a JSON or YAML file, unless it is blank.
    pub fn value(&self) -> Result<Option<Value>, Flaw> {
        get(self, &[])
    }

    /// Makes the file hold `object`, changing only the keys whose values differ.
    pub fn assign(&mut self, object: Map<String, Value>) -> Result<(), Flaw> {
        let old = self.value()?.and_then(|old| old.as_object().cloned()).unwrap_or_default();
        for (key, value) in object.iter().filter(|(key, value)| old.get(*key) != Some(value)) {
            set(self, &path([key]), value.clone())?;
        }
        old.keys().filter(|key| !object.contains_key(*key)).try_for_each(|key| remove(self, &path([key])))
    }

    /// What would make an agent ignore this file, although ctx can edit it.
    pub fn objection(&self) -> Option<Flaw> {
        match self.syntax {
            Syntax::JsonOrUtf16Le if self.mark != UTF16_BE => json::check_plain(&self.text).err(),
            _ if is_utf16(&self.mark) => Some(Flaw::at("", 0, NOT_UTF8)),
            Syntax::JsonWithoutBom if !self.mark.is_empty() => {
                Some(Flaw::at("", 0, "a byte-order mark is not allowed"))
            }
            Syntax::Json | Syntax::JsonWithoutBom => json::check_plain(&self.text).err(),
            _ => None,
        }
    }

    pub(super) fn whole(&self) -> &str {
        &self.text
    }

    pub(super) fn replace_whole(&mut self, text: String) {
        self.text = text;
    }
}

/// An empty collection, as it was written before something was put in it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
struct Filled {
    path: Vec<Step>,
    text: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Step {
    Key(String),
    Index(usize),
}

pub fn path(keys: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<Step> {
    keys.into_iter().map(|key| Step::Key(key.as_ref().to_owned())).collect()
}

/// `value` inside the objects and arrays that `path` names.
fn wrap(path: &[Step], value: Value) -> Value {
    path.iter().rev().fold(value, |inner, step| match step {
        Step::Key(key) => json!({ key: inner }),
        Step::Index(_) => json!([inner]),
    })
}

/// The value at `path` in a JSON or YAML file.
pub fn get(document: &Document, path: &[Step]) -> Result<Option<Value>, Flaw> {
    if document.syntax == Syntax::Yaml { yaml::get(document, path) } else { json::get(document, path) }
}

pub fn set(document: &mut Document, path: &[Step], value: Value) -> Result<(), Flaw> {
    let set = if document.syntax == Syntax::Yaml { yaml::set } else { json::set };
    set(document, path, value)
}

pub fn remove(document: &mut Document, path: &[Step]) -> Result<(), Flaw> {
    if document.syntax == Syntax::Yaml { yaml::remove(document, path) } else { json::remove(document, path) }
}

/// The keys that lead to `name` under `parent`.
pub(super) fn joined<'a>(parent: &'a [String], name: &'a str) -> Vec<&'a str> {
    parent.iter().map(String::as_str).chain([name]).collect()
}

#[cfg(test)]
impl Document {
    pub(super) fn of(text: &str) -> Document {
        Document::open(Some(text.as_bytes()), Syntax::JsonWithComments, Undo::default()).unwrap()
    }

    pub(super) fn text(&self) -> Option<String> {
        self.clone().close().0.map(|bytes| String::from_utf8(bytes).unwrap())
    }
}
