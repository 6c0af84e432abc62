//! `ctx capture`: what the hooks have recorded.

use std::process::ExitCode;

use anyhow::{Context as _, Result};
use ctx_agents::wiring::Role;
use ctx_project::capture::{self, BufferStatus};
use ctx_store::Layout;
use jiff::Timestamp;

use super::Context;
use crate::hook;
use crate::output::{self, say};

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// List the sessions whose turns are recorded and not yet distilled
    Status {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Record a turn from the hook payload on stdin; always exits 0
    #[command(hide = true)]
    Turn(hook::Flags),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        match self {
            Command::Status { json } => status(context, json)?,
            Command::Turn(flags) => hook::run(Role::Capture, flags),
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn status(context: &Context, json: bool) -> Result<()> {
    let buffers = match Layout::find(&context.start()?) {
        Some(layout) => capture::status(&layout).context("capture: list pending")?,
        None => Vec::new(),
    };
    if json {
        return output::json(&buffers);
    }
    if buffers.is_empty() {
        say!("No pending capture buffers.");
        return Ok(());
    }
    say!("Pending capture buffers, newest first:");
    let now = Timestamp::now();
    for BufferStatus { session, agent, turns, modified } in buffers {
        let agent = agent.map(|agent| format!("{agent}, ")).unwrap_or_default();
        let plural = if turns == 1 { "" } else { "s" };
        let age = age(now.duration_since(modified).as_mins());
        say!("  {session}  ({agent}{turns} turn{plural}, last write {age} ago)");
    }
    Ok(())
}

pub(super) fn age(minutes: i64) -> String {
    match (minutes / (24 * 60), minutes / 60 % 24, minutes % 60) {
        (days @ 1.., hours, rest) => format!("{days}d {hours}h {rest}m"),
        (_, hours @ 1.., rest) => format!("{hours}h {rest}m"),
        _ => format!("{}m", minutes.max(0)),
    }
}
