//! Hands stdin to the SDK, which would hold a line of any length in memory.

use std::io::{self, BufRead, Read};

use rmcp::model::RequestId;
use serde::Deserialize;
use tokio::io::{AsyncRead, AsyncWriteExt};
use tokio::runtime::Handle;

/// Room for the largest page with every character escaped.
pub const MAX_MESSAGE_BYTES: usize = 8 * ctx_pages::MAX_PAGE_BYTES;
/// The method of the request that stands in for a longer one, so that its sender gets an answer.
pub const OVERSIZED: &str = "ctx/oversized";

const PIPE_BYTES: usize = 64 * 1024;

pub fn stdin(runtime: Handle) -> impl AsyncRead {
    let (reader, mut writer) = tokio::io::duplex(PIPE_BYTES);
    std::thread::spawn(move || -> io::Result<()> {
        let mut input = io::stdin().lock();
        while let Some(message) = next_message(&mut input)? {
            runtime.block_on(writer.write_all(&message))?;
        }
        Ok(())
    });
    reader
}

fn next_message(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    #[derive(Deserialize)]
    struct Request {
        id: RequestId,
    }

    let mut line = Vec::new();
    input.by_ref().take(MAX_MESSAGE_BYTES as u64 + 1).read_until(b'\n', &mut line)?;
    if line.len() <= MAX_MESSAGE_BYTES || line.ends_with(b"\n") {
        return Ok((!line.is_empty()).then_some(line));
    }
    // The id may come last. The other values are passed over without being kept.
    let mut rest = RestOfLine { input, has_ended: false };
    let request = serde_json::from_reader(io::BufReader::new(line.as_slice().chain(&mut rest)));
    io::copy(&mut rest, &mut io::sink())?;
    let stand_in = |Request { id }| serde_json::json!({"jsonrpc": "2.0", "id": id, "method": OVERSIZED});
    Ok(Some(request.map(|request| format!("{}\n", stand_in(request)).into_bytes()).unwrap_or_default()))
}

struct RestOfLine<'a, R> {
    input: &'a mut R,
    has_ended: bool,
}

impl<R: BufRead> Read for RestOfLine<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.has_ended {
            return Ok(0);
        }
        let mut waiting = self.input.fill_buf()?;
        waiting = &waiting[..waiting.len().min(buffer.len())];
        let end = waiting.iter().position(|&byte| byte == b'\n');
        let count = end.map_or(waiting.len(), |end| end + 1);
        buffer[..count].copy_from_slice(&waiting[..count]);
        self.input.consume(count);
        self.has_ended = end.is_some();
        Ok(count)
    }
}
