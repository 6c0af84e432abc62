//! The snapshot as a file, for agents that cannot reach an MCP server. The envelope is ctxfile's.

mod destination;
mod markdown;

use std::path::Path;

pub use destination::Written;
pub(crate) use destination::naming;
use jiff::Timestamp;
use serde::Serialize;

use crate::ingest::Reported;
use crate::sessions::Exported;
use crate::snapshot::{Audience, Budget, Scope, Snapshot, Status};
use crate::workplace::Workplace;
use crate::{Error, Project, Result};

/// ctxfile's 50,000 tokens. Sessions come on top, whole.
const BUDGET: Budget = Budget { bytes: 200_000, measure: str::len };

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Profile {
    /// Only what is already committed.
    RepoSafe,
    Full,
}

#[derive(Serialize)]
pub struct Export {
    ctxfile_schema: &'static str,
    ctxfile_version: &'static str,
    pub profile: Profile,
    generated_at: Timestamp,
    snapshot_generated_at: Timestamp,
    pub git_sha: Option<String>,
    root_name: String,
    sections: &'static [&'static str],
    context: Snapshot,
    /// What `ctx import` reads.
    #[serde(skip_serializing_if = "Option::is_none")]
    reported: Option<Reported>,
    #[serde(skip_serializing_if = "Option::is_none")]
    parsed: Option<Exported>,
    #[serde(skip)]
    workplace: Workplace,
}

impl Project {
    /// The export of the working tree that `folder` is in.
    pub fn export(&self, folder: &Path, profile: Profile) -> Result<Export> {
        let (audience, sections, reported): (_, &[_], _) = match profile {
            Profile::RepoSafe => (Audience::Repository, &["plan", "gitState", "keyFiles"], None),
            Profile::Full => (
                Audience::Elsewhere,
                &["plan", "gitState", "keyFiles", "keyFileContent", "sessions", "pages"],
                Some(self.export_reported()?),
            ),
        };
        let workplace = self.workplace(folder);
        let context = self.snapshot_for(audience, &workplace, Scope::Full, BUDGET);
        // Writing on would replace a good export with a hollow one, and the message may name local paths.
        if let Some((source, cause)) =
            context.meta.connectors.iter().find_map(|source| match &source.status {
                Status::Error(cause) => Some((source.name, cause.clone())),
                _ => None,
            })
        {
            return Err(Error::Export { part: source, cause });
        }
        Ok(Export {
            ctxfile_schema: "1",
            ctxfile_version: context.meta.version,
            profile,
            generated_at: context.meta.generated_at,
            snapshot_generated_at: context.meta.generated_at,
            git_sha: context.git_state.as_ref().and_then(|git| git.head.clone()),
            root_name: context.meta.root.clone(),
            sections,
            context,
            reported,
            parsed: (profile == Profile::Full).then(|| self.export_parsed()).transpose()?,
            workplace,
        })
    }
}
