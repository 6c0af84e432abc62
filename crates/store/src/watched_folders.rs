//! Keeps the listings of agents' large folders for a process that stays, where the system reports changes.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use ctx_agents::sessions::{Lister, Source, sources_in};
use walkdir::WalkDir;

use crate::platform::Watch;

/// A smaller folder is listed quickly enough, and each user has only so many watches.
const WORTH_WATCHING: usize = 150;

#[derive(Default)]
pub struct WatchedFolders(Mutex<HashMap<(PathBuf, usize), Watched>>);

struct Watched {
    watch: Watch,
    sources: BTreeMap<OsString, Source>,
}

impl Lister for WatchedFolders {
    fn sources_in(&self, folder: &Path, depth: usize) -> Vec<Source> {
        let (mut all, key) =
            (self.0.lock().unwrap_or_else(PoisonError::into_inner), (folder.to_owned(), depth));
        let watched = match all.remove(&key).and_then(Watched::caught_up) {
            Some(watched) => watched,
            None => {
                let listed = sources_in(folder, depth);
                let watched = (listed.len() >= WORTH_WATCHING).then(|| Watched::over(folder, depth));
                let Some(watched) = watched.flatten() else { return listed };
                watched
            }
        };
        all.entry(key).or_insert(watched).sources.values().cloned().collect()
    }
}

impl Watched {
    /// `None` if there is a link, whose target can change with no event here.
    fn over(folder: &Path, depth: usize) -> Option<Watched> {
        let mut watch = Watch::over(folder)?;
        for entry in WalkDir::new(folder).min_depth(1).max_depth(depth) {
            let entry = entry.ok().filter(|entry| !entry.path_is_symlink())?;
            if entry.file_type().is_dir() && entry.depth() < depth {
                watch = watch.with(entry.path())?;
            }
        }
        let sources =
            sources_in(folder, depth).into_iter().map(|source| (source.path.clone().into(), source));
        Some(Watched { watch, sources: sources.collect() })
    }

    fn caught_up(mut self) -> Option<Watched> {
        for file in self.watch.changed_files()? {
            match Source::file(&file) {
                _ if file.is_symlink() => return None,
                Some(source) => self.sources.insert(file.into(), source),
                None => self.sources.remove(file.as_os_str()),
            };
        }
        Some(self)
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_kept_listing_equals_a_new_one_after_any_change() {
        let (top, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(9));
        (0..WORTH_WATCHING)
            .for_each(|number| fs::write(top.path().join(format!("old-{number}")), "").unwrap());
        let folders = WatchedFolders::default();
        for step in 0..200 {
            let mut any = || {
                top.path()
                    .join(["", "day", "day/too-deep"][random.usize(..3)])
                    .join(random.u8(..4).to_string())
            };
            let (file, other) = (any(), any());
            let _ = match random.u8(..12) {
                0 => fs::remove_dir_all(top.path().join("day")),
                1..3 => fs::rename(&file, &other),
                3..5 => fs::remove_file(&file),
                _ => fs::create_dir_all(file.parent().unwrap())
                    .and_then(|()| fs::write(&file, "x".repeat(step))),
            };
            assert_eq!(folders.sources_in(top.path(), 2), sources_in(top.path(), 2), "step {step}");
        }
    }
}
