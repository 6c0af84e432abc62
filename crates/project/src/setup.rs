//! Creates a project's store, and deletes it.

use std::fs;
use std::path::{Path, PathBuf};

use ctx_pages::{PagePath, PageType};
use ctx_store::brought::is_brought;
use ctx_store::{Checkout, IoContext, Layout, STORE_FOLDER, SyncState, UserDirs, files};

use crate::{Environment, Error, Project, Result};

const IGNORE_COMMENT: &str = "# ctx: pages sync with `ctx push` and `ctx pull`, not with git";

pub struct Initialized {
    pub layout: Layout,
    pub is_new: bool,
    pub changed_gitignore: bool,
    /// Pages whose files were gone, as after `git clean`.
    pub restored: Vec<PagePath>,
}

/// Makes sure that there is a store: at `start` if it was named, else at the top of the checkout around it.
pub fn init(
    start: &Path,
    is_named: bool,
    edit_gitignore: bool,
    environment: Environment,
) -> Result<Initialized> {
    let start = dunce::canonicalize(start).during("open", start)?;
    let home = dunce::canonicalize(&environment.user.home).unwrap_or_default();
    // A home that is itself a git repository, for dotfiles, is not the project.
    let checkout = Checkout::around(&start).filter(|checkout| !home.starts_with(&checkout.main));
    let here = checkout.as_ref().map_or(start.clone(), |checkout| checkout.in_main(&start));
    let top = checkout.as_ref().map(|checkout| &checkout.main);
    let existing =
        Layout::nearest(&start).filter(|found| top.is_none_or(|top| found.root().starts_with(top)));
    let layout = match existing {
        _ if is_named => Layout::at(&here),
        Some(existing) if !home.starts_with(existing.root()) => existing,
        _ if home.starts_with(&here) => return Err(Error::InitInHome(here)),
        _ => Layout::at(top.unwrap_or(&here)),
    };

    layout.check_links()?;
    let is_new = !layout.store().is_dir();
    for kind in PageType::ALL {
        files::create_private_dir(&layout.store().join(kind.folder()))?;
    }
    files::make_private(layout.store())?;
    let own_ignore = layout.store().join(".gitignore");
    if !own_ignore.exists() {
        files::write_own(&own_ignore, b"*\n")?;
    }
    let has_work_tree = checkout.is_some_and(|checkout| checkout.main != checkout.git_dir);
    let changed_gitignore = edit_gitignore && has_work_tree && ignore_store(&layout)?;

    let project = Project::new(layout.clone(), environment);
    let memory = project.memory()?;
    let spare = if SyncState::exists(&layout) { None } else { memory.fact()? };
    let mut engine = project.engine()?;
    project.restore_switches()?;
    let restored = engine.recover(spare, memory.paths()?)?;
    engine.survey()?;
    engine.save()?;
    Ok(Initialized { layout, is_new, changed_gitignore, restored })
}

/// Deletes the store, its memory and the lines that `init` added to `.gitignore`.
pub fn purge(layout: &Layout, user: &UserDirs) -> Result<()> {
    ctx_store::delete_project(layout, user)?;
    let Some(file) = gitignore(layout) else { return Ok(()) };
    let Some(bytes) = files::read(&file)? else { return Ok(()) };
    let find = |lines: &String| Some((memchr::memmem::find(&bytes, lines.as_bytes())?, lines.len()));
    let Some((at, length)) =
        [true, false].map(|ends_line| ignore_lines(&bytes, ends_line)).iter().find_map(find)
    else {
        return Ok(());
    };
    let rest = [&bytes[..at], &bytes[at + length..]].concat();
    Ok(if rest.is_empty() { files::remove(&file) } else { files::write(&file, &rest) }?)
}

/// `None` for a link that came with the repository. Git does not follow it either.
fn gitignore(layout: &Layout) -> Option<PathBuf> {
    Some(layout.root().join(".gitignore")).filter(|file| !(file.is_symlink() && is_brought(file)))
}

/// Lists the store in `.gitignore`. Returns false if it was there already.
fn ignore_store(layout: &Layout) -> Result<bool> {
    let Some(file) = gitignore(layout) else { return Ok(false) };
    let Some(bytes) = files::read(&file)? else {
        fs::write(&file, ignore_lines(b"", true)).during("write", &file)?;
        return Ok(true);
    };
    let (text, _) = ctx_pages::text::decode(&bytes);
    let names_store = |line: &str| line.trim().trim_matches(['/', '*']) == STORE_FOLDER;
    // Git cannot read UTF-16, and the store ignores itself anyway.
    if text.lines().any(names_store) || bytes.contains(&0) {
        return Ok(false);
    }
    let lines = ignore_lines(&bytes, bytes.is_empty() || bytes.ends_with(b"\n"));
    files::write(&file, &[&bytes, lines.as_bytes()].concat())?;
    Ok(true)
}

/// Our lines in the style of `file`: with its line ending, and with a final one only if it has one.
fn ignore_lines(file: &[u8], ends_line: bool) -> String {
    let ending = if file.windows(2).any(|pair| pair == b"\r\n") { "\r\n" } else { "\n" };
    let lines = format!("{IGNORE_COMMENT}{ending}{STORE_FOLDER}/");
    if ends_line { lines + ending } else { ending.to_owned() + &lines }
}
