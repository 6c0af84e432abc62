//! Tokens, by server, in a file that only the user can read.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::brought::is_brought;
use crate::files::{self, Lock};
use crate::json_file::{self, Format};
use crate::{Layout, Result, UserDirs};

const ADVICE: &str = "Delete it and run `ctx login` again";

/// Has no `Debug`, so that the token cannot reach a message by accident.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Login {
    pub token: String,
    /// Set when ctx got the token itself, for this machine alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token_id: Option<String>,
    #[serde(rename = "user_name")]
    pub name: String,
    #[serde(rename = "user_email")]
    pub email: String,
    /// The user agreed to send this token over plain HTTP.
    pub allow_http: bool,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct LoginFile {
    version: Format,
    servers: BTreeMap<String, Login>,
}

pub struct Logins {
    folder: PathBuf,
}

impl Logins {
    pub fn new(user: &UserDirs) -> Logins {
        Logins { folder: user.config.clone() }
    }

    pub fn get(&self, server: &str) -> Result<Option<Login>> {
        Ok(self.load()?.servers.remove(server))
    }

    pub fn servers(&self) -> Result<Vec<String>> {
        Ok(self.load()?.servers.into_keys().collect())
    }

    /// Stores the login for `server`, or forgets it. Returns whether there was one before.
    pub fn set(&self, server: &str, login: Option<Login>) -> Result<bool> {
        files::create_private_dir(&self.folder)?;
        let _lock = Lock::acquire(&self.folder.join("credentials.lock"), Duration::from_secs(10))?;
        let mut file = self.load()?;
        let previous = match login {
            Some(login) => file.servers.insert(server.to_owned(), login),
            None => file.servers.remove(server),
        };
        json_file::update(&self.path(), &file)?;
        Ok(previous.is_some())
    }

    fn load(&self) -> Result<LoginFile> {
        Ok(json_file::load(&self.path(), ADVICE)?.unwrap_or_default())
    }

    fn path(&self) -> PathBuf {
        self.folder.join("credentials.json")
    }
}

/// The login that Contexo keeps inside the store.
#[derive(Deserialize)]
pub struct ContexoLogin {
    #[serde(default)]
    pub server_url: String,
    #[serde(flatten)]
    pub login: Login,
}

impl ContexoLogin {
    pub fn load(layout: &Layout) -> Result<Option<ContexoLogin>> {
        // A committed token would have the user push as whoever committed it.
        if Self::path(layout).exists() && is_brought(&Self::path(layout)) {
            return Ok(None);
        }
        let found: Option<ContexoLogin> = json_file::load(&Self::path(layout), ADVICE)?;
        Ok(found.filter(|found| !found.login.token.is_empty()))
    }

    pub fn remove(layout: &Layout) -> Result<()> {
        files::remove(&Self::path(layout))
    }

    fn path(layout: &Layout) -> PathBuf {
        layout.store().join("credentials.json")
    }
}
