//! A person's edit of a whole page in a text box. It changes no byte that they did not, and no newer file.

use ctx_pages::merge::{self, Marked};
use ctx_pages::{ContentHash, PagePath, check_content, retype};
use ctx_sync::draft_of;

use crate::{Error, Project, Result};

/// What became of an edit.
#[derive(Debug, PartialEq)]
pub enum Saving {
    Saved,
    /// The file had changed, so nothing was written. `merged` has both its changes and the person's.
    Overtaken {
        current: String,
        merged: String,
        is_clean: bool,
    },
}

/// What a person keeps of one conflict.
#[derive(Debug, Clone, Copy)]
pub enum Choice<'a> {
    Ours,
    Theirs,
    Both,
    Own(&'a str),
}

impl Project {
    /// The page's file as it is, secrets and all.
    pub fn source(&self, path: &PagePath) -> Result<String> {
        match self.page_files()?.read(path)? {
            // A text box cannot hold NUL.
            Some(page) if page.is_exact && !page.text.contains('\0') => Ok(page.text),
            Some(_) => Err(ctx_sync::Error::NotText(path.clone()).into()),
            None => Err(Error::no_page(path)),
        }
    }

    /// Saves `typed`, an edit of `seen`. Both are as a text box holds them.
    pub fn save_edit(&self, path: &PagePath, seen: &str, typed: &str) -> Result<Saving> {
        let (seen, typed) = (retype::plain(seen), retype::plain(typed));
        loop {
            let file = self.source(path)?;
            let current = retype::plain(&file);
            if current != seen && current != typed {
                let merged = merge::merge(&seen, &typed, &current);
                return Ok(Saving::Overtaken { current, is_clean: merged.is_clean(), merged: merged.text });
            }
            if current == typed || self.replace_source(path, &file, &retype::like(&file, &typed))? {
                return Ok(Saving::Saved);
            }
        }
    }

    /// Settles each conflict in the text with the hash `seen`. Returns false, and writes nothing, if the file
    /// holds another text.
    pub fn resolve(&self, path: &PagePath, seen: ContentHash, choices: &[Choice]) -> Result<bool> {
        let file = self.source(path)?;
        let marked = Marked::parse(&file).filter(|_| ContentHash::of(&file) == seen);
        let Some(Marked { conflicts, rest }) = marked else { return Ok(false) };
        if choices.len() != conflicts.len() {
            return Err(Error::Unchosen(conflicts.len()));
        }
        let mut text = String::new();
        for (sides, choice) in conflicts.iter().zip(choices) {
            text += sides.lead;
            match *choice {
                Choice::Ours => text += sides.ours,
                Choice::Theirs => text += sides.theirs,
                Choice::Both => text.extend([sides.ours, sides.theirs]),
                Choice::Own(own) => {
                    let lines: String = retype::plain(own).lines().flat_map(|line| [line, "\n"]).collect();
                    text += &retype::like(&[sides.ours, sides.theirs].concat(), &lines);
                }
            }
        }
        self.replace_source(path, &file, &(text + rest))
    }

    fn replace_source(&self, path: &PagePath, expected: &str, text: &str) -> Result<bool> {
        check_content(text).map_err(|cause| Error::Content { path: path.clone(), cause })?;
        let (base, mut files) = (self.sync_state()?.page_hashes.get(path).copied(), self.page_files()?);
        if !files.replace(path, Some(expected), Some(text))? {
            return Ok(false);
        }
        files.flush()?;
        // The page is safe on disk, and the next survey keeps a spare copy if this cannot.
        if let Ok(memory) = self.memory() {
            memory.update_record(path, |record| record.draft = Some(draft_of(text, base))).ok();
        }
        Ok(true)
    }
}
