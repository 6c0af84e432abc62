//! Teams with no server, and the `ctx.toml` that names a team's remote.

mod choosing;
mod credentials;
mod syncing;
mod team_file;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::support::team::BILLING;
use crate::support::{Person, write};

/// Two people who share the concept page `billing` through a bare repository in the owner's home.
struct Pair {
    url: String,
    owner: Person,
    teammate: Person,
}

impl Pair {
    fn new() -> Pair {
        let owner = Person::with_store("owner");
        let url = owner.bare_repository("pages.git").display().to_string();
        owner.ctx(&["remote", "set", &url]).ok();
        write(&owner.concept("billing"), BILLING);
        owner.push().ok();
        Pair { teammate: Person::pulling("teammate", &url), url, owner }
    }

    /// Runs git in the bare repository.
    fn remote(&self, arguments: &[&str]) -> String {
        self.owner.git(&[&["--git-dir", &self.url], arguments].concat())
    }
}

impl Person {
    /// Someone who has chosen the git remote `url`, and pulled.
    pub fn pulling(name: &str, url: &str) -> Person {
        let person = Person::with_store(name);
        person.ctx(&["remote", "set", url]).ok();
        person.pull().ok();
        person
    }

    /// Puts a stand-in for ssh on PATH. It runs `first`, and then the remote command on this machine.
    fn fake_ssh(&self, first: &str) {
        script(&self.bin.join("ssh"), &format!("{first}\nfor last; do :; done\neval \"git ${{last#git-}}\""));
    }
}

fn script(path: &Path, body: &str) {
    write(path, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

/// The path of a system program, for scripts that run with nothing but git on PATH.
fn program(name: &str) -> String {
    which::which(name).unwrap().display().to_string()
}
