//! `ctx threads`.

use std::process::ExitCode;

use anyhow::Result;
use ctx_project::describe;
use ctx_project::threads::{Entry, Origin, Status, Summary};

use super::{Context, Format};
use crate::output;

#[derive(clap::Args)]
pub struct Threads {
    #[command(subcommand)]
    action: Option<Action>,
    /// Print JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Action {
    /// List the threads, the last active first (the default)
    List,
    /// Print a thread's sessions in order
    Show(Title),
    /// Write a thread into a page, for teammates to resume after your next push
    Share(Title),
    /// Mark a thread as finished; a new session opens it again
    Close(Title),
}

#[derive(clap::Args)]
struct Title {
    /// The thread's title, or words from it
    #[arg(required = true)]
    title: Vec<String>,
}

impl Title {
    fn get(&self) -> String {
        self.title.join(" ")
    }
}

impl Threads {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let (project, format) = (context.project()?, Format { json: self.json });
        match self.action.unwrap_or(Action::List) {
            Action::List => {
                let threads = project.threads()?;
                let none = "No threads. Ask an agent to save its session to one, or fetch shared ones with `ctx pull`.";
                format.print(&threads, || output::table(threads.iter().map(row), none))?;
            }
            Action::Show(title) => {
                let history = project.thread_history(Some(&title.get()))?;
                let lines = history.thread.iter().map(Summary::line).chain(history.entries.iter().map(entry));
                format.print(&history, || lines.collect())?;
            }
            Action::Share(title) => {
                let shared = project.share_thread(&title.get())?;
                if shared.left_out > 0 {
                    output::warning(format_args!(
                        "{} session(s) were left out, since the page is full",
                        shared.left_out
                    ));
                }
                let headline = match shared.added {
                    0 => format!("Nothing was added to .contexo/{}.", shared.path),
                    added => format!(
                        "Wrote {added} session(s) of \"{}\" to .contexo/{}.",
                        shared.title, shared.path
                    ),
                };
                let next =
                    "After `ctx push`, teammates can pull it and have their agent continue the thread.";
                format.print(&shared, || vec![headline, next.to_owned()])?;
            }
            Action::Close(title) => {
                let title = project.close_thread(&title.get())?;
                let said = format!("Closed \"{title}\". Saving a session to it opens it again.");
                format
                    .print(&serde_json::json!({"title": title, "status": Status::Closed}), || vec![said])?;
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn row(thread: &Summary) -> [String; 6] {
    [
        thread.title.clone(),
        format!("{} session(s)", thread.sessions),
        describe::time(thread.last_active),
        thread.last_harness.clone().unwrap_or_default(),
        if thread.page.is_some() { "shared" } else { "" }.to_owned(),
        if thread.status == Status::Closed { "closed" } else { "" }.to_owned(),
    ]
}

fn entry(entry: &Entry) -> String {
    let origin = match &entry.origin {
        Origin::Reported { id, door, .. } => format!("{id}, reported via {}", door.name()),
        Origin::Page { page, pushed_by: Some(stamp), .. } => format!("{page}, pushed by {}", stamp.author),
        Origin::Page { page, .. } => page.to_string(),
    };
    let harness = entry.harness.as_ref().map(|harness| format!(" in {harness}")).unwrap_or_default();
    let text: Vec<_> = entry.text.lines().map(|line| format!("    {line}").trim_end().to_owned()).collect();
    format!("\n{}  {}{harness}  ({origin})\n{}", describe::time(entry.time), entry.kind(), text.join("\n"))
}
