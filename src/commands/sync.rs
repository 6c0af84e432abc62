//! `ctx push` and `ctx pull`.

use std::process::ExitCode;

use anyhow::Result;
use ctx_pages::PageType;
use ctx_pages::diff::PageDiff;
use ctx_project::describe;
use ctx_project::distill::{Distillation, Fallback};
use ctx_project::push::{Action, Push as PlannedPush};
use ctx_project::read::Filter;
use ctx_sync::Arrival;
use ctx_sync::wire::Diff;

use super::{Context, Format, remote};
use crate::output::{self, say};

/// A pull of a whole wiki need not fill the screen.
const PULLED_PAGES_SHOWN: usize = 20;

#[derive(clap::Args)]
pub struct Push {
    /// Only pages with this tag
    #[arg(long)]
    tag: Option<String>,
    /// The same as --tag
    #[arg(long, value_name = "TAG")]
    feature: Option<String>,
    /// Only this type: concept, entity, analysis or source
    #[arg(long = "type", value_name = "TYPE")]
    kind: Option<PageType>,
    /// Commit message [default: ctx push (N pages)]
    #[arg(long, short)]
    message: Option<String>,
    /// Show what would be pushed, and send nothing
    #[arg(long)]
    dry_run: bool,
    /// Show each changed line in the preview
    #[arg(long, conflicts_with = "no_preview")]
    show_diff: bool,
    /// Skip the preview and its question
    #[arg(long)]
    no_preview: bool,
    /// Do not ask before changing or removing the team's pages; needed without a terminal
    #[arg(long, short)]
    yes: bool,
    /// Send a session's redacted turns to the server, whose model writes the reasoning page
    #[arg(long)]
    fallback_server: bool,
    /// The session to send [default: the latest]
    #[arg(long, value_name = "ID", requires = "fallback_server")]
    session: Option<String>,
}

impl Push {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let project = context.project()?;
        remote::warn_if_offered(&project);
        let tag = self.feature.filter(|tag| !tag.is_empty()).or(self.tag);
        let push = project.plan_push(Filter { tag, kind: self.kind }, None)?;
        push.plan.strays.iter().map(describe::problem).for_each(output::warning);
        if push.is_swapped {
            output::warning(describe::REMOTE_SWAPPED);
        }
        if !push.plan.actions.is_empty() && (self.dry_run || !self.no_preview) {
            output::lines(&preview(&push, self.show_diff)?);
        }
        let distillation = match self.fallback_server {
            true => announce(project.plan_fallback(&push, self.session.as_deref())?),
            false => None,
        };
        if self.dry_run {
            push.plan.held.iter().for_each(|(path, hold)| say!("  [HELD]  {path}  ({hold})"));
            if push.plan.actions.is_empty() {
                say!("{}", describe::nothing_to_push(push.plan.has_match));
            }
            say!("(dry-run; no changes sent)");
            return Ok(ExitCode::SUCCESS);
        }
        let changes_team_pages = push.plan.actions.values().any(|action| *action != Action::New);
        let sends_turns = distillation.as_ref().is_some_and(|distillation| !distillation.is_written);
        if (changes_team_pages || (sends_turns && output::has_terminal()))
            && !self.yes
            && !self.no_preview
            && !output::confirm("Push?", "changing the team's pages")?
        {
            say!("Nothing was pushed.");
            return Ok(ExitCode::FAILURE);
        }

        let message = self.message.as_deref();
        let source = distillation.as_ref().map(|distillation| distillation.source.clone());
        let pushed = output::with_progress("Pushing", |progress| match distillation {
            Some(distillation) => project.push_distilled(push, distillation, message, progress),
            None => push.send(message, "ctx", progress),
        })?;
        output::lines(&describe::pushed(&pushed));
        if let Some(source) = source.filter(|source| pushed.report.pushed.contains(source)) {
            say!("The reasoning is in {source}. Check it with `ctx show {}`.", source.slug);
        }
        describe::left_behind(&pushed).into_iter().for_each(output::error);
        for conflict in &pushed.report.conflicts {
            let who = conflict.theirs.pushed_by.as_ref().map_or("a teammate", |stamp| &stamp.author);
            let what = match conflict.ancestor {
                Some(_) => format!("changed the same lines ({})", conflict.places.join(", ")),
                None => "pushed a different page of that name".to_owned(),
            };
            output::error(format_args!("{} is in conflict: {who} {what}", conflict.path));
        }
        if !pushed.report.conflicts.is_empty() {
            output::hint("Run `ctx pull`, mend the lines between the markers, and push again.");
        }
        Ok(if pushed.is_complete() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

/// Says what `--fallback-server` is about to do.
fn announce(fallback: Fallback) -> Option<Distillation> {
    let reason = match fallback {
        Fallback::NoConclusions => "this push has no concept or analysis page",
        Fallback::NoSession => "no session of the last 6 hours has turns left to distil",
        Fallback::Ready(ready) if ready.is_written => {
            say!("{} distils this session already and goes along, so no turn is sent.", ready.source);
            return Some(*ready);
        }
        Fallback::Ready(ready) => {
            say!(
                "About to send {} redacted turn(s) of session {} to {}, whose model writes {}. The server keeps no turn.",
                ready.session.turns().count(),
                ready.session.id,
                ready.server.server().url(),
                ready.source
            );
            return Some(*ready);
        }
    };
    output::warning(format_args!("no reasoning page is written and no turn is sent: {reason}"));
    None
}

fn preview(push: &PlannedPush, show_diff: bool) -> Result<Vec<String>> {
    let renamed = push.plan.new_names();
    let actions: Vec<_> = push.plan.actions.iter().filter(|(path, _)| !renamed.contains(path)).collect();
    let mut lines = vec![format!("About to push {} page(s) to {}:", actions.len(), push.remote().name())];
    for (path, action) in actions {
        let needs_diff = *action == Action::Edit || (show_diff && *action == Action::New);
        let diff = if needs_diff { push.diff(path)? } else { PageDiff::default() };
        lines.push(match action {
            Action::New => format!("  [NEW]   {path}"),
            Action::Edit => format!("  [EDIT]  {path}  ({})", gist(&diff)),
            Action::Remove => format!("  [DEL]   {path}"),
            Action::MoveTo(target) => format!("  [MOVE]  {path} -> {target}"),
        });
        if show_diff && needs_diff {
            lines.extend(
                describe::diff(&Diff::new(None, None, diff)).iter().map(|line| format!("      {line}")),
            );
        }
    }
    Ok(lines)
}

/// Such as `frontmatter, ~ Trials, + Webhooks`.
fn gist(diff: &PageDiff) -> String {
    let frontmatter = (!diff.frontmatter.is_empty()).then(|| "frontmatter".to_owned());
    let sections = diff.changed_sections().map(|section| section.to_string().replace(" ## ", " "));
    let parts: Vec<_> = frontmatter.into_iter().chain(sections).collect();
    if parts.is_empty() { "layout only".to_owned() } else { parts.join(", ") }
}

#[derive(Default, clap::Args)]
pub struct Pull {
    /// Compare every page again, not only those changed since the last pull
    #[arg(long)]
    full: bool,
    #[command(flatten)]
    format: Format,
}

impl Pull {
    pub fn run(self, context: &Context) -> Result<ExitCode> {
        let project = context.project()?;
        remote::warn_if_offered(&project);
        let report = output::with_progress("Pulling", |progress| project.pull(self.full, None, progress))?;
        self.format.print(&report, || describe::pulled(&report, PULLED_PAGES_SHOWN))?;
        let needs_a_person =
            report.arrivals.values().any(|what| matches!(what, Arrival::Conflicted | Arrival::Deferred(_)));
        Ok(if needs_a_person { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}
