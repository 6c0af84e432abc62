//! The sessions and pages that a snapshot mentions, newest first. Their text is cleaned and cut later.

use std::cmp::Reverse;

use super::{PageDigest, SessionDigest};
use crate::anchors::Verdicts;
use crate::ingest::digest_text;
use crate::read::{Filter, Listed};
use crate::sessions::outline;
use crate::workplace::Workplace;
use crate::{Project, Result};

const RECENT_TURNS: usize = 6;

impl Project {
    pub(super) fn recent_sessions(&self, most: usize) -> Result<Vec<SessionDigest>> {
        let mut digests = Vec::new();
        for session in self.sessions()?.into_iter().take(most) {
            let turns =
                session.parsed.as_ref().map(|parsed| self.last_turns(parsed, RECENT_TURNS)).transpose()?;
            let mut turns = turns.unwrap_or_default();
            turns.retain(|turn| turn.copy_of.is_none());
            let outline = session.parsed.iter().map(|parsed| outline(parsed, &turns));
            let written = turns.iter().rev().flat_map(|stored| &stored.turn.files_written);
            let reported = session.reports.iter().flat_map(|report| &report.digest.files_touched);
            let reported_start = session.reports.first().and_then(|report| report.digest.started_at);
            digests.push(SessionDigest {
                source: session.harness().to_owned(),
                started_at: session.parsed.as_ref().map(|parsed| parsed.started).or(reported_start),
                last_active_at: Some(session.last_active()),
                turn_count: session.turn_count(),
                digest: session
                    .reports
                    .iter()
                    .map(digest_text)
                    .chain(outline)
                    .collect::<Vec<_>>()
                    .join("\n\n"),
                files: reported.chain(written).cloned().collect(),
                session_id: session.id,
            });
        }
        Ok(digests)
    }

    pub(super) fn recent_pages(&self) -> Result<Vec<Listed>> {
        let mut pages = self.list(&Filter::default())?.pages;
        pages.sort_by_key(|page| Reverse(page.info.meta.updated));
        Ok(pages)
    }

    /// Of as many as can be shown.
    pub(super) fn page_verdicts(&self, at: &Workplace, pages: &[Listed]) -> Result<Verdicts> {
        let shown = pages.iter().take(super::fit::MOST_PAGES).map(|page| &page.info);
        let citing: Vec<_> = shown.filter(|info| !info.meta.files.is_empty()).collect();
        if citing.is_empty() {
            return Ok(Verdicts::new());
        }
        let files = self.page_files()?;
        self.verdicts_among(at, &Vec::from_iter(citing.iter().map(|it| (&it.path, files.file(&it.path)))))
    }

    pub(super) fn page_digest(&self, Listed { info, .. }: Listed, verdicts: &Verdicts) -> PageDigest {
        PageDigest {
            slug: info.slug.to_string(),
            kind: info.kind,
            verdict: verdicts.get(&info.path).copied(),
            superseded_by: info.meta.superseded_by,
            summary: info.summary,
            updated: info.meta.updated,
            pushed_by: self.pushed_by(&info.path).map(|stamp| stamp.author),
        }
    }
}
