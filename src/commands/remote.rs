//! `ctx remote`, and what `ctx init` says about the team's remote.

use std::process::ExitCode;

use anyhow::{Context as _, Result};
use ctx_git_remote::GitAddress;
use ctx_project::account::RemoteSettings;
use ctx_project::remote::{Address, Candidate};
use ctx_project::{Error, Project, describe};
use ctx_sync::wire::RepoId;

use super::{Context, Format, sync};
use crate::output::{self, say};

const AS_PUBLIC: &str =
    "this remote holds the code, so whoever can read the code will be able to read every page that is pushed";
const NEXT_SYNC: &str =
    "`ctx pull` fetches its pages, `ctx push` sends yours, and `ctx remote share` offers it to teammates.";
const NEXT_ON_A_SERVER: &str = "That is taken for a team server, which needs `ctx login` and `ctx remote set-repo ID`, \
    or `ctx join KEY` with an invite. If it is a git repository, put git+ in front of the address.";

#[derive(clap::Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Choose a team server, or a git repository to keep the pages in
    Set {
        /// Such as https://ctx.example.com, git@example.com:acme/pages.git, a path, or origin
        // Parsed here and not by clap, whose errors would repeat a password in it.
        url: String,
        /// Do not ask before choosing the code's own remote
        #[arg(long, short)]
        yes: bool,
    },
    /// Choose the repo on that server; the first push creates it
    SetRepo {
        /// The repo's id, such as shop
        id: RepoId,
    },
    /// Show the remote and the repo
    Get(Format),
    /// Write the remote and the repo to ctx.toml, so that `ctx init` offers them to teammates
    Share,
    /// Show the remote that ctx.toml names, and use it if you agree
    Accept {
        /// Do not ask
        #[arg(long, short)]
        yes: bool,
    },
}

impl Command {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let project = context.project()?;
        let mut format = Format::default();
        match self {
            Command::Set { url, yes } => {
                let candidate = project.candidate(&url, &std::env::current_dir()?)?;
                if GitAddress::has_credentials(&url) {
                    output::warning("the credentials in that address are not kept; git will use its own");
                }
                if !is_exposure_agreed(&project, &candidate, yes)? {
                    say!("The remote was not changed.");
                    return Ok(ExitCode::FAILURE);
                }
                project.choose_remote(&candidate, true)?;
                output::lines(&lines(&project.remote_settings()?));
                output::hint(if project.remote().is_ok() { NEXT_SYNC } else { NEXT_ON_A_SERVER });
                return Ok(ExitCode::SUCCESS);
            }
            Command::SetRepo { id } => project.set_remote(None, Some(&id))?,
            Command::Get(given) => format = given,
            Command::Share => {
                let file = project.share_remote(&context.start()?)?;
                say!("Wrote {}. Commit it, and `ctx init` offers this remote to teammates.", file.display());
                return Ok(ExitCode::SUCCESS);
            }
            Command::Accept { yes } => {
                let offer = project.team_remote(&context.start()?)?;
                let offer = offer.context("there is no ctx.toml; `ctx remote share` writes one")?;
                show(&offer);
                return accept(context, &offer, yes);
            }
        }
        let settings = project.remote_settings()?;
        format.print(&settings, || lines(&settings))?;
        Ok(ExitCode::SUCCESS)
    }
}

fn lines(settings: &RemoteSettings) -> Vec<String> {
    let line = |label, value: &Option<String>, command| {
        format!("{label} {}", value.clone().unwrap_or_else(|| format!("not set (`ctx remote {command}`)")))
    };
    let is_git = settings.is_git();
    let address = line(if is_git { "Git:   " } else { "Server:" }, &settings.server_url, "set URL");
    let repo = line("Repo:  ", &settings.repo_id, "set-repo ID");
    if is_git && settings.repo_id.is_none() { vec![address] } else { vec![address, repo] }
}

/// Whether the candidate is not the code's own remote, or the person wants it all the same.
fn is_exposure_agreed(project: &Project, candidate: &Candidate, yes: bool) -> Result<bool> {
    let holds_code = candidate.is_code_remote
        || project.holds_code(candidate).unwrap_or_else(|error| {
            output::warning(format_args!(
                "git cannot reach it now, or tell whether it holds the code: {error}"
            ));
            false
        });
    if holds_code {
        output::warning(AS_PUBLIC);
    }
    Ok(!holds_code || yes || output::confirm("Keep the pages there?", "choosing the code's own remote")?)
}

fn show(offer: &Candidate) {
    let kind = if matches!(offer.address, Address::Git(_)) { "git remote" } else { "server" };
    say!("ctx.toml names the team's {kind}: {offer}");
    if offer.is_code_remote {
        output::warning(AS_PUBLIC);
    }
}

/// Asks about an offer that has been shown. Nothing talks to it before the answer is yes.
fn accept(context: &Context, offer: &Candidate, yes: bool) -> Result<ExitCode> {
    let project = context.project()?;
    let question = "Pull pages from there, and push yours there?";
    let is_agreed = (yes || output::confirm(question, "using the remote that ctx.toml names")?)
        && (offer.is_code_remote || is_exposure_agreed(&project, offer, yes)?);
    if !is_agreed {
        say!("It is not used. `ctx remote accept` asks again.");
        return Ok(ExitCode::FAILURE);
    }
    project.choose_remote(offer, false)?;
    say!("This project now syncs with {offer}.");
    if let Err(Error::NotConfigured(_)) = project.remote() {
        say!("Next: `ctx login`, or `ctx join KEY` with an invite, and then `ctx pull`.");
        return Ok(ExitCode::SUCCESS);
    }
    sync::Pull::default().run(context)
}

/// Ends `ctx init`, whose work stands whatever is wrong with the remote.
pub fn introduce(context: &Context, yes: bool) -> Result<()> {
    let project = context.project()?;
    match project.offered_remote(&context.start()?) {
        Ok(Some(offer)) => {
            say!("");
            show(&offer);
            if !yes && !output::has_terminal() {
                say!("It is not used until you agree to it with `ctx remote accept`.");
            } else if let Err(error) = accept(context, &offer, yes) {
                output::warning(error);
            }
        }
        Ok(None) if project.remote_settings()?.server_url.is_none() => say!(
            "To share pages with a team: `ctx remote set GIT-URL`, or `ctx login --server URL` for a team server."
        ),
        Ok(None) => {}
        Err(error) => output::warning(error),
    }
    Ok(())
}

/// The team may have moved, and left this person syncing alone.
pub fn warn_if_offered(project: &Project) {
    if project.is_offered_remote() && project.remote_settings().is_ok_and(|set| set.server_url.is_some()) {
        output::warning(describe::REMOTE_OFFERED);
    }
}
