//! Parses YAML and finds things in it by offset.

use std::ops::Range;

use saphyr_parser::{Event, Parser, ScalarStyle};

use crate::wiring::Flaw;
use crate::wiring::document::Step;

/// No settings nest this deep, and the tree is built by recursion.
const MOST_LEVELS: usize = 100;

pub struct Node {
    /// For a value that was left out, the empty range after its colon or dash.
    pub span: Range<usize>,
    pub shape: Shape,
    /// Written between brackets, not by indentation.
    pub is_flow: bool,
    pub members: Vec<Member>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Mapping,
    Sequence,
    Null,
    /// Any other scalar, or an alias.
    Leaf,
}

pub struct Member {
    key: Option<String>,
    /// From the key or dash to the end of the value.
    pub span: Range<usize>,
    /// Just after the colon or dash.
    pub label_end: usize,
    pub value: Node,
}

impl Node {
    /// Of two equal keys, agents use the later.
    pub fn position(&self, step: &Step) -> Option<usize> {
        match step {
            Step::Key(key) => self.members.iter().rposition(|member| member.key.as_ref() == Some(key)),
            Step::Index(index) => (*index < self.members.len()).then_some(*index),
        }
    }
}

/// `None` when the text holds no value.
pub fn parse(text: &str) -> Result<Option<Node>, Flaw> {
    // The parser counts characters.
    let offsets: Vec<_> = text.char_indices().map(|(at, _)| at).collect();
    let offset = |index: usize| offsets.get(index).copied().unwrap_or(text.len());
    let mut events = Vec::new();
    for event in Parser::new_from_str(text) {
        let (event, span) =
            event.map_err(|error| Flaw::at(text, offset(error.marker().index()), error.info()))?;
        if !matches!(event, Event::StreamStart | Event::DocumentStart(_)) {
            events.push((event, offset(span.start.index())..offset(span.end.index())));
        }
    }
    let root = Builder { text, events: events.into_iter() }.node(0, 0)?;
    Ok(root.filter(|root| !root.span.is_empty()))
}

struct Builder<'a> {
    text: &'a str,
    events: std::vec::IntoIter<(Event<'a>, Range<usize>)>,
}

impl Builder<'_> {
    /// The next value, which comes after the offset `from`, or `None` at the end of a collection.
    fn node(&mut self, from: usize, level: usize) -> Result<Option<Node>, Flaw> {
        let Some((event, span)) = self.events.next() else { return Ok(None) };
        let leaf = |span, shape| Some(Node { span, shape, is_flow: false, members: Vec::new() });
        Ok(match event {
            _ if level > MOST_LEVELS => return Err(Flaw::at(self.text, span.start, "nested too deeply")),
            Event::Scalar(value, ScalarStyle::Plain, ..) if value.is_empty() => leaf(from..from, Shape::Null),
            Event::Scalar(value, ScalarStyle::Plain, ..)
                if ["~", "null", "Null", "NULL"].contains(&&*value) =>
            {
                leaf(span, Shape::Null)
            }
            Event::Scalar(_, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted, ..) => {
                leaf(span.start..end_of_quoted(self.text, span), Shape::Leaf)
            }
            Event::Scalar(..) | Event::Alias(_) => {
                leaf(span.start..self.text[..span.end].trim_end().len().max(span.start), Shape::Leaf)
            }
            Event::MappingStart(..) => Some(self.collection(Shape::Mapping, from, span, level)?),
            Event::SequenceStart(..) => Some(self.collection(Shape::Sequence, from, span, level)?),
            _ => None,
        })
    }

    fn collection(
        &mut self,
        shape: Shape,
        from: usize,
        opener: Range<usize>,
        level: usize,
    ) -> Result<Node, Flaw> {
        // The opener takes in an anchor before the bracket.
        let bracket = find_sign(&self.text[..opener.end], opener.start, &['{', '[']);
        let is_flow = bracket.is_some();
        let mut members: Vec<Member> = Vec::new();
        let mut end = bracket.map_or(from, |at| at + 1);
        while let Some(member) = self.member(shape, is_flow, end, level + 1)? {
            end = member.span.end;
            members.push(member);
        }
        let span = match members.first() {
            Some(first) if !is_flow => first.span.start..end,
            _ => bracket.unwrap_or(from)..find_sign(self.text, end, &['}', ']']).map_or(end, |at| at + 1),
        };
        Ok(Node { span, shape, is_flow, members })
    }

    fn member(
        &mut self,
        parent: Shape,
        is_flow: bool,
        from: usize,
        level: usize,
    ) -> Result<Option<Member>, Flaw> {
        let text = self.text;
        let after = |from, sign| find_sign(text, from, &[sign]).map_or(from, |at| at + 1);
        if parent == Shape::Sequence {
            let label_end = if is_flow { from } else { after(from, '-') };
            return Ok(self.node(label_end, level)?.map(|value| {
                let start = if is_flow { value.span.start } else { label_end.saturating_sub(1) };
                Member { key: None, span: start..value.span.end, label_end, value }
            }));
        }
        let Some(key) = self.node(from, level)? else { return Ok(None) };
        let has_colon = text[key.span.end..].trim_start().starts_with(':');
        let label_end = if has_colon { after(key.span.end, ':') } else { key.span.end };
        let name = text[key.span.clone()].trim_matches(['"', '\'']).to_owned();
        Ok(self.node(label_end, level)?.map(|value| Member {
            key: Some(name),
            span: key.span.start..value.span.end,
            label_end,
            value,
        }))
    }
}

/// The parser's span goes on over a comment after the closing quote.
fn end_of_quoted(text: &str, span: Range<usize>) -> usize {
    let mut letters =
        text[span.clone()].char_indices().skip_while(|(_, it)| !['"', '\''].contains(it)).peekable();
    let quote = letters.next().map(|(_, quote)| quote);
    while let Some((at, letter)) = letters.next() {
        let is_escape = match quote {
            Some('"') => letter == '\\',
            _ => letter == '\'' && letters.peek().is_some_and(|(_, next)| *next == '\''),
        };
        if is_escape {
            letters.next();
        } else if Some(letter) == quote {
            return span.start + at + 1;
        }
    }
    span.end
}

/// The first of `signs` from an offset that lies between values, passing over comments.
pub fn find_sign(text: &str, from: usize, signs: &[char]) -> Option<usize> {
    let mut in_comment = false;
    let is_wanted = |letter: char| {
        in_comment = letter == '#' || (in_comment && letter != '\n');
        !in_comment && signs.contains(&letter)
    };
    text[from..].find(is_wanted).map(|at| from + at)
}
