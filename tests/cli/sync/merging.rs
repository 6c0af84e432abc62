//! Two people, one page.

use crate::support::team::BILLING;
use crate::support::{Person, Team, assert_has, assert_lacks, read, write};

fn add_note(person: &Person, note: &str) {
    write(&person.concept("billing"), format!("{}- {note}\n", read(&person.concept("billing"))));
}

#[test]
fn push_and_pull_both_merge_by_themselves() {
    let Team { owner, teammate, server: _server } = Team::new();
    add_note(&owner, "owner's");
    owner.edit("billing", "[stripe]", "[stripe, tax]");
    owner.push().ok();
    let windows =
        format!("{BILLING}- teammate's\n").replace("[stripe]", "[stripe, eu]").replace('\n', "\r\n");
    write(&teammate.concept("billing"), windows);
    assert_has(&teammate.push().ok(), "merged");

    owner.edit("billing", "7 days", "14 days");
    assert_has(&owner.pull().ok(), "merged");
    owner.push().ok();
    teammate.pull().ok();
    let page = teammate.ctx(&["show", "billing", "--json"]).json();
    let body = page["body"].as_str().unwrap().replace('\r', "");
    assert!(
        body.ends_with("14 days.\n\n## Notes\n\n- amounts are cents\n- owner's\n- teammate's\n"),
        "{body}"
    );
    assert_eq!(page["tags"].as_array().unwrap().len(), 3);
    assert_eq!(read(&owner.concept("billing")), read(&teammate.concept("billing")));
}

#[test]
fn a_true_conflict_is_refused_marked_listed_and_held_until_mended() {
    let Team { owner, teammate, server: _server } = Team::new();
    owner.edit("billing", "7 days", "14 days");
    owner.push().ok();
    teammate.edit("billing", "7 days", "30 days");
    write(&teammate.concept("tax"), "VAT.\n");
    let said = teammate.push().failed();
    for expected in [
        "Pushed 1 page(s)",
        "billing.md is in conflict: owner changed the same lines (## Trials)",
        "ctx pull",
    ] {
        assert_has(&said, expected);
    }
    assert_has(&teammate.push().failed(), "is in conflict");
    assert_eq!(read(&teammate.concept("billing")), BILLING.replace("7 days", "30 days"));

    assert_has(&teammate.pull().failed(), "conflict  wiki/concepts/billing.md");
    let marked = "<<<<<<< yours, not pushed\nTrials last 30 days.\n=======\nTrials last 14 days.\n>>>>>>> theirs, from the remote\n";
    assert_has(&read(&teammate.concept("billing")), marked);
    assert_eq!(teammate.ctx(&["status", "--json"]).json()["changes"][0]["status"], "conflict");
    assert_has(&teammate.push().failed(), "line 8 is a conflict marker");

    owner.edit("billing", "14 days", "15 days");
    owner.push().ok();
    teammate.pull().code.unwrap();
    assert_eq!(read(&teammate.concept("billing")).matches("<<<<<<<").count(), 1, "markers never nest");
    write(&teammate.concept("billing"), BILLING.replace("7 days", "15 days"));
    teammate.pull().ok();
    teammate.edit("billing", "15 days", "15 days, or 30 for teams");
    teammate.push().ok();
    owner.pull().ok();
    assert_has(&read(&owner.concept("billing")), "or 30 for teams");
}

#[test]
fn two_people_creating_one_slug_is_a_conflict_and_a_stale_page_is_not() {
    let Team { owner, teammate, server: _server } = Team::new();
    write(&owner.concept("tax"), "- owner's\n");
    owner.edit("billing", "7 days", "14 days");
    owner.push().ok();
    write(&teammate.concept("tax"), "- teammate's\n");
    let said = teammate.push().failed();
    assert_has(&said, "tax.md is in conflict: owner pushed a different page of that name");
    assert_lacks(&said, "billing");
    teammate.pull().failed();
    assert_has(&read(&teammate.concept("tax")), "- teammate's\n=======\n- owner's\n");
}

#[test]
fn a_page_about_git_conflicts_can_be_pushed() {
    let Team { owner, server: _server, .. } = Team::new();
    write(&owner.concept("git"), "Merging\n=======\n\n```\n<<<<<<< HEAD\na\n=======\nb\n>>>>>>> main\n```\n");
    assert_has(&owner.push().ok(), "Pushed 1 page(s)");
}

#[test]
fn eight_clients_pushing_at_once_all_succeed_and_lose_nothing() {
    const ROUNDS: usize = 6;
    let Team { owner, server, .. } = Team::new();
    let people: Vec<_> =
        (0..8).map(|number| owner.invite(&format!("member{number}"), &server, &server.url)).collect();
    std::thread::scope(|scope| {
        for person in &people {
            scope.spawn(move || {
                for round in 0..ROUNDS {
                    add_note(person, &format!("{} note {round}", person.name));
                    write(&person.concept(&format!("{}-{round}", person.name)), "Own page.\n");
                    person.push().ok();
                }
            });
        }
    });
    assert_has(&owner.pull().ok(), &format!("Pulled {} page(s)", 8 * ROUNDS + 1));
    let page = read(&owner.concept("billing"));
    for (person, round) in people.iter().flat_map(|person| (0..ROUNDS).map(move |round| (person, round))) {
        assert_eq!(page.matches(&format!("- {} note {round}\n", person.name)).count(), 1, "{page}");
    }
    assert_lacks(&server.log(), "ERROR");
}

#[test]
fn several_processes_syncing_one_store_lose_nothing() {
    let Team { owner, teammate, server: _server } = Team::new();
    add_note(&owner, "owner's");
    owner.push().ok();
    add_note(&teammate, "teammate's");
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| teammate.push().ok());
            scope.spawn(|| teammate.pull().ok());
        }
    });
    owner.pull().ok();
    assert_eq!(read(&owner.concept("billing")), format!("{BILLING}- owner's\n- teammate's\n"));
}
