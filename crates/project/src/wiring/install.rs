//! Adds what is missing, mends what is broken, and leaves alone what works.

use std::path::Path;

use ctx_agents::wiring::command::{self, BARE_NAME, HookCall};
use ctx_agents::wiring::hooks::{self, Hook};
use ctx_agents::wiring::servers::{self, NAMES};
use ctx_agents::wiring::{Part, Reach, Site, Slot};

use super::agent::AgentWiring;
use super::config_file::ConfigFile;
use super::record::Record;
use super::{Change, Error, Outcome, Result, Runs, Scope};

/// What one hook should run.
struct Wanted {
    slot: Slot,
    command: String,
    /// Another spelling will not do, even if it runs this program.
    is_exact: bool,
}

impl AgentWiring<'_> {
    pub fn install(&self, part: Part, scope: Scope, record: &mut Record) -> Vec<Change> {
        if let Some((site, link)) = self.misled(part, scope) {
            return vec![Change::at(
                self.agent,
                site,
                Err(ctx_store::Error::BroughtLink(link.clone()).into()),
            )];
        }
        let Some(site) = self.target(part, scope) else { return Vec::new() };
        if part == Part::Mcp {
            return vec![Change::at(self.agent, site, self.install_server(site, record))];
        }
        let mut changes = vec![self.install_hooks(site, record)];
        if changes[0].outcome.is_ok() {
            // Without the note the MCP server only repeats the brief.
            let _ = self.log().note_recalls();
        }
        if self.log().is_off() {
            // What another project kept is there already, but was not in force here.
            let change = &mut changes[0];
            match self.log().set_off(false) {
                Ok(()) if matches!(change.outcome, Ok(Outcome::AlreadyThere)) => {
                    change.outcome = Ok(Outcome::SwitchedOn)
                }
                Ok(()) => {}
                Err(error) => change.outcome = Err(error.into()),
            }
        }
        // Personal hooks take on the spelling of the shared ones, or each event would run both.
        if scope == Scope::Shared
            && self.profile.hooks.merges_equal_commands
            && let Some(personal) = self.target(part, Scope::Personal)
            && record.is_claimed_by(self.wiring.layout.root(), personal)
        {
            changes.push(self.install_hooks(personal, record));
        }
        changes
    }

    fn install_hooks(&self, site: &Site, record: &mut Record) -> Change {
        let elsewhere = self.working_hooks_elsewhere(site);
        let slots = self.profile.hooks.slots();
        let wanted: Vec<_> = slots.filter_map(|slot| self.wanted_hook(site, slot, &elsewhere)).collect();
        match elsewhere.first() {
            Some((other, ..)) if wanted.is_empty() => {
                Change::at(self.agent, other, Ok(Outcome::AlreadyThere))
            }
            _ => Change::at(self.agent, site, self.write_hooks(site, &wanted, record)),
        }
    }

    /// The hooks that the agent runs as well as those at `site`. Shared ones must stand by themselves.
    fn working_hooks_elsewhere(&self, site: &Site) -> Vec<(&Site, Hook, HookCall)> {
        let mut working = Vec::new();
        for other in
            self.sites(Part::Hooks).filter(|other| site.reach != Reach::Shared && other.file != site.file)
        {
            // The agent runs nothing from a file that cannot be read.
            let Ok(found) = ConfigFile::of(other).inspect(|document| self.hooks(document, other)) else {
                continue;
            };
            let ours =
                found.ours.into_iter().filter(|(_, call)| self.programs().resolve(&call.program).is_ctx());
            working.extend(ours.map(|(hook, call)| (other, hook, call)));
        }
        working
    }

    /// `None` when another file has the event covered.
    fn wanted_hook(&self, site: &Site, slot: Slot, elsewhere: &[(&Site, Hook, HookCall)]) -> Option<Wanted> {
        let style = &self.profile.hooks;
        let (shared, own) = (
            command::shared_hook(style, slot.role),
            command::personal_hook(self.program_for(site), style, slot.role),
        );
        if site.reach == Reach::Shared {
            return Some(Wanted { slot, command: shared, is_exact: true });
        }
        let Some((_, other, _)) = elsewhere.iter().find(|(_, hook, call)| fills(slot, hook, call)) else {
            return Some(Wanted { slot, command: own, is_exact: false });
        };
        // Repeating the command costs nothing, and reaches folders where the other file does not load.
        // Only our own spellings are repeated: that file may have come with a clone.
        let spellings = [shared, own, command::personal_hook(Path::new(BARE_NAME), style, slot.role)];
        let command = spellings.into_iter().find(|spelling| *spelling == other.handler.command)?;
        style.merges_equal_commands.then_some(Wanted { slot, command, is_exact: true })
    }

    fn write_hooks(&self, site: &Site, wanted: &[Wanted], record: &mut Record) -> Result<Outcome> {
        let file = ConfigFile::of(site);
        let had_ours = !file.inspect(|document| self.hooks(document, site))?.ours.is_empty();
        let style = &self.profile.hooks;
        // A plugin is written whole or not at all, as far as a file that cannot be read goes.
        self.missing_companion(site)?;
        let mut changed = file.edit(record, |document| {
            // No edit here moves a hook, so the positions hold throughout.
            let ours = self.hooks(document, site)?.ours;
            for Wanted { slot, command, is_exact } in wanted {
                let present: Vec<_> = ours.iter().filter(|(hook, call)| fills(*slot, hook, call)).collect();
                let will_do = present.iter().find(|(hook, call)| {
                    call.is_customised
                        || hook.handler.command == *command
                        || (!is_exact && self.still_works(&call.program))
                });
                match (will_do, present.first()) {
                    (Some((_, call)), _) if call.is_customised => {}
                    // This changes nothing but a plugin that an earlier release wrote.
                    (Some((hook, _)), _) => {
                        hooks::set_command(document, site, style, hook, &hook.handler.command)?
                    }
                    (None, Some((hook, _))) => hooks::set_command(document, site, style, hook, command)?,
                    (None, None) => hooks::add(document, site, style, *slot, command)?,
                }
            }
            Ok(())
        })?;
        for companion in &site.companions {
            changed |= ConfigFile::with(companion).edit(record, |document| companion.add(document))?;
        }
        self.finish(site, None, record)?;
        Ok(outcome(had_ours, changed))
    }

    fn install_server(&self, site: &Site, record: &mut Record) -> Result<Outcome> {
        let file = ConfigFile::of(site);
        let program = command::for_server(self.program_for(site));
        let known = record.server_names(site);
        let present = file.inspect(|document| self.servers(document, site, &known))?.ours.into_iter().next();
        let (name, changed) = match &present {
            Some(server) if site.reach != Reach::Shared && self.still_works(&server.command) => {
                (server.name.clone(), false)
            }
            Some(server) if server.command == program => (server.name.clone(), false),
            Some(server) => {
                let mend = |document: &mut _| servers::set_program(document, site, &server.name, &program);
                (server.name.clone(), file.edit(record, mend)?)
            }
            None => {
                let name = self.server_name(record)?;
                let changed = file
                    .edit(record, |document| servers::add(document, site, self.profile, &name, &program))?;
                (name, changed)
            }
        };
        self.finish(site, Some(name), record)?;
        Ok(outcome(present.is_some(), changed))
    }

    /// Agents start one server of each name, whichever files have it. So we keep any name that we
    /// have elsewhere, and take none that somebody else's server has anywhere.
    fn server_name(&self, record: &Record) -> Result<String> {
        let (mut ours, mut taken) = (Vec::new(), Vec::new());
        for site in self.sites(Part::Mcp) {
            let known = record.server_names(site);
            let Ok(found) = ConfigFile::of(site).inspect(|document| self.servers(document, site, &known))
            else {
                continue;
            };
            ours.extend(found.ours.into_iter().map(|server| server.name));
            taken.extend(found.theirs.into_iter().map(|server| server.name));
        }
        let mut names = ours.into_iter().chain(NAMES.map(str::to_owned));
        names.find(|name| !taken.contains(name)).ok_or(Error::NamesTaken { names: &NAMES })
    }

    fn finish(&self, site: &Site, server: Option<String>, record: &mut Record) -> Result<()> {
        record.claim(self.wiring.layout.root(), site, server);
        self.exclusion(site).map_or(Ok(()), |exclusion| exclusion.add(record).map(drop))
    }

    fn program_for(&self, site: &Site) -> &Path {
        match site.reach {
            Reach::Shared => Path::new(BARE_NAME),
            _ if self.profile.desktop_app => &self.programs().own,
            _ => self.programs().shortest_name(),
        }
    }

    /// Another copy of ctx is good enough where an edit would void the user's approval.
    fn still_works(&self, program: &str) -> bool {
        match self.programs().resolve(program) {
            Runs::ThisProgram => true,
            Runs::AnotherCopy => self.profile.hooks.consent.as_ref().is_some_and(|it| it.covers_command),
            Runs::AnotherTool | Runs::Nothing => false,
        }
    }
}

fn fills(slot: Slot, hook: &Hook, call: &HookCall) -> bool {
    hook.event == slot.event && call.role == slot.role
}

fn outcome(had_ours: bool, changed: bool) -> Outcome {
    match (had_ours, changed) {
        (_, false) => Outcome::AlreadyThere,
        (true, true) => Outcome::Updated,
        (false, true) => Outcome::Added,
    }
}
