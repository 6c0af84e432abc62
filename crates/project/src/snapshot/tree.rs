//! The project's files, as they are on disk or as they were last committed.

use std::collections::{BTreeMap, VecDeque};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ctx_pages::text::decode;

use super::ignores::Ignores;
use super::role::{PLAN_FOLDERS, role};
use crate::file_names::{is_dull, is_eligible};
use crate::git::{Git, GitError};
use crate::workplace::Workplace;

/// Several times what a snapshot shows of one file.
const READ_BYTES: usize = 128 * 1024;

pub struct Found {
    pub path: String,
    pub modified: Option<SystemTime>,
}

pub struct Text {
    pub text: String,
    /// The file goes on.
    pub is_cut: bool,
}

pub struct Tree<'a> {
    root: PathBuf,
    ignores: Ignores,
    committed: Option<Committed<'a>>,
}

struct Committed<'a> {
    git: &'a Git,
    /// Object ids by path.
    blobs: BTreeMap<String, String>,
}

impl<'a> Tree<'a> {
    pub fn on_disk(workplace: &Workplace, git: Option<&Git>) -> Tree<'a> {
        Tree { root: workplace.root.clone(), ignores: Ignores::new(workplace, git), committed: None }
    }

    pub fn at_commit(workplace: &Workplace, git: &'a Git, commit: &str) -> Result<Tree<'a>, GitError> {
        let prefix = workplace.prefix();
        let listing = git.text(["ls-tree", "-r", "-z", commit, "--", &format!("./{prefix}")])?;
        let blob = |entry: &str| {
            let (about, path) = entry.split_once('\t')?;
            // Links and submodules have other modes.
            let id = about.strip_prefix("100")?.rsplit(' ').next()?;
            Some((path.strip_prefix(&prefix)?.to_owned(), id.to_owned()))
        };
        let committed = Committed { git, blobs: listing.split('\0').filter_map(blob).collect() };
        Ok(Tree { committed: Some(committed), ..Tree::on_disk(workplace, Some(git)) })
    }

    /// The file at `path`, if there is one that may be shown.
    pub fn find(&mut self, path: &str) -> Option<Found> {
        let file = self.root.join(path);
        if !is_eligible(path) {
            return None;
        }
        let modified = match &self.committed {
            Some(committed) => committed.blobs.get(path).map(|_| None)?,
            None => plain_file(&file)?.modified().ok(),
        };
        (!self.ignores.hide(&file)).then(|| Found { path: path.to_owned(), modified })
    }

    /// About `most` files from the top down, so that the cost does not grow with the project.
    /// Plans are among them in any case. Each must still pass [`Tree::find`].
    pub fn survey(&mut self, most: usize) -> Vec<Found> {
        if let Some(committed) = &self.committed {
            let paths = committed.blobs.keys().filter(|path| !path.split('/').any(is_dull));
            return paths.map(|path| Found { path: path.clone(), modified: None }).collect();
        }
        let always: Vec<_> = ["", "docs", "src"].into_iter().chain(PLAN_FOLDERS).collect();
        let is_real = |folder: &&&str| is_direct(&self.root.join(folder));
        let mut folders: VecDeque<_> = always.iter().filter(is_real).map(|name| (*name).to_owned()).collect();
        let (mut found, mut seen) = (Vec::new(), 0);
        while let Some(folder) =
            folders.pop_front().filter(|folder| seen < most || always.contains(&&**folder))
        {
            for entry in fs::read_dir(self.root.join(&folder)).into_iter().flatten().flatten() {
                let (Ok(name), Ok(kind)) = (entry.file_name().into_string(), entry.file_type()) else {
                    continue;
                };
                let path = if folder.is_empty() { name.clone() } else { format!("{folder}/{name}") };
                seen += 1;
                if is_dull(&name) || (seen > most && role(&path) == super::Reason::Other) {
                    continue;
                }
                if kind.is_file() {
                    found.push(Found {
                        path,
                        modified: entry.metadata().and_then(|file| file.modified()).ok(),
                    });
                } else if kind.is_dir()
                    && !always.contains(&&*path)
                    && !self.ignores.name(&entry.path(), true)
                    && !entry.path().join(".git").exists()
                {
                    folders.push_back(path);
                }
            }
        }
        found
    }

    /// The start of a file that may be shown, unless it is binary, blank or unreadable.
    pub fn read(&mut self, path: &str) -> Option<Text> {
        self.find(path)?;
        let mut bytes = Vec::new();
        if let Some(Committed { git, blobs }) = &self.committed {
            bytes = git.bytes(["cat-file", "blob", &blobs[path]], READ_BYTES).ok()?;
        } else {
            File::open(self.root.join(path)).ok()?.take(READ_BYTES as u64).read_to_end(&mut bytes).ok()?;
        }
        let (text, is_cut) = (decode(&bytes).0, bytes.len() == READ_BYTES);
        // Half of a secret might not be recognised, so a line that was cut goes.
        let text = if is_cut { &text[..text.rfind('\n')?] } else { &text };
        (!text.contains('\0') && !text.trim().is_empty()).then(|| Text { text: text.to_owned(), is_cut })
    }
}

/// No link is followed, since even one that stays in the project may lead to `.env`.
fn is_direct(path: &Path) -> bool {
    dunce::canonicalize(path).is_ok_and(|real| real == path)
}

fn plain_file(path: &Path) -> Option<fs::Metadata> {
    path.symlink_metadata().ok().filter(|file| file.is_file() && is_direct(path))
}
