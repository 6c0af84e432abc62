//! Our own small JSON files. Each carries a format version.

use std::path::Path;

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
    let (text, _) = decode(&bytes);
    let damaged =
        |error: serde_json::Error| Error::Damaged { path: path.to_owned(), cause: error.to_string(), advice };
    // A large file of our own need not be read twice to learn its version.
    if !text.starts_with(&format!("{{\n  \"version\": {FORMAT},")) {
        let Header { version: Format(found) } = serde_json::from_str(&text).map_err(damaged)?;
        if found > FORMAT {
            return Err(Error::TooNew { path: path.to_owned(), found });
        }
    }
    serde_json::from_str(&text).map_err(damaged)
}

pub fn save(path: &Path, value: &impl Serialize) -> Result<()> {
    let text = serde_json::to_string_pretty(value).expect("our files have only string keys");
    files::write(path, (text + "\n").as_bytes())
}
