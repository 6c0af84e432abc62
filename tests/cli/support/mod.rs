//! A person with a home and a project of their own, and nothing from the environment of the test run.

pub mod chat;
pub mod database;
pub mod mcp;
pub mod relay;
pub mod savings;
pub mod server;
pub mod team;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub use chat::Chat;
pub use mcp::Mcp;
pub use server::Server;
pub use team::Team;
use tempfile::TempDir;

pub const CTX: &str = env!("CARGO_BIN_EXE_ctx");

pub struct Person {
    pub name: String,
    pub home: PathBuf,
    /// A git repository with one commit. Its path has a space and a non-ASCII letter on purpose.
    pub project: PathBuf,
    /// The only folder on PATH. It holds `git`, so no agent of this machine is ever found.
    pub bin: PathBuf,
    _scratch: TempDir,
}

impl Person {
    pub fn new(name: &str) -> Person {
        let scratch = TempDir::new().unwrap();
        let top = fs::canonicalize(scratch.path()).unwrap();
        let (home, project, bin) = (top.join("home"), top.join("work/billing àpi"), top.join("bin"));
        for folder in [&home, &project, &bin] {
            fs::create_dir_all(folder).unwrap();
        }
        std::os::unix::fs::symlink(which::which("git").unwrap(), bin.join("git")).unwrap();
        write(&home.join(".gitconfig"), format!("[user]\nname = {name}\nemail = {name}@example.com\n"));
        let person = Person { name: name.to_owned(), home, project, bin, _scratch: scratch };
        person.git(&["init", "--quiet", "--initial-branch=main"]);
        person.git(&["commit", "--quiet", "--allow-empty", "--message=Start"]);
        person
    }

    /// A person with an empty store and no wiring.
    pub fn with_store(name: &str) -> Person {
        let person = Person::new(name);
        fs::create_dir(person.store("")).unwrap();
        person
    }

    /// `program`, to be started in the project with a cleared environment.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().env("HOME", &self.home).env("PATH", &self.bin).current_dir(&self.project);
        command
    }

    pub fn ctx(&self, arguments: &[&str]) -> Run {
        run(self.command(CTX).args(arguments), b"")
    }

    pub fn git(&self, arguments: &[&str]) -> String {
        run(self.command(self.bin.join("git")).args(arguments), b"").ok()
    }

    /// A new bare repository in the home.
    pub fn bare_repository(&self, name: &str) -> PathBuf {
        let folder = self.home.join(name);
        self.git(&["init", "--quiet", "--bare", folder.to_str().unwrap()]);
        folder
    }

    /// A path inside `.contexo`.
    pub fn store(&self, path: &str) -> PathBuf {
        self.project.join(".contexo").join(path)
    }

    /// The file of a concept page.
    pub fn concept(&self, slug: &str) -> PathBuf {
        self.store(&format!("wiki/concepts/{slug}.md"))
    }

    /// Replaces `old` in a concept page, as an editor would.
    #[track_caller]
    pub fn edit(&self, slug: &str, old: &str, new: &str) {
        let text = read(&self.concept(slug));
        assert_has(&text, old);
        write(&self.concept(slug), text.replacen(old, new, 1));
    }

    pub fn push(&self) -> Run {
        self.ctx(&["push", "--yes"])
    }

    pub fn pull(&self) -> Run {
        self.ctx(&["pull"])
    }
}

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    /// Stdout of a run that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self.stdout
    }

    /// Stdout and stderr of a run that must have exited 1.
    #[track_caller]
    pub fn failed(self) -> String {
        assert_eq!(self.code, Some(1), "{self:#?}");
        self.stdout + &self.stderr
    }

    #[track_caller]
    pub fn json(self) -> serde_json::Value {
        serde_json::from_str(&self.ok()).unwrap()
    }
}

pub fn run(command: &mut Command, stdin: &[u8]) -> Run {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A command that needs no input may have exited already.
    let _ = child.stdin.take().unwrap().write_all(stdin);
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Run { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

/// Waits for what another process is about to do.
#[track_caller]
pub fn eventually(mut is_so: impl FnMut() -> bool) {
    for _ in 0..6000 {
        if is_so() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    panic!("it never came to pass");
}

/// Writes a file, and the folders above it.
pub fn write(path: &Path, content: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}

#[track_caller]
pub fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

#[track_caller]
pub fn assert_has(text: &str, expected: &str) {
    assert!(text.contains(expected), "expected {expected:?} in:\n{text}");
}

#[track_caller]
pub fn assert_lacks(text: &str, unexpected: &str) {
    assert!(!text.contains(unexpected), "did not expect {unexpected:?} in:\n{text}");
}

/// Looks like a live GitHub token without being written out anywhere.
pub fn made_up_secret() -> String {
    ["ghp", "k7Qw2ZxV9bNm4LpR8sTd1YcF6hJg3UeA5oXi"].join("_")
}

/// Whether any file under `folder` holds `text`.
pub fn is_anywhere_in(folder: &Path, text: &str) -> bool {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).any(|path| match path.is_dir() {
        true => is_anywhere_in(&path, text),
        false => String::from_utf8_lossy(&fs::read(path).unwrap()).contains(text),
    })
}
