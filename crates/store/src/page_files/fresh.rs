//! Keeps a listing of the pages up to date, and stamps their files.

use std::fs;
use std::path::Path;
use std::thread;
use std::time::SystemTime;

use ctx_pages::{PagePath, PageType, Slug};

use super::listing::{Listed, markdown_stem};
use super::{PageFiles, PageText};
use crate::index::Stamp;
use crate::platform::Watch;
use crate::{FileStamp, Layout, Result};

/// Another thread is worth starting for this many files.
const FILES_FOR_A_THREAD: usize = 400;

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
        let is_listed = self.files.get(&path).is_some_and(|listed| listed.file() == file);
        match fs::symlink_metadata(file) {
            Ok(found) if found.is_file() && is_listed => self.insert(path, Listed::at(file.into())),
            // A stray may be waiting for this name.
            _ if !self.strays.is_empty() => return false,
            Ok(found) if found.is_file() && self.namesake(&path).is_none() => {
                self.insert(path, Listed::at(file.into()))
            }
            Ok(_) => return false,
            Err(_) if is_listed => self.forget(&path),
            Err(_) => {}
        }
        true
    }

    /// Stamps each file that may have changed. One that is taken before a page is read differs if it has changed since.
    pub fn stamp_all(&mut self) {
        let is_current =
            |listed: &Listed| self.watch.is_some() && listed.stamp.is_some_and(|stamp| stamp.is_settled);
        let mut stale: Vec<_> = self.files.values_mut().filter(|listed| !is_current(listed)).collect();
        let now = SystemTime::now();
        let stamp = |some: &mut [&mut Listed]| {
            for listed in some {
                let content = || PageText::read(&listed.file()).ok().map(|page| page.text);
                listed.stamp = listed.metadata().ok().map(|metadata| FileStamp::of(&metadata, now, content));
                listed.share = None;
            }
        };
        let threads = match stale.len() / FILES_FOR_A_THREAD {
            0 | 1 => return stamp(&mut stale),
            worthwhile => worthwhile.min(thread::available_parallelism().map_or(1, usize::from)),
        };
        let share = stale.len().div_ceil(threads);
        let (own, others) = stale.split_at_mut(share);
        thread::scope(|scope| {
            others.chunks_mut(share).for_each(|some| drop(scope.spawn(|| stamp(some))));
            stamp(own);
        });
    }

    /// As of the last [`PageFiles::stamp_all`].
    pub fn stamps(&self) -> impl Iterator<Item = (&PagePath, Stamp)> {
        self.files.iter().filter_map(|(path, listed)| Some((path, listed.stamp?.stamp)))
    }

    /// Differs when any page has changed, come, gone or been renamed.
    pub fn stamp_of_all(&mut self) -> Stamp {
        self.stamp_all();
        Stamp::of_all(self.files.iter_mut().filter_map(|(path, listed)| {
            let stamp = listed.stamp?.stamp;
            Some(*listed.share.get_or_insert_with(|| Stamp::of((path, stamp))))
        }))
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
            let files = |pages: &PageFiles| {
                pages.paths().map(|path| (path.clone(), pages.file(path))).collect::<Vec<_>>()
            };
            assert_eq!((files(&watched), &watched.strays), (files(&listed), &listed.strays), "step {step}");
            watched.stamp_all();
            assert!(watched.stamps().map(|(path, _)| path).eq(listed.paths()), "step {step}");
        }
    }
}
