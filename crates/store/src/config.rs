//! `.contexo/config.json`: which project this is, and where it syncs.

use std::num::NonZeroU32;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::json_file::{self, Format};
use crate::{Error, Layout, ProjectId, Result};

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
    other: Map<String, Value>,
}

fn is_ours(key: &str) -> bool {
    ["project_id", "server_url", "repo_id", "retention_days"].iter().any(|own| own.eq_ignore_ascii_case(key))
}

impl Config {
    pub fn load(layout: &Layout) -> Result<Config> {
        let advice = "Mend it, or delete it and run `ctx init`";
        let mut config: Config = json_file::load(&layout.config_file(), advice)?.unwrap_or_default();
        if config.other.keys().any(|key| is_ours(key)) {
            let damaged = |error: serde_json::Error| Error::Damaged {
                path: layout.config_file(),
                cause: error.to_string(),
                advice,
            };
            config = config.with_usual_keys().map_err(damaged)?;
        }
        for setting in [&mut config.server_url, &mut config.repo_id] {
            setting.take_if(|value| value.trim().is_empty());
        }
        Ok(config)
    }

    /// Takes up the settings whose keys were typed with capitals.
    fn with_usual_keys(&self) -> serde_json::Result<Config> {
        let all: Map<String, Value> = serde_json::from_value(serde_json::to_value(self)?)?;
        let usual = |key: String| if is_ours(&key) { key.to_lowercase() } else { key };
        serde_json::from_value(all.into_iter().map(|(key, value)| (usual(key), value)).collect())
    }

    pub fn save(&self, layout: &Layout) -> Result<()> {
        json_file::update(&layout.config_file(), self)
    }
}
