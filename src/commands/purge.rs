//! `ctx purge`.

use std::io::{self, IsTerminal, Read};
use std::process::ExitCode;

use anyhow::{Context as _, Result, ensure};
use ctx_pages::purge::{MARKER, Secret};
use ctx_project::describe;
use ctx_sync::wire::PurgeReply;

use super::Context;
use crate::output::{self, say};

/// Leaves room for escapes in a request of 64 KiB.
const MAX_INPUT_BYTES: usize = 24 * 1024;
const PAGES_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Purge {
    /// Show where the secret is, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask; needed without a terminal
    #[arg(long, short)]
    yes: bool,
    // Taken only to be refused, since clap's own error would print it.
    #[arg(hide = true, allow_hyphen_values = true)]
    misplaced: Vec<String>,
}

impl Purge {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        ensure!(
            self.misplaced.is_empty(),
            "purge takes only --dry-run and --yes, since other users and your shell's history can see a command \
             line. Run `ctx purge` and paste the secret when asked, or `ctx purge --yes < FILE`"
        );
        let project = context.project()?;
        let remote = project.purging_server()?;
        let secret = read_secret()?;
        let lines = Secret::new(&secret)?.lines().len();
        if lines > 1 {
            say!("Each of {lines} lines is sought on its own.");
        }
        if self.dry_run || !self.yes {
            let found = remote.purge(&secret, true)?;
            output::lines(&whereabouts("It is in", &found));
            if self.dry_run {
                say!("(dry-run; nothing was changed)");
                return Ok(ExitCode::SUCCESS);
            }
            let question = format!("Replace it with {MARKER} for everyone? This cannot be undone.");
            if !output::confirm(&question, "purging")? {
                say!("Nothing was purged.");
                return Ok(ExitCode::FAILURE);
            }
        }
        let purged = remote.purge(&secret, false)?;
        output::lines(&whereabouts("Purged from", &purged));
        output::lines(&describe::purged(&project.drop_purged()?));
        say!("The server refuses it from now on. Teammates drop their copies at their next push or pull.");
        say!(
            "Revoke the secret too: it has been read, backups still hold it, and a weak one can be guessed from \
             the fingerprint that every member keeps."
        );
        purged.caveat.iter().for_each(output::warning);
        ensure!(
            purged.names == 0,
            "it is also in the name of {} page(s), and history keeps names. Rename them with `ctx mv`",
            purged.names
        );
        Ok(ExitCode::SUCCESS)
    }
}

fn read_secret() -> Result<String> {
    if io::stdin().is_terminal() {
        return Ok(dialoguer::Password::new()
            .with_prompt("The secret, not shown (for several lines, use `ctx purge --yes < FILE`)")
            .interact()?);
    }
    let mut bytes = Vec::new();
    io::stdin().take(MAX_INPUT_BYTES as u64 + 1).read_to_end(&mut bytes).context("cannot read stdin")?;
    ensure!(bytes.len() <= MAX_INPUT_BYTES, "stdin has more than 24 KiB; give only the secret");
    let (text, is_malformed) = ctx_pages::text::decode(&bytes);
    ensure!(!is_malformed, "stdin is not text; give the secret as it stands in the page");
    Ok(text.into_owned())
}

fn whereabouts(lead: &str, reply: &PurgeReply) -> Vec<String> {
    let PurgeReply { paths, versions, notes, .. } = reply;
    if versions + notes == 0 {
        return vec!["It is in no page, version or message on the server. Letter case matters.".to_owned()];
    }
    let headline =
        format!("{lead} {versions} version(s) of {} page(s), and {notes} message(s):", paths.len());
    let rest = (paths.len() > PAGES_SHOWN).then(|| format!("  and {} more", paths.len() - PAGES_SHOWN));
    let listed = paths.iter().take(PAGES_SHOWN).map(|path| format!("  {path}"));
    [headline].into_iter().chain(listed).chain(rest).collect()
}
