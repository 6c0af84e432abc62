//! OpenCode's tables `session`, `message` and `part`.

use std::path::Path;

use super::messages::Conversation;
use crate::jsonl;
use crate::sessions::lookup::Membership;
use crate::sessions::rows::{bytes, optional_text, text};
use crate::sessions::sqlite::open_read_only;
use crate::sessions::text::Time;
use crate::sessions::{Recorder, Result, Search, Session, Source, Stamp};

/// A session's own row does not change while a reply is written, so its newest message and part count too.
const STAMP: &str = "SELECT concat_ws(' ', time_updated, length(revert),
        (SELECT id || time_updated FROM message WHERE session_id = ?1 ORDER BY time_created DESC, id DESC LIMIT 1),
        (SELECT max(rowid) FROM part WHERE session_id = ?1))
    FROM session WHERE id = ?1";

pub fn find(search: &Search, path: &Path, found: &mut Vec<Source>) -> Result<()> {
    let database = open_read_only(path)?;
    // A session with a parent is a subagent's.
    let mut sessions = database.prepare("SELECT id, directory FROM session WHERE parent_id IS NULL")?;
    let mut stamps = database.prepare(STAMP)?;
    let (mut rows, mut project) = (sessions.query([])?, Membership::of(&search.project));
    while let Some(row) = rows.next()? {
        if project.contains(&*text(row, "directory")) {
            let id = text(row, "id");
            let stamp: String = stamps.query_row([&id], |row| row.get(0))?;
            found.push(Source::new(path, Stamp::of(stamp)).of_session(id));
        }
    }
    Ok(())
}

pub fn parse(source: &Source, out: &mut Recorder) -> Result<()> {
    let database = open_read_only(&source.path)?;
    let select = "SELECT id, directory, title, time_created, revert FROM session WHERE id = ?1";
    let (session, undone) = database.query_row(select, [&source.session], |row| {
        let session = Session {
            title: optional_text(row, "title"),
            started: Time::of_milliseconds(row.get("time_created").ok()).0,
            ..Session::new(text(row, "id"), &*text(row, "directory"))
        };
        Ok((session, jsonl::parse(bytes(row, "revert"))))
    })?;
    if !out.start(session) {
        return Ok(());
    }
    let mut conversation = Conversation::new(undone);
    let mut messages =
        database.prepare("SELECT id, data FROM message WHERE session_id = ?1 ORDER BY time_created, id")?;
    let mut parts = database.prepare("SELECT id, data FROM part WHERE message_id = ?1 ORDER BY id")?;
    let mut messages = messages.query([&source.session])?;
    while let Some(message) = messages.next()? {
        let id = text(message, "id");
        conversation.start_message(&id, bytes(message, "data"), out);
        let mut parts = parts.query([&id])?;
        while let Some(part) = parts.next()? {
            conversation.add_part(&text(part, "id"), bytes(part, "data"), out);
        }
        conversation.end_message(out);
    }
    Ok(())
}
