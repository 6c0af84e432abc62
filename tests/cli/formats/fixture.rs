//! One folder of `tests/formats`: text files, with stand-ins for the paths and the address that they were made with.

use std::fs;
use std::path::{Path, PathBuf};

use ctx_agents::sessions::{files_in, slug};
use rusqlite::Connection;

use crate::support::{Person, Server, read, run, write};

/// Columns: the format, its file, and the words before its version.
pub const VERSIONS: [(&str, &str, &str); 14] = [
    ("config.json", "project/.contexo/config.json", "\"version\": "),
    ("sync state", "project/.contexo/.sync/state.json", "\"version\": "),
    ("buffer", "project/.contexo/raw/sessions/_pending/chat.jsonl", "\"version\":"),
    ("page", "project/.contexo/wiki/concepts/billing.md", "schema: ctx.page.v"),
    ("fingerprint", "project/.contexo/wiki/concepts/billing.md", "  - v"),
    ("ctx.toml", "project/ctx.toml", "version = "),
    ("project ids", "git/ctx-memory.json", "\"version\": "),
    ("credentials", "config/credentials.json", "\"version\": "),
    ("wiring record", "data/wiring.json", "\"version\": "),
    ("memory", MEMORY, "PRAGMA user_version = "),
    ("exported reports", "export.json", "\"reported\": {\n    \"version\": "),
    ("exported sessions", "export.json", "\"parsed\": {\n    \"version\": "),
    ("server and backup", SERVER, "PRAGMA user_version = "),
    ("git remote", REMOTE, "Ctx-Format: "),
];
pub const MEMORY: &str = "memory.sql";
pub const SERVER: &str = "server.sql";
pub const REMOTE: &str = "remote.git-stream";

pub struct Fixture(pub PathBuf);

/// Where a fixture's folders are on a person's machine.
pub fn places(person: &Person) -> [(&'static str, PathBuf); 5] {
    [
        ("project", person.project.clone()),
        ("git", person.project.join(".git")),
        ("home", person.home.clone()),
        ("config", person.home.join(".config/ctx-memory")),
        ("data", person.home.join(".local/share/ctx-memory")),
    ]
}

/// Each text that differs between machines, and what stands for it.
pub fn stand_ins(person: &Person, url: &str) -> [(String, &'static str); 4] {
    [
        (person.project.display().to_string(), "/home/dev/work/billing-api"),
        (slug(&person.project), "-home-dev-work-billing-api"),
        (person.home.display().to_string(), "/home/dev"),
        (url.to_owned(), "http://ctx.test"),
    ]
}

impl Fixture {
    pub fn home() -> PathBuf {
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats")
    }

    /// The oldest first.
    pub fn all() -> Vec<Fixture> {
        let folders = (1..).map(|number: u32| Fixture::home().join(number.to_string()));
        let all = Vec::from_iter(folders.take_while(|folder| folder.is_dir()).map(Fixture));
        assert_eq!(all.len(), fs::read_dir(Fixture::home()).unwrap().count());
        all
    }

    pub fn text(&self, file: &str) -> String {
        read(&self.0.join(file))
    }

    pub fn versions(&self) -> [(&'static str, u32); VERSIONS.len()] {
        VERSIONS.map(|(format, file, lead)| {
            let text = self.text(file);
            let (_, rest) = text.split_once(lead).unwrap_or_else(|| panic!("{format} has no version"));
            (format, rest.split(|sign: char| !sign.is_ascii_digit()).next().unwrap().parse().unwrap())
        })
    }

    /// The definitions in both databases.
    pub fn tables(&self) -> [String; 2] {
        [MEMORY, SERVER].map(|file| {
            let text = self.text(file);
            let lines = text.split("\nINSERT").next().unwrap().lines().map(str::trim);
            Vec::from_iter(lines.filter(|line| !line.starts_with("--"))).join("\n")
        })
    }

    /// Its files. Some formats have their version in their name.
    pub fn names(&self) -> Vec<String> {
        let name = |file: PathBuf| file.strip_prefix(&self.0).unwrap().display().to_string();
        let mut names = Vec::from_iter(files_in(&self.0, usize::MAX).map(name));
        names.sort();
        names
    }

    /// The person whose machine it was taken from, with their server now at `url`.
    pub fn person(&self, url: &str) -> Person {
        let person = Person::new("dev");
        let here = |name: &str| {
            let pairs = stand_ins(&person, url);
            pairs.iter().fold(self.text(name), |text, (real, stand_in)| text.replace(stand_in, real))
        };
        for name in self.names() {
            let Some((top, rest)) = name.split_once('/') else { continue };
            let (_, place) = places(&person).into_iter().find(|(own, _)| *own == top).unwrap();
            write(&place.join(rest), here(&name));
        }
        write(&person.store(".gitignore"), "*\n");
        let config: serde_json::Value = serde_json::from_str(&read(&person.store("config.json"))).unwrap();
        let projects = person.home.join(".local/share/ctx-memory/projects");
        load(&projects.join(config["project_id"].as_str().unwrap()).join("memory.db"), &here(MEMORY));
        person.git(&["add", "net.py", "ctx.toml"]);
        person.git(&["commit", "--quiet", "--message=Add the code"]);
        person
    }

    /// A server that starts on the SQLite database as it was left.
    pub fn server(&self) -> Server {
        let mut server = Server::on(None);
        server.kill();
        fs::remove_dir_all(&server.data_root).unwrap();
        load(&server.data_root.join("server.db"), &self.text(SERVER));
        server.restart();
        server
    }
}

/// A bare repository with the commits of `stream`, and its address.
pub fn git_remote(person: &Person, stream: &str) -> String {
    let remote = person.bare_repository("pages.git").display().to_string();
    let mut git = person.command(person.bin.join("git"));
    run(git.args(["--git-dir", &remote, "fast-import", "--quiet"]), stream.as_bytes()).ok();
    remote
}

pub fn load(file: &Path, sql: &str) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    let script = format!("PRAGMA foreign_keys = OFF; BEGIN; {sql} COMMIT");
    Connection::open(file).unwrap().execute_batch(&script).unwrap();
}
