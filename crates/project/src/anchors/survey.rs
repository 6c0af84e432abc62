//! What a new team could write its first pages from: its documents, or its code.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use ctx_anchors::{Content, Tree};
use ctx_pages::Slug;

use super::ledger::Effort;
use crate::file_names::{is_dull, is_eligible, lists};
use crate::workplace::Workplace;
use crate::{Project, Result};

const MOST_DOCUMENTS: usize = 60;
const MOST_MODULES: usize = 30;
const MOST_HOT_FILES: usize = 15;
const COMMITS: &str = "--max-count=1000";
/// A folder with more source files than this is surveyed by its subfolders.
const MODULE_FILES: usize = 40;

/// Folders that hold modules rather than being one.
const CONTAINERS: &str = "src lib app apps crates packages services internal pkg cmd";

const RULE_FILES: &str = "claude.md claude.local.md agents.md gemini.md conventions.md copilot-instructions.md \
    .cursorrules .windsurfrules .clinerules .goosehints memory.md";
const RULE_FOLDERS: &str =
    ".claude .cursor .clinerules .windsurf .roo .kiro .serena .github/instructions memory-bank";
const DECISION_FOLDERS: &str = "adr adrs decisions decision-records rfc rfcs design designs";
const BOILERPLATE: &str = "license licence changelog changes history code_of_conduct notice authors requirements \
    cmakelists robots template pull_request_template";
const DOCUMENT_EXTENSIONS: &str = "md mdx mdc markdown rst adoc org";
const CODE_EXTENSIONS: &str = "rs go py js jsx mjs ts tsx java kt scala c h cc cpp hpp cs rb php swift m ex exs erl \
    hs ml clj dart lua zig sh sql vue svelte tf r jl";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum DocumentKind {
    Decision,
    AgentRules,
    /// Outside the project, and one person's own.
    AgentMemory,
    Documentation,
}

#[derive(Debug)]
pub struct Document {
    pub kind: DocumentKind,
    pub path: String,
    pub title: String,
}

#[derive(Debug, Default)]
pub struct DocumentSurvey {
    /// The most valuable first.
    pub documents: Vec<Document>,
    pub left_out: usize,
    /// How many documents pages cover already.
    pub covered: usize,
    pub pages: Vec<Slug>,
}

#[derive(Debug, Default)]
pub struct CodeSurvey {
    /// Folders with their number of source files, the largest first.
    pub modules: Vec<(String, usize)>,
    /// Files with their number of recent commits.
    pub hot_files: Vec<(String, usize)>,
    pub covered: usize,
    pub pages: Vec<Slug>,
}

/// What the live pages are about.
struct Coverage {
    paths: BTreeSet<String>,
    slugs: Vec<Slug>,
}

impl Coverage {
    /// Whether a page cites `path`, or is named after it.
    fn has(&self, path: &str) -> bool {
        let (_, stem, _) = parts(path);
        let unnumbered = stem.trim_start_matches(|sign: char| sign.is_ascii_digit() || sign == '-');
        let names: Vec<_> = [stem, unnumbered]
            .iter()
            .filter_map(|name| Some(Slug::from_title(name).ok()?.folded()))
            .collect();
        self.paths.contains(path) || self.slugs.iter().any(|slug| names.contains(&slug.folded()))
    }
}

impl Project {
    pub fn survey_documents(&self, folder: &Path) -> Result<DocumentSurvey> {
        let at = self.workplace(folder);
        let (tree, coverage) = (at.tree(), self.coverage(&at)?);
        let mut paths: BTreeSet<_> = files(&tree).into_iter().collect();
        // Rules for agents are often ignored by git, or hidden.
        for name in
            ["CLAUDE.local.md"].into_iter().chain(RULE_FILES.split(' ')).chain(RULE_FOLDERS.split(' '))
        {
            let found = ctx_agents::sessions::files_in(&at.root.join(name), 2).chain([at.root.join(name)]);
            paths.extend(found.filter(|file| file.is_file()).filter_map(|file| at.inside(&file)));
        }
        let mut found: Vec<_> = paths.into_iter().filter_map(|path| Some((kind_of(&path)?, path))).collect();
        let memory = self.session_search().folder("CLAUDE_CONFIG_DIR", ".claude").join("projects");
        let notes = ctx_agents::sessions::files_in(
            &memory.join(ctx_agents::sessions::slug(self.layout.root())).join("memory"),
            1,
        );
        found.extend(notes.map(|file| (DocumentKind::AgentMemory, file.display().to_string())));
        found.sort_by_key(|(kind, path)| (*kind, path.matches('/').count()));

        let all = found.len();
        found.retain(|(_, path)| !coverage.has(path));
        let documents = found.iter().take(MOST_DOCUMENTS).filter_map(|(kind, path)| {
            let title = match (*kind != DocumentKind::AgentMemory).then(|| tree.read(path)) {
                Some(Content::Text(text)) => title(&text),
                Some(_) => return None,
                None => String::new(),
            };
            Some(Document { kind: *kind, path: path.clone(), title })
        });
        Ok(DocumentSurvey {
            documents: documents.collect(),
            left_out: found.len().saturating_sub(MOST_DOCUMENTS),
            covered: all - found.len(),
            pages: coverage.slugs,
        })
    }

    pub fn survey_code(&self, folder: &Path) -> Result<CodeSurvey> {
        let at = self.workplace(folder);
        let (tree, coverage) = (at.tree(), self.coverage(&at)?);
        let is_code = |path: &String| lists(CODE_EXTENSIONS, parts(path).2) && !path.split('/').any(is_dull);
        let code: BTreeSet<_> = files(&tree).into_iter().filter(is_code).collect();
        let mut sizes = BTreeMap::<&str, usize>::new();
        code.iter().flat_map(|path| folders(path)).for_each(|folder| *sizes.entry(folder).or_default() += 1);
        let mut modules = BTreeMap::<&str, usize>::new();
        for path in &code {
            let is_module =
                |folder: &&str| sizes[folder] <= MODULE_FILES && !lists(CONTAINERS, parts(folder).0);
            *modules
                .entry(folders(path).find(is_module).or(folders(path).last()).unwrap_or(path))
                .or_default() += 1;
        }
        let (prefix, mut changes) = (at.prefix(), BTreeMap::<&str, usize>::new());
        let log = [
            "log",
            COMMITS,
            "--no-merges",
            "--no-renames",
            "--no-relative",
            "--name-only",
            "-z",
            "--format=",
        ];
        let log = tree.git().and_then(|git| git.text(log).ok()).unwrap_or_default();
        let changed = log.split('\0').filter_map(|path| code.get(path.trim_start().strip_prefix(&prefix)?));
        changed.for_each(|path| *changes.entry(path).or_default() += 1);

        let mut covered = BTreeSet::new();
        let mut top = |counts: BTreeMap<&str, usize>, most| {
            let mut counts: Vec<_> =
                counts.into_iter().map(|(path, count)| (path.to_owned(), count)).collect();
            counts.sort_by_key(|(_, count)| Reverse(*count));
            let is_new = |(path, _): &(String, usize)| {
                !coverage.has(path) || {
                    covered.insert(path.clone());
                    false
                }
            };
            counts.into_iter().filter(is_new).take(most).collect()
        };
        let (modules, hot_files) = (top(modules, MOST_MODULES), top(changes, MOST_HOT_FILES));
        Ok(CodeSurvey { modules, hot_files, covered: covered.len(), pages: coverage.slugs })
    }

    fn coverage(&self, at: &Workplace) -> Result<Coverage> {
        let entries = self.with_ledger(at, |ledger| Ok(ledger.all(Effort::Stale)?.0))?;
        let pages = self.catalog()?;
        let cited = entries.iter().flat_map(|entry| &entry.anchors).flat_map(|anchor| anchor.paths());
        let named = pages.iter().flat_map(|page| &page.meta.sources).map(String::as_str);
        let paths = cited.chain(named).map(str::to_owned).collect();
        Ok(Coverage { paths, slugs: pages.into_iter().map(|page| page.path.slug).collect() })
    }
}

/// The project's files that may be shown, committed or not.
fn files(tree: &Tree) -> Vec<String> {
    tree.paths().into_iter().chain(tree.untracked()).filter(|path| is_eligible(path)).collect()
}

fn kind_of(path: &str) -> Option<DocumentKind> {
    let path = path.to_lowercase();
    let (name, stem, extension) = parts(&path);
    let is_document = lists(DOCUMENT_EXTENSIONS, extension) && !lists(BOILERPLATE, stem);
    if lists(RULE_FILES, name) || (is_document && folders(&path).any(|folder| lists(RULE_FOLDERS, folder))) {
        Some(DocumentKind::AgentRules)
    } else if !is_document || path.split('/').any(is_dull) {
        None
    } else if path.split('/').any(|folder| lists(DECISION_FOLDERS, folder)) || stem.starts_with("adr") {
        Some(DocumentKind::Decision)
    } else {
        Some(DocumentKind::Documentation)
    }
}

fn title(text: &str) -> String {
    let page = ctx_pages::Page::parse(text);
    let is_prose =
        |line: &&str| line.contains(char::is_alphanumeric) && !line.trim_start().starts_with(['<', '[']);
    let first = page.body().lines().find(is_prose).unwrap_or_default();
    ctx_pages::text::clip(ctx_redact::redact(first).trim_start_matches(['#', ' ']), 80).into_owned()
}

/// The folders above `path`, from the top.
fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(at, _)| &path[..at])
}

/// The file's name, and that without and after its last dot.
fn parts(path: &str) -> (&str, &str, &str) {
    let name = path.rsplit('/').next().unwrap_or(path);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    (name, stem, extension)
}
