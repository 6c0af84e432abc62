//! Says what installing or uninstalling did, and what is left for the user to do.

use std::process::ExitCode;

use anyhow::Result;
use ctx_agents::wiring::{Part, Profile, Reach};
use ctx_project::wiring::{Change, KeptBecause, Outcome, State, Wiring};

use super::{short, status};
use crate::output::{self, say};

/// Prints the changes under their agents. The exit code remembers any that failed.
pub fn print(wiring: &Wiring, changes: &[Change]) -> ExitCode {
    if changes.is_empty() {
        say!("Found nothing to change in the agents' settings.");
    }
    for group in changes.chunk_by(|one, next| one.agent == next.agent) {
        say!("{}", group[0].agent);
        group.iter().for_each(|change| say!("  {:<10}  {}", change.part, describe(wiring, change)));
    }
    let mut errors: Vec<_> = changes.iter().filter_map(|change| change.outcome.as_ref().err()).collect();
    errors.dedup_by_key(|error| error.to_string());
    errors.iter().for_each(output::error);
    if errors.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn describe(wiring: &Wiring, change: &Change) -> String {
    let file = short(wiring, &change.file);
    match &change.outcome {
        Ok(Outcome::Added) => format!("added to {file}"),
        Ok(Outcome::Updated) => format!("updated in {file}"),
        Ok(Outcome::AlreadyThere) => format!("already in {file}"),
        Ok(Outcome::SwitchedOn) => format!("already in {file}, and now on again here"),
        Ok(Outcome::Removed) => format!("removed from {file}"),
        Ok(Outcome::Kept(KeptBecause::UsedBy(projects))) => match &projects[..] {
            [project] => format!("kept in {file} for {}", project.display()),
            _ => format!("kept in {file} for {} other projects", projects.len()),
        },
        Ok(Outcome::Kept(KeptBecause::Committed)) => format!("kept in {file}, which is committed"),
        Ok(Outcome::Kept(KeptBecause::Handwritten)) => {
            format!("kept in {file}: written by hand, so yours to remove")
        }
        Err(_) => format!("failed in {file}"),
    }
}

pub fn print_steps_after_install(wiring: &Wiring, changes: &[Change]) -> Result<()> {
    let mut steps = Vec::from_iter(about_restarting(changes));
    steps.extend(about_committing(wiring, changes));
    for change in changes.iter().filter(|change| change.outcome.is_ok()) {
        for now in wiring.status(&[change.agent], change.part)? {
            let here = now.locations.iter().filter(|location| location.file == change.file);
            steps.extend(here.filter_map(|location| status::about_ignored_file(wiring, now.agent, location)));
            if now.state == State::NeedsApproval {
                steps.push(now.approval_advice(change.part));
            }
        }
        if change.part == Part::Mcp && is_edit(change) {
            steps.extend((Profile::of(change.agent).servers.advice)(change.reach).map(str::to_owned));
        }
    }
    if changes.iter().any(|change| change.reach == Reach::Shared)
        && !wiring.machine().bare_name_runs().is_ctx()
    {
        steps.push("Put this program on PATH as `ctx`: shared files call it by that name.".to_owned());
    }
    print_steps(steps);
    Ok(())
}

pub fn print_steps_after_uninstall(wiring: &Wiring, changes: &[Change]) {
    let mut steps = Vec::from_iter(about_restarting(changes));
    for change in changes {
        match change.outcome {
            Ok(Outcome::Kept(KeptBecause::Committed)) => steps.push(format!(
                "To remove the {} for the whole team, run `ctx {} uninstall --shared`.",
                change.part,
                change.part.subcommand()
            )),
            Ok(Outcome::Kept(KeptBecause::UsedBy(_)))
                if change.part == Part::Mcp && wiring.layout().store().is_dir() =>
            {
                steps.push(
                    "A server that was kept for other projects still answers here while .contexo exists. \
                 `ctx detach --purge` deletes it."
                        .to_owned(),
                )
            }
            _ => {}
        }
    }
    print_steps(steps);
}

fn is_edit(change: &Change) -> bool {
    matches!(change.outcome, Ok(Outcome::Added | Outcome::Updated | Outcome::Removed))
}

fn about_restarting(changes: &[Change]) -> Option<String> {
    let agents = changes.iter().filter(|change| is_edit(change)).map(|change| change.agent.to_string());
    Some(format!("Restart any open session of {}.", in_words(agents)?))
}

fn about_committing(wiring: &Wiring, changes: &[Change]) -> Option<String> {
    let shared = changes.iter().filter(|change| is_edit(change) && change.reach == Reach::Shared);
    Some(format!("Commit {}.", in_words(shared.map(|change| short(wiring, &change.file)))?))
}

/// "a, b and c", or `None` for no names.
fn in_words(names: impl Iterator<Item = String>) -> Option<String> {
    let mut names = distinct(names);
    let last = names.pop()?;
    Some(if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) })
}

fn print_steps(steps: Vec<String>) {
    if !steps.is_empty() {
        say!("\nNext:");
    }
    distinct(steps).iter().for_each(|step| say!("  - {step}"));
}

fn distinct(texts: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut seen = std::collections::HashSet::new();
    texts.into_iter().filter(|text| seen.insert(text.clone())).collect()
}
