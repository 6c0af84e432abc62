//! `ctx log`, `history`, `diff`, `evolution` and `activity`.

use std::num::NonZero;
use std::process::ExitCode;

use anyhow::Result;
use ctx_pages::ShaPrefix;
use ctx_project::describe;
use ctx_project::history::DiffOptions;
use ctx_sync::wire::{Commit, Event};

use super::pages::Name;
use super::{Context, Format};
use crate::output;

#[derive(clap::Args)]
pub struct Window {
    /// How many to show, newest first
    #[arg(long, short = 'n', value_name = "N", default_value = "50")]
    limit: NonZero<usize>,
    #[command(flatten)]
    format: Format,
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// List the team's commits
    Log(Window),
    /// List the commits that changed a page
    History {
        #[command(flatten)]
        name: Name,
        #[command(flatten)]
        window: Window,
    },
    /// Show a page's last change, or the changes between two commits, by section
    Diff {
        #[command(flatten)]
        name: Name,
        /// The older commit [default: the one before the newer]
        #[arg(long, value_name = "SHA")]
        from: Option<ShaPrefix>,
        /// The newer commit [default: the page's last change]
        #[arg(long, value_name = "SHA", conflicts_with = "local")]
        to: Option<ShaPrefix>,
        /// Show your unpushed edits
        #[arg(long)]
        local: bool,
        /// Say who added each section
        #[arg(long)]
        blame: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Show each change to a page, with its diff
    Evolution {
        #[command(flatten)]
        name: Name,
        /// Say who added each section
        #[arg(long)]
        blame: bool,
        #[command(flatten)]
        window: Window,
    },
    /// Show who pushed, joined, invited or removed whom
    Activity(Window),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let project = context.project()?;
        match self {
            Command::Log(Window { limit, format }) => {
                print_commits(&project.remote()?.timeline(limit.get())?, &format)?
            }
            Command::History { name, window: Window { limit, format } } => {
                print_commits(&project.history(&name.get(), limit.get())?.1, &format)?;
            }
            Command::Diff { name, from, to, local, blame, format } => {
                let (path, diff) = project.diff(&name.get(), &DiffOptions { from, to, local, blame })?;
                format.print(&diff, || {
                    [vec![describe::diff_header(&path, &diff)], describe::diff(&diff)].concat()
                })?;
            }
            Command::Evolution { name, blame, window: Window { limit, format } } => {
                let evolution = project.evolution(&name.get(), limit.get(), blame)?;
                format.print(&evolution, || describe::evolution(&evolution))?;
            }
            Command::Activity(Window { limit, format }) => {
                let activity = project.server()?.activity(limit.get())?;
                format.print(&activity, || {
                    output::table(activity.events.iter().map(event_row), "No activity yet.")
                })?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn print_commits(commits: &[Commit], format: &Format) -> Result<()> {
    format.print(&commits, || {
        output::table(commits.iter().map(|commit| [describe::commit(commit)]), "No commits yet.")
    })
}

fn event_row(event: &Event) -> [String; 4] {
    let detail = &event.detail;
    let mut what: Vec<_> = detail.member.iter().chain(detail.paths.iter().take(3)).cloned().collect();
    what.extend(detail.role.map(|role| format!("as {role}")));
    what.extend(detail.invite.as_ref().map(|id| format!("key {id}")));
    let more =
        detail.count.filter(|_| !detail.paths.is_empty()).unwrap_or(detail.paths.len()).saturating_sub(3);
    what.extend((more > 0).then(|| format!("and {more} more")));
    [output::unix_time(event.created_at), event.email.clone(), event.action.clone(), what.join(", ")]
}
