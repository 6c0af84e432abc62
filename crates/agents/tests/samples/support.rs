//! Lays out an agent's store in a scratch home, parses it, and compares with `expected.json`.

#![allow(dead_code, reason = "each agent's tests use their own share")]

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use ctx_agents::Agent;
use ctx_agents::sessions::{Event, Parser, ProjectFolders, Search, Session, Turn, files_in};
use serde::Deserialize;
use tempfile::TempDir;

/// Where the samples were recorded. The project's folder need not exist.
pub const RECORDED_HOME: &str = "/home/dev";
pub const PROJECT: &str = "/home/dev/work/billing-api";

/// What `ls docs tests` prints in the recordings, where it exits with 2.
pub const FAILED_LISTING: &str =
    "ls: cannot access 'tests': No such file or directory\ndocs:\nadr 7.md\nindex.md";

/// `value` as an SQL literal.
pub fn quoted(value: impl ToString) -> String {
    format!("'{}'", value.to_string().replace('\'', "''"))
}

pub struct Home {
    folder: TempDir,
    pub variables: BTreeMap<OsString, OsString>,
}

#[derive(Debug, Default)]
pub struct Parsed {
    /// The sessions that have turns, by id.
    pub sessions: BTreeMap<String, (Session, Vec<Turn>)>,
    pub not_understood: usize,
    pub damage: Vec<String>,
}

impl Home {
    pub fn empty() -> Home {
        Home { folder: tempfile::tempdir().unwrap(), variables: BTreeMap::new() }
    }

    /// A copy of `tests/samples/<sample>/home`, with each `.sql` dump loaded into a database.
    pub fn of_sample(sample: &str) -> Home {
        let (home, original) = (Home::empty(), sample_folder(sample).join("home"));
        for file in files_in(&original, usize::MAX) {
            let name = file.strip_prefix(&original).unwrap().to_str().unwrap();
            match name.strip_suffix(".sql") {
                Some(database) => home.run_sql(database, &fs::read_to_string(&file).unwrap()),
                None => home.write(name, fs::read(&file).unwrap()),
            }
        }
        home
    }

    pub fn path(&self) -> PathBuf {
        dunce::canonicalize(self.folder.path()).unwrap()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.place(name), content).unwrap();
    }

    /// Writes one record on each line.
    pub fn write_lines(&self, name: &str, records: &[serde_json::Value]) {
        self.write(name, records.iter().map(|record| format!("{record}\n")).collect::<String>());
    }

    pub fn append(&self, name: &str, content: &str) {
        self.write(name, fs::read_to_string(self.place(name)).unwrap() + content);
    }

    /// Moves a store, and sets a variable to the place that `value` names in the home.
    pub fn relocate(&mut self, from: &str, to: &str, (variable, value): (&str, &str)) {
        fs::rename(self.place(from), self.place(to)).unwrap();
        self.variables.insert(variable.into(), self.path().join(value).into());
    }

    /// How many of [`PROJECT`]'s sources have a new stamp after `change`.
    pub fn changed_by(&self, agent: Agent, change: impl FnOnce()) -> usize {
        let sources = || Parser::of(agent).unwrap().sources(&self.search(PROJECT.as_ref())).0;
        let before = sources();
        change();
        sources().iter().filter(|source| !before.contains(source)).count()
    }

    pub fn run_sql(&self, database: &str, sql: &str) {
        rusqlite::Connection::open(self.place(database)).unwrap().execute_batch(sql).unwrap();
    }

    /// The sessions of [`PROJECT`].
    pub fn parse(&self, agent: Agent) -> Parsed {
        self.parse_with(Parser::of(agent).unwrap(), PROJECT.as_ref())
    }

    pub fn search(&self, project: &Path) -> Search {
        let project = ProjectFolders::new(vec![project.to_owned()], ".contexo");
        Search { home: self.path(), variables: self.variables.clone(), project, lister: None }
    }

    /// Also checks that parsing leaves every file as it was.
    pub fn parse_with(&self, parser: &Parser, project: &Path) -> Parsed {
        let files = || {
            files_in(&self.path(), usize::MAX).map(|file| (fs::read(&file).ok(), file)).collect::<Vec<_>>()
        };
        let (before, search) = (files(), self.search(project));
        let (sources, error) = parser.sources(&search);
        let mut parsed =
            Parsed { damage: error.iter().map(ToString::to_string).collect(), ..Parsed::default() };
        for source in sources {
            let mut turns = Vec::new();
            let outcome = parser.read(&source, &search.project, &mut |event| match event {
                Event::Start(_) => turns.clear(),
                Event::Turn(position, turn) => {
                    turns.truncate(position);
                    turns.push(*turn);
                }
                Event::End(_, 0) => {}
                Event::End(session, count) => {
                    let earlier =
                        parsed.sessions.insert(session.id.clone(), (session, turns[..count].to_vec()));
                    assert_eq!(earlier, None, "a session was read twice");
                }
            });
            parsed.not_understood += outcome.not_understood;
            parsed.damage.extend(outcome.damage.map(|error| error.to_string()));
        }
        assert!(files() == before, "the parser changed the store");
        parsed
    }

    fn place(&self, name: &str) -> PathBuf {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        path
    }
}

impl Parsed {
    pub fn turns(&self) -> Vec<&Turn> {
        self.sessions.values().flat_map(|(_, turns)| turns).collect()
    }

    pub fn commands(&self) -> Vec<&String> {
        self.turns().iter().flat_map(|turn| &turn.commands).collect()
    }

    pub fn failures(&self) -> Vec<&String> {
        self.turns().iter().flat_map(|turn| &turn.failures).collect()
    }

    /// Each turn as `prompt => reply`.
    pub fn dialogue(&self) -> Vec<String> {
        self.turns().iter().map(|turn| format!("{} => {}", turn.prompt, turn.reply())).collect()
    }
}

#[derive(Deserialize)]
struct Expected {
    sessions: Vec<ExpectedSession>,
}

#[derive(Deserialize)]
struct ExpectedSession {
    session_id: String,
    cwd: PathBuf,
    /// Marks a subagent's session, which must not be read.
    parent_session_id: Option<String>,
    turns: Vec<ExpectedTurn>,
}

#[derive(Debug, PartialEq, Deserialize)]
struct ExpectedTurn {
    user: String,
    assistant: String,
    assistant_parts: Vec<String>,
    tools: Vec<String>,
    files_read: Vec<String>,
    files_written: Vec<String>,
}

/// Checks that each project in the sample gets exactly its expected turns, with everything understood.
pub fn check_sample(agent: Agent, sample: &str) {
    let home = Home::of_sample(sample);
    let mut expected = fs::read_to_string(sample_folder(sample).join("expected.json")).unwrap();
    // An agent that keeps its sessions inside the project needs the project to be real.
    if home.path().join(Path::new(PROJECT).strip_prefix(RECORDED_HOME).unwrap()).is_dir() {
        expected = expected.replace(RECORDED_HOME, home.path().to_str().unwrap());
    }
    let Expected { sessions } = serde_json::from_str(&expected).unwrap();
    for project in sessions.iter().map(|session| &session.cwd).collect::<BTreeSet<_>>() {
        let parsed = home.parse_with(Parser::of(agent).unwrap(), project);
        assert_eq!((parsed.not_understood, &parsed.damage[..]), (0, &[][..]));
        let ours =
            sessions.iter().filter(|session| session.cwd == *project && session.parent_session_id.is_none());
        let expected: BTreeMap<_, _> = ours.map(|session| (&session.session_id, &session.turns)).collect();
        assert_eq!(Vec::from_iter(parsed.sessions.keys()), Vec::from_iter(expected.keys().copied()));
        for (id, (_, turns)) in &parsed.sessions {
            assert_eq!(&turns.iter().cloned().map(as_expected).collect::<Vec<_>>(), expected[id], "{id}");
        }
    }
}

fn as_expected(turn: Turn) -> ExpectedTurn {
    ExpectedTurn {
        assistant: turn.reply().to_owned(),
        user: turn.prompt,
        assistant_parts: turn.reply_parts,
        tools: turn.tools,
        files_read: turn.files_read,
        files_written: turn.files_written,
    }
}

fn sample_folder(sample: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/samples").join(sample)
}

/// Grows each plain file a line at a time, and checks that reading on from a bookmark gives what reading it whole does.
pub fn check_reading_on(home: &Home, agent: Agent) {
    let (parser, search) = (Parser::of(agent).unwrap(), home.search(PROJECT.as_ref()));
    for source in parser.sources(&search).0 {
        let Ok(text) = fs::read_to_string(&source.path) else { continue };
        let read = |bookmark, turns: &mut Vec<Turn>| {
            parser.read_on(&source, bookmark, &search.project, &mut |event| match event {
                Event::Start(_) => {}
                Event::Turn(position, turn) if position < turns.len() => turns[position] = *turn,
                Event::Turn(_, turn) => turns.push(*turn),
                Event::End(_, count) => turns.truncate(count),
            })
        };
        let (mut bookmark, mut grown) = (None, Vec::new());
        for (end, _) in text.match_indices('\n') {
            fs::write(&source.path, &text[..=end]).unwrap();
            let mut whole = Vec::new();
            let (expected, outcome) = (read(None, &mut whole), read(bookmark, &mut grown));
            assert_eq!(
                (&grown, outcome.not_understood),
                (&whole, expected.not_understood),
                "{:?} to {end}",
                source.path
            );
            bookmark = outcome.bookmark;
        }
    }
}
