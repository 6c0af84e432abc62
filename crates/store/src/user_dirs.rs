//! The user's own folders, which no `git clean` reaches.

use std::path::PathBuf;

use etcetera::BaseStrategy;

use crate::{Error, Result};

/// Other tools are also called `ctx`, so the folders carry the package's name.
const FOLDER: &str = "ctx-memory";

#[derive(Debug, Clone)]
pub struct UserDirs {
    pub home: PathBuf,
    /// Our folder for tokens.
    pub config: PathBuf,
    /// Our folder for databases.
    pub data: PathBuf,
}

impl UserDirs {
    pub fn from_environment() -> Result<UserDirs> {
        let base = etcetera::choose_base_strategy().map_err(|_| Error::NoHome)?;
        Ok(UserDirs {
            home: base.home_dir().to_owned(),
            config: base.config_dir().join(FOLDER),
            data: base.data_dir().join(FOLDER),
        })
    }
}
