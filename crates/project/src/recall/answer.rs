//! Decides what, if anything, the recall hook says, and records it.

use std::fs;
use std::path::Path;

use ctx_agents::hook::{Ask, Cue};
use ctx_agents::wiring::Profile;
use ctx_store::buffers::{Buffers, Fence, SessionId};
use ctx_store::recall::{Given, GivenLog, Kind};
use jiff::{SignedDuration, Timestamp};

use super::brief::Reader;
use super::refresh::Refresh;
use super::reminder::may_commit;
use crate::capture::session_id;
use crate::{Error, Project, Result};

/// Two copies of the hook, as from the user's settings and the team's, run within this time of each other.
const ECHO: SignedDuration = SignedDuration::from_secs(2);

#[derive(Debug, Default)]
pub struct Answer {
    /// Empty for silence.
    pub text: String,
    /// A refresh is due, if one has not just run.
    pub refresh: Option<Refresh>,
    /// Each cost only its own part of the text.
    pub problems: Vec<Error>,
}

impl Project {
    /// Answers an agent that works in `folder`.
    pub fn answer(&self, ask: &Ask, folder: &Path) -> Result<Answer> {
        let session = session_id(ask.session.as_deref(), Timestamp::now());
        let mut answer = Answer::default();
        if self.layout.is_paused() || self.is_removed(&session) {
            return Ok(answer);
        }
        let files = self.recall_files()?;
        let earlier = files.given(&session)?;
        let mut offers = Vec::new();
        let mut offer = |found: Result<Vec<Given>>| match found {
            Ok(found) => offers.extend(found),
            Err(problem) => answer.problems.push(problem),
        };
        if is_brief_due(ask, &earlier) {
            answer.refresh = Some(Refresh::Start);
            offer(self.given_brief(ask, folder, &session).map(|brief| vec![brief]));
        }
        match &ask.cue {
            Cue::Compaction => offer(Ok(vec![Given::new(Kind::Compaction, String::new())])),
            Cue::Prompt(Some(prompt)) if ask.subagent.is_none() => {
                offer(self.given_pointers(folder, prompt, ask.session.as_deref()).map(
                    |(pointers, is_behind)| {
                        answer.refresh.get_or_insert(if is_behind {
                            Refresh::Behind
                        } else {
                            Refresh::Routine
                        });
                        pointers
                    },
                ));
            }
            Cue::BeforeEdit(edits) | Cue::AfterEdit(edits) => {
                let own = earlier
                    .iter()
                    .filter(|given| given.kind == Kind::Warning && given.subagent == ask.subagent);
                offer(
                    self.given_warnings(folder, edits, |page| own.clone().any(|given| given.pages == [page])),
                );
            }
            _ => {}
        }
        if let Some(first) =
            earlier.first().filter(|_| may_have_committed(ask) && !has(&earlier, Kind::Reminder))
        {
            let reminder = self.reminder(folder, first.at);
            offer(reminder.map(|text| Vec::from_iter(text.map(|text| Given::new(Kind::Reminder, text)))));
        }
        if offers.is_empty() && !earlier.iter().any(|given| given.is_held) {
            return Ok(answer);
        }
        // The work above is done without the lock, so what was said meanwhile counts only now.
        let given = match files
            .given_log(&session)
            .map_err(Error::from)
            .and_then(|log| self.settle(ask, &session, log, &offers))
        {
            Ok(given) => given,
            // With no record nothing can be said just once, but a start comes only once anyway.
            Err(problem) => {
                answer.problems.push(problem);
                offers.into_iter().filter(|_| matches!(ask.cue, Cue::Start | Cue::Compacted)).collect()
            }
        };
        answer.text = given
            .into_iter()
            .filter_map(|given| given.text)
            .filter(|text| !text.is_empty())
            .collect::<Vec<_>>()
            .join("\n");
        Ok(answer)
    }

    /// Records the offers that are new to the session, and returns what the agent is to get now.
    fn settle(
        &self,
        ask: &Ask,
        session: &SessionId,
        mut log: GivenLog,
        offers: &[Given],
    ) -> Result<Vec<Given>> {
        if self.is_removed(session) {
            return Ok(Vec::new());
        }
        let is_wanted = |offer: &&Given| !is_repeat(ask, offer, &log.earlier) && !self.quotes_removed(offer);
        let is_held = |offer: &Given| !ask.takes_text() && offer.bytes > 0;
        let stamped = |offer: &Given| Given {
            subagent: ask.subagent.clone(),
            is_held: is_held(offer),
            is_from_plugin: ask.is_from_plugin,
            ..offer.clone()
        };
        let new: Vec<_> = offers.iter().filter(is_wanted).map(stamped).collect();
        let released = if ask.takes_text() { log.release()? } else { Vec::new() };
        log.add(&new)?;
        Ok(released.into_iter().chain(new.into_iter().filter(|given| !given.is_held)).collect())
    }

    fn given_brief(&self, ask: &Ask, folder: &Path, session: &SessionId) -> Result<Given> {
        let offset = ask.transcript.as_ref().and_then(|path| Some(fs::metadata(path).ok()?.len()));
        let follows_compaction = ask.cue == Cue::Compacted;
        Ok(Given { offset, follows_compaction, ..self.brief(folder, Reader::Session(session))?.as_given() })
    }

    pub(super) fn is_removed(&self, session: &SessionId) -> bool {
        Buffers::new(&self.layout).fence(session).is_ok_and(|fence| fence == Some(Fence::Removed))
    }

    pub(super) fn quotes_removed(&self, given: &Given) -> bool {
        given.sessions.iter().any(|id| self.is_removed(&SessionId::new(id)))
    }
}

fn has(earlier: &[Given], kind: Kind) -> bool {
    earlier.iter().any(|given| given.kind == kind)
}

/// The last brief, or the compaction that came after it.
fn last_briefing(earlier: &[Given]) -> Option<&Given> {
    earlier.iter().rfind(|given| matches!(given.kind, Kind::Brief | Kind::Compaction))
}

fn is_brief_due(ask: &Ask, earlier: &[Given]) -> bool {
    match (&ask.cue, last_briefing(earlier)) {
        _ if ask.subagent.is_some() || !ask.takes_text() => false,
        (Cue::Start | Cue::Compacted | Cue::Resume, _) => true,
        (_, Some(last)) if last.kind == Kind::Compaction => true,
        (Cue::Prompt(_), _) if ask.has_lost_brief => true,
        (Cue::Prompt(_), None) => ask.agent.is_briefed_on_prompt(),
        (Cue::Prompt(_), Some(last)) => ask
            .transcript
            .as_ref()
            .is_some_and(|path| ask.agent.has_compacted_since(path, last.offset.unwrap_or(0))),
        _ => false,
    }
}

fn may_have_committed(ask: &Ask) -> bool {
    ask.subagent.is_none()
        && match &ask.cue {
            Cue::AfterTool { command } => command.as_deref().is_some_and(may_commit),
            Cue::Prompt(_) => !ask.agent.listens_after_tools(),
            _ => false,
        }
}

fn is_repeat(ask: &Ask, offer: &Given, earlier: &[Given]) -> bool {
    match offer.kind {
        Kind::Brief => last_briefing(earlier).is_some_and(|last| {
            let may_be_a_copy = !Profile::of(ask.agent).hooks.merges_equal_commands
                || ask.is_from_plugin != last.is_from_plugin;
            let may_echo = may_be_a_copy
                && offer.follows_compaction == last.follows_compaction
                && offer.at.duration_since(last.at) < ECHO;
            last.kind == Kind::Brief && last.text == offer.text && (ask.cue == Cue::Resume || may_echo)
        }),
        Kind::Reminder => has(earlier, Kind::Reminder),
        Kind::Pointer | Kind::Warning => earlier.iter().any(|given| {
            (given.kind, &given.pages, &given.sessions, &given.subagent)
                == (offer.kind, &offer.pages, &offer.sessions, &ask.subagent)
        }),
        Kind::Compaction => false,
    }
}
