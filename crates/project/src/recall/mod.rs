//! Memory that arrives by itself: the brief, pointers on a prompt, warnings before an edit, and handoffs.
//!
//! The agent waits for all of this, so the brief is put together from parts that were made earlier, and
//! whatever takes long runs afterwards in a process of its own.

mod answer;
mod brief;
mod cards;
mod fit;
mod freshness;
mod handoff;
mod open_work;
mod pointers;
mod recap;
mod refresh;
mod reminder;
mod words;

use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

pub use answer::Answer;
pub use brief::{BRIEF_BYTES, Brief, Reader};
use ctx_store::Memory;
use ctx_store::buffers::SessionId;
use ctx_store::recall::RecallFiles;
pub use ctx_store::recall::{Given, Kind};
pub use handoff::Handoff;
pub use refresh::Refresh;

use crate::{Project, Result};

/// When a caller stops waiting for a part that has to be made.
#[derive(Clone, Copy)]
struct Deadline(Option<Instant>);

impl Deadline {
    fn after(patience: Option<Duration>) -> Deadline {
        Deadline(patience.map(|patience| Instant::now() + patience))
    }
}

impl Project {
    /// The texts that ctx gave the session with this id, oldest first.
    pub fn given(&self, session: &str) -> Result<Vec<Given>> {
        let mut given = self.readable_memory()?.recall_files().given(&SessionId::new(session))?;
        given.retain(|given| given.bytes > 0 && !given.is_held);
        Ok(given)
    }

    fn recall_files(&self) -> Result<RecallFiles> {
        // Setting them up takes a write, which an agent's sandbox refuses.
        RecallFiles::open(&self.layout, &self.environment.user).or_else(|refusal| {
            let borrowed = self.readable_memory().ok().filter(|memory| memory.is_borrowed());
            borrowed.map(Memory::recall_files).ok_or(refusal.into())
        })
    }

    /// What `work` gives, or `None` if it is late. It then goes on for as long as the process lives.
    fn before<T: Send + 'static>(
        &self,
        Deadline(deadline): Deadline,
        work: impl FnOnce(&Project) -> Result<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let Some(deadline) = deadline else { return work(self).map(Some) };
        let ((layout, environment), (sender, receiver)) =
            ((self.layout.clone(), self.environment.clone()), mpsc::channel());
        thread::spawn(move || sender.send(work(&Project::new(layout, environment))));
        receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok().transpose()
    }
}
