//! Contexo's accounts. It keeps the SHA-256 of a token as we do, so its tokens go on working.

use std::error::Error;
use std::fs;
use std::path::Path;

use ctx_store::files::if_present;
use ctx_sync::wire::{Role, User};
use rusqlite::{Connection, Row};

use crate::line::{self, MAX_NAME_BYTES};

pub const DATABASE: &str = "contexo.db";

type Outcome<T> = Result<T, Box<dyn Error>>;

#[derive(Default)]
pub struct Accounts {
    pub users: Vec<User>,
    pub tokens: Vec<Secret>,
    /// Oldest first.
    pub members: Vec<Member>,
    pub invites: Vec<Secret>,
}

pub struct Secret {
    /// The user of a token, or the repo of an invite key.
    pub holder: String,
    pub hash: [u8; 32],
    pub label: String,
    pub created_at: i64,
    /// Zero for a token, and for a key from before keys expired, which Contexo takes as expired.
    pub expires_at: i64,
}

pub struct Member {
    pub repo: String,
    pub user: String,
    pub role: Role,
    pub added_at: i64,
}

impl Accounts {
    /// Empty if the folder has no database, as when everyone used the shared key.
    pub fn read(folder: &Path) -> Outcome<Accounts> {
        // Even to read a database with a log, SQLite writes beside it.
        let scratch = tempfile::tempdir()?;
        let copy = |name: &str| if_present(fs::copy(folder.join(name), scratch.path().join(name)));
        if copy(DATABASE)?.is_none() {
            return Ok(Accounts::default());
        }
        copy(&format!("{DATABASE}-wal"))?;
        let database = Connection::open(scratch.path().join(DATABASE))?;
        Ok(Accounts {
            users: all(&database, "SELECT id, email, name FROM users", |row| {
                Ok(User { id: row.get(0)?, email: row.get(1)?, name: row.get(2)? })
            })?,
            tokens: all(&database, "SELECT user_id, token_hash, * FROM personal_access_tokens", read_secret)?,
            members: all(&database, "SELECT * FROM repo_members ORDER BY added_at, rowid", read_member)?,
            invites: all(&database, "SELECT repo_id, key_hash, * FROM repo_invite_keys", read_secret)?,
        })
    }
}

/// The folder in which Contexo keeps the repo `id`.
pub fn folder_of(id: &str) -> String {
    id.replace(|letter: char| !letter.is_ascii_alphanumeric() && !matches!(letter, '-' | '_'), "")
}

fn all<T>(database: &Connection, query: &str, read: fn(&Row) -> Outcome<T>) -> Outcome<Vec<T>> {
    database.prepare(query)?.query_and_then([], read)?.collect()
}

fn read_secret(row: &Row) -> Outcome<Secret> {
    Ok(Secret {
        holder: row.get(0)?,
        hash: hex::FromHex::from_hex(row.get::<_, String>(1)?)?,
        label: line::bounded(&row.get::<_, String>("label")?, MAX_NAME_BYTES),
        created_at: row.get("created_at")?,
        expires_at: row.get("expires_at").unwrap_or(0),
    })
}

fn read_member(row: &Row) -> Outcome<Member> {
    let role = if row.get::<_, String>("role")? == Role::Owner.name() { Role::Owner } else { Role::Writer };
    Ok(Member { repo: row.get("repo_id")?, user: row.get("user_id")?, role, added_at: row.get("added_at")? })
}
