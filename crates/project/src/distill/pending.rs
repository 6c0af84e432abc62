//! The turns that have yet to be distilled, and which session among them is the caller's.
//!
//! They come from a session's buffer. A parsed session stands in where hooks missed turns or never ran.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime};

use ctx_agents::Agent;
use ctx_pages::text::clip;
use ctx_store::Viewer;
use ctx_store::buffers::{Buffers, Record, SessionId, Truncation};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::sessions::{ParsedSession, Reread, StoredTurn};
use crate::{Error, Project, Result};

/// Sessions last written this close together count as active at once.
const OVERLAP: Duration = Duration::from_secs(15 * 60);
// What a buffer would hold.
const MOST_TURNS: usize = 500;
const LONGEST_TEXT: usize = 4 * 1024;

/// The conversation that is calling.
#[derive(Debug, Clone, Copy)]
pub struct Caller<'a> {
    pub viewer: &'a Viewer,
    pub agent: Option<Agent>,
}

/// A session's pending turns.
#[derive(Debug)]
pub struct Session {
    pub id: SessionId,
    pub modified: SystemTime,
    pub records: Vec<Record>,
    /// When the first pending turn began, if a parser saw it.
    pub(crate) began: Option<Timestamp>,
    /// What the pending turns wrote, if a parser saw them.
    pub(crate) files_written: Option<BTreeSet<String>>,
    pub(super) reach: Reach,
    parsed: Option<Box<ParsedSession>>,
    /// Whether its latest parsed turn calls one of our tools.
    uses_ctx: bool,
}

/// The last turn of a session at some moment. Hooks and parsers number turns each in their own way.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Reach {
    through_turn: u64,
    through_parsed: usize,
}

/// The raw material for a source page.
#[derive(Debug)]
pub enum Material {
    One(Session),
    /// The caller must say which is its own.
    Several(Vec<Session>),
}

impl Session {
    pub fn turns(&self) -> impl DoubleEndedIterator<Item = &Record> {
        self.records.iter().filter(|record| record.is_turn())
    }

    fn new(id: SessionId, modified: SystemTime, records: Vec<Record>) -> Session {
        let through_turn = records.iter().map(|record| record.turn).max().unwrap_or(0);
        Session {
            id,
            modified,
            records,
            began: None,
            files_written: None,
            reach: Reach { through_turn, through_parsed: 0 },
            parsed: None,
            uses_ctx: false,
        }
    }

    fn agent(&self) -> Option<Agent> {
        self.parsed.as_ref().map(|parsed| parsed.agent).or_else(|| self.turns().find_map(|turn| turn.agent))
    }

    fn has_turns(&self) -> bool {
        self.turns().next().is_some()
    }

    fn is_within(&self, window: Duration) -> bool {
        self.modified.elapsed().unwrap_or_default() <= window
    }

    /// Whether this began after `other` fell silent, in the same agent, and is calling ctx now.
    fn has_replaced(&self, other: &Session) -> bool {
        let follows = |(this, other): (&ParsedSession, &ParsedSession)| {
            this.agent == other.agent && this.started > other.last_active
        };
        self.uses_ctx && self.parsed.as_deref().zip(other.parsed.as_deref()).is_some_and(follows)
    }
}

impl Project {
    /// The named session's pending turns, else the caller's, if it was active within `window`.
    pub(super) fn material(
        &self,
        named: Option<&str>,
        caller: Caller,
        window: Duration,
    ) -> Result<Option<Material>> {
        self.scan_sessions(Reread::Changed)?;
        if let Some(id) = named {
            let own = self
                .pending_sessions(Duration::MAX, |other| *other == SessionId::new(id))?
                .into_iter()
                .find(Session::has_turns);
            return own.map(Material::One).map(Some).ok_or_else(|| Error::NoSuchBuffer(id.to_owned()));
        }
        let buffers = Buffers::new(&self.layout);
        let id = match caller.viewer {
            Viewer::Session(id) if !buffers.is_superseded(&SessionId::new(id)) => SessionId::new(id),
            _ => return self.latest_material(caller.agent, window),
        };
        let mut sessions = self.pending_sessions(window, |_| true)?;
        let own = sessions.extract_if(.., |session| session.id == id).next();
        let is_mid_turn = buffers.is_mid_turn(&id);
        match &own {
            // After `/clear` the server keeps the old id, and with no hooks nothing says so.
            Some(own) if !is_mid_turn && own.reach.through_turn == 0 && !own.uses_ctx => {
                sessions.retain(|other| other.has_replaced(own))
            }
            // Under `claude --continue` the server is given an id that no hook or transcript ever has.
            // The caller is then one of the sessions that are in the middle of a turn.
            None if !is_mid_turn => sessions.retain(|other| {
                let is_calling = other.uses_ctx && other.is_within(OVERLAP) && other.agent() == caller.agent;
                is_calling || buffers.is_mid_turn(&other.id)
            }),
            _ => sessions.clear(),
        }
        Ok(choose(if sessions.is_empty() { Vec::from_iter(own) } else { sessions }, &buffers))
    }

    /// The latest pending turns, of `agent` if it has been active within `window`.
    pub(super) fn latest_material(&self, agent: Option<Agent>, window: Duration) -> Result<Option<Material>> {
        let mut sessions = self.pending_sessions(window, |_| true)?;
        if agent.is_some() && sessions.iter().any(|session| session.agent() == agent) {
            sessions.retain(|session| session.agent() == agent);
        }
        Ok(choose(sessions, &Buffers::new(&self.layout)))
    }

    /// Takes the turns up to `reach` out of those that are pending.
    pub(super) fn archive_turns(&self, session: &SessionId, reach: Reach) -> Result<()> {
        self.memory()?.change_parsed(|store| {
            let parsed = store.active_since(Timestamp::MIN, usize::MAX)?;
            let mut own = parsed.iter().filter(|parsed| SessionId::new(&parsed.id) == *session);
            own.try_for_each(|parsed| store.mark_distilled(parsed.number, reach.through_parsed))
        })?;
        Ok(Buffers::new(&self.layout).archive(session, reach.through_turn)?)
    }

    /// The wanted sessions that were active within `window`, newest first. A parsed one may have nothing pending.
    fn pending_sessions(
        &self,
        window: Duration,
        is_wanted: impl Fn(&SessionId) -> bool,
    ) -> Result<Vec<Session>> {
        let buffers = Buffers::new(&self.layout);
        let since = Timestamp::now().checked_sub(window).unwrap_or(Timestamp::MIN);
        let parsed = self.memory()?.read_parsed(|store| store.active_since(since, usize::MAX))?;
        let mut parsed: BTreeMap<_, _> =
            parsed.into_iter().map(|parsed| (SessionId::new(&parsed.id), parsed)).collect();
        parsed.retain(|id, _| is_wanted(id));

        let mut sessions = Vec::new();
        for pending in buffers.pending()?.into_iter().filter(|pending| is_wanted(&pending.session)) {
            let twin = parsed.remove(&pending.session);
            if twin.is_some() || pending.modified.elapsed().unwrap_or_default() <= window {
                let records = buffers.records(&pending.session)?;
                sessions
                    .push(self.with_parsed(Session::new(pending.session, pending.modified, records), twin)?);
            }
        }
        for (id, parsed) in parsed {
            sessions
                .push(self.with_parsed(Session::new(id, SystemTime::UNIX_EPOCH, Vec::new()), Some(parsed))?);
        }
        sessions.retain(|session| session.has_turns() || session.parsed.is_some());
        sessions.sort_by_key(|session| std::cmp::Reverse(session.modified));
        Ok(sessions)
    }

    fn with_parsed(&self, mut session: Session, parsed: Option<ParsedSession>) -> Result<Session> {
        let Some(parsed) = parsed else { return Ok(session) };
        let undistilled = self.memory()?.read_parsed(|store| store.undistilled(parsed.number))?;
        let mut turns = self.last_turns(&parsed, MOST_TURNS)?;
        if let Some(last) = turns.last() {
            session.reach.through_parsed = last.number;
            session.uses_ctx = last.turn.tools.iter().any(|tool| tool.contains("ctx_"));
        }
        let dropped =
            undistilled.partition_point(|number| turns.first().is_some_and(|first| *number < first.number));
        // A buffer may have been distilled before its session was ever parsed.
        let archived = Buffers::new(&self.layout).last_archived(&session.id)?.map(|record| record.ts);
        turns.retain(|turn| {
            undistilled.binary_search(&turn.number).is_ok()
                && turn.turn.started.is_none_or(|time| Some(time) > archived)
        });

        session.began = turns.first().and_then(|turn| turn.turn.started);
        session.files_written = Some(turns.iter().flat_map(|turn| turn.turn.files_written.clone()).collect());

        // The turn in progress is in no buffer yet.
        if !session.has_turns() || turns.len() > session.turns().count() + 1 {
            let truncated = Some(Truncation { dropped: dropped as u64, reason: "buffer_cap".to_owned() });
            let marker = (dropped > 0).then(|| Record { truncated, ..Record::default() });
            session.records =
                marker.into_iter().chain(turns.into_iter().map(|turn| record(&parsed, turn))).collect();
        }
        session.modified =
            session.modified.max(parsed.last_active.try_into().unwrap_or(SystemTime::UNIX_EPOCH));
        Ok(Session { parsed: Some(Box::new(parsed)), ..session })
    }
}

/// The first of `sessions`, and the others that were active at the same time. None if the first has nothing pending.
fn choose(mut sessions: Vec<Session>, buffers: &Buffers) -> Option<Material> {
    let newest = sessions
        .first()
        .filter(|newest| newest.has_turns())
        .map(|newest| (newest.id.clone(), newest.modified))?;
    sessions.retain(|session| {
        let overlaps = newest.1.duration_since(session.modified).is_ok_and(|gap| gap <= OVERLAP);
        session.id == newest.0 || (overlaps && session.has_turns() && !buffers.is_superseded(&session.id))
    });
    if sessions.len() > 1 { Some(Material::Several(sessions)) } else { sessions.pop().map(Material::One) }
}

fn record(session: &ParsedSession, StoredTurn { number, turn, .. }: StoredTurn) -> Record {
    let said = Some(turn.reply_parts.join("\n\n")).filter(|all| all.len() <= LONGEST_TEXT);
    Record {
        ts: turn.started.unwrap_or(session.last_active),
        turn: number as u64,
        user: clip(&turn.prompt, LONGEST_TEXT).into_owned(),
        assistant: said.unwrap_or_else(|| clip(turn.reply(), LONGEST_TEXT).into_owned()),
        tools: turn.tools,
        agent: Some(session.agent),
        ..Record::default()
    }
}
