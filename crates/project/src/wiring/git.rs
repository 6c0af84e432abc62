//! What git means for wiring: which files may change, and how a personal one stays out of commits.

use std::path::{Path, PathBuf};

use ctx_agents::wiring::Syntax;
use ctx_store::Checkout;
use ctx_store::brought::is_brought;

use super::Result;
use super::config_file::ConfigFile;
use super::record::Record;

/// The repository of a project. The store of a bare repository's worktrees is in the repository itself.
pub fn repository_of(root: &Path) -> Option<Checkout> {
    // A clone can hold files that make a folder look like a repository.
    let is_bare = |folder: &&Path| {
        let head = folder.join("HEAD");
        head.is_file() && folder.join("objects").is_dir() && !is_brought(&head)
    };
    match root.ancestors().find(is_bare) {
        Some(bare) => {
            Some(Checkout { top: bare.to_owned(), main: bare.to_owned(), git_dir: bare.to_owned() })
        }
        None => Checkout::around(root),
    }
}

/// Without git, nothing is tracked.
pub fn is_tracked(file: &Path) -> bool {
    file.symlink_metadata().is_ok() && crate::git::is_tracked(file).unwrap_or(false)
}

/// The line of `.git/info/exclude` that hides one file of the main checkout.
pub struct Exclusion {
    list: PathBuf,
    pattern: String,
}

impl Exclusion {
    pub fn of(file: &Path, checkout: &Checkout) -> Option<Exclusion> {
        let given = file.strip_prefix(&checkout.main).ok()?;
        // Git knows a file in a linked folder, as with `.claude -> .agents`, only by its real place.
        let real = dunce::canonicalize(file.parent()?).unwrap_or_default().join(file.file_name()?);
        let names = real.strip_prefix(&checkout.main).unwrap_or(given).iter();
        let pattern = names.map(|name| format!("/{}", name.display())).collect();
        Some(Exclusion { list: checkout.git_dir.join("info").join("exclude"), pattern })
    }

    pub fn add(&self, record: &mut Record) -> Result<bool> {
        ConfigFile::at(&self.list, Syntax::Lines).edit(record, |list| {
            if !list.has_line(&self.pattern) {
                list.append_paragraph(&self.paragraph());
            }
            Ok(())
        })
    }

    pub fn remove(&self, record: &mut Record) -> Result<bool> {
        ConfigFile::at(&self.list, Syntax::Lines).edit(record, |list| {
            list.remove_paragraph(&self.paragraph());
            Ok(())
        })
    }

    fn paragraph(&self) -> String {
        format!("# Personal agent settings, added by ctx\n{}", self.pattern)
    }
}
