//! Applies git's ignore rules, to tracked files too and whether or not there is a repository.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use ctx_pages::text::decode;
use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

use crate::git::Git;
use crate::workplace::Workplace;

pub struct Ignores {
    /// No `.gitignore` above this folder counts.
    top: PathBuf,
    by_folder: HashMap<PathBuf, Gitignore>,
    /// The repository's `info/exclude`, then the user's own file.
    general: Vec<Gitignore>,
}

impl Ignores {
    pub fn new(workplace: &Workplace, git: Option<&Git>) -> Ignores {
        let checkout = workplace.checkout.as_ref();
        let top = checkout.map_or(&workplace.root, |checkout| &checkout.top).clone();
        let of_repository = checkout.map(|checkout| checkout.git_dir.join("info").join("exclude"));
        let of_user = git.and_then(|git| git.excludes_file.clone()).or_else(gitconfig_excludes_path);
        let files = of_repository.into_iter().chain(of_user).filter(|file| file.is_file());
        Ignores { general: files.map(|file| rules(&top, &file)).collect(), top, by_folder: HashMap::new() }
    }

    /// Whether the file or any folder above it is ignored.
    pub fn hide(&mut self, file: &Path) -> bool {
        let inside: Vec<_> = file.ancestors().take_while(|path| *path != self.top).collect();
        inside.into_iter().rev().any(|path| self.name(path, path != file))
    }

    /// Whether a rule names `path` itself. The nearest rule decides.
    pub fn name(&mut self, path: &Path, is_folder: bool) -> bool {
        for folder in path.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.top)) {
            let nearest = self.by_folder.entry(folder.to_owned()).or_insert_with(|| {
                let file = folder.join(".gitignore");
                // Like git, this follows no link.
                let is_plain = file.symlink_metadata().is_ok_and(|file| file.is_file());
                if is_plain { rules(folder, &file) } else { Gitignore::empty() }
            });
            let verdict = nearest.matched(path, is_folder);
            if !verdict.is_none() {
                return verdict.is_ignore();
            }
        }
        let mut verdicts = self.general.iter().map(|rules| rules.matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

fn rules(folder: &Path, file: &Path) -> Gitignore {
    let mut builder = GitignoreBuilder::new(folder);
    // File names there ignore case, and so does git.
    let _ = builder.case_insensitive(cfg!(any(target_os = "macos", windows)));
    for line in decode(&fs::read(file).unwrap_or_default()).0.lines() {
        // Git also passes over a pattern that it cannot read.
        let _ = builder.add_line(None, line);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
