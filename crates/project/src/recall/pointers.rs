//! A line or two about what a prompt plainly matches, or about the lines that an edit changes.

use std::path::Path;
use std::time::Duration;

use ctx_agents::hook::Edit;
use ctx_store::SyncState;
use ctx_store::buffers::SessionId;
use ctx_store::recall::{Given, Kind, Shelf, Trail};

use super::Deadline;
use super::fit::Line;
use super::handoff::REQUEST;
use super::words::{Section, element, fields};
use crate::anchors::Reason;
use crate::search::{Found, Hit, Pointers};
use crate::{Project, Result, quote};

const POINTER_BYTES: usize = 640;
const SCAN_PATIENCE: Duration = Duration::from_secs(1);
const WARNING_BYTES: usize = 1200;
/// For one call of a tool.
const MOST_WARNINGS: usize = 3;

impl Project {
    /// A pointer for each match, and whether the index was too far behind to show them all.
    pub(super) fn given_pointers(
        &self,
        folder: &Path,
        prompt: &str,
        asker: Option<&str>,
    ) -> Result<(Vec<Given>, bool)> {
        // The handoff that came with such a prompt says it all.
        if prompt.starts_with(REQUEST) {
            return Ok((Vec::new(), false));
        }
        let is_scanned = self.scan_in_a_hurry(asker).unwrap_or(false);
        let Pointers { hits, is_behind } = self.pointers(folder, prompt, asker)?;
        Ok((hits.iter().map(pointer).collect(), is_behind || !is_scanned))
    }

    /// Takes in the turns that other sessions have had since the last scan. Returns whether there was time.
    fn scan_in_a_hurry(&self, asker: Option<&str>) -> Result<bool> {
        let (files, own) = (self.recall_files()?, asker.map(SessionId::new));
        let visits = Trail::new(&self.layout).visits()?;
        let others = visits.iter().filter(|visit| Some(&visit.session) != own.as_ref());
        Ok(!self.needs_scan(&files, files.shelved(Shelf::Sessions).as_ref(), others, true)
            || self.before(Deadline::after(Some(SCAN_PATIENCE)), Project::scan_for_recall)?.is_some())
    }

    /// A warning for each page that cites lines which `edits` change, unless the agent `has_had` it.
    pub(super) fn given_warnings(
        &self,
        folder: &Path,
        edits: &[Edit],
        has_had: impl Fn(&str) -> bool,
    ) -> Result<Vec<Given>> {
        let mut reasons: Vec<Reason> = Vec::new();
        for edit in edits {
            for reason in self.reasons_for_edit(folder, edit)? {
                if !has_had(&reason.path.to_string()) && reasons.iter().all(|known| known.path != reason.path)
                {
                    reasons.push(reason);
                }
            }
        }
        Ok(reasons.iter().take(MOST_WARNINGS).map(|reason| self.warning(reason)).collect())
    }

    fn warning(&self, Reason { path, reason, at, is_changed }: &Reason) -> Given {
        let opening = format!(
            "A page explains the code that this edit changes. If the edit goes against it, read it and tell the user; \
             if the page is now wrong, rewrite it: {}.",
            quote::read_call(path.slug.as_str(), Some(path.kind), None)
        );
        let mut section = Section::new("the page's reason", vec![Line::new("", reason, 1)], 1);
        section.attributes.push(("cites", at.to_string()));
        section.attributes.extend(is_changed.then(|| ("state", "code changed since".to_owned())));
        // Only a project that has synced pays for opening the memory.
        let stamp = SyncState::exists(&self.layout).then(|| self.pushed_by(path)).flatten();
        section.attributes.extend(
            stamp.as_ref().map_or(vec![("written", "here".to_owned())], |by| quote::provenance(Some(by))),
        );
        let text = element("warning", &opening, vec![section], "", WARNING_BYTES);
        Given { pages: vec![path.to_string()], ..Given::new(Kind::Warning, text) }
    }
}

fn pointer(hit: &Hit) -> Given {
    let lines = match &hit.found {
        Found::Page { .. } => vec![Line::new("", &hit.title, 1)],
        // The match is mostly the same question again. What helps is what came of it.
        Found::Session { reply: Some(reply), .. } => {
            fields([("Match", &*hit.snippet, 1), ("Outcome", reply, 3)])
        }
        Found::Session { .. } => vec![Line::new("", &hit.snippet, 1)],
    };
    let call = hit.read_call();
    let opening = format!("This may have come up before. If it bears on the request, open it: {call}.");
    let section = Section::new(&hit.origin(), lines, 1);
    let text = element("pointer", &opening, vec![section], "", POINTER_BYTES + call.len());
    let given = Given::new(Kind::Pointer, text);
    match &hit.found {
        Found::Page { path, .. } => Given { pages: vec![path.to_string()], ..given },
        Found::Session { .. } => Given { sessions: vec![hit.id.clone()], ..given },
    }
}
