//! What every page says about itself, from the index. Only the pages that have changed are read.

use std::collections::BTreeMap;
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use ctx_pages::merge::first_marker_line;
use ctx_pages::text::clip;
use ctx_pages::{ContentHash, Meta, Page, PagePath, links, sections};
use ctx_search::{DocumentId, Entry, Span};
use ctx_store::index::{Content, Corpus, Document, Filing, INDEX_PATIENCE, Index, Indexing, Stamp};
use ctx_store::{Error as StoreError, PageFiles, PageText, memory_folder};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::search::agent_key;
use crate::{Error, Project, Result};

/// A hook has time to look at this many files, and to read that many.
const MOST_FILES_IN_A_HURRY: usize = 1_500;
const MOST_CHANGES_IN_A_HURRY: usize = 500;
/// Enough for the refresh that a session's start set off, which its first prompt may follow at once.
const HURRIED_PATIENCE: Duration = Duration::from_millis(250);
const TITLE_BYTES: usize = 200;

/// A page without its body. Secrets in the file are redacted here.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Card {
    pub path: PagePath,
    /// From the store's folder. It differs from the path where a person named or placed the file.
    pub file: String,
    /// The heading that it opens with, else its slug.
    pub title: String,
    pub summary: String,
    pub meta: Meta,
    /// Of the file's text, to compare with the version that it builds on.
    pub hash: ContentHash,
    /// Its `updated` or `created`, else the time of its file.
    pub time: Timestamp,
    /// What a person should mend in the file.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pace {
    /// Whatever it takes to be up to date.
    Thorough,
    /// A hook's: only what takes a few milliseconds.
    Hurried,
}

impl Project {
    /// Every page as it is now, in order of path.
    pub fn catalog(&self) -> Result<Vec<Card>> {
        let mut cards: Vec<Card> = self.with_pages_indexed(|index| Ok(index.cards(Corpus::Pages)?))?;
        cards.sort_unstable_by(|one, other| one.path.cmp(&other.path));
        Ok(cards)
    }

    /// Runs `work` on an index that has every page as it is now.
    pub(crate) fn with_pages_indexed<T>(&self, work: impl Fn(&Index) -> Result<T>) -> Result<T> {
        // A second connection would wait for the first, which is waiting for this.
        let in_use = self.index_in_use.borrow().upgrade();
        if let Some(index) = in_use {
            return work(&index);
        }
        self.with_index(|index| {
            self.index_pages(index, Pace::Thorough)?;
            work(index)
        })
    }

    /// Runs `work` on the index. It runs again on an empty one if that turns out to be damaged, and on one in
    /// this process's memory if the disk cannot be written.
    pub(crate) fn with_index<T>(&self, work: impl Fn(&Index) -> Result<T>) -> Result<T> {
        let work = |index: Index| {
            let index = Rc::new(index);
            self.index_in_use.replace(Rc::downgrade(&index));
            work(&index)
        };
        let (root, user) = (self.layout.root(), &self.environment.user);
        // Opening the memory gives a project, or a copy of one, a folder of its own.
        let can_write = self.memory().is_ok_and(|memory| !memory.is_borrowed());
        let folder = memory_folder(&self.layout, user).ok().flatten();
        let is_damaged = |error: &Error| matches!(error, Error::Store(StoreError::IndexDamaged(_)));
        if let Some(folder) = folder.as_ref().filter(|_| can_write) {
            let on_disk = || work(Index::open(folder, root, INDEX_PATIENCE)?);
            let outcome = match on_disk() {
                Err(error) if is_damaged(&error) => {
                    Index::erase(folder).map_err(Error::from).and_then(|()| on_disk())
                }
                outcome => outcome,
            };
            if !matches!(outcome, Err(Error::Store(_))) {
                return outcome;
            }
        }
        match work(Index::scratch(folder.as_deref(), root)?) {
            Err(error) if is_damaged(&error) => work(Index::scratch(None, root)?),
            outcome => outcome,
        }
    }

    /// For a hook: the index as it is, if there is one. Nothing waits long for another process.
    pub(crate) fn index_in_a_hurry(&self) -> Result<Option<Index>> {
        let folder = memory_folder(&self.layout, &self.environment.user)?;
        Ok(folder.map(|folder| Index::open(&folder, self.layout.root(), HURRIED_PATIENCE)).transpose()?)
    }

    /// Returns whether the index has every page as it is now, which only a hurried pace can leave untrue.
    pub(crate) fn index_pages(&self, index: &Index, pace: Pace) -> Result<bool> {
        let is_hurried = pace == Pace::Hurried;
        if is_hurried && index.count(Corpus::Pages)? > MOST_FILES_IN_A_HURRY {
            return Ok(false);
        }
        let before = index.stamp(Corpus::Pages)?;
        let mut files = self.page_files()?;
        let mut all = files.stamp_of_all();
        if before == Some(all) {
            return Ok(true);
        }
        let mut indexing = index.indexing(Corpus::Pages)?;
        // Meanwhile another process may have indexed files that are newer than this listing.
        if let now @ Some(_) = index.stamp(Corpus::Pages)?
            && now != before
        {
            files.catch_up()?;
            all = files.stamp_of_all();
            if now == Some(all) {
                return Ok(true);
            }
        }

        let (mut known, mut changed) = (indexing.begin(!is_hurried)?, Vec::new());
        for (path, stamp) in files.stamps() {
            let document = known.remove(&String::from(path));
            if document.is_none_or(|document| document.stamp != Some(stamp)) {
                changed.push((path.clone(), stamp, document.map(|document| document.id)));
            }
        }
        if is_hurried && changed.len() + known.len() > MOST_CHANGES_IN_A_HURRY {
            return Ok(false);
        }
        known.into_values().try_for_each(|gone| indexing.remove(gone.id))?;
        for (path, stamp, id) in changed {
            let id = id.map_or_else(|| indexing.admit(&path.to_string()), Ok)?;
            index_page(&mut indexing, &files, path, id, stamp)?;
        }
        indexing.finish(all)?;
        Ok(true)
    }
}

fn index_page(
    indexing: &mut Indexing,
    files: &PageFiles,
    path: PagePath,
    id: DocumentId,
    stamp: Stamp,
) -> Result<()> {
    let file = files.file(&path);
    let (hash, page) = read_redacted(&file);
    let modified = || Timestamp::try_from(file.metadata().ok()?.modified().ok()?).ok();
    let mut card = Card::of(path, files.display(&file), hash, &page, modified);
    if hash == ContentHash::of("") {
        card.problems.extend(files.read(&card.path).err().map(|error| error.to_string()));
    } else if page.render().contains(char::REPLACEMENT_CHARACTER) {
        card.problems.extend(PageText::read(&file).ok().and_then(|text| text.flaw()));
    }
    add_page(indexing, id, stamp, &card, &page)
}

impl Card {
    pub(crate) fn of(
        path: PagePath,
        file: String,
        hash: ContentHash,
        page: &Page,
        modified: impl FnOnce() -> Option<Timestamp>,
    ) -> Card {
        let meta = page.meta();
        let time = meta.updated.or(meta.created).or_else(modified).unwrap_or_default();
        let heading = sections::title(page.body()).map(|(title, _)| clip(&title, TITLE_BYTES).into_owned());
        let title = heading.unwrap_or_else(|| path.slug.to_string());
        Card { problems: page.problems(&path), title, summary: page.summary(), file, path, meta, hash, time }
    }
}

pub(crate) fn add_page(
    indexing: &mut Indexing,
    id: DocumentId,
    stamp: Stamp,
    card: &Card,
    page: &Page,
) -> Result<()> {
    let Card { ref path, ref meta, hash, time, .. } = *card;
    let content = Stamp::of((hash, time));
    let mut wanted = BTreeMap::from([(String::new(), content)]);
    indexing.keep_parts(id, &mut wanted)?;
    if !wanted.is_empty() {
        indexing.add_part(id, "", content, Span(time.as_second(), time.as_second()), &entries(card, page))?;
    }
    let (is_retired, has_markers) =
        (meta.superseded_by.is_some(), first_marker_line(&page.render()).is_some());
    let content = Content { hash, is_private: meta.private, is_retired, has_markers };
    indexing
        .file_page(id, &Filing { path, time, content, tags: &meta.tags, links: &links::targets(page) })?;
    let agent = card.meta.agent.as_deref().map(agent_key);
    Ok(indexing.describe(
        id,
        stamp,
        &Document { kind: card.path.kind.name(), agent, tags: &card.meta.tags, time, card },
    )?)
}

/// A person's own file may hold a secret. One that cannot be read is still found by its name.
pub(crate) fn read_redacted(file: &Path) -> (ContentHash, Page) {
    let text = PageText::read(file).map(|page| page.text).unwrap_or_default();
    (ContentHash::of(&text), Page::parse(&ctx_redact::redact(&text)))
}

/// The page's names, and then its body.
pub(crate) fn entries<'a>(card: &'a Card, page: &'a Page) -> [Entry<'a>; 2] {
    let Meta { reasoning_summary, tags, files, .. } = &card.meta;
    let names = [card.path.slug.as_str(), &tags.join(" "), reasoning_summary.as_deref().unwrap_or_default()]
        .join("\n");
    [
        Entry { number: 0, is_heading: true, texts: vec![names.into()] },
        Entry { number: 1, is_heading: false, texts: vec![page.body().into(), files.join(" ").into()] },
    ]
}
