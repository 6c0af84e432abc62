//! Verdicts in words, for people and agents alike.

use ctx_pages::PagePath;
use ctx_pages::text::one_line;

use super::{CheckedAnchor, CheckedPage, Cited, Explained, Toucher, Verdict, Why};
use crate::read::PageInfo;

/// The few words that go beside a page's name in a list. A sound page has none.
pub fn label(verdict: Option<Verdict>, superseded_by: Option<&str>) -> Option<String> {
    let doubt = match verdict {
        Some(Verdict::Changed) => Some("code changed"),
        Some(Verdict::Gone) => Some("code gone"),
        Some(Verdict::Unmerged) => Some("code unmerged"),
        _ => None,
    };
    let retired = superseded_by.map(|name| format!("superseded by {}", ctx_pages::text::clip(name, 100)));
    retired.or(doubt.map(str::to_owned))
}

pub fn anchor(CheckedAnchor { cited, finding, is_inferred, .. }: &CheckedAnchor) -> String {
    let now =
        finding.at.as_ref().filter(|at| *at != cited).map(|at| format!(", now at {at}")).unwrap_or_default();
    let commit = finding.commit.as_ref().map(|id| format!(" in {id:.8}")).unwrap_or_default();
    let what = match finding.verdict {
        Verdict::Current => format!("is current{now}"),
        Verdict::Moved => format!("was moved{commit}{now}"),
        Verdict::Changed => format!("was changed{commit}{now}"),
        Verdict::Gone => {
            format!("is gone, removed{}", if commit.is_empty() { " from this checkout" } else { &commit })
        }
        // With no fingerprint, nothing shows that it ever existed.
        Verdict::Unmerged if cited.lines.is_none() || *is_inferred => {
            "is unmerged: this branch never had it, or its path is mistyped".to_owned()
        }
        Verdict::Unmerged => "is unmerged: this branch never had it".to_owned(),
        Verdict::Unknown => "is unknown: it cannot be found or read here, and no history says why".to_owned(),
    };
    format!("{cited} {what}{}", if *is_inferred { " (typed by hand, not confirmed)" } else { "" })
}

/// What a reader must know before trusting a page.
pub fn cautions(page: &PageInfo, successor: Option<&PagePath>, checked: Option<&CheckedPage>) -> Vec<String> {
    let retired = page.meta.superseded_by.as_ref().map(|name| match successor {
        Some(path) => format!("This page is superseded by {}; read {path} instead.", path.slug),
        None => format!("This page is superseded by {name}, which leads to no current page here; try `ctx pull`, then `ctx check`."),
    });
    let code = checked.into_iter().flat_map(|checked| {
        let shifted =
            |it: &&CheckedAnchor| it.finding.at.as_ref() != Some(&it.cited) || !it.finding.verdict.holds();
        checked.anchors.iter().filter(shifted).map(anchor).chain(checked.problems.iter().cloned())
    });
    retired.into_iter().chain(code).collect()
}

pub fn cited(cited: &Cited) -> Vec<String> {
    let places: Vec<_> = cited.citations.iter().map(ToString::to_string).collect();
    let headline = (!places.is_empty()).then(|| format!("It cites {}.", places.join(", ")));
    headline.into_iter().chain(cited.notes.iter().map(|note| format!("Note: {note}."))).collect()
}

pub fn why(why: &Why) -> Vec<String> {
    let mut lines = Vec::new();
    if why.pages.is_empty() {
        let absent = if why.exists { "" } else { " This checkout has no such file or folder." };
        lines.push(format!("No page cites {}.{absent}", why.place));
    }
    for page in &why.pages {
        lines.extend((!lines.is_empty()).then(String::new));
        lines.extend(explained(page, ""));
    }
    if !why.more.is_empty() {
        let slugs: Vec<_> = why.more.iter().take(30).map(ToString::to_string).collect();
        lines.push(format!("\n{} more page(s): {}", why.more.len(), slugs.join(", ")));
    }
    if why.pages.is_empty() && !why.nearby.is_empty() {
        let places: Vec<_> = why.nearby.iter().take(10).map(ToString::to_string).collect();
        lines.push(format!("Pages cite other lines of the file: {}", places.join(", ")));
    }
    lines.extend((!why.sessions.is_empty()).then(|| "\nYour sessions that touched it:".to_owned()));
    lines.extend(why.sessions.iter().map(|Toucher { id, harness, time, is_written, turn, about }| {
        let turn = turn.map(|turn| format!(", turn {turn}")).unwrap_or_default();
        format!(
            "  {} {harness} {id} ({}{turn}): {about}",
            time.strftime("%F"),
            if *is_written { "edited" } else { "read" }
        )
    }));
    lines
}

fn explained(page: &Explained, indent: &str) -> Vec<String> {
    let origin = match (&page.pushed_by, page.updated) {
        (Some(stamp), _) => format!(", pushed by {} {}", one_line(&stamp.author), stamp.time.strftime("%F")),
        (None, Some(updated)) => format!(", {}", updated.strftime("%F")),
        (None, None) => String::new(),
    };
    let label =
        label(page.verdict, page.superseded_by.as_deref()).map(|it| format!(" [{it}]")).unwrap_or_default();
    let mut lines =
        vec![format!("{indent}{} ({}{origin}){label}: {}", page.slug, page.path.kind, page.summary)];
    lines.extend(
        page.supersedes.iter().map(|old| format!("{indent}  It supersedes {old}, which cites this code.")),
    );
    lines.extend(page.anchors.iter().take(10).map(|it| format!("{indent}  {}", anchor(it))));
    for passage in page.passages.iter().filter(|passage| passage.text != page.summary) {
        lines.extend((!passage.heading.is_empty()).then(|| format!("{indent}  {}:", passage.heading)));
        lines.extend(passage.text.lines().map(|line| format!("{indent}    {line}")));
    }
    lines.extend((!page.trail.is_empty()).then(|| format!("{indent}  Reasoning trail:")));
    lines.extend(page.trail.iter().flat_map(|source| explained(source, "    ")));
    lines
}
