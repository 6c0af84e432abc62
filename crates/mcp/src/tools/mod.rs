//! The list of tools.

mod code;
mod history;
mod pages;
mod reports;
pub mod search;
pub mod snapshot;
mod sync;

use anyhow::Result;
use ctx_pages::PageType;
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::arguments;
use crate::call::Call;

/// A tool, as the struct of its arguments.
trait Tool: JsonSchema + DeserializeOwned {
    const NAME: &'static str;
    const DESCRIPTION: &'static str;
    const EFFECT: Effect;

    fn run(self, call: &Call) -> Result<String>;
}

/// Clients decide from this whether to ask their user first.
#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Reads,
    ChangesPagesHere,
    Publishes,
}

#[derive(Clone, Copy)]
pub struct Entry {
    pub name: &'static str,
    pub run: fn(&Call, JsonObject) -> Result<String>,
    describe: fn() -> rmcp::model::Tool,
}

const TOOLS: &[Entry] = &[
    entry::<snapshot::GetContext>(),
    entry::<search::Search>(),
    entry::<pages::Read>(),
    entry::<code::Why>(),
    entry::<pages::WritePage>(),
    entry::<sync::Status>(),
    entry::<sync::Pull>(),
    entry::<sync::Push>(),
    entry::<sync::CaptureSession>(),
    entry::<history::History>(),
    entry::<history::Diff>(),
    entry::<history::Evolution>(),
    entry::<code::Migrate>(),
    entry::<code::Generate>(),
    entry::<ctx_project::ingest::DirectReport>(),
    entry::<ctx_project::ingest::Payload>(),
    entry::<reports::ContinueThread>(),
    entry::<reports::ListThreads>(),
];

const fn entry<T: Tool>() -> Entry {
    Entry {
        name: T::NAME,
        run: |call, given| arguments::parse::<T>(given)?.run(call),
        describe: describe::<T>,
    }
}

fn describe<T: Tool>() -> rmcp::model::Tool {
    let annotations = match T::EFFECT {
        Effect::Reads => ToolAnnotations::new().read_only(true),
        Effect::ChangesPagesHere => ToolAnnotations::new().destructive(false).open_world(false),
        // A push can also remove pages for the whole team.
        Effect::Publishes => ToolAnnotations::new().destructive(true).open_world(true),
    };
    rmcp::model::Tool::new(T::NAME, T::DESCRIPTION, arguments::schema::<T>()).with_annotations(annotations)
}

pub fn list() -> Vec<rmcp::model::Tool> {
    TOOLS.iter().map(|tool| (tool.describe)()).collect()
}

pub fn find(name: &str) -> Option<Entry> {
    TOOLS.iter().find(|tool| tool.name == name).copied()
}

/// A page type as an argument.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Kind(PageType);

impl TryFrom<String> for Kind {
    type Error = ctx_pages::NameError;

    fn try_from(name: String) -> Result<Kind, Self::Error> {
        name.parse().map(Kind)
    }
}

impl JsonSchema for Kind {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Kind".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "string", "enum": PageType::ALL.map(PageType::name)})
    }
}

fn kind(argument: Option<Kind>) -> Option<PageType> {
    argument.map(|Kind(kind)| kind)
}

/// Models often send an empty string for what they mean to leave out.
fn given(argument: Option<String>) -> Option<String> {
    argument.filter(|text| !text.trim().is_empty())
}
