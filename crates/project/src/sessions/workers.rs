//! Parses sources on every core, and hands what they hold to one writer in pieces of bounded size.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;

use ctx_agents::Agent;
use ctx_agents::sessions::{Bookmark, Error, Event, Outcome, Parser, ProjectFolders, Source};

/// The one writer cannot keep up with more.
const MOST_WORKERS: usize = 8;
const PIECE_BYTES: usize = 256 * 1024;

pub struct Job {
    pub agent: Agent,
    pub parser: &'static Parser,
    pub source: Source,
    pub bookmark: Option<Bookmark>,
}

/// The next events of one job. Its last piece has the outcome.
pub struct Piece {
    pub job: usize,
    pub events: Vec<Event>,
    pub outcome: Option<Outcome>,
}

/// Runs `write` on this thread while the jobs are parsed. The workers stop once it drops the receiver.
pub fn parse_all<T>(jobs: &[Job], project: &ProjectFolders, write: impl FnOnce(Receiver<Piece>) -> T) -> T {
    let workers = thread::available_parallelism().map_or(1, usize::from).min(MOST_WORKERS).min(jobs.len());
    let (sender, pieces) = mpsc::sync_channel(4 * MOST_WORKERS);
    let next = &AtomicUsize::new(0);
    thread::scope(|scope| {
        for sender in vec![sender; workers] {
            scope.spawn(move || {
                let mut claimed = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed))
                    .take_while(|&job| job < jobs.len());
                claimed.try_for_each(|job| parse(job, &jobs[job], project, &sender))
            });
        }
        write(pieces)
    })
}

fn parse(
    job: usize,
    Job { parser, source, bookmark, .. }: &Job,
    project: &ProjectFolders,
    sender: &SyncSender<Piece>,
) -> Option<()> {
    let (mut events, mut bytes) = (Vec::new(), 0);
    let mut gather = |event: Event| {
        if let Event::Turn(_, turn) = &event {
            bytes += turn.size();
        }
        events.push(event);
        if bytes > PIECE_BYTES {
            // If the writer has gone, the last piece finds that out too.
            let _ = sender.send(Piece { job, events: std::mem::take(&mut events), outcome: None });
            bytes = 0;
        }
    };
    let outcome = panic::catch_unwind(AssertUnwindSafe(|| {
        parser.read_on(source, bookmark.clone(), project, &mut gather)
    }));
    let outcome = outcome.unwrap_or_else(|_| Outcome {
        damage: Some(Error::Malformed("the parser failed unexpectedly; please report it")),
        ..Outcome::default()
    });
    sender.send(Piece { job, events, outcome: Some(outcome) }).ok()
}
