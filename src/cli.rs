//! The list of commands.

use std::fs;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context as _, Result};
use clap::{CommandFactory, Parser, Subcommand};

use crate::commands::{
    Context, account, admin, anchors, capture, doctor, export, history, ingest, init, mcp, pages, purge,
    recall, remote, search, server, sessions, sync, team, threads, tokens, ui, wiring,
};

const FIRST_STEPS: &str = "\
To start, run `ctx init` in a project and restart your agent. `ctx doctor` says whether that worked, \
and `ctx remote set GIT-URL` shares its pages with a team.";

/// Shared memory for coding agents: capture sessions, distil them into pages, sync them across a team.
#[derive(Parser)]
#[command(name = "ctx", version, after_help = FIRST_STEPS)]
pub struct Cli {
    /// Project folder [default: found from the current folder]
    #[arg(long, global = true, value_name = "DIR")]
    root: Option<PathBuf>,
    #[command(subcommand)]
    command: Command,
}

// Building every command's flags would take a tenth of a quick command's time, so each is built when it is used.
// A doc comment on a struct of flags would then replace the command's own line of help.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Create the store for this project and connect your agents to it
    Init(init::Init),
    /// Search pages and past sessions
    Search(search::Search),
    /// Open the dashboard: see what your agents know
    Ui(ui::Ui),
    #[command(flatten)]
    Pages(pages::Command),
    #[command(flatten)]
    Recall(recall::Command),
    #[command(flatten)]
    Anchors(anchors::Command),
    /// Send changed pages to the team
    Push(sync::Push),
    /// Fetch the team's pages, merging them with your edits
    Pull(sync::Pull),
    #[command(flatten)]
    History(history::Command),
    /// Choose or show where this project syncs
    #[command(subcommand)]
    Remote(remote::Command),
    /// Sign in to a team server, or keep a token for one
    Login(account::Login),
    /// Forget the token for a team server
    Logout(account::Server),
    /// Log in, log out, or check your token
    #[command(subcommand)]
    Auth(account::Auth),
    /// Make, list, revoke or renew your tokens
    #[command(subcommand)]
    Token(tokens::Command),
    #[command(flatten)]
    Team(team::Command),
    /// Remove a leaked secret from the team's whole history; it is asked for, or read from stdin
    Purge(purge::Purge),
    /// Write the plan, key files and git state to .ctxfile/, for agents without MCP
    Export(export::Export),
    /// List, read or erase this project's sessions from every agent
    #[command(subcommand)]
    Sessions(sessions::Command),
    /// Switch ctx off for this project; what happens meanwhile is never read
    Pause,
    /// Switch ctx on again after `ctx pause`
    Resume,
    /// List, read, share or close threads: named work that any agent can resume
    Threads(threads::Threads),
    /// Review the sessions that agents reported, or get the prompt that asks for one
    #[command(subcommand)]
    Ingest(ingest::Command),
    /// Take in sessions from a full export, or from a payload copied out of a chat
    Import(ingest::Import),
    /// Look at the buffers in which hooks record each turn
    #[command(subcommand)]
    Capture(capture::Command),
    /// Install, remove or check the hooks that capture turns and recall memory
    #[command(subcommand)]
    Hooks(wiring::Action),
    /// Serve MCP on stdin and stdout or over HTTP, or install, remove or check that server
    Mcp(mcp::Mcp),
    /// Check whether anything is being captured, and say how to mend what is not
    Doctor(doctor::Doctor),
    /// Remove ctx from every agent's settings for this project
    Detach(wiring::Detach),
    /// Run the team server
    Serve(server::Serve),
    /// Administer the team server, on its machine and with its settings
    #[command(subcommand)]
    Admin(admin::Admin),
    /// Print a completion script for your shell
    Completions {
        /// The shell that will load it
        shell: clap_complete::Shell,
    },
    /// Write a man page for each command into a folder
    Man {
        /// Such as ~/.local/share/man/man1; it is created if need be
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
}

impl Cli {
    pub fn run(self) -> Result<ExitCode> {
        let context = Context { root: self.root };
        match self.command {
            Command::Init(command) => command.run(&context),
            Command::Search(command) => command.run(&context),
            Command::Ui(command) => command.run(&context),
            Command::Pages(command) => command.run(&context),
            Command::Recall(command) => command.run(&context),
            Command::Anchors(command) => command.run(&context),
            Command::Push(command) => command.run(&context),
            Command::Pull(command) => command.run(&context),
            Command::History(command) => command.run(&context),
            Command::Remote(command) => command.run(&context),
            Command::Login(command) => command.run(&context),
            Command::Logout(server) => server.logout(&context),
            Command::Auth(command) => command.run(&context),
            Command::Token(command) => command.run(&context),
            Command::Team(command) => command.run(&context),
            Command::Purge(command) => command.run(&context),
            Command::Export(command) => command.run(&context),
            Command::Sessions(command) => command.run(&context),
            Command::Pause => sessions::pause(&context),
            Command::Resume => sessions::resume(&context),
            Command::Threads(command) => command.run(&context),
            Command::Ingest(command) => command.run(&context),
            Command::Import(command) => command.run(&context),
            Command::Capture(command) => command.run(&context),
            Command::Hooks(action) => action.run_for_hooks(&context),
            Command::Mcp(command) => command.run(&context),
            Command::Doctor(command) => command.run(&context),
            Command::Detach(command) => command.run(&context),
            Command::Serve(command) => command.run(),
            Command::Admin(command) => command.run(),
            Command::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "ctx", &mut script);
                crate::output::say!("{}", String::from_utf8_lossy(&script).trim_end());
                Ok(ExitCode::SUCCESS)
            }
            Command::Man { folder } => fs::create_dir_all(&folder)
                .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder))
                .map(|()| ExitCode::SUCCESS)
                .with_context(|| format!("cannot write man pages in {}", folder.display())),
        }
    }
}
