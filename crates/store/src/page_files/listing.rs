//! Decides which files are pages. Most commands start here, so a page with an ordinary name costs little.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, DirEntry, Metadata};
use std::io;
use std::path::{Path, PathBuf};

use ctx_pages::{PagePath, PageType, Slug};

use super::{PageFiles, Stray};

use crate::index::Stamp;
use crate::platform::Watch;
use crate::{FileStamp, Layout, Result, files};

/// Contexo keeps these at the top of the store.
const CONTEXO_LISTINGS: [&str; 2] = ["index.md", "tags.md"];

pub(super) struct Listed {
    place: Place,
    pub stamp: Option<FileStamp>,
    /// Of `stamp` and the page's path together, once it has been needed.
    pub share: Option<Stamp>,
}

#[allow(
    clippy::large_enum_variant,
    reason = "an entry is large only on Windows, and nearly every page has one"
)]
enum Place {
    /// The page's usual file. The entry holds its folder open, which makes a look at it twice as quick.
    Usual(DirEntry),
    Other(PathBuf),
}

impl Listed {
    pub fn at(file: PathBuf) -> Listed {
        Listed { place: Place::Other(file), stamp: None, share: None }
    }

    pub fn file(&self) -> PathBuf {
        match &self.place {
            Place::Usual(entry) => entry.path(),
            Place::Other(file) => file.clone(),
        }
    }

    pub fn metadata(&self) -> io::Result<Metadata> {
        match &self.place {
            Place::Usual(entry) => entry.metadata(),
            Place::Other(file) => fs::symlink_metadata(file),
        }
    }
}

impl PageFiles {
    /// Lists the files, without reading them.
    pub fn open(layout: &Layout) -> Result<PageFiles> {
        PageFiles::listed(layout, None)
    }

    pub(super) fn listed(layout: &Layout, watch: Option<Watch>) -> Result<PageFiles> {
        let mut pages = PageFiles {
            layout: layout.clone(),
            files: BTreeMap::new(),
            by_folded_path: HashMap::new(),
            strays: Vec::new(),
            unflushed: Vec::new(),
            abandoned: Vec::new(),
            watch,
        };
        for kind in PageType::ALL {
            let (mut usual, mut others) = (Vec::new(), Vec::new());
            for entry in pages.entries(&layout.store().join(kind.folder()))? {
                match ordinary_slug(&entry) {
                    Some(slug) => usual.push((
                        PagePath { kind, slug },
                        Listed { place: Place::Usual(entry), stamp: None, share: None },
                    )),
                    None => others.push(entry),
                }
            }
            pages.files.append(&mut usual.into_iter().collect());
            pages.admit_all(Some(kind), others)?;
        }
        let top = pages.entries(layout.store())?;
        pages.admit_all(None, top)?;
        Ok(pages)
    }

    fn entries(&mut self, folder: &Path) -> Result<Vec<DirEntry>> {
        self.watch = self.watch.take().and_then(|watch| watch.with(folder));
        files::entries(folder)
    }

    fn admit_all(&mut self, kind: Option<PageType>, mut entries: Vec<DirEntry>) -> Result<()> {
        // When two files claim one slug, the order decides, so it must not be the file system's.
        entries.sort_by_cached_key(|entry| {
            (entry.file_type().is_ok_and(|kind| kind.is_dir()), entry.file_name())
        });
        let (store, pending) = (self.layout.store().to_owned(), self.layout.pending_dir());
        let page_folders = PageType::ALL.map(|kind| store.join(kind.folder()));
        for entry in entries {
            let (name, file) = (entry.file_name(), entry.path());
            let (name, Ok(file_type)) = (name.to_string_lossy(), entry.file_type()) else { continue };
            let is_contexos = CONTEXO_LISTINGS.contains(&&*name) && file.parent() == Some(&store);
            if name.starts_with('.') || is_contexos || file == pending {
                self.abandoned.extend(files::is_abandoned(&entry).then_some(file));
                continue;
            }
            if file_type.is_dir() {
                let place = self.display(&file).replace('\\', "/");
                let named = PageType::ALL.into_iter().find(|kind| kind.folder().eq_ignore_ascii_case(&place));
                // Where the file system ignores case, `Wiki/Concepts` has been listed already.
                let is_listed = |kind: PageType| {
                    kind.folder() == place
                        || same_file::is_same_file(store.join(kind.folder()), &file).unwrap_or(false)
                };
                if !named.is_some_and(is_listed) {
                    let inside = self.entries(&file)?;
                    self.admit_all(kind.or(named), inside)?;
                }
            } else if file_type.is_symlink() && file.is_dir() {
                if !page_folders.iter().any(|known| known.starts_with(&file)) {
                    let reason =
                        "it is a link to a folder, which could lead out of the store; copy its pages in";
                    self.strays.push(Stray { file: self.display(&file), reason: reason.to_owned() });
                }
            } else if let Some(stem) = markdown_stem(&name)
                && let Err(reason) = self.admit(kind, stem, file_type.is_file(), &file)
            {
                self.strays.push(Stray { file: self.display(&file), reason });
            } else if name.to_lowercase().ends_with(".md.txt") {
                let reason = "its name ends in .txt, which Notepad adds; rename it to end in .md".to_owned();
                self.strays.push(Stray { file: self.display(&file), reason });
            }
        }
        Ok(())
    }

    fn admit(
        &mut self,
        kind: Option<PageType>,
        stem: &str,
        is_file: bool,
        file: &Path,
    ) -> Result<(), String> {
        let kind =
            kind.ok_or("it is in no page folder; move it to wiki/concepts, wiki/entities or wiki/analyses")?;
        if !is_file {
            return Err(
                "it is a link or a special file, which could lead out of the store; copy the text in".into(),
            );
        }
        let path = PagePath { kind, slug: Slug::from_title(stem).map_err(|error| error.to_string())? };
        let Some(rival) = self.namesake(&path).cloned() else {
            self.insert(path, Listed::at(file.to_owned()));
            return Ok(());
        };
        // The file that bears the page's exact name keeps it.
        let rival_file = self.file(&rival);
        let takes_over = file == self.usual_file(&path) && rival_file != self.usual_file(&rival);
        let (winner, loser) = if takes_over { (file, &*rival_file) } else { (&*rival_file, file) };
        let reason = format!("its name gives the same slug as {}; rename one of them", self.display(winner));
        self.strays.push(Stray { file: self.display(loser), reason });
        if takes_over {
            self.forget(&rival);
            self.insert(path, Listed::at(file.to_owned()));
        }
        Ok(())
    }

    /// The page that a file system which ignores case would take `path` for.
    pub fn namesake(&self, path: &PagePath) -> Option<&PagePath> {
        let ordinary = || {
            self.files.get_key_value(&PagePath { kind: path.kind, slug: path.slug.folded().parse().ok()? })
        };
        self.by_folded_path.get(&path.folded()).or_else(|| Some(ordinary()?.0))
    }

    pub(super) fn insert(&mut self, path: PagePath, listed: Listed) {
        self.by_folded_path.insert(path.folded(), path.clone());
        self.files.insert(path, listed);
    }

    pub(super) fn forget(&mut self, path: &PagePath) {
        self.by_folded_path.remove(&path.folded());
        self.files.remove(path);
    }
}

/// The slug of a plain file that is named `slug.md` in small ASCII letters. No two of those can be rivals.
fn ordinary_slug(entry: &DirEntry) -> Option<Slug> {
    let name = entry.file_name();
    let stem = name.to_str()?.strip_suffix(".md")?;
    let is_small = stem.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
    (is_small && entry.file_type().ok()?.is_file()).then(|| stem.parse().ok())?
}

/// The name without its extension, unless it is an editor's lock file or not Markdown.
pub(super) fn markdown_stem(name: &str) -> Option<&str> {
    ctx_pages::markdown_stem(name).filter(|_| !name.starts_with('~'))
}
