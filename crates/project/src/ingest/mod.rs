//! Sessions that agents report themselves.

mod export;
mod review;
mod words;

pub use ctx_store::reported::{Artifact, Digest, Door, ReportedSession, Reporter, Revision, Thread, Trigger};
pub use export::{ExportedSession, Reported};
pub use words::{digest_text, label};
