//! One working tree's anchors and findings, kept between commands. Losing it costs only time.
//!
//! It is a file with a line for each page, not a table, because the hook before an edit cannot afford to
//! open a database. That hook searches the bytes for one path and parses only the lines that have it.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;
use std::time::SystemTime;

use ctx_anchors::{Anchor, Anchors, Citation, Finding, Tree, Verdict};
use ctx_pages::{ContentHash, PagePath, PageType};
use ctx_store::recall::{FileStamp, RecallFiles};
use ctx_store::{Checkout, files};
use serde::{Deserialize, Serialize};

use super::verdicts::Effort;
use super::{CheckedAnchor, CheckedPage};
use crate::Project;
use crate::catalog::Card;
use crate::workplace::Workplace;

/// Any other version's ledger is made again.
const VERSION: &str = concat!("1 ", env!("CARGO_PKG_VERSION"));

pub(super) struct Ledger {
    /// `None` where a sandbox hides the user's data folder.
    file: Option<PathBuf>,
    /// The state of the page folders, from before the pages were read.
    folders: Option<u64>,
    pub entries: Vec<Entry>,
    pub is_changed: bool,
}

#[derive(Serialize, Deserialize)]
struct Header {
    version: String,
    folders: Option<u64>,
    doubts: BTreeMap<PagePath, Verdict>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Entry {
    pub path: PagePath,
    /// From the store's folder.
    pub file: String,
    pub hash: ContentHash,
    /// No page's words are kept here, so none outlive its removal.
    #[serde(skip)]
    pub summary: String,
    pub superseded_by: Option<String>,
    pub anchors: Vec<Judged>,
    pub problems: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Judged {
    pub cited: Citation,
    fingerprints: Vec<String>,
    is_inferred: bool,
    pub finding: Finding,
    /// The state of all that the finding rests on. `None` if it must be worked out again.
    basis: Option<u64>,
}

impl Judged {
    pub fn new(anchor: &Anchor, is_inferred: bool) -> Judged {
        let fingerprints = Anchors { anchors: vec![anchor.clone()], ..Anchors::default() }.fingerprints();
        Judged {
            cited: anchor.citation.clone(),
            fingerprints,
            is_inferred,
            finding: Verdict::Unknown.into(),
            basis: None,
        }
    }

    pub fn anchor(&self) -> Anchor {
        let read = Anchors::read(&[self.cited.to_string()], &self.fingerprints).anchors.pop();
        read.unwrap_or_else(|| Anchor { citation: self.cited.clone(), prints: Vec::new() })
    }

    /// The cited file, and the one that the code was found in.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        let found = self.finding.at.iter().filter(|at| at.path != self.cited.path);
        found.chain([&self.cited]).map(|place| place.path.as_str())
    }
}

impl Entry {
    pub fn new(Card { path, file, summary, meta, hash, .. }: &Card) -> Entry {
        Entry {
            path: path.clone(),
            file: file.clone(),
            hash: *hash,
            summary: summary.clone(),
            superseded_by: meta.superseded_by.clone(),
            anchors: Vec::new(),
            problems: Vec::new(),
        }
    }

    /// Keeps the findings of the anchors that an edit of the page left alone.
    pub fn inherit(&mut self, old: Option<Entry>) {
        for old in old.into_iter().flat_map(|old| old.anchors) {
            let is_same =
                |own: &&mut Judged| (&own.cited, &own.fingerprints) == (&old.cited, &old.fingerprints);
            if let Some(own) = self.anchors.iter_mut().find(is_same) {
                (own.finding, own.basis) = (old.finding, old.basis);
            }
        }
    }

    fn verdict(&self) -> Verdict {
        let worst = self.anchors.iter().map(|anchor| anchor.finding.verdict);
        worst.chain((!self.problems.is_empty()).then_some(Verdict::Unknown)).max().unwrap_or(Verdict::Unknown)
    }

    pub fn checked(self) -> CheckedPage {
        let checked = |Judged { cited, finding, is_inferred, .. }| CheckedAnchor {
            cited,
            finding,
            is_inferred,
            is_undermined: false,
        };
        CheckedPage {
            slug: self.path.slug.clone(),
            kind: self.path.kind,
            verdict: self.verdict(),
            path: self.path,
            summary: self.summary,
            superseded_by: self.superseded_by,
            anchors: self.anchors.into_iter().map(checked).collect(),
            problems: self.problems,
        }
    }
}

impl Ledger {
    pub fn load(project: &Project, at: &Workplace) -> Ledger {
        let (file, folders) = (file_of(project, at), page_folders(project));
        let bytes = file.as_ref().and_then(|file| fs::read(file).ok()).unwrap_or_default();
        let (header, lines) = split(&bytes).unzip();
        let entries =
            serde_json::Deserializer::from_slice(lines.unwrap_or_default()).into_iter().map_while(Result::ok);
        let is_changed = header.is_none_or(|header| header.folders != folders);
        Ledger { file, folders, entries: entries.collect(), is_changed }
    }

    pub fn doubts(project: &Project, at: &Workplace) -> BTreeMap<PagePath, Verdict> {
        let mut line = Vec::new();
        if let Some(Ok(file)) = file_of(project, at).map(fs::File::open) {
            std::io::BufRead::read_until(&mut std::io::BufReader::new(file), b'\n', &mut line).ok();
        }
        split(&line).map(|(header, _)| header.doubts).unwrap_or_default()
    }

    /// The entries that mention `path`, unless pages have been written or removed since they were listed.
    pub fn mentioning(project: &Project, at: &Workplace, path: &str) -> Option<Vec<Entry>> {
        let bytes = fs::read(file_of(project, at)?).ok()?;
        let (_, lines) = split(&bytes)
            .filter(|(header, _)| header.folders.is_some() && header.folders == page_folders(project))?;
        entries_with(lines, path)
    }

    /// The entry of one page, if neither the page nor its code has changed since it was made.
    pub fn valid_entry(
        project: &Project,
        at: &Workplace,
        page: &PagePath,
        hash: ContentHash,
    ) -> Option<Entry> {
        let bytes = fs::read(file_of(project, at)?).ok()?;
        let entry = entries_with(split(&bytes)?.1, &page.to_string())?
            .into_iter()
            .find(|entry| entry.path == *page)?;
        let mut state = State::new(at);
        (entry.hash == hash && entry.anchors.iter().all(|judged| state.confirms(judged))).then_some(entry)
    }

    /// Brings the findings up to date.
    pub fn judge(&mut self, at: &Workplace, tree: &Tree, effort: Effort) {
        let mut state = State::new(at);
        let is_wanted = |entry: &&mut Entry| match effort {
            Effort::None => false,
            Effort::Page(page) => entry.path == *page,
            Effort::Stale | Effort::Thorough => true,
        };
        let mut stale: Vec<_> =
            self.entries.iter_mut().filter(is_wanted).flat_map(|entry| &mut entry.anchors).collect();
        stale.retain(|judged| {
            let is_doubted = effort == Effort::Thorough && judged.finding.verdict != Verdict::Current;
            is_doubted || !state.confirms(judged)
        });
        let anchors: Vec<_> = stale.iter().map(|judged| judged.anchor()).collect();
        for (judged, finding) in stale.into_iter().zip(tree.judge(&Vec::from_iter(&anchors))) {
            let before = (std::mem::replace(&mut judged.finding, finding), judged.basis);
            judged.basis = state.basis(judged).filter(|_| !tree.has_gaps());
            self.is_changed |= (&before.0, before.1) != (&judged.finding, judged.basis);
        }
    }

    pub fn save(&self) {
        let Some(file) = self.file.as_ref().filter(|_| self.is_changed) else { return };
        let verdicts = self.entries.iter().map(|entry| (entry.path.clone(), entry.verdict()));
        let doubts = verdicts.filter(|(_, verdict)| verdict.is_doubtful()).collect();
        let header =
            serde_json::to_string(&Header { version: VERSION.to_owned(), folders: self.folders, doubts });
        let lines = std::iter::once(header).chain(self.entries.iter().map(serde_json::to_string));
        // Without it the next command is only slower.
        let _ =
            files::write_cache(file, lines.flatten().map(|line| line + "\n").collect::<String>().as_bytes());
    }
}

/// The working tree as it is now, each file looked at once.
struct State<'a> {
    at: &'a Workplace,
    started: SystemTime,
    files: HashMap<String, Option<u64>>,
    head: Option<u64>,
}

impl State<'_> {
    fn new(at: &Workplace) -> State<'_> {
        State { at, started: SystemTime::now(), files: HashMap::new(), head: at.checkout.as_ref().map(head) }
    }

    fn confirms(&mut self, judged: &Judged) -> bool {
        judged.basis.is_some() && judged.basis == self.basis(judged)
    }

    fn basis(&mut self, judged: &Judged) -> Option<u64> {
        let mut files = Vec::new();
        for path in judged.paths() {
            if !self.files.contains_key(path) {
                self.files.insert(path.to_owned(), settled(&self.at.root.join(path), self.started));
            }
            files.push(self.files[path]?);
        }
        match judged.finding {
            Finding { at: Some(_), .. } => Some(digest(files)),
            // Lines that were cut may be pasted into any file at any moment.
            Finding { verdict: Verdict::Gone, commit: None, .. } => None,
            _ => Some(digest((files, self.head?))),
        }
    }
}

/// Stands for the state of a file or its absence, unless it could change unnoticed.
fn settled(file: &std::path::Path, since: SystemTime) -> Option<u64> {
    let stamp = FileStamp::of(file);
    (!stamp.is_some_and(|stamp| stamp.is_unsettled(since))).then(|| digest(stamp))
}

/// Changes whenever ctx, or an editor that replaces files, writes or removes a page.
fn page_folders(project: &Project) -> Option<u64> {
    let folders =
        PageType::ALL.map(|kind| settled(&project.layout.store().join(kind.folder()), SystemTime::now()));
    folders.iter().all(Option::is_some).then(|| digest(folders))
}

/// Changes whenever the checkout's history does, and needs no git.
fn head(checkout: &Checkout) -> u64 {
    let (own, common) = (checkout.own_git_dir(), &checkout.git_dir);
    let branch = checkout.branch().map(|name| common.join("refs/heads").join(name));
    let tables = [&own, common].map(|folder| folder.join("reftable/tables.list"));
    let texts: Vec<_> =
        branch.into_iter().chain(tables).chain([own.join("HEAD")]).map(|file| fs::read(file).ok()).collect();
    digest((texts, ["packed-refs", "shallow"].map(|name| FileStamp::of(&common.join(name)))))
}

fn file_of(project: &Project, at: &Workplace) -> Option<PathBuf> {
    Some(RecallFiles::open(&project.layout, &project.environment.user).ok()?.ledger_file(digest(&at.root)))
}

/// The entries among `lines` with a string that starts with `path`.
fn entries_with(lines: &[u8], path: &str) -> Option<Vec<Entry>> {
    let quoted = serde_json::to_string(path).ok()?;
    let hits = memchr::memmem::find_iter(lines, &quoted.as_bytes()[..quoted.len() - 1]);
    let mut starts: Vec<_> =
        hits.map(|at| memchr::memrchr(b'\n', &lines[..at]).map_or(0, |end| end + 1)).collect();
    starts.dedup();
    starts
        .into_iter()
        .map(|start| serde_json::Deserializer::from_slice(&lines[start..]).into_iter().next()?.ok())
        .collect()
}

fn split(bytes: &[u8]) -> Option<(Header, &[u8])> {
    let (first, lines) = bytes.split_at(memchr::memchr(b'\n', bytes)? + 1);
    serde_json::from_slice(first)
        .ok()
        .filter(|header: &Header| header.version == VERSION)
        .map(|header| (header, lines))
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
