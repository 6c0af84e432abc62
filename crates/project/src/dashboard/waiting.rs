//! The pages that want a person's attention.

use std::path::Path;
use std::sync::Arc;

use ctx_pages::{PagePath, PageType};
use ctx_store::index::Stamp;
use foldhash::{HashMap, HashSet};

use super::PageState;
use crate::catalog::Card;
use crate::library::{Library, Paged, Window};
use crate::{Project, Result};

/// With more pages than this, a list goes by the last check of the code, since a new one would keep it waiting.
const MOST_PAGES_CHECKED_AT_ONCE: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Concern {
    Conflict,
    /// The code that it cites has changed or gone.
    Stale,
    Unpushed,
}

impl Concern {
    pub const ALL: [Concern; 3] = [Concern::Conflict, Concern::Stale, Concern::Unpushed];

    pub fn name(self) -> &'static str {
        match self {
            Concern::Conflict => "conflict",
            Concern::Stale => "stale",
            Concern::Unpushed => "unpushed",
        }
    }
}

pub struct Waiting {
    pub path: PagePath,
    /// `None` for a page whose removal waits.
    pub card: Option<Card>,
    pub state: PageState,
}

/// Paths, of the newest page first.
#[derive(Default)]
pub(crate) struct Unsynced {
    conflicts: Vec<String>,
    unpushed: Vec<String>,
    /// The pages that another supersedes.
    retired: HashSet<String>,
}

impl Project {
    pub fn waiting(&self, folder: &Path, concern: Concern, window: Window) -> Result<Paged<Waiting>> {
        let named = |paths: &[String]| {
            let Paged { items, total } = window.of(paths);
            Paged { items: items.into_iter().filter_map(|path| path.parse().ok()).collect(), total }
        };
        let Paged { items, total } = match concern {
            Concern::Conflict => named(&self.unsynced()?.conflicts),
            Concern::Unpushed => named(&self.unsynced()?.unpushed),
            Concern::Stale => window.of(self.stale(folder)?),
        };
        if items.is_empty() {
            return Ok(Paged { items: Vec::new(), total });
        }
        let cards: Vec<_> = self.library(|library| items.iter().map(|path| library.card(path)).collect())?;
        let states = self.page_states(folder, items.iter().zip(cards.iter().map(Option::as_ref)))?;
        let items = items.into_iter().zip(cards).zip(states).map(|((path, card), state)| Waiting {
            path,
            card,
            state,
        });
        Ok(Paged { items: items.collect(), total })
    }

    /// Whether verdicts in lists are left to whoever calls [`Project::verdicts`] in the background.
    pub fn is_checked_in_background(&self) -> Result<bool> {
        Ok(self.page_files()?.paths().count() > MOST_PAGES_CHECKED_AT_ONCE)
    }

    /// Brings a small project's cached doubts up to date.
    pub fn check_code_if_quick(&self, folder: &Path) -> Result<()> {
        if self.is_checked_in_background()? { Ok(()) } else { self.verdicts(folder).map(drop) }
    }

    fn stale(&self, folder: &Path) -> Result<Vec<PagePath>> {
        self.check_code_if_quick(folder)?;
        let verdicts = self.cached_doubts(folder);
        // A session's record is about the past, as a retired page is.
        let outdated =
            verdicts.into_iter().filter(|(path, it)| it.is_outdated() && path.kind != PageType::Source);
        let (unsynced, files) = (self.unsynced()?, self.page_files()?);
        let is_live = |path: &PagePath| files.has(path) && !unsynced.retired.contains(&path.to_string());
        Ok(outdated.map(|(path, _)| path).filter(is_live).collect())
    }

    fn unsynced(&self) -> Result<Arc<Unsynced>> {
        let basis = || Ok(Stamp::of((self.pages_stamp()?, self.sync_stamp())));
        self.remembered(
            |warm| &warm.unsynced,
            basis,
            || {
                let (state, mut found) = (self.sync_state()?, Unsynced::default());
                let synced: HashMap<_, _> =
                    state.page_hashes.iter().map(|(path, hash)| (String::from(path), *hash)).collect();
                let refused: Vec<_> = state.conflicts.keys().map(PagePath::to_string).collect();
                for (path, content) in self.library(|Library(index)| Ok(index.page_contents()?))? {
                    found.retired.extend(content.is_retired.then(|| path.clone()));
                    if synced.get(&path) == Some(&content.hash) {
                        continue;
                    }
                    if content.has_markers || refused.contains(&path) {
                        found.conflicts.push(path);
                    } else if !content.is_private {
                        found.unpushed.push(path);
                    }
                }
                let files = self.page_files()?;
                let removed = state.removals.keys().filter(|path| !files.has(path)).map(String::from);
                found.unpushed.splice(..0, removed);
                Ok(found)
            },
        )
    }
}
