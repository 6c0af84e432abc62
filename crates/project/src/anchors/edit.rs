//! What the team has written about lines that an agent is about to change.

use std::path::Path;

use ctx_agents::hook::{Edit, Replaced};
use ctx_anchors::{Citation, Content, Source, Verdict, touch};
use ctx_pages::{Meta, PagePath, PageType};

use super::entry::Judged;
use crate::catalog::read_redacted;
use crate::{Project, Result};

#[derive(Debug, Clone, PartialEq)]
pub struct Reason {
    pub path: PagePath,
    /// The page's one line.
    pub reason: String,
    /// Where its code is now.
    pub at: Citation,
    /// The code has been edited since the page cited it.
    pub is_changed: bool,
}

impl Project {
    /// The pages whose lines `edit` changes. While no page has been written, this reads no other page and runs no git.
    pub fn reasons_for_edit(&self, folder: &Path, edit: &Edit) -> Result<Vec<Reason>> {
        let at = self.workplace(folder);
        let Some(path) = at.inside(&edit.file) else { return Ok(Vec::new()) };
        let entries = self.with_ledger(&at, |ledger| ledger.last_seen_in(&path))?;
        let is_here = |judged: &Judged| judged.paths().any(|own| own == path);
        let content = if entries.is_empty() { Content::Missing } else { at.tree().read(&path) };
        let Content::Text(text) = content else { return Ok(Vec::new()) };

        let afterwards = match &edit.replaces {
            Replaced::Passages(all) => {
                all.iter().fold(text.clone(), |text, it| touch::replace(&text, &it.old, &it.new))
            }
            Replaced::Whole { new_text } => new_text.clone().unwrap_or_default(),
        };
        let (source, afterwards) = (Source::new(&text), Source::new(&afterwards));
        let touched = |judged: &Judged| {
            let anchor = judged.anchor();
            if anchor.citation.lines.is_none() {
                return Some((None, false));
            }
            let prints = || anchor.prints.iter().rev().map(|print| &print.fingerprint);
            let exact = prints().find_map(|print| print.exact(&source, anchor.near()));
            let similar = || prints().find_map(|print| print.locate(&source, anchor.near()));
            let lines =
                exact.or_else(|| similar().filter(|_| judged.finding.verdict != Verdict::Unmerged))?;
            (!source.survives_in(lines, &afterwards)).then_some((Some(lines), exact.is_none()))
        };
        let reasons = entries.into_iter().filter_map(|entry| {
            let (lines, is_changed) =
                entry.anchors.iter().filter(|judged| is_here(judged)).find_map(touched)?;
            let (_, page) = read_redacted(&self.layout.store().join(&entry.file));
            let Meta { files, superseded_by, private, .. } = page.meta();
            let at = Citation { path: path.clone(), lines };
            (superseded_by.is_none() && !private && !files.is_empty()).then(|| Reason {
                path: entry.path,
                reason: page.summary(),
                at,
                is_changed,
            })
        });
        let (sources, mut conclusions): (Vec<_>, Vec<_>) =
            reasons.partition(|it| it.path.kind == PageType::Source);
        conclusions.sort_by_key(|reason| (reason.is_changed, reason.at.lines.is_none()));
        // A session's record speaks only where no conclusion does.
        Ok(if conclusions.is_empty() { sources } else { conclusions })
    }
}
