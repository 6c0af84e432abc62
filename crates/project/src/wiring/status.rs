//! Says whether an agent will really run ctx, which takes more than an entry in a file.

use std::path::PathBuf;

use ctx_agents::Agent;
use ctx_agents::wiring::approval::Approval;
use ctx_agents::wiring::{Part, Profile, Reach, Role, Site, Slot, plugin_switch};
use ctx_store::HookFailure;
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
    /// Claude Code runs ctx through its plugin, whatever else is wired.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub has_plugin: bool,
    /// The files that hold entries of ours, or that the agent cannot read.
    pub locations: Vec<Location>,
    /// When a hook of this agent last ran in this project.
    pub last_fired: Option<Timestamp>,
    pub last_error: Option<HookFailure>,
}

impl Status {
    /// What to do about [`State::NeedsApproval`].
    pub fn approval_advice(&self, part: Part) -> String {
        let agent = self.agent;
        match &Profile::of(agent).hooks.consent {
            Some(consent) if part == Part::Hooks => format!("{agent} {}", consent.advice),
            _ => format!("{agent} has ctx's server switched off: set `enabled` to true in its entry."),
        }
    }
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
    /// Some events have no hook, or a plugin lacks one of its files or is out of date.
    Incomplete,
    /// The hooks are there for other projects or people, but this project was detached.
    Detached,
    NotWired,
    /// The agent has no such thing.
    Unsupported,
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
    /// `None` for a server.
    pub role: Option<Role>,
    pub command: String,
    pub runs: Runs,
    /// The user has extended it, so installing leaves it alone.
    pub is_customised: bool,
    /// A plugin that another release wrote.
    pub is_outdated: bool,
    /// Only for agents that ask the user to approve hooks, and for a server that is switched off.
    pub approval: Option<Approval>,
}

impl AgentWiring<'_> {
    pub fn status(&self, part: Part, record: &Record) -> Status {
        let all = self.sites(part).map(|site| self.location(site, record));
        let locations: Vec<_> = all.filter(|at| !at.entries.is_empty() || at.problem.is_some()).collect();
        let has_plugin = self.has_plugin();
        let overall = if has_plugin { State::Wired } else { best_state(&locations, None) };
        let state = match part {
            _ if self.sites(part).next().is_none() => State::Unsupported,
            Part::Hooks if overall != State::NotWired && self.log().is_off() => State::Detached,
            Part::Hooks if overall != State::NotWired && !has_plugin => {
                let each = self.profile.hooks.slots().map(|slot| best_state(&locations, Some(slot)));
                let is_whole = self.sites(part).all(|site| matches!(self.missing_companion(site), Ok(None)));
                each.max().filter(|_| is_whole).unwrap_or(State::Incomplete).min(State::Incomplete)
            }
            _ => overall,
        };
        let log = (part == Part::Hooks).then(|| self.log());
        Status {
            agent: self.agent,
            installed: self.is_installed(record),
            state,
            has_plugin,
            locations,
            last_fired: log.as_ref().and_then(|log| log.last_fired()),
            last_error: log.and_then(|log| log.last_failure()),
        }
    }

    /// The narrowest settings that name the plugin decide. It calls ctx by its bare name.
    fn has_plugin(&self) -> bool {
        let switch = |reach| {
            let site = self.sites(Part::Hooks).find(|site| site.reach == reach)?;
            ConfigFile::of(site).inspect(|settings| Ok(plugin_switch(settings))).ok()?
        };
        self.agent == Agent::Claude
            && [Reach::Repository, Reach::Shared, Reach::User].into_iter().find_map(switch) == Some(true)
            && self.wiring.machine.bare_name_runs().is_ctx()
    }

    fn location(&self, site: &Site, record: &Record) -> Location {
        let objection = ConfigFile::of(site).inspect(|document| Ok(document.objection()));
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
                role: None,
                is_customised: false,
                is_outdated: false,
                command: server.command_line(),
                approval: server.is_switched_off().then_some(Approval::Disabled),
                name: server.name,
            });
            return Ok(entries.collect());
        }
        let ours = file.inspect(|document| self.hooks(document, site))?.ours;
        let entries = ours.into_iter().map(|(hook, call)| Entry {
            approval: self.approval(site, &hook),
            name: hook.event,
            command: hook.handler.command,
            runs: runs(&call.program),
            is_customised: call.is_customised,
            role: Some(call.role),
            is_outdated: hook.is_outdated,
        });
        Ok(entries.collect())
    }

    /// The first file that lacks something which the site's plugin needs.
    pub fn missing_companion(&self, site: &Site) -> Result<Option<PathBuf>> {
        let mut missing = None;
        for companion in site.companions.iter().rev() {
            if !ConfigFile::with(companion).inspect(|document| companion.is_in(document))? {
                missing = Some(companion.file.clone());
            }
        }
        Ok(missing)
    }
}

/// The state of the healthiest entry, among those for `slot` if one is given.
fn best_state(locations: &[Location], slot: Option<Slot>) -> State {
    let entries =
        locations.iter().flat_map(|location| location.entries.iter().map(move |entry| (location, entry)));
    let fills = |entry: &Entry, slot: Slot| entry.name == slot.event && entry.role == Some(slot.role);
    let states =
        entries.filter(|(_, entry)| slot.is_none_or(|slot| fills(entry, slot))).map(|(location, entry)| {
            match entry.approval {
                _ if location.problem.is_some() || !entry.runs.is_ctx() => State::Broken,
                _ if entry.is_outdated => State::Incomplete,
                None | Some(Approval::Approved) => State::Wired,
                Some(_) => State::NeedsApproval,
            }
        });
    states.min().unwrap_or(State::NotWired)
}
