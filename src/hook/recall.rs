//! `ctx recall hook`, which gives an agent text. It prints that agent's envelope, or nothing.

use std::env;
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context as _, Result};
use ctx_agents::hook::Ask;
use ctx_agents::wiring::Role;
use ctx_project::recall::Refresh;
use ctx_project::{Environment, Project};
use ctx_store::{HookLog, Layout};

use super::{Flags, find_project, warn};
use crate::background;

pub fn run(flags: Flags) {
    let (caller, known) = flags.caller();
    let Some(mut ask) = Ask::read(caller, super::payload()) else { return };
    ask.session = flags.session().or(ask.session);
    ask.is_from_plugin = env::var_os("CLAUDE_PLUGIN_ROOT").is_some();
    let Some((layout, folder)) = find_project(flags.cwd, ask.agent, &ask.folders) else { return };
    if let Err(problem) = known.map_err(Into::into).and_then(|()| answer(&layout, &ask, &folder)) {
        warn(Role::Recall, format_args!("{problem:#}"));
    }
}

fn answer(layout: &Layout, ask: &Ask, folder: &Path) -> Result<()> {
    let log = HookLog::new(layout, ask.agent);
    if log.is_off() {
        return Ok(());
    }
    let project = Project::new(layout.clone(), Environment::from_process()?);
    let answer = project.answer(ask, folder)?;
    if !answer.text.is_empty() {
        io::stdout().write_all((ask.envelope(&answer.text) + "\n").as_bytes())?;
    }
    answer.problems.iter().for_each(|problem| warn(Role::Recall, problem));
    let Some(refresh) = answer.refresh else { return Ok(()) };
    if refresh == Refresh::Start {
        log.note_recalls()?;
    }
    if env::var_os("CONTEXO_REFRESH_DISABLE").is_none_or(|value| value != "1")
        && project.claim_refresh(refresh)?
    {
        background::start(folder, refresh != Refresh::Start).context("cannot start a refresh")?;
    }
    Ok(())
}
