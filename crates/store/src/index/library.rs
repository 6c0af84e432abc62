//! Pages by name, time, tag and link, so that a list reads only the cards that it shows.

use ctx_pages::links::Link;
use ctx_pages::{ContentHash, PagePath, PageType, Slug};
use ctx_search::DocumentId;
use jiff::Timestamp;
use rusqlite::params;
use serde::de::DeserializeOwned;

use super::Index;
use super::reading::tag_key;
use crate::Result;
use crate::memory::json_in;

/// `name` is a folded slug. A type is one bit, and `kinds` has those of the pages that a link may mean.
pub(super) const TABLES: &str = "
    CREATE TABLE pages (
        document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE, kind INTEGER NOT NULL,
        name TEXT NOT NULL, time INTEGER NOT NULL, path TEXT NOT NULL, hash BLOB NOT NULL,
        is_private INTEGER NOT NULL, is_retired INTEGER NOT NULL, has_markers INTEGER NOT NULL
    );
    CREATE INDEX pages_by_name ON pages (name);
    CREATE INDEX pages_by_time ON pages (time DESC, name, kind);
    CREATE TABLE page_tags (
        document INTEGER REFERENCES pages ON DELETE CASCADE, tag TEXT, PRIMARY KEY (document, tag)
    ) WITHOUT ROWID;
    CREATE INDEX pages_by_tag ON page_tags (tag);
    CREATE TABLE page_links (
        document INTEGER REFERENCES pages ON DELETE CASCADE, name TEXT, kinds INTEGER,
        PRIMARY KEY (document, name, kinds)
    ) WITHOUT ROWID;
    CREATE INDEX pages_by_link ON page_links (name);
";

/// What decides whether a page waits for a push, or for a person.
pub struct Content {
    pub hash: ContentHash,
    pub is_private: bool,
    pub is_retired: bool,
    pub has_markers: bool,
}

pub struct Filing<'a> {
    pub path: &'a PagePath,
    pub time: Timestamp,
    pub content: Content,
    pub tags: &'a [String],
    pub links: &'a [String],
}

/// Chooses pages.
#[derive(Debug, Clone, Copy)]
pub enum Subject<'a> {
    Any,
    Tagged(&'a str),
    LinkingTo(&'a PagePath),
}

/// The part of a long list that is wanted.
#[derive(Debug, Clone, Copy)]
pub struct Window {
    pub skip: usize,
    pub take: usize,
}

#[derive(Debug)]
pub struct Paged<T> {
    pub items: Vec<T>,
    /// How long the whole list is.
    pub total: usize,
}

impl Window {
    pub fn first(take: usize) -> Window {
        Window { skip: 0, take }
    }

    pub fn of<T>(self, all: impl IntoIterator<Item = T>) -> Paged<T> {
        let mut total = 0;
        let all = all.into_iter().inspect(|_| total += 1).enumerate();
        let wanted = all.filter(|(at, _)| at.checked_sub(self.skip).is_some_and(|at| at < self.take));
        Paged { items: wanted.map(|(_, item)| item).collect(), total }
    }
}

fn bit(kind: PageType) -> u8 {
    1 << kind as u8
}

impl Index {
    pub(super) fn file_page(&self, DocumentId(id): DocumentId, filing: &Filing) -> Result<()> {
        let Filing { path, time, content: Content { hash, is_private, is_retired, has_markers }, .. } =
            filing;
        self.execute("DELETE FROM pages WHERE document = ?", [id])?;
        let (kind, name, time) = (bit(path.kind), path.slug.folded(), time.as_second());
        self.execute(
            "INSERT INTO pages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            params![id, kind, name, time, path.to_string(), hash.0, is_private, is_retired, has_markers],
        )?;
        for tag in filing.tags {
            self.execute("INSERT OR IGNORE INTO page_tags VALUES (?, ?)", params![id, tag_key(tag).trim()])?;
        }
        for link in filing.links.iter().filter_map(|target| Link::parse(target)) {
            let kinds: u8 = PageType::ALL.into_iter().filter(|kind| link.admits(*kind)).map(bit).sum();
            let values = params![id, link.slug.folded(), kinds];
            self.execute("INSERT OR IGNORE INTO page_links VALUES (?, ?, ?)", values)?;
        }
        Ok(())
    }

    /// The cards of the chosen pages, the newest first.
    pub fn page_cards<Card: DeserializeOwned>(
        &self,
        subject: Subject,
        kind: Option<PageType>,
        window: Window,
    ) -> Result<Paged<Card>> {
        let (condition, name, target) = match subject {
            Subject::Any => ("?2 = '' AND ?3 = 0", String::new(), 0),
            Subject::Tagged(tag) => (
                "document IN (SELECT document FROM page_tags WHERE tag = ?2) AND ?3 = 0",
                tag_key(tag).trim().to_owned(),
                0,
            ),
            Subject::LinkingTo(path) => (
                "document IN (SELECT document FROM page_links WHERE name = ?2 AND kinds & ?3)
                 AND (name, kind) <> (?2, ?3)",
                path.slug.folded(),
                bit(path.kind),
            ),
        };
        let select =
            format!("SELECT document FROM pages WHERE kind & ?1 AND {condition} ORDER BY time DESC, name");
        let values = params![kind.map_or(u8::MAX, bit), name, target];
        let all: Vec<_> = self.rows(&select, values, |row| row.get(0).map(DocumentId))?;
        let Paged { items, total } = window.of(all);
        let cards = items.into_iter().filter_map(|id| self.card(id).transpose());
        Ok(Paged { items: cards.collect::<Result<_>>()?, total })
    }

    /// The cards of the pages with this slug, whatever the case of its letters.
    pub fn namesakes<Card: DeserializeOwned>(&self, slug: &Slug) -> Result<Vec<Card>> {
        let select =
            "SELECT card FROM pages JOIN documents ON id = document WHERE pages.name = ? ORDER BY pages.kind";
        self.rows(select, [slug.folded()], |row| json_in(row, 0))
    }

    /// The most used tags, with how many pages have each.
    pub fn common_tags(&self, most: u32) -> Result<Vec<(String, u32)>> {
        let select =
            "SELECT tag, count(*) AS pages FROM page_tags GROUP BY tag ORDER BY pages DESC, tag LIMIT ?";
        self.rows(select, [most], |row| row.try_into())
    }

    /// Every page by its path, the newest first.
    pub fn page_contents(&self) -> Result<Vec<(String, Content)>> {
        self.rows(
            "SELECT path, hash, is_private, is_retired, has_markers FROM pages ORDER BY time DESC, name",
            [],
            |row| {
                let (path, hash, is_private, is_retired, has_markers) = row.try_into()?;
                Ok((path, Content { hash: ContentHash(hash), is_private, is_retired, has_markers }))
            },
        )
    }
}
