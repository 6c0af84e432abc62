//! `.contexo/config.json`: which project this is, and where it syncs.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};

use crate::json_file::{self, Format};
use crate::{Layout, ProjectId, Result};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Config {
    version: Format,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub project_id: Option<ProjectId>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub repo_id: Option<String>,
    /// For how long a session is kept after its last activity.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub retention_days: Option<NonZeroU32>,
    /// Keys that other programs keep here.
    #[serde(flatten)]
    other: serde_json::Map<String, serde_json::Value>,
}

impl Config {
    pub fn load(layout: &Layout) -> Result<Config> {
        let advice = "Mend it, or delete it and run `ctx init`";
        let mut config: Config = json_file::load(&layout.config_file(), advice)?.unwrap_or_default();
        for setting in [&mut config.server_url, &mut config.repo_id] {
            setting.take_if(|value| value.trim().is_empty());
        }
        Ok(config)
    }

    pub fn save(&self, layout: &Layout) -> Result<()> {
        json_file::save(&layout.config_file(), self)
    }
}
