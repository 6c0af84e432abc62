//! The schedule's randomness, its failures, and the account of every word.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

/// A fault put in on purpose, to show that the simulation notices.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Plant {
    ServerIgnoresParent,
    ServerIgnoresKnownHead,
    ServerAcknowledgesBeforeStoring,
    RemovalIgnoresParent,
    PullSkipsAPage,
    WriteIgnoresWhatWasRead,
    StateSavedBeforePages,
    UnpushedPagesNotRemembered,
}

impl Plant {
    pub const ALL: [Plant; 8] = [
        Plant::ServerIgnoresParent,
        Plant::ServerIgnoresKnownHead,
        Plant::ServerAcknowledgesBeforeStoring,
        Plant::RemovalIgnoresParent,
        Plant::PullSkipsAPage,
        Plant::WriteIgnoresWhatWasRead,
        Plant::StateSavedBeforePages,
        Plant::UnpushedPagesNotRemembered,
    ];
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Event {
    Word,
    Crash,
    DroppedRequest,
    DroppedReply,
    SaveDuringSync,
    RivalPushDuringSync,
    Merge,
    Conflict,
    AgentMerge,
    Rename,
    EditFollowedRename,
    Removal,
    EditBeatRemoval,
    ServerRestored,
    StoreCleaned,
    StateLost,
}

#[derive(Debug, Clone, Default)]
pub struct Tally(BTreeMap<Event, u64>);

impl Tally {
    pub fn add(&mut self, other: &Tally) {
        other.0.iter().for_each(|(event, count)| *self.0.entry(*event).or_default() += count);
    }

    pub fn count(&self, event: Event) -> u64 {
        self.0.get(&event).copied().unwrap_or(0)
    }

    pub fn never_happened(&self) -> Vec<Event> {
        use Event::*;
        let failures = [
            Crash,
            DroppedRequest,
            DroppedReply,
            SaveDuringSync,
            RivalPushDuringSync,
            ServerRestored,
            StoreCleaned,
            StateLost,
        ];
        let meetings = [Merge, Conflict, AgentMerge, Rename, EditFollowedRename, Removal, EditBeatRemoval];
        failures.into_iter().chain(meetings).filter(|event| self.count(*event) == 0).collect()
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(event, count)| write!(formatter, "\n  {event:?}: {count}"))
    }
}

pub struct Chaos {
    random: RefCell<fastrand::Rng>,
    pub plant: Option<Plant>,
    /// How many in a hundred writes and requests fail.
    pub failure_rate: Cell<u32>,
    pub tally: RefCell<Tally>,
    /// The words that must survive.
    pub owed: RefCell<BTreeSet<String>>,
    pub story: RefCell<Vec<String>>,
    /// The number of the secret that people are writing beside their words, if they are.
    pub leak: Cell<Option<usize>>,
}

impl Chaos {
    pub fn new(seed: u64, plant: Option<Plant>) -> Chaos {
        let random = RefCell::new(fastrand::Rng::with_seed(seed));
        Chaos {
            random,
            plant,
            failure_rate: Cell::new(0),
            tally: RefCell::default(),
            owed: RefCell::default(),
            story: RefCell::default(),
            leak: Cell::new(None),
        }
    }

    pub fn below(&self, limit: usize) -> usize {
        self.random.borrow_mut().usize(..limit)
    }

    pub fn pick<T>(&self, mut choices: Vec<T>) -> Option<T> {
        (!choices.is_empty()).then(|| choices.swap_remove(self.below(choices.len())))
    }

    /// Decides whether a failure happens now.
    pub fn strikes(&self, event: Event) -> bool {
        let strikes = (self.below(100) as u32) < self.failure_rate.get();
        if strikes {
            self.note(event);
        }
        strikes
    }

    pub fn note(&self, event: Event) {
        *self.tally.borrow_mut().0.entry(event).or_default() += 1;
        if event != Event::Word {
            self.tell(format!("    {event:?}"));
        }
    }

    pub fn tell(&self, line: String) {
        self.story.borrow_mut().push(line);
    }

    pub fn new_word(&self) -> String {
        self.note(Event::Word);
        let word = format!("w{}x", self.tally.borrow().count(Event::Word));
        self.owed.borrow_mut().insert(word.clone());
        match self.leak.get().filter(|_| self.below(3) == 0) {
            Some(number) => format!("{word} {}", secret(number)),
            None => word,
        }
    }

    /// Somebody has removed `text` on purpose.
    pub fn release(&self, text: &str) {
        let mut owed = self.owed.borrow_mut();
        words(text).for_each(|word| _ = owed.remove(word));
    }
}

pub fn secret(number: usize) -> String {
    format!("secret-{number}-ends")
}

pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_ascii_alphanumeric())
        .filter(|word| word.starts_with('w') && word.ends_with('x'))
}
