//! The sessions and pages that a snapshot mentions, newest first. Their text is cleaned and cut later.

use std::cmp::Reverse;

use super::{PageDigest, SessionDigest};
use crate::ingest::digest_text;
use crate::read::{Filter, Listed};
use crate::{Project, Result};

impl Project {
    pub(super) fn recent_sessions(&self, most: usize) -> Result<Vec<SessionDigest>> {
        let reported = self.newest_reported(most)?.into_iter().map(|session| SessionDigest {
            started_at: session.digest.started_at,
            last_active_at: Some(session.last_active()),
            // An agent reports no turns.
            turn_count: 0,
            digest: digest_text(&session),
            source: session.harness,
            session_id: session.session_id,
            files: session.digest.files_touched,
        });
        Ok(reported.collect())
    }

    pub(super) fn recent_pages(&self) -> Result<Vec<Listed>> {
        let mut pages = self.list(&Filter::default())?.pages;
        pages.sort_by_key(|page| Reverse(page.info.meta.updated));
        Ok(pages)
    }

    pub(super) fn page_digest(&self, Listed { info, .. }: Listed) -> PageDigest {
        PageDigest {
            slug: info.slug.to_string(),
            kind: info.kind,
            summary: info.summary,
            updated: info.meta.updated,
            pushed_by: self.pushed_by(&info.path).map(|stamp| stamp.author),
        }
    }
}
