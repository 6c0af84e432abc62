//! Walks a file's lines from the last to the first, through one small window.

use std::borrow::Cow;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;

/// Most walks end within a few lines, so the window starts small and widens as a walk goes on.
const NARROWEST_WINDOW: u64 = 16 * 1024;
const WIDEST_WINDOW: u64 = 64 * 1024;

/// Finds where lines are without holding them, so a line of any length costs no memory until it is read.
#[derive(Debug)]
pub struct LinesBackward<R> {
    source: R,
    length: u64,
    /// Everything from here on has been handed out.
    unvisited: u64,
    window: Vec<u8>,
    window_start: u64,
}

impl<R: Read + Seek> LinesBackward<R> {
    pub fn new(mut source: R) -> io::Result<Self> {
        let length = source.seek(SeekFrom::End(0))?;
        Ok(LinesBackward { source, length, unvisited: length, window: Vec::new(), window_start: length })
    }

    /// How many bytes lie behind the walk.
    pub fn visited(&self) -> u64 {
        self.length - self.unvisited
    }

    /// The place of the previous line that is not empty, without its line feed.
    pub fn previous(&mut self) -> io::Result<Option<Range<u64>>> {
        while self.unvisited > 0 {
            let end = self.unvisited;
            let line_feed = self.line_feed_before(end)?;
            self.unvisited = line_feed.unwrap_or(0);
            let start = line_feed.map_or(0, |position| position + 1);
            if start < end {
                return Ok(Some(start..end));
            }
        }
        Ok(None)
    }

    /// The bytes at `place`. The caller bounds its size.
    pub fn read(&mut self, place: Range<u64>) -> io::Result<Cow<'_, [u8]>> {
        let size = (place.end - place.start) as usize;
        let offset = place.start.checked_sub(self.window_start).map(|offset| offset as usize);
        if let Some(offset) = offset.filter(|offset| offset + size <= self.window.len()) {
            return Ok(Cow::Borrowed(&self.window[offset..offset + size]));
        }
        let mut bytes = vec![0; size];
        self.stream(place)?.read_exact(&mut bytes)?;
        Ok(Cow::Owned(bytes))
    }

    /// The bytes at `place`, for a line that is too long to hold.
    pub fn stream(&mut self, place: Range<u64>) -> io::Result<impl Read> {
        self.source.seek(SeekFrom::Start(place.start))?;
        Ok(self.source.by_ref().take(place.end - place.start))
    }

    fn line_feed_before(&mut self, mut end: u64) -> io::Result<Option<u64>> {
        loop {
            let unsearched = &self.window[..(end - self.window_start) as usize];
            if let Some(offset) = memchr::memrchr(b'\n', unsearched) {
                return Ok(Some(self.window_start + offset as u64));
            }
            end = self.window_start;
            if end == 0 {
                return Ok(None);
            }
            let size = ((self.length - end) / 4).clamp(NARROWEST_WINDOW, WIDEST_WINDOW).min(end);
            self.window.resize(size as usize, 0);
            self.window_start = end - size;
            self.source.seek(SeekFrom::Start(self.window_start))?;
            self.source.read_exact(&mut self.window)?;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_the_same_lines_as_reading_forwards() {
        let edge = NARROWEST_WINDOW as usize;
        let mut texts = ["", "\n", "a", "a\n", "\n\na\n\nb"].map(String::from).to_vec();
        for size in [edge - 3, edge - 2, edge - 1, edge, edge + 1, 40 * edge] {
            texts.push(format!("first\n{}\n", "x".repeat(size)));
            texts.push(format!("{}\n{}\nlast", "y".repeat(size), "x".repeat(size)));
        }
        for text in texts {
            let mut lines = LinesBackward::new(io::Cursor::new(&text)).unwrap();
            for expected in text.lines().rev().filter(|line| !line.is_empty()) {
                let place = lines.previous().unwrap().unwrap();
                assert!(lines.read(place).unwrap() == expected.as_bytes(), "text of {} bytes", text.len());
            }
            assert_eq!(lines.previous().unwrap(), None);
        }
    }
}
