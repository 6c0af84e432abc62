//! `ctx sessions`, `ctx pause` and `ctx resume`.

use std::num::NonZeroU32;
use std::ops::ControlFlow;
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use ctx_pages::text::{clip, one_line};
use ctx_project::describe::PAUSED;
use ctx_project::ingest::{ReportedSession, digest_text};
use ctx_project::recall::Given;
use ctx_project::sessions::{AgentScan, Damage, Reread, Scan, Session, StoredTurn, turn_text};
use ctx_project::{Project, describe};
use jiff::Timestamp;
use serde::Serialize;

use super::{Context, Format};
use crate::output::{self, say};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// List this project's sessions from every agent, the latest first
    List(Format),
    /// Show a session's turns, and what its agent reported
    Show {
        /// The session's id, or the start of it
        id: String,
        /// Start at the turn with this number
        #[arg(long, value_name = "TURN", default_value_t = 1)]
        from: usize,
        #[command(flatten)]
        format: Format,
    },
    /// Read what is new in the agents' stores, and say what could not be understood
    Scan {
        /// Read everything again; sessions that an agent has deleted are kept
        #[arg(long)]
        rebuild: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Erase sessions from ctx for good, with their buffers and digests
    Rm {
        /// The session's id, or the start of it
        #[arg(required_unless_present = "before", conflicts_with = "before")]
        id: Option<String>,
        /// Every session that was last active before this date (UTC) or time
        #[arg(long, value_name = "DATE", value_parser = date)]
        before: Option<Timestamp>,
    },
    /// Show or set how long a session is kept after its last activity
    Retention {
        /// A number of days, or `off` to keep sessions for ever
        #[arg(value_parser = period)]
        days: Option<Period>,
    },
}

#[derive(Clone)]
pub struct Period(Option<NonZeroU32>);

fn period(text: &str) -> Result<Period> {
    if text.eq_ignore_ascii_case("off") {
        return Ok(Period(None));
    }
    text.trim_end_matches('d')
        .parse()
        .ok()
        .map(|days| Period(Some(days)))
        .context("give a number of days from 1 up, or `off`")
}

fn date(text: &str) -> Result<Timestamp> {
    ctx_pages::dates::parse(text.trim()).context("write it like 2027-01-24 or 2027-01-24T10:00:00+01:00")
}

impl Command {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let project = context.project()?;
        if project.layout().is_paused() {
            output::warning(PAUSED);
        }
        match self {
            Command::List(format) => list(&project.sessions()?, &format)?,
            Command::Show { id, from, format } => show(&project, &project.session(&id)?, from, &format)?,
            Command::Scan { rebuild, format } => {
                let scan =
                    project.scan_sessions(if rebuild { Reread::Everything } else { Reread::Changed })?;
                format.print(&scan, || scan_lines(&scan))?;
            }
            Command::Rm { id, before } => {
                match before {
                    Some(time) => say!("Erased {} session(s).", project.remove_sessions_before(time)?.len()),
                    None => say!("Erased session {}.", project.remove_session(&id.unwrap_or_default())?),
                }
                say!("ctx never changes an agent's own store, so any copy there remains.");
            }
            Command::Retention { days } => retention(&project, days)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

pub fn pause(context: &Context) -> Result<ExitCode> {
    let already = if context.project()?.pause()? { "" } else { " already" };
    say!("ctx is{already} paused for this project: hooks record nothing, and agents get nothing from it.");
    say!("What happens until `ctx resume` is never read, then or later.");
    Ok(ExitCode::SUCCESS)
}

pub fn resume(context: &Context) -> Result<ExitCode> {
    match context.project()?.resume()? {
        true => say!("Resumed ctx for this project. What happened during the pause stays unread."),
        false => say!("ctx is not paused for this project."),
    }
    Ok(ExitCode::SUCCESS)
}

/// For `ctx init`, which has done its main work even if this fails.
pub fn read_past(project: &Project) {
    let scan = match project.scan_sessions(Reread::Changed) {
        Ok(scan) if scan.is_paused => return say!("{PAUSED}"),
        Ok(scan) => scan,
        Err(error) => return output::warning(format_args!("past sessions were not read: {error}")),
    };
    let found = scan.agents.iter().filter(|each| each.sessions > 0);
    let by_agent: Vec<_> = found.clone().map(|each| format!("{} {}", each.agent, each.sessions)).collect();
    match found.map(|each| each.sessions).sum::<usize>() {
        0 => say!("Found no past sessions of this project"),
        total => say!(
            "Read {total} past session(s) of this project ({}); `ctx sessions list` shows them",
            by_agent.join(", ")
        ),
    }
    if scan.agents.iter().any(|each| !each.damaged.is_empty()) {
        output::warning("some of the agents' files could not be read; `ctx sessions scan` names them");
    }
}

#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    agent: &'a str,
    title: &'a str,
    started: Timestamp,
    last_active: Timestamp,
    turn_count: usize,
    cwd: Option<&'a str>,
    branch: Option<&'a str>,
    forked_from: Option<&'a str>,
    thread: Option<&'a str>,
}

impl Row<'_> {
    fn of(session: &Session) -> Row<'_> {
        let parsed = session.parsed.as_ref();
        Row {
            id: &session.id,
            agent: parsed.map_or(session.harness(), |parsed| parsed.agent.id()),
            title: session.title(),
            started: session.started(),
            last_active: session.last_active(),
            turn_count: session.turn_count(),
            cwd: parsed.map(|parsed| parsed.cwd.as_str()),
            branch: parsed.and_then(|parsed| parsed.branch.as_deref()),
            forked_from: parsed.and_then(|parsed| parsed.forked_from.as_deref()),
            thread: session.thread(),
        }
    }

    fn cells(&self) -> [String; 5] {
        let turns = match self.turn_count {
            0 => "reported".to_owned(),
            1 => "1 turn".to_owned(),
            count => format!("{count} turns"),
        };
        [
            self.id.to_owned(),
            self.agent.to_owned(),
            describe::time(self.last_active),
            turns,
            clip(&one_line(self.title), 60).into_owned(),
        ]
    }
}

fn list(sessions: &[Session], format: &Format) -> Result<()> {
    let rows: Vec<_> = sessions.iter().map(Row::of).collect();
    format.print(&rows, || output::table(rows.iter().map(Row::cells), "No sessions of this project yet."))
}

#[derive(Serialize)]
struct Shown<'a> {
    #[serde(flatten)]
    row: Row<'a>,
    digests: &'a [ReportedSession],
    turns: Vec<ShownTurn>,
    /// What ctx gave the agent unasked.
    injected: &'a [Given],
    injected_bytes: usize,
}

#[derive(Serialize)]
struct ShownTurn {
    turn: usize,
    user: String,
    assistant: String,
    assistant_parts: Vec<String>,
    tools: Vec<String>,
    /// Those read and those written, each once.
    files: Vec<String>,
    files_read: Vec<String>,
    files_written: Vec<String>,
    commands: Vec<String>,
    failures: Vec<String>,
    time: Option<Timestamp>,
    branch: Option<String>,
    copy_of: Option<String>,
}

impl From<StoredTurn> for ShownTurn {
    fn from(StoredTurn { number, copy_of, turn }: StoredTurn) -> ShownTurn {
        let only_written = turn.files_written.iter().filter(|file| !turn.files_read.contains(file));
        ShownTurn {
            turn: number,
            assistant: turn.reply().to_owned(),
            files: turn.files_read.iter().chain(only_written).cloned().collect(),
            user: turn.prompt,
            assistant_parts: turn.reply_parts,
            tools: turn.tools,
            files_read: turn.files_read,
            files_written: turn.files_written,
            commands: turn.commands,
            failures: turn.failures,
            time: turn.started,
            branch: turn.branch,
            copy_of,
        }
    }
}

fn show(project: &Project, session: &Session, from: usize, format: &Format) -> Result<()> {
    let (row, injected) = (Row::of(session), &project.given(&session.id)?);
    let injected_bytes = injected.iter().map(|given| given.bytes).sum();
    if format.json {
        let turns =
            session.parsed.as_ref().map(|parsed| project.last_turns(parsed, usize::MAX)).transpose()?;
        let turns =
            turns.into_iter().flatten().filter(|turn| turn.number >= from).map(ShownTurn::from).collect();
        return output::json(&Shown { row, digests: &session.reports, turns, injected, injected_bytes });
    }
    say!("{}", row.cells().join("  "));
    row.forked_from.inspect(|origin| say!("Forked from {origin}"));
    session.reports.iter().for_each(|report| say!("\n{}", digest_text(report)));
    if let Some(parsed) = &session.parsed {
        project.each_turn(parsed, from, |turn| {
            say!("\n{}", turn_text(parsed, &turn));
            ControlFlow::Continue(())
        })?;
    }
    if !injected.is_empty() {
        say!("\nctx gave this session {injected_bytes} bytes:");
    }
    for Given { at, kind, bytes, text, .. } in injected {
        let text = text.as_deref().unwrap_or("(erased with a session that it quoted)");
        say!(
            "\n{kind:?}, {}, {bytes} bytes\n        {}",
            describe::time(*at),
            text.replace('\n', "\n        ")
        );
    }
    Ok(())
}

fn scan_lines(scan: &Scan) -> Vec<String> {
    let has_news = |each: &&AgentScan| each.sessions + each.not_understood + each.damaged.len() > 0;
    let row = |each: &AgentScan| {
        let counted = |count, what| if count > 0 { format!("{count} {what}") } else { String::new() };
        [
            each.agent.to_string(),
            format!("{} session(s)", each.sessions),
            format!("{} new or changed", each.updated),
            counted(each.not_understood, "record(s) not understood"),
            counted(each.damaged.len(), "damaged file(s)"),
        ]
    };
    let mut lines = output::table(
        scan.agents.iter().filter(has_news).map(row),
        "No agent has a session of this project.",
    );
    for each in &scan.agents {
        lines.extend(each.damaged.iter().map(|Damage { path, problem }| {
            let what = path
                .as_ref()
                .map_or_else(|| format!("the store of {}", each.agent), |path| path.display().to_string());
            format!("Could not read all of {what}: {problem}")
        }));
    }
    lines.extend(
        (scan.expired > 0)
            .then(|| format!("Erased {} session(s) older than the retention period.", scan.expired)),
    );
    lines
}

fn retention(project: &Project, period: Option<Period>) -> Result<()> {
    let erased = period.map(|Period(days)| project.set_retention_days(days)).transpose()?.unwrap_or(0);
    match project.retention_in_force()? {
        Some(days) => say!("Sessions are erased {days} day(s) after their last activity."),
        None => say!("Sessions are kept until you remove them."),
    }
    if erased > 0 {
        say!("Erased {erased} older session(s).");
    }
    Ok(())
}
