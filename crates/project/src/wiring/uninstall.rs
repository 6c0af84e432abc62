//! Takes our entries out of every file that nobody else needs them in.

use ctx_agents::wiring::approval::Approval;
use ctx_agents::wiring::hooks::Hook;
use ctx_agents::wiring::{Part, Reach, Site, hooks, servers};

use super::agent::AgentWiring;
use super::config_file::ConfigFile;
use super::record::Record;
use super::{Change, KeptBecause, Outcome, Result, Scope};

impl AgentWiring<'_> {
    pub fn uninstall(&self, part: Part, scope: Scope, record: &mut Record) -> Vec<Change> {
        let sites = self.sites(part).filter(|site| scope == Scope::Personal || site.reach == Reach::Shared);
        let change =
            |site| Some(Change::at(self.agent, site, self.uninstall_at(site, scope, record).transpose()?));
        sites.filter_map(change).collect()
    }

    /// `None` when nothing of ours was there.
    fn uninstall_at(&self, site: &Site, scope: Scope, record: &mut Record) -> Result<Option<Outcome>> {
        let project = self.wiring.layout.root();
        let is_claimed = record.is_claimed_by(project, site);
        let has_ours = match self.entries(site, record) {
            Ok(entries) => !entries.is_empty(),
            Err(error) if is_claimed => return Err(error),
            // Somebody else's broken file is no reason to fail. `status` names it.
            Err(_) => return Ok(None),
        };
        if has_ours && let Some(reason) = self.reason_to_keep(site, scope, record) {
            record.release(project, site);
            return Ok(Some(Outcome::Kept(reason)));
        }
        match site.part {
            _ if !has_ours => {}
            Part::Hooks => self.remove_hooks(site, record)?,
            Part::Mcp => self.remove_servers(site, record)?,
        }
        let is_clean = !has_ours || self.entries(site, record)?.is_empty();
        for companion in site.companions.iter().filter(|_| is_clean && (has_ours || is_claimed)) {
            ConfigFile::with(companion).edit(record, |document| companion.remove(document))?;
        }
        record.clear(site);
        // A file that we created, and the agent has since put its own settings in, stays out of git.
        let is_ours_to_hide = record.created.contains(&site.file) && site.file.exists();
        if let Some(exclusion) = self.exclusion(site).filter(|_| !is_ours_to_hide) {
            exclusion.remove(record)?;
        }
        if !has_ours {
            return Ok(None);
        }
        Ok(Some(if is_clean { Outcome::Removed } else { Outcome::Kept(KeptBecause::Handwritten) }))
    }

    fn reason_to_keep(&self, site: &Site, scope: Scope, record: &Record) -> Option<KeptBecause> {
        let project = self.wiring.layout.root();
        let others = record.other_users(project, site);
        if !others.is_empty() {
            Some(KeptBecause::UsedBy(others))
        } else if scope == Scope::Shared || record.is_claimed_by(project, site) {
            None
        } else if self.is_committed(site) {
            Some(KeptBecause::Committed)
        } else {
            let is_elsewhere = site.reach == Reach::User && self.target(site.part, scope) != Some(site);
            is_elsewhere.then_some(KeptBecause::Handwritten)
        }
    }

    fn remove_hooks(&self, site: &Site, record: &mut Record) -> Result<()> {
        let goes_by_position = self.profile.hooks.consent.as_ref().is_some_and(|it| it.covers_position);
        let is_decided = |hook: &Hook| self.approval(site, hook) != Some(Approval::NotApproved);
        let edited = ConfigFile::of(site).edit(record, |document| {
            let found = self.hooks(document, site)?;
            let plain = found.ours.iter().filter(|(_, call)| !call.is_customised);
            let doomed: Vec<_> = plain.map(|(hook, _)| hook).collect();
            let holds_a_place = |hook: &Hook| {
                goes_by_position && found.theirs.iter().any(|other| other.follows(hook) && is_decided(other))
            };
            hooks::remove(document, site, &self.profile.hooks, &doomed, holds_a_place)
        });
        edited.map(drop)
    }

    fn remove_servers(&self, site: &Site, record: &mut Record) -> Result<()> {
        let known = record.server_names(site);
        let edited = ConfigFile::of(site).edit(record, |document| {
            let ours = self.servers(document, site, &known)?.ours;
            ours.iter().try_for_each(|server| servers::remove(document, site, &server.name))
        });
        edited.map(drop)
    }
}
