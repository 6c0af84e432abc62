//! Says whether an agent will really run ctx, which takes more than an entry in a file.

use std::path::PathBuf;

use ctx_agents::Agent;
use ctx_agents::wiring::approval::Approval;
use ctx_agents::wiring::{Part, Reach, Site};
use ctx_store::buffers::Buffers;
use jiff::Timestamp;
use serde::Serialize;

use super::agent::AgentWiring;
use super::config_file::ConfigFile;
use super::record::Record;
use super::{Result, Runs};

#[derive(Debug, Serialize)]
pub struct Status {
    pub agent: Agent,
    pub installed: bool,
    pub state: State,
    /// The files that hold entries of ours, or that the agent cannot read.
    pub locations: Vec<Location>,
    /// For hooks, the agent's latest turn that has not been distilled yet.
    pub last_captured: Option<Timestamp>,
}

/// From best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Wired,
    /// Written, but the agent skips it until the user approves it.
    NeedsApproval,
    /// The command does not lead to ctx, or the agent cannot read the file.
    Broken,
    /// Some events have no hook.
    Incomplete,
    NotWired,
}

#[derive(Debug, Serialize)]
pub struct Location {
    pub file: PathBuf,
    pub reach: Reach,
    pub entries: Vec<Entry>,
    /// Why the agent ignores this file.
    pub problem: Option<String>,
}

#[derive(Debug, Serialize)]
pub struct Entry {
    /// The hook's event, or the server's name.
    pub name: String,
    pub command: String,
    pub runs: Runs,
    /// Only for agents that ask the user to approve hooks.
    pub approval: Option<Approval>,
}

impl AgentWiring<'_> {
    pub fn status(&self, part: Part, record: &Record) -> Result<Status> {
        let all = self.sites(part).map(|site| self.location(site, record));
        let locations: Vec<_> = all.filter(|at| !at.entries.is_empty() || at.problem.is_some()).collect();
        let overall = best_state(&locations, None);
        let state = match part {
            Part::Hooks if overall != State::NotWired => {
                let each = self.profile.hooks.events.iter().map(|&event| best_state(&locations, Some(event)));
                each.max().unwrap_or(overall).min(State::Incomplete)
            }
            _ => overall,
        };
        let last_captured = if part == Part::Hooks { self.last_captured()? } else { None };
        Ok(Status {
            agent: self.agent,
            installed: self.is_installed(record),
            state,
            locations,
            last_captured,
        })
    }

    fn location(&self, site: &Site, record: &Record) -> Location {
        let objection = ConfigFile::of(site).inspect(|document| Ok(document.objection(site.syntax)));
        let (entries, problem) = match (self.entries(site, record), objection) {
            (Err(super::Error::Flawed { flaw, .. }), _) => (Vec::new(), Some(flaw.to_string())),
            (Err(error), _) | (_, Err(error)) => (Vec::new(), Some(error.to_string())),
            (Ok(entries), Ok(objection)) => (entries, objection.map(|flaw| flaw.to_string())),
        };
        Location { file: site.file.clone(), reach: site.reach, entries, problem }
    }

    /// Our entries at a site.
    pub fn entries(&self, site: &Site, record: &Record) -> Result<Vec<Entry>> {
        let file = ConfigFile::of(site);
        let runs = |program: &str| self.programs().resolve(program);
        if site.part == Part::Mcp {
            let ours =
                file.inspect(|document| self.servers(document, site, &record.server_names(site)))?.ours;
            let entries = ours.into_iter().map(|server| Entry {
                runs: runs(&server.command),
                command: server.command_line(),
                name: server.name,
                approval: None,
            });
            return Ok(entries.collect());
        }
        let approvals = self.approvals(site);
        let ours = file.inspect(|document| self.hooks(document, site))?.ours;
        let entries = ours.into_iter().map(|(hook, call)| Entry {
            approval: approvals.as_ref().map(|approvals| approvals.of(&hook)),
            name: hook.event,
            command: hook.handler.command,
            runs: runs(&call.program),
        });
        Ok(entries.collect())
    }

    fn last_captured(&self) -> Result<Option<Timestamp>> {
        let buffers = Buffers::new(&self.wiring.layout);
        for pending in buffers.pending()? {
            let records = buffers.records(&pending.session)?;
            if let Some(record) = records.iter().rfind(|record| record.agent == Some(self.agent)) {
                return Ok(Some(record.ts));
            }
        }
        Ok(None)
    }
}

/// The state of the healthiest entry, among those for `event` if one is given.
fn best_state(locations: &[Location], event: Option<&str>) -> State {
    let entries =
        locations.iter().flat_map(|location| location.entries.iter().map(move |entry| (location, entry)));
    let states = entries.filter(|(_, entry)| event.is_none_or(|event| entry.name == event)).map(
        |(location, entry)| match entry.approval {
            _ if location.problem.is_some() || !entry.runs.is_ctx() => State::Broken,
            None | Some(Approval::Approved) => State::Wired,
            Some(_) => State::NeedsApproval,
        },
    );
    states.min().unwrap_or(State::NotWired)
}
