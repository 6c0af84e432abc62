//! Walks a stream's lines from the first to the last, in bounded memory.

use std::io::{self, BufRead, BufReader, Read};

use super::{LONGEST_STRING, abridge};

#[derive(Debug)]
pub struct LinesForward<R> {
    source: BufReader<R>,
    offset: u64,
    line: Vec<u8>,
}

#[derive(Debug, Clone, Copy)]
pub struct Line<'a> {
    /// Where the line starts.
    pub offset: u64,
    /// A huge line is [abridged](abridge), and is empty if that did not help.
    pub bytes: &'a [u8],
}

impl<R: Read> LinesForward<R> {
    /// `offset` is how far into its file `source` already is.
    pub fn new(source: R, offset: u64) -> Self {
        LinesForward { source: BufReader::with_capacity(64 * 1024, source), offset, line: Vec::new() }
    }

    /// The next line that is not blank.
    pub fn next_line(&mut self) -> io::Result<Option<Line<'_>>> {
        loop {
            let offset = self.offset;
            let mut rest = RestOfLine { source: &mut self.source, offset: &mut self.offset, ended: false };
            self.line.clear();
            while self.line.len() < LONGEST_STRING
                && rest.consume(usize::MAX, |part| self.line.extend_from_slice(part))? > 0
            {}
            if !rest.ended {
                self.line = abridge(self.line.as_slice().chain(&mut rest))?.unwrap_or_default();
                while rest.consume(usize::MAX, |_| ())? > 0 {}
            } else if self.line.is_empty() {
                return Ok(None);
            } else if self.line.trim_ascii().is_empty() {
                continue;
            }
            return Ok(Some(Line { offset, bytes: &self.line }));
        }
    }
}

/// Reads up to and including the next line feed.
struct RestOfLine<'a, R> {
    source: &'a mut BufReader<R>,
    offset: &'a mut u64,
    ended: bool,
}

impl<R: Read> RestOfLine<'_, R> {
    fn consume(&mut self, most: usize, take: impl FnOnce(&[u8])) -> io::Result<usize> {
        if self.ended || most == 0 {
            return Ok(0);
        }
        let available = self.source.fill_buf()?;
        let available = &available[..available.len().min(most)];
        let line_feed = memchr::memchr(b'\n', available);
        let length = line_feed.map_or(available.len(), |position| position + 1);
        self.ended = line_feed.is_some() || length == 0;
        take(&available[..length]);
        self.source.consume(length);
        *self.offset += length as u64;
        Ok(length)
    }
}

impl<R: Read> Read for RestOfLine<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.consume(buffer.len(), |part| buffer[..part.len()].copy_from_slice(part))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_huge_line_costs_only_itself() {
        let huge = format!("[\"{}\",1]", "x".repeat(4 * LONGEST_STRING));
        let text = format!("a\r\n\n{huge}\n{}\nlast", "[".repeat(20 * LONGEST_STRING));
        let mut lines = LinesForward::new(text.as_bytes(), 0);
        let mut found = Vec::new();
        while let Some(line) = lines.next_line().unwrap() {
            found.push((line.offset as usize, line.bytes.len()));
        }
        assert_eq!(found, [(0, 3), (4, LONGEST_STRING + 7), (5 + huge.len(), 0), (text.len() - 4, 4)]);
    }
}
