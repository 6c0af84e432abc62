//! What recent sessions did: as the last scan found them, and as hooks have seen them since.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};

use ctx_agents::Agent;
use ctx_pages::text::clip;
use ctx_store::buffers::{Buffers, SessionId};
use ctx_store::recall::{Shelf, Visit};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::sessions::{ParsedSession, StoredTurn, relative};
use crate::{Project, Result};

/// One more than a brief shows, since one may be the reader's own.
const SESSIONS_A_BRANCH: usize = 4;
const SESSIONS_SHELVED: usize = 16;
const SESSIONS_CONSIDERED: usize = 500;
const TURNS: usize = 3;
/// How many turns from the end are searched for changed files.
const TURNS_WITH_FILES: usize = 8;
const FILES: usize = 12;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Recap {
    pub id: String,
    pub agent: String,
    pub branch: Option<String>,
    pub started: Timestamp,
    pub last_active: Timestamp,
    pub about: String,
    /// The last ones, oldest first.
    pub turns: Vec<Exchange>,
    pub files_changed: Vec<String>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Exchange {
    pub user: String,
    pub assistant: String,
}

impl Exchange {
    pub fn new(user: &str, assistant: &str) -> Exchange {
        Exchange { user: clip(user, 300).into_owned(), assistant: clip(assistant, 1200).into_owned() }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Recaps {
    pub sessions: Vec<Recap>,
    /// The branches whose latest sessions found no room.
    pub other_branches: BTreeSet<String>,
    /// Whose sessions these are.
    pub agents: BTreeSet<Agent>,
    /// How many sessions they were chosen from.
    pub considered: usize,
}

/// Whether a session on `branch` concerns a reader who is on `here`. Some agents do not record theirs.
pub fn is_on(branch: Option<&str>, here: Option<&str>) -> bool {
    branch.zip(here).is_none_or(|(branch, here)| branch == here)
}

impl Project {
    /// Puts the latest sessions on the shelf, where anything has been recalled before.
    pub(crate) fn shelve_recaps(&self) -> Result<()> {
        let memory = self.memory()?;
        let files = memory.recall_files();
        if !memory.is_borrowed() && files.exist() && files.shelved::<Recaps>(Shelf::Sessions).is_none() {
            self.make_recaps()?;
        }
        Ok(())
    }

    pub(super) fn make_recaps(&self) -> Result<Recaps> {
        self.recall_files()?.shelve(Shelf::Sessions, || Ok((self.recaps(None)?, Vec::new())))
    }

    /// The latest sessions of each branch, or of only one.
    pub(super) fn recaps(&self, only: Option<&str>) -> Result<Recaps> {
        let recent = self
            .readable_memory()?
            .read_parsed(|store| store.active_since(Timestamp::MIN, SESSIONS_CONSIDERED))?;
        let (mut recaps, mut counts) =
            (Recaps { considered: recent.len(), ..Recaps::default() }, HashMap::new());
        for session in recent.iter().filter(|session| only.is_none() || session.branch.as_deref() == only) {
            let count: &mut usize = counts.entry(&session.branch).or_default();
            *count += 1;
            match *count <= SESSIONS_A_BRANCH {
                true if recaps.sessions.len() < SESSIONS_SHELVED => {
                    recaps.agents.insert(session.agent);
                    recaps.sessions.push(self.recap(session)?)
                }
                true => recaps.other_branches.extend(session.branch.clone()),
                false => {}
            }
        }
        Ok(recaps)
    }

    fn recap(&self, session: &ParsedSession) -> Result<Recap> {
        let turns = self.last_turns(session, TURNS_WITH_FILES)?;
        let last = turns[turns.len().saturating_sub(TURNS)..].iter();
        Ok(Recap {
            id: session.id.clone(),
            agent: session.agent.to_string(),
            // Claude Code says so when no branch is checked out.
            branch: session.branch.clone().filter(|branch| branch != "HEAD"),
            started: session.started,
            last_active: session.last_active,
            about: clip(&session.title, 300).into_owned(),
            turns: last.map(|stored| Exchange::new(&stored.turn.prompt, stored.turn.reply())).collect(),
            files_changed: files_changed(session, &turns, FILES),
        })
    }

    /// `scanned`, brought up to date with the first `most` of `visits`, the latest first.
    pub(super) fn with_visits(
        &self,
        mut scanned: Vec<Recap>,
        visits: &[Visit],
        here: Option<&str>,
        most: usize,
    ) -> Vec<Recap> {
        let (buffers, mut read) = (Buffers::new(&self.layout), 0);
        for visit in visits {
            let at = scanned.iter().position(|recap| SessionId::new(&recap.id) == visit.session);
            let mut known = at.map(|at| scanned.swap_remove(at));
            if let Some(known) = &mut known {
                known.branch = known.branch.take().or(visit.branch.clone());
            }
            let is_wanted = read < most && (read == 0 || is_on(visit.branch.as_deref(), here));
            let is_news = known.as_ref().is_none_or(|known| known.last_active < visit.at);
            let turns = if is_wanted && is_news {
                buffers.ends(&visit.session, TURNS).unwrap_or_default()
            } else {
                Vec::new()
            };
            let Some(first) = turns.first() else {
                scanned.extend(known);
                continue;
            };
            read += 1;
            let last = turns[turns.len().saturating_sub(TURNS)..].iter();
            let mut recap = known.unwrap_or_else(|| Recap {
                id: visit.session.to_string(),
                agent: visit.agent.to_string(),
                branch: None,
                started: first.ts,
                last_active: visit.at,
                about: clip(&first.user, 300).into_owned(),
                turns: Vec::new(),
                files_changed: Vec::new(),
            });
            (recap.last_active, recap.branch) = (visit.at, visit.branch.clone());
            recap.turns = last.map(|record| Exchange::new(&record.user, &record.assistant)).collect();
            scanned.push(recap);
        }
        scanned.sort_by_key(|recap| Reverse(recap.last_active));
        scanned
    }
}

/// Each once, the last changed first.
pub fn files_changed(session: &ParsedSession, turns: &[StoredTurn], most: usize) -> Vec<String> {
    let mut seen = BTreeSet::new();
    let written = turns.iter().rev().flat_map(|stored| &stored.turn.files_written);
    written
        .filter(|path| seen.insert(*path))
        .take(most)
        .map(|path| clip(relative(&session.cwd, path), 200).into_owned())
        .collect()
}
