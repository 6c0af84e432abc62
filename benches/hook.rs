//! What the capture hook costs an agent: `cargo bench --bench hook [-- FILTER]`.

mod support;

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use ctx_store::Layout;
use ctx_store::buffers::Record;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::{CTX, Measurement, Table, measure, run};

const RUNS: usize = 300;
const KB: usize = 1000;
const MB: usize = 1000 * KB;

const SESSION: &str = "671af091-34ff-4629-9e9c-47d008f224a5";
/// A recorded session. Its first turn reads a file and edits it.
const SAMPLE: &str = include_str!(
    "../tests/samples/claude/home/.claude/projects/-home-dev-work-billing-api/671af091-34ff-4629-9e9c-47d008f224a5.jsonl"
);
const PROMPT: &str = "Invoice totals are off by a cent. Fix the rounding in src/invoice.py.";
const SENTENCE: &str = "The total was truncated with `int()`, so it now rounds half-even, once per invoice. ";

#[derive(Clone, Copy, PartialEq)]
enum Timed {
    Prompt,
    Stop,
    /// With no prompt hook and no reply in the payload, so that everything comes from the transcript.
    BareStop,
}

#[derive(Clone, Copy)]
struct Case {
    timed: Timed,
    transcript_bytes: usize,
    /// The size of one more tool result in the last turn.
    result_bytes: usize,
    /// The buffer starts full and so stays between 400 and 500 records.
    full_buffer: bool,
    other_buffers: usize,
    secrets: bool,
}

fn main() {
    let stop = Case {
        timed: Timed::Stop,
        transcript_bytes: 50 * KB,
        result_bytes: 0,
        full_buffer: false,
        other_buffers: 0,
        secrets: false,
    };
    let table = Table::start("ctx capture turn, as a whole process");
    for (name, case) in [
        ("Prompt", Case { timed: Timed::Prompt, ..stop }),
        ("Prompt with secrets", Case { timed: Timed::Prompt, secrets: true, ..stop }),
        ("Stop, 50 KB transcript", stop),
        ("Stop, 100 MB transcript", Case { transcript_bytes: 100 * MB, ..stop }),
        ("Stop-only wiring, 50 KB transcript", Case { timed: Timed::BareStop, ..stop }),
        (
            "Stop-only wiring, 100 MB transcript",
            Case { timed: Timed::BareStop, transcript_bytes: 100 * MB, ..stop },
        ),
        ("Stop with secrets", Case { secrets: true, ..stop }),
        ("Stop, full buffer", Case { full_buffer: true, ..stop }),
        ("Stop, 500 other buffers", Case { other_buffers: 500, ..stop }),
        ("Stop, 5 MB tool result in the last turn", Case { result_bytes: 5 * MB, ..stop }),
    ] {
        table.row(name, || case.measure());
    }
}

impl Case {
    fn measure(self) -> Measurement {
        let project = Project::new(self);
        let secrets = if self.secrets { made_up_secrets() } else { String::new() };
        let (prompt, reply) = (format!("{PROMPT}{secrets}"), SENTENCE.repeat(12) + &secrets);
        let event = |name: &str, turn: usize, field: &str, text: &str| {
            project.hook(json!({"hook_event_name": name, "prompt_id": turn.to_string(), field: text}))
        };
        let submit = |turn| event("UserPromptSubmit", turn, "prompt", &prompt);
        let stop = |turn| event("Stop", turn, "last_assistant_message", &reply);
        let measurement = measure(RUNS, |turn| match self.timed {
            Timed::Prompt => {
                if turn > 0 {
                    run(&mut stop(turn - 1));
                }
                submit(turn)
            }
            Timed::Stop => {
                run(&mut submit(turn));
                stop(turn)
            }
            Timed::BareStop => {
                // The transcript stays the same, so its turn would otherwise count as a repeat.
                fs::write(&project.buffer, "{\"turn\":1}\n").unwrap();
                project.hook(json!({"hook_event_name": "Stop"}))
            }
        });

        // A hook exits 0 whatever happens, so only the buffer shows that it did its work.
        let last = BufReader::new(File::open(&project.buffer).unwrap()).lines().last().unwrap().unwrap();
        let last: Record = serde_json::from_str(&last).unwrap();
        assert!(last.user.starts_with(PROMPT) && !last.assistant.is_empty(), "{last:?}");
        assert!(last.turn >= RUNS as u64 || last.tools == ["Read", "Edit"], "{last:?}");
        assert_eq!(last.assistant.contains("[REDACTED"), self.secrets);
        measurement
    }
}

fn made_up_secrets() -> String {
    let noise = "Zq8mK2xV7nB4";
    format!("\nexport GH=ghp_{}\nDB_PASSWORD={noise}\npostgres://app:{noise}@db/app", noise.repeat(3))
}

struct Project {
    scratch: TempDir,
    transcript: PathBuf,
    buffer: PathBuf,
}

impl Project {
    fn new(case: Case) -> Project {
        let scratch = TempDir::new().unwrap();
        let pending = Layout::at(scratch.path()).pending_dir();
        fs::create_dir_all(&pending).unwrap();
        fs::create_dir(scratch.path().join(".git")).unwrap();
        for other in 0..case.other_buffers {
            fs::write(pending.join(format!("{other:036}.jsonl")), "{\"turn\":1}\n").unwrap();
        }
        let buffer = pending.join(format!("{SESSION}.jsonl"));
        if case.full_buffer {
            let mut file = File::create(&buffer).unwrap();
            for turn in 1..=500 {
                let record = json!({"turn": turn, "user": "u".repeat(2048), "assistant": "a".repeat(4096)});
                file.write_all(format!("{record}\n").as_bytes()).unwrap();
            }
        }
        let transcript = scratch.path().join("transcript.jsonl");
        write_transcript(&transcript, case).unwrap();
        Project { scratch, transcript, buffer }
    }

    fn hook(&self, mut payload: Value) -> Command {
        payload["session_id"] = json!(SESSION);
        payload["cwd"] = json!(self.scratch.path());
        payload["transcript_path"] = json!(self.transcript);
        let stdin = self.scratch.path().join("payload.json");
        fs::write(&stdin, payload.to_string()).unwrap();
        let mut command = Command::new(CTX);
        command.env_clear().args(["capture", "turn"]).stdin(File::open(stdin).unwrap());
        command
    }
}

/// Repeats the sample's first turn until the transcript has its size.
fn write_transcript(path: &Path, case: Case) -> std::io::Result<()> {
    let line_start = |text: &str| SAMPLE[..SAMPLE.find(text).unwrap()].rfind('\n').unwrap() + 1;
    let turn = &SAMPLE[..line_start("stop_hook_summary")];
    let (work, reply) = turn.split_at(line_start("Fixed: total_cents"));

    let mut file = BufWriter::new(File::create(path)?);
    for _ in 1..case.transcript_bytes.div_ceil(turn.len()) {
        file.write_all(turn.as_bytes())?;
    }
    file.write_all(work.as_bytes())?;
    if case.result_bytes > 0 {
        file.write_all(br#"{"type":"user","message":{"role":"user","content":"#)?;
        file.write_all(br#"[{"tool_use_id":"t","type":"tool_result","content":""#)?;
        for _ in 0..case.result_bytes / SENTENCE.len() {
            write!(file, "{SENTENCE}\\n")?;
        }
        file.write_all(b"\"}]}}\n")?;
    }
    file.write_all(reply.as_bytes())?;
    // Otherwise the kernel would be writing the file out while the hook is timed.
    file.into_inner()?.sync_all()
}
