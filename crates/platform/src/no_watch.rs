//! Other systems report a change some time after it, which is too late for a read that must not be stale.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub enum Watch {}

impl Watch {
    pub fn over(_top: &Path) -> Option<Watch> {
        None
    }

    pub fn with(self, _folder: &Path) -> Option<Watch> {
        match self {}
    }

    pub fn changed_files(&mut self) -> Option<BTreeSet<PathBuf>> {
        match *self {}
    }
}
