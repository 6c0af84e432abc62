//! Writes an export where a repo-safe one can be committed and a full one cannot.

use std::fs;
use std::path::{Path, PathBuf};

use ctx_store::{IoContext, files};

use super::{Export, Profile, markdown};
use crate::{Error, Result};

const FOLDER: &str = ".ctxfile";
/// Takes a full export when the usual files are not ours to hide.
const PRIVATE_FOLDER: &str = "private";
const NAMES: [&str; 2] = ["context.json", "context.md"];
const IGNORE_FILE: &str = ".gitignore";
/// It hides itself too, and the files that are staged while writing.
const GUARD: &str = "\
# A full export holds sessions and uncommitted work. `ctx export` removes this file when it writes a repo-safe one.
/.gitignore
/context.json
/context.md
/.ctx-*.tmp
";

pub struct Written {
    pub files: [PathBuf; 2],
    /// They are not in the usual place, where git would have seen them.
    pub is_diverted: bool,
}

impl Export {
    pub fn write(&self) -> Result<Written> {
        let usual = self.workplace.root.join(FOLDER);
        refuse_links(&usual)?;
        let guard = files::read(&usual.join(IGNORE_FILE))?;
        let is_guarded = guard.as_deref() == Some(GUARD.as_bytes());
        let is_full = self.profile == Profile::Full;
        let is_diverted = is_full && ((guard.is_some() && !is_guarded) || Self::is_tracked(&usual)?);
        let folder = if is_diverted { usual.join(PRIVATE_FOLDER) } else { usual };
        if is_diverted {
            refuse_links(&folder)?;
            if Self::is_tracked(&folder)? {
                return Err(Error::ExportTracked(folder));
            }
        }

        fs::create_dir_all(&folder).during("create", &folder)?;
        // The guard comes before a full export, and goes only after the last of one is replaced.
        if is_full {
            files::write(&folder.join(IGNORE_FILE), GUARD.as_bytes())?;
        }
        let json = serde_json::to_string_pretty(self).expect("an export has only string keys") + "\n";
        let written = NAMES.map(|name| folder.join(name));
        for (file, text) in written.iter().zip([json, markdown::render(self)]) {
            if is_full {
                // A file that is replaced keeps its mode, and a new one is private.
                files::remove(file)?;
            }
            files::write(file, text.as_bytes())?;
        }
        if !is_full && is_guarded {
            files::remove(&folder.join(IGNORE_FILE))?;
        }
        Ok(Written { files: written, is_diverted })
    }

    /// No ignore rule hides a file that git tracks.
    fn is_tracked(folder: &Path) -> Result<bool> {
        for name in NAMES.into_iter().chain([IGNORE_FILE]) {
            if crate::git::is_tracked(&folder.join(name))? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// The exports under `root` that name a reported session's `id`.
pub fn naming(root: &Path, id: &str) -> Vec<PathBuf> {
    let folders = [root.join(FOLDER), root.join(FOLDER).join(PRIVATE_FOLDER)].into_iter();
    let names_it =
        |file: &Path| file.is_file() && fs::read_to_string(file).is_ok_and(|text| text.contains(id));
    folders.filter(|folder| names_it(&folder.join(NAMES[0]))).collect()
}

/// A cloned repository could aim a link at any file of the user's.
fn refuse_links(folder: &Path) -> Result<()> {
    let inside = NAMES.into_iter().chain([IGNORE_FILE]).map(|name| folder.join(name));
    let link = [folder.to_owned()].into_iter().chain(inside).find(|path| path.is_symlink());
    link.map_or(Ok(()), |link| Err(Error::ExportLink(link)))
}
