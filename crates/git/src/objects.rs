//! Reads many objects through one process.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;

use crate::{Git, GitError, PATIENCE};

#[derive(Debug, PartialEq, Eq)]
pub enum Object {
    Blob(Vec<u8>),
    /// A blob past the limit.
    Large,
    Tree,
    Missing,
}

pub struct Objects {
    child: Child,
    answers: Receiver<Object>,
}

impl Git {
    /// A reader of objects that keeps at most `limit` bytes of each in memory.
    pub fn objects(&self, limit: u64) -> Result<Objects, GitError> {
        let mut command = self.command();
        let mut child =
            command.args(["cat-file", "--batch"]).stdin(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let mut output = BufReader::new(child.stdout.take().expect("stdout is piped"));
        let (sender, answers) = mpsc::channel();
        thread::spawn(
            move || while next(&mut output, limit).is_ok_and(|object| sender.send(object).is_ok()) {},
        );
        Ok(Objects { child, answers })
    }
}

impl Objects {
    /// `name` is an object's id, or `COMMIT:PATH`.
    pub fn read(&mut self, name: &str) -> Result<Object, GitError> {
        if name.contains(['\n', '\r']) {
            return Ok(Object::Missing);
        }
        self.child.stdin.as_mut().expect("stdin is piped").write_all(format!("{name}\n").as_bytes())?;
        self.answers.recv_timeout(PATIENCE).map_err(|_| {
            // A late answer would be taken for the next object's.
            let _ = self.child.kill();
            GitError::Slow
        })
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn next(output: &mut impl BufRead, limit: u64) -> io::Result<Object> {
    let mut header = String::new();
    if output.read_line(&mut header)? == 0 {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    let mut fields = header.trim_end().rsplit(' ');
    let Some(size) = fields.next().and_then(|size| size.parse::<u64>().ok()) else {
        return Ok(Object::Missing);
    };
    let mut content = output.take(size + 1);
    let object = match fields.next() {
        Some("blob") if size <= limit => {
            let mut bytes = vec![0; size as usize];
            content.read_exact(&mut bytes)?;
            Object::Blob(bytes)
        }
        Some("blob") => Object::Large,
        _ => Object::Tree,
    };
    io::copy(&mut content, &mut io::sink())?;
    Ok(object)
}
