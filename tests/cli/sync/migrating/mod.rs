//! History on its way into a server and out of it.

mod contexo;
mod export;
mod import;
mod old_server;

use std::path::Path;

use sha2::{Digest, Sha256};

use crate::support::{Run, Server, run};

impl Server {
    /// `ctx admin`, with git on PATH. `path` comes last.
    fn admin_with_git(&self, arguments: &[&str], path: &Path) -> Run {
        let git = which::which("git").unwrap();
        run(self.ctx().env("PATH", git.parent().unwrap()).arg("admin").args(arguments).arg(path), b"")
    }
}

/// NAME's token on Contexo's server, where only signing in with Google makes a user.
fn contexo_token(name: &str) -> String {
    format!("ctxp_{name:_<32}")
}

fn add_contexo_user(database: &rusqlite::Connection, name: &str) {
    let hash = hex::encode(Sha256::digest(contexo_token(name)));
    let rows = format!(
        "INSERT INTO users (id, email, name, created_at) VALUES ('id-{name}', '{name}@example.com', '{name}', 1);
         INSERT INTO personal_access_tokens (id, user_id, token_hash, label, created_at)
         VALUES ('token-{name}', 'id-{name}', '{hash}', 'laptop', 1)"
    );
    database.execute_batch(&rows).unwrap();
}
