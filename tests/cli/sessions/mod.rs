//! Sessions that are read from the agents' own stores.

mod agents;
mod digests;
mod pause;
mod removal;
mod scanning;
mod stores;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use ctx_agents::sessions::{files_in, slug};
use jiff::Timestamp;
use serde_json::{Value, json};

use crate::support::{CTX, Person, run, write};

const PARENT: &str = "671af091-34ff-4629-9e9c-47d008f224a5";
const FORK: &str = "40738cee-51fa-47c9-8b40-e1daf194f93c";

fn initialized() -> Person {
    let person = Person::new("dev");
    person.ctx(&["init", "--no-hooks", "--no-mcp"]).ok();
    person
}

/// Puts a sample's text files and databases in the person's home, as if they had been recorded in the person's project.
fn lay_out(person: &Person, sample: &str) {
    let home = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples").join(sample).join("home");
    for file in files_in(&home, usize::MAX) {
        let Ok(text) = fs::read_to_string(&file) else { continue };
        let name = file.strip_prefix(&home).unwrap().to_str().unwrap();
        let path = person.home.join(name.replace("home-dev-work-billing-api", &slug(&person.project)[1..]));
        let text = text.replace("/home/dev/work/billing-api", person.project.to_str().unwrap());
        write(&path, &text);
        if path.extension().is_some_and(|extension| extension == "sql") {
            rusqlite::Connection::open(path.with_extension("")).unwrap().execute_batch(&text).unwrap();
        }
    }
}

/// A Claude Code session that the test writes as the agent would.
struct Chat<'a> {
    person: &'a Person,
    id: &'a str,
    cwd: PathBuf,
    has_times: bool,
}

impl<'a> Chat<'a> {
    fn new(person: &'a Person, id: &'a str) -> Chat<'a> {
        Chat { person, id, cwd: person.project.clone(), has_times: true }
    }

    fn file(&self) -> PathBuf {
        self.person.home.join(format!(".claude/projects/{}/{}.jsonl", slug(&self.cwd), self.id))
    }

    fn append(&self, text: &str) {
        fs::create_dir_all(self.file().parent().unwrap()).unwrap();
        fs::File::options()
            .create(true)
            .append(true)
            .open(self.file())
            .unwrap()
            .write_all(text.as_bytes())
            .unwrap();
    }

    fn say_at(&self, kind: &str, text: &str, time: Timestamp) {
        let mut record =
            json!({"type": kind, "sessionId": self.id, "cwd": self.cwd, "message": {"content": text}});
        if self.has_times {
            (record["timestamp"], record["uuid"]) =
                (json!(time), json!(format!("{}-{kind}-{time}", self.id)));
        }
        self.append(&format!("{record}\n"));
    }

    fn say(&self, kind: &str, text: &str) {
        self.say_at(kind, text, Timestamp::now());
    }

    /// A turn that no hook hears of.
    fn turn(&self, prompt: &str) {
        self.say("user", prompt);
        self.say("assistant", &format!("Re: {prompt}"));
    }

    fn hook(&self, event: &str, field: &str, text: &str) {
        let payload = json!({"hook_event_name": event, "session_id": self.id, "cwd": self.cwd, "transcript_path": self.file(), field: text});
        let done = run(self.person.command(CTX).args(["capture", "turn"]), payload.to_string().as_bytes());
        assert_eq!((done.code, done.stdout, done.stderr), (Some(0), String::new(), String::new()));
    }

    fn hooked_prompt(&self, prompt: &str) {
        self.hook("UserPromptSubmit", "prompt", prompt);
        self.say("user", prompt);
    }

    fn hooked_reply(&self, reply: &str) {
        self.say("assistant", reply);
        self.hook("Stop", "last_assistant_message", reply);
    }

    fn hooked_turn(&self, prompt: &str) {
        self.hooked_prompt(prompt);
        self.hooked_reply(&format!("Re: {prompt}"));
    }

    /// A new session that starts with a copy of this one's records.
    fn fork(&self, id: &'a str) -> Chat<'a> {
        let fork = Chat { id, cwd: self.cwd.clone(), ..*self };
        fs::copy(self.file(), fork.file()).unwrap();
        fork
    }
}

fn column(rows: &Value, name: &str) -> Vec<String> {
    rows.as_array().unwrap().iter().map(|row| row[name].as_str().unwrap_or_default().to_owned()).collect()
}

/// In order of name.
fn ids(person: &Person) -> Vec<String> {
    let mut ids = column(&person.ctx(&["sessions", "list", "--json"]).json(), "id");
    ids.sort();
    ids
}

fn shown(person: &Person, id: &str) -> Value {
    person.ctx(&["sessions", "show", id, "--json"]).json()
}

fn prompts(person: &Person, id: &str) -> Vec<String> {
    column(&shown(person, id)["turns"], "user")
}

/// Whether `text` is in the bytes of any file that ctx keeps.
fn is_kept(person: &Person, text: &str) -> bool {
    let mut files = files_in(&person.store(""), usize::MAX)
        .chain(files_in(&person.home.join(".local/share/ctx-memory"), usize::MAX));
    files.any(|file| String::from_utf8_lossy(&fs::read(file).unwrap()).contains(text))
}
