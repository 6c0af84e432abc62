//! Lists what hooks have recorded.

use ctx_agents::Agent;
use ctx_store::Layout;
use ctx_store::buffers::{Buffers, SessionId};
use jiff::Timestamp;
use serde::Serialize;

/// One line of `ctx capture status`.
#[derive(Debug, Serialize)]
pub struct BufferStatus {
    pub session: SessionId,
    pub agent: Option<Agent>,
    pub turns: usize,
    pub modified: Timestamp,
}

/// The buffers that wait to be distilled, most recently written first.
pub fn status(layout: &Layout) -> ctx_store::Result<Vec<BufferStatus>> {
    let buffers = Buffers::new(layout);
    let mut rows = Vec::new();
    for pending in buffers.pending()? {
        let records = buffers.records(&pending.session)?;
        rows.push(BufferStatus {
            session: pending.session,
            agent: records.last().and_then(|record| record.agent),
            turns: records.iter().filter(|record| record.is_turn()).count(),
            modified: Timestamp::try_from(pending.modified).unwrap_or_default(),
        });
    }
    Ok(rows)
}
