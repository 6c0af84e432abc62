//! Turns text into terms, and ranks documents for a free-text query. Nothing here does I/O.
//!
//! A document (a page or a session) is indexed in parts, so that a long session is not read again for
//! each new turn. A part is cut into passages of a few sentences, and a segment lists where each term
//! stands in the passages of many parts.

mod build;
mod english;
mod evidence;
mod matches;
mod periods;
mod query;
mod rank;
mod segment;
mod snippet;
mod terms;
mod words;

pub use build::{Entry, SegmentBuilder};
pub use evidence::Evidence;
pub use query::{MAX_QUERY_BYTES, Query};
pub use rank::{Ranked, Ranking, rank};
pub use segment::{Damaged, DocumentId, Outline, Place, Segment, SegmentId, Segments, Span};
pub use snippet::Snippet;
