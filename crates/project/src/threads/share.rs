//! Writes a thread's sessions into its page, and takes a removed one out again.

use std::collections::{HashMap, HashSet};

use ctx_pages::frontmatter::Document;
use ctx_pages::text::{clip, one_line};
use ctx_pages::{Edit, MAX_PAGE_BYTES, PagePath, PageType, sections};
use ctx_store::reported::{Revision, Thread};
use ctx_store::{PageFiles, SyncState};
use serde::Serialize;

use super::page;
use crate::read::PageName;
use crate::write::Writer;
use crate::{Project, Result};

/// Leaves room for the frontmatter, and for what a teammate adds meanwhile.
const MOST_BODY_BYTES: usize = MAX_PAGE_BYTES * 3 / 4;

#[derive(Debug, Serialize)]
pub struct Shared {
    pub title: String,
    pub path: PagePath,
    /// Sessions that the page lacked, or had in an earlier revision.
    pub added: usize,
    /// Older sessions for which the page has no room.
    pub left_out: usize,
}

/// A page that holds a thread.
pub(crate) struct ThreadPage {
    pub path: PagePath,
    pub title: String,
    pub text: String,
    pub body: String,
}

impl Project {
    /// Adds this machine's sessions of a thread to its page. What others wrote there stays.
    pub fn share_thread(&self, query: &str) -> Result<Shared> {
        let title = self.find_thread(query)?.title;
        let existing =
            self.thread_pages()?.into_iter().find(|own| Thread::key(&own.title) == Thread::key(&title));
        let files = PageFiles::open(&self.layout)?;
        let is_taken = |path: &PagePath| files.paths().any(|own| own.folded() == path.folded());
        let path = existing.as_ref().map_or_else(|| page::path_for(&title, is_taken), |own| own.path.clone());
        let before = existing.as_ref().map_or_else(|| page::opening(&title), |own| own.body.clone());
        let present: HashSet<_> =
            sections::split(&before).into_iter().map(|section| section.heading).collect();

        let (mut added, mut superseded, mut left_out) = (Vec::new(), HashMap::new(), 0);
        let mut room = MOST_BODY_BYTES.saturating_sub(before.len());
        self.memory()?.read_reports(|reports| {
            let sessions = reports.in_thread(&title, usize::MAX)?;
            let mut missing: Vec<_> =
                sessions.iter().filter(|own| !present.contains(&page::heading(own))).collect();
            // The latest handoff has the first claim on the room, and then the newest sessions.
            if let Some(handoff) = missing.iter().position(|session| session.digest.handoff) {
                missing[..=handoff].rotate_right(1);
            }
            for session in missing {
                let section = page::section(session);
                let Some(rest) = room.checked_sub(section.len() + 1) else {
                    left_out += 1;
                    continue;
                };
                room = rest;
                added.push((session.updated_at, section));
                let revisions = reports.revisions(&session.id)?.into_iter();
                superseded.extend(revisions.map(|old| (page::heading(&old.session), old.session)));
            }
            Ok::<_, ctx_store::Error>(())
        })?;

        if !added.is_empty() {
            added.sort();
            let kept = page::without(&before, |section| {
                superseded.get(&section.heading).is_some_and(|old| page::is_copy_of(section, old))
            });
            let body = added
                .iter()
                .fold(kept.trim_end().to_owned() + "\n", |body, (_, section)| body + "\n" + section);
            let edit = Edit {
                body: Some(body),
                tags: existing.is_none().then(|| vec!["thread".to_owned()]),
                // It quotes no session, so that removing one leaves none of its words behind.
                reasoning_summary: existing.is_none().then(|| format!("Shared thread: {title}")),
                ..Edit::default()
            };
            let seen = existing.as_ref().map(|own| own.text.as_str());
            self.write(&path, edit, &Writer { seen, must_be_new: seen.is_none(), ..Writer::default() })?;
        }
        Ok(Shared { title, path, added: added.len(), left_out })
    }

    /// Takes a session out of every thread's page. Returns those pages, and whether the remote has each.
    pub(crate) fn withdraw_from_pages(&self, revisions: &[Revision]) -> Result<Vec<(PagePath, bool)>> {
        let headings: HashSet<_> =
            revisions.iter().map(|revision| page::heading(&revision.session)).collect();
        let mut changed = Vec::new();
        for ThreadPage { path, text, body, .. } in self.thread_pages()? {
            let kept = page::without(&body, |section| headings.contains(&section.heading));
            if kept == body {
                continue;
            }
            let is_pushed = SyncState::load(&self.layout)?.page_shas.contains_key(&path);
            let is_empty = page::parts(&kept).is_empty();
            let edit = Edit { body: Some(kept.trim_end().to_owned()), ..Edit::default() };
            self.write(&path, edit, &Writer { seen: Some(&text), ..Writer::default() })?;
            if is_empty && !self.remove(&PageName::of(&path))?.is_shared {
                self.memory()?.remove_record(&path)?;
            }
            changed.push((path, is_pushed));
        }
        // The memory also keeps each page's merge base, and for `ctx restore` its unpushed text.
        let memory = self.memory()?;
        let holds_it = |text: &str| headings.iter().any(|heading| text.contains(heading));
        for path in memory.paths()?.into_iter().filter(|path| path.kind == PageType::Source) {
            memory.update_record(&path, |record| {
                // A sync fetches a missing base from the remote.
                record.base.take_if(|base| holds_it(&base.text));
                record.shown.take_if(|shown| {
                    holds_it(&shown.theirs.text) || shown.ancestor.as_deref().is_some_and(holds_it)
                });
                for text in record.draft.iter_mut().map(|draft| &mut draft.text).chain(&mut record.set_aside)
                {
                    let mut document = Document::parse(text);
                    let kept = page::without(&document.body, |section| headings.contains(&section.heading));
                    if kept != document.body {
                        document.body = kept;
                        *text = document.render();
                    }
                }
            })?;
        }
        Ok(changed)
    }

    /// The thread's title for the id of each session that is in a page.
    pub(crate) fn shared_sessions(&self) -> Result<HashMap<String, String>> {
        let mut titles = HashMap::new();
        for ThreadPage { title, body, .. } in self.thread_pages()? {
            let headings =
                page::parts(&body).into_iter().filter_map(|section| page::Heading::parse(&section.heading));
            titles.extend(headings.map(|heading| (heading.id, title.clone())));
        }
        Ok(titles)
    }

    pub(super) fn thread_pages(&self) -> Result<Vec<ThreadPage>> {
        let files = self.page_files()?;
        let sources = files.paths().filter(|path| path.kind == PageType::Source);
        // One page that cannot be read hides no thread; `ctx list` names it.
        let pages = sources.filter_map(|path| {
            let text = files.read(path).ok()??.text;
            let document = Document::parse(&text);
            let title = one_line(&ctx_redact::redact(&page::title_in(&document)?));
            Some(ThreadPage {
                path: path.clone(),
                title: clip(&title, 1_000).into_owned(),
                body: document.body,
                text,
            })
        });
        Ok(pages.collect())
    }
}
