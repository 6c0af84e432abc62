//! Replays the two-sided Markdown merges in a repository's history, and compares with `git merge-file`.
//!
//! `cargo bench -p ctx-memory-pages --bench merge_replay -- [--keep DIR] REPO...`
//!
//! Fails if git merges something that ctx does not merge to the same bytes. `--keep` saves every
//! version of those merges, and of extra merges that differ from what their authors committed.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use ctx_pages::merge::merge;

/// One file that both parents of a merge commit changed, each in its own way.
struct Case {
    commit: String,
    path: String,
    base: String,
    ours: String,
    theirs: String,
    /// `None` if the merge commit has no such file.
    committed: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    SameAsGit,
    UnlikeGit,
    ExtraAsCommitted,
    ExtraReordered,
    ExtraOther,
    Conflict,
}

const OUTCOMES: [(Outcome, &str); 6] = [
    (Outcome::SameAsGit, "git merges; ctx gives the same bytes"),
    (Outcome::UnlikeGit, "git merges; ctx differs or conflicts"),
    (Outcome::ExtraAsCommitted, "only ctx merges: as the authors committed"),
    (Outcome::ExtraReordered, "only ctx merges: same lines, other order or spacing"),
    (Outcome::ExtraOther, "only ctx merges: other difference"),
    (Outcome::Conflict, "both conflict"),
];

fn main() -> Result<()> {
    // Cargo passes `--bench` to every benchmark.
    let mut arguments = std::env::args_os().skip(1).filter(|argument| argument != "--bench");
    let (mut repositories, mut keep) = (Vec::new(), None);
    while let Some(argument) = arguments.next() {
        if argument == "--keep" {
            keep = Some(PathBuf::from(arguments.next().context("--keep needs a folder")?));
        } else {
            repositories.push(PathBuf::from(argument));
        }
    }
    if repositories.is_empty() {
        eprintln!("usage: cargo bench -p ctx-memory-pages --bench merge_replay -- [--keep DIR] REPO...");
    }
    let mut unlike_git = 0;
    for path in &repositories {
        unlike_git +=
            replay(&Repository(path), keep.as_deref()).with_context(|| path.display().to_string())?;
    }
    ensure!(unlike_git == 0, "{unlike_git} merges differ from git's; save them with --keep");
    Ok(())
}

/// Prints the repository's figures, and returns how many merges differ from git's.
fn replay(repository: &Repository, keep: Option<&Path>) -> Result<usize> {
    let scratch = tempfile::tempdir()?;
    let (cases, unreadable) = repository.cases()?;
    let mut counts = BTreeMap::new();
    for case in &cases {
        let merged = merge(&case.base, &case.ours, &case.theirs);
        let by_git = git_merge_file(case, scratch.path())?;
        let outcome =
            judge(merged.is_clean().then_some(&merged.text), by_git.as_deref(), case.committed.as_deref());
        *counts.entry(outcome).or_insert(0) += 1;
        match (outcome, keep) {
            (Outcome::UnlikeGit, Some(keep)) => save(case, &merged.text, &keep.join("unlike-git"))?,
            (Outcome::ExtraReordered, Some(keep)) => save(case, &merged.text, &keep.join("reordered"))?,
            (Outcome::ExtraOther, Some(keep)) => save(case, &merged.text, &keep.join("other"))?,
            _ => {}
        }
    }
    let head = repository.git(&["rev-parse", "--short", "HEAD"])?;
    println!("{} at {}", repository.0.display(), head.trim());
    println!("{:>7}  two-sided merges ({unreadable} more could not be read)", cases.len());
    for (outcome, label) in OUTCOMES {
        println!("{:>7}  {label}", counts.get(&outcome).unwrap_or(&0));
    }
    Ok(counts.remove(&Outcome::UnlikeGit).unwrap_or(0))
}

fn judge(by_ctx: Option<&str>, by_git: Option<&str>, committed: Option<&str>) -> Outcome {
    match (by_ctx, by_git) {
        (None, None) => Outcome::Conflict,
        (_, Some(_)) if by_ctx == by_git => Outcome::SameAsGit,
        (_, Some(_)) => Outcome::UnlikeGit,
        _ if by_ctx == committed => Outcome::ExtraAsCommitted,
        _ if by_ctx.map(sorted_lines) == committed.map(sorted_lines) => Outcome::ExtraReordered,
        _ => Outcome::ExtraOther,
    }
}

fn sorted_lines(text: &str) -> Vec<&str> {
    let mut lines: Vec<_> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    lines.sort_unstable();
    lines
}

/// Git's result, or `None` for a conflict.
fn git_merge_file(case: &Case, folder: &Path) -> Result<Option<String>> {
    write_inputs(case, folder)?;
    let arguments = ["merge-file", "--stdout", "ours.md", "base.md", "theirs.md"];
    let output = Command::new("git").args(arguments).current_dir(folder).output()?;
    match output.status.code() {
        Some(0) => Ok(Some(String::from_utf8(output.stdout)?)),
        Some(1..=127) => Ok(None),
        _ => bail!("git merge-file failed: {}", String::from_utf8_lossy(&output.stderr)),
    }
}

fn write_inputs(case: &Case, folder: &Path) -> Result<()> {
    for (name, text) in [("base.md", &case.base), ("ours.md", &case.ours), ("theirs.md", &case.theirs)] {
        fs::write(folder.join(name), text)?;
    }
    Ok(())
}

fn save(case: &Case, merged: &str, parent: &Path) -> Result<()> {
    let folder = parent.join(format!("{:.10}-{}", case.commit, case.path.replace('/', "-")));
    fs::create_dir_all(&folder)?;
    write_inputs(case, &folder)?;
    fs::write(folder.join("ctx.md"), merged)?;
    Ok(fs::write(folder.join("committed.md"), case.committed.as_deref().unwrap_or_default())?)
}

struct Repository<'a>(&'a Path);

impl Repository<'_> {
    fn git(&self, arguments: &[&str]) -> Result<String> {
        let output = Command::new("git").arg("-C").arg(self.0).args(arguments).output()?;
        ensure!(output.status.success(), "git {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?)
    }

    /// Each distinct case under `HEAD`, and the number whose versions are missing or are not text.
    fn cases(&self) -> Result<(Vec<Case>, usize)> {
        let (mut cases, mut unreadable, mut seen) = (Vec::new(), 0, HashSet::new());
        for line in self.git(&["rev-list", "--merges", "--parents", "HEAD"])?.lines() {
            let [commit, ours, theirs] = line.split(' ').collect::<Vec<_>>()[..] else { continue };
            // Unrelated histories have no base.
            let Ok(base) = self.git(&["merge-base", ours, theirs]) else { continue };
            let our_changes = self.modified_pages(base.trim(), ours)?;
            if our_changes.is_empty() {
                continue;
            }
            for (path, [base, theirs]) in self.modified_pages(base.trim(), theirs)? {
                let Some([_, ours]) = our_changes.get(&path).filter(|[_, ours]| *ours != theirs) else {
                    continue;
                };
                let blobs = [base, ours.clone(), theirs];
                if !seen.insert(blobs.clone()) {
                    continue;
                }
                let [Some(base), Some(ours), Some(theirs)] = blobs.map(|blob| self.text(&blob)) else {
                    unreadable += 1;
                    continue;
                };
                let committed = self.text(&format!("{commit}:{path}"));
                cases.push(Case { commit: commit.to_owned(), path, base, ours, theirs, committed });
            }
        }
        Ok((cases, unreadable))
    }

    /// The old and new blob of each Markdown file that differs between two commits.
    fn modified_pages(&self, from: &str, to: &str) -> Result<BTreeMap<String, [String; 2]>> {
        let listing =
            self.git(&["diff-tree", "-r", "-z", "--diff-filter=M", from, to, "--", "*.md", "*.markdown"])?;
        let fields: Vec<_> = listing.split_terminator('\0').collect();
        let page = |[change, path]: &[&str; 2]| match change.split(' ').collect::<Vec<_>>()[..] {
            [_, _, old, new, _] => Ok((path.to_string(), [old, new].map(str::to_owned))),
            _ => bail!("unexpected line from git diff-tree: {change}"),
        };
        fields.as_chunks().0.iter().map(page).collect()
    }

    fn text(&self, object: &str) -> Option<String> {
        self.git(&["cat-file", "blob", object]).ok().filter(|text| !text.contains('\0'))
    }
}
