//! Decides, turn by turn, what of a session may be stored.

use std::collections::HashMap;

use ctx_agents::Agent;
use ctx_agents::sessions::{Event, Session, Turn};
use ctx_pages::ContentHash;
use ctx_store::Result;
use ctx_store::parsed::{Parsed, SessionNumber, Slot};
use jiff::Timestamp;

use super::pause::Pauses;

/// What is known about where some events come from.
#[derive(Clone, Copy)]
pub struct Origin {
    pub agent: Agent,
    pub modified: Timestamp,
    /// When the source came to be, if it has not been read whole before.
    pub unread_since: Option<Timestamp>,
}

/// Takes in the events of one source.
pub struct Intake<'a> {
    origin: Origin,
    pauses: &'a Pauses,
    current: Option<Current>,
    /// The ids of the sessions that changed.
    pub changed: Vec<String>,
    /// The ids of the sessions that had a turn withheld for a pause.
    pub paused: Vec<String>,
    /// Whether text that had been stored was deleted on behalf of a removed session.
    pub has_erased: bool,
    pub is_last_turn_withheld: bool,
}

struct Current {
    session: Session,
    is_removed: bool,
    /// The session's number and shift, from its first turn on.
    place: Option<(SessionNumber, usize)>,
    /// The positions at which each prompt was said, for turns that have nothing else to tell them apart.
    repeats: HashMap<ContentHash, Vec<usize>>,
    /// Each position before which the source has lost stored turns, and how many.
    gaps: Vec<(usize, usize)>,
    /// The most turns that it has had in this reading.
    reach: usize,
    has_changed: bool,
    /// How many turns it has, once it has ended.
    length: Option<usize>,
}

impl<'a> Intake<'a> {
    pub fn new(origin: Origin, pauses: &'a Pauses) -> Intake<'a> {
        Intake {
            origin,
            pauses,
            current: None,
            changed: Vec::new(),
            paused: Vec::new(),
            has_erased: false,
            is_last_turn_withheld: false,
        }
    }

    pub fn take(&mut self, store: &Parsed, event: Event) -> Result<()> {
        match (event, &mut self.current) {
            (Event::Start(session), _) => {
                // Only a source's last session can be as recent as the source.
                self.close(store, true, false)?;
                let is_removed = store.is_removed(&session.id)?;
                self.current = Some(Current {
                    session,
                    is_removed,
                    place: None,
                    repeats: HashMap::new(),
                    gaps: Vec::new(),
                    reach: 0,
                    has_changed: false,
                    length: None,
                });
            }
            (Event::Turn(position, turn), _) => self.take_turn(store, position, &turn)?,
            (Event::End(session, length), Some(current)) => {
                (current.session, current.length) = (session, Some(length))
            }
            (Event::End(..), None) => {}
        }
        Ok(())
    }

    /// Turns beyond where a damaged source broke off are kept.
    pub fn finish(&mut self, store: &Parsed, is_whole: bool) -> Result<()> {
        self.close(store, is_whole, true)
    }

    fn take_turn(&mut self, store: &Parsed, position: usize, turn: &Turn) -> Result<()> {
        let Some(current) = &mut self.current else { return Ok(()) };
        let key = current.key(self.origin.agent, position, turn);
        current.reach = current.reach.max(position + 1);
        self.is_last_turn_withheld = true;
        if current.is_removed {
            self.has_erased |= store.disown(&current.session.id, key)?;
            return Ok(());
        }
        let (session, shift) = match current.place {
            Some(place) => place,
            None => {
                let number = store.admit(self.origin.agent, &current.session.id)?;
                *current.place.insert((number, store.shift(number, (position == 0).then_some(key))?))
            }
        };
        let mut slot =
            Slot { session, position: shift + position + lost_before(&current.gaps, position), key };
        let lost = store.skip_lost(slot)?;
        current.gaps.extend((lost > 0).then_some((position, lost)));
        slot.position += lost;
        if !store.holds(slot, turn)? {
            let is_paused = self.pauses.hide(turn, &current.session, self.origin.unread_since);
            if is_paused && self.paused.last() != Some(&current.session.id) {
                self.paused.push(current.session.id.clone());
            }
            if is_paused || store.has_tombstone(key)? {
                return store.withhold(slot);
            }
            store.put(slot, turn)?;
            current.has_changed = true;
        }
        self.is_last_turn_withheld = false;
        Ok(())
    }

    fn close(&mut self, store: &Parsed, is_whole: bool, is_last: bool) -> Result<()> {
        let Some(Current { session, place, gaps, reach, has_changed, length, .. }) = self.current.take()
        else {
            return Ok(());
        };
        // With no turn at all, the agent has emptied the session, which is what our copy must outlive.
        let Some((number, shift)) = place else { return Ok(()) };
        // In a source with unreadable records, only turns that this reading saw undone are known to be.
        if let Some(length) = length.filter(|length| is_whole || *length < reach) {
            store.truncate(number, shift + length + lost_before(&gaps, length.saturating_sub(1)))?;
        }
        let seen = session.started.filter(|_| !is_last).unwrap_or(self.origin.modified);
        store.describe(number, &session, has_changed.then_some(seen))?;
        self.changed.extend(has_changed.then_some(session.id));
        Ok(())
    }
}

fn lost_before(gaps: &[(usize, usize)], position: usize) -> usize {
    gaps.iter().filter(|(at, _)| *at <= position).map(|(_, lost)| lost).sum()
}

impl Current {
    /// The same for a fork's copy of the turn, where the agent gives anything by which to know one.
    fn key(&mut self, agent: Agent, position: usize, turn: &Turn) -> ContentHash {
        let key = |name: &dyn std::fmt::Display| {
            ContentHash::of(&format!("{}\n{name}\n{}", agent.id(), turn.prompt))
        };
        match (&turn.id, turn.started) {
            (Some(id), _) => key(id),
            (None, Some(time)) if time.subsec_nanosecond() != 0 => key(&time),
            _ => {
                let positions = self.repeats.entry(key(&"")).or_default();
                positions.truncate(positions.partition_point(|earlier| *earlier < position));
                positions.push(position);
                key(&format_args!("{}\n{}", self.session.id, positions.len()))
            }
        }
    }
}
