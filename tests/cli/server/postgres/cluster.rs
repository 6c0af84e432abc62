//! A PostgreSQL server of a test's own, which it may crash or give a certificate.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::support::database::ScratchDatabase;
use crate::support::{Run, run, write};

pub struct Cluster {
    pub port: u16,
    folder: TempDir,
    is_root: bool,
}

impl Cluster {
    /// Not yet started. It trusts whoever connects from loopback as `ctx`.
    pub fn new(settings: &str) -> Cluster {
        let folder = TempDir::new().unwrap();
        let is_root = fs::metadata(&folder).unwrap().uid() == 0;
        if is_root {
            run(Command::new("chown").arg("nobody").arg(folder.path()), b"").ok();
        }
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let cluster = Cluster { port, folder, is_root };
        cluster
            .run(program("initdb"), "-D data -U ctx --auth=trust --no-sync --encoding=UTF8 --locale=C")
            .ok();
        let basics = format!("port = {port}\nlisten_addresses = '127.0.0.1'\nunix_socket_directories = ''");
        write(&cluster.file("data/postgresql.auto.conf"), format!("{basics}\n{settings}\n"));
        cluster
    }

    pub fn start(&self) {
        self.run(program("pg_ctl"), "start -D data -l log").ok();
    }

    /// `immediate` is a crash: nothing is flushed, and the next start recovers from the log.
    pub fn stop(&self, mode: &str) {
        self.run(program("pg_ctl"), &format!("stop -D data -m {mode}")).ok();
    }

    pub fn database(&self) -> ScratchDatabase {
        ScratchDatabase::beside(&format!("postgres://ctx@127.0.0.1:{}/postgres", self.port), "")
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Runs a program in the cluster's folder as its owner. PostgreSQL refuses to run as root.
    pub fn run(&self, program: impl AsRef<Path>, arguments: &str) -> Run {
        let mut command = Command::new(if self.is_root { Path::new("runuser") } else { program.as_ref() });
        if self.is_root {
            command.args(["-u", "nobody", "--"]).arg(program.as_ref());
        }
        run(command.args(arguments.split(' ')).current_dir(&self.folder), b"")
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        self.run(program("pg_ctl"), "stop -D data -m immediate");
    }
}

fn program(name: &str) -> PathBuf {
    let folder = std::env::var_os("CTX_TEST_POSTGRES_BIN");
    Path::new(&folder.expect("CTX_TEST_POSTGRES_BIN is set, as by tests/postgres.sh")).join(name)
}
