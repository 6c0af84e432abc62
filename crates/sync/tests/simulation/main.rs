//! Drives the real sync engine through random schedules of edits, syncs and failures.
//!
//! Every word that anyone writes is unique. At the end all clients must hold the same pages, and
//! each word must be in them unless somebody who had it in front of them removed it.
//! `SCHEDULES=100000 cargo test --release -p ctx-memory-sync --test simulation -- --nocapture` runs more.
//! `tests/cli/conformance` takes the same schedules to real remotes.

mod chaos;
mod editing;
mod leaks;
mod link;
mod machine;
mod server;
mod world;

use chaos::{Plant, Tally};
use server::InMemory;
use world::World;

const USUAL_SCHEDULES: u64 = 400;

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|value| value.parse().unwrap())
}

#[test]
fn no_word_is_lost_and_all_converge() {
    let (first, count) =
        (setting("FIRST_SEED").unwrap_or(0), setting("SCHEDULES").unwrap_or(USUAL_SCHEDULES));
    let mut tally = Tally::default();
    for seed in first..first + count {
        let mut world = World::new(seed, None, InMemory::default());
        if let Err(fault) = world.run() {
            panic!("seed {seed}: {fault}\n{}", world.story());
        }
        tally.add(&world.tally());
    }
    println!("{count} schedules: {tally}");
    if count >= USUAL_SCHEDULES {
        assert_eq!(tally.never_happened(), [], "the schedules no longer reach these cases");
    }
}

#[test]
fn rare_schedules_lose_no_word_and_converge() {
    let cases = [
        ("after a crash, another page takes a renamed one's name", 5_019_702),
        ("a page is renamed back, over the one that took its name", 7_068_570),
        ("two pages swap names", 8_025_328),
    ];
    for (case, seed) in cases {
        let mut world = World::new(seed, None, InMemory::default());
        if let Err(fault) = world.run() {
            panic!("{case}: {fault}\n{}", world.story());
        }
    }
}

#[test]
fn no_word_is_lost_to_a_purge_and_no_secret_is_kept_or_sent() {
    let (first, count) =
        (setting("FIRST_SEED").unwrap_or(0), setting("SCHEDULES").unwrap_or(USUAL_SCHEDULES / 4));
    let mut purges = 0;
    for seed in first..first + count {
        let mut world = World::new(seed, None, InMemory::default());
        purges +=
            leaks::run(&mut world).unwrap_or_else(|fault| panic!("seed {seed}: {fault}\n{}", world.story()));
    }
    println!("{count} schedules: {purges} purges");
    assert!(purges > 0);
}

#[test]
fn three_people_adding_notes_to_one_page_never_conflict_and_keep_each_note_once() {
    for seed in 0..50 {
        let mut world = World::new(seed, None, InMemory::default());
        if let Err(fault) = world.run_note_taking() {
            panic!("seed {seed}: {fault}\n{}", world.story());
        }
    }
}

#[test]
fn planted_faults_are_caught() {
    for plant in Plant::ALL {
        let caught = (0..USUAL_SCHEDULES).find_map(|seed| {
            World::new(seed, Some(plant), InMemory::default()).run().err().map(|fault| (seed, fault))
        });
        let (seed, fault) = caught.unwrap_or_else(|| panic!("{plant:?} went unnoticed"));
        println!("{plant:?}: caught by schedule {seed}: {}", fault.lines().next().unwrap());
    }
}
