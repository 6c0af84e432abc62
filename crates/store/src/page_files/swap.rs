//! Changes a file only if it still holds what the caller last read.
//!
//! Editors take no locks, so looking first is not enough: a save can land between the look and the
//! rename. The old file is therefore moved aside, not overwritten, and checked once it is out of
//! the editor's way. If it has changed, it goes back.

use std::borrow::Cow;
use std::fs;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use ctx_pages::text::{encode_like, is_utf16};
use tempfile::TempPath;

use super::PageText;
use crate::files::{if_present, stage};
use crate::platform;

pub fn create(file: &Path, text: &str) -> io::Result<bool> {
    match crate::files::stage_new(file, text.as_bytes())?.persist_noclobber(file) {
        Err(failure) if failure.error.kind() == ErrorKind::AlreadyExists => Ok(false),
        outcome => Ok(outcome.map(|_| true)?),
    }
}

pub fn replace(file: &Path, expected: &str, text: &str) -> io::Result<bool> {
    let staged = stage(file, &encoded_like(file, text))?;
    staged.as_file().sync_all()?;
    if !holds(file, expected)? {
        return Ok(false);
    }
    exchange_checked(staged.into_temp_path(), file, expected, text)
}

/// A file that a person saved as UTF-16 stays so.
fn encoded_like<'a>(file: &Path, text: &'a str) -> Cow<'a, [u8]> {
    let mut mark = [0; 2];
    let is_wide =
        fs::File::open(file).and_then(|mut open| open.read_exact(&mut mark)).is_ok() && is_utf16(&mark);
    if is_wide { encode_like(&mark, text).into() } else { text.as_bytes().into() }
}

fn exchange_checked(aside: TempPath, file: &Path, expected: &str, text: &str) -> io::Result<bool> {
    match if_present(platform::exchange(&aside, file))? {
        None => Ok(false),
        Some(false) => Ok(aside.persist(file).map(|()| true)?),
        Some(true) if holds(&aside, expected).unwrap_or(false) => Ok(true),
        Some(true) => {
            let is_back = platform::exchange(&aside, file).unwrap_or(false);
            if !is_back || !holds(&aside, text).unwrap_or(false) {
                rescue(aside, file)?;
            }
            Ok(false)
        }
    }
}

pub fn remove(file: &Path, expected: &str) -> io::Result<bool> {
    if !holds(file, expected)? {
        return Ok(false);
    }
    remove_checked(file, expected)
}

fn remove_checked(file: &Path, expected: &str) -> io::Result<bool> {
    let aside = stage(file, b"")?.into_temp_path();
    if if_present(fs::rename(file, &aside))?.is_none() || holds(&aside, expected).unwrap_or(false) {
        return Ok(true);
    }
    aside.persist_noclobber(file).or_else(|failure| rescue(failure.path, file))?;
    Ok(false)
}

pub fn rename(source: &Path, target: &Path) -> io::Result<()> {
    // On a file system that ignores case, the two names can be one file.
    if same_file::is_same_file(source, target).unwrap_or(false) {
        return fs::rename(source, target);
    }
    let mut moving = TempPath::try_from_path(source)?;
    moving.disable_cleanup(true);
    Ok(moving.persist_noclobber(target)?)
}

/// Two saves in one instant leave two texts and one name, so the other becomes a page of its own.
fn rescue(aside: TempPath, file: &Path) -> io::Result<()> {
    let kept = aside.keep()?;
    let suffix = hex::encode(&crate::random_bytes()[..3]);
    fs::rename(kept, file.with_extension(format!("rescued-{suffix}.md")))
}

fn holds(file: &Path, expected: &str) -> io::Result<bool> {
    Ok(if_present(PageText::read(file))?.is_some_and(|found| found.is_exact && found.text == expected))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A folder in which an editor has saved `page.md` just after the caller last looked.
    fn saved_meanwhile() -> (tempfile::TempDir, std::path::PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("page.md");
        fs::write(&file, "saved").unwrap();
        (folder, file)
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_save_between_the_look_and_the_swap_survives() {
        let (folder, file) = saved_meanwhile();
        let aside = stage(&file, b"pulled").unwrap().into_temp_path();
        assert!(!exchange_checked(aside, &file, "old", "pulled").unwrap());
        assert!(!remove_checked(&file, "old").unwrap());
        assert_eq!(fs::read_to_string(&file).unwrap(), "saved");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[test]
    fn nothing_is_created_or_moved_over_a_file() {
        let (folder, file) = saved_meanwhile();
        let other = folder.path().join("other.md");
        assert!(!create(&file, "new").unwrap());
        assert!(create(&other, "other").unwrap());
        assert!(rename(&other, &file).is_err());
        assert_eq!([&file, &other].map(|file| fs::read_to_string(file).unwrap()), ["saved", "other"]);
    }
}
