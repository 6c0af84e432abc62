//! Pages and the code that they cite. Every verdict is about the reader's own working tree.

mod basis;
mod check;
mod cite;
pub mod describe;
mod edit;
mod entry;
mod excerpt;
mod ledger;
mod offer;
mod reading;
mod successor;
mod survey;
mod verdicts;
mod why;

use std::path::Path;

pub use check::{BrokenLink, Check};
pub use cite::Cited;
use ctx_anchors::{BadCitation, Repository, Tree};
pub use ctx_anchors::{Citation, Finding, Verdict};
pub use edit::Reason;
pub use excerpt::Excerpt;
pub(crate) use successor::Lookup;
pub use survey::{CodeSurvey, DocumentKind, DocumentSurvey};
pub use verdicts::{CheckedAnchor, CheckedPage, Verdicts};
pub use why::{Explained, Toucher, Why};

use crate::file_names::is_secret;
use crate::workplace::Workplace;

impl Workplace {
    fn tree(&self) -> Tree {
        let repository = self.checkout.as_ref().map(|checkout| Repository {
            top: checkout.top.clone(),
            prefix: self.prefix(),
            is_shallow: checkout.git_dir.join("shallow").exists(),
        });
        Tree::on_disk(&self.root, repository, is_secret)
    }

    /// The absolute `file` as a citation names it. The file need not exist.
    fn inside(&self, file: &Path) -> Option<String> {
        let through_links = || {
            let (known, real) =
                file.ancestors().skip(1).find_map(|up| Some((up, dunce::canonicalize(up).ok()?)))?;
            Some(real.join(file.strip_prefix(known).ok()?))
        };
        let is_plain = file.starts_with(&self.root) && file.iter().all(|name| name != "..");
        let file = if is_plain { file.to_owned() } else { through_links()? };
        Some(file.strip_prefix(&self.root).ok()?.to_str()?.replace('\\', "/"))
    }

    /// Reads a citation from someone working in `folder`. A relative path starts at whichever of `starts` has it.
    fn citation(&self, typed: &str, starts: [&Path; 2]) -> Result<Citation, BadCitation> {
        let (path, lines) = Citation::split(typed)?;
        let found =
            starts.map(|start| start.join(path)).into_iter().find(|file| file.symlink_metadata().is_ok());
        match found.or_else(|| Path::new(path).is_absolute().then(|| path.into())) {
            Some(file) => Citation::new(&self.inside(&file).ok_or(BadCitation::Outside)?, lines),
            None => Citation::new(path, lines),
        }
    }
}
