//! Brings one corpus of the index up to date.
//!
//! New text goes into a new segment, and the parts that it replaces are marked dead. Segments are never merged:
//! when there are too many, some are dissolved and their text is indexed again from where it is kept.

use std::collections::BTreeMap;

use ctx_search::{DocumentId, Entry, Place, SegmentBuilder, Span};
use foldhash::HashMap;
use jiff::Timestamp;
use rusqlite::params;
use serde::Serialize;

use super::{Corpus, Filing, Index, Stamp};
use crate::Result;
use crate::files::Lock;
use crate::memory::to_json;

/// This many segments of about one size are dissolved, so a text is indexed again each time that they grow so much.
const SEGMENTS_OF_A_SIZE: u32 = 4;
/// All segments below this many positions count as one size.
const SMALLEST_SIZE: u32 = 1_000;

/// What filters and listings need to know of a page or a session.
pub struct Document<'a, Card> {
    pub kind: &'a str,
    pub agent: Option<String>,
    pub tags: &'a [String],
    pub time: Timestamp,
    pub card: &'a Card,
}

#[derive(Clone, Copy)]
pub struct Known {
    pub id: DocumentId,
    /// `None` while some of it is missing.
    pub stamp: Option<Stamp>,
}

/// The right to change the index. What has not been finished when it is dropped is undone.
pub struct Indexing<'a> {
    index: &'a Index,
    corpus: Corpus,
    builder: SegmentBuilder,
    segment: u32,
    _lock: Option<Lock>,
}

impl Index {
    /// What the corpus was made from, unless it is unfinished.
    pub fn stamp(&self, corpus: Corpus) -> Result<Option<Stamp>> {
        self.first("SELECT stamp FROM corpora WHERE corpus = ?", [corpus as u8], |row| row.get(0).map(Stamp))
    }

    /// Waits until no other process is changing the index.
    pub fn indexing(&self, corpus: Corpus) -> Result<Indexing<'_>> {
        let lock = self.lock()?;
        // Readers go on until the commit, as long as nothing is written before it.
        let begin = "PRAGMA synchronous = NORMAL; PRAGMA cache_spill = OFF; BEGIN IMMEDIATE";
        self.run(|db| db.execute_batch(begin))?;
        let mut indexing =
            Indexing { index: self, corpus, builder: SegmentBuilder::default(), segment: 0, _lock: lock };
        let last = self.first("SELECT coalesce(max(id), 0) FROM segments", [], |row| row.get(0))?;
        indexing.segment = last.unwrap_or(0) + 1;
        Ok(indexing)
    }
}

impl Indexing<'_> {
    /// Starts the work, and gives every document by its name. Without `may_tidy` none has to be indexed again.
    pub fn begin(&self, may_tidy: bool) -> Result<HashMap<String, Known>> {
        self.index.execute("DELETE FROM corpora WHERE corpus = ?", [self.corpus as u8])?;
        if may_tidy {
            self.tidy()?;
        }
        self.index.rows(
            "SELECT name, id, stamp FROM documents WHERE corpus = ?",
            [self.corpus as u8],
            |row| {
                Ok((
                    row.get(0)?,
                    Known { id: DocumentId(row.get(1)?), stamp: row.get::<_, Option<_>>(2)?.map(Stamp) },
                ))
            },
        )
    }

    pub fn admit(&self, name: &str) -> Result<DocumentId> {
        self.index.execute(
            "INSERT INTO documents (corpus, name) VALUES (?, ?)",
            params![self.corpus as u8, name],
        )?;
        Ok(DocumentId(self.index.connection.last_insert_rowid() as u32))
    }

    /// Removes the document's parts that are not among `wanted` with the same stamp, and leaves in `wanted` those
    /// that are still to be added.
    pub fn keep_parts(&self, document: DocumentId, wanted: &mut BTreeMap<String, Stamp>) -> Result<()> {
        let select = "SELECT segment, number, name, stamp FROM parts WHERE document = ?";
        let parts: Vec<([u32; 2], String, i64)> = self
            .index
            .rows(select, [document.0], |row| Ok(([row.get(0)?, row.get(1)?], row.get(2)?, row.get(3)?)))?;
        for (place, name, stamp) in parts {
            if wanted.get(&name) == Some(&Stamp(stamp)) {
                wanted.remove(&name);
            } else {
                self.index.execute("DELETE FROM parts WHERE segment = ? AND number = ?", place)?;
                self.index.execute("INSERT INTO dead_parts VALUES (?, ?)", place)?;
            }
        }
        Ok(())
    }

    pub fn add_part(
        &mut self,
        document: DocumentId,
        name: &str,
        stamp: Stamp,
        span: Span,
        entries: &[Entry],
    ) -> Result<()> {
        if self.builder.is_full() {
            // A first indexing of gigabytes that is cut short keeps what it has done.
            self.index.execute("UPDATE documents SET stamp = NULL WHERE id = ?", [document.0])?;
            self.store_segment()?;
            self.index.run(|db| db.execute_batch("COMMIT; BEGIN IMMEDIATE"))?;
        }
        let number = self.builder.parts();
        let places = Place::encode(&self.builder.add(document, span, entries));
        let values = params![self.segment, number, document.0, name, stamp.0, places];
        self.index.execute("INSERT INTO parts VALUES (?, ?, ?, ?, ?, ?)", values)
    }

    /// Records that all of the document's parts have been added.
    pub fn describe(&self, id: DocumentId, stamp: Stamp, document: &Document<impl Serialize>) -> Result<()> {
        let Document { kind, agent, time, .. } = document;
        let tags: String = document.tags.iter().map(|tag| super::reading::tag_key(tag)).collect();
        let card = self.index.run(|_| to_json(document.card))?;
        self.index.execute(
            "UPDATE documents SET stamp = ?2, kind = ?3, agent = ?4, tags = ?5, time = ?6, card = ?7 WHERE id = ?1",
            params![id.0, stamp.0, kind, agent, tags, time.as_second(), card],
        )
    }

    /// Records how a page is found without a search.
    pub fn file_page(&self, id: DocumentId, filing: &Filing) -> Result<()> {
        self.index.file_page(id, filing)
    }

    pub fn remove(&self, document: DocumentId) -> Result<()> {
        self.keep_parts(document, &mut BTreeMap::new())?;
        self.index.execute("DELETE FROM documents WHERE id = ?", [document.0])
    }

    /// `stamp` is that of all that the corpus was made from.
    pub fn finish(mut self, stamp: Stamp) -> Result<()> {
        self.store_segment()?;
        self.index.execute("REPLACE INTO corpora VALUES (?, ?)", params![self.corpus as u8, stamp.0])?;
        self.index.run(|db| db.execute_batch("COMMIT"))
    }

    fn store_segment(&mut self) -> Result<()> {
        let builder = std::mem::take(&mut self.builder);
        // A full segment has no size, since it would not get smaller by joining others.
        let (size, parts) = ((!builder.is_full()).then(|| builder.size() as u32), builder.parts());
        if parts == 0 {
            return Ok(());
        }
        let segment = builder.finish();
        let values =
            params![self.segment, self.corpus as u8, size, parts, segment.outline, segment.vocabulary];
        self.index.execute("INSERT INTO segments VALUES (?, ?, ?, ?, ?, ?)", values)?;
        for (first, terms) in segment.blocks {
            self.index.execute("INSERT INTO blocks VALUES (?, ?, ?)", params![self.segment, first, terms])?;
        }
        self.segment += 1;
        Ok(())
    }

    /// Dissolves the segments that are mostly dead, and those of which there are too many of one size.
    fn tidy(&self) -> Result<()> {
        let select = "SELECT id, size, 2 * (SELECT count(*) FROM dead_parts WHERE segment = id) > parts
            FROM segments WHERE corpus = ?";
        let segments: Vec<(u32, Option<u32>, bool)> =
            self.index.rows(select, [self.corpus as u8], |row| row.try_into())?;
        let mut by_size = BTreeMap::<u32, Vec<u32>>::new();
        for (segment, size, is_mostly_dead) in segments {
            if is_mostly_dead {
                self.dissolve(segment)?;
            } else if let Some(size) = size {
                by_size
                    .entry((size / SMALLEST_SIZE).max(1).ilog(SEGMENTS_OF_A_SIZE))
                    .or_default()
                    .push(segment);
            }
        }
        let crowded = by_size.into_values().filter(|segments| segments.len() >= SEGMENTS_OF_A_SIZE as usize);
        crowded.flatten().try_for_each(|segment| self.dissolve(segment))
    }

    fn dissolve(&self, segment: u32) -> Result<()> {
        let statements = [
            "UPDATE documents SET stamp = NULL WHERE id IN (SELECT document FROM parts WHERE segment = ?)",
            "DELETE FROM parts WHERE segment = ?",
            "DELETE FROM dead_parts WHERE segment = ?",
            "DELETE FROM blocks WHERE segment = ?",
            "DELETE FROM segments WHERE id = ?",
        ];
        statements.into_iter().try_for_each(|statement| self.index.execute(statement, [segment]))
    }
}

impl Drop for Indexing<'_> {
    fn drop(&mut self) {
        if !self.index.connection.is_autocommit() {
            // If this fails, closing the connection undoes the work.
            let _ = self.index.connection.execute_batch("ROLLBACK");
        }
    }
}
