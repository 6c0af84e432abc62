//! Reads and writes files of records.
//!
//! A killed process can leave half a line. Readers skip it, and the next write starts on a fresh line.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::Path;

use ctx_agents::jsonl::{self, LinesBackward};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Record;
use crate::files::{self, if_present, own_file};
use crate::{Error, IoContext, Result};

/// A longer line is damage, not a record.
const LONGEST_LINE: u64 = 1024 * 1024;
const FORMAT: u32 = 1;

/// Each line opens with its format, since two releases may add to one file. Contexo's have none, and are format 1 too.
#[derive(Serialize)]
struct Line<T> {
    version: u32,
    #[serde(flatten)]
    record: T,
}

pub fn read_all<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let bytes = files::read_own(path)?.unwrap_or_default();
    let lines = bytes.split(|&byte| byte == b'\n').filter(|line| !line.is_empty());
    // Whoever rewrites a file comes through here, and would drop what a later format added.
    match lines.clone().filter_map(version_of).max() {
        Some(found) if found > FORMAT => Err(Error::TooNew { path: path.to_owned(), found }),
        _ => Ok(lines.filter_map(jsonl::parse).collect()),
    }
}

fn version_of(line: &[u8]) -> Option<u32> {
    let number = line.strip_prefix(br#"{"version":"#)?.split(|&byte| byte == b',').next()?;
    str::from_utf8(number).ok()?.parse().ok()
}

/// The file's first two records: enough to see past the marker.
pub fn read_start(path: &Path) -> Result<Vec<Record>> {
    let Some(file) = open(path)? else { return Ok(Vec::new()) };
    let size = files::plain_size(&file).during("read", path)?;
    let records =
        BufReader::new(file.take(size)).split(b'\n').map(|line| line.map(|line| jsonl::parse(&line)));
    records.filter_map(Result::transpose).take(2).collect::<io::Result<_>>().during("read", path)
}

/// At most `most` turns from the end, the latest first.
pub fn read_end(path: &Path, most: usize) -> Result<Vec<Record>> {
    let mut turns = Vec::new();
    find_last(path, most, |turn| {
        turns.push(turn.clone());
        false
    })?;
    Ok(turns)
}

/// The last turn that is `wanted`, among the last `reach` turns.
pub fn find_last(
    path: &Path,
    reach: usize,
    mut wanted: impl FnMut(&Record) -> bool,
) -> Result<Option<Record>> {
    let Some(file) = open(path)? else { return Ok(None) };
    let search = || {
        let mut lines = LinesBackward::new(file)?;
        let mut seen = 0;
        while seen < reach
            && let Some(place) = lines.previous()?
        {
            if place.end - place.start > LONGEST_LINE {
                continue;
            }
            match jsonl::parse(&lines.read(place)?).filter(Record::is_turn) {
                Some(record) if wanted(&record) => return Ok(Some(record)),
                Some(_) => seen += 1,
                None => {}
            }
        }
        Ok(None)
    };
    search().during("read", path)
}

/// Adds lines with one write, and returns the file for a caller that needs them to be durable.
pub fn append(path: &Path, records: &[impl Serialize]) -> Result<File> {
    let append = || {
        let mut file = own_file().read(true).append(true).create(true).open(path)?;
        let mut last_byte = [b'\n'];
        // An empty file has no last byte to seek to.
        if file.seek(SeekFrom::End(-1)).is_ok() {
            file.read_exact(&mut last_byte)?;
        }
        let fresh_line = if last_byte == [b'\n'] { Vec::new() } else { vec![b'\n'] };
        file.write_all(&encode(fresh_line, records)?)?;
        Ok(file)
    };
    append().during("write", path)
}

/// Replaces the file atomically, or removes it when there is nothing to keep.
pub fn replace(path: &Path, records: &[impl Serialize]) -> Result<()> {
    if records.is_empty() {
        return files::remove(path);
    }
    files::write_own(path, &encode(Vec::new(), records).during("write", path)?)
}

fn open(path: &Path) -> Result<Option<File>> {
    if_present(own_file().read(true).open(path)).during("read", path)
}

fn encode(mut bytes: Vec<u8>, records: &[impl Serialize]) -> io::Result<Vec<u8>> {
    for record in records {
        serde_json::to_writer(&mut bytes, &Line { version: FORMAT, record })?;
        bytes.push(b'\n');
    }
    Ok(bytes)
}
