//! Reads documents and segments from the index.

use std::collections::{BTreeSet, HashSet};

use ctx_search::{Damaged, DocumentId, Outline, Place, Ranked, SegmentId, Segments};
use jiff::Timestamp;
use rusqlite::params;
use serde::de::DeserializeOwned;

use super::{Corpus, Index};
use crate::memory::json_in;
use crate::{Error, Result};

/// Chooses documents. What is left out matches all.
#[derive(Debug, Default, PartialEq)]
pub struct Criteria<'a> {
    pub corpus: Option<Corpus>,
    pub kind: Option<&'a str>,
    pub agent: Option<String>,
    pub tag: Option<&'a str>,
    pub since: Option<Timestamp>,
}

/// Where a hit's best passage is.
pub struct Located {
    pub part: String,
    pub place: Place,
}

pub(super) fn tag_key(tag: &str) -> String {
    format!("\n{}\n", ctx_pages::folded_tag(tag))
}

impl Index {
    pub fn cards<Card: DeserializeOwned>(&self, corpus: Corpus) -> Result<Vec<Card>> {
        let select = "SELECT card FROM documents WHERE +corpus = ? AND card IS NOT NULL";
        self.rows(select, [corpus as u8], |row| json_in(row, 0))
    }

    pub fn card<Card: DeserializeOwned>(&self, document: DocumentId) -> Result<Option<Card>> {
        self.first("SELECT card FROM documents WHERE id = ? AND card IS NOT NULL", [document.0], |row| {
            json_in(row, 0)
        })
    }

    pub fn count(&self, corpus: Corpus) -> Result<usize> {
        let count =
            self.first("SELECT count(*) FROM documents WHERE corpus = ?", [corpus as u8], |row| row.get(0))?;
        Ok(count.unwrap_or(0_u32) as usize)
    }

    /// `None` when the criteria leave out nothing.
    pub fn matching(&self, criteria: &Criteria) -> Result<Option<HashSet<DocumentId>>> {
        if *criteria == Criteria::default() {
            return Ok(None);
        }
        let Criteria { corpus, kind, agent, tag, since } = criteria;
        let select = "SELECT id FROM documents WHERE (?1 IS NULL OR corpus = ?1) AND (?2 IS NULL OR kind = ?2)
            AND (?3 IS NULL OR agent = ?3) AND (?4 IS NULL OR instr(tags, ?4)) AND (?5 IS NULL OR time >= ?5)";
        let corpus = corpus.map(|corpus| corpus as u8);
        let values = params![corpus, kind, agent, tag.map(tag_key), since.map(Timestamp::as_second)];
        self.rows(select, values, |row| row.get(0).map(DocumentId)).map(Some)
    }

    pub fn locate(&self, hit: &Ranked) -> Result<Located> {
        let select = "SELECT name, places FROM parts WHERE segment = ? AND number = ?";
        let found: Option<(String, Vec<u8>)> =
            self.first(select, [hit.segment.0, hit.part], |row| row.try_into())?;
        let (part, places) = found.ok_or(Damaged)?;
        Ok(Located { part, place: *Place::decode(&places)?.get(hit.passage).ok_or(Damaged)? })
    }
}

/// The segments of one corpus, or of both.
pub struct Within<'a>(pub &'a Index, pub Option<Corpus>);

impl Segments for Within<'_> {
    type Error = Error;

    fn outlines(&self) -> Result<Vec<Outline>> {
        let segments: Vec<(u32, u8, Vec<u8>)> = self.0.rows(
            "SELECT id, corpus, outline FROM segments WHERE corpus = coalesce(?, corpus)",
            [self.1.map(|corpus| corpus as u8)],
            |row| row.try_into(),
        )?;
        let outline = |(id, corpus, bytes): (u32, u8, Vec<u8>)| {
            let dead: BTreeSet<u32> =
                self.0.rows("SELECT number FROM dead_parts WHERE segment = ?", [id], |row| row.get(0))?;
            Ok(Outline::decode(SegmentId(id), &bytes, dead, corpus == Corpus::Pages as u8)?)
        };
        segments.into_iter().map(outline).collect()
    }

    fn blocks(&self, segment: SegmentId, term: &str, longer: bool) -> Result<Vec<Vec<u8>>> {
        let select = "SELECT terms FROM blocks WHERE segment = ?1 AND first <= ?3 AND first >= coalesce(
            (SELECT max(first) FROM blocks WHERE segment = ?1 AND first <= ?2), '')";
        let last = if longer { format!("{term}{}", char::MAX) } else { term.to_owned() };
        self.0.rows(select, params![segment.0, term, last], |row| row.get(0))
    }

    fn vocabulary(&self, segment: SegmentId) -> Result<String> {
        Ok(self
            .0
            .first("SELECT vocabulary FROM segments WHERE id = ?", [segment.0], |row| row.get(0))?
            .ok_or(Damaged)?)
    }
}
