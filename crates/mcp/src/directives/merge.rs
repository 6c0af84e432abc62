//! Asks an agent to merge what could not be merged by rule.

use anyhow::Result;
use ctx_pages::diff::PageDiff;
use ctx_pages::text::clip;
use ctx_sync::{SHOWN_CONFLICTS, TrueConflict};

use crate::call::Call;
use crate::{quote, reading};

/// For the three versions of all the pages shown.
const VERSIONS_BYTES: usize = 21_000;
/// For the three lists of sections of all the pages shown.
const SUMMARIES_BYTES: usize = 3_000;

/// `outcome` says what became of the batch's other pages.
pub fn merge_required(call: &Call, conflicts: &[TrueConflict], outcome: &str) -> Result<String> {
    let shown = &conflicts[..conflicts.len().min(SHOWN_CONFLICTS)];
    let files = shown.iter().enumerate().map(|(index, conflict)| {
        let header = format!("─── FILE {}/{}: {} ───", index + 1, conflicts.len(), conflict.path);
        Ok(format!("{header}\n{}", file(call, conflict, shown.len())?))
    });
    let files = files.collect::<Result<Vec<_>>>()?.join("\n\n");
    let later = match conflicts.len() - shown.len() {
        0 => String::new(),
        count => format!("\n  3. That push will show the other {count} file(s)."),
    };
    Ok(format!(
        "<MERGE_REQUIRED>
Push rejected: {} file(s) have moved on the server since your edit, in the lines that you changed too.
The rest of the batch: {outcome}

{files}

STEPS for the agent:
  1. For each file above, call ctx_write_page(slug=..., type=..., body=<merged body>). The body must keep what
     BOTH sides meant, the server's other changes included. Where sections conflict, combine them; do not pick one.
     Tags and other frontmatter merge by themselves, except a key that is listed as conflicting.
  2. Call ctx_push again with the SAME filters. The merged page then replaces the server's version shown here.
     A page that you have not rewritten gets this directive again. There is no need to call ctx_pull.{later}
</MERGE_REQUIRED>",
        conflicts.len()
    ))
}

fn file(call: &Call, conflict: &TrueConflict, share: usize) -> Result<String> {
    let TrueConflict { path, ours, theirs, .. } = conflict;
    let ancestor = conflict.ancestor.as_deref().unwrap_or_default();
    let ancestor_sha = conflict.ancestor_sha.filter(|_| conflict.ancestor.is_some()).map(|sha| sha.short());
    let list = |lines: Vec<String>| {
        let text =
            lines.iter().map(|line| format!("    {}\n", quote::defuse(&clip(line, 150)))).collect::<String>();
        let shown = quote::prefix(&text, SUMMARIES_BYTES / 3 / share);
        if shown.len() < text.len() { format!("{}\n    ...\n", shown.trim_end()) } else { text }
    };
    let origin = match (&ancestor_sha, &conflict.ancestor) {
        (Some(sha), _) => sha,
        (None, Some(_)) => "an earlier version",
        (None, None) => "none (each side created this page)",
    };
    let mut text = format!(
        "  ancestor (both diverged from):  {origin}
  server now:                     {}

  YOUR changes vs ancestor:
{}
  SERVER changes vs ancestor:
{}
  CONFLICTING regions (both sides changed):
{}",
        theirs.sha.short(),
        list(PageDiff::between(ancestor, ours).summary()),
        list(PageDiff::between(ancestor, &theirs.text).summary()),
        list(conflict.places.clone()),
    );

    // The ancestor matters least, so it gives way first.
    let budget = VERSIONS_BYTES / share;
    let ancestor_budget =
        budget.saturating_sub(quote::size(ours) + quote::size(&theirs.text)).max(budget / 7);
    let side_budget = budget - ancestor_budget.min(quote::size(ancestor));
    let our_budget = side_budget.saturating_sub(quote::size(&theirs.text)).max(side_budget / 2);
    let their_budget = side_budget - our_budget.min(quote::size(ours));
    call.unread(path, |unread| {
        unread.expect(Some(theirs.sha.short()), &ctx_redact::redact(&theirs.text));
        if call.seen(path).as_ref() != Some(ours) {
            unread.expect(None, &ctx_redact::redact(ours));
        }
    });
    call.mark_seen(path, ours);
    let version = |sha, attributes: &[_], text, budget| {
        reading::excerpt(call, path, sha, attributes, &ctx_redact::redact(text), 0, budget)
    };
    text += "\n  --- ANCESTOR VERSION ---\n";
    text += &match (&conflict.ancestor, ancestor_sha) {
        (Some(_), sha @ Some(_)) => version(sha, &[], ancestor, ancestor_budget)?,
        (Some(_), None) => quote::block("ctx-page", &[], quote::prefix(ancestor, ancestor_budget)),
        (None, _) => "(none)".to_owned(),
    };
    text += "\n  --- YOUR VERSION (the one you tried to push) ---\n";
    text += &version(None, &[], ours, our_budget)?;
    text += "\n  --- SERVER VERSION ---\n";
    text += &version(
        Some(theirs.sha.short()),
        &quote::provenance(theirs.pushed_by.as_ref()),
        &theirs.text,
        their_budget,
    )?;
    Ok(text)
}
