//! An export for reading. Everything quoted is in code spans or fences, so it stays text.

use ctx_pages::text::one_line;

use super::{Export, Profile};
use crate::describe;
use crate::snapshot::{GitState, Snapshot, TRUST};

pub fn render(export: &Export) -> String {
    let Snapshot { meta, plan, key_files, git_state, sessions, pages, .. } = &export.context;
    let profile = match export.profile {
        Profile::RepoSafe => "It holds only what is committed.",
        Profile::Full => "It holds sessions and uncommitted work: do not commit it.",
    };
    let commit = export.git_sha.as_ref().map(|sha| format!(" at commit `{sha:.12}`")).unwrap_or_default();
    let mut blocks = vec![
        format!("# Context of {}", code(&export.root_name)),
        format!(
            "> Exported {}{commit}. {profile}\n> `context.json`, beside this file, has it for programs.\n>\n> {TRUST}",
            describe::time(export.generated_at)
        ),
    ];
    let mut section = |title: &str, parts: Vec<String>, between: &str| {
        if !parts.is_empty() {
            blocks.push(format!("## {title}\n\n{}", parts.join(between)));
        }
    };
    section("Plan", plan.iter().map(|plan| fenced(plan)).collect(), "");
    section("Git state", git_state.iter().flat_map(git).collect(), "\n\n");
    let files = key_files.iter().map(|file| {
        let name = code(&file.path) + if file.truncated { " (truncated)" } else { "" };
        match &file.content {
            Some(content) => format!("### {name}\n\n{}\n", fenced(content)),
            None => format!("- {}", code(&file.path)),
        }
    });
    section("Key files", files.collect(), "\n");
    let sessions = sessions.iter().map(|session| {
        format!("### {} {}\n\n{}", code(&session.source), code(&session.session_id), fenced(&session.digest))
    });
    section("Agent sessions", sessions.collect(), "\n\n");
    let pages =
        pages.iter().map(|page| format!("- {} ({}): {}", code(&page.slug), page.kind, code(&page.summary)));
    section("Pages", pages.collect(), "\n");
    let left_out =
        meta.left_out.iter().map(|part| format!("- `{}`: {} {}", part.what, part.how, list(&part.next)));
    section("Left out", left_out.map(|line| line.trim_end().to_owned()).collect(), "\n");
    blocks.iter().map(|block| block.trim_end()).collect::<Vec<_>>().join("\n\n") + "\n"
}

fn git(state: &GitState) -> Vec<String> {
    let mut facts =
        vec![format!("- branch: {} (ahead {}, behind {})", code(&state.branch), state.ahead, state.behind)];
    let changes = [
        ("conflicted", &state.conflicted),
        ("staged", &state.staged),
        ("modified", &state.modified),
        ("untracked", &state.untracked),
    ];
    let changes = changes.into_iter().filter(|(_, paths)| !paths.is_empty());
    facts.extend(changes.map(|(name, paths)| format!("- {name}: {}", list(paths))));
    let commits = state
        .commits
        .iter()
        .map(|commit| format!("{:.7} {} ({})\n", commit.hash, commit.message, commit.author));
    let quoted = [state.diff_summary.clone(), commits.collect()].into_iter().filter(|text| !text.is_empty());
    [facts.join("\n")].into_iter().chain(quoted.map(|text| fenced(&text))).collect()
}

fn list(paths: &[String]) -> String {
    paths.iter().map(|path| code(path)).collect::<Vec<_>>().join(", ")
}

/// More backticks than `text` has in a row, and at least `fewest`.
fn ticks(text: &str, fewest: usize) -> String {
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(fewest.max(longest + 1))
}

fn code(text: &str) -> String {
    let (ticks, padding) = (ticks(text, 1), if text.is_empty() || text.contains('`') { " " } else { "" });
    format!("{ticks}{padding}{}{padding}{ticks}", one_line(text))
}

fn fenced(text: &str) -> String {
    let fence = ticks(text, 3);
    format!("{fence}\n{}\n{fence}", text.trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_text_cannot_end_its_quotation() {
        assert_eq!(fenced("a\n````\n# b\n"), "`````\na\n````\n# b\n`````");
        assert_eq!(code("`a`\n# b"), "`` `a` # b ``");
    }
}
