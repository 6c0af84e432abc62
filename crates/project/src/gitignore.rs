//! The lines that list the store in the checkout's `.gitignore`. Taking them out gives the file back byte for byte.

use std::fs;
use std::path::PathBuf;

use ctx_pages::text::decode;
use ctx_store::{Checkout, IoContext, Layout, STORE_FOLDER, files};

use crate::Result;
use crate::git::Git;

const COMMENT: &str = "# ctx: pages sync with `ctx push` and `ctx pull`, not with git";
const ENDINGS: [&str; 2] = ["\r\n", "\n"];

/// Returns false if the store was listed already, or the file is not ours to change. The store ignores itself anyway.
pub(crate) fn add(layout: &Layout) -> Result<bool> {
    let Some(file) = editable(layout) else { return Ok(false) };
    let Some(bytes) = files::read(&file)? else {
        fs::write(&file, lines("\n", true)).during("write", &file)?;
        return Ok(true);
    };
    let names_store = |line: &str| line.trim().trim_matches(['/', '*']) == STORE_FOLDER;
    // Git cannot read UTF-16.
    if decode(&bytes).0.lines().any(names_store) || bytes.contains(&0) {
        return Ok(false);
    }
    let ending = if bytes.windows(2).any(|pair| pair == b"\r\n") { "\r\n" } else { "\n" };
    let added = if bytes.is_empty() { filling() } else { lines(ending, bytes.ends_with(b"\n")) };
    files::write(&file, &[&bytes, added.as_bytes()].concat())?;
    Ok(true)
}

pub(crate) fn remove(layout: &Layout) -> Result<()> {
    let Some(file) = editable(layout) else { return Ok(()) };
    let Some(bytes) = files::read(&file)? else { return Ok(()) };
    if bytes == filling().as_bytes() {
        return Ok(files::write(&file, b"")?);
    }
    let mut spellings =
        [true, false].into_iter().flat_map(|ends_line| ENDINGS.map(|ending| lines(ending, ends_line)));
    let find = |ours: String| Some((memchr::memmem::find(&bytes, ours.as_bytes())?, ours.len()));
    let Some((at, length)) = spellings.find_map(find) else { return Ok(()) };
    let rest = [&bytes[..at], &bytes[at + length..]].concat();
    Ok(if rest.is_empty() { files::remove(&file) } else { files::write(&file, &rest) }?)
}

/// For a store that stays. So do the lines, if they have been committed or the store does not ignore itself.
pub fn unlist_store(layout: &Layout) -> Result<()> {
    let committed = || {
        let top = Checkout::around(layout.root())?.top;
        let file = layout.root().strip_prefix(&top).ok()?.join(".gitignore");
        let name = format!("HEAD:{}", file.to_str()?.replace('\\', "/"));
        Git::open(&top).ok()?.text(["cat-file", "blob", &name]).ok()
    };
    let ignores_itself =
        fs::read(layout.store().join(".gitignore")).is_ok_and(|own| own.trim_ascii() == b"*");
    if ignores_itself && !committed().is_some_and(|text| text.contains(COMMENT)) {
        remove(layout)
    } else {
        Ok(())
    }
}

/// Git does not follow a link here, and one that came with a clone could lead anywhere.
fn editable(layout: &Layout) -> Option<PathBuf> {
    let file = layout.root().join(".gitignore");
    let is_closed = |found: fs::Metadata| !found.is_file() || found.permissions().readonly();
    (!file.symlink_metadata().is_ok_and(is_closed)).then_some(file)
}

/// With a final line ending only for a file that has one.
fn lines(ending: &str, ends_line: bool) -> String {
    // With a slash it would not match a link to the store, which would then be committed and refused.
    let lines = format!("{COMMENT}{ending}{STORE_FOLDER}");
    if ends_line { lines + ending } else { ending.to_owned() + &lines }
}

/// For a file that was empty. The blank line tells it from one that ctx created.
fn filling() -> String {
    lines("\n", true) + "\n"
}
