//! Creates a project's store, and deletes it.

use std::path::Path;

use ctx_pages::{PagePath, PageType};
use ctx_store::{Checkout, IoContext, Layout, SyncState, UserDirs, files};

use crate::{Environment, Error, Project, Result, gitignore};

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
    let changed_gitignore = edit_gitignore && has_work_tree && gitignore::add(&layout)?;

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
    gitignore::remove(layout)
}
