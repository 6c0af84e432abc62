//! Parses JSON and finds things in it by offset.

use std::ops::Range;

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use crate::wiring::document::Step;
use crate::wiring::{Flaw, Syntax};

const PLAIN: ParseOptions = ParseOptions {
    allow_comments: false,
    allow_trailing_commas: false,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};
const WITH_COMMENTS: ParseOptions =
    ParseOptions { allow_comments: true, allow_trailing_commas: true, ..PLAIN };

/// `None` when the text holds no value.
pub fn parse(text: &str, syntax: Syntax) -> Result<Option<Node<'_>>, Flaw> {
    let json5 = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
    parse_with(text, if syntax == Syntax::Json5 { &json5 } else { &WITH_COMMENTS })
}

pub fn check_plain(text: &str) -> Result<(), Flaw> {
    parse_with(&readable(text), &PLAIN).map(drop)
}

fn parse_with<'a>(text: &'a str, options: &ParseOptions) -> Result<Option<Node<'a>>, Flaw> {
    match parse_to_ast(text, &CollectOptions::default(), options) {
        Ok(parsed) => Ok(parsed.value),
        Err(error) => Err(Flaw::at(text, error.range().start, error.kind().to_string().to_lowercase())),
    }
}

/// A copy to parse, with the same offsets. JavaScript writes half a surrogate pair when it cuts an
/// emoji, which the parser refuses, so such an escape is replaced.
pub fn readable(text: &str) -> String {
    let unit_at = |at: usize| u16::from_str_radix(text.get(at..at + 6)?.strip_prefix("\\u")?, 16).ok();
    let mut copy = text.to_owned();
    let mut paired_until = 0;
    for (at, _) in text.match_indices("\\u") {
        match (unit_at(at), unit_at(at + 6)) {
            _ if at < paired_until
                || text[..at].bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1 => {}
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => paired_until = at + 12,
            (Some(0xD800..=0xDFFF), _) => copy.replace_range(at..at + 6, "\\ufffd"),
            _ => {}
        }
    }
    copy
}

/// The deepest value on `path` that exists, and the number of steps that lead to it.
pub fn descend<'a, 'b>(text: &str, root: &'b Node<'a>, path: &[Step]) -> Result<(&'b Node<'a>, usize), Flaw> {
    let mut node = root;
    for (depth, step) in path.iter().enumerate() {
        let child = match (node, step) {
            // Of two equal keys, agents use the later.
            (Node::Object(object), Step::Key(key)) => object
                .properties
                .iter()
                .rfind(|property| property.name.as_str() == key)
                .map(|found| &found.value),
            (Node::Array(array), Step::Index(index)) => array.elements.get(*index),
            (_, Step::Key(_)) => return Err(Flaw::at(text, node.start(), "expected an object")),
            (_, Step::Index(_)) => return Err(Flaw::at(text, node.start(), "expected an array")),
        };
        let Some(child) = child else { return Ok((node, depth)) };
        node = child;
    }
    Ok((node, path.len()))
}

pub fn span(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

/// Where an object's properties or an array's elements are.
pub fn members(node: &Node) -> Vec<Range<usize>> {
    match node {
        Node::Object(object) => object.properties.iter().map(span).collect(),
        Node::Array(array) => array.elements.iter().map(span).collect(),
        _ => Vec::new(),
    }
}
