//! Our own small JSON files. Each carries a format version.

use std::path::Path;

use ctx_agents::wiring::{Document, Flaw, Syntax, Undo};
use ctx_pages::text::decode;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, files};

const FORMAT: u32 = 1;

/// The `version` key of a file. Contexo leaves it out of some, and those are format 1 too.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Format(u32);

impl Default for Format {
    fn default() -> Format {
        Format(FORMAT)
    }
}

/// The file's value, or `None` if there is no file. `advice` says how to mend a damaged one.
pub fn load<T: DeserializeOwned>(path: &Path, advice: &'static str) -> Result<Option<T>> {
    #[derive(Deserialize)]
    struct Header {
        #[serde(default)]
        version: Format,
    }
    let Some(bytes) = files::read(path)? else { return Ok(None) };
    let damaged = |cause| Error::Damaged { path: path.to_owned(), cause, advice };
    // A large file of our own need not be read twice to learn its version.
    if !bytes.starts_with(format!("{{\n  \"version\": {FORMAT},").as_bytes()) {
        let Header { version: Format(found) } = parse(&bytes).map_err(damaged)?;
        if found > FORMAT {
            return Err(Error::TooNew { path: path.to_owned(), found });
        }
    }
    parse(&bytes).map_err(damaged)
}

/// People add comments and trailing commas.
fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, String> {
    serde_json::from_str(&decode(bytes).0).or_else(|strict| {
        let edited = strict.is_syntax().then(|| as_edited(bytes)?.value()).transpose();
        let value = edited.map_err(|flaw| flaw.to_string())?.flatten().ok_or_else(|| strict.to_string())?;
        serde_json::from_value(value).map_err(|error| error.to_string())
    })
}

fn as_edited(bytes: &[u8]) -> Result<Document, Flaw> {
    Document::open(Some(bytes), Syntax::JsonWithComments, Undo::default())
}

/// `save`, for a file that people edit. It keeps its comments, layout and encoding.
pub fn update(path: &Path, value: &impl Serialize) -> Result<()> {
    let edited = files::read(path)?.and_then(|bytes| {
        let mut document = as_edited(&bytes).ok()?;
        document.assign(serde_json::to_value(value).ok()?.as_object()?.clone()).ok()?;
        document.close().0
    });
    edited.map_or_else(|| save(path, value), |bytes| files::write(path, &bytes))
}

pub fn save(path: &Path, value: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string_pretty(value).expect("our files have only string keys");
    files::write(path, (text + "\n").as_bytes())
}
