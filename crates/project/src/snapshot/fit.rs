//! Cleans each part of a snapshot, gives it its share of the budget, and notes what did not fit.

use serde::Serialize;

use super::budget::{Budget, CUT_MARK, clean, label, tokens};
use super::tree::Tree;
use super::{Audience, Commit, GitState, KeyFile, LeftOut, PageDigest, Reason, Scope, SessionDigest};

const MOST_PLANS: usize = 5;
const MOST_FILES: usize = 50;
/// So many files are opened at most, in case nearly all are binary.
const MOST_TRIED: usize = 300;
pub const MOST_SESSIONS: usize = 5;
pub(super) const MOST_PAGES: usize = 20;
/// A shorter piece of a text says too little to be worth its room.
const SMALLEST_PIECE: usize = 400;
/// For the names of the files that come after those shown.
const NEXT_BYTES: usize = 800;

pub struct Fitter {
    budget: Budget,
    whole: usize,
    scope: Scope,
    audience: Audience,
    pub left_out: Vec<LeftOut>,
}

/// A file's text, clean but not yet cut.
struct Document {
    path: String,
    text: String,
}

impl Document {
    fn read(tree: &mut Tree, path: &str, room: Budget) -> Option<Document> {
        let file = tree.read(path)?;
        let text = clean(&file.text, room.bytes + 1) + if file.is_cut { CUT_MARK } else { "" };
        Some(Document { path: label(path), text })
    }

    fn key_file(&self, reason: Reason, room: Budget) -> KeyFile {
        let content = room.shorten(&self.text);
        KeyFile {
            path: self.path.clone(),
            tokens: tokens(&content),
            truncated: content.ends_with(CUT_MARK),
            redactions: content.matches("[REDACTED:").count(),
            reason,
            content: Some(content),
        }
    }
}

impl Fitter {
    pub fn new(budget: Budget, scope: Scope, audience: Audience) -> Fitter {
        Fitter { budget, whole: budget.bytes, scope, audience, left_out: Vec::new() }
    }

    /// The plan documents as one text, and their paths.
    pub fn plan(&mut self, tree: &mut Tree, paths: &[String]) -> (Option<String>, Vec<String>) {
        let mut room = self.share(20);
        let paths: Vec<_> = paths.iter().filter(|path| tree.find(path).is_some()).collect();
        let mut rest = paths.iter();
        let documents: Vec<_> =
            rest.by_ref().filter_map(|path| Document::read(tree, path, room)).take(MOST_PLANS).collect();
        let (mut texts, mut shown, mut incomplete) = (Vec::new(), Vec::new(), Vec::new());
        for (index, Document { path, text }) in documents.iter().enumerate() {
            // The first plan matters most, and leaves the others up to a third.
            let others: usize = documents[index + 1..].iter().map(|other| room.cost(&other.text) + 100).sum();
            room.spend(path);
            let text = if documents.len() > 1 { format!("<!-- {path} -->\n{text}") } else { text.clone() };
            let piece = room.capped(room.bytes - others.min(room.bytes / 3)).shorten(&text);
            if piece.ends_with(CUT_MARK) {
                incomplete.push(path.clone());
            }
            if piece == text || room.bytes >= SMALLEST_PIECE {
                room.spend(&piece);
                texts.push(piece);
                shown.push(path.clone());
            }
        }
        incomplete.extend(rest.map(|path| label(path)));
        let how = self.advice("Call get_context with scope=plan, or read these files.", "Read these files.");
        self.note_files("plan", Some(incomplete.len()), how, incomplete.into_iter());
        self.spent(((!texts.is_empty()).then(|| texts.join("\n")), shown))
    }

    pub fn git_state(&mut self, state: GitState) -> GitState {
        let mut room = self.share(18);
        let mut paths = |what, all: Vec<String>| {
            let shown = room.capped(room.bytes / 4).first(all.iter().map(|path| label(path)));
            room.spend(&shown);
            let how =
                self.advice("Call get_context with scope=git, or run `git status`.", "Run `git status`.");
            self.note(what, all.len() - shown.len(), how);
            shown
        };
        let conflicted = paths("gitState.conflicted", state.conflicted);
        let staged = paths("gitState.staged", state.staged);
        let modified = paths("gitState.modified", state.modified);
        let untracked = paths("gitState.untracked", state.untracked);

        let diff_summary = room.capped(room.bytes / 2).shorten(&clean(&state.diff_summary, usize::MAX));
        room.spend(&diff_summary);
        let is_cut = diff_summary.ends_with(CUT_MARK);
        self.note("gitState.diffSummary", usize::from(is_cut), "Run `git diff --stat HEAD`.");

        let count = state.commits.len();
        let commits = room.first(state.commits.into_iter().map(|commit| Commit {
            message: label(&commit.message),
            author: label(&commit.author),
            ..commit
        }));
        self.note("gitState.commits", count - commits.len(), "Run `git log`.");
        let branch = label(&state.branch);
        self.spent(GitState {
            branch,
            staged,
            modified,
            untracked,
            conflicted,
            commits,
            diff_summary,
            ..state
        })
    }

    /// `all` holds one more than can be shown, if there are more.
    pub fn sessions(&mut self, all: Vec<SessionDigest>) -> Vec<SessionDigest> {
        let (mut room, count) = (self.share(18), all.len());
        let mut shown = Vec::new();
        for (index, session) in all.into_iter().take(MOST_SESSIONS).enumerate() {
            if room.bytes < SMALLEST_PIECE {
                break;
            }
            // The newest may take half, the next half of the rest, and so on.
            let most = if index + 1 == count { room.bytes } else { SMALLEST_PIECE.max(room.bytes / 2) };
            let session = SessionDigest {
                source: label(&session.source),
                session_id: label(&session.session_id),
                digest: room.capped(most).shorten(&clean(&session.digest, most + 1)),
                ..session
            };
            room.spend(&session);
            shown.push(session);
        }
        if shown.iter().filter(|session| !session.digest.ends_with(CUT_MARK)).count() < count {
            let how = "ctx_read opens a session by its id; list_threads and continue_thread give older ones.";
            self.left_out.push(LeftOut { what: "sessions", count: None, how, next: Vec::new() });
        }
        self.spent(shown)
    }

    pub fn pages(&mut self, all: impl ExactSizeIterator<Item = PageDigest>) -> Vec<PageDigest> {
        let count = all.len();
        let shown = self.share(10).first(all.take(MOST_PAGES).map(|page| PageDigest {
            slug: label(&page.slug),
            summary: label(&page.summary),
            pushed_by: page.pushed_by.as_deref().map(label),
            superseded_by: page.superseded_by.as_deref().map(label),
            ..page
        }));
        self.note(
            "pages",
            count - shown.len(),
            "ctx_read with no slug lists every page, and with one reads it.",
        );
        self.spent(shown)
    }

    /// Spends what is left: first on the start of many files, then on the rest of the most important.
    pub fn key_files(&mut self, tree: &mut Tree, ranked: &[(String, Reason)]) -> Vec<KeyFile> {
        let (all, most_each) = (self.budget, self.budget.bytes / 7);
        let mut rest = ranked.iter();
        let (mut files, mut documents) = (Vec::new(), Vec::new());
        for _ in 0..MOST_TRIED {
            if self.budget.bytes < SMALLEST_PIECE || files.len() == MOST_FILES {
                break;
            }
            let Some((path, reason)) = rest.next() else { break };
            let Some(document) = Document::read(tree, path, all) else { continue };
            files.push(self.spent(document.key_file(*reason, self.budget.capped(most_each))));
            documents.push(document);
        }
        for (file, document) in files.iter_mut().zip(documents).filter(|(file, _)| file.truncated) {
            if self.budget.bytes < SMALLEST_PIECE {
                break;
            }
            self.budget.bytes += self.budget.cost(&file.content);
            *file = document.key_file(file.reason, self.budget);
            self.budget.spend(&file.content);
        }
        let cut = files.iter().filter(|file| file.truncated).count();
        if self.audience != Audience::Repository {
            self.note("keyFiles.content", cut, "Read the files that are marked as truncated.");
        }
        let next =
            rest.take(MOST_TRIED).filter_map(|(path, _)| tree.find(path)).map(|file| label(&file.path));
        let how = self.advice("Call get_context with scope=files, or read these files.", "Read these files.");
        self.note_files("keyFiles", None, how, next);
        files
    }

    /// The room for one part: its percentage of a full snapshot, or all of a narrower one.
    fn share(&self, percent: usize) -> Budget {
        self.budget.capped(if self.scope == Scope::Full { self.whole * percent / 100 } else { self.whole })
    }

    fn spent<T: Serialize>(&mut self, part: T) -> T {
        self.budget.spend(&part);
        part
    }

    /// Only an agent that asked for everything can get more by asking for less.
    fn advice(&self, if_full: &'static str, otherwise: &'static str) -> &'static str {
        if self.scope == Scope::Full && self.audience == Audience::Agent { if_full } else { otherwise }
    }

    fn note(&mut self, what: &'static str, count: usize, how: &'static str) {
        if count > 0 {
            self.left_out.push(LeftOut { what, count: Some(count), how, next: Vec::new() });
        }
    }

    fn note_files(
        &mut self,
        what: &'static str,
        count: Option<usize>,
        how: &'static str,
        paths: impl Iterator<Item = String>,
    ) {
        let mut paths = paths.peekable();
        if paths.peek().is_some() {
            let next = Budget { bytes: NEXT_BYTES, ..self.budget }.first(paths);
            self.left_out.push(LeftOut { what, count, how, next });
        }
    }
}
