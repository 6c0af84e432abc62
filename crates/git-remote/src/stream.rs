//! Writes any number of commits through one `git fast-import`.

use std::io::{self, BufWriter, Write};
use std::process::{Child, ChildStdin, Stdio};

use ctx_pages::{PagePath, Sha};
use ctx_sync::line::{self, MAX_NAME_BYTES};
use ctx_sync::wire::Stamp;

use crate::repository::Repository;
use crate::{Error, Result, process};

/// Git only guesses at renames, so each is stated in the commit's message: `Renamed: OLD -> NEW`.
pub(crate) const RENAMED: &str = "Renamed: ";
pub(crate) const RENAMED_TO: &str = " -> ";

/// Each of our commits ends with the version of this layout. One made by hand has none.
pub(crate) const FORMAT_IS: &str = "Ctx-Format: ";
pub(crate) const FORMAT: u32 = 1;

pub struct NewCommit<'a> {
    pub by: &'a Stamp,
    /// One line.
    pub message: &'a str,
    /// The id that the commit had on a team server.
    pub former_id: Option<Sha>,
    pub edits: Vec<Edit<'a>>,
}

pub enum Edit<'a> {
    Write { path: &'a PagePath, text: &'a str },
    Remove { path: &'a PagePath, moved_to: Option<&'a PagePath> },
}

pub(crate) struct Stream {
    child: Child,
    input: BufWriter<ChildStdin>,
    target: &'static str,
    /// What the first commit builds on.
    base: Option<Sha>,
    is_empty: bool,
}

impl Stream {
    /// The commits will follow `base`, and replace whatever the ref `target` held.
    pub fn open(repository: &Repository, target: &'static str, base: Option<Sha>) -> Result<Stream> {
        let mut git = repository.git();
        git.args(["fast-import", "--quiet", "--done"]);
        git.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = git.spawn().map_err(Error::Start)?;
        let mut input = BufWriter::new(child.stdin.take().expect("stdin is piped"));
        writeln!(input, "feature force")?;
        Ok(Stream { child, input, target, base, is_empty: true })
    }

    pub fn add(&mut self, commit: &NewCommit) -> io::Result<()> {
        let plain = |text: &str| line::bounded(&text.replace(['<', '>'], ""), MAX_NAME_BYTES);
        let Stamp { author, email, time } = commit.by;
        let author = Some(plain(author)).filter(|name| !name.is_empty()).unwrap_or("unknown".to_owned());
        let mut trailers = String::new();
        trailers.extend(commit.former_id.map(|id| format!("Server-Commit: {id}\n")));
        for edit in &commit.edits {
            if let Edit::Remove { path, moved_to: Some(target) } = edit {
                trailers += &format!("{RENAMED}{path}{RENAMED_TO}{target}\n");
            }
        }
        let message = format!("{}\n\n{trailers}{FORMAT_IS}{FORMAT}\n", commit.message);

        let input = &mut self.input;
        writeln!(input, "commit {}\nmark :1", self.target)?;
        writeln!(input, "committer {author} <{}> {} +0000", plain(email), time.as_second().max(0))?;
        writeln!(input, "data {}\n{message}", message.len())?;
        self.base.take().map(|base| writeln!(input, "from {base}")).transpose()?;
        // A page's path has no space, quote or line break, so it needs no quoting.
        for edit in &commit.edits {
            match edit {
                Edit::Write { path, text } => {
                    writeln!(input, "M 100644 inline {path}\ndata {}\n{text}", text.len())?
                }
                Edit::Remove { path, .. } => writeln!(input, "D {path}")?,
            }
        }
        self.is_empty = false;
        writeln!(input)
    }

    /// Stores the commits, and gives the id of the last.
    pub fn finish(mut self) -> Result<Option<Sha>> {
        let ending = if self.is_empty { "done\n" } else { "get-mark :1\ndone\n" };
        let sent = self.input.write_all(ending.as_bytes()).and_then(|()| self.input.flush());
        drop(self.input);
        let output = self.child.wait_with_output()?;
        if !output.status.success() {
            return Err(process::complaint(&output.stderr));
        }
        sent?;
        Ok(String::from_utf8_lossy(output.stdout.trim_ascii()).parse().ok())
    }
}
