//! A repository's commits as sessions, and the entries of its changelog as queries.
//!
//! An entry counts if one commit added it together with other changes, and that commit is its answer. Numbers, links
//! and handles are taken out of the entry, and the changelog out of the commit, so that only words connect the two.

use std::path::Path;
use std::process::Command;

use jiff::Timestamp;

use crate::{Query, Session, Set};

const LONGEST_ENTRY_LINES: usize = 6;
const SHORTEST_ENTRY_WORDS: usize = 5;

pub fn read(repository: &Path) -> Set {
    let git = |arguments: &[&str]| {
        let output = Command::new("git").arg("-C").arg(repository).args(arguments).output().unwrap();
        assert!(output.status.success(), "{} is no git repository", repository.display());
        String::from_utf8_lossy(&output.stdout).into_owned()
    };
    let top = git(&["ls-tree", "--name-only", "HEAD"]);
    let changelog =
        top.lines().find(|name| name.to_uppercase().starts_with("CHANGE")).expect("it has a changelog");

    let log =
        git(&["log", "--no-merges", "--no-renames", "--name-only", "--format=%x01%H%x02%at%x02%s%x02%b%x02"]);
    let session = |commit: &str| {
        let [id, time, subject, body, files] = commit.split('\x02').collect::<Vec<_>>().try_into().ok()?;
        Some(Session {
            id: id.to_owned(),
            began: Timestamp::from_second(time.parse().ok()?).ok()?,
            lines: vec![subject.to_owned(), body.to_owned()],
            files: files
                .lines()
                .filter(|file| !file.is_empty() && *file != changelog)
                .map(Into::into)
                .collect(),
        })
    };
    let sessions: Vec<_> = log.split('\x01').filter_map(session).collect();

    let query = |patch: &str| {
        let id = patch.lines().next()?;
        let changed = |sign| {
            patch
                .lines()
                .filter_map(move |line| line.strip_prefix(sign).filter(|rest| !rest.starts_with(sign)))
        };
        let is_link = |word: &&str| {
            word.contains("://") || word.contains('@') || word.matches(char::is_numeric).count() > 1
        };
        let words: Vec<_> =
            changed('+').flat_map(str::split_whitespace).filter(|word| !is_link(word)).collect();
        let is_entry = changed('-').count() == 0
            && changed('+').count() <= LONGEST_ENTRY_LINES
            && words.len() >= SHORTEST_ENTRY_WORDS;
        let has_other_changes = sessions.iter().any(|session| session.id == id && !session.files.is_empty());
        (is_entry && has_other_changes).then(|| Query { text: words.join(" "), answers: vec![id.to_owned()] })
    };
    let patches = git(&["log", "--no-merges", "--patch", "--unified=0", "--format=%x01%H", "--", changelog]);
    let queries = patches.split('\x01').filter_map(query).collect();
    let name = repository
        .iter()
        .rev()
        .map(|part| part.to_string_lossy())
        .find(|part| !["repo", ".git"].contains(&&**part));
    Set { name: name.unwrap().into_owned(), sessions, queries }
}
