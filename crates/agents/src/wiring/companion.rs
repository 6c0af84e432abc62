//! What must be in other files before an agent loads a plugin.

use std::path::PathBuf;

use serde_json::Value;

use super::document::{self, path};
use super::{Document, Flaw, Syntax};

/// A value that comes and goes with the entries of a site.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Companion {
    pub file: PathBuf,
    pub syntax: Syntax,
    /// The keys that lead to the value. With none, the file is ctx's own.
    pub(super) keys: &'static [&'static str],
    pub(super) value: Value,
}

impl Companion {
    pub fn is_in(&self, document: &Document) -> Result<bool, Flaw> {
        Ok(document::get(document, &path(self.keys))?.is_some())
    }

    /// One that is there stays as it is, since the user may have switched it off.
    pub fn add(&self, document: &mut Document) -> Result<(), Flaw> {
        if self.is_in(document)? {
            Ok(())
        } else {
            document::set(document, &path(self.keys), self.value.clone())
        }
    }

    pub fn remove(&self, document: &mut Document) -> Result<(), Flaw> {
        document::remove(document, &path(self.keys))
    }
}
