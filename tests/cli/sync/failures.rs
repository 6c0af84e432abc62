//! Networks, servers and disks that let the client down.

use std::fs;

use serde_json::json;

use crate::support::relay::{Relay, Treatment};
use crate::support::team::BILLING;
use crate::support::{Person, Server, Team, assert_has, is_anywhere_in, read, run, write};

/// A team, and a member whose requests go through the relay.
fn relayed() -> (Team, Relay, Person) {
    let team = Team::new();
    let relay = Relay::to(team.server.address());
    let member = team.owner.invite("member", &team.server, &relay.url);
    (team, relay, member)
}

#[test]
fn a_reply_lost_after_the_commit_is_safe_to_retry_even_after_more_edits() {
    let (Team { owner, server: _server, .. }, relay, member) = relayed();
    member.edit("billing", "7 days", "8 days");
    relay.set(|request| if request.contains("sync/push") { Treatment::DropReply } else { Treatment::Pass });
    assert_has(&member.push().failed(), "no answer from");
    relay.set(|_| Treatment::Pass);

    owner.pull().ok();
    owner.edit("billing", "8 days", "9 days");
    owner.push().ok();
    member.edit("billing", "are cents", "are whole cents");
    member.push().ok();
    assert_eq!(
        read(&member.concept("billing")),
        BILLING.replace("7 days", "9 days").replace("are cents", "are whole cents")
    );
}

#[test]
fn a_save_in_the_middle_of_a_push_or_a_pull_is_kept() {
    let (Team { owner, server: _server, .. }, relay, member) = relayed();
    let save_during = |route: &'static str, note: &'static str| {
        let file = member.concept("billing");
        relay.set(move |request| {
            if request.contains(route) && !read(&file).contains(note) {
                write(&file, read(&file) + note);
            }
            Treatment::Pass
        });
    };
    member.edit("billing", "7 days", "8 days");
    save_during("sync/push", "- during a push\n");
    member.push().ok();
    assert_has(&member.ctx(&["status"]).ok(), "modified");

    owner.edit("billing", "# Billing", "# Invoicing");
    owner.push().ok();
    // The history is asked for after the file has been read, and before the merge is written.
    save_during("/history/", "- during a pull\n");
    assert_has(&member.pull().failed(), "changed on disk just now");
    member.pull().ok();
    let expected = BILLING.replace("7 days", "8 days").replace("Billing", "Invoicing");
    assert_eq!(read(&member.concept("billing")), expected + "- during a push\n- during a pull\n");
}

#[test]
fn pull_takes_nothing_that_the_server_itself_would_refuse() {
    let (_team, relay, member) = relayed();
    let sha = "ab".repeat(20);
    let paths = [
        "../../escaped.md",
        "/tmp/escaped.md",
        "config.json",
        "wiki/concepts/../../../escaped.md",
        "raw/sessions/_pending/x.md",
        "wiki/concepts/con.md",
    ];
    let mut files = paths.map(|path| json!({"path": path, "content": "intruder", "sha": sha})).to_vec();
    files.push(json!({"path": "wiki/concepts/binary.md", "content": "intruder\0", "sha": sha}));
    files.push(json!({"path": "wiki/concepts/fine.md", "content": "Fine.", "sha": sha}));
    let reply = json!({"new_head": sha, "files": files, "deleted": [{"path": "config.json", "sha": sha}]});
    relay.set(move |_| Treatment::Answer(200, reply.to_string()));

    let said = member.pull().ok();
    assert!(said.starts_with("Pulled 1 page(s)") && said.matches("ignored").count() == 7, "{said}");
    assert!(
        !is_anywhere_in(member.project.parent().unwrap(), "intruder") && member.store("config.json").exists()
    );
}

#[test]
fn nonsense_from_a_server_is_a_clear_error_and_changes_nothing() {
    let (_team, relay, member) = relayed();
    member.edit("billing", "7 days", "8 days");
    for (status, body, expected) in [
        (200, "<html>", "did not answer as a team server does"),
        (200, "{}", "missing field"),
        (502, "", "try again later"),
        (302, "", "redirects"),
    ] {
        relay.set(move |_| Treatment::Answer(status, body.into()));
        assert_has(&member.push().failed(), expected);
        assert_has(&member.pull().failed(), expected);
    }
    relay.set(|_| Treatment::Pass);
    assert_has(&member.push().ok(), "Pushed 1 page(s)");
}

#[test]
fn a_remote_that_cannot_remove_pages_is_said_to_be_one() {
    let (_team, relay, member) = relayed();
    member.ctx(&["rm", "billing"]).ok();
    relay.set(|_| Treatment::Answer(200, json!({"new_head": "ab".repeat(20)}).to_string()));
    assert_has(&member.push().failed(), "this remote cannot remove pages");
    assert_has(&member.ctx(&["status"]).ok(), "removed   wiki/concepts/billing.md");
}

#[test]
fn a_server_restored_from_a_backup_is_noticed_and_costs_nobody_a_page() {
    for pulls_first in [true, false] {
        let Team { owner, teammate, server } = Team::new();
        run(server.ctx().args(["admin", "backup", "backup.db"]), b"").ok();
        write(&owner.concept("billing"), format!("{BILLING}- after the backup\n"));
        write(&owner.concept("tax"), "VAT.\n");
        owner.push().ok();

        run(server.ctx().args(["admin", "restore", "backup.db", "--replace"]), b"").ok();
        teammate.edit("billing", "7 days", "30 days");
        teammate.push().ok();
        let noticed = if pulls_first { owner.pull() } else { owner.push() };
        assert_has(&noticed.ok(), "restored from a backup");
        owner.push().ok();
        teammate.pull().ok();
        assert_eq!(
            read(&teammate.concept("billing")),
            format!("{BILLING}- after the backup\n").replace("7 days", "30 days")
        );
        assert_eq!(read(&teammate.concept("tax")), "VAT.\n");
    }
}

#[test]
fn another_remote_gets_every_page_and_overwrites_none() {
    let Team { owner, server: _server, .. } = Team::new();
    write(&owner.concept("tax"), "VAT.\n");
    owner.push().ok();
    let other = Server::start();
    let founder = Person::logged_in("founder", &other, &other.url);
    write(&founder.concept("billing"), BILLING.replace("amounts are cents", "founder's note"));
    founder.push().ok();

    owner.log_in(&other, &other.url);
    owner.ctx(&["join", "--server", &other.url, founder.ctx(&["invite", "mint"]).ok().trim()]).ok();
    assert_has(&owner.pull().ok(), "compared by content");
    owner.push().ok();
    founder.pull().ok();
    assert_has(&read(&founder.concept("billing")), "- founder's note\n- amounts are cents\n");
    assert_eq!(read(&founder.concept("tax")), "VAT.\n");
}

#[test]
fn with_its_state_or_memory_lost_a_store_is_compared_by_content() {
    for loses_memory in [false, true] {
        let Team { owner, teammate, server: _server } = Team::new();
        write(&teammate.concept("tax"), "VAT.\n");
        teammate.push().ok();
        teammate.edit("tax", "VAT", "VAT at 20%");
        owner.edit("billing", "7 days", "14 days");
        owner.push().ok();
        if loses_memory {
            fs::remove_dir_all(teammate.home.join(".local/share")).unwrap();
        } else {
            write(&teammate.store(".sync/state.json"), "{\"page_shas\": ");
        }
        teammate.pull().ok();
        assert_has(&read(&teammate.concept("billing")), "14 days");
        assert_has(&teammate.push().ok(), "Pushed 1 page(s)");
    }
}
