//! `ctx ingest` and `ctx import`.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use ctx_pages::text::{clip, one_line};
use ctx_project::describe;
use ctx_project::ingest::{self, Action, Harness, MAX_IMPORT_BYTES, Revision};
use serde::Serialize;

use super::{Context, Format};
use crate::output::{self, say};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// List the sessions that agents reported, newest first
    List(Format),
    /// Print a reported session
    Show {
        /// From `ctx ingest list`, or the session's own id
        id: String,
        /// Print its earlier revisions too
        #[arg(long)]
        history: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Erase a reported session and all its revisions for good
    Rm {
        /// From `ctx ingest list`, or the session's own id
        id: String,
    },
    /// Print a prompt that has an agent report its session
    Prompt {
        /// Such as claude-code, codex, cursor, chatgpt or custom:NAME [default: any agent]
        harness: Option<Harness>,
    },
    /// Print the JSON Schema of a report
    Schema,
}

#[derive(Serialize)]
struct Shown {
    #[serde(flatten)]
    latest: Revision,
    /// Newest first.
    #[serde(skip_serializing_if = "Option::is_none")]
    history: Option<Vec<Revision>>,
}

impl Command {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        match self {
            Command::List(format) => list(context, &format)?,
            Command::Show { id, history, format } => {
                let mut revisions = context.project()?.reported_revisions(&id)?;
                revisions.reverse();
                let transcript = revisions.iter().find_map(|revision| revision.transcript.clone());
                let shown = Shown {
                    latest: Revision { transcript, ..revisions.remove(0) },
                    history: history.then_some(revisions),
                };
                let all = std::iter::once(&shown.latest).chain(shown.history.iter().flatten());
                format.print(&shown, || vec![all.map(revision).collect::<Vec<_>>().join("\n\n")])?;
            }
            Command::Rm { id } => {
                let erased = context.project()?.erase_reported(&id)?;
                say!("Erased {} and all its revisions.", erased.id);
                for folder in erased.exports {
                    output::warning(format_args!(
                        "the full export in {} still holds it; export again, or delete that folder",
                        folder.display()
                    ));
                }
                for (path, is_pushed) in erased.pages {
                    say!("  took it out of {path}");
                    if is_pushed {
                        output::warning(format_args!(
                            "{path} has been pushed. `ctx push` updates it, here and for the team, but the remote's history keeps what was sent"
                        ));
                    }
                }
            }
            Command::Prompt { harness } => say!("{}", ingest::prompt(harness.as_ref())),
            Command::Schema => output::json(&ingest::published_schema())?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn list(context: &Context, format: &Format) -> Result<()> {
    let sessions = context.project()?.reported_sessions()?;
    let rows = sessions.iter().map(|session| {
        [
            session.id.clone(),
            session.harness.clone(),
            clip(&session.session_id, 36).into_owned(),
            format!("rev {}", session.revision),
            describe::time(session.updated_at),
            session.thread.as_ref().map(|title| format!("[{}]", clip(title, 40))).unwrap_or_default(),
            clip(&one_line(&session.digest.summary), 60).into_owned(),
        ]
    });
    format.print(&sessions, || {
        output::table(rows, "No reported sessions. `ctx ingest prompt` prints what to ask an agent.")
    })
}

fn revision(Revision { session, transcript }: &Revision) -> String {
    let version = session.harness_version.as_ref().map(|version| format!(" {version}")).unwrap_or_default();
    let transcript = transcript.as_ref().map(|text| format!("\n\nTranscript:\n{text}")).unwrap_or_default();
    format!(
        "{}  revision {}  {}\nSession {} in {}{version}\n{}{transcript}",
        session.id,
        session.revision,
        describe::time(session.updated_at),
        session.session_id,
        session.harness,
        ingest::digest_text(session)
    )
}

#[derive(clap::Args)]
pub struct Import {
    /// The context.json of a full export, or an agent's answer to `ctx ingest prompt`; - reads stdin
    file: PathBuf,
    #[command(flatten)]
    format: Format,
}

impl Import {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let project = context.project()?;
        let name = if self.file == Path::new("-") { "stdin".into() } else { self.file.to_string_lossy() };
        let bytes = read(&self.file).with_context(|| format!("cannot read {name}"))?;
        let imported = project.import(&bytes).with_context(|| name.into_owned())?;
        let count = |action| imported.iter().filter(|session| session.action == action).count();
        let mut lines = vec![format!(
            "Imported {} new session(s), {} updated, {} already here",
            count(Action::Created),
            count(Action::Updated),
            count(Action::Unchanged)
        )];
        if let removed @ 1.. = count(Action::Removed) {
            lines.push(format!("Left out {removed} session(s) that were erased here"));
        }
        if let [only] = &imported[..]
            && only.revision > 0
        {
            let thread = only.thread.as_ref().map(|title| format!("  [{title}]")).unwrap_or_default();
            lines.push(format!("  {}  rev {}{thread}", only.id, only.revision));
        }
        self.format.print(&imported, || lines)?;
        Ok(ExitCode::SUCCESS)
    }
}

/// Stops one byte past the limit, which is enough for the import to refuse.
fn read(file: &Path) -> io::Result<Vec<u8>> {
    let source: Box<dyn Read> = if file == "-" { Box::new(io::stdin()) } else { Box::new(File::open(file)?) };
    let mut bytes = Vec::new();
    source.take(MAX_IMPORT_BYTES as u64 + 1).read_to_end(&mut bytes).map(|_| bytes)
}
