//! What a remote does with a push. Every remote decides here and differs only in how it stores the result.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use ctx_pages::purge::{self, Purge};
use ctx_pages::{ContentHash, Page, PagePath, Sha, check_content};

use crate::line::{self, MAX_MESSAGE_BYTES};
use crate::wire::{
    Conflict, PushFile, PushRemoval, PushReply, PushRequest, Pushed, Rejected, Stamp, Tombstone,
};

/// The latest state of a path that the remote has ever held.
#[derive(Debug, Clone, PartialEq)]
pub struct Current {
    pub sha: Sha,
    /// Of its text, or of the last text that it had.
    pub hash: ContentHash,
    pub is_removed: bool,
    pub moved_to: Option<PagePath>,
    pub pushed_by: Stamp,
}

/// One repo, unchanging for the length of a push.
pub trait Snapshot {
    type Error;

    fn head(&self) -> Result<Option<Sha>, Self::Error>;
    fn has_commit(&self, sha: Sha) -> Result<bool, Self::Error>;
    fn current(&self, path: &PagePath) -> Result<Option<Current>, Self::Error>;
    /// The text that commit `sha` wrote at `path`, if it wrote one.
    fn text(&self, path: &PagePath, sha: Sha) -> Result<Option<String>, Self::Error>;
    /// The page, not removed, whose `PagePath::folded` is the same as this path's.
    fn namesake(&self, path: &PagePath) -> Result<Option<PagePath>, Self::Error>;

    /// The commit that wrote the text which `path` had as of `sha`. Contexo's server tells a client that
    /// an unchanged page is at the head, so only a remote that may hold its history needs to answer.
    fn version_at(&self, _path: &PagePath, _sha: Sha) -> Result<Option<Sha>, Self::Error> {
        Ok(None)
    }

    /// The secrets that no page may hold.
    fn purged(&self) -> Result<Vec<Purge>, Self::Error> {
        Ok(Vec::new())
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Write<'a> {
    pub path: PagePath,
    pub text: Cow<'a, str>,
    pub hash: ContentHash,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Removal {
    pub path: PagePath,
    /// Of the text that is removed.
    pub hash: ContentHash,
    pub moved_to: Option<PagePath>,
}

/// The commit to store, atomically, before the reply is sent. With no writes and no removals there is none.
#[derive(Debug, Default)]
pub struct Decision<'a> {
    pub writes: Vec<Write<'a>>,
    pub removals: Vec<Removal>,
    pub reply: PushReply,
}

impl Decision<'_> {
    pub fn has_commit(&self) -> bool {
        !self.writes.is_empty() || !self.removals.is_empty()
    }

    /// The commit's message: the one that was given, on one line, or else what it changes.
    pub fn message(&self, given: &str) -> String {
        match (line::bounded(given, MAX_MESSAGE_BYTES), &self.writes[..], &self.removals[..]) {
            (given, ..) if !given.is_empty() => given,
            (_, [Write { path, .. }], []) | (_, [], [Removal { path, .. }]) => format!("Change {path}"),
            (_, writes, removals) => format!("Change {} pages", writes.len() + removals.len()),
        }
    }
}

/// Decides each file of `request`. Those that change something will land as commit `sha`.
pub fn decide<'a, S: Snapshot>(
    repo: &S,
    request: &'a PushRequest,
    sha: Sha,
) -> Result<Decision<'a>, S::Error> {
    let mut judge = Judge {
        repo,
        request,
        sha,
        decision: Decision::default(),
        seen: HashSet::new(),
        waiting: HashSet::new(),
        names: HashMap::new(),
        purges: repo.purged()?,
    };
    if request.known_head.map(|known| repo.has_commit(known)).transpose()? == Some(false) {
        judge.decision.reply.reset = true;
    } else {
        // Removals go first, so that a rename which only changes case finds its name free.
        request.deleted.iter().try_for_each(|removal| judge.removal(removal))?;
        request.files.iter().try_for_each(|file| judge.file(file))?;
        judge.drop_dangling_renames()?;
    }
    let mut decision = judge.decision;
    decision.reply.new_head = if decision.has_commit() { Some(sha) } else { repo.head()? };
    let reply = &mut decision.reply;
    if purge::are_news(&judge.purges, request.known_purge.as_deref()) {
        reply.purges = judge.purges;
    }
    let acknowledged = reply.deleted.get_or_insert_default();
    acknowledged.extend(
        decision
            .removals
            .iter()
            .map(|removal| tombstone(&removal.path, sha, Some(removal.hash), removal.moved_to.as_ref())),
    );
    if acknowledged.is_empty() && reply.pushed.is_empty() && reply.conflicts.is_empty() {
        reply.error = reply.rejected.first().map(|first| format!("{}: {}", first.path, first.error));
    }
    Ok(decision)
}

pub fn tombstone(
    path: &PagePath,
    sha: Sha,
    hash: Option<ContentHash>,
    moved_to: Option<&PagePath>,
) -> Tombstone {
    Tombstone { path: path.to_string(), sha, hash, moved_to: moved_to.map(PagePath::to_string) }
}

struct Judge<'a, 'r, S> {
    repo: &'r S,
    request: &'a PushRequest,
    sha: Sha,
    decision: Decision<'a>,
    seen: HashSet<PagePath>,
    /// The new names of renames that conflicted. They wait, unacknowledged, so that a rename lands in one commit.
    waiting: HashSet<PagePath>,
    /// Who holds each folded name that this push has taken or freed.
    names: HashMap<String, Option<PagePath>>,
    purges: Vec<Purge>,
}

impl<'a, S: Snapshot> Judge<'a, '_, S> {
    fn file(&mut self, file: &'a PushFile) -> Result<(), S::Error> {
        let Some(path) = self.admit(&file.path) else { return Ok(()) };
        if !self.admit_content(&file.path, &file.content) {
            return Ok(());
        }
        let parent = file.parent_sha.filter(|parent| *parent != Sha::ZERO);
        let current = self.repo.current(&path)?;
        let parent = match (parent, &current) {
            (Some(named), Some(current)) if named != current.sha => {
                self.repo.version_at(&path, named)?.or(parent)
            }
            _ => parent,
        };
        let mut text = Cow::Borrowed(file.content.as_str());
        let mut is_same_page = false;
        if let Some(current) = current.as_ref().filter(|_| !self.request.exact)
            // A removal has no text, so the copy is compared with the version that it was made from.
            && let Some(original) = if current.is_removed { parent } else { Some(current.sha) }
            && let Some(stored) = self.repo.text(&path, original)?
        {
            let (sent, stored) = (Page::parse(&file.content), Page::parse(&stored));
            is_same_page = sent.is_contexo_copy_of(&stored);
            text = sent.with_keys_unknown_to_contexo(&stored).map_or(text, Cow::Owned);
            // The kept keys count towards the page's size.
            if !is_same_page && !self.admit_content(&file.path, &text) {
                return Ok(());
            }
        }
        let hash = ContentHash::of(&text);
        if let Some(current) = &current {
            let is_on_top = parent == Some(current.sha);
            // On top of a tombstone, the old text is a deliberate restore. Otherwise it is only a stale copy.
            let is_restore = current.is_removed && is_on_top && self.request.exact;
            if (hash == current.hash || is_same_page) && !is_restore {
                let pushed =
                    Pushed { path: file.path.clone(), sha: current.sha, removed: current.is_removed };
                self.decision.reply.pushed.push(pushed);
                return Ok(());
            }
            // An edit beats a removal, but follows a rename.
            let should_follow = current.moved_to.is_some() && parent.is_some() && self.request.exact;
            if !is_on_top && (!current.is_removed || should_follow) {
                return self.conflict(&path, parent, current);
            }
        }
        if current.is_none_or(|current| current.is_removed) {
            if self.waiting.contains(&path) {
                return Ok(());
            }
            let holder = match self.names.get(&path.folded()) {
                Some(holder) => holder.clone(),
                None => self.repo.namesake(&path)?,
            };
            if let Some(holder) = holder {
                self.reject(
                    &file.path,
                    format!("its name differs only in case from {holder}; rename it with `ctx mv`"),
                );
                return Ok(());
            }
            self.names.insert(path.folded(), Some(path.clone()));
        }
        self.decision.reply.pushed.push(Pushed { path: file.path.clone(), sha: self.sha, removed: false });
        self.decision.writes.push(Write { path, text, hash });
        Ok(())
    }

    fn removal(&mut self, removal: &PushRemoval) -> Result<(), S::Error> {
        let Some(path) = self.admit(&removal.path) else { return Ok(()) };
        let already_gone = match self.repo.current(&path)? {
            None => tombstone(&path, Sha::ZERO, None, None),
            Some(gone) if gone.is_removed => {
                tombstone(&path, gone.sha, Some(gone.hash), gone.moved_to.as_ref())
            }
            Some(current) if removal.parent_sha != Some(current.sha) => {
                self.waiting.extend(removal.moved_to.as_ref().and_then(|target| target.parse().ok()));
                return self.conflict(&path, removal.parent_sha, &current);
            }
            Some(current) => {
                // No page can land at a bad path, so removing this one would take it from the team.
                let moved_to = match removal.moved_to.as_deref().map(str::parse::<PagePath>).transpose() {
                    Ok(moved_to) => moved_to.filter(|to| *to != path),
                    Err(error) => {
                        self.reject(&removal.path, format!("it cannot be renamed: {error}"));
                        return Ok(());
                    }
                };
                self.names.insert(path.folded(), None);
                self.decision.removals.push(Removal { path, hash: current.hash, moved_to });
                return Ok(());
            }
        };
        self.decision.reply.deleted.get_or_insert_default().push(already_gone);
        Ok(())
    }

    /// A rename whose new page did not land would take the page from the team, so it waits, unacknowledged.
    fn drop_dangling_renames(&mut self) -> Result<(), S::Error> {
        let reply = &self.decision.reply;
        let landed: HashSet<&str> =
            reply.pushed.iter().filter(|file| !file.removed).map(|file| &*file.path).collect();
        let mut kept = Vec::new();
        for removal in std::mem::take(&mut self.decision.removals) {
            let has_target = match &removal.moved_to {
                Some(target) if self.seen.contains(target) => landed.contains(target.to_string().as_str()),
                Some(target) => self.repo.current(target)?.is_some_and(|current| !current.is_removed),
                None => true,
            };
            // Its name may have gone to a page that differs only in case, and then it cannot stay.
            if has_target || self.names.get(&removal.path.folded()).is_some_and(Option::is_some) {
                kept.push(removal);
            }
        }
        self.decision.removals = kept;
        Ok(())
    }

    fn admit(&mut self, path: &str) -> Option<PagePath> {
        match path.parse::<PagePath>() {
            Ok(parsed) if self.seen.insert(parsed.clone()) => return Some(parsed),
            Ok(_) => self.reject(path, "it is in this push twice"),
            Err(error) => self.reject(path, error),
        }
        None
    }

    fn admit_content(&mut self, path: &str, text: &str) -> bool {
        if check_content(text).map_err(|error| self.reject(path, error)).is_err() {
            return false;
        }
        let is_clean = [path, text].iter().all(|part| purge::find(&self.purges, part).is_none());
        if !is_clean {
            self.reject(
                path,
                "it holds a secret that the repo's owner has purged; pull, or remove the secret",
            );
        }
        is_clean
    }

    fn reject(&mut self, path: &str, error: impl ToString) {
        self.decision.reply.rejected.push(Rejected { path: path.to_owned(), error: error.to_string() });
    }

    fn conflict(&mut self, path: &PagePath, parent: Option<Sha>, current: &Current) -> Result<(), S::Error> {
        self.decision.reply.conflicts.push(Conflict {
            path: path.to_string(),
            current_sha: current.sha,
            current_content: self.repo.text(path, current.sha)?,
            expected_parent_sha: parent,
            ancestor_content: parent.map(|parent| self.repo.text(path, parent)).transpose()?.flatten(),
            moved_to: current.moved_to.as_ref().map(PagePath::to_string),
            pushed_by: Some(current.pushed_by.clone()),
        });
        Ok(())
    }
}
