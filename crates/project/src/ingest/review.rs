//! Lists, shows and erases what agents reported.

use std::path::PathBuf;

use ctx_pages::PagePath;
use ctx_store::Fact;
use ctx_store::reported::Reports;
use serde::{Deserialize, Serialize};

use super::{ReportedSession, Revision, clean};
use crate::{Error, Project, Result, export};

#[derive(Debug)]
pub struct Erased {
    pub id: String,
    /// The pages that it was shared in and has been taken out of, and whether the remote has each.
    pub pages: Vec<(PagePath, bool)>,
    /// Folders with a full export that still holds it. One may be somebody's only backup, so it stays.
    pub exports: Vec<PathBuf>,
}

/// The session whose rows are deleted, and whose bytes may not be gone yet.
#[derive(Default, Serialize, Deserialize)]
struct Unerased(Option<String>);

impl Fact for Unerased {
    const NAME: &'static str = "unerased_report";
}

impl Project {
    /// The latest revision of every reported session, newest first.
    pub fn reported_sessions(&self) -> Result<Vec<ReportedSession>> {
        self.newest_reported(usize::MAX)
    }

    /// The first `most` of [`Project::reported_sessions`], without reading the others.
    pub fn newest_reported(&self, most: usize) -> Result<Vec<ReportedSession>> {
        Ok(self.readable_memory()?.read_reports(|reports| reports.newest(most))?)
    }

    /// Oldest first, and never empty. `name` is our id or the session's own.
    pub fn reported_revisions(&self, name: &str) -> Result<Vec<Revision>> {
        self.readable_memory()?.read_reports(|reports| Ok(reports.revisions(&find(reports, name)?.id)?))
    }

    /// The conversation that last came with a report.
    pub fn reported_transcript(&self, session: &ReportedSession) -> Result<Option<String>> {
        Ok(self.readable_memory()?.read_reports(|reports| reports.transcript(&session.id))?)
    }

    /// Removes a session with all its revisions from the memory, its journal and the pages of threads.
    pub fn erase_reported(&self, name: &str) -> Result<Erased> {
        let memory = self.memory()?;
        let finish = |id: String, pages| {
            memory.erase_free_space().map_err(Error::NotErased)?;
            memory.set_fact(&Unerased(None))?;
            Ok(Erased { exports: export::naming(self.layout.root(), &id), id, pages })
        };
        let revisions = match (self.reported_revisions(name), memory.fact()?) {
            (Err(Error::NoSuchReport(_)), Some(Unerased(Some(id)))) => {
                return finish(id, Vec::new());
            }
            (found, _) => found?,
        };
        let id = revisions[0].session.id.clone();
        let pages = self.withdraw_from_pages(&revisions)?;
        memory.recall_files().erase_quotes(&revisions[0].session.names())?;
        memory.change_reports(|reports| {
            reports.remove_with_thread(&id)?;
            memory.set_fact(&Unerased(Some(id.clone())))
        })?;
        finish(id, pages)
    }
}

fn find(reports: &Reports, name: &str) -> Result<ReportedSession> {
    let name = clean::id(name);
    let mut found = reports.named(&name)?;
    if found.iter().any(|session| session.id == name) {
        found.retain(|session| session.id == name);
    }
    if found.len() > 1 {
        let ids: Vec<_> =
            found.iter().map(|session| format!("{} ({})", session.id, session.harness)).collect();
        return Err(Error::AmbiguousReport(ids.join(", ")));
    }
    found.pop().ok_or(Error::NoSuchReport(name))
}
