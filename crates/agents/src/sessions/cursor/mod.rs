//! Cursor, whose sessions are in up to two of three places: a transcript, the desktop's database, the CLI's.
//!
//! A transcript has the turns as the model saw them, and nothing about its folder or about results. Where
//! a database has the same session, it supplies those.

mod cli;
mod desktop;
mod text_transcript;
mod transcript;

use std::collections::BTreeMap;

use jiff::fmt::strtime;
use jiff::tz::Offset;
use jiff::{SignedDuration, Timestamp};

use super::lookup::name_of;
use super::text::{before, starts_with_any};
use super::{Parser, Recorder, Result, Search, Source};
use crate::transcript::Opener;
use crate::transcript::cursor::query_in;

pub const PARSER: Parser = Parser { find, parse };

const SUMMARIES: &[&str] = &["[Previous conversation summary]", "Your conversation was summarized"];

/// Each session in a database by its id: its source, or `None` if it is a subagent's or another project's.
type Stored = BTreeMap<String, Option<Source>>;

fn find(search: &Search, found: &mut Vec<Source>) -> Result<()> {
    let mut stored = Stored::new();
    let result = desktop::find(search, &mut stored);
    cli::find(search, &mut stored);
    transcript::find(search, &mut stored, found);
    found.extend(stored.into_values().flatten());
    result
}

fn parse(source: &Source, out: &mut Recorder) -> Result<()> {
    match name_of(&source.path) {
        desktop::DATABASE => desktop::parse(source, out),
        cli::DATABASE => cli::parse(source, out),
        _ => transcript::parse(source, out),
    }
}

/// The person's words in a message as it was sent to the model, if it has any.
fn typed(message: &str) -> Option<Opener> {
    let message = message.trim_start();
    let context = before(message, "<user_query>");
    let is_only_context = context.len() == message.len() && message.starts_with('<');
    let is_notice = context.contains("<system_notification>");
    (!is_only_context && !is_notice && !starts_with_any(message, SUMMARIES))
        .then(|| Opener::of(query_in(message)))?
}

/// Opens a turn whose time is known only to the minute. It spans that minute, so that no pause misses it.
fn open_within_minute(opener: Opener, message: &str, out: &mut Recorder) {
    let minute = sent_at(message);
    out.at(minute);
    out.open(opener, None);
    out.at(minute.and_then(|start| start.checked_add(SignedDuration::from_mins(1)).ok()));
}

/// From `<timestamp>Monday, Jan 4, 2027, 9:00 AM (UTC+5:30)</timestamp>`.
fn sent_at(message: &str) -> Option<Timestamp> {
    let (time, zone) = before(message, "<user_query>").split_once("<timestamp>")?.1.split_once(" (UTC")?;
    let zone = before(zone, ")");
    let (hours, minutes) = zone.split_once(':').unwrap_or((zone, "0"));
    let hours = if hours.is_empty() { 0 } else { hours.parse::<i8>().ok()? };
    let minutes = minutes.parse::<i8>().ok()?.checked_mul(if zone.starts_with('-') { -1 } else { 1 })?;
    let offset = Offset::from_seconds(i32::from(hours) * 3600 + i32::from(minutes) * 60).ok()?;
    offset.to_timestamp(strtime::parse("%A, %b %d, %Y, %I:%M %p", time).ok()?.to_datetime().ok()?).ok()
}
