//! Finds the code that a page cites, in any checkout. Nothing here writes to a repository.
//!
//! A commit id would be the obvious way to pin lines, but squashing and rebasing destroy it, and a
//! teammate may never have had it. So an anchor describes the lines themselves, and history is only
//! asked why they are absent.

mod anchor;
mod citation;
mod cite;
mod find;
mod fingerprint;
mod history;
mod judge;
mod source;
pub mod touch;
mod tree;
mod verdict;

pub use anchor::{Anchor, Anchors, Print};
pub use citation::{BadCitation, Citation, Lines};
pub use cite::CiteError;
pub use fingerprint::Fingerprint;
pub use source::Source;
pub use tree::{Content, Repository, Tree};
pub use verdict::{Finding, Verdict};
