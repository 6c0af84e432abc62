//! Where this project's sessions may have run.

use std::fs;
use std::path::PathBuf;

use ctx_agents::sessions::{ProjectFolders, Search};
use ctx_store::{Checkout, STORE_FOLDER};

use crate::Project;

impl Project {
    pub(crate) fn session_search(&self) -> Search {
        let root = self.layout.root();
        let mut roots = vec![root.to_owned()];
        if let Some(checkout) =
            Checkout::around(root).filter(|checkout| !self.environment.user.home.starts_with(&checkout.top))
        {
            let place = root.strip_prefix(&checkout.top).unwrap_or(root);
            roots.extend(worktrees(&checkout.git_dir).map(|top| top.iter().chain(place).collect()));
        } else {
            // A bare repository is its own git folder.
            roots.extend(worktrees(root));
        }
        roots[1..].sort();
        Search {
            home: self.environment.user.home.clone(),
            variables: self.environment.variables.clone(),
            project: ProjectFolders::new(roots, STORE_FOLDER),
            lister: self.warm.as_ref().map(|warm| warm.transcripts.clone() as _),
        }
    }
}

/// The tops of the linked worktrees. One that was deleted counts until git prunes it, unless another checkout took its place.
fn worktrees(git_dir: &std::path::Path) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(git_dir.join("worktrees")).into_iter().flatten().flatten().filter_map(move |entry| {
        let pointer = entry.path().join(fs::read_to_string(entry.path().join("gitdir")).ok()?.trim());
        let Ok(top) = dunce::canonicalize(pointer.parent()?) else {
            return pointer.parent().map(PathBuf::from);
        };
        Checkout::around(&top).is_some_and(|checkout| checkout.git_dir == git_dir).then_some(top)
    })
}
