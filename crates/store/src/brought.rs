//! Tells the files that came with a repository from the user's own.
//!
//! A clone can carry a `.contexo` or an agent's folder, with links to any file of the user's. People also link
//! these themselves, to a vault or to their dotfiles, so a link is refused only if git tracks it.

use std::path::{Path, PathBuf};

use ctx_git::GitError;

use crate::Checkout;
use crate::files::folder_of;

/// Whether git tracks `path`, which may be a link. A checkout that git fails to read is not trusted.
pub fn is_brought(path: &Path) -> bool {
    let Ok(folder) = dunce::canonicalize(folder_of(path)) else { return false };
    let Some((checkout, name)) = Checkout::around(&folder).zip(path.file_name()) else { return false };
    let file = folder.join(name);
    match ctx_git::is_tracked(&checkout.top, &file) {
        Ok(is_tracked) => is_tracked,
        Err(GitError::Start(_)) => false,
        Err(_) => checkout.own_git_dir().join("index").exists(),
    }
}

/// The link between `root` and `file` that came with the repository and leads out of its working tree.
pub fn escaping_link(root: &Path, file: &Path) -> Option<PathBuf> {
    let escapes = |link: &&Path| {
        let (Some(checkout), Ok(target)) = (Checkout::around(root), dunce::canonicalize(link)) else {
            return true;
        };
        !target.starts_with(&checkout.top) || target.starts_with(&checkout.git_dir)
    };
    let below = file.ancestors().take_while(|path| path.starts_with(root) && *path != root);
    below.filter(|path| path.is_symlink()).filter(escapes).find(|link| is_brought(link)).map(Path::to_owned)
}
