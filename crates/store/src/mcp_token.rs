//! The token for `ctx mcp --http`. It outlives the server, so that clients' settings stay valid.

use std::path::PathBuf;
use std::time::Duration;

use ctx_pages::ContentHash;
use ctx_pages::text::decode;

use crate::files::{self, Lock};
use crate::{Layout, Result, UserDirs, random_bytes};

pub struct McpToken {
    pub secret: String,
    /// It holds only the token, so that a shell can put it in a header.
    pub file: PathBuf,
}

impl McpToken {
    /// Each project has its own, so a client is never let into another that has taken the same port.
    pub fn load_or_create(layout: &Layout, user: &UserDirs) -> Result<McpToken> {
        let folder = user.config.join("mcp-tokens");
        files::create_private_dir(&folder)?;
        let _lock = Lock::acquire(&folder.join("lock"), Duration::from_secs(10))?;
        let file = folder.join(hex::encode(&ContentHash::of(&layout.root().to_string_lossy()).0[..8]));
        let mut secret = decode(&files::read(&file)?.unwrap_or_default()).0.trim().to_owned();
        if secret.is_empty() {
            secret = format!("ctxm_{}", hex::encode([random_bytes(), random_bytes()].concat()));
            files::write(&file, format!("{secret}\n").as_bytes())?;
        }
        Ok(McpToken { secret, file })
    }
}
