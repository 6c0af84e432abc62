//! One agent in one project: which of its files to use, and which entries in them are ours.

use std::fs;

use ctx_agents::Agent;
use ctx_agents::wiring::approval::Approvals;
use ctx_agents::wiring::command::{HookCall, is_named_ctx};
use ctx_agents::wiring::hooks::{self, Hook};
use ctx_agents::wiring::servers::{self, CONTEXO_NAME, Server};
use ctx_agents::wiring::{Document, Flaw, Part, Places, Profile, Reach, Site};

use super::config_file::ConfigFile;
use super::git::{self, Exclusion};
use super::program::{Programs, is_same};
use super::record::Record;
use super::{Result, Runs, Scope, Wiring};

pub struct AgentWiring<'a> {
    pub wiring: &'a Wiring,
    pub agent: Agent,
    pub profile: &'static Profile,
    places: Places,
    sites: Vec<Site>,
}

/// The entries at one site, by whose they are.
pub struct Sorted<Ours, Theirs = Ours> {
    pub ours: Vec<Ours>,
    pub theirs: Vec<Theirs>,
}

impl<'a> AgentWiring<'a> {
    pub fn new(wiring: &'a Wiring, agent: Agent) -> Option<AgentWiring<'a>> {
        let (profile, home) = (Profile::of(agent)?, &wiring.machine.dirs.home);
        let moved = wiring.machine.moved_folders.get(&agent);
        let main_checkout = wiring.checkout.as_ref().map_or(wiring.layout.root(), |checkout| &checkout.main);
        let places = Places {
            home: home.clone(),
            folder: moved.cloned().unwrap_or_else(|| home.join(profile.folder)),
            folder_was_moved: moved.is_some(),
            main_checkout: main_checkout.to_owned(),
            project: wiring.working_folder(),
        };
        Some(AgentWiring { wiring, agent, profile, sites: (profile.sites)(&places), places })
    }

    pub fn programs(&self) -> &Programs {
        &self.wiring.machine.programs
    }

    /// A folder that holds only what ctx itself put there is no sign of the agent.
    pub fn is_installed(&self, record: &Record) -> bool {
        let folder = &self.places.folder;
        let is_in_use = |mut entries: fs::ReadDir| {
            !record.created.contains(folder)
                || entries.any(|entry| entry.is_ok_and(|entry| !record.created.contains(&entry.path())))
        };
        self.profile.programs.iter().any(|name| self.programs().locate(name).is_some())
            || fs::read_dir(folder).is_ok_and(is_in_use)
    }

    pub fn sites(&self, part: Part) -> impl Iterator<Item = &Site> {
        self.sites.iter().filter(move |site| site.part == part)
    }

    /// Where to install, unless the agent has no such part.
    pub fn target(&self, part: Part, scope: Scope) -> Option<&Site> {
        self.sites(part).find(|site| match (scope, site.reach) {
            (Scope::Shared, reach) => reach == Reach::Shared,
            (Scope::Personal, Reach::Shared) => false,
            (Scope::Personal, _) => !self.is_committed(site) && !self.is_in_bare_repository(site),
        })
    }

    /// A bare repository has no main checkout, and agents load no settings from its folder.
    fn is_in_bare_repository(&self, site: &Site) -> bool {
        self.wiring.checkout.as_ref().is_some_and(|checkout| site.file.starts_with(&checkout.git_dir))
    }

    /// Whether the site is a file of the project that git tracks.
    pub fn is_committed(&self, site: &Site) -> bool {
        (site.reach == Reach::Shared || self.exclusion(site).is_some()) && git::is_tracked(&site.file)
    }

    /// What hides the site from git, if it is a personal file inside the checkout.
    pub fn exclusion(&self, site: &Site) -> Option<Exclusion> {
        let checkout = self.wiring.checkout.as_ref().filter(|_| site.reach == Reach::Repository)?;
        Exclusion::of(&site.file, checkout).filter(|_| site.file.parent() != Some(&self.places.home))
    }

    pub fn hooks(&self, document: &Document, site: &Site) -> Result<Sorted<(Hook, HookCall), Hook>, Flaw> {
        let mut sorted = Sorted { ours: Vec::new(), theirs: Vec::new() };
        for hook in hooks::list(document, site, &self.profile.hooks)? {
            match HookCall::parse(&hook.handler.command, &self.programs().own) {
                Some(call) => sorted.ours.push((hook, call)),
                None => sorted.theirs.push(hook),
            }
        }
        Ok(sorted)
    }

    /// `known` are the names under which ctx is recorded to be at this site.
    pub fn servers(
        &self,
        document: &Document,
        site: &Site,
        known: &[String],
    ) -> Result<Sorted<Server>, Flaw> {
        // Another tool called ctx may well have an `mcp` command too, so the words alone prove nothing.
        let is_ours = |server: &Server| {
            server.has_our_arguments()
                && (known.contains(&server.name)
                    || match self.programs().resolve(&server.command) {
                        Runs::ThisProgram | Runs::AnotherCopy => true,
                        Runs::Nothing => is_named_ctx(&server.command),
                        Runs::AnotherTool => is_named_ctx(&server.command) && server.name == CONTEXO_NAME,
                    })
        };
        let (ours, theirs) = servers::list(document, site)?.into_iter().partition(is_ours);
        Ok(Sorted { ours, theirs })
    }

    /// The user's decisions on the hooks of a site, if this agent asks for any. Those in a file that
    /// cannot be read are not in force.
    pub fn approvals(&self, site: &Site) -> Option<Approvals> {
        let name = self.profile.hooks.approvals_file?;
        let read = |config: &Document| Approvals::read(config, |file| is_same(file, &site.file));
        Some(ConfigFile::at(&self.places.folder.join(name)).inspect(read).unwrap_or_default())
    }
}
