//! Lists, shows and erases what agents reported.

use super::ReportedSession;
use crate::{Project, Result};

impl Project {
    /// The latest revision of every reported session, newest first.
    pub fn reported_sessions(&self) -> Result<Vec<ReportedSession>> {
        self.newest_reported(usize::MAX)
    }

    /// The first `most` of [`Project::reported_sessions`], without reading the others.
    pub fn newest_reported(&self, most: usize) -> Result<Vec<ReportedSession>> {
        Ok(self.memory()?.read_reports(|reports| reports.newest(most))?)
    }
}
