//! What an agent waits for when ctx gives it text: the brief, a pointer on a prompt, and the look at each tool call.

mod support;

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use ctx_agents::sessions::{files_in, slug};
use serde_json::{Value, json};
use support::{CTX, Table, measure, run};
use tempfile::TempDir;

const RUNS: usize = 200;
const TURNS_A_SESSION: usize = 10;
/// With this much tool output in each turn a session is 1 MB, most of it bulk, as real ones are.
const OUTPUT_BYTES: usize = 98_000;
const VOCABULARY: usize = 20_000;
const KNOWN_ERROR: &str = "LedgerMismatchError: settlement batch checksum differs after currency conversion";
const UNRELATED: &str = "Rename the button on the login screen and make its label bold on small phones";

struct Scene {
    _scratch: TempDir,
    home: PathBuf,
    project: PathBuf,
}

/// Made-up words, the first few of them common, as in any language.
fn prose(random: &mut fastrand::Rng, words: usize) -> String {
    let word = |_| {
        let mut letters = fastrand::Rng::with_seed((VOCABULARY as f64).powf(random.f64()) as u64);
        (0..letters.usize(3..10)).map(|_| letters.lowercase()).collect::<String>()
    };
    (0..words).map(word).collect::<Vec<_>>().join(" ")
}

impl Scene {
    fn new(sessions: usize, pages: usize) -> Scene {
        let scratch = TempDir::new().unwrap();
        let top = fs::canonicalize(scratch.path()).unwrap();
        let scene = Scene { home: top.join("home"), project: top.join("project"), _scratch: scratch };
        let transcripts = scene.home.join(".claude/projects").join(slug(&scene.project));
        for folder in
            [&transcripts, &scene.project.join(".git"), &scene.project.join(".contexo/wiki/concepts")]
        {
            fs::create_dir_all(folder).unwrap();
        }
        fs::write(scene.project.join(".git/HEAD"), "ref: refs/heads/main\n").unwrap();
        let (random, output) = (&mut fastrand::Rng::with_seed(1), "x".repeat(OUTPUT_BYTES));
        for session in 0..sessions {
            let mut file =
                BufWriter::new(File::create(transcripts.join(format!("s{session}.jsonl"))).unwrap());
            for turn in 0..TURNS_A_SESSION {
                let time =
                    jiff::Timestamp::from_second(1_700_000_000 + (session * 3600 + turn) as i64).unwrap();
                let prompt =
                    if (session, turn) == (7, 3) { KNOWN_ERROR.to_owned() } else { prose(random, 30) };
                let result = json!([{"type": "tool_result", "content": output}]);
                for (kind, content) in
                    [("user", prompt.into()), ("user", result), ("assistant", prose(random, 200).into())]
                {
                    let (id, branch) = (random.u64(..).to_string(), ["main", "feature"][session % 2]);
                    let record = json!({"type": kind, "uuid": id, "timestamp": time, "cwd": scene.project,
                        "gitBranch": branch, "message": {"content": content}});
                    writeln!(file, "{record}").unwrap();
                }
            }
        }
        (0..pages).for_each(|number| scene.write_page(number, random));
        let handoff =
            json!({"summary": prose(random, 60), "thread": "Cents", "open_items": [prose(random, 20)]});
        let report =
            json!({"ctxfile_ingest_schema": "2", "source": {"harness": "codex"}, "session": handoff});
        run(&mut scene.fed(&["import", "-"], &report));
        run(&mut scene.ctx(&["recall", "refresh"]));
        scene
    }

    fn write_page(&self, number: usize, random: &mut fastrand::Rng) {
        let text = format!("---\nreasoning_summary: {}\n---\n{}\n", prose(random, 15), prose(random, 200));
        fs::write(self.project.join(format!(".contexo/wiki/concepts/page-{number}.md")), text).unwrap();
    }

    fn ctx(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(CTX);
        command.env_clear().env("HOME", &self.home).env("CONTEXO_REFRESH_DISABLE", "1");
        command.current_dir(&self.project).args(arguments);
        command
    }

    fn fed(&self, arguments: &[&str], input: &Value) -> Command {
        let (mut command, file) = (self.ctx(arguments), self.home.join("input.json"));
        fs::write(&file, input.to_string()).unwrap();
        command.stdin(File::open(file).unwrap());
        command
    }

    fn hook(&self, session: &str, event: &str, mut payload: Value) -> Command {
        (payload["session_id"], payload["hook_event_name"]) = (session.into(), event.into());
        payload["cwd"] = json!(self.project);
        self.fed(if event == "Stop" { &["capture", "turn"] } else { &["recall", "hook"] }, &payload)
    }

    fn start(&self, number: usize) -> Command {
        self.hook(&format!("new-{number}"), "SessionStart", json!({}))
    }

    /// A start that also sets off the refresh, once the last one has ended.
    fn start_and_refresh(&self, number: usize) -> Command {
        let file = |name| files_in(&self.home.join(".local"), usize::MAX).find(|file| file.ends_with(name));
        std::thread::sleep(Duration::from_millis(50));
        ctx_store::files::Lock::acquire(&file("refresh.lock").unwrap(), Duration::from_mins(1)).unwrap();
        file("pulled").inspect(|stamp| fs::remove_file(stamp).unwrap());
        let mut command = self.start(number);
        command.env_remove("CONTEXO_REFRESH_DISABLE");
        command
    }
}

/// A hook that said nothing would be fast too.
fn check(mut command: Command, expected: &str) {
    let output = command.output().unwrap();
    let said = String::from_utf8(output.stdout).unwrap();
    assert!(
        output.stderr.is_empty() && said.contains(expected) && said.is_empty() == expected.is_empty(),
        "{said}"
    );
}

fn main() {
    let table = Table::start("Recall");
    for (size, sessions, pages) in [("200 MB", 200, 200), ("2 GB", 2000, 2000)] {
        let scene = std::cell::LazyCell::new(|| Scene::new(sessions, pages));
        let row = |case: &str, runs, expected, command: &dyn Fn(usize) -> Command| {
            table.row(&format!("{size}: {case}"), || {
                check(command(usize::MAX), expected);
                measure(runs, command)
            });
        };
        let prompt = |number, prompt| {
            scene.hook(&format!("asker-{number}"), "UserPromptSubmit", json!({"prompt": prompt}))
        };
        row("`ctx brief`", RUNS, "page-", &|_| scene.ctx(&["brief"]));
        row("session start", RUNS, "page-", &|number| scene.start(number));
        row("start, setting off a refresh", 20, "page-", &|number| scene.start_and_refresh(number));
        row("start just after another session", RUNS, "Just ended.", &|number| {
            run(&mut scene.hook(
                &format!("ended-{number}"),
                "Stop",
                json!({"last_assistant_message": "Just ended."}),
            ));
            scene.start(number)
        });
        row("prompt with no match", RUNS, "", &|number| prompt(number, UNRELATED));
        row("prompt with a pointer", RUNS, "ctx-pointer", &|number| prompt(number, KNOWN_ERROR));
        row("after a shell command", RUNS, "", &|_| {
            scene.hook("new-0", "PostToolUse", json!({"tool_name": "Bash", "tool_input": {"command": "ls"}}))
        });
        row("start just after a page was added", 20, "page-", &|number| {
            scene.write_page(pages.saturating_add(number), &mut fastrand::Rng::new());
            scene.start(number)
        });
    }
}
