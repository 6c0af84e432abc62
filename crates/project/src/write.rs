//! Writes a page for an agent, or starts one for a person.

use std::collections::HashSet;
use std::path::PathBuf;

use ctx_pages::diff::PageDiff;
use ctx_pages::{
    ContentError, ContentHash, Edit, MAX_PAGE_BYTES, Page, PagePath, PageType, check_content, merge,
};
use ctx_redact::redact;
use ctx_store::Viewer;
use ctx_sync::draft_of;
use jiff::Timestamp;

use crate::{Error, Project, Result};

/// How often a write starts again because another writer got in first.
const ATTEMPTS: usize = 50;

/// The agent that is writing.
#[derive(Default)]
pub struct Writer<'a> {
    /// Recorded in a new page that names no agent.
    pub agent: Option<&'a str>,
    pub viewer: Option<&'a Viewer>,
    /// The page as this writer last saw it. What others have changed since then is kept.
    pub seen: Option<&'a str>,
    pub must_be_new: bool,
}

#[derive(Debug)]
pub struct Written {
    pub path: PagePath,
    pub file: PathBuf,
    /// `None` for a new page.
    pub diff: Option<PageDiff>,
    /// The page as the writer believes it to be.
    pub intended: String,
    /// The file also has changes that the writer had not seen.
    pub kept_unseen: bool,
    /// Unpushed lines that the writer dropped without having read the page. `ctx restore` brings them back.
    pub set_aside: Vec<String>,
    pub redactions: usize,
    /// The page is safe on disk, but no spare copy could be kept, for this reason.
    pub not_remembered: Option<String>,
}

/// The path for a slug that someone typed or an agent sent.
pub fn page_path(slug: &str, kind: PageType) -> Result<PagePath> {
    if !ctx_redact::find(slug).is_empty() {
        return Err(Error::SecretSlug);
    }
    let slug = slug.trim();
    Ok(PagePath { kind, slug: slug.strip_suffix(".md").unwrap_or(slug).parse()? })
}

impl Project {
    pub fn write(&self, path: &PagePath, edit: Edit, writer: &Writer) -> Result<Written> {
        let refuse = |cause| Error::Content { path: path.clone(), cause };
        if let Some(body) = edit.body.as_ref().filter(|body| body.len() > MAX_PAGE_BYTES) {
            return Err(refuse(ContentError::TooLarge(body.len() as u64)));
        }
        let (edit, redactions) = redacted(edit);
        let mut files = self.page_files()?;
        for _ in 0..ATTEMPTS {
            // Read before the page: if a pull comes between, the copy is filed under too old a base, which is safe.
            let state = self.sync_state()?;
            let base = state.page_hashes.get(path).copied();
            let current = match files.read(path)? {
                // The next push would replace the team's page with one written in ignorance of it.
                None if base.is_some() && writer.seen.is_none() && !state.removals.contains_key(path) => {
                    return Err(Error::Missing(path.clone()));
                }
                Some(_) if writer.must_be_new => return Err(Error::Exists(path.clone())),
                Some(page) if !page.is_exact => return Err(ctx_sync::Error::NotText(path.clone()).into()),
                page => page.map(|page| page.text),
            };
            let (intended, text) = self.compose(path, &edit, writer, current.as_deref())?;
            check_content(&text).map_err(refuse)?;
            let is_change = current.as_ref() != Some(&text);
            let is_unpushed = |current: &&str| base != Some(ContentHash::of(current));
            let set_aside = match current.as_deref().filter(is_unpushed) {
                Some(unread) if edit.body.is_some() && writer.seen.is_none() => self
                    .set_aside(path, unread, &text)
                    .map_err(|cause| Error::Unread { path: path.clone(), cause: Box::new(cause) })?,
                _ => Vec::new(),
            };
            if is_change && !files.replace(path, current.as_deref(), Some(&text))? {
                continue;
            }
            files.flush()?;
            let remembered = self.memory().and_then(|memory| {
                Ok(memory.update_record(path, |record| {
                    record.draft = Some(draft_of(&text, base));
                    if let (Some(shown), Some(viewer)) = (&mut record.shown, writer.viewer) {
                        shown.rewritten |= is_change && viewer.may_be(&shown.viewer);
                    }
                })?)
            });
            return Ok(Written {
                path: path.clone(),
                file: files.file(path),
                diff: current.map(|before| PageDiff::between(&before, &text)),
                kept_unseen: Page::parse(&text).body() != Page::parse(&intended).body(),
                intended,
                set_aside,
                redactions,
                not_remembered: remembered.err().map(|error| error.to_string()),
            });
        }
        Err(ctx_sync::Error::ChangedMeanwhile(path.clone()).into())
    }

    /// Keeps `current` if it has lines that neither `next` nor the remote has, and returns those lines.
    fn set_aside(&self, path: &PagePath, current: &str, next: &str) -> Result<Vec<String>> {
        let current = redact(current);
        let mut kept: HashSet<_> = next.lines().map(str::trim).chain([""]).collect();
        let mut dropped: Vec<_> = current.lines().filter(|line| kept.insert(line.trim())).collect();
        dropped.retain(|line| !line.starts_with("updated:"));
        if !dropped.is_empty() {
            self.memory()?.update_record(path, |record| {
                let pushed: HashSet<_> = record.base.iter().flat_map(|base| base.text.lines()).collect();
                dropped.retain(|line| !pushed.contains(line));
                if !dropped.is_empty() {
                    record.put_aside(current.to_string());
                }
            })?;
        }
        Ok(dropped.into_iter().map(str::to_owned).collect())
    }

    /// The page that the writer means, and the text to store.
    fn compose(
        &self,
        path: &PagePath,
        edit: &Edit,
        writer: &Writer,
        current: Option<&str>,
    ) -> Result<(String, String)> {
        let now = Timestamp::now();
        let edited = |mut page: Page, edit: &Edit| {
            page.apply(path, edit, now);
            page.render()
        };
        let Some(current) = current else {
            let author = edit.author.clone().unwrap_or_else(|| self.stamp().author);
            let agent = edit.agent.clone().or(writer.agent.map(str::to_owned));
            let text = edited(Page::new(path, &author, now), &Edit { agent, ..edit.clone() });
            return Ok((text.clone(), text));
        };
        let intended = edited(Page::parse(current), edit);
        let [current, mut page] = [current, &intended].map(Page::parse);
        let Some(seen) = writer.seen.map(Page::parse).filter(|seen| seen.body() != current.body()) else {
            return Ok((intended.clone(), intended));
        };
        let merged = merge::merge(seen.body(), page.body(), current.body());
        if !merged.is_clean() {
            return Err(Error::Stale { path: path.clone() });
        }
        page.apply(path, &Edit { body: Some(merged.text), ..Edit::default() }, now);
        Ok((intended, page.render()))
    }
}

/// The edit without its secrets, and how many there were.
fn redacted(mut edit: Edit) -> (Edit, usize) {
    let scalars = [&mut edit.body, &mut edit.author, &mut edit.agent, &mut edit.reasoning_summary];
    let lists = [&mut edit.tags, &mut edit.related, &mut edit.sources];
    let mut count = 0;
    for text in scalars.into_iter().flatten().chain(lists.into_iter().flatten().flatten()) {
        count += ctx_redact::find(text).len();
        *text = redact(text).into_owned();
    }
    (edit, count)
}
