//! A message's content, which many agents write as a string or as a list of typed blocks.

use std::fmt;

use serde::Deserialize;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{Deserializer, SeqAccess, Visitor};

use super::{Arguments, Entry};

#[derive(Deserialize)]
pub struct Message {
    pub content: Content,
    pub model: Option<String>,
}

#[derive(Default)]
pub struct Content(Vec<Block>);

#[derive(Deserialize, Default)]
struct Block {
    #[serde(rename = "type")]
    kind: BlockKind,
    text: Option<String>,
    #[serde(alias = "toolName")]
    name: Option<String>,
    #[serde(default, alias = "args", alias = "arguments")]
    input: Arguments,
}

#[derive(Deserialize, Default, PartialEq)]
#[serde(rename_all = "snake_case")]
enum BlockKind {
    #[serde(alias = "Text", alias = "input_text", alias = "output_text")]
    Text,
    #[serde(alias = "local_image", alias = "input_image", alias = "image_url")]
    Image,
    #[serde(alias = "server_tool_use", alias = "tool-call", alias = "toolCall")]
    ToolUse,
    ToolResult,
    #[default]
    #[serde(other)]
    Other,
}

impl Content {
    pub fn is_tool_result(&self) -> bool {
        self.has(BlockKind::ToolResult)
    }

    /// The text blocks as one text. An image with no words still leaves a trace.
    pub fn text(&self) -> String {
        let texts = self.0.iter().filter(|block| block.kind == BlockKind::Text);
        let text = texts.filter_map(|block| block.text.as_deref()).collect::<Vec<_>>().join("\n\n");
        if text.is_empty() && self.has(BlockKind::Image) { "[Image]".to_owned() } else { text }
    }

    /// The entries of an agent's message: what it says, then the tools that it calls.
    pub fn into_entries(self, tidy: impl Fn(&str) -> &str) -> Vec<Entry> {
        let reply = Some(tidy(&self.text()).to_owned()).filter(|text| !text.is_empty()).map(Entry::Reply);
        let calls = self.0.into_iter().filter(|block| block.kind == BlockKind::ToolUse);
        let calls = calls.filter_map(|block| Some(block.input.into_entries(&block.name?)));
        reply.into_iter().chain(calls.flatten()).collect()
    }

    fn has(&self, kind: BlockKind) -> bool {
        self.0.iter().any(|block| block.kind == kind)
    }
}

/// Written out because an untagged enum would first copy every tool input and result.
impl<'de> Deserialize<'de> for Content {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Content, D::Error> {
        deserializer.deserialize_any(ContentVisitor)
    }
}

struct ContentVisitor;

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = Content;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string or a list of blocks")
    }

    fn visit_str<E>(self, text: &str) -> Result<Content, E> {
        Ok(Content(vec![Block { kind: BlockKind::Text, text: Some(text.to_owned()), ..Block::default() }]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, blocks: A) -> Result<Content, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(blocks)).map(Content)
    }
}
