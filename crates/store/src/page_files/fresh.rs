//! Keeps a listing of the pages up to date, and stamps their files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use ctx_pages::{PagePath, PageType, Slug};

use super::{MAX_READ_BYTES, PageFiles, markdown_stem};
use crate::index::Stamp;
use crate::platform::Watch;
use crate::{FileStamp, Layout, Result};

#[derive(Default)]
pub(super) struct Stamps {
    known: BTreeMap<PagePath, Stamp>,
    /// Their stamps have to be taken again.
    doubtful: BTreeSet<PagePath>,
}

impl PageFiles {
    /// Like [`PageFiles::open`], for a process that stays. Where the system reports changes, catching up is free.
    pub fn watched(layout: &Layout) -> Result<PageFiles> {
        let mut watch = Watch::over(layout.store());
        // Before the listing, so that a page folder which is made meanwhile is heard of.
        for above in PageType::ALL.iter().filter_map(|kind| Path::new(kind.folder()).parent()) {
            watch = watch.and_then(|watch| watch.with(&layout.store().join(above)));
        }
        PageFiles::listed(layout, watch)
    }

    /// Makes the listing that of this instant.
    pub fn catch_up(&mut self) -> Result<()> {
        let Some(watch) = &mut self.watch else {
            *self = PageFiles::open(&self.layout)?;
            return Ok(());
        };
        if !watch.changed_files().is_some_and(|files| files.iter().all(|file| self.notice(file))) {
            *self = PageFiles::watched(&self.layout)?;
        }
        Ok(())
    }

    /// Takes in a change to one file. False if only a new listing can tell what it means.
    fn notice(&mut self, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let Some(stem) = markdown_stem(&name).filter(|_| !name.starts_with('.')) else { return true };
        let kind =
            PageType::ALL.into_iter().find(|kind| file.starts_with(self.layout.store().join(kind.folder())));
        let (Some(kind), Ok(slug)) = (kind, Slug::from_title(stem)) else { return false };
        let path = PagePath { kind, slug };
        let is_listed = self.files.get(&path).is_some_and(|listed| listed == file);
        match fs::symlink_metadata(file) {
            Ok(found) if found.is_file() && is_listed => {}
            // A stray may be waiting for this name.
            _ if !self.strays.is_empty() => return false,
            Ok(found) if found.is_file() && self.namesake(&path).is_none() => {
                self.insert(path.clone(), file.into())
            }
            Ok(_) => return false,
            Err(_) if is_listed => self.forget(&path),
            Err(_) => {}
        }
        if let Some(stamps) = &mut self.stamps {
            stamps.doubtful.insert(path);
        }
        true
    }

    /// A stamp for each page. One that is taken before the page is read differs if the page has changed since.
    pub fn stamps(&mut self) -> &BTreeMap<PagePath, Stamp> {
        let mut doubtful = BTreeSet::new();
        let mut take = |path: &PagePath| {
            let FileStamp { stamp, is_settled } =
                FileStamp::of(self.files.get(path)?, MAX_READ_BYTES).ok()?;
            doubtful.extend((!is_settled).then(|| path.clone()));
            Some((path.clone(), stamp))
        };
        let known = match self.stamps.take() {
            None => self.files.keys().filter_map(take).collect(),
            Some(Stamps { mut known, doubtful }) => {
                for path in &doubtful {
                    known.remove(path);
                    known.extend(take(path));
                }
                known
            }
        };
        &self.stamps.insert(Stamps { known, doubtful }).known
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_watched_listing_equals_a_new_one_after_any_change() {
        let (folder, mut random) = (tempfile::tempdir().unwrap(), fastrand::Rng::with_seed(6));
        let layout = Layout::at(folder.path());
        fs::create_dir(layout.store()).unwrap();
        let mut watched = PageFiles::watched(&layout).unwrap();
        let folders = ["wiki/concepts", "wiki/concepts", "wiki/concepts/deep", "raw/sessions", "wiki"];
        let names = ["a.md", "b.md", "c.md", "A.md", "a b.MD", "a-b.md", ".a.md", "a.txt"];
        for step in 0..600 {
            let mut any =
                || layout.store().join(random.choice(folders).unwrap()).join(random.choice(names).unwrap());
            let (file, other) = (any(), any());
            let _ = match random.u8(..20) {
                0 => fs::remove_dir_all(file.parent().unwrap()),
                1 => fs::rename(file.parent().unwrap(), other.parent().unwrap()),
                2..6 => fs::rename(&file, &other),
                6..13 => fs::remove_file(&file),
                _ => fs::create_dir_all(file.parent().unwrap())
                    .and_then(|()| fs::write(&file, format!("{step:03}"))),
            };
            watched.catch_up().unwrap();
            let listed = PageFiles::open(&layout).unwrap();
            assert_eq!((&watched.files, &watched.strays), (&listed.files, &listed.strays), "step {step}");
            assert!(watched.stamps().keys().eq(listed.paths()), "step {step}");
        }
    }
}
