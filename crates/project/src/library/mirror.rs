//! The same index as a project's, in memory, for pages that are kept somewhere else.

use std::hash::Hash;
use std::path::Path;

use ctx_pages::{ContentHash, Page, PagePath};
use ctx_store::index::{Corpus, Index, Stamp};
use jiff::Timestamp;

use super::Library;
use crate::catalog::{Card, add_page};
use crate::{Error, Result};

/// This many pages are read at a time.
const BATCH: usize = 128;

/// The latest version of a page.
pub struct Stored {
    pub text: String,
    pub time: Timestamp,
}

pub struct Mirror(Index);

impl Mirror {
    pub fn new() -> Result<Mirror> {
        Ok(Mirror(Index::scratch(None, Path::new(""))?))
    }

    /// The library as of `head`. If that is news, `list` gives every path with something that differs for each of
    /// its versions, and `read` is asked for the pages that have changed.
    pub fn at<Version: Hash, E: From<Error>>(
        &self,
        head: impl Hash,
        list: impl FnOnce() -> Result<Vec<(String, Version)>, E>,
        read: impl Fn(&[&str]) -> Result<Vec<Option<Stored>>, E>,
    ) -> Result<Library<'_>, E> {
        let (index, head, failed) = (&self.0, Stamp::of(head), |error| E::from(Error::Store(error)));
        if index.stamp(Corpus::Pages).map_err(failed)? == Some(head) {
            return Ok(Library(index));
        }
        let mut indexing = index.indexing(Corpus::Pages).map_err(failed)?;
        let (mut known, mut changed) = (indexing.begin(true).map_err(failed)?, Vec::new());
        for (name, version) in list()? {
            let (document, stamp) = (known.remove(&name), Stamp::of(version));
            if document.is_none_or(|document| document.stamp != Some(stamp)) {
                changed.push((name, stamp, document));
            }
        }
        known.into_values().try_for_each(|gone| indexing.remove(gone.id)).map_err(failed)?;
        for batch in changed.chunks(BATCH) {
            let pages = read(&Vec::from_iter(batch.iter().map(|(name, ..)| name.as_str())))?;
            for ((name, stamp, document), stored) in batch.iter().zip(pages) {
                let (Ok(path), Some(Stored { text, time })) = (name.parse::<PagePath>(), stored) else {
                    continue;
                };
                let id =
                    document.map_or_else(|| indexing.admit(name), |known| Ok(known.id)).map_err(failed)?;
                let page = Page::parse(&ctx_redact::redact(&text));
                // The server's clock orders the pages, since frontmatter can claim anything.
                let card =
                    Card { time, ..Card::of(path, name.clone(), ContentHash::of(&text), &page, || None) };
                add_page(&mut indexing, id, *stamp, &card, &page)?;
            }
        }
        indexing.finish(head).map_err(failed)?;
        Ok(Library(index))
    }
}
