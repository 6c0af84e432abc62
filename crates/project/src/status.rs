//! What is waiting to be pushed, worked out without the network.

use std::time::Duration;

use ctx_pages::merge::first_marker_line;
use ctx_pages::{Page, PagePath, Sha};
use ctx_store::{PageFiles, SyncState};
use ctx_sync::{Change, Hold, Survey};
use serde::Serialize;

use crate::account::RemoteSettings;
use crate::{Project, Result};

/// How a page here stands to the remote's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Synced,
    New,
    Modified,
    Private,
    Conflict,
    /// It cannot be pushed as it is.
    Held,
    Removed,
    Renamed,
    Missing,
}

impl Standing {
    pub(crate) fn of(change: &Change) -> Standing {
        match change.hold {
            Some(Hold::Private) => Standing::Private,
            Some(Hold::Markers { .. }) => Standing::Conflict,
            Some(_) => Standing::Held,
            None if change.is_conflicted => Standing::Conflict,
            None if change.refusal.is_some() => Standing::Held,
            None if change.is_new => Standing::New,
            None => Standing::Modified,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Standing::Synced => "synced",
            Standing::New => "new",
            Standing::Modified => "modified",
            Standing::Private => "private",
            Standing::Conflict => "conflict",
            Standing::Held => "held",
            Standing::Removed => "removed",
            Standing::Renamed => "renamed",
            Standing::Missing => "missing",
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Entry {
    pub path: PagePath,
    pub status: Standing,
    /// What is wrong, or what happens next.
    pub detail: Option<String>,
}

/// Something about a file that a person should mend.
#[derive(Debug, Serialize)]
pub struct Problem {
    pub file: String,
    pub problem: String,
}

impl Problem {
    pub(crate) fn strays(files: &PageFiles) -> Vec<Problem> {
        let problem = |stray: &ctx_store::Stray| Problem {
            file: stray.file.clone(),
            problem: format!("not read as a page: {}", stray.reason),
        };
        files.strays().iter().map(problem).collect()
    }
}

#[derive(Debug, Serialize)]
pub struct Status {
    pub root: String,
    #[serde(flatten)]
    pub remote: RemoteSettings,
    /// The remote is another than the one that `changes` are measured against.
    pub is_swapped: bool,
    /// `ctx.toml` names a remote that this person has not answered for.
    pub is_offered_remote: bool,
    pub is_paused: bool,
    pub last_pull_sha: Option<Sha>,
    pub pages: usize,
    /// Every page that is not synced.
    pub changes: Vec<Entry>,
    pub problems: Vec<Problem>,
}

impl Project {
    pub fn status(&self) -> Result<Status> {
        let (files, survey) = self.survey()?;
        let mut problems = Problem::strays(&files);
        let mut changes = Vec::new();
        for (path, change) in &survey.changed {
            let detail = match (&change.hold, &change.refusal) {
                (Some(Hold::Private), _) => {
                    first_marker_line(&change.text).map(|line| format!("line {line} is a conflict marker"))
                }
                (Some(hold), _) => Some(hold.to_string()),
                _ if change.is_conflicted => {
                    Some("a teammate changed the same lines; run `ctx pull`".to_owned())
                }
                (_, refusal) => refusal.as_ref().map(|error| format!("the remote refused it: {error}")),
            };
            changes.push(Entry { path: path.clone(), status: Standing::of(change), detail });
            let found = Page::parse(&change.text).problems(path);
            problems.extend(found.into_iter().map(|problem| Problem { file: path.to_string(), problem }));
        }
        changes.extend(survey.removed.into_iter().map(|(path, target)| match target {
            Some(target) => Entry { path, status: Standing::Renamed, detail: Some(format!("now {target}")) },
            None => Entry { path, status: Standing::Removed, detail: None },
        }));
        changes.extend(survey.missing.into_iter().map(|path| {
            let detail = format!("`ctx pull` brings it back; `ctx rm {}` removes it for the team", path.slug);
            Entry { path, status: Standing::Missing, detail: Some(detail) }
        }));
        Ok(Status {
            is_swapped: survey
                .remote
                .is_some_and(|last| self.remote().is_ok_and(|remote| remote.id() != last)),
            is_offered_remote: self.is_offered_remote(),
            is_paused: self.layout.is_paused(),
            root: self.layout.root().display().to_string(),
            remote: self.remote_settings()?,
            last_pull_sha: survey.last_pull_sha,
            pages: files.paths().count(),
            changes,
            problems,
        })
    }

    /// Surveys the pages and, if it can without waiting, keeps a copy of the unpushed ones.
    pub(crate) fn survey(&self) -> Result<(PageFiles, Survey)> {
        if let Ok(mut engine) = self.engine_within(Duration::ZERO) {
            let survey = engine.survey()?;
            if engine.save().is_ok() {
                return Ok((engine.into_replica().into_files(), survey));
            }
        }
        let (mut files, state) = (PageFiles::open(&self.layout)?, SyncState::load(&self.layout)?);
        let unchanged = files.holding(&state.page_hashes);
        let survey = Survey::of(
            files.paths().cloned().collect(),
            unchanged,
            &state,
            |path| files.read(path),
            |_| None,
        );
        Ok((files, survey))
    }
}
