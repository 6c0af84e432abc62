//! What it costs to read agents' transcripts: the first time, when nothing is new, and when a little is.

mod support;

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use ctx_agents::sessions::slug;
use serde_json::{Value, json};
use support::{CTX, Table, measure, run};
use tempfile::TempDir;

const MEGABYTE: u64 = 1_000_000;
const CLAUDE_SAMPLE: &str = include_str!(
    "../tests/samples/claude/home/.claude/projects/-home-dev-work-billing-api/671af091-34ff-4629-9e9c-47d008f224a5.jsonl"
);
const CODEX_SAMPLE: &str = include_str!(
    "../tests/samples/codex/home/.codex/sessions/2027/01/04/rollout-2027-01-04T00-51-44-01a2de2e-47d0-7883-841a-e07b089621c0.jsonl"
);
const PROSE: &str =
    "The total is rounded once, in `total_cents`, so the token count of a refund stays the same.\n";

#[derive(Clone, Copy)]
enum Shape {
    /// A recorded session over and over, with new ids each time.
    Claude,
    Codex,
    /// Only prompts and replies, so every byte is redacted and stored.
    Talk,
}

struct Scene {
    _scratch: TempDir,
    home: PathBuf,
    project: PathBuf,
    /// How many pieces have been written, which makes each one's ids new.
    pieces: usize,
}

impl Scene {
    fn new(shape: Shape, sessions: usize, bytes_each: u64) -> Scene {
        let scratch = TempDir::new().unwrap();
        let top = fs::canonicalize(scratch.path()).unwrap();
        let mut scene =
            Scene { home: top.join("home"), project: top.join("project"), _scratch: scratch, pieces: 0 };
        fs::create_dir_all(scene.project.join(".contexo")).unwrap();
        (0..sessions).for_each(|session| scene.grow(shape, session, bytes_each));
        scene
    }

    fn grow(&mut self, shape: Shape, session: usize, bytes: u64) {
        let id = format!("00000000-0000-7000-8000-{session:012}");
        let path = self.home.join(match shape {
            Shape::Codex => {
                format!(".codex/sessions/2027/01/{:02}/rollout-2027-01-04T00-00-00-{id}.jsonl", session % 28)
            }
            _ => format!(".claude/projects/{}/{id}.jsonl", slug(&self.project)),
        });
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut file = BufWriter::new(File::options().create(true).append(true).open(path).unwrap());
        let mut written = 0;
        while written < bytes {
            let piece = self
                .piece(shape, &id)
                .replace("2027-01-04T", &self.day())
                .replace("/home/dev/work/billing-api", self.project.to_str().unwrap());
            file.write_all(piece.as_bytes()).unwrap();
            written += piece.len() as u64;
        }
        file.flush().unwrap();
    }

    fn piece(&mut self, shape: Shape, session: &str) -> String {
        self.pieces += 1;
        let number = self.pieces;
        match shape {
            Shape::Claude => CLAUDE_SAMPLE.replace("671af091-34ff-4629-9e9c-47d008f224a5", session).replace("uid\":\"", &format!("uid\":\"{number}")),
            Shape::Codex => CODEX_SAMPLE.replace("01a2de2e-47d0-7883-841a-e07b089621c0", session).replace("turn_id\":\"", &format!("turn_id\":\"{number}")),
            Shape::Talk => [("user", 3), ("assistant", 30)]
                .map(|(kind, lines)| {
                    let message = json!({"content": PROSE.repeat(lines)});
                    let time = "2027-01-04T00:00:00.000Z";
                    format!("{}\n", json!({"type": kind, "uuid": format!("{kind}{number}"), "timestamp": time, "cwd": self.project, "message": message}))
                })
                .concat(),
        }
    }

    /// Each piece is a day after the last, since a transcript's times do not run backwards.
    fn day(&self) -> String {
        let start = jiff::Timestamp::from_second(self.pieces as i64 * 24 * 3600).unwrap();
        start.strftime("%FT").to_string()
    }

    fn ctx(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(CTX);
        command.env_clear().env("HOME", &self.home).current_dir(&self.project).args(arguments);
        command
    }

    fn scan(&self) -> Command {
        self.ctx(&["sessions", "scan"])
    }

    fn first_scan(&self) -> Command {
        let _ = fs::remove_dir_all(self.home.join(".local"));
        self.scan()
    }

    /// A scan that read nothing would be fast too.
    fn check(&self, sessions: usize, turns_a_piece: u64) {
        let listed = self.ctx(&["sessions", "list", "--json"]).stderr(Stdio::inherit()).output().unwrap();
        let rows: Vec<Value> = serde_json::from_slice(&listed.stdout).unwrap();
        let turns: u64 = rows.iter().map(|row| row["turn_count"].as_u64().unwrap()).sum();
        assert_eq!((rows.len(), turns), (sessions, turns_a_piece * self.pieces as u64));
    }
}

fn main() {
    let table = Table::start("Scanning sessions");
    for (name, shape, turns) in
        [("Claude Code", Shape::Claude, 4), ("Codex", Shape::Codex, 4), ("only talk", Shape::Talk, 1)]
    {
        for (case, sessions, bytes, runs) in
            [("200 MB in 200 sessions", 200, MEGABYTE, 7), ("one 1 GB session", 1, 1000 * MEGABYTE, 1)]
        {
            table.row(&format!("{case}, {name}"), || {
                let scene = Scene::new(shape, sessions, bytes);
                let measured = measure(runs, |_| scene.first_scan());
                scene.check(sessions, turns);
                measured
            });
        }
    }
    for (name, shape, sessions) in [
        ("Claude Code", Shape::Claude, 1000),
        ("Codex", Shape::Codex, 1000),
        ("only talk", Shape::Talk, 10_000),
    ] {
        table.row(&format!("nothing new in {sessions}, {name}"), || {
            let scene = Scene::new(shape, sessions, 1);
            run(&mut scene.scan());
            measure(100, |_| scene.scan())
        });
    }
    table.row("4 new turns in a 200 MB session", || {
        let mut scene = Scene::new(Shape::Claude, 1, 200 * MEGABYTE);
        let measured = measure(50, |_| {
            scene.grow(Shape::Claude, 0, 1);
            scene.scan()
        });
        scene.check(1, 4);
        measured
    });
}
