//! Reads any number of files from one `git cat-file`.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Stdio};

use ctx_pages::text::decode;
use ctx_pages::{MAX_PAGE_BYTES, Sha};

use crate::repository::Repository;
use crate::{Error, Result};

pub(crate) struct Blobs {
    child: Child,
    requests: ChildStdin,
    replies: BufReader<ChildStdout>,
}

impl Blobs {
    pub fn open(repository: &Repository) -> Result<Blobs> {
        let mut git = repository.git();
        git.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = git.spawn().map_err(Error::Start)?;
        let requests = child.stdin.take().expect("stdin is piped");
        let replies = BufReader::new(child.stdout.take().expect("stdout is piped"));
        Ok(Blobs { child, requests, replies })
    }

    /// Of a file too large to be a page, only enough to show that it is.
    pub fn text(&mut self, blob: Sha) -> Result<String> {
        self.requests.write_all(format!("{blob}\n").as_bytes())?;
        let mut header = String::new();
        self.replies.read_line(&mut header)?;
        let size = header.trim_end().rsplit_once(" blob ").and_then(|(_, size)| size.parse::<u64>().ok());
        let size = size.ok_or_else(|| Error::Failed(format!("git's object {blob} is missing or damaged")))?;
        let mut bytes = vec![0; size.min(MAX_PAGE_BYTES as u64 + 1) as usize];
        self.replies.read_exact(&mut bytes)?;
        io::copy(&mut self.replies.by_ref().take(size - bytes.len() as u64 + 1), &mut io::sink())?;
        Ok(String::from_utf8(bytes).unwrap_or_else(|other| decode(other.as_bytes()).0.into_owned()))
    }
}

impl Drop for Blobs {
    fn drop(&mut self) {
        // It only reads, so there is nothing for it to finish.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
