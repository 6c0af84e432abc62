//! Chooses what a push sends and sends it; and pulls.

use std::collections::{BTreeMap, BTreeSet};

use ctx_pages::diff::PageDiff;
use ctx_pages::{Page, PagePath};
use ctx_store::Viewer;
use ctx_sync::{
    DiskReplica, Engine, Hold, Progress, PullReport, PushOptions, PushReport, RemoteError, RemoteHistory,
    Replica,
};

use crate::read::Filter;
use crate::status::Problem;
use crate::{Error, Project, Result};

#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    New,
    Edit,
    Remove,
    MoveTo(PagePath),
}

#[derive(Debug, Default)]
pub struct Plan {
    pub actions: BTreeMap<PagePath, Action>,
    pub held: BTreeMap<PagePath, Hold>,
    /// Whether any page, changed or not, passed the filter.
    pub has_match: bool,
    /// Files that look like pages and cannot be pushed as such.
    pub strays: Vec<Problem>,
}

impl Plan {
    /// The pages that are in the plan as the other half of a rename.
    pub fn new_names(&self) -> BTreeSet<&PagePath> {
        let targets = self.actions.values().filter_map(|action| match action {
            Action::MoveTo(target) => Some(target),
            _ => None,
        });
        targets.filter(|target| self.actions.get(*target) == Some(&Action::New)).collect()
    }
}

#[derive(Debug)]
pub struct Pushed {
    pub report: PushReport,
    /// How many of the report's removals are the old names of renamed pages.
    pub renamed: usize,
    pub has_match: bool,
    pub strays: Vec<Problem>,
    /// The files from which a purged secret was taken.
    pub purged: BTreeSet<PagePath>,
    /// A page that went out with a range that was typed by hand.
    pub unconfirmed: Option<PagePath>,
}

impl Pushed {
    /// Whether everything that was meant for the team has reached it.
    pub fn is_complete(&self) -> bool {
        let PushReport { conflicts, failed, held, .. } = &self.report;
        conflicts.is_empty() && failed.is_empty() && held.values().all(|hold| *hold == Hold::Private)
    }
}

/// A push that has been planned. No other process syncs this project until it is sent or dropped.
pub struct Push<'a> {
    project: &'a Project,
    pub(crate) engine: Engine<DiskReplica<'a>>,
    remote: Box<dyn RemoteHistory>,
    filter: Filter,
    /// Goes along whatever the filter says.
    pub(crate) companion: Option<PagePath>,
    viewer: Option<&'a Viewer>,
    /// The remote is another than the one last synced with, so every page counts as new.
    pub is_swapped: bool,
    pub plan: Plan,
    has_asked_for_purges: bool,
    purged: BTreeSet<PagePath>,
}

impl Project {
    /// `viewer` is the agent that is pushing, if it is one.
    pub fn plan_push<'a>(&'a self, filter: Filter, viewer: Option<&'a Viewer>) -> Result<Push<'a>> {
        let (remote, mut engine) = (self.remote()?, self.engine()?);
        let is_swapped = engine.aim_at(&*remote);
        engine.accept_merges(viewer)?;
        let mut push = Push {
            project: self,
            engine,
            remote,
            filter,
            companion: None,
            viewer,
            is_swapped,
            plan: Plan::default(),
            has_asked_for_purges: false,
            purged: BTreeSet::new(),
        };
        push.replan()?;
        Ok(push)
    }

    pub fn pull(&self, full: bool, viewer: Option<&Viewer>, progress: Progress) -> Result<PullReport> {
        let (remote, mut engine) = (self.remote()?, self.engine()?);
        engine.accept_merges(viewer)?;
        self.syncing(&mut engine, |engine| Ok(engine.pull(&*remote, full, progress)?))
    }
}

impl Push<'_> {
    pub fn remote(&self) -> &dyn RemoteHistory {
        &*self.remote
    }

    pub(crate) fn replan(&mut self) -> Result<()> {
        let survey = self.engine.survey()?;
        // What is known of the last remote is kept until something is really sent to another.
        if !self.is_swapped {
            self.engine.save()?;
        }
        let is_chosen = |path: &PagePath, text: &dyn Fn() -> Option<String>| {
            self.companion.as_ref() == Some(path)
                || self.filter.matches(path, || Page::parse(&text().unwrap_or_default()).meta().tags)
        };
        let mut plan = Plan { strays: Problem::strays(self.engine.replica().files()), ..Plan::default() };
        for (path, change) in
            survey.changed.into_iter().filter(|(path, change)| is_chosen(path, &|| Some(change.text.clone())))
        {
            match change.hold {
                Some(hold) => drop(plan.held.insert(path, hold)),
                None => {
                    drop(plan.actions.insert(path, if change.is_new { Action::New } else { Action::Edit }))
                }
            }
        }
        for (path, target) in survey.removed {
            let is_wanted = match &target {
                Some(target) => is_chosen(target, &|| self.text(target)),
                None => is_chosen(&path, &|| self.engine.base_text(&path).ok().flatten()),
            };
            if is_wanted {
                plan.actions.insert(path, target.map_or(Action::Remove, Action::MoveTo));
            }
        }
        plan.has_match = !plan.actions.is_empty()
            || !plan.held.is_empty()
            || survey.unchanged.iter().any(|path| is_chosen(path, &|| self.text(path)));
        self.plan = plan;
        Ok(())
    }

    pub(crate) fn text(&self, path: &PagePath) -> Option<String> {
        Some(self.engine.replica().read(path).ok()??.text)
    }

    /// What the push changes in a page, against the version that it builds on.
    pub fn diff(&self, path: &PagePath) -> Result<PageDiff> {
        let base = self.engine.base_text(path)?.unwrap_or_default();
        Ok(PageDiff::between(&base, &self.text(path).unwrap_or_default()))
    }

    /// Comes before any text is sent, so that a purged secret never is, even to be refused.
    pub(crate) fn ask_for_purges(&mut self) -> Result<()> {
        if !std::mem::replace(&mut self.has_asked_for_purges, true) {
            let (before, remote) = (self.engine.purges().len(), &*self.remote);
            self.purged =
                self.project.syncing(&mut self.engine, |engine| Ok(engine.ask_for_purges(remote)?))?;
            if self.engine.purges().len() > before {
                self.replan()?;
            }
        }
        Ok(())
    }

    /// With no `message`, the commit is called `DOOR push (N pages)`.
    pub fn send(mut self, message: Option<&str>, door: &str, progress: Progress) -> Result<Pushed> {
        if !self.plan.actions.is_empty() {
            self.ask_for_purges()?;
        }
        let mut report = self.attempt(message, door, progress)?;
        if report.remote_changed {
            self.replan()?;
            report = PushReport { remote_changed: true, ..self.attempt(message, door, progress)? };
        }
        report.remote_changed |= self.is_swapped;
        report.held.extend(self.plan.held);
        let is_renamed = |path: &&PagePath| matches!(self.plan.actions.get(*path), Some(Action::MoveTo(_)));
        Ok(Pushed {
            renamed: report.removed.iter().filter(is_renamed).count(),
            unconfirmed: self.project.first_unconfirmed(report.pushed.iter().cloned()),
            report,
            has_match: self.plan.has_match,
            strays: self.plan.strays,
            purged: self.purged,
        })
    }

    fn attempt(&mut self, message: Option<&str>, door: &str, progress: Progress) -> Result<PushReport> {
        let paths: BTreeSet<_> = self.plan.actions.keys().cloned().collect();
        let is_only_a_check = paths.is_empty();
        if is_only_a_check && !self.engine.has_synced() {
            return Ok(PushReport::default());
        }
        let message = match message.filter(|message| !message.trim().is_empty()) {
            Some(message) if !is_only_a_check => ctx_redact::redact(message).into_owned(),
            _ => format!("{door} push ({} pages)", paths.len()),
        };
        let options = PushOptions { message: &message, stamp: &self.project.stamp(), viewer: self.viewer };
        let remote = &*self.remote;
        match self
            .project
            .syncing(&mut self.engine, |engine| Ok(engine.push(remote, paths, &options, progress)?))
        {
            // With nothing to send, the request only asks whether the remote has lost history.
            Err(Error::Remote(RemoteError::Unreachable { .. })) if is_only_a_check => {
                Ok(PushReport::default())
            }
            outcome => outcome.inspect(|report| self.purged.extend(report.purged.iter().cloned())),
        }
    }
}
