//! What the team has written about lines that an agent is about to change, or has just changed.

use std::path::Path;

use ctx_agents::hook::{Edit, Passage, Replaced};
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

        let (before, afterwards) = match &edit.replaces {
            Replaced::Passages(all) => {
                (text.clone(), all.iter().fold(text, |text, it| touch::replace(&text, &it.old, &it.new)))
            }
            Replaced::Already(all) => (all.iter().rfold(text.clone(), undone), text),
            Replaced::Whole { new_text } => (text, new_text.clone().unwrap_or_default()),
        };
        let (source, afterwards) = (Source::new(&before), Source::new(&afterwards));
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
            let is_gone =
                matches!(edit.replaces, Replaced::Already(_)) && lines.first > afterwards.line_count();
            let shown = if is_gone { anchor.citation.lines } else { Some(lines) };
            (!source.survives_in(lines, &afterwards)).then_some((shown, exact.is_none()))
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

/// `text` as it was before the passage was replaced. Where nothing shows the place, the old text goes last.
fn undone(text: String, Passage { old, new }: &Passage) -> String {
    if !new.trim().is_empty() && text.matches(new.as_str()).count() == 1 {
        text.replace(new.as_str(), old)
    } else {
        format!("{text}\n{old}")
    }
}
