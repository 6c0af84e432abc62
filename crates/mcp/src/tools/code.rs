//! From code to pages: why it is as it is, and a new team's first pages.

use anyhow::Result;
use ctx_project::anchors::describe;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Effect, Tool};
use crate::call::Call;
use crate::directives;

#[derive(Deserialize, JsonSchema)]
pub struct Why {
    /// A file or folder
    path: String,
    line: Option<u32>,
}

impl Tool for Why {
    const NAME: &'static str = "ctx_why";
    const DESCRIPTION: &'static str = "Why is this code as it is? The team's decisions about it, then past sessions that touched it. Ask before changing code that looks odd.";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, call: &Call) -> Result<String> {
        let why = call.project.why(&call.folder, &self.path, self.line)?;
        let quoted = call.data("why", &describe::why(&why), "Give a line to narrow it.");
        Ok(match why.pages.is_empty() && why.sessions.is_empty() {
            true => quoted,
            false => format!("{quoted}\nctx_read(slug) opens a whole page, or a session by its id."),
        })
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Migrate {}

impl Tool for Migrate {
    const NAME: &'static str = "ctx_migrate";
    const DESCRIPTION: &'static str =
        "Get steps for turning the project's ADRs, docs and agent rule files into pages.";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, call: &Call) -> Result<String> {
        Ok(directives::migrate(&call.project.survey_documents(&call.folder)?, call.room()))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Generate {}

impl Tool for Generate {
    const NAME: &'static str = "ctx_generate";
    const DESCRIPTION: &'static str = "Get steps for writing first pages from the project's code.";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, call: &Call) -> Result<String> {
        Ok(directives::generate(&call.project.survey_code(&call.folder)?, call.room()))
    }
}
