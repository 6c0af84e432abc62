//! What a process that stays, such as the MCP server, keeps of a project between calls. Each thing is checked
//! against the disk before it is used, so it saves time and changes no answer.

use std::collections::HashMap;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ctx_store::{FileStamp, PageFiles, SyncState, WatchedFolders};

use crate::dashboard::Unsynced;
use crate::memo::Memo;
use crate::sessions::{AgentScan, Session};
use crate::threads::ThreadPage;
use crate::{Project, Result};

#[derive(Default)]
pub struct Warm {
    /// `None` until the first use, and while a call has it.
    files: Mutex<Option<PageFiles>>,
    state: Memo<SyncState>,
    git_settings: Mutex<HashMap<String, String>>,
    pub(crate) transcripts: Arc<WatchedFolders>,
    pub(crate) scan: Memo<Option<Vec<AgentScan>>>,
    pub(crate) sessions: Memo<Vec<Session>>,
    pub(crate) unsynced: Memo<Unsynced>,
    pub(crate) thread_pages: Memo<Vec<ThreadPage>>,
}

/// The page files of this instant.
pub(crate) struct Files<'a> {
    files: Option<PageFiles>,
    /// Where they go back to.
    home: Option<&'a Warm>,
}

impl Project {
    pub(crate) fn page_files(&self) -> Result<Files<'_>> {
        let home = self.warm.as_deref();
        let files = match home.map(|warm| lock(&warm.files).take()) {
            None => PageFiles::open(&self.layout)?,
            Some(None) => PageFiles::watched(&self.layout)?,
            Some(Some(mut files)) => files.catch_up().map(|()| files)?,
        };
        Ok(Files { files: Some(files), home })
    }

    /// For reading only. Whoever changes it takes the sync lock and loads it afresh.
    pub(crate) fn sync_state(&self) -> Result<Arc<SyncState>> {
        let load = || Ok(SyncState::load(&self.layout)?);
        match self.warm.as_ref().and_then(|_| FileStamp::at(&SyncState::path(&self.layout))) {
            Some(file) if file.is_settled => self.remembered(|warm| &warm.state, || Ok(file.stamp), load),
            _ => load().map(Arc::new),
        }
    }

    /// One of git's settings, such as `user.name`. One that is set is asked for once.
    pub(crate) fn git_setting(&self, key: &str) -> Option<String> {
        let ask = || ctx_git::setting(self.layout.root(), key);
        let Some(warm) = &self.warm else { return ask() };
        let mut known = lock(&warm.git_settings);
        let value = known.get(key).cloned().or_else(ask)?;
        Some(known.entry(key.to_owned()).or_insert(value).clone())
    }
}

impl Deref for Files<'_> {
    type Target = PageFiles;

    fn deref(&self) -> &PageFiles {
        self.files.as_ref().expect("only dropping takes them")
    }
}

impl DerefMut for Files<'_> {
    fn deref_mut(&mut self) -> &mut PageFiles {
        self.files.as_mut().expect("only dropping takes them")
    }
}

impl Drop for Files<'_> {
    fn drop(&mut self) {
        if let Some(warm) = self.home {
            *lock(&warm.files) = self.files.take();
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
