//! The page or past session that a prompt plainly matches. An agent waits for this on every turn.

use std::path::Path;

use ctx_search::{MAX_QUERY_BYTES, Query, rank};
use ctx_store::Error as StoreError;
use ctx_store::index::{Index, Within};

use super::Standing;
use super::hit::Presenter;
use super::{Candidate, Hit};
use crate::catalog::{Card, Pace};
use crate::{Error, Project, Result};

/// A plain match is among the first few hits, or it is not plain. The asker's own session may be one of them.
const CANDIDATES: usize = 6;

#[derive(Debug, Default)]
pub struct Pointers {
    /// At most one page, and then at most one session.
    pub hits: Vec<Hit>,
    /// There was more to index than a hook has time for. [`Project::refresh_index`] does it.
    pub is_behind: bool,
}

impl Project {
    /// Reads no transcript, and never waits long for another process. `asker` is the id of the session that got the prompt.
    pub fn pointers(&self, folder: &Path, prompt: &str, asker: Option<&str>) -> Result<Pointers> {
        let query = Query::literal(&prompt[..prompt.floor_char_boundary(MAX_QUERY_BYTES)]);
        if !query.could_be_plain() {
            return Ok(Pointers::default());
        }
        let Ok(Some(index)) = self.index_in_a_hurry() else {
            return Ok(Pointers { hits: Vec::new(), is_behind: true });
        };
        let look_up = || {
            let indexed =
                [self.index_pages(&index, Pace::Hurried), self.index_sessions(&index, Pace::Hurried)];
            let hits = index.read(|| self.plain_matches(folder, &index, &query, asker))?;
            let is_behind = !indexed.into_iter().all(|is_current| is_current.unwrap_or(false));
            Ok(Pointers { hits, is_behind })
        };
        let found = look_up().or_else(|error| match error {
            // A refresh reads only stamps, so it would never come upon the damage.
            Error::Store(StoreError::IndexDamaged(_)) => {
                index.clear().map_err(Error::from).and_then(|()| look_up())
            }
            other => Err(other),
        });
        Ok(found.unwrap_or(Pointers { hits: Vec::new(), is_behind: true }))
    }

    fn plain_matches(
        &self,
        folder: &Path,
        index: &Index,
        query: &Query,
        asker: Option<&str>,
    ) -> Result<Vec<Hit>> {
        let ranking = rank(&Within(index, None), query)?;
        let presenter = Presenter { project: self, index, snippet: &ranking.snippet };
        let mut best: [Option<Hit>; 2] = [None, None];
        for ranked in ranking.hits.iter().take(CANDIDATES).filter(|hit| ranking.evidence.is_plain(hit)) {
            // There is no time to judge code here, so the last verdict stands.
            let stand = |card: Card| {
                let verdict = (!card.meta.files.is_empty())
                    .then(|| self.cached_doubts_among(folder, &[&card.path]).remove(&card.path))
                    .flatten();
                (card, Standing { verdict, ..Standing::default() })
            };
            let Some(candidate) = Candidate::of(index, ranked, stand)? else { continue };
            if matches!(&candidate, Candidate::Page(card, _) if card.meta.superseded_by.is_some()) {
                continue;
            }
            let (mut weighed, slot) = (*ranked, &mut best[usize::from(!ranked.is_page)]);
            weighed.score *= candidate.weight(None);
            let is_own = matches!(&candidate, Candidate::Session(card) if Some(card.id.as_str()) == asker);
            let is_private = matches!(&candidate, Candidate::Page(card, _) if card.meta.private);
            if !is_own && !is_private && slot.as_ref().is_none_or(|known| known.score < weighed.score) {
                *slot = candidate.present(&presenter, &weighed)?.or(slot.take());
            }
        }
        Ok(best.into_iter().flatten().collect())
    }
}
