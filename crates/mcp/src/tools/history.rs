//! A page's past.

use anyhow::Result;
use ctx_project::describe;
use ctx_project::history::DiffOptions;
use ctx_project::read::PageName;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Effect, Kind, Tool, given, kind};
use crate::call::Call;

const BY_VERSION: &str =
    "ctx_diff(from, to) shows fewer changes at a time, and ctx_read(version) any whole version.";

#[derive(Deserialize, JsonSchema)]
pub struct History {
    slug: String,
    r#type: Option<Kind>,
    limit: Option<usize>,
}

impl Tool for History {
    const NAME: &'static str = "ctx_history";
    const DESCRIPTION: &'static str = "List who changed a page, when and why.";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, call: &Call) -> Result<String> {
        let limit = limit(self.limit, 50);
        let (path, commits) = call.project.history(&PageName::new(&self.slug, kind(self.r#type)), limit)?;
        let lines: Vec<_> = commits.iter().map(describe::commit).collect();
        let quoted =
            call.data(&format!("history of {path}, newest first"), &lines, "`ctx history` prints them all.");
        Ok(quoted + older(commits.len(), limit))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Diff {
    slug: String,
    r#type: Option<Kind>,
    /// Commit id
    from: Option<String>,
    to: Option<String>,
    /// Show unpushed edits
    local: Option<bool>,
    /// Say who added each section
    blame: Option<bool>,
}

impl Tool for Diff {
    const NAME: &'static str = "ctx_diff";
    const DESCRIPTION: &'static str = "Show what changed in a page, by section. Default: its last change.";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, call: &Call) -> Result<String> {
        let options = DiffOptions {
            from: given(self.from).map(|sha| sha.parse()).transpose()?,
            to: given(self.to).map(|sha| sha.parse()).transpose()?,
            local: self.local.unwrap_or(false),
            blame: self.blame.unwrap_or(false),
        };
        let (path, diff) = call.project.diff(&PageName::new(&self.slug, kind(self.r#type)), &options)?;
        Ok(call.data(
            "diff",
            &[vec![describe::diff_header(&path, &diff)], describe::diff(&diff)].concat(),
            BY_VERSION,
        ))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Evolution {
    slug: String,
    r#type: Option<Kind>,
    limit: Option<usize>,
    blame: Option<bool>,
}

impl Tool for Evolution {
    const NAME: &'static str = "ctx_evolution";
    const DESCRIPTION: &'static str = "Show how a page came to be: each change with its diff.";
    const EFFECT: Effect = Effect::Reads;

    fn run(self, call: &Call) -> Result<String> {
        let (name, limit) = (PageName::new(&self.slug, kind(self.r#type)), limit(self.limit, 20));
        let evolution = call.project.evolution(&name, limit, self.blame.unwrap_or(false))?;
        Ok(call.data("evolution", &describe::evolution(&evolution), BY_VERSION)
            + older(evolution.entries.len(), limit))
    }
}

fn limit(argument: Option<usize>, usual: usize) -> usize {
    argument.filter(|limit| *limit > 0).unwrap_or(usual)
}

fn older(shown: usize, limit: usize) -> &'static str {
    if shown < limit { "" } else { "\nThere may be older changes; raise limit to see them." }
}
