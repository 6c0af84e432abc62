//! Times work in turn with its references. Machines differ and other load comes and goes, but both suffer alike,
//! so a ratio holds where the times do not.

#![allow(dead_code, reason = "each benchmark uses a part of it")]

use std::io::{BufRead, BufReader, Seek};
use std::iter::Sum;
use std::process::Command;
use std::time::{Duration, Instant};

use wait4::Wait4;

/// A row runs until it has had this long, within these counts. One more run comes first, and is not counted.
const BUDGET: Duration = Duration::from_millis(400);
const RUNS: std::ops::RangeInclusive<usize> = 3..=201;

#[derive(Clone, Copy)]
pub struct Sample {
    pub time: Duration,
    pub peak_bytes: u64,
}

impl Sum for Sample {
    fn sum<Samples: Iterator<Item = Sample>>(samples: Samples) -> Sample {
        let both = |one: Sample, next: Sample| Sample {
            time: one.time + next.time,
            peak_bytes: one.peak_bytes.max(next.peak_bytes),
        };
        samples.reduce(both).expect("there is a step")
    }
}

/// Does the work once, and gives the part that counts.
type Work<Scene> = Box<dyn Fn(&Scene) -> Sample>;

pub struct Row<Scene> {
    pub name: String,
    work: Work<Scene>,
    references: Vec<(&'static str, Work<Scene>)>,
    most_runs: usize,
}

pub struct Timing {
    ours: Sample,
    references: Vec<(&'static str, Sample)>,
}

impl<Scene> Row<Scene> {
    pub fn new(name: impl Into<String>, work: impl Fn(&Scene) -> Sample + 'static) -> Self {
        Row { name: name.into(), work: Box::new(work), references: Vec::new(), most_runs: *RUNS.end() }
    }

    pub fn beside(mut self, name: &'static str, work: impl Fn(&Scene) -> Sample + 'static) -> Self {
        self.references.push((name, Box::new(work)));
        self
    }

    pub fn at_most(self, most_runs: usize) -> Self {
        Row { most_runs, ..self }
    }

    /// For a peer, which may not be there.
    pub fn beside_if(
        self,
        is_there: bool,
        name: &'static str,
        work: impl Fn(&Scene) -> Sample + 'static,
    ) -> Self {
        if is_there { self.beside(name, work) } else { self }
    }

    pub fn measure(&self, scene: &Scene, with_references: bool) -> Timing {
        let references = if with_references { &self.references[..] } else { &[] };
        let works = || [&self.work].into_iter().chain(references.iter().map(|(_, work)| work));
        let round = || works().map(|work| work(scene)).collect::<Vec<_>>();
        round();
        let (started, mut rounds) = (Instant::now(), Vec::new());
        while rounds.len() < *RUNS.start() || (rounds.len() < self.most_runs && started.elapsed() < BUDGET) {
            rounds.push(round());
        }
        let median = |at: usize| {
            let mut times: Vec<_> = rounds.iter().map(|round| round[at].time).collect();
            times.sort();
            let peak_bytes = rounds.iter().map(|round| round[at].peak_bytes).max().unwrap();
            Sample { time: times[times.len() / 2], peak_bytes }
        };
        let references = references.iter().zip(1..).map(|((name, _), at)| (*name, median(at))).collect();
        Timing { ours: median(0), references }
    }
}

/// Measures the rows in order, and prints a line of a Markdown table for each.
pub fn print_rows<Scene>(scene: &Scene, rows: impl IntoIterator<Item = Row<Scene>>) {
    for row in rows {
        let timing = row.measure(scene, true);
        println!("| {} | {} | {} |", row.name, timing.cell(), timing.references());
    }
}

impl Timing {
    pub fn cell(&self) -> String {
        format!("{}, {:.0} MB", milliseconds(self.ours.time), self.ours.peak_bytes as f64 / 1e6)
    }

    pub fn references(&self) -> String {
        let ratio = |(name, theirs): &(&str, Sample)| {
            let ratio = self.ours.time.div_duration_f64(theirs.time);
            format!("{ratio:.*} × {name} ({})", if ratio < 0.1 { 3 } else { 2 }, milliseconds(theirs.time))
        };
        self.references.iter().map(ratio).collect::<Vec<_>>().join("; ")
    }
}

fn milliseconds(time: Duration) -> String {
    let count = time.as_secs_f64() * 1e3;
    format!("{count:.*} ms", usize::from(count < 100.0) + usize::from(count < 3.0))
}

/// Runs a whole process, which must succeed and print `expected`: work that was not done would be quick too.
#[track_caller]
pub fn run(command: &mut Command, expected: &str) -> Sample {
    let mut output = tempfile::tempfile().unwrap();
    command.stdout(output.try_clone().unwrap()).stderr(output.try_clone().unwrap());
    let started = Instant::now();
    let usage = command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}")).wait4().unwrap();
    let time = started.elapsed();
    // Linux counts this process's memory as a floor under the child's, so nothing large is ever held here.
    output.rewind().unwrap();
    let mut last = String::new();
    let is_said = BufReader::new(output).lines().map(Result::unwrap).any(|line| {
        last = line;
        last.contains(expected)
    });
    assert!(
        usage.status.success() && (is_said || expected.is_empty()),
        "{command:?} did not print {expected:?}: {last}"
    );
    Sample { time, peak_bytes: usage.rusage.maxrss }
}
