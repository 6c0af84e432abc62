//! Tells a reader that the remote has a newer version.

use ctx_pages::PagePath;
use ctx_pages::text::{clip, one_line};
use ctx_project::describe;
use ctx_project::drift::Drift;

use crate::quote;

pub fn drift_notice(path: &PagePath, drift: &Drift) -> String {
    let line = |(commit, sections): &(ctx_sync::wire::Commit, Vec<String>)| {
        let what = match sections.join(", ") {
            _ if commit.removed => "removed or renamed the page".to_owned(),
            none if none.is_empty() => "no section changed".to_owned(),
            some => some,
        };
        let who = clip(&one_line(&commit.author), 60).into_owned();
        format!("- {}  {}  {who}: {}", commit.sha.short(), describe::time(commit.time), clip(&what, 240))
    };
    let mut lines: Vec<_> = drift.changes.iter().map(line).collect();
    lines.extend((!drift.is_whole).then(|| "- and perhaps more; ctx_history lists them".to_owned()));
    format!(
        "<DRIFT_NOTICE>\nThe remote has a newer version of {path} than the one below. Call ctx_pull before you rely \
         on this page or change it; that keeps any edits made here.\n{}\n</DRIFT_NOTICE>",
        quote::block(
            "ctx-data",
            &[("what", "changes, newest first".to_owned())],
            quote::prefix(&lines.join("\n"), 4_000)
        )
    )
}
