//! Finds, lists and reads pages. None of this needs the network or a writable disk.

use std::collections::BTreeSet;
use std::path::PathBuf;

use ctx_pages::text::clip;
use ctx_pages::{ContentHash, Meta, Page, PagePath, PageType, Sha, Slug, folded_tag, markdown_stem};
use ctx_store::{STORE_FOLDER, Stamp};
use ctx_sync::draft_of;
use serde::Serialize;

use crate::catalog::Card;
use crate::status::{Problem, Standing};
use crate::{Error, Project, Result};

/// A page as a person or an agent names it: a slug, a file name or a path, perhaps with a type.
#[derive(Debug, Clone)]
pub struct PageName {
    pub name: String,
    /// The types that it may have.
    pub kinds: Vec<PageType>,
}

impl PageName {
    pub fn new(name: &str, kind: Option<PageType>) -> PageName {
        PageName { name: name.trim().to_owned(), kinds: kind.map_or(PageType::ALL.into(), |kind| vec![kind]) }
    }

    pub fn of(path: &PagePath) -> PageName {
        PageName::new(&path.to_string(), None)
    }

    /// The paths that the name could stand for.
    pub(crate) fn candidates(&self) -> Result<Vec<PagePath>> {
        let name = markdown_stem(&self.name).unwrap_or(&self.name);
        let in_folder = name.rsplit_once(['/', '\\']).and_then(|(folder, slug)| {
            let inside =
                folder.rsplit_once(STORE_FOLDER).and_then(|(_, rest)| rest.strip_prefix(['/', '\\']));
            let kind = PageType::ALL.into_iter().find(|kind| kind.has_folder(inside.unwrap_or(folder)));
            Some((vec![kind.filter(|_| !inside.unwrap_or(folder).contains(".."))?], slug))
        });
        let (kinds, slug) = in_folder.unwrap_or((self.kinds.clone(), name));
        let slug = if slug.contains(['/', '\\']) { slug.parse() } else { Slug::from_title(slug) }?;
        Ok(kinds.into_iter().map(|kind| PagePath { kind, slug: slug.clone() }).collect())
    }

    /// The one of `known` that is meant, whatever the case of its letters.
    pub(crate) fn find<'a>(&self, known: impl Iterator<Item = &'a PagePath>) -> Result<PagePath> {
        let (known, wanted): (BTreeSet<_>, _) = (known.collect(), self.candidates()?);
        let mut found: Vec<_> = wanted.iter().filter(|path| known.contains(path)).collect();
        if found.is_empty() {
            let folded: Vec<_> = wanted.iter().map(PagePath::folded).collect();
            found.extend(known.iter().copied().filter(|path| folded.contains(&path.folded())));
        }
        let name = clip(&self.name, 100).into_owned();
        match found[..] {
            [only] => Ok(only.clone()),
            [] => {
                let part = wanted.first().map(|path| path.slug.folded()).unwrap_or_default();
                let similar = known.into_iter().filter(|path| path.slug.folded().contains(&part)).take(5);
                let hint = match list_of(similar) {
                    none if none.is_empty() => {
                        "; `ctx list` shows the pages here, and `ctx pull` fetches the team's".to_owned()
                    }
                    some => format!("; did you mean {some}?"),
                };
                Err(Error::NoSuchPage { name, hint })
            }
            _ => Err(Error::Ambiguous { name, paths: list_of(found.into_iter()) }),
        }
    }
}

fn list_of<'a>(paths: impl Iterator<Item = &'a PagePath>) -> String {
    paths.map(PagePath::to_string).collect::<Vec<_>>().join(", ")
}

/// Chooses pages. What is left out matches every page.
#[derive(Debug, Clone, Default)]
pub struct Filter {
    pub tag: Option<String>,
    pub kind: Option<PageType>,
}

impl Filter {
    pub(crate) fn matches(&self, path: &PagePath, tags: impl FnOnce() -> Vec<String>) -> bool {
        let tag = self.tag.as_deref().filter(|tag| !tag.trim().is_empty());
        self.kind.is_none_or(|kind| kind == path.kind)
            && tag.is_none_or(|tag| tags().iter().any(|own| folded_tag(own) == folded_tag(tag)))
    }
}

#[derive(Debug, Serialize)]
pub struct PageInfo {
    pub slug: Slug,
    #[serde(rename = "type")]
    pub kind: PageType,
    pub path: PagePath,
    pub summary: String,
    #[serde(flatten)]
    pub meta: Meta,
}

impl PageInfo {
    fn of(path: &PagePath, page: &Page) -> PageInfo {
        PageInfo {
            slug: path.slug.clone(),
            kind: path.kind,
            path: path.clone(),
            summary: page.summary(),
            meta: page.meta(),
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Listed {
    #[serde(flatten)]
    pub info: PageInfo,
    pub status: Standing,
}

#[derive(Debug, Default)]
pub struct Listing {
    pub pages: Vec<Listed>,
    pub problems: Vec<Problem>,
}

#[derive(Debug, Serialize)]
pub struct Shown {
    #[serde(flatten)]
    pub info: PageInfo,
    pub file: PathBuf,
    /// The remote's version that the file builds on.
    pub sha: Option<Sha>,
    pub pushed_by: Option<Stamp>,
    /// The file differs from that version.
    pub is_edited: bool,
    pub problems: Vec<String>,
    pub body: String,
    /// The whole file.
    pub content: String,
}

impl Project {
    pub fn list(&self, filter: &Filter) -> Result<Listing> {
        let (files, survey) = self.survey()?;
        let mut listing = Listing { problems: Problem::strays(&files), ..Listing::default() };
        for Card { path, summary, meta, problems, .. } in self.catalog()? {
            if filter.matches(&path, || meta.tags.clone()) {
                listing
                    .problems
                    .extend(problems.into_iter().map(|problem| Problem { file: path.to_string(), problem }));
                let status = survey.changed.get(&path).map_or(Standing::Synced, Standing::of);
                let info = PageInfo { slug: path.slug.clone(), kind: path.kind, path, summary, meta };
                listing.pages.push(Listed { info, status });
            }
        }
        Ok(listing)
    }

    pub fn read(&self, name: &PageName) -> Result<Shown> {
        let files = self.page_files()?;
        let path = name.find(files.paths())?;
        let file = files.read(&path)?.ok_or(ctx_sync::Error::ChangedMeanwhile(path.clone()))?;
        let (flaw, content) = (file.flaw(), file.text);
        let state = self.sync_state()?;
        let (sha, base) = (state.page_shas.get(&path).copied(), state.page_hashes.get(&path).copied());
        let is_edited = base != Some(ContentHash::of(&content));
        // The memory only adds to the answer, so a sandbox that hides it does no harm.
        let pushed_by = self.memory().ok().and_then(|memory| {
            let record = memory.record(&path).ok()?;
            let draft = (is_edited && !content.trim().is_empty()).then(|| draft_of(&content, base));
            if draft.is_some() && draft != record.draft {
                memory.update_record(&path, |record| record.draft = draft).ok();
            }
            record.base.filter(|base| Some(base.sha) == sha)?.pushed_by
        });
        let page = Page::parse(&content);
        Ok(Shown {
            info: PageInfo::of(&path, &page),
            file: files.file(&path),
            sha,
            pushed_by,
            is_edited,
            problems: page.problems(&path).into_iter().chain(flaw).collect(),
            body: page.body().to_owned(),
            content,
        })
    }

    /// Who pushed the version that the page builds on, where this machine knows.
    pub fn pushed_by(&self, path: &PagePath) -> Option<Stamp> {
        self.base_of(path)?.pushed_by
    }

    /// The remote's version that the page builds on, unless a sandbox hides the memory.
    pub(crate) fn base_of(&self, path: &PagePath) -> Option<ctx_store::Version> {
        self.memory().ok()?.record(path).ok()?.base
    }
}
