//! What reported sessions cost as they pile up: `cargo bench --bench reports [-- FILTER]`.

mod support;

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;

use crate::support::{CTX, Table, measure, run};

const RUNS: usize = 15;
const SESSIONS_IN_A_THREAD: usize = 20;
const SENTENCE: &str = "The total was truncated with `int()`, so it now rounds half-even, once per invoice. ";

fn main() {
    let table = Table::start("Reported sessions, as whole processes");
    for count in [1_000, 10_000] {
        let scratch = TempDir::new().unwrap();
        let (payloads, export) = (scratch.path().join("payloads.json"), scratch.path().join("full"));
        let new_store = |name: &str| {
            fs::create_dir_all(scratch.path().join(name).join(".contexo")).unwrap();
            scratch.path().join(name)
        };
        let full = new_store("full");
        run(ctx(&full, &["import"]).arg(write_payloads(&payloads, 0..count)));
        run(&mut ctx(&full, &["export", "--profile", "full"]));

        let row = |case: &str, prepare: &dyn Fn(usize) -> Command| {
            table.row(&format!("{case}, {count} sessions"), || measure(RUNS, prepare));
        };
        let import = |project: &Path, file: PathBuf| {
            let mut command = ctx(project, &["import"]);
            command.arg(file);
            command
        };
        row("Save one", &|number| {
            import(&full, write_payloads(&payloads, count + number..count + number + 1))
        });
        row("Show a thread", &|_| ctx(&full, &["threads", "show", "topic 7"]));
        row("Erase one", &|number| ctx(&full, &["ingest", "rm", &format!("session-{number}")]));
        row("Import a full export", &|number| {
            let _ = fs::remove_dir_all(scratch.path().join(format!("empty-{}", number.wrapping_sub(1))));
            import(&new_store(&format!("empty-{number}")), export.join(".ctxfile/context.json"))
        });
    }
}

fn ctx(project: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(CTX);
    command.env_clear().env("HOME", project.join(".home")).current_dir(project).args(arguments);
    command
}

/// Digests of about 1.5 KB.
fn write_payloads(file: &Path, numbers: std::ops::Range<usize>) -> PathBuf {
    let mut out = BufWriter::new(File::create(file).unwrap());
    for number in numbers {
        let session = json!({
            "session_id": format!("session-{number}"),
            "thread": format!("Topic {}", number / SESSIONS_IN_A_THREAD),
            "summary": SENTENCE.repeat(10),
            "key_decisions": vec![SENTENCE; 5],
            "open_items": vec![SENTENCE; 3],
        });
        let payload =
            json!({"ctxfile_ingest_schema": "2", "source": {"harness": "codex"}, "session": session});
        writeln!(out, "```\n{payload}\n```").unwrap();
    }
    file.to_owned()
}
