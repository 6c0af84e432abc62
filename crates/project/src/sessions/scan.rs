//! Brings the memory up to date with every agent's store.

use std::fs;
use std::iter;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::Duration;

use ctx_agents::Agent;
use ctx_agents::sessions::{Error as ParseError, Outcome, Search};

use ctx_store::buffers::{Buffers, Fence, SessionId};
use ctx_store::files::Lock;
use ctx_store::index::Stamp;
use ctx_store::parsed::{Parsed, SourceState};
use jiff::Timestamp;
use serde::Serialize;

use super::intake::{Intake, Origin};
use super::pause::Pauses;
use super::survey::{Stamps, Survey, in_words, name};
use super::workers::{self, Job, Piece};
use crate::{Project, Result};

/// Long enough for another process's first scan of many gigabytes.
const PATIENCE: Duration = Duration::from_secs(120);
/// Other writers get their turn after this many pieces.
const PIECES_AT_ONCE: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reread {
    Changed,
    Everything,
}

#[derive(Debug, Default, Serialize)]
pub struct Scan {
    /// While the project is paused nothing is read, and the counts are those of the last scan.
    pub is_paused: bool,
    /// One for each agent that has a parser.
    pub agents: Vec<AgentScan>,
    /// Sessions that this scan erased for their age.
    pub expired: usize,
}

#[derive(Debug, Clone, Serialize)]
pub struct AgentScan {
    pub agent: Agent,
    /// This project's sessions in the memory, including those that the agent has deleted.
    pub sessions: usize,
    /// How many of them this scan added or changed.
    pub updated: usize,
    /// Torn lines and records of an unknown kind, in all that the agent has now.
    pub not_understood: usize,
    pub damaged: Vec<Damage>,
}

/// A source that could not be read to its end, or with no path, a store that could not be listed.
#[derive(Debug, Clone, Serialize)]
pub struct Damage {
    pub path: Option<PathBuf>,
    pub problem: String,
}

impl Project {
    /// Reads what is new in every agent's store. With nothing new it costs one look at each file's stamp.
    pub fn scan_sessions(&self, reread: Reread) -> Result<Scan> {
        if self.layout.is_paused() {
            return Ok(Scan {
                is_paused: true,
                agents: self.scan_report(self.survey_agents(&self.session_search())?)?,
                expired: 0,
            });
        }
        let mut pauses = self.pauses()?;
        if pauses.is_open() {
            // Someone deleted the file instead of resuming.
            self.resume()?;
            pauses = self.pauses()?;
        }
        let search = self.session_search();
        let mut report = self.report_if_current(&search)?.filter(|_| reread == Reread::Changed);
        if report.is_none() {
            let lock = self.lock_sessions()?;
            // While this waited, another process may have done the work, or begun a pause.
            if !self.layout.is_paused() && pauses == self.pauses()? {
                let surveys = self.take_in(&lock, &search, reread, &pauses)?;
                self.shelve_recaps()?;
                report = Some(self.scan_report(surveys)?);
            }
        }
        let expired = self.expire_sessions()?;
        let agents = match report {
            Some(agents) if expired == 0 => agents,
            Some(mut agents) => {
                for scan in &mut agents {
                    scan.sessions = self.memory()?.read_parsed(|store| store.count(scan.agent))?;
                }
                agents
            }
            None => self.scan_report(self.survey_agents(&search)?)?,
        };
        Ok(Scan { is_paused: false, agents, expired })
    }

    /// `None` if some source has changed since it was read. A process that stays compares the sources with the
    /// memory only when either has changed.
    fn report_if_current(&self, search: &Search) -> Result<Option<Vec<AgentScan>>> {
        let (stamps, memory, surveys) = (Stamps::new(search), self.memory()?, Survey::of_all(search));
        let found = Stamp::of(Vec::from_iter(surveys.iter().map(Survey::stamp)));
        let basis = || Ok(Stamp::of((found, &stamps.folders, memory.sessions_stamp()?)));
        let is_current =
            |survey: &Survey| survey.sources.iter().all(|it| stamps.is_current(it, survey.state(it)));
        let compare = || {
            let surveys = self.with_states(surveys)?;
            surveys.iter().all(is_current).then(|| self.scan_report(surveys)).transpose()
        };
        Ok(Arc::unwrap_or_clone(self.remembered(|warm| &warm.scan, basis, compare)?))
    }

    /// Held while sessions are stored or removed, and while a pause begins or ends.
    pub(super) fn lock_sessions(&self) -> Result<Lock> {
        Ok(self.memory()?.lock("sessions", PATIENCE)?)
    }

    /// Reads what has changed, whether or not the project is paused.
    pub(super) fn catch_up(&self, lock: &Lock, pauses: &Pauses) -> Result<()> {
        self.take_in(lock, &self.session_search(), Reread::Changed, pauses).map(drop)
    }

    fn survey_agents(&self, search: &Search) -> Result<Vec<Survey>> {
        self.with_states(Survey::of_all(search))
    }

    fn with_states(&self, mut surveys: Vec<Survey>) -> Result<Vec<Survey>> {
        for survey in &mut surveys {
            survey.states = self.memory()?.read_parsed(|store| store.sources(survey.agent))?;
        }
        Ok(surveys)
    }

    fn take_in(&self, _: &Lock, search: &Search, reread: Reread, pauses: &Pauses) -> Result<Vec<Survey>> {
        let (memory, stamps) = (self.memory()?, Stamps::new(search));
        let mut surveys = self.survey_agents(search)?;
        let (mut jobs, mut intakes) = (Vec::new(), Vec::new());
        for survey @ &Survey { agent, parser, .. } in &surveys {
            for source in &survey.sources {
                let state = survey.state(source);
                if reread == Reread::Changed && stamps.is_current(source, state) {
                    continue;
                }
                let can_read_on =
                    reread == Reread::Changed && state.is_some_and(|state| Stamps::is_ours(&state.stamp));
                let bookmark = if can_read_on {
                    memory.read_parsed(|store| store.bookmark(agent, &name(source)))?
                } else {
                    None
                };
                intakes.push(Intake::new(origin(agent, &source.path, state), pauses));
                jobs.push(Job { agent, parser, source: source.clone(), bookmark });
            }
        }

        let mut writer = Writer { jobs: &jobs, intakes, stamps, surveys: &mut surveys };
        workers::parse_all(&jobs, &search.project, |pieces| self.write_all(&mut writer, &pieces))?;
        if writer.intakes.iter().any(|intake| intake.has_erased) {
            memory.erase_free_space()?;
        }
        for (job, intake) in jobs.iter().zip(&writer.intakes).filter(|_| pauses.is_open()) {
            let fence = Fence::At(fs::metadata(&job.source.path).map_or(0, |file| file.len()));
            intake
                .paused
                .iter()
                .try_for_each(|id| Buffers::new(&self.layout).set_fence(&SessionId::new(id), fence))?;
        }
        Ok(surveys)
    }

    /// Waits for the workers outside any transaction, so that a slow file holds up no other writer.
    fn write_all(&self, writer: &mut Writer, pieces: &Receiver<Piece>) -> Result<()> {
        while let Ok(first) = pieces.recv() {
            let soon = iter::from_fn(|| pieces.recv_timeout(Duration::from_millis(5)).ok());
            let mut ready = iter::once(first).chain(soon).take(PIECES_AT_ONCE);
            self.memory()?.change_parsed(|store| ready.try_for_each(|piece| writer.write(store, piece)))?;
        }
        Ok(())
    }

    fn scan_report(&self, surveys: Vec<Survey>) -> Result<Vec<AgentScan>> {
        let report = |survey: Survey| {
            let states = survey.sources.iter().filter_map(|source| Some((source, survey.state(source)?)));
            let mut damaged =
                Vec::from_iter(survey.problem.clone().map(|problem| Damage { path: None, problem }));
            let mut not_understood = 0;
            for (source, state) in states {
                not_understood += state.not_understood;
                damaged.extend(
                    state.damage.clone().map(|problem| Damage { path: Some(source.path.clone()), problem }),
                );
            }
            let sessions = self.memory()?.read_parsed(|store| store.count(survey.agent))?;
            Ok(AgentScan { agent: survey.agent, sessions, updated: survey.updated, not_understood, damaged })
        };
        surveys.into_iter().map(report).collect()
    }
}

struct Writer<'a> {
    jobs: &'a [Job],
    /// One for each job.
    intakes: Vec<Intake<'a>>,
    stamps: Stamps,
    surveys: &'a mut [Survey],
}

impl Writer<'_> {
    fn write(&mut self, store: &Parsed, Piece { job, events, outcome }: Piece) -> ctx_store::Result<()> {
        let (Job { agent, source, .. }, intake) = (&self.jobs[job], &mut self.intakes[job]);
        events.into_iter().try_for_each(|event| intake.take(store, event))?;
        let Some(Outcome { not_understood, damage, bookmark }) = outcome else { return Ok(()) };
        intake.finish(store, damage.is_none() && not_understood == 0)?;

        // What was busy or forbidden can become readable with no change to its stamp.
        let stamp = if damage.as_ref().is_some_and(ParseError::may_pass) {
            String::new()
        } else {
            self.stamps.of(source, bookmark.is_some())
        };
        let state = SourceState { stamp, not_understood, damage: damage.as_ref().map(in_words) };
        store.put_source(
            *agent,
            &name(source),
            &state,
            bookmark.as_ref().filter(|_| !intake.is_last_turn_withheld),
        )?;
        if let Some(survey) = self.surveys.iter_mut().find(|survey| survey.agent == *agent) {
            survey.updated += intake.changed.len();
            survey.states.insert(name(source), state);
        }
        Ok(())
    }
}

fn origin(agent: Agent, path: &Path, state: Option<&SourceState>) -> Origin {
    let file = fs::metadata(path).ok();
    let time = |of: fn(&fs::Metadata) -> std::io::Result<_>| {
        Timestamp::try_from(file.as_ref().and_then(|file| of(file).ok())?).ok()
    };
    let is_unread = state.is_none_or(|state| state.damage.is_some());
    Origin {
        agent,
        modified: time(fs::Metadata::modified).unwrap_or_else(Timestamp::now),
        unread_since: is_unread.then(|| time(fs::Metadata::created).unwrap_or(Timestamp::MIN)),
    }
}
