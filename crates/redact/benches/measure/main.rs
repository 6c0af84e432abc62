//! Measures misses, findings in real files and speed.
//!
//! `cargo bench -p ctx-memory-redact -- [--list] [--seed=N] DIR...`, where `--list` prints each miss
//! and finding for a reader to judge.

mod corpus;
mod misses;
#[path = "../../tests/samples/mod.rs"]
mod samples;
mod speed;

use std::path::Path;

fn main() -> std::io::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let has = |flag| arguments.iter().any(|argument| argument == flag);
    if has(speed::CHILD_FLAG) {
        return speed::time_first_call();
    }
    // `cargo test --all-targets` runs this program too, without `--bench`.
    if !has("--bench") {
        return Ok(());
    }
    let seed = arguments.iter().find_map(|argument| argument.strip_prefix("--seed="));
    misses::report(seed.map_or(Ok(1), str::parse).map_err(std::io::Error::other)?, has("--list"));
    for directory in arguments.iter().filter(|argument| !argument.starts_with("--")) {
        corpus::report(Path::new(directory), has("--list"))?;
    }
    speed::report()
}
