//! `ctx mcp`.

use std::env;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use ctx_mcp::{HttpServer, Launch};
use ctx_project::Environment;
use ctx_store::{HookLog, McpToken};

use super::{Context, wiring};
use crate::output::{self, say};

const TOKEN_VARIABLE: &str = "CONTEXO_MCP_TOKEN";
const BRIEFED_VARIABLE: &str = "CONTEXO_BRIEFED_BY_HOOK";
const SHORTEST_TOKEN: usize = 16;

#[derive(clap::Args)]
pub struct Mcp {
    #[command(subcommand)]
    action: Option<wiring::Action>,
    /// Serve Streamable HTTP on 127.0.0.1, to clients that send this project's token (or CONTEXO_MCP_TOKEN)
    #[arg(long)]
    http: bool,
    /// The port for --http; 0 takes any that is free
    #[arg(long, value_name = "N", default_value_t = 4949, requires = "http")]
    port: u16,
}

impl Mcp {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        if let Some(action) = self.action {
            ensure!(!self.http, "--http starts a server; leave it out to install, remove or check one");
            return action.run_for_mcp(context);
        }
        if self.http {
            return serve_http(context, self.port);
        }
        if output::has_terminal() {
            output::hint(
                "This waits for an agent on stdin, and `ctx init` has agents start it. Ctrl-C stops it.",
            );
        }
        let mut folders = vec![context.start()?];
        folders
            .extend(env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from).filter(|_| context.root.is_none()));
        // A plugin's server may start before its hook has ever run here, and would repeat the brief.
        if let Some(agent) = env::var(BRIEFED_VARIABLE).ok().and_then(|agent| agent.parse().ok())
            && let Ok(layout) = context.layout()
        {
            let _ = HookLog::new(&layout, agent).note_recalls();
        }
        let claude_session = env::var("CLAUDE_CODE_SESSION_ID").ok().filter(|id| !id.is_empty());
        ctx_mcp::serve_stdio(Launch { folders, claude_session, environment: Environment::from_process()? })?;
        Ok(ExitCode::SUCCESS)
    }
}

fn serve_http(context: &Context, port: u16) -> Result<ExitCode> {
    let (layout, environment) = (context.layout()?, Environment::from_process()?);
    let (token, source) = match env::var(TOKEN_VARIABLE).ok().filter(|token| !token.trim().is_empty()) {
        Some(token) => (token.trim().to_owned(), TOKEN_VARIABLE.to_owned()),
        None => {
            let McpToken { secret, file } = McpToken::load_or_create(&layout, &environment.user)?;
            (secret, file.display().to_string())
        }
    };
    ensure!(
        token.len() >= SHORTEST_TOKEN && token.bytes().all(|byte| byte.is_ascii_graphic()),
        "the token in {source} must be {SHORTEST_TOKEN} or more ASCII characters with no spaces; remove it, and ctx makes one"
    );
    let server = HttpServer::bind(port)?;
    say!("{}", server.url());
    output::hint(format_args!("clients send `Authorization: Bearer TOKEN`, with the token in {source}"));
    // The session that started this process, if any, is not its clients'.
    server.run(Launch { folders: vec![context.start()?], claude_session: None, environment }, &token)?;
    Ok(ExitCode::SUCCESS)
}
