//! Removes, renames and restores pages. The team gets each change at the next push.

use ctx_pages::links::Rename;
use ctx_pages::{Page, PagePath, ShaPrefix};
use ctx_store::SyncState;
use ctx_sync::Replica;

use crate::history::old_text;
use crate::read::PageName;
use crate::write::page_path;
use crate::{Error, Project, Result};

const HISTORY_DEPTH: usize = 50;

pub struct Removed {
    pub path: PagePath,
    pub is_shared: bool,
    /// What to call it so that `restore` means no other page.
    pub name: String,
}

pub struct Moved {
    pub from: PagePath,
    pub to: PagePath,
    /// The pages whose links now lead to the new name.
    pub mended: Vec<PagePath>,
    /// The pages that could not be checked for links, and why.
    pub skipped: Vec<String>,
}

pub struct Restored {
    pub path: PagePath,
    /// Unpushed text that had been set aside was merged in, and left this many conflicts.
    pub merged: Option<usize>,
}

impl Project {
    pub fn remove(&self, name: &PageName) -> Result<Removed> {
        let mut engine = self.engine()?;
        let state = SyncState::load(&self.layout)?;
        let path = name.find(engine.replica().files().paths().chain(state.page_shas.keys()))?;
        let is_shared = engine.remove(&path)?;
        let known = [engine.replica().paths(), self.memory()?.paths()?].concat();
        let has_namesake =
            known.iter().any(|other| *other != path && other.slug.folded() == path.slug.folded());
        let name = if has_namesake { path.to_string() } else { path.slug.to_string() };
        Ok(Removed { path, is_shared, name })
    }

    pub fn rename(&self, name: &PageName, new_slug: &str) -> Result<Moved> {
        let mut engine = self.engine()?;
        let survey = engine.survey()?;
        let paths = engine.replica().paths();
        let from = name.find(paths.iter())?;
        let to = page_path(new_slug, from.kind)?;
        if survey.has(&to) || survey.missing.contains(&to) {
            return Err(Error::Exists(to));
        }
        engine.rename(&from, &to)?;
        engine.edit(&to, |text| {
            let mut page = Page::parse(text);
            page.set_path(&to);
            page.render()
        })?;

        let is_slug_unique =
            paths.iter().filter(|path| path.slug.folded() == from.slug.folded()).count() == 1;
        let rename = Rename { from: &from, to: &to.slug, is_slug_unique };
        let (mut mended, mut skipped) = (Vec::new(), Vec::new());
        for path in engine.replica().paths() {
            match engine.edit(&path, |text| rename.mend(path.kind, text)) {
                Ok(is_changed) => mended.extend(is_changed.then_some(path)),
                Err(error) => skipped.push(error.to_string()),
            }
        }
        engine.save()?;
        Ok(Moved { from, to, mended, skipped })
    }

    /// Brings back a page that is gone or text that was set aside, undoes unpushed edits, or with `to` returns
    /// the page to an old version.
    pub fn restore(&self, name: &PageName, to: Option<&ShaPrefix>, force: bool) -> Result<Restored> {
        let path = self.find_anywhere(name)?;
        if to.is_none()
            && !force
            && let Some(merged) = self.engine()?.merge_set_aside(&path)?
        {
            return Ok(Restored { path, merged: Some(merged.conflicts.len()) });
        }
        Ok(Restored { path: self.restore_version(path, to, force)?, merged: None })
    }

    fn restore_version(&self, path: PagePath, to: Option<&ShaPrefix>, force: bool) -> Result<PagePath> {
        let mut engine = self.engine()?;
        let is_here = engine.replica().read(&path)?.is_some();
        match (engine.change(&path), to) {
            (Some(_), _) if !force => return Err(Error::Unpushed(path)),
            (None, Some(_)) if !force && !is_here && self.memory()?.record(&path)?.draft.is_some() => {
                return Err(Error::UnpushedAndGone(path));
            }
            (None, None) if is_here => return Err(Error::NothingToRestore(path)),
            (None, None) if engine.restore_missing(&path)? => return Ok(engine.save().map(|()| path)?),
            _ => {}
        }
        let text = match (to, engine.base_text(&path)?) {
            (Some(sha), _) => Some(old_text(&*self.remote()?, &path, sha)?),
            (None, Some(base)) => Some(base),
            (None, None) => {
                let remote = self.remote()?;
                let last = remote.history(&path, HISTORY_DEPTH)?.into_iter().find(|commit| !commit.removed);
                last.map(|commit| remote.version(&path, &commit.sha.into())).transpose()?.flatten()
            }
        };
        let mut page = Page::parse(&text.ok_or_else(|| Error::NoSuchVersion(path.clone()))?);
        // A version from before a rename names its old slug.
        page.set_path(&path);
        engine.put(&path, &page.render())?;
        Ok(path)
    }
}
