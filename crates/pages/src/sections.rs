//! Cuts a body at its headings. A `##` line inside a code fence, a list or a quote is not one.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag};

use crate::text::one_line;

/// The sections of a page that records a session's reasoning, each with what goes in it.
pub const REASONING_OUTLINE: &str = "\
## Decision
What was settled, in a sentence or two.
## Why this approach
The constraints and the evidence that settled it.
## Rejected alternatives
Each option that lost, and what ruled it out.
## Path of inquiry
The questions that led here, in order.
## Dead-ends
What was tried and failed, so that nobody tries it again.
## Open questions
What is still unknown or unfinished.
## Sources
The files, documents and links that were relied on.";

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Section<'a> {
    /// Such as `## Trials`, however the heading was typed. Empty for the text before the first section.
    pub heading: String,
    /// The text under the heading.
    pub content: &'a str,
    /// Where the heading and its text are in the body.
    pub range: Range<usize>,
}

/// The preamble, which may be empty, and then each section. A first `#` heading is the page's
/// title and stays in the preamble; `###` and below stay in their section.
pub fn split(body: &str) -> Vec<Section<'_>> {
    let mut sections = vec![Section { heading: String::new(), content: body, range: 0..body.len() }];
    let mut content_start = 0;
    for (index, (level, range)) in top_level_headings(body).enumerate() {
        let marks = match level {
            HeadingLevel::H1 if index > 0 => "#",
            HeadingLevel::H2 => "##",
            _ => continue,
        };
        if let Some(previous) = sections.last_mut() {
            previous.content = &body[content_start..range.start];
            previous.range.end = range.start;
        }
        let line = body[range.clone()].lines().next().unwrap_or_default().trim();
        let title = line.trim_start_matches('#');
        let unclosed = title.trim_end_matches('#');
        let title = if unclosed.ends_with(' ') { unclosed } else { title };
        content_start = range.end;
        sections.push(Section {
            heading: format!("{marks} {}", one_line(title)),
            content: &body[content_start..],
            range: range.start..body.len(),
        });
    }
    sections
}

/// The words of the first-level heading that a body opens with, and where the rest starts.
pub fn title(body: &str) -> Option<(String, usize)> {
    // This spares the many bodies that have one, or none, from being parsed to their end.
    let opening = body.len() - body.trim_start().len();
    let mut lines = body[opening..].split('\n');
    let first = lines.next().unwrap_or_default();
    let underline = lines.next().filter(|line| !first.starts_with('#') && line.starts_with('='));
    let end = opening + first.len() + underline.map_or(0, |line| line.len() + 1);
    let mut events = Parser::new(&body[..end]);
    let Some(Event::Start(Tag::Heading { level: HeadingLevel::H1, .. })) = events.next() else { return None };
    let words = events.filter_map(|event| match event {
        Event::Text(text) | Event::Code(text) | Event::InlineHtml(text) => Some(text.to_string()),
        _ => None,
    });
    Some((one_line(&words.collect::<String>()), end)).filter(|(title, _)| !title.is_empty())
}

fn top_level_headings(body: &str) -> impl Iterator<Item = (HeadingLevel, Range<usize>)> {
    let mut depth = 0;
    Parser::new(body).into_offset_iter().filter_map(move |(event, range)| {
        match &event {
            Event::Start(_) => depth += 1,
            Event::End(_) => depth -= 1,
            _ => {}
        }
        match event {
            Event::Start(Tag::Heading { level, .. }) if depth == 1 => Some((level, range)),
            _ => None,
        }
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_title_is_the_heading_that_opens_the_body() {
        let bodies = ["\n# The `net` *layer* #\r\ntext", "## Section", "text\n# Late", "#tag", "#\n"];
        let titles = bodies.map(|body| super::title(body).map(|(title, end)| (title, &body[end..])));
        assert_eq!(titles, [Some(("The net layer".to_owned(), "\ntext")), None, None, None, None]);
    }

    #[test]
    fn finds_only_real_sections() {
        let body =
            "# Title\nintro\n## A ##\n```\n## fenced\n```\n### deeper\n> ## quoted\n\nC#\n--\nlast\r\n";
        let found: Vec<_> =
            super::split(body).into_iter().map(|section| (section.heading, section.content)).collect();
        let expected = [
            ("", "# Title\nintro\n"),
            ("## A", "```\n## fenced\n```\n### deeper\n> ## quoted\n\n"),
            ("## C#", "last\r\n"),
        ];
        assert_eq!(found, expected.map(|(heading, content)| (heading.to_owned(), content)));
    }
}
