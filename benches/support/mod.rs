//! Times whole processes, as a user or an agent waits for them.
//!
//! Each run alternates with a process that does nothing. Machines differ and other work comes and
//! goes, but both suffer alike, so the ratio between the two holds where the times do not.

use std::env::consts::{ARCH, OS};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use wait4::Wait4;

pub const CTX: &str = env!("CARGO_BIN_EXE_ctx");

const WARM_UP_RUNS: usize = 5;

pub struct Measurement {
    median: Duration,
    slow: Duration,
    idle_median: Duration,
    /// Linux counts the memory of the benchmark itself as a floor, so benchmarks stream their fixtures.
    peak_bytes: u64,
}

/// Times `runs` commands. `prepare` makes each one from its number, and is not timed.
pub fn measure(runs: usize, prepare: impl FnMut(usize) -> Command) -> Measurement {
    let mut idle = Command::new(which::which("true").expect("`true` is on PATH"));
    idle.env_clear();
    measure_beside(idle, runs, prepare)
}

/// Like [`measure`], but alternating with `idle` instead of `true`.
pub fn measure_beside(
    mut idle: Command,
    runs: usize,
    mut prepare: impl FnMut(usize) -> Command,
) -> Measurement {
    let (mut times, mut idle_times, mut peak_bytes) = (Vec::new(), Vec::new(), 0);
    for number in 0..WARM_UP_RUNS + runs {
        let mut command = prepare(number);
        let (idle_time, _) = run(&mut idle);
        let (time, bytes) = run(&mut command);
        if number >= WARM_UP_RUNS {
            times.push(time);
            idle_times.push(idle_time);
            peak_bytes = peak_bytes.max(bytes);
        }
    }
    times.sort();
    idle_times.sort();
    Measurement {
        median: times[runs / 2],
        slow: times[runs * 95 / 100],
        idle_median: idle_times[runs / 2],
        peak_bytes,
    }
}

/// Runs a command that must succeed, and returns its time and its peak resident bytes.
pub fn run(command: &mut Command) -> (Duration, u64) {
    command.stdout(Stdio::null());
    let started = Instant::now();
    let usage = command.spawn().expect("the command starts").wait4().expect("the command ends");
    let time = started.elapsed();
    assert!(usage.status.success(), "{command:?} ended with {}", usage.status);
    (time, usage.rusage.maxrss)
}

/// A Markdown table, printed a row at a time.
pub struct Table {
    /// From `cargo bench --bench NAME -- FILTER`.
    filter: Option<String>,
}

impl Table {
    pub fn start(title: &str) -> Table {
        Table::start_beside("`true`", title)
    }

    /// For cases that are measured beside the command `idle`.
    pub fn start_beside(idle: &str, title: &str) -> Table {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        println!("{title} ({OS}, {ARCH}, {cores} cores)\n");
        print_row("Case", ["Median", "95th pct", idle, "Ratio", "Peak RSS"].map(String::from));
        print_row("---", ["---:"; 5].map(String::from));
        Table { filter: std::env::args().skip(1).find(|argument| !argument.starts_with('-')) }
    }

    /// Measures and prints a case, unless the filter leaves it out.
    pub fn row(&self, case: &str, measure: impl FnOnce() -> Measurement) {
        if self.filter.as_ref().is_some_and(|filter| !case.contains(filter)) {
            return;
        }
        let Measurement { median, slow, idle_median, peak_bytes } = measure();
        let millis = |time: Duration| format!("{:.2} ms", time.as_secs_f64() * 1e3);
        let ratio = format!("{:.2}", median.div_duration_f64(idle_median));
        let peak = format!("{:.1} MB", peak_bytes as f64 / 1e6);
        print_row(case, [millis(median), millis(slow), millis(idle_median), ratio, peak]);
    }
}

fn print_row(case: &str, cells: [String; 5]) {
    println!("| {case:<44} | {} |", cells.map(|cell| format!("{cell:>8}")).join(" | "));
}
