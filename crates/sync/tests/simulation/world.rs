//! A few people and one server, and the schedule that they go through.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, HashSet};

use ctx_pages::{PagePath, merge};
use ctx_store::Viewer;
use ctx_sync::{Arrival, Engine, PushOptions, PushReport, Result};

use super::chaos::{Chaos, Event, Plant, Tally, words};
use super::editing;
use super::link::{Host, Link, stamp};
use super::machine::{Disk, Process};

const STEPS: usize = 60;
/// Few names, so that people keep running into each other.
const SLUGS: [&str; 5] = ["a", "b", "c", "d", "e"];
const ROUNDS_TO_SETTLE: usize = 12;

pub struct World<H> {
    pub chaos: Chaos,
    pub host: H,
    pub disks: Vec<RefCell<Disk>>,
    sessions_used: Cell<usize>,
}

impl<H: Host> World<H> {
    pub fn new(seed: u64, plant: Option<Plant>, host: H) -> World<H> {
        let chaos = Chaos::new(seed, plant);
        let disks = (0..3 + chaos.below(2)).map(|_| RefCell::default()).collect();
        World { chaos, host, disks, sessions_used: Cell::new(0) }
    }

    pub fn story(&self) -> String {
        self.chaos.story.borrow().join("\n")
    }

    pub fn tally(&self) -> Tally {
        self.chaos.tally.borrow().clone()
    }

    pub fn run(&mut self) -> Result<(), String> {
        self.run_with(|_| {})
    }

    /// `meanwhile` runs before each step.
    pub fn run_with(&mut self, meanwhile: impl Fn(&Self)) -> Result<(), String> {
        self.start_with_shared_page();
        self.chaos.failure_rate.set([0, 3, 10, 20][self.chaos.below(4)]);
        let has_disasters = self.chaos.below(2) == 0;
        for _ in 0..STEPS {
            meanwhile(self);
            // A step fails by design; what matters is what it leaves behind.
            let _ = self.step(self.chaos.below(self.disks.len()), has_disasters);
        }
        self.settle()?;
        self.check_words()
    }

    /// People only add to one list, over a network that drops messages.
    pub fn run_note_taking(&mut self) -> Result<(), String> {
        self.start_with_shared_page();
        self.chaos.failure_rate.set(10);
        for _ in 0..2 * STEPS {
            let who = self.chaos.below(3);
            match self.chaos.below(5) {
                0 | 1 => self.rewrite(who, editing::add_note),
                2 => drop(self.pull(who, true)),
                _ => drop(self.push(who, None, true)),
            }
        }
        self.settle()?;
        self.check_words()?;
        let (text, mut seen) = (self.host.pages().into_values().collect::<String>(), HashSet::new());
        match (words(&text).find(|word| !seen.insert(*word)), self.tally().count(Event::Conflict)) {
            (Some(word), _) => Err(format!("{word} is there twice")),
            (None, 0) => Ok(()),
            (None, conflicts) => Err(format!("{conflicts} conflict(s)")),
        }
    }

    fn start_with_shared_page(&self) {
        self.disks[0].borrow_mut().files.insert(path_of("a"), editing::new_page(&self.chaos));
        self.push(0, None, false).unwrap();
        (1..self.disks.len()).for_each(|who| self.pull(who, false).unwrap());
    }

    fn step(&self, who: usize, has_disasters: bool) -> Result<()> {
        let (chaos, disk) = (&self.chaos, &self.disks[who]);
        let own = chaos.pick(disk.borrow().files.keys().cloned().collect());
        let free = chaos.pick(
            SLUGS.map(path_of).into_iter().filter(|path| !disk.borrow().files.contains_key(path)).collect(),
        );
        match (chaos.below(if has_disasters { 100 } else { 93 }), own, free) {
            (0..30, ..) => self.rewrite(who, editing::edit),
            (30..48, ..) => drop(self.push(who, None, true)?),
            (48..54, ..) => self.push_as_agent(who)?,
            (54..72, ..) => self.pull(who, true)?,
            (72..80, ..) => self.mend_markers(who),
            (80..85, _, Some(path)) if !self.is_missing(who, &path) => {
                let text = editing::new_page(chaos);
                chaos.tell(format!("{who} creates {}: {text:?}", path.slug));
                disk.borrow_mut().files.insert(path, text);
            }
            (85..89, Some(from), Some(to)) if !self.is_missing(who, &to) => {
                chaos.tell(format!("{who} renames {} to {}", from.slug, to.slug));
                self.engine(who)?.rename(&from, &to)?;
                chaos.note(Event::Rename);
            }
            (89..93, Some(path), _) => {
                chaos.tell(format!("{who} removes {}", path.slug));
                chaos.release(&disk.borrow().files[&path]);
                self.engine(who)?.remove(&path)?;
                chaos.note(Event::Removal);
            }
            (93..96, ..) => {
                chaos.note(Event::ServerRestored);
                self.host.restore_backup(chaos);
            }
            (96..98, ..) => self.clean(who),
            (98.., ..) => {
                chaos.tell(format!("{who} loses the state"));
                chaos.note(Event::StateLost);
                disk.borrow_mut().state = None;
            }
            _ => {}
        }
        Ok(())
    }

    /// A synced page whose file is gone. Writing another in its place replaces it on purpose.
    fn is_missing(&self, who: usize, path: &PagePath) -> bool {
        let state = self.disks[who].borrow().state.clone().unwrap_or_default();
        state.page_shas.contains_key(path) && !state.removals.contains_key(path)
    }

    fn engine(&self, who: usize) -> Result<Engine<Process<'_>>> {
        Engine::open(Process::new(&self.disks[who], &self.chaos))
    }

    fn rewrite(&self, who: usize, change: fn(&Chaos, &str) -> String) {
        let files = &mut self.disks[who].borrow_mut().files;
        if let Some((path, text)) = self.chaos.pick(files.iter_mut().collect()) {
            *text = change(&self.chaos, text);
            self.chaos.tell(format!("{who} edits {}: {text:?}", path.slug));
        }
    }

    fn mend_markers(&self, who: usize) {
        for (path, text) in
            self.disks[who].borrow_mut().files.iter_mut().filter(|(_, text)| text.contains("<<<<<<<"))
        {
            *text = editing::keep_both(text);
            self.chaos.tell(format!("{who} mends {}: {text:?}", path.slug));
        }
    }

    /// Runs `sync` over a link on which, if `has_rival`, the next person may push between two requests.
    fn online<T>(&self, who: usize, has_rival: bool, sync: impl FnOnce(&Link) -> T) -> T {
        let rival = || drop(self.push((who + 1) % self.disks.len(), None, false));
        let remote = self.host.connect(who, &self.chaos);
        sync(&Link { remote: &*remote, chaos: &self.chaos, rival: has_rival.then_some(&rival) })
    }

    fn push(&self, who: usize, viewer: Option<&Viewer>, has_rival: bool) -> Result<PushReport> {
        self.chaos.tell(format!("{who} pushes"));
        self.online(who, has_rival, |link| {
            let mut engine = self.engine(who)?;
            engine.aim_at(link);
            engine.accept_merges(viewer)?;
            engine.ask_for_purges(link)?;
            let mut attempt = || {
                let survey = engine.survey()?;
                let paths: BTreeSet<_> =
                    survey.changed.into_keys().chain(survey.removed.into_keys()).collect();
                engine.push(
                    link,
                    paths,
                    &PushOptions { message: "", stamp: &stamp(), viewer },
                    &mut |_, _| {},
                )
            };
            let report = match attempt()? {
                report if report.remote_changed => attempt()?,
                report => report,
            };
            report.arrivals.values().for_each(|arrival| self.count(arrival));
            report.conflicts.iter().for_each(|_| self.chaos.note(Event::Conflict));
            Ok(report)
        })
    }

    /// An agent that merges most of the conflicts that it is shown, and ignores the others.
    fn push_as_agent(&self, who: usize) -> Result<()> {
        let viewer = Viewer::Session(self.sessions_used.replace(self.sessions_used.get() + 1).to_string());
        for conflict in self.push(who, Some(&viewer), true)?.conflicts {
            let files = &mut self.disks[who].borrow_mut().files;
            let Some(ours) = files.get_mut(&conflict.path) else { continue };
            // An edit by someone else in the meantime would pass for this agent's merge, so it merges then too.
            if self.chaos.below(4) > 0 || *ours != conflict.ours || self.chaos.failure_rate.get() > 0 {
                let merged = match &conflict.ancestor {
                    Some(ancestor) => merge::merge(ancestor, ours, &conflict.theirs.text),
                    None => merge::merge_strangers(ours, &conflict.theirs.text),
                };
                *ours = editing::keep_both(&merged.text);
                self.chaos.tell(format!("{who}'s agent merges {}: {ours:?}", conflict.path.slug));
                self.chaos.note(Event::AgentMerge);
            }
        }
        self.push(who, Some(&viewer), true).map(drop)
    }

    fn pull(&self, who: usize, has_rival: bool) -> Result<()> {
        self.chaos.tell(format!("{who} pulls"));
        let full = self.chaos.failure_rate.get() > 0 && self.chaos.below(10) == 0;
        let report =
            self.online(who, has_rival, |link| self.engine(who)?.pull(link, full, &mut |_, _| {}))?;
        report.arrivals.values().for_each(|arrival| self.count(arrival));
        Ok(())
    }

    fn count(&self, arrival: &Arrival) {
        match arrival {
            Arrival::Merged => self.chaos.note(Event::Merge),
            Arrival::Conflicted => self.chaos.note(Event::Conflict),
            Arrival::FollowedTo(_) => self.chaos.note(Event::EditFollowedRename),
            Arrival::KeptEdited | Arrival::CameBack => self.chaos.note(Event::EditBeatRemoval),
            _ => {}
        }
    }

    /// `ctx status`, `git clean -xfd`, and then `ctx init` until it succeeds.
    fn clean(&self, who: usize) {
        self.chaos.tell(format!("{who} cleans"));
        self.chaos.note(Event::StoreCleaned);
        let rate = self.chaos.failure_rate.replace(0);
        let mut engine = self.engine(who).unwrap();
        engine.survey().and_then(|_| engine.save()).unwrap();
        self.chaos.failure_rate.set(rate);
        let disk = &self.disks[who];
        disk.borrow_mut().files.clear();
        disk.borrow_mut().state = None;
        loop {
            let spare = disk.borrow().spare_state.clone().filter(|_| disk.borrow().state.is_none());
            let known = disk.borrow().records.keys().cloned().collect();
            if self.engine(who).unwrap().recover(spare, known).is_ok() {
                return;
            }
        }
    }

    /// With the failures over, everyone pulls, mends and pushes until all agree.
    fn settle(&self) -> Result<(), String> {
        self.chaos.failure_rate.set(0);
        self.chaos.tell("settling".into());
        for _ in 0..ROUNDS_TO_SETTLE {
            for who in 0..self.disks.len() {
                self.mend_markers(who);
                self.pull(who, false).map_err(|error| error.to_string())?;
                self.mend_markers(who);
                self.push(who, None, false).map_err(|error| error.to_string())?;
            }
            let pages = self.host.pages();
            let is_settled = |disk: &RefCell<Disk>| {
                disk.borrow().files == pages
                    && disk.borrow().state.as_ref().is_some_and(|state| state.removals.is_empty())
            };
            if self.disks.iter().all(is_settled) {
                return Ok(());
            }
        }
        Err("the clients never converged".into())
    }

    fn check_words(&self) -> Result<(), String> {
        let pages = self.host.pages();
        let kept: HashSet<&str> = pages.values().flat_map(|text| words(text)).collect();
        match self.chaos.owed.borrow().iter().find(|word| !kept.contains(word.as_str())) {
            Some(word) => Err(format!("{word} was lost")),
            None => Ok(()),
        }
    }
}

fn path_of(slug: &str) -> PagePath {
    format!("wiki/concepts/{slug}.md").parse().unwrap()
}
