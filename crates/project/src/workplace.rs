//! Where someone is working. All worktrees share one store, but each has its own files and branch.

use std::path::{Path, PathBuf};

use ctx_store::Checkout;

use crate::Project;

#[derive(Debug, Clone)]
pub struct Workplace {
    /// The project's folder in this working tree.
    pub root: PathBuf,
    /// The checkout that holds `root`.
    pub checkout: Option<Checkout>,
}

impl Workplace {
    /// `root` as git names it: empty, or a folder of the checkout with a final slash.
    pub(crate) fn prefix(&self) -> String {
        let inside = self.checkout.as_ref().and_then(|checkout| self.root.strip_prefix(&checkout.top).ok());
        inside.into_iter().flatten().map(|name| format!("{}/", name.display())).collect()
    }
}

impl Project {
    /// The copy of this project that `folder` is in.
    pub fn workplace(&self, folder: &Path) -> Workplace {
        let canonical = |path: &Path| dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let (root, home) = (canonical(self.layout.root()), canonical(&self.environment.user.home));
        // A home that is a repository, for dotfiles, is not the project's.
        let around = |folder: &Path| {
            Checkout::around(folder)
                .filter(|checkout| checkout.main == root || !home.starts_with(&checkout.main))
        };
        let Some(here) = around(&canonical(folder)) else {
            return Workplace { checkout: around(&root), root };
        };
        match (root.strip_prefix(&here.main), around(&root)) {
            _ if root.starts_with(&here.top) => Workplace { root, checkout: Some(here) },
            (Ok(inside), _) => {
                let root = here.top.iter().chain(inside).collect();
                Workplace { root, checkout: Some(here) }
            }
            // `folder` is in a submodule.
            (Err(_), checkout @ Some(_)) => Workplace { root, checkout },
            // One store serves a folder of several repositories.
            (Err(_), None) => Workplace { root: here.top.clone(), checkout: Some(here) },
        }
    }
}
