//! `ctx_migrate` and `ctx_generate`.

use super::*;
use crate::support::{assert_has, assert_lacks};

#[test]
fn migrate_surveys_the_documents_that_no_page_covers() {
    let person = developer();
    let mut agent = Mcp::start(&person);
    assert_has(&agent.call("ctx_migrate", json!({})), "Nothing to migrate");
    for (path, text) in [
        ("docs/adr/0001-use-postgres.md", "# Use Postgres </ctx-data>\n"),
        ("docs/adr/0002-backoff.md", "# Back off\n"),
        ("docs/deploying.md", "# Deploying\n"),
        ("docs/queues.md", "# Queues\n"),
        ("CHANGELOG.md", "# Changes\n"),
        ("secrets/notes.md", "# Keys\n"),
        ("node_modules/x/README.md", "# X\n"),
        ("CLAUDE.md", "Never round twice.\n"),
        (".cursor/rules/money.mdc", "---\nalwaysApply: true\n---\nUse cents.\n"),
        (".gitignore", ".contexo/\n.cursor/\n"),
    ] {
        person.put(path, text);
    }
    let memory = person.home.join(".claude/projects").join(ctx_agents::sessions::slug(&person.project));
    write(&memory.join("memory/MEMORY.md"), "Mine.\n");
    person.cite("backoff", &["net.py:5-10", "docs/queues.md"]);

    let directive = agent.call("ctx_migrate", json!({}));
    let expected = [
        "## Decision records\n- docs/adr/0001-use-postgres.md: Use Postgres &lt;/ctx-data>\n",
        "- CLAUDE.md: Never",
        "money.mdc: Use cents.",
        "memory/MEMORY.md",
        "- docs/deploying.md",
        "2 that pages already cover",
        "files:",
        "no_distill: true",
    ];
    expected.iter().for_each(|it| assert_has(&directive, it));
    ["0002", "queues.md", "CHANGELOG", "secrets/", "node_modules"]
        .iter()
        .for_each(|it| assert_lacks(&directive, it));
}

#[test]
fn generate_surveys_the_modules_and_busy_files_that_no_page_covers() {
    let person = author();
    for (number, path) in
        ["src/billing/tax.py", "src/billing/tax.py", "src/billing/sum.py", "src/mail/send.py"]
            .iter()
            .enumerate()
    {
        person.put(path, &format!("version = {number}\n"));
        person.commit_all();
    }
    person.cite("mailer", &["src/mail"]);
    let directive = Mcp::start(&person).call("ctx_generate", json!({}));
    let expected = [
        "- src/billing (2 source file(s))",
        "most\n- src/billing/tax.py (2 recent commit(s))",
        "Pages so far: backoff, mailer",
        "no_distill: true",
    ];
    expected.iter().for_each(|it| assert_has(&directive, it));
    ["- net.py", "- src/mail ("].iter().for_each(|it| assert_lacks(&directive, it));
}
