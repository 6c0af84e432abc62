//! A real `ctx serve` on a free loopback port, with a home and a data root of its own.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use super::{CTX, read, run};

pub struct Server {
    pub url: String,
    pub data_root: PathBuf,
    pub process: Child,
    home: TempDir,
}

impl Server {
    pub fn start() -> Server {
        let home = TempDir::new().unwrap();
        let (process, url) = launch(&home, "127.0.0.1:0");
        Server { url, data_root: home.path().join(DATA_ROOT), process, home }
    }

    /// A new token for NAME@example.com.
    pub fn token(&self, name: &str) -> String {
        let email = format!("{name}@example.com");
        let printed = run(self.ctx().args(["admin", "token", "--email", &email, "--name", name]), b"").ok();
        printed.trim_end().to_owned()
    }

    /// `ctx`, with the server's settings.
    pub fn ctx(&self) -> Command {
        command(&self.home)
    }

    /// Ends the server with SIGKILL.
    pub fn kill(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }

    /// Kills the server if it still runs, and starts it on the same port and data.
    pub fn restart(&mut self) {
        self.kill();
        (self.process, _) = launch(&self.home, self.address());
    }

    /// `HOST:PORT`.
    pub fn address(&self) -> &str {
        self.url.trim_start_matches("http://")
    }

    /// What the server has written to stderr since it last started.
    pub fn log(&self) -> String {
        read(&self.home.path().join(LOG))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.kill();
    }
}

const DATA_ROOT: &str = "data";
const LOG: &str = "server.log";

fn command(home: &TempDir) -> Command {
    let mut command = Command::new(CTX);
    command.env_clear().env("HOME", home.path()).env("CONTEXO_DATA_ROOT", home.path().join(DATA_ROOT));
    command.current_dir(home);
    command
}

/// Returns once the server is ready, with its URL.
fn launch(home: &TempDir, address: &str) -> (Child, String) {
    let log = home.path().join(LOG);
    let mut process = command(home)
        .arg("serve")
        .env("CONTEXO_LISTEN_ADDR", address)
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(File::create(&log).unwrap())
        .spawn()
        .unwrap();
    let mut ready = String::new();
    BufReader::new(process.stdout.take().unwrap()).read_line(&mut ready).unwrap();
    let url = ready.split_whitespace().last();
    let url = url.unwrap_or_else(|| panic!("the server did not start: {:?}", fs::read_to_string(log)));
    (process, url.to_owned())
}
