//! Ties a checkout to its memory.
//!
//! The id is kept in `config.json` and again inside `.git`, which survives `git clean` and a move
//! but is never cloned. So a cleaned checkout finds its memory, and an unrelated one never does.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::files::{self, Lock, if_present};
use crate::json_file::{self, Format};
use crate::{Checkout, Config, Fact, IoContext, Layout, Memory, Result, UserDirs};

/// Random, and written as hex, so it is always a safe folder name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProjectId(#[serde(with = "hex")] [u8; 16]);

impl ProjectId {
    /// Where the project's memory is.
    pub fn folder(self, user: &UserDirs) -> PathBuf {
        user.data.join("projects").join(hex::encode(self.0))
    }
}

/// Sixteen random bytes.
pub fn random_bytes() -> [u8; 16] {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    bytes
}

/// The project that a memory belongs to, as last seen.
#[derive(PartialEq, Serialize, Deserialize)]
struct Owner {
    root: String,
    config: Config,
}

impl Fact for Owner {
    const NAME: &'static str = "owner";
}

/// The file inside `.git`. A repository may hold several projects, so it goes by their place in the checkout.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Marker {
    version: Format,
    projects: BTreeMap<String, ProjectId>,
}

impl Marker {
    /// The file, and the project's key in it.
    fn locate(root: &Path) -> Option<(PathBuf, String)> {
        let checkout = Checkout::around(root)?;
        let place = root.strip_prefix(&checkout.top).ok()?.to_string_lossy().into_owned();
        Some((checkout.git_dir.join("ctx-memory.json"), place))
    }

    fn load(file: &Path) -> Result<Marker> {
        Ok(json_file::load(file, "Delete it and run `ctx init`")?.unwrap_or_default())
    }

    fn get(root: &Path) -> Result<Option<ProjectId>> {
        let Some((file, place)) = Marker::locate(root) else { return Ok(None) };
        Ok(Marker::load(&file)?.projects.remove(&place))
    }

    fn set(root: &Path, id: Option<ProjectId>) -> Result<()> {
        let Some((file, place)) = Marker::locate(root) else { return Ok(()) };
        let mut marker = Marker::load(&file)?;
        let previous = match id {
            Some(id) => marker.projects.insert(place, id),
            None => marker.projects.remove(&place),
        };
        if marker.projects.is_empty() {
            files::remove(&file)
        } else if previous == id {
            Ok(())
        } else {
            json_file::save(&file, &marker)
        }
    }
}

/// Opens the project's memory, giving the project an id if it has none, or only a copy of another's.
/// A `config.json` that has been lost is written again.
pub fn open_memory(layout: &Layout, user: &UserDirs) -> Result<Memory> {
    let owner_with = |config| Owner { root: layout.root().to_string_lossy().into_owned(), config };
    let config = Config::load(layout)?;
    if let Some(id) = config.project_id {
        let memory = Memory::open(&id.folder(user))?;
        if memory.fact()? == Some(owner_with(config)) {
            // The marker is missing if `git init` came after `ctx init`. A sandbox may forbid writing it.
            if Marker::get(layout.root()).is_ok_and(|marked| marked != Some(id)) {
                Marker::set(layout.root(), Some(id)).ok();
            }
            return Ok(memory);
        }
    }

    let _lock = lock_config(layout)?;
    let stored = Config::load(layout)?;
    let mut config = stored.clone();
    let mut id =
        config.project_id.or(Marker::get(layout.root())?).unwrap_or_else(|| ProjectId(random_bytes()));
    let mut memory = Memory::open(&id.folder(user))?;
    match memory.fact::<Owner>()? {
        Some(owner) if belongs_elsewhere(id, owner.root.as_ref(), layout) => {
            id = ProjectId(random_bytes());
            memory = Memory::open(&id.folder(user))?;
        }
        Some(owner) if !layout.config_file().exists() => config = owner.config,
        _ => {}
    }
    config.project_id = Some(id);
    Marker::set(layout.root(), Some(id))?;
    if config != stored {
        config.save(layout)?;
    }
    memory.set_fact(&owner_with(config))?;
    Ok(memory)
}

/// Where the project's memory and index are, if it has any. This opens neither.
pub fn memory_folder(layout: &Layout, user: &UserDirs) -> Result<Option<PathBuf>> {
    Ok(Config::load(layout)?.project_id.map(|id| id.folder(user)))
}

/// For a process that cannot write, as in an agent's sandbox. What it changes is gone when it ends.
pub fn borrow_memory(layout: &Layout, user: &UserDirs) -> Result<Option<Memory>> {
    let Some(folder) = memory_folder(layout, user)? else { return Ok(None) };
    let memory = Memory::borrow(&folder)?;
    // A copied checkout has the original's id until it can write one of its own.
    let is_ours = memory.fact::<Owner>()?.is_some_and(|owner| Path::new(&owner.root) == layout.root());
    Ok(is_ours.then_some(memory))
}

/// Held while `config.json` is read and then written.
pub fn lock_config(layout: &Layout) -> Result<Lock> {
    layout.lock("config", Duration::from_secs(30))
}

/// Whether another folder still answers to `id`, so that this one is a copy and was not moved.
fn belongs_elsewhere(id: ProjectId, owner: &Path, layout: &Layout) -> bool {
    let configured = Config::load(&Layout::at(owner)).ok().and_then(|config| config.project_id);
    let claimed = configured.or_else(|| Marker::get(owner).ok().flatten());
    claimed == Some(id) && !same_file::is_same_file(owner, layout.root()).unwrap_or(true)
}

/// Deletes the store and the memory that belongs to it.
pub fn delete_project(layout: &Layout, user: &UserDirs) -> Result<()> {
    // Opening first makes sure that a copied checkout does not delete the original's memory.
    drop(open_memory(layout, user)?);
    let memory = memory_folder(layout, user)?;
    for folder in memory.as_deref().into_iter().chain([layout.store()]) {
        if_present(fs::remove_dir_all(folder)).during("remove", folder)?;
    }
    Marker::set(layout.root(), None)
}
