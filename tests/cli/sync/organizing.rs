//! `rm`, `mv` and `restore`.

use std::fs;

use crate::support::team::BILLING;
use crate::support::{Team, assert_has, read, write};

#[test]
fn a_removal_travels_and_can_be_undone_by_anyone() {
    let Team { owner, teammate, server } = Team::new();
    owner.ctx(&["rm", "billing"]).ok();
    assert_has(&owner.ctx(&["push"]).failed(), "[DEL]   wiki/concepts/billing.md");
    assert_has(&owner.push().ok(), "removed 1");
    assert_has(&teammate.pull().ok(), "removed   wiki/concepts/billing.md");
    assert!(!teammate.concept("billing").exists());

    let newcomer = owner.invite("newcomer", &server, &server.url);
    newcomer.ctx(&["restore", "billing"]).ok();
    newcomer.push().ok();
    owner.pull().ok();
    assert_eq!(read(&owner.concept("billing")), BILLING);
}

#[test]
fn a_file_that_went_missing_removes_nothing() {
    let Team { owner, teammate, server: _server } = Team::new();
    fs::remove_dir_all(owner.store("wiki")).unwrap();
    assert_has(&owner.ctx(&["status"]).ok(), "missing   wiki/concepts/billing.md");
    assert_has(&owner.push().ok(), "Nothing to push");
    assert_has(&teammate.pull().ok(), "already up to date");
    assert_has(&owner.pull().ok(), "Pulled 1 page(s)");
    assert_eq!(read(&owner.concept("billing")), BILLING);
}

#[test]
fn an_edit_beats_a_removal_whichever_is_pushed_first() {
    for (removal_first, editor_pulls) in [(true, true), (true, false), (false, false)] {
        let Team { owner, teammate, server: _server } = Team::new();
        owner.ctx(&["rm", "billing"]).ok();
        teammate.edit("billing", "7 days", "30 days");
        if removal_first {
            owner.push().ok();
        }
        if editor_pulls {
            assert_has(&teammate.pull().ok(), "kept");
        }
        teammate.push().ok();
        owner.push().ok();
        owner.pull().ok();
        assert_has(&read(&owner.concept("billing")), "30 days");
    }
}

#[test]
fn a_rename_mends_links_keeps_history_and_takes_a_teammates_edit_along() {
    for (rename_first, editor_pulls) in [(true, true), (true, false), (false, false)] {
        let Team { owner, teammate, server: _server } = Team::new();
        write(
            &owner.store("wiki/entities/stripe.md"),
            "---\nrelated: [billing]\n---\nSee [[billing]] and [it](../concepts/billing.md).\n",
        );
        assert_has(
            &owner.ctx(&["mv", "billing", "invoicing"]).ok(),
            "mended links in wiki/entities/stripe.md",
        );
        teammate.edit("billing", "7 days", "30 days");
        if rename_first {
            owner.push().ok();
        }
        if editor_pulls {
            teammate.pull().ok();
        }
        teammate.push().ok();
        owner.push().ok();
        for person in [&owner, &teammate] {
            person.pull().ok();
            assert!(!person.concept("billing").exists());
            assert_eq!(read(&person.concept("invoicing")), BILLING.replace("7 days", "30 days"));
            assert_has(
                &read(&person.store("wiki/entities/stripe.md")),
                "- invoicing\n---\nSee [[invoicing]] and [it](../concepts/invoicing.md).",
            );
        }
        assert_has(&teammate.ctx(&["history", "invoicing"]).ok(), "(as wiki/concepts/billing.md)");
    }
}

#[test]
fn a_rename_may_change_only_case_and_never_replaces_a_page() {
    let Team { owner, teammate, server: _server } = Team::new();
    write(&owner.concept("tax"), "VAT.\n");
    assert_has(&owner.ctx(&["mv", "billing", "tax"]).failed(), "already exists");
    assert_has(&owner.ctx(&["mv", "billing", "TAX"]).failed(), "differs only in case");
    owner.ctx(&["mv", "billing", "Billing"]).ok();
    assert_has(&owner.push().ok(), "Pushed 2 page(s); HEAD=");
    teammate.pull().ok();
    assert_eq!(teammate.ctx(&["list", "--json"]).json()[0]["slug"], "Billing");
    assert_eq!([read(&teammate.concept("Billing")), read(&teammate.concept("tax"))], [BILLING, "VAT.\n"]);
}

#[test]
fn any_old_version_can_be_restored_but_never_over_unpushed_edits() {
    let Team { owner, teammate, server: _server } = Team::new();
    let first = owner.ctx(&["log", "--json"]).json()[0]["sha"].as_str().unwrap()[..7].to_owned();
    owner.edit("billing", "7 days", "14 days");
    owner.push().ok();
    assert_has(&owner.ctx(&["restore", "billing"]).failed(), "--to");
    owner.edit("billing", "14 days", "15 days");
    assert_has(&owner.ctx(&["restore", "billing", "--to", &first]).failed(), "never pushed");

    owner.ctx(&["rm", "billing"]).ok();
    owner.ctx(&["restore", "billing"]).ok();
    assert_has(&read(&owner.concept("billing")), "15 days");
    owner.ctx(&["restore", "billing", "--force"]).ok();
    assert_has(&owner.ctx(&["status"]).ok(), "nothing to push");

    owner.ctx(&["restore", "billing", "--to", "abcdef0"]).failed();
    teammate.pull().ok();
    owner.ctx(&["restore", "billing", "--to", &first]).ok();
    owner.push().ok();
    teammate.pull().ok();
    assert_eq!(read(&teammate.concept("billing")), BILLING);
}

#[test]
fn an_old_version_does_not_erase_the_edits_of_a_removed_page() {
    let Team { owner, server: _server, .. } = Team::new();
    let first = owner.ctx(&["log", "--json"]).json()[0]["sha"].as_str().unwrap().to_owned();
    owner.edit("billing", "7 days", "15 days");
    owner.ctx(&["rm", "billing"]).ok();
    assert_has(&owner.ctx(&["restore", "billing", "--to", &first]).failed(), "never pushed");
    owner.ctx(&["restore", "billing"]).ok();
    assert_has(&read(&owner.concept("billing")), "15 days");
}

#[test]
fn the_way_back_that_rm_prints_leads_to_no_namesake() {
    let Team { owner, server: _server, .. } = Team::new();
    write(&owner.store("wiki/entities/billing.md"), "The service.\n");
    let removed = owner.ctx(&["rm", "billing", "--type", "entity"]).ok();
    let name = removed.split_once("`ctx restore ").unwrap().1.split_once('`').unwrap().0;
    owner.ctx(&["restore", name]).ok();
    assert_eq!(read(&owner.store("wiki/entities/billing.md")), "The service.\n");
}

#[test]
fn a_new_page_does_not_take_the_place_of_one_whose_file_is_missing() {
    let Team { owner, server: _server, .. } = Team::new();
    fs::remove_file(owner.concept("billing")).unwrap();
    assert_has(&owner.ctx(&["new", "billing"]).failed(), "`ctx pull` brings it back");
    owner.ctx(&["rm", "billing"]).ok();
    owner.ctx(&["new", "billing"]).ok();
}

#[test]
fn another_remote_is_announced_and_a_dry_run_forgets_nothing() {
    let Team { owner, server: _server, .. } = Team::new();
    owner.ctx(&["remote", "set-repo", "amce"]).ok();
    assert_has(&owner.ctx(&["status"]).ok(), "not the remote last synced with");
    assert_has(&owner.ctx(&["push", "--dry-run"]).stderr, "not the remote last synced with");
    owner.ctx(&["remote", "set-repo", "acme"]).ok();
    assert_has(&owner.ctx(&["status"]).ok(), "nothing to push");
}

#[test]
fn status_names_the_markers_in_a_private_page() {
    let Team { owner, teammate, server: _server } = Team::new();
    write(
        &teammate.concept("billing"),
        BILLING.replace("7 days", "9 days").replace("tags", "private: true\ntags"),
    );
    owner.edit("billing", "7 days", "8 days");
    owner.push().ok();
    teammate.pull().failed();
    assert_has(&teammate.ctx(&["status"]).ok(), "is a conflict marker");
}

#[test]
fn a_teams_page_is_not_merged_into_a_private_namesake() {
    let Team { owner, teammate, server: _server } = Team::new();
    write(&teammate.concept("plan"), "---\nprivate: true\n---\nMine.\n");
    write(&owner.concept("plan"), "Ours.\n");
    owner.push().ok();
    assert_has(&teammate.pull().failed(), "rename yours");
    teammate.ctx(&["mv", "plan", "my-plan"]).ok();
    teammate.pull().ok();
    assert_eq!(read(&teammate.concept("plan")), "Ours.\n");
    assert_has(&read(&teammate.concept("my-plan")), "---\nMine.\n");
}

#[test]
fn a_new_page_may_take_the_name_of_one_that_was_renamed() {
    let Team { owner, teammate, server: _server } = Team::new();
    owner.ctx(&["mv", "billing", "invoicing"]).ok();
    write(&owner.concept("billing"), "Another page.\n");
    assert_has(&owner.push().ok(), "Pushed 2 page(s)");
    teammate.pull().ok();
    assert_eq!(
        [read(&teammate.concept("billing")), read(&teammate.concept("invoicing"))],
        ["Another page.\n", BILLING]
    );
    assert_has(&teammate.ctx(&["history", "invoicing"]).ok(), "(as wiki/concepts/billing.md)");
}

#[test]
fn a_rename_that_was_not_pushed_outlives_the_store() {
    let Team { owner, teammate, server: _server } = Team::new();
    write(&owner.concept("accounts"), "Comes back first.\n");
    owner.push().ok();
    owner.ctx(&["mv", "billing", "plans"]).ok();
    fs::remove_dir_all(owner.project.join(".contexo")).unwrap();
    owner.ctx(&["init"]).ok();
    assert_has(&owner.ctx(&["status"]).ok(), "renamed   wiki/concepts/billing.md");
    owner.push().ok();
    teammate.pull().ok();
    assert_eq!(["billing", "plans"].map(|slug| teammate.concept(slug).exists()), [false, true]);
}
