//! One line for each page that a brief might name, and the choice among them.

use std::cell::LazyCell;
use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::time::SystemTime;

use ctx_pages::text::clip;
use ctx_pages::{ContentHash, Meta, PagePath, PageType};
use ctx_store::recall::Shelf;
use ctx_store::{FileStamp, Stamp, SyncState};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::{Project, Result, catalog};

/// How many pages are shelved because they bear on the work, and how many more because they are new here.
const RANKED: usize = 32;
const LATEST: usize = 48;
const FOCUS_WORDS: usize = 200;
/// Shorter words are mostly grammar, and what follows this many letters is mostly inflection.
const WORD_LETTERS: std::ops::RangeInclusive<usize> = 4..=6;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Card {
    pub path: PagePath,
    pub summary: String,
    pub pushed_by: Option<Stamp>,
    /// It is as a teammate pushed it.
    pub is_teammates: bool,
    /// It has been changed here since it was pushed.
    pub is_edited: bool,
    pub updated: Timestamp,
    /// How its code stands in the reader's checkout, if that is worth a warning.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caveat: Option<String>,
}

/// A card, with what decides whether it is shown.
#[derive(Clone, Serialize, Deserialize)]
pub struct Candidate {
    pub card: Card,
    /// Its tags, and the files that it cites.
    keywords: String,
    file: PathBuf,
    stamp: Option<FileStamp>,
    hash: ContentHash,
}

impl Candidate {
    /// Editing a file in place leaves its folder's stamp as it was.
    pub fn is_current(&self) -> bool {
        FileStamp::at(&self.file) == self.stamp
    }

    /// When this version reached this machine.
    pub fn arrived(&self) -> Timestamp {
        self.stamp.and_then(|stamp| stamp.modified.try_into().ok()).unwrap_or_default()
    }

    /// The latest to arrive, and among those of one pull the latest to be pushed.
    pub fn by_news(&self) -> Reverse<(i64, Timestamp)> {
        Reverse((self.arrived().as_second() / 60, self.card.updated))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Cards {
    pub candidates: Vec<Candidate>,
    /// How many pages there are to recall.
    pub total: usize,
}

/// The words of the work in hand.
#[derive(Clone, Default)]
pub struct Focus(BTreeSet<String>);

impl Focus {
    /// `texts` are in order of importance.
    pub fn of<'a>(texts: impl Iterator<Item = &'a str>) -> Focus {
        Focus(texts.flat_map(words).take(FOCUS_WORDS).collect())
    }

    /// Puts first the pages that share the rarest words with the work, and among equals the latest.
    pub fn rank(&self, candidates: &mut Vec<Candidate>) {
        let shared = |Candidate { card, keywords, .. }: &Candidate| -> BTreeSet<_> {
            let own = [card.path.slug.as_str(), keywords, &card.summary].into_iter().flat_map(words);
            own.filter_map(|word| self.0.get(&word)).collect()
        };
        let mut matched: Vec<_> =
            candidates.drain(..).map(|candidate| (shared(&candidate), candidate)).collect();
        let mut counts = HashMap::<_, usize>::new();
        matched.iter().flat_map(|(words, _)| words).for_each(|word| *counts.entry(*word).or_default() += 1);
        matched.sort_by_cached_key(|(words, Candidate { card, .. })| {
            let score = 1 + words.iter().map(|word| 1000 / counts[word]).sum::<usize>();
            // A source page is the raw material of the others.
            let doubts = u32::from(card.caveat.is_some()) + u32::from(card.path.kind == PageType::Source);
            Reverse((score >> doubts, card.updated))
        });
        candidates.extend(matched.into_iter().map(|(_, candidate)| candidate));
    }
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| word.len() >= *WORD_LETTERS.start());
    words.map(|word| word.chars().take(*WORD_LETTERS.end()).flat_map(char::to_lowercase).collect())
}

impl Project {
    pub(super) fn make_cards(&self, focus: &Focus) -> Result<Cards> {
        let started = SystemTime::now();
        self.recall_files()?.shelve(Shelf::Pages, || {
            // A private page is for whoever asks for it, and a retired one for nobody.
            let mut all = self.candidates(|meta| !meta.private && meta.superseded_by.is_none())?;
            let total = all.len();
            focus.rank(&mut all);
            all[total.min(RANKED)..].sort_by_key(Candidate::by_news);
            all.truncate(RANKED + LATEST);
            self.attribute(&mut all)?;

            let folders = PageType::ALL.map(|kind| self.layout.store().join(kind.folder()));
            let unsettled =
                all.iter().filter(|it| it.stamp.is_some_and(|stamp| stamp.may_hide_change(started)));
            let files = unsettled.map(|it| it.file.clone()).chain([SyncState::path(&self.layout)]);
            let sources = files.chain(folders).collect();
            Ok((Cards { candidates: all, total }, sources))
        })
    }

    /// Whether any page was written on this machine from `time` on.
    pub(super) fn has_written_since(&self, time: Timestamp) -> Result<bool> {
        let mut recent = self.candidates(|_| true)?;
        recent.retain(|candidate| candidate.arrived() >= time);
        self.attribute(&mut recent)?;
        Ok(recent.iter().any(|candidate| !candidate.card.is_teammates))
    }

    fn candidates(&self, is_wanted: impl Fn(&Meta) -> bool) -> Result<Vec<Candidate>> {
        let candidate = |page: catalog::Card| {
            let file = self.layout.store().join(page.file);
            let keywords = clip(&[page.meta.tags, page.meta.files].concat().join(" "), 300).into_owned();
            let card = Card {
                path: page.path,
                summary: clip(&page.summary, 200).into_owned(),
                pushed_by: None,
                is_teammates: false,
                is_edited: false,
                // A page cannot stay the latest by claiming a time to come.
                updated: page.time.min(Timestamp::now()),
                caveat: None,
            };
            Candidate { card, keywords, stamp: FileStamp::at(&file), file, hash: page.hash }
        };
        Ok(self.catalog()?.into_iter().filter(|page| is_wanted(&page.meta)).map(candidate).collect())
    }

    /// Adds who pushed each page, which costs a query apiece.
    fn attribute(&self, candidates: &mut [Candidate]) -> Result<()> {
        let (state, me) = (self.sync_state()?, LazyCell::new(|| self.stamp()));
        for Candidate { card, hash, .. } in candidates {
            let Some(synced) = state.page_hashes.get(&card.path) else { continue };
            (card.pushed_by, card.is_edited) = (self.pushed_by(&card.path), synced != hash);
            let Some(pusher) = card.pushed_by.as_ref().filter(|_| !card.is_edited) else { continue };
            (card.updated, card.is_teammates) = (pusher.time, !pusher.email.eq_ignore_ascii_case(&me.email));
        }
        Ok(())
    }
}
