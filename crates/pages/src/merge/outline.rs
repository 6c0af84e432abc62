//! What each line is in the Markdown around it. A `#` or `-` in a code block is only code.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Blank,
    /// With its level.
    Heading(u8),
    /// The `===` or `---` under a heading.
    Underline,
    /// The first line of a list item.
    Item,
    /// A table's column names, or the rule under them.
    TableHead,
    Row,
    /// Any line of a code block, even a blank one.
    Code,
    Text,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Line<'a> {
    /// With its newline.
    pub text: &'a str,
    pub kind: Kind,
    /// How many list items and rows hold the line. A blank line is as deep as its shallower neighbour.
    pub depth: u16,
    /// Whether the nearest text above is in a list or table.
    pub follows_list: bool,
}

impl Line<'_> {
    pub fn is_blank(&self) -> bool {
        self.kind == Kind::Blank
    }

    pub fn is_heading(&self) -> bool {
        matches!(self.kind, Kind::Heading(_))
    }

    /// Whether it opens a list item or is a table row.
    pub fn is_entry(&self) -> bool {
        matches!(self.kind, Kind::Item | Kind::Row)
    }
}

impl PartialEq for Line<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

pub(super) fn has_words(line: &str) -> bool {
    line.contains(char::is_alphanumeric)
}

pub(super) fn texts<'a>(lines: &[Line<'a>]) -> Vec<&'a str> {
    lines.iter().map(|line| line.text).collect()
}

pub(super) fn read(text: &str) -> Vec<Line<'_>> {
    let (mut lines, mut ends) = (Vec::new(), Vec::new());
    for text in text.split_inclusive('\n') {
        let kind = if text.trim_ascii().is_empty() { Kind::Blank } else { Kind::Text };
        lines.push(Line { text, kind, depth: 0, follows_list: false });
        ends.push(ends.last().unwrap_or(&0) + text.len());
    }
    // The parser's ranges may begin or end in the white space of a neighbouring line.
    let lines_of = |bytes: Range<usize>| {
        let start = bytes.end - text[bytes.clone()].trim_ascii_start().len();
        let last = start + text[start..bytes.end].trim_ascii_end().len().saturating_sub(1);
        let line_at = |byte| ends.partition_point(|&end| end <= byte).min(ends.len() - 1);
        line_at(start)..line_at(last) + 1
    };

    let mut depth_steps = vec![0_i32; lines.len() + 1];
    let (mut open_items, mut open_quotes) = (0, 0);
    for (event, bytes) in Parser::new_ext(text, Options::ENABLE_TABLES).into_offset_iter() {
        match event {
            Event::Start(Tag::BlockQuote(_)) => open_quotes += 1,
            Event::End(TagEnd::BlockQuote(_)) => open_quotes -= 1,
            // A quotation is prose, whatever it holds.
            _ if open_quotes > 0 => {}
            Event::Start(tag @ (Tag::Item | Tag::TableRow)) => {
                let span = lines_of(bytes);
                lines[span.start].kind = if tag == Tag::Item { Kind::Item } else { Kind::Row };
                depth_steps[span.start] += 1;
                depth_steps[span.end] -= 1;
                open_items += 1;
            }
            Event::End(TagEnd::Item | TagEnd::TableRow) => open_items -= 1,
            Event::Start(Tag::Heading { level, .. }) if open_items == 0 => {
                let span = lines_of(bytes);
                lines[span.end - 1].kind = Kind::Underline;
                lines[span.start].kind = Kind::Heading(level as u8);
            }
            Event::Start(Tag::Table(_)) => mark(lines[lines_of(bytes)].iter_mut().take(2), Kind::TableHead),
            Event::Start(Tag::CodeBlock(_)) => mark(lines[lines_of(bytes)].iter_mut(), Kind::Code),
            _ => {}
        }
    }
    set_depths(&mut lines, &depth_steps);
    lines
}

/// An item that opens with a code block or a table is still an item.
fn mark<'l, 'a: 'l>(lines: impl Iterator<Item = &'l mut Line<'a>>, kind: Kind) {
    lines.filter(|line| line.kind != Kind::Item).for_each(|line| line.kind = kind);
}

fn set_depths(lines: &mut [Line], steps: &[i32]) {
    let (mut depth, mut above) = (0, 0);
    for (line, step) in lines.iter_mut().zip(steps) {
        depth += step;
        line.follows_list = above > 0;
        if !line.is_blank() {
            above = u16::try_from(depth).unwrap_or(u16::MAX);
        }
        line.depth = above;
    }
    let mut below = 0;
    for line in lines.iter_mut().rev() {
        if line.is_blank() {
            line.depth = line.depth.min(below);
        } else {
            below = line.depth;
        }
    }
}
