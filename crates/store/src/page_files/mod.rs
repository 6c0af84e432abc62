//! The Markdown files in the store, which people and editors change at any moment.

mod fresh;
mod listing;
mod swap;
mod verified;

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use ctx_pages::text::decode;
use ctx_pages::{ContentError, MAX_PAGE_BYTES, PagePath};
use serde::Serialize;

use crate::files::{self, Lock, folder_of, if_present};
use crate::platform::Watch;
use crate::{Error, IoContext, Layout, Result, platform};
use listing::Listed;

/// Above the limit for a page, so that one which has outgrown it can still be read and split.
const MAX_READ_BYTES: u64 = 8 * MAX_PAGE_BYTES as u64;
/// From this many files on, one flush of the whole file system beats one for each, though it waits for other programs too.
const BULK_FLUSH: usize = 200;

/// A Markdown file that is in the store and cannot be a page.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Stray {
    /// From the store's folder.
    pub file: String,
    pub reason: String,
}

#[derive(Debug, Clone, PartialEq)]
pub struct PageText {
    pub text: String,
    /// False when some bytes were not text and read as U+FFFD. Such a file is never rewritten or sent.
    pub is_exact: bool,
}

pub struct PageFiles {
    layout: Layout,
    /// A file that a person named `Tax notes.MD`, or put in a subfolder, is the page `Tax-notes`.
    files: BTreeMap<PagePath, Listed>,
    /// Leaves out the pages with an ordinary name, which is its own folded form.
    by_folded_path: HashMap<String, PagePath>,
    strays: Vec<Stray>,
    unflushed: Vec<PathBuf>,
    /// Temporary files that killed processes left among the pages.
    abandoned: Vec<PathBuf>,
    watch: Option<Watch>,
}

impl PageFiles {
    pub fn paths(&self) -> impl Iterator<Item = &PagePath> {
        self.files.keys()
    }

    pub fn has(&self, path: &PagePath) -> bool {
        self.files.contains_key(path)
    }

    pub fn strays(&self) -> &[Stray] {
        &self.strays
    }

    /// Where the page is, or would be created.
    pub fn file(&self, path: &PagePath) -> PathBuf {
        self.files.get(path).map_or_else(|| self.usual_file(path), Listed::file)
    }

    pub fn read(&self, path: &PagePath) -> Result<Option<PageText>> {
        let Some(file) = self.files.get(path).map(Listed::file) else { return Ok(None) };
        if_present(PageText::read(&file)).during("read", &file)
    }

    /// Replaces, creates or removes a page, but only if it still holds `expected`. Returns whether it did.
    pub fn replace(&mut self, path: &PagePath, expected: Option<&str>, text: Option<&str>) -> Result<bool> {
        let file = self.file(path);
        if expected.is_none() {
            self.make_room(path, None)?;
        }
        // Creating needs no lock, because the system itself refuses a name that is taken.
        let _lock = expected.map(|_| self.lock()).transpose()?;
        let is_done = match (expected, text) {
            (None, None) => return Ok(true),
            (None, Some(text)) => swap::create(&file, text),
            (Some(expected), Some(text)) => swap::replace(&file, expected, text),
            (Some(expected), None) => swap::remove(&file, expected),
        };
        let is_done = is_done.during("write", &file)?;
        if is_done {
            self.unflushed.push(file.clone());
        }
        match text {
            None if is_done => self.forget(path),
            _ if is_done || fs::symlink_metadata(&file).is_ok_and(|found| found.is_file()) => {
                self.insert(path.clone(), Listed::at(file))
            }
            _ => {}
        }
        Ok(is_done)
    }

    /// Moves a page, and never over another.
    pub fn rename(&mut self, from: &PagePath, to: &PagePath) -> Result<()> {
        self.make_room(to, Some(from))?;
        let source = self.file(from);
        // It stays in the subfolder that a person chose.
        let target = match from.kind == to.kind && !self.files.contains_key(to) {
            true => source.with_file_name(format!("{}.md", to.slug)),
            false => self.file(to),
        };
        let _lock = self.lock()?;
        swap::rename(&source, &target).during("move a page to", &target)?;
        self.forget(from);
        self.insert(to.clone(), Listed::at(target.clone()));
        self.unflushed.extend([source, target]);
        Ok(())
    }

    /// Makes every change so far survive a power cut.
    pub fn flush(&mut self) -> Result<()> {
        let files = std::mem::take(&mut self.unflushed);
        if !files.is_empty() {
            // What cannot go now does no harm.
            let _ = self.sweep();
        }
        let store = self.layout.store();
        if files.len() >= BULK_FLUSH && platform::sync_file_system(store).during("flush", store)? {
            return Ok(());
        }
        for file in &files {
            if_present(File::options().append(true).open(file).and_then(|open| open.sync_all()))
                .during("flush", file)?;
        }
        let folders: std::collections::BTreeSet<_> = files.iter().map(|file| folder_of(file)).collect();
        folders.into_iter().try_for_each(|folder| platform::sync_dir(folder).during("flush", folder))
    }

    fn sweep(&mut self) -> Result<()> {
        let mut abandoned = std::mem::take(&mut self.abandoned);
        let beside_state = files::entries(&self.layout.sync_dir())?;
        abandoned
            .extend(beside_state.iter().filter(|entry| files::is_abandoned(entry)).map(fs::DirEntry::path));
        // A page that is being replaced has such a name, and its own age, for as long as the lock is held.
        let _lock = (!abandoned.is_empty()).then(|| self.lock()).transpose()?;
        abandoned.iter().try_for_each(|file| files::remove(file))
    }

    fn make_room(&self, path: &PagePath, leaving: Option<&PagePath>) -> Result<()> {
        if let Some(holder) = self.namesake(path).filter(|holder| *holder != path && Some(*holder) != leaving)
        {
            return Err(Error::NameTaken { path: path.clone(), holder: holder.clone() });
        }
        let file = self.usual_file(path);
        if folder_of(&file).is_dir() { Ok(()) } else { files::create_private_dir(folder_of(&file)) }
    }

    fn lock(&self) -> Result<Lock> {
        self.layout.lock("pages", Duration::from_secs(30))
    }

    fn usual_file(&self, path: &PagePath) -> PathBuf {
        self.layout.store().join(path.to_string())
    }

    /// `file` from the store's folder.
    pub fn display(&self, file: &Path) -> String {
        file.strip_prefix(self.layout.store()).unwrap_or(file).to_string_lossy().into_owned()
    }
}

impl PageText {
    /// Where the file stops being Unicode. Its code page is not guessed: the wrong one would change words unseen.
    pub fn flaw(&self) -> Option<String> {
        let before = self.text.split_once(char::REPLACEMENT_CHARACTER).filter(|_| !self.is_exact)?.0;
        let line = before.matches('\n').count() + 1;
        Some(format!("line {line} is not UTF-8 or UTF-16, so letters are missing; save it as UTF-8"))
    }

    pub fn read(file: &Path) -> io::Result<PageText> {
        let open = files::own_file().read(true).open(file)?;
        let size = files::plain_size(&open)?;
        if size > MAX_READ_BYTES {
            return Err(io::Error::other(ContentError::TooLarge(size)));
        }
        let mut bytes = Vec::with_capacity(size as usize + 1);
        open.take(MAX_READ_BYTES).read_to_end(&mut bytes)?;
        // UTF-8 travels byte for byte, with its byte-order mark.
        let mut page =
            String::from_utf8(bytes).map(|text| PageText { text, is_exact: true }).unwrap_or_else(|other| {
                let (text, malformed) = decode(other.as_bytes());
                PageText { text: text.into_owned(), is_exact: !malformed }
            });
        // Every line ends in CR alone, as on old Macs.
        if !page.text.contains('\n') {
            page.text = page.text.replace('\r', "\n");
        }
        Ok(page)
    }
}
