//! Reads the sessions that agents keep in their own stores.
//!
//! Each agent has one module with one [`Parser`], which works in two steps. `find` runs before every
//! search, so it only lists [`Source`]s and their stamps. `parse` runs for a source whose stamp has
//! changed, and tells a [`Recorder`] what happened in it, step by step. The recorder decides what a
//! turn is, keeps other projects out, redacts, and hands each turn on as soon as it is whole.
//!
//! Nothing here writes to an agent's store or holds up an agent that does.

mod aider;
mod bookmark;
mod claude;
mod codex;
mod copilot;
mod cursor;
mod entry_tree;
mod gemini;
mod hermes;
mod lookup;
mod openclaw;
mod opencode;
mod pi;
mod recorder;
mod rows;
mod search;
mod source;
pub mod sqlite;
mod text;
mod turn;

use std::io;

pub use aider::HISTORY as AIDER_HISTORY;
pub use bookmark::Bookmark;
pub(crate) use gemini::typed_words as typed_in_gemini;
pub(crate) use hermes::{is_summary as is_summary_in_hermes, typed as typed_in_hermes};
pub(crate) use opencode::unquoted as typed_in_opencode;
pub use recorder::{Event, Recorder};
pub use search::{Lister, ProjectFolders, Search, files_in, slug, sources_in};
pub use source::{Source, Stamp};
pub use turn::{Session, Turn};

use crate::Agent;

/// How one agent's sessions are found and read.
#[derive(Debug)]
pub struct Parser {
    /// Adds every source that may hold a session of the project. One too many does no harm: it is parsed
    /// once, and the recorder turns its sessions away. After an error the sources added so far still count.
    pub find: fn(&Search, &mut Vec<Source>) -> Result<()>,
    /// Reads one source. After an error the turns recorded so far still count.
    pub parse: fn(&Source, &mut Recorder) -> Result<()>,
}

impl Parser {
    pub fn of(agent: Agent) -> Option<&'static Parser> {
        PARSERS.iter().find_map(|&(known, parser)| (known == agent).then_some(parser))
    }

    /// The sources to read, each session's best one only, and the error that cut the search short.
    pub fn sources(&self, search: &Search) -> (Vec<Source>, Option<Error>) {
        let mut sources = Vec::new();
        let error = (self.find)(search, &mut sources).err();
        let mut seen = std::collections::HashSet::new();
        sources.retain(|source| source.session.as_ref().is_none_or(|id| seen.insert(id.clone())));
        (sources, error)
    }

    /// Parses `source`, and gives `sink` the project's sessions in it.
    pub fn read(&self, source: &Source, project: &ProjectFolders, sink: &mut dyn FnMut(Event)) -> Outcome {
        self.read_on(source, None, project, sink)
    }

    /// Like [`Self::read`], but leaves out the turns before `bookmark` if nothing can have changed them.
    pub fn read_on(
        &self,
        source: &Source,
        bookmark: Option<Bookmark>,
        project: &ProjectFolders,
        sink: &mut dyn FnMut(Event),
    ) -> Outcome {
        let mut recorder = Recorder::new(project, sink, bookmark);
        let damage = (self.parse)(source, &mut recorder).err();
        if recorder.must_start_over() { self.read(source, project, sink) } else { recorder.finish(damage) }
    }
}

const PARSERS: &[(Agent, &Parser)] = &[
    (Agent::Claude, &claude::PARSER),
    (Agent::Codex, &codex::PARSER),
    (Agent::Cursor, &cursor::PARSER),
    (Agent::Gemini, &gemini::PARSER),
    (Agent::OpenCode, &opencode::PARSER),
    (Agent::Aider, &aider::PARSER),
    (Agent::OpenClaw, &openclaw::PARSER),
    (Agent::Hermes, &hermes::PARSER),
    (Agent::Copilot, &copilot::PARSER),
    (Agent::Pi, &pi::PARSER),
];

/// How reading one source went.
#[derive(Debug, Default)]
pub struct Outcome {
    /// Torn lines, and records of an unknown kind or shape.
    pub not_understood: usize,
    /// Why the source could not be read to its end.
    pub damage: Option<Error>,
    pub bookmark: Option<Bookmark>,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error(transparent)]
    Database(#[from] rusqlite::Error),
    /// Says what is wrong without quoting the file, whose text has not been redacted.
    #[error("{0}")]
    Malformed(&'static str),
}

impl Error {
    /// Whether the same source may read well the next time.
    pub fn may_pass(&self) -> bool {
        use rusqlite::ErrorCode::{CannotOpen, DatabaseBusy, DatabaseLocked, ReadOnly, SystemIoFailure};
        match self {
            Error::Io(error) => error.raw_os_error().is_some(),
            Error::Database(error) => matches!(
                error.sqlite_error_code(),
                Some(CannotOpen | DatabaseBusy | DatabaseLocked | ReadOnly | SystemIoFailure)
            ),
            Error::Malformed(_) => false,
        }
    }
}
