//! One of Gemini's messages, which is the same in both formats.

use std::fmt;

use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use crate::sessions::Recorder;
use crate::sessions::text::{Time, before, starts_with_any, without_blocks};
use crate::transcript::{Arguments, Opener};

/// How the messages start that Gemini itself sends in the user's role.
const NOT_TYPED: &[&str] = &[
    "<session_context>",
    "<state_snapshot>",
    "I ran the following shell command:",
    "System: Please continue.",
    "System: Potential loop detected.",
    "This is the Gemini CLI. We are setting up the context",
    "[Function Response: ",
    "[System Note: ",
    "[System: You ",
];
const CONTINUE: &str = "Please continue.";
const INTERRUPTED: &str = "[The previous response was interrupted before it completed.]";
const ATTACHED_FILES: &str = "--- Content from referenced files ---";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    id: Option<String>,
    #[serde(rename = "type")]
    kind: Kind,
    #[serde(default)]
    timestamp: Time,
    content: Option<Parts>,
    /// The prompt before files and hooks added to it.
    display_content: Option<Parts>,
    tool_calls: Option<Vec<Call>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    User,
    Gemini,
    #[serde(alias = "error", alias = "warning")]
    Info,
}

#[derive(Deserialize)]
struct Call {
    name: String,
    #[serde(default)]
    args: Arguments,
    status: Option<String>,
    #[serde(default)]
    result: Value,
}

impl Message {
    pub fn record(json: &[u8], out: &mut Recorder) {
        let Some(message) = out.parse::<Message>(json) else { return };
        out.at(message.timestamp.0);
        let content = message.content.unwrap_or_default();
        match message.kind {
            Kind::User => match typed(&content, message.display_content.as_ref()) {
                Some(command) if command.starts_with('/') => {
                    out.open(Opener::Command(command), message.id.as_deref())
                }
                Some(prompt) => out.prompt(&prompt, message.id.as_deref()),
                None => {}
            },
            Kind::Gemini => {
                out.reply(content.text().trim_end_matches(INTERRUPTED));
                for call in message.tool_calls.into_iter().flatten() {
                    let failure = call.failure().map(str::to_owned);
                    out.call(&call.name, call.args);
                    failure.inspect(|output| out.failed(output));
                }
            }
            Kind::Info => {}
        }
    }
}

/// A prompt without what hooks put before it, and the files named with `@` that come after it.
pub fn typed_words(prompt: &str) -> String {
    let text = without_blocks(prompt, "<hook_context>", "</hook_context>");
    before(&text, ATTACHED_FILES).trim().to_owned()
}

fn typed(content: &Parts, shown: Option<&Parts>) -> Option<String> {
    let words = |parts: &Parts| typed_words(&parts.text());
    let (sent, shown) = (words(content), shown.map(words));
    // When Gemini prods the model, it stores the person's last prompt as what was shown.
    let is_prod = sent == CONTINUE && shown.as_ref().is_some_and(|shown| *shown != sent);
    let is_result = content.0.iter().any(|part| part.function_response.is_some());
    (!is_prod && !is_result && !starts_with_any(&sent, NOT_TYPED)).then(|| shown.unwrap_or(sent))
}

impl Call {
    /// A command that exits with an error still counts as a success for Gemini.
    fn failure(&self) -> Option<&str> {
        let response = &self.result.get(0).unwrap_or(&self.result)["functionResponse"]["response"];
        if self.status.as_deref() == Some("error") {
            return response["error"].as_str().or(response["output"].as_str());
        }
        let report = response["output"].as_str().filter(|_| self.name == "run_shell_command")?;
        let (output, code) = report.rsplit_once("\nExit Code: ")?;
        let output = output.split_once("Output: ").map_or(output, |(_, output)| output);
        let output = output.trim_end_matches("\nError: (none)");
        before(code, "\n").parse::<i64>().is_ok_and(|code| code != 0).then_some(output)
    }
}

/// A string, one part, or a list of parts.
#[derive(Default)]
pub struct Parts(Vec<Part>);

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
struct Part {
    text: Option<String>,
    thought: bool,
    function_response: Option<IgnoredAny>,
}

impl Parts {
    pub fn first_text(&self) -> Option<&str> {
        self.texts().next()
    }

    fn text(&self) -> String {
        self.texts().collect()
    }

    fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|part| !part.thought).filter_map(|part| part.text.as_deref())
    }
}

/// Written out because an untagged enum would first copy every tool result.
impl<'de> Deserialize<'de> for Parts {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Parts, D::Error> {
        deserializer.deserialize_any(PartsVisitor)
    }
}

struct PartsVisitor;

impl<'de> Visitor<'de> for PartsVisitor {
    type Value = Parts;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a string, a part or a list of these")
    }

    fn visit_str<E>(self, text: &str) -> Result<Parts, E> {
        Ok(Parts(vec![Part { text: Some(text.to_owned()), ..Part::default() }]))
    }

    fn visit_map<A: MapAccess<'de>>(self, part: A) -> Result<Parts, A::Error> {
        Part::deserialize(MapAccessDeserializer::new(part)).map(|part| Parts(vec![part]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Parts, A::Error> {
        let list = Vec::<Parts>::deserialize(SeqAccessDeserializer::new(list))?;
        Ok(Parts(list.into_iter().flat_map(|parts| parts.0).collect()))
    }
}
