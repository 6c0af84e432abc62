//! Notices that a session has committed substantial work and written no page.

use std::path::Path;

use ctx_store::{Checkout, FileStamp};
use jiff::Timestamp;

use super::words;
use crate::git::Git;
use crate::{Project, Result};

/// Work is substantial from this many changed lines on.
const LINES: usize = 80;
/// Nobody decided what is in these.
const LOCK_FILES: [&str; 5] = [".lock", "-lock.json", "-lock.yaml", ".lockb", "go.sum"];

#[derive(Debug, Default, PartialEq)]
struct Committed {
    commits: usize,
    lines: usize,
}

/// Whether a shell command looks as if it makes a commit. Git's own log then says whether it did.
pub fn may_commit(command: &str) -> bool {
    command.split_once("git").is_some_and(|(_, rest)| rest.split_whitespace().any(|word| word == "commit"))
}

impl Project {
    /// The reminder for a session that began at `start`, if it is due.
    pub(super) fn reminder(&self, folder: &Path, start: Timestamp) -> Result<Option<String>> {
        let Some(checkout) = Checkout::around(folder) else { return Ok(None) };
        // Each commit writes this file, so most calls end here.
        let last_commit = FileStamp::at(&checkout.own_git_dir().join("COMMIT_EDITMSG"));
        if last_commit
            .is_none_or(|stamp| Timestamp::try_from(stamp.modified + FileStamp::TICK).ok() < Some(start))
        {
            return Ok(None);
        }
        // The reflog tells commits that were made here from those that a pull or a rebase brought.
        let log = [
            "log",
            "--walk-reflogs",
            "--grep-reflog=^commit",
            "--date=unix",
            "--format=%gd %gs",
            "--numstat",
        ];
        let flags = ["--no-ext-diff", "--no-textconv", "--max-count=20", "HEAD", "--"];
        let Committed { commits, lines } =
            committed(&Git::open(&checkout.top)?.text(log.iter().chain(&flags))?, start);
        let is_due = lines >= LINES && !self.has_written_since(start)?;
        Ok(is_due.then(|| words::reminder(commits, lines)))
    }
}

fn committed(reflog: &str, start: Timestamp) -> Committed {
    let (mut total, mut is_amended, mut is_counted) = (Committed::default(), false, false);
    for line in reflog.lines() {
        if let Some((time, action)) = line.strip_prefix("HEAD@{").and_then(|entry| entry.split_once("} ")) {
            if !time.parse().is_ok_and(|time: i64| time >= start.as_second()) {
                break;
            }
            // The commit before an amendment is part of it.
            is_counted = !std::mem::replace(&mut is_amended, action.starts_with("commit (amend)"));
            total.commits += usize::from(is_counted);
        } else if is_counted && !LOCK_FILES.iter().any(|ending| line.ends_with(ending)) {
            total.lines +=
                line.split('\t').take(2).filter_map(|count| count.parse::<usize>().ok()).sum::<usize>();
        }
    }
    total
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_each_line_of_this_sessions_work_once() {
        let reflog = "HEAD@{30} commit (amend): B\n\n5\t1\tb.rs\nHEAD@{20} commit: B\n\n5\t0\tb.rs\n\
                      HEAD@{10} commit: A\n\n2\t2\ta.rs\n-\t-\ta.png\n900\t0\tCargo.lock\nHEAD@{9} commit: Old\n\n70\t0\to.rs\n";
        assert_eq!(
            committed(reflog, Timestamp::from_second(10).unwrap()),
            Committed { commits: 2, lines: 10 }
        );
    }
}
