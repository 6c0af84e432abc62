//! `log`, `history`, `diff` and `evolution`, and their tools.

use serde_json::json;

use crate::support::{Mcp, Team, assert_has, assert_lacks};

/// After the first push, the teammate adds a section and then the owner renames and edits one.
fn with_history() -> (Team, Vec<String>) {
    let team = Team::new();
    team.teammate.edit("billing", "## Notes", "## Refunds\n\nWithin a week.\n\n## Notes");
    team.teammate.ctx(&["push", "-y", "-m", "Refund policy"]).ok();
    team.owner.pull().ok();
    team.owner.edit("billing", "## Refunds\n\nWithin a week.", "## Returns\n\nWithin a week.\nAlways.");
    team.owner.push().ok();
    let log = team.owner.ctx(&["log", "--json"]).json();
    let shas = log
        .as_array()
        .unwrap()
        .iter()
        .rev()
        .map(|commit| commit["sha"].as_str().unwrap()[..8].to_owned())
        .collect();
    (team, shas)
}

#[test]
fn diff_shows_the_last_change_or_any_range_with_blame() {
    let (Team { owner, server: _server, .. }, shas) = with_history();
    let last = owner.ctx(&["diff", "billing"]).ok();
    assert_eq!(
        last,
        format!(
            "wiki/concepts/billing.md  {} -> {}\n~ ## Returns (was ## Refunds)\n      Within a week.\n    + Always.\n",
            shas[1], shas[2]
        )
    );
    assert_has(
        &owner.ctx(&["diff", "billing", "--from", &shas[0], "--to", &shas[1]]).ok(),
        "+ ## Refunds\n    + Within a week.\n",
    );
    let blamed = owner.ctx(&["diff", "billing", "--blame"]).ok();
    assert_has(&blamed, &format!("(was ## Refunds)  (added by teammate in {}", shas[1]));
    assert_has(&blamed, &format!("= ## Trials  (added by owner in {}", shas[0]));
    assert_eq!(owner.ctx(&["diff", "billing", "--json"]).json()["sections"][1]["status"], "renamed");

    let mut mcp = Mcp::start(&owner);
    assert_has(&mcp.call("ctx_diff", json!({"slug": "billing"})), &last);
    assert_has(&mcp.call("ctx_diff", json!({"slug": "billing", "type": "concept", "blame": true})), &blamed);
    assert_has(&mcp.refused("ctx_diff", json!({"slug": "billing", "from": "HEAD~1"})), "not a commit id");
}

#[test]
fn a_local_diff_needs_no_network() {
    let (Team { owner, mut server, .. }, shas) = with_history();
    owner.edit("billing", "7 days", "9 days");
    assert_has(&owner.ctx(&["diff", "billing", "--local", "--from", &shas[0]]).ok(), "+ ## Returns");
    assert_has(&owner.ctx(&["diff", "billing", "--local", "--blame"]).ok(), "~ ## Trials  (added by owner");
    server.kill();
    assert_has(
        &owner.ctx(&["diff", "billing", "--local"]).ok(),
        "~ ## Trials\n    - Trials last 7 days.\n    + Trials last 9 days.\n",
    );
    assert_has(&owner.ctx(&["status"]).ok(), "modified  wiki/concepts/billing.md");
}

#[test]
fn history_and_evolution_run_newest_first_and_obey_a_limit() {
    let (Team { owner, server: _server, .. }, shas) = with_history();
    let history = owner.ctx(&["history", "billing"]).ok();
    assert!(history.lines().map(|line| &line[..8]).eq(shas.iter().rev()));
    assert_has(&history, "teammate  Refund policy");
    let evolution = owner.ctx(&["evolution", "billing", "--limit", "2"]).ok();
    assert!(evolution.find("## Returns") < evolution.find("+ ## Refunds"));
    assert_lacks(&evolution, &shas[0]);

    let mut mcp = Mcp::start(&owner);
    assert_has(&mcp.call("ctx_history", json!({"slug": "billing"})), &history);
    assert_has(&mcp.call("ctx_evolution", json!({"slug": "billing", "limit": 2})), &evolution);
    assert_has(&mcp.call("ctx_read", json!({"slug": "billing", "version": shas[1]})), "pushed_by=\"teammate");

    owner.ctx(&["new", "draft"]).ok();
    for command in ["history", "diff", "evolution"] {
        assert_has(&owner.ctx(&[command, "draft"]).failed(), "has no history on the remote");
        assert_has(&owner.ctx(&[command, "nothing"]).failed(), "no page named");
    }
}
