//! Remembers, for one user, which projects rely on which entries and what ctx had to create.
//!
//! The agents' files stay the truth about what is wired. Losing this record costs only precision
//! when uninstalling.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use ctx_agents::wiring::{Site, Undo};
use ctx_store::files::{self, Lock};
use ctx_store::json_file::{self, Format};
use ctx_store::{Layout, Result, UserDirs};
use serde::{Deserialize, Serialize};

const FILE: &str = "wiring.json";
const LOCK: &str = "wiring.lock";
const PATIENCE: Duration = Duration::from_secs(30);

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    version: Format,
    uses: Vec<Use>,
    pub undo: BTreeMap<PathBuf, Undo>,
    /// The files and folders that did not exist before ctx wrote them.
    pub created: BTreeSet<PathBuf>,
}

/// One project's reliance on the entries at one site.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Use {
    project: PathBuf,
    file: PathBuf,
    keys: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    server: Option<String>,
}

impl Use {
    fn is_at(&self, site: &Site) -> bool {
        self.file == site.file && self.keys == site.keys
    }
}

impl Record {
    /// Held from reading the record until saving it, which also keeps two ctx processes from editing one config.
    pub fn lock(dirs: &UserDirs) -> Result<Lock> {
        files::create_private_dir(&dirs.data)?;
        Lock::acquire(&dirs.data.join(LOCK), PATIENCE)
    }

    pub fn read(dirs: &UserDirs) -> Result<Record> {
        let advice = "Delete it, then run `ctx init` in each project";
        Ok(json_file::load(&dirs.data.join(FILE), advice)?.unwrap_or_default())
    }

    pub fn save(&mut self, dirs: &UserDirs) -> Result<()> {
        let path = dirs.data.join(FILE);
        self.created.retain(|path| path.exists());
        self.undo.retain(|path, undo| *undo != Undo::default() && path.exists());
        if *self == Record::default() {
            return files::remove(&path);
        }
        json_file::save(&path, self)
    }

    pub fn claim(&mut self, project: &Path, site: &Site, server: Option<String>) {
        let new =
            Use { project: project.to_owned(), file: site.file.clone(), keys: site.keys.clone(), server };
        match self.uses.iter_mut().find(|old| old.is_at(site) && old.project == project) {
            Some(old) => *old = new,
            None => self.uses.push(new),
        }
    }

    pub fn release(&mut self, project: &Path, site: &Site) {
        self.uses.retain(|old| !(old.is_at(site) && old.project == project));
    }

    /// Forgets every use of a site, once nothing of ours is there.
    pub fn clear(&mut self, site: &Site) {
        self.uses.retain(|old| !old.is_at(site));
    }

    pub fn is_claimed_by(&self, project: &Path, site: &Site) -> bool {
        self.uses.iter().any(|old| old.is_at(site) && old.project == project)
    }

    /// The other projects that rely on a site. One whose store has vanished does not count.
    pub fn other_users(&self, project: &Path, site: &Site) -> Vec<PathBuf> {
        let projects = self.uses.iter().filter(|old| old.is_at(site)).map(|old| &old.project);
        projects.filter(|other| *other != project && Layout::at(other).store().is_dir()).cloned().collect()
    }

    /// The names that ctx gave its server at a site.
    pub fn server_names(&self, site: &Site) -> Vec<String> {
        self.uses.iter().filter(|old| old.is_at(site)).filter_map(|old| old.server.clone()).collect()
    }

    pub fn knows(&self, project: &Path) -> bool {
        self.uses.iter().any(|old| old.project == project)
    }
}
