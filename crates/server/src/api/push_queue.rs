//! Lets the pushes that wait for one repo share a transaction, and so one disk sync and its round trips.
//!
//! Nothing is held back to make a group: a group is whatever arrived while the last one was being stored.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ctx_sync::wire::{PushReply, RepoId};
use tokio::sync::oneshot;

use crate::db::Sql;
use crate::repo::{self, Push};
use crate::{Database, Error, Result};

/// A group ends at the push that takes it to this many files, so that no small push waits long for its own group.
const GROUP_FILES: usize = 256;

/// `None` if the repo does not exist.
type Outcome = Result<Option<PushReply>>;

struct Waiting {
    push: Arc<Push>,
    reply: oneshot::Sender<Outcome>,
}

/// A repo has an entry for as long as a task is storing its pushes.
#[derive(Clone, Default)]
pub struct PushQueue(Arc<Mutex<HashMap<RepoId, VecDeque<Waiting>>>>);

impl PushQueue {
    /// Returns once the push is on disk.
    pub async fn push(&self, database: &Database, id: &RepoId, push: Push) -> Result<PushReply> {
        let (push, (reply, outcome)) = (Arc::new(push), oneshot::channel());
        let start = || {
            tokio::spawn(self.clone().drain(database.clone(), id.clone()));
            VecDeque::new()
        };
        self.repos().entry(id.clone()).or_insert_with(start).push_back(Waiting { push: push.clone(), reply });
        if let Some(reply) = outcome.await.map_err(|_| Error::Interrupted)?? {
            return Ok(reply);
        }
        // Creating a repo concerns more than that repo.
        let id = id.clone();
        database.write(move |sql: Sql| repo::push(sql, &id, &push)).await
    }

    async fn drain(self, database: Database, id: RepoId) {
        while let Some(group) = self.next_group(&id) {
            let pushes: Vec<_> = group.iter().map(|waiting| waiting.push.clone()).collect();
            for (waiting, outcome) in group.into_iter().zip(store(&database, &id, pushes).await) {
                // A client that has left will send its push again.
                let _ = waiting.reply.send(outcome);
            }
        }
    }

    fn next_group(&self, id: &RepoId) -> Option<Vec<Waiting>> {
        let mut repos = self.repos();
        let queue = repos.get_mut(id)?;
        let (mut group, mut files) = (Vec::new(), 0);
        while files < GROUP_FILES
            && let Some(waiting) = queue.pop_front()
        {
            if !waiting.reply.is_closed() {
                files += waiting.push.file_count();
                group.push(waiting);
            }
        }
        if group.is_empty() {
            repos.remove(id);
            return None;
        }
        Some(group)
    }

    fn repos(&self) -> MutexGuard<'_, HashMap<RepoId, VecDeque<Waiting>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn store(database: &Database, id: &RepoId, pushes: Vec<Arc<Push>>) -> Vec<Outcome> {
    match transact(database, id, pushes.clone()).await {
        Ok(outcomes) => outcomes,
        Err(Error::Unavailable(cause)) => {
            pushes.iter().map(|_| Err(Error::Unavailable(cause.clone()))).collect()
        }
        Err(fault) if pushes.len() == 1 => vec![Err(fault)],
        // One push may be the cause, and must not fail the others.
        Err(_) => {
            let mut outcomes = Vec::new();
            for push in pushes {
                outcomes.extend(
                    transact(database, id, vec![push]).await.unwrap_or_else(|fault| vec![Err(fault)]),
                );
            }
            outcomes
        }
    }
}

async fn transact(database: &Database, id: &RepoId, pushes: Vec<Arc<Push>>) -> Result<Vec<Outcome>> {
    let (repo, count) = (id.clone(), pushes.len());
    let work =
        move |sql: Sql| repo::push_each(sql, &repo, &pushes.iter().map(Arc::as_ref).collect::<Vec<_>>());
    let Some(replies) = database.write_within(id.as_str(), work).await? else {
        return Ok((0..count).map(|_| Ok(None)).collect());
    };
    metrics::counter!("ctx_push_transactions_total").increment(1);
    Ok(replies.into_iter().map(|reply| reply.map(Some)).collect())
}
