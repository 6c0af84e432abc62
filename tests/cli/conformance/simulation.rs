//! The schedules and checks of `crates/sync/tests/simulation`, with a real remote in place of the one in memory.
//!
//! `SCHEDULES=500 cargo test --test cli git::no_word` runs more, from `FIRST_SEED` on.

#[expect(dead_code, reason = "faults are planted, and events counted, only in memory")]
#[path = "../../../crates/sync/tests/simulation/chaos.rs"]
mod chaos;
#[path = "../../../crates/sync/tests/simulation/editing.rs"]
mod editing;
#[path = "../../../crates/sync/tests/simulation/link.rs"]
mod link;
#[path = "../../../crates/sync/tests/simulation/machine.rs"]
mod machine;
#[path = "../../../crates/sync/tests/simulation/world.rs"]
mod world;

use std::collections::BTreeMap;

use chaos::Chaos;
use ctx_pages::PagePath;
use ctx_sync::Remote;
use ctx_sync::wire::PullQuery;
use link::Host;
use world::World;

use super::backend::Backend;

/// A machine that none of the simulated people has.
const ONLOOKER: usize = 9;

impl Host for &Backend {
    fn connect<'a>(&'a self, who: usize, _: &'a Chaos) -> Box<dyn Remote + 'a> {
        Backend::connect(self, who)
    }

    fn pages(&self) -> BTreeMap<PagePath, String> {
        let files = Backend::connect(self, ONLOOKER).pull(&PullQuery::default()).unwrap().files;
        files.into_iter().map(|file| (file.path.parse().unwrap(), file.content)).collect()
    }

    fn restore_backup(&self, chaos: &Chaos) {
        self.lose_commits(|commits| chaos.below(commits + 1));
    }
}

fn run<'a>(backend: &'a Backend, usual: u64, schedule: fn(&mut World<&'a Backend>) -> Result<(), String>) {
    let setting = |name| std::env::var(name).ok().map(|value| value.parse::<u64>().unwrap());
    let first = setting("FIRST_SEED").unwrap_or(0);
    for seed in first..first + setting("SCHEDULES").unwrap_or(usual) {
        backend.start_afresh();
        let mut world = World::new(seed, None, backend);
        if let Err(fault) = schedule(&mut world) {
            panic!("seed {seed}: {fault}\n{}", world.story());
        }
    }
}

pub fn no_word_is_lost_and_all_converge(backend: &Backend) {
    run(backend, if backend.is_git() { 6 } else { 20 }, World::run);
}

pub fn people_adding_notes_never_conflict(backend: &Backend) {
    run(backend, if backend.is_git() { 1 } else { 3 }, World::run_note_taking);
}
