//! Remembers which files were seen to hold which text, so that a sync reads only those that have changed.
//!
//! The file is a sorted list of stamps, each of a file's stamp together with a text's hash. A damaged or foreign
//! list matches nothing, so it needs no checksum and no flush.

use std::collections::{BTreeMap, BTreeSet};

use ctx_pages::{ContentHash, PagePath};

use super::{PageFiles, PageText};
use crate::files;
use crate::index::Stamp;

/// The name has the format's version.
const FILE: &str = "verified.1";

impl PageFiles {
    /// The pages that hold the text which `hashes` names for them.
    pub fn holding(&mut self, hashes: &BTreeMap<PagePath, ContentHash>) -> BTreeSet<PagePath> {
        let file = self.layout.sync_dir().join(FILE);
        let bytes = files::read_own(&file).ok().flatten().unwrap_or_default();
        let (known, mut verified) = (bytes.as_chunks().0, Vec::new());
        self.stamp_all();
        let mut holding = Vec::with_capacity(hashes.len());
        for (path, hash) in hashes {
            let Some((listed, file)) = self.files.get(path).and_then(|listed| Some((listed, listed.stamp?)))
            else {
                continue;
            };
            let pair = Stamp::of((file.stamp, hash)).to_bytes();
            let holds = |page: PageText| page.is_exact && ContentHash::of(&page.text) == *hash;
            if known.binary_search(&pair).is_ok() || PageText::read(&listed.file()).is_ok_and(holds) {
                verified.extend(file.is_settled.then_some(pair));
                holding.push(path.clone());
            }
        }
        verified.sort_unstable();
        if verified != known {
            // Where it cannot be kept, the files are read again next time.
            let _ = files::write_cache(&file, verified.as_flattened());
        }
        holding.into_iter().collect()
    }
}
