//! Takes fingerprints, and carries a page's older ones over when its code is cited again.

use std::time::{SystemTime, UNIX_EPOCH};

use crate::fingerprint::MOST_EARLIER_FORMS;
use crate::history::History;
use crate::tree::{Content, LARGEST_FILE};
use crate::{Anchor, Citation, Finding, Fingerprint, Lines, Print, Source, Tree};

/// How many versions of a file are read for the earlier forms of its lines.
const VERSIONS: usize = 30;
const MOST_PRINTS: usize = 4;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum CiteError {
    #[error("there is no such file or folder; paths start at the project's folder")]
    Missing,
    #[error(
        "it may hold secrets, is behind a link, or is git's or ctx's own, so it is never opened; cite other code"
    )]
    Forbidden,
    #[error("a folder has no lines; cite it without a range")]
    Folder,
    #[error("it is not readable text of at most {} MiB; cite it without a range", LARGEST_FILE >> 20)]
    Opaque,
    #[error("the file has {0} line(s); give a range within them")]
    PastEnd(u32),
    #[error("those lines hold no code; check the range")]
    Blank,
}

impl Tree {
    /// An anchor for what `citation` holds now. `time` is in Unix seconds.
    pub fn cite(&self, citation: &Citation, time: i64) -> Result<Anchor, CiteError> {
        self.cite_again(citation, &[], &[], time)
    }

    /// An anchor with no earlier forms, which needs no git.
    fn as_it_is(&self, citation: &Citation, time: i64) -> Result<Anchor, CiteError> {
        let path = &citation.path;
        let prints = match (self.content(path, citation.lines.is_some()), citation.lines) {
            (Content::Missing, _) => return Err(CiteError::Missing),
            (Content::Forbidden, _) => return Err(CiteError::Forbidden),
            (_, None) => Vec::new(),
            (Content::Folder, _) => return Err(CiteError::Folder),
            (Content::Opaque, _) => return Err(CiteError::Opaque),
            (Content::Text(text), Some(lines)) => {
                let fingerprint = take(&Source::new(&text), lines, time)?;
                vec![Print { path: path.clone(), fingerprint }]
            }
        };
        Ok(Anchor { citation: citation.clone(), prints })
    }

    /// Like [`Tree::cite`], in place of the anchors `old`, whose findings are `findings`.
    ///
    /// Their fingerprints of the same code are kept, so that a branch which has that form is not disturbed.
    pub fn cite_again(
        &self,
        citation: &Citation,
        old: &[&Anchor],
        findings: &[Finding],
        time: i64,
    ) -> Result<Anchor, CiteError> {
        let known = || old.iter().zip(findings);
        // A citation that is repeated as it stood means the same code, even if other lines have its numbers now.
        let repeated = known().find(|(anchor, _)| anchor.citation == *citation).and_then(|(_, finding)| {
            finding.at.as_ref().filter(|at| finding.verdict.holds() || !at.overlaps(citation))
        });
        let citation = repeated.unwrap_or(citation);
        let mut new = self.as_it_is(citation, time)?;
        let Some(mut print) = new.prints.pop() else { return Ok(new) };
        for (anchor, finding) in known() {
            let is_same_code = match &finding.at {
                Some(at) => at.overlaps(citation),
                None => anchor.citation.path == citation.path || old.len() == 1,
            };
            // One for a part of the lines would hide later edits to the rest.
            let is_whole = |old: &&Print| {
                old.fingerprint.has_same_code(&print.fingerprint)
                    || self
                        .source(&citation.path)
                        .is_none_or(|it| old.fingerprint.exact(&it, anchor.near()).is_none())
            };
            new.prints.extend(anchor.prints.iter().filter(|_| is_same_code).filter(is_whole).cloned());
        }
        let is_as_good = |old: &Print| {
            old.path == print.path
                && old.fingerprint.has_same_code(&print.fingerprint)
                && self.source(&old.path).and_then(|it| old.fingerprint.exact(&it, new.near()))
                    == citation.lines
        };
        if new.prints.iter().any(is_as_good) {
            return Ok(new);
        }
        // Of many, the main branch has the oldest or, once they have landed, one of the newest.
        while new.prints.len() >= MOST_PRINTS {
            new.prints.remove(1);
        }
        print.fingerprint.earlier = self.earlier_forms(&print.fingerprint, &print.path, new.near());
        new.prints.push(print);
        Ok(new)
    }

    /// The fingerprint of what a hand-typed range held here at `time`, as far as can be told.
    pub fn infer(&self, citation: &Citation, time: SystemTime) -> Option<Print> {
        let (path, lines) = (&citation.path, citation.lines?);
        let seconds = time.duration_since(UNIX_EPOCH).ok()?.as_secs() as i64;
        let source = if self.is_forbidden(path) {
            return None;
        } else if self.modified(path).is_some_and(|modified| modified <= time) {
            self.source(path)?
        } else {
            let before = format!("--min-age={seconds}");
            self.source_of(&History::new(self).latest(path, 1, Some(&before)).first()?.new)?
        };
        Some(Print { path: path.clone(), fingerprint: take(&source, lines, seconds).ok()? })
    }

    fn earlier_forms(&self, print: &Fingerprint, path: &str, near: u32) -> Vec<u16> {
        let mut forms = Vec::new();
        for change in History::new(self).latest(path, VERSIONS, None) {
            let source = self.source_of(&change.new).filter(|source| print.exact(source, near).is_none());
            let form = source.and_then(|source| Some(print.similar(&source, near)?.form(&source)));
            forms.extend(form.filter(|form| !forms.contains(form)));
        }
        forms.truncate(MOST_EARLIER_FORMS);
        forms
    }
}

fn take(source: &Source, lines: Lines, time: i64) -> Result<Fingerprint, CiteError> {
    if lines.last > source.line_count() {
        return Err(CiteError::PastEnd(source.line_count()));
    }
    Fingerprint::take(source, lines, time).ok_or(CiteError::Blank)
}
