//! Results in words, where the command line and MCP say the same thing.

use std::collections::BTreeSet;

use ctx_pages::PagePath;
use ctx_pages::diff::{FieldChange, Status as SectionStatus};
use ctx_pages::text::one_line;
use ctx_sync::wire::{Commit, Diff, Evolution};
use ctx_sync::{Arrival, Hold, PullReport};
use jiff::Timestamp;

use crate::push::Pushed;
use crate::status::{Problem, Status};

/// How many unchanged lines are shown on each side of a change.
const CONTEXT_LINES: usize = 2;
const REMOTE_CHANGED: &str = "The remote is not the one last synced with, or was restored from a backup, so pages were compared by content.";
pub const PAUSED: &str = "ctx is paused for this project, so nothing new is read until `ctx resume`.";
pub const REMOTE_OFFERED: &str = "ctx.toml names a remote that is not in use. A person can see it, and agree to it, with `ctx remote accept`.";
pub const REMOTE_SWAPPED: &str =
    "This is not the remote last synced with, so a push sends it every page that it lacks.";

pub fn time(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M UTC").to_string()
}

pub fn status(status: &Status) -> Vec<String> {
    let remote = match (&status.remote.server_url, &status.remote.repo_id) {
        (Some(server), Some(repo)) => format!("{repo} on {server}"),
        (Some(address), None) if status.remote.is_git() => format!("{address} (git)"),
        (Some(server), None) => {
            format!("{server}, with no repo yet (`ctx remote set-repo ID` or `ctx join KEY`)")
        }
        (None, _) => "none (`ctx remote set URL` shares pages with a team)".to_owned(),
    };
    let mut lines = vec![format!("Project: {}", status.root), format!("Remote:  {remote}")];
    lines.push(match status.changes.len() {
        0 if status.is_swapped => format!("Pages:   {}", status.pages),
        0 => format!("Pages:   {}, nothing to push", status.pages),
        _ => format!("Pages:   {}, and these differ from the remote:", status.pages),
    });
    lines.extend(status.changes.iter().map(|entry| {
        let detail = entry.detail.as_ref().map(|detail| format!("  ({detail})")).unwrap_or_default();
        format!("  {:<9} {}{detail}", entry.status.name(), entry.path)
    }));
    lines.extend(status.is_paused.then(|| PAUSED.to_owned()));
    lines.extend(status.is_swapped.then(|| REMOTE_SWAPPED.to_owned()));
    lines.extend(status.is_offered_remote.then(|| REMOTE_OFFERED.to_owned()));
    lines
}

pub fn problem(problem: &Problem) -> String {
    format!("{}: {}", problem.file, problem.problem)
}

pub fn nothing_to_push(has_match: bool) -> &'static str {
    if has_match {
        "Nothing to push (no changes to send)"
    } else {
        "Nothing to push (no pages match filters)"
    }
}

/// What a push achieved. Its first line is the headline.
pub fn pushed(pushed: &Pushed) -> Vec<String> {
    let report = &pushed.report;
    let head = report.head.map(|head| format!("; HEAD={}", head.short())).unwrap_or_default();
    let mut lines = vec![match (report.pushed.len(), report.removed.len()) {
        (0, 0)
            if pushed.is_complete() && !report.arrivals.values().any(|what| *what == Arrival::CameBack) =>
        {
            nothing_to_push(pushed.has_match).to_owned()
        }
        (0, 0) => "Nothing was pushed".to_owned(),
        (count, removed) if removed == pushed.renamed => format!("Pushed {count} page(s){head}"),
        (count, removed) => format!("Pushed {count} page(s) and removed {}{head}", removed - pushed.renamed),
    }];
    lines.extend(report.remote_changed.then(|| REMOTE_CHANGED.to_owned()));
    lines.extend(report.arrivals.iter().map(|(path, what)| arrival(path, what)));
    lines.extend(purged(&pushed.purged));
    lines.extend(pushed.unconfirmed.iter().map(|PagePath { slug, .. }| {
        format!("{slug} cites lines that were typed by hand, and a teammate may have others there; run `ctx cite {slug}` and push again")
    }));
    let private = report.held.values().filter(|hold| **hold == Hold::Private).count();
    lines.extend((private > 0).then(|| format!("{private} private page(s) stayed on this machine")));
    lines
}

/// Each page that a push left behind for a reason other than a conflict or privacy.
pub fn left_behind(pushed: &Pushed) -> Vec<String> {
    let held = pushed.report.held.iter().filter(|(_, hold)| **hold != Hold::Private);
    let reasons = held
        .map(|(path, hold)| (path, hold.to_string()))
        .chain(pushed.report.failed.iter().map(|(path, why)| (path, why.clone())));
    reasons.map(|(path, reason)| format!("{path} was not pushed: {reason}")).collect()
}

/// What a pull did. Ordinary arrivals are listed up to `most`; the others always are.
pub fn pulled(report: &PullReport, most: usize) -> Vec<String> {
    use Arrival::{CameBack, Conflicted, Created, Merged, Removed, Updated};
    let count =
        |is_counted: fn(&Arrival) -> bool| report.arrivals.values().filter(|what| is_counted(what)).count();
    let mut headline = format!(
        "Pulled {} page(s)",
        count(|what| matches!(what, Created | Updated | Merged | Conflicted | CameBack))
    );
    match count(|what| *what == Removed) {
        0 if report.arrivals.is_empty() => headline += "; already up to date",
        0 => {}
        removed => headline += &format!(" and removed {removed}"),
    }
    let mut lines =
        vec![headline + &report.head.map(|head| format!("; HEAD={}", head.short())).unwrap_or_default()];
    lines.extend(report.remote_changed.then(|| format!("{REMOTE_CHANGED} Push to send what it lacks.")));
    lines.extend(purged(&report.purged));
    let (ordinary, notable): (Vec<_>, Vec<_>) =
        report.arrivals.iter().partition(|(_, what)| matches!(what, Created | Updated | Removed));
    lines.extend(notable.iter().chain(ordinary.iter().take(most)).map(|(path, what)| arrival(path, what)));
    lines.extend((ordinary.len() > most).then(|| format!("  and {} more", ordinary.len() - most)));
    lines.extend(
        report.ignored.iter().map(|file| format!("  ignored   {:?}  ({})", one_line(&file.path), file.error)),
    );
    lines
}

/// The files from which a purged secret was taken.
pub fn purged(paths: &BTreeSet<PagePath>) -> Vec<String> {
    let marker = ctx_pages::purge::MARKER;
    let line = |path| format!("  {:<9} {path}  (a leaked secret in your copy is now {marker})", "purged");
    paths.iter().map(line).collect()
}

fn arrival(path: &PagePath, arrival: &Arrival) -> String {
    let (word, detail) = match arrival {
        Arrival::Created => ("new", String::new()),
        Arrival::Updated => ("updated", String::new()),
        Arrival::Removed => ("removed", String::new()),
        Arrival::Merged => ("merged", "a teammate's edits and yours".to_owned()),
        Arrival::Conflicted => {
            ("conflict", "mend the lines between the <<<<<<< and >>>>>>> markers, then push".to_owned())
        }
        Arrival::KeptEdited => ("kept", "a teammate removed it, but it has your edits".to_owned()),
        Arrival::CameBack => ("back", "you removed it, but a teammate has edited it".to_owned()),
        Arrival::FollowedTo(target) => ("renamed", format!("the edits to it are now in {target}")),
        Arrival::Deferred(reason) => ("waiting", reason.clone()),
    };
    if detail.is_empty() { format!("  {word:<9} {path}") } else { format!("  {word:<9} {path}  ({detail})") }
}

pub fn commit(commit: &Commit) -> String {
    let note = match (&commit.former_path, commit.removed) {
        (_, true) => "  (removed the page)".to_owned(),
        (Some(former), _) => format!("  (as {former})"),
        _ => String::new(),
    };
    format!(
        "{}  {}  {}  {}{note}",
        commit.sha.short(),
        time(commit.time),
        one_line(&commit.author),
        one_line(&commit.message)
    )
}

pub fn diff_header(path: &PagePath, diff: &Diff) -> String {
    let from = diff.from_sha.map_or("(nothing)".to_owned(), |sha| sha.short());
    format!("{path}  {from} -> {}", diff.to_sha.map_or("(this machine)".to_owned(), |sha| sha.short()))
}

/// Each changed key and section. Lines of text are indented by four spaces and keep their `+` or `-`.
pub fn diff(diff: &Diff) -> Vec<String> {
    let value = |value: &serde_json::Value| value.as_str().map_or_else(|| value.to_string(), one_line);
    let field = |sign, change: &FieldChange, shown: String| format!("    {sign} {}: {shown}", change.field);
    let fields = &diff.frontmatter;
    let mut lines: Vec<_> = (!fields.is_empty()).then(|| "~ frontmatter".to_owned()).into_iter().collect();
    lines.extend(
        fields
            .changed
            .iter()
            .map(|change| field('~', change, format!("{} -> {}", value(&change.from), value(&change.to)))),
    );
    lines.extend(fields.added.iter().map(|change| field('+', change, value(&change.to))));
    lines.extend(fields.removed.iter().map(|change| field('-', change, value(&change.from))));
    for part in diff
        .parts()
        .filter(|part| part.change.status != SectionStatus::Unchanged || part.introduced_by.is_some())
    {
        let origin = part.introduced_by.as_ref().map(|commit| {
            format!(
                "  (added by {} in {}, {})",
                one_line(&commit.author),
                commit.sha.short(),
                time(commit.time)
            )
        });
        lines.push(format!("{}{}", part.change, origin.unwrap_or_default()));
        let all: Vec<_> = part.change.line_diff.lines().collect();
        let kept = near_changes(&all, CONTEXT_LINES).into_iter().map(|at| at.map_or("  ...", |at| all[at]));
        lines.extend(kept.map(|line| format!("    {line}").trim_end().to_owned()));
    }
    if lines.is_empty() { vec!["No changes.".to_owned()] } else { lines }
}

/// The positions of a diff's lines that are within `context` of a change. `None` stands for a run of the others.
pub fn near_changes(lines: &[&str], context: usize) -> Vec<Option<usize>> {
    let is_near = |at: &usize| {
        let around = &lines[at.saturating_sub(context)..lines.len().min(at + context + 1)];
        around.iter().any(|line| line.starts_with(['+', '-']))
    };
    let mut kept: Vec<_> = (0..lines.len()).map(|at| Some(at).filter(is_near)).collect();
    kept.dedup();
    kept
}

pub fn evolution(evolution: &Evolution) -> Vec<String> {
    let entries = evolution
        .entries
        .iter()
        .map(|entry| [vec![String::new(), commit(&entry.commit)], diff(&entry.diff)].concat());
    std::iter::once(format!("{}, newest change first", evolution.path)).chain(entries.flatten()).collect()
}
