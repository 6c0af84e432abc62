//! Asks an agent for a new team's first pages.

use ctx_pages::Slug;
use ctx_project::anchors::{CodeSurvey, DocumentKind, DocumentSurvey};

use super::distill::listed;
use crate::quote;

const MORE: &str = "Call this again once these are done.";

pub fn migrate(survey: &DocumentSurvey, room: usize) -> String {
    let DocumentSurvey { documents, left_out, covered, pages } = survey;
    if documents.is_empty() {
        return format!(
            "Nothing to migrate: no ADR, document or agent rule file was found beyond the {covered} that pages cover. \
             ctx_generate writes pages from the code instead."
        );
    }
    let mut lines = Vec::new();
    for group in documents.chunk_by(|one, other| one.kind == other.kind) {
        lines.push(format!("## {}", heading(group[0].kind)));
        lines.extend(
            group
                .iter()
                .map(|it| format!("- {}: {}", it.path, it.title).trim_end_matches([':', ' ']).to_owned()),
        );
    }
    lines.extend((*left_out > 0).then(|| format!("And {left_out} more. {MORE}")));
    format!(
        "Turn this project's documents into knowledge pages. {covered} that pages already cover are left out.

{}

STEP 1 — read them, in this order. Keep the decisions with their reasons, the constraints and the gotchas. Pass over
tutorials, reference lists and whatever the code itself says. Where a document and the code disagree, tell the user.

STEP 2 — call ctx_write_page once for each topic, with:
  type:              \"concept\" for a decision, \"entity\" for a system or service, \"analysis\" for a comparison
  reasoning_summary: the reason, on one line; agents see it before they edit the code
  files:             the lines of code that carry it out, such as \"src/net.py:31-35\", and the document's own path,
                     which marks it as migrated
  superseded_by:     for a decision that a later one replaced, that one's slug; write it first
{}",
        quote::data("documents", &lines, MORE, room),
        closing(pages),
    )
}

pub fn generate(survey: &CodeSurvey, room: usize) -> String {
    let CodeSurvey { modules, hot_files, covered, pages } = survey;
    if modules.is_empty() && hot_files.is_empty() {
        return format!(
            "Nothing to generate: no source code was found beyond the {covered} place(s) that pages cover."
        );
    }
    let mut lines = vec!["## Modules, the largest first".to_owned()];
    lines.extend(modules.iter().map(|(path, count)| format!("- {path} ({count} source file(s))")));
    lines.extend((!hot_files.is_empty()).then(|| "## The files that change most".to_owned()));
    lines.extend(hot_files.iter().map(|(path, count)| format!("- {path} ({count} recent commit(s))")));
    format!(
        "Write this project's first knowledge pages from its code. {covered} place(s) that pages already cover are left out.

{}

STEP 1 — read the main modules and the files that change most. `git log` on a file often gives the reason for
something odd in it. Write only what the code or its history shows, and put guesses under \"Open questions\".

STEP 2 — call ctx_write_page for about ten topics that a newcomer would get wrong, with:
  type:              \"entity\" for a module (purpose, entry points, gotchas), \"concept\" for a decision or a rule
  reasoning_summary: the point, on one line; agents see it before they edit the code
  files:             an entity's folder, or the few lines that a concept is about, such as \"src/net.py:31-35\"
{}",
        quote::data("code", &lines, MORE, room),
        closing(pages),
    )
}

fn heading(kind: DocumentKind) -> &'static str {
    match kind {
        DocumentKind::Decision => "Decision records",
        DocumentKind::AgentRules => "Rules and memory for agents",
        DocumentKind::AgentMemory => {
            "The user's own agent memory (it cannot be cited; ask before sharing any of it)"
        }
        DocumentKind::Documentation => "Documentation",
    }
}

fn closing(pages: &[Slug]) -> String {
    let slugs: Vec<_> = pages.iter().map(ToString::to_string).collect();
    format!(
        "Leave out keys, passwords and personal data. Extend a page rather than repeat it. Pages so far: {}

STEP 3 — tell the user what you wrote, and call ctx_push with no_distill: true. These pages have no session to distil.",
        if slugs.is_empty() { "none".to_owned() } else { listed(&slugs, ", ") }
    )
}
