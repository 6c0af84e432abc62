//! Unpushed words and pending changes, which have no other copy.

use std::fs;

use serde_json::json;

use crate::support::team::BILLING;
use crate::support::{
    CTX, Mcp, Person, Team, assert_has, assert_lacks, is_anywhere_in, made_up_secret, read, write,
};

#[test]
fn unpushed_text_that_an_agent_replaces_unread_can_be_restored() {
    let Team { owner, server: _server, .. } = Team::new();
    owner.edit("billing", "are cents", "are cents\n- refunds take a week");
    let reply = Mcp::start(&owner).write("billing", "concept", "## Tax\n\nVAT is included.\n");
    assert_has(&reply, "- refunds take a week");
    assert_lacks(&reply, "Trials last");
    assert_lacks(&read(&owner.concept("billing")), "refunds");

    owner.push().ok();
    owner.ctx(&["mv", "billing", "invoices"]).ok();
    assert_has(&owner.ctx(&["restore", "invoices"]).ok(), "Restored the unpushed text");
    let page = read(&owner.concept("invoices"));
    ["refunds take a week", "VAT is included"].iter().for_each(|text| assert_has(&page, text));
}

#[test]
fn nothing_is_set_aside_when_the_text_was_read_or_pushed() {
    let Team { owner, server: _server, .. } = Team::new();
    assert_lacks(&Mcp::start(&owner).write("billing", "concept", "Second."), "ctx restore");
    let mut agent = Mcp::start(&owner);
    agent.call("ctx_read", json!({"slug": "billing"}));
    assert_lacks(&agent.write("billing", "concept", "Third."), "ctx restore");
    assert_has(&owner.ctx(&["restore", "billing"]).failed(), "--force");
}

#[test]
fn text_that_is_set_aside_stays_private_and_holds_no_secret() {
    let person = Person::with_store("dev");
    write(&person.concept("keys"), format!("---\nprivate: true\n---\nMine: {}\n", made_up_secret()));
    person.ctx(&["rm", "keys"]).ok();
    assert_lacks(&Mcp::start(&person).write("keys", "concept", "Shared."), &made_up_secret());
    person.ctx(&["restore", "keys"]).ok();
    let page = read(&person.concept("keys"));
    ["private: true", "Mine: [REDACTED", "Shared."].iter().for_each(|text| assert_has(&page, text));
    assert!(!is_anywhere_in(&person.home, &made_up_secret()));
}

#[test]
fn where_nothing_can_be_set_aside_an_unread_page_is_not_replaced() {
    let person = Person::with_store("dev");
    write(&person.concept("billing"), BILLING);
    let mut agent = Mcp::launch(person.command(CTX).env("XDG_DATA_HOME", person.concept("billing")), None);
    let rewrite = json!({"slug": "billing", "type": "concept", "body": "Other."});
    assert_has(&agent.refused("ctx_write_page", rewrite.clone()), "read it, then write again");
    assert_eq!(read(&person.concept("billing")), BILLING);
    agent.call("ctx_read", json!({"slug": "billing"}));
    agent.call("ctx_write_page", rewrite);
}

#[test]
fn the_unpushed_edits_of_a_removed_page_outlast_its_return() {
    for is_pushed in [false, true] {
        let Team { owner, teammate, server: _server } = Team::new();
        owner.edit("billing", "are cents", "are cents\n- refunds take a week");
        owner.ctx(&["rm", "billing"]).ok();
        if is_pushed {
            owner.push().ok();
        }
        teammate.edit("billing", "# Billing", "# Billing\n\nAsk finance.");
        teammate.push().ok();
        owner.pull().ok();
        assert_lacks(&read(&owner.concept("billing")), "refunds");
        owner.ctx(&["restore", "billing"]).ok();
        let page = read(&owner.concept("billing"));
        ["refunds take a week", "Ask finance."].iter().for_each(|text| assert_has(&page, text));
    }
}

#[test]
fn a_pending_removal_and_rename_outlast_a_damaged_state() {
    for damage in [Some("{\"page_shas\": "), Some(""), Some("\0\0\0\0"), None] {
        let Team { owner, teammate, server: _server } = Team::new();
        write(&owner.concept("tax"), "VAT.\n");
        owner.push().ok();
        owner.ctx(&["rm", "tax"]).ok();
        owner.ctx(&["mv", "billing", "invoices"]).ok();
        let (state, before) = (owner.store(".sync/state.json"), owner.ctx(&["status"]).ok());
        damage.map_or_else(|| fs::remove_file(&state).unwrap(), |text| write(&state, text));

        assert_eq!(owner.ctx(&["status"]).ok(), before, "{damage:?}");
        owner.push().ok();
        teammate.pull().ok();
        assert_eq!(
            ["tax", "billing", "invoices"].map(|slug| teammate.concept(slug).exists()),
            [false, false, true]
        );
    }
}

#[test]
fn a_damaged_state_with_no_spare_copy_says_what_to_repeat() {
    let Team { owner, server: _server, .. } = Team::new();
    write(&owner.store(".sync/state.json"), "{");
    fs::remove_dir_all(owner.home.join(".local/share")).unwrap();
    assert_has(&owner.push().failed(), "repeat any `ctx rm` or `ctx mv`");
    fs::remove_file(owner.store(".sync/state.json")).unwrap();
    owner.push().ok();
}

#[test]
fn a_private_mark_in_a_second_block_holds_the_page() {
    let Team { owner, server: _server, .. } = Team::new();
    write(&owner.concept("diary"), "---\ntags: [a]\n---\n\n---\nprivate: true\n---\nMine.\n");
    owner.push();
    owner.ctx(&["history", "diary"]).failed();
    assert_has(&owner.ctx(&["status"]).ok(), "private");
}

#[test]
fn temporary_files_that_a_kill_left_go_with_a_write_a_day_later() {
    let person = Person::with_store("dev");
    let long_ago = std::time::SystemTime::now() - std::time::Duration::from_hours(25);
    // Columns: the file, whether it is old, and whether it stays.
    let cases = [
        ("wiki/concepts/.ctx-a.tmp", true, false),
        (".sync/.ctx-b.tmp", true, false),
        (".ctx-c.tmp", true, false),
        ("wiki/concepts/.ctx-d.tmp", false, true),
        ("wiki/concepts/.mine.tmp", true, true),
    ];
    for (file, is_old, _) in cases {
        write(&person.store(file), "Half");
        if is_old {
            fs::File::options().write(true).open(person.store(file)).unwrap().set_modified(long_ago).unwrap();
        }
    }
    Mcp::start(&person).write("tax", "concept", "VAT is included.");
    for (file, _, stays) in cases {
        assert_eq!(person.store(file).exists(), stays, "{file}");
    }
}
