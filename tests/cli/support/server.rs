//! A real `ctx serve` on a free loopback port, with a home and a database of its own.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::Arc;

use tempfile::{NamedTempFile, TempDir};

use super::database::{ScratchDatabase, Session};
use super::{CTX, is_anywhere_in, read, run};

pub struct Server {
    pub url: String,
    pub data_root: PathBuf,
    pub process: Child,
    setup: Arc<Setup>,
    log: NamedTempFile,
}

/// What replicas share.
struct Setup {
    home: TempDir,
    variables: Vec<(String, String)>,
    postgres: Option<ScratchDatabase>,
}

impl Server {
    /// On PostgreSQL if CTX_TEST_DATABASE_URL is set, else on SQLite.
    pub fn start() -> Server {
        Server::with(&[])
    }

    /// `start`, with these environment variables.
    pub fn with(variables: &[(&str, &str)]) -> Server {
        Server::on_with(ScratchDatabase::if_wanted(), variables)
    }

    /// On this database, or else on SQLite.
    pub fn on(postgres: Option<ScratchDatabase>) -> Server {
        Server::on_with(postgres, &[])
    }

    pub fn on_with(postgres: Option<ScratchDatabase>, variables: &[(&str, &str)]) -> Server {
        let variables = variables.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
        Server::from(Arc::new(Setup { home: TempDir::new().unwrap(), variables, postgres }))
    }

    /// Another process, with the same settings and data.
    pub fn replica(&self) -> Server {
        Server::from(self.setup.clone())
    }

    fn from(setup: Arc<Setup>) -> Server {
        let log = NamedTempFile::new().unwrap();
        let (process, url) = launch(&setup, log.path(), "127.0.0.1:0");
        Server { url, data_root: setup.home.path().join(DATA_ROOT), process, setup, log }
    }

    /// A connection of the test's own to the server's database.
    pub fn database(&self) -> Session {
        match &self.setup.postgres {
            Some(database) => Session::postgres(&database.url),
            None => Session::Sqlite(rusqlite::Connection::open(self.data_root.join("server.db")).unwrap()),
        }
    }

    /// Whether `text` is anywhere in SQLite's files, or in any row of PostgreSQL.
    pub fn stores(&self, text: &str) -> bool {
        if self.setup.postgres.is_none() {
            return is_anywhere_in(&self.data_root, text);
        }
        let mut database = self.database();
        let tables = database.column("SELECT tablename FROM pg_tables WHERE schemaname = 'public'");
        let rows = tables.iter().flat_map(|table| database.column(&format!("SELECT t::text FROM {table} t")));
        rows.collect::<String>().contains(text)
    }

    /// A new token for NAME@example.com.
    pub fn token(&self, name: &str) -> String {
        let email = format!("{name}@example.com");
        let printed = run(self.ctx().args(["admin", "token", "--email", &email, "--name", name]), b"").ok();
        printed.trim_end().to_owned()
    }

    /// `ctx`, with the server's settings.
    pub fn ctx(&self) -> Command {
        command(&self.setup)
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.process.id());
        run(Command::new("/bin/sh").env_clear().args(["-c", &kill]), b"").ok();
    }

    /// Ends the server gracefully, so that its log is complete.
    pub fn stop(&mut self) {
        self.signal("TERM");
        assert!(self.process.wait().unwrap().success());
    }

    /// Ends the server with SIGKILL.
    pub fn kill(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }

    /// Kills the server if it still runs, and starts it on the same port and data.
    pub fn restart(&mut self) {
        self.kill();
        (self.process, _) = launch(&self.setup, self.log.path(), self.address());
    }

    /// `HOST:PORT`.
    pub fn address(&self) -> &str {
        self.url.trim_start_matches("http://")
    }

    /// What the server has written to stderr since it last started.
    pub fn log(&self) -> String {
        read(self.log.path())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

const DATA_ROOT: &str = "data";

fn command(Setup { home, variables, postgres }: &Setup) -> Command {
    let mut command = Command::new(CTX);
    command.env_clear().env("HOME", home.path()).env("CONTEXO_DATA_ROOT", home.path().join(DATA_ROOT));
    command.envs(postgres.iter().map(|database| ("CONTEXO_DATABASE_URL", &database.url)));
    command.envs(variables.iter().cloned()).current_dir(home);
    command
}

/// Returns once the server is ready, with its URL.
fn launch(setup: &Setup, log: &Path, address: &str) -> (Child, String) {
    let mut process = command(setup)
        .arg("serve")
        .env("CONTEXO_LISTEN_ADDR", address)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(File::create(log).unwrap())
        .spawn()
        .unwrap();
    let mut ready = String::new();
    BufReader::new(process.stdout.take().unwrap()).read_line(&mut ready).unwrap();
    let url = ready.split_whitespace().last();
    let url = url.unwrap_or_else(|| panic!("the server did not start: {:?}", fs::read_to_string(log)));
    (process, url.to_owned())
}
