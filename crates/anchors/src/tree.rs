//! The project's files, on disk or at a commit. No link is followed and no secret file is opened.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ctx_git::{Git, Object, Objects};
use ctx_pages::text::decode;

use crate::Source;

pub(crate) const LARGEST_FILE: u64 = 4 * 1024 * 1024;
/// Tokenised files are kept until they come to this many tokens.
const KEPT_TOKENS: usize = 1 << 20;
/// Without git, a search looks at the names of this many files at most.
const MOST_WALKED: usize = 100_000;

/// The repository that holds the project.
#[derive(Debug, Clone)]
pub struct Repository {
    pub top: PathBuf,
    /// The project's folder as git names it: empty, or with a final slash.
    pub prefix: String,
    pub is_shallow: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Content {
    Text(String),
    /// Binary, very large or unreadable.
    Opaque,
    Folder,
    /// A secret file, or one behind a link.
    Forbidden,
    Missing,
}

/// One state of one file.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Version {
    Absent,
    /// The file at this path of the tree.
    Here(String),
    Object(String),
}

pub struct Tree {
    root: PathBuf,
    repository: Option<Repository>,
    /// `None` for the files on disk.
    commit: Option<String>,
    is_secret: fn(&str) -> bool,
    git: OnceCell<Option<Git>>,
    objects: RefCell<Option<Objects>>,
    sources: RefCell<HashMap<Version, Option<Rc<Source>>>>,
    kept_tokens: Cell<usize>,
    /// Git failed, or lacks an object that its history names.
    pub(crate) has_gaps: Cell<bool>,
}

impl Tree {
    /// `root` is the project's folder, with no link in its path. Git is not started until it is needed.
    pub fn on_disk(root: &Path, repository: Option<Repository>, is_secret: fn(&str) -> bool) -> Tree {
        Tree {
            root: root.to_owned(),
            repository,
            commit: None,
            is_secret,
            git: OnceCell::new(),
            objects: RefCell::default(),
            sources: RefCell::default(),
            kept_tokens: Cell::default(),
            has_gaps: Cell::default(),
        }
    }

    /// The same project at the commit with this id.
    pub fn at(&self, commit: &str) -> Tree {
        Tree {
            commit: Some(commit.to_owned()),
            ..Tree::on_disk(&self.root, self.repository.clone(), self.is_secret)
        }
    }

    pub fn git(&self) -> Option<&Git> {
        self.git.get_or_init(|| Git::open(&self.repository.as_ref()?.top).ok()).as_ref()
    }

    pub fn read(&self, path: &str) -> Content {
        self.content(path, true)
    }

    pub(crate) fn exists(&self, path: &str) -> bool {
        !matches!(self.content(path, false), Content::Missing | Content::Forbidden)
    }

    /// Whether git has failed, or lacks an object, so that a later answer may be better.
    pub fn has_gaps(&self) -> bool {
        self.has_gaps.get()
    }

    /// Whether the name alone rules out opening `path`.
    pub fn is_forbidden(&self, path: &str) -> bool {
        let is_ours = |name: &str| [".git", ".contexo"].iter().any(|own| name.eq_ignore_ascii_case(own));
        path.split('/').any(is_ours) || (self.is_secret)(path)
    }

    pub(crate) fn content(&self, path: &str, may_open: bool) -> Content {
        if self.is_forbidden(path) {
            return Content::Forbidden;
        }
        if self.commit.is_some() {
            return self.object(&self.committed_name(path));
        }
        let file = self.root.join(path);
        let Ok(about) = file.symlink_metadata() else { return Content::Missing };
        // Even a link that stays in the project may lead to `.env`.
        let mut folders = file.ancestors().skip(1).take_while(|folder| *folder != self.root);
        if about.is_symlink() || folders.any(Path::is_symlink) {
            return Content::Forbidden;
        }
        match about.is_file() && about.len() <= LARGEST_FILE && may_open {
            true => fs::read(file).map_or(Content::Opaque, |bytes| text_of(&bytes)),
            false if about.is_dir() => Content::Folder,
            false => Content::Opaque,
        }
    }

    fn object(&self, name: &str) -> Content {
        let mut objects = self.objects.borrow_mut();
        if objects.is_none() {
            *objects = self.git().and_then(|git| git.objects(LARGEST_FILE).ok());
        }
        match objects.as_mut().map(|objects| objects.read(name)) {
            Some(Ok(Object::Blob(bytes))) => text_of(&bytes),
            Some(Ok(Object::Large)) => Content::Opaque,
            Some(Ok(Object::Tree)) => Content::Folder,
            Some(Ok(Object::Missing)) if name.contains(':') => Content::Missing,
            _ => {
                self.has_gaps.set(true);
                Content::Missing
            }
        }
    }

    pub(crate) fn content_of(&self, version: &Version) -> Content {
        match version {
            Version::Absent => Content::Missing,
            Version::Here(path) => self.read(path),
            Version::Object(name) => self.object(name),
        }
    }

    /// The file at `path` as tokens, if it is text that may be read.
    pub fn source(&self, path: &str) -> Option<Rc<Source>> {
        self.source_of(&Version::Here(path.to_owned()))
    }

    pub(crate) fn source_of(&self, version: &Version) -> Option<Rc<Source>> {
        if let Some(source) = self.sources.borrow().get(version) {
            return source.clone();
        }
        let Content::Text(text) = self.content_of(version) else { return None };
        let (source, mut sources) = (Rc::new(Source::new(&text)), self.sources.borrow_mut());
        // A small file's tables weigh about as much as a thousand tokens.
        self.kept_tokens.update(|kept| kept + source.len() + 1000);
        if self.kept_tokens.get() > KEPT_TOKENS {
            sources.clear();
            self.kept_tokens.set(0);
        }
        sources.insert(version.clone(), Some(source.clone()));
        Some(source)
    }

    /// The commit that the tree is, or builds on.
    pub(crate) fn head(&self) -> &str {
        self.commit.as_deref().unwrap_or("HEAD")
    }

    pub(crate) fn is_in_repository(&self) -> bool {
        self.repository.is_some()
    }

    pub(crate) fn is_on_disk(&self) -> bool {
        self.commit.is_none()
    }

    pub(crate) fn prefix(&self) -> &str {
        self.repository.as_ref().map_or("", |repository| &repository.prefix)
    }

    pub(crate) fn committed_name(&self, path: &str) -> String {
        format!("{}:{}{path}", self.head(), self.prefix())
    }

    pub(crate) fn modified(&self, path: &str) -> Option<std::time::SystemTime> {
        self.root.join(path).symlink_metadata().and_then(|file| file.modified()).ok()
    }

    /// Whether everything that ever happened to `path` on this branch can be looked up.
    pub(crate) fn has_whole_history(&self, path: &str) -> bool {
        let file = self.root.join(path);
        let mut folders = file.ancestors().skip(1).take_while(|folder| *folder != self.root);
        self.repository.as_ref().is_some_and(|repository| !repository.is_shallow)
            && self.git().is_some()
            && !self.has_gaps.get()
            // A submodule has a history of its own.
            && !folders.any(|folder| folder.join(".git").exists())
    }

    /// The paths of the files that git neither tracks nor ignores.
    pub fn untracked(&self) -> Vec<String> {
        self.listed(&["ls-files", "--others", "--exclude-standard", "-z"]).unwrap_or_default()
    }

    /// The project's paths among those that the git command `listing` prints.
    fn listed(&self, listing: &[&str]) -> Option<Vec<String>> {
        let listed = self.git()?.text([listing, &["--", &format!("./{}", self.prefix())]].concat()).ok()?;
        let paths = listed.split_terminator('\0').filter_map(|path| path.strip_prefix(self.prefix()));
        Some(paths.map(str::to_owned).collect())
    }

    /// The paths of the tracked files, or without git of those that nothing ignores.
    pub fn paths(&self) -> Vec<String> {
        let tracked = match &self.commit {
            Some(commit) => self.listed(&["ls-tree", "-r", "-z", "--name-only", commit]),
            None => self.listed(&["ls-files", "-z"]),
        };
        if let Some(tracked) = tracked {
            return tracked;
        }
        let mut walk = ignore::WalkBuilder::new(&self.root);
        walk.require_git(false).filter_entry(|entry| entry.file_name() != "node_modules");
        let files =
            walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
        let relative = |entry: ignore::DirEntry| {
            Some(entry.path().strip_prefix(&self.root).ok()?.to_str()?.replace('\\', "/"))
        };
        files.take(MOST_WALKED).filter_map(relative).collect()
    }
}

fn text_of(bytes: &[u8]) -> Content {
    let (text, _) = decode(bytes);
    if text.contains('\0') { Content::Opaque } else { Content::Text(text.into_owned()) }
}
