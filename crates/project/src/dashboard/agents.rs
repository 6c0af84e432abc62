//! Each agent's health, and whether it should be asked to report its sessions itself.

use jiff::{SignedDuration, Timestamp};

use crate::doctor::{AgentHealth, Finding, Findings};
use crate::ingest::{Harness, prompt};
use crate::sessions::Session;

const STALE_AFTER: SignedDuration = SignedDuration::from_hours(7 * 24);
/// A hook fires as a session starts, which may be well before its first turn.
const UNREAD_AFTER: SignedDuration = SignedDuration::from_hours(6);

pub struct AgentState {
    pub health: AgentHealth,
    /// Parsed or reported.
    pub sessions: usize,
    pub last_active: Option<Timestamp>,
    pub problems: Vec<Finding>,
    pub notes: Vec<Finding>,
    /// What is lacking, and the prompt that makes up for it.
    pub gap: Option<(Gap, String)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    Empty,
    /// Its hooks have run long after its latest session.
    Unread,
    Stale,
}

impl Gap {
    fn of(last_active: Option<Timestamp>, last_fired: Option<Timestamp>, now: Timestamp) -> Option<Gap> {
        let Some(active) = last_active else { return Some(Gap::Empty) };
        if last_fired.is_some_and(|fired| fired.duration_since(active) > UNREAD_AFTER) {
            return Some(Gap::Unread);
        }
        (now.duration_since(active) > STALE_AFTER).then_some(Gap::Stale)
    }
}

/// Takes each agent's own findings out of `findings`. `sessions` has the latest first.
pub(super) fn states(
    agents: Vec<AgentHealth>,
    findings: &mut Findings,
    sessions: &[Session],
    now: Timestamp,
) -> Vec<AgentState> {
    let mut states = Vec::new();
    for health in agents {
        let agent = health.agent;
        let mut own = sessions.iter().filter(|session| session.harness() == agent.harness()).peekable();
        let last_active = own.peek().map(|session| session.last_active());
        if !health.installed && last_active.is_none() {
            continue;
        }
        let gap = Gap::of(last_active, health.hooks.last_fired, now);
        let [problems, notes] = [&mut findings.problems, &mut findings.notes]
            .map(|list| list.extract_if(.., |finding| finding.subject == agent.id()).collect());
        let gap = gap.map(|gap| (gap, prompt(agent.harness().parse::<Harness>().ok().as_ref())));
        states.push(AgentState { health, sessions: own.count(), last_active, problems, notes, gap });
    }
    states.sort_by_key(|state| std::cmp::Reverse(state.last_active));
    states
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_agent_with_nothing_recent_has_a_gap() {
        // Columns: hours since its latest session, hours since its hooks ran, the gap.
        let cases = [
            (None, None, Some(Gap::Empty)),
            (None, Some(1), Some(Gap::Empty)),
            (Some(2), Some(0), None),
            (Some(100), None, None),
            (Some(30), Some(1), Some(Gap::Unread)),
            (Some(200), Some(200), Some(Gap::Stale)),
        ];
        let now = Timestamp::now();
        let ago = |hours: Option<i64>| hours.map(|hours| now - SignedDuration::from_hours(hours));
        for (active, fired, expected) in cases {
            assert_eq!(Gap::of(ago(active), ago(fired), now), expected, "{active:?} {fired:?}");
        }
    }
}
