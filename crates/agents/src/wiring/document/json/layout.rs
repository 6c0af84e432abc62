//! How a JSON file is laid out, so that an addition looks like the rest of it.

use std::ops::Range;

use jsonc_parser::Scanner;
use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use serde_json::Value;

use super::tree::members;
use crate::wiring::document::{Step, lines};

/// The indentation of `serde_json`'s pretty form, and of a file that shows no other.
const TWO_SPACES: &str = "  ";

pub struct Style {
    newline: &'static str,
    /// One level of indentation, or `None` for a file that is all on one line.
    unit: Option<String>,
}

impl Style {
    pub fn of(text: &str, root: Option<&Node>) -> Style {
        let unit = match root.and_then(|root| Some((root, members(root).pop()?))) {
            Some((root, _)) if !root.text(text).contains('\n') => None,
            Some((_, last)) => Some(lines::indentation(text, last.start)),
            None => Some(TWO_SPACES),
        };
        Style { newline: lines::newline(text), unit: unit.map(str::to_owned) }
    }

    pub fn deeper(&self, indentation: &str) -> String {
        format!("{indentation}{}", self.unit.as_deref().unwrap_or_default())
    }

    /// `value`, to start on a line that has this indentation.
    pub fn render(&self, value: &Value, indentation: &str) -> String {
        let Some(unit) = &self.unit else { return value.to_string() };
        let reindent = |line: &str| {
            let content = line.trim_start();
            unit.repeat((line.len() - content.len()) / TWO_SPACES.len()) + content
        };
        let lines: Vec<_> = format!("{value:#}").lines().map(reindent).collect();
        lines.join(&format!("{}{indentation}", self.newline))
    }

    /// A property or element with the white space before it: on its own line if it has an indentation.
    pub fn member(&self, step: &Step, value: &Value, indentation: Option<&str>) -> String {
        let label = match step {
            Step::Key(key) => format!("{}: ", Value::from(key.as_str())),
            Step::Index(_) => String::new(),
        };
        match indentation {
            Some(indentation) => {
                format!("{}{indentation}{label}{}", self.newline, self.render(value, indentation))
            }
            None => format!(" {label}{value}"),
        }
    }
}

/// What lies between two values or brackets: white space, comments and at most one comma.
pub struct Gap<'a> {
    tokens: Vec<(Token<'a>, Range<usize>)>,
}

impl<'a> Gap<'a> {
    pub fn new(text: &'a str, range: Range<usize>) -> Gap<'a> {
        let mut scanner = Scanner::new(&text[range.clone()], &Default::default());
        let mut tokens = Vec::new();
        while let Ok(Some(token)) = scanner.scan() {
            tokens.push((token, range.start + scanner.token_start()..range.start + scanner.token_end()));
        }
        Gap { tokens }
    }

    /// All that is between the brackets of an empty object or array.
    pub fn inside(text: &'a str, node: &Node) -> Gap<'a> {
        Gap::new(text, node.start() + 1..node.end() - 1)
    }

    pub fn comma(&self) -> Option<Range<usize>> {
        self.tokens.iter().find(|(token, _)| *token == Token::Comma).map(|(_, range)| range.clone())
    }

    pub fn has_comment(&self) -> bool {
        self.tokens.iter().any(|(token, _)| *token != Token::Comma)
    }

    pub fn ends_in_line_comment(&self) -> bool {
        matches!(self.tokens.last(), Some((Token::CommentLine(_), _)))
    }
}
