//! Sessions that agents report themselves. The payload is ctxfile's.

mod clean;
mod export;
mod harness;
mod import;
mod pasted;
mod payload;
mod prompt;
mod review;
mod save;
mod words;

pub use ctx_store::reported::{Artifact, Digest, Door, ReportedSession, Reporter, Revision, Thread, Trigger};
pub use export::{ExportedSession, Reported};
pub use harness::Harness;
pub use import::{Imported, MAX_IMPORT_BYTES};
pub use payload::{DirectReport, Payload, published_schema};
pub use prompt::prompt;
pub use review::Erased;
pub use save::{Action, Caller, Saved};
pub(crate) use words::body;
pub use words::{digest_text, label, transcript_pieces};
