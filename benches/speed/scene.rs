//! A project of one size: code, pages that are on a server, transcripts and digests.

use std::cell::{Cell, OnceCell, RefCell};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use ctx_anchors::{Anchors, Citation, Lines, Tree};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::clients::{Browser, Mcp, Running};
use crate::text::Text;
use crate::timing::{Sample, run};
use crate::transcripts::Transcript;
use crate::{Options, Size};

pub const CTX: &str = env!("CARGO_BIN_EXE_ctx");
pub const PAGES: &str = ".contexo/wiki/concepts";
pub const CITED: Lines = Lines { first: 11, last: 17 };
const MEGABYTE: usize = 1_000_000;
const DIGESTS_IN_A_THREAD: usize = 10;

pub struct Scene {
    pub size: Size,
    pub options: Options,
    pub home: PathBuf,
    pub project: PathBuf,
    pub url: String,
    pub token: String,
    pub text: RefCell<Text>,
    outputs: Vec<String>,
    counter: Cell<usize>,
    mcp: OnceCell<RefCell<Mcp>>,
    pub ui: OnceCell<Browser>,
    pub team: OnceCell<Browser>,
    pub server: Running,
    _scratch: TempDir,
}

pub fn source_file(number: usize) -> String {
    format!("packages/p{}/m{}/file{number}.py", number / 1_000, number / 50)
}

pub fn write(file: &Path, text: &str) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, text).unwrap();
}

fn command(home: &Path, program: impl AsRef<OsStr>, folder: &Path) -> Command {
    let mut command = Command::new(which::which(program).expect("git and ripgrep are on PATH"));
    command.env_clear().env("HOME", home).env("PATH", std::env::var_os("PATH").unwrap()).current_dir(folder);
    command
}

impl Scene {
    pub fn new(size: Size, options: &Options) -> Scene {
        let scratch =
            tempfile::Builder::new().prefix("ctx-speed-").disable_cleanup(options.keep).tempdir().unwrap();
        let home = scratch.path().canonicalize().unwrap();
        eprintln!("{size:?}: generating {}", home.display());
        write(&home.join(".gitconfig"), "[user]\nname = bench\nemail = bench@example.com\n[gc]\nauto = 0\n");
        let mut server =
            Running::start(command(&home, CTX, &home).args(["serve", "--listen-addr", "127.0.0.1:0"]));
        let url = server.address();
        let admin = ["admin", "token", "--email", "bench@example.com", "--name", "bench"];
        let token = Running::start(command(&home, CTX, &home).args(admin)).address();
        let mut text = Text::new(options.seed);
        let scene = Scene {
            size,
            options: options.clone(),
            project: home.join("project"),
            home,
            url,
            token,
            outputs: (0..500).map(|_| text.code(30)).collect(),
            text: RefCell::new(text),
            counter: Cell::new(0),
            mcp: OnceCell::new(),
            ui: OnceCell::new(),
            team: OnceCell::new(),
            server,
            _scratch: scratch,
        };
        scene.write_code();
        scene.join(&scene.project, "main");
        scene.write_pages(&scene.project.join(PAGES));
        run(&mut scene.ctx(&["push", "--yes"]), "Pushed");
        scene.write_sessions();
        scene.settle();
        run(&mut scene.ctx(&["recall", "refresh"]), "");
        scene.settle();
        scene
    }

    fn write_code(&self) {
        let text = &mut *self.text.borrow_mut();
        write(&self.project.join("PLAN.md"), &text.sentences(40));
        write(&self.project.join("README.md"), &text.sentences(40));
        (0..self.size.source_files())
            .for_each(|number| write(&self.project.join(source_file(number)), &text.code(40)));
        let commit: &[&[&str]] = &[&["add", "--all"], &["commit", "--message=Start"]];
        self.git(&self.project, &[&["init", "--initial-branch=main"]]);
        self.git(&self.project, commit);
    }

    /// The same pages every time. Every second one cites lines of the source file that has its number.
    pub fn write_pages(&self, folder: &Path) {
        let mut text = Text::new(self.options.seed + 1);
        for number in 0..self.size.pages() {
            let (summary, tag, related) = (text.words(10).replace('`', ""), text.word(), number / 2);
            let mut head = format!(
                "updated: 2027-01-04T09:00:00Z\ntags: [{tag}]\nrelated: [page-{related}]\nreasoning_summary: {summary}"
            );
            if number % 2 == 0 {
                let citation = Citation { path: source_file(number), lines: Some(CITED) };
                let anchors = vec![Tree::on_disk(&self.project, None, |_| false).cite(&citation, 0).unwrap()];
                let print = Anchors { anchors, ..Anchors::default() }.fingerprints().remove(0);
                head += &format!("\nfiles:\n  - {citation}\nfingerprints:\n  - {print}");
            }
            write(&folder.join(format!("page-{number}.md")), &format!("---\n{head}\n---\n{}", text.body()));
        }
    }

    fn write_sessions(&self) {
        for number in 0..self.size.transcripts() {
            let began =
                Timestamp::now() - SignedDuration::from_hours((self.size.transcripts() - number) as i64);
            self.transcript(number).grow(&mut self.text.borrow_mut(), &self.outputs, MEGABYTE, began);
        }
        let mut payloads = BufWriter::new(File::create(self.home.join("payloads")).unwrap());
        for number in 0..self.size.digests() {
            let session = self.digest(&format!("digest-{number}"), number / DIGESTS_IN_A_THREAD);
            writeln!(payloads, "```\n{}\n```", Scene::payload(session)).unwrap();
        }
        drop(payloads);
        run(self.ctx(&["import"]).arg(self.home.join("payloads")), "");
    }

    pub fn digest(&self, id: &str, thread: usize) -> Value {
        let text = &mut *self.text.borrow_mut();
        json!({"session_id": id, "thread": format!("Topic {thread}"), "summary": text.sentences(8),
            "key_decisions": [text.words(15), text.words(15)], "open_items": [text.words(15)]})
    }

    pub fn payload(session: Value) -> Value {
        json!({"ctxfile_ingest_schema": "2", "source": {"harness": "codex"}, "session": session})
    }

    pub fn transcript(&self, number: usize) -> Transcript {
        Transcript::new(&self.home, &self.project, number)
    }

    pub fn add_turn(&self, transcript: &Transcript) {
        transcript.grow(&mut self.text.borrow_mut(), &self.outputs, 1, Timestamp::now());
    }

    /// Makes `folder` a project that syncs with `repo`.
    pub fn join(&self, folder: &Path, repo: &str) {
        fs::create_dir_all(folder).unwrap();
        let login = ["login", "--server", &self.url, "--token", &self.token];
        for arguments in [&["init", "--no-hooks", "--no-mcp"][..], &login, &["remote", "set-repo", repo]] {
            run(self.command(CTX, folder).args(arguments), "");
        }
    }

    /// Otherwise the kernel would be writing files out while something is timed, and git would read again every
    /// file that is as new as its index.
    pub fn settle(&self) {
        run(&mut self.command("sync", &self.home), "");
        std::thread::sleep(std::time::Duration::from_millis(1_100));
    }

    /// A number that has not been given before.
    pub fn fresh(&self) -> usize {
        self.counter.replace(self.counter.get() + 1)
    }

    pub fn command(&self, program: impl AsRef<OsStr>, folder: &Path) -> Command {
        command(&self.home, program, folder)
    }

    pub fn ctx(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(CTX, &self.project);
        // What a hook leaves to the background would run beside the next measurement.
        command.args(arguments).env("CONTEXO_REFRESH_DISABLE", "1");
        command
    }

    pub fn git(&self, folder: &Path, commands: &[&[&str]]) -> Sample {
        commands.iter().map(|arguments| run(self.command("git", folder).args(*arguments), "")).sum()
    }

    /// A call to an MCP server that stays from one row to the next, as it does through an agent's session.
    #[track_caller]
    pub fn tool(&self, name: &str, arguments: Value, expected: &str) -> Sample {
        let mcp = self.mcp.get_or_init(|| RefCell::new(Mcp::start(&mut self.ctx(&["mcp"]), "bench").0));
        mcp.borrow_mut().call(name, arguments, expected)
    }
}

/// `command` with `input` to read.
pub fn fed(mut command: Command, input: &Value) -> Command {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.to_string().as_bytes()).and_then(|()| file.rewind()).unwrap();
    command.stdin(file);
    command
}
