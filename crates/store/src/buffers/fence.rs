//! Tells the hook, which opens no database, what it must not take from a session.

use std::path::PathBuf;

use super::{Buffers, SessionId};
use crate::{Result, files};

const REMOVED: &str = "removed";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fence {
    /// The session was active during a pause, which ended when its transcript had this many bytes.
    At(u64),
    /// Nothing of the session is ever recorded again.
    Removed,
}

impl Buffers {
    pub fn fence(&self, session: &SessionId) -> Result<Option<Fence>> {
        let text = files::read_own(&self.fence_file(session))?;
        Ok(text.map(|text| String::from_utf8_lossy(&text).parse().map_or(Fence::Removed, Fence::At)))
    }

    pub fn set_fence(&self, session: &SessionId, fence: Fence) -> Result<()> {
        let text = match (self.fence(session)?, fence) {
            (Some(Fence::Removed), _) => return Ok(()),
            (_, Fence::Removed) => REMOVED.to_owned(),
            (_, Fence::At(offset)) => offset.to_string(),
        };
        let file = self.fence_file(session);
        self.create_in_store(files::folder_of(&file))?;
        files::write_own(&file, text.as_bytes())
    }

    fn fence_file(&self, session: &SessionId) -> PathBuf {
        self.fences.join(session.as_str())
    }
}
