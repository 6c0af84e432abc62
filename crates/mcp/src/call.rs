//! What a tool or resource has to work with.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use ctx_agents::Agent;
use ctx_pages::PagePath;
use ctx_project::distill::Caller;
use ctx_project::drift::Drift;
use ctx_project::ingest::Harness;
use ctx_project::read::Shown;
use ctx_project::recall::Reader;
use ctx_project::{Environment, Project, Warm};
use ctx_store::{HookLog, Layout, Viewer};

use crate::quote::{self, QUOTED_BYTES};
use crate::unread::Unread;

/// After the remote has failed to answer, reads go this long without asking it.
const OFFLINE_PAUSE: Duration = Duration::from_secs(30);

pub struct Call {
    pub project: Project,
    /// Where the agent works, which may be a linked worktree.
    pub folder: PathBuf,
    pub viewer: Viewer,
    /// The name that the client gave itself.
    pub client: String,
    pub recollection: Arc<Recollection>,
}

/// What the server keeps from one call to the next.
#[derive(Default)]
pub struct Recollection {
    seen: Mutex<HashMap<(PathBuf, PagePath), String>>,
    unread: Mutex<HashMap<(PathBuf, PagePath), Unread>>,
    offline_since: Mutex<Option<Instant>>,
    warm: Mutex<HashMap<PathBuf, Arc<Warm>>>,
}

impl Recollection {
    pub fn project(&self, layout: Layout, environment: Environment) -> Project {
        let warm = lock(&self.warm).entry(layout.root().to_owned()).or_default().clone();
        Project::new(layout, environment).warmed(warm)
    }
}

impl Call {
    pub fn distiller(&self) -> Caller<'_> {
        Caller { viewer: &self.viewer, agent: Harness::of_client(&self.client).agent() }
    }

    /// What a reply may spend on quoted text. OpenClaw cuts one at as few as 16,000 characters, and Copilot
    /// CLI and pi at 20 KB. What they cut from a page would count as read.
    pub fn room(&self) -> usize {
        match Harness::of_client(&self.client).agent() {
            Some(Agent::Copilot | Agent::OpenClaw | Agent::Pi) => 12_000,
            _ => QUOTED_BYTES,
        }
    }

    /// [`quote::data`] within this client's room.
    pub fn data(&self, what: &str, lines: &[String], more: &str) -> String {
        quote::data(what, lines, more, self.room())
    }

    /// The page as the agent last read or wrote it.
    pub fn seen(&self, path: &PagePath) -> Option<String> {
        lock(&self.recollection.seen).get(&self.key(path)).cloned()
    }

    pub fn mark_seen(&self, path: &PagePath, text: &str) {
        lock(&self.recollection.seen).insert(self.key(path), text.to_owned());
    }

    pub fn unread<T>(&self, path: &PagePath, work: impl FnOnce(&mut Unread) -> T) -> T {
        work(lock(&self.recollection.unread).entry(self.key(path)).or_default())
    }

    pub fn drift(&self, page: &Shown) -> Option<Drift> {
        let offline_since = &self.recollection.offline_since;
        if lock(offline_since).is_some_and(|since| since.elapsed() < OFFLINE_PAUSE) {
            return None;
        }
        let started = Instant::now();
        let drift = self.project.drift(page);
        // A refusal that comes at once costs nothing to repeat. Only a wait is worth avoiding.
        *lock(offline_since) =
            (drift.is_err() && started.elapsed() > Duration::from_millis(200)).then(Instant::now);
        drift.ok().flatten()
    }

    fn key(&self, path: &PagePath) -> (PathBuf, PagePath) {
        (self.project.layout().root().to_owned(), path.clone())
    }
}

/// The text of the brief, recorded as given if the client has named its session.
pub fn give_brief(project: &Project, folder: &Path, reader: Reader, viewer: &Viewer) -> Option<String> {
    let brief = project.brief(folder, reader).ok().filter(|brief| !brief.text.is_empty())?;
    if let Viewer::Session(id) = viewer {
        // The agent is better off with a brief that is not on record than with none.
        let _ = project.note_briefed(id, &brief);
    }
    Some(brief.text)
}

/// Whether the client is an agent that gets its brief from a hook.
pub fn has_recall_hook(layout: &Layout, client: &str) -> bool {
    Harness::of_client(client).agent().is_some_and(|agent| HookLog::new(layout, agent).recalls())
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
