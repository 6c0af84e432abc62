//! Sends each path's current state, oldest change first.
//!
//! A page that changes between two replies moves to the end of that order, so a client that follows
//! `next` to the end misses nothing, although each reply has a snapshot of its own.

use std::ops::ControlFlow;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use ctx_pages::{ContentHash, Sha};
use ctx_sync::wire::{MAX_PULL_BYTES, PullFile, PullQuery, PullReply, Tombstone};

use super::Repo;
use super::commits::{Seq, read_sha, read_stamp};
use crate::Result;
use crate::db::params;
use crate::error::Refusal;

/// The first entry to send, or a place before it.
#[derive(Default)]
struct Position {
    seq: Seq,
    path: String,
}

/// The first entry that a reply left out. It names its commit by id, so that a restored server disowns it.
struct Cursor {
    /// The replies so far followed a reset, so the same unknown commit need not start them over.
    is_after_reset: bool,
    sha: Sha,
    path: String,
}

impl Cursor {
    fn encode(&self) -> String {
        let bytes = [&[u8::from(self.is_after_reset)], &self.sha.0[..], self.path.as_bytes()].concat();
        BASE64_URL_SAFE_NO_PAD.encode(bytes)
    }

    fn decode(encoded: &str) -> Option<Cursor> {
        let bytes = BASE64_URL_SAFE_NO_PAD.decode(encoded).ok()?;
        let (flag, rest) = bytes.split_first()?;
        let (sha, path) = rest.split_first_chunk()?;
        Some(Cursor {
            is_after_reset: *flag == 1,
            sha: Sha(*sha),
            path: str::from_utf8(path).ok()?.to_owned(),
        })
    }
}

impl Repo<'_> {
    pub fn pull(&self, query: &PullQuery) -> Result<PullReply> {
        if query.limit == Some(0) {
            return Err(Refusal::malformed("limit is 0; ask for at least 1 entry, or leave it out").into());
        }
        let head = self.latest_commit()?;
        let (start, reset) = self.start_of(query, head)?;
        let purges = self.purges_unless(query.known_purge.as_deref())?;
        let mut reply =
            PullReply { new_head: head.map(|(_, sha)| sha), reset, purges, ..PullReply::default() };
        if head.is_none_or(|(seq, _)| seq < start.seq) {
            return Ok(reply);
        }
        let mut bytes = 0;
        let left_out = self.sql.scan(
            "SELECT pages.seq, pages.path, sha, author, email, time, hash, moved_to, text
             FROM pages
             CROSS JOIN versions ON (versions.repo = ?1 AND versions.path = pages.path AND versions.seq = pages.seq)
             CROSS JOIN commits ON (commits.repo = ?1 AND commits.seq = pages.seq)
             WHERE pages.repo = ?1 AND (pages.seq, pages.path) >= (?2, ?3)
             ORDER BY pages.seq, pages.path",
            params![self.key, start.seq, start.path],
            |row| {
                let (path, sha): (String, Sha) = (row.get("path")?, read_sha(row)?);
                let sent = reply.files.len() + reply.deleted.len();
                if query.limit.is_some_and(|limit| sent >= limit || bytes >= MAX_PULL_BYTES) {
                    return Ok(ControlFlow::Break((Position { seq: row.get("seq")?, path }, sha)));
                }
                let text: Option<String> = row.get("text")?;
                bytes += path.len() + text.as_ref().map_or(0, String::len);
                if let Some(content) = text {
                    reply.files.push(PullFile { path, content, sha, pushed_by: Some(read_stamp(row)?) });
                } else {
                    let hash = Some(ContentHash(row.get("hash")?));
                    reply.deleted.push(Tombstone { path, sha, hash, moved_to: row.get("moved_to")? });
                }
                Ok(ControlFlow::Continue(()))
            },
        )?;
        if let Some((position, sha)) = left_out {
            reply.remaining = Some(self.count_from(&position)?);
            reply.next = Some(Cursor { is_after_reset: reset, sha, path: position.path }.encode());
        }
        Ok(reply)
    }

    /// Where the reply starts, and whether the client knows a commit that this repo lacks.
    fn start_of(&self, query: &PullQuery, head: Option<(Seq, Sha)>) -> Result<(Position, bool)> {
        // Most pulls name only the head, and so need no look-up.
        let place = |sha: Option<Sha>| match (sha, head) {
            (None, _) => Ok(Some(0)),
            (Some(sha), Some((seq, latest))) if sha == latest => Ok(Some(seq)),
            (Some(sha), _) => self.seq_of(sha),
        };
        let (since, has_known_head) = (place(query.since)?, place(query.known_head)?.is_some());
        let since = since.filter(|_| has_known_head);
        let start_over = (Position::default(), true);
        let Some(after) = query.after.as_deref().filter(|after| !after.is_empty()) else {
            return Ok(
                since.map_or(start_over, |seq| (Position { seq: seq + 1, path: String::new() }, false))
            );
        };
        let cursor = Cursor::decode(after).ok_or_else(|| {
            Refusal::malformed("`after` is not the `next` of an earlier reply; leave it out to start again")
        })?;
        let seq = self.seq_of(cursor.sha)?.filter(|_| since.is_some() || cursor.is_after_reset);
        Ok(seq.map_or(start_over, |seq| (Position { seq, path: cursor.path }, since.is_none())))
    }

    fn count_from(&self, position: &Position) -> Result<usize> {
        self.sql.one(
            "SELECT count(*) FROM pages WHERE repo = ?1 AND (seq, path) >= (?2, ?3)",
            params![self.key, position.seq, position.path],
            |row| row.get(0).map(|count: u32| count as usize),
        )
    }
}
