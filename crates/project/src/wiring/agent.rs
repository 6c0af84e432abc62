//! One agent in one project: which of its files to use, and which entries in them are ours.

use std::fs;
use std::path::{Path, PathBuf};

use ctx_agents::Agent;
use ctx_agents::wiring::approval::{Approval, Evidence};
use ctx_agents::wiring::command::{HookCall, is_named_ctx};
use ctx_agents::wiring::hooks::{self, Hook};
use ctx_agents::wiring::servers::{self, CONTEXO_NAME, Server};
use ctx_agents::wiring::{Document, Flaw, Part, Places, Profile, Reach, Site};
use ctx_store::HookLog;
use ctx_store::brought::escaping_link;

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
    /// Sites that are neither read nor written, each with the link that would lead out of the project.
    misled: Vec<(Site, PathBuf)>,
}

/// The entries at one site, by whose they are.
pub struct Sorted<Ours, Theirs = Ours> {
    pub ours: Vec<Ours>,
    pub theirs: Vec<Theirs>,
}

impl<'a> AgentWiring<'a> {
    pub fn new(wiring: &'a Wiring, agent: Agent) -> AgentWiring<'a> {
        let (profile, home) = (Profile::of(agent), &wiring.machine.dirs.home);
        let moved = wiring.machine.moved_folders.get(&agent);
        let main_checkout = wiring.checkout.as_ref().map_or(wiring.layout.root(), |checkout| &checkout.main);
        let places = Places {
            home: home.clone(),
            folder: moved.cloned().unwrap_or_else(|| home.join(profile.folder)),
            folder_was_moved: moved.is_some(),
            main_checkout: main_checkout.to_owned(),
            project: wiring.working_folder(),
            variable: wiring.machine.variable,
        };
        let (mut sites, mut misled) = (Vec::new(), Vec::new());
        // In a home that is a repository of dotfiles, the links are the user's own.
        let roots = || [&*places.project, main_checkout].into_iter().filter(|root| !home.starts_with(root));
        for site in (profile.sites)(&places) {
            let link_to = |file: &Path| roots().find_map(|root| escaping_link(root, file));
            let link =
                link_to(&site.file).or_else(|| site.companions.iter().find_map(|it| link_to(&it.file)));
            match link {
                Some(link) => misled.push((site, link)),
                None => sites.push(site),
            }
        }
        AgentWiring { wiring, agent, profile, sites, misled, places }
    }

    /// A site of this part and scope that lies behind a link which came with the repository.
    pub fn misled(&self, part: Part, scope: Scope) -> Option<&(Site, PathBuf)> {
        let is_meant =
            |site: &Site| site.part == part && (site.reach == Reach::Shared) == (scope == Scope::Shared);
        self.misled.iter().find(|(site, _)| is_meant(site))
    }

    pub fn programs(&self) -> &Programs {
        &self.wiring.machine.programs
    }

    /// A folder that holds only what ctx itself put there is no sign of the agent.
    pub fn is_installed(&self, record: &Record) -> bool {
        self.profile.programs.iter().any(|name| self.programs().locate(name).is_some())
            || (self.places.folder.is_dir() && !is_all_ours(&self.places.folder, record))
    }

    pub fn sites(&self, part: Part) -> impl Iterator<Item = &Site> {
        self.sites.iter().filter(move |site| site.part == part)
    }

    /// Where to install, unless the agent has no such part. Of two names for a file, the one in use wins.
    pub fn target(&self, part: Part, scope: Scope) -> Option<&Site> {
        let first = self.sites(part).find(|site| match (scope, site.reach) {
            (Scope::Shared, reach) => reach == Reach::Shared,
            (Scope::Personal, Reach::Shared) => false,
            (Scope::Personal, _) => !self.is_committed(site) && !self.is_in_bare_repository(site),
        })?;
        self.sites(part).find(|site| site.reach == first.reach && site.file.exists()).or(Some(first))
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
                Some(mut call) => {
                    call.is_customised |= hook.is_edited;
                    sorted.ours.push((hook, call));
                }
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

    /// The user's decision on a hook, if this agent asks for one.
    pub fn approval(&self, site: &Site, hook: &Hook) -> Option<Approval> {
        let open = |file: &Path, syntax| ConfigFile::at(file, syntax).inspect(|it| Ok(it.clone())).ok();
        let evidence = Evidence { places: &self.places, site, open: &open, is_same };
        let consent = self.profile.hooks.consent.as_ref()?;
        Some((consent.of)(&evidence, hook)).filter(|it| consent.is_asked_for || *it != Approval::Approved)
    }

    pub fn log(&self) -> HookLog<'a> {
        HookLog::new(&self.wiring.layout, self.agent)
    }
}

/// Whether ctx created this file, or this folder and all that is in it.
fn is_all_ours(path: &Path, record: &Record) -> bool {
    let mut entries = fs::read_dir(path).into_iter().flatten().flatten();
    record.created.contains(path) && entries.all(|entry| is_all_ours(&entry.path(), record))
}
